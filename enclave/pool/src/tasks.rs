//! Running a divided plan. Every member goes through the coordinator's motions, and keeps the tasks that fall to it:
//! task n of each stage is member n's. Only the lead runs the last stage.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};

use async_trait::async_trait;
use datafusion::arrow::array::RecordBatch;
use datafusion::common::{exec_datafusion_err, exec_err};
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::{SendableRecordBatchStream, SessionState, TaskContext};
use datafusion::physical_plan::metrics::ExecutionPlanMetricsSet;
use datafusion::physical_plan::{ExecutionPlan, ExecutionPlanProperties};
use datafusion_distributed::{
    ChannelResolver, CoordinatorToWorkerMsg, DistributedExec, DistributedExt, DistributedTaskContext,
    ExecuteTaskRequest, GetWorkerInfoRequest, GetWorkerInfoResponse, MaybeEncoded, RouteTasksEvent,
    RouteTasksEventResponse, SetPlanRequest, WorkerChannel, WorkerToCoordinatorMsg,
};
use futures::stream::{self, BoxStream, StreamExt, TryStreamExt};
use hadal_protocol::{BatchDecoder, BatchEncoder, Fault};
use hadal_runtime::{BATCH_ROWS, Portion, unwinding};
use http::HeaderMap;
use tokio::sync::watch;
use tokio::task::JoinSet;
use url::Url;

use crate::gate::Gate;
use crate::run::{Explain, Output, answer};
use crate::{Ask, Duct, Links, Seat};

type Batches = BoxStream<'static, Result<RecordBatch>>;

struct Task {
    plan: Arc<dyn ExecutionPlan>,
    context: Arc<TaskContext>,
    begun: HashSet<usize>,
}

/// This member's, by stage.
type Tasks = watch::Sender<HashMap<usize, Task>>;

/// The way to one member. Tasks hold these, so it does not hold them.
#[derive(Clone)]
struct Route {
    member: usize,
    links: Arc<Links>,
    tasks: Weak<Tasks>,
}

/// Runs this member's tasks as the others ask for them, until the last stage has ended or a helper has its cue.
pub(crate) async fn together(
    plan: Arc<dyn ExecutionPlan>,
    state: &SessionState,
    seat: &mut Seat,
    fault: &Explain,
    output: &Output,
) -> Result<(), Fault> {
    let tasks = Arc::new(Tasks::default());
    let route = Route { member: 0, links: Arc::clone(&seat.links), tasks: Arc::downgrade(&tasks) };
    let in_order = |event: RouteTasksEvent| {
        let url = |member| Url::parse(&format!("member:{member}")).map_err(|error| exec_datafusion_err!("{error}"));
        Some((0..event.task_count).map(url).collect::<Result<_>>().map(RouteTasksEventResponse::new))
    };
    let config = state.config().clone().with_batch_size(BATCH_ROWS).with_distributed_channel_resolver(route);
    let context = TaskContext::from(state).with_session_config(config.with_distributed_route_tasks_handler(in_order));
    let last = if seat.leads() { plan } else { Gate::shut(plan) };
    let rows = DistributedExec::new(last).execute(0, Arc::new(context)).map_err(&**fault)?;
    let (leads, cue, mut serving) = (seat.leads(), seat.cue(), JoinSet::new());
    let serve = async {
        while let Some((ask, duct)) = seat.asks.recv().await {
            serving.spawn(serve(ask, duct, Arc::downgrade(&tasks), Arc::clone(fault)));
        }
        std::future::pending().await
    };
    tokio::select! {
        outcome = answer(rows, fault, output) => outcome,
        _ = cue, if !leads => Ok(()),
        never = serve => never,
    }
}

/// One partition of this member's task in a stage.
async fn partition_of(tasks: Weak<Tasks>, stage: usize, partition: usize) -> Result<SendableRecordBatchStream> {
    let ended = || exec_datafusion_err!("the query has ended");
    let mut known = tasks.upgrade().ok_or_else(ended)?.subscribe();
    known.wait_for(|tasks| tasks.contains_key(&stage)).await.map_err(|_| ended())?;
    let mut found = None;
    tasks.upgrade().ok_or_else(ended)?.send_if_modified(|tasks| {
        let task = tasks.get_mut(&stage).filter(|task| partition < task.plan.output_partitioning().partition_count());
        found = task
            .and_then(|task| task.begun.insert(partition).then(|| (Arc::clone(&task.plan), Arc::clone(&task.context))));
        false
    });
    let (plan, context) = found.ok_or_else(|| exec_datafusion_err!("a member asked for rows that it cannot have"))?;
    plan.execute(partition, context)
}

