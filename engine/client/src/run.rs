//! Running a checked plan: each site stage over its own connection, and the local finish over their rows.

use std::num::NonZero;
use std::sync::Arc;

use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::catalog::streaming::StreamingTable;
use datafusion::error::DataFusionError;
use datafusion::execution::SendableRecordBatchStream;
use datafusion::logical_expr::LogicalPlan;
use futures::stream::{BoxStream, StreamExt, TryStreamExt};
use hadal_plan::{CheckError, CheckedPlan, Columns, Input, Place, Profile, Sizes};
use hadal_planner::{PlannedQuery, StageRows};
use hadal_runtime::{session, session_config};

use crate::parties::PartyStage;
use crate::stage::SiteStage;
use crate::supply::{Delegated, Supplier};
use crate::{Client, ClientError, Dealings, Spool, Table};

/// Dropping it cancels the work, at the sites too.
pub type Batches = BoxStream<'static, Result<RecordBatch, ClientError>>;

struct Run<'a> {
    client: &'a Arc<Client>,
    checked: &'a CheckedPlan,
    tables: &'a [Table],
    frugal: bool,
    dealings: &'a Arc<Dealings>,
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

impl Client {
    /// `tables` are those against which the query was planned.
    pub async fn run(
        self: &Arc<Self>,
        query: &PlannedQuery,
        tables: &[Table],
        frugal: bool,
        dealings: &Arc<Dealings>,
        spool: &mut Spool,
    ) -> Result<Batches, ClientError> {
        self.disclose_query(&query.checked, tables)?;
        let run = Run { client: self, checked: &query.checked, tables, frugal, dealings };
        spool.fill(self, run.padded(&query.schema)?, tables).await?;
        let Some(finish) = &query.local_finish else {
            return Ok(run.stage(0, Arc::clone(&query.schema))?.served_by(spool).rows());
        };
        let mut spooled = Vec::new();
        run.connect(finish, spool, &mut spooled)?;
        for stage in spooled {
            stage.examine().await?;
        }
        Ok(self.run_locally(finish, frugal).await?.map_err(ClientError::from).boxed())
    }

    pub async fn run_locally(
        &self,
        plan: &LogicalPlan,
        frugal: bool,
    ) -> Result<SendableRecordBatchStream, ClientError> {
        // A stage's rows may come sorted, and dealing them out to threads would lose their order.
        let mut config = session_config(cores(), frugal).with_round_robin_repartition(false);
        // Whatever is decrypted may be NULL, even where the query's own plan knew better.
        config.options_mut().execution.skip_physical_aggregate_schema_check = true;
        Ok(hadal_runtime::start(plan, &session(config).with_runtime_env(self.environment()).build()).await?)
    }
}

