//! One run's links to all the other members, and what has come over them. Whatever the plan does not call for ends the run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use hadal_agreement::{
    Approved, Countersignature, Crossing, Envelope, Event, Ground, Message, Method, Refusal, Statement,
};
use hadal_crypto::PublicIdentity;
use hadal_oblivious_site::AnswerBlock;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::blocking;
use super::keeper::Keeper;
use super::network::Inlets;
use super::port::{Frame, Heard, Outbox, Port};
use super::rendezvous::MEETING_TIME;

/// For a member to say why it has stopped.
const LAST_WORD_TIME: Duration = Duration::from_secs(2);
const HEARD_AT_ONCE: usize = 16;

pub(super) struct Mesh {
    pub(super) keeper: Arc<Keeper>,
    pub(super) approved: Arc<Approved>,
    pub(super) me: usize,
    outboxes: BTreeMap<usize, Outbox>,
    inbox: mpsc::Receiver<Heard>,
    pub(super) countersignatures: BTreeMap<usize, Statement<Countersignature>>,
    /// By `Gather` and sender: how many rows have come, and their blocks until they are read.
    rows: BTreeMap<(usize, usize), (usize, Vec<AnswerBlock>)>,
    pub(super) envelopes: BTreeMap<usize, Envelope>,
    pub(super) ready: BTreeSet<usize>,
    pub(super) inlets: Inlets,
    heard: BTreeSet<usize>,
    has_begun: bool,
    /// The members whose links have failed, or who have refused.
    gone: BTreeSet<usize>,
    /// What the others are told when this is dropped.
    pub(super) parting: Option<Refusal>,
}

impl Mesh {
    /// With a port for each other member.
    pub(super) fn new(keeper: Arc<Keeper>, approved: Arc<Approved>, me: usize) -> (Self, Vec<Port>) {
        let ((hearer, inbox), mut outboxes, mut ports) = (mpsc::channel(HEARD_AT_ONCE), BTreeMap::new(), Vec::new());
        for member in (0..approved.document.terms().members.len()).filter(|member| *member != me) {
            let (port, outbox) = Port::new(Arc::clone(&approved), member, hearer.clone());
            outboxes.insert(member, outbox);
            ports.push(port);
        }
        let parting = Some(Ground::Stopped.of(keeper.owner));
        let (countersignatures, rows, envelopes, ready, inlets, heard, has_begun, gone) = Default::default();
        (
            Self {
                keeper,
                approved,
                me,
                outboxes,
                inbox,
                countersignatures,
                rows,
                envelopes,
                ready,
                inlets,
                heard,
                has_begun,
                gone,
                parting,
            },
            ports,
        )
    }

    /// Sends this member's countersignature to all the others.
    pub(super) fn announce(&mut self, own: Statement<Countersignature>) {
        self.outboxes
            .values()
            .for_each(|outbox| drop(outbox.send((Message::Countersigned(own.clone()), Bytes::new()))));
        self.countersignatures.insert(self.me, own);
    }

    /// For the protocol over a graph, which sends from a thread of its own.
    pub(super) fn outbox(&self, member: usize) -> Option<Outbox> {
        self.outboxes.get(&member).cloned()
    }

    /// A member from which nothing at all has come.
    pub(super) fn unheard(&self) -> Option<usize> {
        self.outboxes.keys().copied().find(|member| !self.heard.contains(member))
    }

    pub(super) fn identity(&self, member: usize) -> PublicIdentity {
        self.approved.document.terms().members[member].identity
    }

    /// The members whose envelopes this one gets.
    pub(super) fn producers(&self) -> Vec<usize> {
        let terms = self.approved.document.terms();
        match terms.on {
            _ if !self.approved.recipients().contains(&self.me) => Vec::new(),
            Method::Enclaves => vec![self.approved.asker],
            Method::Shares => terms.numbers(&terms.parties),
            Method::Graph => self.approved.publications[0].iter().map(|(member, _)| *member).collect(),
        }
    }

