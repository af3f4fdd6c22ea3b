//! Decrypting every footer again is much of a short query's time, so a connection keeps those that it has opened.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures::TryStreamExt;
use hadal_crypto::Digest;
use hadal_plan::TableId;
use hadal_protocol::Fault;
use object_store::path::Path;

use crate::ReleasedTable;
use crate::scan::Segments;

const MAX_TABLES: usize = 32;

/// Footers carry their segments' keys, so this belongs to one connection and ends with it.
#[derive(Default)]
pub struct OpenedFooters(Mutex<HashMap<TableId, Opened>>);

struct Opened {
    manifest: Digest,
    /// The files as the host listed them. Nothing rests on this but noticing damage early: every page is authenticated.
    listing: BTreeMap<Path, Option<String>>,
    segments: Arc<Segments>,
}

impl OpenedFooters {
    fn tables(&self) -> MutexGuard<'_, HashMap<TableId, Opened>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) async fn open(&self, table: &ReleasedTable) -> Result<Arc<Segments>, Fault> {
        let (id, manifest) = (table.facts.id, table.facts.manifest);
        let listing =
            table.store.list(None).map_ok(|file| (file.location, file.e_tag)).try_collect().await.unwrap_or_default();
        if let Some(opened) =
            self.tables().get(&id).filter(|opened| opened.manifest == manifest && opened.listing == listing)
        {
            return Ok(Arc::clone(&opened.segments));
        }
        let segments = Arc::new(table.open().await?);
        let mut tables = self.tables();
        if tables.len() >= MAX_TABLES {
            tables.clear();
        }
        tables.insert(id, Opened { manifest, listing, segments: Arc::clone(&segments) });
        Ok(segments)
    }
}
