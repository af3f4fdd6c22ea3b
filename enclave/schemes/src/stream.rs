//! Random numbers from AES in counter mode, since the operating system is too slow to ask for each row.

use std::convert::Infallible;

use crypto_bigint::rand_core::{TryCryptoRng, TryRng};
use hadal_crypto::SchemeKey;

use crate::cipher::{Batch, Cipher, words};

const BLOCKS: usize = 256;

/// It cannot be copied or turned back.
pub struct Stream {
    cipher: Cipher,
    label: u64,
    drawn: u64,
    batch: Batch<BLOCKS>,
}

impl Stream {
    pub fn keyed(key: &SchemeKey, label: u64) -> Self {
        Self { cipher: Cipher::new(key), label, drawn: 0, batch: Batch::EMPTY }
    }

    pub fn fresh() -> Self {
        Self::keyed(&SchemeKey::generate(), 0)
    }

    #[inline]
    pub fn word(&mut self) -> u64 {
        let at = self.drawn as usize % (2 * BLOCKS);
        if at == 0 {
            self.cipher.keystream(self.drawn / 2, self.label, &mut self.batch.0);
        }
        self.drawn += 1;
        u64::from_le_bytes(words(&self.batch.0)[at])
    }

    /// What as many calls of [`Self::word`] would give.
    #[inline(never)]
    pub fn fill(&mut self, mut left: &mut [u64]) {
        while !left.is_empty() {
            let at = self.drawn as usize % (2 * BLOCKS);
            if at == 0 {
                self.cipher.keystream(self.drawn / 2, self.label, &mut self.batch.0);
            }
            let own;
            (own, left) = left.split_at_mut(left.len().min(2 * BLOCKS - at));
            own.iter_mut()
                .zip(&words(&self.batch.0)[at..])
                .for_each(|(word, bytes)| *word = u64::from_le_bytes(*bytes));
            self.drawn += own.len() as u64;
        }
    }

    /// Exactly uniform: a word in the last, incomplete multiple of `bound` is drawn again.
    #[inline]
    fn below(&mut self, bound: u64) -> u64 {
        loop {
            let word = self.word();
            let rest = word % bound;
            if (word - rest).checked_add(bound - 1).is_some() {
                return rest;
            }
        }
    }

    /// Fisher and Yates's shuffle. Stored codes depend on its every step, so it is not a library's, which may change.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }
}

impl TryRng for Stream {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.word() as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.word())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        for chunk in bytes.chunks_mut(8) {
            chunk.copy_from_slice(&self.word().to_le_bytes()[..chunk.len()]);
        }
        Ok(())
    }
}

impl TryCryptoRng for Stream {}
