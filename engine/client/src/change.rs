//! A change to tables: upload new segments, commit them all in one workspace transaction, and only then tell the sites.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use hadal_plan::{SegmentId, TableId, same_name};
use hadal_protocol::Request;
use hadal_workspace::{Chore, Errand, TableRecord, WriterLock, now_ms};

use crate::{Client, ClientError, Table};

/// How long a failed change spends on removing what it uploaded.
const TIDY_TIME: Duration = Duration::from_secs(10);

pub struct Change {
    pub(crate) client: Arc<Client>,
    /// The tables as they were when the lock was taken.
    before: Vec<Table>,
    drafts: Vec<Table>,
    dropped: Vec<Table>,
    /// Everything that may have reached a site.
    pub(crate) sent: Vec<(String, TableId, SegmentId)>,
    _lock: WriterLock,
}

impl Client {
    /// `None` while another writer, in any process, is at work.
    pub fn try_change(self: &Arc<Self>) -> Result<Option<Change>, ClientError> {
        let Some(lock) = self.workspace.try_lock_for_writing()? else { return Ok(None) };
        let before = self.tables()?;
        Ok(Some(Change {
            client: Arc::clone(self),
            before,
            drafts: Vec::new(),
            dropped: Vec::new(),
            sent: Vec::new(),
            _lock: lock,
        }))
    }
}

impl Change {
    pub fn existing(&self, name: &str) -> Option<&Table> {
        self.before.iter().find(|table| same_name(&table.facts.name, name))
    }

    /// The tables as they will be. They can be queried before the commit.
    pub fn after(&self) -> Vec<Table> {
        let changed = || self.drafts.iter().chain(&self.dropped);
        let kept = self.before.iter().filter(|table| changed().all(|other| other.facts.id != table.facts.id));
        kept.chain(&self.drafts).cloned().collect()
    }

    /// Takes the place of any table of that name.
    pub fn put(&mut self, draft: Table) {
        if let Some(moved) = self.existing(&draft.facts.name).filter(|old| old.facts.id != draft.facts.id) {
            self.dropped.push(moved.clone());
        }
        self.drafts.push(draft);
    }

    pub fn drop_table(&mut self, table: Table) {
        self.dropped.push(table);
    }

    /// Returns the reasons why sites could not be told yet. They will be at the next connection.
    pub async fn commit(self) -> Result<Vec<ClientError>, ClientError> {
        let workspace = &self.client.workspace;
        // If this fails it may still have reached the disk, so what was uploaded stays.
        workspace.write(|catalog| {
            for table in &self.dropped {
                catalog.remove::<TableRecord>(&table.facts.name)?;
                catalog.put(&Errand { site: table.facts.site.clone(), chore: Chore::Remove(table.signed.clone()) })?;
            }
            for Table { facts, key, signed, .. } in &self.drafts {
                let key = workspace.wrap_table_key(facts.id, key);
                catalog.put(&TableRecord {
                    name: facts.name.clone(),
                    key,
                    manifest: signed.clone(),
                    updated_at: now_ms(),
                })?;
                catalog.put(&Errand { site: facts.site.clone(), chore: Chore::Publish(signed.clone()) })?;
            }
            Ok(())
        })?;
        let mut untold = Vec::new();
        for site in self.drafts.iter().chain(&self.dropped).map(|table| &table.facts.site).collect::<BTreeSet<_>>() {
            match self.client.connect(site).await {
                Ok(connection) => self.client.put_back(site, connection),
                Err(reason) => untold.push(reason),
            }
        }
        Ok(untold)
    }

    /// Starts over. What was uploaded is removed as far as the sites can be reached: no table ever listed it.
    pub async fn undo(&mut self) {
        let sent = std::mem::take(&mut self.sent);
        (self.drafts, self.dropped) = (Vec::new(), Vec::new());
        let tidy = async {
            for sent in sent.chunk_by(|one, other| one.1 == other.1) {
                let (site, table, _) = &sent[0];
                let segments = sent.iter().map(|(.., segment)| *segment).collect();
                if let Ok(mut connection) = self.client.connect(site).await {
                    let _ = connection.request(&Request::Discard { table: *table, segments }).await;
                }
            }
        };
        let _ = tokio::time::timeout(TIDY_TIME, tidy).await;
    }
}
