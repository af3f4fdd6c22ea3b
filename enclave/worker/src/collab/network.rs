//! On a graph: this member's part in the protocol, which runs on a thread of its own over the run's links.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc as waiting};
use std::time::Duration;

use bytes::Bytes;
use datafusion::execution::memory_pool::{MemoryConsumer, MemoryReservation};
use hadal_agreement::{Approved, Disputes, Ground, Message, Network, Publication, Refusal};
use hadal_graph::{Halt, Links, Run, Stage, Vertex, coordinate, disputes, is_agreed};

use super::blocking;
use super::keeper::Keeper;
use super::mesh::Mesh;
use super::port::Outbox;
use crate::server::Shared;

/// For all members to arrive and compare their edges. Every two need a link.
const RECONCILING_TIME: Duration = Duration::from_secs(120);

/// One member's place in a run.
pub(super) struct Seat {
    run: Arc<Run>,
    /// The members, in the protocol's order, and this one's place among them.
    members: Vec<usize>,
    me: usize,
    /// The coordinator has none.
    vertex: Option<Vertex>,
    _memory: MemoryReservation,
}

/// Where the mesh puts what comes for the protocol.
#[derive(Default)]
pub(super) struct Inlets {
    members: BTreeMap<usize, waiting::Sender<Bytes>>,
    /// How many more bytes may wait to be read.
    room: Arc<AtomicUsize>,
}

/// Each by the other's place. There is nothing at this member's own.
struct Lines {
    ends: Vec<Option<(Outbox, waiting::Receiver<Bytes>)>>,
    room: Arc<AtomicUsize>,
    /// The place that it is waiting for.
    awaited: Arc<AtomicUsize>,
}

impl Inlets {
    /// Whether the protocol could have sent it.
    pub(super) fn put(&self, from: usize, bytes: Bytes) -> bool {
        let fits =
            self.room.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |room| room.checked_sub(bytes.len().max(64)));
        // This member's own part may be over, or have failed, and then says so itself.
        fits.is_ok() && self.members.get(&from).map(|inlet| inlet.send(bytes)).is_some()
    }

    pub(super) fn close(&mut self, from: usize) {
        self.members.remove(&from);
    }
}

impl Lines {
    fn tell(&self, to: usize, message: Message, bytes: Bytes) {
        // If the link has failed, its port says so.
        self.ends[to].iter().zip([(message, bytes)]).for_each(|((outbox, _), frame)| drop(outbox.send(frame)));
    }
}

impl Links for Lines {
    fn send(&mut self, to: usize, bytes: Vec<u8>) {
        self.tell(to, Message::Graph, bytes.into());
    }

    fn receive(&mut self, from: usize) -> Option<Vec<u8>> {
        self.awaited.store(from, Ordering::Relaxed);
        let bytes = self.ends[from].as_ref()?.1.recv().ok()?;
        self.room.fetch_add(bytes.len().max(64), Ordering::Relaxed);
        Some(bytes.into())
    }
}

impl Seat {
    /// Blocks.
    pub(super) fn open(
        shared: &Shared,
        keeper: &Keeper,
        approved: &Approved,
        (network, run): (&Network, &Arc<Run>),
        member: usize,
    ) -> Result<Self, Refusal> {
        let (document, terms) = (&approved.document, approved.document.terms());
        let members = network.seats(terms);
        let me = members.iter().position(|own| *own == member).ok_or(Ground::NotAgreed)?;
        let pinned = |(_, publication): &(usize, Publication)| {
            let file = keeper.vault.part(publication.segments[0].parts[0]).and_then(|part| part.read(0..part.bytes));
            let vertex = file.and_then(|file| publication.open_vertex(&file, &keeper.worker));
            let vertex = vertex.filter(|vertex| run.design.model.check(me, vertex).is_ok());
            vertex.ok_or_else(|| Ground::Unpinned.of_table(keeper.owner, document.tag(&terms.tables[0])))
        };
        let (vertex, memory) =
            (approved.publications[0].get(me).map(pinned).transpose()?, MemoryConsumer::new("network"));
        let memory = memory.register(&shared.environment.memory_pool);
        memory.try_grow(run.design.memory()).map_err(|_| Ground::Memory)?;
        Ok(Self { run: Arc::clone(run), members, me, vertex, _memory: memory })
    }

