//! Ed25519 identities, of workspaces and of workers.

use std::fmt;
use std::str::FromStr;

use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::{Inauthentic, Signed, random};

/// The fixed DER that stands before an Ed25519 key (RFC 8410).
const PKCS8_PREFIX: [u8; 16] = [0x30, 0x2e, 2, 1, 0, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 4, 0x22, 4, 0x20];
const SPKI_PREFIX: [u8; 12] = [0x30, 0x2a, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 3, 0x21, 0];

#[derive(Clone)]
pub struct Identity {
    pub(crate) seed: Zeroizing<[u8; 32]>,
    public: PublicIdentity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PublicIdentity(#[serde(with = "hex")] pub(crate) [u8; 32]);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature(#[serde(with = "hex")] Vec<u8>);

fn key_pair(seed: &[u8; 32]) -> Ed25519KeyPair {
    Ed25519KeyPair::from_seed_unchecked(seed).expect("any 32 bytes are a seed")
}

impl Identity {
    pub fn generate() -> Self {
        Self::from_seed(&Zeroizing::new(random()))
    }

    pub fn from_seed(seed: &[u8; 32]) -> Self {
        let public = key_pair(seed).public_key().as_ref().try_into().expect("an Ed25519 key has 32 bytes");
        Self { seed: Zeroizing::new(*seed), public: PublicIdentity(public) }
    }

    pub fn public(&self) -> PublicIdentity {
        self.public
    }

    pub fn sign(&self, kind: Signed, message: &[u8]) -> Signature {
        Signature(key_pair(&self.seed).sign(&[kind.label().as_bytes(), message].concat()).as_ref().to_vec())
    }

    /// The private key, for the TLS library.
    pub fn pkcs8(&self) -> Zeroizing<Vec<u8>> {
        Zeroizing::new([&PKCS8_PREFIX[..], &self.seed[..]].concat())
    }
}

impl Signature {
    pub const BYTES: usize = 64;

    pub fn of(bytes: &[u8; Self::BYTES]) -> Self {
        Self(bytes.to_vec())
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

impl PublicIdentity {
    pub fn verify(&self, kind: Signed, message: &[u8], signature: &Signature) -> Result<(), Inauthentic> {
        UnparsedPublicKey::new(&ED25519, self.0)
            .verify(&[kind.label().as_bytes(), message].concat(), &signature.0)
            .map_err(|_| Inauthentic)
    }

    pub fn spki(&self) -> Vec<u8> {
        [&SPKI_PREFIX[..], &self.0].concat()
    }

    pub fn from_spki(der: &[u8]) -> Option<Self> {
        der.strip_prefix(&SPKI_PREFIX)?.try_into().ok().map(Self)
    }
}

impl fmt::Display for PublicIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl FromStr for PublicIdentity {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text.trim()).map(Self).map_err(|_| "it must be 64 hexadecimal digits")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_holds_for_one_signer_kind_and_message() {
        let identity = Identity::generate();
        let signature = identity.sign(Signed::Manifest, b"one");
        assert_eq!(identity.public().verify(Signed::Manifest, b"one", &signature), Ok(()));
        assert!(identity.public().verify(Signed::Manifest, b"two", &signature).is_err());
        assert!(identity.public().verify(Signed::TlsKey, b"one", &signature).is_err());
        assert!(Identity::generate().public().verify(Signed::Manifest, b"one", &signature).is_err());
    }
}
