//! Frames on standard input and output, each after its length. Numbers are little-endian.
//!
//! A request is an id (4 bytes), the command's name after its length (1 byte), and an envelope. A reply is the same
//! id, a kind (1 byte), and the payload. Replies come in any order.

use std::io;
use std::sync::Arc;

use bytes::{Buf, Bytes, BytesMut};
use futures::{SinkExt, StreamExt};
use tokio::sync::Mutex;
use tokio_util::codec::{Decoder, FramedRead, FramedWrite, LengthDelimitedCodec};

use super::{Answer, MAX_REQUEST_BYTES, call, failure_json, take_arguments};
use crate::{Engine, Failure};

const JSON: u8 = 0;
const BYTES: u8 = 1;
const FAILURE: u8 = 2;
/// What a frame's length can count, less the id and the kind.
const MAX_PAYLOAD_BYTES: usize = u32::MAX as usize - 5;

fn codec(limit: usize) -> LengthDelimitedCodec {
    LengthDelimitedCodec::builder().little_endian().max_frame_length(limit).new_codec()
}

/// Its id, its command's name, and its envelope.
fn request(mut frame: Bytes) -> io::Result<(u32, String, Bytes)> {
    let (id, length) = (frame.try_get_u32_le()?, frame.try_get_u8()?.into());
    let name = String::from_utf8_lossy(frame.get(..length).ok_or(io::ErrorKind::InvalidData)?).into_owned();
    Ok((id, name, frame.split_off(length)))
}

/// The id, name and arguments that [`serve_pipes`] makes of the bytes that have arrived, for fuzzing without an engine.
pub fn take_request(arrived: &mut BytesMut) -> Option<(u32, String, Bytes)> {
    let (id, name, mut envelope) = request(codec(MAX_REQUEST_BYTES).decode_eof(arrived).ok()??.freeze()).ok()?;
    Some((id, name, take_arguments(&mut envelope).ok()?))
}

/// Serves until standard input closes.
pub async fn serve_pipes(engine: Arc<Engine>) -> io::Result<()> {
    let mut requests = FramedRead::new(tokio::io::stdin(), codec(MAX_REQUEST_BYTES));
    let replies = Arc::new(Mutex::new(FramedWrite::new(tokio::io::stdout(), codec(u32::MAX as usize))));
    while let Some(frame) = requests.next().await {
        let (id, name, envelope) = request(frame?.freeze())?;
        let (answer, replies) = (call(Arc::clone(&engine), name, envelope), Arc::clone(&replies));
        tokio::spawn(async move {
            let (kind, payload) = match answer.await {
                Ok(Answer::Json(own) | Answer::Bytes(own)) if own.len() > MAX_PAYLOAD_BYTES => {
                    (FAILURE, failure_json(&Failure::other("the answer is too large for the window")))
                }
                Ok(Answer::Json(json)) => (JSON, json),
                Ok(Answer::Bytes(bytes)) => (BYTES, bytes),
                Err(failure) => (FAILURE, failure_json(&failure)),
            };
            replies.lock().await.send(Bytes::from([&id.to_le_bytes()[..], &[kind], &payload].concat())).await
        });
    }
    Ok(())
}
