//! An ordinary sort, by keys that need no hiding: the cheap side of OCQ's mixed-sensitivity join. The other words
//! follow without being looked at.

use super::{BLOCK_ROWS, EnclaveMachine};
use crate::{Column, Machine, Reason};

/// Each pass deals rows to this many bits' worth of places, which is what a cache keeps open.
const DIGIT_BITS: u32 = 11;

/// A stable counting sort by one digit. Returns where each value's entries end.
fn deal(from: &[u64], to: &mut [u64], shift: u32) -> Vec<u32> {
    let (digit, mut places) = (|entry: u64| (entry >> shift) as usize % (1 << DIGIT_BITS), vec![0u32; 1 << DIGIT_BITS]);
    from.iter().for_each(|entry| places[digit(*entry)] += 1);
    places.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for entry in from {
        let place = &mut places[digit(*entry)];
        to[*place as usize] = *entry;
        *place += 1;
    }
    places
}

impl EnclaveMachine {
    pub(super) fn sorted_openly(&self, key: &Column, words: &[Column]) -> Vec<Column> {
        let Ok(keys) = self.reveal(key, Reason::Public) else { return words.to_vec() };
        let order = self.order_of(keys);
        let gather = |word: &Column| {
            let all = self.words(word);
            let block = |rows: std::ops::Range<usize>| {
                let mut cells = vec![[0; 8]; rows.len()];
                cells
                    .iter_mut()
                    .zip(&order[rows])
                    .for_each(|(cell, row)| *cell = all[*row as u32 as usize].to_le_bytes());
                vec![self.keep(cells.into_flattened(), 8)]
            };
            self.by_rows(1, all.len(), &block).remove(0)
        };
        words.iter().map(gather).collect()
    }

    /// Each entry has a row's number in its low half.
    fn order_of(&self, mut keys: Vec<u64>) -> Vec<u64> {
        let bits = u64::BITS - keys.iter().fold(0, |any, key| any | key).leading_zeros();
        if bits > 32 || keys.len() < BLOCK_ROWS {
            let mut pairs: Vec<_> = keys.into_iter().zip(0..).collect();
            pairs.sort_unstable();
            return pairs.into_iter().map(|(_, row)| row).collect();
        }
        // Each thread deals its rows by their top digit. Then each digit's rows are finished in the cache.
        let (size, low_bits) = (keys.len().div_ceil(self.settings.threads), bits.saturating_sub(DIGIT_BITS - 3));
        let mut dealt = vec![0; keys.len()];
        let shares = keys.chunks_mut(size).zip(dealt.chunks_mut(size)).enumerate();
        let ends = self.each(shares.collect(), &|(share, (keys, dealt))| {
            keys.iter_mut().zip((share * size) as u64..).for_each(|(key, row)| *key = *key << 32 | row);
            deal(keys, dealt, 32 + low_bits)
        });
        let (mut left, mut digits) = (&mut keys[..], Vec::new());
        for digit in 0..1 << (DIGIT_BITS - 3) {
            let start = |ends: &[u32]| if digit == 0 { 0 } else { ends[digit - 1] as usize };
            let own = Vec::from_iter(
                dealt.chunks(size).zip(&ends).map(|(dealt, ends)| &dealt[start(ends)..ends[digit] as usize]),
            );
            let (place, rest) = left.split_at_mut(own.iter().map(|part| part.len()).sum());
            digits.push((own, place));
            left = rest;
        }
        self.each(digits, &|(own, place)| {
            let mut entries = own.concat();
            place.copy_from_slice(&entries);
            for shift in (32..32 + low_bits).step_by(DIGIT_BITS as usize) {
                deal(&entries, place, shift);
                entries.copy_from_slice(place);
            }
        });
        keys
    }
}
