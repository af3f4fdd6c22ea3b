//! Setting the catalog beside what a site holds: later versions to adopt, and segments that nothing lists.

use std::collections::HashSet;

use hadal_plan::same_name;
use hadal_protocol::{Holding, Request};
use hadal_workspace::{Event, EventKind, Restored, Reworking, TableRecord, now_ms};

use crate::change::{supersede, vacate};
use crate::errands::{discard, sweep};
use crate::{Change, Client, ClientError, SiteError, Table};

/// A segment that this workspace knows nothing of may be another copy's running upload, until it is this old.
const ABANDONED_SECONDS: u64 = 24 * 60 * 60;

/// What became of a version that a site offered.
pub enum CaughtUp {
    /// With the version that the catalog had before, if it had one.
    Adopted(Box<Table>, Option<u64>),
    /// This workspace has changed the table at another site, so each has rows that the other may lack.
    Forked(String),
}

impl Client {
    /// Those of each worker.
    async fn holdings_by_worker(&self, site: &str) -> Result<Vec<Vec<Holding>>, ClientError> {
        let answers = self.ask_all(site, self.workers_of(site)?, &Request::List).await?;
        answers.iter().map(|answer| serde_json::from_slice(answer).map_err(|_| SiteError::Nonsense.at(site))).collect()
    }

    pub(crate) async fn holdings(&self, site: &str) -> Result<Vec<Holding>, ClientError> {
        Ok(self.holdings_by_worker(site).await?.into_iter().flatten().collect())
    }
}

fn segments_of(holdings: &[Holding]) -> HashSet<hadal_plan::SegmentId> {
    holdings.iter().flat_map(|holding| &holding.segments).map(|segment| segment.id).collect()
}

/// `name`, or the first of `name_2`, `name_3` and so on that is free.
pub fn free_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name}_{number}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

impl Change {
    /// Whether the table lives on where it is, with changes that did not just come from a backup.
    async fn lives_on(&self, table: &Table) -> Result<bool, ClientError> {
        let restored = self.client.workspace.read(|catalog| catalog.get::<Restored>(""))?;
        let is_published =
            |holdings: Vec<Holding>| holdings.iter().any(|holding| holding.manifest.as_ref() == Some(&table.signed));
        Ok(restored.is_none_or(|restored| table.updated_at > restored.as_of)
            && self.client.holdings(&table.facts.site).await.map_or(true, is_published))
    }

    /// Adopts every manifest at the site that this workspace signed, unless the catalog has a later one or a rival.
    pub async fn catch_up(&mut self, site: &str) -> Result<Vec<CaughtUp>, ClientError> {
        let (client, mut caught_up) = (&self.client, Vec::new());
        let mut holdings = client.holdings(site).await?;
        // Known tables first, so that one that was renamed frees its old name.
        holdings.sort_by_key(|holding| self.before.iter().all(|table| table.facts.id != holding.table));
        for signed in holdings.iter().filter_map(|holding| holding.manifest.clone()) {
            let record = TableRecord {
                name: String::new(),
                site: site.to_owned(),
                owner: None,
                manifest: signed,
                updated_at: now_ms(),
            };
            let Ok(found) = client.open_table(record.clone()) else { continue };
            let old = self.before.iter().find(|table| table.facts.id == found.facts.id);
            let moved = old.filter(|old| old.facts.site != site);
            match old {
                Some(old) if old.owner.is_some() || old.signed == found.signed => continue,
                Some(old) if moved.is_some() && self.lives_on(old).await? => {
                    caught_up.push(CaughtUp::Forked(old.facts.name.clone()));
                    continue;
                }
                Some(old) if old.manifest.version > found.manifest.version => continue,
                _ => {}
            }
            let written = found.manifest.describe_with(&found.key).map_err(|_| client.workspace.damaged())?.name;
            let is_taken = |name: &str| {
                self.before.iter().any(|other| other.facts.id != found.facts.id && same_name(&other.facts.name, name))
            };
            let new = client.open_table(TableRecord { name: free_name(&written, is_taken), ..record })?;
            let text = format!("Adopted version {} of {} from its site.", new.manifest.version, new.facts.name);
            client.workspace.write(|catalog| {
                supersede(catalog, old, Some(&new))?;
                // What a restore put back there must not outlive a later erasure. The backup still has it.
                moved.iter().try_for_each(|old| vacate(catalog, old, None))?;
                catalog.log(Event::new(EventKind::Table, text, [new.logged.clone()]).at(site))
            })?;
            client.tell_briefly(moved.map(|old| old.facts.site.clone()).into_iter().collect()).await;
            caught_up.push(CaughtUp::Adopted(Box::new(new), old.map(|old| old.manifest.version)));
            self.before = client.tables()?;
        }
        Ok(caught_up)
    }

    /// This workspace's tables of which their site lacks segments, each with whether it lacks them all.
    pub async fn incomplete(&self, site: &str) -> Result<Vec<(Table, bool)>, ClientError> {
        let holdings = self.client.holdings_by_worker(site).await?;
        let held: Vec<_> = holdings.iter().map(|own| segments_of(own)).collect();
        let lacking = |table: &Table| {
            let holders = 0..self.client.parties_of(table).unwrap_or(1);
            let is_held = |id| holders.clone().all(|party| held.get(party).is_some_and(|own| own.contains(id)));
            table.manifest.segments.iter().filter(|segment| !is_held(&segment.id)).count()
        };
        let here =
            self.before.iter().filter(|table| table.facts.site == site && table.owner.is_none() && lacking(table) > 0);
        Ok(here.map(|table| (table.clone(), lacking(table) == table.facts.segments)).collect())
    }

    /// Removes what interrupted uploads left at a site, and returns how many segments that was.
    pub async fn collect(&self, site: &str) -> Result<usize, ClientError> {
        let (client, workspace) = (&self.client, &self.client.workspace);
        let all = |holdings: &[Holding]| segments_of(holdings).len();
        let before = client.holdings(site).await?;
        workspace.write(|catalog| {
            let reworked =
                catalog.all::<Reworking>()?.into_iter().flat_map(|work| work.done).flat_map(|(_, made)| made);
            let listed = self.before.iter().flat_map(|table| table.manifest.segments.iter().cloned());
            let used: HashSet<_> = listed.chain(reworked).map(|segment| segment.id).collect();
            for holding in &before {
                // A version that this workspace does not know is for catching up with, not for tidying.
                let is_current = |table: &Table| holding.manifest.as_ref() == Some(&table.signed);
                if holding.manifest.is_none() || self.before.iter().any(is_current) {
                    let abandoned = holding
                        .segments
                        .iter()
                        .filter(|segment| segment.age > ABANDONED_SECONDS && !used.contains(&segment.id));
                    discard(catalog, site, holding.table, abandoned.map(|segment| segment.id).collect())?;
                }
            }
            sweep(catalog)
        })?;
        Ok(all(&before).saturating_sub(all(&client.holdings(site).await?)))
    }
}
