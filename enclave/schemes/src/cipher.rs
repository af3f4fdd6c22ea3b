//! AES-256 over batches of blocks. The `aes` crate picks VAES where the processor has it.
//!
//! Its loads and key setup are inlined only if this crate is one codegen unit. Otherwise AES runs at half the speed.

use aes::Aes256;
use aes::cipher::{BlockCipherDecrypt, BlockCipherEncrypt, KeyInit};
use hadal_crypto::SchemeKey;

pub(crate) type Block = [u8; 16];

/// Enough blocks to hide the cost of a call, and few enough to stay in the first cache.
pub(crate) const BATCH: usize = 512;

/// Aligned, so that no wide load straddles two cache lines.
#[repr(align(64))]
pub(crate) struct Batch<const BLOCKS: usize = BATCH>(pub [Block; BLOCKS]);

impl<const BLOCKS: usize> Batch<BLOCKS> {
    pub const EMPTY: Self = Self([[0; 16]; BLOCKS]);
}

pub(crate) struct Cipher(Aes256);

impl Cipher {
    pub fn new(key: &SchemeKey) -> Self {
        Self(Aes256::new(key.expose().into()))
    }

    #[inline(never)]
    pub fn encrypt(&self, blocks: &mut [Block]) {
        self.0.encrypt_blocks(aes::Block::cast_slice_from_core_mut(blocks));
    }

    #[inline(never)]
    pub fn decrypt(&self, blocks: &mut [Block]) {
        self.0.decrypt_blocks(aes::Block::cast_slice_from_core_mut(blocks));
    }

    /// Encrypts as many of `inputs` as fit in `batch`.
    #[inline]
    pub fn map<'a>(&self, batch: &'a mut [Block], inputs: impl ExactSizeIterator<Item = Block>) -> &'a [Block] {
        let count = inputs.len().min(batch.len());
        let blocks = &mut batch[..count];
        blocks.iter_mut().zip(inputs).for_each(|(block, input)| *block = input);
        self.encrypt(blocks);
        blocks
    }

    /// Fills `blocks` with the encryptions of (`first`, `label`), (`first` + 1, `label`) and so on.
    pub fn keystream(&self, first: u64, label: u64, blocks: &mut [Block]) {
        for (counter, slot) in (first..).zip(&mut *blocks) {
            *slot = block(counter, label);
        }
        self.encrypt(blocks);
    }
}

#[inline]
pub(crate) fn block(low: u64, high: u64) -> Block {
    let mut block = [0; 16];
    block[..8].copy_from_slice(&low.to_le_bytes());
    block[8..].copy_from_slice(&high.to_le_bytes());
    block
}

#[inline]
pub(crate) fn halves(block: &Block) -> [u64; 2] {
    let words = block.as_chunks().0;
    [u64::from_le_bytes(words[0]), u64::from_le_bytes(words[1])]
}

/// The blocks as little-endian 64-bit words.
#[inline]
pub(crate) fn words(blocks: &[Block]) -> &[[u8; 8]] {
    blocks.as_flattened().as_chunks().0
}
