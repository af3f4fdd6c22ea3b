//! The worker's half.

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use crate::Evidence;

const REPORT_DATA_IN_QUOTE: Range<usize> = 368..432;

pub enum Attester {
    None,
    Simulated,
    Gramine(Gramine),
}

/// Gramine's `/dev/attestation`.
pub struct Gramine {
    /// The device has one state for the whole process, so quotes are made one at a time.
    device: Mutex<PathBuf>,
    collateral: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum ProduceError {
    #[error(
        "the enclave could not make a quote ({0}). Check that aesmd runs, and that /dev/sgx_provision can be opened"
    )]
    Quote(io::Error),
    #[error("the quote does not carry the data that the worker gave it. Check Gramine's version")]
    Mismatch,
    #[error("the worker cannot read its collateral at {0} ({1}). Fetch the platform's collateral into that file")]
    Collateral(PathBuf, io::Error),
}

impl Gramine {
    pub const DEVICE: &str = "/dev/attestation";

    /// `None` outside SGX, or when the manifest does not ask for DCAP.
    pub fn detect(device: &Path, collateral: PathBuf) -> Option<Self> {
        let kind = fs::read_to_string(device.join("attestation_type")).ok()?;
        (kind.trim() == "dcap").then(|| Self { device: Mutex::new(device.to_owned()), collateral })
    }

    fn quote(&self, report_data: &[u8; 64]) -> io::Result<Vec<u8>> {
        let device = self.device.lock().unwrap_or_else(PoisonError::into_inner);
        // One write, since each replaces the last. The quote is made when its file is opened.
        fs::OpenOptions::new().write(true).open(device.join("user_report_data"))?.write_all(report_data)?;
        fs::read(device.join("quote"))
    }
}

impl Attester {
    /// Blocks while the quoting enclave works.
    pub fn evidence(&self, report_data: &[u8; 64]) -> Result<Evidence, ProduceError> {
        let gramine = match self {
            Self::None => return Ok(Evidence::None),
            Self::Simulated => return Ok(Evidence::Simulated),
            Self::Gramine(gramine) => gramine,
        };
        // Read each time, so that a refreshed file needs no restart.
        let collateral = fs::read_to_string(&gramine.collateral)
            .map_err(|error| ProduceError::Collateral(gramine.collateral.clone(), error))?;
        let quote = gramine.quote(report_data).map_err(ProduceError::Quote)?;
        if quote.get(REPORT_DATA_IN_QUOTE) != Some(report_data) {
            return Err(ProduceError::Mismatch);
        }
        Ok(Evidence::Sgx { quote, collateral })
    }
}
