//! Batcher's bitonic network, for any number of rows: the missing ones are taken to stand in front and never move. It
//! recurses, so each size of cache gets parts that fit it.

use std::sync::Arc;

use super::rope::{self, Piece, Source};
use super::{BLOCK_ROWS, EnclaveMachine};
use crate::kernel::{Buffer, GROUP_ROWS, Narrow, Pass, Quads, Rule, Shape, TILE};
use crate::{Column, Machine, rows_of};

/// A part this small is finished a layer at a time, in the first cache.
const LEAF_BYTES: usize = 16 << 10;
/// Less than this is not worth sharing between cores.
const SHARED_BYTES: usize = 256 << 10;
const NEVER: u32 = usize::BITS - 1;

fn order(is_reversed: bool, flips_with: u32) -> Rule {
    Rule::Order { reversed: [u64::from(is_reversed).wrapping_neg(); 4], flips_with }
}

fn bytes(quads: &Quads) -> usize {
    quads.count * quads.words * 32
}

fn is_leaf(quads: &Quads) -> bool {
    quads.count.is_power_of_two() && (bytes(quads) <= LEAF_BYTES || quads.count <= 8)
}

/// The largest power of two that is less.
pub(super) fn larger_part(count: usize) -> usize {
    count.next_power_of_two() / 2
}

fn split_every(mut quads: Quads, size: usize) -> Vec<Quads> {
    let mut parts = Vec::new();
    while quads.count > 0 {
        let at = size.min(quads.count);
        let (part, rest) = quads.split(at);
        parts.push(part);
        quads = rest;
    }
    parts
}

impl EnclaveMachine {
    /// Takes rows through a buffer, and gives the first that are `kept`. Their number is a multiple of `GROUP_ROWS`.
    pub(super) fn through(&self, words: &[Column], keys: usize, kept: usize, work: impl FnOnce(Quads)) -> Vec<Column> {
        if self.has_halted() || rows_of(words) == 0 {
            return self.slices(words, 0..kept);
        }
        let mut buffer = Buffer::new(rows_of(words), words.len(), keys);
        let parts = split_every(buffer.quads(), BLOCK_ROWS / 4).into_iter().enumerate();
        self.each(parts.collect(), &|(block, mut quads)| {
            let (rows, mut tile) = (block * BLOCK_ROWS..block * BLOCK_ROWS + 4 * quads.count, [0; TILE]);
            let mut readers: Vec<_> = words.iter().map(|word| self.reader(word, rows.clone())).collect();
            for start in (0..rows.len()).step_by(TILE) {
                let tile = &mut tile[..TILE.min(rows.len() - start)];
                for (word, reader) in readers.iter_mut().enumerate() {
                    reader.read(tile);
                    quads.put(word, start / 4, tile);
                }
            }
        });
        work(buffer.quads());
        // A copy would cost a pass and fresh pages, but frees the rows that are not kept.
        let Some(charge) = (2 * kept > rows_of(words)).then(|| self.charge(buffer.bytes())).flatten() else {
            return self.copied(&buffer, words.len(), kept);
        };
        let buffer = Arc::new((buffer, charge));
        let in_place = |word| rope::column([Piece::whole(Source::Moved { buffer: Arc::clone(&buffer), word }, kept)]);
        (0..words.len()).map(in_place).collect()
    }

    fn copied(&self, buffer: &Buffer, words: usize, rows: usize) -> Vec<Column> {
        self.by_rows(words, rows, &|rows| {
            let mut outputs: Vec<_> = (0..words).map(|_| Vec::with_capacity(8 * rows.len())).collect();
            let mut tile = [0; TILE];
            for start in rows.clone().step_by(TILE) {
                let tile = &mut tile[..TILE.min(rows.end - start)];
                for (word, bytes) in outputs.iter_mut().enumerate() {
                    buffer.read(word, start, tile);
                    self.settings.path.run(Narrow { words: tile, width: 8, bytes });
                }
            }
            outputs.into_iter().map(|bytes| self.keep(bytes, 8)).collect()
        })
    }

    pub(super) fn bitonic_sort(&self, words: &[Column], keys: usize) -> Vec<Column> {
        let filled = self.sized(words, rows_of(words).next_multiple_of(GROUP_ROWS), u64::MAX);
        self.through(&filled, keys, rows_of(words), |quads| self.sort_quads(quads, false))
    }

