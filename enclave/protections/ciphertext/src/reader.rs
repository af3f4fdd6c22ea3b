//! Fetching blocks from a table's segments.

use std::fmt;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use datafusion::arrow::array::{ArrayRef, UInt64Array};
use datafusion::arrow::datatypes::SchemaRef;
use futures::stream::{self, StreamExt, TryStreamExt};
use hadal_protocol::{Fault, SegmentEntry};
use hadal_schemes::ids::ROW_BITS;
use object_store::path::Path;
use object_store::{GetOptions, GetRange, GetResultPayload, ObjectStore, ObjectStoreExt};

use crate::segment::{Head, rows_of_block};
use crate::{HeldTable, stored_schema};

const HEADS_AT_ONCE: usize = 8;

pub(crate) struct Segments {
    name: String,
    store: Arc<dyn ObjectStore>,
    pub(crate) schema: SchemaRef,
    /// Each with its number of rows.
    pub(crate) files: Vec<(Path, Head, usize)>,
}

/// One partition's place among the segments.
pub(crate) struct Reader {
    segments: Arc<Segments>,
    /// A local file is read on the query's own thread, which leaves its bytes in that core's cache.
    open: Option<(usize, Option<File>)>,
}

fn damage(table: &str, error: Option<object_store::Error>) -> Fault {
    let is_missing = matches!(error, Some(object_store::Error::NotFound { .. }));
    Fault::Segment { table: table.to_owned(), state: if is_missing { "missing" } else { "damaged" }.to_owned() }
}

impl Segments {
    pub(crate) async fn open(table: &HeldTable) -> Result<Self, Fault> {
        let (name, strands) = (&table.name, table.layout.strands.len());
        let open = |at: usize| async move {
            let entry = &table.manifest.segments[at];
            let (path, rows) = (Path::from(entry.id.file_name()), entry.rows as usize);
            let context = SegmentEntry::context(table.manifest.table, entry.id, entry.place);
            let bytes = table.store.get_range(&path, 0..Head::length(&context, strands, rows) as u64).await;
            let head = Head::read(&bytes.map_err(|error| damage(name, Some(error)))?, &context, strands, rows);
            Ok::<_, Fault>((path, head.ok_or_else(|| damage(name, None))?, rows))
        };
        let files =
            stream::iter(0..table.manifest.segments.len()).map(open).buffered(HEADS_AT_ONCE).try_collect().await?;
        Ok(Self { name: name.clone(), store: Arc::clone(&table.store), schema: stored_schema(&table.layout), files })
    }
}

impl fmt::Debug for Segments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Segments({})", self.files.len())
    }
}

impl Reader {
    pub(crate) fn new(segments: Arc<Segments>) -> Self {
        Self { segments, open: None }
    }

    async fn bytes(&mut self, segment: usize, range: Range<u64>) -> Result<Bytes, Fault> {
        let (Segments { name, store, .. }, path) = (&*self.segments, &self.segments.files[segment].0);
        if self.open.as_ref().is_none_or(|(open, _)| *open != segment) {
            let first_byte = GetOptions { range: Some(GetRange::Bounded(0..1)), ..Default::default() };
            let found = store.get_opts(path, first_byte).await.map_err(|error| damage(name, Some(error)))?;
            self.open =
                Some((segment, if let GetResultPayload::File(file, _) = found.payload { Some(file) } else { None }));
        }
        let Some((_, Some(file))) = &mut self.open else {
            return store.get_range(path, range).await.map_err(|error| damage(name, Some(error)));
        };
        // A short read fails its checksum.
        let mut bytes = Vec::with_capacity((range.end - range.start) as usize);
        file.seek(SeekFrom::Start(range.start))?;
        file.take(range.end - range.start).read_to_end(&mut bytes)?;
        Ok(bytes.into())
    }

    /// A block of a strand, or past the last strand, its rows' ids.
    pub(crate) async fn column(&mut self, column: usize, segment: usize, block: usize) -> Result<ArrayRef, Fault> {
        let segments = Arc::clone(&self.segments);
        let (_, head, rows) = &segments.files[segment];
        if column + 1 == segments.schema.fields().len() {
            let (rows, first) = (rows_of_block(*rows, block), (segment as u64) << ROW_BITS);
            return Ok(Arc::new(UInt64Array::from(Vec::from_iter(first + rows.start as u64..first + rows.end as u64))));
        }
        let bytes = self.bytes(segment, head.range(column, block)).await?;
        head.decode(column, block, bytes, segments.schema.field(column).data_type())
            .ok_or_else(|| damage(&segments.name, None))
    }
}
