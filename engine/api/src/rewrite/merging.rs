//! Merging small segments.

use std::ops::Range;

use hadal_client::{Change, Draft};
use hadal_protocol::SegmentEntry;

use super::recast;
use crate::Failure;

/// An append merges the segments at a table's end once there are this many that are small.
const MERGED_AT_ONCE: usize = 4;
/// Below this a segment costs a query more to open than to read.
const TINY_ROWS: u64 = 4096;
const MAX_MERGED_BYTES: u64 = 64 << 20;

/// The runs of neighbours that would fit in one segment.
pub(crate) fn small_runs(segments: &[SegmentEntry], full: u64) -> Vec<Range<usize>> {
    let (mut runs, mut rows, mut bytes) = (Vec::<Range<usize>>::new(), 0, 0);
    for (at, segment) in segments.iter().enumerate() {
        (rows, bytes) = (rows + segment.padded_rows(), bytes + segment.bytes);
        match runs.last_mut().filter(|_| rows <= full && bytes <= MAX_MERGED_BYTES) {
            Some(run) => run.end = at + 1,
            None => {
                runs.push(at..at + 1);
                (rows, bytes) = (segment.padded_rows(), segment.bytes);
            }
        }
    }
    runs.retain(|run| run.len() > 1);
    runs
}

/// The last segments, if they are due to be merged. One joins only those that together are as large as itself, so
/// that a row is rewritten a logarithmic number of times however many appends follow it.
pub(crate) fn due_tail(segments: &[SegmentEntry], full: u64) -> Option<Range<usize>> {
    let (mut rows, mut bytes) = (0, 0);
    let joins = |(after, segment): &(usize, &SegmentEntry)| {
        let is_small = *after < MERGED_AT_ONCE - 1 || segment.padded_rows() <= TINY_ROWS.max(rows);
        let is_dwarfed = *after > 0 && segment.padded_rows() > TINY_ROWS.max(rows * MERGED_AT_ONCE as u64);
        (rows, bytes) = (rows + segment.padded_rows(), bytes + segment.bytes);
        is_small && !is_dwarfed && rows <= full && bytes <= MAX_MERGED_BYTES
    };
    let count = segments.iter().rev().enumerate().take_while(joins).count();
    (count >= MERGED_AT_ONCE).then(|| segments.len() - count..segments.len())
}

pub(crate) fn full_rows(change: &Change, draft: &Draft) -> Result<u64, Failure> {
    Ok(change.client().protector(draft.protection)?.segment_rows(&draft.policy) as u64)
}

pub(crate) async fn merge(change: &Change, draft: &mut Draft, run: Range<usize>) -> Result<(), Failure> {
    let part = change.client().part(draft, &draft.segments[run.clone()]);
    let merged = recast(change, &part, &part.manifest.segments, draft, &|_| Ok(())).await?;
    draft.segments.splice(run, merged);
    Ok(())
}
