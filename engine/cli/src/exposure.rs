//! Warnings that a site could read what it holds.

use hadal_api::{Engine, Failure, PROTECTORS, TableInfo};
use hadal_plan::{Disclosure, Leakage, Protection, SiteDisclosure, Trust};

use crate::output::warn;

pub fn leakage(protection: Protection) -> Option<&'static dyn Leakage> {
    PROTECTORS.iter().map(|protector| protector.leakage()).find(|own| own.protection() == protection)
}

/// A simulated enclave is no danger to a table whose keys it is not sent.
pub fn is_exposed(site: &SiteDisclosure) -> bool {
    site.trust == Trust::Simulated && leakage(site.protection).is_some_and(|own| own.needs_keys())
}

pub fn warn_simulated(site: &str) {
    warn(Some(format!("Site {site} is allowed to be a simulated enclave: its administrator can read everything.")));
}

pub fn warn_of_exposure(Disclosure { mut sites, agreed, .. }: Disclosure) {
    sites.retain(is_exposed);
    sites.dedup_by(|one, other| one.site == other.site);
    for site in sites {
        if agreed.is_some() { warn(Some(site.headline)) } else { warn_simulated(&site.site) }
    }
}

pub async fn warn_if_simulated(engine: &Engine, table: &TableInfo) -> Result<(), Failure> {
    let sites = engine.sites().await?;
    let leakage = leakage(table.protection);
    let trust =
        sites.iter().find(|site| site.name == table.site).zip(leakage).map(|(site, leakage)| site.trust.under(leakage));
    warn(
        trust
            .filter(|trust| matches!(trust, Trust::Trial | Trust::OneHost))
            .map(|trust| format!("Site {}. {}", table.site, trust.headline(false))),
    );
    if table.design.is_none() && sites.iter().any(|site| site.name == table.site && site.trust == Trust::Simulated) {
        warn_simulated(&table.site);
    }
    Ok(())
}
