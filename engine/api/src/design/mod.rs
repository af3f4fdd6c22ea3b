//! Choosing how tables are stored, for a protection that has a choice.

mod advice;
mod attacks;
mod meter;
mod workload;

use std::sync::Arc;

pub use advice::{Advice, AdvisedChange};
use hadal_client::{Client, LOCAL, Table};
use hadal_plan::{DesignInfo, Planning, Protection, TableFacts, TablePolicy, same_name};
use hadal_planner::{Commission, Designed, Keys, Planner};
pub use meter::{Attack, MeterReading, SaferChoice};
use serde::Deserialize;
use ts_rs::TS;
pub(crate) use workload::{Wanted, wanted};

use crate::engine::Session;
use crate::failure::blocking;
use crate::{Engine, Failure};

/// A table that is yet to be imported.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct TableSketch {
    pub table: String,
    pub policy: TablePolicy,
    pub rows: u64,
}

pub(crate) fn check_storage_budget(planning: &Planning) -> Result<(), Failure> {
    match planning.budget.is_none_or(|budget| (1.0..=1000.0).contains(&budget)) {
        true => Ok(()),
        false => Err(Failure::policy("the storage budget is a multiple of the plain size, from 1 to 1000")),
    }
}

/// Designs the `subjects` together, beside the workspace's other `tables`. Each begins from the design that it has.
pub(crate) async fn design(
    session: &Arc<Session>,
    tables: &[Table],
    subjects: Vec<TableFacts>,
    planning: Option<&Planning>,
    keys: Keys,
) -> Result<Vec<Option<Designed>>, Failure> {
    let client = &session.client;
    planning.into_iter().try_for_each(check_storage_budget)?;
    let budget = planning.and_then(|planning| planning.budget);
    let others: Vec<_> = tables
        .iter()
        .filter(|table| subjects.iter().all(|subject| !same_name(&subject.name, &table.facts.name)))
        .collect();
    let all: Vec<_> = subjects.iter().cloned().chain(others.iter().map(|table| table.facts.clone())).collect();
    let mut designs: Vec<_> = subjects.iter().map(|_| None).collect();
    for protector in client.protectors() {
        let own: Vec<_> =
            (0..subjects.len()).filter(|at| subjects[*at].protection == protector.leakage().protection()).collect();
        let Some(designer) = protector.designer().filter(|_| !own.is_empty()) else { continue };
        let planner = Planner { tables: &all, protectors: client.protectors(), profile: &client.profile() };
        let (workload, notes) = workload::plans(session, &planner, &subjects, planning).await?;
        let neighbours = others.iter().filter(|table| table.owner.is_none() && table.facts.design.is_some());
        let commission = Commission {
            subjects: own.iter().map(|at| subjects[*at].clone()).collect(),
            neighbours: neighbours.map(|table| table.facts.clone()).collect(),
            workload,
            budget,
            keys,
        };
        for (at, mut designed) in
            own.into_iter().zip(blocking(move || designer.design(&commission).map_err(Failure::other)).await?)
        {
            designed.notes.extend(notes.iter().cloned());
            designs[at] = Some(designed);
        }
    }
    Ok(designs)
}

pub(crate) fn describe(client: &Client, table: &TableFacts, notes: Vec<String>) -> Option<DesignInfo> {
    let info = client.protector(table.protection).ok()?.designer()?.describe(table)?;
    Some(DesignInfo { notes, ..info })
}

impl Engine {
    pub async fn preview_design(
        &self,
        tables: Vec<TableSketch>,
        site: Option<String>,
        protection: Protection,
        planning: Planning,
    ) -> Result<Vec<Option<DesignInfo>>, Failure> {
        let client = &self.session()?.client;
        let (stored, site) = (client.tables()?, client.site(site.as_deref().unwrap_or(LOCAL))?.name);
        tables.iter().try_for_each(|sketch| hadal_import::validate(&sketch.policy))?;
        let subject = |TableSketch { table, policy, rows }| {
            let design =
                stored.iter().find(|old| same_name(&old.facts.name, &table)).and_then(|old| old.facts.design.clone());
            TableFacts { rows, design, ..TableFacts::sketch(table, site.clone(), protection, policy) }
        };
        let subjects: Vec<_> = tables.into_iter().map(subject).collect();
        let designs = design(&self.session()?, &stored, subjects.clone(), Some(&planning), Keys::Kept).await?;
        let describe = |(subject, designed): (TableFacts, Option<Designed>)| {
            let Designed { design, notes } = designed?;
            describe(client, &TableFacts { design: Some(design), ..subject }, notes)
        };
        Ok(subjects.into_iter().zip(designs).map(describe).collect())
    }
}
