//! An enclave's side of a re-encryption: holding its keys to the signed plan, and converting what the site sends.

use std::sync::Arc;

use datafusion::arrow::array::{AsArray, RecordBatch};
use datafusion::arrow::compute::filter_record_batch;
use datafusion::arrow::datatypes::{Field, Schema, SchemaRef};
use datafusion::common::{exec_err, plan_datafusion_err, plan_err};
use datafusion::error::Result;
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_expr::PhysicalExpr;
use datafusion::prelude::SessionConfig;
use hadal_crypto::{SchemeKey, SegmentKey};
use hadal_plan::{Operator, Place, Plan, Reencryption, Scheme, Target};
use hadal_runtime::{StoredTable, decode_body, session};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::{PaillierKey, Reading, damaged};

/// Randomness is made ahead for no more rows than this.
const MOST_PREPARED: u64 = 4096;
const SLOW_STEP_ROWS: usize = 64;

/// What an enclave is given besides the plan. It holds keys.
#[derive(Clone, Serialize, Deserialize)]
pub struct Instructions {
    /// Each with the column of the site's answer that it reads.
    pub readings: Vec<(usize, Reading)>,
    /// The readings that go back to the site.
    pub returned: Vec<usize>,
}

/// With each reading's key in every segment.
type Released = (Instructions, Vec<Vec<SchemeKey>>);

pub struct Converter {
    released: Released,
    opened: SchemaRef,
    condition: Option<Arc<dyn PhysicalExpr>>,
    rows_left: u64,
    prepared: u64,
}

impl Instructions {
    /// `None` unless it is one conversion, which returns no plaintext.
    pub fn reencryption(&self) -> Option<Reencryption> {
        let readings = self.readings.iter().map(|(_, reading)| reading);
        let to = readings.clone().find_map(Reading::target)?;
        let may_return =
            |at: &usize| self.readings.get(*at).is_some_and(|(_, own)| own.target() != Some(Target::Matches));
        let is_sound = |reading: &Reading| match reading {
            Reading::Rekey { to, .. } if to.scheme != Scheme::Deterministic => false,
            _ => reading.target().is_none_or(|own| own == to),
        };
        (self.returned.iter().all(may_return) && readings.clone().all(is_sound))
            .then(|| Reencryption { from: readings.filter_map(Reading::scheme).collect(), to })
    }

    /// `keys` are those of the segments of each of the stage's tables. Only the strands' own are taken from them.
    pub fn release(&self, keys: &[Vec<SegmentKey>]) -> Zeroizing<Vec<u8>> {
        let own = |(_, reading): &(usize, Reading)| match reading {
            Reading::Reveal { table, strand, .. } => keys[*table].iter().map(|key| key.strand(*strand)).collect(),
            _ => Vec::new(),
        };
        let released: Released = (self.clone(), self.readings.iter().map(own).collect());
        Zeroizing::new(serde_json::to_vec(&released).expect("instructions are plain data"))
    }
}

impl Converter {
    /// Refuses keys that would do anything but what the plan declares.
    pub fn new(plan: &Plan, released: &[u8]) -> Result<Self> {
        let released: Released =
            serde_json::from_slice(released).map_err(|_| plan_datafusion_err!("the grant came without its keys"))?;
        let [stage] = &plan.stages[..] else { return plan_err!("a worker runs one stage at a time") };
        let (Place::Reencryptor { rows, .. }, [Operator::Reencrypt { how, .. }]) = (&stage.place, &stage.operators[..])
        else {
            return plan_err!("the plan is no re-encryption");
        };
        how.check().map_err(|error| plan_datafusion_err!("{error}"))?;

        let state = session(SessionConfig::new()).build();
        let body = decode_body(&stage.body, &state.task_ctx(), |name, schema| {
            Ok(StoredTable { name, schema, segments: None })
        })?;
        let condition = match &body {
            LogicalPlan::Filter(filter) => Some(state.create_physical_expr(filter.predicate.clone(), body.schema())?),
            _ => None,
        };
        let is_declared = released.0.reencryption().as_ref() == Some(how)
            && condition.is_some() == (how.to == Target::Matches)
            && [released.1.len(), body.schema().fields().len()] == [released.0.readings.len(); 2];
        if !is_declared {
            return plan_err!("the plan does not do what it declares");
        }
        Ok(Self { released, opened: Arc::clone(body.schema().inner()), condition, rows_left: *rows, prepared: 0 })
    }

    pub fn schema(&self) -> Schema {
        Schema::new(self.released.0.returned.iter().map(|at| Field::clone(self.opened.field(*at))).collect::<Vec<_>>())
    }

    /// How many rows to convert at once, so that a cancelled query soon stops.
    pub fn step_rows(&self) -> usize {
        if self.paillier_key().is_some() { SLOW_STEP_ROWS } else { usize::MAX }
    }

    fn paillier_key(&self) -> Option<&PaillierKey> {
        self.released.0.readings.iter().find_map(|(_, reading)| match reading {
            Reading::Product { to, .. } => Some(to),
            _ => None,
        })
    }

    /// Cuttlefish's speculation, as far as it is safe: one step of the work that is the same whatever values come.
    /// False once there is none left.
    pub fn speculate(&mut self) -> bool {
        self.prepared += 1;
        let key = self.paillier_key().filter(|_| self.prepared <= self.rows_left.min(MOST_PREPARED));
        key.inspect(|key| key.prepare()).is_some()
    }

    pub fn convert(&mut self, batch: &RecordBatch) -> Result<RecordBatch> {
        let Some(rows_left) = self.rows_left.checked_sub(batch.num_rows() as u64) else {
            return exec_err!("the site sent more rows than the plan allows");
        };
        self.rows_left = rows_left;
        let (Instructions { readings, returned }, keys) = &self.released;
        let columns = readings.iter().zip(keys).zip(self.opened.fields()).map(|(((column, reading), keys), field)| {
            reading.apply(batch, *column, field.data_type(), &|segment| keys.get(segment).cloned())
        });
        let opened =
            RecordBatch::try_new(Arc::clone(&self.opened), columns.collect::<Result<_>>()?).map_err(|_| damaged())?;
        let answer = opened.project(returned)?;
        let Some(condition) = &self.condition else { return Ok(answer) };
        let matches = condition.evaluate(&opened)?.into_array(opened.num_rows())?;
        Ok(filter_record_batch(&answer, matches.as_boolean_opt().ok_or_else(damaged)?)?)
    }
}
