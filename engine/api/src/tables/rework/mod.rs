//! Encrypting a table again: under new keys, and perhaps with another policy, protection or site. Readers have the old
//! version until the new one is whole.

mod preview;

use std::sync::Arc;

use hadal_client::{Change, Client, Table, table_named};
use hadal_plan::{Planning, TableFacts, TablePolicy};
use hadal_planner::{Designed, Keys};
use hadal_protocol::SegmentEntry;
use hadal_workspace::{Event, EventKind, Record, Rework, Reworking};
use serde::Serialize;
use ts_rs::TS;

pub use self::preview::ReworkPreview;
pub(crate) use self::preview::preview;
use self::preview::{DONE, OLD_COPIES, changes, warnings};
use super::learned::seen;
use super::{History, check_site, turn_now};
use crate::engine::Session;
use crate::jobs::Job;
use crate::keys::{Check, Subject};
use crate::rewrite::{grouped, recast, run_rows};
use crate::{Engine, Failure, FailureKind, Summary};

/// A rework that was interrupted. Starting the same one again resumes it. `done` and `total` count segments.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Unfinished {
    pub rework: Rework,
    pub done: usize,
    pub total: usize,
}

/// Checked, and with only what differs, so that the same wish is always spelled the same.
fn normalized(client: &Client, table: &Table, rework: Rework) -> Result<Rework, Failure> {
    let facts = &table.owned()?.facts;
    let site = rework.site.map(|site| client.site(&site)).transpose()?;
    let home = site.clone().map_or_else(|| client.site(&facts.site), Ok)?;
    rework.policy.iter().try_for_each(|policy| client.restrictions().check_policy(policy))?;
    check_site(client, &home, rework.protection.unwrap_or(facts.protection))?;
    if let Some(policy) = &rework.policy {
        let names = |policy: &TablePolicy| policy.columns.iter().map(|column| column.name.clone()).collect::<Vec<_>>();
        if names(policy) != names(&facts.policy) {
            return Err(Failure::policy(format!(
                "the policy must have the columns of table {}, in their order",
                facts.name
            )));
        }
        hadal_import::validate(policy)?;
    }
    Ok(Rework {
        policy: rework.policy.filter(|policy| *policy != facts.policy),
        site: site.map(|site| site.name).filter(|site| *site != facts.site),
        protection: rework.protection.filter(|protection| *protection != facts.protection),
        planning: rework.planning,
    })
}

/// Otherwise columns that show equality keep their keys, so that their joins stay at the site.
fn is_rotation(rework: &Rework) -> bool {
    *rework == Rework::default() || rework.site.is_some() || rework.protection.is_some()
}

/// The table as it will be, with notes on its design.
async fn reworked(
    session: &Arc<Session>,
    table: &Table,
    rework: &Rework,
) -> Result<(TableFacts, Vec<String>), Failure> {
    let Rework { policy, site, protection, planning } = rework.clone();
    let (client, mut facts) = (&session.client, table.facts.clone());
    (facts.policy, facts.site, facts.protection) =
        (policy.unwrap_or(facts.policy), site.unwrap_or(facts.site), protection.unwrap_or(facts.protection));
    // A table that comes from another protection is designed for the workspace's queries.
    let planning = planning.or(facts.design.is_none().then(Planning::default));
    let keys = if is_rotation(rework) || client.unfinished(table)?.is_some_and(|work| work.must_rotate) {
        Keys::Fresh
    } else {
        Keys::Kept
    };
    let designed = crate::design::design(session, &client.tables()?, vec![facts.clone()], planning.as_ref(), keys)
        .await?
        .pop()
        .flatten();
    let (design, notes) = designed.map(|designed| (designed.design, designed.notes)).unzip();
    Ok((TableFacts { design, ..facts }, notes.unwrap_or_default()))
}

/// The table's columns that have a key in common with a column of another of this workspace's tables.
fn partners(client: &Client, table: &Table) -> Result<Vec<(usize, Table, usize)>, Failure> {
    let Some(designer) = client.protector(table.facts.protection)?.designer() else { return Ok(Vec::new()) };
    let others = client.tables()?.into_iter().filter(|other| other.facts.id != table.facts.id && other.owner.is_none());
    let common = |other: Table| {
        designer
            .common_keys(&table.facts, &other.facts)
            .into_iter()
            .map(move |(own, theirs)| (own, other.clone(), theirs))
    };
    Ok(others.flat_map(common).collect())
}

async fn encrypt_again(
    session: &Arc<Session>,
    change: &mut Change,
    table: &Table,
    rework: &Rework,
    designed: Option<Designed>,
    job: &Arc<Job>,
) -> Result<(Reworking, Vec<String>), Failure> {
    let (design, notes) = match designed {
        Some(Designed { design, notes }) => (Some(design), notes),
        None => reworked(session, table, rework).await.map(|(facts, notes)| (facts.design, notes))?,
    };
    let (mut draft, mut work) = change.begin_rework(table, rework.clone(), design).await?;
    job.begin(format!("Encrypting {} again", draft.name));
    job.begin_pass(table.bytes());
    let (done, left): (Vec<_>, Vec<_>) = (table.manifest.segments.iter().cloned())
        .partition(|segment| work.done.iter().any(|(source, _)| *source == segment.id));
    job.bytes.advance(done.iter().map(|segment| segment.bytes).sum())?;
    for sources in grouped(&left, run_rows(session.client.protector(draft.protection)?, &table.facts, &draft.policy)) {
        let made = recast(change, table, sources, &mut draft, &|bytes| Ok(job.bytes.advance(bytes)?)).await?;
        change.save_rework(&mut work, sources, made)?;
    }
    let made_of = |segment: &SegmentEntry| work.done.iter().find(|(source, _)| *source == segment.id);
    draft.segments = table.manifest.segments.iter().filter_map(made_of).flat_map(|(_, made)| made.clone()).collect();
    change.put(draft.clone());
    if rework.policy.is_none() {
        return Ok((work, notes));
    }
    job.begin("Checking keys");
    let subject = Subject { added: draft.segments.clone(), draft, has_lost_rows: true, survey: None };
    Ok((work, [notes, Check::of(change).all(&subject).await?].concat()))
}

