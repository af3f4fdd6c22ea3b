//! How a delimited file is written, as its first lines show.

use encoding_rs::Encoding;

use super::START_CHUNKS;
use super::records::Cursor;
use crate::cell::Kind;
use crate::grid::block::{BLOCK_BYTES, Block, Cell, Line};
use crate::grid::head::{HEAD_ROWS, Head};
use crate::grid::origin::sheet_named;
use crate::stream::{Stream, encoding_note, encoding_of};
use crate::{Extent, ImportError, Place, ReadOptions, Source, limits};

const HEAD_BYTES: usize = 1 << 20;
/// In order of preference. The last three are believed only if every row agrees.
const DELIMITERS: [u8; 7] = [b',', b';', b'\t', b'|', 0x1f, b'~', b'^'];
const USUAL_DELIMITERS: usize = 4;

#[derive(Clone)]
pub(crate) struct Dialect {
    pub(super) encoding: &'static Encoding,
    pub(crate) delimiter: u8,
    pub(super) newline: u8,
    /// Even numbers are quoted, so quotes say nothing about a cell.
    pub(super) quotes_everything: bool,
    /// Where the rows begin, in the text as UTF-8.
    pub(super) body: Cursor,
}

/// The first records under one delimiter.
struct Trial {
    dialect: Dialect,
    lines: Vec<Line>,
    /// For each line, where it begins and ends, and any fault in its quotes.
    spans: Vec<(Cursor, Cursor, Option<&'static str>)>,
    is_all_quoted: bool,
}

impl Dialect {
    pub(in crate::grid) fn find(
        source: &Source,
        options: &ReadOptions,
        extent: Extent,
        notes: &mut Vec<String>,
    ) -> Result<(Self, Head), ImportError> {
        options.sheet.as_ref().map(|sheet| sheet_named(source, &[], sheet)).transpose()?;
        // Past what the chunks hold, so that a survey which comes to the file's end has seen all its letters.
        let reach = if extent == Extent::Start { ((START_CHUNKS + 1) * BLOCK_BYTES) as u64 } else { u64::MAX };
        let encoding = encoding_of(source, options.encoding.as_deref(), reach)?;
        let start = Stream::text(source, encoding)?.next_bytes(HEAD_BYTES).map_err(|error| source.unreadable(error))?;
        let is_cut = start.len() == HEAD_BYTES;
        let malformed = |line, problem: &str| source.malformed(Place::Line(line), problem);
        // A fault in the encoding is named when its row is read. Until then each such byte keeps its place.
        let text: String =
            start.utf8_chunks().flat_map(|run| [run.valid(), &"\0\0\0\0"[..run.invalid().len()]]).collect();

        let newline = newline_of(&text);
        let mut from = Cursor { at: 0, line: 1 };
        let mut stated = options.delimiter.as_deref().map(|stated| delimiter(source, stated)).transpose()?;
        for line in text.split_inclusive(char::from(newline)) {
            // Excel writes and reads a first line such as "sep=;".
            let named =
                line.trim_end_matches(['\r', '\n']).trim_matches('"').strip_prefix("sep=").filter(|_| from.line == 1);
            stated = stated.or(named.and_then(|rest| rest.bytes().next()).filter(u8::is_ascii));
            if named.is_none() && from.line > options.skip.unwrap_or(0) {
                break;
            }
            from = Cursor { at: from.at + line.len(), line: from.line + 1 };
        }

        let trial = |delimiter| {
            Trial::of(Self { encoding, delimiter, newline, quotes_everything: false, body: from }, &text, is_cut)
        };
        let candidates = stated.map_or(DELIMITERS.to_vec(), |stated| vec![stated]);
        let best = candidates
            .into_iter()
            .map(trial)
            .enumerate()
            .rev()
            .max_by_key(|(at, trial)| trial.score(*at < USUAL_DELIMITERS));
        let Some((_, Trial { mut dialect, lines, spans, is_all_quoted })) =
            best.filter(|(_, trial)| !trial.lines.is_empty())
        else {
            return Err(match is_cut {
                true => malformed(from.line, &format!("the header is longer than 1 MiB, or {}", limits::too_wide())),
                false if options.skip.is_some() => {
                    source.unreadable("there is nothing below the lines that are skipped")
                }
                false => source.unreadable("it is empty. A table needs at least a header line"),
            });
        };
        if let Some(line) = lines.iter().find(|line| line.cells.len() > limits::COLUMNS) {
            return Err(malformed(line.number, &limits::too_wide()));
        }
        notes.extend(encoding_note(encoding, options));
        notes.extend(
            (dialect.delimiter != b',')
                .then(|| format!("Values are separated by \"{}\".", char::from(dialect.delimiter).escape_default())),
        );
        let head = Head::find(&lines, Place::Line, options, notes);
        let (begins, ends, fault) = spans[lines.partition_point(|line| line.number < head.start)];
        if let Some(problem) = fault.or(head.written.concat().contains('\0').then_some(super::records::NOT_UTF8)) {
            return Err(malformed(head.start, problem));
        }
        dialect.body = if head.has_header { ends } else { begins };
        dialect.quotes_everything =
            is_all_quoted && lines.iter().flat_map(Line::filled).any(|cell| Kind::of(Some(cell)) == Kind::Number);
        Ok((dialect, head))
    }

