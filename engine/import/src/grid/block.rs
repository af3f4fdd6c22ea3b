//! A run of rows, as places in its text.

use std::collections::BTreeSet;

use hadal_plan::counted;

use super::head::Head;
use crate::cell::is_missing;

/// About this much text makes a block.
pub(super) const BLOCK_BYTES: usize = 1 << 20;

pub(crate) type Row = Vec<Option<String>>;

#[derive(Clone, Copy)]
pub(super) enum Cell {
    Empty,
    /// A word for a missing value.
    Missing,
    Text {
        start: u32,
        end: u32,
    },
    /// Had doubled quotes, so its text is kept apart.
    Unescaped(u32),
}

pub(super) struct Block {
    pub(super) text: String,
    pub(super) unescaped: Vec<String>,
    /// Row after row.
    pub(super) cells: Vec<Cell>,
    width: usize,
    /// The line on which each row begins.
    pub(super) lines: Vec<u64>,
    /// The rows that follow an empty one.
    pub(super) after_gaps: Vec<usize>,
    /// The columns in which the format itself says that a cell is a number.
    pub(super) numbered: BTreeSet<usize>,
    /// Those of them in which such a number has a point.
    pub(super) pointed: BTreeSet<usize>,
    pub(super) tally: Tally,
}

/// What was left out or changed.
#[derive(Clone, Default)]
pub(crate) struct Tally {
    pub(super) empty_rows: u64,
    repeated_headers: u64,
    pub(super) missing: u64,
    pub(super) unsaved_formulas: u64,
    pub(super) has_spaces: bool,
}

impl Tally {
    pub(super) fn add(&mut self, other: &Self) {
        self.empty_rows += other.empty_rows;
        self.repeated_headers += other.repeated_headers;
        self.missing += other.missing;
        self.unsaved_formulas += other.unsaved_formulas;
        self.has_spaces |= other.has_spaces;
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        let notes = [
            (self.empty_rows, "empty row", "Left out #."),
            (self.repeated_headers, "repeat", "Left out # of the header."),
            (self.missing, "cell", "Read # of NULL, N/A or a spreadsheet's error as missing."),
            (
                self.unsaved_formulas,
                "formula",
                "Read # with no saved value as missing. Open and save the workbook to compute them.",
            ),
            (self.has_spaces.into(), "", "Removed spaces around unquoted values."),
        ];
        notes
            .iter()
            .filter(|(count, ..)| *count > 0)
            .map(|(count, noun, note)| note.replace('#', &counted(*count, noun)))
            .collect()
    }
}

impl Block {
    pub(super) fn over(text: String, width: usize) -> Self {
        let (cells, (unescaped, lines, after_gaps, numbered, pointed, tally)) =
            (Vec::with_capacity(text.len() / 6), Default::default());
        Self { text, unescaped, cells, width, lines, after_gaps, numbered, pointed, tally }
    }

    pub(super) fn is_full(&self) -> bool {
        self.text.len() + self.cells.len() >= BLOCK_BYTES
    }

    /// Adds a cell, just as it is.
    pub(super) fn push(&mut self, text: &str) {
        let start = self.text.len() as u32;
        self.text.push_str(text);
        self.cells.push(Cell::Text { start, end: self.text.len() as u32 });
    }

    pub(super) fn push_number(&mut self, text: &str) {
        self.numbered.insert(self.open_cells().len());
        if text.contains('.') {
            self.pointed.insert(self.open_cells().len());
        }
        self.push(text);
    }

    /// Adds a cell that somebody typed.
    pub(super) fn push_typed(&mut self, text: &str) {
        self.tally.has_spaces |= text.trim().len() < text.len();
        match text.trim() {
            "" => self.cells.push(Cell::Empty),
            word if is_missing(word.as_bytes()) => self.push_missing(),
            text => self.push(text),
        }
    }

    pub(super) fn push_missing(&mut self) {
        self.tally.missing += 1;
        self.cells.push(Cell::Missing);
    }

    /// The cells that no row has taken yet.
    pub(super) fn open_cells(&self) -> &[Cell] {
        &self.cells[self.lines.len() * self.width..]
    }

    pub(super) fn is_empty(cell: &Cell) -> bool {
        matches!(*cell, Cell::Empty) || matches!(*cell, Cell::Text { start, end } if start == end)
    }

    pub(super) fn mark_gap(&mut self) {
        if self.after_gaps.last() != Some(&self.lines.len()) {
            self.after_gaps.push(self.lines.len());
        }
    }

    /// Makes a row of the open cells, cut or filled to the block's width.
    pub(super) fn keep_row(&mut self, line: u64) {
        self.lines.push(line);
        self.cells.resize(self.lines.len() * self.width, Cell::Empty);
    }

    /// As [`keep_row`](Self::keep_row), unless the row is empty, the header again, its units, or past the table's end.
    #[inline]
    pub(super) fn end_row(&mut self, line: u64, head: &Head) {
        // With one column an empty line is a NULL, and any value may equal the column's name.
        let is_empty = head.is_wide && self.open_cells().iter().all(Self::is_empty);
        let is_header = head.is_wide && head.has_header && !is_empty && self.repeats(head);
        if !is_empty && !is_header && line < head.end && head.units != Some(line) {
            return self.keep_row(line);
        }
        self.cells.truncate(self.lines.len() * self.width);
        self.tally.repeated_headers += u64::from(is_header);
        if is_empty && line < head.end {
            self.tally.empty_rows += 1;
            self.mark_gap();
        }
    }

    fn repeats(&self, head: &Head) -> bool {
        let cells = self.open_cells().iter().map(|cell| self.text_of(*cell).unwrap_or("")).chain(std::iter::repeat(""));
        cells.zip(&head.written).all(|(cell, name)| {
            cell == name || cell.strip_prefix('\u{feff}').is_some_and(|cell| cell.trim_matches('"') == name)
        })
    }

    #[inline]
    pub(super) fn text_of(&self, cell: Cell) -> Option<&str> {
        match cell {
            Cell::Empty | Cell::Missing => None,
            Cell::Text { start, end } => Some(&self.text[start as usize..end as usize]),
            Cell::Unescaped(index) => Some(&self.unescaped[index as usize]),
        }
    }

    pub(super) fn column(&self, position: usize) -> impl ExactSizeIterator<Item = Option<&str>> {
        self.cells.chunks_exact(self.width).map(move |row| self.text_of(row[position]))
    }

    pub(super) fn row(&self, row: usize) -> Row {
        self.owned(&self.cells[row * self.width..][..self.width])
    }

    pub(super) fn owned(&self, cells: &[Cell]) -> Row {
        cells.iter().map(|cell| self.text_of(*cell).map(str::to_owned)).collect()
    }
}

/// A row near the top or the bottom, where not all is data.
#[derive(Clone)]
pub(super) struct Line {
    pub(super) number: u64,
    pub(super) cells: Row,
    pub(super) is_after_gap: bool,
}

impl Line {
    pub(super) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().flatten().map(|cell| cell.trim()).filter(|cell| !cell.is_empty())
    }

    pub(super) fn cell(&self, at: usize) -> Option<&str> {
        self.cells.get(at)?.as_deref()
    }
}
