//! Making a version of a contribution: reading the member's table, holding it to the agreement, sealing it and leaving
//! it with the member's worker.

use std::sync::Arc;

use datafusion::arrow::array::RecordBatch;
use hadal_agreement::{Act, Contribution, Document, Publication, Table};
use hadal_builder::quoted;
use hadal_client::{ClientError, Collaboration};
use hadal_collab::{Sealer, local_name};
use hadal_import::Conformer;
use hadal_plan::{counted, same_name};
use hadal_planner::Parameters;
use hadal_workspace::{Event, EventKind, now_ms};

use super::info::awaited;
use super::letters::announce;
use super::objections::{check_restrictions, source, weakenings};
use super::{event, network, refusal};
use crate::engine::Session;
use crate::failure::blocking;
use crate::inquiry::Inquiry;
use crate::jobs::Job;
use crate::{Engine, Failure, Summary};

/// Plans count on these, so a member that breaks one would only make runs fail, or have rows left out.
async fn check_repeats(inquiry: &Inquiry, table: &Table, own: &Contribution) -> Result<(), Failure> {
    let facts = &inquiry.tables[0].facts;
    let key = Some((table.key.iter().collect(), 1)).filter(|_| !table.key.is_empty());
    let bounded = table.columns.iter().filter_map(|column| Some((vec![&column.name], column.repeats?)));
    for (columns, most) in key.into_iter().chain(bounded).collect::<Vec<(Vec<_>, u64)>>() {
        let sources = Vec::from_iter(columns.iter().map(|name| own.source_of(name)));
        let has_key = facts.policy.primary_key.iter().all(|name| sources.iter().any(|own| same_name(own, name)));
        if has_key && !facts.policy.primary_key.is_empty() {
            continue;
        }
        let (by, first) = (Vec::from_iter(sources.iter().map(|name| quoted(name))).join(", "), quoted(sources[0]));
        let groups = format!(
            "SELECT COUNT(*) AS hadal_rows FROM {} WHERE {first} IS NOT NULL GROUP BY {by}",
            quoted(&facts.name)
        );
        let found = inquiry.counts(&format!("SELECT MAX(hadal_rows) FROM ({groups})")).await?[0];
        if found > most {
            return Err(refusal(format!(
                "{found} rows of your table {} have the same {}, and the agreement allows {most}. Correct the rows, or amend the table's `key` or that column's `repeats`",
                facts.name,
                sources.join(" and ")
            )));
        }
    }
    Ok(())
}

/// Takes up to that many from the rows that are left.
fn next_rows(
    rest: &mut Option<RecordBatch>,
    batches: &mut dyn Iterator<Item = Result<RecordBatch, Failure>>,
    mut count: usize,
) -> Result<Vec<RecordBatch>, Failure> {
    let mut rows = Vec::new();
    while count > 0
        && let Some(batch) = rest.take().map(Ok).or_else(|| batches.next()).transpose()?
    {
        let taken = count.min(batch.num_rows());
        *rest = Some(batch.slice(taken, batch.num_rows() - taken)).filter(|own| own.num_rows() > 0);
        rows.push(batch.slice(0, taken));
        count -= taken;
    }
    Ok(rows)
}

