//! Compacting and expanding, in n log n. Rows that keep their order and close up never collide in a butterfly whose
//! layers settle their places from the lowest bit up. Expanding is the same run backwards.

use hadal_circuit::{Builder, ONE, Wire, ZERO};

use super::EnclaveMachine;
use super::network::larger_part;
use crate::kernel::{GROUP_ROWS, Rule};
use crate::{Column, Fold, Machine, rows_of};

impl EnclaveMachine {
    fn apply(&self, c: &Builder, outputs: &[Wire], inputs: &[Column]) -> Vec<Column> {
        let (circuit, used) = c.extract(outputs);
        self.map(&circuit, &Vec::from_iter(used.iter().map(|at| inputs[*at].clone())), rows_of(inputs))
    }

    pub(super) fn compacted(&self, words: &[Column], keep: &Column, bound: usize) -> Vec<Column> {
        let counts = self.scanned(Fold::Sum, &self.constant(0, keep.rows), keep);
        self.sized(&self.routed(words, [keep, &counts], keep.rows, bound.min(keep.rows), true), bound, 0)
    }

    pub(super) fn expanded(&self, words: &[Column], is_real: &Column, places: &Column, rows: usize) -> Vec<Column> {
        self.routed(words, [is_real, places], rows, rows, false)
    }

    /// A compaction's places count from 1.
    fn routed(
        &self,
        words: &[Column],
        steering: [&Column; 2],
        rows: usize,
        kept: usize,
        compacts: bool,
    ) -> Vec<Column> {
        let (c, rows) = (Builder::default(), rows.next_multiple_of(GROUP_ROWS));
        // The network counts its rows from the missing ones in front.
        let place = c.add(c.input(1, 32), c.constant((rows.next_power_of_two() - rows) as u64));
        let place = c.low(c.subtract(place, if compacts { ONE } else { ZERO }), 31);
        let control = c.or(place, c.up(c.xor(place, c.constant(hadal_circuit::ones(31))), 32));
        let control = self.apply(&c, &[c.select(c.input(0, 1), control, ZERO)], &steering.map(Column::clone));
        self.route(self.sized(&[&control, words].concat(), rows, 0), kept, compacts).split_off(1)
    }

    /// Rows that do not fit in memory take their top layer as a circuit.
    fn route(&self, mut words: Vec<Column>, kept: usize, rises: bool) -> Vec<Column> {
        let rows = rows_of(&words);
        if rows <= self.room(words.len()).max(GROUP_ROWS) {
            return self.through(&words, 0, kept, |quads| self.butterfly(quads, Rule::Route, rises));
        }
        if !rises {
            words = self.top_layer(&words);
        }
        let at = rows - larger_part(rows);
        words = self
            .stacked(&[0..at, at..rows].map(|part| self.route(self.slices(&words, part.clone()), part.len(), rises)));
        self.slices(&if rises { self.top_layer(&words) } else { words }, 0..kept)
    }

    fn top_layer(&self, words: &[Column]) -> Vec<Column> {
        let (c, rows, count) = (Builder::default(), rows_of(words), words.len());
        let apart = larger_part(rows);
        let [first, second] = [0, count].map(|start| Vec::from_iter((start..start + count).map(|at| c.input(at, 64))));
        let swaps = c.low(c.or(c.down(first[0], apart.ilog2()), c.down(second[0], apart.ilog2() + 32)), 1);
        let outputs = [c.select_each(swaps, &second, &first), c.select_each(swaps, &first, &second)].concat();
        let mut first =
            self.apply(&c, &outputs, &[0..rows - apart, apart..rows].map(|part| self.slices(words, part)).concat());
        let second = first.split_off(count);
        self.stacked(&[first, self.slices(words, rows - apart..apart), second])
    }
}
