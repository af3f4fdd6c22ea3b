//! Which of a pool's workers are there. One that is away is done without; one that fails its attestation is an error.

use std::collections::HashMap;
use std::sync::MutexGuard;
use std::time::{Duration, Instant};

use futures::stream::{FuturesUnordered, StreamExt};
use hadal_crypto::PublicIdentity;
use hadal_plan::{SegmentId, TableId, Trust};
use hadal_protocol::Request;
use hadal_workspace::{Attestation, SiteRecord};

use crate::client::held;
use crate::connection::Connection;
use crate::sites::attestation;
use crate::{Client, ClientError, SiteError};

/// Once one worker has answered, how long the others have.
const GRACE: Duration = Duration::from_secs(4);
/// A worker that was away is not waited for again this soon, unless no other answers.
const LEAVE: Duration = Duration::from_secs(30);

pub(crate) struct Members {
    /// At least one, in the site's order.
    pub(crate) present: Vec<Connection>,
    /// The addresses of the others.
    pub(crate) absent: Vec<String>,
}

pub(crate) fn check_storage(site: &SiteRecord, members: &[Connection]) -> Result<(), (usize, SiteError)> {
    let storage = |member: &Connection| member.greeting().storage.clone();
    if let Some(odd) = members.iter().find(|member| site.storage.is_some() && storage(member) != site.storage) {
        return Err((odd.party, if storage(odd).is_none() { SiteError::OwnStorage } else { SiteError::MovedStorage }));
    }
    let Some(first) = members.first().filter(|_| site.workers.len() > 1) else { return Ok(()) };
    match members.iter().find(|member| storage(member).is_none() || storage(member) != storage(first)) {
        Some(odd) if storage(odd).is_none() => Err((odd.party, SiteError::OwnStorage)),
        Some(odd) => Err((odd.party, SiteError::OtherStorage(first.party + 1))),
        None => Ok(()),
    }
}

impl Client {
    fn away(&self) -> MutexGuard<'_, HashMap<PublicIdentity, Instant>> {
        held(&self.away)
    }

    pub(crate) fn mark_away(&self, worker: PublicIdentity) {
        self.away().insert(worker, Instant::now());
    }

    /// Attests every worker afresh, and returns the addresses of those that are away. The site need not have been stored.
    pub async fn verify_pool(&self, site: &SiteRecord) -> Result<Vec<String>, ClientError> {
        self.away().clear();
        held(&self.idle).retain(|(name, _), _| *name != site.name);
        let Members { present, absent } = self.members(site).await?;
        self.put_back_all(&site.name, present);
        Ok(absent)
    }

    pub(crate) async fn members(&self, site: &SiteRecord) -> Result<Members, ClientError> {
        let is_away =
            |at: &usize| self.away().get(&site.workers[*at].fingerprint).is_some_and(|since| since.elapsed() < LEAVE);
        let (away, others): (Vec<_>, Vec<_>) = (0..site.workers.len()).partition(is_away);
        let gathered = match self.gather(site, others).await {
            Ok(none) if none.is_empty() => self.gather(site, away).await,
            gathered => gathered,
        };
        let present = gathered.map_err(|(party, error)| {
            error.site_cause().into_iter().for_each(|cause| self.record(site, attestation(site, Err((party, cause)))));
            error
        })?;
        let absent = self.record_attendance(site, &present)?;
        Ok(Members { present, absent })
    }

    /// Records what those that answered have proved, and returns the addresses of the others.
    pub(crate) fn record_attendance(
        &self,
        site: &SiteRecord,
        present: &[Connection],
    ) -> Result<Vec<String>, ClientError> {
        self.away().retain(|worker, _| present.iter().all(|member| member.url.fingerprint != *worker));
        if let Err((party, cause)) = check_storage(site, present) {
            self.record(site, attestation(site, Err((party, &cause))));
            return Err(cause.at(&crate::sites::label(site, party)));
        }
        let absent = site.workers.iter().filter(|url| present.iter().all(|member| member.url != **url));
        let absent = Vec::from_iter(absent.map(|url| url.address.clone()));
        // The site is only as trusted as its least trusted worker.
        let rank = |own: &Attestation| {
            [Trust::Ordinary, Trust::Simulated, Trust::Tdx].iter().take_while(|trust| **trust != own.trust).count()
        };
        let Some(least) = present.iter().map(|member| attestation(site, Ok(member))).min_by_key(rank) else {
            let cause = SiteError::NoneAnswers(absent.join(", "));
            let refusal = Some(cause.to_string());
            self.record(site, Attestation { refusal, absent, ..attestation(site, Err((0, &cause))) });
            return Err(cause.at(&site.name));
        };
        let now = Attestation { absent: absent.clone(), ..least };
        if site
            .attestation
            .as_ref()
            .is_none_or(|last| last.at < now.at || *last != Attestation { at: last.at, ..now.clone() })
        {
            self.record(&SiteRecord { storage: present[0].greeting().storage.clone(), ..site.clone() }, now);
        }
        Ok(absent)
    }

    async fn gather(&self, site: &SiteRecord, mut places: Vec<usize>) -> Result<Vec<Connection>, (usize, ClientError)> {
        let reach = |place: usize| async move { (place, self.worker(site, place).await) };
        let (mut waiting, mut present) = (FuturesUnordered::from_iter(places.iter().copied().map(reach)), Vec::new());
        let mut deadline = None;
        loop {
            let next = match deadline {
                Some(deadline) => tokio::time::timeout_at(deadline, waiting.next()).await.unwrap_or(None),
                None => waiting.next().await,
            };
            match next {
                Some((place, Ok(member))) => {
                    deadline.get_or_insert(tokio::time::Instant::now() + GRACE);
                    places.retain(|own| *own != place);
                    present.push(member);
                }
                Some((_, Err(error))) if error.site_cause().is_some_and(SiteError::is_absence) => {}
                Some((place, Err(error))) => return Err((place, error)),
                None => break,
            }
        }
        places.into_iter().for_each(|place| self.mark_away(site.workers[place].fingerprint));
        present.sort_by_key(|member| member.party);
        Ok(present)
    }

    /// Has a pool's workers drop their copies of segments. Returns whether all of them have.
    pub(crate) async fn forget(
        &self,
        site: &str,
        table: TableId,
        segments: Vec<SegmentId>,
    ) -> Result<bool, ClientError> {
        let site = self.site(site)?;
        if !site.is_pool {
            return Ok(true);
        }
        let (Members { present, absent }, request) = (self.members(&site).await?, Request::Forget { table, segments });
        let mut is_done = absent.is_empty();
        for mut member in present {
            match member.request(&request).await {
                Ok(()) => self.put_back(&site.name, member),
                Err(_) => is_done = false,
            }
        }
        Ok(is_done)
    }
}
