//! The data folder: `identity`, `scratch/`, and `workspaces/IDENTITY/TABLE/` with a manifest and segments.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use hadal_crypto::{Digest, Identity, PublicIdentity};
use hadal_enclave_site::ReleasedTable;
use hadal_plan::{SegmentId, TableId};
use hadal_protocol::{Fault, Manifest, SignedManifest};
use object_store::ObjectStore;
use object_store::local::LocalFileSystem;
use object_store::memory::InMemory;
use tempfile::NamedTempFile;

/// Begins the identity file, and gives the version of the whole folder's layout.
const FORMAT: &str = "hadal-site/1 ";
const MANIFEST: &str = "manifest.json";

/// Reads the worker's identity, or makes it on a first start.
pub(crate) fn identity(data: &Path) -> io::Result<Identity> {
    let path = data.join("identity");
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(&path) {
        Ok(mut file) => {
            let line = format!("{FORMAT}{}\n", hex::encode(hadal_crypto::random::<32>()));
            file.write_all(line.as_bytes())
                .and_then(|()| file.sync_all())
                .inspect_err(|_| drop(fs::remove_file(&path)))?;
        }
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
        Err(error) => return Err(error),
    }
    // The app's worker and the command line's may start together, and the other may be about to write it.
    for _ in 0..20 {
        let text = fs::read_to_string(&path)?;
        if let Some(seed) = text.strip_prefix(FORMAT).and_then(|seed| hex::FromHex::from_hex(seed.trim()).ok()) {
            return Ok(Identity::from_seed(&seed));
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Err(io::Error::other(format!("{} is damaged, or from a later version. Restore it from a backup", path.display())))
}

/// One workspace's objects. Every path below it is made from fixed-length ids, so it can reach no other's.
#[derive(Clone)]
pub(crate) struct Shelf {
    folder: PathBuf,
    pub(crate) owner: PublicIdentity,
}

/// Comparing a manifest with the stored one, and replacing it, is one step.
static PUBLISHING: Mutex<()> = Mutex::new(());

impl Shelf {
    pub(crate) fn new(data: &Path, owner: PublicIdentity) -> Self {
        Self { folder: data.join("workspaces").join(owner.to_string()), owner }
    }

    fn table(&self, table: TableId) -> PathBuf {
        self.folder.join(table.to_string())
    }

    fn segment(&self, table: TableId, segment: SegmentId) -> PathBuf {
        self.table(table).join(ReleasedTable::file_name(segment))
    }

    /// A file that disappears unless it is kept.
    pub(crate) fn draft(&self, table: TableId) -> io::Result<NamedTempFile> {
        fs::create_dir_all(self.table(table))?;
        NamedTempFile::new_in(self.table(table))
    }

    pub(crate) fn keep_segment(&self, draft: NamedTempFile, table: TableId, segment: SegmentId) -> Result<(), Fault> {
        let path = self.segment(table, segment);
        if path.exists() {
            return Err(Fault::refused("a segment cannot be overwritten"));
        }
        Ok(keep(draft, &path)?)
    }

    pub(crate) fn read(&self, table: TableId, segment: SegmentId, offset: u64, length: u64) -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (File::open(self.segment(table, segment))?, Vec::new());
        file.seek(SeekFrom::Start(offset))?;
        file.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub(crate) fn store(&self, table: TableId) -> Arc<dyn ObjectStore> {
        match LocalFileSystem::new_with_prefix(self.table(table)) {
            Ok(store) => Arc::new(store),
            // With no folder, every segment is missing.
            Err(_) => Arc::new(InMemory::new()),
        }
    }

    /// One that is missing or damaged counts as none: the workspace holds the truth, and sends it with each query.
    fn published(&self, table: TableId) -> Option<(Manifest, Digest)> {
        let signed: SignedManifest = serde_json::from_slice(&fs::read(self.table(table).join(MANIFEST)).ok()?).ok()?;
        Some((signed.verify(&self.owner).ok().filter(|manifest| manifest.table == table)?, signed.digest()))
    }

    /// Refuses a version that is older than the published one, or that is its rival. Returns the published one.
    pub(crate) fn check_fresh(&self, manifest: &Manifest, digest: Digest) -> Result<Option<(Manifest, Digest)>, Fault> {
        match self.published(manifest.table) {
            Some((stored, stored_digest)) if stored.version >= manifest.version && stored_digest != digest => {
                Err(Fault::Stale { asked: manifest.version, stored: stored.version })
            }
            stored => Ok(stored),
        }
    }

    pub(crate) fn publish(&self, signed: &SignedManifest) -> Result<(), Fault> {
        let manifest = signed.verify(&self.owner).map_err(Fault::refused)?;
        let _alone = PUBLISHING.lock().unwrap_or_else(PoisonError::into_inner);
        let before = self.check_fresh(&manifest, signed.digest())?;
        if before.as_ref().is_some_and(|(_, digest)| *digest == signed.digest()) {
            return Ok(());
        }
        let mut draft = self.draft(manifest.table)?;
        draft.write_all(&serde_json::to_vec(signed).map_err(Fault::refused)?)?;
        keep(draft, &self.table(manifest.table).join(MANIFEST))?;
        // Only a version's true successor may remove its segments. One from a forked workspace destroys nothing.
        let replaced =
            before.filter(|(_, digest)| manifest.previous == Some(*digest)).map(|(before, _)| before.segments);
        self.discard(manifest.table, replaced.iter().flatten().map(|segment| segment.id))
    }

    /// Spares any segment that the published manifest lists.
    pub(crate) fn discard(&self, table: TableId, segments: impl IntoIterator<Item = SegmentId>) -> Result<(), Fault> {
        let listed = self.published(table).map(|(manifest, _)| manifest.segments).unwrap_or_default();
        for segment in segments.into_iter().filter(|segment| listed.iter().all(|entry| entry.id != *segment)) {
            unless_gone(fs::remove_file(self.segment(table, segment)))?;
        }
        Ok(())
    }

    pub(crate) fn remove(&self, signed: &SignedManifest) -> Result<(), Fault> {
        let manifest = signed.verify(&self.owner).map_err(Fault::refused)?;
        let _alone = PUBLISHING.lock().unwrap_or_else(PoisonError::into_inner);
        self.check_fresh(&manifest, signed.digest())?;
        Ok(unless_gone(fs::remove_dir_all(self.table(manifest.table)))?)
    }
}

fn unless_gone(removal: io::Result<()>) -> io::Result<()> {
    removal.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

fn keep(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    // The new names, up to the data folder's. Not every platform can sync a folder.
    for folder in path.ancestors().skip(1).take(4) {
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
    }
    Ok(())
}
