//! Putting new segments in the place of old ones.

use std::ops::Range;
use std::sync::Arc;

use datafusion::arrow::array::RecordBatch;
use futures::stream;
use hadal_builder::quoted;
use hadal_client::{Change, Draft, Table};
use hadal_import::Conformer;
use hadal_protocol::SegmentEntry;

use crate::Failure;
use crate::failure::blocking;
use crate::inquiry::{Inquiry, Selection};
use crate::jobs::Job;

/// An append merges the segments at a table's end once there are this many that are small.
const MERGED_AT_ONCE: usize = 4;
/// Below this a segment costs a query more to open than to read.
const TINY_ROWS: u64 = 4096;
const MAX_MERGED_BYTES: u64 = 64 << 20;

/// Holds rows to the draft's policy, and uploads them.
async fn upload(change: &Change, draft: &mut Draft, rows: Vec<RecordBatch>) -> Result<Vec<SegmentEntry>, Failure> {
    let conformer = Conformer::new(&draft.policy)?;
    let rows =
        blocking(move || rows.iter().map(|batch| conformer.conform(batch)).collect::<Result<Vec<_>, _>>()).await?;
    Ok(change.upload(draft, stream::iter(rows)).await?)
}

/// Decrypts some of a table's segments here, and encrypts their rows again for the draft.
pub(crate) async fn recast(
    change: &Change,
    from: &Table,
    segments: &[SegmentEntry],
    draft: &mut Draft,
) -> Result<Vec<SegmentEntry>, Failure> {
    let mut rows = Vec::new();
    for segment in segments {
        rows.extend(change.client().rows_of(from, segment).await?);
    }
    upload(change, draft, rows).await
}

/// The runs of neighbours that would fit in one segment.
pub(crate) fn small_runs(segments: &[SegmentEntry], full: u64) -> Vec<Range<usize>> {
    let (mut runs, mut rows, mut bytes) = (Vec::<Range<usize>>::new(), 0, 0);
    for (at, segment) in segments.iter().enumerate() {
        (rows, bytes) = (rows + segment.rows, bytes + segment.bytes);
        match runs.last_mut().filter(|_| rows <= full && bytes <= MAX_MERGED_BYTES) {
            Some(run) => run.end = at + 1,
            None => {
                runs.push(at..at + 1);
                (rows, bytes) = (segment.rows, segment.bytes);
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
        let is_small = *after < MERGED_AT_ONCE - 1 || segment.rows <= TINY_ROWS.max(rows);
        let is_dwarfed = *after > 0 && segment.rows > TINY_ROWS.max(rows * MERGED_AT_ONCE as u64);
        (rows, bytes) = (rows + segment.rows, bytes + segment.bytes);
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
    let merged = recast(change, &part, &part.manifest.segments, draft).await?;
    draft.segments.splice(run, merged);
    Ok(())
}

/// What becomes of the selected rows: they go, or some of their columns get new values.
pub(crate) struct Revision<'a> {
    pub(crate) selection: &'a Selection,
    /// How many there are.
    pub(crate) rows: u64,
    pub(crate) assignments: &'a [(String, String)],
}

impl Revision<'_> {
    /// Rewrites the draft's segments that hold selected rows, and returns the new ones.
    pub(crate) async fn apply(
        &self,
        change: &Change,
        inquiry: &Inquiry,
        draft: &mut Draft,
        job: &Arc<Job>,
    ) -> Result<Vec<SegmentEntry>, Failure> {
        let (old, mut made) = (std::mem::take(&mut draft.segments), Vec::new());
        let counts = inquiry.locate(draft, &old, self.selection, self.rows).await?;
        job.begin_pass(
            old.iter().zip(&counts).filter(|(_, count)| **count > 0).map(|(segment, _)| segment.bytes).sum(),
        );
        let columns = |assignments: &[(String, String)]| {
            let column = |name: &String| {
                let assigned = assignments.iter().find(|(column, _)| column == name).map(|(_, value)| value.clone());
                format!("{} AS {}", assigned.unwrap_or_else(|| quoted(name)), quoted(name))
            };
            draft.policy.columns.iter().map(|own| column(&own.name)).collect::<Vec<_>>().join(", ")
        };
        let (kept_columns, new_columns) = (columns(&[]), columns(self.assignments));
        for (segment, count) in old.into_iter().zip(counts) {
            if count == 0 {
                draft.segments.push(segment);
                continue;
            }
            let (mut narrowed, mut rows) = (inquiry.clone(), Vec::new());
            let part = narrowed.add(draft, std::slice::from_ref(&segment));
            // Two queries, not a CASE, which would put the untouched values through the new ones' type.
            if count < segment.rows {
                rows = narrowed.rows(&format!("SELECT {kept_columns} {}", self.selection.rest().of(&part))).await?;
            }
            if !self.assignments.is_empty() {
                rows.extend(narrowed.rows(&format!("SELECT {new_columns} {}", self.selection.of(&part))).await?);
            }
            let expected = if self.assignments.is_empty() { segment.rows - count } else { segment.rows };
            if rows.iter().map(|batch| batch.num_rows() as u64).sum::<u64>() != expected {
                return Err(Failure::sql(
                    "the condition picks other rows each time that it runs. Leave out random() and now()",
                ));
            }
            let rewritten = upload(change, draft, rows).await?;
            draft.segments.extend(rewritten.iter().cloned());
            made.extend(rewritten);
            job.bytes.advance(segment.bytes)?;
        }
        Ok(made)
    }
}
