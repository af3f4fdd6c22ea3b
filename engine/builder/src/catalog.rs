//! What steps are read against.

use hadal_plan::{ColumnRef, ColumnType, Columns, Sensitivity, TableFacts, same_name};

use crate::{Kind, Query};

pub struct Catalog<'a> {
    pub tables: &'a [TableFacts],
    pub saved: &'a [Saved],
    /// The planner's word on a query's columns, or on why it is not valid.
    pub describe: &'a dyn Fn(&str) -> Result<Vec<SqlColumn>, String>,
    /// Whether a function, named in lower case, summarizes rows.
    pub is_aggregate: fn(&str) -> bool,
}

pub struct Saved {
    pub id: String,
    pub name: String,
    pub query: Query,
}

#[derive(Clone)]
pub struct SqlColumn {
    pub name: String,
    pub kind: Kind,
    pub origin: Columns,
}

impl Catalog<'_> {
    pub(crate) fn table(&self, name: &str) -> Option<&TableFacts> {
        self.tables.iter().find(|table| same_name(&table.name, name))
    }

    pub(crate) fn sensitivity(&self, column: &ColumnRef) -> Sensitivity {
        let policy = self.table(&column.table).and_then(|table| table.policy.columns.get(column.position));
        policy.map_or(Sensitivity::High, |policy| policy.sensitivity)
    }
}

impl From<Option<ColumnType>> for Kind {
    fn from(column_type: Option<ColumnType>) -> Self {
        match column_type {
            Some(ColumnType::Text) => Self::Text,
            Some(ColumnType::Integer) => Self::Integer,
            Some(ColumnType::Decimal { .. } | ColumnType::Float) => Self::Number,
            Some(ColumnType::Boolean) => Self::Boolean,
            Some(ColumnType::Date) => Self::Date,
            Some(ColumnType::Timestamp { zoned: false, .. }) => Self::Timestamp,
            Some(ColumnType::Timestamp { zoned: true, .. }) => Self::ZonedTimestamp,
            Some(ColumnType::Time | ColumnType::Binary) | None => Self::Other,
        }
    }
}

impl Kind {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Number)
    }

    pub fn is_time(self) -> bool {
        matches!(self, Self::Date | Self::Timestamp | Self::ZonedTimestamp)
    }

    /// Whether the two can be compared, or share a column.
    pub(crate) fn goes_with(self, other: Self) -> bool {
        self == other
            || [self, other].contains(&Self::Other)
            || (self.is_number() && other.is_number())
            || (self.is_time() && other.is_time())
    }

    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Integer | Self::Number => "numbers",
            Self::Boolean => "true or false",
            Self::Date => "dates",
            Self::Timestamp | Self::ZonedTimestamp => "dates with times",
            Self::Other => "another type",
        }
    }
}
