//! Runs an oblivious stage on the enclave's machine, over this worker's segments, scratch folder and memory.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, BinaryArray, RecordBatch};
use datafusion::execution::memory_pool::{MemoryConsumer, MemoryReservation};
use hadal_crypto::{SealedFile, SeriesOpener};
use hadal_enclave_site::{ReleasedTable, SegmentError};
use hadal_machine::{Address, Blocks, EnclaveMachine, Halt, Host, Path, Scratch, Settings};
use hadal_oblivious_site::{AnswerBlock, Failed, Layout, Plane, Program, estimate};
use hadal_plan::{CheckedPlan, Stage};
use hadal_pool::Seat;
use hadal_protocol::{BatchEncoder, Fault, SegmentEntry};
use hadal_runtime::Panicked;
use object_store::{ObjectStore, ObjectStoreExt};
use tokio::runtime::Handle;
use tokio::sync::mpsc::Sender;

use crate::help::{self, Others};
use crate::server::Shared;

const LEAST_MEMORY: usize = 8 << 20;
/// Columns that are alive together seldom take more than this many times the widest step.
const STEPS_ALIVE: usize = 8;

pub(crate) struct Segment {
    /// That of its table in the program, and its own in the table.
    place: [usize; 2],
    table: String,
    store: Arc<dyn ObjectStore>,
    path: object_store::path::Path,
    opener: SeriesOpener,
    runtime: Handle,
}

struct StoredPlane(Arc<Segment>, Plane);

/// One block, as the lead has named it.
struct Named(Arc<Segment>, usize, Range<usize>);

struct Spill(SealedFile);

struct Surroundings {
    scratch: PathBuf,
    output: Sender<Vec<u8>>,
}

fn storage(error: impl ToString) -> Halt {
    Halt::Storage(error.to_string())
}

impl Segment {
    fn open(&self, number: usize, bytes: Range<usize>) -> Result<Vec<u8>, Halt> {
        let sealed = self.runtime.block_on(self.store.get_range(&self.path, bytes.start as u64..bytes.end as u64));
        self.opener.open_at(number, sealed.map_err(storage)?.into()).map_err(|_| Halt::Damaged(self.table.clone()))
    }
}

impl Blocks for StoredPlane {
    fn fetch(&self, block: usize) -> Result<Vec<u8>, Halt> {
        let (number, bytes) = self.1.block(block);
        self.0.open(number, bytes)
    }

    fn address(&self, block: usize) -> Option<Address> {
        let ([table, segment], (number, bytes)) = (self.0.place, self.1.block(block));
        Some([table, segment, number, bytes.start, bytes.end].map(|part| part as u64))
    }
}

impl Blocks for Named {
    fn fetch(&self, _: usize) -> Result<Vec<u8>, Halt> {
        self.0.open(self.1, self.2.clone())
    }
}

pub(crate) fn block_at(stored: &[Vec<Arc<Segment>>], address: Address) -> Option<Arc<dyn Blocks>> {
    let [table, segment, number, start, end] = address.map(|part| part as usize);
    Some(Arc::new(Named(Arc::clone(stored.get(table)?.get(segment)?), number, start..end)))
}

impl Blocks for Spill {
    fn fetch(&self, number: usize) -> Result<Vec<u8>, Halt> {
        self.0.chunk(number).map_err(storage)
    }
}

impl Scratch for Spill {
    fn append(&self, block: Vec<u8>) -> Result<usize, Halt> {
        self.0.append(block).map_err(storage)
    }
}

impl Host for Surroundings {
    fn random(&self) -> u64 {
        u64::from_le_bytes(hadal_crypto::random())
    }

    fn randoms(&self, count: usize) -> Vec<u64> {
        let mut words = vec![[0; 8]; count];
        hadal_crypto::fill(words.as_flattened_mut());
        words.into_iter().map(u64::from_le_bytes).collect()
    }

    fn scratch(&self) -> Result<Arc<dyn Scratch>, Halt> {
        Ok(Arc::new(Spill(SealedFile::create_in(&self.scratch).map_err(storage)?)))
    }

    fn is_cancelled(&self) -> bool {
        self.output.is_closed()
    }
}

pub(crate) fn fault(failure: Failed) -> Fault {
    match failure {
        Failed::Halted(Halt::Damaged(table)) => SegmentError::Inauthentic.of(&table),
        Failed::Halted(Halt::Storage(cause)) => Fault::Storage(cause),
        Failed::Halted(Halt::Memory) => Fault::Memory,
        Failed::Halted(Halt::Party(number, reason)) => Fault::Party { number, reason },
        Failed::TooLarge => Fault::Query(format!("{failure}. Narrow the query, or declare a bound for its join")),
        other => Fault::refused(other),
    }
}

async fn segments(
    number: usize,
    table: &ReleasedTable,
    declared: &hadal_oblivious_site::Table,
) -> Result<Vec<Arc<Segment>>, Fault> {
    let (facts, mut all) = (&table.facts, Vec::new());
    for (entry, key) in table.manifest.segments.iter().zip(&table.keys.segments) {
        let shape = entry.shape.as_ref().ok_or_else(|| Fault::refused("a segment has no shape"))?;
        let (layout, path) =
            (Layout::of(&declared.shapes, shape, facts.policy.row_tier.is_some()), entry.id.file_name().into());
        if table.store.head(&path).await.map_err(|error| SegmentError::from(error).of(&facts.name))?.size
            != layout.bytes as u64
        {
            return Err(SegmentError::Inauthentic.of(&facts.name));
        }
        let opener = key.open_blocks(&layout.context(&SegmentEntry::context(facts.id, entry.id, entry.place)));
        let (table, store) = (facts.name.clone(), Arc::clone(&table.store));
        all.push(Arc::new(Segment {
            place: [number, all.len()],
            table,
            store,
            path,
            opener,
            runtime: Handle::current(),
        }));
    }
    Ok(all)
}

