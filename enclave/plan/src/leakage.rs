//! What a protection must declare about itself before the checker lets anything run under it.

use crate::{CheckError, ColumnRef, Operator, Protection, Sensitivity, Sizes, Stage, TableFacts};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColumnLeak {
    /// From the stored sizes: how long or large, and how repetitive or close together, the values are in each block of rows.
    Compressibility,
    /// From which blocks a query skips: roughly where the wanted values lie.
    SkippedBlocks,
    /// From memory accesses while the query runs: which rows pass a condition.
    WatchedMatches,
    /// From the same: which rows have equal values.
    WatchedEquality,
    /// From the same: how the rows are ordered.
    WatchedOrder,
    /// From the same: whatever makes a computation branch, such as a new maximum or a distinct value.
    WatchedWork,
    /// From the stored ciphertexts.
    Equality,
    EqualParts,
    /// How it compares with another column of its row.
    Comparison,
    Order,
    Nulls,
    /// A token that a query sends can be tried on every row, then and later.
    Tokens,
    Words,
    /// From a query that the site runs on ciphertexts.
    Matches,
    Pairs,
    Reencrypted,
    Values,
}

impl ColumnLeak {
    /// The most sensitive a column may be, and still show this.
    pub fn ceiling(self) -> Sensitivity {
        match self {
            // `high` promises what is stored. What a watcher sees of a run is the protection's stated limit.
            Self::WatchedMatches | Self::WatchedEquality | Self::WatchedOrder | Self::WatchedWork => Sensitivity::High,
            Self::Compressibility | Self::SkippedBlocks => Sensitivity::Low,
            // Of a `high` column, only one with no repeats can be looked up: its strands allow nothing else.
            Self::Matches => Sensitivity::High,
            Self::Equality | Self::EqualParts | Self::Comparison | Self::Order | Self::Nulls => Sensitivity::Low,
            Self::Tokens | Self::Words | Self::Pairs | Self::Reencrypted => Sensitivity::Low,
            Self::Values => Sensitivity::None,
        }
    }

    /// A sentence about one query, for a page that is about many.
    pub fn of_any_query(sentence: &str) -> String {
        sentence.replace("This query", "A query")
    }

    /// Who or what shows it, and what is shown. Leaks with the same first part share a sentence.
    pub fn words(self) -> (&'static str, &'static str) {
        const SEES: &str = "The server sees";
        const SEARCHED: &str = "Once something has been searched for, the server can tell";
        const QUERY: &str = "This query shows it";
        const WATCHER: &str = "A server that watches memory use may learn";
        match self {
            Self::Compressibility => {
                ("Stored sizes show", "roughly how long, large, repetitive and close together the values are")
            }
            Self::SkippedBlocks => ("Blocks that the query skips show", "roughly where the wanted values lie"),
            Self::WatchedMatches => (WATCHER, "which rows match"),
            Self::WatchedEquality => (WATCHER, "which rows have the same value"),
            Self::WatchedOrder => (WATCHER, "the order of the rows"),
            Self::WatchedWork => (WATCHER, "which values take more work"),
            Self::Equality => (SEES, "which rows have the same value"),
            Self::EqualParts => (SEES, "which rows have the same part, such as a year or a prefix"),
            Self::Comparison => (SEES, "which rows compare alike with another column"),
            Self::Order => (
                SEES,
                "the order of the values and roughly how far apart they are, which for dates and small ranges can give them away",
            ),
            Self::Nulls => (SEES, "which rows are empty"),
            Self::Tokens => (SEARCHED, "which rows hold that value"),
            Self::Words => (SEARCHED, "which rows may hold each word or three letters of it"),
            Self::Matches => (QUERY, "which rows match"),
            Self::Pairs => (QUERY, "which rows join"),
            Self::Reencrypted => (QUERY, "what is worked out from the values midway and sent back"),
            Self::Values => ("The server can read", "the values"),
        }
    }
}

/// How one column is stored.
pub struct Storage {
    pub scheme: String,
    pub leaks: Vec<ColumnLeak>,
    /// What is shown whatever the sensitivity, such as a padded width.
    pub caveats: Vec<&'static str>,
}

pub trait Leakage: Send + Sync {
    fn protection(&self) -> Protection;

    /// What the site learns from any query, in plain words.
    fn always(&self) -> &'static [&'static str];

    /// Whether a stage needs the keys of the tables that it reads.
    fn needs_keys(&self) -> bool;

    /// Whether the site's view must not depend on the data. Then nor may anything that the client does to it.
    fn is_padded(&self) -> bool {
        false
    }

    /// How many workers hold a table and run a stage together.
    fn parties(&self) -> usize {
        1
    }

    /// For a protection that pads: derives the stage's sizes from its body, and refuses a body that misstates them.
    fn sizes(&self, _stage: &Stage, _tables: &[TableFacts]) -> Result<Option<Sizes>, CheckError> {
        Ok(None)
    }

    fn storage(&self, table: &TableFacts, column: usize) -> Storage;

    /// Match on the operator with no wildcard, so that a new one does not compile until it is declared.
    fn operator<'a>(
        &self,
        operator: &'a Operator,
        sensitivity: &dyn Fn(&ColumnRef) -> Sensitivity,
    ) -> Vec<(&'a ColumnRef, ColumnLeak)>;
}
