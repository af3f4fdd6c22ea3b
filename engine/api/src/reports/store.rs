//! Keeping reports. A card's last result lasts no longer than the card, or than a table that it came from.

use std::collections::HashSet;

use hadal_plan::same_name;
use hadal_report::{Report, today_in};
use hadal_workspace::{LastResult, Transaction, now_ms};

use super::{check_name, check_revision};
use crate::engine::fresh_id;
use crate::{Engine, Failure};

impl Engine {
    pub async fn reports(&self) -> Result<Vec<Report>, Failure> {
        let mut all: Vec<Report> = self.session()?.client.workspace().read(|catalog| catalog.all())?;
        all.sort_by_key(|report| report.name.to_lowercase());
        Ok(all)
    }

    pub(super) fn report(&self, id: &str) -> Result<Report, Failure> {
        let report = self.session()?.client.workspace().read(|catalog| catalog.get(id))?;
        report.ok_or_else(|| Failure::other("this report has been deleted"))
    }

    pub async fn save_report(&self, mut report: Report) -> Result<Report, Failure> {
        self.transact(move |catalog| {
            if report.id.is_empty() {
                report.id = fresh_id();
            } else {
                check_revision(
                    catalog.get::<Report>(&report.id)?.map(|stored| stored.revision),
                    report.revision,
                    &report.name,
                )?;
            }
            put(catalog, report)
        })
        .await
    }

    pub async fn delete_report(&self, id: String) -> Result<(), Failure> {
        self.transact(move |catalog| {
            for card in catalog.get::<Report>(&id)?.into_iter().flat_map(|report| report.cards) {
                catalog.remove::<LastResult>(&LastResult::name_of(&id, &card.id))?;
            }
            Ok(catalog.remove::<Report>(&id)?)
        })
        .await
    }
}

pub(super) fn put(catalog: &Transaction, mut report: Report) -> Result<Report, Failure> {
    report.name = report.name.trim().to_owned();
    check(&report)?;
    let (before, others): (Vec<_>, Vec<_>) =
        catalog.all::<Report>()?.into_iter().partition(|stored| stored.id == report.id);
    if others.iter().any(|other| same_name(&other.name, &report.name)) {
        return Err(Failure::other(format!("there is already a report {}. Choose another name", report.name)));
    }
    for before in &before {
        // What was kept under a looser rule for small groups must not be shown again.
        let is_kept =
            |id: &str| before.small_groups == report.small_groups && report.cards.iter().any(|card| card.id == id);
        for card in before.cards.iter().filter(|card| !is_kept(&card.id)) {
            catalog.remove::<LastResult>(&LastResult::name_of(&report.id, &card.id))?;
        }
    }
    (report.revision, report.updated_at) = (before.first().map_or(1, |before| before.revision + 1), now_ms());
    catalog.put(&report)?;
    Ok(report)
}

fn check(report: &Report) -> Result<(), Failure> {
    check_name(&report.name, "report")?;
    today_in(report.time_zone.as_deref()).map_err(Failure::other)?;
    let mut seen = HashSet::new();
    for parameter in &report.parameters {
        let name = &parameter.name;
        if !name.starts_with(|first: char| first.is_ascii_alphabetic())
            || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        {
            return Err(Failure::other(format!(
                "\"{name}\" cannot name a parameter. Begin with a letter, and use letters, digits and underscores"
            )));
        }
        if !HashSet::<String>::from_iter(parameter.names().into_iter().chain([name.clone()]))
            .into_iter()
            .all(|name| seen.insert(name))
        {
            return Err(Failure::other(format!("two parameters are named {name}. Rename one")));
        }
    }
    if report.small_groups.as_ref().is_some_and(|rule| rule.least < 2 || rule.people.is_empty()) {
        return Err(Failure::other(
            "to suppress small groups, give a size of 2 or more, and a column that identifies people",
        ));
    }
    match report.cards.iter().map(|card| card.id.to_lowercase()).collect::<HashSet<_>>().len() == report.cards.len() {
        true => Ok(()),
        false => Err(Failure::other("two of the report's cards have one id")),
    }
}
