//! One exchange between two members: a stream of HTTP/2, so that a slow reader holds up no other on its link.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use h2::{RecvStream, SendStream};
use hadal_protocol::Fault;
use http::{HeaderMap, HeaderValue};

/// A reply is whole only if this trailer says so.
const OUTCOME: &str = "outcome";
/// What may be on its way in one duct, and in all of a link's.
pub(crate) const DUCT_WINDOW: u32 = 1 << 20;
pub(crate) const LINK_WINDOW: u32 = u32::MAX >> 1;
pub(crate) const FRAME_BYTES: u32 = 1 << 18;

#[derive(Clone, Copy)]
pub enum Ask {
    /// One partition of the member's task in a stage.
    Rows { stage: usize, partition: usize },
    /// A step of the oblivious machine.
    Job,
}

/// The two members, by their places, and the count of what this one has sent.
#[derive(Clone)]
pub(crate) struct Ends {
    pub(crate) own: usize,
    pub(crate) other: usize,
    pub(crate) sent: Arc<AtomicU64>,
}

pub struct Duct {
    pub(crate) outgoing: SendStream<Bytes>,
    pub(crate) incoming: RecvStream,
    pub(crate) ends: Ends,
}

impl Ask {
    pub(crate) fn uri(self) -> String {
        match self {
            Self::Rows { stage, partition } => format!("https://member/{stage}/{partition}"),
            Self::Job => "https://member/job".to_owned(),
        }
    }

    /// Reads the path of a member's request.
    pub fn at(path: &str) -> Option<Self> {
        match path.strip_prefix('/')?.split_once('/') {
            Some((stage, partition)) => {
                Some(Self::Rows { stage: stage.parse().ok()?, partition: partition.parse().ok()? })
            }
            None => (path == "/job").then_some(Self::Job),
        }
    }
}

impl Ends {
    pub(crate) fn lost(&self, cause: impl ToString) -> Fault {
        Fault::Link { from: self.own, to: self.other, cause: cause.to_string() }
    }
}

impl Duct {
    pub async fn send(&mut self, bytes: Bytes) -> Result<(), Fault> {
        self.outgoing.reserve_capacity(1);
        while self.outgoing.capacity() == 0 {
            let room = poll_fn(|cx| self.outgoing.poll_capacity(cx)).await;
            room.ok_or_else(|| self.ends.lost("it broke off"))?.map_err(|error| self.ends.lost(error))?;
        }
        self.ends.sent.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        self.outgoing.send_data(bytes, false).map_err(|error| self.ends.lost(error))
    }

    /// The next bytes, or `None` once the other end has finished, well or badly.
    pub async fn receive(&mut self) -> Result<Option<Bytes>, Fault> {
        let Some(bytes) = self.incoming.data().await.transpose().map_err(|error| self.ends.lost(error))? else {
            return Ok(None);
        };
        self.incoming.flow_control().release_capacity(bytes.len()).map_err(|error| self.ends.lost(error))?;
        Ok(Some(bytes))
    }

    /// As the one that asked: there is no more to send.
    pub fn finish(&mut self) -> Result<(), Fault> {
        self.outgoing.send_data(Bytes::new(), true).map_err(|error| self.ends.lost(error))
    }

    /// As the one that asked, after the last bytes.
    pub async fn outcome(&mut self) -> Result<(), Fault> {
        let trailers = self.incoming.trailers().await.map_err(|error| self.ends.lost(error))?;
        let outcome = trailers.and_then(|all| serde_json::from_slice(&hex::decode(all.get(OUTCOME)?).ok()?).ok());
        outcome.unwrap_or_else(|| Err(self.ends.lost("it broke off")))
    }

    /// As the one that was asked. It hears the other out first, or that would see a reset in place of the reason.
    pub async fn end(mut self, outcome: Result<(), Fault>) {
        while let Ok(Some(_)) = self.receive().await {}
        let value = serde_json::to_vec(&outcome).ok().and_then(|json| HeaderValue::try_from(hex::encode(json)).ok());
        let mut trailers = HeaderMap::new();
        trailers.extend(value.map(|value| (http::HeaderName::from_static(OUTCOME), value)));
        let _ = self.outgoing.send_trailers(trailers);
    }

    /// Ends when the other no longer wants the reply.
    pub(crate) async fn abandoned(&mut self) {
        let _ = poll_fn(|cx| self.outgoing.poll_reset(cx)).await;
    }
}
