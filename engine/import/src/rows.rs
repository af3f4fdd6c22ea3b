use arrow::array::RecordBatch;

use crate::Place;

/// Typed rows, which know where they came from.
pub struct Rows {
    pub batch: RecordBatch,
    pub file: String,
    pub(crate) places: Places,
}

pub(crate) enum Places {
    Each(fn(u64) -> Place, Vec<u64>),
    RowsAfter(u64),
}

impl Places {
    pub(crate) fn of(&self, row: usize) -> Place {
        match self {
            Self::Each(place, numbers) => place(numbers[row]),
            Self::RowsAfter(before) => Place::Row(before + row as u64 + 1),
        }
    }
}

impl Rows {
    pub fn place(&self, row: usize) -> Place {
        self.places.of(row)
    }
}
