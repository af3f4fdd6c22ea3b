//! One collaboration's files. The host can read and change them all, so each is sealed, signed or pinned.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use hadal_agreement::Publication;
use hadal_crypto::{Digest, KeepingKey, Sealed};
use tempfile::NamedTempFile;
use zeroize::Zeroizing;

use super::named;
use crate::threads::held;

const SEALED_FORMAT: &[u8] = b"hadal-kept/1\n";
/// A part's file ends with its index, its length and this.
const PART_FORMAT: &[u8; 8] = b"hadal-p1";
/// Parts that can be read here, parts that are sealed for other parties, and each before it is published.
const SHELVES: [[&str; 2]; 2] = [["parts", "new-parts"], ["parcels", "new-parcels"]];
const ANSWERS: &str = "answers";
/// A file that has not been published by then never will be.
const PUBLISHING_TIME: Duration = Duration::from_secs(24 * 60 * 60);

pub(super) struct Vault {
    folder: PathBuf,
    key: KeepingKey,
    /// Ties what is sealed to its owner and its collaboration.
    context: Vec<u8>,
}

/// A file whose index matches its pin. Each piece is checked as it is read.
pub struct Part<F = File> {
    file: Mutex<F>,
    index: Vec<u8>,
    pub(super) bytes: usize,
}

/// Once this returns, the file outlasts a crash.
pub(super) fn keep(path: &Path, pieces: &[&[u8]]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let mut draft = NamedTempFile::new_in(folder)?;
    pieces.iter().try_for_each(|piece| draft.write_all(piece))?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    // Not every platform can sync a folder.
    folder.ancestors().take(4).for_each(|folder| drop(File::open(folder).and_then(|folder| folder.sync_all())));
    Ok(())
}

impl Vault {
    pub(super) fn open(folder: PathBuf, key: KeepingKey, context: Vec<u8>) -> io::Result<Self> {
        SHELVES.as_flattened().iter().chain([&ANSWERS]).try_for_each(|name| fs::create_dir_all(folder.join(name)))?;
        Ok(Self { folder, key, context })
    }

    pub(super) fn bytes(folder: &Path) -> u64 {
        let files = SHELVES.as_flattened().iter().flat_map(|name| named::<Digest>(&folder.join(name)));
        files.filter_map(|(_, file)| Some(fs::metadata(file).ok()?.len())).sum()
    }

    pub(super) fn log(&self) -> PathBuf {
        self.folder.join("log")
    }

    fn file(&self, shelf: &str, name: Digest) -> PathBuf {
        self.folder.join(shelf).join(name.to_string())
    }

    pub(super) fn seal(&self, name: &str, plain: &[u8]) -> io::Result<()> {
        let sealed = self.key.seal(&[&self.context, name.as_bytes()].concat(), plain);
        keep(&self.folder.join(name), &[SEALED_FORMAT, &sealed.0])
    }

    /// `None` too for what another build sealed.
    pub(super) fn unseal(&self, name: &str) -> Option<Zeroizing<Vec<u8>>> {
        let sealed = Sealed(fs::read(self.folder.join(name)).ok()?.strip_prefix(SEALED_FORMAT)?.to_vec());
        self.key.open(&[&self.context, name.as_bytes()].concat(), &sealed).ok()
    }

    pub(super) fn answer_name(question: Digest) -> String {
        format!("{ANSWERS}/{question}")
    }

    /// The questions whose answers this build can read.
    pub(super) fn answers(&self) -> Vec<Digest> {
        let questions = named(&self.folder.join(ANSWERS)).into_iter().map(|(question, _)| question);
        questions.filter(|question| self.unseal(&Self::answer_name(*question)).is_some()).collect()
    }

    /// Returns whether it is the part with that pin. If not, nothing is written.
    pub(super) fn keep_part(&self, pin: Digest, part: &[u8], is_new: bool) -> io::Result<bool> {
        let (index, length) = (Publication::index(part), (part.len() as u64).to_le_bytes());
        let is_pinned = Digest::of(&index) == pin;
        let path = self.file(SHELVES[0][usize::from(is_new)], pin);
        is_pinned.then(|| keep(&path, &[part, &index, &length, PART_FORMAT])).transpose().map(|_| is_pinned)
    }

    /// What does not match its pin is another party's part, sealed for that one.
    pub(super) fn deposit(&self, pin: Digest, bytes: &[u8]) -> io::Result<()> {
        if self.keep_part(pin, bytes, true)? { Ok(()) } else { keep(&self.file(SHELVES[1][1], pin), &[bytes]) }
    }

    pub(super) fn has(&self, pin: Digest) -> bool {
        SHELVES.iter().any(|[shelf, _]| self.file(shelf, pin).exists())
    }

    pub(super) fn parcel(&self, pin: Digest) -> Option<Vec<u8>> {
        fs::read(self.file(SHELVES[1][0], pin)).ok()
    }

    pub(super) fn part(&self, pin: Digest) -> Option<Part> {
        Part::open(File::open(self.file(SHELVES[0][0], pin)).ok()?, pin)
    }

    /// Takes in the deposits with these pins, and removes every other part.
    pub(super) fn keep_only(&self, pins: &HashSet<Digest>) -> io::Result<()> {
        for [shelf, arrivals] in SHELVES {
            for (pin, file) in named(&self.folder.join(arrivals)) {
                if pins.contains(&pin) {
                    fs::rename(file, self.file(shelf, pin))?;
                } else if crate::storage::age(&fs::metadata(&file)?) > PUBLISHING_TIME {
                    fs::remove_file(file)?;
                }
            }
            let others = named(&self.folder.join(shelf)).into_iter().filter(|(pin, _)| !pins.contains(pin));
            others.into_iter().try_for_each(|(_, file)| fs::remove_file(file))?;
        }
        Ok(())
    }
}

impl<F: Read + Seek> Part<F> {
    pub fn open(mut file: F, pin: Digest) -> Option<Self> {
        let (rest, mut end) = (file.seek(SeekFrom::End(-16)).ok()?, [[0; 8]; 2]);
        file.read_exact(end.as_flattened_mut()).ok().filter(|()| end[1] == *PART_FORMAT)?;
        let bytes = u64::from_le_bytes(end[0]);
        let pieces = bytes.div_ceil(Publication::PIECE_BYTES as u64);
        let mut index = vec![0; rest.checked_sub(bytes).filter(|length| *length == 32 * pieces)? as usize];
        file.seek(SeekFrom::Start(bytes)).and_then(|_| file.read_exact(&mut index)).ok()?;
        (Digest::of(&index) == pin).then(|| Self { file: Mutex::new(file), index, bytes: bytes as usize })
    }

    /// `None` if those bytes are not the pinned ones.
    pub fn read(&self, range: Range<usize>) -> Option<Vec<u8>> {
        let (first, last) = (range.start / Publication::PIECE_BYTES, range.end.div_ceil(Publication::PIECE_BYTES));
        let start = first * Publication::PIECE_BYTES;
        let (digests, end) = (self.index.get(32 * first..32 * last)?, self.bytes.min(last * Publication::PIECE_BYTES));
        let mut bytes = vec![0; end.checked_sub(start)?];
        {
            let mut file = held(&self.file);
            file.seek(SeekFrom::Start(start as u64)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
        }
        (Publication::index(&bytes) == digests)
            .then(|| bytes.get(range.start - start..range.end.checked_sub(start)?).map(<[u8]>::to_vec))?
    }
}
