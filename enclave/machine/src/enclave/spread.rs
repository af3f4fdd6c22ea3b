//! Sharing sorts and totals among a pool's workers. Which step is shared, and how, depends only on public sizes.

use std::ops::Range;
use std::sync::{MutexGuard, PoisonError};

use hadal_circuit::Circuit;

use super::job::words_to_send;
use super::{EnclaveMachine, Line, blocks};
use crate::kernel::TILE;
use crate::{Column, Fold, Halt, Machine, rows_of};

/// Sending a word takes about as long as this many gates.
const GATES_A_WORD: usize = 32;
/// Shorter runs are sorted faster than they are sent.
const LEAST_RUN: usize = 1 << 12;

/// The other workers, as the lead sees them.
pub trait Helpers: Send {
    fn count(&self) -> usize;

    /// A step of fewer is not shared.
    fn least_rows(&self) -> usize;

    fn call(&self, helper: usize) -> Result<Box<dyn Line>, Halt>;
}

impl EnclaveMachine {
    pub fn with_helpers(self, helpers: Box<dyn Helpers>) -> Self {
        *self.helpers() = Some(helpers);
        self
    }

    fn helpers(&self) -> MutexGuard<'_, Option<Box<dyn Helpers>>> {
        self.helpers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// This one, and the helpers if they are free.
    pub(super) fn workers(&self) -> usize {
        1 + self.helpers().as_ref().map_or(0, |helpers| helpers.count())
    }

    /// The lead's is the first. `None` if there would be no other.
    fn shares(&self, rows: usize, step: usize) -> Option<Vec<Range<usize>>> {
        let workers = 1 + self.helpers().as_ref().filter(|helpers| rows >= helpers.least_rows())?.count();
        Some(blocks(rows, rows.div_ceil(workers).next_multiple_of(step))).filter(|shares| shares.len() > 1)
    }

    /// Gives each helper its share, does the first, and takes their results: `count` columns of so many rows.
    fn share_out(
        &self,
        shares: &[Range<usize>],
        give: impl Fn(&mut dyn Line, Range<usize>) -> Result<(), Halt>,
        own: &dyn Fn(Range<usize>) -> Vec<Column>,
        (count, rows): (usize, fn(&Range<usize>) -> usize),
    ) -> Option<Vec<Vec<Column>>> {
        let helpers = self.helpers().take_if(|_| !self.has_halted())?;
        let work = || {
            let call = |(helper, share): (usize, &Range<usize>)| {
                helpers.call(helper).and_then(|mut line| give(&mut *line, share.clone()).map(|()| line))
            };
            let lines = shares[1..].iter().enumerate().map(call).collect::<Result<Vec<_>, _>>()?;
            let take = |(mut line, share): (Box<dyn Line>, &Range<usize>)| {
                (0..count).map(|_| self.receive_words(&mut *line, rows(share))).collect()
            };
            [Ok(own(shares[0].clone()))].into_iter().chain(lines.into_iter().zip(&shares[1..]).map(take)).collect()
        };
        let results: Result<_, Halt> = work();
        *self.helpers() = Some(helpers);
        results.map_err(|cause| self.halt(cause)).ok()
    }

    /// Runs are dealt out whole, as in each round of a column sort. A single run is cut, and its parts are merged here.
    pub(super) fn spread_sort(&self, words: &[Column], key_bits: usize, run: usize) -> Option<Vec<Column>> {
        let (rows, least_run) = (rows_of(words), self.helpers().as_ref()?.least_rows().min(LEAST_RUN));
        let is_one_run = run >= rows;
        if run < least_run || (is_one_run && rows > self.room(words.len())) {
            return None;
        }
        let shares = self.shares(rows, if is_one_run { 1 } else { run })?;
        let give = |line: &mut dyn Line, share| self.send_sort(line, &self.slices(words, share), key_bits, run);
        let own = |share| self.sort(&self.slices(words, share), key_bits, run);
        let mut parts = self.share_out(&shares, give, &own, (words.len(), Range::len))?;
        while is_one_run && parts.len() > 1 {
            let merged = |pair: &[Vec<Column>]| match pair {
                [first, second] => self.merge(first, second, key_bits),
                _ => pair[0].clone(),
            };
            parts = parts.chunks(2).map(merged).collect();
        }
        Some(self.stacked(&parts))
    }

    /// Each worker totals its share of the rows, and reads those that are stored for itself.
    pub(super) fn spread_fold(
        &self,
        circuit: &Circuit,
        inputs: &[Column],
        rows: usize,
        folds: &[Fold],
    ) -> Option<Vec<Column>> {
        let shares = self.shares(rows, TILE)?;
        if words_to_send(inputs) * GATES_A_WORD >= circuit.gates.len() * rows {
            return None;
        }
        let give = |line: &mut dyn Line, share| self.send_fold(line, circuit, inputs, share, folds);
        let parts =
            self.share_out(&shares, give, &|share| self.folded(circuit, inputs, share, folds), (folds.len(), |_| 1))?;
        Some(
            self.stacked(&parts)
                .iter()
                .zip(folds)
                .map(|(totals, fold)| self.total(*fold, self.words(totals)))
                .collect(),
        )
    }
}
