//! A stage that its protection has opened and checked, to be run by one worker or divided among a pool's.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use datafusion::arrow::array::RecordBatch;
use datafusion::datasource::source::DataSource;
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::{SendableRecordBatchStream, SessionState};
use datafusion::logical_expr::LogicalPlan;
use futures::stream::{BoxStream, StreamExt};

/// The name under which a scan counts the stored bytes that it reads.
pub const BYTES_READ: &str = "bytes_read";

pub struct Prepared<Fault> {
    pub plan: LogicalPlan,
    pub state: SessionState,
    /// Whether a source is a scan of the protection's, which can be divided.
    pub is_stored: fn(&dyn DataSource) -> bool,
    pub fault: Arc<dyn Fn(DataFusionError) -> Fault + Send + Sync>,
}

/// Which of how many equal parts of a table a scan is to read. It is an extension of the session's configuration.
#[derive(Clone, Copy)]
pub struct Portion {
    pub number: usize,
    pub of: usize,
}

/// What a panic in a library becomes.
#[derive(Debug, thiserror::Error)]
#[error("its worker failed while running the query")]
pub struct Panicked;

pub fn unwinding(rows: SendableRecordBatchStream) -> BoxStream<'static, Result<RecordBatch>> {
    let caught = AssertUnwindSafe(rows).catch_unwind();
    caught.map(|polled| polled.unwrap_or_else(|_| Err(DataFusionError::External(Panicked.into())))).boxed()
}
