//! The worker's flags, and the file that stands in for them under Gramine, where arguments are measured.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::Parser;
use hadal_attest::{Attester, Gramine};
use hadal_crypto::PublicIdentity;
use hadal_worker::Settings;
use serde::Deserialize;

const DEFAULT_MEMORY_LIMIT: &str = "4G";
const MIN_MEMORY_LIMIT: usize = 16 << 20;
const MIN_CACHE: usize = 16 << 10;

/// Stores encrypted tables and runs queries on them. Its first line of output is its URL.
#[derive(Parser, Deserialize, Default)]
#[command(version)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// Where to listen. Port 0 takes any free port
    #[arg(long, value_name = "HOST:PORT", required_unless_present = "config")]
    listen: Option<String>,
    /// The folder for its identity and its segments
    #[arg(long, value_name = "DIR", required_unless_present = "config")]
    data: Option<PathBuf>,
    /// A workspace to serve, as `hadal identity` prints it
    #[arg(long, value_name = "IDENTITY", num_args = 1.., required_unless_present = "config")]
    allow: Vec<PublicIdentity>,
    /// Pretend to be an enclave. This protects nothing from whoever controls the machine
    #[arg(long)]
    simulate: bool,
    /// Memory for all queries together, such as 512M or 8G. What does not fit is spilled, encrypted [default: 4G]
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<String>,
    /// Threads for queries [default: one for each core]
    #[arg(long)]
    threads: Option<NonZero<usize>>,
    /// This host gives each core this much cache that nothing else can watch, such as 1M. Hadal cannot check that
    #[arg(long, value_name = "SIZE")]
    isolated_cache: Option<String>,
    /// Under SGX, the platform's DCAP collateral as JSON [default: collateral.json in the data folder]
    #[arg(long, value_name = "FILE")]
    collateral: Option<PathBuf>,
    /// Read all of the above from a TOML file instead
    #[arg(long, value_name = "FILE", exclusive = true)]
    #[serde(skip)]
    config: Option<PathBuf>,
    /// Started by the engine as the site `local`: exit when standard input closes
    #[arg(long, hide = true)]
    #[serde(skip)]
    pub bundled: bool,
}

impl Options {
    pub fn load() -> io::Result<Self> {
        let flags = Self::parse();
        let Some(path) = &flags.config else { return Ok(flags) };
        let parsed = fs::read_to_string(path).and_then(|text| toml::from_str(&text).map_err(io::Error::other));
        parsed.map_err(|error| io::Error::other(format!("cannot read {}: {error}", path.display())))
    }

    pub fn settings(self) -> io::Result<Settings> {
        let (Some(listen), Some(data), false) = (self.listen, self.data, self.allow.is_empty()) else {
            return Err(io::Error::other("the configuration needs `listen`, `data` and `allow`"));
        };
        let collateral = self.collateral.unwrap_or_else(|| data.join("collateral.json"));
        let attester = match self.simulate {
            true => Attester::Simulated,
            false => Gramine::detect(Path::new(Gramine::DEVICE), collateral).map_or(Attester::None, Attester::Gramine),
        };
        let limit = self.memory_limit.as_deref().unwrap_or(DEFAULT_MEMORY_LIMIT);
        let memory_limit = bytes(limit).filter(|bytes| *bytes >= MIN_MEMORY_LIMIT).ok_or_else(|| {
            io::Error::other(format!("\"{limit}\" is not a memory limit. Give 16M or more, such as 512M or 8G"))
        })?;
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let isolated_cache = self.isolated_cache.map(|size| {
            let refusal =
                || io::Error::other(format!("\"{size}\" is not a cache's size. Give 16K or more, such as 1M"));
            bytes(&size).filter(|bytes| *bytes >= MIN_CACHE).ok_or_else(refusal)
        });
        let isolated_cache = isolated_cache.transpose()?;
        Ok(Settings { listen, data, allow: self.allow, attester, memory_limit, threads, isolated_cache })
    }
}

fn bytes(size: &str) -> Option<usize> {
    let digits = size.trim_end_matches(char::is_alphabetic);
    let shift = match size[digits.len()..].to_uppercase().trim_end_matches(['I', 'B']) {
        "" => 0,
        "K" => 10,
        "M" => 20,
        "G" => 30,
        _ => return None,
    };
    digits.trim().parse::<usize>().ok()?.checked_mul(1 << shift)
}
