//! Sealing for another identity: HPKE (RFC 9180) to the X25519 form of its Ed25519 key.

use ed25519_dalek::{SigningKey, VerifyingKey};
use hpke::aead::ChaCha20Poly1305;
use hpke::kdf::HkdfSha256;
use hpke::kem::X25519HkdfSha256 as X25519;
use hpke::{Deserializable, Kem, OpModeR, OpModeS, Serializable};
use zeroize::Zeroizing;

use crate::{Identity, Inauthentic, PublicIdentity, Sealed, labels};

const ENCAPSULATED_BYTES: usize = 32;

impl PublicIdentity {
    /// Only that identity can open it. It does not show who sealed it. Fails if this is not a real key.
    pub fn seal(&self, context: &[u8], plain: &[u8]) -> Result<Sealed, Inauthentic> {
        let key = VerifyingKey::from_bytes(&self.0).ok().filter(|key| !key.is_weak()).ok_or(Inauthentic)?;
        let key = <X25519 as Kem>::PublicKey::from_bytes(key.to_montgomery().as_bytes()).map_err(|_| Inauthentic)?;
        let (encapsulated, sealed) = hpke::single_shot_seal::<ChaCha20Poly1305, HkdfSha256, X25519>(
            &OpModeS::Base,
            &key,
            labels::ADDRESSED.as_bytes(),
            plain,
            context,
        )
        .map_err(|_| Inauthentic)?;
        Ok(Sealed([&encapsulated.to_bytes()[..], &sealed].concat()))
    }
}

impl Identity {
    pub fn open(&self, context: &[u8], sealed: &Sealed) -> Result<Zeroizing<Vec<u8>>, Inauthentic> {
        let (encapsulated, sealed) = sealed.0.split_at_checked(ENCAPSULATED_BYTES).ok_or(Inauthentic)?;
        let scalar = Zeroizing::new(SigningKey::from_bytes(&self.seed).to_scalar_bytes());
        let open = || {
            hpke::single_shot_open::<ChaCha20Poly1305, HkdfSha256, X25519>(
                &OpModeR::Base,
                &Deserializable::from_bytes(&*scalar)?,
                &Deserializable::from_bytes(encapsulated)?,
                labels::ADDRESSED.as_bytes(),
                sealed,
                context,
            )
        };
        open().map(Zeroizing::new).map_err(|_| Inauthentic)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_its_addressee_opens_it_and_only_in_its_context() {
        let (addressee, other) = (Identity::generate(), Identity::generate());
        let sealed = addressee.public().seal(b"here", b"secret").unwrap();
        assert_eq!(*addressee.open(b"here", &sealed).unwrap(), b"secret");
        assert!(addressee.open(b"there", &sealed).is_err());
        assert!(other.open(b"here", &sealed).is_err());
        assert!(PublicIdentity([0; 32]).seal(b"here", b"secret").is_err(), "a point of small order hides nothing");
    }
}
