//! The keys of a collaboration.

use std::fmt;

use zeroize::{Zeroize, ZeroizeOnDrop, Zeroizing};

use crate::keys::{key, spelled_in_hex};
use crate::seal::{derive, mac, open, seal};
use crate::{Digest, Identity, Inauthentic, KEY_BYTES, MasterKey, Sealed, SegmentKey, labels, random};

key!(
    /// It is in the agreement, and keeps names and parameters out of the audit log. It opens no rows.
    CollaborationKey
);
key!(
    /// Lets its holder attest a member's worker, and leave letters there. It opens nothing.
    MailboxKey
);
key!(
    /// Seals what a worker keeps for its owner between starts.
    KeepingKey
);

spelled_in_hex!(CollaborationKey);
spelled_in_hex!(MailboxKey);

impl CollaborationKey {
    /// A name for something, which says nothing of it without this key.
    pub fn tag(&self, of: &[u8]) -> Digest {
        Digest::of(mac(&self.0, labels::TAG, of).as_ref())
    }

    pub fn seal(&self, context: &[u8], plain: &[u8]) -> Sealed {
        seal(&self.0, labels::AMONG_MEMBERS, context, plain)
    }

    pub fn open(&self, context: &[u8], sealed: &Sealed) -> Result<Zeroizing<Vec<u8>>, Inauthentic> {
        open(&self.0, labels::AMONG_MEMBERS, context, sealed)
    }
}

impl MailboxKey {
    pub fn identity(&self) -> Identity {
        Identity::from_seed(&derive(&self.0, labels::MAILBOX_IDENTITY))
    }
}

impl KeepingKey {
    /// From the processor's key for one enclave.
    pub fn of_hardware(key: &[u8]) -> Self {
        Self(*derive(&Zeroizing::new(Digest::of(key).0), labels::KEEPING_KEY))
    }

    /// Whoever can read the worker's disk has this one.
    pub fn beside(worker: &Identity) -> Self {
        Self(*derive(&worker.seed, labels::KEEPING_KEY))
    }

    pub fn seal(&self, context: &[u8], plain: &[u8]) -> Sealed {
        seal(&self.0, labels::KEPT, context, plain)
    }

    pub fn open(&self, context: &[u8], sealed: &Sealed) -> Result<Zeroizing<Vec<u8>>, Inauthentic> {
        open(&self.0, labels::KEPT, context, sealed)
    }
}

impl MasterKey {
    pub fn mailbox(&self) -> MailboxKey {
        MailboxKey(*derive(&self.0, labels::MAILBOX))
    }

    /// Each salt must seal one contribution, once.
    pub fn contribution_key(&self, salt: &Digest) -> SegmentKey {
        SegmentKey(*derive(&self.0, &format!("{} {salt}", labels::CONTRIBUTION)))
    }
}

impl SegmentKey {
    /// AES-GCM lets one ciphertext open under two keys, so a pin must fix the key too.
    pub fn commitment(&self) -> Digest {
        Digest(*derive(&self.0, labels::COMMITMENT))
    }
}
