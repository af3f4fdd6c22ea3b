//! Cells of text to an Arrow column of a given type.

use std::sync::Arc;

use arrow::array::{ArrayRef, ArrowPrimitiveType, BinaryViewArray, BooleanArray, PrimitiveBuilder, StringViewBuilder};
use arrow::datatypes::{
    Date32Type, Decimal128Type, Float64Type, Int64Type, Time64NanosecondType, TimestampMicrosecondType,
    TimestampNanosecondType,
};
use hadal_plan::ColumnType;

use super::numbers::{SHORT_DIGITS, SPARE_DIGITS};
use super::plain::{self, Instant, Plain};
use super::{Spelling, dates, may_be_missing, numbers, words};
use crate::DecimalMark;

/// Fails with the position of the first cell that the type cannot hold exactly. With no spelling, only plain notation is read.
pub(crate) fn typed<'a>(
    cells: impl ExactSizeIterator<Item = Option<&'a str>>,
    to: ColumnType,
    spelling: Option<Spelling>,
) -> Result<ArrayRef, usize> {
    let (instant, is_lenient) = (|text: &str| Instant::parse(text.as_bytes()), spelling.is_some());
    match to {
        ColumnType::Text => {
            let mut column = StringViewBuilder::with_capacity(cells.len());
            cells.for_each(|cell| column.append_option(cell));
            Ok(Arc::new(column.finish()))
        }
        ColumnType::Binary => Ok(Arc::new(cells.map(|cell| cell.map(str::as_bytes)).collect::<BinaryViewArray>())),
        ColumnType::Boolean => {
            let values =
                cells.enumerate().map(|(at, cell)| filled(cell).map(|text| words::truth(text).ok_or(at)).transpose());
            Ok(Arc::new(values.collect::<Result<BooleanArray, _>>()?))
        }
        ColumnType::Integer => primitive::<Int64Type>(cells, to, is_lenient, number(spelling, plain::integer)),
        ColumnType::Float => primitive::<Float64Type>(cells, to, is_lenient, number(spelling, plain::float)),
        ColumnType::Decimal { precision, scale } => {
            let limit = 10u128.pow(precision.into());
            let decimal =
                |text: &str| Plain::parse(text.as_bytes())?.scaled(scale).filter(|value| value.unsigned_abs() < limit);
            primitive::<Decimal128Type>(cells, to, is_lenient, number(spelling, decimal))
        }
        ColumnType::Date => {
            let day = |text: &str| plain::date(text.as_bytes()).or_else(|| instant(text)?.days());
            primitive::<Date32Type>(cells, to, is_lenient, date(spelling, day))
        }
        ColumnType::Time => primitive::<Time64NanosecondType>(cells, to, is_lenient, |text| {
            plain::time(text.as_bytes()).or_else(|| plain::time(dates::time(text)?.as_bytes()))
        }),
        ColumnType::Timestamp { nanos: false, .. } => {
            primitive::<TimestampMicrosecondType>(cells, to, is_lenient, date(spelling, |text| instant(text)?.micros()))
        }
        ColumnType::Timestamp { nanos: true, .. } => {
            primitive::<TimestampNanosecondType>(cells, to, is_lenient, date(spelling, |text| instant(text)?.nanos()))
        }
    }
}

fn number<T>(spelling: Option<Spelling>, parse: impl Fn(&str) -> Option<T>) -> impl Fn(&str) -> Option<T> {
    let has_commas = spelling.is_some_and(|spelling| spelling.mark == DecimalMark::Comma);
    move |text| {
        let plain = if has_commas && text.contains('.') { None } else { parse(text) };
        plain.or_else(|| parse(&numbers::Written::parse(&numbers::narrow(text))?.plain(spelling?.mark)?))
    }
}

fn date<T>(spelling: Option<Spelling>, parse: impl Fn(&str) -> Option<T>) -> impl Fn(&str) -> Option<T> {
    move |text| {
        let written = || dates::Written::parse(text)?.plain(spelling?.order);
        parse(text).or_else(|| parse(&written().or_else(|| dates::from_number(text))?))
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
        ColumnType::Integer => {
            primitive::<Int64Type>(cells, to, false, |text| number(text, 0).map(|whole| whole as i64)).ok()
        }
        ColumnType::Decimal { scale, .. } => {
            primitive::<Decimal128Type>(cells, to, false, |text| number(text, scale)).ok()
        }
        ColumnType::Date => primitive::<Date32Type>(cells, to, false, |text| plain::date(text.as_bytes())).ok(),
        _ => None,
    }
}

/// Outside text columns a quoted empty cell is NULL too.
#[inline]
pub(crate) fn filled(cell: Option<&str>) -> Option<&str> {
    cell.map(str::trim).filter(|text| !text.is_empty())
}

fn primitive<'a, T: ArrowPrimitiveType>(
    cells: impl ExactSizeIterator<Item = Option<&'a str>>,
    to: ColumnType,
    is_lenient: bool,
    parse: impl Fn(&str) -> Option<T::Native>,
) -> Result<ArrayRef, usize> {
    let mut column = PrimitiveBuilder::<T>::with_capacity(cells.len()).with_data_type(to.arrow());
    for (at, cell) in cells.enumerate() {
        match filled(cell).map(|text| parse(text).ok_or(text)) {
            Some(Ok(value)) => column.append_value(value),
            Some(Err(text)) if !is_lenient || !may_be_missing(text) => return Err(at),
            _ => column.append_null(),
        }
    }
    Ok(Arc::new(column.finish()))
}

pub(crate) fn misfit(column_type: ColumnType) -> String {
    format!("the value does not fit the type {column_type} exactly. Correct the value, or give the column another type")
}
