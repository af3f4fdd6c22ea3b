//! Messages under a key of their own, each of which opens only in its own place. Nonces count from 1.

use ring::aead::{Aad, LessSafeKey};

use crate::seal::{cipher, nonce};
use crate::{Inauthentic, KEY_BYTES};

pub struct SeriesSealer {
    key: LessSafeKey,
    sealed: usize,
}

pub struct SeriesOpener {
    key: LessSafeKey,
    opened: usize,
}

impl SeriesSealer {
    pub(crate) fn new(key: &[u8; KEY_BYTES]) -> Self {
        Self { key: cipher(key), sealed: 0 }
    }

    pub fn seal(&mut self, mut message: Vec<u8>) -> Vec<u8> {
        self.sealed += 1;
        self.key
            .seal_in_place_append_tag(nonce(self.sealed), Aad::empty(), &mut message)
            .expect("a message is shorter than AES-GCM's limit");
        message
    }
}

impl SeriesOpener {
    pub(crate) fn new(key: &[u8; KEY_BYTES]) -> Self {
        Self { key: cipher(key), opened: 0 }
    }

    pub fn open(&mut self, sealed: Vec<u8>) -> Result<Vec<u8>, Inauthentic> {
        self.opened += 1;
        self.open_at(self.opened - 1, sealed)
    }

    /// The message that was sealed after that many others.
    pub fn open_at(&self, number: usize, mut sealed: Vec<u8>) -> Result<Vec<u8>, Inauthentic> {
        let length =
            self.key.open_in_place(nonce(number + 1), Aad::empty(), &mut sealed).map_err(|_| Inauthentic)?.len();
        sealed.truncate(length);
        Ok(sealed)
    }
}

#[cfg(test)]
mod tests {
    use crate::SegmentKey;

    #[test]
    fn a_message_opens_only_in_its_own_place_and_series() {
        let key = SegmentKey::generate();
        let (mut sealer, mut opener) = (key.seal_blocks(b"here"), key.open_blocks(b"here"));
        let [first, second] = [b"one", b"two"].map(|message| sealer.seal(message.to_vec()));
        assert!(opener.open_at(0, second.clone()).is_err());
        assert!(key.open_blocks(b"there").open(first.clone()).is_err());
        assert_eq!(opener.open(first).unwrap(), b"one");
        assert_eq!(opener.open(second).unwrap(), b"two");
    }
}
