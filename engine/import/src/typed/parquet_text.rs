//! Text can be far longer than its page: a dictionary's entry or a shared prefix may repeat in every row. And Parquet's
//! reader allocates for as many delta-encoded lengths as a run says it has, so each count is first held to its page's.

use std::io;
use std::sync::Arc;

use parquet::basic::Encoding;
use parquet::column::page::Page;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescriptor;

use super::overstated;
use super::parquet_lengths::varint;
use crate::{Source, limits};

const LENGTH_BYTES: u64 = 4;
/// Rows whose text is measured together.
const STRETCH: usize = 32;

/// A page's values, and their bytes once decoded.
#[derive(Clone, Copy)]
pub(super) struct Decoded {
    pub(super) values: u64,
    pub(super) bytes: u64,
}

fn take<'a>(bytes: &mut &'a [u8], length: u64) -> io::Result<&'a [u8]> {
    usize::try_from(length).ok().and_then(|length| bytes.split_off(..length)).ok_or_else(overstated)
}

/// Four bytes of length, and what they measure.
fn measured<'a>(bytes: &mut &'a [u8]) -> io::Result<&'a [u8]> {
    let length = take(bytes, 4)?.iter().rfold(0, |all, byte| all << 8 | u64::from(*byte));
    take(bytes, length)
}

/// What follows the levels.
fn values<'a>(page: &'a Page, column: &ColumnDescriptor) -> io::Result<&'a [u8]> {
    let mut bytes = &page.buffer()[..];
    match *page {
        Page::DataPage { num_values, rep_level_encoding, def_level_encoding, .. } => {
            let levels = [(column.max_rep_level(), rep_level_encoding), (column.max_def_level(), def_level_encoding)];
            for (most, encoding) in levels.into_iter().filter(|(most, _)| *most > 0) {
                match encoding {
                    Encoding::RLE => measured(&mut bytes)?,
                    _ => take(&mut bytes, (u64::from(num_values) * u64::from(most.ilog2() + 1)).div_ceil(8))?,
                };
            }
        }
        Page::DataPageV2 { rep_levels_byte_len, def_levels_byte_len, .. } => {
            take(&mut bytes, u64::from(rep_levels_byte_len) + u64::from(def_levels_byte_len))?;
        }
        Page::DictionaryPage { .. } => {}
    }
    Ok(bytes)
}

/// A number with its sign in its lowest bit. Lengths wrap at 32 bits.
fn signed(bytes: &mut &[u8]) -> io::Result<u32> {
    varint(bytes).map(|stored| ((stored >> 1) ^ (stored & 1).wrapping_neg()) as u32)
}

/// Passes over one run of lengths, and returns the bytes that they and their text take.
fn run(bytes: &mut &[u8], most: u64) -> io::Result<u64> {
    let (block, parts, count, mut length) = (varint(bytes)?, varint(bytes)?, varint(bytes)?, signed(bytes)?);
    let in_part = block.checked_div(parts).filter(|_| count <= most).ok_or_else(overstated)?;
    let (mut left, mut total) = (count.saturating_sub(1), count * LENGTH_BYTES + u64::from(length) * count.min(1));
    while left > 0 {
        let least = signed(bytes)?;
        for width in take(bytes, parts)?.iter().map(|width| usize::from(*width)) {
            // A part past the last value has a width, but no bytes.
            let packed = take(bytes, if left > 0 { in_part.saturating_mul(width as u64) / 8 } else { 0 })?;
            for start in (0..in_part.min(left) as usize).map(|at| at * width) {
                let word = packed.iter().skip(start / 8).take(5).rfold(0, |all, byte| all << 8 | u64::from(*byte));
                let delta = word >> (start % 8) & ((1 << width.min(32)) - 1);
                length = length.wrapping_add(least).wrapping_add(delta as u32);
                total += u64::from(length);
            }
            left = left.saturating_sub(in_part);
        }
    }
    Ok(total)
}

fn page_reader(source: &Source, chunk: &ColumnChunkMetaData) -> io::Result<SerializedPageReader<Source>> {
    Ok(SerializedPageReader::new(Arc::new(source.clone()), chunk, 0, None)?)
}

/// Of the dictionary, which is the chunk's first page.
pub(super) fn longest_entry(source: &Source, chunk: &ColumnChunkMetaData) -> io::Result<u64> {
    let page = page_reader(source, chunk)?.next().ok_or_else(overstated)??;
    let mut bytes = &page.buffer()[..];
    (0..page.num_values()).try_fold(0, |longest, _| Ok(longest.max(measured(&mut bytes)?.len() as u64)))
}

/// The pages of delta-encoded text.
pub(super) fn delta_pages(source: &Source, chunk: &ColumnChunkMetaData) -> io::Result<Vec<Decoded>> {
    let mut all = Vec::new();
    for page in page_reader(source, chunk)? {
        let page = page?;
        let runs = match page.encoding() {
            Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
            // Prefixes, and then suffixes.
            Encoding::DELTA_BYTE_ARRAY => 2,
            _ => continue,
        };
        let (mut bytes, count) = (values(&page, chunk.column_descr())?, u64::from(page.num_values()));
        limits::refuse_bomb(source.size(), count * LENGTH_BYTES)?;
        let bytes = (0..runs).try_fold(0u64, |all, _| run(&mut bytes, count).map(|own| all.saturating_add(own)))?;
        limits::refuse_bomb(source.size(), bytes)?;
        all.push(Decoded { values: count, bytes });
    }
    Ok(all)
}

/// Exact: the bytes of a row where rows are longest, and those of all. A dictionary's entries are not copied.
pub(super) fn of_rows(source: &Source, chunk: &ColumnChunkMetaData) -> io::Result<[u64; 2]> {
    let mut reader =
        ColumnReaderImpl::<ByteArrayType>::new(chunk.column_descr_ptr(), Box::new(page_reader(source, chunk)?));
    let (mut definitions, mut repetitions, mut texts) = (Vec::new(), Vec::new(), Vec::new());
    let (mut longest, mut all) = (0, 0u64);
    while reader.read_records(STRETCH, Some(&mut definitions), Some(&mut repetitions), &mut texts)?.2 > 0 {
        let bytes = texts.drain(..).map(|text: ByteArray| text.len() as u64).sum();
        (longest, all) = (longest.max(bytes), all.saturating_add(bytes));
        definitions.clear();
        repetitions.clear();
    }
    Ok([longest / STRETCH as u64, all])
}
