//! A run's rows, kept for paging, sorting and export. Past a limit they go to a sealed file.

use std::io::{self, Cursor};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use datafusion::arrow::array::{ArrayRef, RecordBatch, RecordBatchOptions, StringArray};
use datafusion::arrow::compute::{cast, concat_batches};
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::arrow::error::ArrowError;
use datafusion::arrow::ipc::reader::StreamReader;
use datafusion::physical_plan::spill::get_record_batch_memory_size;
use hadal_crypto::SealedFile;
use hadal_protocol::{BatchEncoder, compact};
use hadal_report::Cells;

use crate::engine::held;

const MAX_BYTES_IN_MEMORY: usize = 128 << 20;

pub(crate) struct ResultRows {
    pub(crate) schema: SchemaRef,
    scratch: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The number of rows up to the end of each batch.
    ends: Vec<u64>,
    /// The first batches. The rest are the chunks of `overflow`.
    in_memory: Vec<RecordBatch>,
    bytes: usize,
    overflow: Option<Arc<SealedFile>>,
}

fn encode(batch: &RecordBatch) -> Result<Vec<u8>, ArrowError> {
    let mut encoder = BatchEncoder::new(batch.schema_ref())?;
    Ok([encoder.encode(batch)?, encoder.finish()?].concat())
}

fn with_columns(schema: SchemaRef, columns: Vec<ArrayRef>, rows: usize) -> Result<RecordBatch, ArrowError> {
    RecordBatch::try_new_with_options(
        schema,
        columns,
        &RecordBatchOptions::new().with_row_count(Some(rows)).with_match_field_names(false),
    )
}

impl ResultRows {
    pub(crate) fn new(schema: SchemaRef, scratch: PathBuf) -> Arc<Self> {
        Arc::new(Self { schema, scratch, state: Mutex::default() })
    }

    /// Returns the number of rows so far.
    pub(crate) fn push(&self, batch: &RecordBatch) -> Result<u64, ArrowError> {
        let batch = compact(&with_columns(Arc::clone(&self.schema), batch.columns().to_vec(), batch.num_rows())?)?;
        let mut state = held(&self.state);
        let end = state.ends.last().unwrap_or(&0) + batch.num_rows() as u64;
        if state.bytes < MAX_BYTES_IN_MEMORY {
            state.bytes += get_record_batch_memory_size(&batch);
            state.in_memory.push(batch);
        } else {
            let file = match &state.overflow {
                Some(file) => file,
                None => &*state.overflow.insert(Arc::new(SealedFile::create_in(&self.scratch)?)),
            };
            file.append(encode(&batch)?)?;
        }
        state.ends.push(end);
        Ok(end)
    }

    fn batch(&self, index: usize) -> Result<RecordBatch, ArrowError> {
        let state = held(&self.state);
        if let Some(batch) = state.in_memory.get(index) {
            return Ok(batch.clone());
        }
        let (file, chunk) = (state.overflow.clone(), index - state.in_memory.len());
        drop(state);
        let missing = || io::Error::from(io::ErrorKind::UnexpectedEof);
        StreamReader::try_new(Cursor::new(file.ok_or_else(missing)?.chunk(chunk)?), None)?.next().ok_or_else(missing)?
    }

    /// The batches that have arrived.
    pub(crate) fn batches(self: &Arc<Self>) -> impl Iterator<Item = Result<RecordBatch, ArrowError>> + Send + use<> {
        let (rows, count) = (Arc::clone(self), held(&self.state).ends.len());
        (0..count).map(move |index| rows.batch(index))
    }

    /// Gives the first `count` rows as text, with the cells at these positions.
    pub(crate) fn read(
        self: &Arc<Self>,
        positions: &[usize],
        mut count: usize,
        take: &mut dyn FnMut(Cells),
    ) -> Result<(), ArrowError> {
        for batch in self.batches() {
            if count == 0 {
                break;
            }
            let batch = batch?.project(positions)?;
            let batch = batch.slice(0, count.min(batch.num_rows()));
            count -= batch.num_rows();
            hadal_import::cells_as_text(&batch)?.into_iter().for_each(&mut *take);
        }
        Ok(())
    }

    /// An Arrow IPC stream, in types that the grid can show.
    pub(crate) fn page(&self, offset: u64, limit: u64) -> Result<Vec<u8>, ArrowError> {
        let (ends, last) = (held(&self.state).ends.clone(), offset.saturating_add(limit));
        let mut slices = Vec::new();
        for (index, end) in ends.iter().copied().enumerate().skip(ends.partition_point(|end| *end <= offset)) {
            let start = index.checked_sub(1).map_or(0, |before| ends[before]);
            if start >= last {
                break;
            }
            let (from, to) = (offset.max(start) - start, last.min(end) - start);
            slices.push(self.batch(index)?.slice(from as usize, (to - from) as usize));
        }
        let page = concat_batches(&self.schema, &slices)?;
        let columns = page.columns().iter().map(showable).collect::<Result<Vec<_>, _>>()?;
        let fields = self
            .schema
            .fields()
            .iter()
            .zip(&columns)
            .map(|(field, column)| Field::new(field.name(), column.data_type().clone(), true));
        encode(&with_columns(Arc::new(Schema::new(fields.collect::<Vec<_>>())), columns, page.num_rows())?)
    }
}

fn showable(column: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    use DataType::{
        Binary, BinaryView, Boolean, Date32, Decimal128, Decimal256, Float32, Float64, Null, Time64, Timestamp, Utf8,
    };
    match column.data_type() {
        Boolean | Float32 | Float64 | Decimal128(..) | Decimal256(..) | Utf8 | Date32 | Time64(_) | Timestamp(..)
        | Binary | Null => Ok(Arc::clone(column)),
        integer if integer.is_integer() => Ok(Arc::clone(column)),
        BinaryView => cast(column, &Binary),
        _ => Ok(Arc::new(StringArray::from(hadal_import::column_as_text(column)?))),
    }
}

/// NULL is 0.
pub(crate) fn count_in(cell: &Option<String>) -> u64 {
    cell.as_ref().and_then(|count| count.parse().ok()).unwrap_or(0)
}
