//! Messages under a key of their own, which open only in the order in which they were sealed.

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
    pub fn open(&mut self, mut sealed: Vec<u8>) -> Result<Vec<u8>, Inauthentic> {
        self.1 += 1;
        let length = self.0.open_in_place(nonce(self.1), Aad::empty(), &mut sealed).map_err(|_| Inauthentic)?.len();
        sealed.truncate(length);
        Ok(sealed)
    }
}
