//! Times, which are kept as milliseconds since 1970, written in UTC.

use chrono::{DateTime, Utc};

pub(crate) fn moment(at: u64) -> DateTime<Utc> {
    DateTime::from_timestamp_millis(at as i64).unwrap_or_default()
}

pub(crate) fn day(at: u64) -> String {
    moment(at).format("%Y-%m-%d").to_string()
}

pub(crate) fn minute(at: u64) -> String {
    moment(at).format("%Y-%m-%d %H:%M UTC").to_string()
}

pub(crate) fn second(at: u64) -> String {
    moment(at).format("%Y-%m-%d %H:%M:%S UTC").to_string()
}
