//! Searchable encryption: a cell shows nothing until the site is given a token, and then only whether it matches.
//!
//! A token is a pseudorandom function of a term. A cell holds a random nonce and hashes of its tokens with that nonce.

use std::sync::LazyLock;

use hadal_crypto::SchemeKey;

use crate::bitmap::pack;
use crate::cipher::{BATCH, Batch, Block, Cipher, block, halves};
use crate::stream::Stream;

pub type Token = [u8; 16];

/// A nonce and a Bloom filter of 256 bits.
pub const FILTER_BYTES: usize = 40;
const NONCE_BYTES: usize = 8;
/// A filter with fewer terms is topped up to this many, which hides how many it has.
const FILTER_ENTRIES: usize = 48;
const MOST_NEEDLES: usize = 16;

/// The hash of `x = token ^ nonce` is `AES(x) ^ x` under this public key, which is correlation robust (Guo, Katz, Wang
/// and Yu, 2020). A key schedule for each token would cost far more than the block itself.
static PERMUTATION: LazyLock<Cipher> =
    LazyLock::new(|| Cipher::new(&SchemeKey::from_bytes(*b"hadal/1 search: the hash's key. ")));

#[derive(Clone, Copy)]
pub enum Terms {
    /// Every three bytes in a row.
    Trigrams,
    /// What lies between delimiters.
    Words(char),
}

impl Terms {
    fn each<'a>(self, text: &'a str, found: impl FnMut(&'a [u8])) {
        match self {
            Self::Trigrams => text.as_bytes().windows(3).for_each(found),
            Self::Words(delimiter) => {
                text.split(delimiter).filter(|word| !word.is_empty()).map(str::as_bytes).for_each(found)
            }
        }
    }
}

pub struct Search(Cipher);

impl Search {
    pub fn new(key: &SchemeKey) -> Self {
        Self(Cipher::new(key))
    }

    /// CBC-MAC with the length in front, which makes the inputs prefix-free. Up to eight bytes cost one block.
    #[inline(never)]
    pub fn token(&self, term: &[u8]) -> Token {
        let mut state = [first_block(term)];
        self.0.encrypt(&mut state);
        self.absorb_rest(&mut state[0], term);
        state[0]
    }

    fn absorb_rest(&self, state: &mut Block, term: &[u8]) {
        for chunk in term.get(8..).unwrap_or_default().chunks(16) {
            state.iter_mut().zip(chunk).for_each(|(byte, more)| *byte ^= more);
            self.0.encrypt(std::slice::from_mut(state));
        }
    }

    /// A filter of [`FILTER_BYTES`] for each text, laid end to end.
    #[inline(never)]
    pub fn seal_filters(&self, terms: Terms, texts: &[&str]) -> Vec<u8> {
        let (mut filters, mut random) = (Vec::with_capacity(texts.len() * FILTER_BYTES), Stream::fresh());
        let (mut tokens, mut long, mut spans, mut mixed) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for texts in texts.chunks(16) {
            tokens.clear();
            for text in texts {
                let start = tokens.len();
                terms.each(text, |term| {
                    if term.len() > 8 {
                        long.push((tokens.len(), term));
                    }
                    tokens.push(first_block(term));
                });
                spans.push((random.word(), start..tokens.len()));
            }
            self.0.encrypt(&mut tokens);
            long.drain(..).for_each(|(at, term)| self.absorb_rest(&mut tokens[at], term));
            mixed.clear();
            for (nonce, span) in &spans {
                mixed.extend(tokens[span.clone()].iter().map(|token| mix(token, *nonce)));
            }
            PERMUTATION.encrypt(&mut mixed);
            for (nonce, span) in spans.drain(..) {
                let pairs = tokens[span.clone()].iter().zip(&mixed[span]);
                filters.extend(nonce.to_le_bytes());
                filters.extend(fill(pairs.map(|(token, mixed)| hash(token, nonce, mixed)), &mut random));
            }
        }
        filters
    }

    /// Tokens that every text has if it matches this `LIKE` pattern. With none, the pattern narrows nothing.
    pub fn needles(&self, terms: Terms, like_pattern: &str) -> Vec<Token> {
        let (literals, mut needles) = (literals(like_pattern), Vec::new());
        for (at, literal) in literals.iter().enumerate() {
            let mut certain = literal.as_str();
            // A word that touches a wildcard may be part of a longer one.
            if let Terms::Words(delimiter) = terms {
                if at > 0 {
                    certain = certain.split_once(delimiter).map_or("", |(_, after)| after);
                }
                if at + 1 < literals.len() {
                    certain = certain.rsplit_once(delimiter).map_or("", |(before, _)| before);
                }
            }
            terms.each(certain, |term| {
                let token = self.token(term);
                if needles.len() < MOST_NEEDLES && !needles.contains(&token) {
                    needles.push(token);
                }
            });
        }
        needles
    }
}

/// What lies before, between and after a pattern's wildcards.
fn literals(pattern: &str) -> Vec<String> {
    let (mut literals, mut literal, mut characters) = (Vec::new(), String::new(), pattern.chars());
    while let Some(character) = characters.next() {
        match character {
            '%' | '_' => literals.push(std::mem::take(&mut literal)),
            '\\' => literal.push(characters.next().unwrap_or('\\')),
            _ => literal.push(character),
        }
    }
    literals.push(literal);
    literals
}

