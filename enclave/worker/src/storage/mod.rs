//! The data folder has `identity`, `scratch/`, and with a bucket `cache/` and `bucket`. Each table's manifest and segments are in
//! `workspaces/IDENTITY/TABLE/`, either there, in a shared folder or in a bucket.

mod bucket;
mod cache;
mod cached;
mod folder;
mod identity;
mod marker;
mod probe;
mod quota;
mod shelf;

use std::fs;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use object_store::ObjectStore;
use tempfile::NamedTempFile;

use self::bucket::Bucket;
pub use self::bucket::BucketSettings;
pub use self::cache::cached_block;
use self::folder::Folder;
pub(crate) use self::folder::age;
pub(crate) use self::identity::identity;
pub use self::identity::identity_in;
pub use self::marker::id as site_id;
pub(crate) use self::probe::{probe, refuses_stale_writes};
pub(crate) use self::quota::{Charge, Usage};
pub(crate) use self::shelf::{Pin, Shelf};
use crate::Settings;

/// The version of the whole layout. The identity file begins with it, and a bucket's marker has it.
const FORMAT: &str = "hadal-site/1";
const WORKSPACES: &str = "workspaces";
/// Has the id of the bucket or the shared folder in use. Without it a mistyped url would look like a site that has lost every table.
const REMEMBERED: &str = "bucket";

pub(crate) struct Listed {
    pub(crate) table: String,
    pub(crate) name: String,
    pub(crate) bytes: u64,
    /// In seconds.
    pub(crate) age: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    /// What is really stored, as a backup or a check must have it.
    Original,
    Any,
}

/// An object as it is really stored.
pub(crate) struct Whole {
    pub(crate) bytes: Vec<u8>,
    /// A bucket's ETag for these bytes.
    tag: Option<String>,
}

/// Where objects are kept, by their paths from its top. Every call blocks.
pub(crate) trait Depot: Send + Sync {
    /// Once this returns, the object outlasts a crash.
    fn keep(&self, draft: NamedTempFile, path: &str) -> io::Result<()>;

    /// The same, unless the object has changed from `seen`. A folder leaves that to its lock.
    fn replace(&self, draft: NamedTempFile, path: &str, _seen: Option<&Whole>) -> io::Result<bool> {
        self.keep(draft, path).map(|()| true)
    }

    /// As much of the range as the object has. `None` if there is no such object.
    fn read(&self, path: &str, range: Range<u64>, source: Source) -> io::Result<Option<Vec<u8>>>;

    fn read_whole(&self, path: &str) -> io::Result<Option<Whole>> {
        Ok(self.read(path, 0..u64::MAX, Source::Original)?.map(|bytes| Whole { bytes, tag: None }))
    }

    /// It need not be there.
    fn remove(&self, path: &str) -> io::Result<()>;

    /// The objects in the folders of this one.
    fn list(&self, folder: &str) -> io::Result<Vec<Listed>>;

    /// For queries to read a folder through.
    fn store(&self, folder: &str) -> Arc<dyn ObjectStore>;

    /// Drops any copy that it keeps of an object.
    fn forget(&self, _path: &str) {}

    /// What tells a bucket's prefix, or a shared folder, from any other.
    fn id(&self) -> Option<String> {
        None
    }

    /// The bytes that queries have read from the cache, and from the bucket.
    fn traffic(&self) -> [u64; 2] {
        [0; 2]
    }
}

pub(crate) fn depot(settings: &Settings) -> io::Result<Arc<dyn Depot>> {
    let remembered = settings.data.join(REMEMBERED);
    let known = fs::read_to_string(&remembered).ok();
    let known = known.as_ref().and_then(|line| line.strip_prefix(FORMAT)).map(str::trim);
    let own = Folder::at(&settings.data);
    let check_vacant = |place: String| match own.has_tables()? {
        true => Err(io::Error::other(format!(
            "{} holds tables, which it would no longer serve. Copy that folder to {}/{WORKSPACES}, and move it away",
            settings.data.join(WORKSPACES).display(),
            place.trim_end_matches('/')
        ))),
        false => Ok(()),
    };
    Ok(match (&settings.bucket, &settings.shared_folder, known) {
        (Some(_), Some(_), _) => return Err(io::Error::other("give it a bucket or a shared folder, and not both")),
        (Some(bucket), None, _) => {
            check_vacant(bucket.url.clone())?;
            Arc::new(Bucket::open(bucket, settings, known)?)
        }
        (None, Some(folder), _) => {
            check_vacant(folder.display().to_string())?;
            let explained = crate::explain(format!("cannot use the shared folder {}", folder.display()));
            Arc::new(Folder::shared(folder, known).map_err(explained)?)
        }
        (None, None, None) => Arc::new(own),
        (None, None, Some(_)) => {
            return Err(io::Error::other(format!(
                "this worker has kept its tables in a bucket or a shared folder, and is given none. Put that back in the configuration, or copy its {WORKSPACES} here and remove {}",
                remembered.display()
            )));
        }
    })
}

pub(crate) fn remember(depot: &dyn Depot, data: &std::path::Path) -> io::Result<()> {
    let Some(id) = depot.id() else { return Ok(()) };
    let mut draft = NamedTempFile::new_in(data)?;
    writeln!(draft, "{FORMAT} {id}")?;
    Folder::at(data).keep(draft, REMEMBERED)
}

fn unless_gone(removal: io::Result<()>) -> io::Result<()> {
    removal.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
