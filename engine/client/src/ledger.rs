//! Privacy budgets. The owner's catalog is the ledger, so no site can roll one back.

use hadal_plan::{PrivacyCost, Sizes};
use hadal_planner::spent_by;
use hadal_privacy::Budget;
use hadal_workspace::{BudgetRecord, Event, EventKind, Transaction, WorkspaceError};

use crate::{Client, ClientError, Table, table_named};

fn budget_of(catalog: &Transaction, table: &Table) -> Result<Option<Budget>, WorkspaceError> {
    Ok(catalog.get::<BudgetRecord>(&table.facts.id.to_string())?.map(|record| record.budget))
}

/// What the budget would be after paying, or why it cannot.
fn debited(table: &Table, budget: Option<Budget>, cost: PrivacyCost) -> Result<Budget, ClientError> {
    let name = &table.facts.name;
    Err(ClientError::Budget(match budget {
        _ if table.owner.is_some() => format!(
            "table {name} is shared with this workspace, and only its owner can spend its privacy budget. Run without private padding"
        ),
        None => format!(
            "table {name} has no privacy budget. Give it one (`hadal budget set`), or run without private padding"
        ),
        Some(budget) if budget.is_restored() => format!(
            "the privacy budget of table {name} is spent: the workspace was restored from a backup, which cannot know what has been spent since. Run without private padding, or reset the budget (`hadal budget reset`)"
        ),
        Some(budget) => match budget.debited(cost) {
            Some(after) => return Ok(after),
            None => format!(
                "the privacy budget of table {name} is spent: this takes {cost}, and what is left is {}. Run without private padding or with a smaller ε, or raise or reset the budget (`hadal budget set`, `hadal budget reset`)",
                budget.left()
            ),
        },
    }))
}

/// What these stages take from each of the tables.
pub(crate) fn costs<'a>(
    stages: impl IntoIterator<Item = &'a Sizes>,
    tables: &[Table],
) -> Result<Vec<(Table, PrivacyCost)>, ClientError> {
    spent_by(stages).into_iter().map(|(name, cost)| Ok((table_named(tables, name)?.clone(), cost))).collect()
}

impl Client {
    pub fn budget(&self, table: &Table) -> Result<Option<Budget>, ClientError> {
        Ok(self.workspace.read(|catalog| budget_of(catalog, table))?)
    }

    /// Fails as paying for these stages would, and pays nothing.
    pub fn afford<'a>(&self, stages: impl IntoIterator<Item = &'a Sizes>, tables: &[Table]) -> Result<(), ClientError> {
        let (mut refusal, mut others) = (None, Vec::new());
        for (table, cost) in costs(stages, tables)? {
            match debited(&table, self.budget(&table)?, cost) {
                Err(error) if refusal.is_none() => refusal = Some(error),
                Err(_) => others.push(table.facts.name),
                Ok(_) => {}
            }
        }
        match refusal {
            Some(ClientError::Budget(cause)) if !others.is_empty() => {
                Err(ClientError::Budget(format!("{cause}. These tables cannot pay either: {}", others.join(", "))))
            }
            refusal => refusal.map_or(Ok(()), Err),
        }
    }

    /// All are paid durably, or none. The transaction shuts out every other process from its first read.
    pub fn debit(&self, costs: &[(Table, PrivacyCost)], purpose: &str) -> Result<(), ClientError> {
        self.workspace.try_write(|catalog| {
            for (table, cost) in costs {
                let budget = debited(table, budget_of(catalog, table)?, *cost)?;
                catalog.put(&BudgetRecord { table: table.facts.id, budget })?;
                let text =
                    format!("Spent {cost} of the privacy budget on {purpose}. What is left is {}.", budget.left());
                catalog.log(Event::new(EventKind::Table, text, [table.logged.clone()]))?;
            }
            Ok(())
        })
    }

    pub fn set_budget(&self, table: &Table, total: PrivacyCost) -> Result<(), ClientError> {
        self.amend(table, &format!("Set the privacy budget to {total}."), |budget| {
            Some(budget.unwrap_or_default().with_total(total))
        })
    }

    pub fn reset_budget(&self, table: &Table) -> Result<(), ClientError> {
        self.amend(table, "Reset the privacy budget, so that none of it counts as spent.", |budget| {
            budget.map(Budget::reset)
        })
    }

    fn amend(
        &self,
        table: &Table,
        text: &str,
        change: impl FnOnce(Option<Budget>) -> Option<Budget>,
    ) -> Result<(), ClientError> {
        let facts = &table.owned()?.facts;
        let lacking = || {
            ClientError::Budget(format!("table {} has no privacy budget. Give it one (`hadal budget set`)", facts.name))
        };
        self.workspace.try_write(|catalog| {
            let budget = change(budget_of(catalog, table)?).ok_or_else(lacking)?;
            catalog.put(&BudgetRecord { table: facts.id, budget })?;
            Ok(catalog.log(Event::new(EventKind::Table, text, [table.logged.clone()]))?)
        })
    }
}
