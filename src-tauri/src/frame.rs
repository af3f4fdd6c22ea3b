//! Frames on the engine's pipes: the length of the rest, an id, and a body. Numbers are little-endian `u32`s.

use std::io::{self, Read};

pub fn encode(id: u32, body: &[u8]) -> io::Result<Vec<u8>> {
    let length = u32::try_from(body.len() + size_of::<u32>()).map_err(io::Error::other)?;
    Ok([&length.to_le_bytes(), &id.to_le_bytes(), body].concat())
}

pub fn read(pipe: &mut impl Read) -> io::Result<(u32, Vec<u8>)> {
    let length = read_u32(pipe)? as usize;
    let mut body = vec![0; length.checked_sub(size_of::<u32>()).ok_or(io::ErrorKind::InvalidData)?];
    let id = read_u32(pipe)?;
    pipe.read_exact(&mut body)?;
    Ok((id, body))
}

fn read_u32(pipe: &mut impl Read) -> io::Result<u32> {
    let mut bytes = [0; 4];
    pipe.read_exact(&mut bytes)?;
    Ok(u32::from_le_bytes(bytes))
}
