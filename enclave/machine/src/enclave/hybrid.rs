//! Hermetic's hybrid sort: a bitonic network over blocks, each pair of which is merged in the ordinary way inside a
//! cache that the host cannot watch, and padded to a fixed time. It is NOT oblivious to a host that can.

use std::hint::black_box;
use std::time::{Duration, Instant};

use super::EnclaveMachine;
use super::network::larger_part;
use crate::{Column, rows_of};

/// The bound on a step's time, as a multiple of the slowest of a few trials on random public rows.
const MARGIN: u32 = 3;
const TRIALS: usize = 3;

/// The memory that stays in the isolated cache.
struct Environment {
    words: usize,
    keys: usize,
    rows: Vec<u64>,
    spare: Vec<u64>,
}

impl Environment {
    /// Merges each two runs of that many rows.
    fn merge(&mut self, run: usize, rows: usize) {
        let (words, keys, size) = (self.words, self.keys, 2 * run * self.words);
        for (from, to) in self.rows[..rows * words].chunks(size).zip(self.spare.chunks_mut(size)) {
            let (mut one, mut other) = from.split_at(from.len().min(run * words));
            for row in to[..from.len()].chunks_mut(words) {
                let is_first = other.is_empty() || (!one.is_empty() && one[..keys] <= other[..keys]);
                let next = if is_first { &mut one } else { &mut other };
                row.copy_from_slice(&next[..words]);
                *next = &next[words..];
            }
        }
        std::mem::swap(&mut self.rows, &mut self.spare);
    }

    fn sort(&mut self, rows: usize) {
        (0..rows.ilog2()).for_each(|level| self.merge(1 << level, rows));
    }

    /// A step that overruns, because the core was taken away, ends at a multiple of the bound.
    fn padded(&mut self, bound: Duration, step: impl FnOnce(&mut Self)) {
        let started = Instant::now();
        self.spare.fill(0);
        step(self);
        let end = bound * (started.elapsed().as_nanos() / bound.as_nanos().max(1) + 1) as u32;
        while started.elapsed() < end {
            std::hint::spin_loop();
        }
    }

    fn bound(&mut self, seed: u64, prepare: impl Fn(&mut Self), step: impl Fn(&mut Self)) -> Duration {
        let mut state = seed | 1;
        let trial = |_| {
            self.rows.iter_mut().for_each(|word| {
                state = state.rotate_left(27).wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
                *word = state;
            });
            // Rows that differ only in their last key take longest to compare.
            self.rows.chunks_mut(self.words).for_each(|row| row[..self.keys - 1].fill(0));
            prepare(self);
            let started = Instant::now();
            step(black_box(self));
            started.elapsed()
        };
        (0..TRIALS).map(trial).max().unwrap_or_default() * MARGIN
    }
}

/// The network's comparisons of blocks: the one that takes the lesser rows, and the other.
fn network(start: usize, count: usize, rises: bool, is_bitonic: bool, pairs: &mut Vec<(usize, usize)>) {
    if count < 2 {
        return;
    }
    let (apart, at) = (larger_part(count), count - larger_part(count));
    if !is_bitonic {
        network(start, at, rises, false, pairs);
        network(start + at, apart, !rises, false, pairs);
    }
    pairs.extend((start..start + at).map(|first| if rises { (first, first + apart) } else { (first + apart, first) }));
    network(start, at, rises, true, pairs);
    network(start + at, apart, rises, true, pairs);
}

impl EnclaveMachine {
    pub(super) fn hybrid_sort(&self, columns: &[Column], keys: usize, cache: usize) -> Vec<Column> {
        let (rows, words) = (rows_of(columns), columns.len());
        let block = 1 << (cache / (32 * words)).clamp(1, rows.max(1)).ilog2();
        let (count, size) = (rows.div_ceil(block), block * words);
        let mut all = vec![u64::MAX; count * size];
        for (at, column) in columns.iter().enumerate() {
            all.iter_mut().skip(at).step_by(words).zip(self.words(column)).for_each(|(cell, word)| *cell = word);
        }
        let mut cached = Environment { words, keys, rows: vec![0; 2 * size], spare: vec![0; 2 * size] };
        let (sort, merge) =
            (|own: &mut Environment| own.sort(block), |own: &mut Environment| own.merge(block, 2 * block));
        let in_halves = |own: &mut Environment| (0..block.ilog2()).for_each(|level| own.merge(1 << level, 2 * block));
        let (sorting, merging) = (cached.bound(1, |_| (), sort), cached.bound(2, in_halves, merge));
        for rows in all.chunks_mut(size).take_while(|_| !self.has_halted()) {
            cached.rows[..size].copy_from_slice(rows);
            cached.padded(sorting, sort);
            rows.copy_from_slice(&cached.rows[..size]);
        }
        let mut pairs = Vec::new();
        network(0, count, true, false, &mut pairs);
        for (low, high) in pairs.into_iter().take_while(|_| !self.has_halted()) {
            let places = [low, high].map(|at| at * size..(at + 1) * size);
            cached.rows.chunks_mut(size).zip(places.clone()).for_each(|(own, place)| own.copy_from_slice(&all[place]));
            cached.padded(merging, merge);
            cached.rows.chunks(size).zip(places).for_each(|(own, place)| all[place].copy_from_slice(own));
        }
        let column = |at| self.load(&Vec::from_iter(all.iter().skip(at).step_by(words).take(rows).copied()));
        (0..words).map(column).collect()
    }
}
