//! Rounding the floats of a column that declares an accuracy. No other float is ever rounded.

use arrow::array::{Array, AsArray, Float64Array};
use arrow::datatypes::Float64Type;
use hadal_plan::SecureType;

/// `None` for a value that is not finite, or that has too many digits to be exact.
pub(crate) fn rounded(value: f64, places: u8) -> Option<f64> {
    let (scale, size) = (10u64.pow(places.into()) as f64, value.abs());
    let below = (size * scale).floor();
    // The quotient is the float that the tie's spelling is read as. So 2.675 goes up, though its float is a little less.
    let units = if size >= (below + 0.5) / scale { below + 1.0 } else { below };
    let limit = 10u64.pow(u32::from(SecureType::ACCURATE_DIGITS) - 1) as f64;
    // Adding zero makes 0 of -0.
    (units < limit).then(|| (units / scale).copysign(value) + 0.0)
}

/// Fails with the first row that cannot be rounded.
pub(crate) fn round_all(floats: &dyn Array, places: u8) -> Result<Float64Array, usize> {
    let values = floats.as_primitive::<Float64Type>().iter().enumerate();
    values.map(|(row, value)| value.map(|value| rounded(value, places).ok_or(row)).transpose()).collect()
}
