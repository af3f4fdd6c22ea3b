//! What a worker holds for one member of one collaboration: its mandate and its audit log. Whatever writes, blocks.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::{Arc, Mutex};

use hadal_agreement::{
    Answered, Approved, Ask, Countersignature, Disputes, Document, Event, Ground, Ledger, Mandate, Motion, Notice,
    Publication, Refusal, Report, Stance, Statement, run_id,
};
use hadal_crypto::{Digest, Identity, KEY_BYTES, PublicIdentity, SegmentKey};
use hadal_graph::Stage;
use hadal_protocol::Channel;
use tokio::sync::{oneshot, watch};
use zeroize::Zeroizing;

use super::link::Link;
use super::log::Log;
use super::now;
use super::port::Port;
use super::rendezvous::Rendezvous;
use super::vault::Vault;
use crate::threads::held;

const MANDATE: &str = "mandate";
const DISPUTES: &str = "disputes";
const DISPUTES_BYTES: usize = 36 << 10;
/// In one hour. A member must not be able to fill the disk by being refused.
const MAX_REFUSALS: u32 = 1000;

pub(super) struct Keeper {
    pub(super) owner: PublicIdentity,
    pub(super) id: Digest,
    pub(super) worker: Identity,
    pub(super) vault: Vault,
    /// Apart from the rest, since a new connection must not wait for the disk.
    documents: Mutex<Vec<Arc<Document>>>,
    state: Mutex<State>,
    pub(super) idle: Mutex<Vec<Link>>,
    /// By run, and by the worker that is to connect.
    pub(super) ports: Rendezvous<(Digest, PublicIdentity), Port>,
    pub(super) rings: Rendezvous<(Digest, PublicIdentity), oneshot::Sender<Channel>>,
    /// Held for a private query, so that the same one, asked twice at once, is paid for once.
    pub(super) leading: tokio::sync::Mutex<()>,
    /// How far each run over a network has come, by its ask.
    pub(super) stages: watch::Sender<HashMap<Digest, Stage>>,
}

struct State {
    keys: Vec<SegmentKey>,
    /// The questions whose answers are in the vault.
    stored: Vec<Digest>,
    log: Log,
    /// This hour, and its refusals.
    refusals: (u64, u32),
}

fn mandate_in(plain: &[u8]) -> Option<(Vec<Arc<Document>>, Vec<SegmentKey>)> {
    let mut texts = serde_json::Deserializer::from_slice(plain).into_iter::<Vec<String>>();
    let documents =
        texts.next()?.ok()?.into_iter().map(|text| Document::read(text).ok().map(Arc::new)).collect::<Option<_>>()?;
    Some((documents, released(&plain[texts.byte_offset()..])))
}

fn released(keys: &[u8]) -> Vec<SegmentKey> {
    keys.as_chunks::<KEY_BYTES>().0.iter().map(SegmentKey::from_released).collect()
}

fn may_countersign(ledger: &Ledger, Approved { ask, debits, document, at, .. }: &Approved) -> Result<(), Refusal> {
    if ledger.has_countersigned(ask) {
        return Err(Ground::Replayed.of(ask.signer));
    }
    ledger.debits.afford(document, debits, *at)
}

impl Keeper {
    pub(super) fn open(owner: PublicIdentity, id: Digest, vault: Vault, worker: Identity) -> io::Result<Self> {
        let (log, is_damaged) = Log::open(&vault.log())?;
        if is_damaged {
            // It might now countersign what has been spent. So it waits for its owner, who has a copy.
            vault.seal(MANDATE, b"[]")?;
        }
        let mandate = vault.unseal(MANDATE).filter(|_| !is_damaged).and_then(|plain| mandate_in(&plain));
        let (documents, keys) = mandate.unwrap_or_default();
        let state = Mutex::new(State { keys, stored: vault.answers(), log, refusals: (0, 0) });
        let (idle, ports, rings, leading, stages) = Default::default();
        Ok(Self {
            owner,
            id,
            worker,
            vault,
            documents: Mutex::new(documents),
            state,
            idle,
            ports,
            rings,
            leading,
            stages,
        })
    }

    pub(super) fn documents(&self) -> Vec<Arc<Document>> {
        held(&self.documents).clone()
    }

    /// The member that a worker acts for.
    pub(super) fn member_at(&self, worker: PublicIdentity) -> Option<PublicIdentity> {
        let member = |own: &Arc<Document>| Some(own.terms().members[own.terms().member_at(worker)?].identity);
        held(&self.documents).iter().rev().find_map(member)
    }

    fn append(&self, state: &mut State, event: Event) -> io::Result<()> {
        state.log.append(event, &self.worker)
    }

    pub(super) fn record(&self, event: Event) -> io::Result<()> {
        self.append(&mut held(&self.state), event)
    }

