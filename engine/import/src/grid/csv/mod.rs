//! Delimited text. The usual CSV libraries do not say whether a cell was quoted, and that is what tells NULL from
//! "NULL" and from the empty string.

mod chunks;
mod dialect;
mod records;

use self::chunks::Chunks;
pub(crate) use self::dialect::Dialect;
use super::block::Block;
use super::head::Head;
use crate::parallel::in_order;
use crate::{Extent, ImportError, Progress, Source};

/// What a survey of a file's start reads.
const START_CHUNKS: usize = 8;

impl Dialect {
    pub(super) fn blocks<O: Send>(
        &self,
        source: &Source,
        head: &Head,
        extent: Extent,
        progress: &Progress,
        work: impl Fn(Block) -> Result<O, ImportError> + Sync,
        take: impl FnMut(O) -> Result<(), ImportError>,
    ) -> Result<bool, ImportError> {
        let mut chunks = Chunks::of(source, self, progress)?;
        let count = if extent == Extent::Start { START_CHUNKS } else { usize::MAX };
        in_order(chunks.by_ref().take(count), |chunk| work(self.parse(chunk, head, source)?), take)?;
        Ok(chunks.is_done)
    }
}
