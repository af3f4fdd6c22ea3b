//! Between words and the 1, 2, 4 or 8 little-endian bytes in which a block keeps each.

use super::Kernel;
use super::lanes::Lanes;

pub(crate) struct Widen<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) width: usize,
    pub(crate) words: &'a mut [u64],
}

pub(crate) struct Narrow<'a> {
    pub(crate) words: &'a [u64],
    pub(crate) width: usize,
    pub(crate) bytes: &'a mut Vec<u8>,
}

macro_rules! by_width {
    ($width:expr, $each:ident) => {
        match $width {
            1 => $each!(u8),
            2 => $each!(u16),
            4 => $each!(u32),
            _ => $each!(u64),
        }
    };
}

impl Kernel for Widen<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        macro_rules! widen {
            ($cell:ty) => {
                for (word, cell) in self.words.iter_mut().zip(self.bytes.as_chunks().0) {
                    *word = <$cell>::from_le_bytes(*cell) as u64;
                }
            };
        }
        by_width!(self.width, widen)
    }
}

impl Kernel for Narrow<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let start = self.bytes.len();
        self.bytes.resize(start + self.words.len() * self.width, 0);
        macro_rules! narrow {
            ($cell:ty) => {
                for (word, cell) in self.words.iter().zip(self.bytes[start..].as_chunks_mut().0) {
                    *cell = (*word as $cell).to_le_bytes();
                }
            };
        }
        by_width!(self.width, narrow)
    }
}
