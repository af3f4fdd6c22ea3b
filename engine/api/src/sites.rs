use chrono::Local;
use hadal_attest::SitePolicy;
use hadal_client::{Client, ClientError, LOCAL, PARTIES, trust_in};
use hadal_plan::{Trust, counted, same_name};
use hadal_protocol::{Finding, WorkerUrl};
use hadal_workspace::{Attestation, Errand, Event, EventKind, Record, Sent, SiteRecord};
use serde::Serialize;
use ts_rs::TS;

use crate::{Engine, Failure, FailureKind, time};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SiteInfo {
    pub name: String,
    pub urls: Vec<String>,
    pub policy: SitePolicy,
    pub attestation: Option<Attestation>,
    pub trust: Trust,
    /// The site's trust in one line, for the status line.
    pub trust_line: String,
    pub tables: Vec<String>,
    /// The site whose enclave may re-encrypt for this one.
    pub reencryptor: Option<String>,
    /// Its workers have one storage, and divide each query among them.
    pub is_pool: bool,
}

pub(crate) fn refusal(message: impl ToString) -> Failure {
    Failure::new(FailureKind::Site, message)
}

fn trust_line(site: &SiteRecord) -> String {
    let when = |attestation: &Attestation| {
        let at = time::moment(attestation.at).with_timezone(&Local);
        at.format(if at.date_naive() == Local::now().date_naive() { "%H:%M" } else { "%Y-%m-%d %H:%M" }).to_string()
    };
    let hardware = |attestation: &Attestation| if attestation.trust == Trust::Sgx { "SGX" } else { "TDX" };
    match (trust_in(site), &site.attestation) {
        (Trust::Local, _) => "On this computer, simulated enclave: encrypted on disk, no server involved".to_owned(),
        (Trust::Simulated, Some(last)) if matches!(last.trust, Trust::Sgx | Trust::Tdx) => {
            format!("{} at {}, but a simulated enclave is allowed", hardware(last), when(last))
        }
        (Trust::Simulated, Some(last)) if last.trust == Trust::Ordinary => {
            format!("An ordinary server at {}, but a simulated enclave is allowed", when(last))
        }
        (Trust::OneHost, Some(Attestation { refusal: Some(_), .. })) => {
            "Three workers, of which two share a host, and one could not be used".to_owned()
        }
        (Trust::Split, Some(Attestation { refusal: Some(_), .. })) => {
            "Three workers, and one could not be used".to_owned()
        }
        (Trust::Split, _) => "Three workers: none can read the data alone".to_owned(),
        (Trust::OneHost | Trust::Trial, _) => {
            "Three workers, but two share a host: its administrator can read everything".to_owned()
        }
        (Trust::Ordinary, _) => "Ordinary server: it is sent no key".to_owned(),
        (Trust::Simulated, _) => "Simulated enclave: its administrator can read everything".to_owned(),
        (Trust::Sgx | Trust::Tdx, Some(last)) => format!("{}, verified {}", hardware(last), when(last)),
        (_, Some(last)) => format!("Not verified: failed at {}", when(last)),
        (_, None) => "Not verified yet".to_owned(),
    }
}

fn attendance(site: &SiteRecord) -> String {
    let count = site.workers.len();
    match site.attestation.as_ref().map_or(0, |last| last.absent.len()) {
        _ if !site.is_pool => String::new(),
        0 => format!(". A pool of {}", counted(count, "worker")),
        absent => format!(". {} of its {} answered", count.saturating_sub(absent), counted(count, "worker")),
    }
}

fn info(client: &Client, site: SiteRecord) -> Result<SiteInfo, Failure> {
    let tables = client.tables()?.into_iter().map(|table| table.facts).filter(|table| table.site == site.name);
    Ok(SiteInfo {
        trust: trust_in(&site),
        trust_line: trust_line(&site) + &attendance(&site),
        urls: site.workers.iter().map(ToString::to_string).collect(),
        tables: tables.map(|table| table.name).collect(),
        name: site.name,
        policy: site.policy,
        attestation: site.attestation,
        reencryptor: site.reencryptor,
        is_pool: site.is_pool,
    })
}

pub(crate) fn workers_at(urls: &[String]) -> Result<Vec<WorkerUrl>, Failure> {
    let workers = urls.iter().map(|url| url.parse().map_err(refusal)).collect::<Result<Vec<WorkerUrl>, _>>()?;
    let is_repeated = |at: usize| workers[..at].iter().any(|other| other.fingerprint == workers[at].fingerprint);
    match workers.len() {
        0 => Err(refusal("a site needs its worker's URL")),
        count if (0..count).any(is_repeated) => {
            Err(refusal("two of those URLs are of one worker. Start each worker with a data folder of its own"))
        }
        _ => Ok(workers),
    }
}

