//! Requests that come with a grant, by which another worker is let in: re-encrypting, and computing as a party.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use hadal_plan::Plan;
use hadal_protocol::{ChannelError, Fault, Grant, NamedManifest, Reply, Request, Visit};
use hadal_reencryptor::Converter;
use hadal_runtime::Panicked;
use tokio::sync::{mpsc, watch};
use tokio_util::task::AbortOnDropHandle;

use super::{Connection, Outcome};
use crate::grant;
use crate::party::Work;
use crate::threads::blocking;

/// How often a party says how far it has come.
const COUNTING: Duration = Duration::from_millis(500);

impl Connection {
    fn check_signed(&self, grant: &Grant, plan: &[u8]) -> Result<(), Fault> {
        match grant.is_signed(&self.shelf.owner, plan, self.channel.binding()) {
            true => Ok(()),
            false => Err(Fault::refused("the plan is not signed for this connection")),
        }
    }

    pub(super) async fn reencrypt(&mut self, grant: Grant, keys: Bytes, plan: Bytes) -> Outcome {
        if let Err(fault) = self.shared.check_takes_keys().and_then(|()| self.check_signed(&grant, &plan)) {
            return Ok(Err(fault));
        }
        let prepare = move || {
            let converter = Converter::new(&Plan::decode(&plan).map_err(Fault::refused)?, &keys);
            converter.map_err(|error| Fault::Refused(hadal_runtime::root_message(&error)))
        };
        let converter = match blocking(prepare).await {
            Ok(converter) => converter,
            Err(fault) => return Ok(Err(fault)),
        };
        let served = grant::serve(converter, self.shared.grants.add(grant), self.shared.settings.memory_limit);
        self.send(&Reply::Done, &[]).await?;
        let usage = self.during(served).await?;
        self.answer(|| usage).await
    }

    pub(super) async fn compute(
        &mut self,
        manifests: Vec<NamedManifest>,
        party: usize,
        grant: Grant,
        next: Visit,
        brief: Bytes,
    ) -> Outcome {
        if let Err(fault) = self.check_signed(&grant, &brief) {
            return Ok(Err(fault));
        }
        let shelf = self.shelf.clone();
        let work = match self.during(blocking(move || Work::of(&shelf, &manifests, party, &brief))).await? {
            Ok(work) => work,
            Err(fault) => return Ok(Err(fault)),
        };
        let previous = self.shared.grants.add(grant);
        self.send(&Reply::Done, &[]).await?;
        let (Request::Piece, constants) = self.receive().await? else { return Err(ChannelError::Protocol) };

        let ((output, mut blocks), (count, counted)) = (mpsc::channel(2), watch::channel(Default::default()));
        let running = AbortOnDropHandle::new(tokio::spawn(work.run(
            Arc::clone(&self.shared),
            (previous, next),
            constants,
            output,
            count,
        )));
        loop {
            let block = self.during(tokio::time::timeout(COUNTING, blocks.recv())).await?;
            let so_far = *counted.borrow();
            self.send(&Reply::Counted(so_far), &[]).await?;
            match block {
                Ok(Some(block)) => self.send(&Reply::Piece, &block).await?,
                Ok(None) => {
                    return Ok(running.await.unwrap_or_else(|_| Err(Fault::refused(Panicked))));
                }
                Err(_) => {}
            }
        }
    }
}
