//! The client's half.

use dcap_qvl::QuoteCollateralV3;
use dcap_qvl::verify::QuoteVerifier;

use crate::hardware::Body;
use crate::policy::UP_TO_DATE;
use crate::{Binding, Evidence, Hardware, Refusal, SitePolicy};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claims {
    Simulated,
    Quoted { hardware: Hardware, measurement: String, tcb_status: String, advisories: Vec<String> },
}

/// Proof that the worker at the end of one connection met its site's policy. Only [`Verifier::verify`] makes one.
pub struct Attested {
    binding: Binding,
    claims: Claims,
}

impl Attested {
    pub fn binding(&self) -> &Binding {
        &self.binding
    }

    pub fn claims(&self) -> &Claims {
        &self.claims
    }
}

#[derive(Clone)]
pub struct Verifier {
    root: Option<Vec<u8>>,
}

impl Verifier {
    /// Trusts Intel's root, and no other.
    pub fn intel() -> Self {
        Self { root: None }
    }

    /// For tests. No flag, file or variable leads here.
    pub fn with_root(certificate_der: Vec<u8>) -> Self {
        Self { root: Some(certificate_der) }
    }

    /// `now` is in seconds since 1970, by the client's clock: an enclave's is its host's.
    pub fn verify(
        &self,
        evidence: &Evidence,
        policy: &SitePolicy,
        binding: Binding,
        nonce: &[u8; 32],
        now: u64,
    ) -> Result<Attested, Refusal> {
        let claims = match evidence {
            Evidence::None => return Err(Refusal::NoEnclave),
            Evidence::Simulated if policy.allow_simulated => Claims::Simulated,
            Evidence::Simulated => return Err(Refusal::Simulated),
            Evidence::Sgx { .. } | Evidence::Tdx { .. } => {
                self.appraise(evidence, policy, &binding.report_data(nonce), now)?
            }
        };
        Ok(Attested { binding, claims })
    }

    /// Judges a quote that should carry `report_data`. It proves nothing about a connection, so it releases no key.
    pub fn appraise(
        &self,
        evidence: &Evidence,
        policy: &SitePolicy,
        report_data: &[u8; 64],
        now: u64,
    ) -> Result<Claims, Refusal> {
        let (hardware, quote, collateral) = evidence.quoted().ok_or(Refusal::NoEnclave)?;
        let collateral: QuoteCollateralV3 =
            serde_json::from_str(collateral).map_err(|error| Refusal::Collateral(error.to_string()))?;
        let verifier = self.root.clone().map_or_else(QuoteVerifier::new_prod, QuoteVerifier::new);
        // Debug is let through here only to be refused below, by name.
        let verified = verifier.allow_debug(true).verify(quote, &collateral, now).map_err(|error| {
            let cause = format!("{error:#}");
            let lower = cause.to_lowercase();
            let is_dated = ["expired", "in the future", "notvalidyet"].iter().any(|sign| lower.contains(sign));
            if is_dated { Refusal::Expired(cause) } else { Refusal::Unverifiable(cause) }
        })?;
        let body = Body::of(&verified.report).filter(|body| body.hardware == hardware).ok_or(Refusal::OtherHardware)?;
        if body.report_data != *report_data {
            return Err(Refusal::Unbound);
        }
        if body.is_debug {
            return Err(Refusal::Debug);
        }
        if !policy.measurements.contains(&body.measurement) {
            return Err(Refusal::Measurement(body.measurement));
        }
        if let Some(found) = body.svn.filter(|svn| *svn < policy.min_svn) {
            return Err(Refusal::Svn { found, minimum: policy.min_svn });
        }
        let (status, advisories) = (verified.status, verified.advisory_ids);
        if status != UP_TO_DATE && !policy.accept_tcb.contains(&status) {
            let advisories = if advisories.is_empty() { "none".to_owned() } else { advisories.join(", ") };
            return Err(Refusal::Tcb { status, advisories });
        }
        Ok(Claims::Quoted { hardware, measurement: body.measurement, tcb_status: status, advisories })
    }
}
