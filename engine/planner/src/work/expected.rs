//! What the samples lead one to expect of a plan's rows, and so of what its stages return.

use std::collections::BTreeMap;

use datafusion::error::Result;
use datafusion::logical_expr::LogicalPlan;

use super::column::VIEW_BYTES;
use super::{Sampled, Walk};
use crate::{PlannedQuery, StageRows};

pub struct Expected {
    pub rows: f64,
    /// For each column: its mean length if it is text, and the rows under each value if it is a summary's measure.
    pub lengths: Vec<f64>,
    pub covered: Vec<Option<f64>>,
}

impl Sampled {
    /// `None` if the plan reads a table that is not among these.
    pub fn expected(tables: &[Self], plan: &LogicalPlan) -> Option<Expected> {
        let mut walk = Walk::new(tables);
        let rows = walk.rows(plan);
        let each = rows.columns.iter().map(|column| ((column.bytes - VIEW_BYTES).max(0.0), column.covers));
        let (lengths, covered) = each.unzip();
        (!walk.is_blind).then_some(Expected { rows: rows.count, lengths, covered })
    }
}

/// By each stage's place in the plan.
fn returned(plan: &LogicalPlan, tables: &[Sampled], bytes: &mut BTreeMap<Option<usize>, u64>) -> Result<()> {
    StageRows::each_in(plan, &mut |rows| {
        let sampled = rows.sampled_bytes.as_ref().and_then(|sampled| sampled(tables));
        bytes.insert(rows.stage.get().copied(), sampled.or(rows.bytes).unwrap_or(0));
        rows.supplies.iter().try_for_each(|supply| returned(&supply.plan, tables, bytes))
    })
}

impl PlannedQuery {
    /// The same plan, whose `fetch_bytes` rest on the samples wherever they were guessed.
    pub fn with_samples(self, tables: &[Sampled]) -> Self {
        let mut bytes = BTreeMap::new();
        let is_walked = self.local_finish.as_ref().is_some_and(|finish| returned(finish, tables, &mut bytes).is_ok());
        let sampled = bytes.into_values().fold(0, u64::saturating_add);
        Self { fetch_bytes: self.fetch_bytes.map(|guessed| if is_walked { sampled } else { guessed }), ..self }
    }
}
