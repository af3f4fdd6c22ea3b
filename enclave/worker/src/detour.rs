//! As a site: sending a stage's answer to a re-encryptor, and taking back what it makes of it.

use std::time::Duration;

use bytes::Bytes;
use hadal_protocol::{Channel, ChannelError, Fault, PIECE_BYTES, Reply, Request, Visit, connect};
use tokio::sync::mpsc;

use crate::room::Room;
use crate::server::Shared;

const CONNECT_TIME: Duration = Duration::from_secs(10);

pub(crate) async fn visit(shared: &Shared, visit: &Visit) -> Result<Channel, ChannelError> {
    let connected = tokio::time::timeout(CONNECT_TIME, connect(&visit.host, &shared.identity)).await;
    let mut host = connected.unwrap_or_else(|elapsed| Err(ChannelError::Io(elapsed.into())))?;
    host.send(&Request::Visit { ticket: visit.ticket }, &[]).await.map(|()| host)
}

/// It waits as long as the enclave takes: the client watches that, and hangs up if it falls silent.
pub(crate) async fn take(
    shared: &Shared,
    detour: &Visit,
    answer: &mut mpsc::Receiver<Vec<u8>>,
    mut room: Room,
) -> Result<Vec<Bytes>, Fault> {
    let lost = |error: ChannelError| Fault::Detour(format!("{}: {error}", detour.host.address));
    let mut enclave = visit(shared, detour).await.map_err(lost)?;
    while let Some(bytes) = answer.recv().await {
        for piece in bytes.chunks(PIECE_BYTES) {
            enclave.send(&Request::Piece, piece).await.map_err(lost)?;
        }
    }
    enclave.send(&Request::Piece, &[]).await.map_err(lost)?;

    let mut pieces = Vec::new();
    loop {
        match enclave.receive().await.map_err(lost)? {
            (Reply::Piece, piece) => pieces.push(room.hold(&piece).ok_or(Fault::Memory)?),
            (Reply::Done, _) => return Ok(pieces),
            _ => return Err(lost(ChannelError::Protocol)),
        }
    }
}
