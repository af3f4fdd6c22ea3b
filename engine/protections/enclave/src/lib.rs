//! The protection `enclave` on the analyst's machine: sealing segments, and deciding what the site can run.

mod segment;

use bytes::Bytes;
use datafusion::arrow::array::RecordBatch;
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::logical_expr::LogicalPlan;
use hadal_crypto::SegmentKey;
use hadal_enclave_site::EnclaveLeakage;
use hadal_plan::{Design, Leakage, TablePolicy};
use hadal_planner::{Inspection, Protector, Work};
pub use segment::{pack_whole_numbers, parquet_settings};

pub struct Enclave;

impl Protector for Enclave {
    fn leakage(&self) -> &'static dyn Leakage {
        &EnclaveLeakage
    }

    fn segment_rows(&self, policy: &TablePolicy) -> usize {
        segment::rows_in_full(policy)
    }

    fn seal(
        &self,
        policy: &TablePolicy,
        _: Option<&Design>,
        rows: Vec<RecordBatch>,
        key: &SegmentKey,
        context: Vec<u8>,
    ) -> Result<Vec<u8>> {
        segment::seal(policy, rows, key, context)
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
        segment::inspect(policy, segment, key, context, rows)
    }

    fn lower(&self, plan: &LogicalPlan, context: &TaskContext) -> Option<Vec<u8>> {
        hadal_runtime::faithful_body(plan, context).ok().flatten()
    }

    /// Fitted to the times of TPC-H's queries. `hadal bench advise` checks them.
    fn rates(&self) -> Work {
        Work {
            queries: 1.2e7,
            numbers: 1.6,
            texts: 3.7,
            padded_texts: 14.0,
            text_bytes: 1.2,
            built: 96.0,
            probed: 4.2,
            joined: 1.1,
            summarized: 2.7,
            groups: 30.0,
            sorted: 2.4,
        }
    }
}
