//! A machine with no data, which adds up what the enclave's would take.

use std::cell::Cell;
use std::ops::Range;

use hadal_circuit::Circuit;

use crate::{Column, Fold, Halt, Machine, Reason, rows_of};

/// Nanoseconds for one row on two cores, scaled to fit `hadal bench tpch-oblivious`.
const GATE: f64 = 0.09;
const COPY: f64 = 0.7125;
const SCAN: f64 = 1.425;
const EXCHANGE: f64 = 0.1425;
const PUBLIC_SORT: f64 = 12.0;
const DRAWING: f64 = 15.0;
const SENDING: f64 = 20.25;

#[derive(Default)]
pub struct Tally {
    nanos: Cell<f64>,
    widest: Cell<usize>,
}

fn columns(count: usize, rows: usize) -> Vec<Column> {
    vec![Column::new(rows, ()); count]
}

fn levels(rows: usize) -> f64 {
    (rows.max(2) as f64).log2()
}

impl Tally {
    pub fn seconds(&self) -> f64 {
        self.nanos.get() / 1e9
    }

    /// The bytes of the largest table that a step took or gave.
    pub fn widest(&self) -> usize {
        self.widest.get()
    }

    /// To sort that many rows, in seconds.
    pub fn sorting(rows: f64, words: f64) -> f64 {
        let levels = levels(rows as usize);
        Self::network(rows, words, levels * (levels + 1.0) / 2.0)
    }

    /// To merge, compact or expand them.
    pub fn moving(rows: f64, words: f64) -> f64 {
        Self::network(rows, words + 1.0, levels(rows as usize))
    }

    fn network(rows: f64, words: f64, layers: f64) -> f64 {
        rows * (words * 2.0 * COPY + (words + 0.5) * layers * EXCHANGE / 2.0) / 1e9
    }

    fn add(&self, rows: usize, words: usize, nanos: f64) {
        self.nanos.set(self.nanos.get() + nanos);
        self.widest.set(self.widest.get().max(rows.saturating_mul(8 * words)));
    }

    fn moved(&self, rows: usize, words: usize) {
        self.add(rows, words + 1, Self::moving(rows as f64, words as f64) * 1e9);
    }
}

impl Machine for Tally {
    fn constant(&self, _: u64, rows: usize) -> Column {
        Column::new(rows, ())
    }

    fn secret(&self, _: usize) -> Option<Column> {
        Some(Column::new(1, ()))
    }

    fn random(&self, rows: usize) -> Column {
        self.add(rows, 1, (rows - 1) as f64 * DRAWING);
        Column::new(rows, ())
    }

    fn slice(&self, _: &Column, rows: Range<usize>) -> Column {
        Column::new(rows.len(), ())
    }

    fn concat(&self, columns: &[Column]) -> Column {
        Column::new(columns.iter().map(Column::rows).sum(), ())
    }

    fn reverse(&self, column: &Column) -> Column {
        column.clone()
    }

    fn repeat(&self, column: &Column, each: usize, times: usize) -> Column {
        let rows = column.rows * each * times;
        self.add(rows, 1, if column.rows > 1 { rows as f64 * SCAN } else { 0.0 });
        Column::new(rows, ())
    }

    fn map(&self, circuit: &Circuit, inputs: &[Column], rows: usize) -> Vec<Column> {
        let words = circuit.outputs.len();
        self.add(rows, words, rows as f64 * (circuit.gates.len() as f64 * GATE + (inputs.len() + words) as f64 * COPY));
        columns(words, rows)
    }

    fn fold(&self, circuit: &Circuit, inputs: &[Column], rows: usize, folds: &[Fold]) -> Vec<Column> {
        self.add(0, 0, rows as f64 * ((circuit.gates.len() + folds.len()) as f64 * GATE + inputs.len() as f64 * COPY));
        columns(folds.len(), 1)
    }

    fn scan(&self, heads: &Column, scanned: &[(Fold, Column)]) -> Vec<Column> {
        self.add(heads.rows, scanned.len(), (heads.rows * scanned.len()) as f64 * SCAN);
        columns(scanned.len(), heads.rows)
    }

    fn sort(&self, words: &[Column], _: usize, run: usize) -> Vec<Column> {
        let (rows, run) = (rows_of(words), run.min(rows_of(words)).max(1) as f64);
        self.add(rows, words.len(), Self::sorting(run, words.len() as f64) * rows as f64 / run * 1e9);
        words.to_vec()
    }

    fn sort_public(&self, key: &Column, words: &[Column]) -> Vec<Column> {
        self.add(key.rows, words.len() + 3, key.rows as f64 * (PUBLIC_SORT + words.len() as f64 * 2.0 * SCAN));
        words.to_vec()
    }

    fn distinct_public(&self, key: &Column, most: u64) -> Option<[Column; 2]> {
        self.add(key.rows, 4, key.rows as f64 * 4.0 * SCAN);
        Some([Column::new(most.min(key.rows as u64) as usize, ()), key.clone()])
    }

    fn gather_public(&self, places: &Column, words: &[Column]) -> Vec<Column> {
        self.add(places.rows, words.len(), (places.rows * words.len()) as f64 * 2.0 * SCAN);
        columns(words.len(), places.rows)
    }

    fn merge(&self, first: &[Column], second: &[Column], _: usize) -> Vec<Column> {
        self.moved(rows_of(first) + rows_of(second), first.len());
        columns(first.len(), rows_of(first) + rows_of(second))
    }

    fn compact(&self, words: &[Column], keep: &Column, bound: usize) -> Vec<Column> {
        self.moved(keep.rows, words.len() + 1);
        columns(words.len(), bound)
    }

    fn expand(&self, words: &[Column], _: &Column, _: &Column, rows: usize) -> Vec<Column> {
        self.moved(rows, words.len() + 1);
        columns(words.len(), rows)
    }

    /// It has nothing to reveal, and gives no words.
    fn reveal(&self, column: &Column, _: Reason) -> Result<Vec<u64>, Halt> {
        self.add(0, 0, column.rows as f64 * SENDING);
        Ok(Vec::new())
    }
}
