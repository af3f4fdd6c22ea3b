//! Messages under a key of their own, each of which opens only in its own place.

use ring::aead::{Aad, LessSafeKey};

use crate::Inauthentic;
use crate::sealed_file::nonce;

pub struct SeriesSealer(pub(crate) LessSafeKey, pub(crate) usize);
pub struct SeriesOpener(pub(crate) LessSafeKey, pub(crate) usize);

impl SeriesSealer {
    pub fn seal(&mut self, mut message: Vec<u8>) -> Vec<u8> {
        self.1 += 1;
        self.0
            .seal_in_place_append_tag(nonce(self.1), Aad::empty(), &mut message)
            .expect("a message is shorter than AES-GCM's limit");
        message
    }
}

impl SeriesOpener {
    pub fn open(&mut self, sealed: Vec<u8>) -> Result<Vec<u8>, Inauthentic> {
        self.1 += 1;
        self.open_at(self.1 - 1, sealed)
    }

    /// The message that was sealed after that many others.
    pub fn open_at(&self, number: usize, mut sealed: Vec<u8>) -> Result<Vec<u8>, Inauthentic> {
        let length = self.0.open_in_place(nonce(number + 1), Aad::empty(), &mut sealed).map_err(|_| Inauthentic)?.len();
        sealed.truncate(length);
        Ok(sealed)
    }
}
