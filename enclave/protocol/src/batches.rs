//! Results as an Arrow IPC stream.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, RecordBatch, RecordBatchOptions};
use arrow::buffer::Buffer;
use arrow::datatypes::{DataType, Schema};
use arrow::error::ArrowError;
use arrow::ipc::reader::StreamDecoder;
use arrow::ipc::writer::StreamWriter;
use bytes::Bytes;

/// Drops the bytes of rows that were filtered out: text columns keep whole pages of them alive.
pub fn compact(batch: &RecordBatch) -> Result<RecordBatch, ArrowError> {
    let columns = batch.columns().iter().map(|column| match column.data_type() {
        DataType::Utf8View => Arc::new(column.as_string_view().gc()) as ArrayRef,
        DataType::BinaryView => Arc::new(column.as_binary_view().gc()),
        _ => Arc::clone(column),
    });
    let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
    RecordBatch::try_new_with_options(batch.schema(), columns.collect(), &options)
}

pub struct BatchEncoder(StreamWriter<Vec<u8>>);

impl BatchEncoder {
    pub fn new(schema: &Schema) -> Result<Self, ArrowError> {
        StreamWriter::try_new(Vec::new(), schema).map(Self)
    }

    /// The stream's next bytes. The first call's begin with the schema.
    pub fn encode(&mut self, batch: &RecordBatch) -> Result<Vec<u8>, ArrowError> {
        self.0.write(&compact(batch)?)?;
        Ok(std::mem::take(self.0.get_mut()))
    }

    pub fn finish(self) -> Result<Vec<u8>, ArrowError> {
        self.0.into_inner()
    }
}

/// Validates what it decodes, since a site may lie.
#[derive(Default)]
pub struct BatchDecoder(StreamDecoder);

impl BatchDecoder {
    pub fn decode(&mut self, piece: Bytes) -> Result<Vec<RecordBatch>, ArrowError> {
        let (mut buffer, mut batches) = (Buffer::from(piece), Vec::new());
        while !buffer.is_empty() {
            batches.extend(self.0.decode(&mut buffer)?);
        }
        Ok(batches)
    }

    pub fn finish(&mut self) -> Result<(), ArrowError> {
        self.0.finish()
    }
}
