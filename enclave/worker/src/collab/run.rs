//! A run from its ask to its answer: as the worker of the member that asked, which leads, and as any other.

use std::sync::Arc;

use futures::future::join_all;
use hadal_agreement::{Answered, Approved, Ask, Checked, Ground, Message, Method, Motion, Refusal, Statement, Work};
use hadal_machine::Halt;
use hadal_oblivious_site::Failed;

use super::federation::{self, Holdings};
use super::keeper::Keeper;
use super::link::{Link, gossip};
use super::mesh::Mesh;
use super::network::{self, Seat};
use super::port::Port;
use super::{blocking, parties};
use crate::server::Shared;

/// The answer, and whether it is that of an earlier run.
type Led = Result<(Answered, bool), Refusal>;

/// What this member brings to a run.
enum Part {
    Enclave(Holdings),
    Party(Arc<Checked>),
    Vertex(Seat),
}

async fn approve(keeper: &Arc<Keeper>, ask: &Statement<Ask>) -> Result<Arc<Approved>, Refusal> {
    let (keeper, ask) = (Arc::clone(keeper), ask.clone());
    blocking(move || keeper.approve(&ask, keeper.owner).map(Arc::new)).await
}

async fn logged(keeper: &Arc<Keeper>, ask: &Statement<Ask>, refusal: Refusal) -> Refusal {
    let (keeper, ask) = (Arc::clone(keeper), ask.clone());
    blocking(move || Ok(keeper.refuse(ask.signer, Some(&ask), refusal))).await.unwrap_or_else(|failure| failure)
}

pub(super) async fn lead(shared: Arc<Shared>, keeper: Arc<Keeper>, ask: Statement<Ask>) -> Led {
    let mut approved = approve(&keeper, &ask).await;
    if approved.as_ref().is_err_and(|own| own.ground.may_be_stale()) {
        gossip(&shared, &keeper).await;
        approved = approve(&keeper, &ask).await;
    }
    let is_private = approved.as_ref().is_ok_and(|approved| approved.is_private());
    let leading = async move {
        let outcome = match approved {
            Ok(approved) if is_private => lead_private(&shared, &keeper, &approved.ask).await,
            Ok(approved) => lead_run(&shared, &keeper, approved).await.map(|answered| (answered, false)),
            Err(refusal) => Err(refusal),
        };
        let Err(refusal) = outcome else { return outcome };
        if refusal.ground.may_be_stale() && refusal.by.is_some() {
            gossip(&shared, &keeper).await;
        }
        Err(logged(&keeper, &ask, refusal).await)
    };
    // What has been paid for is finished and stored, even if the analyst has gone.
    if is_private { tokio::spawn(leading).await.unwrap_or(Err(Ground::Stopped.into())) } else { leading.await }
}

/// Nothing is refunded, so it first finds out what would stop the run.
async fn lead_private(shared: &Arc<Shared>, keeper: &Arc<Keeper>, ask: &Statement<Ask>) -> Led {
    let (_alone, troubles) = (keeper.leading.lock().await, gossip(shared, keeper).await);
    let approved = approve(keeper, ask).await?;
    let (own, asked) = (Arc::clone(keeper), Arc::clone(&approved));
    if let Some(stored) = blocking(move || Ok(own.stored(&asked)?)).await? {
        return Ok((stored, true));
    }
    let is_member =
        |trouble: &Refusal| trouble.member.is_none_or(|own| approved.document.terms().member_of(own).is_some());
    match troubles.into_iter().find(is_member) {
        Some(trouble) => Err(trouble),
        None => Ok((lead_run(shared, keeper, approved).await?, false)),
    }
}

async fn lead_run(shared: &Arc<Shared>, keeper: &Arc<Keeper>, approved: Arc<Approved>) -> Result<Answered, Refusal> {
    let _turn = shared.turns.take(keeper.owner).await;
    let others = (0..approved.document.terms().members.len()).filter(|member| *member != approved.asker);
    let links = Vec::from_iter(others.map(|member| Link::for_run(shared, keeper, &approved.document, member)));
    let links = join_all(links).await.into_iter().collect::<Result<Vec<_>, _>>()?;
    let (mesh, ports, part) = enter(shared, keeper, Arc::clone(&approved)).await?;
    let motion = keeper.motion(&approved);
    for (port, link) in ports.into_iter().zip(links) {
        tokio::spawn(carry(Arc::clone(keeper), port, Ok(link), Message::Motion(motion.clone())));
    }
    take_part(shared, mesh, part).await?.ok_or(Ground::Step.into())
}

/// Countersigns, once it knows that it has its own rows, so that nothing is spent on a run that they would fail. Over a
/// network that takes all the members to find out, and comes later.
async fn enter(
    shared: &Arc<Shared>,
    keeper: &Arc<Keeper>,
    approved: Arc<Approved>,
) -> Result<(Mesh, Vec<Port>, Part), Refusal> {
    let (shared, keeper) = (Arc::clone(shared), Arc::clone(keeper));
    blocking(move || {
        let me = approved.document.terms().member_of(keeper.owner).ok_or(Ground::NotAgreed)?;
        let part = match &approved.work {
            Work::Network(network, run) => Part::Vertex(Seat::open(&shared, &keeper, &approved, (network, run), me)?),
            Work::Program(checked) if approved.document.terms().on == Method::Shares => {
                Part::Party(Arc::clone(checked))
            }
            Work::Program(checked) => Part::Enclave(Holdings::open(&keeper, &approved, checked, me)?),
        };
        let own = match part {
            Part::Vertex(_) => keeper.would_countersign(&approved).map(|()| None),
            _ => keeper.countersign(&approved).map(Some),
        }?;
        let (mut mesh, ports) = Mesh::new(keeper, approved, me);
        own.into_iter().for_each(|own| mesh.announce(own));
        Ok((mesh, ports, part))
    })
    .await
}

