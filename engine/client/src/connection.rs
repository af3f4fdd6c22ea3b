//! A connection goes from reached to attested, and only one whose evidence has been judged has anything to say.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use hadal_attest::{Attested, Binding, Claims, Evidence, Refusal, SitePolicy, Verifier};
use hadal_crypto::{Identity, Sealed};
use hadal_protocol::{Channel, ChannelError, Counted, Fault, Greeting, LEVEL, Release, Reply, Request, WorkerUrl};
use hadal_workspace::now_ms;
use tokio::time::timeout;

use crate::SiteError;

/// Of one that is held whole.
const MAX_ANSWER_BYTES: usize = 2 << 30;
const CONNECT_TIME: Duration = Duration::from_secs(10);
/// A worker that is busy with a query says so every two seconds.
const SILENCE: Duration = Duration::from_secs(60);
/// After this a connection is not used for another request, so that evidence is never old.
const ATTESTATION_LIFE: Duration = Duration::from_secs(10 * 60);
/// A party says how far it has come twice a second.
const PARTY_SILENCE: Duration = Duration::from_secs(10);
const QUOTED_CHARS: usize = 300;
const PING_TIME: Duration = Duration::from_secs(3);

/// The worker has proved its pinned identity, and nothing else.
pub(crate) struct Reached(Channel);

pub(crate) struct Connection {
    channel: Channel,
    /// `None` at an ordinary server.
    attested: Option<Attested>,
    /// Which of its site's workers it is, and what to call that.
    pub(crate) party: usize,
    pub(crate) label: String,
    pub(crate) url: WorkerUrl,
    pub(crate) policy: SitePolicy,
    pub(crate) witness: Arc<Witness>,
    since: Instant,
}

/// What a site proved on one connection, for a receipt.
pub struct Witness {
    pub at: u64,
    pub evidence: Evidence,
    pub claims: Option<Claims>,
    pub report_data: [u8; 64],
}

async fn patiently<T>(work: impl Future<Output = Result<T, ChannelError>>) -> Result<T, SiteError> {
    Ok(timeout(SILENCE, work)
        .await
        .map_err(|_| SiteError::Lost(format!("nothing for {} seconds", SILENCE.as_secs())))??)
}

async fn reply(channel: &mut Channel) -> Result<(Reply, Bytes), SiteError> {
    loop {
        match patiently(channel.receive()).await? {
            (Reply::Working, _) => {}
            (Reply::Fault(Fault::Refused(reason)), _) if channel.greeting().level < LEVEL => {
                return Err(SiteError::OlderRefusal(reason));
            }
            (Reply::Fault(fault), _) => return Err(fault.into()),
            reply => return Ok(reply),
        }
    }
}

impl Reached {
    pub(crate) async fn open(url: &WorkerUrl, identity: &Identity) -> Result<Self, SiteError> {
        let unreachable = |cause| SiteError::Unreachable { address: url.address.clone(), cause };
        match timeout(CONNECT_TIME, hadal_protocol::connect(url, identity)).await {
            Ok(Ok(channel)) => Ok(Self(channel)),
            Ok(Err(ChannelError::Io(cause))) => Err(unreachable(cause)),
            Ok(Err(other)) => Err(other.into()),
            Err(_) => Err(unreachable(io::ErrorKind::TimedOut.into())),
        }
    }

    pub(crate) fn greeting(&self) -> &Greeting {
        self.0.greeting()
    }

    /// A letter is sealed for a workspace, so its worker need prove no more than its identity.
    pub(crate) async fn post(mut self, letter: &Sealed) -> Result<(), SiteError> {
        patiently(self.0.send(&Request::Post, &letter.0)).await?;
        match patiently(self.0.receive()).await? {
            (Reply::Done, _) => Ok(()),
            (Reply::Fault(fault), _) => {
                Err(SiteError::Unposted(fault.to_string().chars().take(QUOTED_CHARS).collect()))
            }
            _ => Err(SiteError::Nonsense),
        }
    }

    pub(crate) async fn attest(
        mut self,
        verifier: &Verifier,
        url: WorkerUrl,
        policy: SitePolicy,
        (party, label): (usize, String),
    ) -> Result<Connection, SiteError> {
        let nonce = hadal_crypto::random();
        patiently(self.0.send(&Request::Attest { nonce }, &[])).await?;
        // Until its evidence holds, the worker's words are its host's: they are quoted, and it gets one answer.
        let evidence = match patiently(self.0.receive()).await? {
            (Reply::Evidence(evidence), _) => evidence,
            (Reply::Fault(fault), _) => {
                return Err(SiteError::NoEvidence(fault.to_string().chars().take(QUOTED_CHARS).collect()));
            }
            _ => return Err(SiteError::Nonsense),
        };
        let attested = match verifier.verify(&evidence, &policy, self.0.binding(), &nonce, now_ms() / 1000) {
            // A site that is pinned to an enclave must prove to be it, whatever is asked of it.
            Err(Refusal::NoEnclave) if policy.measurements.is_empty() => None,
            verdict => Some(verdict?),
        };
        let (claims, report_data) =
            (attested.as_ref().map(|attested| attested.claims().clone()), self.0.binding().report_data(&nonce));
        let witness = Arc::new(Witness { at: now_ms(), evidence, claims, report_data });
        Ok(Connection { channel: self.0, attested, party, label, url, policy, witness, since: Instant::now() })
    }
}