/// As much as the run could use, or as other queries have left. With less it spills.
pub(crate) fn reserve(shared: &Shared, widest_step: usize) -> Result<MemoryReservation, Fault> {
    let reservation = MemoryConsumer::new("oblivious").register(&shared.environment.memory_pool);
    let wanted = widest_step.saturating_mul(STEPS_ALIVE).max(4 * LEAST_MEMORY).min(shared.settings.memory_limit);
    let mut sizes = std::iter::successors(Some(wanted), |size| Some(size / 2)).take_while(|size| *size >= LEAST_MEMORY);
    if sizes.any(|size| reservation.try_grow(size).is_ok()) { Ok(reservation) } else { Err(Fault::Memory) }
}

/// What a run, or a job for another's, makes its machine from.
#[derive(Clone)]
pub(crate) struct Workshop {
    pub(crate) shared: Arc<Shared>,
    /// The bytes of the program's widest step.
    widest: usize,
    isolated_cache: Option<usize>,
    pub(crate) output: Sender<Vec<u8>>,
}

impl Workshop {
    pub(crate) fn new(shared: Arc<Shared>, widest: usize, output: Sender<Vec<u8>>) -> Self {
        Self { shared, widest, isolated_cache: None, output }
    }

    pub(crate) fn machine(&self) -> Result<(EnclaveMachine, MemoryReservation), Fault> {
        let (Self { shared, isolated_cache, .. }, memory) = (self, reserve(&self.shared, self.widest)?);
        let settings = Settings {
            path: Path::fastest(),
            threads: shared.settings.threads,
            memory: memory.size(),
            isolated_cache: *isolated_cache,
        };
        let host = Surroundings { scratch: shared.settings.data.join("scratch"), output: self.output.clone() };
        Ok((EnclaveMachine::new(settings, Arc::new(host)), memory))
    }
}

pub(crate) async fn run(
    shared: Arc<Shared>,
    plan: CheckedPlan,
    tables: Vec<ReleasedTable>,
    seat: Option<Seat>,
    output: Sender<Vec<u8>>,
) -> Result<(), Fault> {
    let Some(Stage { body, .. }) = plan.only_stage(hadal_plan::Protection::Oblivious) else {
        return Err(Fault::refused("a worker runs one stage at a time"));
    };
    let program = Program::decode(body).map_err(Fault::refused)?;
    let isolated_cache = shared.settings.isolated_cache.filter(|_| program.isolated_cache);
    if program.isolated_cache && isolated_cache.is_none() {
        return Err(Fault::refused(
            "its worker was not started with --isolated-cache. Run the query without that choice",
        ));
    }
    let (mut facts, mut stored) = (Vec::new(), Vec::new());
    for declared in &program.tables {
        let table = tables.iter().find(|table| table.facts.name == declared.name);
        let table = table.ok_or_else(|| Fault::refused("the plan reads a table that it was not given"))?;
        facts.push(table.facts.clone());
        stored.push(segments(stored.len(), table, declared).await?);
    }
    let (widest, sizes) =
        estimate(&program, &Vec::from_iter(&facts)).map(|(tally, sizes)| (tally.widest(), sizes)).map_err(fault)?;
    let workshop = Workshop { isolated_cache, ..Workshop::new(Arc::clone(&shared), widest, output.clone()) };
    let mut others = None;
    if let Some(mut seat) = seat {
        let takes_part = !seat.is_alone() && sizes.iter().any(|size| size.rows >= seat.least_rows as u64);
        seat.offer(takes_part.then_some("oblivious"));
        if !seat.leads() {
            return if takes_part { help::serve(seat, workshop, stored).await } else { Ok(()) };
        }
        if takes_part && seat.cue().await {
            others = Some(Others::new(&seat, output.clone()));
        }
    }
    // One run has all the cores, and an enclave has a fixed number of threads.
    let turn = Arc::clone(&shared.machine).lock_owned().await;
    let running = tokio::task::spawn_blocking(move || {
        let (_turn, facts, (mut machine, _memory)) = (turn, Vec::from_iter(&facts), workshop.machine()?);
        if let Some(others) = &others {
            machine = machine.with_helpers(Box::new(others.clone()));
        }
        let planes = |table: usize, segment: usize, plane: &Plane| {
            let blocks = StoredPlane(Arc::clone(&stored[table][segment]), *plane);
            EnclaveMachine::stored(Arc::new(blocks), plane.rows, plane.width())
        };
        let batch = |bytes: &[u8]| {
            RecordBatch::try_from_iter([("block", Arc::new(BinaryArray::from_vec(vec![bytes])) as ArrayRef)])
        };
        let mut encoder = batch(&[]).and_then(|empty| BatchEncoder::new(&empty.schema())).map_err(Fault::refused)?;
        let mut send = |block: AnswerBlock| {
            let bytes = batch(&block.encode()).and_then(|batch| encoder.encode(&batch)).map_err(storage)?;
            output.blocking_send(bytes).map_err(|_| Halt::Cancelled)
        };
        let outcome = hadal_oblivious_site::run(&program, &facts, &machine, &planes, &mut send);
        outcome.map_err(|failure| others.and_then(|others| others.fault()).unwrap_or_else(|| fault(failure)))?;
        output.blocking_send(encoder.finish().map_err(Fault::refused)?).map_err(Fault::refused)
    });
    running.await.unwrap_or_else(|_| Err(Fault::refused(Panicked)))
}
