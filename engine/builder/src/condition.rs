//! A filter's condition. It is a stored format: a new field needs a default.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Unit;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum Condition {
    All {
        #[serde(default)]
        of: Vec<Condition>,
    },
    Any {
        #[serde(default)]
        of: Vec<Condition>,
    },
    Test {
        column: String,
        test: Test,
        #[serde(default)]
        values: Vec<Operand>,
    },
    /// Whole days, weeks, months, quarters or years around today. The last 3 months are `from` -3 `to` -1, and this
    /// month is 0 to 0.
    Relative { column: String, unit: Unit, from: i32, to: i32 },
    /// As a custom column's formula, giving true or false.
    Formula { formula: String },
}

/// `is`, `isNot` and `differs` take one value or more, `between` two (both included), the last four none, and the rest
/// one. `isNot` and `lacks` keep rows with no value, and `differs` does not. `contains`, `lacks`, `starts` and `ends`
/// ignore letter case. `empty` is `missing`, or text of no length. A timestamp is compared with a date by its day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Test {
    Is,
    IsNot,
    Differs,
    Contains,
    Lacks,
    Starts,
    Ends,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Between,
    Empty,
    NotEmpty,
    Missing,
    Present,
}

/// A value is written as the grid shows it: `12.5`, `2024-01-31`, `2024-01-31T10:00:00`, `true`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(untagged)]
pub enum Operand {
    Value(String),
    Parameter { parameter: String },
    Column { column: String },
}
