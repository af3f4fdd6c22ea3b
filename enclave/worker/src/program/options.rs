//! The worker's flags, and the file that stands in for them under Gramine, where arguments are measured.

use std::collections::HashMap;
use std::num::NonZero;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use clap::{Args, Parser, Subcommand};
use hadal_attest::{Attester, Device};
use hadal_crypto::PublicIdentity;
use serde::Deserialize;

use crate::{Access, BucketSettings, Settings, Size};

/// Of the configuration file.
const VERSION: u32 = 1;
/// The folders that the Gramine manifest mounts from the host.
const MOUNTS: [&str; 2] = ["config", "data"];
const MIN_MEMORY_LIMIT: u64 = 16 << 20;
const MIN_CACHE: u64 = 16 << 10;
/// Each is made at the start, with its stack.
const MAX_THREADS: usize = 4096;

/// Stores encrypted tables and runs queries on them. Its first line of output is its URL.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
pub enum Command {
    /// Test each thing that this server needs, and say how to fix the first that fails. It takes the worker's options
    Doctor {
        /// The server is not meant to have an enclave
        #[arg(long)]
        ordinary: bool,
        #[command(flatten)]
        options: Options,
    },
}

#[derive(Args, Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    #[arg(skip)]
    #[serde(rename = "version")]
    _version: Option<u32>,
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
    /// Queries that run at once. Others wait their turn [default: twice the threads, and at least 8]
    #[arg(long, value_name = "N")]
    queries: Option<NonZero<usize>>,
    /// The most that each workspace may store, such as 500G
    #[arg(long, value_name = "SIZE")]
    quota: Option<Size>,
    #[arg(skip)]
    quotas: HashMap<PublicIdentity, Size>,
    #[arg(skip)]
    bucket: Option<BucketSettings>,
    /// Keep the tables in this folder, which every worker of a pool mounts. A bucket does the same
    #[arg(long, value_name = "DIR")]
    shared_folder: Option<PathBuf>,
    /// In a pool, call in the other workers for a table or a step of this many rows [default: 200000]
    #[arg(long, value_name = "N")]
    pool_rows: Option<NonZero<usize>>,
    /// This host gives each core this much cache that nothing else can watch, such as 1M. Hadal cannot check that
    #[arg(long, value_name = "SIZE")]
    isolated_cache: Option<String>,
    /// Under SGX or TDX, the platform's DCAP collateral as JSON [default: collateral.json in the data folder]
    #[arg(long, value_name = "FILE")]
    collateral: Option<PathBuf>,
    /// Keep that file fresh from this PCCS
    #[arg(long, value_name = "URL")]
    pccs: Option<String>,
    /// Certificates to trust for the PCCS and the bucket, besides the system's
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// Serve /health and /metrics here, over plain HTTP
    #[arg(long, value_name = "HOST:PORT")]
    monitor: Option<String>,
    /// Add a line of JSON to this file for each request and refusal. - is standard error
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Read all of the above from a TOML file instead. Its allow-list and quotas can change while the worker runs
    #[arg(long, value_name = "FILE", conflicts_with_all = [
        "listen", "data", "allow", "simulate", "memory_limit", "threads", "queries", "quota", "isolated_cache",
        "shared_folder", "pool_rows", "collateral", "pccs", "ca_file", "monitor", "log", "bundled",
    ])]
    #[serde(skip)]
    pub config: Option<PathBuf>,
    /// Started by the engine as the site `local`: exit when standard input closes
    #[arg(long, hide = true)]
    #[serde(skip)]
    pub bundled: bool,
}

impl Options {
    pub fn load(self) -> io::Result<Self> {
        let Some(path) = self.config else { return Ok(self) };
        let options = fs::read_to_string(&path).and_then(|text| Self::parse(&text));
        let options = options.map_err(|error| io::Error::other(format!("cannot read {}: {error}", path.display())))?;
        Ok(Self { config: Some(path), ..options })
    }

    pub fn parse(text: &str) -> io::Result<Self> {
        // The library's own message quotes the line, which may have a secret key in it.
        let explain = |error: toml::de::Error| {
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            let line = before.filter(|byte| *byte == b'\n').count() + 1;
            let mistyped = error.message().strip_prefix("invalid type").and_then(|rest| rest.rsplit_once(", "));
            io::Error::other(format!("line {line}: {}", mistyped.map_or(error.message(), |(_, expected)| expected)))
        };
        let keys = toml::from_str::<toml::Table>(text).map_err(explain)?;
        let version = keys.get("version").and_then(toml::Value::as_integer);
        if version > Some(VERSION.into()) {
            return Err(io::Error::other("it is for a later version of hadal-worker. Upgrade that"));
        }
        let options: Self = toml::from_str(text).map_err(explain)?;
        match ["listen", "data", "allow"].iter().all(|key| keys.contains_key(*key)) {
            true => Ok(options),
            false => Err(io::Error::other("the configuration needs `listen`, `data` and `allow`")),
        }
    }

