//! Reading and verifying a member's audit log.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use chrono::DateTime;
use hadal_agreement::{Act, Ask, Document, Entry, Event, Ledger, Pin, Statement, run_id};
use hadal_circuit::Literal;
use hadal_crypto::{Digest, PublicIdentity};
use hadal_plan::{ColumnType, counted};
use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum AuditKind {
    Agreement,
    Publication,
    Run,
    Repeat,
    Refusal,
    Withdrawal,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct AuditEntry {
    /// Its place in this list. A run is two entries of the log itself.
    pub number: u64,
    pub at: u64,
    pub kind: AuditKind,
    pub member: String,
    pub text: String,
    /// For a run: its id, the versions that it read, and what it took from each of their budgets.
    pub run: Option<String>,
    pub versions: Vec<String>,
    pub cost: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Audit {
    /// The earliest first.
    pub entries: Vec<AuditEntry>,
    /// What does not verify, in sentences.
    pub faults: Vec<String>,
}

struct Auditor<'a> {
    documents: &'a [Arc<Document>],
    audit: Audit,
    /// Each run that was countersigned here, with its entry and its agreement, which a restored workspace may lack.
    runs: HashMap<Digest, (usize, Option<Arc<Document>>)>,
    /// The run for which each worker gave each count.
    counts: HashMap<(PublicIdentity, u64), Digest>,
}

fn spelled(value: &Literal, column_type: ColumnType) -> String {
    match (value, column_type) {
        (Literal::Text(text), _) => format!("{:?}", String::from_utf8_lossy(text)),
        (Literal::Float(bits), _) => f64::from_bits(*bits).to_string(),
        (Literal::Number(number), ColumnType::Boolean) => (*number != 0).to_string(),
        (Literal::Number(number), ColumnType::Decimal { scale, .. }) => {
            format!("{:.*}", scale.into(), number.as_f64() / 10f64.powi(scale.into()))
        }
        (Literal::Number(number), ColumnType::Date) => {
            DateTime::from_timestamp(number.as_i64().saturating_mul(86_400), 0)
                .unwrap_or_default()
                .date_naive()
                .to_string()
        }
        (Literal::Number(number), ColumnType::Timestamp { .. }) => {
            DateTime::from_timestamp_micros(number.as_i64()).unwrap_or_default().naive_utc().to_string()
        }
        (Literal::Number(number), _) => number.to_string(),
        (Literal::Null, _) => "NULL".to_owned(),
    }
}

impl Auditor<'_> {
    fn document(&self, digest: Digest) -> Option<&Arc<Document>> {
        self.documents.iter().find(|own| own.digest == digest)
    }

    fn name(&self, member: PublicIdentity) -> String {
        let named = |own: &Arc<Document>| Some(own.terms().members[own.terms().member_of(member)?].name.clone());
        self.documents.iter().rev().find_map(named).unwrap_or_else(|| member.to_string())
    }

    fn version(&self, agreement: Digest) -> String {
        self.document(agreement)
            .map_or("an agreement that is not here".to_owned(), |own| format!("version {}", own.agreement.version))
    }

    fn asked(&self, ask: &Ask) -> Option<String> {
        let Some(document) = self.document(ask.agreement) else {
            return Some(format!("a query of {}", self.version(ask.agreement)));
        };
        let (query, values) = (document.terms().queries.get(ask.query)?, ask.values(document).unwrap_or_default());
        let given = query
            .parameters
            .iter()
            .zip(&values)
            .map(|(own, value)| format!("${} = {}", own.name, spelled(value, own.column_type)));
        let with = Some(Vec::from_iter(given).join(", "))
            .filter(|own| !own.is_empty())
            .map_or(String::new(), |own| format!(" with {own}"));
        Some(format!("{} of version {}{with}", query.name, document.agreement.version))
    }

    fn pin(&self, pin: &Pin) -> String {
        let table = self
            .documents
            .iter()
            .find_map(|document| document.terms().tables.iter().find(|own| document.tag(own) == pin.table))
            .map_or("a table", |own| &own.name);
        format!("{table} of {}, version {} ({:.12})", self.name(pin.member), pin.version, pin.publication.to_string())
    }

    /// `None` if something in it is not signed by whom it should be.
    fn read(&mut self, number: u64, Entry { at, event, .. }: Entry) -> Option<()> {
        let entry = |kind, member, text: String| AuditEntry {
            number,
            at,
            kind,
            member,
            text,
            run: None,
            versions: Vec::new(),
            cost: None,
        };
        let entry = match event {
            Event::Noticed(statement) => {
                let (notice, member) = (statement.open()?, statement.signer);
                let (kind, text) = match notice.act {
                    Act::Drafted(agreement) => (AuditKind::Agreement, format!("Drafted {}.", self.version(agreement))),
                    Act::Signed(agreement) => (AuditKind::Agreement, format!("Signed {}.", self.version(agreement))),
                    Act::Declined(agreement, _) => {
                        (AuditKind::Agreement, format!("Declined {}.", self.version(agreement)))
                    }
                    Act::LeftOut(other) => {
                        (AuditKind::Agreement, format!("Signed to go on without {}.", self.name(other)))
                    }
                    Act::Withdrew => (AuditKind::Withdrawal, "Withdrew.".to_owned()),
                    Act::Published(own) => {
                        let table =
                            self.documents.iter().find_map(|document| document.contribution(member, own.layout));
                        let (table, pin) =
                            (table.map_or("a table", |(table, _)| &table.name), statement.digest().to_string());
                        (
                            AuditKind::Publication,
                            format!("Published version {} of its rows of {table} ({pin:.12}).", own.version),
                        )
                    }
                };
                AuditEntry { at: notice.at, ..entry(kind, self.name(member), text) }
            }
            Event::Countersigned { ask, inputs, debits } => {
                let (asked, run) = (ask.open()?, run_id(&ask, &inputs));
                let document = self.document(asked.agreement).cloned();
                let cost = debits
                    .first()
                    .map(|debit| format!("{} from each of {}", debit.cost, counted(debits.len(), "budget")));
                let versions = inputs.iter().map(|pin| self.pin(pin)).collect();
                let text = format!("Asked {}. Not every member countersigned.", self.asked(&asked)?);
                self.runs.insert(run, (self.audit.entries.len(), document));
                AuditEntry {
                    run: Some(run.to_string()),
                    versions,
                    cost,
                    ..entry(AuditKind::Run, self.name(ask.signer), text)
                }
            }
            Event::Began { run, countersignatures } => {
                let (place, document) = self.runs.get(&run).cloned()?;
                for member in document.iter().flat_map(|own| &own.terms().members) {
                    let worker = member.url().ok()?.fingerprint;
                    let own = countersignatures
                        .iter()
                        .find(|own| own.signer == worker)?
                        .open()
                        .filter(|own| own.run == run)?;
                    if self.counts.insert((worker, own.count), run).is_some_and(|other| other != run) {
                        let name = &member.name;
                        self.audit.faults.push(format!("At entry {number}, the worker of {name} had lost runs from its log, as after a restore or in a clone. This log's debits still stand."));
                    }
                }
                let text = &mut self.audit.entries[place].text;
                *text =
                    text.replacen("Asked", "Ran", 1).trim_end_matches(" Not every member countersigned.").to_owned();
                return Some(());
            }
            Event::Repeated { ask, run } => {
                let text = format!("Got the stored answer of {}, at no cost.", self.asked(&ask.open()?)?);
                AuditEntry { run: Some(run.to_string()), ..entry(AuditKind::Repeat, self.name(ask.signer), text) }
            }
            Event::Refused { asker, ask, refusal } => {
                let asked = ask.and_then(|ask| ask.open());
                let document = asked.as_ref().and_then(|own| self.document(own.agreement)).or(self.documents.last())?;
                let what = asked
                    .and_then(|own| self.asked(&own))
                    .map_or("Was refused".to_owned(), |own| format!("Did not get {own}"));
                entry(AuditKind::Refusal, self.name(asker), format!("{what}: {}.", refusal.words(document)))
            }
            Event::Recovered(_) => return None,
        };
        self.audit.entries.push(AuditEntry { number: self.audit.entries.len() as u64, ..entry });
        Some(())
    }
}

/// `documents` are all the agreements that the member has had, the earliest first.
pub fn audit(log: &[Statement<Entry>], documents: &[Arc<Document>], member: PublicIdentity) -> Audit {
    let worker = |own: &Arc<Document>| own.terms().members[own.terms().member_of(member)?].url().ok();
    let workers = HashSet::<_>::from_iter(documents.iter().filter_map(worker).map(|url| url.fingerprint));
    let (mut ledger, mut auditor) = (
        Ledger::default(),
        Auditor { documents, audit: Audit::default(), runs: HashMap::new(), counts: HashMap::new() },
    );
    for (number, statement) in (0..).zip(log) {
        let Some(entry) = Some(statement).filter(|own| workers.contains(&own.signer)).and_then(|own| ledger.apply(own))
        else {
            auditor.audit.faults.push(format!("Entry {number} is not signed by the member's worker, or does not follow the one before. The rest cannot be trusted."));
            break;
        };
        if auditor.read(number, entry).is_none() {
            auditor.audit.faults.push(format!("Entry {number} lacks a signature that it must have."));
        }
    }
    auditor.audit
}