impl Connection {
    pub(crate) async fn is_usable(&mut self) -> bool {
        self.since.elapsed() < ATTESTATION_LIFE
            && matches!(timeout(PING_TIME, self.request(&Request::Ping)).await, Ok(Ok(())))
    }

    pub(crate) async fn send(&mut self, request: &Request, payload: &[u8]) -> Result<(), SiteError> {
        if request.level() > self.greeting().level {
            return Err(ChannelError::Older.into());
        }
        patiently(self.channel.send(request, payload)).await
    }

    pub(crate) fn greeting(&self) -> &Greeting {
        self.channel.greeting()
    }

    pub(crate) async fn release_keys(&mut self, keys: Release<'_>) -> Result<(), SiteError> {
        patiently(self.channel.release_keys(self.attested.as_ref().ok_or(Refusal::NoEnclave)?, keys)).await
    }

    /// Waits for other work, and keeps the worker from taking this connection for abandoned.
    pub(crate) async fn meanwhile<T>(&mut self, work: impl Future<Output = T>) -> T {
        let mut work = std::pin::pin!(work);
        loop {
            if let Ok(outcome) = timeout(SILENCE, &mut work).await {
                return outcome;
            }
            // A failure shows at the next request.
            let _ = self.request(&Request::Ping).await;
        }
    }

    pub(crate) fn binding(&self) -> Binding {
        self.channel.binding()
    }

    pub(crate) fn claims(&self) -> Result<&Claims, SiteError> {
        Ok(self.attested.as_ref().ok_or(Refusal::NoEnclave)?.claims())
    }

    /// The next piece of the answer, or `None` at its end.
    pub(crate) async fn piece(&mut self) -> Result<Option<Bytes>, SiteError> {
        match reply(&mut self.channel).await? {
            (Reply::Piece, piece) => Ok(Some(piece)),
            (Reply::Done, _) => Ok(None),
            _ => Err(SiteError::Nonsense),
        }
    }

    /// The next reply of a party, or of a pool's worker that has a query. Neither is ever quiet for long.
    pub(crate) async fn prompt_reply(&mut self) -> Result<(Reply, Bytes), SiteError> {
        let silent = |_| SiteError::Lost(format!("nothing for {} seconds", PARTY_SILENCE.as_secs()));
        loop {
            match timeout(PARTY_SILENCE, self.channel.receive()).await.map_err(silent)?? {
                (Reply::Working, _) => {}
                (Reply::Fault(fault), _) => return Err(fault.into()),
                reply => return Ok(reply),
            }
        }
    }

    /// The next piece from a party.
    pub(crate) async fn party_piece(&mut self, mut counted: impl FnMut(Counted)) -> Result<Option<Bytes>, SiteError> {
        loop {
            match self.prompt_reply().await? {
                (Reply::Counted(so_far), _) => counted(so_far),
                (Reply::Piece, piece) => return Ok(Some(piece)),
                (Reply::Done, _) => return Ok(None),
                _ => return Err(SiteError::Nonsense),
            }
        }
    }

    /// One request, and all of its answer.
    pub(crate) async fn ask(&mut self, request: &Request) -> Result<Vec<u8>, SiteError> {
        self.ask_with(request, &[]).await
    }

    pub(crate) async fn ask_with(&mut self, request: &Request, payload: &[u8]) -> Result<Vec<u8>, SiteError> {
        self.send(request, payload).await?;
        let mut answer = Vec::new();
        while let Some(piece) = self.piece().await? {
            answer.extend_from_slice(&piece);
            if answer.len() > MAX_ANSWER_BYTES {
                return Err(SiteError::Nonsense);
            }
        }
        Ok(answer)
    }

    pub(crate) async fn done(&mut self) -> Result<(), SiteError> {
        self.piece().await?.map_or(Ok(()), |_| Err(SiteError::Nonsense))
    }

    pub(crate) async fn request(&mut self, request: &Request) -> Result<(), SiteError> {
        self.send(request, &[]).await?;
        self.done().await
    }
}
