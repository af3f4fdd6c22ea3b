//! Cuts a file into runs of whole records, quickly, so that they can be parsed in parallel.

use memchr::{memchr, memchr_iter, memrchr};

use super::Dialect;
use crate::grid::block::BLOCK_BYTES;
use crate::stream::Stream;
use crate::{ImportError, Place, Progress, Source, limits};

pub(super) const UNCLOSED: &str =
    "a quote opens a value here and never closes it. Close it, and write \"\" for a quote inside a value";

pub(super) struct Chunk {
    pub(super) bytes: Vec<u8>,
    pub(super) first_line: u64,
    pub(super) is_last: bool,
}

pub(super) struct Chunks<'a> {
    source: &'a Source,
    dialect: &'a Dialect,
    progress: &'a Progress,
    stream: Stream,
    /// What was read past the last chunk's end.
    carried: Vec<u8>,
    line: u64,
    pub(super) is_done: bool,
}

impl<'a> Chunks<'a> {
    pub(super) fn of(source: &'a Source, dialect: &'a Dialect, progress: &'a Progress) -> Result<Self, ImportError> {
        let mut stream = Stream::text(source, dialect.encoding)?;
        stream.next_bytes(dialect.body.at).map_err(|error| source.unreadable(error))?;
        Ok(Self { source, dialect, progress, stream, carried: Vec::new(), line: dialect.body.line, is_done: false })
    }

    fn cut(&mut self) -> Result<Chunk, ImportError> {
        let (mut bytes, mut length) = (std::mem::take(&mut self.carried), BLOCK_BYTES);
        loop {
            self.is_done = !self.stream.fill(&mut bytes, length).map_err(|error| self.source.unreadable(error))?;
            self.stream.meter.report(self.progress)?;
            if let Some(end) = if self.is_done { Some(bytes.len()) } else { last_record_end(&bytes, self.dialect) } {
                self.carried = bytes.split_off(end);
                let first_line = self.line;
                self.line += memchr_iter(self.dialect.newline, &bytes).count() as u64;
                return Ok(Chunk { bytes, first_line, is_last: self.is_done });
            }
            if length >= limits::ROW_BYTES {
                let problem = format!("the row is longer than {} MiB, or {UNCLOSED}", limits::ROW_BYTES >> 20);
                return Err(self.source.malformed(Place::Line(self.line), problem));
            }
            length *= 4;
        }
    }
}

impl Iterator for Chunks<'_> {
    type Item = Result<Chunk, ImportError>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.is_done).then(|| self.cut().inspect_err(|_| self.is_done = true))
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

/// Just after the last line end that is outside quotes. It hops from quote to quote, by the rules of `Dialect::record`.
fn last_record_end(bytes: &[u8], dialect: &Dialect) -> Option<usize> {
    let (mut from, mut end) = (0, None);
    loop {
        let quote = memchr(b'"', &bytes[from..]).map(|at| from + at);
        end = memrchr(dialect.newline, &bytes[from..quote.unwrap_or(bytes.len())]).map(|at| from + at + 1).or(end);
        let Some(quote) = quote else { return end };
        // A quote in the middle of a value, as in 5" nails, is just a character.
        let opens = bytes[..quote]
            .iter()
            .rfind(|byte| !dialect.is_space(**byte))
            .is_none_or(|byte| [dialect.delimiter, dialect.newline].contains(byte));
        from = match opens.then(|| closing_quote(bytes, quote + 1)) {
            Some(None) => return end,
            Some(Some(closing)) => closing + 1,
            None => quote + 1,
        };
    }
}
