//! How the steps of all running queries share the memory limit.

use std::fmt::{self, Display, Formatter};
use std::sync::Mutex;

use datafusion::error::Result;
use datafusion::execution::memory_pool::{FairSpillPool, MemoryConsumer, MemoryLimit, MemoryPool, MemoryReservation};

/// Some steps hold a few MiB however few their rows, and cannot spill that.
const SMALL_STEP_BYTES: usize = 4 << 20;

/// Even shares, but a small step may pass its own while there is room: most steps of a long plan hold nothing.
#[derive(Debug)]
pub(crate) struct SharedMemory {
    even: FairSpillPool,
    limit: usize,
    /// So that two small steps do not both take the last room.
    turn: Mutex<()>,
}

impl SharedMemory {
    pub(crate) fn new(limit: usize) -> Self {
        Self { even: FairSpillPool::new(limit), limit, turn: Mutex::new(()) }
    }
}

impl MemoryPool for SharedMemory {
    fn try_grow(&self, reservation: &MemoryReservation, additional: usize) -> Result<()> {
        self.even.try_grow(reservation, additional).or_else(|refusal| {
            let _turn = self.turn.lock();
            let is_small = reservation.size() + additional <= SMALL_STEP_BYTES;
            let has_room = self.reserved() + additional <= self.limit;
            (is_small && has_room).then(|| self.grow(reservation, additional)).ok_or(refusal)
        })
    }

    fn name(&self) -> &str {
        self.even.name()
    }

    fn register(&self, consumer: &MemoryConsumer) {
        self.even.register(consumer);
    }

    fn unregister(&self, consumer: &MemoryConsumer) {
        self.even.unregister(consumer);
    }

    fn grow(&self, reservation: &MemoryReservation, additional: usize) {
        self.even.grow(reservation, additional);
    }

    fn shrink(&self, reservation: &MemoryReservation, shrink: usize) {
        self.even.shrink(reservation, shrink);
    }

    fn reserved(&self) -> usize {
        self.even.reserved()
    }

    fn memory_limit(&self) -> MemoryLimit {
        self.even.memory_limit()
    }
}

impl Display for SharedMemory {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        self.even.fmt(formatter)
    }
}
