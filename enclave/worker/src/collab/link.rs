//! Connections between members' workers. Each end proves the identity that the agreement names, and on enclaves each
//! attests the other before a run may use it.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures::FutureExt;
use futures::future::join_all;
use hadal_agreement::{CLOCK_SLACK, Document, Ground, Member, Message, Method, Notice, Refusal, Statement};
use hadal_attest::{Binding, Evidence};
use hadal_crypto::{Digest, PublicIdentity};
use hadal_protocol::{Channel, ChannelError, Request, connect};
use tokio::time::timeout;

use super::keeper::Keeper;
use super::{blocking, now, run};
use crate::server::Shared;
use crate::threads::held;

const CONNECT_TIME: Duration = Duration::from_secs(8);
const REPLY_TIME: Duration = Duration::from_secs(20);
/// A part may be 12 MiB, on a slow link.
const FETCH_TIME: Duration = Duration::from_secs(5 * 60);
/// After this a link is not used again, so that evidence is never old. The other end waits a little longer.
const LIFE: Duration = Duration::from_secs(10 * 60);
const MAX_IDLE: usize = 128;

pub(super) struct Link {
    pub(super) channel: Channel,
    /// The other end's member, and its worker.
    pub(super) member: PublicIdentity,
    pub(super) worker: PublicIdentity,
    /// The agreement whose policy it has met, and when by this host's clock.
    attested: Option<(Digest, u64)>,
    since: Instant,
}

impl Link {
    fn new(channel: Channel, member: PublicIdentity, worker: PublicIdentity) -> Self {
        Self { channel, member, worker, attested: None, since: Instant::now() }
    }

    pub(super) async fn open(keeper: &Keeper, member: &Member) -> Result<Self, Refusal> {
        let url = member.url().map_err(|_| Ground::Offline.of(member.identity))?;
        let meet = Request::Meet { collaboration: keeper.id, member: member.identity };
        let connected = async {
            let mut channel = connect(&url, &keeper.worker).await?;
            if channel.greeting().level < meet.level() {
                return Err(ChannelError::Older);
            }
            channel.send(&meet, &[]).await.map(|()| channel)
        };
        let ground = match timeout(CONNECT_TIME, connected).await {
            Ok(Ok(channel)) => return Ok(Self::new(channel, member.identity, url.fingerprint)),
            Ok(Err(ChannelError::NotAllowed)) => Ground::Asleep,
            Ok(Err(ChannelError::Io(_) | ChannelError::Closed)) | Err(_) => Ground::Offline,
            Ok(Err(other)) => Ground::Unattested(other.to_string()),
        };
        Err(ground.of(member.identity))
    }

    /// One that has been used before, if it still stands.
    pub(super) async fn to(keeper: &Keeper, member: &Member) -> Result<Self, Refusal> {
        loop {
            let idle = {
                let mut idle = held(&keeper.idle);
                let is_theirs = |link: &Self| member.url().is_ok_and(|url| url.fingerprint == link.worker);
                idle.iter().rposition(is_theirs).map(|at| idle.remove(at))
            };
            let Some(mut link) = idle else { return Self::open(keeper, member).await };
            if link.since.elapsed() < LIFE && link.channel.receive::<Message>().now_or_never().is_none() {
                return Ok(link);
            }
        }
    }

    /// One that a run under that agreement may use.
    pub(super) async fn for_run(
        shared: &Arc<Shared>,
        keeper: &Keeper,
        document: &Document,
        member: usize,
    ) -> Result<Self, Refusal> {
        let mut link = Self::to(keeper, &document.terms().members[member]).await?;
        if !link.is_fit(document, now()) {
            let nonce = hadal_crypto::random();
            let challenge = Message::Challenge { agreement: document.digest, nonce };
            let (Message::Proof { evidence, nonce: theirs }, _) = link.ask(&challenge, REPLY_TIME).await? else {
                return Err(Ground::Step.of(link.member));
            };
            link.judge(shared, document, &evidence, link.channel.binding(), &nonce)?;
            let evidence = proof(shared, keeper, link.callers_binding(keeper.worker.public()), theirs).await?;
            link.send(&Message::Proof { evidence, nonce: [0; 32] }, &[]).await?;
        }
        Ok(link)
    }

