//! One site's stage: sending it, with the keys or the rows that it needs, and reading its answer.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use bytes::Bytes;
use datafusion::arrow::array::{RecordBatch, RecordBatchOptions};
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::error::DataFusionError;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::PartitionStream;
use futures::future::BoxFuture;
use futures::stream::{self, StreamExt, TryStreamExt};
use hadal_attest::Claims;
use hadal_crypto::Digest;
use hadal_plan::counted;
use hadal_planner::Opener;
use hadal_protocol::{
    BatchDecoder, Fault, NamedManifest, PIECE_BYTES, Release, Request, Roster, Supplied, TableKeys, Visit,
};
use hadal_workspace::{Event, EventKind, LoggedTable};

use crate::connection::Connection;
use crate::exchange::Exchange;
use crate::parties::PartyStage;
use crate::run::cores;
use crate::spool::Spooled;
use crate::supply::Supplier;
use crate::{Batches, Client, ClientError, Dealings, SiteError, Spool, Table};

/// What the log calls a worker that proved nothing.
pub const SIMULATED: &str = "a simulated enclave";
/// A spooled answer that is larger than this, once opened, is opened again when it is read.
const KEPT_BYTES: usize = 128 << 20;

#[derive(Clone)]
pub(crate) struct SiteStage {
    pub(crate) dealings: Arc<Dealings>,
    pub(crate) client: Arc<Client>,
    pub(crate) site: String,
    pub(crate) needs_keys: bool,
    pub(crate) plan: Arc<[u8]>,
    pub(crate) fingerprint: Digest,
    pub(crate) tables: Arc<[Table]>,
    pub(crate) schema: SchemaRef,
    pub(crate) frugal: bool,
    pub(crate) supplies: Arc<[Supplier]>,
    pub(crate) among_parties: Option<Arc<PartyStage>>,
    pub(crate) opener: Option<Arc<dyn Opener>>,
    /// Its answer, if it is padded.
    pub(crate) spooled: Option<Arc<Spooled>>,
    pub(crate) opened: Arc<OnceLock<Vec<RecordBatch>>>,
}

/// What goes with a stage: where each supply is, and the rows of those that are sent.
pub(crate) struct Supplies(Vec<Supplied>, Vec<Vec<u8>>);

/// An answer on its way.
struct Answer {
    stage: SiteStage,
    exchange: Exchange,
    decoder: BatchDecoder,
    bytes: u64,
    /// Spent waiting for pieces after the first.
    waited: Duration,
    opening_nanos: Arc<AtomicU64>,
}

impl SiteStage {
    pub(crate) fn rows(self) -> Batches {
        stream::once(async move { self.open().await }).try_flatten().boxed()
    }

    pub(crate) fn served_by(self, spool: &Spool) -> Self {
        let spooled = spool.answer(self.fingerprint).inspect(|answer| self.dealings.add(&answer.dealings));
        Self { spooled, ..self }
    }

    /// Opens all of a spooled answer. Any batch may carry an error, and the local finish may not read so far.
    pub(crate) async fn examine(self) -> Result<(), ClientError> {
        let (mut rows, mut kept, mut bytes) = (self.clone().rows(), Some(Vec::new()), 0);
        while let Some(batch) = rows.try_next().await? {
            bytes += batch.get_array_memory_size();
            match &mut kept {
                Some(kept) if bytes <= KEPT_BYTES => kept.push(batch),
                _ => kept = None,
            }
        }
        if let Some(kept) = kept {
            self.opened.get_or_init(|| kept);
        }
        Ok(())
    }

    fn replay(self, answer: Arc<Spooled>) -> Batches {
        let (mut decoder, mut numbers) = (BatchDecoder::default(), 0..);
        let mut next = move || {
            let piece = answer.piece(numbers.next().unwrap_or_default())?;
            self.decode(&mut decoder, piece).map_err(|cause| self.blame(cause))
        };
        let pieces = stream::iter(std::iter::from_fn(move || next().transpose()));
        pieces.map_ok(|batches| stream::iter(batches).map(Ok)).try_flatten().boxed()
    }

    async fn fetch(self, opening_nanos: Arc<AtomicU64>) -> Result<Batches, ClientError> {
        let (exchange, (decoder, bytes, waited)) = (self.start().await?, Default::default());
        let answer = Answer { stage: self, exchange, decoder, bytes, waited, opening_nanos };
        let pieces = stream::try_unfold(answer, |mut answer| async move {
            match answer.next().await? {
                Some(batches) => Ok(Some((stream::iter(batches).map(Ok), answer))),
                None => Ok::<_, ClientError>(answer.end().await),
            }
        });
        Ok(pieces.try_flatten().boxed())
    }

