//! A table's next version, while it is being put together.

use std::sync::Arc;

use hadal_crypto::{Digest, Inauthentic, PublicIdentity, Signed, TableKey};
use hadal_plan::{Design, Protection, Statistics, Stored, TableFacts, TableId, TablePolicy};
use hadal_protocol::{Description, Manifest, Reader, SegmentEntry, TrueRows};
use hadal_workspace::{Consent, ForSharing, LoggedTable, now_ms};

use crate::{Client, ClientError, Table};

#[derive(Clone)]
pub struct Draft {
    pub name: String,
    pub site: String,
    pub protection: Protection,
    pub policy: TablePolicy,
    /// It must be that of every segment.
    pub design: Option<Arc<Design>>,
    pub segments: Vec<SegmentEntry>,
    /// Raised by a change after which nothing may show the old rows.
    pub erasures: u64,
    /// They last only as long as the segments that they were measured of.
    pub statistics: Option<Statistics>,
    pub(crate) id: TableId,
    previous: Option<(u64, Digest)>,
    readers: Vec<Reader>,
    pub(crate) key: TableKey,
    pub(crate) next_place: u64,
}

impl Table {
    /// The same again. [`Change::revise`](crate::Change::revise) also makes sure that the site has nothing later.
    pub fn next(&self) -> Result<Draft, ClientError> {
        let Self { facts, manifest, erasures, key, .. } = self.owned()?.clone();
        Ok(Draft {
            name: facts.name,
            site: facts.site,
            protection: facts.protection,
            policy: facts.policy,
            design: facts.design,
            statistics: facts.stored.statistics.clone(),
            next_place: manifest.segments.iter().map(|segment| segment.place + 1).max().unwrap_or(0),
            segments: manifest.segments,
            erasures,
            id: facts.id,
            previous: Some((manifest.version, facts.manifest)),
            readers: manifest.readers,
            key,
        })
    }
}

impl Draft {
    pub fn new(name: String, site: String, protection: Protection, policy: TablePolicy) -> Self {
        let (id, key, segments, readers) = (TableId::generate(), TableKey::generate(), Vec::new(), Vec::new());
        Self {
            name,
            site,
            protection,
            policy,
            design: None,
            segments,
            erasures: 0,
            statistics: None,
            id,
            previous: None,
            readers,
            key,
            next_place: 0,
        }
    }

    pub fn facts(&self) -> TableFacts {
        let sketch = TableFacts::sketch(self.name.clone(), self.site.clone(), self.protection, self.policy.clone());
        let rows = self.segments.iter().map(|segment| segment.rows).sum();
        let stored = Arc::new(Stored { shapes: SegmentEntry::shapes(&self.segments), ..Stored::default() });
        TableFacts { id: self.id, rows, stored, design: self.design.clone(), ..sketch }
    }

    pub fn logged(&self) -> LoggedTable {
        LoggedTable { id: self.id, name: self.name.clone() }
    }

    fn reader(&self, identity: PublicIdentity) -> Result<Reader, Inauthentic> {
        Ok(Reader { identity, key: self.key.address_to(&identity, &self.id.0)? })
    }

    /// Fails if the identity is no real key.
    pub fn admit(&mut self, identity: PublicIdentity, _: Consent<ForSharing>) -> Result<(), Inauthentic> {
        self.readers.retain(|reader| reader.identity != identity);
        self.readers.push(self.reader(identity)?);
        Ok(())
    }

    /// Takes the reader out, and changes the table key so that they can open nothing that is added from now on.
    pub fn dismiss(&mut self, identity: PublicIdentity) -> Result<(), Inauthentic> {
        self.readers.retain(|reader| reader.identity != identity);
        self.rekey(TableKey::generate())
    }

    /// The segments keep their own keys.
    pub(crate) fn rekey(&mut self, key: TableKey) -> Result<(), Inauthentic> {
        let old = std::mem::replace(&mut self.key, key);
        for segment in &mut self.segments {
            let context = SegmentEntry::context(self.id, segment.id, segment.place);
            segment.key = self.key.wrap_key(&old.unwrap_key(&segment.key, &context)?, &context);
        }
        self.readers = self.readers.iter().map(|reader| self.reader(reader.identity)).collect::<Result<_, _>>()?;
        Ok(())
    }
}

impl Client {
    pub(crate) fn sign(&self, draft: &Draft, name: &str, segments: &[SegmentEntry], kind: Signed) -> Table {
        let mut padded = segments.to_vec();
        let description = Description {
            name: draft.name.clone(),
            policy: draft.policy.clone(),
            erasures: draft.erasures,
            design: draft.design.clone(),
            rows: TrueRows::take(&mut padded, draft.id, &draft.key),
            statistics: draft.statistics.clone().filter(|statistics| SegmentEntry::are_measured(segments, statistics)),
        };
        let (sealed, description_key) = description.seal(draft.id, &draft.key);
        let manifest = Manifest {
            format: Manifest::FORMAT,
            table: draft.id,
            version: draft.previous.map_or(1, |(version, _)| version + 1),
            previous: draft.previous.map(|(_, digest)| digest),
            protection: draft.protection,
            key: self.workspace.wrap_table_key(draft.id, &draft.key),
            readers: draft.readers.clone(),
            description: sealed,
            description_key,
            segments: padded,
            layout: draft.design.as_ref().map(|design| design.layout.clone()),
        };
        let is_checked = matches!(kind, Signed::Manifest);
        let signed = manifest.sign(self.workspace.identity(), kind);
        let manifest = Manifest { segments: segments.to_vec(), ..manifest };
        let stored = description.stored(&manifest, is_checked);
        let facts = manifest.facts(
            signed.digest(),
            name.to_owned(),
            draft.site.clone(),
            description.policy,
            description.design,
        );
        Table {
            facts: TableFacts { stored, ..facts },
            manifest,
            updated_at: now_ms(),
            owner: None,
            logged: draft.logged(),
            erasures: draft.erasures,
            signed,
            key: draft.key.clone(),
        }
    }

    /// Some of a draft's segments as a table that can be queried, under a name that no other has. It can never be published.
    pub fn part(&self, draft: &Draft, segments: &[SegmentEntry]) -> Table {
        self.sign(draft, &format!("part_{}", TableId::generate()), segments, Signed::Draft)
    }
}
