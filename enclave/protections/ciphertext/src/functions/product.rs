//! The product of two cells under ElGamal.

use std::sync::Arc;

use datafusion::arrow::array::{AsArray, BinaryViewArray};
use datafusion::arrow::datatypes::DataType;
use datafusion::error::Result;
use datafusion::logical_expr::{ColumnarValue, ScalarUDF, Volatility, create_udf};
use hadal_schemes::elgamal::Ciphertext;

use super::damaged;

pub fn product() -> Arc<ScalarUDF> {
    let cell = DataType::BinaryView;
    Arc::new(create_udf("hadal_product", vec![cell.clone(); 2], cell, Volatility::Immutable, Arc::new(multiply)))
}

fn multiply(factors: &[ColumnarValue]) -> Result<ColumnarValue> {
    let factors = ColumnarValue::values_to_arrays(factors)?;
    let [one, other] = &factors[..] else { return Err(damaged()) };
    let (one, other) = one.as_binary_view_opt().zip(other.as_binary_view_opt()).ok_or_else(damaged)?;
    let times = |(one, other)| {
        let (one, other) = Ciphertext::from_bytes(one).zip(Ciphertext::from_bytes(other)).ok_or_else(damaged)?;
        Ok(one.multiply(&other).to_bytes())
    };
    let products = one.iter().zip(other).map(|(one, other)| one.zip(other).map(times).transpose());
    Ok(ColumnarValue::Array(Arc::new(products.collect::<Result<BinaryViewArray>>()?)))
}
