use hadal_crypto::{PublicIdentity, TableKey};
use hadal_plan::{TableFacts, same_name};
use hadal_protocol::{Manifest, SignedManifest, TableKeys};
use hadal_workspace::{Consent, ForExport, LoggedTable, SiteRecord, TableRecord, WorkspaceError, now_ms};

use crate::{Client, ClientError};

/// One version of a table, with the key that opens it.
#[derive(Clone)]
pub struct Table {
    pub facts: TableFacts,
    /// With the true counts of rows, where the signed text has padded ones.
    pub manifest: Manifest,
    pub updated_at: u64,
    /// The workspace that shared it with this one.
    pub owner: Option<PublicIdentity>,
    /// Its own name, even where a query knows some of its segments by another.
    pub logged: LoggedTable,
    pub(crate) erasures: u64,
    pub(crate) signed: SignedManifest,
    pub(crate) key: TableKey,
}

impl Table {
    pub fn bytes(&self) -> u64 {
        self.manifest.segments.iter().map(|segment| segment.bytes).sum()
    }

    pub(crate) fn record(&self) -> TableRecord {
        let Self { facts: TableFacts { name, site, .. }, owner, signed, .. } = self;
        TableRecord {
            name: name.clone(),
            site: site.clone(),
            owner: *owner,
            manifest: signed.clone(),
            updated_at: now_ms(),
        }
    }

    /// Refuses a table that is only shared with this workspace.
    pub fn owned(&self) -> Result<&Self, ClientError> {
        if self.owner.is_none() { Ok(self) } else { Err(ClientError::ReadOnly(self.facts.name.clone())) }
    }
}

pub fn table_named<'a>(tables: &'a [Table], name: &str) -> Result<&'a Table, ClientError> {
    tables
        .iter()
        .find(|table| same_name(&table.facts.name, name))
        .ok_or_else(|| ClientError::UnknownTable(name.to_owned()))
}

impl Client {
    /// The current version of every table, as of one moment.
    pub fn tables(&self) -> Result<Vec<Table>, ClientError> {
        let (records, sites) =
            self.workspace.read(|catalog| Ok((catalog.all::<TableRecord>()?, catalog.all::<SiteRecord>()?)))?;
        let open = |record: TableRecord| {
            let reencryptor =
                sites.iter().find(|site| site.name == record.site).and_then(|site| site.reencryptor.clone());
            self.open_table(record).map(|table| Table { facts: TableFacts { reencryptor, ..table.facts }, ..table })
        };
        Ok(records.into_iter().map(open).collect::<Result<_, _>>()?)
    }

    pub fn table(&self, name: &str) -> Result<Table, ClientError> {
        let record = self.workspace.read(|catalog| catalog.get(name))?;
        Ok(self.open_table(record.ok_or_else(|| ClientError::UnknownTable(name.to_owned()))?)?)
    }

    pub(crate) fn open_table(&self, record: TableRecord) -> Result<Table, WorkspaceError> {
        let (TableRecord { name, site, owner, manifest: signed, updated_at }, identity) =
            (record, self.workspace.identity());
        let mut manifest = signed.verify(&owner.unwrap_or(identity.public())).map_err(|_| self.workspace.damaged())?;
        let key = match owner {
            None => self.workspace.unwrap_table_key(manifest.table, &manifest.key)?,
            Some(_) => manifest.key_for(identity).map_err(|_| self.workspace.damaged())?,
        };
        let description = manifest.describe_with(&key).map_err(|_| self.workspace.damaged())?;
        if let Some(rows) = &description.rows {
            rows.put_back(&mut manifest.segments, manifest.table, &key).map_err(|_| self.workspace.damaged())?;
        }
        let stored = description.stored(&manifest, true);
        let logged = LoggedTable { id: manifest.table, name: name.clone() };
        let facts = TableFacts {
            stored,
            ..manifest.facts(signed.digest(), name, site, description.policy, description.design)
        };
        Ok(Table { facts, manifest, updated_at, owner, logged, erasures: description.erasures, signed, key })
    }

    pub(crate) fn keys_of(&self, table: &Table) -> Result<TableKeys, ClientError> {
        Ok(table.manifest.keys(&table.key).map_err(|_| self.workspace.damaged())?)
    }

    pub fn export_keys(&self, table: &Table, _: Consent<ForExport>) -> Result<TableKeys, ClientError> {
        self.keys_of(table)
    }

    pub(crate) fn owner_of(&self, table: &Table) -> PublicIdentity {
        table.owner.unwrap_or(self.workspace.identity().public())
    }
}
