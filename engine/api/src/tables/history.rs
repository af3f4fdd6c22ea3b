//! A table's past: its record of disclosures and its part of the log, with those of earlier tables of its name.

use std::collections::HashSet;

use hadal_client::{Client, Draft, LOCAL, Table};
use hadal_plan::{TableId, same_name};
use hadal_workspace::{Disclosed, Restored};

use super::logged::Logged;
use crate::Failure;

/// The record and the log, of one table or of several together.
pub(super) struct Account {
    pub(super) disclosed: Disclosed,
    pub(super) logged: Logged,
}

pub(crate) struct History {
    pub(super) own: Account,
    /// Of the tables that had one of its names and are gone: dropped ones, and imports that failed.
    pub(super) earlier: Account,
    pub(super) restored: Option<Restored>,
}

fn undisclosed(table: TableId) -> Disclosed {
    Disclosed { table, name: String::new(), since: None, sites: Vec::new() }
}

impl History {
    pub(crate) fn of(client: &Client, table: &Table) -> Result<Self, Failure> {
        let mut history = Self::around(client, client.disclosed(table)?, &table.facts.name)?;
        history.own.logged.was_shared |= !table.manifest.readers.is_empty();
        Ok(history)
    }

    /// Of a table that is about to be created.
    pub(crate) fn of_new(client: &Client, draft: &Draft) -> Result<Self, Failure> {
        Self::around(client, undisclosed(draft.logged().id), &draft.name)
    }

    fn around(client: &Client, disclosed: Disclosed, name: &String) -> Result<Self, Failure> {
        let (workspace, id, present) = (client.workspace(), disclosed.table, client.tables()?);
        let (records, restored) =
            workspace.read(|catalog| Ok((catalog.all::<Disclosed>()?, catalog.get::<Restored>("")?)))?;
        let entries = workspace.entries(u64::MAX, usize::MAX, |_| true)?;
        let logged = entries.iter().flat_map(|entry| &entry.event.tables).map(|own| (own.id, &own.name));
        let recorded = records.iter().map(|own| (own.table, &own.name));
        let named = HashSet::<_>::from_iter(logged.chain(recorded).chain([(id, name)]));
        let names = Vec::from_iter(named.iter().filter(|(own, _)| *own == id).map(|(_, name)| *name));
        let alike = named.iter().filter(|(_, name)| names.iter().any(|own| same_name(own, name))).map(|(id, _)| *id);
        let gone =
            Vec::from_iter(alike.filter(|other| *other != id && present.iter().all(|own| own.facts.id != *other)));

        let account =
            |disclosed, tables: &[_]| Account { disclosed, logged: Logged::of(&entries, tables, restored.is_some()) };
        let (own, mut earlier) = (account(disclosed, &[id]), account(undisclosed(id), &gone));
        let sites = records.iter().filter(|own| gone.contains(&own.table)).flat_map(|own| &own.sites);
        sites.filter(|own| own.site != LOCAL).for_each(|own| earlier.disclosed.add(own.clone()));
        earlier.logged.releases.remove(LOCAL);
        Ok(Self { own, earlier, restored })
    }
}
