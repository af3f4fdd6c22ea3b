//! Values as the schemes take them: whole numbers, or bytes.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayData, ArrayRef, AsArray, BooleanArray, Float64Array, make_array};
use datafusion::arrow::buffer::{Buffer, NullBuffer, ScalarBuffer};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::{DataType, Float64Type};
use datafusion::common::{HashMap, exec_datafusion_err};
use datafusion::error::Result;

/// Each value as a whole number that sorts as it does: a decimal without its point, a date as its day, a float as its
/// place among floats. NULL is 0.
pub fn units(values: &dyn Array) -> Vec<i128> {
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

pub fn blank<T: Default>(cells: &mut [T], nulls: Option<&NullBuffer>) {
    nulls.iter().for_each(|nulls| (!nulls.inner()).set_indices().for_each(|row| cells[row] = T::default()));
}

fn float_place(value: f64) -> i128 {
    let bits = if value == 0.0 { 0 } else { value.to_bits() as i64 };
    i128::from(bits ^ ((bits >> 63) & i64::MAX))
}

pub fn from_units(units: impl Iterator<Item = i128>, to: &DataType, nulls: Option<NullBuffer>) -> Result<ArrayRef> {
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
pub fn dictionary(values: &dyn Array, most: usize) -> Result<Option<(Vec<u32>, Vec<u16>)>> {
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
pub fn places(values: &dyn Array, list: &dyn Array) -> Result<Vec<u32>> {
    let (cells, listed) = (Cells::of(values)?, Cells::of(list)?);
    let places: HashMap<_, _> = (0..list.len()).map(|place| (listed.get(place), place as u32)).collect();
    let place = |row| if values.is_null(row) { Some(list.len() as u32) } else { places.get(cells.get(row)).copied() };
    (0..values.len())
        .map(place)
        .collect::<Option<_>>()
        .ok_or_else(|| exec_datafusion_err!("a value is not in its column's list"))
}
