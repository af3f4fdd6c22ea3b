//! What sites must still be told. A segment is noted before it is uploaded, so whatever is cut short can be found again.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use hadal_plan::{SegmentId, TableId};
use hadal_protocol::{Fault, Request};
use hadal_workspace::{Chore, Errand, Record, Sent, Transaction, WorkspaceError};

use crate::connection::Connection;
use crate::{Client, ClientError, SiteError};

/// How long a failed change spends on removing what it uploaded.
const TIDY_TIME: Duration = Duration::from_secs(10);
/// A query that has just been closed takes a moment to let go of its segments.
const TRIES: usize = 4;
const PAUSE: Duration = Duration::from_millis(50);

pub(crate) fn discard(
    catalog: &Transaction,
    site: &str,
    table: TableId,
    segments: Vec<SegmentId>,
) -> Result<(), WorkspaceError> {
    if segments.is_empty() {
        Ok(())
    } else {
        catalog.put(&Errand { site: site.to_owned(), chore: Chore::Discard { table, segments } })
    }
}

/// These segments are in use.
pub(crate) fn claim(catalog: &Transaction, segments: impl Iterator<Item = SegmentId>) -> Result<(), WorkspaceError> {
    let segments: HashSet<_> = segments.collect();
    let sent = catalog.all::<Sent>()?;
    sent.iter()
        .filter(|sent| segments.contains(&sent.segment))
        .try_for_each(|sent| catalog.remove::<Sent>(&sent.name()))
}

/// Gives up every segment that was sent and never claimed, and returns their sites. Only the holder of the writer's
/// lock may call this, because only then is no upload running.
pub(crate) fn sweep(catalog: &Transaction) -> Result<BTreeSet<String>, WorkspaceError> {
    let sent = catalog.all::<Sent>()?;
    for run in sent.chunk_by(|one, other| (&one.site, one.table) == (&other.site, other.table)) {
        discard(catalog, &run[0].site, run[0].table, run.iter().map(|sent| sent.segment).collect())?;
    }
    catalog.keep_latest::<Sent>(0)?;
    Ok(sent.into_iter().map(|sent| sent.site).collect())
}

impl Client {
    /// Returns the first fault that left an errand waiting. Each goes to every worker, whose connections are added.
    pub(crate) async fn run_errands(
        &self,
        site: &str,
        connections: &mut Vec<Connection>,
    ) -> Result<Option<Fault>, ClientError> {
        let mut waiting = None;
        for errand in
            self.workspace.read(|catalog| catalog.all::<Errand>())?.into_iter().filter(|errand| errand.site == site)
        {
            for party in connections.len()..self.workers_of(site)? {
                connections.push(self.attested(site, party).await?);
            }
            let request = match errand.chore.clone() {
                Chore::Publish(manifest) => Request::Publish { manifest },
                Chore::Remove(manifest) => Request::Remove { manifest },
                Chore::Discard { table, segments } => Request::Discard { table, segments },
                Chore::Forget { table, segments } => {
                    if self.forget(site, table, segments).await? {
                        self.workspace.write(|catalog| catalog.remove::<Errand>(&errand.name()))?;
                    }
                    continue;
                }
            };
            let mut is_done = true;
            for connection in connections.iter_mut() {
                match connection.request(&request).await {
                    // Stale: another process got there first, with a later version.
                    Ok(()) | Err(SiteError::Fault(Fault::Stale { .. })) => {}
                    Err(SiteError::Fault(Fault::Busy)) => (waiting, is_done) = (Some(Fault::Busy), false),
                    // A site with a full disk can still answer queries. The errand waits, and those after it keep their order.
                    Err(SiteError::Fault(fault @ Fault::Storage(_))) => return Ok(Some(fault)),
                    Err(cause) => return Err(cause.at(&connection.label)),
                }
            }
            if is_done {
                if let Chore::Discard { table, segments } = errand.chore.clone()
                    && !self.forget(site, table, segments.clone()).await?
                {
                    let later = Errand { site: site.to_owned(), chore: Chore::Forget { table, segments } };
                    self.workspace.write(|catalog| catalog.put(&later))?;
                }
                self.workspace.write(|catalog| catalog.remove::<Errand>(&errand.name()))?;
            }
        }
        Ok(waiting)
    }

    /// Returns why each site that has errands left could not finish them.
    pub(crate) async fn tell(&self, sites: BTreeSet<String>) -> Vec<String> {
        let tell = async |site: &str| {
            let mut connections = vec![self.attested(site, 0).await?];
            let mut waiting = self.run_errands(site, &mut connections).await?;
            for _ in 1..TRIES {
                if matches!(waiting, Some(Fault::Busy)) {
                    tokio::time::sleep(PAUSE).await;
                    waiting = self.run_errands(site, &mut connections).await?;
                }
            }
            connections.into_iter().for_each(|connection| self.put_back(site, connection));
            waiting.map_or(Ok(()), |fault| Err(SiteError::Fault(fault).at(site)))
        };
        let mut untold = Vec::new();
        for site in &sites {
            untold.extend(tell(site).await.err().map(|reason: ClientError| {
                format!(
                    "The change is made, but the site keeps the encrypted segments that it had until the next connection ({reason})."
                )
            }));
        }
        untold
    }

    pub(crate) async fn tell_briefly(&self, sites: BTreeSet<String>) {
        let _ = tokio::time::timeout(TIDY_TIME, self.tell(sites)).await;
    }
}
