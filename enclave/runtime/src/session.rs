use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use datafusion::error::Result;
use datafusion::execution::disk_manager::{DiskManagerBuilder, DiskManagerMode};
use datafusion::execution::runtime_env::{RuntimeEnv, RuntimeEnvBuilder};
use datafusion::execution::{SendableRecordBatchStream, SessionState, SessionStateBuilder};
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_plan::{ExecutionPlan, execute_stream};
use datafusion::physical_planner::{DefaultPhysicalPlanner, PhysicalPlanner};
use datafusion::prelude::SessionConfig;

use crate::extremes::extremes;
use crate::memory::SharedMemory;
use crate::rules::{WithOptions, rules, turn_off};
use crate::spill::SealedSpills;
use crate::{Arithmetic, Conversion};

/// Plans are walked recursively, and an unoptimized build's frames are large.
const STACK_BYTES: usize = 16 << 20;
/// An enclave has a fixed number of threads. The Gramine manifest counts on this.
const BLOCKING_THREADS: usize = 16;
/// Twice DataFusion's default, which is faster on TPC-H. Four times is not.
pub const BATCH_ROWS: usize = 16_384;
/// With so few threads, one builds a join's table of these bytes or rows sooner than both sides are dealt out to all.
const FEW_PARTITIONS: usize = 4;
const SHARED_BUILD: (usize, usize) = (64 << 20, 2_000_000);

pub fn threads(count: usize) -> io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(count)
        .max_blocking_threads(BLOCKING_THREADS)
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()
}

/// One memory limit for all of a process's queries. What does not fit is spilled, sealed, to `scratch`.
pub fn environment(memory_limit: usize, scratch: PathBuf) -> Result<Arc<RuntimeEnv>> {
    let spills = DiskManagerMode::Custom(Arc::new(SealedSpills(scratch)));
    RuntimeEnvBuilder::new()
        .with_memory_pool(Arc::new(SharedMemory::new(memory_limit)))
        .with_disk_manager_builder(DiskManagerBuilder::default().with_mode(spills))
        .build_arc()
}

/// A `frugal` run is slower. It has one partition and small batches, and joins by sorting: a hash join cannot spill.
pub fn session_config(partitions: usize, frugal: bool) -> SessionConfig {
    let mut config = SessionConfig::new().with_target_partitions(partitions).with_batch_size(BATCH_ROWS);
    turn_off(&mut config.options_mut().optimizer);
    if partitions <= FEW_PARTITIONS {
        let optimizer = &mut config.options_mut().optimizer;
        (optimizer.hash_join_single_partition_threshold, optimizer.hash_join_single_partition_threshold_rows) =
            SHARED_BUILD;
    }
    if frugal {
        config = config.with_target_partitions(1).with_batch_size(1024).with_sort_spill_reservation_bytes(1 << 20);
        // A union has a partition for each branch, and sorts of them all at once would share the memory.
        config = config.with_repartition_file_scans(false).with_repartition_sorts(false);
        config.options_mut().optimizer.prefer_hash_join = false;
    }
    config
}

pub async fn start(plan: &LogicalPlan, state: &SessionState) -> Result<SendableRecordBatchStream> {
    execute_stream(physical(plan, state).await?, state.task_ctx())
}

/// Chooses the algorithms for a logical plan that is already optimized.
pub async fn physical(plan: &LogicalPlan, state: &SessionState) -> Result<Arc<dyn ExecutionPlan>> {
    let planner = DefaultPhysicalPlanner::default();
    if state.config_options().optimizer.prefer_hash_join {
        planner.create_physical_plan(plan, state).await
    } else {
        // With one partition DataFusion joins by hashing whatever it is asked, so it chooses as if for two.
        let rules = WithOptions(state.physical_optimizers().to_vec(), Arc::clone(state.config_options()));
        let builder = SessionStateBuilder::new_from_existing(state.clone());
        let builder = builder.with_physical_optimizer_rules(vec![Arc::new(rules)]);
        planner
            .create_physical_plan(plan, &builder.with_config(state.config().clone().with_target_partitions(2)).build())
            .await
    }
}

pub fn session(config: SessionConfig) -> SessionStateBuilder {
    let rules = rules(&config.options().optimizer);
    let mut builder =
        SessionStateBuilder::new().with_config(config).with_default_features().with_physical_optimizer_rules(rules);
    let exact = Arithmetic::ALL.map(Arithmetic::udf).into_iter().chain(Conversion::ALL.map(Conversion::udf));
    builder.scalar_functions().get_or_insert_default().extend(exact);
    builder.aggregate_functions().get_or_insert_default().extend(extremes());
    builder
}