/// A key that is rotated away leaves every table that had it, so that their joins stay at the site and nobody keeps it.
pub(crate) async fn rework(
    session: &Arc<Session>,
    change: Change,
    table: &str,
    rework: Rework,
    job: &Arc<Job>,
) -> Result<Summary, Failure> {
    let (client, own) = (&session.client, table_named(&change.before, table)?);
    let is_rotated = normalized(client, own, rework.clone())? == Rework::default()
        || client.unfinished(own)?.is_some_and(|work| work.must_rotate);
    let mut partners: Vec<_> =
        partners(client, own)?.into_iter().filter(|_| is_rotated).map(|(_, other, _)| other).collect();
    partners.dedup_by_key(|other| other.facts.id);
    let mut summary = rework_one(session, change, table, rework, None, job).await?;
    for other in partners {
        let (name, planning) =
            (&other.facts.name, Some(Planning { workload: Some(String::new()), ..Planning::default() }));
        let wanted = client.unfinished(&other)?.map_or(Rework { planning, ..Rework::default() }, |work| work.rework);
        let followed = async {
            let change = job.take_turn(client).await?;
            // What has been done so far is under the old key.
            change.abandon_rework(&other).await?;
            rework_one(session, change, name, wanted, None, job).await
        };
        summary.warnings.extend(followed.await.err().map(|failure| {
            format!("Table {name} still has the old key. Rotate it (`hadal table rotate {name}`). {failure}")
        }));
    }
    Ok(summary)
}

/// `designed` is for a table that was designed together with others.
pub(crate) async fn rework_one(
    session: &Arc<Session>,
    mut change: Change,
    table: &str,
    rework: Rework,
    designed: Option<Designed>,
    job: &Arc<Job>,
) -> Result<Summary, Failure> {
    let (client, table) = (Arc::clone(change.client()), table_named(&change.before, table)?.clone());
    let (rework, history) = (normalized(&client, &table, rework)?, History::of(&client, &table)?);
    let (changes, mut warnings, seen) =
        (changes(&table, &rework, DONE), warnings(&client, &table, &history, &rework)?, seen(&client, &history)?);
    let outcome = job.unless_cancelled(encrypt_again(session, &mut change, &table, &rework, designed, job)).await;
    let (work, unchecked) = match change.undo_if_failed(outcome).await {
        Ok(done) => done,
        // The rows do not fit the policy, so going on would only fail again.
        Err(failure) if failure.kind == FailureKind::Policy => {
            return change.abandon_rework(&table).await.map_err(Into::into).and(Err(failure));
        }
        Err(failure) if client.unfinished(&table)?.is_some() => {
            return Err(Failure::new(
                failure.kind,
                format!(
                    "{failure} The work so far is kept: resume it, or abandon it (`hadal table resume`, `hadal table abandon`)"
                ),
            ));
        }
        Err(failure) => return Err(failure),
    };
    let event = Event::new(EventKind::Table, changes.join(" "), [table.logged.clone()]).at(&work.site);
    let untold = change.commit(|catalog| {
        // What was kept under the old policy may say less of its columns than the new one does.
        rework.policy.iter().try_for_each(|_| catalog.forget_results_of(&table.facts.name))?;
        catalog.remove::<Reworking>(&work.name()).and_then(|()| catalog.log(event))
    });
    warnings.extend(unchecked.into_iter().chain(untold.await?));
    let done = format!("Table {} is encrypted again, at site {}.", table.facts.name, work.site);
    Ok(Summary { done, notes: [changes, seen, vec![OLD_COPIES.to_owned()]].concat(), warnings })
}

impl Engine {
    pub async fn preview_rework(&self, table: String, rework: Rework) -> Result<ReworkPreview, Failure> {
        let client = &self.session()?.client;
        let table = client.table(&table)?;
        let rework = normalized(client, &table, rework)?;
        let (facts, notes) = reworked(&self.session()?, &table, &rework).await?;
        preview(client, &table, rework, &facts, notes)
    }

    pub async fn start_rework(&self, table: String, rework: Rework) -> Result<String, Failure> {
        let session = self.session()?;
        let own = Arc::clone(&session);
        Ok(session.start_job(|job| async move {
            Ok(self::rework(&own, job.take_turn(&own.client).await?, &table, rework, &job).await?.into())
        }))
    }

    pub async fn abandon_rework(&self, table: String) -> Result<(), Failure> {
        let change = turn_now(&self.session()?.client)?;
        Ok(change.abandon_rework(table_named(&change.before, &table)?).await?)
    }
}
