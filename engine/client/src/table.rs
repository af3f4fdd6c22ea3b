use bytes::{Bytes, BytesMut};
use hadal_crypto::TableKey;
use hadal_plan::{TableFacts, TableId};
use hadal_planner::Inspection;
use hadal_protocol::{Description, Fault, Manifest, PIECE_BYTES, Request, SegmentEntry, SignedManifest, TableKeys};
use hadal_workspace::{TableRecord, WorkspaceError};

use crate::{Client, ClientError, SiteError};

/// One version of a table, with the key that opens it.
#[derive(Clone)]
pub struct Table {
    pub facts: TableFacts,
    pub manifest: Manifest,
    pub updated_at: u64,
    pub(crate) signed: SignedManifest,
    pub(crate) key: TableKey,
}

impl Table {
    pub(crate) fn description(&self) -> Description {
        Description { name: self.facts.name.clone(), site: self.facts.site.clone(), policy: self.facts.policy.clone() }
    }
}

impl Client {
    /// The current version of every table, as of one moment.
    pub fn tables(&self) -> Result<Vec<Table>, ClientError> {
        let records = self.workspace.read(|catalog| catalog.all::<TableRecord>())?;
        Ok(records.into_iter().map(|record| self.open_table(record)).collect::<Result<_, _>>()?)
    }

    fn open_table(&self, record: TableRecord) -> Result<Table, WorkspaceError> {
        let manifest =
            record.manifest.verify(&self.workspace.identity().public()).map_err(|_| self.workspace.damaged())?;
        let key = self.workspace.unwrap_table_key(manifest.table, &record.key)?;
        let description = manifest.describe_with(&key).map_err(|_| self.workspace.damaged())?;
        let facts = manifest.facts(record.manifest.digest(), description);
        Ok(Table { facts, manifest, updated_at: record.updated_at, signed: record.manifest, key })
    }

    pub(crate) fn keys_of(&self, table: &Table) -> Result<TableKeys, ClientError> {
        Ok(table.manifest.keys(&table.key).map_err(|_| self.workspace.damaged())?)
    }

    /// One segment's bytes as the site holds them, and what they mean. No key leaves for this.
    pub async fn inspect(
        &self,
        table: &Table,
        position: usize,
        rows: usize,
    ) -> Result<(Bytes, Inspection), ClientError> {
        let (entry, site) = (&table.manifest.segments[position], &table.facts.site);
        let stored = self.download(site, table.facts.id, entry).await?;
        let (key, context) =
            (&self.keys_of(table)?.segments[position], SegmentEntry::context(table.facts.id, entry.id, entry.place));
        let protector = self.protector(table.facts.protection)?;
        let inspect = || protector.inspect(&table.facts.policy, stored.clone(), key, context, rows).ok();
        let inspection = std::panic::catch_unwind(std::panic::AssertUnwindSafe(inspect)).ok().flatten();
        let damaged =
            || SiteError::Fault(Fault::Segment { table: table.facts.name.clone(), state: "damaged".into() }).at(site);
        Ok((stored, inspection.ok_or_else(damaged)?))
    }

    async fn download(&self, site: &str, table: TableId, entry: &SegmentEntry) -> Result<Bytes, ClientError> {
        let (mut connection, mut stored) = (self.connect(site).await?, BytesMut::new());
        for offset in (0..entry.bytes).step_by(PIECE_BYTES) {
            let request = Request::Read { table, segment: entry.id, offset, length: PIECE_BYTES as u64 };
            connection.send(&request, &[]).await.map_err(|cause| cause.at(site))?;
            stored.extend_from_slice(&connection.piece().await.map_err(|cause| cause.at(site))?.unwrap_or_default());
        }
        self.put_back(site, connection);
        Ok(stored.freeze())
    }
}
