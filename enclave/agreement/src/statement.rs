use std::marker::PhantomData;

use hadal_crypto::{Digest, Identity, PublicIdentity, Signature, Signed};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Something that an identity has signed, as the text that it signed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Statement<T> {
    pub text: String,
    pub signer: PublicIdentity,
    signature: Signature,
    #[serde(skip)]
    says: PhantomData<T>,
}

pub trait Said: Serialize + DeserializeOwned {
    const KIND: Signed;
}

impl<T: Said> Statement<T> {
    pub fn sign(said: &T, signer: &Identity) -> Self {
        let text = serde_json::to_string(said).expect("a statement is plain data");
        Self { signature: signer.sign(T::KIND, text.as_bytes()), signer: signer.public(), text, says: PhantomData }
    }

    /// `None` unless its signer signed it. Who that is, is for the caller to judge.
    pub fn open(&self) -> Option<T> {
        self.signer.verify(T::KIND, self.text.as_bytes(), &self.signature).ok()?;
        serde_json::from_str(&self.text).ok()
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&[&self.signer.spki(), self.text.as_bytes()].concat())
    }
}
