//! The step model. It is a stored format: a new field needs a default.
//!
//! A step names a column by its id: `cost` for one of the first table or one that a step made, and `patients.region`
//! for one that was joined under the name `patients`.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Condition;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Question {
    /// The first is `data`, and no other is.
    pub steps: Vec<Step>,
    /// An IANA name, for buckets and relative dates. Null is UTC. In a report, the report's zone takes its place.
    #[serde(default)]
    pub time_zone: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", deny_unknown_fields)]
pub enum Query {
    Sql {
        sql: String,
    },
    Steps {
        question: Question,
    },
    /// From a later version's report file. It is kept as it came, and cannot be run.
    Unreadable {
        raw: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", deny_unknown_fields)]
#[ts(rename = "StepSource")]
pub enum Source {
    Table { name: String },
    Saved { id: String },
    Steps { steps: Vec<Step> },
    Sql { sql: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", deny_unknown_fields)]
pub enum Step {
    Data {
        source: Source,
    },
    Join {
        source: Source,
        /// What its columns' ids begin with. No other join among these steps has it.
        name: String,
        how: JoinKind,
        #[serde(default)]
        on: Vec<JoinCondition>,
    },
    /// A formula is a SQL expression over column ids, in which `/` is true division and `DIV(a, b)` is whole division.
    Custom {
        name: String,
        formula: String,
    },
    Filter {
        condition: Condition,
    },
    /// Gives the groups and then the measures, in the order of the groups.
    Summarize {
        #[serde(default)]
        by: Vec<Group>,
        #[serde(default)]
        measures: Vec<Measure>,
    },
    /// Chooses, orders and renames the columns.
    Columns {
        #[serde(default)]
        keep: Vec<Kept>,
    },
    Sort {
        #[serde(default)]
        by: Vec<SortKey>,
    },
    Limit {
        rows: u64,
        #[serde(default)]
        skip: u64,
    },
    /// Columns are matched by their names. One that a side lacks is empty there.
    Append {
        source: Source,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    HasMatch,
    HasNoMatch,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct JoinCondition {
    /// The id of a column so far.
    pub left: String,
    pub is: Comparison,
    /// The id of a column in the join's source, without the join's name.
    pub right: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub enum Comparison {
    #[serde(rename = "=")]
    Equal,
    #[serde(rename = "<>")]
    Different,
    #[serde(rename = "<")]
    Less,
    #[serde(rename = "<=")]
    AtMost,
    #[serde(rename = ">")]
    Greater,
    #[serde(rename = ">=")]
    AtLeast,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Group {
    /// The id of the column that it makes.
    pub name: String,
    pub column: String,
    #[serde(default)]
    pub into: Option<Grouping>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum Grouping {
    Period {
        unit: Unit,
        /// Adds the column `NAME is partial`: whether the summarized rows begin or end inside the period.
        #[serde(default)]
        mark_partial: bool,
    },
    /// The group is the bin's start. With no width, about twenty round bins are made. `NAME to` is the bin's end.
    Bins {
        #[serde(default)]
        width: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Hour,
    Day,
    /// From Monday.
    Week,
    Month,
    Quarter,
    Year,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Measure {
    /// The id of the column that it makes.
    pub name: String,
    pub total: Total,
    /// Null only for a count of rows.
    #[serde(default)]
    pub column: Option<String>,
    /// The second column of a correlation.
    #[serde(default)]
    pub with: Option<String>,
    /// For a percentile, from 0 to 100.
    #[serde(default)]
    pub percent: Option<f64>,
    /// Makes it conditional.
    #[serde(default)]
    pub only: Option<Condition>,
    /// Counts each row once, where a join has repeated the column.
    #[serde(default)]
    pub once: bool,
    /// `running`, `change` and `percentChange` follow the summary's first period, within its other groups.
    #[serde(default)]
    pub show: Option<Show>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Total {
    Count,
    Distinct,
    Sum,
    Average,
    Min,
    Max,
    Median,
    Percentile,
    Deviation,
    PopulationDeviation,
    Variance,
    PopulationVariance,
    Correlation,
}

/// `share` and `percentChange` are fractions: 0.25 is a quarter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Show {
    Share,
    Running,
    Change,
    PercentChange,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Kept {
    pub column: String,
    /// Its new id, if it is renamed.
    #[serde(default)]
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SortKey {
    pub column: String,
    #[serde(default)]
    pub descending: bool,
    #[serde(default)]
    pub empty_first: bool,
}

impl Query {
    /// The ids of the saved queries that its steps use.
    pub fn saved_mut(&mut self) -> Vec<&mut String> {
        let Self::Steps { question } = self else { return Vec::new() };
        question
            .sources_mut()
            .into_iter()
            .filter_map(|source| if let Source::Saved { id } = source { Some(id) } else { None })
            .collect()
    }

    pub fn saved(&self) -> Vec<String> {
        self.clone().saved_mut().into_iter().map(std::mem::take).collect()
    }
}

impl Question {
    /// Its tables, saved queries and SQL, at any depth.
    pub fn sources_mut(&mut self) -> Vec<&mut Source> {
        fn within(steps: &mut [Step]) -> Vec<&mut Source> {
            let sources = steps.iter_mut().flat_map(|step| match step {
                Step::Data { source } | Step::Join { source, .. } | Step::Append { source } => match source {
                    Source::Steps { steps } => within(steps),
                    other => vec![other],
                },
                _ => Vec::new(),
            });
            sources.collect()
        }
        within(&mut self.steps)
    }

    /// All of a source's rows.
    pub fn of(source: Source) -> Self {
        Self { steps: vec![Step::Data { source }], time_zone: None }
    }
}

impl Measure {
    pub fn new(name: &str, total: Total, column: Option<&str>) -> Self {
        let (name, column) = (name.to_owned(), column.map(str::to_owned));
        Self { name, total, column, with: None, percent: None, only: None, once: false, show: None }
    }
}
