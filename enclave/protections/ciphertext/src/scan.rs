//! Reading a table's strands, with each row's id beside them.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use datafusion::arrow::array::{Array, ArrayRef, AsArray, NullArray, RecordBatch, RecordBatchOptions};
use datafusion::arrow::compute::FilterBuilder;
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::Statistics;
use datafusion::common::config::ConfigOptions;
use datafusion::common::stats::Precision;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::datasource::source::{DataSource, DataSourceExec};
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::{Expr, TableType};
use datafusion::physical_expr::conjunction_opt;
use datafusion::physical_expr::projection::ProjectionExprs;
use datafusion::physical_expr::utils::collect_columns;
use datafusion::physical_expr::{DynamicFilterTracking, EquivalenceProperties, PhysicalExpr};
use datafusion::physical_expr_common::physical_expr::is_volatile;
use datafusion::physical_plan::filter_pushdown::{FilterPushdownPropagation, PushedDown};
use datafusion::physical_plan::metrics::{ExecutionPlanMetricsSet, MetricBuilder};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{DisplayFormatType, ExecutionPlan, Partitioning};
use futures::stream::{self, TryStreamExt};
use hadal_plan::Layout;
use hadal_runtime::{BYTES_READ, Portion};

use crate::reader::{Reader, Segments};
use crate::segment::{BLOCK_ROWS, blocks_in, rows_of_block};

/// The last column: the segment's position in the manifest, and the row's in the segment.
pub const ROW: &str = "row";
/// What DataFusion takes a filter to keep.
const KEPT_SHARE: usize = 5;
/// About those of one strand.
const BLOCK_BYTES: usize = 8 * BLOCK_ROWS;

pub fn strand_name(strand: usize) -> String {
    format!("s{strand}")
}

