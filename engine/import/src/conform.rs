//! Arrow columns of any type as a policy's columns, exactly or not at all.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, RecordBatch, StringViewArray, new_null_array};
use arrow::compute::{CastOptions, cast_with_options};
use arrow::datatypes::{DataType, Field};
use arrow::error::ArrowError;
use arrow::json::writer::{EncoderOptions, make_encoder};
use arrow::util::display::{ArrayFormatter, FormatOptions};
use hadal_plan::{ColumnType, TablePolicy};

use crate::ImportError;
use crate::cell::{survives_as_float, typed};
use crate::facts::Facts;

/// Holds rows that come from a table or a query to a policy, as an import holds a file's.
pub struct Conformer {
    policy: TablePolicy,
    facts: Facts,
}

impl Conformer {
    pub fn new(policy: &TablePolicy) -> Result<Self, ImportError> {
        Ok(Self { facts: Facts::of(policy)?, policy: policy.clone() })
    }

    /// Columns are matched by name. One that the rows lack is NULL.
    pub fn conform(&self, rows: &RecordBatch) -> Result<RecordBatch, ImportError> {
        let refusal = |column: &str, problem: String| ImportError::Policy(format!("in column {column}, {problem}"));
        let columns = self.policy.columns.iter().map(|column| {
            let (name, to) = (&column.name, column.column_type);
            let Some(values) = rows.column_by_name(name) else {
                return Ok(new_null_array(&to.arrow(), rows.num_rows()));
            };
            convert(values, to).ok().and_then(Result::ok).ok_or_else(|| {
                let advice = "Nothing is rounded unasked: use ROUND or CAST, or a type that holds every value";
                refusal(name, format!("a value does not fit the type {to} exactly. {advice}"))
            })
        });
        let batch = RecordBatch::try_new(self.policy.schema(), columns.collect::<Result<_, _>>()?)
            .map_err(|error| ImportError::Policy(error.to_string()))?;
        self.facts.admit(batch).map_err(|breach| refusal(&breach.column, breach.problem))
    }
}

/// The inner error is the first row whose value the type cannot hold.
pub(crate) fn convert(column: &ArrayRef, to: ColumnType) -> Result<Result<ArrayRef, usize>, ArrowError> {
    let (exactly, from) = (CastOptions { safe: false, ..Default::default() }, column.data_type());
    // A short float goes by its spelling: 37.2 widened bit for bit is 37.200001.
    let is_same = ColumnType::nearest(from) == Some(to) && from != &DataType::Float32;
    if is_same || (matches!(from, DataType::Binary | DataType::BinaryView) && to == ColumnType::Text) {
        return cast_with_options(column, &to.arrow(), &exactly).map(Ok);
    }
    // Arrow's casts round and truncate. Going through text holds every conversion to the rules for a CSV cell.
    let text = if from.is_nested() { as_json(column)? } else { column_as_text(column)?.into_iter().collect() };
    if to == ColumnType::Float && from.is_integer() {
        let changed = text.iter().position(|cell| cell.is_some_and(|number| !survives_as_float(number)));
        return Ok(changed.map_or_else(|| typed(text.iter(), to, None), Err));
    }
    Ok(typed(text.iter(), to, None))
}

fn as_json(column: &ArrayRef) -> Result<StringViewArray, ArrowError> {
    let (field, options) = (
        Arc::new(Field::new("", column.data_type().clone(), true)),
        EncoderOptions::default().with_explicit_nulls(true),
    );
    let mut encoder = make_encoder(&field, column, &options)?;
    let encode = |row| {
        column.is_valid(row).then(|| {
            let mut json = Vec::new();
            encoder.encode(row, &mut json);
            String::from_utf8_lossy(&json).into_owned()
        })
    };
    Ok((0..column.len()).map(encode).collect())
}

/// A column's values as Arrow spells them.
pub fn column_as_text(column: &dyn Array) -> Result<Vec<Option<String>>, ArrowError> {
    let (formatter, nulls) = (ArrayFormatter::try_new(column, &FormatOptions::new())?, column.logical_nulls());
    let is_value = |row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
    (0..column.len()).map(|row| is_value(row).then(|| formatter.value(row).try_to_string()).transpose()).collect()
}

/// Row after row.
pub fn cells_as_text(batch: &RecordBatch) -> Result<Vec<Vec<Option<String>>>, ArrowError> {
    let mut rows = vec![Vec::new(); batch.num_rows()];
    for column in batch.columns() {
        rows.iter_mut().zip(column_as_text(column)?).for_each(|(row, cell)| row.push(cell));
    }
    Ok(rows)
}
