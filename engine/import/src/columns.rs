//! Cells of text to an Arrow column of a given type.

use std::sync::Arc;

use arrow::array::{ArrayRef, ArrowPrimitiveType, BinaryViewArray, BooleanArray, PrimitiveBuilder, StringViewBuilder};
use arrow::datatypes::{
    Date32Type, Decimal128Type, Float64Type, Int64Type, Time64NanosecondType, TimestampMicrosecondType,
    TimestampNanosecondType,
};
use hadal_plan::ColumnType;

use crate::cell::{self, Instant, Plain};
use crate::evidence::{SHORT_DIGITS, SPARE_DIGITS};

/// Fails with the position of the first cell that the type cannot hold exactly.
pub(crate) fn typed<'a>(
    cells: impl ExactSizeIterator<Item = Option<&'a str>>,
    to: ColumnType,
) -> Result<ArrayRef, usize> {
    let instant = |text: &str| Instant::parse(text.as_bytes());
    match to {
        ColumnType::Text => {
            let mut column = StringViewBuilder::with_capacity(cells.len());
            cells.for_each(|cell| column.append_option(cell));
            Ok(Arc::new(column.finish()))
        }
        ColumnType::Binary => Ok(Arc::new(cells.map(|cell| cell.map(str::as_bytes)).collect::<BinaryViewArray>())),
        ColumnType::Boolean => {
            let truth = |text| {
                cell::boolean(text).or(cell::integer(text).filter(|bit| (0..=1).contains(bit)).map(|bit| bit == 1))
            };
            let values = cells.enumerate().map(|(at, cell)| filled(cell).map(|text| truth(text).ok_or(at)).transpose());
            Ok(Arc::new(values.collect::<Result<BooleanArray, _>>()?))
        }
        ColumnType::Integer => primitive::<Int64Type>(cells, to, cell::integer),
        ColumnType::Float => primitive::<Float64Type>(cells, to, cell::float),
        ColumnType::Decimal { precision, scale } => {
            let limit = 10u128.pow(precision.into());
            primitive::<Decimal128Type>(cells, to, |text| {
                Plain::parse(text.as_bytes())?.scaled(scale).filter(|value| value.unsigned_abs() < limit)
            })
        }
        ColumnType::Date => {
            primitive::<Date32Type>(cells, to, |text| cell::date(text.as_bytes()).or_else(|| instant(text)?.days()))
        }
        ColumnType::Time => primitive::<Time64NanosecondType>(cells, to, |text| cell::time(text.as_bytes())),
        ColumnType::Timestamp { nanos: false, .. } => {
            primitive::<TimestampMicrosecondType>(cells, to, |text| instant(text)?.micros())
        }
        ColumnType::Timestamp { nanos: true, .. } => {
            primitive::<TimestampNanosecondType>(cells, to, |text| instant(text)?.nanos())
        }
    }
}

/// For the commonest types, [`typed`] and the proof that the cells would be given that type, in one step.
/// `None` for another type, or for any cell that needs a closer look.
pub(crate) fn typed_as_inferred<'a>(
    cells: impl ExactSizeIterator<Item = Option<&'a str>>,
    to: ColumnType,
) -> Option<ArrayRef> {
    let number = |text: &str, scale: u8| {
        let fits = |number: &Plain| {
            number.fraction.len() <= scale.into()
                && number.whole.len() + usize::from(scale) + SPARE_DIGITS <= SHORT_DIGITS
        };
        Plain::parse(text.as_bytes()).filter(|number| fits(number) && !number.is_code(text))?.scaled(scale)
    };
    match to {
        ColumnType::Integer => primitive::<Int64Type>(cells, to, |text| number(text, 0).map(|whole| whole as i64)).ok(),
        ColumnType::Decimal { scale, .. } => primitive::<Decimal128Type>(cells, to, |text| number(text, scale)).ok(),
        ColumnType::Date => primitive::<Date32Type>(cells, to, |text| cell::date(text.as_bytes())).ok(),
        _ => None,
    }
}

/// Outside text columns a quoted empty cell is NULL too.
#[inline]
pub(crate) fn filled(cell: Option<&str>) -> Option<&str> {
    cell.map(str::trim_ascii).filter(|text| !text.is_empty())
}

fn primitive<'a, T: ArrowPrimitiveType>(
    cells: impl ExactSizeIterator<Item = Option<&'a str>>,
    to: ColumnType,
    parse: impl Fn(&str) -> Option<T::Native>,
) -> Result<ArrayRef, usize> {
    let mut column = PrimitiveBuilder::<T>::with_capacity(cells.len()).with_data_type(to.arrow());
    for (at, cell) in cells.enumerate() {
        match filled(cell) {
            Some(text) => column.append_value(parse(text).ok_or(at)?),
            None => column.append_null(),
        }
    }
    Ok(Arc::new(column.finish()))
}

pub(crate) fn misfit(column_type: ColumnType) -> String {
    format!("the value does not fit the type {column_type} exactly. Correct the value, or give the column another type")
}