    fn is_coordinator(&self, member: usize) -> bool {
        let terms = self.approved.document.terms();
        terms.network.as_ref().is_some_and(|network| terms.member_named(&network.coordinator) == Some(member))
    }

    fn incoming(&self) -> impl Iterator<Item = &Crossing> {
        self.approved.crossings().iter().filter(|own| own.receivers(self.approved.asker).contains(&self.me))
    }

    fn is_due(&self, crossing: &Crossing) -> bool {
        self.rows.get(&(crossing.step, crossing.from)).is_none_or(|(rows, _)| *rows < crossing.form.rows)
    }

    pub(super) fn has_rows(&self, steps: &[usize]) -> bool {
        !self.incoming().any(|own| steps.contains(&own.step) && self.is_due(own))
    }

    /// Each sender's blocks, in the members' order.
    pub(super) fn take_rows(&mut self, step: usize) -> Vec<Vec<AnswerBlock>> {
        self.rows.range_mut((step, 0)..(step + 1, 0)).map(|(_, (_, blocks))| std::mem::take(blocks)).collect()
    }

    fn hear(&mut self, from: usize, (message, payload): Frame) -> Result<(), Refusal> {
        let (terms, member) = (self.approved.document.terms(), self.identity(from));
        self.heard.insert(from);
        let is_expected = match message {
            Message::Working => true,
            Message::Graph => self.inlets.put(from, payload),
            Message::Reached(stage) => {
                self.keeper.reach(&self.approved, stage);
                terms.network.is_some()
            }
            Message::Ready => terms.numbers(&terms.parties).contains(&from) && self.ready.insert(from),
            Message::Refused(refusal) => return Err(Refusal { by: refusal.by.or(Some(member)), ..refusal }),
            Message::Countersigned(own) => {
                let is_sound = terms.member_at(own.signer) == Some(from)
                    && own.open().is_some_and(|own| own.run == self.approved.run);
                is_sound && self.countersignatures.insert(from, own).is_none()
            }
            Message::Rows(step) => {
                let form = self.incoming().find(|own| (own.step, own.from) == (step, from)).map(|own| own.form.clone());
                form.and_then(|form| {
                    Some((AnswerBlock::decode(&payload).filter(|block| block.shapes == form.shapes)?, form))
                })
                .is_some_and(|(block, form)| {
                    let (count, (rows, blocks)) = (block.planes[0].len(), self.rows.entry((step, from)).or_default());
                    *rows += count;
                    blocks.push(block);
                    count > 0 && *rows <= form.rows
                })
            }
            Message::Envelope(signature) => {
                self.producers().contains(&from)
                    && self.envelopes.insert(from, Envelope::received(signature, &payload)).is_none()
            }
            Message::End => {
                self.inlets.close(from);
                let owes_envelope = self.producers().contains(&from) && !self.envelopes.contains_key(&from);
                let parties = terms.numbers(&terms.parties);
                let is_unready = parties.contains(&from) && parties.contains(&self.me) && !self.ready.contains(&from);
                self.countersignatures.contains_key(&from)
                    && !owes_envelope
                    && !is_unready
                    && !self.incoming().any(|own| own.from == from && self.is_due(own))
            }
            _ => false,
        };
        is_expected.then_some(()).ok_or(Ground::Step.of(member))
    }

    async fn listen(&mut self) -> Result<(), Refusal> {
        match self.inbox.recv().await {
            // Once it has done the set-up it is not needed, and until then whoever waits for it says so.
            Some((from, Err(_))) if self.has_begun && self.is_coordinator(from) => {
                self.inlets.close(from);
                Ok(())
            }
            Some((from, frame)) => {
                frame.and_then(|frame| self.hear(from, frame)).inspect_err(|_| _ = self.gone.insert(from))
            }
            // All have ended, and owe nothing.
            None => std::future::pending().await,
        }
    }