    #[inline]
    pub(super) fn is_space(&self, byte: u8) -> bool {
        byte <= b' ' && matches!(byte, b' ' | b'\t' | b'\r') && byte != self.delimiter && byte != self.newline
    }
}

/// A lone CR ends lines only where the first line end outside quotes is one.
fn newline_of(text: &str) -> u8 {
    let mut unquoted = text.split('"').step_by(2);
    let first_break =
        unquoted.find_map(|part| Some(part[part.find(['\r', '\n'])?..].trim_start_matches('\r').starts_with('\n')));
    if first_break.unwrap_or(!text.contains('\r') || text.contains('\n')) { b'\n' } else { b'\r' }
}

fn delimiter(source: &Source, stated: &str) -> Result<u8, ImportError> {
    match stated.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        [byte] if !b"\"\r\n".contains(byte) => Ok(*byte),
        _ => Err(source.unreadable("the delimiter must be one ASCII character other than a quote, or the word tab")),
    }
}

impl Trial {
    fn of(dialect: Dialect, text: &str, is_cut: bool) -> Self {
        let (mut block, mut cursor, mut is_after_gap) = (Block::over(text.to_owned(), 0), dialect.body, false);
        let mut trial = Self { dialect, lines: Vec::new(), spans: Vec::new(), is_all_quoted: true };
        while cursor.at < text.len() && trial.lines.len() < HEAD_ROWS {
            let begins = cursor;
            block.cells.clear();
            let fault = trial.dialect.record(&mut block, &mut cursor).err();
            let mut cells = block.owned(&block.cells);
            if fault.is_some() {
                // A title may have stray quotes.
                let line =
                    text[begins.at..].split_inclusive(char::from(trial.dialect.newline)).next().unwrap_or_default();
                (cells, cursor) =
                    (vec![Some(line.to_owned())], Cursor { at: begins.at + line.len(), line: begins.line + 1 });
            }
            if is_cut && cursor.at == text.len() {
                break;
            }
            if block.cells.iter().all(Block::is_empty) && fault.is_none() {
                is_after_gap = true;
                continue;
            }
            let is_quoted = |cell: &Cell| match *cell {
                Cell::Text { start, .. } => text[..start as usize].ends_with('"'),
                other => matches!(other, Cell::Unescaped(_)),
            };
            trial.is_all_quoted &= block.cells.iter().all(is_quoted);
            trial.lines.push(Line { number: begins.line, cells, is_after_gap: std::mem::take(&mut is_after_gap) });
            trial.spans.push((begins, cursor, fault));
        }
        trial
    }

    /// How many lines agree on one width above 1, and then that width.
    fn score(&self, is_usual: bool) -> (usize, usize) {
        let widths = || self.lines.iter().map(|line| line.cells.len());
        let agreed = widths()
            .filter(|width| *width > 1)
            .map(|width| (widths().filter(|own| *own == width).count(), width))
            .max();
        agreed.filter(|(count, _)| is_usual || (*count == self.lines.len() && *count > 1)).unwrap_or_default()
    }
}
