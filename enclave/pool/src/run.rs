//! Running a stage at a worker, with the rest of its pool or alone.

use std::sync::Arc;

use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::error::DataFusionError;
use datafusion::execution::SendableRecordBatchStream;
use datafusion::physical_plan::{ExecutionPlan, displayable, execute_stream};
use futures::TryStreamExt;
use hadal_protocol::{BatchEncoder, Fault};
use hadal_runtime::{BYTES_READ, Prepared, physical, unwinding};
use tokio::sync::mpsc;

use crate::Seat;
use crate::divide::{divide, dividing};
use crate::tasks::together;

pub(crate) type Explain = Arc<dyn Fn(DataFusionError) -> Fault + Send + Sync>;
/// Takes the answer as an Arrow IPC stream. A helper gives it nothing.
pub(crate) type Output = mpsc::Sender<Vec<u8>>;

pub async fn run(prepared: Prepared<Fault>, mut seat: Option<Seat>, output: &Output) -> Result<(), Fault> {
    let Prepared { plan, state, is_stored, fault } = prepared;
    if let Some(seat) = &mut seat {
        let state = dividing(&state, seat, is_stored).map_err(&*fault)?;
        // A frugal run has one partition. What cannot be divided, one worker can still run.
        let is_frugal = !state.config_options().optimizer.prefer_hash_join;
        let divided = if is_frugal || seat.is_alone() { None } else { divide(&plan, &state).await.ok().flatten() };
        seat.offer(divided.as_ref().map(|plan| displayable(&**plan).indent(true).to_string()).as_deref());
        if let Some(divided) = divided
            && (!seat.leads() || seat.cue().await)
        {
            let outcome = together(Arc::clone(&divided), &state, seat, &fault, output).await;
            count(&divided, seat);
            return outcome;
        }
        if !seat.leads() {
            return Ok(());
        }
    }
    let whole = physical(&plan, &state).await.map_err(&*fault)?;
    answer(execute_stream(Arc::clone(&whole), state.task_ctx()).map_err(&*fault)?, &fault, output).await?;
    seat.iter().for_each(|seat| count(&whole, seat));
    Ok(())
}

pub(crate) async fn answer(rows: SendableRecordBatchStream, fault: &Explain, output: &Output) -> Result<(), Fault> {
    let (mut encoder, mut rows) = (BatchEncoder::new(&rows.schema()).map_err(Fault::refused)?, unwinding(rows));
    while let Some(batch) = rows.try_next().await.map_err(&**fault)? {
        output.send(encoder.encode(&batch).map_err(Fault::refused)?).await.map_err(Fault::refused)?;
    }
    output.send(encoder.finish().map_err(Fault::refused)?).await.map_err(Fault::refused)
}

/// What this worker's scans have read.
fn count(plan: &Arc<dyn ExecutionPlan>, seat: &Seat) {
    let _ = plan.apply(|node| {
        if let Some(metrics) = node.metrics()
            && let Some(read) = metrics.sum_by_name(BYTES_READ)
        {
            seat.count(metrics.output_rows().unwrap_or(0), read.as_usize());
        }
        Ok(TreeNodeRecursion::Continue)
    });
}
