//! A *plane* is one bit of every row, 64 rows to a word. Its bits past the last row mean nothing.

use hadal_circuit::ones;
use hadal_machine::Path;

/// Blocks of 64 rows that are transposed together, which lets the compiler use vectors.
const ABREAST: usize = 16;
const SPREADS: [u64; 6] = [
    0x5555_5555_5555_5555,
    0x3333_3333_3333_3333,
    0x0f0f_0f0f_0f0f_0f0f,
    0x00ff_00ff_00ff_00ff,
    0x0000_ffff_0000_ffff,
    0x0000_0000_ffff_ffff,
];

pub(crate) fn words_for(rows: usize) -> usize {
    rows.div_ceil(64)
}

pub(crate) fn filled(bit: bool) -> u64 {
    u64::from(bit).wrapping_neg()
}

pub(crate) fn get(plane: &[u64], row: usize) -> bool {
    plane[row / 64] >> (row % 64) & 1 == 1
}

/// Into rows that are zero so far.
pub(crate) fn copy(from: &[u64], start: usize, to: &mut [u64], at: usize, count: usize) {
    let read = |row: usize| {
        let later = from.get(row / 64 + 1).map_or(0, |later| later << 1 << (63 - row % 64));
        from[row / 64] >> (row % 64) | later
    };
    let mut done = 0;
    while done < count {
        let offset = (at + done) % 64;
        let taken = (64 - offset).min(count - done);
        to[(at + done) / 64] |= (read(start + done) & ones(taken as u32)) << offset;
        done += taken;
    }
}

pub(crate) fn reversed(plane: &[u64], rows: usize) -> Vec<u64> {
    let (turned, mut moved) =
        (Vec::from_iter(plane.iter().rev().map(|word| word.reverse_bits())), vec![0; plane.len()]);
    copy(&turned, 64 * plane.len() - rows, &mut moved, 0, rows);
    moved
}

/// The even rows, or the odd ones.
pub(crate) fn alternate(plane: &[u64], is_odd: bool) -> Vec<u64> {
    let gather = |word: &u64| {
        (0..5)
            .fold(word >> u32::from(is_odd) & SPREADS[0], |word, step| (word | word >> (1 << step)) & SPREADS[step + 1])
    };
    plane.chunks(2).map(|pair| gather(&pair[0]) | pair.get(1).map_or(0, gather) << 32).collect()
}

pub(crate) fn interleaved(even: &[u64], odd: &[u64], rows: usize) -> Vec<u64> {
    let spread = |plane: &[u64], at: usize| {
        let half = plane[at / 2] >> (32 * (at % 2)) & SPREADS[5];
        (0..5).rev().fold(half, |word, step| (word | word << (1 << step)) & SPREADS[step])
    };
    (0..words_for(rows)).map(|at| spread(even, at) | spread(odd, at) << 1).collect()
}

type Blocks = [[u64; ABREAST]; 64];

/// Three of a transposition's six steps, from step `FIRST` on, for the eight words that they mix with word `start`.
#[inline(always)]
fn transpose_eight<const FIRST: usize>(blocks: &mut Blocks, start: usize) {
    let blocks = &mut blocks[start..][..=7 << FIRST];
    for part in 0..ABREAST / 4 {
        let mut words: [[u64; 4]; 8] = std::array::from_fn(|at| blocks[at << FIRST].as_chunks().0[part]);
        for (step, lows) in [[0, 2, 4, 6], [0, 1, 4, 5], [0, 1, 2, 3]].into_iter().enumerate() {
            let (apart, mask) = (1 << (FIRST + step), SPREADS[FIRST + step]);
            for at in lows {
                let (low, high) = (words[at], words[at | 1 << step]);
                let moved: [u64; 4] = std::array::from_fn(|lane| (low[lane] >> apart ^ high[lane]) & mask);
                words[at] = std::array::from_fn(|lane| low[lane] ^ moved[lane] << apart);
                words[at | 1 << step] = std::array::from_fn(|lane| high[lane] ^ moved[lane]);
            }
        }
        for (at, word) in words.into_iter().enumerate() {
            blocks[at << FIRST].as_chunks_mut().0[part] = word;
        }
    }
}

/// Only the first `bits` planes are made, or are not zero.
fn transpose(blocks: &mut Blocks, bits: usize, is_to_planes: bool) {
    Path::fastest().inlining(
        #[inline(always)]
        || {
            for is_far in [is_to_planes, !is_to_planes] {
                for start in 0..8 {
                    if is_far {
                        transpose_eight::<3>(blocks, start);
                    } else if 8 * start < bits {
                        transpose_eight::<0>(blocks, 8 * start);
                    }
                }
            }
        },
    );
}

/// The planes of each row's low `bits`.
pub(crate) fn of_rows(rows: usize, bits: usize, word: impl Fn(usize) -> u64) -> Vec<Vec<u64>> {
    let mut planes = Vec::from_iter((0..bits).map(|_| Vec::with_capacity(words_for(rows).next_multiple_of(ABREAST))));
    for start in (0..rows).step_by(64 * ABREAST) {
        let mut blocks = [[0; ABREAST]; 64];
        for (block, first) in (start..rows).step_by(64).enumerate().take(ABREAST) {
            (first..rows).zip(&mut blocks).for_each(|(row, own)| own[block] = word(row));
        }
        transpose(&mut blocks, bits, true);
        // A copy of a fixed length needs no call.
        planes.iter_mut().zip(&blocks).for_each(|(plane, own)| plane.extend_from_slice(own));
    }
    planes.iter_mut().for_each(|plane| plane.truncate(words_for(rows)));
    planes
}

/// Each row's word, from at most 64 planes.
pub(crate) fn to_rows(planes: &[impl AsRef<[u64]>], rows: usize) -> Vec<u64> {
    let mut words = Vec::with_capacity(rows);
    for start in (0..rows).step_by(64 * ABREAST) {
        let (mut blocks, count) = ([[0; ABREAST]; 64], (rows - start).min(64 * ABREAST));
        for (own, plane) in blocks.iter_mut().zip(planes) {
            match plane.as_ref()[start / 64..][..words_for(count)].first_chunk() {
                Some(whole) => *own = *whole,
                None => own[..words_for(count)].copy_from_slice(&plane.as_ref()[start / 64..][..words_for(count)]),
            }
        }
        transpose(&mut blocks, planes.len(), false);
        for (block, first) in (0..count).step_by(64).enumerate().take(ABREAST) {
            words.extend(blocks[..(count - first).min(64)].iter().map(|own| own[block]));
        }
    }
    words
}

/// Appends the low `width` bytes of each word.
pub(crate) fn write(words: &[u64], width: usize, bytes: &mut Vec<u8>) {
    let start = bytes.len();
    bytes.resize(start + words.len() * width + 8, 0);
    // Each word overwrites the spare bytes of the one before.
    words
        .iter()
        .enumerate()
        .for_each(|(at, word)| bytes[start + at * width..][..8].copy_from_slice(&word.to_le_bytes()));
    bytes.truncate(start + words.len() * width);
}

pub(crate) fn read(bytes: &[u8], width: usize) -> Vec<u64> {
    let word = |start: usize| match bytes[start..].first_chunk() {
        Some(whole) => u64::from_le_bytes(*whole) & ones(8 * width as u32),
        None => bytes[start..][..width].iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte)),
    };
    (0..bytes.len() / width).map(|at| word(at * width)).collect()
}
