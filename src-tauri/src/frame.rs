//! Frames on the engine's pipes: the length of the rest, an id, and a body. Numbers are little-endian `u32`s.

use std::io::{self, Read};

/// The engine's own limit. It stops at a longer frame.
pub const MAX_REQUEST_BYTES: usize = 32 << 20;

pub fn encode(id: u32, body: &[u8]) -> io::Result<Vec<u8>> {
    let length = body.len() + size_of::<u32>();
    if length > MAX_REQUEST_BYTES {
        let fault = format!("The request is larger than {} MiB.", MAX_REQUEST_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::InvalidInput, fault));
    }
    Ok([&(length as u32).to_le_bytes(), &id.to_le_bytes(), body].concat())
}

/// Memory is taken as the bytes arrive, whatever length the frame claims.
pub fn read(pipe: &mut impl Read) -> io::Result<(u32, Vec<u8>)> {
    let length = (read_u32(pipe)? as usize).checked_sub(size_of::<u32>()).ok_or(io::ErrorKind::InvalidData)?;
    let (id, mut body) = (read_u32(pipe)?, Vec::new());
    if pipe.take(length as u64).read_to_end(&mut body)? < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok((id, body))
}

fn read_u32(pipe: &mut impl Read) -> io::Result<u32> {
    let mut bytes = [0; 4];
    pipe.read_exact(&mut bytes)?;
    Ok(u32::from_le_bytes(bytes))
}
