//! SQL to a checked plan. Nothing here touches a disk or a network.

mod edit;
mod error;
mod lower;
mod names;
mod parameters;
mod parse;
mod planner;
mod protector;
mod rules;
mod text;

pub use edit::Edit;
pub use error::{Span, SqlError};
pub use lower::StageRows;
pub use parameters::Parameters;
pub use parse::parameter_names;
pub use planner::{Approach, PlannedQuery, Planner, ResultColumn, Width, function_names, is_aggregate};
pub use protector::{Inspection, Protector};
pub use text::{names_table, with_table_renamed, without_constants};