    /// The batches that a piece completes. `None` is the answer's end.
    fn decode(&self, decoder: &mut BatchDecoder, piece: Option<Bytes>) -> Result<Option<Vec<RecordBatch>>, SiteError> {
        let Some(piece) = piece else { return decoder.finish().map(|()| None).map_err(|_| SiteError::Nonsense) };
        let schema = self.opener.as_ref().map_or_else(|| Arc::clone(&self.schema), |opener| opener.stored());
        let conform = |batch: RecordBatch| {
            let options =
                RecordBatchOptions::new().with_row_count(Some(batch.num_rows())).with_match_field_names(false);
            RecordBatch::try_new_with_options(Arc::clone(&schema), batch.columns().to_vec(), &options)
        };
        let batches = decoder.decode(piece).and_then(|batches| batches.into_iter().map(conform).collect());
        batches.map(Some).map_err(|_| SiteError::Nonsense)
    }

    async fn open(self) -> Result<Batches, ClientError> {
        if let Some(rows) = self.opened.get() {
            return Ok(stream::iter(rows.clone()).map(Ok).boxed());
        }
        let (opening_nanos, is_padded) = (Arc::<AtomicU64>::default(), self.spooled.is_some());
        let stored = match self.spooled.clone() {
            Some(answer) => self.clone().replay(answer),
            None => self.clone().fetch(Arc::clone(&opening_nanos)).await?,
        };
        let Some(opener) = self.opener else { return Ok(stored) };
        let keys = self.tables.iter().map(|table| Ok(self.client.keys_of(table)?.segments));
        let keys: Arc<[_]> = keys.collect::<Result<_, ClientError>>()?;
        let open = move |batch: RecordBatch| {
            let (opener, keys, spent, site) =
                (Arc::clone(&opener), Arc::clone(&keys), Arc::clone(&opening_nanos), self.site.clone());
            let opening = tokio::task::spawn_blocking(move || {
                let (started, opened) = (Instant::now(), opener.open(&batch, &keys));
                spent.fetch_add(started.elapsed().as_nanos() as u64, Ordering::Relaxed);
                opened
            });
            async move {
                match opening.await.map(|opened| opened.map_err(ClientError::from)) {
                    Ok(Ok(batch)) => Ok(batch),
                    Ok(Err(overflow @ ClientError::Overflow(_))) => Err(overflow),
                    // The query's own errors come inside a padded answer.
                    Ok(Err(error)) if is_padded => Err(error),
                    _ => Err(SiteError::Nonsense.at(&site)),
                }
            }
        };
        Ok(stored.map_ok(open).try_buffered(cores()).boxed())
    }

    pub(crate) fn blame(&self, cause: SiteError) -> ClientError {
        self.blame_on(cause, &self.site)
    }

    /// A site with no keys knows no names.
    pub(crate) fn blame_on(&self, mut cause: SiteError, worker: &str) -> ClientError {
        if let SiteError::Fault(Fault::Segment { table: name, .. }) = &mut cause
            && let Some(table) = self.tables.iter().find(|table| table.facts.alias() == *name)
        {
            name.clone_from(&table.logged.name);
        }
        cause.at(worker)
    }

    pub(crate) async fn send(&self, connection: &mut Connection, detour: Option<Visit>) -> Result<(), ClientError> {
        let supplies = self.supply(connection).await?;
        let keys = self.logged_keys(std::slice::from_ref(connection)).await?;
        self.request(connection, &keys, &supplies, detour, None).await.map_err(|cause| self.blame(cause))
    }

    /// Boxed, since a supply's own stage is sent the same way.
    pub(crate) fn supply<'a>(&'a self, connection: &'a mut Connection) -> BoxFuture<'a, Result<Supplies, ClientError>> {
        Box::pin(async move {
            let (mut supplied, mut sent) = (Vec::new(), Vec::new());
            for supplier in self.supplies.iter() {
                supplied.push(match supplier {
                    Supplier::Enclave(delegated) => Supplied::Kept(delegated.run(connection).await?),
                    Supplier::Local(plan) => {
                        sent.push(connection.meanwhile(self.work_out(plan)).await?);
                        Supplied::Sent(sent[sent.len() - 1].len() as u64)
                    }
                });
            }
            Ok(Supplies(supplied, sent))
        })
    }

