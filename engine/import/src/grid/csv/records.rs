//! From a chunk's text to its cells.

use encoding_rs::UTF_8;
use memchr::{memchr_iter, memchr2};

use hadal_plan::counted;

use super::Dialect;
use super::chunks::{Chunk, UNCLOSED, closing_quote};
use crate::cell::is_missing;
use crate::grid::block::{Block, Cell};
use crate::grid::head::Head;
use crate::{ImportError, Place, Source, limits};

/// A position in a text, and its line.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub(super) at: usize,
    pub(super) line: u64,
}

pub(super) const NOT_UTF8: &str =
    "the text is not in the encoding of the rest of the file. Correct it, or name the encoding (--encoding)";

impl Dialect {
    pub(super) fn parse(&self, chunk: Chunk, head: &Head, source: &Source) -> Result<Block, ImportError> {
        let malformed = |line, problem: String| source.malformed(Place::Line(line), problem);
        let undecodable = |before: &[u8]| {
            malformed(chunk.first_line + memchr_iter(self.newline, before).count() as u64, NOT_UTF8.to_owned())
        };
        let text = String::from_utf8(chunk.bytes)
            .map_err(|error| undecodable(&error.as_bytes()[..error.utf8_error().valid_up_to()]))?;
        if let Some(at) = (self.encoding != UTF_8).then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten() {
            return Err(undecodable(&text.as_bytes()[..at]));
        }
        // DOS ended a file with Ctrl-Z.
        let end = if chunk.is_last { text.trim_end_matches(['\r', '\n', '\x1a']).len() } else { text.len() };
        let (width, named) =
            (head.written.len(), head.written.iter().rposition(|name| !name.is_empty()).map(|last| last + 1));
        let (mut block, mut cursor) = (Block::over(text, width), Cursor { at: 0, line: chunk.first_line });
        // A lone cell after an empty line is a note if no more rows follow, and ragged if they do.
        let mut note = None;
        while cursor.at < end {
            let line = cursor.line;
            self.record(&mut block, &mut cursor).map_err(|problem| malformed(cursor.line, problem.to_owned()))?;
            let cells = block.open_cells();
            if cells.len() != width || note.is_some() {
                let (count, used) =
                    (cells.len(), cells.iter().rposition(|cell| !Block::is_empty(cell)).map_or(0, |last| last + 1));
                let is_ragged = used > width || (used > 0 && count < named.unwrap_or(width));
                let is_apart = note.is_some() || block.after_gaps.last() == Some(&block.lines.len());
                if is_ragged && count == 1 && is_apart && chunk.is_last {
                    note = note.or(Some((line, count)));
                } else if let Some((line, count)) = note.filter(|_| used > 0).or(is_ragged.then_some((line, count))) {
                    let problem = format!(
                        "the row has {}, and the {} has {width}. Correct the row; a value that holds \"{}\" needs quotes",
                        counted(count, "value"),
                        if head.has_header { "header" } else { "first row" },
                        char::from(self.delimiter).escape_default()
                    );
                    return Err(malformed(line, problem));
                }
            }
            block.end_row(line, head);
            // Short rows are filled up, so a few bytes could stand for any number of cells.
            if block.cells.len() > limits::cells_in(block.text.len()) {
                return Err(malformed(line, "most of the columns have no name and no values. Remove them".to_owned()));
            }
        }
        Ok(block)
    }

    /// Adds the cells of the record at the cursor, and moves the cursor past it.
    pub(super) fn record(&self, block: &mut Block, cursor: &mut Cursor) -> Result<(), &'static str> {
        let Block { text, cells, unescaped, tally, .. } = block;
        let bytes = text.as_bytes();
        let skip_spaces = |from: usize| from + bytes[from..].iter().take_while(|byte| self.is_space(**byte)).count();
        let mut bare = |start: usize, end: usize| {
            let value = &text[start..end];
            let (trimmed, start) = (value.trim(), end - value.trim_start().len());
            tally.has_spaces |= !trimmed.is_empty() && trimmed.len() < value.trim_end_matches('\r').len();
            match trimmed {
                "" => Cell::Empty,
                word if is_missing(word.as_bytes()) => {
                    tally.missing += 1;
                    Cell::Missing
                }
                _ => Cell::Text { start: start as u32, end: (start + trimmed.len()) as u32 },
            }
        };
        loop {
            cursor.at = plain_cells(bytes, cursor.at, self, cells);
            let start = skip_spaces(cursor.at);
            let after = if bytes.get(start) == Some(&b'"') {
                let end = closing_quote(bytes, start + 1).ok_or(UNCLOSED)?;
                let (after, value) = (skip_spaces(end + 1), &text[start + 1..end]);
                if bytes.get(after).is_some_and(|byte| ![self.delimiter, self.newline].contains(byte)) {
                    return Err("there is text after a closing quote. Write \"\" for a quote inside a quoted value");
                }
                cells.push(if memchr2(b'"', self.newline, value.as_bytes()).is_some() {
                    cursor.line += memchr_iter(self.newline, value.as_bytes()).count() as u64;
                    unescaped.push(value.replace("\"\"", "\""));
                    Cell::Unescaped(unescaped.len() as u32 - 1)
                } else if self.quotes_everything {
                    bare(start + 1, end)
                } else {
                    Cell::Text { start: start as u32 + 1, end: end as u32 }
                });
                after
            } else {
                let after = value_end(bytes, start, self);
                cells.push(bare(cursor.at, after));
                after
            };
            cursor.at = (after + 1).min(bytes.len());
            if bytes.get(after) != Some(&self.delimiter) {
                cursor.line += 1;
                return Ok(());
            }
        }
    }
}

/// Most cells are not quoted, padded, missing or last in their row. This takes a run of those, and returns where it ends.
#[inline]
fn plain_cells(bytes: &[u8], mut start: usize, dialect: &Dialect, cells: &mut Vec<Cell>) -> usize {
    while bytes.get(start).is_some_and(|first| *first > b'"' && first.is_ascii()) {
        let end = value_end(bytes, start, dialect);
        let value = &bytes[start..end];
        if bytes.get(end) != Some(&dialect.delimiter)
            || value.last().is_none_or(|last| *last <= b' ' || !last.is_ascii())
            || is_missing(value)
        {
            break;
        }
        cells.push(Cell::Text { start: start as u32, end: end as u32 });
        start = end + 1;
    }
    start
}

/// The next delimiter or line end, eight bytes at a time. Cells are too short to repay a call to `memchr`.
#[inline]
fn value_end(bytes: &[u8], mut at: usize, dialect: &Dialect) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    // Sets the high bit of the first byte that is zero, and of none before it.
    let zeros = |word: u64| word.wrapping_sub(ONES) & !word & (ONES << 7);
    while let Some(word) = bytes[at..].first_chunk().copied().map(u64::from_le_bytes) {
        let found =
            zeros(word ^ (ONES * u64::from(dialect.delimiter))) | zeros(word ^ (ONES * u64::from(dialect.newline)));
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + bytes[at..].iter().take_while(|byte| ![dialect.delimiter, dialect.newline].contains(byte)).count()
}
