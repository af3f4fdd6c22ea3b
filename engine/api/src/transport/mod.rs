//! The two ways by which the app reaches the commands: HTTP on loopback, and the pipes of the window's process.

mod loopback;
mod pipes;

use std::sync::Arc;

use bytes::{Buf, Bytes};
pub use loopback::Loopback;
pub use pipes::{serve_pipes, take_request};

use crate::{Engine, Failure};

const MAX_REQUEST_BYTES: usize = 32 << 20;

pub enum Answer {
    Json(Vec<u8>),
    Bytes(Vec<u8>),
}

/// An envelope is the length of the JSON arguments (four bytes, little-endian), the arguments, then any raw bytes.
fn take_arguments(envelope: &mut Bytes) -> Result<Bytes, Failure> {
    let length =
        envelope.try_get_u32_le().ok().map(|length| length as usize).filter(|length| *length <= envelope.len());
    Ok(envelope.split_to(length.ok_or_else(|| Failure::other("the request is malformed"))?))
}

/// The command has a task of its own, so that a caller who leaves does not stop it halfway, and a panic is an answer.
async fn call(engine: Arc<Engine>, name: String, mut envelope: Bytes) -> Result<Answer, Failure> {
    let args = take_arguments(&mut envelope)?;
    tokio::spawn(async move { engine.call(&name, &args, envelope).await }).await.map_err(Failure::other)?
}

fn failure_json(failure: &Failure) -> Vec<u8> {
    serde_json::to_vec(failure).expect("a failure is plain data")
}