impl Run<'_> {
    /// The stages under a protection that pads, in order. They are only to be fetched, so any schema will do.
    fn padded(&self, schema: &SchemaRef) -> Result<Vec<(SiteStage, Option<&Sizes>)>, ClientError> {
        let is_padded =
            |place: &Place| matches!(place, Place::Site { protection, .. } if self.client.is_padded(*protection));
        let sizes = |number| self.checked.sizes().find(|(own, _)| *own == number).map(|(_, sizes)| sizes);
        let stages = self.checked.plan().stages.iter().enumerate().filter(|(_, stage)| is_padded(&stage.place));
        stages.map(|(number, _)| Ok((self.stage(number, Arc::clone(schema))?, sizes(number)))).collect()
    }

    /// Gives each stage that a local plan reads its source, and lists those whose source is the spool.
    fn connect(&self, plan: &LogicalPlan, spool: &Spool, spooled: &mut Vec<SiteStage>) -> Result<(), DataFusionError> {
        StageRows::each_in(plan, &mut |rows| {
            if rows.source.get().is_some() {
                return Ok(());
            }
            let stage = self.supplied(rows, spool, spooled)?.served_by(spool);
            spooled.extend(stage.spooled.is_some().then(|| stage.clone()));
            let fetched = StreamingTable::try_new(Arc::clone(&rows.schema), vec![Arc::new(stage)])?;
            rows.source.get_or_init(|| Arc::new(fetched));
            Ok(())
        })
    }

    /// A stage, with what makes each of its supplies.
    fn supplied(
        &self,
        rows: &StageRows,
        spool: &Spool,
        spooled: &mut Vec<SiteStage>,
    ) -> Result<SiteStage, DataFusionError> {
        let (plan, number) = (self.checked.plan(), rows.stage.get().copied().unwrap_or(usize::MAX));
        let stage =
            self.stage(number, Arc::clone(&rows.schema)).map_err(|error| DataFusionError::External(error.into()))?;
        let sources = plan.stages[number].inputs.iter().filter_map(|input| match input {
            Input::Supplied(source) => Some(*source),
            _ => None,
        });
        let mut supplies = Vec::new();
        for (supply, source) in rows.supplies.iter().zip(sources) {
            let (Place::Reencryptor { name, .. }, Some(delegation)) = (&plan.stages[source].place, &supply.delegation)
            else {
                self.connect(&supply.plan, spool, spooled)?;
                supplies.push(Supplier::Local(supply.plan.clone()));
                continue;
            };
            StageRows::each_in(&supply.plan, &mut |asked| {
                let of: Columns = plan.stages[source].reencryptions().flat_map(|(of, _)| of.clone()).collect();
                let tables =
                    self.tables.iter().filter(|table| of.iter().any(|column| column.table == table.facts.name));
                let mut tables = Vec::from_iter(tables.map(|table| table.logged.clone()));
                let sharing = self.client.sharing_keys(&of, self.tables);
                for (table, _) in sharing.map_err(|error| DataFusionError::External(error.into()))? {
                    if !tables.contains(&table) {
                        tables.push(table);
                    }
                }
                supplies.push(Supplier::Enclave(Delegated {
                    asked: self.supplied(asked, spool, spooled)?,
                    enclave: name.clone(),
                    plan: plan.only(source).encode(),
                    keys: Arc::clone(&delegation.keys),
                    to: supply.how.to,
                    columns: self.checked.names(&of),
                    tables,
                }));
                Ok(())
            })?;
        }
        Ok(SiteStage { supplies: supplies.into(), opener: rows.opener.clone(), ..stage })
    }

    fn stage(&self, number: usize, schema: SchemaRef) -> Result<SiteStage, ClientError> {
        let unknown = || ClientError::Query(CheckError::UnknownTable.to_string());
        let stage = self.checked.plan().stages.get(number).ok_or_else(unknown)?;
        let Place::Site { name, protection } = &stage.place else { return Err(unknown()) };
        let table = |input: &Input| {
            let named = |table: &&Table| *input == Input::Table { id: table.facts.id, manifest: table.facts.manifest };
            self.tables.iter().find(named).cloned().ok_or_else(unknown)
        };
        let tables: Arc<[_]> =
            stage.inputs.iter().filter(|input| input.manifest().is_some()).map(table).collect::<Result<_, _>>()?;
        let (needs_keys, mut plan) =
            (self.client.protector(*protection)?.leakage().needs_keys(), self.checked.plan().only(number));
        if !needs_keys {
            let named = |name: &str| tables.iter().find(|table| table.facts.name == name);
            plan = plan.anonymous(&|name| named(name).map(|table| table.facts.alias()).unwrap_or_default());
        }
        let (protector, watchers) = (self.client.protector(*protection)?, Arc::clone(self.dealings));
        let predicted = self.checked.sizes().find(|(own, _)| *own == number).and_then(|(_, sizes)| sizes.traffic);
        Ok(SiteStage {
            among_parties: predicted
                .map(|predicted| Arc::new(PartyStage { protector, stage: stage.clone(), predicted, watchers })),
            dealings: Arc::clone(self.dealings),
            client: Arc::clone(self.client),
            site: name.clone(),
            needs_keys,
            plan: plan.encode().into(),
            fingerprint: Profile::fingerprint(stage),
            tables,
            schema,
            frugal: self.frugal,
            supplies: Arc::new([]),
            opener: None,
            spooled: None,
            opened: Arc::default(),
        })
    }
}
