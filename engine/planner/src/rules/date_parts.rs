//! `YEAR(d)` and its kin, which most databases have and DataFusion lacks.

use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{Expr, Query, Value, visit_expressions_mut};

use super::syntax::{arguments, call, function_name, take};

const PARTS: [&str; 8] = ["year", "quarter", "month", "week", "day", "hour", "minute", "second"];

pub(super) fn rewrite(query: &mut Query) {
    let _ = visit_expressions_mut(query, |expr| {
        if let Expr::Function(function) = expr
            && PARTS.contains(&function_name(function).as_str())
        {
            let part = Expr::value(Value::SingleQuotedString(function_name(function)));
            *expr = call("date_part", [part].into_iter().chain(arguments(function).map(take)).collect());
        }
        ControlFlow::<()>::Continue(())
    });
}
