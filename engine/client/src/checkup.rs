//! `hadal site check`: each thing that a site needs, as this computer finds it.

use hadal_attest::{Claims, Refusal};
use hadal_plan::{Trust, counted};
use hadal_protocol::Verdict::{Failed, Passed, Skipped, Warning};
use hadal_protocol::{ChannelError, Finding, Greeting, LEVEL, RELEASE, Request, StorageState};
use hadal_workspace::{SiteRecord, now_ms};

use crate::connection::{Connection, Reached};
use crate::pool::check_storage;
use crate::sites::{attestation, check_parties};
use crate::{Client, ClientError, LOCAL, SiteError, trust_in};

const CLOCK_SLACK_SECONDS: u64 = 5 * 60;
/// A worker's words for itself are not attested.
const RELEASE_CHARS: usize = 20;

const REACHED: [(&str, &str); 3] = [
    ("reachability", "its worker answers"),
    ("identity", "it is the worker that the URL's fingerprint names"),
    ("allow-list", "it serves this workspace"),
];
const ATTESTED: [(&str, &str); 5] = [
    ("quoting service", "its worker gave evidence"),
    ("processor", "the evidence is a quote from trusted hardware"),
    ("collateral", "Intel's signed collateral holds by this computer's clock"),
    ("quote", "it was made for this connection, by a genuine processor, and not for debugging"),
    ("measurement", "it is one that you pinned"),
];

/// The steps before the one that failed, and that one.
fn up_to(steps: &[(&str, &str)], (at, failed): (usize, &str), cause: &SiteError) -> Vec<Finding> {
    steps[..at].iter().map(|(step, text)| Passed.on(step, text)).chain([Failed.on(failed, cause)]).collect()
}

fn unreached(cause: &SiteError) -> Vec<Finding> {
    let at = match cause {
        SiteError::Channel(ChannelError::Later) => return up_to(&REACHED, (1, "versions"), cause),
        SiteError::Channel(ChannelError::NotAllowed) => 2,
        SiteError::Channel(_) => 1,
        _ => 0,
    };
    up_to(&REACHED, (at, REACHED[at].0), cause)
}

fn unattested(cause: &SiteError) -> Vec<Finding> {
    let at = match cause {
        SiteError::Untrusted(Refusal::NoEnclave | Refusal::Simulated) => return vec![Failed.on("processor", cause)],
        SiteError::Untrusted(Refusal::Collateral(_) | Refusal::Expired(_)) => {
            return up_to(&ATTESTED, (1, "collateral"), cause);
        }
        // Which of the two is at fault cannot be told.
        SiteError::Untrusted(Refusal::Unverifiable(_)) => return up_to(&ATTESTED, (1, "quote"), cause),
        SiteError::Untrusted(Refusal::Unbound | Refusal::Debug | Refusal::OtherHardware) => 3,
        SiteError::Untrusted(Refusal::Measurement(_) | Refusal::Svn { .. }) => 4,
        SiteError::Untrusted(Refusal::Tcb { .. }) => return up_to(&ATTESTED, (5, "platform"), cause),
        _ => 0,
    };
    up_to(&ATTESTED, (at, ATTESTED[at].0), cause)
}

fn attested(claims: Option<&Claims>, site: &SiteRecord) -> Vec<Finding> {
    match claims {
        None => vec![Skipped.on("enclave", "it has none, so it is never sent a key")],
        Some(Claims::Simulated) if site.name == LOCAL => {
            vec![Skipped.on("enclave", "it is simulated, on this computer")]
        }
        Some(Claims::Simulated) => {
            vec![Warning.on("enclave", "it is simulated: its administrator can read everything")]
        }
        Some(Claims::Quoted { hardware, measurement, tcb_status, advisories }) => {
            let mut findings = Vec::from_iter(ATTESTED.map(|(step, text)| Passed.on(step, text)));
            findings[1] = Passed.on("processor", format!("the evidence is a quote from {hardware}"));
            findings[4] = Passed.on("measurement", format!("you pinned {measurement}"));
            findings.push(match tcb_status == "UpToDate" {
                true => Passed.on("platform", "its TCB status is UpToDate"),
                false => Warning.on(
                    "platform",
                    format!("you accept its TCB status, {tcb_status}. Advisories: {}", advisories.join(", ")),
                ),
            });
            findings
        }
    }
}

fn versions(greeting: &Greeting) -> Finding {
    let release = greeting.release.as_ref().map(|release| release.chars().take(RELEASE_CHARS).collect::<String>());
    let both = format!("it runs {}, and this computer {RELEASE}", release.as_deref().unwrap_or("an early version"));
    match greeting.level.cmp(&LEVEL) {
        std::cmp::Ordering::Equal => Passed.on("versions", both),
        std::cmp::Ordering::Less => Warning.on(
            "versions",
            format!("{both}. They work together, but for all that this one can do, upgrade the worker"),
        ),
        std::cmp::Ordering::Greater => Warning.on(
            "versions",
            format!("{both}. They work together, but for all that it can do, upgrade this computer's Hadal"),
        ),
    }
}

