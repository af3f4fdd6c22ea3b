//! From three answers about the servers at hand to a protection.

use hadal_client::trust_in;
use hadal_plan::{Leakage, Protection, Trust};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Engine, Failure};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Servers {
    /// One has SGX or TDX, and that is trusted.
    pub has_enclave: bool,
    /// Whoever runs them must not learn which rows match, or which are alike.
    pub is_watched: bool,
    /// There are three, whose operators will not collude.
    pub has_three: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Recommendation {
    /// Null if none will do.
    pub protection: Option<Protection>,
    pub why: String,
}

impl Servers {
    fn objections(self, leakage: &dyn Leakage) -> impl Iterator<Item = &'static str> {
        let all = [
            (!self.has_enclave && leakage.needs_keys()).then_some("no enclave is trusted: it sends keys to one"),
            (!self.has_three && leakage.parties() > 1)
                .then_some("there are no three independent servers: it needs them"),
            (self.is_watched && !leakage.is_padded())
                .then_some("it must be hidden which rows match: whoever runs the server can learn that"),
        ];
        all.into_iter().flatten()
    }

    fn suit(self, leakage: &dyn Leakage) -> bool {
        self.objections(leakage).next().is_none()
    }
}

pub(super) fn trusts(leakage: &dyn Leakage) -> &'static str {
    match (leakage.needs_keys(), leakage.parties()) {
        (true, _) => "SGX or TDX, and the worker whose measurement you pin. It is sent the keys.",
        (false, 1) => "The server, to follow the protocol: it could alter answers. It is sent no key.",
        (false, _) => "Three servers, to follow the protocol, and no two of them to collude.",
    }
}

fn why(leakage: &dyn Leakage) -> &'static str {
    match (leakage.needs_keys(), leakage.is_padded()) {
        (true, false) => "An enclave runs every query at nearly full speed, and keeps the values from the server.",
        (true, true) => "The enclave does the same whatever the data, so watching it shows only sizes.",
        (false, false) => {
            "It needs no special hardware and only one server, which reads the columns marked none and learns patterns in those marked low."
        }
        (false, true) => "With no enclave, only three servers together can hide which rows match. It is far slower.",
    }
}

impl Engine {
    /// As far as the workspace's sites suggest. Whether they are watched cannot be known, so that is assumed.
    pub fn servers_at_hand(&self) -> Result<Servers, Failure> {
        let trusts = Vec::from_iter(self.session()?.client.sites()?.iter().map(trust_in));
        let has_enclave = trusts.iter().any(|trust| matches!(trust, Trust::Sgx | Trust::Tdx));
        Ok(Servers { has_enclave, is_watched: true, has_three: trusts.contains(&Trust::Split) })
    }

    /// A sentence for each answer that the protection goes against.
    pub(super) fn against_answers(&self, servers: Servers, protection: Protection) -> Result<Vec<String>, Failure> {
        let leakage = self.session()?.client.protector(protection)?.leakage();
        let say = |answer| format!("The protection {protection} goes against your answer that {answer}.");
        Ok(servers.objections(leakage).map(say).collect())
    }

    /// The first that suits, in the order of `PROTECTORS`.
    pub async fn recommend_protection(&self, servers: Servers) -> Result<Recommendation, Failure> {
        let client = &self.session()?.client;
        let all = client.protectors().iter().map(|protector| protector.leakage());
        let suited = Vec::from_iter(all.filter(|leakage| servers.suit(*leakage)));
        let allowed = suited.iter().find(|own| client.restrictions().check_protection(own.protection()).is_ok());
        let why = match allowed {
            Some(leakage) => why(*leakage),
            None if suited.is_empty() => {
                "No protection hides which rows match from one ordinary server. The table belongs on this computer \
                 until you find an enclave or three separate servers."
            }
            None => "Your administrator allows none of the protections that suit these servers.",
        };
        Ok(Recommendation { protection: allowed.map(|leakage| leakage.protection()), why: why.to_owned() })
    }
}