/// It counts for nothing until it is declared.
pub(super) async fn deposit(
    session: &Arc<Session>,
    job: &Job,
    collaboration: &Collaboration,
    document: &Document,
    (table, own): (&Table, &Contribution),
    version: u64,
) -> Result<Publication, Failure> {
    if let Some(network) = &document.terms().network {
        job.begin("Reading your vertex and edges");
        return network::deposit(session, collaboration, (document, network), (document.layout(table, own), version))
            .await;
    }
    let (client, tables) = (&session.client, session.client.tables()?);
    let (source, site) =
        (source(&tables, table, own).map_err(refusal)?, client.own_site(collaboration.member_in(document))?);
    let name = source.facts.name.clone();
    job.begin(format!("Reading {name}"));
    check_repeats(&Inquiry::new(client, vec![source.clone()]), table, own).await?;
    let columns = table
        .columns
        .iter()
        .map(|column| format!("{} AS {}", quoted(own.source_of(&column.name)), quoted(&column.name)));
    let run = session
        .ask(format!("SELECT {} FROM {}", Vec::from_iter(columns).join(", "), quoted(&name)), Parameters::new())
        .await?;
    if run.status().rows > own.rows {
        let (rows, most) = (counted(run.status().rows, "row"), own.rows);
        return Err(refusal(format!(
            "your table {name} has {rows}, and the agreement has room for {most}. Amend the contribution's `rows`"
        )));
    }
    let text = format!("Sealed its rows as {} of the collaboration {}.", table.name, collaboration.record.name);
    let consent =
        client.workspace().consent(Event::new(EventKind::Export, text, [source.logged.clone()]).at(&site.name))?;
    let sealer = Sealer::new(document, table, own, version, |salt| client.workspace().contribution_key(salt, &consent));
    let conformer = Conformer::new(&document.terms().policy(table))?;
    let misfit = move |fault| {
        refusal(format!(
            "your table {name} does not fit the agreement: {fault}. Correct the rows, or amend the column. A person and a key are always required"
        ))
    };
    let batches = run
        .whole_result()?
        .batches()
        .map(move |batch| conformer.conform(&batch.map_err(Failure::other)?).map_err(&misfit));

    job.begin(format!("Encrypting {}", table.name));
    job.begin_pass(sealer.segments as u64);
    let mut state = (sealer, batches, None);
    for _ in 0..state.0.segments {
        let deposits;
        (deposits, state) = blocking(move || {
            let (sealer, batches, rest) = &mut state;
            let rows = next_rows(rest, batches, sealer.segment_rows)?;
            Ok::<_, Failure>((sealer.seal(&rows).map_err(ClientError::from)?, state))
        })
        .await?;
        for deposit in deposits {
            client.deposit(&site, collaboration.record.id, deposit.pin, &deposit.bytes).await?;
        }
        job.bytes.advance(1)?;
    }
    Ok(state.0.publication)
}

async fn publish(session: &Arc<Session>, job: &Job, collaboration: &str, name: &str) -> Result<Summary, Failure> {
    let client = &session.client;
    let collaboration = client.sync_collaboration(&client.collaboration(collaboration)?).await?.0;
    let (local, me, notices) = (&collaboration.record.name, collaboration.me, &collaboration.record.notices);
    let document = collaboration.in_force().filter(|_| !collaboration.has_withdrawn());
    let document = document.ok_or_else(|| {
        refusal(format!("no agreement of {local} is in force for you. Signing one publishes your rows"))
    })?;
    let mut mine = document.terms().contributed_by(collaboration.number_in(document));
    let is_meant = |table: &Table| same_name(&table.name, name) || same_name(&local_name(local, &table.name), name);
    let (table, own) = mine.find(|(table, _)| is_meant(table)).ok_or_else(|| {
        refusal(format!("you contribute to no table {name} of {local}. `hadal collab show {local}` lists them"))
    })?;
    let layout = document.layout(table, own);
    let version = notices.publication(me, layout).map_or(0, |(_, last, _)| last.version) + 1;
    let version = version.max(notices.round(document).0);
    notices.may_publish(document, me, layout, version, now_ms()).map_err(|own| refusal(own.words(document)))?;
    check_restrictions(client, document.terms())?;
    if let Some(reason) = weakenings(client, &client.tables()?, document.terms(), table, own).first() {
        return Err(refusal(format!("the agreement no longer fits your table: {reason}")));
    }
    let publication =
        job.unless_cancelled(deposit(session, job, &collaboration, document, (table, own), version)).await?;
    let done = format!("Published version {version} of your rows of {}.", table.name);
    let collaboration =
        client.declare(collaboration.record.id, vec![Act::Published(publication)], event(local, &done))?;
    let notes = Vec::from_iter(awaited(&collaboration));
    Ok(Summary { done, notes, warnings: announce(client, &collaboration, false).await })
}

impl Engine {
    pub async fn start_publishing(&self, collaboration: String, table: String) -> Result<String, Failure> {
        let session = self.session()?;
        let own = Arc::clone(&session);
        Ok(session.start_job(|job| async move { Ok(publish(&own, &job, &collaboration, &table).await?.into()) }))
    }
}
