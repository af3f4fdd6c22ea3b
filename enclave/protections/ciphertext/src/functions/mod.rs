//! What a site can compute on ciphertexts, beyond DataFusion's own equality.

mod extreme;
mod paillier;
mod product;
mod sum;
mod summary;
mod test;

use datafusion::arrow::array::{Array, AsArray};
use datafusion::arrow::datatypes::{DataType, Decimal128Type, UInt32Type, UInt64Type};
use datafusion::arrow::error::ArrowError;
use datafusion::common::{exec_datafusion_err, exec_err};
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::{FunctionRegistry, SessionState};
pub use product::product;
pub use summary::Summary;
pub use test::Test;

pub fn damaged() -> DataFusionError {
    exec_datafusion_err!("a ciphertext is damaged")
}

pub fn overflow() -> DataFusionError {
    ArrowError::ArithmeticOverflow("a sum".into()).into()
}

pub fn register(state: &mut SessionState) -> Result<()> {
    state.register_udf(product())?;
    Test::ALL.into_iter().try_for_each(|test| state.register_udf(test.udf()).map(drop))?;
    Summary::ALL.into_iter().try_for_each(|summary| state.register_udaf(summary.udaf()).map(drop))
}

/// Order-revealing ciphertexts of any width, with the width of each of their two planes.
pub fn widened(cells: &dyn Array) -> Result<(Vec<u128>, u32)> {
    Ok(match cells.data_type() {
        DataType::UInt32 => {
            (cells.as_primitive::<UInt32Type>().values().iter().map(|cell| u128::from(*cell)).collect(), 16)
        }
        DataType::UInt64 => {
            (cells.as_primitive::<UInt64Type>().values().iter().map(|cell| u128::from(*cell)).collect(), 32)
        }
        DataType::Decimal128(..) => {
            (cells.as_primitive::<Decimal128Type>().values().iter().map(|cell| *cell as u128).collect(), 64)
        }
        other => return exec_err!("{other} holds no order"),
    })
}
