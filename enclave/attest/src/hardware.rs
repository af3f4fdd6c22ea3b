//! The kinds of trusted hardware, and what a quote says of itself before it is verified.

use std::fmt;

use dcap_qvl::intel::{quote_ca, quote_fmspc};
use dcap_qvl::quote::{Quote, Report};
use hadal_crypto::Digest;

pub(crate) const TDX_PREFIX: &str = "tdx:";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hardware {
    Sgx,
    Tdx,
}

impl fmt::Display for Hardware {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Sgx { "SGX" } else { "TDX" })
    }
}

/// What says which collateral a quote needs.
pub struct Platform {
    pub hardware: Hardware,
    pub fmspc: String,
    /// Who issued its PCK certificate: "processor" or "platform".
    pub authority: &'static str,
}

impl Platform {
    /// `None` unless the quote carries its PCK certificates.
    pub fn of(quote: &[u8]) -> Option<Self> {
        let quote = Quote::parse(quote).ok()?;
        Some(Self {
            hardware: Body::of(&quote.report)?.hardware,
            fmspc: hex::encode_upper(quote_fmspc(&quote).ok()?),
            authority: quote_ca(&quote).ok()?.as_id_str(),
        })
    }
}

pub(crate) struct Body {
    pub(crate) hardware: Hardware,
    pub(crate) measurement: String,
    pub(crate) report_data: [u8; 64],
    /// A trust domain has none.
    pub(crate) svn: Option<u16>,
    pub(crate) is_debug: bool,
}

impl Body {
    pub(crate) fn of(report: &Report) -> Option<Self> {
        if let Some(enclave) = report.as_sgx() {
            return Some(Self {
                hardware: Hardware::Sgx,
                measurement: hex::encode(enclave.mr_enclave),
                report_data: enclave.report_data,
                svn: Some(enclave.isv_svn),
                is_debug: enclave.attributes[0] & 0b10 != 0,
            });
        }
        let domain = report.as_td10()?;
        Some(Self {
            hardware: Hardware::Tdx,
            measurement: tdx_measurement([domain.mr_td, domain.rt_mr0, domain.rt_mr1, domain.rt_mr2, domain.rt_mr3]),
            report_data: domain.report_data,
            svn: None,
            // Every bit of this byte lets the host debug or profile the domain.
            is_debug: domain.td_attributes[0] != 0,
        })
    }
}

/// MRTD covers only the firmware. The kernel and what it starts are in the other four registers.
pub(crate) fn tdx_measurement(registers: [[u8; 48]; 5]) -> String {
    format!("{TDX_PREFIX}{}", hex::encode(Digest::of(registers.as_flattened()).0))
}
