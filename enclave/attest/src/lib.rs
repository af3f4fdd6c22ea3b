//! Attestation: a worker produces evidence of what it is, and a client holds it to the site's policy.

mod hardware;
mod policy;
mod produce;
mod refusal;
mod verify;

pub use hardware::{Hardware, Platform};
pub use policy::{PolicyError, SitePolicy};
pub use produce::{Attester, Device, ProduceError};
pub use refusal::Refusal;
pub use verify::{Attested, Claims, Verifier};

use hadal_crypto::Digest;
use serde::{Deserialize, Serialize};

/// Simulation is a kind of its own, with no quote, so no policy can mistake it for hardware.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// The worker is no enclave, and does not pretend to be.
    None,
    Simulated,
    Sgx {
        #[serde(with = "hex")]
        quote: Vec<u8>,
        /// Intel's signed TCB information and revocation lists, as JSON. The host only relays it.
        collateral: String,
    },
    Tdx {
        #[serde(with = "hex")]
        quote: Vec<u8>,
        collateral: String,
    },
}

impl Evidence {
    /// The hardware that it claims, its quote and its collateral.
    pub fn quoted(&self) -> Option<(Hardware, &[u8], &str)> {
        match self {
            Self::None | Self::Simulated => None,
            Self::Sgx { quote, collateral } => Some((Hardware::Sgx, quote, collateral)),
            Self::Tdx { quote, collateral } => Some((Hardware::Tdx, quote, collateral)),
        }
    }
}

/// One TLS connection, as each end computes it for itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Binding {
    pub exporter: [u8; 32],
    pub tls_key: Digest,
}

impl Binding {
    pub fn report_data(&self, nonce: &[u8; 32]) -> [u8; 64] {
        hadal_crypto::report_data(nonce, &self.exporter, &self.tls_key)
    }
}
