//! What the log says of a table: the keys that were sent, its exports, and the collaborations that have its rows.

use std::collections::{BTreeMap, BTreeSet};

use hadal_client::{LOCAL, SIMULATED};
use hadal_plan::{TableId, counted};
use hadal_workspace::{Event, EventKind, LogEntry};

use crate::export::STANDARD_OUTPUT;
use crate::time::day;

#[derive(Default)]
pub(super) struct Logged {
    /// By site: how often it was sent keys, and how many of those went into a simulated enclave.
    pub(super) releases: BTreeMap<String, (usize, usize)>,
    pub(super) queries: usize,
    /// Results that went to standard output, which `exports` leaves out.
    pub(super) printed: usize,
    pub(super) exports: usize,
    pub(super) was_shared: bool,
    /// The workspace came from a backup, so the log has a gap.
    pub(super) has_gap: bool,
    pub(super) collaborations: BTreeMap<String, Contributed>,
}

/// What has happened in a collaboration since the table's rows first went to it.
#[derive(Default)]
pub(super) struct Contributed {
    /// Each sealing of rows and each gift of keys.
    pub(super) given: Vec<String>,
    /// The sites whose simulated enclaves were given keys.
    pub(super) simulated: BTreeSet<String>,
    /// This workspace's queries, and how often it asked each.
    pub(super) asked: BTreeMap<String, usize>,
}

/// The collaboration for which an export sealed rows. Entries cannot be rewritten, so these are their words for good.
fn sealed_for(text: &str) -> Option<&str> {
    let rows = || text.strip_prefix("Sealed its rows as ")?.split_once(" of the collaboration ")?.1.strip_suffix('.');
    rows().or_else(|| Some(text.strip_prefix("Sealed its vertex and edges in ")?.rsplit_once(" for its own")?.0))
}

impl Contributed {
    fn give(&mut self, LogEntry { at, event, .. }: &LogEntry) {
        let mut line = format!("On {}, at site {}: {}", day(*at), event.place.as_deref().unwrap_or(LOCAL), event.text);
        if event.text.contains(SIMULATED) {
            line += " Its administrator may have read those rows.";
            self.simulated.extend(event.place.clone());
        }
        if !self.given.contains(&line) {
            self.given.push(line);
        }
    }

    /// A collaboration's keys and queries are of its own tables, so their entries name none of the workspace's.
    fn follow(&mut self, name: &str, entry: &LogEntry) {
        let Event { kind, text, place, .. } = &entry.event;
        match kind {
            EventKind::Keys if text.contains(&format!(" in {name} to ")) => self.give(entry),
            EventKind::Query if place.as_deref() == Some(name) => *self.asked.entry(text.clone()).or_default() += 1,
            _ => {}
        }
    }
}

impl Logged {
    /// `entries` has the latest first.
    pub(super) fn of(entries: &[LogEntry], tables: &[TableId], has_gap: bool) -> Self {
        let mut all = Self { has_gap, ..Self::default() };
        for entry in entries.iter().rev() {
            if entry.event.tables.is_empty() {
                all.collaborations.iter_mut().for_each(|(name, own)| own.follow(name, entry));
            } else if entry.event.tables.iter().any(|own| tables.contains(&own.id)) {
                all.count(entry);
            }
        }
        all
    }

    fn count(&mut self, entry: &LogEntry) {
        let Event { kind, text, place, .. } = &entry.event;
        match (kind, place.as_deref(), sealed_for(text)) {
            (EventKind::Keys, Some(site), _) => {
                let (count, simulated) = self.releases.entry(site.to_owned()).or_default();
                (*count, *simulated) = (*count + 1, *simulated + usize::from(text.contains(SIMULATED)));
            }
            (EventKind::Query, ..) => self.queries += 1,
            (EventKind::Export, _, Some(name)) => self.collaborations.entry(name.to_owned()).or_default().give(entry),
            (EventKind::Export, Some(STANDARD_OUTPUT), _) if !text.starts_with("Exported the keys") => {
                self.printed += 1
            }
            (EventKind::Export, ..) => self.exports += 1,
            (EventKind::Share, ..) => self.was_shared = true,
            _ => {}
        }
    }

    pub(super) fn keys_at(&self, site: &str) -> String {
        let (all, simulated) = self.releases.get(site).copied().unwrap_or_default();
        let sent = format!("By the log, it was sent the table's keys {}", counted(all, "time"));
        let said = match (all, simulated) {
            (0, _) => "The log has no release of the table's keys to it.".to_owned(),
            _ if site == LOCAL => format!("{sent}."),
            (_, 0) => format!("{sent}, each into an attested enclave."),
            _ => format!(
                "{sent}, {} into a simulated enclave. Its administrator may have read all that the table held then, and new keys cannot undo that.",
                if simulated == all { "each".to_owned() } else { format!("{simulated} of them") }
            ),
        };
        if self.has_gap {
            said + " Any keys that were sent between the backup and the restore are not in the log."
        } else {
            said
        }
    }

    pub(super) fn colleagues(&self) -> Option<String> {
        self.was_shared.then(|| {
            "Colleagues' queries may have shown more, and sent keys too, which is not counted here.".to_owned()
        })
    }
}
