//! What stands between a site and the data, and the sentence with which its disclosure begins.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Leakage;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Trust {
    Local,
    Simulated,
    Sgx,
    Tdx,
    Unverified,
    /// A server with no trusted hardware, which is never sent a key.
    Ordinary,
    /// Three workers at three addresses, which hold shares.
    Split,
    /// The same, but two of them are on one host.
    OneHost,
    /// Three workers on this computer.
    Trial,
    /// The members of a network, whose workers hold each other's shares in blocks.
    Blocks,
}

impl Trust {
    /// What a site's enclave is or is not does not matter to a protection that sends it no key.
    pub fn under(self, model: &dyn Leakage) -> Self {
        match self {
            Self::Local if model.parties() > 1 => Self::Trial,
            Self::Local | Self::Split | Self::OneHost | Self::Trial | Self::Blocks => self,
            _ if model.needs_keys() => self,
            _ => Self::Ordinary,
        }
    }

    pub fn headline(self, needs_keys: bool) -> &'static str {
        match self {
            Self::Local if !needs_keys => "On this computer: encrypted on disk, no server involved.",
            Self::Ordinary if needs_keys => {
                "An ordinary server, which will be sent no key. The query cannot run there."
            }
            Self::Ordinary => {
                "An ordinary server. It is sent no key, and computes on ciphertexts. It is trusted to follow the \
                 protocol: a malicious one could alter answers."
            }
            Self::Local => "On this computer, simulated enclave: encrypted on disk, no server involved.",
            Self::Simulated => {
                "Its administrator can read everything: this site may run a simulated enclave, which protects nothing \
                 from whoever controls the server. The notes on columns hold only for those who see just its disk or network."
            }
            Self::Split => {
                "Three workers, each with shares that say nothing alone. They are trusted to follow the protocol, and any two \
                 of them together could read everything."
            }
            Self::OneHost => {
                "Its administrator can read everything: two of its three workers are on one host, and any two together have \
                 the data. The notes on columns hold only for those who see just one worker."
            }
            Self::Trial => {
                "A trial that protects nothing: all three workers are on this computer, and their folders together give the \
                 data to anyone who can read them, without the passphrase."
            }
            Self::Blocks => "Blocks of members, each with shares that say nothing alone.",
            Self::Sgx => {
                "An SGX enclave. It is verified again before any key is sent, and its host cannot read the values."
            }
            Self::Tdx => {
                "A TDX trust domain. It is verified again before any key is sent, and its host cannot read the values. \
                 Whoever can log in to the measured system can."
            }
            Self::Unverified => "Not verified yet. No key is sent unless it proves to be the enclave that you pinned.",
        }
    }
}
