//! The log. Each line holds the digest of the one before, and a record of its own names the last.

use std::io::{self, Write};
use std::marker::PhantomData;

use hadal_crypto::{Digest, PublicIdentity, Signature, Signed};
use hadal_plan::TableId;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Record, Transaction, Workspace, WorkspaceError, now_ms};

const EXPORT_FORMAT: &str = "hadal-log/1";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum EventKind {
    Workspace,
    Import,
    Query,
    Edit,
    Table,
    Export,
    Share,
    Backup,
    Keys,
    Collaboration,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LoggedTable {
    #[ts(type = "string")]
    pub id: TableId,
    pub name: String,
}

/// Nothing can be taken out of the log, so no text in it may hold a value or a query's constant.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Event {
    pub kind: EventKind,
    pub text: String,
    pub tables: Vec<LoggedTable>,
    /// Where an export or a backup went, the site that got keys, or those whose tables a query read.
    pub place: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct LogEntry {
    pub number: u64,
    pub at: u64,
    #[serde(flatten)]
    pub event: Event,
    #[ts(type = "string | null")]
    pub previous: Option<Digest>,
}

/// An entry stays as the text that was hashed.
#[derive(Serialize, Deserialize)]
struct Line {
    number: u64,
    text: String,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Head {
    entries: u64,
    last: Option<Digest>,
}

/// An export's last line.
#[derive(Serialize, Deserialize)]
struct Seal {
    format: String,
    #[serde(flatten)]
    head: Head,
    signer: PublicIdentity,
    signature: Signature,
}

impl Record for Line {
    const KIND: &str = "log";

    fn name(&self) -> String {
        self.number.to_string()
    }
}

impl Record for Head {
    const KIND: &str = "log head";

    fn name(&self) -> String {
        String::new()
    }
}

impl Event {
    pub fn new(kind: EventKind, text: impl ToString, tables: impl IntoIterator<Item = LoggedTable>) -> Self {
        Self { kind, text: text.to_string(), tables: tables.into_iter().collect(), place: None }
    }

    pub fn at(self, place: impl ToString) -> Self {
        Self { place: Some(place.to_string()), ..self }
    }
}

impl Head {
    /// The head after one more line, if that line follows this one.
    fn then(self, text: &str) -> Option<Self> {
        let entry: LogEntry = serde_json::from_str(text).ok()?;
        let next = Self { entries: self.entries + 1, last: Some(Digest::of(text.as_bytes())) };
        (entry.number == next.entries && entry.previous == self.last).then_some(next)
    }

    fn signed_text(self) -> String {
        format!("{} {}", self.entries, self.last.map(|last| last.to_string()).unwrap_or_default())
    }
}

/// Proof that the log says that keys are leaving the workspace, and why.
pub struct Consent<Purpose>(PhantomData<Purpose>);
pub enum ForExport {}
pub enum ForSharing {}
pub enum ForBackup {}
pub enum ForDelegation {}

impl Transaction<'_> {
    pub(crate) fn begin_log(&self) -> Result<(), WorkspaceError> {
        self.put(&Head::default())?;
        self.log(Event::new(EventKind::Workspace, "Made the workspace.", []))
    }

    pub fn log(&self, event: Event) -> Result<(), WorkspaceError> {
        // A log that has lost its head goes on from a link that nothing has, so that the break stays in sight.
        let head = match self.get::<Head>("")? {
            None => Head { entries: self.count::<Line>()?, last: Some(Digest([0; 32])) },
            Some(head) => head,
        };
        let entry = LogEntry { number: head.entries + 1, at: now_ms(), event, previous: head.last };
        let text = serde_json::to_string(&entry).expect("an entry is plain data");
        self.put(&Head { entries: entry.number, last: Some(Digest::of(text.as_bytes())) })?;
        self.put(&Line { number: entry.number, text })
    }

    fn line(&self, number: u64) -> Result<String, WorkspaceError> {
        match self.get::<Line>(&number.to_string()) {
            Ok(Some(line)) => Ok(line.text),
            Ok(None) | Err(WorkspaceError::Damaged(_)) => {
                Err(WorkspaceError::Log(format!("entry {number} is missing or altered")))
            }
            Err(other) => Err(other),
        }
    }

    /// Gives `take` each line from the first, and fails where the chain breaks.
    fn follow(&self, mut take: impl FnMut(Head, &str) -> Result<(), WorkspaceError>) -> Result<Head, WorkspaceError> {
        let broken = |problem: &str| WorkspaceError::Log(problem.to_owned());
        let (stored, mut head) =
            (self.get::<Head>("")?.ok_or_else(|| broken("the record of its end is missing"))?, Head::default());
        while head.entries < stored.entries {
            let (number, text) = (head.entries + 1, self.line(head.entries + 1)?);
            head = head.then(&text).ok_or_else(|| broken(&format!("entry {number} does not follow the one before")))?;
            take(head, &text)?;
        }
        match head == stored && self.count::<Line>()? == head.entries {
            true => Ok(head),
            false => Err(broken("it does not end where it should")),
        }
    }
}

impl Workspace {
    pub fn log(&self, event: Event) -> Result<(), WorkspaceError> {
        self.write(|catalog| catalog.log(event))
    }

    pub fn consent<Purpose>(&self, event: Event) -> Result<Consent<Purpose>, WorkspaceError> {
        self.log(event).map(|()| Consent(PhantomData))
    }

    /// Up to `limit` wanted entries with numbers below `before`, the latest first. Missing ones are for
    /// [`verify_log`](Self::verify_log) to name.
    pub fn entries(
        &self,
        before: u64,
        limit: usize,
        is_wanted: impl Fn(&Event) -> bool,
    ) -> Result<Vec<LogEntry>, WorkspaceError> {
        self.read(|catalog| {
            let count = catalog.get::<Head>("")?.unwrap_or_default().entries;
            let entry = |number| serde_json::from_str::<LogEntry>(&catalog.line(number).ok()?).ok();
            Ok((1..before.min(count + 1))
                .rev()
                .filter_map(entry)
                .filter(|entry| is_wanted(&entry.event))
                .take(limit)
                .collect())
        })
    }

    /// Returns the number of entries. With an export, the log must also begin with just what that holds.
    pub fn verify_log(&self, export: Option<&str>) -> Result<u64, WorkspaceError> {
        let earlier = export.map(verify_export).transpose()?;
        if earlier.as_ref().is_some_and(|seal| seal.signer != self.identity().public()) {
            return Err(WorkspaceError::LogExport("it is signed by another workspace"));
        }
        let mut is_met = earlier.is_none();
        let head = self.read(|catalog| {
            catalog.follow(|head, _| {
                is_met |= earlier.as_ref().is_some_and(|seal| seal.head == head);
                Ok(())
            })
        })?;
        let cut =
            "it no longer begins with the entries of that export. It was cut back, or restored from an older backup";
        if is_met { Ok(head.entries) } else { Err(WorkspaceError::Log(cut.to_owned())) }
    }

    /// An entry on each line, and then a signature over the last.
    pub fn export_log(&self, output: &mut dyn Write) -> io::Result<()> {
        let unwritten = |error| WorkspaceError::Io("the export".into(), error);
        let head = self
            .read(|catalog| catalog.follow(|_, text| writeln!(output, "{text}").map_err(unwritten)))
            .map_err(io::Error::other)?;
        let signature = self.identity().sign(Signed::Log, head.signed_text().as_bytes());
        let seal = Seal { format: EXPORT_FORMAT.to_owned(), head, signer: self.identity().public(), signature };
        writeln!(output, "{}", serde_json::to_string(&seal)?)
    }
}

fn verify_export(export: &str) -> Result<Seal, WorkspaceError> {
    let mut lines = export.lines();
    let seal = lines
        .next_back()
        .and_then(|last| serde_json::from_str::<Seal>(last).ok())
        .filter(|seal| seal.format == EXPORT_FORMAT);
    let seal = seal.ok_or(WorkspaceError::LogExport("it does not end with a seal that this version reads"))?;
    let is_signed = seal.signer.verify(Signed::Log, seal.head.signed_text().as_bytes(), &seal.signature).is_ok();
    match is_signed && lines.try_fold(Head::default(), Head::then) == Some(seal.head) {
        true => Ok(seal),
        false => Err(WorkspaceError::LogExport("it has been changed since it was signed")),
    }
}

/// Checks an export by itself, with no workspace. Returns its number of entries and its signer.
pub fn verify_log_export(export: &str) -> Result<(u64, PublicIdentity), WorkspaceError> {
    verify_export(export).map(|seal| (seal.head.entries, seal.signer))
}
