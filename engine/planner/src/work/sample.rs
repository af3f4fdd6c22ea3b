//! What some consecutive values say of their whole column.

use std::collections::HashSet;

use datafusion::arrow::array::{Array, ArrayRef, AsArray};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::DataType;
use datafusion::arrow::row::{RowConverter, SortField};

use super::column::drawn;

/// How many different rows the columns have, and how many stretches of equal ones.
fn variety(columns: &[ArrayRef]) -> Option<(f64, f64)> {
    let fields = columns.iter().map(|values| SortField::new(values.data_type().clone()));
    let cells = RowConverter::new(fields.collect()).ok()?.convert_columns(columns).ok()?;
    let runs = 1 + cells.iter().zip(cells.iter().skip(1)).filter(|(one, next)| one != next).count();
    Some((cells.iter().collect::<HashSet<_>>().len() as f64, runs as f64))
}

/// Whether equal rows lie together, so that the sample has all of each.
pub(super) fn is_clustered(columns: &[ArrayRef]) -> bool {
    variety(columns).is_some_and(|(seen, runs)| seen > 1.0 && runs == seen)
}

/// How many different rows some columns of that many rows have.
pub(super) fn distinct(columns: &[ArrayRef], rows: f64) -> f64 {
    let Some((first, (seen, runs))) = columns.first().zip(variety(columns)) else { return rows };
    let drawn_rows = first.len() as f64;
    if seen > 1.0 && runs <= 1.1 * seen {
        // Equal values lie together, so the rest of the table has others.
        return rows * seen / drawn_rows;
    }
    let (mut least, mut most) = (seen.max(1.0), rows.max(1.0));
    while most > 1.01 * least {
        let middle = (least * most).sqrt();
        *(if drawn(middle, drawn_rows) < seen { &mut least } else { &mut most }) = middle;
    }
    least
}

/// `None` unless they are text or bytes.
pub(super) fn mean_length(values: &ArrayRef) -> Option<f64> {
    let bytes = cast(values, &DataType::BinaryView).ok().filter(|_| !values.data_type().is_primitive())?;
    let total: usize = bytes.as_binary_view().iter().flatten().map(<[u8]>::len).sum();
    Some(total as f64 / values.len().max(1) as f64)
}
