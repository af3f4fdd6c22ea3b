//! DELETE and UPDATE, taken apart so that queries can carry them out. Their expressions stay as they were written.

use datafusion::sql::sqlparser::ast::{
    AssignmentTarget, Delete, FromTable, Statement, TableFactor, TableWithJoins, Update,
};
use datafusion::sql::sqlparser::keywords::Keyword;
use datafusion::sql::sqlparser::tokenizer::{Token, TokenWithSpan};

use crate::SqlError;
use crate::parse::{statement, tokenize};
use crate::text::offset;

const FORMS: &str = "write DELETE FROM table WHERE condition, or UPDATE table SET column = value WHERE condition. \
                     The condition and the values may hold subqueries";

pub struct Edit {
    pub table: String,
    /// What the expressions call the table.
    pub alias: String,
    /// Each column with its new value, in brackets. A DELETE has none.
    pub assignments: Vec<(String, String)>,
    /// In brackets.
    pub condition: String,
}

fn is(token: &TokenWithSpan, keyword: Keyword) -> bool {
    matches!(&token.token, Token::Word(word) if word.keyword == keyword)
}

impl Edit {
    /// Whether the text begins as a DELETE or an UPDATE does.
    pub fn begins(sql: &str) -> bool {
        let tokens = tokenize(sql).unwrap_or_default();
        let first = tokens.iter().find(|token| !matches!(token.token, Token::Whitespace(_)));
        first.is_some_and(|first| is(first, Keyword::DELETE) || is(first, Keyword::UPDATE))
    }

    pub fn parse(sql: &str) -> Result<Self, SqlError> {
        let tokens = tokenize(sql)?;
        let (statement, first) = statement(tokens.clone())?;
        let unfit = || SqlError::at(first, FORMS);
        let (from, assignments) = match &statement {
            Statement::Delete(Delete {
                from: FromTable::WithFromKeyword(from),
                tables,
                using: None,
                returning: None,
                order_by,
                limit: None,
                ..
            }) if tables.is_empty() && order_by.is_empty() => (&from[..], &[][..]),
            Statement::Update(Update {
                table,
                assignments,
                from: None,
                returning: None,
                or: None,
                order_by,
                limit: None,
                ..
            }) if order_by.is_empty() => (std::slice::from_ref(table), &assignments[..]),
            _ => return Err(unfit()),
        };
        let [TableWithJoins { relation: TableFactor::Table { name, alias, args: None, sample: None, .. }, joins }] =
            from
        else {
            return Err(unfit());
        };
        let table = name
            .0
            .first()
            .and_then(|part| part.as_ident())
            .filter(|_| joins.is_empty() && name.0.len() == 1)
            .ok_or_else(unfit)?;

        // The tokens that are outside all brackets.
        let mut depth = 0;
        let outer: Vec<_> = tokens
            .iter()
            .filter(|token| {
                depth += i32::from(matches!(token.token, Token::LParen | Token::LBracket | Token::LBrace));
                depth -= i32::from(matches!(token.token, Token::RParen | Token::RBracket | Token::RBrace));
                depth == 0
            })
            .collect();
        let between = |from: &TokenWithSpan, to: Option<&&TokenWithSpan>| {
            format!("({}\n)", &sql[offset(sql, from.span.end)..to.map_or(sql.len(), |to| offset(sql, to.span.start))])
        };
        let no_condition = || SqlError::at(first, "there is no condition. To touch every row, write WHERE true");
        let (before, after) =
            outer.split_at(outer.iter().position(|token| is(token, Keyword::WHERE)).ok_or_else(no_condition)?);
        let mut ends = before.iter().filter(|token| token.token == Token::Comma).chain(after.first());
        let mut parts = before.split(|token| token.token == Token::Comma);
        let mut assignment = |target: &AssignmentTarget| {
            let AssignmentTarget::ColumnName(column) = target else { return None };
            let equals = parts.next()?.iter().find(|token| token.token == Token::Eq)?;
            Some((column.0.last()?.as_ident()?.value.clone(), between(equals, ends.next())))
        };
        Ok(Self {
            table: table.value.clone(),
            alias: alias.as_ref().map_or(table, |alias| &alias.name).value.clone(),
            assignments: assignments
                .iter()
                .map(|one| assignment(&one.target))
                .collect::<Option<_>>()
                .ok_or_else(unfit)?,
            condition: between(after[0], after.iter().find(|token| token.token == Token::SemiColon)),
        })
    }
}
