use clap::Subcommand;
use hadal_api::{Engine, Failure, FailureKind, SiteInfo, SitePolicy, Verdict};
use hadal_plan::{Protection, Trust};

use crate::arguments::OutputFormat;
use crate::exposure::leakage;
use crate::output::{print, print_columns, print_json, warn};

#[derive(Subcommand)]
pub enum SiteCommand {
    /// Add a site by the URL that its worker prints
    Add {
        name: String,
        #[arg(required = true, value_name = "URL")]
        urls: Vec<String>,
        /// The workers have one storage, and divide each query. Without this, three workers hold shares
        #[arg(long)]
        pool: bool,
        /// An enclave's MRENCLAVE to trust, or for TDX tdx:MRTD:RTMR0:RTMR1:RTMR2:RTMR3
        #[arg(long, value_name = "HEX")]
        measurement: Vec<String>,
        /// A TCB status to accept as well as UpToDate
        #[arg(long, value_name = "STATUS")]
        accept_tcb: Vec<String>,
        /// The least security version of the enclave to accept. A host can sign with any, so only measurements shut out a build
        #[arg(long, value_name = "N", default_value_t = 0)]
        min_svn: u16,
        /// Send keys to a simulated enclave, whose administrator can then read everything
        #[arg(long)]
        allow_simulated: bool,
        /// Change a site that exists. Its tables stay
        #[arg(long)]
        replace: bool,
    },
    /// Add workers to a pool, or make a pool of a site of one. They must have its storage
    AddWorker {
        name: String,
        #[arg(required = true, value_name = "URL")]
        urls: Vec<String>,
    },
    /// Take workers out of a pool. Its tables stay
    RemoveWorker {
        name: String,
        /// Each by its URL, its HOST:PORT or its number
        #[arg(required = true, value_name = "WORKER")]
        workers: Vec<String>,
    },
    /// List the sites, with their last attestation
    List {
        #[arg(long, default_value = "text")]
        format: OutputFormat,
    },
    /// Test each thing that a site needs, and say how to fix the first that fails
    Check {
        name: String,
        #[arg(long, default_value = "text")]
        format: OutputFormat,
    },
    /// Trust a new build of a site's worker. Nothing is encrypted again
    Approve {
        name: String,
        /// As you computed it from a build that you trust, never as the site reports it
        measurement: String,
        /// Stop trusting every other build
        #[arg(long)]
        only: bool,
    },
    /// Attest a site now
    Verify { name: String },
    /// Say who re-encrypts in the middle of a query on a site's ciphertext tables
    #[command(group = clap::ArgGroup::new("by").required(true))]
    Reencrypt {
        name: String,
        /// Let this site's enclave do it where that is quicker. It is sent the keys of the columns concerned
        #[arg(long, group = "by", value_name = "SITE")]
        enclave: Option<String>,
        /// Only this computer does it, as at first
        #[arg(long, group = "by")]
        here: bool,
    },
    /// Adopt the later versions of this workspace's tables that a site holds, as after a restore
    CatchUp { name: String },
    /// Forget a site that holds no table
    Remove { name: String },
}

/// A site's own line, unless that does not bear on a table under this protection.
pub fn trust_line(site: &SiteInfo, protection: Protection) -> &str {
    match leakage(protection).map(|own| (own.needs_keys(), own.parties())) {
        Some((false, 1)) => "Holds ciphertext, and is not sent its keys",
        Some((false, _)) if site.trust == Trust::Local => {
            "A trial that protects nothing: all three workers are on this computer"
        }
        _ => &site.trust_line,
    }
}

/// Says which of a pool's workers were done without.
pub fn warn_of_absent(addresses: &[String]) {
    for address in addresses {
        warn(Some(format!("The worker at {address} did not answer, so its pool goes on without it.")));
    }
}

fn print_workers(site: &SiteInfo) -> Result<(), Failure> {
    eprintln!("Site {}: {}.", site.name, site.trust_line);
    site.attestation.iter().for_each(|last| warn_of_absent(&last.absent));
    print_columns((1..).zip(&site.urls).map(|(number, url): (usize, _)| [number.to_string(), url.clone()]))
}