    /// Logs it, and gives it back with the member that refused.
    pub(super) fn refuse(&self, asker: PublicIdentity, ask: Option<&Statement<Ask>>, refusal: Refusal) -> Refusal {
        self.refuse_in(&mut held(&self.state), asker, ask, refusal)
    }

    fn refuse_in(
        &self,
        state: &mut State,
        asker: PublicIdentity,
        ask: Option<&Statement<Ask>>,
        refusal: Refusal,
    ) -> Refusal {
        let (refusal, hour) = (Refusal { by: refusal.by.or(Some(self.owner)), ..refusal }, now() / 3_600_000);
        state.refusals = (hour, if state.refusals.0 == hour { state.refusals.1.saturating_add(1) } else { 1 });
        if state.refusals.1 <= MAX_REFUSALS {
            let ask = ask.filter(|ask| ask.text.len() < 1 << 14 && ask.open().is_some()).cloned();
            // The refusal stands whether or not there is room for it.
            let _ = self.append(state, Event::Refused { asker, ask, refusal: refusal.clone() });
        }
        refusal
    }

    pub(super) fn notices(&self) -> Vec<Statement<Notice>> {
        held(&self.state).log.ledger().notices.all()
    }

    /// Logs those that are new, and those that break the agreement.
    pub(super) fn hear(&self, from: PublicIdentity, notices: Vec<Statement<Notice>>) -> io::Result<()> {
        let mut state = held(&self.state);
        if self.absorb(&mut state, from, notices)? { self.settle(&mut state) } else { Ok(()) }
    }

    fn absorb(&self, state: &mut State, from: PublicIdentity, notices: Vec<Statement<Notice>>) -> io::Result<bool> {
        let (documents, before) = (self.documents(), state.log.ledger().entries);
        for statement in notices {
            match state.log.ledger().notices.judge(&statement, &documents, now()) {
                Ok(Some(_)) => self.append(state, Event::Noticed(statement))?,
                Ok(None) => {}
                Err(refusal) => drop(self.refuse_in(state, from, None, refusal)),
            }
        }
        Ok(state.log.ledger().entries > before)
    }

    /// The latest publications that an agreement may yet call for, each with its member.
    fn publications(&self, state: &State) -> Vec<(PublicIdentity, Publication)> {
        let (notices, mut all) = (&state.log.ledger().notices, Vec::new());
        for document in notices.live(&self.documents()) {
            let (terms, stays) =
                (document.terms(), |member| notices.stance(member, document.digest) != Stance::Withdrawn);
            for table in terms.tables.iter().filter(|_| stays(self.owner)) {
                for (member, own) in
                    terms.contributions(table).map(|(number, own)| (terms.members[number].identity, own))
                {
                    let published = notices.publication(member, document.layout(table, own)).filter(|_| stays(member));
                    all.extend(published.map(|(_, own, _)| (member, own.clone())));
                }
            }
        }
        all
    }

    /// Drops the agreements, keys and parts that nothing can call for any longer, and stores the rest.
    fn settle(&self, state: &mut State) -> io::Result<()> {
        let (documents, publications) = (state.log.ledger().notices.live(&self.documents()), self.publications(state));
        // Until its owner gives it the agreement again, it cannot tell which parts are called for.
        if documents.is_empty() {
            return Ok(());
        }
        state.keys.retain(|key| publications.iter().any(|(_, own)| own.key == Some(key.commitment())));
        let mut plain = Zeroizing::new(serde_json::to_vec(&Vec::from_iter(documents.iter().map(|own| &own.text)))?);
        plain.reserve(KEY_BYTES * state.keys.len());
        state.keys.iter().for_each(|key| plain.extend(key.expose()));
        self.vault.seal(MANDATE, &plain)?;
        *held(&self.documents) = documents;
        let segments = publications.iter().flat_map(|(_, own)| &own.segments);
        self.vault.keep_only(&HashSet::from_iter(segments.flat_map(|segment| segment.parts.iter().copied())))
    }

    /// From the owner itself.
    pub(super) fn take(&self, mandate: Mandate, keys: &[u8]) -> Result<(), Refusal> {
        let (mut state, known) = (held(&self.state), self.documents());
        let (before, keys, mut new) = (state.log.ledger().entries, released(keys), Vec::new());
        for entry in mandate.recovered {
            self.append(&mut state, Event::Recovered(entry))?;
        }
        for text in mandate.documents.into_iter().filter(|text| known.iter().all(|own| own.text != *text)) {
            let document = Document::read(text).map_err(|unreadable| Ground::Plan(unreadable.0))?;
            let (terms, own) = (document.terms(), document.terms().member_of(self.owner));
            if document.agreement.collaboration != self.id
                || own.is_none()
                || own != terms.member_at(self.worker.public())
            {
                return Err(Ground::NotAgreed.of(self.owner));
            }
            (0..document.agreement.plans.len())
                .try_for_each(|query| document.checked(query).map(drop))
                .map_err(|fault| Ground::Plan(fault.to_string()))?;
            new.push(Arc::new(document));
        }
        let is_changed = !new.is_empty() || !keys.is_empty();
        held(&self.documents).extend(new);
        state.keys.extend(keys);
        self.absorb(&mut state, self.owner, mandate.notices)?;
        held(&self.documents).retain(|own| state.log.ledger().notices.has_signed(self.owner, own.digest));
        if is_changed || state.log.ledger().entries > before { Ok(self.settle(&mut state)?) } else { Ok(()) }
    }

