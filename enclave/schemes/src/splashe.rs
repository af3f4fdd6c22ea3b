//! Splayed ASHE: sums by a dimension, without showing how common each of its values is.
//!
//! The basic form has a splay for each value. The enhanced form deals a segment's rows into buckets of public sizes,
//! with at most two values in each, so two splays are enough however skewed the values are.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::stream::Stream;

/// Each row's value if it is in `slot`, and otherwise 0. Every splay must be encrypted under a key of its own.
#[inline(never)]
pub fn splay(values: &[u64], slots: &[u32], slot: u32) -> Vec<u64> {
    values.iter().zip(slots).map(|(value, its)| value & u64::from(*its == slot).wrapping_neg()).collect()
}

/// A segment's new arrangement. All three are indexed by output position.
pub struct Balanced {
    /// The input row.
    pub order: Vec<u32>,
    /// `position * values / rows`, whatever the data.
    pub buckets: Vec<u32>,
    /// 0 or 1. Rows with the same bucket and slot have the same code. A bucket with one code may use either slot.
    pub slots: Vec<u32>,
}

/// Deals rows into `values` buckets by the alias method. Every code must be under `values`.
#[inline(never)]
pub fn balance(codes: &[u32], values: u32) -> Balanced {
    let mut random = Stream::fresh();
    let mut piles = vec![Vec::new(); values as usize];
    (0..).zip(codes).for_each(|(row, code)| piles[*code as usize].push(row));
    piles.iter_mut().for_each(|pile| random.shuffle(pile));
    random.shuffle(&mut piles);
    let mut by_size: BTreeSet<_> = piles.iter().map(Vec::len).zip(0..).collect();

    // Each bucket takes all of the smallest pile and the rest from the largest, so as many piles as buckets remain.
    // Any bucket's size is their mean rounded up or down, so it lies between the smallest pile and the largest.
    let mut spans: Vec<_> = (0..values).map(|bucket| (bucket, positions(bucket, values, codes.len()))).collect();
    random.shuffle(&mut spans);

    let zeros = vec![0; codes.len()];
    let mut balanced = Balanced { order: zeros.clone(), buckets: zeros.clone(), slots: zeros };
    let mut dealt = Vec::new();
    for (bucket, span) in spans {
        let slot = random.word() as u32 & 1;
        let (_, smallest) = by_size.pop_first().expect("a pile remains for each bucket");
        dealt.extend(piles[smallest].drain(..).map(|row| (row, slot)));
        if let Some((size, largest)) = by_size.pop_last() {
            let left = size - (span.len() - dealt.len());
            dealt.extend(piles[largest].drain(left..).map(|row| (row, 1 - slot)));
            by_size.insert((left, largest));
        }
        random.shuffle(&mut dealt);
        for (at, (row, slot)) in span.zip(dealt.drain(..)) {
            (balanced.order[at], balanced.buckets[at], balanced.slots[at]) = (row, bucket, slot);
        }
    }
    balanced
}

fn positions(bucket: u32, values: u32, rows: usize) -> Range<usize> {
    let start = |bucket| (u64::from(bucket) * rows as u64).div_ceil(values.into()) as usize;
    start(bucket)..start(bucket + 1)
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, HashSet};

    use super::*;

    #[test]
    fn vectors() {
        assert_eq!(splay(&[5, 6, 7], &[1, 0, 1], 1), [5, 0, 7]);
        assert_eq!(balance(&[2, 2, 2, 2, 2, 0, 2], 3).buckets, [0, 0, 0, 1, 1, 2, 2]);
        assert!(balance(&[], 0).order.is_empty());
    }

    #[test]
    fn every_row_is_dealt_once_and_a_slot_holds_one_code() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (rows, values, skew) = (random.u32(..400) >> random.u32(..6), random.u32(1..40), random.u32(..7));
            let codes: Vec<_> = (0..rows).map(|_| random.u32(..values) >> random.u32(..=skew)).collect();
            let Balanced { mut order, buckets, slots } = balance(&codes, values);
            assert!(buckets.iter().copied().eq((0..rows).map(|at| at * values / rows)));
            let mut held = HashMap::new();
            for ((row, bucket), slot) in order.iter().zip(buckets).zip(slots) {
                let code = codes[*row as usize];
                assert!(slot < 2 && *held.entry((bucket, slot)).or_insert(code) == code);
            }
            order.sort();
            assert!(order.into_iter().eq(0..rows));
        }
    }

    #[test]
    fn skew_does_not_show() {
        let even: Vec<_> = (0..1003).map(|row| row % 8).collect();
        let skewed: Vec<_> = (1..1004u32).map(|row| row.trailing_zeros().min(7)).collect();
        assert_eq!(balance(&even, 8).buckets, balance(&skewed, 8).buckets);
        let commonest = |tags: &[u32]| (0..8).map(|tag| tags.iter().filter(|its| **its == tag).count()).max();
        assert_ne!(commonest(&even), commonest(&skewed), "the codes themselves do show it");
    }

    #[test]
    fn a_rare_row_may_land_anywhere() {
        let codes = [0, 1, 1, 2, 2, 2, 2, 2, 2, 2];
        let place = |order: &[u32]| order.iter().position(|row| *row == 0);
        assert_eq!((0..1000).map(|_| place(&balance(&codes, 3).order)).collect::<HashSet<_>>().len(), codes.len());
    }
}