pub async fn run(engine: &Engine, command: SiteCommand) -> Result<(), Failure> {
    match command {
        SiteCommand::Add { name, urls, pool, measurement, accept_tcb, min_svn, allow_simulated, replace } => {
            let policy = SitePolicy { measurements: measurement, accept_tcb, min_svn, allow_simulated };
            let site = match pool {
                true => engine.add_pool(name, urls, policy, replace).await?,
                false => engine.add_site(name, urls, policy, replace).await?,
            };
            eprintln!("Added site {}. {}.", site.name, site.trust_line);
            if (site.is_pool || site.urls.len() == 1) && site.policy.measurements.is_empty() && !allow_simulated {
                eprintln!(
                    "warning: No measurement is pinned, so no enclave there will be trusted. Pin one with --measurement and --replace. The protection ciphertext needs none, if the worker runs in no enclave and without --simulate."
                );
            }
            let has_tdx = site.policy.measurements.iter().any(|own| own.starts_with("tdx:"));
            warn((has_tdx && min_svn > 0).then(|| {
                "--min-svn is only for SGX, and has no effect on a TDX measurement. To shut out an old build, unpin it (`hadal site approve --only`).".to_owned()
            }));
            Ok(())
        }
        SiteCommand::AddWorker { name, urls } => print_workers(&engine.add_workers(name, urls).await?),
        SiteCommand::RemoveWorker { name, workers } => print_workers(&engine.remove_workers(name, workers).await?),
        SiteCommand::List { format: OutputFormat::Json } => print_json(&engine.sites().await?),
        SiteCommand::List { format: OutputFormat::Text } => {
            print_columns(engine.sites().await?.into_iter().map(|site| {
                let helped = site.reencryptor.map(|enclave| format!(". Re-encrypts at {enclave}")).unwrap_or_default();
                [site.name, site.trust_line + &helped, site.urls.join(" ")]
            }))
        }
        SiteCommand::Reencrypt { name, enclave, here: _ } => {
            let site = engine.set_reencryptor(name, enclave).await?;
            match engine.sites().await?.into_iter().find(|other| site.reencryptor.as_ref() == Some(&other.name)) {
                Some(enclave) => eprintln!(
                    "Site {} may re-encrypt at {}, which is then sent the keys of the columns concerned. {}.",
                    site.name, enclave.name, enclave.trust_line
                ),
                None => eprintln!("Only this computer re-encrypts for site {}.", site.name),
            }
            Ok(())
        }
        SiteCommand::Check { name, format } => {
            let findings = engine.check_site(name.clone()).await?;
            match format {
                OutputFormat::Json => print_json(&findings)?,
                OutputFormat::Text => print(Vec::from_iter(findings.iter().map(ToString::to_string)).join("\n"))?,
            }
            match findings.iter().find(|finding| finding.verdict == Verdict::Failed) {
                Some(failed) => {
                    Err(Failure::new(FailureKind::Site, format!("site {name} is not ready ({})", failed.step)))
                }
                None => Ok(()),
            }
        }
        SiteCommand::Approve { name, measurement, only } => {
            let site = engine.approve_measurement(name, measurement, only).await?;
            eprintln!("Site {} is trusted with these measurements.", site.name);
            warn(site.policy.allow_simulated.then(|| {
                "A simulated enclave is still allowed there. Add the site again without --allow-simulated.".to_owned()
            }));
            site.policy.measurements.iter().try_for_each(print)
        }
        SiteCommand::Verify { name } => {
            let site = engine.verify_site(name).await?;
            if let Some(refusal) = site.attestation.as_ref().and_then(|attestation| attestation.refusal.as_ref()) {
                return Err(Failure::new(FailureKind::Attestation, format!("site {}: {refusal}", site.name)));
            }
            print(site.trust_line)?;
            let Some(attestation) = site.attestation else { return Ok(()) };
            warn_of_absent(&attestation.absent);
            let advisories = Some(attestation.advisories.join(", ")).filter(|list| !list.is_empty());
            let claims = [
                ("Measurement", attestation.measurement),
                ("TCB status", attestation.tcb_status),
                ("Advisories", advisories),
            ];
            print_columns(claims.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?])))
        }
        SiteCommand::CatchUp { name } => engine.catch_up(name).await.map(crate::output::summarize),
        SiteCommand::Remove { name } => engine.remove_site(name).await.map(warn),
    }
}
