//! A workspace's leave for a worker to take one visit from another: to re-encrypt what it sends, or to compute with it.

use hadal_attest::Binding;
use hadal_crypto::{Digest, Identity, PublicIdentity, Signature, Signed};
use serde::{Deserialize, Serialize};

use crate::WorkerUrl;

/// Random. Only the workspace and the two workers know it.
pub type Ticket = Digest;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    pub ticket: Ticket,
    /// The worker that may present the ticket.
    pub guest: PublicIdentity,
    signature: Signature,
}

/// What a guest needs to use a grant.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Visit {
    pub host: WorkerUrl,
    pub ticket: Ticket,
}

/// What one party has done so far.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Counted {
    /// Its own part.
    pub traffic: hadal_plan::Traffic,
    pub seconds: f64,
    /// The seconds of a round with little to send.
    pub round: Option<f64>,
}

/// What a grant came to, for the cost model.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub bytes: u64,
    pub seconds: f64,
}

/// It holds for one plan, on one connection.
fn message(ticket: &Ticket, guest: &PublicIdentity, plan: &[u8], connection: Binding) -> Vec<u8> {
    [&connection.exporter[..], &ticket.0, &guest.spki(), plan].concat()
}

impl Grant {
    pub fn sign(workspace: &Identity, guest: PublicIdentity, plan: &[u8], connection: Binding) -> Self {
        let ticket = Digest(hadal_crypto::random());
        Self { signature: workspace.sign(Signed::Grant, &message(&ticket, &guest, plan, connection)), ticket, guest }
    }

    pub fn is_signed(&self, workspace: &PublicIdentity, plan: &[u8], connection: Binding) -> bool {
        workspace.verify(Signed::Grant, &message(&self.ticket, &self.guest, plan, connection), &self.signature).is_ok()
    }
}
