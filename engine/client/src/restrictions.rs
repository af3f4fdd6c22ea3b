//! What this computer's administrator allows. It guards against mistakes: the analyst has the keys, and could use another
//! computer.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs, io};

use hadal_attest::SitePolicy;
use hadal_plan::{Protection, Sensitivity, TablePolicy};
use hadal_protocol::WorkerUrl;
use hadal_workspace::SiteRecord;
use serde::{Deserialize, Serialize};

use crate::{ClientError, LOCAL};

const VERSION: u32 = 1;
const VARIABLE: &str = "HADAL_RESTRICTIONS";

/// Every file holds, so one can only add to what another forbids.
#[derive(Default)]
pub struct Restrictions(Vec<(PathBuf, File)>);

/// What is left out is free.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u32,
    contact: Option<String>,
    sites: Option<Vec<String>>,
    protections: Option<Vec<Protection>>,
    measurements: Option<Vec<String>>,
    accept_tcb: Option<Vec<String>>,
    exports: Option<Vec<Exit>>,
    /// By a pattern for a column's name.
    #[serde(default)]
    least_sensitivity: BTreeMap<String, Sensitivity>,
}

/// A way for rows or keys to leave a workspace.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Exit {
    Rows,
    Reports,
    Keys,
    Sharing,
    Backups,
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

fn named() -> Option<PathBuf> {
    env::var_os(VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from)
}

fn listed(items: &[impl ToString]) -> String {
    if items.is_empty() { "none".to_owned() } else { Vec::from_iter(items.iter().map(ToString::to_string)).join(", ") }
}

/// `*` stands for any text, and case does not matter.
fn fits(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.to_lowercase(), name.to_lowercase());
    let mut parts = pattern.split('*');
    let rest = parts.next().and_then(|first| name.strip_prefix(first));
    match parts.next_back() {
        None => rest == Some(""),
        Some(last) => rest
            .and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)))
            .is_some_and(|rest| rest.ends_with(last)),
    }
}

impl File {
    fn parse(text: &str) -> Result<Self, String> {
        let mut file: Self = toml::from_str(text).map_err(|error| error.message().to_owned())?;
        if file.version > VERSION {
            return Err("it is for a later version of Hadal".to_owned());
        }
        for site in file.sites.iter().flatten().filter(|site| *site != LOCAL) {
            site.parse::<WorkerUrl>().map_err(|error| error.to_string())?;
        }
        let policy = SitePolicy {
            measurements: file.measurements.clone().unwrap_or_default(),
            accept_tcb: file.accept_tcb.clone().unwrap_or_default(),
            ..SitePolicy::default()
        };
        let policy = policy.normalized().map_err(|error| error.to_string())?;
        file.measurements = file.measurements.and(Some(policy.measurements));
        file.accept_tcb = file.accept_tcb.and(Some(policy.accept_tcb));
        Ok(file)
    }

    fn forbids_site(&self, SiteRecord { name, workers, policy, .. }: &SiteRecord) -> Option<String> {
        if let Some(sites) = &self.sites {
            let is_listed = |url: &WorkerUrl| {
                sites.iter().any(|site| site.parse().is_ok_and(|own: WorkerUrl| own.fingerprint == url.fingerprint))
            };
            if !(if name == LOCAL { sites.contains(name) } else { workers.iter().all(is_listed) }) {
                return Some(format!("the site {name} (allowed: {})", listed(sites)));
            }
        }
        if self.measurements.is_some() && policy.allow_simulated && name != LOCAL {
            return Some(format!("a simulated enclave at site {name}"));
        }
        let beyond = |what: &str, own: &[String], allowed: &Option<Vec<String>>| {
            let allowed = allowed.as_ref()?;
            let other = own.iter().find(|own| !allowed.contains(own) && *own != "UpToDate")?;
            Some(format!("the {what} {other} at site {name} (allowed: {})", listed(allowed)))
        };
        beyond("measurement", &policy.measurements, &self.measurements)
            .or_else(|| beyond("TCB status", &policy.accept_tcb, &self.accept_tcb))
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        let lists = [
            ("Sites", self.sites.as_deref().map(listed)),
            ("Protections", self.protections.as_deref().map(listed)),
            ("Measurements", self.measurements.as_deref().map(listed)),
            ("TCB statuses besides UpToDate", self.accept_tcb.as_deref().map(listed)),
            ("Exports", self.exports.as_deref().map(listed)),
        ];
        let least = self
            .least_sensitivity
            .iter()
            .map(|(pattern, least)| format!("A column named {pattern} is at least {least}"));
        let contact = self.contact.iter().map(|contact| format!("For a change, ask {contact}"));
        lists.into_iter().filter_map(|(what, list)| Some(format!("{what}: {}", list?))).chain(least).chain(contact)
    }
}

