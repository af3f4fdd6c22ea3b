//! Parquet's reader allocates whatever a page's header asks for, and does not show the headers. So they are first read
//! here, in Thrift's compact encoding, and held to what the file really has.

use std::io::{self, BufReader, Read};

use parquet::basic::Type;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};

use super::{BATCH_ROWS, overstated, parquet_deltas};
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
const DELTA_LENGTH_BYTE_ARRAY: u64 = 6;
const DELTA_BYTE_ARRAY: u64 = 7;

/// The most that a dictionary takes for an entry, beside its bytes.
const ENTRY_BYTES: u64 = 16;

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
    has_deltas: bool,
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
                (I32, Self::Data, 2) | (I32, Self::DataV2, 4) => {
                    let encoding = natural(reader, i32::MAX as u64)?;
                    page.has_deltas |= matches!(encoding, DELTA_LENGTH_BYTE_ARRAY | DELTA_BYTE_ARRAY);
                }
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

/// Returns the bytes of its largest page.
fn check_chunk(source: &Source, chunk: &ColumnChunkMetaData) -> io::Result<u64> {
    let (start, length) = chunk.byte_range();
    let (mut rest, mut largest) = (BufReader::new(Onward::new(source, start)).take(length), 0);
    let mut has_deltas = false;
    while rest.limit() > 0 {
        let mut page = Page::default();
        Struct::Page.read(&mut rest, &mut page, 0)?;
        let held = page.unpacked.max(page.entries * ENTRY_BYTES);
        limits::refuse_bomb(page.packed, held)?;
        largest = largest.max(held);
        has_deltas |= page.has_deltas;
        rest.set_limit(rest.limit().checked_sub(page.packed).ok_or_else(overstated)?);
        rest.get_mut().seek_relative(page.packed as i64)?;
    }
    // Only now is it safe to let the library unpack the pages.
    Ok(largest + if has_deltas { parquet_deltas::check(source, chunk)? } else { 0 })
}

pub(super) fn check(source: &Source, footer: &ParquetMetaData) -> io::Result<()> {
    let batch_rows = (footer.file_metadata().num_rows() as u64).min(BATCH_ROWS as u64);
    for column in footer.file_metadata().schema_descr().columns() {
        // Even a NULL takes this width.
        if column.physical_type() == Type::FIXED_LEN_BYTE_ARRAY {
            limits::refuse_bomb(source.size(), batch_rows.saturating_mul(column.type_length() as u64))?;
        }
    }
    // A page of every column is held at once.
    footer.row_groups().iter().try_for_each(|group| {
        let held = group.columns().iter().map(|chunk| check_chunk(source, chunk)).sum::<io::Result<u64>>()?;
        limits::refuse_bomb(source.size(), held)
    })
}
