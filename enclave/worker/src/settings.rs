use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fmt, fs, io};

use hadal_attest::{Attester, Verifier};
use hadal_crypto::PublicIdentity;
use serde::Deserialize;

use crate::BucketSettings;

pub struct Settings {
    pub listen: String,
    pub data: PathBuf,
    pub access: Access,
    pub attester: Attester,
    /// For the evidence of other members' workers.
    pub verifier: Verifier,
    pub memory_limit: usize,
    pub threads: usize,
    /// How many may run at once.
    pub queries: usize,
    /// The bytes of cache that the host is trusted to hide, if any.
    pub isolated_cache: Option<usize>,
    pub bucket: Option<BucketSettings>,
    /// Where the tables are, if other workers have them too.
    pub shared_folder: Option<PathBuf>,
    /// As a pool's lead, it calls in the others for a table or a step of this many rows.
    pub pool_rows: usize,
    pub pccs: Option<String>,
    /// Certificates to trust for the bucket and the PCCS, besides the system's.
    pub ca_file: Option<PathBuf>,
    pub monitor: Option<String>,
    /// `-` is standard error.
    pub log: Option<PathBuf>,
}

/// Whom the worker serves. This can change while it runs.
#[derive(Clone, Default, PartialEq)]
pub struct Access {
    pub allow: Vec<PublicIdentity>,
    pub quota: Option<Size>,
    /// For those whose quota is another.
    pub quotas: HashMap<PublicIdentity, Size>,
}

/// In bytes.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Size(pub u64);

impl Settings {
    pub fn new(listen: String, data: PathBuf, access: Access, attester: Attester) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, std::num::NonZero::get);
        let (isolated_cache, bucket, pccs, ca_file, monitor, log) = Default::default();
        let (memory_limit, queries) = (4 << 30, Self::queries_for(threads));
        Self {
            listen,
            data,
            access,
            attester,
            verifier: Verifier::intel(),
            memory_limit,
            threads,
            queries,
            isolated_cache,
            bucket,
            shared_folder: None,
            pool_rows: 200_000,
            pccs,
            ca_file,
            monitor,
            log,
        }
    }

    /// The folder for the tables, or with a bucket for their drafts.
    pub(crate) fn tables(&self) -> &Path {
        self.shared_folder.as_ref().unwrap_or(&self.data)
    }

    pub fn queries_for(threads: usize) -> usize {
        (2 * threads).max(8)
    }

    pub(crate) fn authority(&self) -> io::Result<Option<Vec<u8>>> {
        let read = |file: &PathBuf| fs::read(file).map_err(crate::explain(format!("cannot read {}", file.display())));
        self.ca_file.as_ref().map(read).transpose()
    }
}

impl Access {
    pub(crate) fn quota_of(&self, workspace: &PublicIdentity) -> Option<Size> {
        self.quotas.get(workspace).copied().or(self.quota)
    }
}

const UNITS: [&str; 5] = ["", "K", "M", "G", "T"];

impl FromStr for Size {
    type Err = String;

    fn from_str(size: &str) -> Result<Self, String> {
        let digits = size.trim_end_matches(char::is_alphabetic);
        let unit = size[digits.len()..].to_uppercase();
        let power = UNITS.iter().position(|own| *own == unit.trim_end_matches(['I', 'B']));
        let bytes = power.and_then(|power| digits.trim().parse::<u64>().ok()?.checked_mul(1 << (10 * power)));
        bytes.map(Self).ok_or_else(|| format!("\"{size}\" is not a size. Give one such as 512M or 8G"))
    }
}

impl TryFrom<String> for Size {
    type Error = String;

    fn try_from(size: String) -> Result<Self, String> {
        size.parse()
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.max(1).ilog2() as usize / 10).min(UNITS.len() - 1) {
            0 => write!(f, "{} bytes", self.0),
            power => write!(f, "{:.1} {}iB", self.0 as f64 / (1u64 << (10 * power)) as f64, UNITS[power]),
        }
    }
}
