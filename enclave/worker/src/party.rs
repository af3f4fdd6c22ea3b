//! As one of three parties: checking the brief, meeting the other two, and running the stage with them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures::future::{TryFutureExt, try_join};
use hadal_crypto::Digest;
use hadal_enclave_site::SegmentError;
use hadal_machine::Halt;
use hadal_oblivious_site::{Layout, Program};
use hadal_plan::{TableFacts, Traffic, check};
use hadal_protocol::{Channel, Counted, Fault, Line, NamedManifest, SegmentEntry, Visit};
use hadal_shares_site::segment::Parts;
use hadal_shares_site::{Brief, Link, PARTIES, Schedules, Seat, estimate};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot, watch};

use crate::oblivious::{fault, reserve};
use crate::query::{PROTECTIONS, admit};
use crate::server::Shared;
use crate::storage::{Pin, Shelf, Source};
use crate::threads::blocking;

pub(crate) const MEETING_TIME: Duration = Duration::from_secs(12);
/// The time of a round with no more than this says how far apart the parties are.
const LITTLE_BYTES: usize = 1 << 12;

/// A brief that this worker has checked, and is ready to run.
pub(crate) struct Work {
    party: usize,
    digest: Digest,
    program: Program,
    /// In the program's order.
    tables: Vec<Held>,
}

struct Held {
    facts: TableFacts,
    shelf: Shelf,
    segments: Vec<SegmentEntry>,
    _pin: Pin,
}

pub(crate) struct Lines {
    party: usize,
    /// To the previous party, and to the next.
    lines: [Line; 2],
    runtime: Handle,
    output: mpsc::Sender<Vec<u8>>,
    counted: watch::Sender<Counted>,
    started: Instant,
    /// When the last round ended, if it had little to send, and the number and seconds of such rounds.
    little: (Option<Instant>, u32, f64),
}

fn lost(party: usize, side: usize, cause: impl ToString) -> Halt {
    let number = (party + [PARTIES - 1, 1][side]) % PARTIES;
    Halt::Party(number, format!("worker {} has lost it ({})", party + 1, cause.to_string()))
}

impl Lines {
    /// With the channels to the previous party and to the next. They fail once `output` is closed.
    pub(crate) fn new(
        party: usize,
        channels: [Channel; 2],
        output: mpsc::Sender<Vec<u8>>,
        counted: watch::Sender<Counted>,
    ) -> Self {
        let (lines, runtime) = (channels.map(Channel::into_line), Handle::current());
        Self { party, lines, runtime, output, counted, started: Instant::now(), little: (None, 0, 0.0) }
    }
}

impl Link for Lines {
    fn exchange(&mut self, to: [&[u8]; 2], [from_previous, from_next]: [&mut [u8]; 2]) -> Result<(), Halt> {
        let (sent, party, [previous, next]) = (to[0].len() + to[1].len(), self.party, &mut self.lines);
        let is_little = sent + from_previous.len() + from_next.len() <= LITTLE_BYTES;
        let both = try_join(
            previous.exchange(to[0], from_previous).map_err(|error| lost(party, 0, error)),
            next.exchange(to[1], from_next).map_err(|error| lost(party, 1, error)),
        );
        self.runtime.block_on(async {
            tokio::select! {
                biased;
                () = self.output.closed() => Err(Halt::Cancelled),
                outcome = both => outcome,
            }
        })?;
        let (now, (last, count, seconds)) = (Instant::now(), &mut self.little);
        if let Some(last) = std::mem::replace(last, is_little.then_some(now)).filter(|_| is_little) {
            (*count, *seconds) = (*count + 1, *seconds + (now - last).as_secs_f64());
        }
        let (round, seconds) = ((*count > 0).then(|| *seconds / f64::from(*count)), (now - self.started).as_secs_f64());
        self.counted.send_modify(|own| {
            *own = Counted { traffic: own.traffic + Traffic { bytes: sent as u64, rounds: 1 }, seconds, round }
        });
        Ok(())
    }
}

