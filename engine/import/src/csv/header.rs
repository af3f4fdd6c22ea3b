//! A file's first record, and the dialect that it shows.

use super::records::{Cursor, NOT_UTF8, Records};
use crate::survey::distinct_names;
use crate::{ImportError, Place, Source};

const MAX_HEADER_BYTES: usize = 1 << 20;
const MAX_COLUMNS: usize = 10_000;
const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];

#[derive(Clone)]
pub(crate) struct Header {
    pub(super) delimiter: u8,
    pub(super) newline: u8,
    /// As the file has them.
    pub(super) written: Vec<String>,
    pub(super) names: Vec<String>,
    pub(super) notes: Vec<String>,
    /// Where the rows begin.
    pub(super) end: u64,
    pub(super) next_line: u64,
}

impl Header {
    pub(super) fn read(source: &Source) -> Result<Self, ImportError> {
        let start = source.read_at(0, MAX_HEADER_BYTES).map_err(|error| source.unreadable(error))?;
        let text = start.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let malformed = |line, problem: &str| ImportError::Malformed {
            file: source.name().to_owned(),
            place: Place::Line(line),
            problem: problem.to_owned(),
        };

        let mut body = text.trim_start_matches('\u{feff}').trim_start_matches(['\r', '\n']);
        // Excel writes and reads a first line such as "sep=;".
        let stated = body
            .strip_prefix("sep=")
            .and_then(|rest| rest.bytes().next())
            .filter(|delimiter| DELIMITERS.contains(delimiter));
        if stated.is_some() {
            body = body["sep=;".len()..].trim_start_matches(['\r', '\n']);
        }
        let first_break = body.find(['\r', '\n']).map_or("", |at| body[at..].trim_start_matches('\r'));
        let newline = if first_break.is_empty() || first_break.starts_with('\n') { b'\n' } else { b'\r' };
        let skipped = &text[..text.len() - body.len()];
        let first_line = 1 + skipped.bytes().filter(|byte| *byte == newline).count() as u64;

        // The delimiter is the one that gives the most columns, among those on which the first two records agree.
        let candidates = DELIMITERS.into_iter().filter(|delimiter| stated.is_none_or(|stated| stated == *delimiter));
        let tried: Vec<_> = candidates.map(|delimiter| Self::with(delimiter, newline, body, first_line)).collect();
        let best = tried
            .iter()
            .flatten()
            .rev()
            .max_by_key(|(header, agrees)| (*agrees && header.written.len() > 1, header.written.len()));
        let Some((header, _)) = best else {
            return Err(malformed(first_line, tried[0].as_ref().err().copied().unwrap_or_default()));
        };
        let mut header = header.clone();

        if header.end == body.len() as u64 && !body.ends_with(['\r', '\n']) && (text.len() as u64) < source.size()
            || header.written.concat().contains('\0')
        {
            return Err(malformed(
                first_line,
                if text.len() + 4 > MAX_HEADER_BYTES { "the header is longer than 1 MiB" } else { NOT_UTF8 },
            ));
        }
        if body.trim().is_empty() {
            return Err(source.unreadable("it is empty. A CSV file needs at least a header line"));
        }
        if header.written.len() > MAX_COLUMNS {
            return Err(malformed(first_line, &format!("there are more than {MAX_COLUMNS} columns")));
        }
        header.end += skipped.len() as u64;
        if header.delimiter != b',' {
            header
                .notes
                .push(format!("Values are separated by \"{}\".", char::from(header.delimiter).escape_default()));
        }
        header.names = distinct_names(&header.written, &mut header.notes);
        Ok(header)
    }

    /// The header under one delimiter, and whether the next record has as many values.
    fn with(delimiter: u8, newline: u8, body: &str, line: u64) -> Result<(Self, bool), &'static str> {
        let mut header = Self {
            delimiter,
            newline,
            written: Vec::new(),
            names: Vec::new(),
            notes: Vec::new(),
            end: 0,
            next_line: 0,
        };
        let mut cursor = Cursor { at: 0, line };
        let next = |cursor: &mut Cursor, header: &Self| {
            let mut records = Records::over(body.to_owned(), usize::MAX);
            records.record(cursor, header).map(|()| records.row(0))
        };
        header.written = next(&mut cursor, &header)?.into_iter().map(Option::unwrap_or_default).collect();
        (header.end, header.next_line) = (cursor.at as u64, cursor.line);
        let agrees =
            cursor.at == body.len() || next(&mut cursor, &header).is_ok_and(|row| row.len() == header.written.len());
        Ok((header, agrees))
    }

    #[inline]
    pub(super) fn is_space(&self, byte: u8) -> bool {
        byte <= b' ' && matches!(byte, b' ' | b'\t' | b'\r') && byte != self.delimiter && byte != self.newline
    }
}
