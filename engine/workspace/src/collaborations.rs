//! What the catalog holds of collaborations. These are stored formats: a new field needs a default.

use hadal_agreement::{Debits, Disputes, Entry, Notices, Statement};
use hadal_crypto::{Digest, MailboxKey, PublicIdentity, SegmentKey};
use serde::{Deserialize, Serialize};

use crate::catalog::record;
use crate::{Consent, ForDelegation, Record, Transaction, Workspace, WorkspaceError};

#[derive(Clone, Serialize, Deserialize)]
pub struct CollaborationRecord {
    pub id: Digest,
    /// What this workspace calls it.
    pub name: String,
    /// Every one that it has had, in the order in which they came.
    pub agreements: Vec<Digest>,
    pub notices: Notices,
    /// These three are as its worker last reported: the length of its audit log, what that has debited, and the
    /// questions whose answers are stored.
    pub entries: u64,
    pub debits: Debits,
    pub stored: Vec<Digest>,
    #[serde(default)]
    pub disputes: Disputes,
}

#[derive(Serialize, Deserialize)]
pub struct AgreementRecord {
    pub digest: Digest,
    pub text: String,
}

/// This workspace's copy of one entry of its worker's audit log.
#[derive(Serialize, Deserialize)]
pub struct AuditRecord {
    pub collaboration: Digest,
    pub number: u64,
    pub entry: Statement<Entry>,
}

/// A card names this worker, so letters may come there.
#[derive(Serialize, Deserialize)]
pub struct MailboxRecord {
    pub worker: PublicIdentity,
}

impl CollaborationRecord {
    pub fn new(id: Digest, name: String) -> Self {
        let (agreements, notices, entries, debits, stored, disputes) = Default::default();
        Self { id, name, agreements, notices, entries, debits, stored, disputes }
    }
}

impl AuditRecord {
    fn name_of(collaboration: Digest, number: u64) -> String {
        format!("{collaboration}/{number}")
    }
}

record!(CollaborationRecord, "collaboration", |own| own.id.to_string());
record!(AgreementRecord, "agreement", |own| own.digest.to_string());
record!(AuditRecord, "audit", |own| AuditRecord::name_of(own.collaboration, own.number));
record!(MailboxRecord, "mailbox", |own| own.worker.to_string());

impl Transaction<'_> {
    /// From the entry with that number.
    pub fn audit_log(&self, of: &CollaborationRecord, from: u64) -> Result<Vec<Statement<Entry>>, WorkspaceError> {
        let entry = |number| self.get::<AuditRecord>(&AuditRecord::name_of(of.id, number)).transpose();
        (from..of.entries).filter_map(entry).map(|own| own.map(|own| own.entry)).collect()
    }

    pub fn forget_collaboration(&self, record: &CollaborationRecord) -> Result<(), WorkspaceError> {
        (0..record.entries)
            .try_for_each(|number| self.remove::<AuditRecord>(&AuditRecord::name_of(record.id, number)))?;
        record.agreements.iter().try_for_each(|digest| self.remove::<AgreementRecord>(&digest.to_string()))?;
        self.remove::<CollaborationRecord>(&record.name())
    }
}

impl Workspace {
    pub fn mailbox(&self) -> MailboxKey {
        self.master.mailbox()
    }

    /// For sealing a contribution, and for giving to the workspace's own worker.
    pub fn contribution_key(&self, salt: &Digest, _: &Consent<ForDelegation>) -> SegmentKey {
        self.master.contribution_key(salt)
    }
}
