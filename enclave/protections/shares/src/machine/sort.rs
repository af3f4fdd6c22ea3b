//! Stable sorts. Quicksort opens its comparisons, which after a shuffle, and with no two keys alike, are those of a random
//! permutation. A narrow key is sorted a bit at a time instead.

use std::ops::Range;

use hadal_crypto::SchemeKey;
use hadal_schemes::stream::Stream;

use super::route::place_bits;
use crate::bit::Bit;
use crate::gates::Schedule;
use crate::lane::{Lane, Sharing};
use crate::party::{NEXT, PARTIES, Party, Plant};
use crate::plane::{self, words_for};

/// Once all pairs within the open stretches are no more than this, or than the rows, one level compares them all.
const FEW_PAIRS: usize = 4096;
const LEAST_SAMPLED: usize = 4;
const MOST_SAMPLED: usize = 63;
/// A rehearsal follows this many stretches, of this many made-up sorts.
const FOLLOWED: usize = 256;
const TRIALS: usize = 8;

fn pairs_in(rows: usize) -> usize {
    rows * rows.saturating_sub(1) / 2
}

/// While a stretch is split, this many of its rows are compared with each other too. Each side's next pivot is the middle one
/// of those that fall in it, which saves rounds and makes their number steady.
fn sampled(rows: usize) -> usize {
    Some((rows / 6).isqrt().min(MOST_SAMPLED)).filter(|count| *count >= LEAST_SAMPLED).unwrap_or(0)
}

fn all_pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| (b, a)))
}

/// Takes an answer for each of `all_pairs`.
fn ranked(rows: &[u32], is_less: impl Iterator<Item = bool>) -> impl Iterator<Item = u32> {
    let mut ranked: Vec<_> = rows.iter().map(|row| (0, *row)).collect();
    all_pairs(rows.len()).zip(is_less).for_each(|((a, b), is_less)| ranked[if is_less { b } else { a }].0 += 1);
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, row)| row)
}

/// Puts the first row in its place, which it returns, and the next pivots first on each side of it.
fn split(rows: &mut [u32], is_less: &mut impl Iterator<Item = bool>, later: &mut Vec<u32>) -> usize {
    let (sample, mut early, mut late) = (rows[1..][..sampled(rows.len())].to_vec(), 0, 1);
    later.clear();
    later.resize(rows.len() + 1, rows[0]);
    // Without a branch, which would be mispredicted half the time.
    for (at, is_less) in (1..rows.len()).zip(&mut *is_less) {
        (rows[early], later[late]) = (rows[at], rows[at]);
        (early, late) = (early + usize::from(is_less), late + usize::from(!is_less));
    }
    rows[early..].copy_from_slice(&later[..late]);
    if !sample.is_empty() {
        // Each side keeps its order, so it begins with its part of the sample.
        let (before, after) = rows.split_at_mut(early);
        let count = before.iter().take_while(|row| sample.contains(row)).count();
        let sample: Vec<_> = ranked(&sample, is_less).collect();
        for (side, part) in [(before, &sample[..count]), (&mut after[1..], &sample[count..])] {
            if let Some(at) = part.get(part.len() / 2).and_then(|middle| side.iter().position(|row| row == middle)) {
                side.swap(0, at);
            }
        }
    }
    early
}

/// The two sides of a pivot, where they have an order to find among the first `wanted` rows.
fn sides(stretch: &Range<usize>, pivot: usize, wanted: usize) -> impl Iterator<Item = Range<usize>> + use<> {
    [stretch.start..pivot, pivot + 1..stretch.end].into_iter().filter(move |side| side.len() > 1 && side.start < wanted)
}

/// The comparisons and the levels that quicksort is expected to take.
fn expected([rows, wanted]: [usize; 2]) -> [usize; 2] {
    let (mut chance, mut comparisons, mut levels) = (Stream::keyed(&SchemeKey::from_bytes([0; 32]), 0), 0, 0);
    for _ in 0..TRIALS {
        let mut within = |rows: &Range<usize>| rows.start + chance.word() as usize % rows.len();
        // Each stretch, with the place where its pivot belongs.
        let (mut open, mut weight) = (vec![(0..rows, within(&(0..rows)))], 1);
        while !open.is_empty() {
            levels += 1;
            let lengths = || open.iter().map(|(stretch, _)| stretch.len());
            let pairs = lengths().map(pairs_in).sum::<usize>().saturating_mul(weight);
            if pairs <= FEW_PAIRS.max(rows) {
                comparisons += 64 * words_for(pairs);
                break;
            }
            comparisons +=
                64 * words_for(weight * lengths().map(|own| own - 1 + pairs_in(sampled(own))).sum::<usize>());
            for (stretch, pivot) in std::mem::take(&mut open) {
                let mut sample = Vec::from_iter((0..sampled(stretch.len())).map(|_| within(&stretch)));
                sample.sort_unstable();
                for side in sides(&stretch, pivot, wanted) {
                    let part = Vec::from_iter(sample.iter().copied().filter(|place| side.contains(place)));
                    let pivot = part.get(part.len() / 2).copied().unwrap_or_else(|| within(&side));
                    open.push((side, pivot));
                }
            }
            if open.len() > FOLLOWED {
                // Every other one by size stands for two.
                open.sort_unstable_by_key(|(stretch, _)| stretch.len());
                (open, weight) = (open.into_iter().skip(within(&(0..2))).step_by(2).collect(), 2 * weight);
            }
        }
    }
    [comparisons / TRIALS, (levels + TRIALS / 2) / TRIALS]
}

