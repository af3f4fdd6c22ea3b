//! The protection `shares` on the analyst's machine. It stores and plans as `oblivious` does, but for the outline of a
//! policy, and at the cost of the parties' traffic.

mod comparisons;

use std::sync::Arc;

use bytes::Bytes;
use datafusion::arrow::array::{ArrayRef, BinaryArray, RecordBatch};
use datafusion::error::Result;
use datafusion::logical_expr::LogicalPlan;
use hadal_crypto::SegmentKey;
use hadal_oblivious_owner::segment::{self, damaged};
use hadal_oblivious_owner::{excess, shapes, translate};
use hadal_oblivious_site::{Layout, Plane, stored_order};
use hadal_plan::{Design, Leakage, Padding, SegmentShape, Stage, TableFacts, TablePolicy};
use hadal_planner::{Inspection, Protector, Setting};
use hadal_shares_site::segment::{Parts, head};
use hadal_shares_site::{Disagreement, Schedules, SharesLeakage, combine, concealed, deal, estimate, outline};

use crate::comparisons::compared;

/// The cost of a program that is too large to run, and so is not rehearsed: that takes longer the more rows it has.
const UNAFFORDABLE_SECONDS: f64 = 1e9;

pub struct Shares;

impl Protector for Shares {
    fn leakage(&self) -> &'static dyn Leakage {
        &SharesLeakage
    }

    fn segment_rows(&self, policy: &TablePolicy) -> usize {
        segment::rows_in_full(&outline(policy))
    }

    fn stored_order(&self, policy: &TablePolicy) -> Vec<usize> {
        stored_order(policy)
    }

    fn shape(&self, policy: &TablePolicy, rows: &[RecordBatch]) -> Result<Option<SegmentShape>> {
        Ok(Some(segment::shape(&outline(policy), rows)))
    }

    fn seal(
        &self,
        policy: &TablePolicy,
        _: Option<&Design>,
        rows: Vec<RecordBatch>,
        key: &SegmentKey,
        context: Vec<u8>,
    ) -> Result<Vec<u8>> {
        let outline = outline(policy);
        let rows = rows.iter().map(|batch| compared(&outline, batch)).collect::<Result<Vec<_>>>()?;
        let (layout, mut planes) = (segment::layout(&outline, &rows)?, Vec::new());
        segment::each_plane(&layout, &rows, |plane, words| planes.push((*plane, words)))?;
        Ok(Parts::of(&layout, &context).seal(key, &planes))
    }

    fn inspect(
        &self,
        policy: &TablePolicy,
        _: Option<&Design>,
        stored: Bytes,
        key: &SegmentKey,
        context: Vec<u8>,
        rows: usize,
    ) -> Result<Inspection> {
        let shapes = shapes(&outline(policy));
        let shape = head(&stored).and_then(|head| Layout::claimed(head, shapes.len())).ok_or_else(damaged)?;
        let layout = Layout::of(&shapes, &shape, policy.row_tier.is_some());
        let parts =
            Some(Parts::of(&layout, &context)).filter(|parts| parts.is_sound(key, &stored)).ok_or_else(damaged)?;
        let read = |plane: &Plane| parts.open(&stored, plane).ok_or_else(damaged);
        let rows = vec![segment::rows_from(policy, &layout, rows.min(shape.rows as usize), read)?];
        Ok(Inspection { columns: segment::extents(policy, &layout, |plane| parts.range(plane)), rows })
    }

    fn translate(&self, plan: &LogicalPlan, setting: &Setting) -> Result<Option<LogicalPlan>> {
        let outlined =
            setting.tables.iter().map(|table| TableFacts { policy: outline(&table.policy), ..(*table).clone() });
        let (outlined, schedules): (Vec<_>, _) = (outlined.collect(), Schedules::default());
        let (tables, mesh) = (Vec::from_iter(&outlined), setting.profile.mesh(&outlined[0].site));
        let setting =
            Setting { tables: &tables, padding: Padding { isolated_cache: false, ..setting.padding }, ..*setting };
        translate(plan, &setting, self.leakage(), &|program, tables| match excess(program, tables, setting.padding)? {
            0 => Some(mesh.seconds(estimate(&concealed(program).0, tables, &schedules).ok()?.traffic)),
            rows => Some(UNAFFORDABLE_SECONDS + rows as f64),
        })
    }

    fn deal(&self, stage: &Stage, tables: &[&TableFacts]) -> Option<(Vec<u8>, Vec<Vec<u8>>)> {
        deal(stage, tables).map(|(brief, constants)| (brief, constants.into()))
    }

    fn combine(&self, pieces: &[Bytes]) -> std::result::Result<RecordBatch, usize> {
        let block = combine([&pieces[0], &pieces[1], &pieces[2]]).map_err(|Disagreement(party)| party)?;
        let block: ArrayRef = Arc::new(BinaryArray::from_vec(vec![&block.encode()]));
        Ok(RecordBatch::try_from_iter([("block", block)]).expect("one column is a batch"))
    }
}
