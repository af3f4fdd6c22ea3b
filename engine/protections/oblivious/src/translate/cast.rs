//! Constants, and changes of type.

use datafusion::arrow::datatypes::DataType;
use datafusion::common::ScalarValue;
use datafusion::logical_expr as logical;
use hadal_circuit::{Expr, Flag, Function, I256, Literal, power_of_ten};

use super::scalar::not;
use super::time;
use crate::cells::numbers;
use crate::declared::extent;

pub(super) fn places(data_type: &DataType) -> u32 {
    match *data_type {
        DataType::Decimal128(_, scale) | DataType::Decimal256(_, scale) => scale.unsigned_abs().into(),
        _ => 0,
    }
}

pub(crate) fn literal(value: &ScalarValue) -> Option<Literal> {
    Some(match value {
        _ if value.is_null() => Literal::Null,
        ScalarValue::Float64(Some(float)) => Literal::Float(float.to_bits()),
        ScalarValue::Decimal256(Some(digits), _, 0..) => Literal::Number(I256::from_le_bytes(digits.to_le_bytes())),
        ScalarValue::Binary(Some(bytes)) | ScalarValue::BinaryView(Some(bytes)) => Literal::Text(bytes.clone()),
        _ if extent(&value.data_type()).is_some() => Literal::Number(numbers(&value.to_array().ok()?).ok()?[0]?.into()),
        _ => Literal::Text(value.try_as_str()??.into()),
    })
}

pub(super) fn text(expr: &logical::Expr) -> Option<&str> {
    expr.as_literal()?.try_as_str()?
}

pub(super) fn whole(expr: &logical::Expr) -> Option<i64> {
    let value = expr.as_literal().filter(|value| value.data_type().is_integer())?;
    if let Literal::Number(number) = literal(value)? { number.try_into().ok() } else { None }
}

/// With that many more places.
pub(super) fn scaled(value: Expr, places: u32) -> Expr {
    time::times(value, power_of_ten(places))
}

/// With that many fewer, and ties away from zero.
pub(super) fn rounded(value: Expr, places: u32) -> Expr {
    if places == 0 {
        return value;
    }
    let unit = power_of_ten(places);
    let half = Function::Case.of([
        Function::Less.of([value.clone(), Expr::number(0)]),
        Expr::number(-unit / 2),
        Expr::number(unit / 2),
    ]);
    Function::Divide.of([Function::Add.of([value, half]), Expr::number(unit)])
}

/// To that many places, as the runtime does it. A float as large as 2^52 has no fraction, so adding one rounds.
pub(super) fn rounded_float(value: Expr, places: i64) -> Expr {
    const WHOLE: f64 = (1u64 << 52) as f64;
    let constant = |number: f64| Expr::Literal(Literal::Float(number.to_bits()));
    let unit = constant(10f64.powi(places.unsigned_abs().min(300) as i32));
    let [there, back] =
        if places < 0 { [Function::Divide, Function::Multiply] } else { [Function::Multiply, Function::Divide] };
    let scaled = there.of([value.clone(), unit.clone()]);
    let is_negative = Function::Less.of([scaled.clone(), constant(0.0)]);
    let signed = |size: f64| Function::Case.of([is_negative.clone(), constant(-size), constant(size)]);
    let is_below = |size: f64| {
        Function::And
            .of([[constant(-size), scaled.clone()], [scaled.clone(), constant(size)]]
                .map(|pair| Function::Less.of(pair)))
    };
    let nudge = Function::Case.of([is_below(1e14), constant(1.0 + 2.0 * f64::EPSILON), constant(1.0)]);
    let nudged = Function::Multiply.of([scaled.clone(), nudge]);
    let even = Function::Subtract.of([Function::Add.of([nudged.clone(), signed(WHOLE)]), signed(WHOLE)]);
    let is_tie = Function::In.of([Function::Subtract.of([nudged, even.clone()]), signed(0.5)]);
    let whole = Function::Add.of([even, Function::Case.of([is_tie, signed(1.0), constant(0.0)])]);
    Function::Case.of([is_below(WHOLE), back.of([whole, unit]), value])
}

/// Of a number with that many places.
pub(super) fn float(value: Expr, places: u32) -> Expr {
    let (digits, unit) = (Function::ToFloat.of([value]), Literal::Float(10f64.powi(places as i32).to_bits()));
    if places == 0 { digits } else { Function::Divide.of([digits, Expr::Literal(unit)]) }
}

fn is_exact(data_type: &DataType) -> bool {
    extent(data_type).is_some() && !data_type.is_temporal()
}

fn is_bytes(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Binary | DataType::LargeBinary | DataType::BinaryView)
}

pub(super) fn may_fail(from: &DataType, to: &DataType) -> bool {
    let Some(((least, most), (floor, ceiling))) = extent(from).zip(extent(to)) else { return false };
    let (gain, loss) = (places(to).saturating_sub(places(from)), places(from).saturating_sub(places(to)));
    let moved = |end: I256| {
        end.saturating_mul(power_of_ten(gain)) / power_of_ten(loss) + if loss > 0 { end.signum() } else { I256::ZERO }
    };
    is_exact(from) && *to != DataType::Boolean && (moved(least) < floor || moved(most) > ceiling)
}

pub(super) fn cast(value: Expr, from: &DataType, to: &DataType) -> Option<Expr> {
    let (before, after) = (places(from), places(to));
    let converted = match to {
        _ if from == to || from.is_null() => return Some(value),
        _ if (from.is_string() && to.is_string()) || ((from.is_string() || is_bytes(from)) && is_bytes(to)) => {
            return Some(value);
        }
        _ if from.is_temporal() => return time::cast(value, from, to),
        _ if !is_exact(from) => return None,
        // The plan with wide types has these casts. Left out, it is the same program, and its answer is already here.
        DataType::Int64 if *from == DataType::Decimal128(38, 0) => return Some(value),
        DataType::Float64 => return Some(float(value, before)),
        DataType::Boolean if from.is_integer() => return Some(not(Function::In.of([value, Expr::number(0)]))),
        _ if !to.is_numeric() => return None,
        _ if before <= after => scaled(value, after - before),
        _ if to.is_integer() => Function::Divide.of([value, Expr::number(power_of_ten(before))]),
        _ => rounded(value, before - after),
    };
    let (least, most) = extent(to)?;
    Some(if may_fail(from, to) { Function::Within(least, most, Flag::Cast).of([converted]) } else { converted })
}
