//! Seabed's additively symmetric homomorphic encryption, modulo 2^64.
//!
//! Row `i` holds `value + F(i + 1) - F(i)`, where `F(i)` is word `i` of the keystream. The pads of neighbouring rows
//! cancel, so a run of any length costs two blocks to decrypt. A key must encrypt one strand of one segment, once.

use hadal_crypto::SchemeKey;

use crate::cipher::{BATCH, Batch, Block, Cipher, block, halves, words};
use crate::ids::Edges;

const BATCH_ROWS: usize = 2 * BATCH;
/// A limb, its sign and the carries of `PART_ROWS` additions fill 64 bits.
pub const LIMB_BITS: usize = 48;
const LIMB_MASK: i128 = (1 << LIMB_BITS) - 1;

/// Four bits of a bitmap as four masks.
static MASKS: [[u64; 4]; 16] = {
    let (mut masks, mut at) = ([[0; 4]; 16], 0);
    while at < 64 {
        masks[at / 4][at % 4] = (((at as u64 / 4) >> (at % 4)) & 1).wrapping_neg();
        at += 1;
    }
    masks
};

pub struct Ashe(Cipher);

impl Ashe {
    pub fn new(key: &SchemeKey) -> Self {
        Self(Cipher::new(key))
    }

    /// Encrypts a segment's rows, from its first.
    #[inline(never)]
    pub fn encrypt(&self, values: &mut [u64]) {
        let mut batch = Batch::<{ BATCH + 1 }>::EMPTY;
        for (first, values) in (0..).step_by(BATCH_ROWS).zip(values.chunks_mut(BATCH_ROWS)) {
            let stream = self.stream(first, values.len(), &mut batch.0);
            for ((value, here), next) in values.iter_mut().zip(stream).zip(&stream[1..]) {
                *value = value.wrapping_add(pad(here, next));
            }
        }
    }

    /// What to subtract, wrapping, from the wrapping sum of these rows' ciphertexts.
    #[inline(never)]
    pub fn pads(&self, edges: &Edges) -> u64 {
        match edges.steps.len() {
            0 => self.pads_of_bitmap(edges.bitmap_start, &edges.bitmap),
            // Clearing a whole batch would cost more than encrypting these few.
            1..=16 => self.pads_of_steps::<16>(&edges.steps),
            _ => self.pads_of_steps::<128>(&edges.steps),
        }
    }

    #[inline(never)]
    fn pads_of_steps<const BLOCKS: usize>(&self, steps: &[(u32, i32)]) -> u64 {
        let (mut batch, mut sum) = (Batch::<BLOCKS>::EMPTY, 0u64);
        for steps in steps.chunks(BLOCKS) {
            let blocks = self.0.map(&mut batch.0, steps.iter().map(|(row, _)| block(u64::from(row / 2), 0)));
            for (&(row, fall), block) in steps.iter().zip(blocks) {
                sum = sum.wrapping_add(halves(block)[row as usize % 2].wrapping_mul(i64::from(fall) as u64));
            }
        }
        sum
    }

    /// Where most blocks are needed, it is quicker to make every pad and mask it than to look for edges.
    #[inline(never)]
    fn pads_of_bitmap(&self, start: u32, bitmap: &[u64]) -> u64 {
        let (mut batch, mut sums) = (Batch::<{ BATCH + 1 }>::EMPTY, [0; 4]);
        for (first, bitmap) in (u64::from(start)..).step_by(BATCH_ROWS).zip(bitmap.chunks(BATCH_ROWS / 64)) {
            add_selected(self.stream(first, 64 * bitmap.len(), &mut batch.0), bitmap, &mut sums);
        }
        total(&sums)
    }

    /// `F` from the even row `first` to `first + rows`, inclusive.
    fn stream<'a>(&self, first: u64, rows: usize, batch: &'a mut [Block]) -> &'a [[u8; 8]] {
        let blocks = &mut batch[..rows / 2 + 1];
        self.0.keystream(first / 2, 0, blocks);
        words(blocks)
    }
}

#[inline]
fn pad(here: &[u8; 8], next: &[u8; 8]) -> u64 {
    u64::from_le_bytes(*next).wrapping_sub(u64::from_le_bytes(*here))
}

#[inline(never)]
fn add_selected(stream: &[[u8; 8]], bitmap: &[u64], sums: &mut [u64; 4]) {
    let windows = stream.as_chunks::<64>().0.iter().zip(stream[1..].as_chunks::<64>().0);
    for (word, (here, next)) in bitmap.iter().zip(windows) {
        for row in (0..64).step_by(4) {
            let masks = &MASKS[(word >> row) as usize % 16];
            for lane in 0..4 {
                sums[lane] = sums[lane].wrapping_add(pad(&here[row + lane], &next[row + lane]) & masks[lane]);
            }
        }
    }
}

/// A bare pass of AES-256 in counter mode: the baseline against which [`Ashe::encrypt`] is timed.
#[inline(never)]
pub fn counter_mode(key: &SchemeKey, values: &mut [u64]) {
    let (cipher, mut batch) = (Cipher::new(key), Batch::<BATCH>::EMPTY);
    for (first, values) in (0..).step_by(BATCH).zip(values.chunks_mut(BATCH_ROWS)) {
        let blocks = &mut batch.0[..values.len().div_ceil(2)];
        cipher.keystream(first, 0, blocks);
        values.iter_mut().zip(words(blocks)).for_each(|(value, word)| *value ^= u64::from_le_bytes(*word));
    }
}

