//! An oblivious run at a pool: the lead's calls on its helpers, and a helper's answering them.

use std::sync::{Arc, OnceLock};

use bytes::BytesMut;
use hadal_machine::{Halt, Helpers, Line};
use hadal_pool::{Ask, Duct, Links, Seat};
use hadal_protocol::Fault;
use tokio::runtime::Handle;
use tokio::sync::mpsc::Sender;

use crate::oblivious::{Segment, Workshop, block_at, fault};
use crate::threads::blocking;

/// Lets the machine's thread wait for the network.
#[derive(Clone)]
struct Waiter {
    runtime: Handle,
    /// It closes if the query is cancelled.
    output: Sender<Vec<u8>>,
    /// The machine knows only that it must halt.
    fault: Arc<OnceLock<Fault>>,
}

#[derive(Clone)]
pub(crate) struct Others {
    links: Arc<Links>,
    places: Vec<usize>,
    least_rows: usize,
    waiter: Waiter,
}

struct Words {
    duct: Duct,
    arrived: BytesMut,
    waiter: Waiter,
    leads: bool,
    has_listened: bool,
}

impl Waiter {
    fn new(output: Sender<Vec<u8>>) -> Self {
        Self { runtime: Handle::current(), output, fault: Arc::default() }
    }

    fn wait<T>(&self, work: impl Future<Output = Result<T, Fault>>) -> Result<T, Halt> {
        self.runtime
            .block_on(async {
                tokio::select! {
                    () = self.output.closed() => None,
                    outcome = work => outcome.map_err(|fault| self.fault.set(fault)).ok(),
                }
            })
            .ok_or(Halt::Cancelled)
    }

    fn words(&self, duct: Duct, leads: bool) -> Words {
        Words { duct, arrived: BytesMut::new(), waiter: self.clone(), leads, has_listened: false }
    }
}

impl Line for Words {
    fn send(&mut self, words: &[u64]) -> Result<(), Halt> {
        let bytes = Vec::from_iter(words.iter().map(|word| word.to_le_bytes())).into_flattened();
        self.waiter.wait(self.duct.send(bytes.into()))
    }

    fn receive(&mut self, count: usize) -> Result<Vec<u64>, Halt> {
        self.waiter.wait(async {
            if self.leads && !std::mem::replace(&mut self.has_listened, true) {
                self.duct.finish()?;
            }
            while self.arrived.len() < 8 * count {
                let Some(bytes) = self.duct.receive().await? else {
                    return self.duct.outcome().await.and(Err(Fault::refused("a worker's message is too short")));
                };
                self.arrived.extend_from_slice(&bytes);
            }
            Ok(self.arrived.split_to(8 * count).as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)).collect())
        })
    }
}

impl Others {
    pub(crate) fn new(seat: &Seat, output: Sender<Vec<u8>>) -> Self {
        let members = &seat.links.roster().members;
        let mut places = Vec::from_iter(1..members.len());
        // A helper does one job at a time, so all leads must call on theirs in one order.
        places.sort_by_key(|place| members[*place].tls_key.0);
        Self { links: Arc::clone(&seat.links), places, least_rows: seat.least_rows, waiter: Waiter::new(output) }
    }

    pub(crate) fn fault(&self) -> Option<Fault> {
        self.waiter.fault.get().cloned()
    }
}

impl Helpers for Others {
    fn count(&self) -> usize {
        self.places.len()
    }

    fn least_rows(&self) -> usize {
        self.least_rows
    }

    fn call(&self, helper: usize) -> Result<Box<dyn Line>, Halt> {
        let mut duct = self.waiter.wait(self.links.ask(self.places[helper], Ask::Job))?;
        // It says when it is free, so that none is held while one before it is still waited for.
        self.waiter.wait(duct.receive())?;
        Ok(Box::new(self.waiter.words(duct, true)))
    }
}

/// Does the lead's jobs until the cue.
pub(crate) async fn serve(mut seat: Seat, workshop: Workshop, stored: Vec<Vec<Arc<Segment>>>) -> Result<(), Fault> {
    let (stored, mut cue) = (Arc::new(stored), std::pin::pin!(seat.cue()));
    loop {
        let mut duct = tokio::select! {
            Some((_, duct)) = seat.asks.recv() => duct,
            _ = &mut cue => return Ok(()),
        };
        let turn = Arc::clone(&workshop.shared.helping).lock_owned().await;
        duct.send(vec![0].into()).await?;
        let (workshop, stored) = (workshop.clone(), Arc::clone(&stored));
        let mut words = Waiter::new(workshop.output.clone()).words(duct, false);
        let job = blocking(move || {
            let outcome = workshop.machine().and_then(|(machine, _memory)| {
                machine.help(&mut words, &|address| block_at(&stored, address)).map_err(|halt| fault(halt.into()))
            });
            drop(turn);
            Ok((words.duct, outcome))
        });
        let (duct, outcome) = job.await?;
        seat.count(*outcome.as_ref().unwrap_or(&0), 0);
        duct.end(outcome.map(drop)).await;
    }
}
