//! What sites have learned of a table so far: from its record of disclosures, and from the log.

use std::collections::HashSet;
use std::path::Path;

use hadal_client::{Client, LOCAL, Table};
use hadal_plan::{ColumnLeak, TableFacts, counted};
use hadal_workspace::{DisclosedFact, DisclosedTo, Through};
use serde::Serialize;
use ts_rs::TS;

use super::history::{Account, History};
use super::logged::{Contributed, Logged};
use super::openings::Openings;
use super::review::document;
use crate::export::deliver;
use crate::failure::blocking;
use crate::time::{day, minute};
use crate::{Engine, Failure, FailureKind};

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

const EARLIER: &str = "an earlier table of this name";

impl History {
    /// What is known to be missing.
    fn gaps(&self) -> Vec<String> {
        let restored = self.restored.as_ref().map(|own| {
            format!(
                "This workspace was restored from the backup of {}. All that happened between that backup and the restore is missing here, as it is for any earlier restore: sites may have been sent rows, queries and keys that this does not show.",
                minute(own.as_of)
            )
        });
        let began = self.own.disclosed.since.map(|since| {
            format!(
                "This record began on {}. Earlier queries, and earlier sites and protections, are not in it.",
                day(since)
            )
        });
        restored.into_iter().chain(began).collect()
    }
}

impl Account {
    /// The sites that were sent keys and of which the record has nothing.
    fn unrecorded(&self) -> impl Iterator<Item = &String> {
        self.logged.releases.keys().filter(|site| self.disclosed.sites.iter().all(|own| own.site != **site))
    }

    fn sections(&self, holds: impl Fn(&DisclosedTo) -> bool) -> Vec<SiteLearned> {
        let sites = self.disclosed.sites.iter().map(|own| site_learned(own, holds(own), &self.logged));
        sites.chain(self.logged.collaborations.iter().map(|(name, own)| collaboration_learned(name, own))).collect()
    }

    /// What servers have seen, in short. `what` is the table.
    fn seen(&self, client: &Client, what: &str) -> Result<Vec<String>, Failure> {
        let held = self.disclosed.sites.iter().filter(|own| own.site != LOCAL && own.reencrypts_for.is_none());
        let mut seen = Vec::new();
        for own in held.clone() {
            let (site, always) = (&own.site, client.protector(own.protection)?.leakage().always().join(" "));
            let keys = self.logged.keys_at(site);
            seen.push(format!("Site {site} has held {what}, and may have kept copies. {keys}"));
            seen.push(format!("From the table and each query on it, site {site} has learned this. {always}"));
        }
        let is_other = |site: &String| site != LOCAL && held.clone().all(|own| own.site != *site);
        for (other, (_, simulated)) in self.logged.releases.iter().filter(|(site, _)| is_other(site)) {
            seen.push(match simulated {
                0 => format!("Site {other} was sent some of its keys, into an attested enclave."),
                _ => format!("Site {other} was sent some of its keys, into a simulated enclave. Its administrator may have read those columns, whatever is said of them below, and new keys cannot undo that. The log names them."),
            });
        }
        for (name, own) in &self.logged.collaborations {
            seen.push(format!("Its rows went to the collaboration {name}. {}", own.given.join(" ")));
        }
        seen.extend(self.logged.colleagues());
        for own in held {
            let columns = [Through::Storage, Through::Queries].into_iter().flat_map(|through| facts(own, through));
            let said =
                |fact: DisclosedFact| format!("Of {}, at site {}: {}", fact.columns.join(", "), own.site, fact.text);
            seen.extend(columns.filter(|fact| !fact.columns.is_empty()).map(said));
        }
        Ok(seen)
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
        let text = ColumnLeak::of_any_query(&fact.text);
        (columns.is_empty() == fact.columns.is_empty()).then(|| DisclosedFact { columns, text, ..fact.clone() })
    };
    own.facts.iter().filter(|fact| fact.through == through).filter_map(news).collect()
}

fn site_learned(own: &DisclosedTo, is_present: bool, logged: &Logged) -> SiteLearned {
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
        is_present,
        lines: trust.iter().map(dated).chain(at).chain([logged.keys_at(&own.site)]).collect(),
        parts: parts.into_iter().filter(|part| !part.facts.is_empty()).collect(),
    }
}

fn collaboration_learned(name: &str, own: &Contributed) -> SiteLearned {
    let asked =
        own.asked.iter().map(|(sql, count)| format!("This workspace asked it {}: {sql}", counted(*count, "time")));
    let rest = format!(
        "These keys and queries are all of this workspace's in the collaboration since the rows went to it, of whichever table. Other members' queries, and what their workers learn in a run, are not counted here: see the agreement and the audit log (hadal collab audit {name})."
    );
    SiteLearned {
        title: format!("Collaboration {name}"),
        is_present: false,
        lines: own.given.iter().cloned().chain(asked).chain([rest]).collect(),
        parts: Vec::new(),
    }
}

