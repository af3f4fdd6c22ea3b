//! The protection `ciphertext` on the analyst's machine: choosing schemes, sealing segments, translating queries, and
//! decrypting answers.

mod design;
mod opener;
mod recipe;
mod segment;
mod sums;
mod translate;
mod values;

use bytes::Bytes;
use datafusion::arrow::array::RecordBatch;
use datafusion::error::Result;
use datafusion::logical_expr::LogicalPlan;
use hadal_ciphertext_site::CiphertextLeakage;
use hadal_crypto::SegmentKey;
use hadal_plan::{Design, Leakage, TablePolicy};
use hadal_planner::{Designer, Inspection, Protector, Setting, Work};

use crate::recipe::Recipes;
pub use crate::sums::{open_parts, split_parts};

pub struct Ciphertext;

impl Protector for Ciphertext {
    fn leakage(&self) -> &'static dyn Leakage {
        &CiphertextLeakage
    }

    fn segment_rows(&self, policy: &TablePolicy) -> usize {
        segment::rows_in_full(policy)
    }

    fn seal(
        &self,
        _: &TablePolicy,
        design: Option<&Design>,
        rows: Vec<RecordBatch>,
        key: &SegmentKey,
        context: Vec<u8>,
    ) -> Result<Vec<u8>> {
        segment::seal(&*Recipes::of(design)?, rows, key, &context)
    }

    fn inspect(
        &self,
        _: &TablePolicy,
        design: Option<&Design>,
        segment: Bytes,
        key: &SegmentKey,
        context: Vec<u8>,
        rows: usize,
    ) -> Result<Inspection> {
        segment::inspect(&*Recipes::of(design)?, segment, key, &context, rows)
    }

    fn translate(&self, plan: &LogicalPlan, setting: &Setting) -> Result<Option<LogicalPlan>> {
        translate::cheapest(plan, setting).map(Some)
    }

    fn designer(&self) -> Option<&'static dyn Designer> {
        Some(&design::DataPlanner)
    }

    /// Fitted to the times of TPC-H's queries. `hadal bench advise` checks them.
    fn rates(&self) -> Work {
        Work {
            queries: 1.4e7,
            numbers: 1.2,
            texts: 2.6,
            padded_texts: 6.0,
            text_bytes: 0.75,
            built: 150.0,
            probed: 4.9,
            joined: 1.8,
            summarized: 1.8,
            groups: 110.0,
            sorted: 1.7,
        }
    }
}
