use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use hadal_crypto::PublicIdentity;
use hadal_plan::{SegmentId, TableId};
use hadal_protocol::{Fault, HeldSegment, Holding, Manifest, SignedManifest};
use object_store::ObjectStore;
use tempfile::NamedTempFile;

use super::{Depot, Source, WORKSPACES, Whole, unless_gone};
use crate::threads::held;

pub(super) const MANIFEST: &str = "manifest.json";
const UNFINISHED: &str = ".part";
const PUBLISHING_ATTEMPTS: usize = 3;

type Published = (Manifest, SignedManifest);

/// One workspace's objects. Every path below it is made from fixed-length ids, so it can reach no other's.
#[derive(Clone)]
pub(crate) struct Shelf {
    /// With a bucket it has only drafts.
    folder: PathBuf,
    depot: Arc<dyn Depot>,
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
    held(&PINNED)
}

impl Drop for Pin {
    fn drop(&mut self) {
        let mut pinned = pinned();
        if let Some(at) = pinned.iter().position(|folder| *folder == self.folder) {
            pinned.swap_remove(at);
        }
    }
}

/// Refuses a version that is older than the published one, or that is its rival. Says whether it is the published one.
fn check_against(published: Option<Published>, manifest: &Manifest, signed: &SignedManifest) -> Result<bool, Fault> {
    match published {
        Some((_, stored)) if stored == *signed => Ok(true),
        Some((stored, _)) if stored.version >= manifest.version => {
            Err(Fault::Stale { asked: manifest.version, stored: stored.version })
        }
        _ => Ok(false),
    }
}

impl Shelf {
    pub(crate) fn new(data: &Path, depot: Arc<dyn Depot>, owner: PublicIdentity) -> Self {
        Self { folder: data.join(WORKSPACES).join(owner.to_string()), depot, owner }
    }

    /// The shelf on which `owner` keeps a table: this one, or another whose published manifest admits this one's owner.
    pub(crate) fn holding(&self, owner: PublicIdentity, table: TableId) -> Result<Self, Fault> {
        let theirs = Self { folder: self.folder.with_file_name(owner.to_string()), owner, ..self.clone() };
        let admits = |(manifest, _): (Manifest, _)| manifest.readers.iter().any(|reader| reader.identity == self.owner);
        if owner == self.owner || theirs.published(table)?.is_some_and(admits) {
            Ok(theirs)
        } else {
            Err(Fault::NotShared)
        }
    }

    fn table(&self, table: TableId) -> PathBuf {
        self.folder.join(table.to_string())
    }

    fn top(&self) -> String {
        format!("{WORKSPACES}/{}", self.owner)
    }

    fn path(&self, table: TableId, name: &str) -> String {
        format!("{}/{table}/{name}", self.top())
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
        let path = self.path(table, &segment.file_name());
        if !may_replace && self.depot.read(&path, 0..0, Source::Original)?.is_some() {
            return Err(Fault::refused("a segment cannot be overwritten"));
        }
        Ok(self.depot.keep(draft, &path)?)
    }

    pub(crate) fn read(
        &self,
        table: TableId,
        segment: SegmentId,
        (offset, length): (u64, u64),
        source: Source,
    ) -> Result<Vec<u8>, Fault> {
        let bytes =
            self.depot.read(&self.path(table, &segment.file_name()), offset..offset.saturating_add(length), source)?;
        bytes.ok_or_else(|| Fault::Segment { table: table.to_string(), state: "missing".to_owned() })
    }

    pub(crate) fn store(&self, table: TableId) -> Arc<dyn ObjectStore> {
        self.depot.store(&format!("{}/{table}", self.top()))
    }

    pub(crate) fn pin(&self, table: TableId) -> Pin {
        pinned().push(self.table(table));
        Pin {
            folder: self.table(table),
            _lock: File::open(self.table(table)).ok().filter(|folder| folder.lock_shared().is_ok()),
        }
    }

    fn stored_manifest(&self, table: TableId) -> io::Result<Option<Whole>> {
        self.depot.read_whole(&self.path(table, MANIFEST))
    }

