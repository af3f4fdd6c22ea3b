//! Text to one query's syntax tree.

use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{Expr, Query, Statement, Value, visit_expressions};
use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::parser::{Parser, ParserError};
use datafusion::sql::sqlparser::tokenizer::{Location, Span, Token, TokenWithSpan, Tokenizer};

use crate::SqlError;

const MAX_NESTING: usize = 128;

pub(crate) fn tokenize(sql: &str) -> Result<Vec<TokenWithSpan>, SqlError> {
    Tokenizer::new(&GenericDialect, sql.trim_start_matches('\u{feff}')).tokenize_with_location().map_err(|error| {
        let Location { line, column } = error.location;
        SqlError::at(Span::new(error.location, Location::new(line, column + 1)), error.message)
    })
}

pub(crate) fn parse(tokens: Vec<TokenWithSpan>) -> Result<Query, SqlError> {
    match statement(tokens)? {
        (Statement::Query(mut query), _) => {
            crate::precedence::mend(&mut query);
            Ok(*query)
        }
        (Statement::Explain { .. }, first) => {
            Err(SqlError::at(first, "leave out EXPLAIN: the disclosure, or `hadal explain`, shows what runs where"))
        }
        (Statement::Delete(_) | Statement::Update(_), first) => Err(SqlError::at(
            first,
            "only queries can be run here. Run a DELETE or an UPDATE by itself, and confirm it",
        )),
        (_, first) => Err(SqlError::at(
            first,
            "only queries can be run, and DELETE and UPDATE. Tables are made and added to by import",
        )),
    }
}

/// With the place of its first token.
pub(crate) fn statement(tokens: Vec<TokenWithSpan>) -> Result<(Statement, Span), SqlError> {
    let spans: Vec<_> =
        tokens.iter().filter(|token| !matches!(token.token, Token::Whitespace(_))).map(|token| token.span).collect();
    let (first, last) =
        (spans.first().copied().unwrap_or(Span::empty()), spans.last().copied().unwrap_or(Span::empty()));
    let mut parser = Parser::new(&GenericDialect).with_recursion_limit(MAX_NESTING).with_tokens_with_locations(tokens);
    let mut statements = parser.parse_statements().map_err(|error| match error {
        ParserError::RecursionLimitExceeded => {
            SqlError::at(first, "the query is nested too deeply. Name some parts with WITH")
        }
        ParserError::ParserError(message) | ParserError::TokenizerError(message) => {
            // The parser gives the place only in its message.
            let located = spans.iter().find_map(|span| Some((*span, message.strip_suffix(&span.start.to_string())?)));
            let (span, message) = located.unwrap_or((last, &message));
            SqlError::at(
                span,
                message
                    .replace("Expected: ", "expected ")
                    .replace("found: EOF", "found the end")
                    .replace("found: ", "found "),
            )
        }
    })?;
    match (statements.pop(), statements.is_empty()) {
        (Some(statement), true) => Ok((statement, first)),
        (None, _) => Err(SqlError::at(first, "there is no query. Write one that begins with SELECT")),
        (_, false) => {
            Err(SqlError::at(last, format!("there are {} statements here. Run one at a time", statements.len() + 1)))
        }
    }
}

/// The name in a placeholder such as `$name` or `:name`.
pub(crate) fn parameter_name(expr: &Expr) -> Option<&str> {
    let Expr::Value(value) = expr else { return None };
    let Value::Placeholder(placeholder) = &value.value else { return None };
    placeholder.strip_prefix(['$', ':'])
}

pub(crate) fn parameters_of(query: &Query) -> Vec<String> {
    let mut names = Vec::<String>::new();
    let _ = visit_expressions(query, |expr| {
        names.extend(parameter_name(expr).filter(|name| !names.iter().any(|known| known == name)).map(str::to_owned));
        ControlFlow::<()>::Continue(())
    });
    names
}

/// The parameters that a query names, in order.
pub fn parameter_names(sql: &str) -> Result<Vec<String>, SqlError> {
    Ok(parameters_of(&parse(tokenize(sql)?)?))
}
