//! Reading a table's strands, with each row's id beside them.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use datafusion::arrow::array::{ArrayRef, RecordBatch, RecordBatchOptions, UInt64Array};
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::Statistics;
use datafusion::common::stats::Precision;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::datasource::source::{DataSource, DataSourceExec};
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::{Expr, TableType};
use datafusion::physical_expr::projection::ProjectionExprs;
use datafusion::physical_expr::{EquivalenceProperties, PhysicalExpr};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{DisplayFormatType, ExecutionPlan, Partitioning};
use futures::stream::{self, StreamExt, TryStreamExt};
use hadal_plan::Layout;
use hadal_protocol::{Fault, SegmentEntry};
use hadal_schemes::ids::ROW_BITS;
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt};

use crate::HeldTable;
use crate::segment::{Head, blocks_in, rows_of_block};

/// The last column: the segment's position in the manifest, and the row's in the segment.
pub const ROW: &str = "row";
const HEADS_AT_ONCE: usize = 8;
const BLOCKS_AHEAD: usize = 2;

pub fn strand_name(strand: usize) -> String {
    format!("s{strand}")
}

pub fn stored_schema(layout: &Layout) -> SchemaRef {
    let strands = layout.strands.iter().enumerate();
    let fields = strands.map(|(at, strand)| Field::new(strand_name(at), strand.shape.arrow(), true));
    Arc::new(Schema::new(fields.chain([Field::new(ROW, DataType::UInt64, true)]).collect::<Vec<_>>()))
}

pub(crate) struct Segments {
    name: String,
    store: Arc<dyn ObjectStore>,
    schema: SchemaRef,
    files: Vec<(Path, Head, usize)>,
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

    async fn read(&self, columns: &[usize], segment: usize, block: usize) -> Result<(Vec<ArrayRef>, usize), Fault> {
        let ((path, head, rows), strands) = (&self.files[segment], self.schema.fields().len() - 1);
        let ranges: Vec<_> = columns.iter().filter(|at| **at < strands).map(|at| head.range(*at, block)).collect();
        let stored = if ranges.is_empty() { Ok(Vec::new()) } else { self.store.get_ranges(path, &ranges).await };
        let mut stored = stored.map_err(|error| damage(&self.name, Some(error)))?.into_iter();
        let (rows, first) = (rows_of_block(*rows, block), (segment as u64) << ROW_BITS);
        let column = |at: &usize| match *at < strands {
            true => head.decode(*at, block, stored.next()?, self.schema.field(*at).data_type()),
            false => {
                Some(Arc::new(UInt64Array::from(Vec::from_iter(first + rows.start as u64..first + rows.end as u64)))
                    as _)
            }
        };
        let columns = columns.iter().map(column).collect::<Option<_>>();
        Ok((columns.ok_or_else(|| damage(&self.name, None))?, rows.len()))
    }
}

impl fmt::Debug for Segments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Segments({})", self.files.len())
    }
}

#[derive(Debug)]
pub(crate) struct Strands(pub(crate) Arc<Segments>);

#[async_trait]
impl TableProvider for Strands {
    fn schema(&self) -> SchemaRef {
        Arc::clone(&self.0.schema)
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&Vec<usize>>,
        _: &[Expr],
        _: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let columns = projection.cloned().unwrap_or_else(|| (0..self.0.schema.fields().len()).collect());
        let files = self.0.files.iter().enumerate();
        let blocks: Vec<_> =
            files.flat_map(|(at, (_, _, rows))| (0..blocks_in(*rows)).map(move |block| (at, block))).collect();
        let rows = self.0.files.iter().map(|(_, _, rows)| rows).sum();
        Ok(DataSourceExec::from_data_source(Scan {
            schema: Arc::new(self.0.schema.project(&columns)?),
            partitions: state.config().target_partitions().min(blocks_in(rows)).max(1),
            segments: Arc::clone(&self.0),
            columns: columns.into(),
            blocks,
            rows,
        }))
    }
}

#[derive(Debug)]
struct Scan {
    segments: Arc<Segments>,
    columns: Arc<[usize]>,
    schema: SchemaRef,
    blocks: Vec<(usize, usize)>,
    partitions: usize,
    rows: usize,
}

impl DataSource for Scan {
    fn open(&self, partition: usize, _: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let [start, end] = [partition, partition + 1].map(|at| at * self.blocks.len() / self.partitions);
        let (segments, columns, schema) =
            (Arc::clone(&self.segments), Arc::clone(&self.columns), Arc::clone(&self.schema));
        let read = move |(segment, block)| {
            let (segments, columns, schema) = (Arc::clone(&segments), Arc::clone(&columns), Arc::clone(&schema));
            async move {
                let read = segments.read(&columns, segment, block).await;
                let (columns, rows) = read.map_err(|fault| DataFusionError::External(fault.into()))?;
                let options = RecordBatchOptions::new().with_row_count(Some(rows));
                Ok(RecordBatch::try_new_with_options(schema, columns, &options)?)
            }
        };
        let batches = stream::iter(self.blocks[start..end].to_vec()).map(read).buffered(BLOCKS_AHEAD);
        Ok(Box::pin(RecordBatchStreamAdapter::new(Arc::clone(&self.schema), batches)))
    }

    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "strands={:?}, rows={}", self.columns, self.rows)
    }

    fn output_partitioning(&self) -> Partitioning {
        Partitioning::UnknownPartitioning(self.partitions)
    }

    fn eq_properties(&self) -> EquivalenceProperties {
        EquivalenceProperties::new(Arc::clone(&self.schema))
    }

    fn partition_statistics(&self, partition: Option<usize>) -> Result<Arc<Statistics>> {
        let rows = partition.map_or(self.rows, |_| self.rows / self.partitions);
        let width: usize =
            self.schema.fields().iter().map(|field| field.data_type().primitive_width().unwrap_or(16)).sum();
        let statistics = Statistics::new_unknown(&self.schema).with_num_rows(Precision::Inexact(rows));
        Ok(Arc::new(statistics.with_total_byte_size(Precision::Inexact(rows * width))))
    }

    fn with_fetch(&self, _: Option<usize>) -> Option<Arc<dyn DataSource>> {
        None
    }

    fn fetch(&self) -> Option<usize> {
        None
    }

    fn try_swapping_with_projection(&self, _: &ProjectionExprs) -> Result<Option<Arc<dyn DataSource>>> {
        Ok(None)
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }
}
