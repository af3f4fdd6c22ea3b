use std::collections::HashSet;
use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use hadal_crypto::PublicIdentity;
use serde::{Deserialize, Serialize};

/// `hadal://HOST:PORT/FINGERPRINT`. The fingerprint is the worker's public identity key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkerUrl {
    pub address: String,
    pub fingerprint: PublicIdentity,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "\"{0}\" is not a worker's URL. Copy the whole first line that the worker prints: hadal://HOST:PORT/FINGERPRINT"
)]
pub struct UrlError(String);

impl FromStr for WorkerUrl {
    type Err = UrlError;

    fn from_str(text: &str) -> Result<Self, UrlError> {
        let parse = || {
            let (address, fingerprint) = text.trim().strip_prefix("hadal://")?.split_once('/')?;
            address.rsplit_once(':').filter(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok())?;
            Some(Self { address: address.to_owned(), fingerprint: fingerprint.parse().ok()? })
        };
        parse().ok_or_else(|| UrlError(text.to_owned()))
    }
}

impl fmt::Display for WorkerUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "hadal://{}/{}", self.address, self.fingerprint)
    }
}

/// Whether two are on one host, as far as their addresses show.
pub fn shares_a_host(workers: &[WorkerUrl]) -> bool {
    let host = |url: &WorkerUrl| {
        let host = url.address.rsplit_once(':').map_or("", |(host, _)| host).trim_matches(['[', ']']).to_lowercase();
        let is_here =
            host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified());
        if is_here { String::new() } else { host }
    };
    workers.iter().map(host).collect::<HashSet<_>>().len() < workers.len()
}
