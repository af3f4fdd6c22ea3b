//! Proactive sharing: the comparisons that a policy declares are made here, and stored beside the rows.

use datafusion::arrow::array::{ArrayRef, RecordBatch, Scalar};
use datafusion::arrow::compute::kernels::cmp::{lt, lt_eq};
use datafusion::common::exec_datafusion_err;
use datafusion::error::Result;
use hadal_import::declared_values;
use hadal_plan::{Comparison, TablePolicy};

/// The rows, with all the columns of their policy's outline.
pub(crate) fn compared(outline: &TablePolicy, rows: &RecordBatch) -> Result<RecordBatch> {
    let answers = |Comparison { of, with, or_equal }: &Comparison| -> Result<ArrayRef> {
        let constant = declared_values(std::slice::from_ref(with), outline.columns[*of].column_type)
            .ok_or_else(|| exec_datafusion_err!("a constant in the policy is not of its column's type"))?;
        let compare = if *or_equal { lt_eq } else { lt };
        Ok(std::sync::Arc::new(compare(rows.column(*of), &Scalar::new(constant))?))
    };
    let more = outline.columns.iter().filter_map(|column| column.secure.comparison.as_ref()).map(answers);
    let columns = rows.columns().iter().cloned().map(Ok).chain(more).collect::<Result<_>>()?;
    Ok(RecordBatch::try_new(outline.schema(), columns)?)
}
