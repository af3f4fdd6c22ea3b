//! Running a checked plan: each site stage over its own connection, and the local finish over their rows.

use std::fmt;
use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError};

use datafusion::arrow::array::{RecordBatch, RecordBatchOptions};
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::catalog::TableProvider;
use datafusion::catalog::streaming::StreamingTable;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::datasource::source_as_provider;
use datafusion::error::DataFusionError;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::PartitionStream;
use futures::stream::{self, BoxStream, StreamExt, TryStreamExt};
use hadal_attest::Claims;
use hadal_plan::{CheckError, CheckedPlan, Input, Place, counted};
use hadal_planner::{PlannedQuery, StageRows};
use hadal_protocol::{BatchDecoder, NamedManifest, Request};
use hadal_runtime::{session, session_config};
use hadal_workspace::{Event, EventKind};

use crate::connection::Connection;
use crate::{Client, ClientError, SiteError, Table, Witness};

/// What the log calls a worker that proved nothing.
pub const SIMULATED: &str = "a simulated enclave";

/// Dropping it cancels the work, at the sites too.
pub type Batches = BoxStream<'static, Result<RecordBatch, ClientError>>;

/// The sites that a run has used, each with what it proved on that connection.
pub type Witnesses = Arc<Mutex<Vec<(String, Arc<Witness>)>>>;

#[derive(Clone)]
struct SiteStage {
    witnesses: Witnesses,
    client: Arc<Client>,
    site: String,
    needs_keys: bool,
    plan: Arc<[u8]>,
    tables: Arc<[Table]>,
    schema: SchemaRef,
    frugal: bool,
}

impl Client {
    /// `tables` are those against which the query was planned.
    pub async fn run(
        self: &Arc<Self>,
        query: &PlannedQuery,
        tables: &[Table],
        frugal: bool,
        witnesses: &Witnesses,
    ) -> Result<Batches, ClientError> {
        let stage = |number, schema| self.site_stage(&query.checked, number, tables, schema, frugal, witnesses);
        let Some(finish) = &query.local_finish else { return Ok(stage(0, Arc::clone(&query.schema))?.rows()) };

        let mut sources = Vec::new();
        finish.apply_with_subqueries(|node| {
            if let LogicalPlan::TableScan(scan) = node {
                sources.extend(source_as_provider(&scan.source));
            }
            Ok(TreeNodeRecursion::Continue)
        })?;
        for rows in sources.iter().filter_map(|source| source.downcast_ref::<StageRows>()) {
            let fetched = StreamingTable::try_new(rows.schema(), vec![Arc::new(stage(rows.stage, rows.schema())?)])?;
            rows.source.get_or_init(|| Arc::new(fetched));
        }
        // A stage's rows may come sorted, and dealing them out to threads would lose their order.
        let config = session_config(std::thread::available_parallelism().map_or(1, NonZero::get), frugal)
            .with_round_robin_repartition(false);
        let state = session(config).with_runtime_env(self.environment()).build();
        Ok(hadal_runtime::start(finish, &state).await?.map_err(ClientError::from).boxed())
    }

    fn site_stage(
        self: &Arc<Self>,
        checked: &CheckedPlan,
        number: usize,
        tables: &[Table],
        schema: SchemaRef,
        frugal: bool,
        witnesses: &Witnesses,
    ) -> Result<SiteStage, ClientError> {
        let (stage, unknown) =
            (&checked.plan().stages[number], || ClientError::Query(CheckError::UnknownTable.to_string()));
        let Place::Site { name, protection } = &stage.place else { return Err(unknown()) };
        let table = |input: &Input| {
            let named = |table: &&Table| *input == Input::Table { id: table.facts.id, manifest: table.facts.manifest };
            tables.iter().find(named).cloned().ok_or_else(unknown)
        };
        Ok(SiteStage {
            witnesses: Arc::clone(witnesses),
            client: Arc::clone(self),
            site: name.clone(),
            needs_keys: self.protector(*protection)?.leakage().needs_keys(),
            plan: checked.plan().only(number).encode().into(),
            tables: stage.inputs.iter().map(table).collect::<Result<_, _>>()?,
            schema,
            frugal,
        })
    }
}

impl SiteStage {
    fn rows(self) -> Batches {
        let start = async move {
            let connection = self.start().await?;
            let pieces = stream::try_unfold(
                (self, connection, BatchDecoder::default()),
                |(stage, mut connection, mut decoder)| async move {
                    match stage
                        .next_batches(&mut connection, &mut decoder)
                        .await
                        .map_err(|cause| cause.at(&stage.site))?
                    {
                        Some(batches) => Ok(Some((stream::iter(batches).map(Ok), (stage, connection, decoder)))),
                        None => {
                            stage.client.put_back(&stage.site, connection);
                            Ok::<_, ClientError>(None)
                        }
                    }
                },
            );
            Ok::<_, ClientError>(pieces.try_flatten())
        };
        stream::once(start).try_flatten().boxed()
    }

    async fn start(&self) -> Result<Connection, ClientError> {
        let mut connection = self.client.connect(&self.site).await?;
        self.witnesses
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push((self.site.clone(), Arc::clone(&connection.witness)));
        if self.needs_keys {
            let keys = self.tables.iter().map(|table| self.client.keys_of(table)).collect::<Result<Vec<_>, _>>()?;
            self.log_release(&connection).await?;
            connection.release_keys(&keys).await.map_err(|cause| cause.at(&self.site))?;
        }
        let named = |table: &Table| NamedManifest {
            manifest: table.signed.clone(),
            owner: self.client.owner_of(table),
            name: table.facts.name.clone(),
            site: self.site.clone(),
        };
        let manifests = self.tables.iter().map(named).collect();
        connection
            .send(&Request::Run { manifests, frugal: self.frugal }, &self.plan)
            .await
            .map_err(|cause| cause.at(&self.site))?;
        Ok(connection)
    }

    /// Keys that the log cannot tell of do not leave.
    async fn log_release(&self, connection: &Connection) -> Result<(), ClientError> {
        let enclave = match &connection.witness.claims {
            Claims::Sgx { measurement, .. } => format!("the SGX enclave {measurement}"),
            Claims::Simulated => SIMULATED.to_owned(),
        };
        let segments: usize = self.tables.iter().map(|table| table.facts.segments).sum();
        let mut tables: Vec<_> = self.tables.iter().map(|table| table.logged.clone()).collect();
        tables.dedup();
        let event = Event::new(
            EventKind::Keys,
            format!("Released the keys of {} to {enclave}.", counted(segments, "segment")),
            tables,
        )
        .at(&self.site);
        let client = Arc::clone(&self.client);
        let logged = tokio::task::spawn_blocking(move || client.workspace.log(event)).await;
        Ok(logged.map_err(|error| ClientError::Query(error.to_string()))??)
    }

    async fn next_batches(
        &self,
        connection: &mut Connection,
        decoder: &mut BatchDecoder,
    ) -> Result<Option<Vec<RecordBatch>>, SiteError> {
        let Some(piece) = connection.piece().await? else {
            return decoder.finish().map(|()| None).map_err(|_| SiteError::Nonsense);
        };
        let conform = |batch: RecordBatch| {
            let options =
                RecordBatchOptions::new().with_row_count(Some(batch.num_rows())).with_match_field_names(false);
            RecordBatch::try_new_with_options(Arc::clone(&self.schema), batch.columns().to_vec(), &options)
        };
        decoder
            .decode(piece)
            .and_then(|batches| batches.into_iter().map(conform).collect())
            .map(Some)
            .map_err(|_| SiteError::Nonsense)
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
