//! The least or greatest of order-revealing ciphertexts.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, Decimal128Array, UInt32Array, UInt64Array};
use datafusion::arrow::datatypes::DataType;
use datafusion::error::Result;
use datafusion::logical_expr::EmitTo;
use hadal_schemes::order::is_greater;

use super::summary::{Fold, Groups};
use super::widened;

pub(super) struct Extremes {
    cell: DataType,
    is_greatest: bool,
    best: Vec<Option<u128>>,
}

impl Extremes {
    pub(super) fn new(cell: DataType, is_greatest: bool) -> Self {
        Self { cell, is_greatest, best: Vec::new() }
    }
}

impl Fold for Extremes {
    fn add(&mut self, values: &[ArrayRef], groups: Groups, count: usize) -> Result<()> {
        self.merge(&values[0], groups, count)
    }

    fn merge(&mut self, cells: &ArrayRef, groups: Groups, count: usize) -> Result<()> {
        self.best.resize(count, None);
        let ((values, plane), nulls) = (widened(cells)?, cells.nulls());
        for (row, value) in
            values.into_iter().enumerate().filter(|(row, _)| nulls.is_none_or(|nulls| nulls.is_valid(*row)))
        {
            let best = &mut self.best[groups.map_or(0, |groups| groups[row])];
            if best.is_none_or(|best| is_greater(value, best, plane) == self.is_greatest) {
                *best = Some(value);
            }
        }
        Ok(())
    }

    fn emit(&mut self, emit_to: EmitTo) -> Result<ArrayRef> {
        let best = emit_to.take_needed(&mut self.best).into_iter();
        Ok(match self.cell {
            DataType::UInt32 => Arc::new(UInt32Array::from_iter(best.map(|cell| cell.map(|cell| cell as u32)))),
            DataType::UInt64 => Arc::new(UInt64Array::from_iter(best.map(|cell| cell.map(|cell| cell as u64)))),
            _ => Arc::new(
                Decimal128Array::from_iter(best.map(|cell| cell.map(|cell| cell as i128)))
                    .with_data_type(self.cell.clone()),
            ),
        })
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.best[..])
    }
}
