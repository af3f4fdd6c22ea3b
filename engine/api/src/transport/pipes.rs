//! Frames on standard input and output, each after its length. Numbers are little-endian.
//!
//! A request is an id (4 bytes), the command's name after its length (1 byte), and an envelope. A reply is the same
//! id, a kind (1 byte), and the payload. Replies come in any order.

use std::io;
use std::sync::Arc;

use bytes::{Buf, Bytes};
use futures::{SinkExt, StreamExt};
use tokio::sync::Mutex;
use tokio_util::codec::LengthDelimitedCodec;

use super::{Answer, MAX_REQUEST_BYTES, call, failure_json};
use crate::Engine;

const JSON: u8 = 0;
const BYTES: u8 = 1;
const FAILURE: u8 = 2;

/// Serves until standard input closes.
pub async fn serve_pipes(engine: Arc<Engine>) -> io::Result<()> {
    let framing = |limit| *LengthDelimitedCodec::builder().little_endian().max_frame_length(limit);
    let mut requests = framing(MAX_REQUEST_BYTES).new_read(tokio::io::stdin());
    let replies = Arc::new(Mutex::new(framing(u32::MAX as usize).new_write(tokio::io::stdout())));
    while let Some(frame) = requests.next().await {
        let mut frame = frame?.freeze();
        let (id, length) = (frame.try_get_u32_le()?, frame.try_get_u8()?.into());
        let name = String::from_utf8_lossy(frame.get(..length).ok_or(io::ErrorKind::InvalidData)?).into_owned();
        let (answer, replies) = (call(Arc::clone(&engine), name, frame.split_off(length)), Arc::clone(&replies));
        tokio::spawn(async move {
            let (kind, payload) = match answer.await {
                Ok(Answer::Json(json)) => (JSON, json),
                Ok(Answer::Bytes(bytes)) => (BYTES, bytes),
                Err(failure) => (FAILURE, failure_json(&failure)),
            };
            replies.lock().await.send(Bytes::from([&id.to_le_bytes()[..], &[kind], &payload].concat())).await
        });
    }
    Ok(())
}
