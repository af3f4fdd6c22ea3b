//! What the checker is told of a table.

use std::sync::Arc;

use hadal_crypto::Digest;

use crate::{Design, Protection, Stored, TableId, TablePolicy};

/// One version of a table, as the workspace's catalog or a signed manifest gives it.
#[derive(Clone, Debug)]
pub struct TableFacts {
    pub id: TableId,
    pub manifest: Digest,
    pub name: String,
    pub site: String,
    /// The enclave that may re-encrypt for its site.
    pub reencryptor: Option<String>,
    pub protection: Protection,
    pub policy: TablePolicy,
    pub segments: usize,
    pub rows: u64,
    pub design: Option<Arc<Design>>,
    pub stored: Arc<Stored>,
}

impl TableFacts {
    /// A table with no version yet.
    pub fn sketch(name: String, site: String, protection: Protection, policy: TablePolicy) -> Self {
        let (id, manifest) = (TableId::generate(), Digest(hadal_crypto::random()));
        Self {
            id,
            manifest,
            name,
            site,
            reencryptor: None,
            protection,
            policy,
            segments: 0,
            rows: 0,
            design: None,
            stored: Arc::default(),
        }
    }

    /// What a site that must learn no name calls this version.
    pub fn alias(&self) -> String {
        format!("t{}", hex::encode(&self.manifest.0[..12]))
    }
}
