//! A report's definition, out to a file and in from one.

use std::collections::HashMap;

use hadal_builder::Query;
use hadal_plan::same_name;
use hadal_report::{CardContent, Definition, Report, SavedQuery, read_definition, write_definition};
use hadal_workspace::Transaction;

use super::{saved, store};
use crate::engine::fresh_id;
use crate::export::deliver;
use crate::failure::blocking;
use crate::{Engine, Failure, FailureKind};

impl Engine {
    pub async fn export_definition(&self, report: String, path: Option<String>) -> Result<Vec<u8>, Failure> {
        self.allow_output(path.as_ref())?;
        let (report, mut unused) = (self.report(&report)?, self.saved_queries().await?);
        let (mut wanted, mut queries) = (report.saved(), Vec::new());
        // A part from a later version still names its queries by their paths.
        let named_in = |raw: &str, among: &[SavedQuery]| {
            Vec::from_iter(
                among
                    .iter()
                    .filter(|saved| raw.contains(&format!("\"{}\"", saved.path())))
                    .map(|saved| saved.id.clone()),
            )
        };
        for card in &report.cards {
            if let CardContent::Unreadable { raw } = &card.content {
                wanted.extend(named_in(raw, &unused));
            }
        }
        while let Some(id) = wanted.pop() {
            let Some(saved) = unused.extract_if(.., |saved| saved.id == id).next() else { continue };
            wanted.extend(if let Query::Unreadable { raw } = &saved.query {
                named_in(raw, &unused)
            } else {
                saved.query.saved()
            });
            queries.push(saved);
        }
        let text = write_definition(&Definition { report, queries }).map_err(Failure::other)?;
        blocking(move || deliver(path, |output| output.write_all(text.as_bytes()))).await
    }

    pub async fn import_definition(&self, text: String, replace: bool) -> Result<Report, Failure> {
        let Definition { mut report, queries } =
            read_definition(&text).map_err(|fault| Failure::new(FailureKind::File, fault))?;
        self.transact(move |catalog| {
            report.id =
                match catalog.all::<Report>()?.into_iter().find(|stored| same_name(&stored.name, report.name.trim())) {
                    Some(stored) if replace => stored.id,
                    Some(stored) => {
                        return Err(Failure::other(format!(
                            "there is already a report {}. Replace it (--replace), or rename one of the two",
                            stored.name
                        )));
                    }
                    None => fresh_id(),
                };
            let ids = import_queries(catalog, queries, replace)?;
            report
                .cards
                .iter_mut()
                .filter_map(|card| card.content.saved_mut())
                .try_for_each(|path| by_id(path, &ids))?;
            store::put(catalog, report)
        })
        .await
    }
}

fn by_id(path: &mut String, ids: &HashMap<String, String>) -> Result<(), Failure> {
    let missing = || {
        Failure::new(
            FailureKind::File,
            format!("the definition uses a query \"{path}\" that it lacks, or that uses itself"),
        )
    };
    *path = ids.get(path).cloned().ok_or_else(missing)?;
    Ok(())
}

/// Returns each one's id by its path in the file. One that differs from the workspace's query of that path becomes its
/// next version if `replace` says so, and otherwise takes another name.
fn import_queries(
    catalog: &Transaction,
    mut waiting: Vec<SavedQuery>,
    replace: bool,
) -> Result<HashMap<String, String>, Failure> {
    let mut ids = HashMap::new();
    while !waiting.is_empty() {
        let is_ready = |saved: &SavedQuery| saved.query.saved().iter().all(|path| ids.contains_key(path));
        let mut saved = waiting.remove(waiting.iter().position(is_ready).unwrap_or(0));
        saved.query.saved_mut().into_iter().try_for_each(|path| by_id(path, &ids))?;
        let (path, name, stored) =
            (std::mem::replace(&mut saved.id, fresh_id()), saved.name.clone(), catalog.all::<SavedQuery>()?);
        for copy in 2.. {
            let Some(own) = stored.iter().find(|own| same_name(&own.path(), &saved.path())) else { break };
            if replace || (&own.query, &own.chart, &own.parameters) == (&saved.query, &saved.chart, &saved.parameters) {
                saved.id = own.id.clone();
                break;
            }
            saved.name = format!("{name} ({copy})");
        }
        ids.insert(path, saved::put(catalog, saved)?.id);
    }
    Ok(ids)
}
