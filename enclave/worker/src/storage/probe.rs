//! Trying the storage with an object that belongs to no table. Its drafts are made in `folder`.

use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::Depot;

fn draft(folder: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(bytes).map(|()| draft)
}

/// `test` is given the object's path and its bytes.
fn with_object<T>(depot: &dyn Depot, folder: &Path, test: impl FnOnce(&str, &[u8]) -> io::Result<T>) -> io::Result<T> {
    let bytes = hadal_crypto::random::<16>();
    let path = format!("probe-{}", hex::encode(bytes));
    depot.keep(draft(folder, &bytes)?, &path)?;
    let outcome = test(&path, &bytes);
    depot.remove(&path).and(outcome)
}

/// Writes, reads and removes it.
pub(crate) fn probe(depot: &dyn Depot, folder: &Path) -> io::Result<()> {
    with_object(depot, folder, |path, bytes| match depot.read_whole(path)? {
        Some(read) if read.bytes == bytes => Ok(()),
        _ => Err(io::Error::other("it did not give back what was written")),
    })
}

/// Whether a bucket has conditional writes. Some take the conditions, and ignore them.
pub(crate) fn refuses_stale_writes(depot: &dyn Depot, folder: &Path) -> io::Result<bool> {
    with_object(depot, folder, |path, _| {
        let seen = depot.read_whole(path)?;
        depot.keep(draft(folder, b"later")?, path)?;
        let replace = |seen| depot.replace(draft(folder, b"stale")?, path, seen);
        Ok(!replace(seen.as_ref())? && !replace(None)?)
    })
}