    pub fn access(&self) -> Access {
        Access { allow: self.allow.clone(), quota: self.quota, quotas: self.quotas.clone() }
    }

    pub fn collateral(&self) -> PathBuf {
        self.collateral.clone().unwrap_or_else(|| self.data.clone().unwrap_or_default().join("collateral.json"))
    }

    /// The host writes these paths, and inside an enclave others lead to its keys and its quoting. The host writes
    /// `simulate` too, so only the file system at `root` says whether this is one.
    fn keep_to_mounts(&self, root: &Path) -> io::Result<()> {
        if !root.join(Device::GRAMINE).exists() {
            return Ok(());
        }
        let log = self.log.as_ref().filter(|log| *log != Path::new("-"));
        let paths = [&self.data, &self.shared_folder, &self.collateral, &self.ca_file].into_iter().flatten().chain(log);
        let is_mounted = |path: &&PathBuf| {
            let mut parts = path.components().filter(|part| !matches!(part, Component::RootDir | Component::CurDir));
            parts.next().is_some_and(|top| MOUNTS.iter().any(|mount| top.as_os_str() == *mount))
                && parts.all(|part| part != Component::ParentDir)
        };
        paths.into_iter().find(|path| !is_mounted(path)).map_or(Ok(()), |path| {
            Err(io::Error::other(format!(
                "under SGX every path must lie in config/ or data/, and {} does not",
                path.display()
            )))
        })
    }

    pub fn settings(self) -> io::Result<Settings> {
        let root = Path::new("/");
        self.keep_to_mounts(root)?;
        let attester = match self.simulate {
            true => Attester::Simulated,
            false => Device::detect(root, self.collateral()).map_or(Attester::None, Attester::Hardware),
        };
        let access = self.access();
        let usual = Settings::new(self.listen.unwrap_or_default(), self.data.unwrap_or_default(), access, attester);
        let size = |size: Option<String>, least: u64, what: &str, example: &str| {
            let parse = |size: String| {
                let bytes = size.parse().ok().map(|Size(bytes)| bytes).filter(|bytes| *bytes >= least);
                let refusal = || io::Error::other(format!("\"{size}\" is not {what}. Give {example}"));
                bytes.and_then(|bytes| usize::try_from(bytes).ok()).ok_or_else(refusal)
            };
            size.map(parse).transpose()
        };
        let memory_limit =
            size(self.memory_limit, MIN_MEMORY_LIMIT, "a memory limit", "16M or more, such as 512M or 8G")?;
        let threads = self.threads.map_or(usual.threads, NonZero::get);
        if threads > MAX_THREADS {
            return Err(io::Error::other(format!("{threads} threads are too many. Give at most {MAX_THREADS}")));
        }
        Ok(Settings {
            memory_limit: memory_limit.unwrap_or(usual.memory_limit),
            threads,
            queries: self.queries.map_or(Settings::queries_for(threads), NonZero::get),
            isolated_cache: size(self.isolated_cache, MIN_CACHE, "a cache's size", "16K or more, such as 1M")?,
            bucket: self.bucket,
            shared_folder: self.shared_folder,
            pool_rows: self.pool_rows.map_or(usual.pool_rows, NonZero::get),
            pccs: self.pccs,
            ca_file: self.ca_file,
            monitor: self.monitor,
            log: self.log,
            ..usual
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn under_sgx_the_host_can_name_only_its_own_folders() {
        let with = |line: &str| Options::parse(&format!("listen = \"\"\ndata = \"data\"\nallow = []\n{line}")).unwrap();
        let root = tempfile::tempdir().unwrap();
        let root = root.path();
        with("log = \"/var/log/hadal\"").keep_to_mounts(root).unwrap();
        fs::create_dir_all(root.join(Device::GRAMINE)).unwrap();
        Options::parse(include_str!("../../gramine/worker.toml")).unwrap().keep_to_mounts(root).unwrap();
        with("collateral = \"/config/collateral.json\"").keep_to_mounts(root).unwrap();
        for key in ["collateral", "log", "ca_file", "shared_folder", "simulate = true\nlog"] {
            for path in ["/dev/attestation/keys/_sgx_mrenclave", "data/../dev/attestation/user_report_data", "."] {
                assert!(with(&format!("{key} = {path:?}")).keep_to_mounts(root).is_err(), "{key} = {path}");
            }
        }
    }
}
