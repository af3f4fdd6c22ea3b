//! Deleting or updating selected rows, by rewriting their segments.

use std::sync::Arc;

use datafusion::arrow::array::{AsArray, RecordBatch};
use datafusion::arrow::compute::{filter_record_batch, not};
use datafusion::arrow::error::ArrowError;
use futures::stream;
use hadal_builder::quoted;
use hadal_client::{Change, Draft};
use hadal_import::Conformer;
use hadal_protocol::SegmentEntry;

use super::conformed;
use crate::Failure;
use crate::inquiry::{Inquiry, Selection};
use crate::jobs::Job;
use crate::results::ResultRows;

/// What becomes of the selected rows: they go, or some of their columns get new values.
pub(crate) struct Revision<'a> {
    pub(crate) selection: &'a Selection,
    /// How many there are.
    pub(crate) rows: u64,
    pub(crate) assignments: &'a [(String, String)],
}

fn columns(draft: &Draft) -> String {
    draft.policy.columns.iter().map(|column| format!("{0} AS {0}", quoted(&column.name))).collect::<Vec<_>>().join(", ")
}

fn unsteady() -> Failure {
    Failure::sql(
        "the condition picks other rows each time that it runs. Leave out now(), and give each LIMIT an order with no ties",
    )
}

impl Revision<'_> {
    /// All of a part's rows, and how many were picked. One query says both which are picked and what they become, so
    /// that whatever the condition does, each row comes out just once. Old and new values are put together here,
    /// because a CASE would put the untouched ones through the new ones' type.
    async fn updated(&self, inquiry: &Inquiry, part: &str, draft: &Draft) -> Result<(Vec<RecordBatch>, u64), Failure> {
        let Selection { alias, condition } = self.selection;
        let values = self
            .assignments
            .iter()
            .enumerate()
            .map(|(at, (_, value))| format!(", CASE WHEN hadal_picked THEN {value} END AS hadal_value_{at}"));
        let marked = format!("SELECT {alias}.*, ({condition}) IS TRUE AS hadal_picked FROM {part} AS {alias}");
        let batches = inquiry
            .rows(&format!(
                "SELECT {}, hadal_picked{} FROM ({marked}) AS {alias}",
                columns(draft),
                values.collect::<String>()
            ))
            .await?;
        let (names, mut picked) = (draft.policy.columns.iter().map(|column| &column.name), 0);
        let width = names.len();
        let mut halves = |batch: &RecordBatch| {
            let is_picked = batch.column(width).as_boolean();
            let value = |(at, name): (usize, &String)| {
                let assigned = self.assignments.iter().position(|(column, _)| column == name);
                (name.clone(), Arc::clone(batch.column(assigned.map_or(at, |assigned| width + 1 + assigned))))
            };
            let changed = RecordBatch::try_from_iter(names.clone().enumerate().map(value))?;
            picked += is_picked.true_count() as u64;
            Ok::<_, ArrowError>([
                filter_record_batch(batch, &not(is_picked)?)?,
                filter_record_batch(&changed, is_picked)?,
            ])
        };
        let rows = batches.iter().map(&mut halves).collect::<Result<Vec<_>, _>>().map_err(Failure::other)?.concat();
        Ok((rows, picked))
    }

    /// What a segment's rows become, and how many were picked.
    async fn revised(
        &self,
        inquiry: &Inquiry,
        draft: &Draft,
        segment: &SegmentEntry,
    ) -> Result<(Vec<RecordBatch>, u64), Failure> {
        let mut narrowed = inquiry.clone();
        let part = narrowed.add(draft, std::slice::from_ref(segment));
        if !self.assignments.is_empty() {
            return self.updated(&narrowed, &part, draft).await;
        }
        let rows = narrowed.rows(&format!("SELECT {} {}", columns(draft), self.selection.rest().of(&part))).await?;
        let left = rows.iter().map(|batch| batch.num_rows() as u64).sum();
        Ok((rows, segment.rows.checked_sub(left).ok_or_else(unsteady)?))
    }

    /// Asks the same of every segment, and only then uploads, so that the site cannot tell where the rows were.
    async fn apply_to_all(
        &self,
        change: &Change,
        inquiry: &Inquiry,
        draft: &mut Draft,
        job: &Job,
    ) -> Result<Vec<SegmentEntry>, Failure> {
        let unkept =
            |error: ArrowError| Failure::other(format!("cannot keep the rows in the workspace's folder: {error}"));
        let (kept, mut picked) = (ResultRows::new(draft.policy.schema(), change.client().workspace().scratch()), 0);
        let conformer = Arc::new(Conformer::new(&draft.policy)?);
        job.begin_pass(draft.segments.iter().map(|segment| segment.bytes).sum());
        for segment in &draft.segments {
            let (rows, count) = self.revised(inquiry, draft, segment).await?;
            conformed(&conformer, rows)
                .await?
                .iter()
                .try_for_each(|batch| kept.push(batch).map(drop))
                .map_err(unkept)?;
            picked += count;
            job.bytes.advance(segment.bytes)?;
        }
        if picked != self.rows {
            return Err(unsteady());
        }
        let mut lost = None;
        let rows = kept.batches().map_while(|batch| batch.map_err(|error| lost = Some(error)).ok());
        draft.segments = change.upload(draft, stream::iter(rows)).await?;
        lost.map_or_else(|| Ok(draft.segments.clone()), |error| Err(unkept(error)))
    }

    /// Rewrites the draft's segments that hold selected rows, and returns the new ones.
    pub(crate) async fn apply(
        &self,
        change: &Change,
        inquiry: &Inquiry,
        draft: &mut Draft,
        job: &Arc<Job>,
    ) -> Result<Vec<SegmentEntry>, Failure> {
        if change.client().is_padded(draft.protection) {
            return self.apply_to_all(change, inquiry, draft, job).await;
        }
        let (old, mut made) = (std::mem::take(&mut draft.segments), Vec::new());
        let conformer = Arc::new(Conformer::new(&draft.policy)?);
        let counts = inquiry.locate(draft, &old, self.selection, self.rows).await?;
        job.begin_pass(
            old.iter().zip(&counts).filter(|(_, count)| **count > 0).map(|(segment, _)| segment.bytes).sum(),
        );
        for (segment, count) in old.into_iter().zip(counts) {
            if count == 0 {
                draft.segments.push(segment);
                continue;
            }
            let is_gone = self.assignments.is_empty() && count == segment.rows;
            let (rows, picked) =
                if is_gone { (Vec::new(), count) } else { self.revised(inquiry, draft, &segment).await? };
            if picked != count {
                return Err(unsteady());
            }
            let rewritten = change.upload(draft, stream::iter(conformed(&conformer, rows).await?)).await?;
            draft.segments.extend(rewritten.iter().cloned());
            made.extend(rewritten);
            job.bytes.advance(segment.bytes)?;
        }
        Ok(made)
    }
}
