//! One admitted workspace's requests.

mod granted;
mod stage;

use std::io::Write;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use hadal_enclave_site::OpenedFooters;
use hadal_plan::{SegmentId, TableId};
use hadal_protocol::{Channel, ChannelError, Fault, PIECE_BYTES, Reply, Request, StorageState, Ticket};
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use crate::collab;
use crate::journal::Deed;
use crate::query::Query;
use crate::server::Shared;
use crate::storage::{Shelf, Source};
use crate::threads::blocking;

const HEARTBEAT: Duration = Duration::from_secs(2);
/// Ends a connection that has fallen silent or stopped reading, and with it the keys that came over it.
const IDLE_TIME: Duration = Duration::from_secs(10 * 60);

/// How a request ended, unless the connection did.
type Outcome<T = ()> = Result<Result<T, Fault>, ChannelError>;

pub(crate) struct Connection {
    pub(crate) channel: Channel,
    pub(crate) from: SocketAddr,
    pub(crate) shelf: Shelf,
    pub(crate) shared: Arc<Shared>,
    pub(crate) footers: Arc<OpenedFooters>,
    /// What re-encryptors have sent back, until a stage reads it.
    pub(crate) kept: Vec<(Ticket, Vec<Bytes>)>,
}

impl Connection {
    pub(crate) async fn serve(mut self, stop: CancellationToken) -> Result<(), ChannelError> {
        let mut last_read = None;
        while let Some(received) = stop.run_until_cancelled(self.next()).await {
            let (request, payload, keys) = match received {
                Err(ChannelError::Protocol) => {
                    return self.send(&Reply::Fault(Fault::refused(ChannelError::Older)), &[]).await;
                }
                received => received?,
            };
            let deed = Deed::of(&request, &self.shelf.owner);
            let goes_on = matches!(request, Request::Read { segment, offset, .. } if last_read.replace(segment) == Some(segment) && offset > 0);
            let outcome = self.handle(request, payload, keys).await;
            // A segment's further pieces are one download.
            if let Some(deed) = deed.filter(|_| !(goes_on && matches!(outcome, Ok(Ok(_))))) {
                self.shared.journal.record(deed, (self.shelf.owner, self.from), &outcome);
            }
            match outcome {
                Ok(Ok((reply, payload))) => self.send(&reply, &payload).await?,
                Ok(Err(fault)) => self.send(&Reply::Fault(fault), &[]).await?,
                Err(end @ ChannelError::NotAllowed) => return self.send(&Reply::Fault(Fault::refused(end)), &[]).await,
                Err(end) => return Err(end),
            }
        }
        Ok(())
    }

    /// A request, its payload and the keys that came before it. They serve only that request.
    async fn next(&mut self) -> Result<(Request, Bytes, Bytes), ChannelError> {
        match self.receive().await? {
            (Request::Keys, keys) => match self.receive().await? {
                (request @ (Request::Run { .. } | Request::Grant(_) | Request::Collaborate), plan) => {
                    Ok((request, plan, keys))
                }
                _ => Err(ChannelError::Closed),
            },
            (Request::Grant(_), _) => Err(ChannelError::Closed),
            (request, payload) => Ok((request, payload, Bytes::new())),
        }
    }

    /// Returns the last reply, with its payload.
    async fn handle(&mut self, request: Request, payload: Bytes, keys: Bytes) -> Outcome<(Reply, Vec<u8>)> {
        self.check_allowed()?;
        let (shelf, shared) = (self.shelf.clone(), Arc::clone(&self.shared));
        let outcome = match request {
            Request::Ping => Ok(()),
            Request::Attest { nonce } => {
                let evidence = shared.evidence(self.channel.binding().report_data(&nonce));
                return Ok(evidence.await.map(|evidence| (Reply::Evidence(evidence), Vec::new())));
            }
            Request::Read { owner, table, segment, offset, length } => {
                let range = (offset, length.min(PIECE_BYTES as u64));
                let read = blocking(move || shelf.holding(owner, table)?.read(table, segment, range, Source::Original));
                return Ok(self.during(read).await?.map(|bytes| (Reply::Piece, bytes)));
            }
            Request::Put { table, segment, bytes, may_replace } => self.put(table, segment, bytes, may_replace).await?,
            Request::Latest { owner, table } => {
                self.answer(move || Ok(shelf.holding(owner, table)?.published(table)?.ok_or(Fault::NotShared)?.1))
                    .await?
            }
            Request::List => self.answer(move || Ok(shelf.list()?)).await?,
            Request::Probe => {
                let probed = self.during(shared.probe()).await?;
                let quota = shared.access.borrow().quota_of(&shelf.owner).map(|quota| quota.0);
                let is_bucket = shared.settings.bucket.is_some();
                self.answer(move || probed.and_then(|()| Ok(StorageState { is_bucket, used: shelf.bytes()?, quota })))
                    .await?
            }
            Request::Publish { manifest } => self.during(blocking(move || shelf.publish(&manifest))).await?,
            Request::Discard { table, segments } => {
                self.during(blocking(move || shelf.discard(table, segments))).await?
            }
            Request::Remove { manifest } => self.during(blocking(move || shelf.remove(&manifest))).await?,
            Request::Forget { table, segments } => {
                self.during(blocking(move || {
                    shelf.forget(table, &segments);
                    Ok(())
                }))
                .await?
            }
            Request::Run { manifests, frugal, supplied, detour, roster } => match self.gather(supplied).await? {
                Some(supplied) => {
                    let footers = Arc::clone(&self.footers);
                    self.run(Query { manifests, keys, plan: payload, frugal, supplied, footers }, detour, roster)
                        .await?
                }
                None => Err(Fault::Memory),
            },
            Request::Grant(grant) => self.reencrypt(grant, keys, payload).await?,
            Request::Compute { manifests, party, grant, next } => {
                self.compute(manifests, party, grant, next, payload).await?
            }
            Request::Collaborate => {
                let json = self.during(collab::answer(shared, shelf.owner, payload, keys)).await?;
                self.send_pieces(json).await?
            }
            Request::Deposit { collaboration, pin } => {
                self.during(blocking(move || collab::deposit(&shared, &shelf, collaboration, pin, &payload))).await?
            }
            Request::Piece
            | Request::Keys
            | Request::Cue { .. }
            | Request::Visit { .. }
            | Request::Post
            | Request::Meet { .. } => {
                return Err(ChannelError::Protocol);
            }
        };
        Ok(outcome.map(|()| (Reply::Done, Vec::new())))
    }

