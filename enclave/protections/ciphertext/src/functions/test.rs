//! Conditions on one row's ciphertexts.

use std::cmp::Ordering;
use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, BooleanArray};
use datafusion::arrow::buffer::{BooleanBuffer, Buffer, NullBuffer};
use datafusion::arrow::datatypes::{DataType, Decimal128Type, UInt32Type, UInt64Type};
use datafusion::common::{ScalarValue, exec_err};
use datafusion::error::Result;
use datafusion::logical_expr::{ColumnarValue, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility};
use hadal_schemes::{order, search};

use super::widened;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// Of two order-revealing ciphertexts.
    Greater,
    /// Of a searchable cell and a token.
    Equals,
    /// Of a Bloom filter and tokens end to end. It may be true of a row that lacks them.
    MayContain,
    /// Of an order-revealing ciphertext, a count, whether greater values come first, and whether NULLs do: true of
    /// that many rows of each batch, and of their ties. So it keeps all that a sort with that limit could.
    Leading,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Function(Test, Signature);

impl Test {
    pub const ALL: [Self; 4] = [Self::Greater, Self::Equals, Self::MayContain, Self::Leading];

    pub fn udf(self) -> Arc<ScalarUDF> {
        // It depends on a row's neighbours, so it must not be moved.
        let volatility = if self == Self::Leading { Volatility::Volatile } else { Volatility::Immutable };
        Arc::new(Function(self, Signature::variadic_any(volatility)).into())
    }
}

impl ScalarUDFImpl for Function {
    fn name(&self) -> &str {
        match self.0 {
            Test::Greater => "hadal_greater",
            Test::Equals => "hadal_equals",
            Test::MayContain => "hadal_may_contain",
            Test::Leading => "hadal_leading",
        }
    }

    fn signature(&self) -> &Signature {
        &self.1
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Boolean)
    }

    fn invoke_with_args(&self, args: ScalarFunctionArgs) -> Result<ColumnarValue> {
        use ColumnarValue::{Array as Cells, Scalar};
        use ScalarValue::{Binary, Boolean, UInt64};
        let rows = args.number_rows;
        let (bits, nulls) = match (self.0, &args.args[..]) {
            (Test::Greater, [left, right]) => {
                let nulls = |side: &ColumnarValue| if let Cells(cells) = side { cells.nulls().cloned() } else { None };
                let cells = |side: &ColumnarValue| side.to_array(1);
                (
                    greater(&cells(left)?, &cells(right)?, rows)?,
                    NullBuffer::union(nulls(left).as_ref(), nulls(right).as_ref()),
                )
            }
            (Test::Equals, [Cells(cells), Scalar(Binary(Some(token)))])
                if let (Some(cells), Ok(token)) =
                    (cells.as_primitive_opt::<Decimal128Type>(), token[..].try_into()) =>
            {
                (search::equals(cells.values(), token), cells.nulls().cloned())
            }
            (Test::MayContain, [Cells(cells), Scalar(Binary(Some(tokens)))])
                if *cells.data_type() == DataType::FixedSizeBinary(search::FILTER_BYTES as i32) =>
            {
                let filters = &cells.as_fixed_size_binary().value_data()[..rows * search::FILTER_BYTES];
                (search::may_contain(filters, tokens.as_chunks().0), cells.nulls().cloned())
            }
            (
                Test::Leading,
                [
                    Cells(cells),
                    Scalar(UInt64(Some(count))),
                    Scalar(Boolean(Some(descending))),
                    Scalar(Boolean(Some(nulls_first))),
                ],
            ) => {
                return Ok(Cells(Arc::new(leading(cells, *count as usize, *descending, *nulls_first)?)));
            }
            _ => return exec_err!("{} was given the wrong kind of strand", self.name()),
        };
        Ok(Cells(Arc::new(BooleanArray::new(BooleanBuffer::new(Buffer::from_vec(bits), 0, rows), nulls))))
    }
}

fn greater(left: &ArrayRef, right: &ArrayRef, rows: usize) -> Result<Vec<u64>> {
    macro_rules! by {
        ($kernel:ident, $cell:ty) => {
            order::$kernel(left.as_primitive::<$cell>().values(), right.as_primitive::<$cell>().values(), rows)
        };
    }
    Ok(match (left.data_type(), right.data_type()) {
        (DataType::UInt32, DataType::UInt32) => by!(greater_32, UInt32Type),
        (DataType::UInt64, DataType::UInt64) => by!(greater_64, UInt64Type),
        (DataType::Decimal128(..), DataType::Decimal128(..)) => by!(greater_128, Decimal128Type),
        _ => return exec_err!("only order-revealing ciphertexts of one width can be compared"),
    })
}

fn leading(cells: &ArrayRef, count: usize, descending: bool, nulls_first: bool) -> Result<BooleanArray> {
    let (values, plane) = widened(cells)?;
    let compare = |one: &usize, other: &usize| match (cells.is_null(*one), cells.is_null(*other)) {
        (false, false) if values[*one] == values[*other] => Ordering::Equal,
        (false, false) if order::is_greater(values[*one], values[*other], plane) == descending => Ordering::Less,
        (false, false) => Ordering::Greater,
        (one, other) if nulls_first => other.cmp(&one),
        (one, other) => one.cmp(&other),
    };
    let mut rows: Vec<_> = (0..values.len()).collect();
    let last = (count < rows.len()).then(|| *rows.select_nth_unstable_by(count.saturating_sub(1), compare).1);
    Ok(BooleanBuffer::collect_bool(values.len(), |row| last.is_none_or(|last| compare(&row, &last).is_le())).into())
}
