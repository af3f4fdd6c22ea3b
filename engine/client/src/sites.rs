//! From a site's name to an attested connection.

use std::collections::HashSet;

use futures::future::try_join_all;
use hadal_attest::{Claims, Hardware, SitePolicy};
use hadal_plan::{Trust, same_name};
use hadal_protocol::{ChannelError, Greeting, Request, WorkerUrl, shares_a_host};
use hadal_workspace::{Attestation, Record, Seat, SiteRecord, now_ms};

use crate::client::held;
use crate::connection::{Connection, Reached};
use crate::{Client, ClientError, SiteError};

pub const LOCAL: &str = "local";
/// The workers of a site that holds shares.
pub const PARTIES: usize = 3;
const MAX_IDLE: usize = 4;

/// The least that the site's policy lets it be. Whatever it proved last time, it may be that at the next run.
pub fn trust_in(site: &SiteRecord) -> Trust {
    match &site.attestation {
        _ if site.name == LOCAL => Trust::Local,
        _ if site.parties() == PARTIES && shares_a_host(&site.workers) => Trust::OneHost,
        _ if site.parties() == PARTIES => Trust::Split,
        _ if site.policy.allow_simulated => Trust::Simulated,
        Some(attestation) => attestation.trust,
        None => Trust::Unverified,
    }
}

pub fn trust_of(hardware: Hardware) -> Trust {
    match hardware {
        Hardware::Sgx => Trust::Sgx,
        Hardware::Tdx => Trust::Tdx,
    }
}

pub(crate) fn check_parties(connections: &[Connection]) -> Result<(), SiteError> {
    let greetings = || connections.iter().map(Connection::greeting);
    let mut buckets = HashSet::new();
    if connections.len() > 1 && greetings().any(|greeting| greeting.level < Greeting::PARTIES_LEVEL) {
        return Err(ChannelError::Older.into());
    }
    if greetings().flat_map(|greeting| &greeting.storage).all(|id| buckets.insert(id)) {
        Ok(())
    } else {
        Err(SiteError::OneStorage)
    }
}

fn local_site() -> SiteRecord {
    let policy = SitePolicy { allow_simulated: true, ..SitePolicy::default() };
    SiteRecord {
        name: LOCAL.to_owned(),
        workers: Vec::new(),
        policy,
        attestation: None,
        reencryptor: None,
        is_pool: false,
        storage: None,
    }
}

impl Client {
    pub fn sites(&self) -> Result<Vec<SiteRecord>, ClientError> {
        Ok([vec![local_site()], self.workspace.read(|catalog| catalog.all())?].concat())
    }

    pub fn site(&self, name: &str) -> Result<SiteRecord, ClientError> {
        if same_name(name, LOCAL) {
            return Ok(local_site());
        }
        self.workspace.read(|catalog| catalog.get(name))?.ok_or_else(|| ClientError::UnknownSite(name.to_owned()))
    }

    /// Attests the site afresh, and records how that went.
    pub async fn verify(&self, name: &str) -> Result<(), ClientError> {
        let site = self.site(name)?;
        if site.is_pool {
            return self.verify_pool(&site).await.map(drop);
        }
        for party in 0..site.workers.len().max(1) {
            self.put_back(&site.name, self.attest(&site, party).await?);
        }
        Ok(())
    }

    /// A site for which a measurement is pinned cannot deny that it has one: its attestation fails.
    pub async fn has_enclave(&self, site: &SiteRecord) -> Result<bool, ClientError> {
        if site.name == LOCAL {
            return Ok(true);
        }
        let connection = self.attested(&site.name, 0).await?;
        let has_one = connection.claims().is_ok();
        self.put_back(&site.name, connection);
        Ok(has_one)
    }

    /// Before any share is sent: gives each of three workers its place for good, unless one has had another.
    pub fn take_seats(&self, site: &SiteRecord) -> Result<(), ClientError> {
        let mut new = Vec::new();
        for (party, url) in site.workers.iter().enumerate().filter(|_| site.parties() == PARTIES) {
            let seat = Seat { worker: url.fingerprint, party };
            match self.workspace.read(|catalog| catalog.get::<Seat>(&seat.name()))? {
                Some(taken) if taken.party != party => {
                    return Err(ClientError::Seat {
                        address: url.address.clone(),
                        was: taken.party + 1,
                        now: party + 1,
                    });
                }
                Some(_) => {}
                None => new.push(seat),
            }
        }
        if !new.is_empty() {
            self.workspace.write(|catalog| new.iter().try_for_each(|seat| catalog.put(seat)))?;
        }
        Ok(())
    }

    /// How many of a site's workers may hold something.
    pub(crate) fn workers_of(&self, name: &str) -> Result<usize, ClientError> {
        let site = self.site(name)?;
        Ok(if site.name == LOCAL && self.local_folder(1).exists() { PARTIES } else { site.parties().max(1) })
    }

    /// An attested connection to a site that has been told of every committed change.
    pub(crate) async fn connect(&self, name: &str) -> Result<Connection, ClientError> {
        Ok(self.connect_all(name, 1).await?.swap_remove(0))
    }

    /// The same, to each of its first workers.
    pub(crate) async fn connect_all(&self, name: &str, count: usize) -> Result<Vec<Connection>, ClientError> {
        let mut connections = try_join_all((0..count).map(|party| self.attested(name, party))).await?;
        check_parties(&connections).map_err(|cause| cause.at(name))?;
        self.run_errands(name, &mut connections).await?;
        self.put_back_all(name, connections.split_off(count));
        Ok(connections)
    }

