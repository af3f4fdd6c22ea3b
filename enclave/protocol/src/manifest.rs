//! The signed list of the segments of one version of a table. A site reads it, so it holds no name in the clear.

use hadal_crypto::{Digest, Identity, Inauthentic, PublicIdentity, Sealed, SegmentKey, Signature, Signed, TableKey};
use hadal_plan::{Protection, SegmentId, TableFacts, TableId, TablePolicy};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub table: TableId,
    pub version: u64,
    /// The digest of the version before.
    pub previous: Option<Digest>,
    pub protection: Protection,
    /// A [`Description`].
    pub description: Sealed,
    pub description_key: Sealed,
    pub segments: Vec<SegmentEntry>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SegmentEntry {
    pub id: SegmentId,
    /// The segment's number within its table.
    pub place: u64,
    pub rows: u64,
    pub bytes: u64,
    /// The segment's own key, wrapped under the table key.
    pub key: Sealed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Description {
    pub name: String,
    pub site: String,
    pub policy: TablePolicy,
}

/// The manifest stays as the text that was signed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SignedManifest {
    pub text: String,
    pub signature: Signature,
}

/// What opens one version of a table, and no other.
pub struct TableKeys {
    pub description: SegmentKey,
    pub segments: Vec<SegmentKey>,
}

#[derive(Debug, thiserror::Error)]
pub enum ManifestError {
    #[error("a manifest is not signed by its workspace, or is damaged")]
    Inauthentic(#[from] Inauthentic),
    #[error("a manifest was written by a later version of Hadal. Upgrade this one")]
    Format,
}

impl SegmentEntry {
    /// What ties a segment, and its wrapped key, to one table and one place in it.
    pub fn context(table: TableId, id: SegmentId, place: u64) -> Vec<u8> {
        [&table.0[..], &id.0, &place.to_be_bytes()].concat()
    }
}

impl Manifest {
    const FORMAT: u32 = 1;

    /// The version after `previous`, or a table's first.
    pub fn new(
        table: TableId,
        previous: Option<(u64, Digest)>,
        protection: Protection,
        description: &Description,
        segments: Vec<SegmentEntry>,
        table_key: &TableKey,
    ) -> Self {
        let key = SegmentKey::generate();
        Self {
            format: Self::FORMAT,
            table,
            version: previous.map_or(1, |(version, _)| version + 1),
            previous: previous.map(|(_, digest)| digest),
            protection,
            description: key.seal(&table.0, &serde_json::to_vec(description).expect("a description is plain data")),
            description_key: table_key.wrap_key(&key, &table.0),
            segments,
        }
    }

    pub fn sign(&self, owner: &Identity) -> SignedManifest {
        let text = serde_json::to_string(self).expect("a manifest is plain data");
        SignedManifest { signature: owner.sign(Signed::Manifest, text.as_bytes()), text }
    }

    pub fn keys(&self, table_key: &TableKey) -> Result<TableKeys, Inauthentic> {
        let unwrap = |segment: &SegmentEntry| {
            table_key.unwrap_key(&segment.key, &SegmentEntry::context(self.table, segment.id, segment.place))
        };
        Ok(TableKeys {
            description: table_key.unwrap_key(&self.description_key, &self.table.0)?,
            segments: self.segments.iter().map(unwrap).collect::<Result<_, _>>()?,
        })
    }

    pub fn describe(&self, key: &SegmentKey) -> Result<Description, ManifestError> {
        serde_json::from_slice(&key.open(&self.table.0, &self.description)?).map_err(|_| ManifestError::Format)
    }

    pub fn describe_with(&self, table_key: &TableKey) -> Result<Description, ManifestError> {
        self.describe(&table_key.unwrap_key(&self.description_key, &self.table.0)?)
    }

    pub fn facts(&self, digest: Digest, description: Description) -> TableFacts {
        TableFacts {
            id: self.table,
            manifest: digest,
            name: description.name,
            site: description.site,
            protection: self.protection,
            policy: description.policy,
            segments: self.segments.len(),
            rows: self.segments.iter().map(|segment| segment.rows).sum(),
        }
    }
}

impl SignedManifest {
    pub fn digest(&self) -> Digest {
        Digest::of(self.text.as_bytes())
    }

    pub fn verify(&self, owner: &PublicIdentity) -> Result<Manifest, ManifestError> {
        owner.verify(Signed::Manifest, self.text.as_bytes(), &self.signature)?;
        let manifest = serde_json::from_str::<Manifest>(&self.text).ok();
        manifest.filter(|manifest| manifest.format == Manifest::FORMAT).ok_or(ManifestError::Format)
    }
}
