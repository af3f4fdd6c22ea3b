use std::io::BufReader;
use std::sync::Arc;

use arrow::datatypes::{DataType, Schema, TimeUnit};
use arrow::error::ArrowError;
use bytes::Bytes;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::basic::Type;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use super::{Opened, parquet_lengths};
use crate::Source;
use crate::source::Onward;

/// Returns the rows to decode at a time. Only after this is it safe to open the file.
pub(super) fn check(source: &Source) -> Result<usize, ArrowError> {
    let footer = ArrowReaderMetadata::load(source, ArrowReaderOptions::new())?;
    Ok(parquet_lengths::check(source, footer.metadata())?)
}

pub(super) fn open(source: &Source, batch_rows: usize) -> Result<Opened, ArrowError> {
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
    let rows = Some(footer.metadata().row_groups().iter().map(|group| group.num_rows() as u64).sum());
    let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(source.clone(), footer);
    Ok(Opened { batches: Box::new(reader.with_batch_size(batch_rows).build()?), rows })
}

impl Length for Source {
    fn len(&self) -> u64 {
        self.size()
    }
}

impl ChunkReader for Source {
    type T = BufReader<Onward>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::new(Onward::new(self, start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        Some(self.read_at(start, length)?.into())
            .filter(|bytes: &Bytes| bytes.len() == length)
            .ok_or(ParquetError::EOF("the file is cut short".into()))
    }
}
