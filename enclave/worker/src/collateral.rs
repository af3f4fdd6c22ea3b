//! Fetching the platform's collateral from a PCCS into its file. Intel signs all of it, so neither is trusted.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{error, fs};

use chrono::{DateTime, Utc};
use hadal_attest::{Attester, Hardware, Platform};
use reqwest::header::{DATE, HeaderMap};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::Settings;
use crate::server::Shared;

const REQUEST_TIME: Duration = Duration::from_secs(15);
const REFRESH: Duration = Duration::from_secs(6 * 60 * 60);
const RETRY: Duration = Duration::from_secs(60);
const MAX_BYTES: usize = 4 << 20;

pub(crate) struct Pccs {
    url: String,
    http: reqwest::Client,
}

/// When both of its signed documents hold.
pub(crate) struct Validity {
    pub(crate) from: DateTime<Utc>,
    pub(crate) until: DateTime<Utc>,
}

impl Validity {
    pub(crate) fn in_file(path: &Path) -> io::Result<Self> {
        Self::of(&serde_json::from_slice(&fs::read(path)?)?)
    }

    fn of(collateral: &Value) -> io::Result<Self> {
        let dates = |field: &str| {
            let date = |document: &str| {
                serde_json::from_str::<Value>(collateral[document].as_str()?).ok()?[field].as_str()?.parse().ok()
            };
            let both: Option<(DateTime<Utc>, _)> = date("tcb_info").zip(date("qe_identity"));
            both.ok_or_else(|| io::Error::other("it is not DCAP collateral"))
        };
        let (issued, next) = (dates("issueDate")?, dates("nextUpdate")?);
        Ok(Self { from: issued.0.max(issued.1), until: next.0.min(next.1) })
    }
}

