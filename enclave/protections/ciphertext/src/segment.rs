//! A segment: a head, each strand's blocks in turn, and the owner's seal. The head has the format, the segment's
//! place, each block's length and checksum, and a checksum of its own. Checksums show a site accidental damage. The
//! seal shows the owner any change, but only of a segment that it reads whole.

use std::ops::Range;

use bytes::Bytes;
use datafusion::arrow::array::ArrayRef;
use datafusion::arrow::datatypes::DataType;
use datafusion::arrow::error::ArrowError;

use crate::block::Block;

pub const BLOCK_ROWS: usize = 1 << 15;
const FORMAT: &[u8] = b"hadalct1";

pub struct Head {
    rows: usize,
    /// By strand, then by block: where it lies, and its checksum.
    blocks: Vec<(Range<u64>, u32)>,
}

pub fn blocks_in(rows: usize) -> usize {
    rows.div_ceil(BLOCK_ROWS)
}

pub fn rows_of_block(rows: usize, block: usize) -> Range<usize> {
    block * BLOCK_ROWS..rows.min((block + 1) * BLOCK_ROWS)
}

impl Head {
    pub fn length(context: &[u8], strands: usize, rows: usize) -> usize {
        FORMAT.len() + context.len() + 8 * strands * blocks_in(rows) + 4
    }

    pub fn read(bytes: &[u8], context: &[u8], strands: usize, rows: usize) -> Option<Self> {
        let mut end = Self::length(context, strands, rows) as u64;
        let (head, checksum) = bytes.get(..end as usize)?.split_last_chunk()?;
        let index = head.strip_prefix(FORMAT)?.strip_prefix(context)?;
        let block = |[length, checksum]: &[[u8; 4]; 2]| {
            let start = end;
            end += u64::from(u32::from_le_bytes(*length));
            (start..end, u32::from_le_bytes(*checksum))
        };
        let blocks = index.as_chunks().0.as_chunks().0.iter().map(block).collect();
        (crc32fast::hash(head) == u32::from_le_bytes(*checksum)).then_some(Self { rows, blocks })
    }

    fn entry(&self, strand: usize, block: usize) -> &(Range<u64>, u32) {
        &self.blocks[strand * blocks_in(self.rows) + block]
    }

    pub fn range(&self, strand: usize, block: usize) -> Range<u64> {
        self.entry(strand, block).0.clone()
    }

    pub fn decode(&self, strand: usize, block: usize, bytes: Bytes, data_type: &DataType) -> Option<ArrayRef> {
        let is_sound = crc32fast::hash(&bytes) == self.entry(strand, block).1;
        is_sound.then(|| Block::decode(bytes, data_type, rows_of_block(self.rows, block).len()))?
    }
}

pub struct Writer {
    head: Vec<u8>,
    bytes: Vec<u8>,
}

impl Writer {
    pub fn new(context: &[u8], strands: usize, rows: usize) -> Self {
        Self { head: [FORMAT, context].concat(), bytes: vec![0; Head::length(context, strands, rows)] }
    }

    pub fn push(&mut self, block: &Block) -> Result<(), ArrowError> {
        let start = self.bytes.len();
        block.encode(&mut self.bytes)?;
        let length =
            u32::try_from(self.bytes.len() - start).map_err(|error| ArrowError::ExternalError(error.into()))?;
        self.head.extend([length, crc32fast::hash(&self.bytes[start..])].into_iter().flat_map(u32::to_le_bytes));
        Ok(())
    }

    /// All but the seal.
    pub fn finish(mut self) -> Vec<u8> {
        self.head.extend(crc32fast::hash(&self.head).to_le_bytes());
        self.bytes[..self.head.len()].copy_from_slice(&self.head);
        self.bytes
    }
}
