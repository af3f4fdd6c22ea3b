//! A run's end of one link: it carries the run's messages to and from one other member.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::{SinkExt, StreamExt};
use hadal_agreement::{Approved, Ground, Message, Refusal};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::link::Link;

const HEARTBEAT: Duration = Duration::from_secs(2);
/// A block or an envelope may take a while on a slow link, and nothing else comes meanwhile.
const SILENCE: Duration = Duration::from_secs(60);

pub(super) type Frame = (Message, Bytes);
pub(super) type Outbox = mpsc::UnboundedSender<Frame>;
/// What has come from a member, or why no more will.
pub(super) type Heard = (usize, Result<Frame, Refusal>);

pub(super) struct Port {
    approved: Arc<Approved>,
    member: usize,
    outgoing: mpsc::UnboundedReceiver<Frame>,
    inbox: mpsc::Sender<Heard>,
}

impl Port {
    pub(super) fn new(approved: Arc<Approved>, member: usize, inbox: mpsc::Sender<Heard>) -> (Self, Outbox) {
        let (outbox, outgoing) = mpsc::unbounded_channel();
        (Self { approved, member, outgoing, inbox }, outbox)
    }

    pub(super) fn member(&self) -> usize {
        self.member
    }

    pub(super) async fn fail(self, refusal: Refusal) {
        let _ = self.inbox.send((self.member, Err(refusal))).await;
    }

    /// Carries the run's messages until both ends are done. With `None` the link is of no more use.
    pub(super) async fn relay(mut self, link: &mut Link) -> Option<()> {
        let (Approved { document, at, .. }, member) = (&*self.approved, link.member);
        if !link.is_fit(document, *at) {
            self.fail(Ground::Unattested("it has given no evidence".to_owned()).of(member)).await;
            return None;
        }
        let (mut sink, mut frames) = link.channel.halves();
        let sending = async {
            loop {
                let next =
                    timeout(HEARTBEAT, self.outgoing.recv()).await.unwrap_or(Some((Message::Working, Bytes::new())));
                let is_last = next.is_none();
                timeout(SILENCE, sink.send(next.unwrap_or((Message::End, Bytes::new())))).await.ok()?.ok()?;
                if is_last {
                    return Some(());
                }
            }
        };
        let receiving = async {
            loop {
                let frame = timeout(SILENCE, frames.next()).await.ok().flatten().and_then(Result::ok);
                let end = match &frame {
                    Some((Message::End, _)) => Some(Some(())),
                    Some((Message::Refused(_), _)) | None => Some(None),
                    _ => None,
                };
                // The run may be over, and the other end must still be heard out.
                let _ = self.inbox.send((self.member, frame.ok_or(Ground::Offline.of(member)))).await;
                if let Some(end) = end {
                    return end;
                }
            }
        };
        let (mut sending, mut receiving) = (std::pin::pin!(sending), std::pin::pin!(receiving));
        tokio::select! {
            heard = &mut receiving => heard.and(if heard.is_some() { sending.await } else { None }),
            sent = &mut sending => receiving.await.and(sent),
        }
    }
}
