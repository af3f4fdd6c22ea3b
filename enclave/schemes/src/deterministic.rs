//! Equal values give equal ciphertexts, so a site can join and group, and sees how often each value occurs.

use aes_siv::KeyInit;
use aes_siv::siv::Aes256Siv;
use crypto_bigint::zeroize::Zeroizing;
use hadal_crypto::SchemeKey;

use crate::Malformed;
use crate::cipher::{BATCH, Batch, Block, Cipher, block, halves};
use crate::stream::Stream;

const WORD_KEY: u8 = 0;
const WIDE_KEY: u8 = 1;
const SIV_KEYS: [u8; 2] = [2, 3];
const SHUFFLE_KEY: u8 = 4;

/// As many as FF1 has.
const ROUNDS: u64 = 10;
const NO_HEADERS: [&[u8]; 0] = [];
/// Ends the text, and zeros follow it.
const END: u8 = 0x80;

pub struct Deterministic {
    words: Cipher,
    wide: Cipher,
    bytes: Aes256Siv,
}

impl Deterministic {
    pub fn new(key: &SchemeKey) -> Self {
        let siv_keys = Zeroizing::new(SIV_KEYS.map(|number| *key.subkey(number).expose()));
        Self {
            words: Cipher::new(&key.subkey(WORD_KEY)),
            wide: Cipher::new(&key.subkey(WIDE_KEY)),
            bytes: Aes256Siv::new_from_slice(siv_keys.as_flattened()).expect("AES-SIV takes two keys"),
        }
    }

    /// A balanced Feistel network, so that a ciphertext is no wider than its value.
    #[inline(never)]
    pub fn encrypt_words(&self, words: &mut [u64]) {
        self.feistel(words, 0..ROUNDS);
    }

    #[inline(never)]
    pub fn decrypt_words(&self, words: &mut [u64]) {
        self.feistel(words, (0..ROUNDS).rev());
    }

    fn feistel(&self, words: &mut [u64], rounds: impl Iterator<Item = u64> + Clone) {
        let mut batch = Batch::<BATCH>::EMPTY;
        for words in words.chunks_mut(BATCH) {
            for round in rounds.clone() {
                let masks = self.words.map(&mut batch.0, words.iter().map(|word| block(word & 0xffff_ffff, round)));
                for (word, mask) in words.iter_mut().zip(masks) {
                    *word = (*word ^ halves(mask)[0] << 32).rotate_left(32);
                }
            }
            // Undoing the last swap makes the network its own inverse, with the rounds reversed.
            words.iter_mut().for_each(|word| *word = word.rotate_left(32));
        }
    }

    #[inline(never)]
    pub fn encrypt_wide(&self, values: &mut [i128]) {
        self.permute(values, Cipher::encrypt);
    }

    #[inline(never)]
    pub fn decrypt_wide(&self, values: &mut [i128]) {
        self.permute(values, Cipher::decrypt);
    }

    fn permute(&self, values: &mut [i128], direction: fn(&Cipher, &mut [Block])) {
        let mut batch = Batch::<BATCH>::EMPTY;
        for values in values.chunks_mut(BATCH) {
            let blocks = &mut batch.0[..values.len()];
            blocks.iter_mut().zip(&*values).for_each(|(block, value)| *block = value.to_le_bytes());
            direction(&self.wide, blocks);
            values.iter_mut().zip(blocks).for_each(|(value, block)| *value = i128::from_le_bytes(*block));
        }
    }

    /// AES-SIV, padded so that a length shows only to the next multiple of 16.
    #[inline(never)]
    pub fn encrypt_bytes(&mut self, plain: &[u8]) -> Vec<u8> {
        let padded = (plain.len() + 1).next_multiple_of(16);
        let mut cell = Vec::with_capacity(padded + 16);
        cell.extend_from_slice(plain);
        cell.push(END);
        cell.resize(padded, 0);
        self.bytes.encrypt_in_place(NO_HEADERS, &mut cell).expect("a vector has room for the tag");
        cell
    }