async fn serve(ask: Ask, mut duct: Duct, tasks: Weak<Tasks>, fault: Explain) {
    let sending = async {
        let Ask::Rows { stage, partition } = ask else { return Err(Fault::refused("this query has no such step")) };
        let rows = partition_of(tasks, stage, partition).await.map_err(&*fault)?;
        let (mut encoder, mut rows) = (BatchEncoder::new(&rows.schema()).map_err(Fault::refused)?, unwinding(rows));
        loop {
            let batch = tokio::select! {
                batch = rows.try_next() => batch.map_err(&*fault)?,
                () = duct.abandoned() => return Err(Fault::refused("its rows were no longer wanted")),
            };
            // A batch with no columns is decoded only once more bytes follow it.
            let Some(batch) = batch else { return duct.send(encoder.finish().map_err(Fault::refused)?.into()).await };
            duct.send(encoder.encode(&batch).map_err(Fault::refused)?.into()).await?;
        }
    };
    let outcome = sending.await;
    duct.end(outcome).await;
}

impl Route {
    fn is_own(&self) -> bool {
        self.member == self.links.roster.place
    }

    /// Nothing is asked for until it is read.
    fn rows(self, stage: usize, partition: usize) -> Batches {
        if self.is_own() {
            return stream::once(partition_of(self.tasks, stage, partition)).try_flatten().boxed();
        }
        let open = async move {
            let duct = self.links.ask(self.member, Ask::Rows { stage, partition }).await?;
            Ok::<_, Fault>(stream::try_unfold((duct, BatchDecoder::default()), async |(mut duct, mut decoder)| {
                let Some(bytes) = duct.receive().await? else {
                    duct.outcome().await?;
                    return decoder.finish().map(|()| None).map_err(|error| duct.ends.lost(error));
                };
                let batches = decoder.decode(bytes).map_err(|error| duct.ends.lost(error))?;
                Ok(Some((stream::iter(batches).map(Ok::<_, Fault>), (duct, decoder))))
            }))
        };
        stream::once(open).try_flatten().try_flatten().map_err(|fault| DataFusionError::External(fault.into())).boxed()
    }
}

#[async_trait]
impl ChannelResolver for Route {
    async fn get_worker_client_for_url(&self, url: &Url) -> Result<Box<dyn WorkerChannel>> {
        match url.path().parse() {
            Ok(member) if member < self.links.roster.members.len() => Ok(Box::new(Self { member, ..self.clone() })),
            _ => exec_err!("{url} is not on the roster"),
        }
    }
}

#[async_trait]
impl WorkerChannel for Route {
    async fn coordinator_channel(
        &mut self,
        _: HeaderMap,
        request: SetPlanRequest,
        _: BoxStream<'static, CoordinatorToWorkerMsg>,
        _: ExecutionPlanMetricsSet,
        context: &Arc<TaskContext>,
    ) -> Result<BoxStream<'static, Result<WorkerToCoordinatorMsg>>> {
        if let (true, MaybeEncoded::Decoded(plan), Some(tasks)) = (self.is_own(), request.plan, self.tasks.upgrade()) {
            let (number, of) = (request.task_key.task_number, request.task_count);
            let config = context.session_config().clone().with_extension(Arc::new(Portion { number, of }));
            let config = config.with_extension(Arc::new(DistributedTaskContext { task_index: number, task_count: of }));
            // The plan's expressions hold their own functions.
            let context = TaskContext::default().with_session_config(config).with_runtime(context.runtime_env());
            let task = Task { plan, context: Arc::new(context), begun: HashSet::new() };
            tasks.send_modify(|tasks| drop(tasks.insert(request.task_key.stage_id, task)));
        }
        Ok(stream::empty().boxed())
    }

    async fn execute_task(
        &mut self,
        _: HeaderMap,
        request: ExecuteTaskRequest,
        _: ExecutionPlanMetricsSet,
        _: &Arc<TaskContext>,
    ) -> Result<Vec<Batches>> {
        let partitions = request.target_partition_start..request.target_partition_end;
        Ok(partitions.map(|partition| self.clone().rows(request.task_key.stage_id, partition)).collect())
    }

    async fn get_worker_info(&mut self, _: GetWorkerInfoRequest) -> Result<GetWorkerInfoResponse> {
        Ok(GetWorkerInfoResponse { version: hadal_protocol::RELEASE.to_owned() })
    }
}