/// How many limbs a value of magnitude under 2^`bits` needs, so that no sum of `PART_ROWS` of them wraps.
pub fn limbs(bits: u32) -> usize {
    (bits as usize).div_ceil(LIMB_BITS).max(1)
}

/// Limb `at` of each value, counting from the lowest. Only the top limb is signed.
#[inline(never)]
pub fn split(values: &[i128], at: usize, limbs: usize) -> Vec<u64> {
    let mask = if at + 1 == limbs { -1 } else { LIMB_MASK };
    let shift = (LIMB_BITS * at).min(127);
    values.iter().map(|value| (value >> shift & mask) as u64).collect()
}

/// The sum of one part's values, from the sums of their limbs. `None` if it does not fit.
#[inline(never)]
pub fn join(sums: &[u64]) -> Option<i128> {
    // Carrying upward first means that no step overflows unless the answer does.
    fn carried(sums: &[u64], carry: i128) -> Option<i128> {
        match sums {
            [] => Some(0),
            [top] => Some(i128::from(*top as i64) + carry),
            [lowest, higher @ ..] => {
                let sum = i128::from(*lowest) + carry;
                Some(carried(higher, sum >> LIMB_BITS)?.checked_mul(1 << LIMB_BITS)? | sum & LIMB_MASK)
            }
        }
    }
    carried(sums, 0)
}

/// The wrapping sum.
#[inline(never)]
pub fn total(lane: &[u64]) -> u64 {
    lane.iter().fold(0, |sum, value| sum.wrapping_add(*value))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::ids::{self, PART_ROWS};
    use crate::vector_key;

    fn encrypted(key: &SchemeKey, mut values: Vec<u64>) -> Vec<u64> {
        Ashe::new(key).encrypt(&mut values);
        values
    }

    #[test]
    fn vectors() {
        let cells = encrypted(&vector_key(), (0..1025).collect());
        assert_eq!(
            [cells[0], cells[1], cells[1023], cells[1024]],
            [0xafd7e5b2b49a62b7, 0x9bc9e28d197ec21f, 0xaa163c4c0ee4ade3, 0x2aa7171d5afb2549]
        );
        let mut cells: Vec<_> = (0..1025).collect();
        counter_mode(&vector_key(), &mut cells);
        assert_eq!(
            [cells[0], cells[1], cells[1023], cells[1024]],
            [0xd09f492ab60090f2, 0x80772edd6a9af3a8, 0x10f3bac65d42e797, 0xbb09f7126c278a4c]
        );
    }

    #[test]
    fn any_selection_sums_as_its_plain_values_do() {
        let mut random = fastrand::Rng::with_seed(1);
        let plain: Vec<_> = (0..150_001).map(|_| random.u64(..)).collect();
        let (ashe, cells) = (Ashe::new(&vector_key()), encrypted(&vector_key(), plain.clone()));
        let mut edges = Edges::default();
        for _ in 0..600 {
            let (mut rows, mut list) = (ids::tests::selection(&mut random, plain.len() as u64), Vec::new());
            ids::encode(&mut rows, &mut list);
            let sum_of = |lane: &[u64]| total(&rows.iter().map(|row| lane[*row as usize]).collect::<Vec<_>>());
            let mut sum = sum_of(&cells);
            let mut unpad = |_, edges: &Edges| {
                sum = sum.wrapping_sub(ashe.pads(edges));
                Ok(())
            };
            ids::decode(&mut &list[..], &mut edges, &mut unpad).unwrap();
            assert_eq!(sum, sum_of(&plain));
        }
    }

    #[test]
    fn no_pad_repeats_unless_a_key_does() {
        let pads = |keys: [SchemeKey; 2]| -> HashSet<_> {
            keys.iter().flat_map(|key| encrypted(key, vec![0; 5000])).collect()
        };
        assert_eq!(pads([vector_key(), SchemeKey::generate()]).len(), 10_000);
        assert_eq!(pads([vector_key(), vector_key()]).len(), 5000);
    }

    #[test]
    fn a_full_part_of_extremes_never_wraps() {
        let check =
            |values: &[i128], limbs| join(&(0..limbs).map(|at| total(&split(values, at, limbs))).collect::<Vec<_>>());
        let mut random = fastrand::Rng::with_seed(2);
        for bits in [0, 1, 47, 48, 49, 64, 96, 97, 112, 113, 127] {
            let most = i128::MAX >> (127 - bits);
            for value in [most, -most, random.i128(-most..=most)] {
                assert_eq!(check(&[value], limbs(bits)), Some(value));
                assert_eq!(check(&vec![value; PART_ROWS], limbs(bits)), value.checked_mul(PART_ROWS as i128));
            }
        }
        assert_eq!(check(&[-i128::MAX, -1], 3), Some(i128::MIN));
        assert_eq!(check(&[-i128::MAX, -2], 3), None);
        assert_eq!(check(&[i128::MAX, 1], 3), None);
        assert_eq!([48, 49, 96, 97].map(limbs), [1, 2, 2, 3]);
        assert_ne!(check(&vec![1 << 48; PART_ROWS], 1), Some(1 << 63), "one limb too few does wrap");
    }
}
