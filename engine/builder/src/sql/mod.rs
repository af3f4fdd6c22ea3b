//! The pieces of SQL that steps become.
//!
//! Each is written just as the parser would print it. So opening SQL can guess the step behind an expression, write
//! that step's SQL, and compare the text: a guess that is accepted has the same meaning.

pub(crate) mod conditions;
pub(crate) mod formula;
pub(crate) mod groups;
pub(crate) mod measures;
pub(crate) mod syntax;
pub(crate) mod times;

use crate::Kind;

/// A column, as the SQL at hand refers to it.
#[derive(Clone)]
pub(crate) struct Term {
    pub(crate) sql: String,
    pub(crate) kind: Kind,
}

/// Why a step is unfinished or broken, as a sentence.
pub(crate) type Problem = String;
