//! Parquet files, which bring their own types.

use std::io::{self, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, RecordBatch, StringViewArray};
use arrow::compute::{CastOptions, cast_with_options};
use arrow::datatypes::{DataType, Field, Schema, TimeUnit};
use arrow::error::ArrowError;
use arrow::json::writer::{EncoderOptions, make_encoder};
use bytes::Bytes;
use hadal_plan::{ColumnType, TablePolicy};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::basic::Type;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use crate::columns::{misfit, typed};
use crate::survey::{Format, SAMPLE_ROWS, column_as_text, distinct_names};
use crate::{ImportError, Place, Progress, Rows, Source, Survey, cells_as_text};

const BATCH_ROWS: usize = 8192;

/// Parquet panics on some damage.
fn guarded<T, E: ToString>(source: &Source, work: impl FnOnce() -> Result<T, E>) -> Result<T, ImportError> {
    let damaged = |cause: String| source.unreadable(format!("it is damaged, or not a Parquet file ({cause})"));
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| damaged("its pages do not decode".into()))?
        .map_err(|error| damaged(error.to_string()))
}

fn open(source: &Source) -> Result<ParquetRecordBatchReaderBuilder<Source>, ImportError> {
    guarded(source, || {
        let footer = ArrowReaderMetadata::load(source, ArrowReaderOptions::new())?;
        // Spark's old timestamps reach years that nanoseconds do not, and as nanoseconds they would wrap.
        let stored = footer.parquet_schema().root_schema().get_fields();
        let fields = footer.schema().fields().iter().zip(stored).map(|(field, stored)| match field.data_type() {
            DataType::Timestamp(_, zone) if stored.is_primitive() && stored.get_physical_type() == Type::INT96 => {
                field.as_ref().clone().with_data_type(DataType::Timestamp(TimeUnit::Microsecond, zone.clone()))
            }
            _ => field.as_ref().clone(),
        });
        let schema = Schema::new(fields.collect::<Vec<_>>());
        let footer = match schema.fields() == footer.schema().fields() {
            true => footer,
            false => ArrowReaderMetadata::try_new(
                Arc::clone(footer.metadata()),
                ArrowReaderOptions::new().with_schema(Arc::new(schema)),
            )?,
        };
        Ok::<_, ParquetError>(ParquetRecordBatchReaderBuilder::new_with_metadata(source.clone(), footer))
    })
}

pub(crate) fn survey(source: &Source, progress: &Progress) -> Result<Survey, ImportError> {
    let file = open(source)?;
    let (schema, rows, mut notes) = (
        Arc::clone(file.schema()),
        file.metadata().row_groups().iter().map(|group| group.num_rows() as u64).sum(),
        Vec::new(),
    );
    if schema.fields().is_empty() {
        return Err(source.unreadable("it has no columns"));
    }
    let names =
        distinct_names(&schema.fields().iter().map(|field| field.name().clone()).collect::<Vec<_>>(), &mut notes);
    let column_type = |(field, name): (&Arc<Field>, &String)| match ColumnType::nearest(field.data_type()) {
        None if field.data_type().is_null() => None,
        None => {
            notes.push(format!(
                "Column {name} is kept as {}.",
                if field.data_type().is_nested() { "JSON text" } else { "text" }
            ));
            Some(ColumnType::Text)
        }
        nearest => nearest,
    };
    let types = schema.fields().iter().zip(&names).map(column_type).collect();
    let first = guarded(source, || file.with_batch_size(SAMPLE_ROWS).build()?.next().transpose())?;
    // Only a preview: a value that cannot be shown must not stop the import.
    let sample = first.and_then(|first| cells_as_text(&first).ok()).unwrap_or_default();
    progress.advance(source.size())?;
    Ok(Survey::new(names, types, rows, sample, notes, Format::Parquet))
}

pub(crate) fn read(
    source: &Source,
    policy: &TablePolicy,
    positions: &[usize],
    progress: &Progress,
    mut take: impl FnMut(Rows) -> Result<(), ImportError>,
) -> Result<(), ImportError> {
    let file = open(source)?;
    let total = file.metadata().file_metadata().num_rows().max(1) as u64;
    let (mut batches, schema, mut before) =
        (guarded(source, || file.with_batch_size(BATCH_ROWS).build())?, policy.schema(), 0);
    while let Some(batch) = guarded(source, || batches.next().transpose())? {
        let columns = policy.columns.iter().zip(positions).map(|(column, position)| {
            let converted = convert(batch.column(*position), column.column_type)
                .map_err(|error| source.unreadable(format!("column {}: {error}", column.name)))?;
            converted.map_err(|row| ImportError::Cell {
                file: source.name().to_owned(),
                place: Place::Row(before + row as u64 + 1),
                column: column.name.clone(),
                problem: misfit(column.column_type),
            })
        });
        let converted = RecordBatch::try_new(schema.clone(), columns.collect::<Result<_, _>>()?)
            .map_err(|error| source.unreadable(error))?;
        progress.advance((source.size() as f64 * batch.num_rows() as f64 / total as f64) as u64)?;
        take(Rows::after_row(converted, before))?;
        before += batch.num_rows() as u64;
    }
    Ok(())
}

/// The inner error is the first row whose value the type cannot hold.
fn convert(column: &ArrayRef, to: ColumnType) -> Result<Result<ArrayRef, usize>, ArrowError> {
    let exactly = CastOptions { safe: false, ..Default::default() };
    // A short float goes by its spelling: 37.2 widened bit for bit is 37.200001.
    let is_same = ColumnType::nearest(column.data_type()) == Some(to) && column.data_type() != &DataType::Float32;
    if is_same || (column.data_type() == &DataType::Binary && to == ColumnType::Text) {
        return cast_with_options(column, &to.arrow(), &exactly).map(Ok);
    }
    // Arrow's casts round and truncate. Going through text holds every conversion to the rules for a CSV cell.
    let text =
        if column.data_type().is_nested() { as_json(column)? } else { column_as_text(column)?.into_iter().collect() };
    Ok(typed(text.iter(), to))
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

impl Length for Source {
    fn len(&self) -> u64 {
        self.size()
    }
}

impl ChunkReader for Source {
    type T = io::BufReader<Onward>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(io::BufReader::new(Onward(self.clone(), start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        Some(self.read_at(start, length)?.into())
            .filter(|bytes: &Bytes| bytes.len() == length)
            .ok_or(ParquetError::EOF("the file is cut short".into()))
    }
}

/// A source, from an offset to its end.
pub struct Onward(Source, u64);

impl Read for Onward {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read_at(self.1, buffer.len())?.as_slice().read(buffer)?;
        self.1 += read as u64;
        Ok(read)
    }
}
