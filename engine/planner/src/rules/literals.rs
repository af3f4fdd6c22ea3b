//! A number with a point is an exact decimal. One with an exponent, or with more digits than a decimal has, is a float.

use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{
    CastKind, DataType, ExactNumberInfo, Expr, Query, UnaryOperator, Value, visit_expressions_mut,
};
use hadal_plan::ColumnType;
use hadal_runtime::Conversion;

use super::syntax::convert;

pub(super) fn rewrite(query: &mut Query) {
    let _ = visit_expressions_mut(query, |expr| {
        match expr {
            Expr::Value(value) => {
                if let Value::Number(text, _) = &value.value
                    && let Some(data_type) = cast_for(text)
                {
                    let text = Box::new(Expr::value(Value::SingleQuotedString(text.clone())));
                    *expr = Expr::Cast { kind: CastKind::Cast, expr: text, data_type, array: false, format: None };
                }
            }
            // The sign of a literal is part of it. Anything else may be the one integer with no opposite.
            Expr::UnaryOp { op: UnaryOperator::Minus, expr: operand }
                if !matches!(**operand, Expr::Value(_) | Expr::Interval(_)) =>
            {
                convert(operand, Conversion::Negatable);
            }
            _ => {}
        }
        ControlFlow::<()>::Continue(())
    });
}

fn cast_for(number: &str) -> Option<DataType> {
    let digits = number.bytes().filter(u8::is_ascii_digit).count();
    if number.contains(['e', 'E']) || digits > ColumnType::MAX_DIGITS.into() {
        return Some(DataType::Double(ExactNumberInfo::None));
    }
    let is_long = !number.contains('.') && number.parse::<i64>().is_err();
    is_long.then_some(DataType::Decimal(ExactNumberInfo::PrecisionAndScale(ColumnType::MAX_DIGITS.into(), 0)))
}