impl Work {
    pub(crate) fn of(own: &Shelf, manifests: &[NamedManifest], party: usize, bytes: &[u8]) -> Result<Self, Fault> {
        let brief = serde_json::from_slice::<Brief>(bytes).ok().filter(|brief| brief.version == Brief::VERSION);
        let brief =
            brief.filter(|brief| party < PARTIES && brief.outlines.len() == manifests.len()).ok_or_else(|| {
                Fault::Refused(format!(
                    "it runs Hadal {}. Use one version on this computer and all three workers",
                    Brief::VERSION
                ))
            })?;
        let mut held = Vec::new();
        for (named, outline) in manifests.iter().zip(&brief.outlines) {
            let (manifest, shelf, pin) = admit(own, named)?;
            let facts = manifest.facts(
                named.manifest.digest(),
                named.name.clone(),
                named.site.clone(),
                outline.policy.clone(),
                None,
            );
            held.push(Held { facts: outline.describing(facts), shelf, segments: manifest.segments, _pin: pin });
        }
        let checked = check(brief.plan, held.iter().map(|table| table.facts.clone()).collect(), PROTECTIONS)
            .map_err(Fault::refused)?;
        let Some(stage) = checked.only_stage(hadal_plan::Protection::Shares) else {
            return Err(Fault::refused("a worker runs one stage at a time"));
        };
        let (program, mut tables) = (Program::decode(&stage.body).map_err(Fault::refused)?, Vec::new());
        for declared in &program.tables {
            let at = held.iter().position(|table| table.facts.name == declared.name);
            let table =
                held.swap_remove(at.ok_or_else(|| Fault::refused("the plan reads a table that it was not given"))?);
            for (entry, shape) in table.segments.iter().zip(&table.facts.stored.shapes) {
                let layout = Layout::of(&declared.shapes, shape, table.facts.policy.row_tier.is_some());
                let bytes = Parts::of(&layout, &table.context(entry)).bytes as u64;
                // So that a missing part fails the query before the others have begun.
                if table.read(entry, bytes - 1, 2)?.len() != 1 {
                    return Err(SegmentError::Inauthentic.of(&table.facts.name));
                }
            }
            tables.push(table);
        }
        Ok(Self { party, digest: Digest::of(bytes), program, tables })
    }

    pub(crate) async fn run(
        self,
        shared: Arc<Shared>,
        (previous, next): (oneshot::Receiver<Channel>, Visit),
        constants: Bytes,
        output: mpsc::Sender<Vec<u8>>,
        counted: watch::Sender<Counted>,
    ) -> Result<(), Fault> {
        let party = self.party;
        let previous = async {
            tokio::time::timeout(MEETING_TIME, previous)
                .await
                .ok()
                .and_then(Result::ok)
                .ok_or_else(|| lost(party, 0, "it did not come"))
        };
        let next = crate::detour::visit(&shared, &next).map_err(|error| lost(party, 1, error));
        let channels = try_join(previous, next).await.map_err(|halt| fault(halt.into()))?;
        let link = Lines::new(party, channels.into(), output.clone(), counted);
        blocking(move || {
            let (facts, schedules) =
                (Vec::from_iter(self.tables.iter().map(|table| &table.facts)), Schedules::default());
            // Nothing can spill, so the largest step must fit with room to work in.
            let widest = estimate(&self.program, &facts, &schedules).map_err(fault)?.widest;
            let _memory =
                Some(reserve(&shared, widest)?).filter(|memory| memory.size() >= 2 * widest).ok_or(Fault::Memory)?;
            let contexts: Vec<_> = self
                .tables
                .iter()
                .map(|table| table.segments.iter().map(|entry| table.context(entry)).collect())
                .collect();
            let stored = |table: usize, segment: usize, bytes: std::ops::Range<usize>| {
                let table = &self.tables[table];
                table.read(&table.segments[segment], bytes.start as u64, bytes.len() as u64).map_err(
                    |fault| match fault {
                        Fault::Storage(cause) => Halt::Storage(cause),
                        _ => Halt::Damaged(table.facts.name.clone()),
                    },
                )
            };
            let seat = Seat {
                number: party,
                link: Box::new(link),
                work: self.digest,
                constants: &constants,
                contexts: &contexts,
                stored: &stored,
                schedules: &schedules,
            };
            let mut send = |block| output.blocking_send(block).map_err(|_| Halt::Cancelled);
            hadal_shares_site::run(&self.program, &facts, seat, &mut send).map_err(fault)
        })
        .await
    }
}

impl Held {
    fn context(&self, entry: &SegmentEntry) -> Vec<u8> {
        SegmentEntry::context(self.facts.id, entry.id, entry.place)
    }

    fn read(&self, entry: &SegmentEntry, offset: u64, length: u64) -> Result<Vec<u8>, Fault> {
        self.shelf.read(self.facts.id, entry.id, (offset, length), Source::Any).map_err(|fault| match fault {
            Fault::Segment { state, .. } => Fault::Segment { table: self.facts.name.clone(), state },
            other => other,
        })
    }
}
