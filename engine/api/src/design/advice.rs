//! What would keep a query from fetching so much.

use hadal_plan::{Planning, TableFacts, counted};
use hadal_planner::{Approach, Edit, Keys, Parameters, Planner};
use hadal_workspace::Rework;
use serde::Serialize;
use ts_rs::TS;

use crate::{Engine, Failure};

/// Below this, a query's fetching is not worth a word.
const MUCH_BYTES: u64 = 64 << 10;
/// Nor is a saving that leaves more than this share.
const WORTHWHILE: f64 = 0.6;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Advice {
    /// Estimates of what the query fetches now, and would afterwards.
    pub bytes_before: u64,
    pub bytes_after: u64,
    /// To follow the advice, start each rework in turn.
    pub changes: Vec<AdvisedChange>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct AdvisedChange {
    pub table: String,
    /// What would be stored as well.
    pub adds: Vec<hadal_plan::SchemeUse>,
    /// In a sentence.
    pub cost: String,
    pub rework: Rework,
}

impl Engine {
    /// Contacts no site.
    pub async fn advice(&self, sql: String, parameters: Parameters) -> Result<Option<Advice>, Failure> {
        let client = &self.session()?.client;
        let (tables, profile) = (client.tables()?, hadal_plan::Profile::default());
        let mut facts: Vec<_> = tables.iter().map(|table| table.facts.clone()).collect();
        // Without the profile, so that a measurement is not set beside an estimate.
        let fetched = async |facts: &[TableFacts]| {
            let planner = Planner { tables: facts, protectors: client.protectors(), profile: &profile };
            planner.plan(&sql, &parameters, Approach::default()).await.ok().and_then(|query| query.fetch_bytes)
        };
        let Some(bytes_before) = fetched(&facts).await.filter(|bytes| *bytes >= MUCH_BYTES && !Edit::begins(&sql))
        else {
            return Ok(None);
        };

        let is_read =
            |table: &&hadal_client::Table| table.owner.is_none() && hadal_planner::names_table(&sql, &table.facts.name);
        let subjects: Vec<_> = tables.iter().filter(is_read).map(|table| table.facts.clone()).collect();
        let planning = Planning { workload: Some(sql.clone()), parameters: parameters.clone(), budget: None };
        let designs = super::design(&self.session()?, &tables, subjects.clone(), Some(&planning), Keys::Kept).await?;
        let mut changes = Vec::new();
        for (old, designed) in subjects.into_iter().zip(designs) {
            let new = TableFacts { design: designed.map(|designed| designed.design), ..old.clone() };
            let Some((was, now)) =
                super::describe(client, &old, Vec::new()).zip(super::describe(client, &new, Vec::new()))
            else {
                continue;
            };
            let had: Vec<_> = was
                .columns
                .into_iter()
                .flat_map(|column| column.schemes)
                .map(|used| (used.scheme, used.holds))
                .collect();
            let mut adds = Vec::<hadal_plan::SchemeUse>::new();
            for used in now.columns.into_iter().flat_map(|column| column.schemes) {
                let is_listed = adds.iter().any(|other| (other.scheme, &other.holds) == (used.scheme, &used.holds));
                if !is_listed && !had.contains(&(used.scheme, used.holds.clone())) {
                    adds.push(used);
                }
            }
            if adds.is_empty() {
                continue;
            }
            let cost = format!(
                "Table {} is encrypted again, and grows by up to {} a row.",
                old.name,
                counted(now.bytes.saturating_sub(was.bytes), "byte")
            );
            let rework = Rework { planning: Some(planning.clone()), ..Rework::default() };
            changes.push(AdvisedChange { table: old.name, adds, cost, rework });
            facts.iter_mut().filter(|table| table.id == new.id).for_each(|table| *table = new.clone());
        }
        let bytes_after = fetched(&facts).await.filter(|after| *after as f64 <= bytes_before as f64 * WORTHWHILE);
        Ok(bytes_after.filter(|_| !changes.is_empty()).map(|bytes_after| Advice { bytes_before, bytes_after, changes }))
    }
}