pub fn stored_schema(layout: &Layout) -> SchemaRef {
    let strands = layout.strands.iter().enumerate();
    let fields = strands.map(|(at, strand)| Field::new(strand_name(at), strand.shape.arrow(), true));
    Arc::new(Schema::new(fields.chain([Field::new(ROW, DataType::UInt64, true)]).collect::<Vec<_>>()))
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
        let turn = (state.config_options().optimizer.repartition_file_min_size / BLOCK_BYTES).max(1);
        Ok(DataSourceExec::from_data_source(Scan {
            turn,
            schema: Arc::new(self.0.schema.project(&columns)?),
            partitions: state.config().target_partitions().min(blocks.len().div_ceil(turn)).max(1),
            segments: Arc::clone(&self.0),
            columns: columns.into(),
            blocks: blocks.into(),
            filter: None,
            rows,
            metrics: ExecutionPlanMetricsSet::new(),
        }))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Scan {
    segments: Arc<Segments>,
    columns: Arc<[usize]>,
    schema: SchemaRef,
    blocks: Arc<[(usize, usize)]>,
    filter: Option<Arc<dyn PhysicalExpr>>,
    partitions: usize,
    /// How many blocks in a row a partition reads.
    turn: usize,
    rows: usize,
    metrics: ExecutionPlanMetricsSet,
}

impl Scan {
    /// The filter's strands are read first, and the others only if a row passes.
    async fn read(&self, reader: &mut Reader, (segment, block): (usize, usize)) -> Result<Option<RecordBatch>> {
        let mut rows = rows_of_block(self.segments.files[segment].2, block).len();
        let mut read = async |at: usize| {
            reader
                .column(self.columns[at], segment, block)
                .await
                .map_err(|fault| DataFusionError::External(fault.into()))
        };
        let batch = |schema, columns, rows| {
            RecordBatch::try_new_with_options(schema, columns, &RecordBatchOptions::new().with_row_count(Some(rows)))
        };
        let (mut tested, mut kept): (Vec<Option<ArrayRef>>, _) = (vec![None; self.columns.len()], None);
        if let Some(filter) = &self.filter {
            for column in collect_columns(filter) {
                tested[column.index()] = Some(read(column.index()).await?);
            }
            let columns: Vec<_> =
                tested.iter().map(|cells| cells.clone().unwrap_or_else(|| Arc::new(NullArray::new(rows)))).collect();
            let fields = columns
                .iter()
                .zip(self.schema.fields())
                .map(|(cells, field)| Field::new(field.name(), cells.data_type().clone(), true));
            let passes = filter
                .evaluate(&batch(Arc::new(Schema::new(Vec::from_iter(fields))), columns, rows)?)?
                .into_array(rows)?;
            let passes = FilterBuilder::new(passes.as_boolean()).optimize().build();
            if passes.count() == 0 {
                return Ok(None);
            }
            (rows, kept) = (passes.count(), Some(passes));
        }
        let mut columns = Vec::new();
        for (at, cells) in tested.into_iter().enumerate() {
            let cells = match cells {
                Some(cells) => cells,
                None => read(at).await?,
            };
            columns.push(kept.as_ref().map_or(Ok(Arc::clone(&cells)), |kept| kept.filter(&cells))?);
        }
        Ok(Some(batch(Arc::clone(&self.schema), columns, rows)?))
    }
}

impl DataSource for Scan {
    fn open(&self, partition: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let Portion { number, of } =
            context.session_config().get_extension().map_or(Portion { number: 0, of: 1 }, |portion| *portion);
        let metric = || MetricBuilder::new(&self.metrics);
        let (rows, bytes) = (metric().output_rows(partition), metric().counter(BYTES_READ, partition));
        // In turns, so that a filter on sorted rows does not leave all the work to one partition.
        let scan = Self { partitions: self.partitions * of, ..self.clone() };
        let start = (scan, Reader::new(Arc::clone(&self.segments), bytes), rows, (partition * of + number) * self.turn);
        let blocks = stream::try_unfold(start, |(scan, mut reader, rows, at)| async move {
            let Some(block) = scan.blocks.get(at) else { return Ok(None) };
            // Nothing else here waits, and a filter may pass no row for long. Another partition could be left behind this
            // one on its thread, and a pool's links go unserved.
            tokio::task::yield_now().await;
            rows.add(rows_of_block(scan.segments.files[block.0].2, block.1).len());
            let batch = scan.read(&mut reader, *block).await?;
            let next = at + 1 + if (at + 1) % scan.turn == 0 { (scan.partitions - 1) * scan.turn } else { 0 };
            Ok::<_, DataFusionError>(Some((batch, (scan, reader, rows, next))))
        });
        let batches = blocks.try_filter_map(|batch| std::future::ready(Ok(batch)));
        Ok(Box::pin(RecordBatchStreamAdapter::new(Arc::clone(&self.schema), batches)))
    }

    fn try_pushdown_filters(
        &self,
        filters: Vec<Arc<dyn PhysicalExpr>>,
        _: &ConfigOptions,
    ) -> Result<FilterPushdownPropagation<Arc<dyn DataSource>>> {
        // A join's bounds say nothing of ciphertexts.
        let is_taken = |filter: &Arc<dyn PhysicalExpr>| {
            !DynamicFilterTracking::classify(filter).contains_dynamic_filter() && !is_volatile(filter)
        };
        let verdicts =
            filters.iter().map(|filter| if is_taken(filter) { PushedDown::Yes } else { PushedDown::No }).collect();
        let filter = conjunction_opt(self.filter.iter().cloned().chain(filters.into_iter().filter(is_taken)));
        let scan = Arc::new(Self { filter, ..self.clone() });
        Ok(FilterPushdownPropagation::with_parent_pushdown_result(verdicts).with_updated_node(scan as _))
    }

    fn metrics(&self) -> ExecutionPlanMetricsSet {
        self.metrics.clone()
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
        let rows =
            self.rows / partition.map_or(1, |_| self.partitions) / self.filter.as_ref().map_or(1, |_| KEPT_SHARE);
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
        visit: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        self.filter.as_ref().map_or(Ok(TreeNodeRecursion::Continue), visit)
    }
}