impl Party {
    /// The first `wanted` rows, by the first `key` of the bits, of which the last counts most.
    pub(super) fn sorted(&self, bits: &[Bit], key: usize, rows: usize, wanted: usize) -> Vec<Bit> {
        if rows < 2 || key == 0 {
            return bits.iter().map(|bit| self.sliced(bit, 0..wanted)).collect();
        }
        let (ties, [comparisons, levels]) = (place_bits(rows), self.schedules.sort([rows, wanted], expected));
        let comparer = Schedule::built(|net| {
            let (a, b) = (net.secrets(ties + key), net.secrets(ties + key));
            vec![net.compare(&a, &b).1]
        });
        let by_comparing = PARTIES * comparisons * (comparer.ands() + 1) / 8;
        if key * rows * (16 * ties.div_ceil(8) + bits.len() / 2) < by_comparing {
            let lanes = (0..key).fold(self.lanes(bits, rows), |lanes, bit| self.partition(lanes, bit, rows));
            return self.bits(&lanes, wanted, |row| row);
        }
        let numbers = if self.has(Plant::TiedKeys) { vec![Bit::ZERO; ties] } else { self.positions(rows, 1) };
        let lanes = self.shuffle(self.lanes(&[&numbers, bits].concat(), rows), rows);
        if !self.is_live() {
            self.count(by_comparing, levels * (comparer.depth() + 1));
        }
        let order = self.quicksort(&lanes, ties + key, &comparer, rows, wanted).unwrap_or_default();
        self.bits(&lanes, wanted, |row| order[row] as usize).split_off(ties)
    }

    /// Every open stretch is split at once, by its first row.
    fn quicksort(
        &self,
        lanes: &[Lane],
        key: usize,
        comparer: &Schedule,
        rows: usize,
        wanted: usize,
    ) -> Option<Vec<u32>> {
        let (mut order, mut open) =
            (Vec::from_iter(0..self.is_live().then_some(rows as u32)?), Vec::from_iter(Some(0..rows)));
        let cut =
            |(at, lane): (usize, &Lane)| Lane { bits: (key - 64 * at).min(64), shares: lane.shares.clone(), ..*lane };
        let mut keys: Vec<_> = lanes[..key.div_ceil(64)].iter().enumerate().map(cut).collect();
        // Where each of the keys was at first, and how many have been read since they were last laid in order.
        let (mut origins, mut read) = (order.clone(), 0);
        while !open.is_empty() {
            if read > 2 * rows {
                // Otherwise each key that is read would miss the cache.
                let laid = |share: &[u64]| order.iter().map(|row| share[*row as usize]).collect();
                keys.iter_mut().for_each(|lane| *lane = lane.mapped(laid));
                origins = order.iter().map(|row| origins[*row as usize]).collect();
                (order, read) = ((0..rows as u32).collect(), 0);
            }
            let is_last = open.iter().map(|stretch| pairs_in(stretch.len())).sum::<usize>() <= FEW_PAIRS.max(rows);
            let mut pairs = Vec::new();
            for own in open.iter().map(|stretch| &order[stretch.clone()]) {
                let sample = if is_last { own } else { &own[1..][..sampled(own.len())] };
                pairs.extend(own[1..].iter().filter(|_| !is_last).map(|row| [*row, own[0]]));
                pairs.extend(all_pairs(sample.len()).map(|(a, b)| [sample[a], sample[b]]));
            }
            let inputs = [0, 1].map(|at| self.bits(&keys, pairs.len(), |pair| pairs[pair][at] as usize)).concat();
            let shares = self.shares(&self.evaluate(comparer, &inputs, pairs.len())[0], pairs.len()).into_owned();
            self.count(PARTIES * 8 * words_for(pairs.len()), 1);
            let mut answers = self.third_share(&shares[NEXT], 8)?;
            shares.iter().for_each(|share| Sharing::Boolean.mix(&mut answers, share, true));
            let answers = self.opened("comparisons of shuffled rows", answers);

            let (mut is_less, mut still_open, mut later) =
                ((0..).map(|pair| plane::get(&answers, pair)), Vec::new(), Vec::new());
            for stretch in &open {
                let own = &mut order[stretch.clone()];
                if is_last {
                    let sorted: Vec<_> = ranked(own, &mut is_less).collect();
                    own.copy_from_slice(&sorted);
                } else {
                    still_open.extend(sides(stretch, stretch.start + split(own, &mut is_less, &mut later), wanted));
                }
            }
            (open, read) = (still_open, read + pairs.len());
        }
        Some(order.into_iter().map(|row| origins[row as usize]).collect())
    }
}
