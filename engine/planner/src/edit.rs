//! DELETE and UPDATE, taken apart so that queries can carry them out. Their expressions stay as they were written.

use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{
    AssignmentTarget, Delete, Expr, FromTable, Query, Statement, TableFactor, TableWithJoins, Update, Visit, Visitor,
};
use datafusion::sql::sqlparser::keywords::Keyword;
use datafusion::sql::sqlparser::tokenizer::{Token, TokenWithSpan};
use hadal_plan::same_name;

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

/// What would give another answer for each segment, or each time that it is asked.
#[derive(Default)]
struct Unsteady {
    subqueries: usize,
    is_condition: bool,
}

impl Visitor for Unsteady {
    type Break = &'static str;

    fn pre_visit_query(&mut self, _: &Query) -> ControlFlow<Self::Break> {
        self.subqueries += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<Self::Break> {
        self.subqueries -= 1;
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<Self::Break> {
        let Expr::Function(function) = expr else { return ControlFlow::Continue(()) };
        let is_random =
            ["random", "rand", "uuid"].iter().any(|name| function.name.to_string().eq_ignore_ascii_case(name));
        match () {
            _ if function.over.is_some() && self.subqueries == 0 => ControlFlow::Break(
                "a window function cannot be used here. Put it in a subquery, and match its rows by key",
            ),
            _ if is_random && (self.is_condition || self.subqueries > 0) => ControlFlow::Break(
                "the rows are counted before they are changed, so they cannot be picked at random. Order them by something fixed, such as md5 of a key",
            ),
            _ => ControlFlow::Continue(()),
        }
    }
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
        let (from, assignments, condition) = match &statement {
            Statement::Delete(Delete {
                from: FromTable::WithFromKeyword(from),
                tables,
                using: None,
                selection,
                returning: None,
                order_by,
                limit: None,
                ..
            }) if tables.is_empty() && order_by.is_empty() => (&from[..], &[][..], selection),
            Statement::Update(Update {
                table,
                assignments,
                from: None,
                selection,
                returning: None,
                or: None,
                order_by,
                limit: None,
                ..
            }) if order_by.is_empty() => (std::slice::from_ref(table), &assignments[..], selection),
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

        let faults = [
            assignments.iter().try_for_each(|one| one.value.visit(&mut Unsteady::default())),
            condition.visit(&mut Unsteady { subqueries: 0, is_condition: true }),
        ];
        if let Some(fault) = faults.into_iter().find_map(ControlFlow::break_value) {
            return Err(SqlError::at(first, fault));
        }
        let alias = alias.as_ref().map_or(table, |alias| &alias.name).value.clone();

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
            let (name, qualifiers) = column.0.split_last()?;
            qualifiers
                .iter()
                .all(|part| part.as_ident().is_some_and(|part| same_name(&part.value, &alias)))
                .then_some(())?;
            let equals = parts.next()?.iter().find(|token| token.token == Token::Eq)?;
            Some((name.as_ident()?.value.clone(), between(equals, ends.next())))
        };
        Ok(Self {
            table: table.value.clone(),
            alias: alias.clone(),
            assignments: assignments
                .iter()
                .map(|one| assignment(&one.target))
                .collect::<Option<_>>()
                .ok_or_else(unfit)?,
            condition: between(after[0], after.iter().find(|token| token.token == Token::SemiColon)),
        })
    }
}
