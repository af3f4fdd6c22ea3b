//! DataFusion's sums wrap, its averages of decimals are cut off after four more places, and its medians after none.
//!
//! `SUM(x)` becomes `total(SUM(term(x)))`, and `AVG(x)` becomes `mean(SUM(term(x)), COUNT(x))`.

use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{Expr, Function, Ident, ObjectName, Query, visit_expressions_mut};
use hadal_runtime::{Arithmetic, Conversion};

use super::syntax::{arguments, call, convert, function_name};
use crate::Width;

/// Functions whose result does not have the places of their arguments.
const INEXACT: [&str; 10] = [
    "median",
    "approx_median",
    "percentile_cont",
    "quantile_cont",
    "approx_percentile_cont",
    "power",
    "pow",
    "log",
    "corr",
    "nanvl",
];

pub(super) fn rewrite(query: &mut Query, width: Width) {
    let (term, total) = match width {
        Width::Narrow => (Conversion::Term, Conversion::Total),
        Width::Wide => (Conversion::WideTerm, Conversion::WideTotal),
    };
    let sum = |function: &Function| {
        let mut sum = renamed(function, "sum");
        arguments(&mut sum).for_each(|argument| convert(argument, term));
        Expr::Function(sum)
    };
    let _ = visit_expressions_mut(query, |expr| {
        if let Expr::Function(function) = expr {
            let is_unary = arguments(function).count() == 1;
            match function_name(function).as_str() {
                "sum" if is_unary => *expr = call(total.name(), vec![sum(function)]),
                "avg" | "mean" if is_unary => {
                    *expr =
                        call(Arithmetic::Mean.name(), vec![sum(function), Expr::Function(renamed(function, "count"))]);
                }
                name if INEXACT.contains(&name) => {
                    // An approximate percentile may end with the size of its sketch.
                    let is_size = |at| name == "approx_percentile_cont" && at > 0;
                    let values =
                        arguments(function).enumerate().filter(|(at, argument)| !(is_size(*at) && is_whole(argument)));
                    values.for_each(|(_, argument)| convert(argument, Conversion::Float));
                    function.within_group.iter_mut().for_each(|key| convert(&mut key.expr, Conversion::Float));
                }
                _ => {}
            }
        }
        ControlFlow::<()>::Continue(())
    });
}

fn is_whole(expr: &Expr) -> bool {
    expr.to_string().parse::<u64>().is_ok_and(|number| number > 1)
}

fn renamed(function: &Function, name: &str) -> Function {
    Function { name: ObjectName::from(vec![Ident::new(name)]), ..function.clone() }
}
