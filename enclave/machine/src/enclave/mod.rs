//! The machine inside an enclave. It assumes no private memory: every address that it touches is public.

mod column_sort;
mod hybrid;
mod job;
mod network;
mod public;
mod rope;
mod route;
mod spread;
mod steps;

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hadal_circuit::Circuit;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

pub use self::job::{Address, Line};
use self::rope::{Piece, Source};
pub use self::spread::Helpers;
use crate::{Column, Fold, Halt, Machine, Path, Reason, rows_of};

/// Rows that are stored, sealed and handed to a thread together.
pub const BLOCK_ROWS: usize = 1 << 14;
/// A scratch file is freed only whole, so none grows past this.
const SCRATCH_BYTES: usize = 256 << 20;

/// Blocks outside the machine's memory, by their numbers.
pub trait Blocks: Send + Sync {
    fn fetch(&self, number: usize) -> Result<Vec<u8>, Halt>;

    /// Where a helper can fetch it for itself, if it can.
    fn address(&self, _number: usize) -> Option<Address> {
        None
    }
}

pub trait Scratch: Blocks {
    fn append(&self, block: Vec<u8>) -> Result<usize, Halt>;
}

/// What the machine needs of the program around it.
pub trait Host: Send + Sync {
    fn random(&self) -> u64;

    fn randoms(&self, count: usize) -> Vec<u64> {
        (0..count).map(|_| self.random()).collect()
    }

    /// It must be encrypted.
    fn scratch(&self) -> Result<Arc<dyn Scratch>, Halt>;

    fn is_cancelled(&self) -> bool {
        false
    }

    /// Sees everything that is revealed, before anything else does. An audit takes the mark of secrecy off it here.
    fn revealing(&self, _words: &mut [u64], _reason: Reason) {}
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub path: Path,
    pub threads: usize,
    /// In bytes. Half is for columns, past which they go to scratch, and half for the rows that are being moved.
    pub memory: usize,
    /// The bytes of cache that the host is trusted to hide. Sorts then use Hermetic's hybrid method.
    pub isolated_cache: Option<usize>,
}

pub struct EnclaveMachine {
    settings: Settings,
    host: Arc<dyn Host>,
    pool: Option<ThreadPool>,
    held: Arc<AtomicUsize>,
    scratch: Mutex<Option<(Arc<dyn Scratch>, usize)>>,
    halted: OnceLock<Halt>,
    /// They are taken out while they have work.
    helpers: Mutex<Option<Box<dyn Helpers>>>,
    constants: Vec<u64>,
}

impl EnclaveMachine {
    pub fn new(settings: Settings, host: Arc<dyn Host>) -> Self {
        let pool = (settings.threads > 1).then(|| ThreadPoolBuilder::new().num_threads(settings.threads).build().ok());
        let (held, scratch, halted, helpers, constants) = Default::default();
        Self { settings, host, pool: pool.flatten(), held, scratch, halted, helpers, constants }
    }

    /// The words of a program's parameters.
    pub fn with_constants(self, constants: Vec<u64>) -> Self {
        Self { constants, ..self }
    }

    /// The bytes in which a block keeps a word of that many bits.
    pub fn width_for(bits: u32) -> usize {
        (bits.div_ceil(8) as usize).next_power_of_two()
    }

    /// A column whose blocks, each of `BLOCK_ROWS` but the last, are fetched whenever they are read.
    pub fn stored(blocks: Arc<dyn Blocks>, rows: usize, width: usize) -> Column {
        let piece = |(number, start)| {
            let rows = BLOCK_ROWS.min(rows - start);
            Piece::whole(Source::Away { blocks: Arc::clone(&blocks), number, width }, rows)
        };
        rope::column((0..rows).step_by(BLOCK_ROWS).enumerate().map(piece))
    }

    pub fn load(&self, words: &[u64]) -> Column {
        let block = |words: &[u64]| self.keep(words.iter().flat_map(|word| word.to_le_bytes()).collect(), 8);
        rope::column(words.chunks(BLOCK_ROWS).map(block))
    }

    fn halt(&self, cause: Halt) {
        self.halted.get_or_init(|| cause);
    }

    fn has_halted(&self) -> bool {
        if self.host.is_cancelled() {
            self.halt(Halt::Cancelled);
        }
        self.halted.get().is_some()
    }

    /// How many rows of that many words can be moved in memory.
    fn room(&self, words: usize) -> usize {
        self.settings.memory / 2 / (8 * words.max(1))
    }

    fn keep(&self, bytes: Vec<u8>, width: usize) -> Piece {
        let (size, rows) = (bytes.len(), bytes.len() >> width.ilog2());
        if let Some(_charge) = self.charge(size) {
            return Piece::whole(Source::Held { bytes, width, _charge }, rows);
        }
        let spill = || {
            let mut current = self.scratch.lock().unwrap_or_else(PoisonError::into_inner);
            let (file, used) = match current.take().filter(|(_, used)| *used < SCRATCH_BYTES) {
                Some(open) => open,
                None => (self.host.scratch()?, 0),
            };
            *current = Some((Arc::clone(&file), used + size));
            drop(current);
            Ok(Source::Away { number: file.append(bytes)?, blocks: file, width })
        };
        Piece::whole(spill().map_err(|cause| self.halt(cause)).unwrap_or(Source::Same(0)), rows)
    }

    fn both<A: Send, B: Send>(&self, one: impl FnOnce() -> A + Send, other: impl FnOnce() -> B + Send) -> (A, B) {
        match &self.pool {
            Some(pool) => pool.join(one, other),
            None => (one(), other()),
        }
    }

