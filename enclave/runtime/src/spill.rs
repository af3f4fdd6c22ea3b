//! DataFusion reads a spill back without validating it, so spills are authenticated as well as encrypted.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use datafusion::error::Result;
use datafusion::execution::spill_file::{SpillFile, SpillWriter, TempFileFactory};
use futures::stream::{self, BoxStream, StreamExt};
use hadal_crypto::SealedFile;

const CHUNK_BYTES: usize = 128 << 10;

pub(crate) struct SealedSpills(pub PathBuf);

struct Spill(Arc<SealedFile>);

struct Writer {
    file: Arc<SealedFile>,
    pending: Vec<u8>,
}

impl TempFileFactory for SealedSpills {
    fn create_temp_file(&self, _: &str) -> Result<Arc<dyn SpillFile>> {
        Ok(Arc::new(Spill(Arc::new(SealedFile::create_in(&self.0)?))))
    }
}

impl SpillFile for Spill {
    fn size(&self) -> Option<u64> {
        Some(self.0.size())
    }

    fn read_stream(&self) -> Result<BoxStream<'static, Result<Bytes>>> {
        let (file, mut next) = (Arc::clone(&self.0), 0..);
        // The end is looked up at each step, because a repartition reads a spill while it still grows.
        let chunks = std::iter::from_fn(move || {
            let index = next.next().filter(|index| *index < file.chunks())?;
            Some(file.chunk(index).map(Bytes::from).map_err(Into::into))
        });
        Ok(stream::iter(chunks).boxed())
    }

    fn open_writer(&self) -> Result<Box<dyn SpillWriter>> {
        Ok(Box::new(Writer { file: Arc::clone(&self.0), pending: Vec::new() }))
    }
}

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let taken = bytes.len().min(CHUNK_BYTES - self.pending.len());
        self.pending.extend_from_slice(&bytes[..taken]);
        if self.pending.len() == CHUNK_BYTES {
            self.flush()?;
        }
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        if !self.pending.is_empty() {
            self.file.append(std::mem::take(&mut self.pending))?;
        }
        Ok(())
    }
}

impl SpillWriter for Writer {
    fn finish(&mut self) -> Result<()> {
        Ok(self.flush()?)
    }
}
