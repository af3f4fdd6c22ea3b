use std::fmt;

/// Where in a file a row is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Line(u64),
    Row(u64),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Row(row) => write!(f, "row {row}"),
        }
    }
}

/// No message quotes a cell: errors end up in logs, and the line and column are enough to find it.
#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("cannot read {file}: {cause}")]
    Unreadable { file: String, cause: String },
    #[error("{file}, {place}: {problem}")]
    Malformed { file: String, place: Place, problem: String },
    #[error("{file}, {place}, column {column}: {problem}")]
    Cell { file: String, place: Place, column: String, problem: String },
    #[error("{0}")]
    Policy(String),
    /// The file can be read in more than one way.
    #[error("{0}")]
    Unsettled(String),
    #[error("the start of {0} does not show its types")]
    Misjudged(String),
    #[error("the import was cancelled")]
    Cancelled,
}