    /// On all cores. The results are in the items' order.
    fn each<I: Send, T: Send>(&self, mut items: Vec<I>, work: &(dyn Fn(I) -> T + Sync)) -> Vec<T> {
        if items.len() < 2 || self.pool.is_none() {
            return items.into_iter().map(work).collect();
        }
        let later = items.split_off(items.len() / 2);
        let (mut first, second) = self.both(|| self.each(items, work), || self.each(later, work));
        first.extend(second);
        first
    }

    fn slices(&self, words: &[Column], rows: Range<usize>) -> Vec<Column> {
        words.iter().map(|word| self.slice(word, rows.clone())).collect()
    }

    /// Tables of the same words, end to end.
    fn stacked(&self, tables: &[Vec<Column>]) -> Vec<Column> {
        let word = |at: usize| self.concat(&Vec::from_iter(tables.iter().map(|table| table[at].clone())));
        (0..tables.first().map_or(0, Vec::len)).map(word).collect()
    }

    /// Cut or filled to that many rows.
    fn sized(&self, words: &[Column], rows: usize, filling: u64) -> Vec<Column> {
        let filling = self.constant(filling, rows.saturating_sub(rows_of(words)));
        words.iter().map(|word| self.slice(&self.concat(&[word.clone(), filling.clone()]), 0..rows)).collect()
    }
}

fn blocks(rows: usize, size: usize) -> Vec<Range<usize>> {
    (0..rows).step_by(size.max(1)).map(|start| start..rows.min(start.saturating_add(size))).collect()
}

impl Machine for EnclaveMachine {
    fn constant(&self, word: u64, rows: usize) -> Column {
        rope::column([Piece::whole(Source::Same(word), rows)])
    }

    fn secret(&self, number: usize) -> Option<Column> {
        self.constants.get(number).map(|word| self.constant(*word, 1))
    }

    fn random(&self, rows: usize) -> Column {
        if rows == 1 { self.constant(self.host.random(), 1) } else { self.load(&self.host.randoms(rows)) }
    }

    fn slice(&self, column: &Column, rows: Range<usize>) -> Column {
        rope::column(rope::pieces(column, rows))
    }

    fn concat(&self, columns: &[Column]) -> Column {
        rope::column(columns.iter().flat_map(|column| rope::pieces(column, 0..column.rows)))
    }

    fn reverse(&self, column: &Column) -> Column {
        rope::column(rope::pieces(column, 0..column.rows).into_iter().rev().map(Piece::reversed))
    }

    fn repeat(&self, column: &Column, each: usize, times: usize) -> Column {
        self.repeated(column, each, times)
    }

    fn map(&self, circuit: &Circuit, inputs: &[Column], rows: usize) -> Vec<Column> {
        self.mapped(circuit, inputs, rows)
    }

    fn fold(&self, circuit: &Circuit, inputs: &[Column], rows: usize, folds: &[Fold]) -> Vec<Column> {
        self.spread_fold(circuit, inputs, rows, folds).unwrap_or_else(|| self.folded(circuit, inputs, 0..rows, folds))
    }

    fn scan(&self, heads: &Column, columns: &[(Fold, Column)]) -> Vec<Column> {
        self.each(columns.iter().collect(), &|(fold, column)| self.scanned(*fold, heads, column))
    }

    fn sort(&self, words: &[Column], key_bits: usize, run: usize) -> Vec<Column> {
        if let Some(sorted) = self.spread_sort(words, key_bits, run) {
            return sorted;
        }
        let (rows, room, keys) = (rows_of(words), self.room(words.len()), key_bits.div_ceil(64));
        let sort = |run: Range<usize>| match (self.slices(words, run.clone()), self.settings.isolated_cache) {
            (words, _) if run.len() > room => self.column_sort(&words, keys),
            (words, Some(cache)) => self.hybrid_sort(&words, keys, cache),
            (words, None) => self.bitonic_sort(&words, keys),
        };
        match blocks(rows, run) {
            _ if rows < 2 => words.to_vec(),
            runs if run.saturating_mul(self.settings.threads) <= room => self.stacked(&self.each(runs, &sort)),
            runs => self.stacked(&Vec::from_iter(runs.into_iter().map(sort))),
        }
    }

    fn sort_public(&self, key: &Column, words: &[Column]) -> Vec<Column> {
        if key.rows <= self.room(words.len() + 4) {
            return self.sorted_openly(key, words);
        }
        // Behind a zero, since a key may be all ones.
        self.sort(&[&[self.constant(0, key.rows), key.clone()], words].concat(), 128, usize::MAX).split_off(2)
    }

    fn distinct_public(&self, key: &Column, _: u64) -> Option<[Column; 2]> {
        (key.rows <= self.room(5)).then(|| self.distinct_openly(key))?
    }

    fn gather_public(&self, places: &Column, words: &[Column]) -> Vec<Column> {
        self.gathered(places, words)
    }

    fn merge(&self, first: &[Column], second: &[Column], key_bits: usize) -> Vec<Column> {
        match rows_of(first) + rows_of(second) > self.room(first.len()) {
            true => self.sort(&self.stacked(&[first.to_vec(), second.to_vec()]), key_bits, usize::MAX),
            false => self.bitonic_merge(first, second, key_bits.div_ceil(64)),
        }
    }

    fn compact(&self, words: &[Column], keep: &Column, bound: usize) -> Vec<Column> {
        self.compacted(words, keep, bound)
    }

    fn expand(&self, words: &[Column], is_real: &Column, places: &Column, rows: usize) -> Vec<Column> {
        self.expanded(words, is_real, places, rows)
    }

    fn reveal(&self, column: &Column, reason: Reason) -> Result<Vec<u64>, Halt> {
        let mut words = self.words(column);
        if self.has_halted() {
            return Err(self.halted.get().cloned().unwrap_or(Halt::Cancelled));
        }
        self.host.revealing(&mut words, reason);
        Ok(words)
    }
}
