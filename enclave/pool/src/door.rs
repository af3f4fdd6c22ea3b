//! Where other members come in. Only a key that an open roster lists is let in, and only to that roster's query.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hadal_crypto::PublicIdentity;
use hadal_protocol::{Acceptor, Channel, Roster, Ticket};
use tokio::runtime::Handle;
use tokio::sync::mpsc;

use crate::duct::{DUCT_WINDOW, Ends, FRAME_BYTES, LINK_WINDOW};
use crate::{Ask, Duct};

pub struct Door {
    pub(crate) acceptor: Arc<Acceptor>,
    /// Links run beside the connections, so that busy queries do not make one look dead.
    pub(crate) connections: Handle,
    open: Mutex<Vec<Expected>>,
}

#[derive(Clone)]
pub(crate) struct Expected {
    pub(crate) roster: Arc<Roster>,
    pub(crate) asks: mpsc::Sender<(Ask, Duct)>,
    pub(crate) sent: Arc<AtomicU64>,
}

impl Door {
    pub fn new(acceptor: Arc<Acceptor>, connections: Handle) -> Self {
        Self { acceptor, connections, open: Mutex::default() }
    }

    /// A roster ends with its query.
    pub(crate) fn open(&self) -> MutexGuard<'_, Vec<Expected>> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|expected| !expected.asks.is_closed());
        open
    }

    pub fn expects(&self, tls_key: &PublicIdentity) -> bool {
        self.open().iter().any(|expected| expected.roster.members.iter().any(|member| member.has(tls_key)))
    }

    /// Serves a link until its query ends.
    pub async fn receive(&self, channel: Channel, tls_key: PublicIdentity, ticket: Ticket) {
        let named = |expected: &Expected| {
            let other = expected.roster.members.iter().position(|member| member.has(&tls_key))?;
            (expected.roster.ticket == ticket).then(|| (expected.clone(), other))
        };
        let Some((Expected { roster, asks, sent }, other)) = self.open().iter().find_map(named) else { return };
        tokio::select! {
            () = asks.closed() => {}
            _ = serve(channel, Ends { own: roster.place, other, sent }, &asks) => {}
        }
    }
}

async fn serve(channel: Channel, ends: Ends, asks: &mpsc::Sender<(Ask, Duct)>) -> Option<()> {
    let mut builder = h2::server::Builder::new();
    builder.initial_window_size(DUCT_WINDOW).initial_connection_window_size(LINK_WINDOW).max_frame_size(FRAME_BYTES);
    // A limit that is reached cancels every partition at once.
    builder.max_pending_accept_reset_streams(1 << 16);
    let mut link = builder.handshake(channel.into_stream()).await.ok()?;
    loop {
        let (request, mut respond) = link.accept().await?.ok()?;
        let ask = Ask::at(request.uri().path())?;
        if let Ok(outgoing) = respond.send_response(http::Response::new(()), false) {
            asks.send((ask, Duct { outgoing, incoming: request.into_body(), ends: ends.clone() })).await.ok()?;
        }
    }
}