fn learned(client: &Client, table: &Table) -> Result<Learned, Failure> {
    let history = History::of(client, table)?;
    let (History { own, earlier, .. }, logged) = (&history, &history.own.logged);
    let queries = match logged.queries {
        0 => "queries on it (none so far)".to_owned(),
        1 => "1 query on it".to_owned(),
        count => format!("{count} queries on it"),
    };
    let mut notes = vec![format!(
        "This adds up the disclosures of the table's storage, of this workspace's {queries}, and of its imports and edits, whose checks show as queries. A site may keep all that it has seen."
    )];
    notes.extend(history.gaps());
    notes.extend(own.unrecorded().map(|site| format!("Site {site} is not in it. {}", logged.keys_at(site))));
    notes.extend(table.owner.map(|_| {
        "The table is shared with you. Its owner's queries, and other colleagues', are not counted.".to_owned()
    }));
    notes.extend(logged.colleagues().filter(|_| table.owner.is_none()));
    let spent = client.budget(table)?.map(|budget| budget.spent()).filter(|spent| spent.epsilon > 0);
    notes.extend(
        spent.map(|spent| format!("Noisy sizes count as having shown {spent}, since its budget was last reset.")),
    );
    notes.extend((logged.printed > 0).then(|| {
        format!(
            "Results from it were printed to this computer's standard output {}. The log cannot tell whether that was a screen, a pipe or a file.",
            counted(logged.printed, "time")
        )
    }));
    notes.extend((logged.exports > 0).then(|| {
        format!("The log has {} from it. What was exported is not counted here.", counted(logged.exports, "export"))
    }));
    let (mut sites, before) = (own.sections(|own| holds(own, table)), earlier.sections(|_| false));
    sites.sort_by_key(|own| !own.is_present);
    // What the present protection hides, its site may have read under another.
    let TableFacts { name, site, protection, policy, .. } = &table.facts;
    let known = Openings::warning(&[Openings::of(client, name, &history, policy)?], client, site, *protection)?;
    sites.iter_mut().filter(|own| own.is_present).for_each(|own| own.lines.extend(known.clone()));
    notes.extend((!before.is_empty()).then(|| {
        format!("It also has what servers learned of {EARLIER}, which was dropped or whose import did not finish. That may have had the same rows.")
    }));
    notes.extend(
        earlier.unrecorded().map(|site| format!("Site {site} had keys of {EARLIER}. {}", earlier.logged.keys_at(site))),
    );
    notes
        .extend(earlier.logged.was_shared.then(|| format!("Colleagues had {EARLIER}. Their queries are not counted.")));
    sites.extend(before.into_iter().map(|own| SiteLearned { title: format!("{}, for {EARLIER}", own.title), ..own }));
    Ok(Learned { table: table.facts.name.clone(), notes, sites })
}

/// In short, for one who is about to move the table or change its keys.
pub(super) fn seen(client: &Client, history: &History) -> Result<Vec<String>, Failure> {
    let earlier = history.earlier.seen(client, "it encrypted")?.into_iter().map(|line| format!("Of {EARLIER}: {line}"));
    let mut seen = [history.gaps(), history.own.seen(client, "the encrypted table")?, earlier.collect()].concat();
    if seen.is_empty() {
        seen.push("Until now the table has been on this computer, where no server saw it.".to_owned());
    }
    let mut said = HashSet::new();
    seen.retain(|line| said.insert(line.clone()));
    Ok(seen)
}

impl Engine {
    /// Contacts no site.
    pub async fn learned(&self, table: String) -> Result<Learned, Failure> {
        let session = self.session()?;
        blocking(move || learned(&session.client, &session.client.table(&table)?)).await
    }

    pub async fn export_learned(&self, table: String, path: Option<String>) -> Result<Vec<u8>, Failure> {
        let extension = path.as_ref().and_then(|path| Path::new(path).extension());
        if extension.is_some_and(|own| !own.eq_ignore_ascii_case("html") && !own.eq_ignore_ascii_case("htm")) {
            return Err(Failure::new(
                FailureKind::File,
                "this page is written only as HTML. Name a file that ends in .html. For a PDF, print that from a browser",
            ));
        }
        let (client, own) = (&self.session()?.client, self.learned(table.clone()).await?);
        let page = document(&own, &client.table(&table)?.facts.policy, client.workspace().identity().public());
        self.note_export(None, &format!("what sites have learned of {}", own.table), [], path.as_ref())?;
        blocking(move || deliver(path, |output| output.write_all(page.as_bytes()))).await
    }
}
