//! The tables, as they would be under one protection.

use std::cmp::Reverse;
use std::sync::Arc;

use hadal_client::{Client, LOCAL, trust_in};
use hadal_plan::{ColumnLeak, Leakage, Protection, Storage, TableFacts, Trust};
use hadal_planner::{Planner, Protector};
use hadal_workspace::SiteRecord;
use serde::Serialize;
use ts_rs::TS;

use super::forecast::{Forecast, forecast, stored_as};
use super::moving::designed;
use super::recommend;
use super::subject::Subject;
use crate::Failure;
use crate::engine::Session;
use crate::failure::blocking;
use crate::tables::{Openings, check_site};

/// The tables under one protection.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ProtectionChoice {
    pub protection: Protection,
    /// All the tables have it now, at one site.
    pub is_present: bool,
    pub trusts: String,
    /// Whatever the query.
    pub learns: Vec<String>,
    /// From storage and from these queries.
    pub shows: Vec<ShownLeak>,
    /// At all of a site's workers together. Null where the tables cannot be stored so.
    pub stored_bytes: Option<u64>,
    /// One for each query. Null where it cannot be planned.
    pub forecasts: Vec<Option<Forecast>>,
    /// The sites that could take the tables, the likeliest first. The forecasts are for that one.
    pub sites: Vec<Destination>,
    pub obstacles: Vec<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ShownLeak {
    pub text: String,
    /// Those of other tables are `table.column`.
    pub columns: Vec<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Destination {
    pub site: String,
    pub trust: Trust,
    pub headline: String,
}

pub(super) fn may_have_keys(site: &SiteRecord) -> bool {
    (site.name == LOCAL || site.policy.allow_simulated || !site.policy.measurements.is_empty())
        && trust_in(site) != Trust::Ordinary
}

/// A table that has the protection already is taken where it is. This computer comes before a simulated enclave
/// elsewhere, unless the table is there now.
fn destinations(client: &Client, subject: &Subject, leakage: &dyn Leakage) -> Result<Vec<Destination>, Failure> {
    let (table, mut sites) = (&subject.samples[0].facts, client.sites()?);
    sites.retain(|site| check_site(client, site, leakage.protection()).is_ok());
    sites.retain(|site| !leakage.needs_keys() || may_have_keys(site));
    sites.sort_by_key(|site| {
        let is_away = site.name != table.site;
        let is_simulated = site.policy.allow_simulated && leakage.needs_keys() && site.name != LOCAL;
        let changes = is_away || table.protection != leakage.protection();
        let could_read = !leakage.needs_keys() && subject.openings.iter().any(|own| own.has(site));
        (changes, is_simulated && is_away, site.name == LOCAL, is_simulated || could_read, is_away)
    });
    let destination = |site: &SiteRecord| {
        let trust = trust_in(site).under(leakage);
        Destination { site: site.name.clone(), trust, headline: trust.headline(leakage.needs_keys()).to_owned() }
    };
    Ok(sites.iter().map(destination).collect())
}

/// A leak, or else what storing shows whatever the sensitivity.
type Shows = Result<ColumnLeak, &'static str>;

/// Each comes with the positions of its table and its column.
fn shown(mut leaks: Vec<(Shows, usize, usize)>, tables: &[TableFacts]) -> Vec<ShownLeak> {
    // The worst first.
    leaks.sort_by_key(|&(shows, table, column)| (shows.map(Reverse), table, column));
    leaks.dedup();
    let name = |&(_, table, column): &(_, usize, usize)| match &tables[table].policy.columns[column].name {
        own if table == 0 => own.clone(),
        own => format!("{}.{own}", tables[table].name),
    };
    let sentence = |alike: &[(Shows, usize, usize)]| {
        let words = |(who, what): (&str, &str)| format!("{} {what}.", ColumnLeak::of_any_query(who));
        let text = alike[0].0.map(ColumnLeak::words).map_or_else(str::to_owned, words);
        ShownLeak { text, columns: alike.iter().map(name).collect() }
    };
    leaks.chunk_by(|one, next| one.0 == next.0).map(sentence).collect()
}

pub(super) async fn choice(
    session: &Arc<Session>,
    subject: &Subject,
    protector: &'static dyn Protector,
) -> Result<ProtectionChoice, Failure> {
    let (client, leakage, protection) = (&session.client, protector.leakage(), protector.leakage().protection());
    let present = Vec::from_iter(subject.samples.iter().map(|sampled| sampled.facts.clone()));
    let sites = destinations(client, subject, leakage)?;
    let mut choice = ProtectionChoice {
        protection,
        is_present: present.iter().all(|table| table.protection == protection && table.site == present[0].site),
        trusts: recommend::trusts(leakage).to_owned(),
        learns: leakage.always().iter().map(|text| (*text).to_owned()).collect(),
        shows: Vec::new(),
        stored_bytes: None,
        forecasts: vec![None; subject.queries.len()],
        obstacles: Vec::from_iter(
            client.restrictions().check_protection(protection).err().map(|own| Failure::from(own).message),
        ),
        sites,
    };
    let site = choice.sites.first().map_or(LOCAL, |own| &own.site);
    choice.obstacles.extend(Openings::warning(&subject.openings, client, site, protection)?);
    let stored = async {
        let (moved, samples) =
            (designed(session, &present, site, protection, &subject.planning).await?, Arc::clone(&subject.samples));
        let each = move || {
            moved.into_iter().zip(&*samples).map(|((facts, _), sampled)| stored_as(protector, facts, sampled)).collect()
        };
        blocking::<Vec<_>, Failure>(each).await
    };
    let (mut tables, bytes): (Vec<_>, Vec<_>) = match stored.await {
        Ok(stored) => stored.into_iter().unzip(),
        Err(failure) => {
            return Ok(ProtectionChoice {
                obstacles: [choice.obstacles.clone(), vec![failure.message]].concat(),
                ..choice
            });
        }
    };
    choice.stored_bytes = Some(bytes.iter().sum());

    let mut leaks = Vec::new();
    for (at, table) in tables.iter().enumerate() {
        for column in 0..table.policy.columns.len() {
            let Storage { leaks: own, caveats, .. } = leakage.storage(table, column);
            leaks.extend(own.into_iter().map(Ok).chain(caveats.into_iter().map(Err)).map(|shows| (shows, at, column)));
        }
    }
    tables.extend(subject.others.iter().cloned());
    let planner = Planner { tables: &tables, protectors: client.protectors(), profile: &client.profile() };
    for ((query, work, answer_bytes), slot) in subject.queries.iter().zip(&mut choice.forecasts) {
        match planner.plan(&query.sql, &query.parameters, Default::default()).await {
            Ok(planned) => {
                let planned = planned.with_samples(&subject.samples);
                for (column, own) in planned.checked.leaks() {
                    let at = present.iter().position(|table| table.name == column.table);
                    leaks.extend(own.iter().filter_map(|leak| Some((Ok(*leak), at?, column.position))));
                }
                *slot =
                    Some(forecast(&planned, work.seconds(&protector.rates()), *answer_bytes, site, planner.profile));
            }
            Err(fault) => {
                choice.obstacles.push(format!("{} cannot be planned. {}", query.title(), Failure::from(fault)))
            }
        }
    }
    Ok(ProtectionChoice { shows: shown(leaks, &tables), ..choice })
}
