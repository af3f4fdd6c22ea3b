//! The servers that could once read some of a table. No later protection hides those values from them.

use std::collections::HashSet;

use hadal_client::{Client, LOCAL, trust_in};
use hadal_crypto::PublicIdentity;
use hadal_plan::{ColumnPolicy, Protection, Sensitivity, TablePolicy, Trust};
use hadal_protocol::WorkerUrl;
use hadal_workspace::SiteRecord;

use super::history::History;
use crate::Failure;

/// More columns than this are not listed, if they are all that there are.
const MAX_NAMED: usize = 4;

/// One site, as it was when it could read.
struct Opening {
    site: String,
    addresses: Vec<String>,
    fingerprints: Vec<PublicIdentity>,
    /// Empty where only the log has the site.
    columns: Vec<String>,
    /// It was of an earlier table of the same name.
    is_earlier: bool,
}

impl Opening {
    fn all(client: &Client, history: &History, is_earlier: bool) -> Result<Vec<Self>, Failure> {
        let account = if is_earlier { &history.earlier } else { &history.own };
        // Of an enclave, the log says whether it was in fact sent keys, unless colleagues had them or a part is lost.
        let is_log_whole = !account.logged.was_shared && history.restored.is_none();
        let had_keys = |site: &String| account.logged.releases.get(site).is_some_and(|(_, simulated)| *simulated > 0);
        let mut all = Vec::new();
        for to in account.disclosed.sites.iter().filter(|to| !to.readable.is_empty()) {
            if had_keys(&to.site) || !is_log_whole || !client.protector(to.protection)?.leakage().needs_keys() {
                let (addresses, fingerprints) = (to.addresses.clone(), to.fingerprints.clone());
                all.push(Self {
                    site: to.site.clone(),
                    addresses,
                    fingerprints,
                    columns: to.readable.clone(),
                    is_earlier,
                });
            }
        }
        let is_unrecorded = |site: &&String| had_keys(site) && all.iter().all(|own| own.site != **site);
        let in_collaborations = account.logged.collaborations.values().flat_map(|own| &own.simulated);
        for site in Vec::from_iter(account.logged.releases.keys().filter(is_unrecorded).chain(in_collaborations)) {
            let (addresses, fingerprints, columns) = Default::default();
            all.push(Self { site: site.clone(), addresses, fingerprints, columns, is_earlier });
        }
        all.retain(|own| own.site != LOCAL);
        Ok(all)
    }

    /// A name may have been pointed at another server, so it counts only where nothing else is known. A new worker at
    /// an old address is likely to have the same administrator.
    fn is(&self, site: &SiteRecord) -> bool {
        let is_known =
            |url: &WorkerUrl| self.fingerprints.contains(&url.fingerprint) || self.addresses.contains(&url.address);
        if self.addresses.is_empty() { self.site == site.name } else { site.workers.iter().any(is_known) }
    }
}

pub(crate) struct Openings {
    table: String,
    /// The columns that are to be hidden.
    hidden: Vec<String>,
    each: Vec<Opening>,
}

fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    names.map(String::as_str).filter(|name| seen.insert(*name)).collect()
}

impl Openings {
    /// Columns that `policy` marks `none` do not count.
    pub(crate) fn of(client: &Client, table: &str, history: &History, policy: &TablePolicy) -> Result<Self, Failure> {
        let is_hidden = |column: &&ColumnPolicy| column.sensitivity != Sensitivity::None;
        // A column that the table no longer has may be there under another name.
        let now = |name: &String| match policy.position(name) {
            Some(position) => Some(&policy.columns[position]).filter(is_hidden).map(|own| own.name.clone()),
            None => Some(name.clone()),
        };
        let mut each = Opening::all(client, history, false)?;
        each.extend(Opening::all(client, history, true)?);
        each.retain_mut(|own| {
            let is_unknown = own.columns.is_empty();
            own.columns = own.columns.iter().filter_map(now).collect();
            is_unknown || !own.columns.is_empty()
        });
        let hidden = policy.columns.iter().filter(is_hidden).map(|own| own.name.clone()).collect();
        Ok(Self { table: table.to_owned(), hidden, each })
    }

    pub(crate) fn has(&self, site: &SiteRecord) -> bool {
        self.each.iter().any(|own| own.is(site))
    }

    /// The table, or else the earlier one, with those of its columns that the site could read.
    fn read_by(&self, site: &SiteRecord, is_earlier: bool) -> Option<String> {
        let found = Vec::from_iter(self.each.iter().filter(|own| own.is(site) && own.is_earlier == is_earlier));
        let columns = distinct(found.iter().flat_map(|own| &own.columns));
        let which = if found.iter().any(|own| own.columns.is_empty()) {
            String::new()
        } else if columns.len() > MAX_NAMED && self.hidden.iter().all(|own| columns.contains(&own.as_str())) {
            " (every sensitive column)".to_owned()
        } else {
            format!(" ({})", columns.join(", "))
        };
        (!found.is_empty())
            .then(|| format!("{}{}{which}", if is_earlier { "an earlier table called " } else { "" }, self.table))
    }

    /// For a site that is to hold these tables. Nothing if it can still read under `protection`: its headline says more.
    pub(crate) fn warning(
        all: &[Self],
        client: &Client,
        site: &str,
        protection: Protection,
    ) -> Result<Option<String>, Failure> {
        let site = &client.site(site)?;
        if matches!(trust_in(site).under(client.protector(protection)?.leakage()), Trust::Simulated | Trust::OneHost) {
            return Ok(None);
        }
        let read = all.iter().flat_map(|own| [false, true].map(|is_earlier| own.read_by(site, is_earlier))).flatten();
        let read = Vec::from_iter(read).join(", ");
        let names = all.iter().flat_map(|own| &own.each).filter(|own| own.is(site)).map(|own| &own.site);
        let others = distinct(names.filter(|name| **name != site.name)).join(" and ");
        let alias =
            if others.is_empty() { others } else { format!(", which has a server that site {others} has had,") };
        Ok((!read.is_empty()).then(|| {
            format!(
                "Site {}{alias} could once read values of {read}, and may still know them. No protection undoes that.",
                site.name
            )
        }))
    }
}
