use std::sync::Arc;

use async_trait::async_trait;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::plan_err;
use datafusion::datasource::source_as_provider;
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, TableScan, TableType};
use datafusion::physical_plan::ExecutionPlan;

/// A table at a site, as a logical plan names it.
#[derive(Clone, Debug)]
pub struct StoredTable {
    pub name: String,
    pub schema: SchemaRef,
    /// Only a worker that has been given the keys has these.
    pub segments: Option<Arc<dyn TableProvider>>,
}

impl StoredTable {
    pub fn read_by(scan: &TableScan) -> Option<Self> {
        source_as_provider(&scan.source).ok()?.downcast_ref::<Self>().cloned()
    }
}

#[async_trait]
impl TableProvider for StoredTable {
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
        filters: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        match &self.segments {
            Some(segments) => segments.scan(state, projection, filters, limit).await,
            None => plan_err!("table {} can be read only at its site", self.name),
        }
    }
}
