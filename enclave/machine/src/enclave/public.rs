//! Ordinary methods, by keys that need no hiding: the cheap side of OCQ's mixed-sensitivity join. The other words
//! follow without being looked at.

use std::ops::Range;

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
        let Some((keys, _)) = self.lowered(key) else { return words.to_vec() };
        let order = self.order_of(keys);
        self.picked(words, order.len(), &|rows| order[rows].iter().map(|entry| *entry as u32 as u64).collect())
    }

    pub(super) fn gathered(&self, places: &Column, words: &[Column]) -> Vec<Column> {
        self.picked(words, places.rows, &|rows| self.opened(places, rows))
    }

    /// The keys less the least of them, and that one. Few bits are then left of a key with no declared range.
    fn lowered(&self, key: &Column) -> Option<(Vec<u64>, u64)> {
        let mut keys = self.reveal(key, Reason::Public).ok()?;
        let least = keys.iter().copied().min().unwrap_or(0);
        keys.iter_mut().for_each(|key| *key -= least);
        Some((keys, least))
    }

    /// Zeros, once the machine has halted.
    fn opened(&self, column: &Column, rows: Range<usize>) -> Vec<u64> {
        self.reveal(&self.slice(column, rows.clone()), Reason::Public).unwrap_or_else(|_| vec![0; rows.len()])
    }

    fn picked(&self, words: &[Column], rows: usize, places: &(dyn Fn(Range<usize>) -> Vec<u64> + Sync)) -> Vec<Column> {
        let pick = |word: &Column| {
            let all = self.words(word);
            let block = |rows| {
                let cells = Vec::from_iter(places(rows).into_iter().map(|place| all[place as usize].to_le_bytes()));
                vec![self.keep(cells.into_flattened(), 8)]
            };
            self.by_rows(1, rows, &block).remove(0)
        };
        words.iter().map(pick).collect()
    }

    pub(super) fn distinct_openly(&self, key: &Column) -> Option<[Column; 2]> {
        let (mut keys, least) = self.lowered(key)?;
        let (span, mut values) = (keys.iter().fold(0, |any, key| any | key) / 64, Vec::new());
        if span > keys.len() as u64 {
            for row in self.order_of(keys.clone()) {
                let key = &mut keys[row as u32 as usize];
                values.extend(Some(least + *key).filter(|own| values.last() != Some(own)));
                *key = values.len() as u64 - 1;
            }
            return Some([self.load(&values), self.load(&keys)]);
        }
        // A bit for each possible key, and beside each word of them how many keys came before.
        let mut seen = vec![0u64; span as usize + 1];
        keys.iter().for_each(|key| seen[(key / 64) as usize] |= 1 << (key % 64));
        let mut before = Vec::with_capacity(seen.len());
        for (start, mut bits) in (0..).step_by(64).zip(seen.iter().copied()) {
            before.push(values.len() as u32);
            while bits != 0 {
                values.push(least + (start + u64::from(bits.trailing_zeros())));
                bits &= bits - 1;
            }
        }
        let place = |key: &u64| {
            let word = (key / 64) as usize;
            (before[word] + (seen[word] & !(u64::MAX << (key % 64))).count_ones()).to_le_bytes()
        };
        let block =
            |rows: Range<usize>| vec![self.keep(Vec::from_iter(keys[rows].iter().map(place)).into_flattened(), 4)];
        Some([self.load(&values), self.by_rows(1, keys.len(), &block).remove(0)])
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
