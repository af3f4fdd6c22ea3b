//! The builder's steps, the SQL that they become, and the steps that SQL opens as. Nothing here does I/O.

mod catalog;
mod compile;
mod condition;
mod drill;
mod open;
mod outline;
mod sql;
mod steps;

pub use catalog::{Catalog, Saved, SqlColumn};
pub use compile::{Compiled, Settings, Suppression, compile};
pub use condition::{Condition, Operand, Test};
pub use drill::{Drill, drill};
pub use open::{Obstacle, open};
pub use outline::{Kind, Role, StepColumn, StepOutline};
pub use sql::syntax::{parse_query, quoted};
pub use steps::{
    Comparison, Group, Grouping, JoinCondition, JoinKind, Kept, Measure, Query, Question, Show, SortKey, Source, Step,
    Total, Unit,
};
