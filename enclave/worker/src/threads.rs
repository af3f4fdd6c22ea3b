//! The worker's threads, and what passes between them.

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hadal_protocol::Fault;
use tokio::runtime::{Builder, Handle, Runtime};

/// A request that panics ends alone, so a lock that it held stays in use.
pub(crate) fn held<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Fault> + Send + 'static,
) -> Result<T, Fault> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Fault::refused("its worker failed"))?
}

/// A runtime that may be dropped from within another. Gramine's manifest counts the threads of each.
pub(crate) struct Threads {
    pub(crate) handle: Handle,
    runtime: Option<Runtime>,
}

impl Threads {
    /// Queries have threads of their own, so that however busy they are, connections are still answered.
    pub(crate) fn for_queries(count: usize) -> io::Result<Self> {
        hadal_runtime::threads(count).map(Self::of)
    }

    pub(crate) fn for_transfers() -> io::Result<Self> {
        Builder::new_multi_thread().worker_threads(2).max_blocking_threads(2).enable_all().build().map(Self::of)
    }

    fn of(runtime: Runtime) -> Self {
        Self { handle: runtime.handle().clone(), runtime: Some(runtime) }
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}