#[inline]
fn first_block(term: &[u8]) -> Block {
    block(term.len() as u64, term.iter().take(8).rev().fold(0, |head, byte| head << 8 | u64::from(*byte)))
}

#[inline]
fn mix(token: &Token, nonce: u64) -> Block {
    let [low, high] = halves(token);
    block(low ^ nonce, high)
}

/// The hash's low half, given the encryption of the [`mix`].
#[inline]
fn hash(token: &Token, nonce: u64, encrypted: &Block) -> u64 {
    halves(encrypted)[0] ^ halves(token)[0] ^ nonce
}

/// An entry's two bits, each as a byte's place and a mask.
#[inline]
fn bits_of(hash: u64) -> [(usize, u8); 2] {
    [hash as u8, (hash >> 8) as u8].map(|bit| (usize::from(bit / 8), 1 << (bit % 8)))
}

#[inline]
fn has(bits: &[u8], hash: u64) -> bool {
    bits_of(hash).iter().fold(true, |all, (at, mask)| all & (bits[*at] & mask != 0))
}

fn fill(hashes: impl Iterator<Item = u64>, random: &mut Stream) -> [u8; FILTER_BYTES - NONCE_BYTES] {
    let (mut bits, mut seen, mut count) = ([0; FILTER_BYTES - NONCE_BYTES], [0; FILTER_ENTRIES], 0);
    for hash in hashes {
        // A repeated term must count once, or a repetitive text would have a visibly emptier filter.
        if count < FILTER_ENTRIES && !(has(&bits, hash) && seen[..count].contains(&hash)) {
            seen[count] = hash;
            count += 1;
        }
        bits_of(hash).into_iter().for_each(|(at, mask)| bits[at] |= mask);
    }
    for _ in count..FILTER_ENTRIES {
        bits_of(random.word()).into_iter().for_each(|(at, mask)| bits[at] |= mask);
    }
    bits
}

/// A cell for each whole value: a fresh nonce in the high half, and the hash in the low.
#[inline(never)]
pub fn seal_tokens(tokens: &[Token]) -> Vec<i128> {
    let (mut cells, mut random, mut batch) = (Vec::with_capacity(tokens.len()), Stream::fresh(), Batch::<BATCH>::EMPTY);
    for tokens in tokens.chunks(BATCH) {
        let nonces: Vec<_> = tokens.iter().map(|_| random.word()).collect();
        let pairs = tokens.iter().zip(&nonces);
        let mixed = PERMUTATION.map(&mut batch.0, pairs.clone().map(|(token, nonce)| mix(token, *nonce)));
        let blocks = pairs.zip(mixed).map(|((token, nonce), mixed)| block(hash(token, *nonce, mixed), *nonce));
        cells.extend(blocks.map(i128::from_le_bytes));
    }
    cells
}

/// The bitmap of the cells that were sealed from `token`.
#[inline(never)]
pub fn equals(cells: &[i128], token: &Token) -> Vec<u64> {
    let (mut bitmap, mut batch) = (Vec::with_capacity(cells.len().div_ceil(64)), Batch::<BATCH>::EMPTY);
    let nonce = |cell: &i128| (cell >> 64) as u64;
    for cells in cells.chunks(BATCH) {
        let mixed = PERMUTATION.map(&mut batch.0, cells.iter().map(|cell| mix(token, nonce(cell))));
        bitmap.extend(cells.chunks(64).zip(mixed.chunks(64)).map(|(cells, mixed)| {
            pack(cells.iter().zip(mixed).map(|(cell, mixed)| hash(token, nonce(cell), mixed) == *cell as u64))
        }));
    }
    bitmap
}

/// The bitmap of the filters that may have every needle. One that has them is never missed.
#[inline(never)]
pub fn may_contain(filters: &[u8], needles: &[Token]) -> Vec<u64> {
    /// Enough that the second needle still has a few batches of survivors to test.
    const ROWS: usize = 8 * BATCH;
    let filters = filters.as_chunks::<FILTER_BYTES>().0;
    let (mut bitmap, mut batch) = (vec![0; filters.len().div_ceil(64)], Batch::<BATCH>::EMPTY);
    let mut candidates = Vec::with_capacity(ROWS);
    for (filters, bitmap) in filters.chunks(ROWS).zip(bitmap.chunks_mut(ROWS / 64)) {
        let nonce = |row: usize| u64::from_le_bytes(filters[row].as_chunks().0[0]);
        candidates.extend(0..filters.len());
        for needle in needles {
            let mut kept = 0;
            for start in (0..candidates.len()).step_by(BATCH) {
                let inputs = candidates[start..].iter().map(|row| mix(needle, nonce(*row)));
                for (at, mixed) in (start..).zip(PERMUTATION.map(&mut batch.0, inputs)) {
                    // Always writing, and advancing on a match, leaves no branch to mispredict.
                    let row = candidates[at];
                    candidates[kept] = row;
                    kept += usize::from(has(&filters[row][NONCE_BYTES..], hash(needle, nonce(row), mixed)));
                }
            }
            candidates.truncate(kept);
        }
        candidates.drain(..).for_each(|row| bitmap[row / 64] |= 1 << (row % 64));
    }
    bitmap
}

#[cfg(test)]
mod tests;
