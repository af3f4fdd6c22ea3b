use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::timeout;

use crate::threads::held;

/// For all members to arrive and countersign.
pub(super) const MEETING_TIME: Duration = Duration::from_secs(25);

/// Where a run leaves something for a connection that has yet to come, or has come first.
pub(super) struct Rendezvous<K, V>(Mutex<HashMap<K, V>>, Notify);

impl<K, V> Default for Rendezvous<K, V> {
    fn default() -> Self {
        Self(Mutex::default(), Notify::new())
    }
}

impl<K: Eq + Hash, V> Rendezvous<K, V> {
    pub(super) fn put(&self, key: K, value: V) {
        held(&self.0).insert(key, value);
        self.1.notify_waiters();
    }

    pub(super) async fn take(&self, key: K) -> Option<V> {
        let taking = async {
            loop {
                let put = self.1.notified();
                if let Some(value) = held(&self.0).remove(&key) {
                    return value;
                }
                put.await;
            }
        };
        timeout(MEETING_TIME, taking).await.ok()
    }

    pub(super) fn clear(&self, is_meant: impl Fn(&K) -> bool) {
        held(&self.0).retain(|key, _| !is_meant(key));
    }
}
