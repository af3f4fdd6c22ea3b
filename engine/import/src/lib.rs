//! Users' files as typed Arrow batches, with suggested policies.
//!
//! A [`survey`] decides the types, and [`read`] converts the file. After a survey of only its start, reading fails at
//! the first cell that a whole survey would have typed otherwise.

mod cell;
mod columns;
mod csv;
mod error;
mod evidence;
mod facts;
mod parallel;
mod parquet_file;
mod policy_file;
mod source;
mod suggest;
mod survey;

pub use error::{ImportError, Place};
pub use evidence::FirstText;
pub use facts::validate;
pub use policy_file::{NamedPolicy, PolicyFile, write_policy};
pub use source::{Progress, Source};
pub use suggest::{Suggestion, suggest_keys, suggest_sensitivities};
pub use survey::{Extent, Rows, Survey, cells_as_text, column_as_text, distinct_names, read, survey};