impl Restrictions {
    /// The system's file, and any that `HADAL_RESTRICTIONS` names.
    pub fn usual_files() -> Vec<PathBuf> {
        let folder = match env::consts::OS {
            "windows" => r"C:\ProgramData\Hadal",
            "macos" => "/Library/Application Support/Hadal",
            _ => "/etc/hadal",
        };
        [Path::new(folder).join("restrictions.toml")].into_iter().chain(named()).collect()
    }

    /// A file that is there, or that is named, and cannot be read allows nothing.
    pub fn read(files: &[PathBuf]) -> Result<Self, ClientError> {
        let read = |path: &PathBuf| {
            let file = match fs::read_to_string(path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound && named().as_ref() != Some(path) => return None,
                text => text.map_err(|error| error.to_string()).and_then(|text| File::parse(&text)),
            };
            Some(file.map(|file| (path.clone(), file)).map_err(|cause| {
                ClientError::Restricted(format!(
                    "cannot read {} ({cause}). Ask this computer's administrator to correct it",
                    path.display()
                ))
            }))
        };
        files.iter().filter_map(read).collect::<Result<_, _>>().map(Self)
    }

    fn check(&self, forbidden: impl Fn(&File) -> Option<String>) -> Result<(), ClientError> {
        let Some((path, file, what)) = self.0.iter().find_map(|(path, file)| Some((path, file, forbidden(file)?)))
        else {
            return Ok(());
        };
        let contact = file.contact.as_deref().unwrap_or("them");
        Err(ClientError::Restricted(format!(
            "this computer's administrator does not allow {what}. That is set in {}: ask {contact} if you need it",
            path.display()
        )))
    }

    pub fn check_site(&self, site: &SiteRecord) -> Result<(), ClientError> {
        self.check(|file| file.forbids_site(site))
    }

    pub fn check_protection(&self, protection: Protection) -> Result<(), ClientError> {
        self.check(|file| {
            let allowed = file.protections.as_ref().filter(|allowed| !allowed.contains(&protection))?;
            Some(format!("the protection {protection} (allowed: {})", listed(allowed)))
        })
    }

    pub fn check_policy(&self, policy: &TablePolicy) -> Result<(), ClientError> {
        self.check(|file| {
            policy.columns.iter().find_map(|column| {
                let demands = file.least_sensitivity.iter().filter(|(pattern, _)| fits(pattern, &column.name));
                let least = demands.map(|(_, least)| *least).max().filter(|least| *least > column.sensitivity)?;
                Some(format!("column {} to be {} (it must be at least {least})", column.name, column.sensitivity))
            })
        })
    }

    pub fn check_exit(&self, exit: Exit) -> Result<(), ClientError> {
        let what = match exit {
            Exit::Rows => "exporting rows",
            Exit::Reports => "exporting reports and charts",
            Exit::Keys => "exporting keys",
            Exit::Sharing => "sharing tables",
            Exit::Backups => "making backups",
        };
        self.check(|file| {
            file.exports.as_ref().is_some_and(|allowed| !allowed.contains(&exit)).then(|| what.to_owned())
        })
    }

    pub fn lines(&self) -> Vec<String> {
        self.0.iter().flat_map(|(_, file)| file.lines()).collect()
    }
}
