use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use hadal_crypto::PublicIdentity;
use hadal_protocol::Fault;

use super::Shelf;
use crate::Size;
use crate::threads::held;

#[derive(Clone, Default)]
pub(crate) struct Usage(Arc<Mutex<HashMap<PublicIdentity, Account>>>);

#[derive(Default)]
struct Account {
    /// All that it has begun to send since the worker started, and what of that is still under way.
    sent: u64,
    arriving: u64,
    /// What was stored when it was last counted, and how much of `sent` that covers.
    counted: Option<(u64, u64)>,
}

/// An upload that is under way.
pub(crate) struct Charge(Usage, PublicIdentity, u64);

impl Account {
    /// Removals are not taken off, so it is at least the truth.
    fn used(&self) -> Option<u64> {
        self.counted.map(|(stored, covered)| stored.saturating_add(self.sent.wrapping_sub(covered)))
    }
}

impl Usage {
    fn accounts(&self) -> MutexGuard<'_, HashMap<PublicIdentity, Account>> {
        held(&self.0)
    }

    /// The shelf is counted anew only when the upload would otherwise be refused.
    pub(crate) fn charge(&self, shelf: &Shelf, bytes: u64, quota: Option<Size>) -> Result<Charge, Fault> {
        let mut recount = None;
        loop {
            let mut accounts = self.accounts();
            let account = accounts.entry(shelf.owner).or_default();
            account.counted = recount.or(account.counted);
            let is_over = |quota: &Size| account.used().is_none_or(|used| used.saturating_add(bytes) > quota.0);
            let Some(quota) = quota.filter(is_over) else {
                (account.sent, account.arriving) =
                    (account.sent.wrapping_add(bytes), account.arriving.wrapping_add(bytes));
                return Ok(Charge(self.clone(), shelf.owner, bytes));
            };
            if let Some(used) = recount.and(account.used()) {
                return Err(Fault::Refused(format!(
                    "this workspace may store {quota} there, has {}, and is sending {} more. Drop a table, or ask the site's administrator to raise its quota",
                    Size(used),
                    Size(bytes)
                )));
            }
            let covered = account.sent.wrapping_sub(account.arriving);
            drop(accounts);
            recount = Some((shelf.bytes()?, covered));
        }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        let Self(usage, owner, bytes) = self;
        usage.accounts().entry(*owner).and_modify(|account| account.arriving = account.arriving.wrapping_sub(*bytes));
    }
}
