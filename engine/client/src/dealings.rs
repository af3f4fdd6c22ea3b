//! What a run has had to do with sites: their evidence, and the bytes that went each way.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use hadal_plan::Traffic;
use hadal_protocol::{Counted, Handled};

use crate::Witness;
use crate::client::held;
use crate::connection::Connection;

#[derive(Default)]
pub struct Dealings {
    /// Each with what it proved on that connection.
    pub sites: Mutex<Vec<(String, Arc<Witness>)>>,
    pub fetched: AtomicU64,
    /// Besides plans and keys.
    pub sent: AtomicU64,
    /// What each site's parties sent each other, and how long that took.
    pub(crate) exchanged: Mutex<Vec<(String, Counted)>>,
    /// What each worker of a pool did, and the addresses of those that were away.
    pub handled: Mutex<BTreeMap<String, Handled>>,
    pub absent: Mutex<BTreeSet<String>>,
    /// The bits of a float: how much of the stage that is running has been done.
    pub(crate) progress: AtomicU64,
}

impl Dealings {
    /// From 0 to 1, where a site says.
    pub fn progress(&self) -> Option<f64> {
        Some(f64::from_bits(self.progress.load(Ordering::Relaxed))).filter(|share| *share > 0.0)
    }

    pub fn traffic(&self) -> Option<Traffic> {
        held(&self.exchanged).iter().map(|(_, own)| own.traffic).reduce(|all, own| all + own)
    }

    pub(crate) fn saw(&self, site: &str, connection: &Connection) {
        held(&self.sites).push((site.to_owned(), Arc::clone(&connection.witness)));
    }

    pub(crate) fn count_fetched(&self, bytes: usize) {
        self.fetched.fetch_add(bytes as u64, Ordering::Relaxed);
    }

    pub(crate) fn count_handled(&self, worker: String, Handled { rows, read, sent }: Handled) {
        let mut all = held(&self.handled);
        let own = all.entry(worker).or_default();
        *own = Handled {
            rows: own.rows.saturating_add(rows),
            read: own.read.saturating_add(read),
            sent: own.sent.saturating_add(sent),
        };
    }

    pub(crate) fn add(&self, other: &Self) {
        let handled = held(&other.handled).clone();
        handled.into_iter().for_each(|(worker, handled)| self.count_handled(worker, handled));
        let absent = held(&other.absent).clone();
        held(&self.absent).extend(absent);
        let sites = held(&other.sites).clone();
        held(&self.sites).extend(sites);
        let exchanged = held(&other.exchanged).clone();
        held(&self.exchanged).extend(exchanged);
        self.fetched.fetch_add(other.fetched.load(Ordering::Relaxed), Ordering::Relaxed);
    }
}
