use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::hardware::{TDX_PREFIX, tdx_measurement};

pub(crate) const UP_TO_DATE: &str = "UpToDate";

const TCB_STATUSES: [&str; 8] = [
    UP_TO_DATE,
    "SWHardeningNeeded",
    "ConfigurationNeeded",
    "ConfigurationAndSWHardeningNeeded",
    "OutOfDate",
    "OutOfDateConfigurationNeeded",
    "TDRelaunchAdvised",
    "TDRelaunchAdvisedConfigurationNeeded",
];

/// What a site must prove before it is sent a key. A debug enclave is never accepted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SitePolicy {
    pub measurements: Vec<String>,
    /// Accepted as well as UpToDate.
    pub accept_tcb: Vec<String>,
    pub min_svn: u16,
    pub allow_simulated: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum PolicyError {
    #[error(
        "\"{0}\" is not a measurement. Give the enclave's MRENCLAVE, as 64 hexadecimal digits, or for TDX tdx:MRTD:RTMR0:RTMR1:RTMR2:RTMR3"
    )]
    Measurement(String),
    #[error("\"{0}\" is not a TCB status that can be accepted. Use one of {statuses}", statuses = TCB_STATUSES.join(", "))]
    TcbStatus(String),
}

fn spelled(measurement: &str) -> Option<String> {
    let measurement = measurement.trim().to_lowercase();
    let digits = measurement.strip_prefix(TDX_PREFIX);
    if let Some(registers) = digits.filter(|digits| digits.contains(':')) {
        let registers = registers.split(':').map(|digits| hex::FromHex::from_hex(digits).ok());
        return Some(tdx_measurement(registers.collect::<Option<Vec<_>>>()?.try_into().ok()?));
    }
    <[u8; 32] as hex::FromHex>::from_hex(digits.unwrap_or(&measurement)).is_ok().then_some(measurement)
}

impl SitePolicy {
    /// Checks what a person typed, and spells it as the verifier does.
    pub fn normalized(mut self) -> Result<Self, PolicyError> {
        for measurement in &mut self.measurements {
            *measurement = spelled(measurement).ok_or_else(|| PolicyError::Measurement(measurement.clone()))?;
        }
        let mut seen = std::collections::HashSet::new();
        self.measurements.retain(|measurement| seen.insert(measurement.clone()));
        for status in &mut self.accept_tcb {
            let known = TCB_STATUSES.iter().find(|known| known.eq_ignore_ascii_case(status));
            *status = (*known.ok_or_else(|| PolicyError::TcbStatus(status.clone()))?).to_owned();
        }
        Ok(self)
    }
}
