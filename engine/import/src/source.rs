use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use hadal_crypto::SealedFile;

use crate::ImportError;

/// A file on disk, or one that a browser sent and that is kept sealed.
#[derive(Clone)]
pub struct Source {
    name: String,
    size: u64,
    bytes: Bytes,
}

#[derive(Clone)]
enum Bytes {
    /// With the time of its last change when it was opened.
    File(Arc<Mutex<File>>, Option<SystemTime>),
    Sealed(Arc<SealedFile>),
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, ImportError> {
        let name = path.display().to_string();
        let open = || match std::fs::metadata(path)? {
            about if about.is_file() => Ok((about, File::open(path)?)),
            about if about.is_dir() => Err(io::Error::other("it is a folder. Name the files in it")),
            _ => Err(io::Error::other(
                "it is not a regular file, and an import may read its file twice. Save it to a file first",
            )),
        };
        let (about, file) = open()
            .map_err(|error: io::Error| ImportError::Unreadable { file: name.clone(), cause: error.to_string() })?;
        Ok(Self { name, size: about.len(), bytes: Bytes::File(Arc::new(Mutex::new(file)), about.modified().ok()) })
    }

    pub fn sealed(name: String, file: Arc<SealedFile>) -> Self {
        Self { name, size: file.size(), bytes: Bytes::Sealed(file) }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// Whether the file has been written to since it was opened.
    pub(crate) fn has_changed(&self) -> bool {
        let Bytes::File(file, modified) = &self.bytes else { return false };
        let about = file.lock().unwrap_or_else(PoisonError::into_inner).metadata();
        about.is_ok_and(|about| about.len() != self.size || about.modified().ok() != *modified)
    }

    /// Up to `length` bytes from `offset`.
    pub(crate) fn read_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut buffer = vec![0; self.size.saturating_sub(offset).min(length as u64) as usize];
        match &self.bytes {
            Bytes::Sealed(file) => file.read_at(offset, &mut buffer)?,
            Bytes::File(file, _) => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(offset))?;
                file.read_exact(&mut buffer)?;
            }
        }
        Ok(buffer)
    }

    pub(crate) fn unreadable(&self, cause: impl ToString) -> ImportError {
        ImportError::Unreadable { file: self.name.clone(), cause: cause.to_string() }
    }
}

/// Counts the bytes that have been worked through, and carries a request to stop.
#[derive(Default)]
pub struct Progress {
    done: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn advance(&self, bytes: u64) -> Result<(), ImportError> {
        self.done.fetch_add(bytes, Relaxed);
        if self.cancelled.load(Relaxed) { Err(ImportError::Cancelled) } else { Ok(()) }
    }
}
