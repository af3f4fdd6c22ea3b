//! A connection between two parties. Both know how much each round has, so there are no frames.

use std::io::{self, Cursor};
use std::time::Duration;

use bytes::BytesMut;
use tokio::io::{AsyncReadExt, AsyncWriteExt, Chain, ReadHalf, WriteHalf};

use crate::channel::Socket;

/// A party that sends or takes nothing for this long has stalled.
const STALL: Duration = Duration::from_secs(30);
const STEP_BYTES: usize = 1 << 20;

pub struct Line {
    pub(crate) reader: Chain<Cursor<BytesMut>, ReadHalf<Socket>>,
    pub(crate) writer: WriteHalf<Socket>,
}

impl Line {
    /// Sends while it receives, since the other end may be doing the same.
    pub async fn exchange(&mut self, to: &[u8], from: &mut [u8]) -> io::Result<()> {
        let Self { reader, writer } = self;
        let sending = async {
            for step in to.chunks(STEP_BYTES) {
                tokio::time::timeout(STALL, async { writer.write_all(step).await.and(writer.flush().await) }).await??;
            }
            io::Result::Ok(())
        };
        let receiving = async {
            for step in from.chunks_mut(STEP_BYTES) {
                tokio::time::timeout(STALL, reader.read_exact(step)).await??;
            }
            Ok(())
        };
        futures::future::try_join(sending, receiving).await.map(drop)
    }
}
