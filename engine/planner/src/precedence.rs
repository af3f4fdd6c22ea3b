//! The parser takes all that follows `IS DISTINCT FROM` as its operand, an `AND` or an `OR` too. This puts them back.

use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{BinaryOperator, Expr, Query, UnaryOperator, Value, visit_expressions_mut};

pub(crate) fn mend(query: &mut Query) {
    let _ = visit_expressions_mut(query, |expr| {
        lift(expr);
        ControlFlow::<()>::Continue(())
    });
}

/// Where a last operand binds less tightly than its operator and has no brackets, the two change places.
fn lift(expr: &mut Expr) {
    let (operand, is_and) = match expr {
        Expr::IsDistinctFrom(_, operand) | Expr::IsNotDistinctFrom(_, operand) => (operand, false),
        Expr::UnaryOp { op: UnaryOperator::Not, expr: operand } => (operand, false),
        Expr::BinaryOp { op: BinaryOperator::And, right, .. } => (right, true),
        _ => return,
    };
    match std::mem::replace(&mut **operand, Expr::value(Value::Null)) {
        Expr::BinaryOp { left, op, right } if op == BinaryOperator::Or || (op == BinaryOperator::And && !is_and) => {
            *operand = left;
            lift(expr);
            let left = Box::new(std::mem::replace(expr, Expr::value(Value::Null)));
            *expr = Expr::BinaryOp { left, op, right };
        }
        other => **operand = other,
    }
}
