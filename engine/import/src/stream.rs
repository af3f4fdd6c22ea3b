//! A file's content from start to end: unpacked if it is compressed, and as UTF-8 if it is text.

use std::io::{self, BufReader, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::progress::Meter;
use crate::source::Onward;
use crate::{ImportError, ReadOptions, Source, limits};

const WINDOW_BYTES: usize = 1 << 20;
static ZEROS: [u8; 1 << 18] = [0; 1 << 18];

pub(crate) struct Stream {
    reader: Box<dyn Read>,
    /// Counts the bytes of the file itself.
    pub(crate) meter: Meter,
    pub(crate) packing: Option<&'static str>,
}

struct Unpacked {
    reader: Box<dyn Read>,
    packed: Meter,
    unpacked: u64,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged = |error| io::Error::other(format!("it is damaged or cut short ({error}). Get it again"));
        let read = self.reader.read(buffer).map_err(damaged)?;
        self.unpacked += read as u64;
        limits::refuse_bomb(self.packed.total(), self.unpacked).map(|()| read)
    }
}

impl Stream {
    pub(crate) fn bytes(source: &Source) -> Result<Self, ImportError> {
        let unreadable = |error| source.unreadable(error);
        let (magic, file) = (source.read_at(0, 4).map_err(unreadable)?, Onward::new(source, 0));
        let meter = file.meter.clone();
        let (packing, reader): (_, Box<dyn Read>) = match magic[..] {
            [0x1f, 0x8b, ..] => ("gzip", Box::new(flate2::read::MultiGzDecoder::new(file))),
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
                ("zstd", Box::new(zstd::Decoder::new(file).map_err(unreadable)?))
            }
            _ => return Ok(Self { reader: Box::new(file), meter, packing: None }),
        };
        let reader = Box::new(Unpacked { reader, packed: meter.clone(), unpacked: 0 });
        Ok(Self { reader, meter, packing: Some(packing) })
    }

    /// Without any byte-order mark. UTF-8 passes through unchecked, so that its reader can name the line of a fault.
    pub(crate) fn text(source: &Source, encoding: &'static Encoding) -> Result<Self, ImportError> {
        let mut stream = Self::bytes(source)?;
        stream.reader = if encoding == UTF_8 {
            let start = stream.next_bytes(3).map_err(|error| source.unreadable(error))?;
            Box::new(io::Cursor::new(if start == b"\xef\xbb\xbf" { Vec::new() } else { start }).chain(stream.reader))
        } else {
            let reader = BufReader::with_capacity(WINDOW_BYTES, stream.reader);
            Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).strip_bom(true).build(reader))
        };
        Ok(stream)
    }

    /// Fewer only at the end.
    pub(crate) fn next_bytes(&mut self, count: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.fill(&mut bytes, count).map(|_| bytes)
    }

    /// Makes `bytes` that long, and says whether it could.
    pub(crate) fn fill(&mut self, bytes: &mut Vec<u8>, length: usize) -> io::Result<bool> {
        bytes.reserve(length.saturating_sub(bytes.len()));
        let mut filled = bytes.len();
        while filled < length {
            // `resize` is slow unless optimized, and `read_to_end` asks for a little at a time.
            if filled == bytes.len() {
                bytes.extend_from_slice(&ZEROS[..ZEROS.len().min(length - filled)]);
            }
            match self.reader.read(&mut bytes[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        bytes.truncate(filled);
        Ok(filled >= length)
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer)
    }
}

pub(crate) fn encoding_note(encoding: &'static Encoding, options: &ReadOptions) -> Option<String> {
    (encoding != UTF_8 && options.encoding.is_none())
        .then(|| format!("Read the text as {} (--encoding).", encoding.name()))
}

/// The stated encoding, or the one that the first text beyond ASCII shows, if that is within `reach` bytes.
pub(crate) fn encoding_of(source: &Source, stated: Option<&str>, reach: u64) -> Result<&'static Encoding, ImportError> {
    let (mut stream, unreadable) = (Stream::bytes(source)?, |error| source.unreadable(error));
    let mut window = stream.next_bytes(WINDOW_BYTES).map_err(unreadable)?;
    if let Some((encoding, _)) = Encoding::for_bom(&window).filter(|_| !window.starts_with(b"\xff\xfe\0\0")) {
        return Ok(encoding);
    }
    if let Some(label) = stated {
        let unknown =
            || format!("\"{label}\" is not an encoding. Use a label such as utf-8, windows-1250 or shift_jis");
        return Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| source.unreadable(unknown()));
    }
    let zeros = |from: usize| window.iter().take(512).skip(from).step_by(2).filter(|byte| **byte == 0).count();
    let many = window.len().min(512) / 8;
    match (zeros(0), zeros(1)) {
        (even, odd) if odd > many && even * 8 < odd => return Ok(UTF_16LE),
        (even, odd) if even > many && odd * 8 < even => return Ok(UTF_16BE),
        _ if window.split(|byte| b"\r\n".contains(byte)).next().is_none_or(|line| !line.contains(&0)) => {}
        _ => {
            return Err(source.unreadable(
                "it has NUL bytes, so it is neither text nor a format that Hadal reads. Save it as CSV UTF-8",
            ));
        }
    }
    let mut seen = 0;
    while window.is_ascii() {
        seen += window.len() as u64;
        if window.len() < WINDOW_BYTES || seen >= reach {
            return Ok(UTF_8);
        }
        window = stream.next_bytes(WINDOW_BYTES).map_err(unreadable)?;
    }
    // So that the first character beyond ASCII is whole.
    stream.fill(&mut window, 2 * WINDOW_BYTES).map_err(unreadable)?;
    let valid: usize = window.utf8_chunks().map(|run| run.valid().chars().filter(|c| !c.is_ascii()).count()).sum();
    if valid >= window.utf8_chunks().filter(|run| !run.invalid().is_empty()).count() {
        return Ok(UTF_8);
    }
    // Western accents stand alone among plain letters. Other scripts come in runs.
    let runs: Vec<_> = window.split(u8::is_ascii).filter(|run| !run.is_empty()).collect();
    let in_long_runs: usize = runs.iter().map(|run| run.len()).filter(|length| *length > 2).sum();
    match in_long_runs * 4 > runs.len() || window.iter().any(|byte| matches!(byte, 0x81 | 0x8d | 0x8f | 0x90 | 0x9d)) {
        true => Err(source.unreadable(
            "its text is not UTF-8, and does not look like Windows-1252. Name its encoding (--encoding shift_jis, \
             windows-1251, gbk and so on), or save it as CSV UTF-8",
        )),
        false => Ok(WINDOWS_1252),
    }
}
