//! Parquet's reader allocates whatever a page's header asks for, and does not show the headers. So they are first read
//! here, in Thrift's compact encoding, and held to what the file really has.

use std::io::{self, BufReader, Read};

use parquet::basic::Type;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};

use super::parquet_text::{self, Decoded};
use super::{BATCH_ROWS, overstated};
use crate::source::Onward;
use crate::{Source, limits};

// Thrift's types. A page's header has no others.
const TRUE: u8 = 1;
const FALSE: u8 = 2;
const I32: u8 = 5;
const I64: u8 = 6;
const BINARY: u8 = 8;
const STRUCT: u8 = 12;

// Parquet's encodings.
const PLAIN_DICTIONARY: u64 = 2;
const DELTA_LENGTH_BYTE_ARRAY: u64 = 6;
const DELTA_BYTE_ARRAY: u64 = 7;
const RLE_DICTIONARY: u64 = 8;

/// The most that a dictionary takes for an entry, beside its bytes.
const ENTRY_BYTES: u64 = 16;
/// About what an item of a list takes, beside its text.
const ITEM_BYTES: u64 = 8;
/// A dictionary with no longer entry is taken to have that one in every row, which spares reading the rows.
const SHORT_ENTRY: u64 = 4096;
/// Where rows are long, a batch has fewer of them.
const BATCH_BYTES: u64 = 128 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Struct {
    Page,
    Data,
    Dictionary,
    DataV2,
    Other,
}

#[derive(Default)]
struct Page {
    packed: u64,
    unpacked: u64,
    /// Of a dictionary.
    entries: u64,
    /// Of any other, with the NULLs.
    values: u64,
    encoding: u64,
}

/// A column's bytes in one row group.
struct Chunk {
    largest_page: u64,
    /// For each value, in the page where that is most.
    value: u64,
    all: u64,
}

fn byte(reader: &mut impl Read) -> io::Result<u8> {
    let mut byte = [0];
    reader.read_exact(&mut byte).map(|()| byte[0])
}

pub(super) fn varint(reader: &mut impl Read) -> io::Result<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = byte(reader)?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
    }
    Err(overstated())
}

/// A length or a field's number, which is stored with its sign in its lowest bit.
fn natural(reader: &mut impl Read, most: u64) -> io::Result<u64> {
    let stored = varint(reader)?;
    (stored % 2 == 0 && stored / 2 <= most).then_some(stored / 2).ok_or_else(overstated)
}

impl Struct {
    /// The library reads these fields as this type whatever they claim, so any other would part its reading from ours.
    fn type_of(self, field: u64) -> Option<u8> {
        match (self, field) {
            (Self::Page | Self::Data, 1..=4) | (Self::Dictionary, 1..=2) | (Self::DataV2, 1..=6) => Some(I32),
            (Self::Page, 5..=8) => Some(STRUCT),
            _ => None,
        }
    }

    fn inner(self, field: u64) -> Self {
        match (self, field) {
            (Self::Page, 5) => Self::Data,
            (Self::Page, 7) => Self::Dictionary,
            (Self::Page, 8) => Self::DataV2,
            _ => Self::Other,
        }
    }

    fn read(self, reader: &mut impl Read, page: &mut Page, depth: usize) -> io::Result<()> {
        let mut field = 0;
        loop {
            let head = byte(reader)?;
            let (step, kind) = (u64::from(head >> 4), head & 0xf);
            if kind == 0 {
                return Ok(());
            }
            field = if step == 0 { natural(reader, i16::MAX as u64)? } else { field + step };
            match (kind, self, field) {
                _ if self.type_of(field).is_some_and(|known| known != kind) => return Err(overstated()),
                (I32, Self::Page, 2) => page.unpacked = natural(reader, i32::MAX as u64)?,
                (I32, Self::Page, 3) => page.packed = natural(reader, i32::MAX as u64)?,
                (I32, Self::Dictionary, 1) => page.entries = natural(reader, i32::MAX as u64)?,
                (I32, Self::Data | Self::DataV2, 1) => page.values = natural(reader, i32::MAX as u64)?,
                (I32, Self::Data, 2) | (I32, Self::DataV2, 4) => page.encoding = natural(reader, i32::MAX as u64)?,
                (I32 | I64, ..) => _ = varint(reader)?,
                (TRUE | FALSE, ..) => {}
                (BINARY, ..) => {
                    let length = varint(reader)?;
                    io::copy(&mut reader.by_ref().take(length), &mut io::sink())?;
                }
                (STRUCT, ..) if depth < limits::NESTING => self.inner(field).read(reader, page, depth + 1)?,
                _ => return Err(overstated()),
            }
        }
    }
}

