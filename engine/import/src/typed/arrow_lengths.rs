//! Arrow's reader allocates whatever a length in the file asks for, and a failed allocation ends the process. So the
//! lengths are first held to what the file really has.

use std::io::{self, BufReader, Read};

use arrow::ipc::{root_as_footer, root_as_message};

use super::overstated;
use crate::source::Onward;
use crate::{Source, limits};

/// A file ends with its footer's length and `ARROW1`.
const TAIL_BYTES: u64 = 10;

/// It grows only as the bytes arrive.
fn exactly(reader: &mut impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    (reader.take(length).read_to_end(&mut bytes)? as u64 == length).then_some(bytes).ok_or_else(overstated)
}

/// False at the end of a stream.
fn check_message(reader: &mut impl Read) -> io::Result<bool> {
    let mut word = || {
        let mut bytes = [0; 4];
        reader.read_exact(&mut bytes).map_or(0, |()| u32::from_le_bytes(bytes))
    };
    // Writers before 2019 put no marker before the length.
    let length = Some(word()).filter(|first| *first != u32::MAX).unwrap_or_else(word);
    if length == 0 {
        return Ok(false);
    }
    let metadata = exactly(reader, length.into())?;
    let message = root_as_message(&metadata).map_err(|_| overstated())?;
    let body = exactly(reader, message.bodyLength() as u64)?;
    let batch = message.header_as_record_batch().or(message.header_as_dictionary_batch().and_then(|own| own.data()));
    let packed = batch.filter(|batch| batch.compression().is_some()).and_then(|batch| batch.buffers());
    // A packed buffer begins with its unpacked length.
    let starts =
        packed.into_iter().flatten().filter(|buffer| buffer.length() > 0).map(|buffer| buffer.offset() as usize);
    let unpacked =
        starts.filter_map(|start| Some(i64::from_le_bytes(*body.get(start..)?.first_chunk()?).max(0) as u64));
    limits::refuse_bomb(body.len() as u64, unpacked.fold(0, u64::saturating_add)).map(|()| true)
}

pub(super) fn check_stream(stream: impl Read) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    while check_message(&mut stream)? {}
    Ok(())
}

pub(super) fn check_file(source: &Source) -> io::Result<()> {
    let end = source.size().checked_sub(TAIL_BYTES).ok_or_else(overstated)?;
    let length = u64::from(u32::from_le_bytes(*source.read_at(end, 4)?.first_chunk().ok_or_else(overstated)?));
    let footer = exactly(&mut Onward::new(source, end.checked_sub(length).ok_or_else(overstated)?), length)?;
    let footer = root_as_footer(&footer).map_err(|_| overstated())?;
    for block in footer.recordBatches().into_iter().chain(footer.dictionaries()).flatten() {
        let parts = [block.offset(), block.metaDataLength().into(), block.bodyLength()].map(|part| part as u64);
        if parts.into_iter().fold(0, u64::saturating_add) > end {
            return Err(overstated());
        }
        check_message(&mut Onward::new(source, parts[0]))?;
    }
    Ok(())
}
