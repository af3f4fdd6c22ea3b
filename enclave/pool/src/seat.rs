//! A worker's place in one query of a pool: what its query holds, and what its connection to the workspace holds.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};

use hadal_crypto::Digest;
use hadal_protocol::{Fault, Grain, Handled, RELEASE, Roster};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use crate::door::Expected;
use crate::{Ask, Door, Duct, Links};

const MAX_MEMBERS: usize = 256;
/// A plan has exchanges only if it has more than one.
const PARTITIONS: std::ops::RangeInclusive<usize> = 2..=1024;
const WAITING_ASKS: usize = 1 << 10;

pub struct Seat {
    pub links: Arc<Links>,
    pub asks: mpsc::Receiver<(Ask, Duct)>,
    pub(crate) partitions: usize,
    pub least_rows: usize,
    ready: Option<oneshot::Sender<Option<Digest>>>,
    cue: Cue,
    handled: Arc<Mutex<Handled>>,
}

pub struct Cues {
    /// It is dropped unsent if the query fails first.
    pub ready: oneshot::Receiver<Option<Digest>>,
    cue: Cue,
    links: Arc<Links>,
    handled: Arc<Mutex<Handled>>,
}

#[derive(Clone, Default)]
struct Cue {
    together: CancellationToken,
    alone: CancellationToken,
}

impl Cue {
    async fn given(self) -> bool {
        self.alone.run_until_cancelled(self.together.cancelled()).await.is_some()
    }
}

impl Seat {
    /// This worker's `own` grain holds if it leads.
    pub fn take(door: &Door, roster: Roster, own: Grain) -> Result<(Self, Cues), Fault> {
        let count = roster.members.len();
        if roster.place >= count || count > MAX_MEMBERS || (roster.place == 0) != roster.grain.is_none() {
            return Err(Fault::Refused(format!("the roster is malformed, or has more than {MAX_MEMBERS} workers")));
        }
        let Grain { partitions, least_rows } = roster.grain.unwrap_or(own);
        let (links, (sender, asks)) = (Arc::new(Links::new(door, Arc::new(roster))), mpsc::channel(WAITING_ASKS));
        door.open().push(Expected { roster: Arc::clone(&links.roster), asks: sender, sent: Arc::clone(&links.sent) });
        let ((ready, is_ready), cue, handled) = (oneshot::channel(), Cue::default(), Arc::<Mutex<Handled>>::default());
        let cues = Cues { ready: is_ready, cue: cue.clone(), links: Arc::clone(&links), handled: Arc::clone(&handled) };
        let partitions = partitions.clamp(*PARTITIONS.start(), *PARTITIONS.end());
        Ok((Self { links, asks, partitions, least_rows, ready: Some(ready), cue, handled }, cues))
    }

    pub fn leads(&self) -> bool {
        self.links.roster.place == 0
    }

    pub fn is_alone(&self) -> bool {
        self.links.roster.members.len() == 1
    }

    /// Says how this worker would divide the query, if at all. The workspace holds that to the others' word.
    pub fn offer(&mut self, outline: Option<&str>) {
        // Another build may hash rows to other partitions.
        let digest = |outline| Digest::of(format!("{RELEASE} {} {outline}", std::env::consts::ARCH).as_bytes());
        let _ = self.ready.take().map(|ready| ready.send(outline.map(digest)));
    }

    /// For the lead, whether the others take part. For a helper it comes when its work is over.
    pub fn cue(&self) -> impl Future<Output = bool> + Send + use<> {
        self.cue.clone().given()
    }

    pub fn count(&self, rows: usize, read: usize) {
        let mut handled = self.handled.lock().unwrap_or_else(PoisonError::into_inner);
        (handled.rows, handled.read) = (handled.rows + rows as u64, handled.read + read as u64);
    }
}

impl Cues {
    pub fn give(&self, together: bool) {
        if together { &self.cue.together } else { &self.cue.alone }.cancel();
    }

    pub fn handled(&self) -> Handled {
        let handled = *self.handled.lock().unwrap_or_else(PoisonError::into_inner);
        Handled { sent: self.links.sent.load(Ordering::Relaxed), ..handled }
    }
}
