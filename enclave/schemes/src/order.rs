//! The order-revealing encryption of Chenette, Lewi, Weis and Wu. It shows order, and the first bit that differs.
//!
//! Each bit becomes the digit `bit + F(the bits above it)` modulo 4. Two ciphertexts agree down to the first bit that
//! differs, and there the greater is one more. The digits' low and high bits lie in two planes, so that a few word
//! operations compare them all.

use hadal_crypto::SchemeKey;

use crate::Malformed;
use crate::bitmap::pack;
use crate::cipher::{BATCH, Batch, Cipher, block, halves};

/// One block holds the two-bit pads of a subtree this deep, which has 63 nodes.
const LEVELS: u32 = 6;

pub struct Order {
    cipher: Cipher,
    bits: u32,
}

/// A value's bits so far, and the planes of the pads met on the way down to it.
#[derive(Clone, Copy, Default)]
struct Path {
    value: u64,
    low: u64,
    high: u64,
}

/// The width of each of a ciphertext's two planes.
pub fn plane(bits: u32) -> u32 {
    bits.clamp(16, 64).next_power_of_two()
}

impl Order {
    /// For values under 2^`bits`, where `bits` is from 1 to 64.
    pub fn new(key: &SchemeKey, bits: u32) -> Self {
        assert!((1..=64).contains(&bits), "an ordered value has from 1 to 64 bits");
        Self { cipher: Cipher::new(key), bits }
    }

    /// Each cell is `high plane << plane | low plane`. A value that is too large is taken as the largest.
    #[inline(never)]
    pub fn encrypt(&self, values: &[u64]) -> Vec<u128> {
        let (mut cells, largest) = (Vec::with_capacity(values.len()), u64::MAX >> (64 - self.bits));
        for values in values.chunks(BATCH) {
            let paths = self.descend(values, |value, at, _| value.min(largest) >> at);
            cells.extend(paths[..values.len()].iter().map(|path| self.cell(path)));
        }
        cells
    }

    /// The low plane gives the value, and the high plane checks it.
    #[inline(never)]
    pub fn decrypt(&self, cells: &[u128]) -> Result<Vec<u64>, Malformed> {
        let mut values = Vec::with_capacity(cells.len());
        for cells in cells.chunks(BATCH) {
            let paths = self.descend(cells, |cell, at, pad| cell as u64 >> at ^ pad);
            if paths.iter().zip(cells).any(|(path, cell)| self.cell(path) != *cell) {
                return Err(Malformed);
            }
            values.extend(paths[..cells.len()].iter().map(|path| path.value));
        }
        Ok(values)
    }

    /// Walks a batch down the tree. The lowest bit of `turn(input, bit's position, its low pad)` is the value's next.
    fn descend<T: Copy>(&self, inputs: &[T], turn: impl Fn(T, u32, u64) -> u64) -> [Path; BATCH] {
        let (mut batch, mut paths) = (Batch::<BATCH>::EMPTY, [Path::default(); BATCH]);
        for depth in (0..self.bits).step_by(LEVELS as usize) {
            let (label, left) = (u64::from(self.bits) << 32 | u64::from(depth), self.bits - depth);
            let roots = paths[..inputs.len()].iter().map(|path| block(path.value, label));
            let subtrees = self.cipher.map(&mut batch.0, roots);
            for ((path, subtree), input) in paths.iter_mut().zip(subtrees).zip(inputs) {
                let ([lows, highs], mut node) = (halves(subtree), 1);
                for at in (left.saturating_sub(LEVELS)..left).rev() {
                    let (low, high) = (lows >> node & 1, highs >> node & 1);
                    let bit = turn(*input, at, low) & 1;
                    *path =
                        Path { value: path.value << 1 | bit, low: path.low << 1 | low, high: path.high << 1 | high };
                    node = node << 1 | bit;
                }
            }
        }
        paths
    }

    fn cell(&self, path: &Path) -> u128 {
        u128::from(path.high ^ path.low & path.value) << plane(self.bits) | u128::from(path.low ^ path.value)
    }
}

/// Compares two ciphertexts whose planes have type `$plane`.
///
/// The top bit of `differs` is the first digit that does. `one` is `other + 1` there if the high bits differ by just
/// the carry out of `other`'s low bit, and whichever side holds that top bit is the greater number.
macro_rules! greater {
    ($one:expr, $other:expr, $plane:ty) => {{
        let (mixed, other) = ($one ^ $other, $other as $plane);
        let (differs, behind) = (mixed as $plane, (mixed >> <$plane>::BITS) as $plane ^ other);
        differs & !behind > differs & behind
    }};
}

#[inline(never)]
pub fn is_greater(one: u128, other: u128, plane: u32) -> bool {
    match plane {
        16 => greater!(one, other, u16),
        32 => greater!(one, other, u32),
        _ => greater!(one, other, u64),
    }
}

/// The bitmap of `left > right` over `rows` rows, for planes of 16 bits. A side of length 1 is repeated.
#[inline(never)]
pub fn greater_32(left: &[u32], right: &[u32], rows: usize) -> Vec<u64> {
    compare(left, right, rows, |one, other| greater!(one, other, u16))
}

