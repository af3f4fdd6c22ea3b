//! A column is a list of pieces of blocks, so that slicing, joining and reversing move nothing.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Blocks, EnclaveMachine};
use crate::kernel::{Buffer, Widen};
use crate::{Column, Halt};

pub(super) enum Source {
    Same(u64),
    Held {
        bytes: Vec<u8>,
        width: usize,
        _charge: Charge,
    },
    /// One word of rows that are still where a network left them.
    Moved {
        buffer: Arc<(Buffer, Charge)>,
        word: usize,
    },
    Away {
        blocks: Arc<dyn Blocks>,
        number: usize,
        width: usize,
    },
}

/// Bytes that count against the columns' half of memory for as long as this lives.
pub(super) struct Charge {
    bytes: usize,
    held: Arc<AtomicUsize>,
}

#[derive(Clone)]
pub(super) struct Piece {
    pub(super) source: Arc<Source>,
    pub(super) rows: Range<usize>,
    pub(super) is_reversed: bool,
}

/// Each piece with the row at which it ends.
struct Rope(Vec<(Piece, usize)>);

pub(super) struct Reader<'a> {
    machine: &'a EnclaveMachine,
    /// The next is the last.
    pieces: Vec<Piece>,
    fetched: Option<Vec<u8>>,
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.held.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

impl Piece {
    pub(super) fn whole(source: Source, rows: usize) -> Self {
        Self { source: Arc::new(source), rows: 0..rows, is_reversed: false }
    }

    pub(super) fn reversed(self) -> Self {
        Self { is_reversed: !self.is_reversed, ..self }
    }

    /// Where these of its rows are in its source.
    fn within(&self, own: Range<usize>) -> Range<usize> {
        let Range { start, end } = self.rows;
        if self.is_reversed { end - own.end..end - own.start } else { start + own.start..start + own.end }
    }
}

pub(super) fn column(pieces: impl IntoIterator<Item = Piece>) -> Column {
    let mut rows = 0;
    let ended = pieces.into_iter().filter(|piece| !piece.rows.is_empty()).map(|piece| {
        rows += piece.rows.len();
        (piece, rows)
    });
    let rope = Rope(ended.collect());
    Column::new(rows, rope)
}

pub(super) fn pieces(column: &Column, rows: Range<usize>) -> Vec<Piece> {
    let Rope(all) = column.body();
    assert!(rows.end <= column.rows);
    let cut = |(piece, end): &(Piece, usize)| {
        let start = end - piece.rows.len();
        let own = rows.start.max(start)..rows.end.min(*end);
        (!own.is_empty()).then(|| Piece { rows: piece.within(own.start - start..own.end - start), ..piece.clone() })
    };
    all[all.partition_point(|(_, end)| *end <= rows.start)..].iter().map_while(cut).collect()
}

impl EnclaveMachine {
    /// `None` if that many more do not fit.
    pub(super) fn charge(&self, bytes: usize) -> Option<Charge> {
        let fits = |held: usize| Some(held + bytes).filter(|all| *all <= self.settings.memory / 2);
        self.held.fetch_update(Ordering::Relaxed, Ordering::Relaxed, fits).ok()?;
        Some(Charge { bytes, held: Arc::clone(&self.held) })
    }

    pub(super) fn reader(&self, column: &Column, rows: Range<usize>) -> Reader<'_> {
        Reader { machine: self, pieces: pieces(column, rows).into_iter().rev().collect(), fetched: None }
    }

    /// Still secret.
    pub(super) fn words(&self, column: &Column) -> Vec<u64> {
        let mut words = vec![0; column.rows];
        let parts = words.chunks_mut(super::BLOCK_ROWS).zip(super::blocks(column.rows, super::BLOCK_ROWS));
        self.each(parts.collect(), &|(words, rows)| self.reader(column, rows).read(words));
        words
    }
}

impl Reader<'_> {
    pub(super) fn read(&mut self, mut words: &mut [u64]) {
        while let Some(piece) = self.pieces.last_mut().filter(|_| !words.is_empty()) {
            let (count, machine) = (piece.rows.len().min(words.len()), self.machine);
            let (rows, (now, later)) = (piece.within(0..count), words.split_at_mut(count));
            let mut widen = |bytes: &[u8], width| match bytes.get(rows.start * width..rows.end * width) {
                Some(bytes) => machine.settings.path.run(Widen { bytes, width, words: now }),
                None => machine.halt(Halt::Storage("a block is too short".into())),
            };
            match &*piece.source {
                Source::Held { bytes, width, .. } => widen(bytes, *width),
                Source::Moved { buffer, word } => buffer.0.read(*word, rows.start, now),
                Source::Away { blocks, number, width } => {
                    let fetch = || blocks.fetch(*number).map_err(|cause| machine.halt(cause)).unwrap_or_default();
                    widen(self.fetched.get_or_insert_with(fetch), *width)
                }
                Source::Same(word) => now.fill(*word),
            }
            if piece.is_reversed {
                now.reverse();
            }
            (piece.rows, words) = (piece.within(count..piece.rows.len()), later);
            if piece.rows.is_empty() {
                (_, self.fetched) = (self.pieces.pop(), None);
            }
        }
    }
}
