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
/// A rehearsal follows this many stretches, of this many made-up sorts.
const FOLLOWED: usize = 256;
const TRIALS: usize = 8;

fn pairs_in(rows: usize) -> usize {
    rows * (rows - 1) / 2
}

/// The two sides of a pivot, where they have an order to find among the first `wanted` rows.
fn sides(stretch: &Range<usize>, pivot: usize, wanted: usize) -> impl Iterator<Item = Range<usize>> + use<> {
    [stretch.start..pivot, pivot + 1..stretch.end].into_iter().filter(move |side| side.len() > 1 && side.start < wanted)
}

/// The comparisons and the levels that quicksort is expected to take.
fn expected(rows: usize, wanted: usize) -> (usize, usize) {
    let (mut chance, mut comparisons, mut levels) = (Stream::keyed(&SchemeKey::from_bytes([0; 32]), 0), 0, 0);
    for _ in 0..TRIALS {
        let (mut open, mut weight) = (Vec::from_iter(Some(0..rows)), 1);
        while !open.is_empty() {
            levels += 1;
            let pairs = open.iter().map(|stretch| pairs_in(stretch.len())).sum::<usize>().saturating_mul(weight);
            if pairs <= FEW_PAIRS.max(rows) {
                comparisons += 64 * words_for(pairs);
                break;
            }
            comparisons += 64 * words_for(weight * open.iter().map(|stretch| stretch.len() - 1).sum::<usize>());
            open = open
                .iter()
                .flat_map(|own| sides(own, own.start + chance.word() as usize % own.len(), wanted))
                .collect();
            if open.len() > FOLLOWED {
                // Every other one by size stands for two.
                open.sort_unstable_by_key(Range::len);
                (open, weight) = (open.into_iter().skip(chance.word() as usize % 2).step_by(2).collect(), 2 * weight);
            }
        }
    }
    (comparisons / TRIALS, (levels + TRIALS / 2) / TRIALS)
}

impl Party {
    /// The first `wanted` rows, by the first `key` of the bits, of which the last counts most.
    pub(super) fn sorted(&self, bits: &[Bit], key: usize, rows: usize, wanted: usize) -> Vec<Bit> {
        if rows < 2 || key == 0 {
            return bits.iter().map(|bit| self.sliced(bit, 0..wanted)).collect();
        }
        let (ties, (comparisons, levels)) = (place_bits(rows), expected(rows, wanted));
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
        let keys: Vec<_> = lanes[..key.div_ceil(64)].iter().enumerate().map(cut).collect();
        while !open.is_empty() {
            let is_last = open.iter().map(|stretch| pairs_in(stretch.len())).sum::<usize>() <= FEW_PAIRS.max(rows);
            let pairs_of = |count: usize| {
                (0..if is_last { count } else { 1 }).flat_map(move |a| (a + 1..count).map(move |b| (b, a)))
            };
            let mut pairs = Vec::new();
            for own in open.iter().map(|stretch| &order[stretch.clone()]) {
                pairs_of(own.len()).for_each(|(a, b)| pairs.push([own[a], own[b]]));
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
                    let mut ranked: Vec<_> = own.iter().map(|row| (0, *row)).collect();
                    pairs_of(own.len())
                        .zip(&mut is_less)
                        .for_each(|((a, b), is_less)| ranked[if is_less { b } else { a }].0 += 1);
                    ranked.sort_unstable();
                    own.iter_mut().zip(ranked).for_each(|(place, (_, row))| *place = row);
                    continue;
                }
                // Without a branch, which would be mispredicted half the time.
                let (mut early, mut late) = (0, 1);
                later.clear();
                later.resize(own.len() + 1, own[0]);
                for (at, is_less) in (1..own.len()).zip(&mut is_less) {
                    (own[early], later[late]) = (own[at], own[at]);
                    (early, late) = (early + usize::from(is_less), late + usize::from(!is_less));
                }
                own[early..].copy_from_slice(&later[..late]);
                still_open.extend(sides(stretch, stretch.start + early, wanted));
            }
            open = still_open;
        }
        Some(order)
    }
}
