//! A column's shape, from its policy alone. The narrower the declaration, the fewer bits every sort moves.

use datafusion::arrow::datatypes::DataType;
use datafusion::common::ScalarValue;
use hadal_circuit::{I256, Kind, Literal, Shape, power_of_ten};
use hadal_import::declared_values;
use hadal_plan::{ColumnPolicy, ColumnType, Sign, TablePolicy};

use crate::cells::{numbers, texts};
use crate::translate::literal;

const NANOS_IN_DAY: i64 = 86_400_000_000_000;

pub fn shapes(policy: &TablePolicy) -> Vec<Shape> {
    let shape = |(at, column)| Shape { kind: kind(column), may_be_null: !policy.is_required(at) };
    policy.columns.iter().enumerate().map(shape).collect()
}

/// A value as a policy spells it, as a circuit has it.
pub fn declared_literal(text: &str, column_type: ColumnType) -> Option<Literal> {
    let values = declared_values(&[text.to_owned()], column_type)?;
    literal(&ScalarValue::try_from_array(&values, 0).ok()?).filter(|own| *own != Literal::Null)
}

/// The least and the greatest number that stands for a value of the type.
pub(crate) fn extent(data_type: &DataType) -> Option<(I256, I256)> {
    let signed = |bits: u32| (-(I256::ONE << (bits - 1)), (I256::ONE << (bits - 1)) - 1);
    let bits = data_type.primitive_width().map(|bytes| 8 * bytes as u32);
    Some(match *data_type {
        DataType::Boolean => (I256::ZERO, I256::ONE),
        DataType::Decimal128(digits, 0..) | DataType::Decimal256(digits, 0..) => {
            (1 - power_of_ten(digits.into()), power_of_ten(digits.into()) - 1)
        }
        DataType::Time64(_) => (I256::ZERO, NANOS_IN_DAY.into()),
        DataType::Date32 | DataType::Timestamp(..) | DataType::Duration(_) => signed(bits?),
        _ if data_type.is_signed_integer() => signed(bits?),
        _ if data_type.is_unsigned_integer() => (I256::ZERO, (I256::ONE << bits?) - 1),
        _ => return None,
    })
}

fn kind(column: &ColumnPolicy) -> Kind {
    let listed = column.values.as_ref().and_then(|values| declared_values(values, column.column_type));
    let Some((mut least, mut most)) = extent(&column.column_type.arrow()) else {
        return match listed.filter(|values| !values.is_empty()) {
            _ if column.column_type == ColumnType::Float => Kind::Float,
            Some(values) => Kind::listing(texts(&values).flatten().map(<[u8]>::to_vec).collect()),
            None => Kind::Text(column.secure.width.unwrap_or(0) as usize),
        };
    };
    let range = column.range.clone().and_then(|(from, to)| declared_values(&[from, to], column.column_type));
    for values in listed.iter().chain(&range).filter_map(|values| numbers(values).ok()) {
        let values = || values.iter().flatten().copied().map(I256::from);
        (least, most) = (values().min().unwrap_or(least).max(least), values().max().unwrap_or(most).min(most));
    }
    match column.secure.sign {
        Some(Sign::Positive | Sign::Nonnegative) => least = least.max(I256::ZERO),
        Some(Sign::Negative | Sign::Nonpositive) => most = most.min(I256::ZERO),
        None => {}
    }
    Kind::Number(least, most.max(least))
}
