//! How a table's columns lie in a segment.
//!
//! A host sees the length of every encrypted page. So that lengths say nothing of a `high` column, its values have
//! one width, and its NULLs take the room of values.

use std::sync::Arc;

use datafusion::arrow::array::{
    Array, ArrayRef, AsArray, BinaryViewArray, BinaryViewBuilder, RecordBatch, StringViewArray, make_array,
};
use datafusion::arrow::compute::{cast, is_not_null, not, nullif};
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::common::config::ConfigOptions;
use datafusion::error::Result;
use datafusion::logical_expr::{ColumnarValue, Volatility, create_udf};
use datafusion::physical_expr::expressions::Column;
use datafusion::physical_expr::{PhysicalExpr, ScalarFunctionExpr};
use hadal_plan::{ColumnType, Sensitivity, TablePolicy};

const MIN_WIDTH: usize = 16;
/// Past this a value is padded by itself, so that one long note does not swell a whole segment.
const MAX_WIDTH: usize = 256;
/// Follows a padded value, before the zeros. A NULL is zeros alone.
const END: u8 = 1;

type Kernel = fn(&[ArrayRef]) -> Result<ArrayRef>;

#[derive(Clone, Copy, Debug)]
enum Form {
    /// As Parquet would have it.
    Plain,
    Padded,
    /// A value in every row, and at this position a column that says which are real.
    Flagged(usize),
}

#[derive(Debug)]
pub struct Layout {
    forms: Vec<Form>,
    stored: SchemaRef,
}

impl Layout {
    /// The table's columns keep their positions. Flag columns follow them.
    pub fn of(policy: &TablePolicy) -> Self {
        let (mut forms, mut fields, mut flags) = (Vec::new(), Vec::new(), Vec::new());
        for (position, column) in policy.columns.iter().enumerate() {
            let form = match (column.sensitivity, column.column_type) {
                (Sensitivity::Low | Sensitivity::None, _) => Form::Plain,
                (Sensitivity::High, ColumnType::Text | ColumnType::Binary) => Form::Padded,
                (Sensitivity::High, _) => {
                    flags.push(Field::new(format!("hadal:present:{position}"), DataType::Boolean, false));
                    Form::Flagged(policy.columns.len() + flags.len() - 1)
                }
            };
            fields.push(Field::new(&column.name, column.column_type.arrow(), matches!(form, Form::Plain)));
            forms.push(form);
        }
        Self { forms, stored: Arc::new(Schema::new([fields, flags].concat())) }
    }

    pub fn stored_schema(&self) -> &SchemaRef {
        &self.stored
    }

    /// The stored columns that must have no compression, dictionary or statistics.
    pub fn fixed_columns(&self) -> impl Iterator<Item = &str> {
        self.stored.fields().iter().filter(|field| !field.is_nullable()).map(|field| field.name().as_str())
    }

    /// The width of each padded column in a segment of these rows.
    pub fn widths(&self, rows: &[RecordBatch]) -> Vec<usize> {
        let longest = |position| {
            let lengths = rows
                .iter()
                .filter_map(|batch| as_bytes(batch.column(position)).iter().flatten().map(<[u8]>::len).max());
            lengths.max().unwrap_or(0)
        };
        let width = |(position, form): (usize, &Form)| match form {
            Form::Padded => (longest(position) + 1).next_power_of_two().clamp(MIN_WIDTH, MAX_WIDTH),
            _ => 0,
        };
        self.forms.iter().enumerate().map(width).collect()
    }

    pub fn store(&self, rows: &RecordBatch, widths: &[usize]) -> Result<RecordBatch> {
        let (mut columns, mut flags) = (Vec::new(), Vec::<ArrayRef>::new());
        for ((column, form), width) in rows.columns().iter().zip(&self.forms).zip(widths) {
            columns.push(match form {
                Form::Plain => Arc::clone(column),
                Form::Padded => pad(column, *width)?,
                Form::Flagged(_) => {
                    flags.push(Arc::new(is_not_null(column)?));
                    make_array(column.to_data().into_builder().nulls(None).build()?)
                }
            });
        }
        Ok(RecordBatch::try_new(Arc::clone(&self.stored), [columns, flags].concat())?)
    }

    /// The stored columns from which a column is read.
    pub(crate) fn sources(&self, position: usize) -> Vec<usize> {
        match self.forms[position] {
            Form::Flagged(flag) => vec![position, flag],
            Form::Plain | Form::Padded => vec![position],
        }
    }

    /// What gives a column back, from rows that hold its sources.
    pub fn restore(&self, position: usize, rows: &Schema) -> Result<Arc<dyn PhysicalExpr>> {
        let fields: Vec<_> = self.sources(position).into_iter().map(|source| self.stored.field(source)).collect();
        let column =
            |field: &&Field| Ok(Arc::new(Column::new_with_schema(field.name(), rows)?) as Arc<dyn PhysicalExpr>);
        let mut sources = fields.iter().map(column).collect::<Result<Vec<_>>>()?;
        let (name, kernel): (_, Kernel) = match self.forms[position] {
            Form::Plain => return Ok(sources.remove(0)),
            Form::Padded => ("hadal_unpad", |stored| unpad(&stored[0])),
            Form::Flagged(_) => ("hadal_unflag", |stored| Ok(nullif(&stored[0], &not(stored[1].as_boolean())?)?)),
        };
        let types: Vec<_> = fields.iter().map(|field| field.data_type().clone()).collect();
        let invoke =
            Arc::new(move |args: &[ColumnarValue]| Ok(kernel(&ColumnarValue::values_to_arrays(args)?)?.into()));
        let function = create_udf(name, types.clone(), types[0].clone(), Volatility::Immutable, invoke);
        Ok(Arc::new(ScalarFunctionExpr::try_new(Arc::new(function), sources, rows, Arc::new(ConfigOptions::new()))?))
    }
}

fn as_bytes(column: &dyn Array) -> BinaryViewArray {
    column.as_string_view_opt().map_or_else(|| column.as_binary_view().clone(), |text| text.clone().to_binary_view())
}

fn pad(column: &dyn Array, width: usize) -> Result<ArrayRef> {
    let (mut padded, mut cell) = (BinaryViewBuilder::with_capacity(column.len()), Vec::new());
    for value in &as_bytes(column) {
        cell.clear();
        if let Some(value) = value {
            cell.extend_from_slice(value);
            cell.push(END);
        }
        cell.resize(cell.len().max(1).next_multiple_of(width), 0);
        padded.append_value(&cell);
    }
    Ok(cast(&padded.finish(), column.data_type())?)
}

fn unpad(column: &dyn Array) -> Result<ArrayRef> {
    // The last byte that is not zero is `END`, which is a whole character.
    let length = |cell: &[u8]| cell.iter().rposition(|byte| *byte != 0);
    Ok(match column.as_string_view_opt() {
        Some(text) => {
            let values = text.iter().map(|cell| cell.and_then(|cell| cell.get(..length(cell.as_bytes())?)));
            Arc::new(values.collect::<StringViewArray>())
        }
        None => {
            let values = column.as_binary_view().iter().map(|cell| cell.and_then(|cell| cell.get(..length(cell)?)));
            Arc::new(values.collect::<BinaryViewArray>())
        }
    })
}
