//! From a site's name to an attested connection.

use std::sync::PoisonError;

use hadal_attest::{Claims, SitePolicy};
use hadal_plan::{Trust, same_name};
use hadal_protocol::Request;
use hadal_workspace::{Attestation, SiteRecord, now_ms};

use crate::connection::{Connection, Reached};
use crate::{Client, ClientError};

pub const LOCAL: &str = "local";
const MAX_IDLE: usize = 4;

/// The least that the site's policy lets it be. Whatever it proved last time, it may be that at the next run.
pub fn trust_in(site: &SiteRecord) -> Trust {
    match &site.attestation {
        _ if site.name == LOCAL => Trust::Local,
        _ if site.policy.allow_simulated => Trust::Simulated,
        Some(attestation) => attestation.trust,
        None => Trust::Unverified,
    }
}

fn local_site() -> SiteRecord {
    let policy = SitePolicy { allow_simulated: true, ..SitePolicy::default() };
    SiteRecord { name: LOCAL.to_owned(), workers: Vec::new(), policy, attestation: None, reencryptor: None }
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
        let connection = self.attest(&site).await?;
        self.put_back(&site.name, connection);
        Ok(())
    }

    /// An attested connection to a site that has been told of every committed change.
    pub(crate) async fn connect(&self, name: &str) -> Result<Connection, ClientError> {
        let mut connection = self.attested(name).await?;
        self.run_errands(name, &mut connection).await?;
        Ok(connection)
    }

    /// One request, and all of its answer.
    pub(crate) async fn ask(&self, site: &str, request: &Request) -> Result<Vec<u8>, ClientError> {
        let (mut connection, mut answer) = (self.connect(site).await?, Vec::new());
        connection.send(request, &[]).await.map_err(|cause| cause.at(site))?;
        while let Some(piece) = connection.piece().await.map_err(|cause| cause.at(site))? {
            answer.extend_from_slice(&piece);
        }
        self.put_back(site, connection);
        Ok(answer)
    }

    pub(crate) async fn attested(&self, name: &str) -> Result<Connection, ClientError> {
        let site = self.site(name)?;
        loop {
            let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).get_mut(&site.name).and_then(Vec::pop);
            let Some(mut connection) = idle else { break self.attest(&site).await };
            // Another process may have changed the site since.
            let is_current =
                connection.policy == site.policy && site.workers.first().is_none_or(|url| *url == connection.url);
            if is_current && connection.is_usable().await {
                break Ok(connection);
            }
        }
    }

    pub(crate) fn put_back(&self, site: &str, connection: Connection) {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let idle = idle.entry(site.to_owned()).or_default();
        if idle.len() < MAX_IDLE {
            idle.push(connection);
        }
    }

    async fn attest(&self, site: &SiteRecord) -> Result<Connection, ClientError> {
        let attempt = async {
            let url = match site.workers.first() {
                Some(url) => url.clone(),
                None => self.local_url().await?,
            };
            Reached::open(&url, self.workspace.identity())
                .await?
                .attest(&self.setup.verifier, url, site.policy.clone())
                .await
        };
        let outcome = attempt.await;
        let mut attestation = Attestation {
            at: now_ms(),
            trust: Trust::Unverified,
            measurement: None,
            tcb_status: None,
            advisories: Vec::new(),
            refusal: None,
        };
        match outcome.as_ref().map(|connection| connection.witness.claims.clone()) {
            Ok(None) => attestation.trust = Trust::Ordinary,
            Ok(Some(Claims::Simulated)) => attestation.trust = Trust::Simulated,
            Ok(Some(Claims::Sgx { measurement, tcb_status, advisories })) => {
                attestation = Attestation {
                    trust: Trust::Sgx,
                    measurement: Some(measurement),
                    tcb_status: Some(tcb_status),
                    advisories,
                    ..attestation
                };
            }
            Err(refusal) => attestation.refusal = Some(refusal.to_string()),
        }
        if site.name != LOCAL {
            // Only the status line depends on this, so a full disk need not stop a query.
            let _ = self.workspace.write(|catalog| match catalog.get::<SiteRecord>(&site.name)? {
                Some(now) if now.workers == site.workers && now.policy == site.policy => {
                    catalog.put(&SiteRecord { attestation: Some(attestation), ..now })
                }
                _ => Ok(()),
            });
        }
        outcome.map_err(|cause| cause.at(&site.name))
    }
}
