//! What a worker says of itself when it is reached. None of it is attested, so it decides no trust.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// Goes up when a client may ask what an earlier worker does not know.
pub const LEVEL: u32 = 4;
pub const RELEASE: &str = env!("CARGO_PKG_VERSION");
const FIRST_LEVEL: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Greeting {
    pub level: u32,
    /// The least level of a client that it serves.
    pub oldest: u32,
    pub release: Option<String>,
    /// Its clock, in seconds since 1970.
    pub now: Option<u64>,
    /// The same at workers that keep their segments in one place.
    pub storage: Option<String>,
}

/// A worker of the first level sends none.
impl Default for Greeting {
    fn default() -> Self {
        Self { level: FIRST_LEVEL, oldest: FIRST_LEVEL, release: None, now: None, storage: None }
    }
}

impl Greeting {
    /// The first at which a worker can be one of three parties.
    pub const PARTIES_LEVEL: u32 = 2;

    pub fn own(storage: Option<String>) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).ok().map(|since| since.as_secs());
        Self { level: LEVEL, oldest: FIRST_LEVEL, release: Some(RELEASE.to_owned()), now, storage }
    }
}
