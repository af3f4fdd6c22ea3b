//! AES-256-GCM under a key derived for one purpose, with a random nonce.

use ring::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::hkdf::{HKDF_SHA256, Salt};
use ring::hmac;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::{Inauthentic, KEY_BYTES, random};

/// Nonce, ciphertext and tag.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sealed(#[serde(with = "hex")] pub Vec<u8>);

pub(crate) fn derive(key: &[u8; KEY_BYTES], label: &str) -> Zeroizing<[u8; KEY_BYTES]> {
    let mut derived = Zeroizing::new([0; KEY_BYTES]);
    Salt::new(HKDF_SHA256, &[])
        .extract(key)
        .expand(&[label.as_bytes()], HKDF_SHA256)
        .and_then(|output| output.fill(&mut *derived))
        .expect("HKDF-SHA256 gives 32 bytes");
    derived
}

/// HMAC-SHA256, under a key derived for one purpose.
pub(crate) fn mac(key: &[u8; KEY_BYTES], label: &str, message: &[u8]) -> hmac::Tag {
    hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &*derive(key, label)), message)
}

/// Only for a key that seals one numbered run of messages, and nothing else.
pub(crate) fn nonce(number: usize) -> Nonce {
    let mut bytes = [0; NONCE_LEN];
    bytes[..8].copy_from_slice(&(number as u64).to_le_bytes());
    Nonce::assume_unique_for_key(bytes)
}

pub(crate) fn cipher(key: &[u8; KEY_BYTES]) -> LessSafeKey {
    LessSafeKey::new(UnboundKey::new(&AES_256_GCM, key).expect("the key has AES-256's length"))
}

pub(crate) fn seal(key: &[u8; KEY_BYTES], label: &str, context: &[u8], plain: &[u8]) -> Sealed {
    let nonce = random::<NONCE_LEN>();
    let mut sealed = [&nonce, plain].concat();
    let tag = cipher(&derive(key, label))
        .seal_in_place_separate_tag(Nonce::assume_unique_for_key(nonce), Aad::from(context), &mut sealed[NONCE_LEN..])
        .expect("a record is shorter than AES-GCM's limit");
    sealed.extend_from_slice(tag.as_ref());
    Sealed(sealed)
}

pub(crate) fn open(
    key: &[u8; KEY_BYTES],
    label: &str,
    context: &[u8],
    sealed: &Sealed,
) -> Result<Zeroizing<Vec<u8>>, Inauthentic> {
    let (nonce, body) = sealed.0.split_first_chunk::<NONCE_LEN>().ok_or(Inauthentic)?;
    let mut plain = Zeroizing::new(body.to_vec());
    let length = cipher(&derive(key, label))
        .open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::from(context), &mut plain)
        .map_err(|_| Inauthentic)?
        .len();
    plain.truncate(length);
    Ok(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_key_label_context_and_bytes_open() {
        let mut draw = fastrand::Rng::with_seed(1);
        for length in [0, 1, 16, 100] {
            let (key, plain) = (random(), (0..length).map(|_| draw.u8(..)).collect::<Vec<_>>());
            let sealed = seal(&key, "a", b"here", &plain);
            assert_eq!(*open(&key, "a", b"here", &sealed).unwrap(), plain);
            assert_ne!(sealed, seal(&key, "a", b"here", &plain));
            assert!(open(&random(), "a", b"here", &sealed).is_err());
            assert!(open(&key, "b", b"here", &sealed).is_err());
            assert!(open(&key, "a", b"there", &sealed).is_err());
            for at in 0..sealed.0.len() {
                let mut flipped = sealed.clone();
                flipped.0[at] ^= 1 << draw.u8(..8);
                assert!(open(&key, "a", b"here", &flipped).is_err());
                assert!(open(&key, "a", b"here", &Sealed(sealed.0[..at].to_vec())).is_err());
            }
        }
    }
}
