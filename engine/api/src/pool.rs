//! Workers joining and leaving a pool. Its tables stay where they are, since every worker has the same storage.

use hadal_client::Client;
use hadal_protocol::WorkerUrl;
use hadal_workspace::SiteRecord;

use crate::sites::{refusal, set_site, workers_at};
use crate::{Engine, Failure, SiteInfo};

fn pool_or_single(client: &Client, name: &str) -> Result<SiteRecord, Failure> {
    let site = client.site(name)?;
    match site.parties() {
        0 => Err(refusal("the bundled site has only its own worker. Name a server")),
        1 => Ok(SiteRecord { is_pool: true, ..site }),
        _ => Err(refusal(format!(
            "site {} has three workers that hold shares, and each has its place. To replace one, add the site again with --replace",
            site.name
        ))),
    }
}

impl Engine {
    /// A site of one worker becomes a pool. Nothing changes unless each new worker answers, and is fit for it.
    pub async fn add_workers(&self, name: String, urls: Vec<String>) -> Result<SiteInfo, Failure> {
        let client = &self.session()?.client;
        let (mut site, new) = (pool_or_single(client, &name)?, workers_at(&urls)?);
        for url in new.iter().cloned() {
            match site.workers.iter().position(|own| own.fingerprint == url.fingerprint) {
                Some(at) if site.workers[at] == url => {
                    return Err(refusal(format!("{} is already worker {} of site {}", url.address, at + 1, site.name)));
                }
                // It has moved.
                Some(at) => site.workers[at] = url,
                None => site.workers.push(url),
            }
        }
        site.attestation = None;
        client.restrictions().check_site(&site)?;
        let absent = client.verify_pool(&site).await?;
        if let Some(WorkerUrl { address, .. }) = new.iter().find(|url| absent.contains(&url.address)) {
            return Err(refusal(format!(
                "no worker answers at {address}. Check that it is running, and that the address is right"
            )));
        }
        if site.storage.is_none() && absent.len() + new.len() == site.workers.len() && !absent.is_empty() {
            return Err(refusal(format!(
                "no other worker of site {} answers, so it is not known whether this one has their storage. Start one of them first",
                site.name
            )));
        }
        set_site(client, site)?;
        self.verify_site(name).await
    }

    /// Each by its URL, its address or its number.
    pub async fn remove_workers(&self, name: String, workers: Vec<String>) -> Result<SiteInfo, Failure> {
        let client = &self.session()?.client;
        let mut site = pool_or_single(client, &name)?;
        let numbered = Vec::from_iter((1..).zip(std::mem::take(&mut site.workers)));
        let is_named = |(number, url): &(usize, WorkerUrl), given: &String| {
            [number.to_string(), url.to_string(), url.address.clone()].iter().any(|own| own == given.trim())
        };
        if let Some(unknown) = workers.iter().find(|given| !numbered.iter().any(|own| is_named(own, given))) {
            let known = Vec::from_iter(numbered.iter().map(|(number, url)| format!("{number} ({})", url.address)));
            return Err(refusal(format!(
                "site {} has no worker {unknown}. Name one of {}",
                site.name,
                known.join(", ")
            )));
        }
        let kept = numbered.into_iter().filter(|own| !workers.iter().any(|given| is_named(own, given)));
        site.workers = kept.map(|(_, url)| url).collect();
        if site.workers.is_empty() {
            return Err(refusal(format!(
                "site {} would have no worker left. Add another first, or remove the site",
                site.name
            )));
        }
        // What was last found of the others still holds, unless it was the refusal of one that has gone.
        site.attestation = site.attestation.filter(|last| last.refusal.is_none());
        for last in site.attestation.iter_mut() {
            last.absent.retain(|address| site.workers.iter().any(|url| url.address == *address));
        }
        set_site(client, site)
    }
}
