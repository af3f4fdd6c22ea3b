//! What sites have learned of a table so far: from its record of disclosures, and from the log.

use std::collections::BTreeMap;

use hadal_client::{Client, LOCAL, SIMULATED, Table};
use hadal_plan::counted;
use hadal_workspace::{DisclosedFact, DisclosedTo, Event, EventKind, Through};
use serde::Serialize;
use ts_rs::TS;

use super::review::document;
use crate::export::deliver;
use crate::failure::blocking;
use crate::time::day;
use crate::{Engine, Failure};

#[derive(Clone, Debug, Serialize, TS)]
pub struct Learned {
    pub table: String,
    /// What it rests on, and what it leaves out.
    pub notes: Vec<String>,
    /// The present one first.
    pub sites: Vec<SiteLearned>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SiteLearned {
    pub title: String,
    /// It holds the table now.
    pub is_present: bool,
    /// What the site was, and which keys it was sent.
    pub lines: Vec<String>,
    /// Only those that have facts.
    pub parts: Vec<LearnedPart>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct LearnedPart {
    pub title: &'static str,
    pub facts: Vec<DisclosedFact>,
}

/// What the log has of one table.
#[derive(Default)]
struct Logged {
    /// By site: how often it was sent keys, and how many of those went into a simulated enclave.
    releases: BTreeMap<String, (usize, usize)>,
    queries: Vec<u64>,
    exports: usize,
    was_shared: bool,
}

impl Logged {
    fn of(client: &Client, table: &Table) -> Result<Self, Failure> {
        let is_about = |event: &Event| event.tables.iter().any(|own| own.id == table.facts.id);
        let mut all = Self { was_shared: !table.manifest.readers.is_empty(), ..Self::default() };
        for entry in client.workspace().entries(u64::MAX, usize::MAX, is_about)? {
            match (entry.event.kind, entry.event.place) {
                (EventKind::Keys, Some(site)) => {
                    let (count, simulated) = all.releases.entry(site).or_default();
                    (*count, *simulated) = (*count + 1, *simulated + usize::from(entry.event.text.contains(SIMULATED)));
                }
                (EventKind::Query, _) => all.queries.push(entry.at),
                (EventKind::Export, _) => all.exports += 1,
                (EventKind::Share, _) => all.was_shared = true,
                _ => {}
            }
        }
        Ok(all)
    }

    fn keys_at(&self, site: &str) -> String {
        match self.releases.get(site).copied().unwrap_or_default() {
            (0, _) => "By the log, this workspace has never sent it the table's keys.".to_owned(),
            (all, _) if site == LOCAL => format!("By the log, it was sent the table's keys {}.", counted(all, "time")),
            (all, 0) => format!(
                "By the log, it was sent the table's keys {}, always into an attested enclave.",
                counted(all, "time")
            ),
            (all, simulated) => format!(
                "By the log, it was sent the table's keys {}, {simulated} of them into a simulated enclave. Its administrator may have read all that the table held then, and new keys cannot undo that.",
                counted(all, "time")
            ),
        }
    }

    fn colleagues(&self) -> Option<String> {
        self.was_shared.then(|| {
            "Colleagues' queries may have shown more, and sent keys too, which is not counted here.".to_owned()
        })
    }
}

fn holds(own: &DisclosedTo, table: &Table) -> bool {
    (&own.site, own.protection, &own.reencrypts_for) == (&table.facts.site, table.facts.protection, &None)
}

/// A query that shows of a column just what its storage does has added nothing.
fn facts(own: &DisclosedTo, through: Through) -> Vec<DisclosedFact> {
    let is_stored = |text: &String, column: &String| {
        own.facts
            .iter()
            .any(|own| own.through == Through::Storage && own.text.contains(text) && own.columns.contains(column))
    };
    let news = |fact: &DisclosedFact| {
        let mut columns = fact.columns.clone();
        columns.retain(|column| through != Through::Queries || !is_stored(&fact.text, column));
        (columns.is_empty() == fact.columns.is_empty()).then(|| DisclosedFact { columns, ..fact.clone() })
    };
    own.facts.iter().filter(|fact| fact.through == through).filter_map(news).collect()
}

fn site_learned(own: &DisclosedTo, table: &Table, logged: &Logged) -> SiteLearned {
    let role = own
        .reencrypts_for
        .as_ref()
        .map_or(format!("protection {}", own.protection), |site| format!("re-encrypting for {site}"));
    let at = (!own.addresses.is_empty() && own.site != LOCAL)
        .then(|| format!("Its workers have been at {}.", own.addresses.join(", ")));
    let trust = facts(own, Through::Trust);
    let dated = |own: &DisclosedFact| {
        if trust.len() > 1 { format!("As of {}: {}", day(own.since), own.text) } else { own.text.clone() }
    };
    let parts = [
        (Through::Storage, "From storing it"),
        (Through::Queries, "From queries"),
        (Through::Use, "How queries used its columns"),
    ];
    let parts = parts.map(|(through, title)| LearnedPart { title, facts: facts(own, through) });
    SiteLearned {
        title: format!("Site {}, {role}", own.site),
        is_present: holds(own, table),
        lines: trust.iter().map(dated).chain(at).chain([logged.keys_at(&own.site)]).collect(),
        parts: parts.into_iter().filter(|part| !part.facts.is_empty()).collect(),
    }
}

fn learned(client: &Client, table: &Table) -> Result<Learned, Failure> {
    let (disclosed, logged) = (client.disclosed(table)?, Logged::of(client, table)?);
    let queries = match logged.queries.len() {
        0 => "queries (none so far)".to_owned(),
        1 => "1 query".to_owned(),
        count => format!("{count} queries"),
    };
    let mut notes = vec![format!(
        "This adds up the disclosures of the table's storage, of this workspace's {queries} on it, and of its imports and edits. A site may keep all that it has seen."
    )];
    let unrecorded = logged.releases.keys().filter(|site| disclosed.sites.iter().all(|own| own.site != **site));
    notes.extend(disclosed.since.map(|since| {
        format!(
            "This record began on {}. Earlier queries, and earlier sites and protections, are not in it.",
            day(since)
        )
    }));
    notes.extend(unrecorded.map(|site| format!("Site {site} is not in it. {}", logged.keys_at(site))));
    notes.extend(table.owner.map(|_| {
        "The table is shared with you. Its owner's queries, and other colleagues', are not counted.".to_owned()
    }));
    notes.extend(logged.colleagues().filter(|_| table.owner.is_none()));
    let spent = client.budget(table)?.map(|budget| budget.spent()).filter(|spent| spent.epsilon > 0);
    notes.extend(
        spent.map(|spent| format!("Noisy sizes count as having shown {spent}, since its budget was last reset.")),
    );
    notes.extend((logged.exports > 0).then(|| {
        format!(
            "The log has {} from it, counting any to a collaboration. What was exported is not counted here.",
            counted(logged.exports, "export")
        )
    }));
    let mut sites = Vec::from_iter(disclosed.sites.iter().map(|own| site_learned(own, table, &logged)));
    sites.sort_by_key(|own| !own.is_present);
    Ok(Learned { table: table.facts.name.clone(), notes, sites })
}

/// In short, for one who is about to move the table or change its keys.
pub(super) fn seen(client: &Client, table: &Table) -> Result<Vec<String>, Failure> {
    let (site, logged) = (&table.facts.site, Logged::of(client, table)?);
    let disclosed = client.disclosed(table)?;
    if disclosed.sites.iter().all(|own| own.site == LOCAL) && logged.releases.keys().all(|site| site == LOCAL) {
        return Ok(vec!["Until now the table has been on this computer, where no server saw it.".to_owned()]);
    }
    let always = client.protector(table.facts.protection)?.leakage().always().join(" ");
    let mut seen = vec![
        format!("Site {site} has held the encrypted table, and may have kept copies."),
        format!("From the table and each query on it, it has learned this. {always}"),
        logged.keys_at(site),
    ];
    for (other, (_, simulated)) in logged.releases.iter().filter(|(other, _)| *other != site && *other != LOCAL) {
        seen.push(match simulated {
            0 => format!("Site {other} was sent some of its keys, into an attested enclave."),
            _ => format!("Site {other} was sent some of its keys, into a simulated enclave. Its administrator may have read those columns, whatever is said of them below, and new keys cannot undo that. The log names them."),
        });
    }
    seen.extend(logged.colleagues());
    let present = disclosed.sites.iter().filter(|own| holds(own, table));
    let columns =
        present.flat_map(|own| [Through::Storage, Through::Queries].map(|through| facts(own, through))).flatten();
    seen.extend(
        columns.filter(|own| !own.columns.is_empty()).map(|own| format!("Of {}: {}", own.columns.join(", "), own.text)),
    );
    Ok(seen)
}

impl Engine {
    /// Contacts no site.
    pub async fn learned(&self, table: String) -> Result<Learned, Failure> {
        let session = self.session()?;
        blocking(move || learned(&session.client, &session.client.table(&table)?)).await
    }

    pub async fn export_learned(&self, table: String, path: Option<String>) -> Result<Vec<u8>, Failure> {
        let (client, own) = (&self.session()?.client, self.learned(table.clone()).await?);
        let page = document(&own, &client.table(&table)?.facts.policy, client.workspace().identity().public());
        self.note_export(None, &format!("what sites have learned of {}", own.table), [], path.as_ref())?;
        blocking(move || deliver(path, |output| output.write_all(page.as_bytes()))).await
    }
}