fn check_fits(client: &Client, site: &SiteRecord) -> Result<(), Failure> {
    let name = &site.name;
    for table in client.tables()?.iter().filter(|table| table.facts.site == *name) {
        let needs = match client.parties_of(table)? {
            parties if parties == site.parties() => continue,
            1 => "1 worker or a pool. Give one URL, make it a pool (--pool)".to_owned(),
            parties => format!("{} that share nothing. Give that many URLs", counted(parties, "worker")),
        };
        return Err(refusal(format!(
            "site {name} holds table {}, which needs {needs}, or move the table first",
            table.facts.name
        )));
    }
    let is_served = |other: &SiteRecord| other.reencryptor.as_ref() == Some(name);
    let served = client.sites()?.into_iter().find(is_served).map(|other| other.name);
    match served.or(site.reencryptor.as_ref().map(|_| name.clone())).filter(|_| site.is_pool) {
        Some(served) => Err(refusal(format!(
            "a pool takes no part in re-encryption at an enclave. End that first (`hadal site reencrypt {served} --here`)"
        ))),
        None => Ok(()),
    }
}

/// Stores a new site, or a changed one.
pub(crate) fn set_site(client: &Client, site: SiteRecord) -> Result<SiteInfo, Failure> {
    let site = SiteRecord { policy: site.policy.normalized().map_err(refusal)?, ..site };
    check_fits(client, &site)?;
    client.restrictions().check_site(&site)?;
    client.take_seats(&site)?;
    let text = format!(
        "Set the site to {}{}{}{}.",
        if site.is_pool { "a pool of " } else { "" },
        Vec::from_iter(site.workers.iter().map(ToString::to_string)).join(" "),
        String::from_iter(site.policy.measurements.iter().map(|measurement| format!(", trusting {measurement}"))),
        if site.policy.allow_simulated { ", and allowed it to be simulated" } else { "" }
    );
    let event = Event::new(EventKind::Workspace, text, []).at(&site.name);
    client.workspace().write(|catalog| catalog.put(&site).and_then(|()| catalog.log(event)))?;
    info(client, site)
}

impl Engine {
    pub async fn sites(&self) -> Result<Vec<SiteInfo>, Failure> {
        let client = &self.session()?.client;
        client.sites()?.into_iter().map(|site| info(client, site)).collect()
    }

    /// Contacts nobody, so a site can be added before its worker runs. Three workers hold shares; two, or more than three, are a pool.
    pub async fn add_site(
        &self,
        name: String,
        urls: Vec<String>,
        policy: SitePolicy,
        replace: bool,
    ) -> Result<SiteInfo, Failure> {
        let is_pool = ![1, PARTIES].contains(&urls.len());
        self.add(name, urls, policy, replace, is_pool)
    }

    pub async fn add_pool(
        &self,
        name: String,
        urls: Vec<String>,
        policy: SitePolicy,
        replace: bool,
    ) -> Result<SiteInfo, Failure> {
        self.add(name, urls, policy, replace, true)
    }

    fn add(
        &self,
        name: String,
        urls: Vec<String>,
        policy: SitePolicy,
        replace: bool,
        is_pool: bool,
    ) -> Result<SiteInfo, Failure> {
        let client = &self.session()?.client;
        if name.trim().is_empty() || same_name(name.trim(), LOCAL) || name.contains(char::is_control) {
            return Err(refusal(format!("a site needs a name, and {LOCAL} is taken by the bundled one")));
        }
        let workers = workers_at(&urls)?;
        let (name, reencryptor) = match client.site(name.trim()) {
            Ok(known) if replace => (known.name, known.reencryptor),
            Ok(known) => {
                return Err(refusal(format!(
                    "there is already a site {}. To change it, add it with --replace",
                    known.name
                )));
            }
            Err(ClientError::UnknownSite(name)) => (name, None),
            Err(other) => return Err(other.into()),
        };
        set_site(client, SiteRecord { name, workers, policy, attestation: None, reencryptor, is_pool, storage: None })
    }

    pub async fn approve_measurement(
        &self,
        name: String,
        measurement: String,
        only: bool,
    ) -> Result<SiteInfo, Failure> {
        let client = &self.session()?.client;
        let mut site = client.site(&name)?;
        if site.parties() != 1 {
            return Err(refusal(format!(
                "site {} has no enclave to approve. Name a site of one worker, or a pool",
                site.name
            )));
        }
        site.policy.measurements.retain(|_| !only);
        site.policy.measurements.push(measurement);
        set_site(client, SiteRecord { attestation: None, ..site })
    }