    fn lines(&self, mesh: &mut Mesh) -> Lines {
        let room = Arc::new(AtomicUsize::new(self.run.design.memory()));
        mesh.inlets = Inlets { members: BTreeMap::new(), room: Arc::clone(&room) };
        let end = |member: &usize| {
            let (outbox, (inlet, inbox)) = (mesh.outbox(*member)?, waiting::channel());
            mesh.inlets.members.insert(*member, inlet);
            Some((outbox, inbox))
        };
        Lines { ends: self.members.iter().map(end).collect(), room, awaited: Arc::default() }
    }

    fn refusal(&self, approved: &Approved, halt: Halt) -> Refusal {
        let member = |place: usize| approved.document.terms().members[self.members[place]].identity;
        match halt {
            Halt::Lost(place) if place == self.run.design.coordinator() => Ground::Offline.of(member(place)),
            // Any other link that fails ends the run by itself, so this member has ended its part too soon.
            Halt::Lost(place) | Halt::Malformed(place) => Ground::Step.of(member(place)),
            Halt::Garbled => Ground::Garbled.into(),
        }
    }

    /// What it finds is kept before any other member can learn that there is something, and whether or not there is.
    fn reconcile(&self, keeper: &Keeper, approved: &Approved, lines: &mut Lines) -> Result<(), Refusal> {
        let (halted, mut found) = (|halt| self.refusal(approved, halt), Vec::new());
        if let Some(vertex) = &self.vertex {
            found = disputes(&self.run, self.me, vertex, lines).map_err(halted)?;
            let pins = [self.me].into_iter().chain(found.clone()).map(|place| approved.inputs[place].publication);
            let with = found.iter().map(|place| approved.inputs[*place].member).collect();
            keeper.keep_disputes(Disputes { with, publications: pins.collect() })?;
        }
        is_agreed(&self.run, self.me, &found, lines).map_err(halted)?.then_some(()).ok_or(Ground::Disputed.into())
    }

    /// Its share of the answer, unless it is the coordinator.
    fn compute(&self, keeper: &Keeper, approved: &Approved, lines: &mut Lines) -> Result<Option<u64>, Halt> {
        let Some(vertex) = &self.vertex else { return coordinate(&self.run, &keeper.worker, lines).map(|()| None) };
        let coordinator = lines.ends[self.run.design.coordinator()].as_ref().filter(|_| self.me == 0);
        let coordinator = coordinator.map(|(outbox, _)| outbox.clone());
        let mut reach = |stage: Stage| {
            keeper.reach(approved, stage);
            coordinator.iter().for_each(|outbox| drop(outbox.send((Message::Reached(stage), Bytes::new()))));
        };
        hadal_graph::take_part(&self.run, self.me, vertex, lines, &mut reach).map(Some)
    }
}

/// Nothing is debited, and no share leaves this worker, until all the members have found that their edges agree.
pub(super) async fn take_part(mesh: &mut Mesh, seat: Seat) -> Result<(), Refusal> {
    let (keeper, approved, mut lines) = (Arc::clone(&mesh.keeper), Arc::clone(&mesh.approved), seat.lines(mesh));
    let (awaited, members) = (Arc::clone(&lines.awaited), seat.members.clone());
    keeper.reach(&approved, Stage::Reconciling);
    let reconciling = blocking(move || {
        seat.reconcile(&keeper, &approved, &mut lines)?;
        Ok((keeper.countersign(&approved)?, keeper, approved, seat, lines))
    });
    let reconciled = tokio::time::timeout(RECONCILING_TIME, mesh.during(reconciling)).await;
    let absent = mesh.identity(mesh.unheard().unwrap_or(members[awaited.load(Ordering::Relaxed)]));
    let (own, keeper, approved, seat, mut lines) = reconciled.map_err(|_| Ground::Offline.of(absent))??;
    mesh.announce(own);
    mesh.begin().await?;
    let computing =
        blocking(move || seat.compute(&keeper, &approved, &mut lines).map_err(|halt| seat.refusal(&approved, halt)));
    match mesh.during(computing).await? {
        Some(share) => mesh.deliver(&[share.to_le_bytes().to_vec()]).await,
        None => Ok(()),
    }
}