/// The library's own words stop short of the cause.
fn with_causes(error: reqwest::Error) -> io::Error {
    let causes = std::iter::successors(Some(&error as &dyn error::Error), |error| error.source());
    io::Error::other(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
}

fn chain(headers: &HeaderMap, names: &[&str]) -> io::Result<String> {
    let header = names.iter().find_map(|name| headers.get(*name));
    let chain =
        header.map(|header| percent_encoding::percent_decode(header.as_bytes()).decode_utf8_lossy().into_owned());
    chain.ok_or_else(|| io::Error::other(format!("its answer lacks the header {}", names[0])))
}

/// The document's bytes just as they were signed, and the signature.
fn signed(body: &[u8], name: &str) -> io::Result<(String, String)> {
    let fields: HashMap<&str, &RawValue> = serde_json::from_slice(body)?;
    let field = |name: &str| fields.get(name).ok_or_else(|| io::Error::other(format!("its answer lacks {name}")));
    Ok((field(name)?.get().to_owned(), serde_json::from_str(field("signature")?.get())?))
}

impl Pccs {
    pub(crate) fn of(settings: &Settings) -> io::Result<Option<Self>> {
        let Some(url) = &settings.pccs else { return Ok(None) };
        let mut http = reqwest::Client::builder().timeout(REQUEST_TIME).redirect(reqwest::redirect::Policy::none());
        let authority = settings.authority()?.map(|pem| reqwest::Certificate::from_pem_bundle(&pem));
        for certificate in authority.transpose().map_err(with_causes)?.unwrap_or_default() {
            http = http.add_root_certificate(certificate);
        }
        // Intel's own configuration files have the path in the URL.
        let url = url.trim_end_matches('/').trim_end_matches("/sgx/certification/v4").to_owned();
        Ok(Some(Self { url, http: http.build().map_err(with_causes)? }))
    }

    async fn get(&self, hardware: Hardware, what: &str) -> io::Result<(HeaderMap, Vec<u8>)> {
        let url = format!("{}/{}/certification/v4/{what}", self.url, hardware.to_string().to_lowercase());
        let mut answer =
            self.http.get(url).send().await.and_then(|answer| answer.error_for_status()).map_err(with_causes)?;
        let mut body = Vec::new();
        while let Some(piece) = answer.chunk().await.map_err(with_causes)? {
            body.extend(piece);
            if body.len() > MAX_BYTES {
                return Err(io::Error::other("its answer is too long"));
            }
        }
        Ok((answer.headers().clone(), body))
    }

    /// Asks for what every platform of that kind needs. Returns the time there.
    pub(crate) async fn reach(&self, hardware: Hardware) -> io::Result<Option<DateTime<Utc>>> {
        let (headers, body) = self.get(hardware, "qe/identity").await?;
        signed(&body, "enclaveIdentity")?;
        Ok(headers
            .get(DATE)
            .and_then(|date| DateTime::parse_from_rfc2822(date.to_str().ok()?).ok())
            .map(|date| date.to_utc()))
    }

    /// In the JSON form of `dcap-qvl`, whose own client would bring a second TLS library into the enclave.
    async fn fetch(&self, Platform { hardware, fmspc, authority }: &Platform) -> io::Result<Value> {
        let (crl_headers, crl) = self.get(Hardware::Sgx, &format!("pckcrl?ca={authority}&encoding=der")).await?;
        let (tcb_headers, tcb) = self.get(*hardware, &format!("tcb?fmspc={fmspc}")).await?;
        let (qe_headers, qe) = self.get(*hardware, "qe/identity").await?;
        let (_, root_crl) = self.get(Hardware::Sgx, "rootcacrl").await?;
        let (tcb, qe) = (signed(&tcb, "tcbInfo")?, signed(&qe, "enclaveIdentity")?);
        // Some versions of the PCCS send a list as hexadecimal digits, and some as it is.
        let digits = |list: Vec<u8>| hex::encode(hex::decode(list.trim_ascii()).unwrap_or(list));
        Ok(json!({
            "pck_crl": digits(crl), "root_ca_crl": digits(root_crl),
            "pck_crl_issuer_chain": chain(&crl_headers, &["SGX-PCK-CRL-Issuer-Chain"])?,
            "tcb_info": tcb.0, "tcb_info_signature": tcb.1,
            "tcb_info_issuer_chain": chain(&tcb_headers, &["TCB-Info-Issuer-Chain", "SGX-TCB-Info-Issuer-Chain"])?,
            "qe_identity": qe.0, "qe_identity_signature": qe.1,
            "qe_identity_issuer_chain": chain(&qe_headers, &["SGX-Enclave-Identity-Issuer-Chain"])?,
        }))
    }

    /// The file stays as it was unless all of it came.
    async fn store(&self, shared: &Arc<Shared>) -> io::Result<()> {
        let Attester::Hardware(device) = &shared.settings.attester else { return Ok(()) };
        let quoting = Arc::clone(shared);
        let platform = tokio::task::spawn_blocking(move || quoting.settings.attester.platform()).await?;
        let platform = platform.map_err(io::Error::other)?.ok_or_else(|| {
            io::Error::other("this machine's quote has no PCK certificate. Install the quote provider library, and register the machine with the PCCS")
        })?;
        let collateral = self.fetch(&platform).await?;
        Validity::of(&collateral)?;
        let folder = device.collateral.parent().filter(|folder| !folder.as_os_str().is_empty());
        let mut draft = tempfile::NamedTempFile::new_in(folder.unwrap_or(Path::new(".")))?;
        draft.write_all(collateral.to_string().as_bytes())?;
        Ok(draft.persist(&device.collateral).map(drop)?)
    }

    /// Returns how long to wait before the next time.
    pub(crate) async fn refresh(&self, shared: &Arc<Shared>) -> Duration {
        let Err(error) = self.store(shared).await else { return REFRESH };
        shared.journal.note("collateral", format!("cannot fetch collateral from {}: {error}", self.url));
        RETRY
    }
}
