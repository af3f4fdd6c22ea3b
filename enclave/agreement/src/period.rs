use chrono::{DateTime, Datelike};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// How often something may happen again, by the calendar in UTC. A week begins on Monday.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Period {
    #[default]
    Never,
    Yearly,
    Quarterly,
    Monthly,
    Weekly,
    Daily,
    Anytime,
}

impl Period {
    /// Which period a time is in, from milliseconds since 1970. Later ones have greater numbers.
    pub fn of(self, at: u64) -> i64 {
        let at = at.min(i64::MAX as u64) as i64;
        let date = DateTime::from_timestamp_millis(at).unwrap_or(DateTime::<chrono::Utc>::MAX_UTC);
        let (months, days) =
            (i64::from(date.year()) * 12 + i64::from(date.month0()), i64::from(date.num_days_from_ce()));
        match self {
            Self::Never => 0,
            Self::Yearly => months / 12,
            Self::Quarterly => months / 3,
            Self::Monthly => months,
            Self::Weekly => (days - 1) / 7,
            Self::Daily => days,
            Self::Anytime => at,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Never => "never",
            Self::Yearly => "once each calendar year",
            Self::Quarterly => "once each quarter",
            Self::Monthly => "once each calendar month",
            Self::Weekly => "once each week",
            Self::Daily => "once each day",
            Self::Anytime => "at any time",
        }
    }
}