    /// A host could set its clock back, so that old collateral passed. It cannot do that to the time in an ask, which
    /// the other members check too.
    pub(super) fn is_fit(&self, document: &Document, at: u64) -> bool {
        let is_recent = |then: u64| then + LIFE.as_millis() as u64 + 2 * CLOCK_SLACK >= at;
        document.terms().on != Method::Enclaves
            || self.attested.is_some_and(|(own, then)| own == document.digest && is_recent(then))
    }

    /// For the evidence of the end that connected. With the other's key in it, that one's own quote could be sent back.
    fn callers_binding(&self, caller: PublicIdentity) -> Binding {
        Binding { tls_key: Digest::of(&caller.spki()), ..self.channel.binding() }
    }

    fn judge(
        &mut self,
        shared: &Shared,
        document: &Document,
        evidence: &Evidence,
        binding: Binding,
        nonce: &[u8; 32],
    ) -> Result<(), Refusal> {
        let (policy, at) = (document.terms().enclaves.policy(), now());
        let verdict = shared.settings.verifier.verify(evidence, &policy, binding, nonce, at / 1000);
        verdict.map_err(|refusal| Ground::Unattested(refusal.to_string()).of(self.member))?;
        self.attested = Some((document.digest, at));
        Ok(())
    }

    pub(super) async fn send(&mut self, message: &Message, payload: &[u8]) -> Result<(), Refusal> {
        let sent = timeout(FETCH_TIME, self.channel.send(message, payload)).await;
        sent.ok().and_then(Result::ok).ok_or(Ground::Offline.of(self.member))
    }

    async fn ask(&mut self, message: &Message, patience: Duration) -> Result<(Message, Bytes), Refusal> {
        self.send(message, &[]).await?;
        match timeout(patience, self.channel.receive()).await {
            Ok(Ok((Message::Refused(refusal), _))) => Err(Refusal { by: Some(self.member), ..refusal }),
            Ok(Ok(reply)) => Ok(reply),
            _ => Err(Ground::Offline.of(self.member)),
        }
    }

    pub(super) async fn fetch(&mut self, pin: Digest) -> Result<Bytes, Refusal> {
        Ok(self.ask(&Message::Fetch(pin), FETCH_TIME).await?.1)
    }

    pub(super) fn put_back(self, keeper: &Keeper) {
        let mut idle = held(&keeper.idle);
        idle.retain(|link| link.since.elapsed() < LIFE);
        if idle.len() < MAX_IDLE {
            idle.push(self);
        }
    }

    /// As the end that was connected to. `None` ends the connection.
    async fn serve(mut self, shared: &Arc<Shared>, keeper: &Arc<Keeper>) -> Option<()> {
        loop {
            let (message, _) = timeout(LIFE + REPLY_TIME, self.channel.receive()).await.ok()?.ok()?;
            let (own, member) =
                (Arc::clone(keeper), keeper.member_at(self.worker).filter(|_| shared.allows(&keeper.owner))?);
            let outcome = match message {
                Message::News(notices) => match blocking(move || Ok(exchange_news(&own, member, notices)?)).await {
                    Ok(notices) => self.send(&Message::News(notices), &[]).await,
                    Err(refusal) => Err(refusal),
                },
                Message::Fetch(pin) => {
                    let parcel = blocking(move || Ok(own.vault.parcel(pin))).await.ok()?;
                    self.send(&Message::Part, &parcel.unwrap_or_default()).await
                }
                Message::Challenge { agreement, nonce } => self.meet_challenge(shared, keeper, agreement, nonce).await,
                Message::Ring(run) => return keeper.rings.take((run, self.worker)).await?.send(self.channel).ok(),
                Message::Motion(motion) => match run::follow(shared, keeper, motion, &self).await {
                    Ok(port) => Ok(port.relay(&mut self).await?),
                    Err(refusal) => Err(refusal),
                },
                Message::Join(run) => Ok(keeper.ports.take((run, self.worker)).await?.relay(&mut self).await?),
                _ => {
                    blocking(move || Ok(own.refuse(member, None, Ground::Step.of(member)))).await.ok()?;
                    Err(Ground::Step.of(member))
                }
            };
            if let Err(refusal) = outcome {
                self.send(&Message::Refused(Refusal { by: refusal.by.or(Some(keeper.owner)), ..refusal }), &[])
                    .await
                    .ok()?;
                // Closing with its bytes unread could reset the connection, and lose the reason.
                let _ = timeout(REPLY_TIME, async { while self.channel.receive::<Message>().await.is_ok() {} }).await;
                return None;
            }
        }
    }

