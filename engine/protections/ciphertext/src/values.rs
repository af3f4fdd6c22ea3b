//! What a strand's values are, and what the policy says of them.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, Int64Array, StringViewArray, make_comparator};
use datafusion::arrow::buffer::NullBuffer;
use datafusion::arrow::compute::{DatePart, SortOptions, cast, date_part};
use datafusion::arrow::datatypes::{DataType, Float64Type};
use datafusion::common::internal_err;
use datafusion::error::Result;
use hadal_import::declared_values;
use hadal_plan::{ColumnPolicy, ColumnType, Part, SecureType, Sign};
use hadal_reencryptor::cells::units;

use crate::recipe::Source;

pub(crate) fn compute(source: &Source, columns: &[ArrayRef]) -> Result<ArrayRef> {
    let part = |column: usize, part| Ok(cast(&date_part(&columns[column], part)?, &DataType::Int64)?);
    match *source {
        Source::Column(column) => Ok(Arc::clone(&columns[column])),
        Source::Part(column, Part::Year) => part(column, DatePart::Year),
        Source::Part(column, Part::Month) => part(column, DatePart::Month),
        Source::Part(column, Part::Day) => part(column, DatePart::Day),
        Source::Part(column, Part::Prefix(length)) => {
            let end = |text: &str| text.char_indices().nth(length.get().into()).map_or(text.len(), |(end, _)| end);
            let prefixes = columns[column].as_string_view().iter().map(|text| text.map(|text| &text[..end(text)]));
            Ok(Arc::new(prefixes.collect::<StringViewArray>()))
        }
        Source::Comparison(one, other) => {
            let (one, other) = (&columns[one], &columns[other]);
            let compare = make_comparator(one, other, SortOptions::default())?;
            let signs = (0..one.len()).map(|row| compare(row, row) as i64);
            Ok(Arc::new(Int64Array::new(signs.collect(), NullBuffer::union(one.nulls(), other.nulls()))))
        }
        _ => internal_err!("a sum is no value"),
    }
}

/// The least and greatest [`units`] that the column's type and facts allow.
pub(crate) fn order_bounds(column: &ColumnPolicy) -> Option<(i128, i128)> {
    let (mut least, mut greatest) = match column.column_type {
        ColumnType::Text | ColumnType::Binary | ColumnType::Boolean => return None,
        ColumnType::Float => return Some((i64::MIN.into(), i64::MAX.into())),
        ColumnType::Date => (i32::MIN.into(), i32::MAX.into()),
        ColumnType::Decimal { precision, .. } => (1 - 10i128.pow(precision.into()), 10i128.pow(precision.into()) - 1),
        _ => (i64::MIN.into(), i64::MAX.into()),
    };
    let range = column.range.clone().map(<[String; 2]>::from);
    for texts in range.iter().map(|range| &range[..]).chain(column.values.as_deref()) {
        let units = units(&declared_values(texts, column.column_type)?);
        (least, greatest) = (least.max(*units.iter().min()?), greatest.min(*units.iter().max()?));
    }
    match column.secure.sign {
        Some(Sign::Positive) => least = least.max(1),
        Some(Sign::Nonnegative) => least = least.max(0),
        Some(Sign::Negative) => greatest = greatest.min(-1),
        Some(Sign::Nonpositive) => greatest = greatest.min(0),
        None => {}
    }
    (least <= greatest).then_some((least, greatest))
}

/// The places after the point of a column that can be summed exactly.
pub(crate) fn scale(column: &ColumnPolicy) -> Option<u8> {
    match column.column_type {
        ColumnType::Integer => Some(0),
        ColumnType::Decimal { scale, .. } => Some(scale),
        ColumnType::Float => column.secure.accuracy,
        _ => None,
    }
}

/// No summand of the column is further from 0 than this.
pub(crate) fn magnitude(column: &ColumnPolicy) -> Option<u128> {
    scale(column)?;
    match column.column_type {
        ColumnType::Float => Some(10u128.pow(u32::from(SecureType::ACCURATE_DIGITS) - 1)),
        _ => order_bounds(column).map(|(least, greatest)| least.unsigned_abs().max(greatest.unsigned_abs())),
    }
}

pub(crate) fn summands(values: &dyn Array, column: &ColumnPolicy) -> Vec<i128> {
    let Some(floats) = values.as_primitive_opt::<Float64Type>() else { return units(values) };
    let unit = 10f64.powi(column.secure.accuracy.unwrap_or(0).into());
    floats.iter().map(|value| value.map_or(0, |value| (value * unit).round() as i128)).collect()
}
