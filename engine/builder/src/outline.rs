//! What the builder shows of each step.

use hadal_plan::{ColumnRef, Operator, Sensitivity};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{JoinCondition, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ValueKind")]
pub enum Kind {
    Text,
    Integer,
    Number,
    Boolean,
    Date,
    Timestamp,
    ZonedTimestamp,
    Other,
}

/// What a summary's column is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Role {
    Group,
    Period {
        unit: Unit,
    },
    Bin,
    /// Whether the period in the column with the id `of` is partial.
    Partial {
        of: String,
    },
    BinEnd {
        of: String,
    },
    /// How far off the noisy column `of` may be.
    Margin {
        of: String,
    },
    /// `adds`: it means something to add it up over rows. `fraction`: it reads best as a percentage.
    Measure {
        adds: bool,
        fraction: bool,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StepColumn {
    pub id: String,
    /// Its name in a result: the id without the join's name, or `JOIN_NAME` if another column has that.
    pub heading: String,
    pub kind: Kind,
    pub sensitivity: Option<Sensitivity>,
    pub role: Option<Role>,
    /// The name of a join that may have repeated its values.
    pub repeated_by: Option<String>,
    /// The stored column that it is, unchanged.
    #[serde(skip)]
    pub stored: Option<ColumnRef>,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StepOutline {
    /// Why it is unfinished or broken. Later steps are outlined as if it were not there, and nothing can run.
    pub problem: Option<String>,
    pub warnings: Vec<String>,
    /// The positions of a summary's measures that are offered "count each row once".
    pub repeated_measures: Vec<usize>,
    /// What it would show a site of `high` columns.
    pub reveals: Vec<String>,
    /// The columns after it.
    pub columns: Vec<StepColumn>,
    /// The SQL of the steps up to here, unless one has a problem.
    pub sql: Option<String>,
    /// Why its preview should wait for a click.
    pub preview_waits: Option<String>,
    /// The columns of its source.
    pub source_columns: Vec<StepColumn>,
    /// The steps of its source, where that is of the kind `steps`.
    pub source_steps: Vec<StepOutline>,
    /// For a join, the conditions that the policies suggest.
    pub suggested: Vec<JoinCondition>,
    /// What it does to stored columns, in the checker's terms.
    #[serde(skip)]
    pub operators: Vec<Operator>,
    /// The tables that are read up to here.
    #[serde(skip)]
    pub tables: Vec<String>,
}
