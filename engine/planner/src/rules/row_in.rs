//! `(a, b) IN (SELECT …)`, which DataFusion refuses, is spelled out with `EXISTS`.

use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{BinaryOperator, Expr, Query, Select, VisitMut, VisitorMut};

use super::syntax::fill;
use crate::SqlError;

struct SpellOut;

pub(super) fn rewrite(query: &mut Query) -> Result<(), SqlError> {
    query.visit(&mut SpellOut).break_value().map_or(Ok(()), Err)
}

impl VisitorMut for SpellOut {
    type Break = SqlError;

    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<SqlError> {
        select.selection.as_mut().map_or(ControlFlow::Continue(()), condition)
    }

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<SqlError> {
        spell_out(expr, |matches, unknown, negated| {
            format!("CASE WHEN {matches} THEN {} WHEN {unknown} THEN NULL ELSE {negated} END", !negated)
        })
    }
}

/// In a condition NULL acts as false, so one semi join is enough.
fn condition(expr: &mut Expr) -> ControlFlow<SqlError> {
    match expr {
        Expr::BinaryOp { left, op: BinaryOperator::And, right } => {
            condition(left)?;
            condition(right)
        }
        Expr::InSubquery { negated: false, .. } => spell_out(expr, |matches, _, _| matches.to_owned()),
        _ => ControlFlow::Continue(()),
    }
}

fn spell_out(expr: &mut Expr, template: fn(&str, &str, bool) -> String) -> ControlFlow<SqlError> {
    let Expr::InSubquery { expr: row, subquery, negated } = expr else { return ControlFlow::Continue(()) };
    let Expr::Tuple(values) = &**row else { return ControlFlow::Continue(()) };
    let names: Vec<_> = (1..=values.len()).map(|at| format!("hadal_{at}")).collect();
    let equal: Vec<_> = names.iter().zip(1..).map(|(name, at)| format!("{name} = ${at}")).collect();
    let rows = format!(
        "SELECT 1 FROM (SELECT hadal_rows) AS hadal_row ({}) WHERE ({})",
        names.join(", "),
        equal.join(" AND ")
    );
    let text = template(&format!("EXISTS ({rows})"), &format!("EXISTS ({rows} IS NULL)"), *negated);
    match fill(&text, values, Some(subquery)) {
        Ok(spelled) => *expr = spelled,
        Err(fault) => return ControlFlow::Break(fault),
    }
    ControlFlow::Continue(())
}
