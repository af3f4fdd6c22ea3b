//! A step that the lead gives to a helper, as it travels. Every word has 64 bits, and how many there are follows from
//! the lengths of the columns and the shape of the circuit, so the size of no message depends on a value.

use std::ops::Range;
use std::sync::Arc;

use hadal_circuit::Circuit;

use super::rope::{self, Piece, Source};
use super::{BLOCK_ROWS, Blocks, EnclaveMachine, blocks};
use crate::{Column, Fold, Halt, MAX_ROWS, Machine, rows_of};

/// What the workers of a pool call a stored block.
pub type Address = [u64; 5];
/// Gives the block at an address, as its block 0.
type Find<'a> = &'a dyn Fn(Address) -> Option<Arc<dyn Blocks>>;

const FOLDS: [Fold; 3] = [Fold::Sum, Fold::Max, Fold::Or];
const MAX_LIST_WORDS: u64 = 1 << 24;
/// Each run of a sort takes memory, even if none of its words is sent.
const MAX_RUNS: usize = MAX_ROWS / crate::SHORTEST_RUN;
const SORT: u64 = 0;
const FOLD: u64 = 1;
/// The kinds of piece. Each is followed by its rows, and then by what it needs of eight more words.
const SENT: u64 = 0;
const SAME: u64 = 1;
const STORED: u64 = 2;
const PIECE_WORDS: usize = 10;

/// One job's way between the lead and a helper. Each end sends all that it has to before the other begins.
pub trait Line {
    fn send(&mut self, words: &[u64]) -> Result<(), Halt>;

    fn receive(&mut self, count: usize) -> Result<Vec<u64>, Halt>;
}

fn malformed() -> Halt {
    Halt::Storage("a job is malformed".into())
}

fn send_list(line: &mut dyn Line, words: &[u64]) -> Result<(), Halt> {
    line.send(&[&[words.len() as u64], words].concat())
}

fn receive_list(line: &mut dyn Line) -> Result<Vec<u64>, Halt> {
    let count = line.receive(1)?[0];
    if count <= MAX_LIST_WORDS { line.receive(count as usize) } else { Err(malformed()) }
}

/// `None` for a piece whose words must be sent.
fn reference(piece: &Piece) -> Option<[u64; PIECE_WORDS]> {
    let rows = piece.rows.len() as u64;
    match &*piece.source {
        Source::Same(word) => Some([SAME, rows, *word, 0, 0, 0, 0, 0, 0, 0]),
        Source::Held { .. } | Source::Moved { .. } => None,
        Source::Away { blocks, number, width } => {
            let [a, b, c, d, e] = blocks.address(*number)?;
            Some([STORED, rows, piece.rows.start as u64, piece.is_reversed.into(), *width as u64, a, b, c, d, e])
        }
    }
}

/// How many of their words a helper would have to be sent.
pub(super) fn words_to_send(columns: &[Column]) -> usize {
    let pieces = columns.iter().flat_map(|column| rope::pieces(column, 0..column.rows));
    pieces.filter(|piece| reference(piece).is_none()).map(|piece| piece.rows.len()).sum()
}

impl EnclaveMachine {
    pub(super) fn send_sort(
        &self,
        line: &mut dyn Line,
        words: &[Column],
        key_bits: usize,
        run: usize,
    ) -> Result<(), Halt> {
        send_list(line, &[SORT, words.len() as u64, rows_of(words) as u64, key_bits as u64, run as u64])?;
        words.iter().try_for_each(|column| self.send_column(line, column))
    }

    pub(super) fn send_fold(
        &self,
        line: &mut dyn Line,
        circuit: &Circuit,
        inputs: &[Column],
        rows: Range<usize>,
        folds: &[Fold],
    ) -> Result<(), Halt> {
        let folds = folds.iter().map(|fold| FOLDS.iter().take_while(|own| *own != fold).count() as u64);
        send_list(
            line,
            &Vec::from_iter([FOLD, inputs.len() as u64, rows.len() as u64, rows.start as u64].into_iter().chain(folds)),
        )?;
        send_list(line, &circuit.to_words())?;
        self.slices(inputs, rows).iter().try_for_each(|column| self.send_column(line, column))
    }