    /// A party that fails leaves the ring before its reason has come, and so it only seems to be offline.
    pub(super) async fn cause_of(&mut self, refusal: Refusal) -> Refusal {
        let terms = self.approved.document.terms();
        let suspect = refusal.member.and_then(|own| terms.member_of(own)).filter(|_| refusal.ground == Ground::Offline);
        let Some(suspect) = suspect.filter(|own| *own != self.me && !self.gone.contains(own)) else { return refusal };
        let last_word = async {
            loop {
                if let (Err(reason), true) = (self.listen().await, self.gone.contains(&suspect)) {
                    return Refusal { by: reason.by.or(refusal.by), ..reason };
                }
            }
        };
        timeout(LAST_WORD_TIME, last_word).await.unwrap_or(refusal)
    }

    pub(super) async fn until(&mut self, holds: impl Fn(&Self) -> bool) -> Result<(), Refusal> {
        while !holds(self) {
            self.listen().await?;
        }
        Ok(())
    }

    /// Does some work, unless the run fails first.
    pub(super) async fn during<T>(&mut self, work: impl Future<Output = Result<T, Refusal>>) -> Result<T, Refusal> {
        let mut work = std::pin::pin!(work);
        loop {
            tokio::select! {
                biased;
                heard = self.listen() => heard?,
                outcome = &mut work => return outcome,
            }
        }
    }

    /// Waits until all have countersigned. Each must do so itself, on this run's own link, and does so once. So no copy of
    /// a disk can make a run begin twice.
    pub(super) async fn begin(&mut self) -> Result<(), Refusal> {
        let missing =
            |mesh: &Self| mesh.outboxes.keys().copied().find(|member| !mesh.countersignatures.contains_key(member));
        if !self.has_begun {
            let met = timeout(MEETING_TIME, self.until(|mesh| missing(mesh).is_none())).await;
            met.unwrap_or_else(|_| Err(Ground::Offline.of(self.identity(missing(self).unwrap_or(self.me)))))?;
            let began = Event::Began {
                run: self.approved.run,
                countersignatures: self.countersignatures.values().cloned().collect(),
            };
            let keeper = Arc::clone(&self.keeper);
            blocking(move || Ok(keeper.record(began)?)).await?;
            self.has_begun = true;
        }
        Ok(())
    }

    /// The one way by which a run's rows leave this worker. They may be for this one too.
    pub(super) async fn send(&mut self, to: usize, message: Message, payload: Bytes) -> Result<(), Refusal> {
        self.begin().await?;
        match self.outboxes.get(&to) {
            // If the link has failed, its port says so.
            Some(outbox) => outbox.send((message, payload)).or(Ok(())),
            None => self.hear(to, (message, payload)),
        }
    }

    /// Seals the answer, or this party's shares of it, for each recipient.
    pub(super) async fn deliver(&mut self, blocks: &[Vec<u8>]) -> Result<(), Refusal> {
        for recipient in self.approved.recipients() {
            let envelope = Envelope::seal(blocks, self.approved.run, self.identity(recipient), &self.keeper.worker);
            let (message, sealed) = envelope.ok_or(Ground::Unsigned.of(self.identity(recipient)))?.into_message();
            self.send(recipient, message, sealed.into()).await?;
        }
        Ok(())
    }
}

impl Drop for Mesh {
    fn drop(&mut self) {
        for (refusal, outbox) in
            self.parting.iter().flat_map(|own| self.outboxes.values().map(move |outbox| (own, outbox)))
        {
            let _ = outbox.send((Message::Refused(refusal.clone()), Bytes::new()));
        }
        let run = self.approved.run;
        self.keeper.stages.send_if_modified(|all| all.remove(&self.approved.ask.digest()).is_some());
        self.keeper.ports.clear(|(own, _)| *own == run);
        self.keeper.rings.clear(|(own, _)| *own == run);
    }
}
