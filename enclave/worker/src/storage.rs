//! The data folder: `identity`, `scratch/`, and `workspaces/IDENTITY/TABLE/` with a manifest and segments.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use hadal_crypto::{Identity, PublicIdentity};
use hadal_plan::{SegmentId, TableId};
use hadal_protocol::{Fault, HeldSegment, Holding, Manifest, SignedManifest};
use object_store::ObjectStore;
use object_store::local::LocalFileSystem;
use object_store::memory::InMemory;
use tempfile::NamedTempFile;

/// Begins the identity file, and gives the version of the whole folder's layout.
const FORMAT: &str = "hadal-site/1 ";
const MANIFEST: &str = "manifest.json";
const UNFINISHED: &str = ".part";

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

/// Keeps a table's segments from being discarded: by this worker, and where folders can be locked by any other on
/// the same data. The site `local` has a worker for each process that uses it.
pub(crate) struct Pin {
    folder: PathBuf,
    _lock: Option<File>,
}

fn pinned() -> MutexGuard<'static, Vec<PathBuf>> {
    static PINNED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    PINNED.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Drop for Pin {
    fn drop(&mut self) {
        let mut pinned = pinned();
        if let Some(at) = pinned.iter().position(|folder| *folder == self.folder) {
            pinned.swap_remove(at);
        }
    }
}

impl Shelf {
    pub(crate) fn new(data: &Path, owner: PublicIdentity) -> Self {
        Self { folder: data.join("workspaces").join(owner.to_string()), owner }
    }

    /// The shelf on which `owner` keeps a table: this one, or another whose published manifest admits this one's owner.
    pub(crate) fn holding(&self, owner: PublicIdentity, table: TableId) -> Result<Self, Fault> {
        let theirs = Self { folder: self.folder.with_file_name(owner.to_string()), owner };
        let admits = |(manifest, _): (Manifest, _)| manifest.readers.iter().any(|reader| reader.identity == self.owner);
        if owner == self.owner || theirs.published(table).is_some_and(admits) {
            Ok(theirs)
        } else {
            Err(Fault::NotShared)
        }
    }

    fn table(&self, table: TableId) -> PathBuf {
        self.folder.join(table.to_string())
    }

    fn segment(&self, table: TableId, segment: SegmentId) -> PathBuf {
        self.table(table).join(segment.file_name())
    }

    /// A file that disappears unless it is kept. After a crash it stays, under a name that says whose it is.
    pub(crate) fn draft(&self, table: TableId, name: impl ToString) -> io::Result<NamedTempFile> {
        let name = name.to_string();
        fs::create_dir_all(self.table(table))?;
        unless_gone(fs::remove_file(self.table(table).join(format!("{name}{UNFINISHED}"))))?;
        tempfile::Builder::new().prefix(&name).rand_bytes(0).suffix(UNFINISHED).tempfile_in(self.table(table))
    }

    pub(crate) fn keep_segment(
        &self,
        draft: NamedTempFile,
        table: TableId,
        segment: SegmentId,
        may_replace: bool,
    ) -> Result<(), Fault> {
        let path = self.segment(table, segment);
        if path.exists() && !may_replace {
            return Err(Fault::refused("a segment cannot be overwritten"));
        }
        Ok(keep(draft, &path)?)
    }

