//! Cuts a file into runs of whole records, quickly, so that they can be parsed in parallel.

use memchr::{memchr, memchr_iter, memrchr};

use super::Header;
use crate::{ImportError, Place, Source};

pub(super) const CHUNK_BYTES: usize = 1 << 20;
pub(super) const MAX_RECORD_BYTES: usize = 64 << 20;
pub(super) const UNCLOSED: &str =
    "a quote opens a value here and never closes it. Close it, and write \"\" for a quote inside a value";

pub(super) struct Chunk {
    pub(super) bytes: Vec<u8>,
    pub(super) first_line: u64,
    pub(super) is_last: bool,
}

pub(super) struct Chunks<'a> {
    source: &'a Source,
    header: &'a Header,
    offset: u64,
    line: u64,
}

impl<'a> Chunks<'a> {
    pub(super) fn after(header: &'a Header, source: &'a Source) -> Self {
        Self { source, header, offset: header.end, line: header.next_line }
    }

    fn cut(&mut self) -> Result<Chunk, ImportError> {
        let mut length = CHUNK_BYTES;
        loop {
            let mut bytes = self.source.read_at(self.offset, length).map_err(|error| self.source.unreadable(error))?;
            let is_last = self.offset + bytes.len() as u64 == self.source.size();
            if let Some(end) = if is_last { Some(bytes.len()) } else { last_record_end(&bytes, self.header) } {
                bytes.truncate(end);
                let first_line = self.line;
                self.line += memchr_iter(self.header.newline, &bytes).count() as u64;
                self.offset += end as u64;
                return Ok(Chunk { bytes, first_line, is_last });
            }
            if length >= MAX_RECORD_BYTES {
                let problem = format!("the row is longer than {} MiB, or {UNCLOSED}", MAX_RECORD_BYTES >> 20);
                return Err(ImportError::Malformed {
                    file: self.source.name().to_owned(),
                    place: Place::Line(self.line),
                    problem,
                });
            }
            length *= 4;
        }
    }
}

impl Iterator for Chunks<'_> {
    type Item = Result<Chunk, ImportError>;

    fn next(&mut self) -> Option<Self::Item> {
        (self.offset < self.source.size()).then(|| self.cut().inspect_err(|_| self.offset = u64::MAX))
    }
}

/// The position of the quote that closes a value, whose text begins at `from`.
pub(super) fn closing_quote(bytes: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let quote = from + memchr(b'"', &bytes[from..])?;
        if bytes.get(quote + 1) != Some(&b'"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}

/// Just after the last line end that is outside quotes. It hops from quote to quote, by the rules of `Records`.
fn last_record_end(bytes: &[u8], header: &Header) -> Option<usize> {
    let (mut from, mut end) = (0, None);
    loop {
        let quote = memchr(b'"', &bytes[from..]).map(|at| from + at);
        end = memrchr(header.newline, &bytes[from..quote.unwrap_or(bytes.len())]).map(|at| from + at + 1).or(end);
        let Some(quote) = quote else { return end };
        // A quote in the middle of a value, as in 5" nails, is just a character.
        let opens = bytes[..quote]
            .iter()
            .rfind(|byte| !header.is_space(**byte))
            .is_none_or(|byte| [header.delimiter, header.newline].contains(byte));
        from = match opens.then(|| closing_quote(bytes, quote + 1)) {
            Some(None) => return end,
            Some(Some(closing)) => closing + 1,
            None => quote + 1,
        };
    }
}
