//! Values as the schemes take them: whole numbers, or bytes.

use std::sync::Arc;

use datafusion::arrow::array::{
    Array, ArrayData, ArrayRef, AsArray, BooleanArray, Float64Array, Int64Array, StringViewArray, make_array,
    make_comparator,
};
use datafusion::arrow::buffer::{Buffer, NullBuffer, ScalarBuffer};
use datafusion::arrow::compute::{DatePart, SortOptions, cast, date_part};
use datafusion::arrow::datatypes::{DataType, Float64Type};
use datafusion::common::{HashMap, exec_datafusion_err, internal_err};
use datafusion::error::Result;
use hadal_plan::{ColumnPolicy, ColumnType, Part, SecureType, Sign};

use crate::recipe::Source;

pub(crate) fn declared(texts: &[String], column_type: ColumnType) -> Option<ArrayRef> {
    hadal_import::declared_values(texts, column_type)
}

/// Each value as a whole number that sorts as it does: a decimal without its point, a date as its day, a float as its
/// place among floats. NULL is 0.
pub(crate) fn units(values: &dyn Array) -> Vec<i128> {
    let data = values.to_data();
    let mut units: Vec<i128> = match (values.data_type(), values.data_type().primitive_width()) {
        (DataType::Boolean, _) => values.as_boolean().values().iter().map(i128::from).collect(),
        (DataType::Float64, _) => {
            values.as_primitive::<Float64Type>().values().iter().map(|value| float_place(*value)).collect()
        }
        (_, Some(4)) => data.buffer::<i32>(0)[..data.len()].iter().map(|value| i128::from(*value)).collect(),
        (_, Some(8)) => data.buffer::<i64>(0)[..data.len()].iter().map(|value| i128::from(*value)).collect(),
        _ => data.buffer::<i128>(0)[..data.len()].to_vec(),
    };
    blank(&mut units, values.nulls());
    units
}

pub(crate) fn blank<T: Default>(cells: &mut [T], nulls: Option<&NullBuffer>) {
    nulls.iter().for_each(|nulls| (!nulls.inner()).set_indices().for_each(|row| cells[row] = T::default()));
}

fn float_place(value: f64) -> i128 {
    let bits = if value == 0.0 { 0 } else { value.to_bits() as i64 };
    i128::from(bits ^ ((bits >> 63) & i64::MAX))
}

pub(crate) fn from_units(
    units: impl Iterator<Item = i128>,
    to: &DataType,
    nulls: Option<NullBuffer>,
) -> Result<ArrayRef> {
    let (buffer, width): (Buffer, _) = match (to, to.primitive_width()) {
        (DataType::Boolean, _) => return Ok(Arc::new(BooleanArray::new(units.map(|unit| unit != 0).collect(), nulls))),
        (DataType::Float64, _) => {
            let floats = units
                .map(|place| place as i64)
                .map(|place| f64::from_bits((place ^ ((place >> 63) & i64::MAX)) as u64));
            return Ok(Arc::new(Float64Array::new(floats.collect(), nulls)));
        }
        (_, Some(1)) => (units.map(|unit| unit as u8).collect::<ScalarBuffer<_>>().into(), 1),
        (_, Some(4)) => (units.map(|unit| unit as i32).collect::<ScalarBuffer<_>>().into(), 4),
        (_, Some(8)) => (units.map(|unit| unit as i64).collect::<ScalarBuffer<_>>().into(), 8),
        _ => (units.collect::<ScalarBuffer<_>>().into(), 16),
    };
    Ok(make_array(ArrayData::builder(to.clone()).len(buffer.len() / width).add_buffer(buffer).nulls(nulls).build()?))
}

/// The bytes of each value.
pub(crate) enum Cells {
    Fixed(Buffer, usize),
    Ragged(datafusion::arrow::array::BinaryViewArray),
}

impl Cells {
    pub(crate) fn of(values: &dyn Array) -> Result<Self> {
        let fixed = |data: ArrayData, width| Self::Fixed(data.buffers()[0].slice(data.offset() * width), width);
        Ok(match (values.data_type(), values.data_type().primitive_width()) {
            (DataType::Boolean, _) => fixed(cast(values, &DataType::UInt8)?.to_data(), 1),
            (DataType::FixedSizeBinary(width), _) => fixed(values.to_data(), *width as usize),
            (_, Some(width)) => fixed(values.to_data(), width),
            _ => Self::Ragged(cast(values, &DataType::BinaryView)?.as_binary_view().clone()),
        })
    }

    pub(crate) fn get(&self, row: usize) -> &[u8] {
        match self {
            Self::Fixed(bytes, width) => &bytes[row * width..][..*width],
            Self::Ragged(cells) => cells.value(row),
        }
    }
}

/// The first row of each distinct value, and each row's place among them. `None` past `most` values.
pub(crate) fn dictionary(values: &dyn Array, most: usize) -> Result<Option<(Vec<u32>, Vec<u16>)>> {
    let (cells, nulls) = (Cells::of(values)?, values.nulls());
    let (mut places, mut firsts, mut keys) = (HashMap::new(), Vec::new(), vec![0; values.len()]);
    for row in (0..values.len()).filter(|row| nulls.is_none_or(|nulls| nulls.is_valid(*row))) {
        keys[row] = *places.entry(cells.get(row)).or_insert_with(|| {
            firsts.push(row as u32);
            (firsts.len() - 1) as u16
        });
        if firsts.len() > most {
            return Ok(None);
        }
    }
    Ok((!firsts.is_empty()).then_some((firsts, keys)))
}

/// Each value's place in a list. NULL comes after its end.
pub(crate) fn places(values: &dyn Array, list: &dyn Array) -> Result<Vec<u32>> {
    let (cells, listed) = (Cells::of(values)?, Cells::of(list)?);
    let places: HashMap<_, _> = (0..list.len()).map(|place| (listed.get(place), place as u32)).collect();
    let place = |row| if values.is_null(row) { Some(list.len() as u32) } else { places.get(cells.get(row)).copied() };
    (0..values.len())
        .map(place)
        .collect::<Option<_>>()
        .ok_or_else(|| exec_datafusion_err!("a value is not in its column's list"))
}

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
        let units = units(&declared(texts, column.column_type)?);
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