    pub(super) fn bitonic_merge(&self, first: &[Column], second: &[Column], keys: usize) -> Vec<Column> {
        let rows = rows_of(first) + rows_of(second);
        let rising = self.sized(first, rows.next_multiple_of(GROUP_ROWS) - rows_of(second), u64::MAX);
        let peaked = self.stacked(&[rising, second.iter().map(|word| self.reverse(word)).collect()]);
        self.through(&peaked, keys, rows, |quads| self.butterfly(quads, order(false, NEVER), false))
    }

    pub(super) fn pass(&self, pass: Pass) {
        if self.pool.is_none() || pass.work() * 32 < SHARED_BYTES / 4 || !pass.can_halve() {
            return pass.run_on(self.settings.path);
        }
        let (one, other) = pass.halves();
        self.both(|| self.pass(one), || self.pass(other));
    }

    fn on_parts(&self, quads: Quads, at: usize, first: &(dyn Fn(Quads) + Sync), second: &(dyn Fn(Quads) + Sync)) {
        let is_shared = bytes(&quads) >= SHARED_BYTES;
        let (one, other) = quads.split(at);
        if !is_shared {
            first(one);
            second(other);
        } else if !self.has_halted() {
            self.both(|| first(one), || second(other));
        }
    }

    fn sort_quads(&self, mut quads: Quads, is_reversed: bool) {
        if is_leaf(&quads) {
            let (up, down) = (0, u64::MAX);
            self.pass(quads.pass(Rule::Order { reversed: [up, down, up, down], flips_with: NEVER }, Shape::Start));
            self.pass(quads.pass(order(false, 1), Shape::Across { layers: 1, stride: 1, rises: false }));
            let halves = Rule::Order { reversed: [up, up, down, down], flips_with: NEVER };
            self.pass(quads.pass(halves, Shape::Within { rises: false }));
            return (2..=quads.count.ilog2())
                .for_each(|level| self.leaf(&mut quads, level, order(is_reversed, level), false));
        }
        let at = quads.count - larger_part(quads.count);
        self.on_parts(quads.again(), at, &|part| self.sort_quads(part, is_reversed), &|part| {
            self.sort_quads(part, !is_reversed)
        });
        self.butterfly(quads, order(is_reversed, NEVER), false);
    }

    /// Every layer of each part of 2^`level` quads.
    fn leaf(&self, quads: &mut Quads, level: u32, rule: Rule, rises: bool) {
        let (mut shapes, mut count, mut done) = ([Shape::Within { rises }; 24], 1, 0);
        while done < level {
            let layers = if level - done == 4 { 2 } else { (level - done).min(3) };
            shapes[count] = Shape::Across { layers, stride: 1 << done, rises };
            (count, done) = (count + 1, done + layers);
        }
        if !rises {
            shapes[..count].reverse();
        }
        shapes[..count].iter().for_each(|shape| quads.pass(rule, *shape).run_on(self.settings.path));
    }

    /// One layer for each bit of a row's number. Falling, by order, it sorts rows that rise and then fall.
    pub(super) fn butterfly(&self, mut quads: Quads, rule: Rule, rises: bool) {
        let count = quads.count;
        if is_leaf(&quads) {
            return self.leaf(&mut quads, count.ilog2(), rule, rises);
        }
        let (layers, stride) =
            if count.is_power_of_two() { (3.min(count.ilog2() - 2), 0) } else { (1, larger_part(count)) };
        let top = Shape::Across { layers, stride: stride.max(count >> layers), rises };
        if !rises {
            self.pass(quads.pass(rule, top));
        }
        self.below(quads.again(), layers, rule, rises);
        if rises {
            self.pass(quads.pass(rule, top));
        }
    }

    fn below(&self, quads: Quads, layers: u32, rule: Rule, rises: bool) {
        if layers == 0 {
            return self.butterfly(quads, rule, rises);
        }
        let (at, each) =
            (quads.count - larger_part(quads.count), |part: Quads| self.below(part, layers - 1, rule, rises));
        self.on_parts(quads, at, &each, &each);
    }
}
