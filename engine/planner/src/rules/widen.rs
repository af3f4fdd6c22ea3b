//! After an overflow: `a * b` becomes `wide(a) * wide(b)`, so that integers get 38 digits and decimals 76.

use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{BinaryOperator, Expr, Query, UnaryOperator, VisitMut, VisitorMut};
use hadal_runtime::Conversion;

use super::syntax::{arguments, convert, function_name};

/// Functions with an argument that is a position or a count, which must stay an integer.
const TAKE_INTEGERS: [&str; 24] = [
    "array_element",
    "array_repeat",
    "array_slice",
    "chr",
    "factorial",
    "from_unixtime",
    "gcd",
    "generate_series",
    "lcm",
    "left",
    "lpad",
    "make_date",
    "make_time",
    "ntile",
    "overlay",
    "range",
    "repeat",
    "right",
    "rpad",
    "split_part",
    "substr",
    "substr_index",
    "to_hex",
    "to_timestamp",
];

struct Widen {
    /// How many enclosing expressions want an integer.
    held: usize,
}

pub(super) fn rewrite(query: &mut Query) {
    let _ = query.visit(&mut Widen { held: 0 });
}

fn takes_integers(expr: &Expr) -> bool {
    match expr {
        Expr::Function(function) => TAKE_INTEGERS.contains(&function_name(function).as_str()),
        _ => matches!(
            expr,
            Expr::Substring { .. } | Expr::Overlay { .. } | Expr::CompoundFieldAccess { .. } | Expr::Interval(_)
        ),
    }
}

impl VisitorMut for Widen {
    type Break = ();

    fn pre_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<()> {
        self.held += usize::from(takes_integers(expr));
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<()> {
        self.held -= usize::from(takes_integers(expr));
        match expr {
            _ if self.held > 0 => {}
            Expr::BinaryOp {
                left,
                op: BinaryOperator::Plus | BinaryOperator::Minus | BinaryOperator::Multiply | BinaryOperator::Divide,
                right,
            } => {
                convert(left, Conversion::Wide);
                convert(right, Conversion::Wide);
            }
            // The operand has already been wrapped to refuse the least integer.
            Expr::UnaryOp { op: UnaryOperator::Minus, expr: operand } => {
                if let Expr::Function(guard) = &mut **operand {
                    arguments(guard).for_each(|argument| convert(argument, Conversion::Wide));
                }
            }
            Expr::Function(function) if function_name(function) == "abs" => {
                arguments(function).for_each(|argument| convert(argument, Conversion::Wide));
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }
}
