//! The whole protocol within one process, for measuring it and testing it.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use curve25519_dalek::RistrettoPoint;
use curve25519_dalek::ristretto::RistrettoBasepointTable;
use hadal_crypto::{Digest, Identity};

use crate::logarithms::Logarithms;
use crate::setup::{NeighbourKey, secrets};
use crate::transfer::{add_up, adjust, decrypt, encrypt, noise, subshares};
use crate::{Design, Halt, Links, Run, Vertex, bits, coordinate, disputes, is_agreed, take_part};

/// What one member, or the coordinator, made of a run.
pub struct Rehearsed<T> {
    /// Its share of the answer, or `None` if the members' edges do not agree.
    pub share: Result<Option<u64>, Halt>,
    pub sent: u64,
    /// What `around` gave.
    pub measured: T,
}

pub(crate) struct Channels {
    outboxes: Vec<Sender<Vec<u8>>>,
    inboxes: Vec<Receiver<Vec<u8>>>,
    sent: u64,
}

impl Links for Channels {
    fn send(&mut self, to: usize, bytes: Vec<u8>) {
        self.sent += bytes.len() as u64;
        #[cfg(test)]
        let Some(bytes) = crate::tests::tap(to, bytes) else { return self.outboxes.fill_with(|| channel().0) };
        // If it has gone, waiting for it will say so.
        let _ = self.outboxes[to].send(bytes);
    }

    fn receive(&mut self, from: usize) -> Option<Vec<u8>> {
        self.inboxes[from].recv().ok()
    }
}

/// Each of so many plays on a thread of its own, linked to all the others. `None` if one panics.
pub(crate) fn together<T: Send>(count: usize, play: impl Fn(usize, &mut Channels) -> T + Sync) -> Option<Vec<T>> {
    let blank = |_| Channels { outboxes: Vec::new(), inboxes: Vec::new(), sent: 0 };
    let (mut all, play) = (Vec::from_iter((0..count).map(blank)), &play);
    for (from, to) in (0..count).flat_map(|from| (0..count).map(move |to| (from, to))) {
        let (outbox, inbox) = channel();
        all[from].outboxes.push(outbox);
        all[to].inboxes.push(inbox);
    }
    std::thread::scope(|scope| {
        let threads = all.into_iter().enumerate().map(|(me, mut links)| scope.spawn(move || play(me, &mut links)));
        Vec::from_iter(threads).into_iter().map(|thread| thread.join().ok()).collect()
    })
}

/// The coordinator comes last. `around` is given each one's number and work, on its thread.
pub fn rehearse<T: Send>(
    design: &Design,
    vertices: &[Vertex],
    around: impl Fn(usize, &mut dyn FnMut()) -> T + Sync,
) -> Option<Vec<Rehearsed<T>>> {
    let coordinator = &Identity::generate();
    let run = &Run::new(design.clone(), Digest(hadal_crypto::random()), coordinator.public())?;
    let play = |me: usize, links: &mut Channels| {
        let found = vertices.get(me).map_or(Ok(Vec::new()), |vertex| disputes(run, me, vertex, links))?;
        match vertices.get(me) {
            _ if !is_agreed(run, me, &found, links)? => Ok(None),
            Some(vertex) => take_part(run, me, vertex, links, &mut drop).map(Some),
            None => coordinate(run, coordinator, links).map(|()| Some(0)),
        }
    };
    together(vertices.len() + 1, |me, links| {
        let mut share = Ok(None);
        let measured = around(me, &mut || share = play(me, links));
        Rehearsed { share, sent: links.sent, measured }
    })
}

/// How long each of a transfer's four steps takes its slowest member, for each of so many transfers. The table is that of
/// a whole run, and is not timed. `None` if a message does not arrive as it was sent.
pub fn time_transfer(design: &Design, transfers: usize) -> Option<Vec<[Duration; 4]>> {
    let (noises, width, key) = (design.noises()?, design.model.message_bits(), NeighbourKey(hadal_crypto::random()));
    let secrets = Vec::from_iter((0..design.block).map(|_| secrets(width)));
    let keys = secrets.iter().flat_map(|own| own.iter()).map(RistrettoPoint::mul_base);
    let keys = Vec::from_iter(keys.map(|own| RistrettoBasepointTable::create(&own)));
    let sums = design.sums() * design.model.degrees[0] * design.model.iterations as usize;
    let (keys, table) = (key.certified(&keys), Logarithms::new(Logarithms::size(&noises, sums).0, noises.reach));
    fn timed<T>(slowest: &mut Duration, work: impl FnOnce() -> T) -> T {
        let (started, outcome) = (Instant::now(), work());
        *slowest = started.elapsed().max(*slowest);
        outcome
    }
    let transfer = |_| {
        let (mut times, mut message) = ([Duration::ZERO; 4], bits::from_bytes(&bits::random(width), width));
        let shares = subshares(&message, design.block);
        let sent =
            shares.chunks(width).map(|own| timed(&mut times[0], || encrypt(&subshares(own, design.block), &keys)));
        let sent = sent.collect::<Option<Vec<_>>>()?;
        let sent = Vec::from_iter(sent.iter().map(Vec::as_slice));
        let sums = timed(&mut times[1], || add_up(&sent, &noise(&noises.transfer, design.sums())))?;
        for (own, secrets) in timed(&mut times[2], || adjust(&sums, &key, width))?.iter().zip(&secrets) {
            let sums = timed(&mut times[3], || decrypt(own, secrets, &table))?;
            message.iter_mut().zip(sums).for_each(|(bit, sum)| *bit ^= sum & 1 == 1);
        }
        (!message.contains(&true)).then_some(times)
    };
    (0..transfers).map(transfer).collect()
}
