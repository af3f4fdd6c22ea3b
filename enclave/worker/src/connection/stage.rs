//! Running a stage for the workspace, alone or in a pool, and sending its answer.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use hadal_pool::{Cues, Seat};
use hadal_protocol::{ChannelError, Fault, Grain, PIECE_BYTES, Reply, Request, Roster, Supplied, Visit};
use hadal_runtime::Panicked;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::{Connection, HEARTBEAT, Outcome};
use crate::detour;
use crate::query::{self, Query};
use crate::room::Room;

/// A query whose client takes no piece for this long gives up its turn. The client may be waiting for another query.
const SLOW_READER: Duration = Duration::from_secs(1);

impl Connection {
    pub(super) async fn run(&mut self, query: Query, detour: Option<Visit>, roster: Option<Roster>) -> Outcome {
        let (shared, (sender, mut encoded)) = (Arc::clone(&self.shared), mpsc::channel(2));
        let mut turn = match &roster {
            Some(Roster { place: 1.., .. }) => shared.turns.take_now(self.shelf.owner),
            _ => Some(self.during(shared.turns.take(self.shelf.owner)).await?),
        };
        if turn.is_none() {
            return self.send(&Reply::Ready(None), &[]).await.map(Ok);
        }
        let grain = Grain { partitions: shared.settings.threads, least_rows: shared.settings.pool_rows };
        let (seat, mut cues) = match roster.map(|roster| Seat::take(&shared.door, roster, grain)).transpose() {
            Ok(taken) => taken.unzip(),
            Err(fault) => return Ok(Err(fault)),
        };
        if seat.as_ref().is_some_and(Seat::leads) {
            self.send(&Reply::Seated(grain), &[]).await?;
        }
        // Leaving this function, however it happens, stops the query.
        let running = AbortOnDropHandle::new(shared.queries.handle.spawn(query::run(
            Arc::clone(&shared),
            self.shelf.clone(),
            query,
            seat,
            sender,
        )));
        let outcome = async { running.await.unwrap_or_else(|_| Err(Fault::refused(Panicked))) };
        if let Some(cues) = &mut cues {
            self.agree(cues).await?;
        }
        if let Some(detour) = detour {
            let room = Room::beside(shared.settings.memory_limit, self.kept.iter().flat_map(|(_, pieces)| pieces));
            let taken = futures::future::try_join(outcome, detour::take(&shared, &detour, &mut encoded, room));
            return Ok(self.during(taken).await?.map(|((), pieces)| self.kept.push((detour.ticket, pieces))));
        }
        while let Some(bytes) = self.during(encoded.recv()).await? {
            for piece in bytes.chunks(PIECE_BYTES) {
                let mut sending = std::pin::pin!(self.send(&Reply::Piece, piece));
                match tokio::time::timeout(SLOW_READER, &mut sending).await {
                    Ok(sent) => sent?,
                    Err(_) => {
                        turn.take();
                        sending.await?;
                    }
                }
            }
        }
        let outcome = outcome.await;
        if let Some(cues) = cues.filter(|_| outcome.is_ok()) {
            self.send(&Reply::Handled(cues.handled()), &[]).await?;
        }
        Ok(outcome)
    }

    /// At a pool: says how the query would be divided, and passes on the cue.
    async fn agree(&mut self, cues: &mut Cues) -> Result<(), ChannelError> {
        let Ok(divided) = self.during(&mut cues.ready).await? else { return Ok(()) };
        self.send(&Reply::Ready(divided), &[]).await?;
        if divided.is_none() {
            return Ok(());
        }
        loop {
            self.check_allowed()?;
            match tokio::time::timeout(HEARTBEAT, self.channel.receive()).await {
                Ok(Ok((Request::Cue { together }, _))) => {
                    cues.give(together);
                    return Ok(());
                }
                Ok(_) => return Err(ChannelError::Closed),
                Err(_) => self.send(&Reply::Working, &[]).await?,
            }
        }
    }

    /// The pieces of each supply. `None` if they are more than the worker may hold.
    pub(super) async fn gather(&mut self, supplies: Vec<Supplied>) -> Result<Option<Vec<Vec<Bytes>>>, ChannelError> {
        let (mut all, mut room) = (Vec::new(), Room::beside(self.shared.settings.memory_limit, []));
        for supply in supplies {
            let (mut left, mut pieces) = match supply {
                Supplied::Sent(length) => (length, Vec::new()),
                Supplied::Kept(ticket) => {
                    let at = self.kept.iter().position(|(own, _)| *own == ticket).ok_or(ChannelError::Protocol)?;
                    (0, self.kept.swap_remove(at).1)
                }
            };
            while left > 0 {
                let piece = self.receive_piece(&mut left).await?;
                pieces.extend(room.hold(&piece));
            }
            all.push(pieces);
        }
        Ok((!room.has_run_out()).then_some(all))
    }
}
