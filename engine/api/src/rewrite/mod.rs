//! Putting new segments in the place of old ones.

mod merging;
mod revision;

use std::future::ready;
use std::sync::Arc;

use datafusion::arrow::array::RecordBatch;
use futures::{StreamExt, stream};
use hadal_client::{Change, Draft, Table};
use hadal_import::Conformer;
use hadal_plan::{TableFacts, TablePolicy};
use hadal_planner::Protector;
use hadal_protocol::SegmentEntry;

pub(crate) use self::merging::{due_tail, full_rows, merge, small_runs};
pub(crate) use self::revision::Revision;
use crate::Failure;
use crate::failure::blocking;

/// This bounds a sort's spills, and what an interruption loses.
const RUN_SEGMENTS: usize = 24;

/// Holds rows to the conformer's policy.
async fn conformed(conformer: &Arc<Conformer>, rows: Vec<RecordBatch>) -> Result<Vec<RecordBatch>, Failure> {
    let conformer = Arc::clone(conformer);
    blocking(move || rows.iter().map(|batch| conformer.conform(batch)).collect::<Result<Vec<_>, _>>()).await
}

/// Decrypts some of a table's segments here, and encrypts their rows again for the draft.
pub(crate) async fn recast(
    change: &Change,
    from: &Table,
    segments: &[SegmentEntry],
    draft: &mut Draft,
    progress: &(dyn Fn(u64) -> Result<(), Failure> + Sync),
) -> Result<Vec<SegmentEntry>, Failure> {
    let (conformer, mut fault) = (Arc::new(Conformer::new(&draft.policy)?), None);
    let read = stream::iter(0..segments.len()).then(|at| {
        let (conformer, segment) = (&conformer, &segments[at]);
        async move {
            let rows = change.client().rows_of(from, segment).await?;
            progress(segment.bytes)?;
            conformed(conformer, rows).await
        }
    });
    let rows = read.scan((), |(), rows| ready(rows.map_err(|failure| fault = Some(failure)).ok()));
    let made = change.upload(draft, rows.flat_map(stream::iter).boxed()).await;
    fault.map_or_else(|| Ok(made?), Err)
}

/// How many rows are recast at once. Those that are stored in order are sorted together, since a join must first merge
/// a table's runs. Not if they were in tiers: one tier for all of them would show their number more closely.
pub(crate) fn run_rows(protector: &dyn Protector, from: &TableFacts, policy: &TablePolicy) -> u64 {
    let was_tiered = from.policy.row_tier.is_some() && !from.stored.shapes.is_empty();
    if was_tiered || protector.stored_order(policy).is_empty() {
        0
    } else {
        (RUN_SEGMENTS * protector.segment_rows(policy)) as u64
    }
}

/// The segments in groups of at most that many rows, or else one by one.
pub(crate) fn grouped(segments: &[SegmentEntry], most: u64) -> Vec<&[SegmentEntry]> {
    let mut rows = 0;
    let groups = segments.chunk_by(move |last, next| {
        rows += last.padded_rows();
        let fits = rows + next.padded_rows() <= most;
        rows *= u64::from(fits);
        fits
    });
    groups.collect()
}
