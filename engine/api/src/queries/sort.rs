//! Sorting a result in the grid. It asks nothing of a site.

use std::fmt;
use std::sync::Arc;

use datafusion::arrow::compute::SortOptions;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::PhysicalSortExpr;
use datafusion::physical_expr::expressions::Column;
use datafusion::physical_plan::execute_stream;
use datafusion::physical_plan::sorts::sort::SortExec;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::{PartitionStream, StreamingTableExec};
use futures::{TryStreamExt, stream};
use hadal_client::{Client, ClientError};

use super::Run;
use crate::Failure;
use crate::results::ResultRows;

struct Replay(Arc<ResultRows>);

pub(super) async fn sort(
    client: &Client,
    unsorted: &Run,
    sorted: &Run,
    column: usize,
    descending: bool,
) -> Result<(), Failure> {
    let rows = unsorted.whole_result()?;
    let schema = Arc::clone(&rows.schema);
    let field = schema.fields().get(column).ok_or_else(|| Failure::other("the result has no such column"))?;
    let key = PhysicalSortExpr::new(
        Arc::new(Column::new(field.name(), column)),
        SortOptions { descending, nulls_first: false },
    );
    sorted.begin_attempt(Arc::clone(&schema), unsorted.status().columns);
    let replay = StreamingTableExec::try_new(schema, vec![Arc::new(Replay(rows))], None, [], false, None)
        .map_err(ClientError::from)?;
    let context = TaskContext::default().with_runtime(client.environment());
    let mut batches = execute_stream(Arc::new(SortExec::new([key].into(), Arc::new(replay))), Arc::new(context))
        .map_err(ClientError::from)?;
    while let Some(batch) = batches.try_next().await.map_err(ClientError::from)? {
        sorted.push(&batch)?;
    }
    Ok(())
}

impl PartitionStream for Replay {
    fn schema(&self) -> &SchemaRef {
        &self.0.schema
    }

    fn execute(&self, _: Arc<TaskContext>) -> SendableRecordBatchStream {
        Box::pin(RecordBatchStreamAdapter::new(
            Arc::clone(&self.0.schema),
            stream::iter(self.0.batches()).map_err(Into::into),
        ))
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Replay")
    }
}