    pub(super) fn dismiss(&self) -> io::Result<()> {
        let mut state = held(&self.state);
        self.vault.seal(MANDATE, b"[]")?;
        (state.keys, *held(&self.documents)) = Default::default();
        self.vault.keep_only(&HashSet::new())
    }

    pub(super) fn report(&self, from: u64) -> io::Result<Report> {
        let mut state = held(&self.state);
        let entries = state.log.entries(from as usize)?;
        let lacks =
            |own: &Publication| own.key.is_some_and(|key| state.keys.iter().all(|held| held.commitment() != key));
        let own = self.publications(&state).into_iter().filter(|(member, own)| *member == self.owner && lacks(own));
        let wanted = HashSet::<Digest>::from_iter(own.map(|(_, own)| own.salt)).into_iter().collect();
        let is_kept =
            |own: &Publication| own.segments.iter().flat_map(|own| &own.parts).all(|pin| self.vault.has(*pin));
        let missing =
            self.publications(&state).into_iter().filter(|(member, own)| *member == self.owner && !is_kept(own));
        Ok(Report {
            missing: missing.map(|(_, own)| own.layout).collect(),
            documents: Vec::new(),
            notices: state.log.ledger().notices.all(),
            entries,
            total: state.log.ledger().entries,
            wanted,
            stored: state.stored.clone(),
            troubles: Vec::new(),
            disputes: self.vault.unseal(DISPUTES).and_then(|own| serde_json::from_slice(&own).ok()).unwrap_or_default(),
        })
    }

    pub(super) fn key_of(&self, publication: &Publication) -> Option<SegmentKey> {
        held(&self.state).keys.iter().find(|key| Some(key.commitment()) == publication.key).cloned()
    }

    pub(super) fn approve(&self, ask: &Statement<Ask>, lead: PublicIdentity) -> Result<Approved, Refusal> {
        let notices = held(&self.state).log.ledger().notices.clone();
        match self.documents() {
            none if none.is_empty() => Err(Ground::Asleep.of(self.owner)),
            documents => Approved::of(ask, lead, &documents, &notices, now()),
        }
    }

    /// Whether it would countersign the run now.
    pub(super) fn would_countersign(&self, approved: &Approved) -> Result<(), Refusal> {
        may_countersign(held(&self.state).log.ledger(), approved)
    }

    /// Debits the run, for good, and only then signs for it.
    pub(super) fn countersign(&self, approved: &Approved) -> Result<Statement<Countersignature>, Refusal> {
        let (mut state, Approved { ask, inputs, debits, .. }) = (held(&self.state), approved);
        may_countersign(state.log.ledger(), approved)?;
        self.append(
            &mut state,
            Event::Countersigned { ask: ask.clone(), inputs: inputs.clone(), debits: debits.clone() },
        )?;
        Ok(Statement::sign(
            &Countersignature { run: approved.run, count: state.log.ledger().countersignatures() },
            &self.worker,
        ))
    }

    /// Not in the log, which is in the clear and may be shown to others. Nor does the file's size show how many there are.
    pub(super) fn keep_disputes(&self, disputes: Disputes) -> io::Result<()> {
        let mut plain = serde_json::to_vec(&disputes)?;
        plain.resize(plain.len().max(DISPUTES_BYTES), b' ');
        self.vault.seal(DISPUTES, &plain)
    }

    pub(super) fn reach(&self, approved: &Approved, stage: Stage) {
        self.stages.send_modify(|all| _ = all.insert(approved.ask.digest(), stage));
    }

    pub(super) fn motion(&self, approved: &Approved) -> Motion {
        Motion { ask: approved.ask.clone(), inputs: approved.inputs.clone(), notices: self.notices() }
    }

    pub(super) fn store(&self, question: Digest, answered: &Answered) -> io::Result<()> {
        self.vault.seal(&Vault::answer_name(question), &serde_json::to_vec(answered)?)?;
        held(&self.state).stored.push(question);
        Ok(())
    }

    /// The answer that this question has had, if it has. Giving it again is logged.
    pub(super) fn stored(&self, approved: &Approved) -> io::Result<Option<Answered>> {
        let stored = self.vault.unseal(&Vault::answer_name(approved.question));
        let Some(answered) = stored.and_then(|plain| serde_json::from_slice::<Answered>(&plain).ok()) else {
            return Ok(None);
        };
        self.record(Event::Repeated { ask: approved.ask.clone(), run: run_id(&answered.ask, &answered.inputs) })?;
        Ok(Some(answered))
    }
}
