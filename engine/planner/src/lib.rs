//! SQL to a checked plan. Nothing here touches a disk or a network.

mod agreed;
mod allowance;
mod designer;
mod edit;
mod error;
mod functions;
mod lower;
mod names;
mod parameters;
mod parse;
mod planner;
mod precedence;
mod protector;
mod result_column;
mod rules;
mod scans;
mod sieve;
mod stage_rows;
mod text;
mod work;

pub use agreed::{Agreed, Cut, SUMMARY, Uncut};
pub use allowance::{check_padding, spent_by};
pub use designer::{Commission, Designed, Designer, Keys};
pub use edit::Edit;
pub use error::{Span, SqlError};
pub use functions::{function_names, is_aggregate};
pub use parameters::Parameters;
pub use parse::parameter_names;
pub use planner::{Approach, PlannedQuery, Planner, Width};
pub use protector::{Inspection, Protector, Setting};
pub use result_column::ResultColumn;
pub use scans::scanned_tables;
pub use sieve::{sieved, sieved_body};
pub use stage_rows::{Delegation, Opener, StageRows, StrandKeys, Supply};
pub use text::{names_table, offset, statements, with_table_renamed, without_constants};
pub use work::{Sampled, Work};
