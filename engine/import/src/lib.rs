//! Users' files as typed Arrow batches, with suggested policies.
//!
//! A [`survey`] decides the types, and [`Survey::read`] converts the files. After a survey of only their start,
//! reading fails at the first cell that a whole survey would have read otherwise.

mod accuracy;
mod cell;
mod conform;
mod error;
mod facts;
mod file;
mod found;
mod grid;
mod limits;
mod names;
mod options;
mod parallel;
mod policy_file;
mod progress;
mod rows;
mod source;
mod stream;
mod suggest;
mod suggest_facts;
mod surprises;
mod survey;
mod typed;

pub use cell::{FirstText, is_missing};
pub use conform::{Conformer, cells_as_text, column_as_text};
pub use error::{ImportError, Place};
pub use facts::{declared_values, validate};
pub use found::Found;
pub use names::{distinct_names, table_name_for};
pub use options::{Choice, DateOrder, DecimalMark, Doubt, Foot, ReadOptions};
pub use policy_file::{NamedPolicy, PolicyFile, write_policy};
pub use progress::Progress;
pub use rows::Rows;
pub use source::Source;
pub use suggest::{Suggestion, suggest_keys, suggest_sensitivities};
pub use survey::{Extent, Survey, survey};
