//! As a site: sending a stage's answer to a re-encryptor, and taking back what it makes of it.

use std::time::Duration;

use bytes::Bytes;
use hadal_protocol::{ChannelError, Detour, Fault, PIECE_BYTES, Reply, Request, connect};
use tokio::sync::mpsc;

use crate::server::Shared;

const CONNECT_TIME: Duration = Duration::from_secs(10);

/// It waits as long as the enclave takes: the client watches that, and hangs up if it falls silent.
pub(crate) async fn take(
    shared: &Shared,
    detour: &Detour,
    answer: &mut mpsc::Receiver<Vec<u8>>,
) -> Result<Vec<Bytes>, Fault> {
    let lost = |error: ChannelError| Fault::Detour(format!("{}: {error}", detour.enclave.address));
    let connected = tokio::time::timeout(CONNECT_TIME, connect(&detour.enclave, &shared.identity)).await;
    let mut enclave = connected.unwrap_or_else(|elapsed| Err(ChannelError::Io(elapsed.into()))).map_err(lost)?;
    enclave.send(&Request::Reencrypt { ticket: detour.ticket }, &[]).await.map_err(lost)?;
    while let Some(bytes) = answer.recv().await {
        for piece in bytes.chunks(PIECE_BYTES) {
            enclave.send(&Request::Piece, piece).await.map_err(lost)?;
        }
    }
    enclave.send(&Request::Piece, &[]).await.map_err(lost)?;

    let (mut pieces, mut room) = (Vec::new(), shared.settings.memory_limit);
    loop {
        match enclave.receive().await.map_err(lost)? {
            (Reply::Piece, piece) => {
                room = room.checked_sub(piece.len()).ok_or(Fault::Memory)?;
                pieces.push(piece);
            }
            (Reply::Done, _) => return Ok(pieces),
            _ => return Err(lost(ChannelError::Protocol)),
        }
    }
}
