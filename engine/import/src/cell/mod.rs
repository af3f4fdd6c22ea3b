//! From the text of cells to types and values, however people spell them.

mod columns;
mod dates;
mod evidence;
mod numbers;
mod plain;
mod reading;
mod words;

pub(crate) use columns::{misfit, typed, typed_as_inferred};
pub use evidence::FirstText;
pub(crate) use evidence::{Evidence, Kind, survives_as_float};
pub(crate) use numbers::Digits;
pub(crate) use reading::{Habits, Reading, Spelling};
pub use words::is_missing;
pub(crate) use words::may_be_missing;
