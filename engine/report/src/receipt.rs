//! A receipt: what was asked, of which tables at which sites, and what came back, signed by the workspace.

use std::collections::BTreeMap;

use hadal_agreement::{Countersignature, Statement};
use hadal_attest::{Evidence, SitePolicy, Verifier};
use hadal_crypto::{Digest, Identity, PublicIdentity, Signature, Signed};
use hadal_plan::{Disclosure, Trust};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Figure;

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SignedReceipt {
    /// A `Receipt`, as JSON.
    pub text: String,
    #[ts(type = "string")]
    pub signer: PublicIdentity,
    #[ts(type = "string")]
    pub signature: Signature,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    pub format: u32,
    pub at: u64,
    /// With constants that may have met a `high` column masked.
    pub sql: String,
    /// Null is masked.
    pub parameters: BTreeMap<String, Option<String>>,
    pub tables: Vec<TableVersion>,
    pub sites: Vec<SiteEvidence>,
    pub disclosure: Disclosure,
    /// For an answer of a collaboration.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub joint: Option<JointRun>,
    /// Of the figure's column names and rows.
    #[ts(type = "string")]
    pub result: Digest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TableVersion {
    pub name: String,
    pub version: u64,
    #[ts(type = "string")]
    pub manifest: Digest,
}

/// A run of a collaboration, as every member's audit log has it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct JointRun {
    #[ts(type = "string")]
    pub run: Digest,
    #[ts(type = "string")]
    pub agreement: Digest,
    pub version: u64,
    /// Each member's rows of each table, with their version and pin.
    pub inputs: Vec<String>,
    /// By member, each from its worker.
    #[ts(type = "Record<string, unknown>")]
    pub countersignatures: BTreeMap<String, Statement<Countersignature>>,
}

impl JointRun {
    /// Headings, each with its line.
    pub fn lines(&self) -> Vec<(&'static str, String)> {
        let signed = |(member, own): (&String, &Statement<Countersignature>)| {
            ("Countersigned", format!("{member}, by the worker {}", own.signer))
        };
        let head = [
            ("Agreement", format!("version {}, {}", self.version, self.agreement)),
            ("Joint run", self.run.to_string()),
        ];
        head.into_iter()
            .chain(self.inputs.iter().map(|input| ("Input", input.clone())))
            .chain(self.countersignatures.iter().map(signed))
            .collect()
    }
}

/// What a site proved on a connection that the run used.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SiteEvidence {
    pub site: String,
    pub at: u64,
    pub trust: Trust,
    pub measurement: Option<String>,
    pub tcb_status: Option<String>,
    #[ts(type = "unknown")]
    pub evidence: Evidence,
    /// What a quote had to carry to belong to that connection.
    #[serde(with = "hex")]
    #[ts(type = "string")]
    pub report_data: [u8; 64],
}

#[derive(Debug, thiserror::Error)]
pub enum ReceiptError {
    #[error("it is not an export or a receipt from Hadal, or it has been saved again by another program")]
    Foreign,
    #[error("it has been changed since it was signed")]
    Changed,
    #[error("it was written by a later version of Hadal. Upgrade this one")]
    TooNew,
    #[error("the evidence from site {0} does not hold: {1}")]
    Evidence(String, String),
    #[error("the countersignature of {0} is not for its run")]
    Countersignature(String),
}

impl Receipt {
    pub const FORMAT: u32 = 1;

    pub fn sign(&self, identity: &Identity) -> SignedReceipt {
        let text = serde_json::to_string(self).expect("a receipt is plain data");
        SignedReceipt { signature: identity.sign(Signed::Receipt, text.as_bytes()), signer: identity.public(), text }
    }
}

impl Figure {
    pub fn digest(&self) -> Digest {
        let names: Vec<_> = self.columns.iter().map(|column| &column.name).collect();
        Digest::of(&serde_json::to_vec(&(names, &self.rows)).expect("cells are plain data"))
    }
}

impl SignedReceipt {
    /// Checks the signature alone.
    pub fn open(&self) -> Result<Receipt, ReceiptError> {
        self.signer
            .verify(Signed::Receipt, self.text.as_bytes(), &self.signature)
            .map_err(|_| ReceiptError::Changed)?;
        let json: serde_json::Value = serde_json::from_str(&self.text).map_err(|_| ReceiptError::Foreign)?;
        if json["format"].as_u64() > Some(Receipt::FORMAT.into()) {
            return Err(ReceiptError::TooNew);
        }
        serde_json::from_value(json).map_err(|_| ReceiptError::Foreign)
    }

    /// Checks each site's quote too, as of the time when it was given.
    pub fn verify(&self, verifier: &Verifier) -> Result<Receipt, ReceiptError> {
        let receipt = self.open()?;
        for joint in receipt.joint.iter() {
            if let Some((member, _)) =
                joint.countersignatures.iter().find(|(_, own)| own.open().is_none_or(|own| own.run != joint.run))
            {
                return Err(ReceiptError::Countersignature(member.clone()));
            }
        }
        for site in &receipt.sites {
            let refused = |cause: String| ReceiptError::Evidence(site.site.clone(), cause);
            match (&site.evidence, site.trust) {
                (Evidence::Simulated, Trust::Local | Trust::Simulated) | (Evidence::None, Trust::Ordinary) => {}
                (Evidence::Sgx { .. }, Trust::Sgx) | (Evidence::Tdx { .. }, Trust::Tdx) => {
                    let (measurements, accept_tcb) =
                        (Vec::from_iter(site.measurement.clone()), Vec::from_iter(site.tcb_status.clone()));
                    let policy = SitePolicy { measurements, accept_tcb, ..SitePolicy::default() };
                    let claims = verifier.appraise(&site.evidence, &policy, &site.report_data, site.at / 1000);
                    claims.map_err(|refusal| refused(refusal.to_string()))?;
                }
                _ => return Err(refused("it is not of the kind that the receipt claims".into())),
            }
        }
        Ok(receipt)
    }
}