fn headers(source: &Source, chunk: &ColumnChunkMetaData) -> io::Result<Vec<Page>> {
    let (start, length) = chunk.byte_range();
    let (mut rest, mut pages) = (BufReader::new(Onward::new(source, start)).take(length), Vec::new());
    while rest.limit() > 0 {
        let mut page = Page::default();
        Struct::Page.read(&mut rest, &mut page, 0)?;
        page.unpacked = page.unpacked.max(page.entries * ENTRY_BYTES);
        limits::refuse_bomb(page.packed, page.unpacked)?;
        // Only the first may be a dictionary.
        (page.entries == 0 || pages.is_empty()).then_some(()).ok_or_else(overstated)?;
        rest.set_limit(rest.limit().checked_sub(page.packed).ok_or_else(overstated)?);
        rest.get_mut().seek_relative(page.packed as i64)?;
        pages.push(page);
    }
    Ok(pages)
}

/// Without decoding a row. Each use of the dictionary is taken as `entry` bytes.
fn by_pages(source: &Source, chunk: &ColumnChunkMetaData, pages: &[Page], entry: u64) -> io::Result<Chunk> {
    let has_deltas = pages.iter().any(|page| matches!(page.encoding, DELTA_LENGTH_BYTE_ARRAY | DELTA_BYTE_ARRAY));
    let deltas = if has_deltas { parquet_text::delta_pages(source, chunk)? } else { Vec::new() };
    let largest = pages.iter().map(|page| page.unpacked).chain(deltas.iter().map(|page| page.bytes)).max();
    let decoded = |page: &Page| {
        let bytes = match (chunk.column_type(), page.encoding) {
            // Even a NULL takes this width.
            (Type::FIXED_LEN_BYTE_ARRAY, _) => page.values.saturating_mul(chunk.column_descr().type_length() as u64),
            (_, PLAIN_DICTIONARY | RLE_DICTIONARY) => page.values * entry,
            _ => page.unpacked,
        };
        Decoded { values: page.values, bytes }
    };
    let mut own = Chunk { largest_page: largest.unwrap_or(0), value: 0, all: 0 };
    for Decoded { values, bytes } in pages.iter().map(decoded).chain(deltas).filter(|page| page.values > 0) {
        own.value = own.value.max(bytes / values);
        own.all = own.all.saturating_add(bytes).saturating_add(values * ITEM_BYTES);
    }
    Ok(own)
}

fn measure(source: &Source, chunk: &ColumnChunkMetaData, is_list: bool) -> io::Result<Chunk> {
    // Only after this is it safe to let the library unpack them.
    let pages = headers(source, chunk)?;
    let longest = match chunk.column_type() {
        Type::BYTE_ARRAY if pages.iter().any(|page| page.entries > 0) => parquet_text::longest_entry(source, chunk)?,
        _ => 0,
    };
    if longest == 0 || (longest <= SHORT_ENTRY && !is_list) {
        return by_pages(source, chunk, &pages, longest);
    }
    // The dictionary's text is counted row by row, and one row of a list may have all the items.
    let rest = by_pages(source, chunk, &pages, 0)?;
    if is_list {
        limits::refuse_bomb(source.size(), rest.all)?;
    }
    let [row, all] = parquet_text::of_rows(source, chunk)?;
    Ok(Chunk { value: rest.value.max(row), all: rest.all.saturating_add(all), ..rest })
}

/// Returns the rows to decode at a time.
pub(super) fn check(source: &Source, footer: &ParquetMetaData) -> io::Result<usize> {
    let (mut longest_row, mut lists) = (1, 0u64);
    for group in footer.row_groups() {
        let (mut held, mut row) = (0u64, 0u64);
        for column in group.columns() {
            let is_list = column.column_descr().max_rep_level() > 0;
            let chunk = measure(source, column, is_list)?;
            held = held.saturating_add(chunk.largest_page);
            match is_list {
                false => row = row.saturating_add(chunk.value),
                // One row may have all the items.
                true => lists = lists.saturating_add(chunk.all),
            }
        }
        // A page of every column is held at once.
        [held, row, lists].into_iter().try_for_each(|bytes| limits::refuse_bomb(source.size(), bytes))?;
        longest_row = longest_row.max(row);
    }
    Ok((BATCH_BYTES / longest_row).clamp(1, BATCH_ROWS as u64) as usize)
}
