//! Keys, sealing and signatures. Every primitive is `ring`'s, but for sealing to another identity, which is `hpke`'s.

mod addressed;
mod collaboration;
mod digest;
mod identity;
mod keys;
mod labels;
mod seal;
mod sealed_file;
mod series;

pub use collaboration::{CollaborationKey, KeepingKey, MailboxKey};
pub use digest::{Digest, report_data};
pub use identity::{Identity, PublicIdentity, Signature};
pub use keys::{KEY_BYTES, MasterKey, PassphraseKey, RecoveryKey, SchemeKey, SegmentKey, TableKey};
pub use labels::{Signed, TLS_EXPORTER, graph_labels};
pub use seal::Sealed;
pub use sealed_file::SealedFile;
pub use series::{SeriesOpener, SeriesSealer};

use ring::rand::{SecureRandom, SystemRandom};

/// Says no more than this, so that a failure tells an attacker nothing.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("the data is damaged, or the key is wrong")]
pub struct Inauthentic;

pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    fill(&mut bytes);
    bytes
}

pub fn fill(bytes: &mut [u8]) {
    SystemRandom::new().fill(bytes).expect("the operating system supplies randomness");
}

/// Compares a presented secret with the true one, in a time that does not show where they differ.
pub fn same_secret(presented: &[u8], secret: &[u8]) -> bool {
    let key = ring::hmac::Key::new(ring::hmac::HMAC_SHA256, &random::<32>());
    ring::hmac::verify(&key, presented, ring::hmac::sign(&key, secret).as_ref()).is_ok()
}
