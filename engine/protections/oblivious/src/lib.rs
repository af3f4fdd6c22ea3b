//! The protection `oblivious` on the analyst's machine: sealing segments, writing programs, and reading their answers.

mod cells;
mod declared;
mod opener;
pub mod segment;
mod translate;

use bytes::Bytes;
use datafusion::arrow::array::RecordBatch;
use datafusion::error::Result;
use datafusion::logical_expr::LogicalPlan;
use hadal_crypto::SegmentKey;
use hadal_oblivious_site::{ObliviousLeakage, estimate, stored_order};
use hadal_plan::{Design, Leakage, SegmentShape, TablePolicy};
use hadal_planner::{Inspection, Protector, Setting};

pub use crate::declared::{declared_literal, shapes};
pub use crate::opener::unpadded;
pub use crate::translate::{Cost, Estimate, Guard, Joint, Obstacle, Privacy, Written, excess, translate};

pub struct Oblivious;

impl Protector for Oblivious {
    fn leakage(&self) -> &'static dyn Leakage {
        &ObliviousLeakage
    }

    fn segment_rows(&self, policy: &TablePolicy) -> usize {
        segment::rows_in_full(policy)
    }

    fn stored_order(&self, policy: &TablePolicy) -> Vec<usize> {
        stored_order(policy)
    }

    fn shape(&self, policy: &TablePolicy, rows: &[RecordBatch]) -> Result<Option<SegmentShape>> {
        Ok(Some(segment::shape(policy, rows)))
    }

    fn seal(
        &self,
        policy: &TablePolicy,
        _: Option<&Design>,
        rows: Vec<RecordBatch>,
        key: &SegmentKey,
        context: Vec<u8>,
    ) -> Result<Vec<u8>> {
        segment::seal(policy, &rows, key, &context)
    }

    fn inspect(
        &self,
        policy: &TablePolicy,
        _: Option<&Design>,
        segment: Bytes,
        key: &SegmentKey,
        context: Vec<u8>,
        rows: usize,
    ) -> Result<Inspection> {
        segment::inspect(policy, &segment, key, &context, rows)
    }

    fn translate(&self, plan: &LogicalPlan, setting: &Setting) -> Result<Option<LogicalPlan>> {
        translate(plan, setting, self.leakage(), &|program, tables| Some(estimate(program, tables).ok()?.0.seconds()))
    }
}
