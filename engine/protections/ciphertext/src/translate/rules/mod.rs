//! Seabed's and Cuttlefish's rewrites of expressions. One rule to a file.

pub(super) mod columns;
pub(super) mod composites;
pub(super) mod constants;
pub(super) mod expansion;
pub(super) mod polynomials;
pub(super) mod ranges;
pub(super) mod tokens;
pub(super) mod value_lists;
pub(super) mod words;

use datafusion::arrow::datatypes::DataType;
use datafusion::logical_expr::{Expr, Operator};

use super::Translator;

pub(super) fn is_comparison(op: Operator) -> bool {
    matches!(op, Operator::Eq | Operator::NotEq | Operator::Lt | Operator::LtEq | Operator::Gt | Operator::GtEq)
}

/// A cast between exact numbers that changes no value. One to 38 digits may still overflow.
pub(super) fn is_widening(from: &DataType, to: &DataType) -> bool {
    let digits = |number: &DataType| match *number {
        DataType::Int32 => Some((10, 0)),
        DataType::Int64 => Some((19, 0)),
        DataType::Decimal128(precision, scale) => Some((precision as i8 - scale, scale)),
        _ => None,
    };
    let keeps = |((whole, scale), (room, places))| places >= scale && (room >= whole || room + places == 38);
    digits(from).zip(digits(to)).is_some_and(keeps)
        && (!to.is_integer() || (from.is_integer() && *to == DataType::Int64))
}

/// Without the casts that change no value.
pub(super) fn bare<'a>(translator: &Translator, expr: &'a Expr) -> &'a Expr {
    let keeps = |inner: &Expr, to: &DataType| {
        translator.atoms.type_of(inner).is_some_and(|from| from == *to || is_widening(&from, to))
    };
    match expr {
        Expr::Cast(cast) if keeps(&cast.expr, cast.field.data_type()) => bare(translator, &cast.expr),
        _ => expr,
    }
}