/// Gives a link that this worker has made to a run, and keeps it afterwards.
async fn carry(keeper: Arc<Keeper>, port: Port, link: Result<Link, Refusal>, opening: Message) {
    let opened = async {
        let mut link = link?;
        link.send(&opening, &[]).await.map(|()| link)
    };
    match opened.await {
        Ok(mut link) => {
            port.relay(&mut link).await.into_iter().zip([link]).for_each(|((), link)| link.put_back(&keeper))
        }
        Err(refusal) => port.fail(refusal).await,
    }
}

/// Starts this member's part in a run that another leads, and returns the port for the lead's link.
pub(super) async fn follow(
    shared: &Arc<Shared>,
    keeper: &Arc<Keeper>,
    motion: Motion,
    link: &Link,
) -> Result<Port, Refusal> {
    let (own, lead, ask) = (Arc::clone(keeper), link.member, motion.ask.clone());
    let joined = async {
        let approving = blocking(move || {
            own.hear(lead, motion.notices)?;
            let approved = own.approve(&motion.ask, lead)?;
            approved.check_inputs(&motion.inputs).map(|()| Arc::new(approved))
        });
        let approved = approving.await?;
        if approved.document.terms().member_at(link.worker) != Some(approved.asker) {
            return Err(Ground::Unsigned.of(lead));
        } else if !link.is_fit(&approved.document, approved.at) {
            return Err(Ground::Unattested("it has given no evidence".to_owned()).of(lead));
        }
        enter(shared, keeper, approved).await
    };
    let (mesh, ports, part) = match joined.await {
        Ok(joined) => joined,
        Err(refusal) => {
            let keeper = Arc::clone(keeper);
            return blocking(move || Err(keeper.refuse(lead, Some(&ask), refusal))).await;
        }
    };
    let mut leads = None;
    for port in ports {
        let (shared, keeper, approved, member) =
            (Arc::clone(shared), Arc::clone(keeper), Arc::clone(&mesh.approved), port.member());
        match approved.document.terms().members[member].url() {
            _ if member == approved.asker => leads = Some(port),
            // Of two others, the earlier connects.
            Ok(url) if member < mesh.me => keeper.ports.put((approved.run, url.fingerprint), port),
            _ => drop(tokio::spawn(async move {
                let link = Link::for_run(&shared, &keeper, &approved.document, member).await;
                carry(keeper, port, link, Message::Join(approved.run)).await;
            })),
        }
    }
    let (shared, keeper) = (Arc::clone(shared), Arc::clone(keeper));
    tokio::spawn(async move {
        if let Err(refusal) = take_part(&shared, mesh, part).await {
            logged(&keeper, &ask, refusal).await;
        }
    });
    leads.ok_or(Ground::Step.into())
}

/// Returns the answer if this member is among its recipients.
async fn take_part(shared: &Arc<Shared>, mut mesh: Mesh, part: Part) -> Result<Option<Answered>, Refusal> {
    let (keeper, approved) = (Arc::clone(&mesh.keeper), Arc::clone(&mesh.approved));
    let work = async {
        match part {
            Part::Enclave(holdings) => federation::take_part(shared, &mut mesh, holdings).await?,
            Part::Party(checked) => parties::take_part(shared, &mut mesh, checked).await?,
            Part::Vertex(seat) => network::take_part(&mut mesh, seat).await?,
        }
        mesh.begin().await?;
        let producers = mesh.producers();
        mesh.until(|mesh| mesh.envelopes.len() == producers.len()).await?;
        let envelopes = Vec::from_iter(producers.iter().filter_map(|member| mesh.envelopes.remove(member)));
        let (ask, inputs, countersignatures) =
            (approved.ask.clone(), approved.inputs.clone(), mesh.countersignatures.values().cloned().collect());
        let answered = Some(Answered { ask, inputs, countersignatures, envelopes }).filter(|_| !producers.is_empty());
        if let Some(answered) = answered.clone().filter(|_| approved.is_private()) {
            let (keeper, question) = (Arc::clone(&keeper), approved.question);
            // A full disk must not cost the analyst what has been paid for.
            let _ = blocking(move || Ok(keeper.store(question, &answered)?)).await;
        }
        Ok::<_, Refusal>(answered)
    };
    let outcome = match work.await {
        Ok(answered) => Ok(answered),
        Err(refusal) => Err(mesh.cause_of(Refusal { by: refusal.by.or(Some(keeper.owner)), ..refusal }).await),
    };
    mesh.parting = outcome.as_ref().err().cloned();
    outcome
}

/// What a machine's failure comes to. `owner` is the member whose rows it was reading, by their table's name.
pub(super) fn refusal(approved: &Approved, failure: Failed, owner: usize) -> Refusal {
    let (document, terms) = (&approved.document, approved.document.terms());
    let of = |member: usize| terms.members[member].identity;
    match failure {
        Failed::Halted(Halt::Damaged(table)) => {
            Refusal { table: terms.table(&table).map(|own| document.tag(own).into()), ..Ground::Unpinned.of(of(owner)) }
        }
        Failed::Halted(Halt::Storage(cause)) => Ground::Storage(cause).into(),
        Failed::Halted(Halt::Memory) => Ground::Memory.into(),
        Failed::Halted(Halt::Cancelled) => Ground::Stopped.into(),
        Failed::Halted(Halt::Party(party, _)) => Ground::Offline.of(of(terms.numbers(&terms.parties)[party])),
        Failed::Malformed(_) | Failed::TooLarge => Ground::Plan(failure.to_string()).into(),
    }
}
