//! A page of delta-encoded text begins with runs of lengths. Parquet's reader allocates for as many as a run says it
//! has, so each count is first held to its page's.

use std::io;
use std::sync::Arc;

use parquet::basic::Encoding;
use parquet::column::page::Page;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescriptor;

use super::overstated;
use super::parquet_lengths::varint;
use crate::{Source, limits};

const LENGTH_BYTES: u64 = 4;

fn take<'a>(bytes: &mut &'a [u8], length: u64) -> io::Result<&'a [u8]> {
    usize::try_from(length).ok().and_then(|length| bytes.split_off(..length)).ok_or_else(overstated)
}

/// What follows the levels.
fn values<'a>(page: &'a Page, column: &ColumnDescriptor) -> io::Result<&'a [u8]> {
    let mut bytes = &page.buffer()[..];
    match *page {
        Page::DataPage { num_values, rep_level_encoding, def_level_encoding, .. } => {
            let levels = [(column.max_rep_level(), rep_level_encoding), (column.max_def_level(), def_level_encoding)];
            for (most, encoding) in levels.into_iter().filter(|(most, _)| *most > 0) {
                let length = match encoding {
                    Encoding::RLE => take(&mut bytes, 4)?.iter().rfold(0, |all, byte| all << 8 | u64::from(*byte)),
                    _ => (u64::from(num_values) * u64::from(most.ilog2() + 1)).div_ceil(8),
                };
                take(&mut bytes, length)?;
            }
        }
        Page::DataPageV2 { rep_levels_byte_len, def_levels_byte_len, .. } => {
            take(&mut bytes, u64::from(rep_levels_byte_len) + u64::from(def_levels_byte_len))?;
        }
        Page::DictionaryPage { .. } => {}
    }
    Ok(bytes)
}

/// Passes over one run, and returns its count.
fn run(bytes: &mut &[u8], most: u64) -> io::Result<u64> {
    let (block, parts, count, _first) = (varint(bytes)?, varint(bytes)?, varint(bytes)?, varint(bytes)?);
    let in_part = block.checked_div(parts).filter(|_| count <= most).ok_or_else(overstated)?;
    let mut left = count.saturating_sub(1);
    while left > 0 {
        let _least = varint(bytes)?;
        for width in take(bytes, parts)? {
            // A part past the last value has a width, but no bytes.
            if left > 0 {
                take(bytes, in_part.saturating_mul(u64::from(*width)) / 8)?;
            }
            left = left.saturating_sub(in_part);
        }
    }
    Ok(count)
}

/// Returns the most bytes that one page's lengths take.
pub(super) fn check(source: &Source, chunk: &ColumnChunkMetaData) -> io::Result<u64> {
    let mut largest = 0;
    for page in SerializedPageReader::new(Arc::new(source.clone()), chunk, 0, None)? {
        let page = page?;
        let runs = match page.encoding() {
            Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
            // Prefixes, and then suffixes.
            Encoding::DELTA_BYTE_ARRAY => 2,
            _ => continue,
        };
        let (mut bytes, most) = (values(&page, chunk.column_descr())?, page.num_values().into());
        let count = (0..runs).map(|_| run(&mut bytes, most)).sum::<io::Result<u64>>()?;
        limits::refuse_bomb(source.size(), count * LENGTH_BYTES)?;
        largest = largest.max(count * LENGTH_BYTES);
    }
    Ok(largest)
}
