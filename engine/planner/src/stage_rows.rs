//! A site's stage, as a table that the local finish reads.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::internal_datafusion_err;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::datasource::{provider_as_source, source_as_provider};
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, LogicalPlan, LogicalPlanBuilder, TableType};
use datafusion::physical_plan::ExecutionPlan;
use hadal_crypto::SegmentKey;
use hadal_plan::{Columns, Reencryption, Stage};
use zeroize::Zeroizing;

use crate::Sampled;
use crate::scans::under_names;

/// Decrypts what a site returns.
pub trait Opener: Send + Sync {
    fn stored(&self) -> SchemaRef;

    /// `keys` are those of the segments of each of the stage's tables.
    fn open(&self, batch: &RecordBatch, keys: &[Vec<SegmentKey>]) -> Result<RecordBatch>;
}

/// Rows that go to a site with a stage.
#[derive(Clone)]
pub struct Supply {
    /// A local plan over one earlier stage.
    pub plan: LogicalPlan,
    pub how: Reencryption,
    /// Set if an enclave does that plan's work instead.
    pub delegation: Option<Delegation>,
}

#[derive(Clone)]
pub struct Delegation {
    pub enclave: String,
    /// The most that the site can have to send it.
    pub rows: u64,
    pub body: Vec<u8>,
    pub keys: Arc<StrandKeys>,
}

/// From the keys of the segments of each of a stage's tables, to just those that a re-encryptor needs.
pub type StrandKeys = dyn Fn(&[Vec<SegmentKey>]) -> Zeroizing<Vec<u8>> + Send + Sync;

/// About how much a stage returns, given a sample of each of its tables.
type SampledBytes = dyn Fn(&[Sampled]) -> Option<u64> + Send + Sync;

pub struct StageRows {
    /// Without what `supplies` add to it.
    pub work: Stage,
    pub schema: SchemaRef,
    pub outputs: Vec<Columns>,
    pub supplies: Vec<Supply>,
    pub opener: Option<Arc<dyn Opener>>,
    /// About how much comes back, where the protection can tell.
    pub bytes: Option<u64>,
    /// Set where `bytes` is a guess that samples would better.
    pub sampled_bytes: Option<Arc<SampledBytes>>,
    /// Its place in the plan.
    pub stage: OnceLock<usize>,
    /// Set by the client, which does the fetching.
    pub source: OnceLock<Arc<dyn TableProvider>>,
}

impl StageRows {
    pub fn new(work: Stage, schema: SchemaRef, outputs: Vec<Columns>) -> Self {
        let (supplies, opener, bytes, sampled_bytes, stage, source) = Default::default();
        Self { work, schema, outputs, supplies, opener, bytes, sampled_bytes, stage, source }
    }

    pub fn scan(self) -> Result<LogicalPlan> {
        // DataFusion takes scans of one name for the same rows.
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("hadal_stage_{}", NEXT.fetch_add(1, Ordering::Relaxed));
        LogicalPlanBuilder::scan(name, provider_as_source(Arc::new(self)), None)?.build()
    }

    /// A scan, under the names that `part` gave its columns.
    pub fn scan_for(self, part: &LogicalPlan) -> Result<LogicalPlan> {
        under_names(self.scan()?, part.schema())
    }

    /// Visits the stages that a local plan reads itself.
    pub fn each_in(plan: &LogicalPlan, visit: &mut dyn FnMut(&Self) -> Result<()>) -> Result<()> {
        let visited = plan.apply_with_subqueries(|node| {
            if let LogicalPlan::TableScan(scan) = node
                && let Ok(source) = source_as_provider(&scan.source)
                && let Some(rows) = source.downcast_ref::<Self>()
            {
                visit(rows)?;
            }
            Ok(TreeNodeRecursion::Continue)
        });
        visited.map(drop)
    }
}

impl fmt::Debug for StageRows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StageRows({:?})", self.stage.get())
    }
}

#[async_trait]
impl TableProvider for StageRows {
    fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    fn table_type(&self) -> TableType {
        TableType::Temporary
    }

    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let source = self.source.get().ok_or_else(|| internal_datafusion_err!("{self:?} has no source"))?;
        source.scan(state, projection, filters, limit).await
    }
}