    pub async fn check_site(&self, name: String) -> Result<Vec<Finding>, Failure> {
        Ok(self.session()?.client.check_up(&name).await?)
    }

    pub async fn set_reencryptor(&self, name: String, enclave: Option<String>) -> Result<SiteInfo, Failure> {
        let client = &self.session()?.client;
        let (site, enclave) = (client.site(&name)?, enclave.map(|enclave| client.site(&enclave)).transpose()?);
        if [&site].into_iter().chain(&enclave).any(|site| site.name == LOCAL) {
            return Err(refusal(format!(
                "the site {LOCAL} is on this computer, which re-encrypts by itself. Name a server"
            )));
        }
        let is_own = |worker: &WorkerUrl| site.workers.iter().any(|own| own.fingerprint == worker.fingerprint);
        let text = match &enclave {
            Some(enclave) if enclave.workers.iter().any(is_own) => {
                return Err(refusal(format!(
                    "site {} cannot re-encrypt for itself. Name another site, or if it is an enclave, give its tables the protection enclave",
                    site.name
                )));
            }
            Some(SiteRecord { name, policy, .. }) if policy.measurements.is_empty() && !policy.allow_simulated => {
                return Err(refusal(format!(
                    "site {name} is not trusted as an enclave, so it can be sent no key. Pin its measurement first \
                     (`hadal site add {name} URL --replace --measurement HEX`)"
                )));
            }
            Some(enclave) if [enclave, &site].iter().any(|own| own.is_pool || own.workers.len() > 1) => {
                return Err(refusal("re-encryption is between two sites of one worker each"));
            }
            Some(enclave) => format!("Let the enclave at {} re-encrypt for the site.", enclave.name),
            None => "Left re-encryption for the site to this computer.".to_owned(),
        };
        let event = Event::new(EventKind::Workspace, text, []).at(&site.name);
        let site = SiteRecord { reencryptor: enclave.map(|enclave| enclave.name), ..site };
        client.workspace().write(|catalog| catalog.put(&site).and_then(|()| catalog.log(event)))?;
        info(client, site)
    }

    pub async fn remove_site(&self, name: String) -> Result<Option<String>, Failure> {
        let client = &self.session()?.client;
        let change = crate::tables::turn_now(client)?;
        let site = info(client, client.site(&name)?)?;
        if site.name == LOCAL {
            return Err(refusal("the bundled site cannot be removed"));
        }
        if !site.tables.is_empty() {
            return Err(refusal(format!(
                "site {} holds {}. Move or drop its tables first",
                site.name,
                site.tables.join(", ")
            )));
        }
        let is_served = |other: &SiteRecord| other.reencryptor.as_ref() == Some(&site.name);
        if let Some(SiteRecord { name, .. }) = client.sites()?.into_iter().find(is_served) {
            return Err(refusal(format!(
                "site {} re-encrypts for {name}. Change that first (`hadal site reencrypt {name} --here`)",
                site.name
            )));
        }
        for table in &change.before {
            if client.unfinished(table)?.is_some_and(|work| work.site == site.name) {
                return Err(refusal(format!(
                    "table {} is on its way to this site. Abandon that first",
                    table.facts.name
                )));
            }
        }
        let has_leftovers = client.workspace().write(|catalog| {
            let errands: Vec<_> =
                catalog.all::<Errand>()?.into_iter().filter(|errand| errand.site == site.name).collect();
            errands.iter().try_for_each(|errand| catalog.remove::<Errand>(&errand.name()))?;
            for sent in catalog.all::<Sent>()?.iter().filter(|sent| sent.site == site.name) {
                catalog.remove::<Sent>(&sent.name())?;
            }
            catalog.log(Event::new(EventKind::Workspace, "Removed a site.", []).at(&site.name))?;
            catalog.remove::<SiteRecord>(&site.name).map(|()| !errands.is_empty())
        })?;
        Ok(has_leftovers.then(|| {
            format!(
                "Site {} still holds the encrypted segments of dropped tables. Ask its administrator to delete them.",
                site.name
            )
        }))
    }

    pub async fn verify_site(&self, name: String) -> Result<SiteInfo, Failure> {
        let client = &self.session()?.client;
        let outcome = client.verify(&name).await;
        let site = client.site(&name)?;
        let is_recorded = site.attestation.as_ref().is_some_and(|last| last.refusal.is_some());
        outcome.or_else(|refusal| if is_recorded { Ok(()) } else { Err(refusal) })?;
        info(client, site)
    }
}
