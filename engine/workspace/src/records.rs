//! What the catalog holds. These are stored formats: a new field needs a default.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use hadal_attest::SitePolicy;
use hadal_builder::Question;
use hadal_crypto::{Digest, PublicIdentity, Sealed};
use hadal_plan::{Design, Planning, Profile, Protection, SegmentId, TableId, TablePolicy, Trust, same_name};
use hadal_privacy::Budget;
use hadal_protocol::{SegmentEntry, SignedManifest, WorkerUrl};
use hadal_report::{CardResult, Chart, Report, SavedQuery};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::catalog::record;
use crate::{Record, Transaction, WorkspaceError};

pub fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SiteRecord {
    pub name: String,
    pub workers: Vec<WorkerUrl>,
    pub policy: SitePolicy,
    pub attestation: Option<Attestation>,
    /// The site whose enclave may be given keys, to re-encrypt for this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reencryptor: Option<String>,
    /// Its workers have one storage, and divide each query among them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_pool: bool,
    /// That of a pool, as it was first found. A worker with another is then known even while the rest are away.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub storage: Option<String>,
}

impl SiteRecord {
    /// Into how many parts its tables are split.
    pub fn parties(&self) -> usize {
        if self.is_pool { 1 } else { self.workers.len() }
    }
}

/// Which of three parties a worker is, for good: mending a segment in another order would give it a second part.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seat {
    pub worker: PublicIdentity,
    pub party: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Attestation {
    /// Milliseconds since 1970.
    pub at: u64,
    pub trust: Trust,
    pub measurement: Option<String>,
    pub tcb_status: Option<String>,
    pub advisories: Vec<String>,
    /// Why the last attempt failed, if it did.
    pub refusal: Option<String>,
    /// The addresses of a pool's workers that did not answer.
    #[serde(default)]
    pub absent: Vec<String>,
}

/// The current version of a table. This, and not what a site holds, says what the table is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TableRecord {
    pub name: String,
    pub site: String,
    /// The workspace that shared it with this one.
    pub owner: Option<PublicIdentity>,
    pub manifest: SignedManifest,
    pub updated_at: u64,
}

/// Something that a site must still be told about a change that has been committed here.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Errand {
    pub site: String,
    pub chore: Chore,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Chore {
    Publish(SignedManifest),
    Remove(SignedManifest),
    Discard {
        table: TableId,
        segments: Vec<SegmentId>,
    },
    /// A worker of a pool was away when these were discarded, and may have them in its cache.
    Forget {
        table: TableId,
        segments: Vec<SegmentId>,
    },
}

/// A segment that may have reached a site, and that no table lists yet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sent {
    pub site: String,
    pub table: TableId,
    pub segment: SegmentId,
}

/// What is to be different. Whatever is null stays. A table is always encrypted again under new keys, so with all null this rotates its keys.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Rework {
    pub policy: Option<TablePolicy>,
    pub site: Option<String>,
    pub protection: Option<Protection>,
    /// Adds the schemes that a workload needs to those that the table has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub planning: Option<Planning>,
}

/// A rework that has begun.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reworking {
    pub table: TableId,
    pub rework: Rework,
    /// Where the new segments are.
    pub site: String,
    /// The new table key, wrapped under the master key.
    pub key: Sealed,
    #[serde(default)]
    pub design: Option<Arc<Design>>,
    /// Somebody who knew the table's keys has been shut out, so none may be kept.
    #[serde(default)]
    pub must_rotate: bool,
    /// Each old segment that is done, and what it has become.
    pub done: Vec<(SegmentId, Vec<SegmentEntry>)>,
}

/// This workspace was made from a backup.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Restored {
    pub as_of: u64,
}

/// A table with none allows no private padding.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BudgetRecord {
    pub table: TableId,
    pub budget: Budget,
}

