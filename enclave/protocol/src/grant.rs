//! A workspace's leave for an enclave to re-encrypt, once, what one site sends it.

use hadal_attest::Binding;
use hadal_crypto::{Digest, Identity, PublicIdentity, Signature, Signed};
use serde::{Deserialize, Serialize};

use crate::WorkerUrl;

/// Random. Only the workspace, the enclave and the site know it.
pub type Ticket = Digest;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    pub ticket: Ticket,
    /// The worker that may present the ticket.
    pub site: PublicIdentity,
    signature: Signature,
}

/// Where a site sends a stage's answer instead of to the client. It keeps what comes back for a later stage.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Detour {
    pub enclave: WorkerUrl,
    pub ticket: Ticket,
}

/// What a grant came to, for the cost model.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub bytes: u64,
    pub seconds: f64,
}

/// It holds for one plan, on one connection.
fn message(ticket: &Ticket, site: &PublicIdentity, plan: &[u8], connection: Binding) -> Vec<u8> {
    [&connection.exporter[..], &ticket.0, &site.spki(), plan].concat()
}

impl Grant {
    pub fn sign(workspace: &Identity, site: PublicIdentity, plan: &[u8], connection: Binding) -> Self {
        let ticket = Digest(hadal_crypto::random());
        Self { signature: workspace.sign(Signed::Grant, &message(&ticket, &site, plan, connection)), ticket, site }
    }

    pub fn is_signed(&self, workspace: &PublicIdentity, plan: &[u8], connection: Binding) -> bool {
        workspace.verify(Signed::Grant, &message(&self.ticket, &self.site, plan, connection), &self.signature).is_ok()
    }
}
