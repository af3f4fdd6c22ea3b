//! The servers that could once read some of a table. No later protection hides those values from them.

use hadal_client::{Client, LOCAL, Table};
use hadal_plan::{ColumnLeak, Sensitivity, TablePolicy};
use hadal_workspace::{DisclosedFact, SiteRecord};

use super::learned::History;
use crate::Failure;

pub(crate) struct Openings {
    table: String,
    sites: Vec<String>,
    /// Those sites' workers', since a server may be added again under another name.
    addresses: Vec<String>,
}

impl Openings {
    /// Columns that `policy` leaves in the clear do not count.
    pub(crate) fn of(client: &Client, table: &Table, policy: &TablePolicy) -> Result<Self, Failure> {
        let History { own, earlier, .. } = History::of(client, table)?;
        let is_hidden =
            |name: &String| !policy.columns.iter().any(|own| own.name == *name && own.sensitivity == Sensitivity::None);
        let was_read =
            |fact: &DisclosedFact| ColumnLeak::gives_values(&fact.text) && fact.columns.iter().any(is_hidden);

        let (mut sites, mut addresses) = (Vec::new(), Vec::new());
        for account in [own, earlier] {
            let sent_keys = account.logged.releases.iter().filter(|(_, (_, simulated))| *simulated > 0);
            sites.extend(sent_keys.map(|(site, _)| site.clone()));
            for to in &account.disclosed.sites {
                // Of an enclave, the log says whether it was in fact sent keys.
                if !client.protector(to.protection)?.leakage().needs_keys() && to.facts.iter().any(was_read) {
                    sites.push(to.site.clone());
                }
            }
            sites.retain(|site| site != LOCAL);
            let open = account.disclosed.sites.into_iter().filter(|to| sites.contains(&to.site));
            addresses.extend(open.flat_map(|to| to.addresses));
        }
        Ok(Self { table: table.facts.name.clone(), sites, addresses })
    }

    pub(crate) fn has(&self, site: &SiteRecord) -> bool {
        self.sites.contains(&site.name) || site.workers.iter().any(|url| self.addresses.contains(&url.address))
    }

    /// For a site that is about to be given these tables.
    pub(crate) fn warning(all: &[Self], site: &SiteRecord) -> Option<String> {
        let tables = Vec::from_iter(all.iter().filter(|own| own.has(site)).map(|own| own.table.as_str())).join(", ");
        (!tables.is_empty()).then(|| {
            format!(
                "Site {} could once read values of {tables}, and may still know them. No protection undoes that.",
                site.name
            )
        })
    }
}