    fn send_column(&self, line: &mut dyn Line, column: &Column) -> Result<(), Halt> {
        let pieces = rope::pieces(column, 0..column.rows);
        let sent = |piece: &Piece| [SENT, piece.rows.len() as u64, 0, 0, 0, 0, 0, 0, 0, 0];
        send_list(line, &Vec::from_iter(pieces.iter().flat_map(|piece| reference(piece).unwrap_or(sent(piece)))))?;
        self.send_words(line, &rope::column(pieces.into_iter().filter(|piece| reference(piece).is_none())))
    }

    fn send_words(&self, line: &mut dyn Line, column: &Column) -> Result<(), Halt> {
        blocks(column.rows, BLOCK_ROWS).into_iter().try_for_each(|rows| {
            let words = self.words(&self.slice(column, rows));
            self.halted.get().map_or_else(|| line.send(&words), |cause| Err(cause.clone()))
        })
    }

    pub(super) fn receive_words(&self, line: &mut dyn Line, rows: usize) -> Result<Column, Halt> {
        let blocks = blocks(rows, BLOCK_ROWS).into_iter().map(|rows| Ok(self.load(&line.receive(rows.len())?)));
        Ok(self.concat(&blocks.collect::<Result<Vec<_>, Halt>>()?))
    }

    fn receive_column(&self, line: &mut dyn Line, rows: usize, find: Find) -> Result<Column, Halt> {
        let list = receive_list(line)?;
        let (pieces, mut columns, mut taken) = (list.as_chunks::<PIECE_WORDS>().0, Vec::new(), 0);
        if pieces.iter().try_fold(0u64, |all, piece| all.checked_add(piece[1])) != Some(rows as u64) {
            return Err(malformed());
        }
        let sent = pieces.iter().filter(|piece| piece[0] == SENT).map(|piece| piece[1] as usize).sum();
        let sent = self.receive_words(line, sent)?;
        for &[kind, rows, first, is_reversed, width, address @ ..] in pieces {
            let (rows, start, width) = (rows as usize, first as usize, width as usize);
            columns.push(match kind {
                SENT => {
                    taken += rows;
                    self.slice(&sent, taken - rows..taken)
                }
                SAME => self.constant(first, rows),
                STORED if start.saturating_add(rows) <= BLOCK_ROWS && matches!(width, 1 | 2 | 4 | 8) => {
                    let source = Source::Away { blocks: find(address).ok_or_else(malformed)?, number: 0, width };
                    rope::column([Piece {
                        source: source.into(),
                        rows: start..start + rows,
                        is_reversed: is_reversed != 0,
                    }])
                }
                _ => return Err(malformed()),
            });
        }
        Ok(self.concat(&columns))
    }

    /// As a helper, does one job. Returns how many rows it had.
    pub fn help(&self, line: &mut dyn Line, find: Find) -> Result<usize, Halt> {
        let head = Vec::from_iter(receive_list(line)?.into_iter().map(|word| word as usize));
        let [kind, count, rows @ 1..MAX_ROWS, ref rest @ ..] = head[..] else { return Err(malformed()) };
        let columns = |line: &mut dyn Line| {
            (0..count).map(|_| self.receive_column(line, rows, find)).collect::<Result<Vec<_>, _>>()
        };
        let results = match (kind as u64, rest) {
            (SORT, &[key_bits @ (1..), run @ (1..)])
                if key_bits <= count.saturating_mul(64) && rows / run <= MAX_RUNS =>
            {
                self.sort(&columns(line)?, key_bits, run)
            }
            (FOLD, &[start @ ..MAX_ROWS, ref folds @ ..]) => {
                let circuit =
                    Circuit::from_words(&receive_list(line)?, count).filter(|own| own.outputs.len() == folds.len());
                let folds = folds.iter().map(|at| FOLDS.get(*at).copied()).collect::<Option<Vec<_>>>();
                let (circuit, folds) = circuit.zip(folds).ok_or_else(malformed)?;
                // A circuit may read a row's number, so the rows keep their places.
                let placed = |column: Column| self.concat(&[self.constant(0, start), column]);
                self.folded(
                    &circuit,
                    &Vec::from_iter(columns(line)?.into_iter().map(placed)),
                    start..start + rows,
                    &folds,
                )
            }
            _ => return Err(malformed()),
        };
        // Once it has halted, the machine gives columns that mean nothing.
        self.has_halted();
        results.iter().try_for_each(|column| self.send_words(line, column)).map(|()| rows)
    }
}
