//! Files in a folder of limited size, from which those that were used longest ago go first.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use bytes::Bytes;

use crate::threads::held;

const CHECKSUM_BYTES: usize = 4;

/// Nothing depends on it: a file that cannot be written, or that reads back wrong, is a miss.
pub(super) struct Cache {
    folder: PathBuf,
    limit: u64,
    index: Mutex<Index>,
}

#[derive(Default)]
struct Index {
    /// When each was last used, and its bytes.
    by_name: BTreeMap<String, (u64, u64)>,
    by_use: BTreeMap<u64, String>,
    bytes: u64,
    clock: u64,
}

impl Index {
    fn take(&mut self, name: &str) -> Option<u64> {
        let (used, bytes) = self.by_name.remove(name)?;
        self.by_use.remove(&used);
        self.bytes -= bytes;
        Some(bytes)
    }

    fn add(&mut self, name: &str, bytes: u64) {
        self.take(name);
        (self.clock, self.bytes) = (self.clock + 1, self.bytes + bytes);
        self.by_name.insert(name.to_owned(), (self.clock, bytes));
        self.by_use.insert(self.clock, name.to_owned());
    }
}

pub fn cached_block(file: Bytes) -> Option<Bytes> {
    let (checksum, bytes) = file.split_first_chunk::<CHECKSUM_BYTES>()?;
    (*checksum == crc32fast::hash(bytes).to_le_bytes()).then(|| file.slice(CHECKSUM_BYTES..))
}

impl Cache {
    pub(super) fn open(folder: PathBuf, limit: u64) -> Self {
        let mut index = Index::default();
        for file in fs::read_dir(&folder).into_iter().flatten().flatten() {
            index.add(&file.file_name().to_string_lossy(), file.metadata().map_or(0, |about| about.len()));
        }
        Self { folder, limit, index: Mutex::new(index) }
    }

    fn index(&self) -> MutexGuard<'_, Index> {
        held(&self.index)
    }

    pub(super) fn get(&self, name: &str) -> Option<Bytes> {
        {
            let mut index = self.index();
            let bytes = index.take(name)?;
            index.add(name, bytes);
        }
        cached_block(fs::read(self.folder.join(name)).ok()?.into())
    }

    pub(super) fn put(&self, name: &str, bytes: &[u8]) {
        let file = [&crc32fast::hash(bytes).to_le_bytes(), bytes].concat();
        let _ = fs::create_dir_all(&self.folder).and_then(|()| fs::write(self.folder.join(name), &file));
        let mut index = self.index();
        index.add(name, file.len() as u64);
        while index.bytes > self.limit
            && let Some(oldest) = index.by_use.values().next().cloned()
        {
            self.remove(&mut index, &oldest);
        }
    }

    pub(super) fn remove_all(&self, prefix: &str) {
        let mut index = self.index();
        let names = index.by_name.range(prefix.to_owned()..).map(|(name, _)| name.clone());
        for name in names.take_while(|name| name.starts_with(prefix)).collect::<Vec<_>>() {
            self.remove(&mut index, &name);
        }
    }

    fn remove(&self, index: &mut Index, name: &str) {
        index.take(name);
        let _ = fs::remove_file(self.folder.join(name));
    }
}
