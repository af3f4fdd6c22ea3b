use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use hadal_crypto::PublicIdentity;
use hadal_protocol::Fault;

use super::Shelf;
use crate::Size;

/// At least the bytes that each workspace stores. They are counted anew only when that would refuse an upload.
#[derive(Default)]
pub(crate) struct Usage(Mutex<HashMap<PublicIdentity, u64>>);

impl Usage {
    pub(crate) fn charge(&self, shelf: &Shelf, bytes: u64, quota: Option<Size>) -> Result<(), Fault> {
        let all = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(quota) = quota else {
            all().remove(&shelf.owner);
            return Ok(());
        };
        let fits = |used: &u64| used.saturating_add(bytes) <= quota.0;
        let known = all().get(&shelf.owner).copied().filter(fits);
        let used = known.map_or_else(|| shelf.bytes(), Ok)?;
        if !fits(&used) {
            return Err(Fault::Refused(format!(
                "this workspace may store {quota} there, has {}, and is sending {} more. Drop a table, or ask the site's administrator to raise its quota",
                Size(used),
                Size(bytes)
            )));
        }
        all().insert(shelf.owner, used + bytes);
        Ok(())
    }
}
