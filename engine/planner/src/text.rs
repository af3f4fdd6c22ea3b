//! Work on SQL as text, which leaves the rest of it just as it was written.

use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{Query, TableFactor, Visit, Visitor};
use datafusion::sql::sqlparser::tokenizer::{Location, Span, Token};
use hadal_plan::same_name;

use crate::parse::{parse, tokenize};

/// The byte at which a token's place is.
pub fn offset(sql: &str, place: Location) -> usize {
    let body = sql.trim_start_matches('\u{feff}');
    let line: usize = body.split_inclusive('\n').take(place.line as usize - 1).map(str::len).sum();
    let column: usize = body[line..].chars().take(place.column as usize - 1).map(char::len_utf8).sum();
    sql.len() - body.len() + line + column
}

/// Whether the table's name is among the words.
pub fn names_table(sql: &str, table: &str) -> bool {
    tokenize(sql).is_ok_and(|tokens| {
        tokens.iter().any(|token| matches!(&token.token, Token::Word(word) if same_name(&word.value, table)))
    })
}

/// On one line, with `?` for each constant and without comments.
pub fn without_constants(sql: &str) -> String {
    let mut text = String::new();
    for token in tokenize(sql).unwrap_or_default() {
        let spelled = token.token.to_string();
        match token.token {
            Token::Whitespace(_) if text.is_empty() || text.ends_with(' ') => {}
            Token::Whitespace(_) => text.push(' '),
            Token::Word(_) | Token::Placeholder(_) => text += &spelled,
            _ if spelled.contains(|c: char| c.is_alphanumeric() || "'\"$".contains(c)) => text.push('?'),
            _ => text += &spelled,
        }
    }
    text.trim_end().to_owned()
}

/// `to` is SQL. `None` if the query does not read the table. The old name stays as an alias, so qualified columns still resolve.
pub fn with_table_renamed(sql: &str, from: &str, to: &str) -> Option<String> {
    struct Uses<'a> {
        table: &'a str,
        /// For each query that is open, whether a part of its WITH hides the table, and from where.
        hidden: Vec<Option<Location>>,
        found: Vec<(Span, bool)>,
    }

    impl Visitor for Uses<'_> {
        type Break = ();

        fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
            let hides = query.with.as_ref().and_then(|with| {
                let part = with.cte_tables.iter().find(|part| same_name(&part.alias.name.value, self.table))?;
                Some(if with.recursive { part.alias.name.span.start } else { part.closing_paren_token.0.span.start })
            });
            self.hidden.push(hides);
            ControlFlow::Continue(())
        }

        fn post_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
            self.hidden.pop();
            ControlFlow::Continue(())
        }

        fn pre_visit_table_factor(&mut self, factor: &TableFactor) -> ControlFlow<()> {
            if let TableFactor::Table { name, alias, args: None, .. } = factor
                && let Some(name) = name.0.last().and_then(|part| part.as_ident())
                && same_name(&name.value, self.table)
                && self.hidden.iter().flatten().all(|from| name.span.start < *from)
            {
                self.found.push((name.span, alias.is_some()));
            }
            ControlFlow::Continue(())
        }
    }

    let (mut uses, mut renamed) = (Uses { table: from, hidden: Vec::new(), found: Vec::new() }, sql.to_owned());
    let _ = parse(tokenize(sql).ok()?).ok()?.visit(&mut uses);
    uses.found.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
    for (span, has_alias) in &uses.found {
        let place = offset(sql, span.start)..offset(sql, span.end);
        let alias = if *has_alias { String::new() } else { format!(" AS {}", &sql[place.clone()]) };
        renamed.replace_range(place, &format!("{to}{alias}"));
    }
    (!uses.found.is_empty()).then_some(renamed)
}

/// The pieces of a text between its semicolons, but for those with nothing in them.
pub fn statements(text: &str) -> Result<Vec<&str>, crate::SqlError> {
    let (mut pieces, mut start) = (Vec::new(), None);
    for token in tokenize(text)? {
        match token.token {
            Token::SemiColon => pieces.extend(start.take().map(|start| &text[start..offset(text, token.span.start)])),
            Token::Whitespace(_) | Token::EOF => {}
            _ => start = start.or_else(|| Some(offset(text, token.span.start))),
        }
    }
    pieces.extend(start.map(|start| &text[start..]));
    Ok(pieces)
}