    /// One request, and all of its answer.
    pub(crate) async fn ask(&self, site: &str, request: &Request) -> Result<Vec<u8>, ClientError> {
        Ok(self.ask_all(site, 1, request).await?.swap_remove(0))
    }

    pub(crate) async fn ask_all(
        &self,
        site: &str,
        count: usize,
        request: &Request,
    ) -> Result<Vec<Vec<u8>>, ClientError> {
        let mut answers = Vec::new();
        for mut connection in self.connect_all(site, count).await? {
            answers.push(connection.ask(request).await.map_err(|cause| cause.at(&connection.label))?);
            self.put_back(site, connection);
        }
        Ok(answers)
    }

    /// A pool is one party, for which its first worker that answers speaks.
    pub(crate) async fn attested(&self, name: &str, party: usize) -> Result<Connection, ClientError> {
        let site = self.site(name)?;
        if !site.is_pool {
            return self.worker(&site, party).await;
        } else if party > 0 {
            return Err(SiteError::TooFew.at(name));
        }
        let mut present = self.members(&site).await?.present;
        self.put_back_all(name, present.split_off(1));
        Ok(present.remove(0))
    }

    pub(crate) async fn worker(&self, site: &SiteRecord, party: usize) -> Result<Connection, ClientError> {
        loop {
            let idle = held(&self.idle).get_mut(&(site.name.clone(), party)).and_then(Vec::pop);
            let Some(mut connection) = idle else { break self.attest(site, party).await };
            // Another process may have changed the site since.
            let is_current = connection.policy == site.policy
                && (site.name == LOCAL || site.workers.get(party) == Some(&connection.url));
            if is_current && connection.is_usable().await {
                break Ok(connection);
            }
        }
    }

    pub(crate) fn put_back(&self, site: &str, connection: Connection) {
        let mut idle = held(&self.idle);
        let idle = idle.entry((site.to_owned(), connection.party)).or_default();
        if idle.len() < MAX_IDLE {
            idle.push(connection);
        }
    }

    pub(crate) fn put_back_all(&self, site: &str, connections: Vec<Connection>) {
        connections.into_iter().for_each(|connection| self.put_back(site, connection));
    }

    pub(crate) async fn url_of(&self, site: &SiteRecord, party: usize) -> Result<WorkerUrl, SiteError> {
        match site.workers.get(party) {
            Some(url) => Ok(url.clone()),
            None if site.name == LOCAL => self.local_url(party).await,
            None => Err(SiteError::TooFew),
        }
    }

    pub(crate) async fn attest(&self, site: &SiteRecord, party: usize) -> Result<Connection, ClientError> {
        self.restrictions().check_site(site)?;
        let label = label(site, party);
        let attempt = async {
            let url = self.url_of(site, party).await?;
            let reached = Reached::open(&url, self.workspace.identity()).await?;
            reached.attest(&self.setup.verifier, url, site.policy.clone(), (party, label.clone())).await
        };
        let outcome = attempt.await;
        if !site.is_pool && (party == 0 || outcome.is_err()) {
            self.record(site, attestation(site, outcome.as_ref().map_err(|refusal| (party, refusal))));
        }
        outcome.map_err(|cause| cause.at(&label))
    }

    /// With a pool's storage, if that is new. A full disk need not stop a query.
    pub(crate) fn record(&self, site: &SiteRecord, attestation: Attestation) {
        if site.name != LOCAL {
            let _ = self.workspace.write(|catalog| match catalog.get::<SiteRecord>(&site.name)? {
                Some(now) if now.workers == site.workers && now.policy == site.policy => catalog.put(&SiteRecord {
                    attestation: Some(attestation),
                    storage: now.storage.or(site.storage.clone()),
                    ..now
                }),
                _ => Ok(()),
            });
        }
    }
}

pub(crate) fn label(site: &SiteRecord, party: usize) -> String {
    match site.workers.get(party) {
        Some(url) if site.workers.len() > 1 => format!("{}, worker {} ({})", site.name, party + 1, url.address),
        _ if party > 0 => format!("{}, worker {}", site.name, party + 1),
        _ => site.name.clone(),
    }
}

/// What a worker proved, or which one failed and why.
pub(crate) fn attestation(site: &SiteRecord, outcome: Result<&Connection, (usize, &SiteError)>) -> Attestation {
    let (measurement, tcb_status, advisories, refusal, absent) = Default::default();
    let at = outcome.map_or_else(|_| now_ms(), |connection| connection.witness.at);
    let blank = Attestation { at, trust: Trust::Unverified, measurement, tcb_status, advisories, refusal, absent };
    match outcome.map(|connection| connection.witness.claims.clone()) {
        Ok(None) => Attestation { trust: Trust::Ordinary, ..blank },
        Ok(Some(Claims::Simulated)) => Attestation { trust: Trust::Simulated, ..blank },
        Ok(Some(Claims::Quoted { hardware, measurement, tcb_status, advisories })) => {
            let (measurement, tcb_status) = (Some(measurement), Some(tcb_status));
            Attestation { trust: trust_of(hardware), measurement, tcb_status, advisories, ..blank }
        }
        Err((party, refusal)) if site.workers.len() > 1 => {
            Attestation { refusal: Some(format!("worker {}: {refusal}", party + 1)), ..blank }
        }
        Err((_, refusal)) => Attestation { refusal: Some(refusal.to_string()), ..blank },
    }
}
