//! How far an import has come.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::ImportError;

/// The bytes that a reader has taken from its file, and how many of those have been reported.
#[derive(Clone, Default)]
pub(crate) struct Meter(Arc<[AtomicU64; 2]>);

impl Meter {
    pub(crate) fn count(&self, bytes: u64) {
        self.0[0].fetch_add(bytes, Relaxed);
    }

    pub(crate) fn total(&self) -> u64 {
        self.0[0].load(Relaxed)
    }

    pub(crate) fn report(&self, progress: &Progress) -> Result<(), ImportError> {
        let total = self.total();
        progress.advance(total - self.0[1].swap(total, Relaxed))
    }
}

/// Counts the bytes that have been worked through, and carries a request to stop.
#[derive(Default)]
pub struct Progress {
    done: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn advance(&self, bytes: u64) -> Result<(), ImportError> {
        self.done.fetch_add(bytes, Relaxed);
        if self.cancelled.load(Relaxed) { Err(ImportError::Cancelled) } else { Ok(()) }
    }
}
