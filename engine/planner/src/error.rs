use datafusion::common::SchemaError;
use datafusion::error::DataFusionError;
use datafusion::sql::sqlparser::tokenizer::{self, Token, TokenWithSpan};
use hadal_plan::{CheckError, same_name};
use hadal_runtime::{Conversion, Trouble, root_message};
use serde::Serialize;
use ts_rs::TS;

/// Lines and columns count from 1. The end is exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Span {
    pub line: u64,
    pub column: u64,
    pub end_line: u64,
    pub end_column: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum SqlError {
    #[error("{message}")]
    Invalid { message: String, span: Option<Span> },
    #[error("the parameter ${0} has no value")]
    MissingParameter(String),
    /// Found while folding constants.
    #[error("{0}")]
    Overflow(String),
    #[error(transparent)]
    Refused(#[from] CheckError),
}

impl SqlError {
    /// A fault of the query as a whole, which has no place in it.
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid { message: message.into(), span: None }
    }

    pub(crate) fn at(span: tokenizer::Span, message: impl Into<String>) -> Self {
        let tokenizer::Span { start, end } = span;
        let span = Span { line: start.line, column: start.column, end_line: end.line, end_column: end.column };
        Self::Invalid { message: message.into(), span: (span.line > 0).then_some(span) }
    }

    /// Finds the place of an unknown column, where DataFusion gives none.
    pub(crate) fn among(error: DataFusionError, tokens: &[TokenWithSpan]) -> Self {
        if let (None, DataFusionError::SchemaError(cause, _)) = (error.diagnostic(), error.find_root())
            && let SchemaError::FieldNotFound { field, .. } = &**cause
        {
            let is_it = |token: &&TokenWithSpan| matches!(&token.token, Token::Word(word) if same_name(&word.value, &field.name));
            let span = tokens.iter().rfind(is_it).map_or(tokenizer::Span::empty(), |token| token.span);
            return Self::at(span, format!("column '{}' not found", field.name));
        }
        error.into()
    }

    pub fn span(&self) -> Option<Span> {
        if let Self::Invalid { span, .. } = self { *span } else { None }
    }
}

impl From<DataFusionError> for SqlError {
    fn from(error: DataFusionError) -> Self {
        let Some(diagnostic) = error.diagnostic() else {
            return match Trouble::of(&error) {
                Trouble::Overflow => Self::Overflow(root_message(&error)),
                _ => Self::invalid(as_written(root_message(&error))),
            };
        };
        let notes = diagnostic.notes.iter().map(|note| note.message.as_str());
        let helps = diagnostic.helps.iter().map(|help| help.message.as_str());
        let needs_quotes = |note: &&str| {
            note.strip_prefix("possible column ")
                .is_some_and(|name| name.contains(|c: char| !c.is_alphanumeric() && !"_.\"".contains(c)))
        };
        let quoting =
            notes.clone().find(needs_quotes).map(|_| "a name with a space or a sign in it needs double quotes");
        let message = [diagnostic.message.as_str()]
            .into_iter()
            .chain(notes)
            .chain(helps)
            .chain(quoting)
            .collect::<Vec<_>>()
            .join("; ");
        let span = diagnostic.span.map(|span| Span {
            line: span.start.line,
            column: span.start.column,
            end_line: span.end.line,
            end_column: span.end.column,
        });
        Self::Invalid { message: as_written(message), span }
    }
}

/// Takes the functions that the rules have added back out of a message, as far as text allows.
fn as_written(mut message: String) -> String {
    for conversion in Conversion::ALL {
        message = message.replace(&format!("{}(", conversion.name()), "(");
    }
    message.replace("hadal_", "")
}