    fn check_allowed(&self) -> Result<(), ChannelError> {
        if self.shared.allows(&self.shelf.owner) { Ok(()) } else { Err(ChannelError::NotAllowed) }
    }

    async fn receive(&mut self) -> Result<(Request, Bytes), ChannelError> {
        tokio::time::timeout(IDLE_TIME, self.channel.receive()).await.map_err(|_| ChannelError::Closed)?
    }

    /// The next piece of something of which `left` bytes are still to come.
    async fn receive_piece(&mut self, left: &mut u64) -> Result<Bytes, ChannelError> {
        let (Request::Piece, piece) = self.receive().await? else { return Err(ChannelError::Protocol) };
        *left = left.checked_sub(piece.len() as u64).ok_or(ChannelError::Protocol)?;
        Ok(piece)
    }

    async fn send(&mut self, reply: &Reply, payload: &[u8]) -> Result<(), ChannelError> {
        tokio::time::timeout(IDLE_TIME, self.channel.send(reply, payload)).await.map_err(|_| ChannelError::Closed)?
    }

    async fn answer<T: Serialize>(&mut self, find: impl FnOnce() -> Result<T, Fault> + Send + 'static) -> Outcome {
        let json = self.during(blocking(move || serde_json::to_vec(&find()?).map_err(Fault::refused))).await?;
        self.send_pieces(json).await
    }

    async fn send_pieces(&mut self, json: Result<Vec<u8>, Fault>) -> Outcome {
        for piece in json.iter().flat_map(|json| json.chunks(PIECE_BYTES)).collect::<Vec<_>>() {
            self.send(&Reply::Piece, piece).await?;
        }
        Ok(json.map(drop))
    }

    async fn put(&mut self, table: TableId, segment: SegmentId, bytes: u64, may_replace: bool) -> Outcome {
        let (shelf, shared) = (self.shelf.clone(), Arc::clone(&self.shared));
        let begun = blocking(move || Ok((shared.charge(&shelf, bytes)?, shelf.draft(table, segment)?))).await;
        let (_charge, mut draft) =
            begun.map_or_else(|fault| (None, Err(fault)), |(charge, draft)| (Some(charge), Ok(draft)));
        // After a failure the rest is still read, so that the client gets the reason rather than a broken pipe.
        let mut left = bytes;
        while left > 0 {
            let piece = self.receive_piece(&mut left).await?;
            draft =
                blocking(move || draft.and_then(|mut file| Ok(file.as_file_mut().write_all(&piece).map(|()| file)?)))
                    .await;
        }
        let shelf = self.shelf.clone();
        self.during(blocking(move || shelf.keep_segment(draft?, table, segment, may_replace))).await
    }

    /// Waits for some work, and meanwhile shows the client that the worker is alive.
    async fn during<T>(&mut self, work: impl Future<Output = T>) -> Result<T, ChannelError> {
        let mut work = std::pin::pin!(work);
        loop {
            self.check_allowed()?;
            tokio::select! {
                outcome = &mut work => return Ok(outcome),
                () = tokio::time::sleep(HEARTBEAT) => self.send(&Reply::Working, &[]).await?,
                // A client has nothing to say meanwhile, so this is its leaving.
                _ = self.channel.receive::<Request>() => return Err(ChannelError::Closed),
            }
        }
    }
}
