//! The machine that oblivious operators run on. Its steps take whole columns of secret words, and what a step does
//! depends only on their lengths. An operator cannot look inside a column but by [`Machine::reveal`].

mod enclave;
#[allow(unsafe_code)]
mod kernel;
mod tally;
#[cfg(test)]
mod tests;

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

pub use enclave::{Address, BLOCK_ROWS, Blocks, EnclaveMachine, Helpers, Host, Line, Scratch, Settings};
use hadal_circuit::Circuit;
pub use kernel::Path;
pub use tally::Tally;

/// No column is longer.
pub const MAX_ROWS: usize = 1 << 31;
const SHORTEST_RUN: usize = 1 << 10;

/// Only the machine that made it can use it.
#[derive(Clone)]
pub struct Column {
    rows: usize,
    body: Arc<dyn Any + Send + Sync>,
}

/// Zero changes nothing under any of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Sum,
    Max,
    Or,
    First,
}

/// All the reasons that there are to reveal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It goes to the analyst or to an attested enclave, encrypted, and nothing is decided by it.
    Answer,
    /// A size with its noise.
    PaddedSize,
    /// It comes from `none` columns alone.
    Public,
}

/// Why a machine stopped. None of these depends on the data.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    #[error("the query was cancelled")]
    Cancelled,
    #[error("a segment of table {0} is damaged")]
    Damaged(String),
    #[error("{0}")]
    Storage(String),
    #[error("a step needs more memory than the limit")]
    Memory,
    /// Another of the parties, by its number from 0, and what is wrong with it.
    #[error("{1}")]
    Party(usize, String),
}

/// Where a step takes several columns, they are the words of one table's rows. A machine that has halted goes on giving
/// columns, and says so at the next `reveal`.
pub trait Machine {
    fn constant(&self, word: u64, rows: usize) -> Column;

    /// One row: a word of the query's constants, on a machine that hides them.
    fn secret(&self, _number: usize) -> Option<Column> {
        None
    }

    fn random(&self, rows: usize) -> Column;

    fn slice(&self, column: &Column, rows: Range<usize>) -> Column;

    fn concat(&self, columns: &[Column]) -> Column;

    fn reverse(&self, column: &Column) -> Column;

    /// Each row `each` times in a row, and all that `times` over.
    fn repeat(&self, column: &Column, each: usize, times: usize) -> Column;

    fn map(&self, circuit: &Circuit, inputs: &[Column], rows: usize) -> Vec<Column>;

    /// Folds each of the circuit's outputs to one row, by anything but `First`.
    fn fold(&self, circuit: &Circuit, inputs: &[Column], rows: usize, folds: &[Fold]) -> Vec<Column>;

    /// Running folds, which start afresh at each row where `heads` is 1.
    fn scan(&self, heads: &Column, columns: &[(Fold, Column)]) -> Vec<Column>;

    /// Sorts each `run` of rows by at least their leading `key_bits`. No row's first word may be all ones.
    fn sort(&self, words: &[Column], key_bits: usize, run: usize) -> Vec<Column>;

    /// The rows that such a sort would put first. Runs are sorted and cut, again and again.
    fn leading(&self, words: &[Column], key_bits: usize, keep: usize) -> Vec<Column> {
        let (mut words, run) = (words.to_vec(), (8 * keep).next_power_of_two().max(SHORTEST_RUN));
        loop {
            let count = rows_of(&words);
            let firsts = |word: &Column| {
                self.concat(&Vec::from_iter(
                    (0..count).step_by(run).map(|start| self.slice(word, start..count.min(start + keep))),
                ))
            };
            words = self.sort(&words, key_bits, run).iter().map(firsts).collect();
            if count <= run {
                return words;
            }
        }
    }

    /// If not, a merge takes tables in any order, and costs as much as a sort.
    fn merges_cheaply(&self) -> bool {
        true
    }

    /// Sorts all the rows by a key that the host may learn.
    fn sort_public(&self, key: &Column, words: &[Column]) -> Vec<Column>;

    /// Such a key's different values, rising, and for each row the place of its own among them. There are no more than
    /// `most`. `None` if memory is short.
    fn distinct_public(&self, key: &Column, most: u64) -> Option<[Column; 2]>;

    /// The rows at those `places`, which the host may learn.
    fn gather_public(&self, places: &Column, words: &[Column]) -> Vec<Column>;

    /// Of two tables that are each sorted by some leading bits of their keys. The result is sorted by those.
    fn merge(&self, first: &[Column], second: &[Column], key_bits: usize) -> Vec<Column>;

    /// The rows for which `keep` is 1, in their order, then others or zeros, up to `bound` in all.
    fn compact(&self, words: &[Column], keep: &Column, bound: usize) -> Vec<Column>;

    /// The reverse: moves the rows for which `is_real` is 1, which come first, to their rising `places` among `rows`.
    fn expand(&self, words: &[Column], is_real: &Column, places: &Column, rows: usize) -> Vec<Column>;

    /// The one way out.
    fn reveal(&self, column: &Column, reason: Reason) -> Result<Vec<u64>, Halt>;
}

impl Column {
    pub fn new(rows: usize, body: impl Any + Send + Sync) -> Self {
        Self { rows, body: Arc::new(body) }
    }

    pub fn body<T: Any>(&self) -> &T {
        self.body.downcast_ref().expect("a column stays with its machine")
    }

    pub fn rows(&self) -> usize {
        self.rows
    }
}

fn rows_of(words: &[Column]) -> usize {
    words.first().map_or(0, Column::rows)
}
