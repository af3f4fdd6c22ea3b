//! What a rework changes, and what its owner should know first.

use std::fmt::Display;

use hadal_client::{Client, LOCAL, Table, trust_in};
use hadal_plan::{ColumnDisclosure, DesignInfo, Protection, Sensitivity, TableFacts, Trust, stored_disclosure};
use hadal_workspace::Rework;
use serde::Serialize;
use ts_rs::TS;

use super::{is_rotation, normalized, partners};
use crate::Failure;
use crate::tables::learned::seen;
use crate::tables::{History, Openings};

pub(super) const OLD_COPIES: &str = "New keys do not shut out an old copy or backup of this workspace whose passphrase is known. Only a new workspace does.";

#[derive(Clone, Debug, Serialize, TS)]
pub struct ReworkPreview {
    pub changes: Vec<String>,
    pub warnings: Vec<String>,
    /// What servers have already seen, and cannot be made to forget.
    pub seen: Vec<String>,
    /// What the site will learn from the stored table afterwards.
    pub disclosure: Vec<ColumnDisclosure>,
    pub design: Option<DesignInfo>,
}

/// Words for a change from one thing to another.
type Tense = fn(&dyn Display, &dyn Display) -> String;
pub(super) const DONE: Tense = |old, new| format!("was {old}, and is now {new}");
const PROPOSED: Tense = |old, new| format!("is {old}, and will be {new}");

pub(super) fn changes(table: &Table, rework: &Rework, tense: Tense) -> Vec<String> {
    let (facts, mut changes) = (&table.facts, Vec::new());
    changes.extend(rework.site.as_ref().map(|site| format!("The site {}.", tense(&facts.site, site))));
    changes.extend(rework.protection.map(|new| format!("The protection {}.", tense(&facts.protection, &new))));
    for policy in rework.policy.iter() {
        if policy.primary_key != facts.policy.primary_key {
            changes.push(match policy.primary_key.is_empty() {
                true => "The table no longer has a primary key.".to_owned(),
                false => format!("The primary key is now ({}).", policy.primary_key.join(", ")),
            });
        }
        if policy.row_tier != facts.policy.row_tier {
            changes.push(policy.row_tier.map_or("The table no longer has a row tier.".to_owned(), |rows| {
                format!("The row tier is now {rows}.")
            }));
        }
        for (was, now) in facts.policy.columns.iter().zip(&policy.columns) {
            let mut say =
                |differs: bool, what: String| changes.extend(differs.then(|| format!("Column {} {what}.", now.name)));
            say(was.sensitivity != now.sensitivity, tense(&was.sensitivity, &now.sensitivity));
            say(was.column_type != now.column_type, tense(&was.column_type, &now.column_type));
            let reference = now
                .references
                .as_ref()
                .map_or("no longer refers to another".to_owned(), |target| format!("now refers to {target}"));
            say(was.references != now.references, reference);
            say(was.secure != now.secure, "has other facts".to_owned());
            // The bounds and the values themselves stay out of the log.
            say(
                was.range != now.range,
                if now.range.is_some() { "has a new range" } else { "no longer has a range" }.to_owned(),
            );
            say(
                was.values != now.values,
                if now.values.is_some() { "has a new list of values" } else { "no longer has a list of values" }
                    .to_owned(),
            );
        }
    }
    changes.extend(
        rework
            .planning
            .as_ref()
            .filter(|planning| planning.workload.as_deref() != Some(""))
            .map(|_| "Schemes are added for a workload.".to_owned()),
    );
    changes.push(match facts.design.is_some() && !is_rotation(rework) {
        true => "Every segment is encrypted again. Columns that still show equality or order keep their keys, so that their joins stay at the site.",
        false if rework.protection.unwrap_or(facts.protection) == Protection::Shares => "Every segment is dealt as fresh shares, which are of no use together with old ones.",
        false => "Every segment is encrypted again, under new keys.",
    }.to_owned());
    changes
}

pub(super) fn warnings(
    client: &Client,
    table: &Table,
    history: &History,
    rework: &Rework,
) -> Result<Vec<String>, Failure> {
    let columns = table.facts.policy.columns.iter().zip(rework.policy.iter().flat_map(|policy| &policy.columns));
    let mut warnings: Vec<_> = columns
        .filter(|(was, now)| now.sensitivity < was.sensitivity)
        .map(|(was, now)| {
            format!(
                "Column {} is lowered from {} to {}, so the site may learn more of it.",
                now.name, was.sensitivity, now.sensitivity
            )
        })
        .collect();
    for (own, other, theirs) in partners(client, table)? {
        let (name, theirs) = (
            &table.facts.policy.columns[own].name,
            format!("{}.{}", other.facts.name, other.facts.policy.columns[theirs].name),
        );
        if rework.policy.as_ref().is_some_and(|policy| policy.columns[own].sensitivity == Sensitivity::None) {
            warnings.push(format!("The site has seen {name} under the key of {theirs}, so with {name} in the clear it can read {theirs} too."));
        } else if *rework == Rework::default() {
            warnings.push(format!("Column {name} shares its key with {theirs}, so that table is encrypted again too."));
        }
    }
    let policy = rework.policy.as_ref().unwrap_or(&table.facts.policy);
    let protection = rework.protection.unwrap_or(table.facts.protection);
    let is_move = rework.protection.is_some() || rework.site.is_some();
    for (level, shown) in [
        (Sensitivity::None, "The site will be able to read the columns marked none."),
        (Sensitivity::Low, "The site will see equality or order in some columns marked low."),
    ] {
        let has_level = policy.columns.iter().any(|column| column.sensitivity == level);
        warnings.extend((has_level && is_move && protection == Protection::Ciphertext).then(|| shown.to_owned()));
    }
    let site = client.site(rework.site.as_ref().unwrap_or(&table.facts.site))?;
    if is_move || rework.policy.is_some() {
        let openings = Openings::of(client, &table.facts.name, history, policy)?;
        warnings.extend(Openings::warning(&[openings], client, &site.name, protection)?);
    }
    let leakage = client.protector(protection)?.leakage();
    let trust = trust_in(&site).under(leakage);
    warnings.extend(matches!(trust, Trust::Trial | Trust::OneHost).then(|| trust.headline(false).to_owned()));
    warnings.extend((trust == Trust::Simulated).then(|| {
        format!("Site {} is allowed to be a simulated enclave: its administrator can read everything.", site.name)
    }));
    if let Some(site) = &rework.site {
        warnings.extend((!table.manifest.readers.is_empty()).then(|| match site == LOCAL {
            true => "The colleagues with whom it is shared cannot reach the site local.".to_owned(),
            false => "The colleagues with whom it is shared will need a new share file, and a place on that site's allow-list.".to_owned(),
        }));
    }
    Ok(warnings)
}

/// `facts` are the table's afterwards, and `notes` those on its design.
pub(crate) fn preview(
    client: &Client,
    table: &Table,
    rework: Rework,
    facts: &TableFacts,
    notes: Vec<String>,
) -> Result<ReworkPreview, Failure> {
    let (rework, leakage) = (normalized(client, table, rework)?, client.protector(facts.protection)?.leakage());
    let history = History::of(client, table)?;
    Ok(ReworkPreview {
        changes: changes(table, &rework, PROPOSED),
        warnings: warnings(client, table, &history, &rework)?,
        seen: [seen(client, &history)?, vec![OLD_COPIES.to_owned()]].concat(),
        disclosure: stored_disclosure(facts, leakage, trust_in(&client.site(&facts.site)?)),
        design: crate::design::describe(client, facts, notes),
    })
}
