use ring::digest::{Context, SHA256, SHA512, digest};
use serde::{Deserialize, Serialize};

use crate::labels;

/// SHA-256.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest(#[serde(with = "hex")] pub [u8; 32]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(digest(&SHA256, bytes).as_ref().try_into().expect("SHA-256 gives 32 bytes"))
    }
}

impl std::str::FromStr for Digest {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text).map(Self)
    }
}

impl std::fmt::Display for Digest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// The 64 bytes that a quote must carry to belong to one challenge, one TLS connection and one TLS key.
pub fn report_data(nonce: &[u8; 32], exporter: &[u8; 32], tls_key: &Digest) -> [u8; 64] {
    let mut hash = Context::new(&SHA512);
    for part in [labels::REPORT_DATA.as_bytes(), nonce, exporter, &tls_key.0] {
        hash.update(part);
    }
    hash.finish().as_ref().try_into().expect("SHA-512 gives 64 bytes")
}
