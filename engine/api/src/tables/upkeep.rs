//! Merging small segments, collecting leftovers, and reading every segment.

use std::collections::BTreeSet;
use std::sync::Arc;

use hadal_client::{Change, Client, ClientError, Table, table_named};
use hadal_plan::counted;
use hadal_workspace::{Event, EventKind};
use serde::Serialize;
use ts_rs::TS;

use crate::jobs::Job;
use crate::rewrite::{full_rows, merge, small_runs};
use crate::{Engine, Failure, Outcome, Summary};

#[derive(Clone, Debug, Serialize, TS)]
pub struct Damage {
    pub segment: String,
    pub rows: u64,
    pub state: String,
}

/// `failure` says why the table could not be read at all.
#[derive(Clone, Debug, Serialize, TS)]
pub struct TableHealth {
    pub table: String,
    pub site: String,
    pub segments: usize,
    pub damaged: Vec<Damage>,
    pub failure: Option<String>,
}

fn one_or_all(tables: &[Table], name: Option<&String>) -> Result<Vec<Table>, ClientError> {
    name.map_or_else(|| Ok(tables.to_vec()), |name| Ok(vec![table_named(tables, name)?.clone()]))
}

/// Returns what it did, if anything.
async fn merge_small(change: &mut Change, table: &Table, job: &Job) -> Result<Option<String>, Failure> {
    let runs = small_runs(&table.manifest.segments, full_rows(change, &table.next()?)?);
    if runs.is_empty() {
        return Ok(None);
    }
    job.begin(format!("Merging the small segments of {}", table.facts.name));
    job.begin_pass(runs.len() as u64);
    let mut draft = change.revise(table).await?;
    for run in runs.into_iter().rev() {
        merge(change, &mut draft, run).await?;
        job.bytes.advance(1)?;
    }
    let done =
        format!("Table {} had {} segments, and now has {}.", draft.name, table.facts.segments, draft.segments.len());
    change.put(draft);
    Ok(Some(done))
}

/// A site that cannot be reached, or a table that is damaged, does not hold up the others.
async fn tidy(change: &mut Change, name: Option<&String>, job: &Job) -> Result<(Summary, Vec<Event>), Failure> {
    let (tables, mut summary, mut events) =
        (one_or_all(&change.before, name)?, Summary::of("There was nothing to tidy."), Vec::new());
    let sites: BTreeSet<_> = match name {
        Some(_) => {
            tables.iter().map(|table| Ok(table.owned()?.facts.site.clone())).collect::<Result<_, ClientError>>()?
        }
        None => change.client().sites()?.into_iter().map(|site| site.name).collect(),
    };
    for site in sites {
        job.begin(format!("Collecting leftovers at {site}"));
        match change.collect(&site).await {
            Ok(0) => {}
            Ok(count) => {
                summary.notes.push(format!("Removed {} from site {site}.", counted(count, "leftover segment")))
            }
            Err(error) => summary.warnings.push(Failure::from(error).message),
        }
    }
    for table in tables.iter().filter(|table| table.owner.is_none()) {
        match merge_small(change, table, job).await {
            Ok(done) => {
                events.extend(done.as_ref().map(|done| Event::new(EventKind::Table, done, [table.logged.clone()])));
                summary.notes.extend(done);
            }
            Err(failure) if summary.warnings.contains(&failure.message) => {}
            Err(failure) => summary.warnings.push(failure.message),
        }
    }
    if !summary.notes.is_empty() || !summary.warnings.is_empty() {
        summary.done = if summary.warnings.is_empty() { "Tidied." } else { "Tidied what could be reached." }.to_owned();
    }
    Ok((summary, events))
}

async fn damage_in(client: &Client, table: &Table, job: &Job) -> Result<(usize, Vec<Damage>), Failure> {
    client.refresh(table).await?;
    let (table, mut damaged) = (client.table(&table.facts.name)?, Vec::new());
    client.check_latest(&table).await?;
    for segment in &table.manifest.segments {
        match client.rows_of(&table, segment).await {
            Ok(_) => {}
            Err(error) => {
                let state = error.segment_state().ok_or_else(|| error.clone())?;
                let worker = error.place().filter(|place| *place != table.facts.site);
                let state = worker.map_or_else(|| state.to_owned(), |worker| format!("{state} at {worker}"));
                damaged.push(Damage { segment: segment.id.to_string(), rows: segment.rows, state });
            }
        }
        job.bytes.advance(segment.bytes)?;
    }
    // A change may have replaced it meanwhile.
    let now = client.table(&table.facts.name)?.manifest.segments;
    damaged.retain(|damage| now.iter().any(|segment| segment.id.to_string() == damage.segment));
    Ok((table.facts.segments, damaged))
}

impl Engine {
    pub async fn start_tidy(&self, table: Option<String>) -> Result<String, Failure> {
        let session = self.session()?;
        let client = Arc::clone(&session.client);
        Ok(session.start_job(|job| async move {
            let mut change = job.take_turn(&client).await?;
            let outcome = job.unless_cancelled(tidy(&mut change, table.as_ref(), &job)).await;
            let (mut summary, events) = change.undo_if_failed(outcome).await?;
            summary
                .warnings
                .extend(change.commit(|catalog| events.into_iter().try_for_each(|event| catalog.log(event))).await?);
            Ok(summary.into())
        }))
    }

    pub async fn start_verify(&self, table: Option<String>) -> Result<String, Failure> {
        let session = self.session()?;
        let client = Arc::clone(&session.client);
        let tables = one_or_all(&client.tables()?, table.as_ref())?;
        Ok(session.start_job(|job| async move {
            job.begin_pass(tables.iter().map(Table::bytes).sum());
            let mut healths = Vec::new();
            for table in tables {
                job.begin(format!("Reading {}", table.facts.name));
                let outcome = job.unless_cancelled(async { Ok(damage_in(&client, &table, &job).await) }).await?;
                let failure = outcome.as_ref().err().map(|failure| failure.message.clone());
                let (segments, damaged) = outcome.unwrap_or((table.facts.segments, Vec::new()));
                healths.push(TableHealth {
                    table: table.facts.name,
                    site: table.facts.site,
                    segments,
                    damaged,
                    failure,
                });
            }
            Ok(Outcome::Verified { tables: healths })
        }))
    }
}
