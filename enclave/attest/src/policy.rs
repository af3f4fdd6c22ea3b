use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub(crate) const UP_TO_DATE: &str = "UpToDate";

const TCB_STATUSES: [&str; 6] = [
    UP_TO_DATE,
    "SWHardeningNeeded",
    "ConfigurationNeeded",
    "ConfigurationAndSWHardeningNeeded",
    "OutOfDate",
    "OutOfDateConfigurationNeeded",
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
    #[error("\"{0}\" is not a measurement. Give the enclave's MRENCLAVE, as 64 hexadecimal digits")]
    Measurement(String),
    #[error("\"{0}\" is not a TCB status that can be accepted. Use one of {statuses}", statuses = TCB_STATUSES.join(", "))]
    TcbStatus(String),
}

impl SitePolicy {
    /// Checks what a person typed, and spells it as the verifier does.
    pub fn normalized(mut self) -> Result<Self, PolicyError> {
        for measurement in &mut self.measurements {
            let bytes: Result<[u8; 32], _> = hex::FromHex::from_hex(measurement.trim());
            *measurement = hex::encode(bytes.map_err(|_| PolicyError::Measurement(measurement.clone()))?);
        }
        for status in &mut self.accept_tcb {
            let known = TCB_STATUSES.iter().find(|known| known.eq_ignore_ascii_case(status));
            *status = (*known.ok_or_else(|| PolicyError::TcbStatus(status.clone()))?).to_owned();
        }
        Ok(self)
    }
}
