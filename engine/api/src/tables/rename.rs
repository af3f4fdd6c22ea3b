//! Renaming a table, and all that names it.

use hadal_builder::{Query, Source, quoted};
use hadal_client::{shelve, table_named};
use hadal_plan::same_name;
use hadal_planner::with_table_renamed;
use hadal_report::{Report, SavedQuery};
use hadal_workspace::{Desk, Event, EventKind, Transaction, WorkspaceError, now_ms};

use super::{check_name, turn_now};
use crate::{Engine, Failure, Summary};

struct Renaming<'a> {
    from: &'a str,
    to: &'a str,
}

impl Renaming<'_> {
    fn sql(&self, sql: &mut String) {
        if let Some(renamed) = with_table_renamed(sql, self.from, &quoted(self.to)) {
            *sql = renamed;
        }
    }

    /// In `table.column`.
    fn column(&self, name: &mut String) {
        if let Some((_, column)) = name.split_once('.').filter(|(table, _)| same_name(table, self.from)) {
            *name = format!("{}.{column}", self.to);
        }
    }

    fn sources(&self, sources: Vec<&mut Source>) {
        for source in sources {
            match source {
                Source::Table { name } if same_name(name, self.from) => self.to.clone_into(name),
                Source::Sql { sql } => self.sql(sql),
                _ => {}
            }
        }
    }

    /// Returns the names of the saved queries that changed.
    fn catalog(&self, catalog: &Transaction) -> Result<Vec<String>, WorkspaceError> {
        let mut changed = Vec::new();
        for before in catalog.all::<SavedQuery>()? {
            let mut saved = before.clone();
            match &mut saved.query {
                Query::Sql { sql } => self.sql(sql),
                Query::Steps { question } => self.sources(question.sources_mut()),
                Query::Unreadable { .. } => {}
            }
            if saved != before {
                changed.push(saved.path());
                catalog.put(&SavedQuery { revision: saved.revision + 1, updated_at: now_ms(), ..saved })?;
            }
        }
        for before in catalog.all::<Report>()? {
            let mut report = before.clone();
            let lists = report.parameters.iter_mut().filter_map(|parameter| parameter.from.as_mut());
            lists
                .chain(report.small_groups.iter_mut().flat_map(|rule| &mut rule.people))
                .for_each(|name| self.column(name));
            if report != before {
                catalog.put(&Report { revision: report.revision + 1, updated_at: now_ms(), ..report })?;
            }
        }
        let mut desk: Desk = catalog.get("")?.unwrap_or_default();
        for tab in &mut desk.tabs {
            self.sql(&mut tab.sql);
            tab.question.iter_mut().for_each(|question| self.sources(question.sources_mut()));
        }
        catalog.put(&desk).map(|()| changed)
    }
}

impl Engine {
    pub async fn rename_table(&self, table: String, name: String) -> Result<Summary, Failure> {
        let mut change = turn_now(&self.session()?.client)?;
        let tables = change.before.clone();
        let table = table_named(&tables, &table)?;
        check_name(&name)?;
        if change.existing(&name).is_some_and(|other| other.facts.id != table.facts.id) {
            return Err(Failure::other(format!("there is already a table {name}. Choose another name")));
        }
        let renaming = Renaming { from: &table.facts.name, to: &name };
        for own in tables.iter().filter(|own| own.owner.is_none()) {
            let mut policy = own.facts.policy.clone();
            policy
                .columns
                .iter_mut()
                .filter_map(|column| column.references.as_mut())
                .for_each(|target| renaming.column(target));
            if policy != own.facts.policy || own.facts.id == table.facts.id {
                let mut draft = change.revise(own).await?;
                draft.policy = policy;
                if own.facts.id == table.facts.id {
                    draft.name.clone_from(&name);
                }
                change.put(draft);
            }
        }
        let (done, mut queries) = (format!("Renamed {} to {name}.", table.facts.name), Vec::new());
        let warnings = change.commit(|catalog| {
            if table.owner.is_some() {
                shelve(catalog, Some(table), table, &name, &table.facts.site)?;
            }
            queries = renaming.catalog(catalog)?;
            catalog.log(Event::new(EventKind::Table, &done, [table.logged.clone()]))
        });
        let warnings = warnings.await?;
        let notes = Vec::from_iter(
            (!queries.is_empty()).then(|| format!("These saved queries now use the new name: {}.", queries.join(", "))),
        );
        Ok(Summary { done, notes, warnings })
    }
}
