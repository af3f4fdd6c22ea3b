//! A proxy on loopback that makes a worker seem far away.

use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use crate::Result;

const PIECE_BYTES: usize = 1 << 18;
/// Enough that the pieces on their way do not limit the link's speed.
const PIECES_ON_THEIR_WAY: usize = 1 << 10;

#[derive(Clone, Copy)]
pub(crate) struct Distance {
    pub(crate) round_trip: Duration,
    /// Of each connection, each way.
    pub(crate) bytes_a_second: Option<f64>,
}

/// Returns the URL by which the worker is that much further.
pub(crate) async fn distant(url: &str, distance: Distance) -> Result<String> {
    let address = url.split('/').nth(2).ok_or("a worker printed no URL")?;
    Ok(url.replace(address, &proxy(address.to_owned(), distance).await?))
}

/// The same, for an address.
pub(crate) async fn proxy(address: String, distance: Distance) -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let own = listener.local_addr()?.to_string();
    tokio::spawn(async move {
        while let Ok((near, _)) = listener.accept().await {
            let Ok(far) = TcpStream::connect(&address).await else { continue };
            if near.set_nodelay(true).and_then(|()| far.set_nodelay(true)).is_ok() {
                let ((from_near, to_near), (from_far, to_far)) = (near.into_split(), far.into_split());
                relay(from_near, to_far, distance);
                relay(from_far, to_near, distance);
            }
        }
    });
    Ok(own)
}

fn relay(mut from: OwnedReadHalf, mut to: OwnedWriteHalf, distance: Distance) {
    let (sender, mut pieces) = mpsc::channel(PIECES_ON_THEIR_WAY);
    tokio::spawn(async move {
        let mut free_at = Instant::now();
        loop {
            let mut piece = Vec::with_capacity(PIECE_BYTES);
            let is_read = matches!(from.read_buf(&mut piece).await, Ok(1..));
            let sending = distance.bytes_a_second.map_or(0.0, |speed| piece.len() as f64 / speed);
            free_at = free_at.max(Instant::now()) + Duration::from_secs_f64(sending);
            if !is_read || sender.send((free_at + distance.round_trip / 2, piece)).await.is_err() {
                break;
            }
        }
    });
    tokio::spawn(async move {
        while let Some((due, piece)) = pieces.recv().await {
            sleep_until(due).await;
            if to.write_all(&piece).await.is_err() {
                break;
            }
        }
    });
}