    /// One that is missing or damaged counts as none: the workspace holds the truth, and sends it with each query.
    fn verified(&self, table: TableId, stored: Option<&Whole>) -> Option<Published> {
        let signed: SignedManifest = serde_json::from_slice(&stored?.bytes).ok()?;
        Some((signed.verify(&self.owner).ok().filter(|manifest| manifest.table == table)?, signed))
    }

    pub(crate) fn published(&self, table: TableId) -> io::Result<Option<Published>> {
        Ok(self.verified(table, self.stored_manifest(table)?.as_ref()))
    }

    pub(crate) fn check_fresh(&self, manifest: &Manifest, signed: &SignedManifest) -> Result<(), Fault> {
        check_against(self.published(manifest.table)?, manifest, signed).map(drop)
    }

    pub(crate) fn publish(&self, signed: &SignedManifest) -> Result<(), Fault> {
        let manifest = signed.verify(&self.owner).map_err(Fault::refused)?;
        let _alone = self.alone()?;
        let path = self.path(manifest.table, MANIFEST);
        // The workers at a bucket have no lock in common, so another may write in between.
        for _ in 0..PUBLISHING_ATTEMPTS {
            let seen = self.stored_manifest(manifest.table)?;
            if check_against(self.verified(manifest.table, seen.as_ref()), &manifest, signed)? {
                return Ok(());
            }
            let mut draft = self.draft(manifest.table, MANIFEST)?;
            draft.write_all(&serde_json::to_vec(signed).map_err(Fault::refused)?)?;
            if self.depot.replace(draft, &path, seen.as_ref())? {
                return Ok(());
            }
        }
        Err(Fault::Busy)
    }

    /// Comparing a manifest with the stored one and acting on that is one step, among threads and among the workers of a folder.
    fn alone(&self) -> io::Result<(MutexGuard<'static, ()>, Option<File>)> {
        // Spread over workspaces, so that one's slow removal seldom holds up another.
        static PUBLISHING: [Mutex<()>; 256] = [const { Mutex::new(()) }; 256];
        let own = BuildHasherDefault::<DefaultHasher>::default().hash_one(self.owner) as usize % PUBLISHING.len();
        let here = held(&PUBLISHING[own]);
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
            self.published(table)?.iter().flat_map(|(manifest, _)| &manifest.segments).map(|entry| entry.id).collect();
        for segment in segments.into_iter().filter(|segment| !listed.contains(segment)) {
            self.depot.remove(&self.path(table, &segment.file_name()))?;
            unless_gone(fs::remove_file(self.table(table).join(format!("{segment}{UNFINISHED}"))))?;
        }
        // Only if it is empty.
        let _ = fs::remove_dir(self.table(table));
        Ok(())
    }

    pub(crate) fn forget(&self, table: TableId, segments: &[SegmentId]) {
        segments.iter().for_each(|segment| self.depot.forget(&self.path(table, &segment.file_name())));
    }

    /// Takes back the manifest. The segments are for `discard`.
    pub(crate) fn remove(&self, signed: &SignedManifest) -> Result<(), Fault> {
        let manifest = signed.verify(&self.owner).map_err(Fault::refused)?;
        let _alone = self.alone()?;
        self.check_fresh(&manifest, signed)?;
        self.depot.remove(&self.path(manifest.table, MANIFEST))?;
        unless_gone(fs::remove_file(self.table(manifest.table).join(format!("{MANIFEST}{UNFINISHED}"))))?;
        let _ = fs::remove_dir(self.table(manifest.table));
        Ok(())
    }

    pub(crate) fn list(&self) -> io::Result<Vec<Holding>> {
        let id = |name: &str| hex::FromHex::from_hex(name.split('.').next()?).ok();
        let mut tables = BTreeMap::<_, Vec<_>>::new();
        for object in self.depot.list(&self.top())? {
            let Some(table) = id(&object.table) else { continue };
            let segment = id(&object.name).map(|id| HeldSegment { id: SegmentId(id), age: object.age });
            tables.entry(table).or_default().extend(segment);
        }
        let holding = |(id, segments)| {
            let manifest = self.published(TableId(id))?.map(|(_, signed)| signed);
            Ok(Holding { table: TableId(id), manifest, segments })
        };
        tables.into_iter().map(holding).collect()
    }

    pub(crate) fn bytes(&self) -> io::Result<u64> {
        Ok(self.depot.list(&self.top())?.iter().map(|object| object.bytes).sum())
    }
}
