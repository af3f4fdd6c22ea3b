use chrono::{DateTime, Local};
use hadal_attest::SitePolicy;
use hadal_client::{Client, ClientError, LOCAL, trust_in};
use hadal_plan::{Trust, same_name};
use hadal_workspace::{Attestation, Errand, Event, EventKind, Record, Sent, SiteRecord};
use serde::Serialize;
use ts_rs::TS;

use crate::{Engine, Failure, FailureKind};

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
}

fn refusal(message: impl ToString) -> Failure {
    Failure::new(FailureKind::Site, message)
}

fn trust_line(site: &SiteRecord) -> String {
    let when = |attestation: &Attestation| {
        let at = DateTime::from_timestamp_millis(attestation.at as i64).unwrap_or_default().with_timezone(&Local);
        at.format(if at.date_naive() == Local::now().date_naive() { "%H:%M" } else { "%Y-%m-%d %H:%M" }).to_string()
    };
    match (trust_in(site), &site.attestation) {
        (Trust::Local, _) => "On this computer, simulated enclave: encrypted on disk, no server involved".to_owned(),
        (Trust::Simulated, Some(last)) if last.trust == Trust::Sgx => {
            format!("SGX at {}, but a simulated enclave is allowed", when(last))
        }
        (Trust::Simulated, Some(last)) if last.trust == Trust::Ordinary => {
            format!("An ordinary server at {}, but a simulated enclave is allowed", when(last))
        }
        (Trust::Ordinary, _) => "Ordinary server: it is sent no key".to_owned(),
        (Trust::Simulated, _) => "Simulated enclave: its administrator can read everything".to_owned(),
        (Trust::Sgx, Some(last)) => format!("SGX, verified {}", when(last)),
        (_, Some(last)) => format!("Not verified: failed at {}", when(last)),
        (_, None) => "Not verified yet".to_owned(),
    }
}

fn info(client: &Client, site: SiteRecord) -> Result<SiteInfo, Failure> {
    let tables = client.tables()?.into_iter().map(|table| table.facts).filter(|table| table.site == site.name);
    Ok(SiteInfo {
        trust: trust_in(&site),
        trust_line: trust_line(&site),
        urls: site.workers.iter().map(ToString::to_string).collect(),
        tables: tables.map(|table| table.name).collect(),
        name: site.name,
        policy: site.policy,
        attestation: site.attestation,
    })
}

impl Engine {
    pub async fn sites(&self) -> Result<Vec<SiteInfo>, Failure> {
        let client = &self.session()?.client;
        client.sites()?.into_iter().map(|site| info(client, site)).collect()
    }

    /// Contacts nobody, so a site can be added before its worker runs.
    pub async fn add_site(
        &self,
        name: String,
        urls: Vec<String>,
        policy: SitePolicy,
        replace: bool,
    ) -> Result<SiteInfo, Failure> {
        let client = &self.session()?.client;
        if name.trim().is_empty() || same_name(name.trim(), LOCAL) || name.contains(char::is_control) {
            return Err(refusal(format!("a site needs a name, and {LOCAL} is taken by the bundled one")));
        }
        let workers = urls.iter().map(|url| url.parse().map_err(refusal)).collect::<Result<Vec<_>, _>>()?;
        if workers.is_empty() {
            return Err(refusal("a site needs its worker's URL"));
        }
        let name = match client.site(name.trim()) {
            Ok(known) if replace => known.name,
            Ok(known) => {
                return Err(refusal(format!(
                    "there is already a site {}. To change it, add it with --replace",
                    known.name
                )));
            }
            Err(ClientError::UnknownSite(name)) => name,
            Err(other) => return Err(other.into()),
        };
        let site = SiteRecord { name, workers, policy: policy.normalized().map_err(refusal)?, attestation: None };
        let text = format!(
            "Set the site to {}{}.",
            urls.join(" "),
            if site.policy.allow_simulated { ", and allowed it to be simulated" } else { "" }
        );
        let event = Event::new(EventKind::Workspace, text, []).at(&site.name);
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
            return Err(refusal(format!("site {} holds {}. Drop its tables first", site.name, site.tables.join(", "))));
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