    async fn meet_challenge(
        &mut self,
        shared: &Arc<Shared>,
        keeper: &Arc<Keeper>,
        agreement: Digest,
        theirs: [u8; 32],
    ) -> Result<(), Refusal> {
        let met = async {
            let document = keeper
                .documents()
                .into_iter()
                .find(|own| own.digest == agreement)
                .ok_or(Ground::NotAgreed.of(self.member))?;
            let (evidence, nonce) =
                (proof(shared, keeper, self.channel.binding(), theirs).await?, hadal_crypto::random());
            let (Message::Proof { evidence, .. }, _) =
                self.ask(&Message::Proof { evidence, nonce }, REPLY_TIME).await?
            else {
                return Err(Ground::Step.of(self.member));
            };
            self.judge(shared, &document, &evidence, self.callers_binding(self.worker), &nonce)
        };
        let (Err(refusal), keeper, member) = (met.await, Arc::clone(keeper), self.member) else { return Ok(()) };
        blocking(move || Err(keeper.refuse(member, None, refusal))).await
    }
}

/// Returns the notices that the other has not sent. Blocks.
fn exchange_news(
    keeper: &Keeper,
    from: PublicIdentity,
    news: Vec<Statement<Notice>>,
) -> io::Result<Vec<Statement<Notice>>> {
    let known = HashSet::<_>::from_iter(news.iter().map(Statement::digest));
    keeper.hear(from, news)?;
    Ok(keeper.notices().into_iter().filter(|own| !known.contains(&own.digest())).collect())
}

async fn proof(shared: &Arc<Shared>, keeper: &Keeper, binding: Binding, nonce: [u8; 32]) -> Result<Evidence, Refusal> {
    shared
        .evidence(binding.report_data(&nonce))
        .await
        .map_err(|fault| Ground::Unattested(fault.to_string()).of(keeper.owner))
}

/// Serves a worker that has asked for the one that acts for `owner`.
pub(crate) async fn meet(
    shared: Arc<Shared>,
    mut channel: Channel,
    worker: PublicIdentity,
    owner: PublicIdentity,
    id: Digest,
) {
    let keeper = shared.collaborations.find(owner, id).filter(|_| shared.allows(&owner));
    match keeper.and_then(|keeper| Some((keeper.member_at(worker)?, keeper))) {
        Some((member, keeper)) => drop(Link::new(channel, member, worker).serve(&shared, &keeper).await),
        None if timeout(REPLY_TIME, channel.receive::<Message>()).await.is_ok() => {
            let _ = channel.send(&Message::Refused(Ground::Asleep.of(owner)), &[]).await;
        }
        None => {}
    }
}

/// Exchanges notices with every other member's worker, and says which it could not reach.
pub(super) async fn gossip(shared: &Arc<Shared>, keeper: &Arc<Keeper>) -> Vec<Refusal> {
    let mut members = Vec::<Member>::new();
    for member in keeper.documents().iter().flat_map(|document| &document.terms().members) {
        if member.identity != keeper.owner
            && members.iter().all(|own| own.worker != member.worker)
            && shared.allows(&keeper.owner)
        {
            members.push(member.clone());
        }
    }
    let exchange = async |member: Member| {
        let (mut link, own) = (Link::to(keeper, &member).await?, Arc::clone(keeper));
        let news = Message::News(blocking(move || Ok(own.notices())).await?);
        let ((Message::News(notices), _), own) = (link.ask(&news, CONNECT_TIME).await?, Arc::clone(keeper)) else {
            return Err(Ground::Step.of(member.identity));
        };
        link.put_back(keeper);
        blocking(move || Ok(own.hear(member.identity, notices)?)).await
    };
    let exchanges = Vec::from_iter(members.into_iter().map(|member| exchange(member).boxed()));
    join_all(exchanges).await.into_iter().filter_map(Result::err).collect()
}

/// A member may have withdrawn while this worker was down.
pub(crate) async fn gossip_at_start(shared: Arc<Shared>) {
    let keepers = held(&shared.collaborations.keepers).clone();
    for keeper in keepers {
        gossip(&shared, &keeper).await;
    }
}
