//! Names match whatever their letter case, quoted or not, unless two differ by case alone.
//!
//! DataFusion is shown lower-case names throughout, and the result's columns get their spelling back.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use datafusion::arrow::datatypes::{Field, Schema, SchemaRef};
use datafusion::sql::sqlparser::ast::{Expr, Query, SelectItem, SetExpr};
use datafusion::sql::sqlparser::tokenizer::{Token, TokenWithSpan};
use hadal_plan::TableFacts;

pub(crate) struct Names {
    /// Lower-case forms that two columns of one table share. These must be spelled exactly.
    ambiguous: HashSet<String>,
    /// From the name that DataFusion sees to the one that the analyst should.
    spellings: HashMap<String, String>,
}

/// The tables whose names appear among the query's words.
pub(crate) fn mentioned<'a>(tokens: &[TokenWithSpan], tables: &'a [TableFacts]) -> Vec<&'a TableFacts> {
    let words: HashSet<_> = words(tokens).map(str::to_lowercase).collect();
    tables.iter().filter(|table| words.contains(&table.name.to_lowercase())).collect()
}

fn words(tokens: &[TokenWithSpan]) -> impl Iterator<Item = &str> {
    tokens
        .iter()
        .filter_map(|token| if let Token::Word(word) = &token.token { Some(word.value.as_str()) } else { None })
}

impl Names {
    pub(crate) fn new(tokens: &[TokenWithSpan], tables: &[&TableFacts]) -> Self {
        let mut names = Self { ambiguous: HashSet::new(), spellings: HashMap::new() };
        for table in tables {
            let mut seen = HashSet::new();
            let lower = table.policy.columns.iter().map(|column| column.name.to_lowercase());
            names.ambiguous.extend(lower.filter(|name| !seen.insert(name.clone())));
        }
        let columns = tables.iter().flat_map(|table| &table.policy.columns).map(|column| column.name.as_str());
        // An alias such as `year` may also be in the query as a keyword, in capitals.
        let aliases = words(tokens).zip(words(tokens).skip(1)).filter(|(before, _)| before.eq_ignore_ascii_case("as"));
        for spelling in columns.chain(aliases.map(|(_, alias)| alias)).chain(words(tokens)) {
            names.spellings.entry(names.fold(spelling)).or_insert_with(|| spelling.to_owned());
        }
        names
    }

    fn fold(&self, name: &str) -> String {
        Some(name.to_lowercase()).filter(|lower| !self.ambiguous.contains(lower)).unwrap_or_else(|| name.to_owned())
    }

    pub(crate) fn fold_tokens(&self, tokens: &mut [TokenWithSpan]) {
        let mut is_parameter = false;
        for token in tokens {
            if let Token::Word(word) = &mut token.token
                && !is_parameter
            {
                if self.ambiguous.contains(&word.value.to_lowercase()) {
                    // Quotes stop DataFusion from folding it.
                    word.quote_style = Some('"');
                } else if word.quote_style.is_some() || !word.value.is_ascii() {
                    word.value = word.value.to_lowercase();
                }
            }
            is_parameter = token.token == Token::Colon;
        }
    }

    pub(crate) fn schema(&self, table: &TableFacts) -> SchemaRef {
        let fields = table
            .policy
            .columns
            .iter()
            .map(|column| Field::new(self.fold(&column.name), column.column_type.arrow(), true));
        Arc::new(Schema::new(fields.collect::<Vec<_>>()))
    }

    /// What to call each of the result's columns: its alias, its own name, or its expression as it was written.
    pub(crate) fn headings(&self, written: &Query, planned: &Schema) -> Vec<String> {
        let items = select_list(&written.body);
        let is_wildcard =
            |item: &SelectItem| matches!(item, SelectItem::Wildcard(_) | SelectItem::QualifiedWildcard(..));
        let count = planned.fields().len();
        let heading = |(position, field): (usize, &Arc<Field>)| {
            // Items are counted from the front up to the first wildcard, and from the back after the last.
            let from_front = items.iter().take_while(|item| !is_wildcard(item)).nth(position);
            let from_back = items.iter().rev().take_while(|item| !is_wildcard(item)).nth(count - 1 - position);
            let spelled = |name: &str| self.spellings.get(&self.fold(name)).cloned().unwrap_or_else(|| name.to_owned());
            match from_front.or(from_back).filter(|_| items.len() == count || items.iter().any(is_wildcard)) {
                Some(SelectItem::ExprWithAlias { alias, .. }) => alias.value.clone(),
                Some(SelectItem::UnnamedExpr(Expr::Identifier(name))) => spelled(&name.value),
                Some(SelectItem::UnnamedExpr(Expr::CompoundIdentifier(parts))) => {
                    spelled(parts.last().map_or("", |name| &name.value))
                }
                Some(SelectItem::UnnamedExpr(expr)) => expr.to_string(),
                _ => spelled(field.name()),
            }
        };
        planned.fields().iter().enumerate().map(heading).collect()
    }
}

fn select_list(body: &SetExpr) -> &[SelectItem] {
    match body {
        SetExpr::Select(select) => &select.projection,
        SetExpr::Query(query) => select_list(&query.body),
        SetExpr::SetOperation { left, .. } => select_list(left),
        _ => &[],
    }
}
