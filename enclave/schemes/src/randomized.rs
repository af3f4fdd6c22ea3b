//! Counter mode, with the counter block (row, block number). It shows nothing but lengths.
//!
//! No nonce is stored, so a key must encrypt one strand of one segment, once. Nothing here detects damage.

use std::iter::repeat;

use hadal_crypto::SchemeKey;

use crate::cipher::{BATCH, Batch, Block, Cipher, block};

pub struct Randomized(Cipher);

impl Randomized {
    pub fn new(key: &SchemeKey) -> Self {
        Self(Cipher::new(key))
    }

    /// Encrypts or decrypts cells of one width, laid end to end. It stops where the rows or the bytes do.
    #[inline(never)]
    pub fn apply(&self, rows: &[u32], width: usize, cells: &mut [u8]) {
        self.apply_to(rows.iter().copied().zip(repeat(width)), cells);
    }

    /// As [`Self::apply`], with a length for each cell.
    #[inline(never)]
    pub fn apply_ragged(&self, rows: &[u32], lengths: &[u32], cells: &mut [u8]) {
        self.apply_to(rows.iter().zip(lengths).map(|(row, length)| (*row, *length as usize)), cells);
    }

    fn apply_to(&self, shapes: impl Iterator<Item = (u32, usize)>, mut cells: &mut [u8]) {
        let (mut batch, mut used, mut count) = (Batch::<BATCH>::EMPTY, [0; BATCH], 0);
        let mut unclaimed = cells.len();
        for (row, length) in shapes {
            let length = length.min(unclaimed);
            unclaimed -= length;
            for number in 0..length.div_ceil(16) {
                batch.0[count] = block(row.into(), number as u64);
                used[count] = (length - 16 * number).min(16) as u8;
                count += 1;
                if count == BATCH {
                    (cells, count) = (self.cover(&mut batch.0, &used, cells), 0);
                }
            }
        }
        self.cover(&mut batch.0[..count], &used, cells);
    }

    /// XORs the `used` bytes of each counter's encryption into the front of `cells`, and returns the rest.
    fn cover<'a>(&self, counters: &mut [Block], used: &[u8], cells: &'a mut [u8]) -> &'a mut [u8] {
        self.0.encrypt(counters);
        // Each block overwrites the unused end of the one before, which leaves one long XOR that vectorizes.
        let (mut stream, mut length) = ([0; 16 * BATCH], 0);
        for (block, used) in counters.iter().zip(used) {
            stream[length..length + 16].copy_from_slice(block);
            length += usize::from(*used);
        }
        let (front, rest) = cells.split_at_mut(length);
        front.iter_mut().zip(&stream).for_each(|(byte, pad)| *byte ^= pad);
        rest
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vector_key;

    fn pads(rows: &[u32], width: usize) -> Vec<u8> {
        let mut cells = vec![0; rows.len() * width];
        Randomized::new(&vector_key()).apply(rows, width, &mut cells);
        cells
    }

    #[test]
    fn vector() {
        assert_eq!(
            hex::encode(pads(&[7, 300], 18)),
            "600411a4cb4d0da02e107f8d0bcfdab8b48d832cd3bbaf11ad8a8daa7ea2202d79ddf0bc"
        );
    }

    #[test]
    fn a_cell_is_the_same_alone_and_among_others() {
        let mut random = fastrand::Rng::with_seed(1);
        let rows: Vec<_> = (0..1500).map(|_| random.u32(..)).collect();
        let lengths: Vec<_> = rows.iter().map(|_| random.u32(..20_000) >> random.u32(..16)).collect();
        let alone: Vec<_> = rows.iter().zip(&lengths).flat_map(|(row, n)| pads(&[*row], *n as usize)).collect();
        let mut cells = alone.clone();
        Randomized::new(&vector_key()).apply_ragged(&rows, &lengths, &mut cells);
        assert!(cells.iter().all(|byte| *byte == 0));
        for width in [0, 1, 8, 16, 17] {
            assert_eq!(pads(&rows, width), rows.iter().flat_map(|row| pads(&[*row], width)).collect::<Vec<_>>());
        }
    }

    #[test]
    fn no_pad_repeats_unless_a_row_does() {
        let distinct = |rows| pads(rows, 32).chunks(16).collect::<std::collections::HashSet<_>>().len();
        assert_eq!(distinct(&[0, 1]), 4);
        assert_eq!(distinct(&[1, 1]), 2);
    }

    #[test]
    fn false_lengths_stop_at_the_end_of_the_bytes() {
        let mut cells = [0; 20];
        Randomized::new(&vector_key()).apply_ragged(&[1, 2, 3], &[u32::MAX; 2], &mut cells);
        assert_eq!(cells[..], pads(&[1], 20));
    }
}