/// A file whose rows went into a table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ImportedFile {
    pub table: TableId,
    pub fingerprint: String,
    pub at: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Colleague {
    pub identity: String,
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Preferences {
    /// 0 is never.
    pub idle_minutes: u32,
}

impl Default for Preferences {
    fn default() -> Self {
        Self { idle_minutes: 30 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct HistoryEntry {
    pub id: String,
    pub sql: String,
    pub parameters: BTreeMap<String, String>,
    pub at: u64,
    pub elapsed_ms: u64,
    pub rows: Option<u64>,
    pub error: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct Tab {
    pub id: String,
    pub title: String,
    pub sql: String,
    pub parameters: BTreeMap<String, String>,
    /// Makes it a builder's tab.
    #[serde(default)]
    pub question: Option<Question>,
    /// The chart that was chosen for its result.
    #[serde(default)]
    pub chart: Option<Chart>,
    /// The id of the saved query that it edits.
    #[serde(default)]
    pub saved: Option<String>,
    /// Makes it the tab of the report with this id.
    #[serde(default)]
    pub report: Option<String>,
}

/// The app's open tabs.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct Desk {
    pub tabs: Vec<Tab>,
    pub active: Option<String>,
}

/// A saved query as it was before each save, the latest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct QueryVersions {
    pub id: String,
    pub versions: Vec<SavedQuery>,
}

/// What a card last showed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastResult {
    pub report: String,
    pub card: String,
    /// Of all that decided it, but for the tables' rows.
    pub fingerprint: Digest,
    /// The report's values for that run.
    pub parameters: BTreeMap<String, String>,
    pub result: CardResult,
}

impl LastResult {
    pub fn name_of(report: &str, card: &str) -> String {
        format!("{report}/{card}")
    }
}

impl Transaction<'_> {
    pub fn forget_results_of(&self, table: &str) -> Result<(), WorkspaceError> {
        let is_from = |last: &&LastResult| {
            last.result
                .receipt
                .open()
                .is_ok_and(|receipt| receipt.tables.iter().any(|read| same_name(&read.name, table)))
        };
        self.all::<LastResult>()?.iter().filter(is_from).try_for_each(|last| self.remove::<LastResult>(&last.name()))
    }

    /// A backup cannot know what has been spent since it was made.
    pub(crate) fn mark_restored(&self, as_of: u64) -> Result<(), WorkspaceError> {
        for record in self.all::<BudgetRecord>()? {
            self.put(&BudgetRecord { budget: record.budget.restored(), ..record })?;
        }
        self.put(&Restored { as_of })
    }

    pub fn forget_files_of(&self, table: TableId) -> Result<(), WorkspaceError> {
        let files = self.all::<ImportedFile>()?;
        files.iter().filter(|file| file.table == table).try_for_each(|file| self.remove::<ImportedFile>(&file.name()))
    }
}

record!(SiteRecord, "site", |site| site.name.clone());
record!(Seat, "seat", |seat| seat.worker.to_string());
record!(TableRecord, "table", |table| table.name.clone());
record!(HistoryEntry, "history", |entry| entry.id.clone());
record!(SavedQuery, "query", |saved| saved.id.clone());
record!(QueryVersions, "query versions", |versions| versions.id.clone());
record!(Report, "report", |report| report.id.clone());
record!(LastResult, "result", |last| LastResult::name_of(&last.report, &last.card));
record!(Desk, "desk", |_| String::new());
record!(Preferences, "preferences", |_| String::new());
record!(Profile, "profile", |_| String::new());
record!(Restored, "restored", |_| String::new());
record!(BudgetRecord, "budget", |record| record.table.to_string());
record!(Colleague, "colleague", |colleague| colleague.identity.clone());
record!(ImportedFile, "file", |file| format!("{}/{}", file.table, file.fingerprint));
record!(Sent, "sent", |sent| sent.segment.to_string());
record!(Reworking, "rework", |work| work.table.to_string());
record!(Errand, "errand", |errand| match &errand.chore {
    Chore::Publish(manifest) => hex::encode(manifest.digest().0),
    Chore::Remove(manifest) => format!("remove {}", hex::encode(manifest.digest().0)),
    Chore::Forget { segments, .. } =>
        format!("forget {}", segments.iter().map(SegmentId::to_string).collect::<String>()),
    Chore::Discard { segments, .. } =>
        format!("discard {}", segments.iter().map(SegmentId::to_string).collect::<String>()),
});
