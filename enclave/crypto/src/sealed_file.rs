//! Scratch space on a disk that is not trusted.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ring::aead::{Aad, LessSafeKey, MAX_TAG_LEN};
use zeroize::Zeroizing;

use crate::seal::{cipher, nonce};
use crate::{Inauthentic, random};

/// A nameless file of sealed chunks. Its key and its index are only ever in memory, and a chunk's number is its
/// nonce, so chunks cannot be read, changed, moved or dropped from outside.
pub struct SealedFile {
    key: LessSafeKey,
    state: Mutex<State>,
}

struct State {
    file: File,
    /// Where each chunk ends, in the plaintext.
    ends: Vec<u64>,
    /// A failed write may have left ciphertext under the next nonce, which must then never be used again.
    broken: bool,
}

impl State {
    fn start(&self, index: usize) -> u64 {
        index.checked_sub(1).map_or(0, |before| self.ends[before])
    }

    fn seek_to(&mut self, index: usize) -> io::Result<u64> {
        let stored_at = self.start(index) + (index * MAX_TAG_LEN) as u64;
        self.file.seek(SeekFrom::Start(stored_at))
    }
}

impl SealedFile {
    pub fn create_in(folder: &Path) -> io::Result<Self> {
        tempfile::tempfile_in(folder).map(Self::over)
    }

    fn over(file: File) -> Self {
        let key = cipher(&Zeroizing::new(random()));
        Self { key, state: Mutex::new(State { file, ends: Vec::new(), broken: false }) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn chunks(&self) -> usize {
        self.state().ends.len()
    }

    /// The length of the plaintext.
    pub fn size(&self) -> u64 {
        self.state().ends.last().copied().unwrap_or(0)
    }

    /// Returns the new chunk's number.
    pub fn append(&self, mut chunk: Vec<u8>) -> io::Result<usize> {
        let mut state = self.state();
        if std::mem::replace(&mut state.broken, true) {
            return Err(io::Error::other("an earlier write to this scratch file failed"));
        }
        let index = state.ends.len();
        let end = state.start(index) + chunk.len() as u64;
        self.key
            .seal_in_place_append_tag(nonce(index), Aad::empty(), &mut chunk)
            .map_err(|_| io::Error::other("the chunk is too long to seal"))?;
        state.seek_to(index)?;
        state.file.write_all(&chunk)?;
        state.ends.push(end);
        state.broken = false;
        Ok(index)
    }

    pub fn chunk(&self, index: usize) -> io::Result<Vec<u8>> {
        let mut state = self.state();
        let end = *state.ends.get(index).ok_or(io::ErrorKind::UnexpectedEof)?;
        let length = (end - state.start(index)) as usize;
        let mut chunk = vec![0; length + MAX_TAG_LEN];
        state.seek_to(index)?;
        state.file.read_exact(&mut chunk)?;
        drop(state);
        self.key
            .open_in_place(nonce(index), Aad::empty(), &mut chunk)
            .map_err(|_| io::Error::new(io::ErrorKind::InvalidData, Inauthentic))?;
        chunk.truncate(length);
        Ok(chunk)
    }

    /// Fills `buffer` from the plaintext at `offset`.
    pub fn read_at(&self, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
        while !buffer.is_empty() {
            let state = self.state();
            let index = state.ends.partition_point(|end| *end <= offset);
            let skip = (offset - state.start(index)) as usize;
            drop(state);
            offset += buffer.write(&self.chunk(index)?[skip..])? as u64;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_agree_with_a_plain_vector() {
        let mut draw = fastrand::Rng::with_seed(2);
        let (sealed, mut plain) = (SealedFile::create_in(&std::env::temp_dir()).unwrap(), Vec::new());
        for _ in 0..100 {
            let chunk: Vec<u8> = (0..draw.usize(..50)).map(|_| draw.u8(..)).collect();
            plain.extend(&chunk);
            sealed.append(chunk).unwrap();
            let start = draw.usize(..=plain.len());
            let mut read = vec![0; draw.usize(..=plain.len() - start)];
            sealed.read_at(start as u64, &mut read).unwrap();
            assert_eq!(read, plain[start..start + read.len()]);
        }
        assert!(sealed.read_at(plain.len() as u64, &mut [0]).is_err());
    }

    #[test]
    fn the_disk_can_neither_read_nor_change_a_chunk() {
        let disk = tempfile::NamedTempFile::new().unwrap();
        let sealed = SealedFile::over(disk.reopen().unwrap());
        sealed.append(b"first secret".to_vec()).unwrap();
        sealed.append(b"other secret".to_vec()).unwrap();
        let shows_secret = |bytes: &[u8]| bytes.windows(6).any(|window| window == b"secret");
        let stored = std::fs::read(disk.path()).unwrap();
        assert!(!shows_secret(&stored));
        assert!(shows_secret(&sealed.chunk(1).unwrap()), "the search finds plaintext where there is some");

        let (first, second) = stored.split_at(stored.len() / 2);
        let mut flipped = stored.clone();
        flipped[first.len() + 1] ^= 1;
        for damaged in [[second, first].concat(), first.to_vec(), flipped] {
            std::fs::write(disk.path(), damaged).unwrap();
            assert!(sealed.chunk(1).is_err());
        }
    }
}
