//! Reading a table's segments with DataFusion's Parquet scan.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::{Statistics, exec_datafusion_err};
use datafusion::datasource::listing::PartitionedFile;
use datafusion::datasource::physical_plan::parquet::metadata::DFParquetMetadata;
use datafusion::datasource::physical_plan::{
    FileGroup, FileScanConfigBuilder, ParquetFileReaderFactory, ParquetSource,
};
use datafusion::datasource::source::DataSourceExec;
use datafusion::error::Result;
use datafusion::execution::object_store::ObjectStoreUrl;
use datafusion::logical_expr::{Expr, TableType};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::empty::EmptyExec;
use datafusion::physical_plan::metrics::{Count, ExecutionPlanMetricsSet, MetricBuilder};
use datafusion::physical_plan::projection::ProjectionExec;
use futures::future::{BoxFuture, FutureExt, TryFutureExt};
use hadal_runtime::BYTES_READ;
use object_store::ObjectStore;
use object_store::path::Path;
use parquet::arrow::arrow_reader::ArrowReaderOptions;
use parquet::arrow::async_reader::AsyncFileReader;
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::metadata::ParquetMetaData;

use crate::{Layout, check_chunk};

/// The segments of one table, with their authenticated footers. The scan can reach no other file.
pub(crate) struct Segments {
    store: Arc<dyn ObjectStore>,
    layout: Layout,
    files: Vec<PartitionedFile>,
    /// Each footer carries the key for its segment's pages.
    footers: HashMap<Path, Arc<ParquetMetaData>>,
}

impl fmt::Debug for Segments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Segments({})", self.files.len())
    }
}

impl Segments {
    pub(crate) fn new(store: Arc<dyn ObjectStore>, layout: Layout) -> Self {
        Self { store, layout, files: Vec::new(), footers: HashMap::new() }
    }

    pub(crate) fn add(&mut self, path: Path, size: u64, footer: ParquetMetaData) -> Result<()> {
        let statistics = DFParquetMetadata::statistics_from_parquet_metadata(&footer, self.layout.stored_schema())?;
        self.files.push(PartitionedFile::new(path.as_ref(), size).with_statistics(Arc::new(statistics)));
        self.footers.insert(path, Arc::new(footer));
        Ok(())
    }
}

impl ParquetFileReaderFactory for Segments {
    fn create_reader(
        &self,
        partition: usize,
        file: PartitionedFile,
        _: Option<usize>,
        metrics: &ExecutionPlanMetricsSet,
    ) -> Result<Box<dyn AsyncFileReader + Send>> {
        let footer = self
            .footers
            .get(file.path())
            .ok_or_else(|| exec_datafusion_err!("the file is no segment of this table"))?;
        let (store, read) = (Arc::clone(&self.store), MetricBuilder::new(metrics).counter(BYTES_READ, partition));
        Ok(Box::new(Reader { store, path: file.path().clone(), footer: Arc::clone(footer), read }))
    }
}

struct Reader {
    store: Arc<dyn ObjectStore>,
    path: Path,
    footer: Arc<ParquetMetaData>,
    read: Count,
}

impl AsyncFileReader for Reader {
    fn get_bytes(&mut self, range: Range<u64>) -> BoxFuture<'_, ParquetResult<Bytes>> {
        self.get_byte_ranges(vec![range]).map_ok(|mut chunks| chunks.pop().unwrap_or_default()).boxed()
    }

    /// With no page index, each is a whole column chunk.
    fn get_byte_ranges(&mut self, ranges: Vec<Range<u64>>) -> BoxFuture<'_, ParquetResult<Vec<Bytes>>> {
        self.read.add(ranges.iter().map(|range| range.end.saturating_sub(range.start) as usize).sum());
        async move {
            let chunks = self.store.get_ranges(&self.path, &ranges).await;
            let chunks = chunks.map_err(|error| ParquetError::External(error.into()))?;
            chunks.iter().try_for_each(|chunk| check_chunk(chunk)).map(|()| chunks)
        }
        .boxed()
    }

    /// Never reads the footer again: the host could have changed it since.
    fn get_metadata<'a>(
        &'a mut self,
        _: Option<&'a ArrowReaderOptions>,
    ) -> BoxFuture<'a, ParquetResult<Arc<ParquetMetaData>>> {
        futures::future::ok(Arc::clone(&self.footer)).boxed()
    }
}

/// A table's rows, under the column names that the plan uses.
#[derive(Debug)]
pub(crate) struct SegmentScan {
    pub(crate) segments: Arc<Segments>,
    pub(crate) schema: SchemaRef,
}

#[async_trait]
impl TableProvider for SegmentScan {
    fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&Vec<usize>>,
        _: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let Segments { layout, files, .. } = &*self.segments;
        let wanted = projection.cloned().unwrap_or_else(|| (0..self.schema.fields().len()).collect());
        if files.is_empty() {
            return Ok(Arc::new(EmptyExec::new(Arc::new(self.schema.project(&wanted)?))));
        }
        let stored = layout.stored_schema();
        let source = ParquetSource::new(Arc::clone(stored))
            .with_enable_page_index(false)
            .with_parquet_file_reader_factory(Arc::clone(&self.segments) as _);
        let sources: BTreeSet<_> = wanted.iter().flat_map(|position| layout.sources(*position)).collect();
        let statistics =
            Statistics::try_merge_iter(files.iter().filter_map(|file| file.statistics.as_deref()), stored)?;
        let groups = if state.config_options().optimizer.repartition_file_scans {
            state.config().target_partitions()
        } else {
            1
        };
        // The URL only has to be known to DataFusion. Every byte comes through `Reader`.
        let config = FileScanConfigBuilder::new(ObjectStoreUrl::local_filesystem(), Arc::new(source))
            .with_file_groups(FileGroup::new(files.clone()).split_files(groups))
            .with_statistics(statistics)
            .with_projection_indices(Some(sources.into_iter().collect()))?
            .with_limit(limit);
        let rows = DataSourceExec::from_data_source(config.build());
        let restore = |position: &usize| {
            Ok((layout.restore(*position, &rows.schema())?, self.schema.field(*position).name().clone()))
        };
        let columns = wanted.iter().map(restore).collect::<Result<Vec<_>>>()?;
        Ok(Arc::new(ProjectionExec::try_new(columns, rows)?))
    }
}
