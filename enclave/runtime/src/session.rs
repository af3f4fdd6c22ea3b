use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use datafusion::error::Result;
use datafusion::execution::SessionStateBuilder;
use datafusion::execution::disk_manager::{DiskManagerBuilder, DiskManagerMode};
use datafusion::execution::memory_pool::FairSpillPool;
use datafusion::execution::runtime_env::{RuntimeEnv, RuntimeEnvBuilder};
use datafusion::prelude::SessionConfig;

use crate::spill::SealedSpills;
use crate::{Arithmetic, Conversion};

/// Plans are walked recursively, and an unoptimized build's frames are large.
const STACK_BYTES: usize = 16 << 20;
/// An enclave has a fixed number of threads. The Gramine manifest counts on this.
const BLOCKING_THREADS: usize = 16;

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
        .with_memory_pool(Arc::new(FairSpillPool::new(memory_limit)))
        .with_disk_manager_builder(DiskManagerBuilder::default().with_mode(spills))
        .build_arc()
}

/// A `frugal` run is slower, but joins by sorting: a hash join cannot spill.
pub fn session_config(partitions: usize, frugal: bool) -> SessionConfig {
    let mut config = SessionConfig::new().with_target_partitions(partitions);
    if frugal {
        // With one partition DataFusion joins by hashing whatever it is asked.
        config = config.with_target_partitions(2).with_batch_size(1024).with_sort_spill_reservation_bytes(1 << 20);
        config.options_mut().optimizer.prefer_hash_join = false;
    }
    config
}

pub fn session(config: SessionConfig) -> SessionStateBuilder {
    let mut builder = SessionStateBuilder::new().with_config(config).with_default_features();
    let exact = Arithmetic::ALL.map(Arithmetic::udf).into_iter().chain(Conversion::ALL.map(Conversion::udf));
    builder.scalar_functions().get_or_insert_default().extend(exact);
    builder
}
