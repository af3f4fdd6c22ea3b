//! A member's links to the others. Each is made when it is first needed, and ends with the query.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use futures::future::{BoxFuture, FutureExt, Shared};
use h2::client::SendRequest;
use hadal_protocol::{Acceptor, ChannelError, Fault, Request, Roster};
use tokio::runtime::Handle;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use crate::duct::{DUCT_WINDOW, Ends, FRAME_BYTES, LINK_WINDOW};
use crate::{Ask, Door, Duct};

/// A member that answers no ping for this long is lost.
const SILENCE: Duration = Duration::from_secs(10);
const PING_INTERVAL: Duration = Duration::from_secs(2);

pub struct Links {
    pub(crate) roster: Arc<Roster>,
    pub(crate) sent: Arc<AtomicU64>,
    acceptor: Arc<Acceptor>,
    connections: Handle,
    made: Vec<OnceLock<Dialling>>,
}

/// Whoever waits for it can finish it. The stream that began it may not be polled again for a long time.
type Dialling = Shared<BoxFuture<'static, Result<Arc<Link>, String>>>;

struct Link {
    requests: SendRequest<Bytes>,
    driver: AbortOnDropHandle<()>,
}

impl Links {
    pub(crate) fn new(door: &Door, roster: Arc<Roster>) -> Self {
        let (acceptor, connections) = (Arc::clone(&door.acceptor), door.connections.clone());
        let made = roster.members.iter().map(|_| OnceLock::new()).collect();
        Self { roster, sent: Arc::default(), acceptor, connections, made }
    }

    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    pub async fn ask(&self, member: usize, ask: Ask) -> Result<Duct, Fault> {
        let ends = Ends { own: self.roster.place, other: member, sent: Arc::clone(&self.sent) };
        let dial = || {
            let dialling = dial(Arc::clone(&self.acceptor), Arc::clone(&self.roster), member);
            let dialled = AbortOnDropHandle::new(self.connections.spawn(async { timeout(SILENCE, dialling).await }));
            let link = dialled.map(|outcome| match outcome {
                Ok(Ok(link)) => link.map(Arc::new),
                _ => Err(format!("no answer in {} seconds", SILENCE.as_secs())),
            });
            link.boxed().shared()
        };
        let link = self.made[member].get_or_init(dial).clone().await.map_err(|cause| ends.lost(cause))?;
        let request = http::Request::post(ask.uri()).body(()).map_err(|error| ends.lost(error))?;
        let open = async {
            let mut requests = link.requests.clone().ready().await?;
            let (response, outgoing) = requests.send_request(request, matches!(ask, Ask::Rows { .. }))?;
            Ok::<_, h2::Error>((outgoing, response.await?.into_body()))
        };
        match open.await {
            Ok((outgoing, incoming)) => Ok(Duct { outgoing, incoming, ends }),
            Err(_) if link.driver.is_finished() => Err(ends.lost("it closed, or fell silent")),
            Err(error) => Err(ends.lost(error)),
        }
    }
}

async fn dial(acceptor: Arc<Acceptor>, roster: Arc<Roster>, member: usize) -> Result<Link, String> {
    let mut channel = acceptor.link(&roster.members[member]).await.map_err(|error| match error {
        ChannelError::Fingerprint => "the worker there is not the one that was verified".to_owned(),
        ChannelError::NotAllowed => "it has given up the query".to_owned(),
        other => other.to_string(),
    })?;
    channel.send(&Request::Visit { ticket: roster.ticket }, &[]).await.map_err(|error| error.to_string())?;
    let mut builder = h2::client::Builder::new();
    builder.initial_window_size(DUCT_WINDOW).initial_connection_window_size(LINK_WINDOW).max_frame_size(FRAME_BYTES);
    builder.max_concurrent_reset_streams(1 << 16);
    let (requests, mut link) = builder.handshake(channel.into_stream()).await.map_err(|error| error.to_string())?;
    let mut pings = link.ping_pong().ok_or("it cannot be pinged")?;
    let driver = tokio::spawn(async move {
        let is_alive = async {
            loop {
                sleep(PING_INTERVAL).await;
                let Ok(Ok(_)) = timeout(SILENCE, pings.ping(h2::Ping::opaque())).await else { return };
            }
        };
        tokio::select! {
            _ = link => {}
            () = is_alive => {}
        }
    });
    Ok(Link { requests, driver: AbortOnDropHandle::new(driver) })
}
