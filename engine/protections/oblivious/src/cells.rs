//! Arrow's columns to the planes of words that a machine takes, and back.

use std::sync::Arc;

use datafusion::arrow::array::{
    Array, ArrayRef, AsArray, BinaryViewArray, Decimal128Array, Decimal256Array, Float64Array, Int64Array,
    new_null_array,
};
use datafusion::arrow::compute::{CastOptions, cast, cast_with_options};
use datafusion::arrow::datatypes::{DataType, Decimal128Type, Float64Type, Int64Type, i256};
use datafusion::arrow::error::ArrowError;
use datafusion::common::{exec_datafusion_err, exec_err};
use datafusion::error::Result;
use hadal_circuit::{I256, Kind, Literal, Shape, power_of_ten};
use hadal_plan::ColumnType;

pub(crate) fn numbers(column: &ArrayRef) -> Result<Vec<Option<i128>>> {
    if let Some(decimals) = column.as_primitive_opt::<Decimal128Type>() {
        return Ok(decimals.iter().collect());
    }
    let whole = cast_with_options(column, &DataType::Int64, &CastOptions { safe: false, ..Default::default() })?;
    Ok(whole.as_primitive::<Int64Type>().iter().map(|number| number.map(i128::from)).collect())
}

pub(crate) fn texts(column: &ArrayRef) -> Box<dyn Iterator<Item = Option<&[u8]>> + '_> {
    match column.as_string_view_opt() {
        Some(texts) => Box::new(texts.iter().map(|text| text.map(str::as_bytes))),
        None => Box::new(column.as_binary_view().iter()),
    }
}

/// Adds a stored column's values to the planes of its fields. NULL is all zeros.
pub(crate) fn encode(column: &ArrayRef, shape: &Shape, planes: &mut [Vec<u64>]) -> Result<()> {
    let (present, parts) = planes.split_at_mut(shape.may_be_null.into());
    present.iter_mut().for_each(|plane| plane.extend((0..column.len()).map(|row| u64::from(column.is_valid(row)))));
    let encoded = match &shape.kind {
        Kind::Number(least, most) => {
            let (least, most, limbs) = (least.as_i128(), most.as_i128(), shape.kind.widths().len());
            numbers(column)?.into_iter().try_for_each(|number| {
                let code = Some(number.unwrap_or(least)).filter(|own| (least..=most).contains(own))?.abs_diff(least);
                parts[limbs - 1].push(code as u64);
                parts[..limbs - 1].iter_mut().for_each(|plane| plane.push((code >> 64) as u64));
                Some(())
            })
        }
        Kind::Float => column.as_primitive::<Float64Type>().iter().try_for_each(|float| {
            push_value(parts, |part| {
                float.map_or(Some(()), |float| shape.kind.encode(&Literal::Float(float.to_bits()), part))
            })
        }),
        _ => texts(column).try_for_each(|text| {
            push_value(parts, |part| text.map_or(Some(()), |text| shape.kind.encode_text(text, part)))
        }),
    };
    match encoded.filter(|()| shape.may_be_null || column.null_count() == 0) {
        Some(()) => Ok(()),
        None => exec_err!("a value is outside what its column's policy declares"),
    }
}

/// Gives each plane the next part that `write` makes, or a zero once it has no more.
fn push_value(planes: &mut [Vec<u64>], write: impl FnOnce(&mut dyn FnMut(u64)) -> Option<()>) -> Option<()> {
    let mut planes = planes.iter_mut();
    write(&mut |part| planes.next().into_iter().for_each(|plane| plane.push(part)))?;
    planes.for_each(|plane| plane.push(0));
    Some(())
}

/// Those rows of the planes, as a column. A number that its type cannot hold is an overflow.
pub(crate) fn decode(planes: &[Vec<u64>], shape: &Shape, rows: &[usize], data_type: &DataType) -> Result<ArrayRef> {
    let ((present, planes), mut parts) = (planes.split_at(shape.may_be_null.into()), Vec::new());
    let value = |row: &usize| {
        if present.iter().any(|plane| plane[*row] == 0) {
            return Some(Literal::Null);
        }
        parts.clear();
        parts.extend(planes.iter().map(|plane| plane[*row]));
        shape.kind.decode(&parts)
    };
    let values: Vec<_> =
        rows.iter().map(value).collect::<Option<_>>().ok_or_else(|| exec_datafusion_err!("a value is damaged"))?;
    let exact: ArrayRef = match (&shape.kind, data_type) {
        (Kind::Nothing, _) | (_, DataType::Null) => return Ok(new_null_array(data_type, rows.len())),
        (Kind::Float, _) => {
            let float =
                |value: &Literal| if let Literal::Float(bits) = value { Some(f64::from_bits(*bits)) } else { None };
            Arc::new(Float64Array::from_iter(values.iter().map(float)))
        }
        (Kind::Text(_) | Kind::Listed(_), _) => {
            let texts = values.iter().map(|value| if let Literal::Text(text) = value { Some(text) } else { None });
            Arc::new(BinaryViewArray::from_iter(texts))
        }
        (_, DataType::Decimal256(..)) => {
            let digits = fitted(&values, |number| Some(i256::from_le_bytes(number.to_le_bytes())))?;
            Arc::new(Decimal256Array::from(digits).with_data_type(data_type.clone()))
        }
        (_, DataType::Decimal128(..)) => {
            let limit = power_of_ten(ColumnType::MAX_DIGITS.into());
            let digits = fitted(&values, |number| (number.abs() < limit).then(|| number.as_i128()))?;
            Arc::new(Decimal128Array::from(digits).with_data_type(data_type.clone()))
        }
        _ => Arc::new(Int64Array::from(fitted(&values, |number| number.try_into().ok())?)),
    };
    let converted = cast(&exact, data_type)?;
    if converted.null_count() == exact.null_count() { Ok(converted) } else { Err(overflow().into()) }
}

pub(crate) fn overflow() -> ArrowError {
    ArrowError::ArithmeticOverflow(String::new())
}

fn fitted<T>(values: &[Literal], fit: impl Fn(I256) -> Option<T>) -> Result<Vec<Option<T>>, ArrowError> {
    let own = |value: &Literal| if let Literal::Number(number) = value { fit(*number).map(Some) } else { Some(None) };
    values.iter().map(own).collect::<Option<_>>().ok_or_else(overflow)
}
