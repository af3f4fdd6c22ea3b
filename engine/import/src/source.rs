use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use hadal_crypto::{Digest, SealedFile};

use crate::names::extension;
use crate::progress::Meter;
use crate::{ImportError, Place};

/// The endings by which a folder's tables are told from its other files.
const TABLE_ENDINGS: &str =
    "csv tsv tab psv txt xlsx xlsm xlsb xls ods json jsonl ndjson parquet arrow arrows feather ipc";
const FINGERPRINT_PIECES: u64 = 64;
const PIECE_BYTES: u64 = 64 << 10;

/// A file on disk, or one that a browser sent and that is kept sealed.
#[derive(Clone)]
pub struct Source {
    name: String,
    size: u64,
    bytes: Bytes,
}

#[derive(Clone)]
enum Bytes {
    /// With the time of its last change when it was first seen. It is not held open: a folder may have thousands.
    File(Arc<Path>, Option<SystemTime>),
    Sealed(Arc<SealedFile>),
}

impl Source {
    /// A file, or the tables' files in a folder and below it, in the order of their names.
    pub fn all_at(path: &Path) -> Result<Vec<Self>, ImportError> {
        if !path.is_dir() {
            return Ok(vec![Self::open(path)?]);
        }
        let unreadable = |cause: String| ImportError::Unreadable { file: path.display().to_string(), cause };
        let mut files = Vec::new();
        list(path, &mut files).map_err(|error| unreadable(error.to_string()))?;
        // A text file beside the data is its description.
        if files.iter().any(|file| extension(&file.to_string_lossy()) != "txt") {
            files.retain(|file| extension(&file.to_string_lossy()) != "txt");
        }
        if files.is_empty() {
            return Err(unreadable("the folder has no CSV, Excel, JSON, Parquet or Arrow file".to_owned()));
        }
        files.sort();
        files.iter().map(|file| Self::open(file)).collect()
    }

    pub fn open(path: &Path) -> Result<Self, ImportError> {
        let name = path.display().to_string();
        let open = || match std::fs::metadata(path)? {
            about if about.is_file() => File::open(path).map(|_| about),
            _ => Err(io::Error::other(
                "it is not a regular file, and an import may read its file twice. Save it to a file first, or pipe it to `hadal import -`",
            )),
        };
        let about = open()
            .map_err(|error: io::Error| ImportError::Unreadable { file: name.clone(), cause: error.to_string() })?;
        Ok(Self { name, size: about.len(), bytes: Bytes::File(path.into(), about.modified().ok()) })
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
        let Bytes::File(path, modified) = &self.bytes else { return false };
        path.metadata().is_ok_and(|about| about.len() != self.size || about.modified().ok() != *modified)
    }

    /// Up to `length` bytes from `offset`.
    pub(crate) fn read_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut buffer = vec![0; self.size.saturating_sub(offset).min(length as u64) as usize];
        Onward::new(self, offset).read_exact(&mut buffer).map(|()| buffer)
    }

    /// The file from its start.
    pub fn reader(&self) -> impl Read + Send + use<> {
        Onward::new(self, 0)
    }

    /// Tells a file that has been seen before: all of a small one, and the size and a spread of pieces of a large one.
    pub fn fingerprint(&self) -> Result<Digest, ImportError> {
        let step = (self.size / FINGERPRINT_PIECES).max(PIECE_BYTES) as usize;
        let mut sampled = self.size.to_be_bytes().to_vec();
        for offset in (0..self.size).step_by(step).chain([self.size.saturating_sub(PIECE_BYTES)]) {
            sampled.extend(self.read_at(offset, PIECE_BYTES as usize).map_err(|error| self.unreadable(error))?);
        }
        Ok(Digest::of(&sampled))
    }

    pub(crate) fn unreadable(&self, cause: impl ToString) -> ImportError {
        ImportError::Unreadable { file: self.name.clone(), cause: cause.to_string() }
    }

    pub(crate) fn malformed(&self, place: Place, problem: impl Into<String>) -> ImportError {
        ImportError::Malformed { file: self.name.clone(), place, problem: problem.into() }
    }
}

fn list(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // Hidden files, Spark's markers and Excel's locks.
        if name.starts_with(['.', '_']) || name.starts_with("~$") {
            continue;
        }
        if entry.file_type()?.is_dir() {
            list(&entry.path(), files)?;
        } else if TABLE_ENDINGS.split(' ').any(|ending| ending == extension(&name)) {
            files.push(entry.path());
        }
    }
    Ok(())
}

/// A source as a reader.
pub struct Onward {
    source: Source,
    file: Option<File>,
    offset: u64,
    pub(crate) meter: Meter,
}

impl Onward {
    pub(crate) fn new(source: &Source, offset: u64) -> Self {
        Self { source: source.clone(), file: None, offset, meter: Meter::default() }
    }
}

impl Read for Onward {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.size.saturating_sub(self.offset).min(buffer.len() as u64) as usize;
        match &self.source.bytes {
            Bytes::Sealed(file) => file.read_at(self.offset, &mut buffer[..length])?,
            Bytes::File(path, _) => {
                let file = match &mut self.file {
                    Some(file) => file,
                    none => none.insert(File::open(path)?),
                };
                file.seek(SeekFrom::Start(self.offset))?;
                file.read_exact(&mut buffer[..length])?;
            }
        }
        self.offset += length as u64;
        self.meter.count(length as u64);
        Ok(length)
    }
}

impl Seek for Onward {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let offset = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(by) => self.source.size.checked_add_signed(by),
            SeekFrom::Current(by) => self.offset.checked_add_signed(by),
        };
        self.offset = offset.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.offset)
    }
}