/// As [`greater_32`], for planes of 32 bits.
#[inline(never)]
pub fn greater_64(left: &[u64], right: &[u64], rows: usize) -> Vec<u64> {
    compare(left, right, rows, |one, other| greater!(one, other, u32))
}

/// As [`greater_32`], for planes of 64 bits.
#[inline(never)]
pub fn greater_128(left: &[i128], right: &[i128], rows: usize) -> Vec<u64> {
    compare(left, right, rows, |one, other| greater!(one, other, u64))
}

/// Rows past the end of a side are false.
fn compare<T: Copy>(left: &[T], right: &[T], rows: usize, greater: impl Fn(T, T) -> bool) -> Vec<u64> {
    let (lefts, rights) = (left[..rows.min(left.len())].chunks(64), right[..rows.min(right.len())].chunks(64));
    let mut bitmap: Vec<_> = match (left, right) {
        (&[one], &[other]) => {
            let word = u64::from(greater(one, other)).wrapping_neg();
            (0..rows).step_by(64).map(|first| word >> (first + 64).saturating_sub(rows)).collect()
        }
        (&[one], _) => rights.map(|others| pack(others.iter().map(|other| greater(one, *other)))).collect(),
        (_, &[other]) => lefts.map(|ones| pack(ones.iter().map(|one| greater(*one, other)))).collect(),
        _ => lefts
            .zip(rights)
            .map(|(ones, others)| pack(ones.iter().zip(others).map(|(a, b)| greater(*a, *b))))
            .collect(),
    };
    bitmap.resize(rows.div_ceil(64), 0);
    bitmap
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bitmap::ones;
    use crate::vector_key;

    fn check(left: &[u128], right: &[u128], rows: usize, bits: u32) -> Vec<usize> {
        fn cast<T>(cells: &[u128], narrow: fn(u128) -> T) -> Vec<T> {
            cells.iter().copied().map(narrow).collect()
        }
        let bitmap = match plane(bits) {
            16 => greater_32(&cast(left, |cell| cell as _), &cast(right, |cell| cell as _), rows),
            32 => greater_64(&cast(left, |cell| cell as _), &cast(right, |cell| cell as _), rows),
            _ => greater_128(&cast(left, |cell| cell as _), &cast(right, |cell| cell as _), rows),
        };
        assert_eq!(bitmap.len(), rows.div_ceil(64));
        ones(&bitmap)
    }

    #[test]
    fn vectors() {
        assert_eq!(Order::new(&vector_key(), 13).encrypt(&[0, 5000]), [0x134b0ea6, 0x104219a9]);
        assert_eq!(Order::new(&vector_key(), 64).encrypt(&[u64::MAX - 5]), [0xda2c60c452b1208d9c19aafaa5ce9c2d]);
    }

    #[test]
    fn ciphertexts_compare_and_decrypt_at_every_width() {
        let mut random = fastrand::Rng::with_seed(1);
        for bits in 1..=64 {
            let (order, largest, rows) =
                (Order::new(&vector_key(), bits), u64::MAX >> (64 - bits), random.usize(3..700));
            let mut left: Vec<_> = (0..rows).map(|_| random.u64(..=largest)).collect();
            left[1..3].copy_from_slice(&[0, largest]);
            let right: Vec<_> = left.iter().map(|value| value ^ random.u64(..=largest) >> random.u32(..bits)).collect();
            let (a, b) = (order.encrypt(&left), order.encrypt(&right));
            assert!((0..rows).all(|row| is_greater(a[row], b[row], plane(bits)) == (left[row] > right[row])));
            for (m, n) in [(rows, rows), (1, rows), (rows, 1), (1, 1)] {
                let expected: Vec<_> = (0..rows).filter(|row| left[row % m] > right[row % n]).collect();
                assert_eq!(check(&a[..m], &b[..n], rows, bits), expected);
            }
            assert_eq!(order.decrypt(&a), Ok(left));
            assert_eq!(order.encrypt(&[u64::MAX]), order.encrypt(&[largest]));
        }
    }

    #[test]
    fn only_the_same_key_compares() {
        let values: Vec<_> = (0..1000).map(|value| value << 22).collect();
        let right = |key: SchemeKey| {
            let (ours, theirs) =
                (Order::new(&vector_key(), 32).encrypt(&values), Order::new(&key, 32).encrypt(&values));
            check(&ours[1..], &theirs, 999, 32).len()
        };
        assert_eq!(right(vector_key()), 999);
        assert!(right(vector_key().subkey(0)) < 900);
    }

    #[test]
    fn damage_is_refused() {
        let order = Order::new(&vector_key(), 40);
        let cell = order.encrypt(&[77])[0];
        assert_eq!(order.decrypt(&[cell]), Ok(vec![77]));
        for bit in [39, 40, 64, 100, 127] {
            assert_eq!(order.decrypt(&[cell ^ 1 << bit]), Err(Malformed));
        }
    }
}
