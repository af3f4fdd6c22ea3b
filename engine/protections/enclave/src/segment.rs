use bytes::Bytes;
use datafusion::arrow::array::{AsArray, RecordBatch};
use datafusion::arrow::compute::concat_batches;
use datafusion::arrow::datatypes::{DataType, Float64Type, Schema};
use datafusion::common::exec_datafusion_err;
use datafusion::error::Result;
use hadal_crypto::SegmentKey;
use hadal_enclave_site::{Layout, check_chunk, open_footer};
use hadal_plan::TablePolicy;
use hadal_planner::Inspection;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::basic::{Compression, Encoding};
use parquet::encryption::encrypt::FileEncryptionProperties;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};
use parquet::schema::types::ColumnPath;

/// Rows are written this many at a time, so that where a page ends does not depend on how long the file's lines were.
const BLOCK_ROWS: usize = 8192;
const ROW_GROUP_ROWS: usize = 16 * BLOCK_ROWS;
const MAX_SEGMENT_ROWS: usize = 2 * ROW_GROUP_ROWS;
/// A column with more distinct values than fit gains little from a dictionary, and building one is slow.
const MAX_DICTIONARY_BYTES: usize = 128 << 10;
const USUAL_SEGMENT_BYTES: usize = 80 << 20;

pub(crate) fn rows_in_full(policy: &TablePolicy) -> usize {
    let width: usize = policy.columns.iter().map(|column| column.column_type.usual_width()).sum();
    (USUAL_SEGMENT_BYTES / width.max(1) / BLOCK_ROWS * BLOCK_ROWS).clamp(BLOCK_ROWS, MAX_SEGMENT_ROWS)
}

/// How `low` columns are written, before encryption.
pub fn parquet_settings() -> WriterPropertiesBuilder {
    WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_max_row_group_row_count(Some(ROW_GROUP_ROWS))
        .set_dictionary_page_size_limit(MAX_DICTIONARY_BYTES)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
}

/// Packed differences are smaller than what Snappy makes of whole numbers, and several times as quick to read.
pub fn pack_whole_numbers(settings: WriterPropertiesBuilder, schema: &Schema) -> WriterPropertiesBuilder {
    let whole = schema.fields().iter().filter(|field| is_stored_whole(field.data_type()));
    whole.map(|field| ColumnPath::new(vec![field.name().clone()])).fold(settings, |settings, column| {
        settings
            .set_column_dictionary_enabled(column.clone(), false)
            .set_column_encoding(column, Encoding::DELTA_BINARY_PACKED)
    })
}

fn is_stored_whole(kind: &DataType) -> bool {
    kind.is_integer() || matches!(kind, DataType::Date32 | DataType::Timestamp(..) | DataType::Decimal128(..=18, _))
}

pub(crate) fn seal(
    policy: &TablePolicy,
    rows: Vec<RecordBatch>,
    key: &SegmentKey,
    context: Vec<u8>,
) -> Result<Vec<u8>> {
    let layout = Layout::of(policy);
    // One key for the footer and every column: naming any column's key would leave the others in the clear.
    // The context is not stored, so a reader has to supply the right one.
    let encryption = FileEncryptionProperties::builder(key.expose().to_vec())
        .with_aad_prefix(context)
        .with_aad_prefix_storage(false);
    let mut settings = parquet_settings().with_file_encryption_properties(encryption.build()?);
    // A page of differences begins with a value in as few bytes as it takes, so the size of a short one would show it.
    if rows.iter().map(RecordBatch::num_rows).sum::<usize>() >= BLOCK_ROWS {
        settings = pack_whole_numbers(settings, layout.stored_schema());
    }
    for column in layout.fixed_columns().map(|name| ColumnPath::new(vec![name.to_owned()])) {
        settings = settings
            .set_column_compression(column.clone(), Compression::UNCOMPRESSED)
            .set_column_dictionary_enabled(column.clone(), false)
            .set_column_statistics_enabled(column.clone(), EnabledStatistics::None)
            .set_column_encoding(column, Encoding::PLAIN);
    }
    // Parquet's statistics leave NaN out, so a reader would skip its rows and miss it as the largest value.
    for (_, column) in policy.columns.iter().enumerate().filter(|(position, _)| has_nan(&rows, *position)) {
        let column = ColumnPath::new(vec![column.name.clone()]);
        settings = settings.set_column_statistics_enabled(column, EnabledStatistics::None);
    }
    let widths = layout.widths(&rows);
    let mut writer = ArrowWriter::try_new(Vec::new(), layout.stored_schema().clone(), Some(settings.build()))?;
    for block in blocks(rows) {
        writer.write(&layout.store(&concat_batches(&policy.schema(), &block)?, &widths)?)?;
    }
    Ok(writer.into_inner()?)
}

fn has_nan(rows: &[RecordBatch], position: usize) -> bool {
    let mut floats = rows.iter().filter_map(|batch| batch.column(position).as_primitive_opt::<Float64Type>());
    floats.any(|values| values.iter().flatten().any(f64::is_nan))
}

/// The same rows, as slices that add up to `BLOCK_ROWS` each.
fn blocks(rows: Vec<RecordBatch>) -> Vec<Vec<RecordBatch>> {
    let (mut blocks, mut room) = (Vec::<Vec<_>>::new(), 0);
    for mut batch in rows {
        while batch.num_rows() > 0 {
            if room == 0 {
                blocks.push(Vec::new());
                room = BLOCK_ROWS;
            }
            let taken = room.min(batch.num_rows());
            blocks.last_mut().into_iter().for_each(|block| block.push(batch.slice(0, taken)));
            (batch, room) = (batch.slice(taken, batch.num_rows() - taken), room - taken);
        }
    }
    blocks
}

pub(crate) fn inspect(
    policy: &TablePolicy,
    segment: Bytes,
    key: &SegmentKey,
    context: Vec<u8>,
    rows: usize,
) -> Result<Inspection> {
    let layout = Layout::of(policy);
    let footer =
        open_footer(&segment, segment.len() as u64, key, context).map_err(|state| exec_datafusion_err!("{state}"))?;
    let chunks = footer.row_groups().iter().flat_map(|group| group.columns()).map(|chunk| chunk.byte_range());
    let mut columns = Vec::from_iter(chunks.map(|(start, length)| start as usize..(start + length) as usize));
    for chunk in &columns {
        check_chunk(segment.get(chunk.clone()).ok_or_else(|| exec_datafusion_err!("cut short"))?)?;
    }
    columns.truncate(policy.columns.len());
    let footer = ArrowReaderMetadata::try_new(footer.into(), ArrowReaderOptions::new())?;
    let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(segment, footer);
    let restore = |stored: RecordBatch| {
        let column =
            |position| layout.restore(position, stored.schema_ref())?.evaluate(&stored)?.into_array(stored.num_rows());
        Ok(RecordBatch::try_new(policy.schema(), (0..policy.columns.len()).map(column).collect::<Result<_>>()?)?)
    };
    let batches = reader.with_batch_size(BLOCK_ROWS).with_limit(rows).build()?;
    Ok(Inspection { columns, rows: batches.map(|stored| restore(stored?)).collect::<Result<_>>()? })
}