fn clock(greeting: &Greeting) -> Finding {
    match greeting.now.map(|there| there.abs_diff(now_ms() / 1000)) {
        None => Skipped.on("clock", "it does not tell its time"),
        Some(..=CLOCK_SLACK_SECONDS) => Passed.on("clock", "it agrees with this computer's"),
        Some(apart) => Warning.on(
            "clock",
            format!("it is {} from this computer's. Set whichever is wrong", counted(apart / 60, "minute")),
        ),
    }
}

async fn storage(connection: &mut Connection) -> Finding {
    let folder = if connection.greeting().storage.is_some() { "shared folder" } else { "disk" };
    let state = connection.ask(&Request::Probe).await;
    match state.and_then(|json| serde_json::from_slice(&json).map_err(|_| SiteError::Nonsense)) {
        Err(SiteError::Channel(ChannelError::Older)) => Skipped.on("storage", "its worker is too old to try that"),
        Err(cause) => Failed.on("storage", cause),
        Ok(StorageState { is_bucket, used, quota }) => {
            let (place, mebibytes) = (if is_bucket { "bucket" } else { folder }, |bytes: u64| bytes.div_ceil(1 << 20));
            let of = quota.map(|quota| format!(" of its {} MiB", mebibytes(quota))).unwrap_or_default();
            let verdict = if quota.is_some_and(|quota| used >= quota - quota / 10) { Warning } else { Passed };
            verdict.on(
                "storage",
                format!("it can write to its {place}, where this workspace uses {} MiB{of}", mebibytes(used)),
            )
        }
    }
}

impl Client {
    /// Records the attestation, as `verify` does. Sends no key, and changes no table.
    pub async fn check_up(&self, name: &str) -> Result<Vec<Finding>, ClientError> {
        let (site, mut findings, mut connections) = (self.site(name)?, Vec::new(), Vec::new());
        if let Err(refusal) = self.restrictions().check_site(&site) {
            return Ok(vec![Failed.on("restrictions", refusal)]);
        }
        let count = site.workers.len().max(1);
        for party in 0..count {
            let mut own = Vec::new();
            let outcome = self.check_worker(&site, party, &mut own).await;
            let label = if site.workers.len() > 1 { format!("worker {}: ", party + 1) } else { String::new() };
            // A pool works without it, so the others are still checked.
            let is_away = site.is_pool && own.last().is_some_and(|last| last.step == REACHED[0].0);
            findings.extend(own.into_iter().map(|own| Finding { step: format!("{label}{}", own.step), ..own }));
            match outcome {
                Ok(connection) => connections.push(connection),
                Err(_) if is_away => {}
                Err(cause) => {
                    self.record(&site, attestation(&site, Err((party, &cause))));
                    return Ok(findings);
                }
            }
            if party + 1 == count {
                self.record_checked(&site, &connections);
            }
            if !is_away && findings.last().is_some_and(|last| last.verdict == Failed) {
                return Ok(findings);
            }
        }
        if site.is_pool && !connections.is_empty() {
            findings.iter_mut().filter(|own| own.verdict == Failed).for_each(|own| own.verdict = Warning);
            findings.push(match check_storage(&site, &connections) {
                Err((party, cause)) => Failed.on(&format!("worker {}: storage", party + 1), cause),
                Ok(()) => Passed.on(
                    "pool",
                    format!("one storage serves the {} that answered", counted(connections.len(), "worker")),
                ),
            });
            return Ok(findings);
        }
        findings.extend((connections.len() > 1).then(|| match (check_parties(&connections), trust_in(&site)) {
            (Err(cause), _) => Failed.on("separation", cause),
            (Ok(()), Trust::OneHost) => {
                Warning.on("separation", "two workers share a host, whose administrator can read everything")
            }
            (Ok(()), _) => Passed.on(
                "separation",
                "their addresses and their storage differ. Whether their operators do, Hadal cannot tell",
            ),
        }));
        Ok(findings)
    }

    /// Once every worker has been tried.
    fn record_checked(&self, site: &SiteRecord, connections: &[Connection]) {
        if site.is_pool {
            // The findings tell of any fault.
            let _ = self.record_attendance(site, connections);
        } else if let Some(first) = connections.first() {
            self.record(site, attestation(site, Ok(first)));
        }
    }

    /// A worker whose storage fails has been attested all the same.
    async fn check_worker(
        &self,
        site: &SiteRecord,
        party: usize,
        findings: &mut Vec<Finding>,
    ) -> Result<Connection, SiteError> {
        let reach = async {
            let url = self.url_of(site, party).await?;
            Ok::<_, SiteError>((Reached::open(&url, self.workspace.identity()).await?, url))
        };
        let (reached, url) = reach.await.inspect_err(|cause| findings.extend(unreached(cause)))?;
        findings.extend(REACHED.map(|(step, text)| Passed.on(step, text)));
        findings.extend([versions(reached.greeting()), clock(reached.greeting())]);
        let connection =
            reached.attest(&self.setup.verifier, url, site.policy.clone(), (party, site.name.clone())).await;
        let mut connection = connection.inspect_err(|cause| findings.extend(unattested(cause)))?;
        findings.extend(attested(connection.witness.claims.as_ref(), site));
        findings.push(storage(&mut connection).await);
        Ok(connection)
    }
}