    /// The keys that these workers need, once the log has an entry for each kind of enclave among them.
    pub(crate) async fn logged_keys(&self, workers: &[Connection]) -> Result<Vec<TableKeys>, ClientError> {
        if !self.needs_keys {
            return Ok(Vec::new());
        }
        let keys = self.tables.iter().map(|table| self.client.keys_of(table)).collect::<Result<_, _>>()?;
        let claims = workers.iter().map(|worker| worker.claims().map_err(|cause| cause.at(&worker.label)));
        for same in claims.collect::<Result<Vec<_>, _>>()?.chunk_by(|one, next| one == next) {
            let mut what = counted(self.tables.iter().map(|table| table.facts.segments).sum::<usize>(), "segment");
            if same.len() > 1 {
                what = format!("{what}, at each of {} workers,", same.len());
            }
            let tables = self.tables.iter().map(|table| table.logged.clone()).collect();
            self.log_release(&what, tables, &self.site, same[0]).await?;
        }
        Ok(keys)
    }

    pub(crate) async fn request(
        &self,
        connection: &mut Connection,
        keys: &[TableKeys],
        Supplies(supplied, sent): &Supplies,
        detour: Option<Visit>,
        roster: Option<Roster>,
    ) -> Result<(), SiteError> {
        if self.needs_keys {
            connection.release_keys(Release::Tables(keys)).await?;
        }
        let (manifests, frugal, supplied) = (self.manifests(), self.frugal, supplied.clone());
        connection.send(&Request::Run { manifests, frugal, supplied, detour, roster }, &self.plan).await?;
        for piece in sent.iter().flat_map(|rows| rows.chunks(PIECE_BYTES)) {
            self.dealings.sent.fetch_add(piece.len() as u64, Ordering::Relaxed);
            connection.send(&Request::Piece, piece).await?;
        }
        Ok(())
    }

    pub(crate) fn manifests(&self) -> Vec<NamedManifest> {
        let named = |table: &Table| {
            let (name, site) = match self.needs_keys {
                true => (table.facts.name.clone(), self.site.clone()),
                false => (table.facts.alias(), String::new()),
            };
            NamedManifest { manifest: table.signed.clone(), owner: self.client.owner_of(table), name, site }
        };
        self.tables.iter().map(named).collect()
    }

    /// Keys that the log cannot tell of do not leave.
    pub(crate) async fn log_release(
        &self,
        of: &str,
        mut tables: Vec<LoggedTable>,
        site: &str,
        claims: &Claims,
    ) -> Result<(), ClientError> {
        let enclave = match claims {
            Claims::Quoted { hardware, measurement, .. } => format!("the {hardware} enclave {measurement}"),
            Claims::Simulated => SIMULATED.to_owned(),
        };
        tables.dedup();
        let text = format!("Released the keys of {of} to {enclave}.");
        let (event, client) = (Event::new(EventKind::Keys, text, tables).at(site), Arc::clone(&self.client));
        let logged = tokio::task::spawn_blocking(move || client.workspace.log(event)).await;
        Ok(logged.map_err(|error| ClientError::Query(error.to_string()))??)
    }
}

impl Answer {
    async fn next(&mut self) -> Result<Option<Vec<RecordBatch>>, ClientError> {
        let asked = Instant::now();
        let piece = self.exchange.piece().await?;
        if let Some(piece) = &piece {
            self.waited += if self.bytes > 0 { asked.elapsed() } else { Duration::ZERO };
            self.bytes += piece.len() as u64;
            self.stage.dealings.count_fetched(piece.len());
        }
        self.stage.decode(&mut self.decoder, piece).map_err(|cause| self.stage.blame(cause))
    }

    async fn end<T>(self) -> Option<T> {
        let SiteStage { client, site, fingerprint, opener, .. } = self.stage;
        self.exchange.end().await;
        let opening = self.opening_nanos.load(Ordering::Relaxed) as f64 / 1e9;
        if opener.is_some() {
            client.learn(|profile| profile.record(&site, fingerprint, self.bytes, self.waited.as_secs_f64(), opening));
        }
        None
    }
}

impl PartitionStream for SiteStage {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, _: Arc<TaskContext>) -> SendableRecordBatchStream {
        let rows = self.clone().rows().map_err(|error| DataFusionError::External(Box::new(error)));
        Box::pin(RecordBatchStreamAdapter::new(Arc::clone(&self.schema), rows))
    }
}

impl fmt::Debug for SiteStage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SiteStage({})", self.site)
    }
}
