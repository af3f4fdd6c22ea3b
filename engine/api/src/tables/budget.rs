//! Setting and resetting a table's privacy budget.

use hadal_client::{Client, Table};
use hadal_plan::PrivacyCost;
use hadal_privacy::Budget;
use serde::Serialize;
use ts_rs::TS;

use crate::{Engine, Failure};

const MAX_EPSILON: f64 = 1e6;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct BudgetInfo {
    pub epsilon: f64,
    pub delta: f64,
    pub spent_epsilon: f64,
    pub spent_delta: f64,
    /// It came from a backup, so all of it counts as spent until it is reset.
    pub is_restored: bool,
}

impl From<Budget> for BudgetInfo {
    fn from(budget: Budget) -> Self {
        let (total, spent) = (budget.total, budget.spent());
        Self {
            epsilon: total.epsilon(),
            delta: total.delta(),
            spent_epsilon: spent.epsilon(),
            spent_delta: spent.delta(),
            is_restored: budget.is_restored(),
        }
    }
}

/// Refuses a table that has no use for a budget.
pub(super) fn padded<'a>(client: &Client, table: &'a Table) -> Result<&'a Table, Failure> {
    let facts = &table.owned()?.facts;
    match client.is_padded(facts.protection) {
        true => Ok(table),
        false => Err(Failure::other(format!(
            "table {} is under the protection {}, which pads no sizes and so has no use for a privacy budget. Change its protection first (`hadal table change`)",
            facts.name, facts.protection
        ))),
    }
}

impl Engine {
    pub async fn set_budget(&self, table: String, epsilon: f64, delta: f64) -> Result<(), Failure> {
        let client = &self.session()?.client;
        let table = client.table(&table)?;
        if !(0.0..=MAX_EPSILON).contains(&epsilon) || !(0.0..1.0).contains(&delta) {
            return Err(Failure::policy(format!(
                "a budget's epsilon (ε) must be from 0 to {MAX_EPSILON}, and its delta (δ) from 0 to below 1. Try 1 and 1e-6"
            )));
        }
        Ok(client.set_budget(padded(client, &table)?, PrivacyCost::of(epsilon, delta))?)
    }

    pub async fn reset_budget(&self, table: String) -> Result<(), Failure> {
        let client = &self.session()?.client;
        Ok(client.reset_budget(&client.table(&table)?)?)
    }
}