    pub(crate) fn read(&self, table: TableId, segment: SegmentId, offset: u64, length: u64) -> Result<Vec<u8>, Fault> {
        let mut file = File::open(self.segment(table, segment)).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Fault::Segment { table: table.to_string(), state: "missing".to_owned() },
            _ => error.into(),
        })?;
        let mut bytes = Vec::new();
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

    pub(crate) fn pin(&self, table: TableId) -> Pin {
        pinned().push(self.table(table));
        Pin {
            folder: self.table(table),
            _lock: File::open(self.table(table)).ok().filter(|folder| folder.lock_shared().is_ok()),
        }
    }

    /// One that is missing or damaged counts as none: the workspace holds the truth, and sends it with each query.
    pub(crate) fn published(&self, table: TableId) -> Option<(Manifest, SignedManifest)> {
        let signed: SignedManifest = serde_json::from_slice(&fs::read(self.table(table).join(MANIFEST)).ok()?).ok()?;
        Some((signed.verify(&self.owner).ok().filter(|manifest| manifest.table == table)?, signed))
    }

    /// Refuses a version that is older than the published one, or that is its rival. Says whether it is the published one.
    pub(crate) fn check_fresh(&self, manifest: &Manifest, signed: &SignedManifest) -> Result<bool, Fault> {
        match self.published(manifest.table) {
            Some((_, stored)) if stored == *signed => Ok(true),
            Some((stored, _)) if stored.version >= manifest.version => {
                Err(Fault::Stale { asked: manifest.version, stored: stored.version })
            }
            _ => Ok(false),
        }
    }

    pub(crate) fn publish(&self, signed: &SignedManifest) -> Result<(), Fault> {
        let manifest = signed.verify(&self.owner).map_err(Fault::refused)?;
        let _alone = self.alone()?;
        if self.check_fresh(&manifest, signed)? {
            return Ok(());
        }
        let mut draft = self.draft(manifest.table, MANIFEST)?;
        draft.write_all(&serde_json::to_vec(signed).map_err(Fault::refused)?)?;
        Ok(keep(draft, &self.table(manifest.table).join(MANIFEST))?)
    }

    /// Comparing a manifest with the stored one and acting on that is one step, among threads and among workers.
    fn alone(&self) -> io::Result<(MutexGuard<'static, ()>, Option<File>)> {
        static PUBLISHING: Mutex<()> = Mutex::new(());
        let here = PUBLISHING.lock().unwrap_or_else(PoisonError::into_inner);
        fs::create_dir_all(&self.folder)?;
        Ok((here, File::open(&self.folder).ok().filter(|folder| folder.lock().is_ok())))
    }

    /// Spares any segment that the published manifest lists, and waits for running queries.
    pub(crate) fn discard(&self, table: TableId, segments: Vec<SegmentId>) -> Result<(), Fault> {
        let (_alone, folder) = (self.alone()?, File::open(self.table(table)));
        if pinned().contains(&self.table(table))
            || matches!(folder.as_ref().map(File::try_lock), Ok(Err(TryLockError::WouldBlock)))
        {
            return Err(Fault::Busy);
        }
        let listed: HashSet<_> =
            self.published(table).iter().flat_map(|(manifest, _)| &manifest.segments).map(|entry| entry.id).collect();
        for segment in segments.into_iter().filter(|segment| !listed.contains(segment)) {
            unless_gone(fs::remove_file(self.segment(table, segment)))?;
            unless_gone(fs::remove_file(self.table(table).join(format!("{segment}{UNFINISHED}"))))?;
        }
        // Only if it is empty.
        let _ = fs::remove_dir(self.table(table));
        Ok(())
    }

    /// Takes back the manifest. The segments are for `discard`.
    pub(crate) fn remove(&self, signed: &SignedManifest) -> Result<(), Fault> {
        let manifest = signed.verify(&self.owner).map_err(Fault::refused)?;
        let _alone = self.alone()?;
        self.check_fresh(&manifest, signed)?;
        for name in [MANIFEST.to_owned(), format!("{MANIFEST}{UNFINISHED}")] {
            unless_gone(fs::remove_file(self.table(manifest.table).join(name)))?;
        }
        let _ = fs::remove_dir(self.table(manifest.table));
        Ok(())
    }

    pub(crate) fn list(&self) -> Vec<Holding> {
        let named = |folder: &Path| {
            fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
                let id = hex::FromHex::from_hex(entry.file_name().to_str()?.split('.').next()?).ok()?;
                Some((id, entry))
            })
        };
        let held = |(id, file): (_, fs::DirEntry)| {
            let age = file.metadata().and_then(|about| about.modified()).ok().and_then(|at| at.elapsed().ok());
            HeldSegment { id: SegmentId(id), age: age.unwrap_or_default().as_secs() }
        };
        let holding = |(id, folder): (_, fs::DirEntry)| Holding {
            table: TableId(id),
            manifest: self.published(TableId(id)).map(|(_, signed)| signed),
            segments: named(&folder.path()).map(held).collect(),
        };
        named(&self.folder).map(holding).collect()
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
