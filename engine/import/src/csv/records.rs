//! A chunk's records, as places in its text.

use memchr::{memchr_iter, memchr2};

use super::Header;
use super::chunks::{Chunk, UNCLOSED, closing_quote};
use crate::{ImportError, Place, Source};

#[derive(Clone, Copy)]
pub(super) enum Cell {
    Null,
    Text {
        start: u32,
        end: u32,
    },
    /// Had doubled quotes, so its text is kept apart.
    Unescaped(u32),
}

pub(super) struct Records {
    text: String,
    unescaped: Vec<String>,
    /// Row after row.
    cells: Vec<Cell>,
    width: usize,
    /// The line on which each row begins.
    pub(super) lines: Vec<u64>,
    pub(super) repeated_headers: u64,
    pub(super) has_spaces: bool,
}

/// A position in a chunk, and its line.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub(super) at: usize,
    pub(super) line: u64,
}

pub(super) const NOT_UTF8: &str = "the text is not UTF-8. Save the file as \"CSV UTF-8\", and import that";

impl Records {
    pub(super) fn over(text: String, width: usize) -> Self {
        let cells = Vec::with_capacity(text.len() / 6);
        Self { text, unescaped: Vec::new(), cells, width, lines: Vec::new(), repeated_headers: 0, has_spaces: false }
    }

    pub(super) fn parse(chunk: Chunk, header: &Header, source: &Source) -> Result<Self, ImportError> {
        let malformed = |line, problem| ImportError::Malformed {
            file: source.name().to_owned(),
            place: Place::Line(line),
            problem,
        };
        let text = String::from_utf8(chunk.bytes).map_err(|error| {
            let before = memchr_iter(header.newline, &error.as_bytes()[..error.utf8_error().valid_up_to()]).count();
            malformed(chunk.first_line + before as u64, NOT_UTF8.to_owned())
        })?;
        let end = if chunk.is_last { text.trim_end_matches(['\r', '\n']).len() } else { text.len() };
        let (mut records, mut cursor) =
            (Self::over(text, header.names.len()), Cursor { at: 0, line: chunk.first_line });
        while cursor.at < end {
            let (start, first) = (cursor, records.cells.len());
            records.record(&mut cursor, header).map_err(|problem| malformed(cursor.line, problem.to_owned()))?;
            let count = records.cells.len() - first;
            // With one column a blank line is a NULL, and any value may equal the column's name.
            let is_blank = records.width > 1 && count == 1 && records.text[start.at..cursor.at].trim_ascii().is_empty();
            let is_header = count == records.width && count > 1 && records.repeats(first, header);
            if is_blank || is_header {
                records.cells.truncate(first);
                records.repeated_headers += u64::from(is_header);
            } else if count == records.width {
                records.lines.push(start.line);
            } else {
                let problem = format!(
                    "the row has {count} value(s), and the header has {}. Correct the row; a value that holds \"{}\" needs quotes",
                    records.width,
                    char::from(header.delimiter).escape_default()
                );
                return Err(malformed(start.line, problem));
            }
        }
        Ok(records)
    }

    fn repeats(&self, first: usize, header: &Header) -> bool {
        let cells = self.cells[first..].iter().map(|cell| self.text_of(*cell).unwrap_or(""));
        cells.zip(&header.written).all(|(cell, name)| {
            cell == name || cell.strip_prefix('\u{feff}').is_some_and(|cell| cell.trim_matches('"') == name)
        })
    }

    /// Adds the cells of the record at the cursor, and moves the cursor past it.
    pub(super) fn record(&mut self, cursor: &mut Cursor, header: &Header) -> Result<(), &'static str> {
        let bytes = self.text.as_bytes();
        let skip_spaces = |from: usize| from + bytes[from..].iter().take_while(|byte| header.is_space(**byte)).count();
        loop {
            cursor.at = plain_cells(bytes, cursor.at, header, &mut self.cells);
            let start = skip_spaces(cursor.at);
            let after = if bytes.get(start) == Some(&b'"') {
                let end = closing_quote(bytes, start + 1).ok_or(UNCLOSED)?;
                let (after, value) = (skip_spaces(end + 1), &self.text[start + 1..end]);
                if bytes.get(after).is_some_and(|byte| ![header.delimiter, header.newline].contains(byte)) {
                    return Err("there is text after a closing quote. Write \"\" for a quote inside a quoted value");
                }
                self.cells.push(Cell::Text { start: start as u32 + 1, end: end as u32 });
                if memchr2(b'"', header.newline, value.as_bytes()).is_some() {
                    cursor.line += memchr_iter(header.newline, value.as_bytes()).count() as u64;
                    self.cells.pop();
                    self.cells.push(Cell::Unescaped(self.unescaped.len() as u32));
                    self.unescaped.push(value.replace("\"\"", "\""));
                }
                after
            } else {
                let after = value_end(bytes, start, header);
                let end = after - bytes[start..after].iter().rev().take_while(|byte| header.is_space(**byte)).count();
                self.has_spaces |= start > cursor.at && end > start || end < after && bytes[end] != b'\r';
                self.cells.push(match &bytes[start..end] {
                    b"" | b"NULL" => Cell::Null,
                    _ => Cell::Text { start: start as u32, end: end as u32 },
                });
                after
            };
            cursor.at = (after + 1).min(bytes.len());
            if bytes.get(after) != Some(&header.delimiter) {
                cursor.line += 1;
                return Ok(());
            }
        }
    }

    #[inline]
    fn text_of(&self, cell: Cell) -> Option<&str> {
        match cell {
            Cell::Null => None,
            Cell::Text { start, end } => Some(&self.text[start as usize..end as usize]),
            Cell::Unescaped(index) => Some(&self.unescaped[index as usize]),
        }
    }

    pub(super) fn column(&self, position: usize) -> impl ExactSizeIterator<Item = Option<&str>> {
        self.cells.chunks_exact(self.width).map(move |row| self.text_of(row[position]))
    }

    pub(super) fn row(&self, row: usize) -> Vec<Option<String>> {
        self.cells
            .iter()
            .skip(row * self.width)
            .take(self.width)
            .map(|cell| self.text_of(*cell).map(str::to_owned))
            .collect()
    }

    pub(super) fn bytes(&self) -> u64 {
        self.text.len() as u64
    }
}

/// Most cells are not quoted, padded, NULL or last in their row. This takes a run of those, and returns where it ends.
#[inline]
fn plain_cells(bytes: &[u8], mut start: usize, header: &Header, cells: &mut Vec<Cell>) -> usize {
    while bytes.get(start).is_some_and(|first| *first > b'"') {
        let end = value_end(bytes, start, header);
        let value = &bytes[start..end];
        if bytes.get(end) != Some(&header.delimiter)
            || value.last().is_none_or(|last| *last <= b' ')
            || value == b"NULL"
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
fn value_end(bytes: &[u8], mut at: usize, header: &Header) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    // Sets the high bit of the first byte that is zero, and of none before it.
    let zeros = |word: u64| word.wrapping_sub(ONES) & !word & (ONES << 7);
    while let Some(word) = bytes[at..].first_chunk().copied().map(u64::from_le_bytes) {
        let found =
            zeros(word ^ (ONES * u64::from(header.delimiter))) | zeros(word ^ (ONES * u64::from(header.newline)));
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + bytes[at..].iter().take_while(|byte| ![header.delimiter, header.newline].contains(byte)).count()
}