    #[inline(never)]
    pub fn decrypt_bytes(&mut self, cell: &[u8]) -> Result<Vec<u8>, Malformed> {
        let mut plain = self.bytes.decrypt(NO_HEADERS, cell).map_err(|_| Malformed)?;
        let end = plain.iter().rposition(|byte| *byte != 0).filter(|at| plain[*at] == END).ok_or(Malformed)?;
        plain.truncate(end);
        Ok(plain)
    }
}

/// A uniform permutation of `0..count`, which the key and the count fix for good.
#[inline(never)]
pub fn shuffled_codes(key: &SchemeKey, count: usize) -> Vec<u32> {
    let mut codes: Vec<_> = (0..count as u32).collect();
    Stream::keyed(&key.subkey(SHUFFLE_KEY), count as u64).shuffle(&mut codes);
    codes
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::vector_key;

    #[test]
    fn vectors() {
        let (mut scheme, mut words, mut wide) = (Deterministic::new(&vector_key()), [0, u64::MAX - 1], [-2]);
        scheme.encrypt_words(&mut words);
        scheme.encrypt_wide(&mut wide);
        assert_eq!(words, [0x5dc4140c7f00d905, 0x2b11c3cb403aa7fa]);
        assert_eq!(wide[0] as u128, 0xeea2b7f0eecb5ad407c4db25c5c6609f);
        let cell = scheme.encrypt_bytes(b"hadal");
        assert_eq!(hex::encode(cell), "9244f00f3554e64b4cbc57c890ab19cab45b52a08ff53bd2223daaa4ba532da0");
        assert_eq!(shuffled_codes(&vector_key(), 10), [1, 0, 6, 4, 9, 3, 2, 5, 8, 7]);
        assert_eq!(shuffled_codes(&vector_key(), 300)[..4], [198, 210, 36, 284]);
    }

    #[test]
    fn everything_decrypts() {
        let (mut scheme, mut random) = (Deterministic::new(&vector_key()), fastrand::Rng::with_seed(1));
        let plain: (Vec<_>, Vec<_>) = (0..1300).map(|_| (random.u64(..), random.i128(..))).unzip();
        let (mut words, mut wide) = plain.clone();
        scheme.encrypt_words(&mut words);
        scheme.encrypt_wide(&mut wide);
        words.chunks_mut(700).for_each(|words| scheme.decrypt_words(words));
        wide.chunks_mut(700).for_each(|wide| scheme.decrypt_wide(wide));
        assert_eq!((words, wide), plain);
        for length in 0..70 {
            let text: Vec<_> = (0..length).map(|_| [0, END, 1][random.usize(..3)]).collect();
            let cell = scheme.encrypt_bytes(&text);
            assert_eq!(cell.len(), length / 16 * 16 + 32);
            assert_eq!(scheme.decrypt_bytes(&cell), Ok(text));
        }
    }

    #[test]
    fn only_the_same_key_shares_tags() {
        let tags = |key: SchemeKey| {
            let mut words: Vec<_> = (0..200).collect();
            Deterministic::new(&key).encrypt_words(&mut words);
            words
        };
        let ours = tags(vector_key());
        assert!(tags(SchemeKey::generate()).iter().all(|tag| !ours.contains(tag)));
        assert_eq!(tags(vector_key()), ours);
    }

    #[test]
    fn damaged_bytes_are_refused() {
        let mut scheme = Deterministic::new(&vector_key());
        let cell = scheme.encrypt_bytes(b"hadal");
        assert!(scheme.decrypt_bytes(&cell).is_ok());
        for at in 0..cell.len() {
            let mut flipped = cell.clone();
            flipped[at] ^= 1;
            assert_eq!(scheme.decrypt_bytes(&flipped), Err(Malformed));
            assert_eq!(scheme.decrypt_bytes(&cell[..at]), Err(Malformed));
        }
    }

    #[test]
    fn every_shuffle_is_as_likely() {
        let (mut random, mut seen) = (fastrand::Rng::with_seed(2), HashMap::<_, u32>::new());
        for _ in 0..6000 {
            let key = SchemeKey::from_bytes(std::array::from_fn(|_| random.u8(..)));
            *seen.entry(shuffled_codes(&key, 3)).or_default() += 1;
        }
        assert!(seen.len() == 6 && seen.values().all(|count| (900..1100).contains(count)), "{seen:?}");
    }
}
