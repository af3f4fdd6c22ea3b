//! Reading the log, and what it says of where a table's rows have gone.

use std::collections::BTreeSet;
use std::sync::Arc;

use hadal_client::{Client, Table};
use hadal_workspace::{Event, EventKind, LogEntry};
use serde::Serialize;
use ts_rs::TS;

use crate::export::deliver;
use crate::failure::blocking;
use crate::{Engine, Failure, Summary};

/// Backups or exports that went to one place. `at` is the latest.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Copies {
    pub kind: EventKind,
    pub place: String,
    pub at: u64,
    pub count: u64,
}

/// Its place is the sites that hold those tables.
pub(crate) fn query_event(text: String, read: &[&Table]) -> Event {
    let sites = Vec::from_iter(BTreeSet::from_iter(read.iter().map(|table| table.facts.site.as_str())));
    let event = Event::new(EventKind::Query, text, read.iter().map(|table| table.logged.clone()));
    if sites.is_empty() { event } else { event.at(sites.join(", ")) }
}

/// The latest first.
pub(crate) fn copies_of(client: &Client, tables: &[&Table]) -> Result<Vec<Copies>, Failure> {
    let is_copy = |event: &Event| {
        matches!(event.kind, EventKind::Backup | EventKind::Export)
            && event.tables.iter().any(|copied| tables.iter().any(|table| table.facts.id == copied.id))
    };
    let mut copies = Vec::<Copies>::new();
    for LogEntry { at, event: Event { kind, place, .. }, .. } in
        client.workspace().entries(u64::MAX, usize::MAX, is_copy)?
    {
        let place = place.unwrap_or_default();
        match copies.iter_mut().find(|known| known.kind == kind && known.place == place) {
            Some(known) => known.count += 1,
            None => copies.push(Copies { kind, place, at, count: 1 }),
        }
    }
    Ok(copies)
}

impl Engine {
    pub async fn log(
        &self,
        before: Option<u64>,
        limit: usize,
        kinds: Vec<EventKind>,
    ) -> Result<Vec<LogEntry>, Failure> {
        let client = Arc::clone(&self.session()?.client);
        let is_wanted = move |event: &Event| kinds.is_empty() || kinds.contains(&event.kind);
        blocking(move || client.workspace().entries(before.unwrap_or(u64::MAX), limit, is_wanted)).await
    }

    pub async fn verify_log(&self, export: Option<String>) -> Result<Summary, Failure> {
        let (client, is_anchored) = (Arc::clone(&self.session()?.client), export.is_some());
        let entries = blocking(move || client.workspace().verify_log(export.as_deref())).await?;
        let note = match is_anchored {
            true => "It begins with just the entries of that export.",
            false => {
                "This does not show a log that was put back to an earlier state, or written again by somebody who has the passphrase. Checking against an export that is kept elsewhere does."
            }
        };
        Ok(Summary {
            notes: vec![note.to_owned()],
            ..Summary::of(format!("The log's {entries} entries form an unbroken chain."))
        })
    }

    pub async fn export_log(&self, path: Option<String>) -> Result<Vec<u8>, Failure> {
        self.note_export(None, "the log", [], path.as_ref())?;
        let client = Arc::clone(&self.session()?.client);
        blocking(move || deliver(path, |output| client.workspace().export_log(output))).await
    }
}
