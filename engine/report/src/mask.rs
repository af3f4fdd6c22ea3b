//! A query as a receipt may show it.
//!
//! A constant can reach a `high` column by many routes, so in a query that reads one every constant is masked, but for
//! those that plainly meet only other columns. Comments are left out.

use std::collections::{BTreeSet, HashSet};
use std::ops::ControlFlow;

use sqlparser::ast::{
    BinaryOperator, Expr, LimitClause, Query, Select, SelectItem, SetExpr, TableAlias, TableFactor, Visit, Visitor,
    visit_expressions,
};
use sqlparser::dialect::GenericDialect;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Location, Token, Tokenizer, Whitespace};

pub struct Masked {
    pub sql: String,
    /// The parameters whose values must be masked too.
    pub parameters: BTreeSet<String>,
}

/// `high` holds the names of the `high` columns that the query reads.
pub fn mask(sql: &str, high: &[String]) -> Result<Masked, String> {
    let (sql, query) = (sql.trim_start_matches('\u{feff}'), hadal_builder::parse_query(sql)?);
    let mut walk =
        Walk { high: high.iter().map(|name| name.to_lowercase()).collect(), is_blind: false, clear: HashSet::new() };
    loop {
        // A name that was found to be high may make others so.
        let before = (walk.high.len(), walk.is_blind);
        walk.clear.clear();
        let _ = query.visit(&mut walk);
        if before == (walk.high.len(), walk.is_blind) {
            break;
        }
    }

    let tokens = Tokenizer::new(&GenericDialect, sql)
        .with_unescape(false)
        .tokenize_with_location()
        .map_err(|error| error.to_string())?;
    let (mut masked, mut previous) = (Masked { sql: String::new(), parameters: BTreeSet::new() }, &Token::EOF);
    for token in &tokens {
        let is_clear = high.is_empty() || walk.clear.contains(&token.span.start);
        let text = token.token.to_string();
        let is_constant = match (&token.token, previous) {
            (Token::Whitespace(Whitespace::SingleLineComment { .. } | Whitespace::MultiLineComment(_)), _) => {
                masked.sql.push(if text.ends_with('\n') { '\n' } else { ' ' });
                continue;
            }
            (Token::Placeholder(_), _) | (Token::Word(_), Token::Colon) => {
                masked.parameters.extend((!is_clear).then(|| text.trim_start_matches('$').to_owned()));
                false
            }
            (Token::Word(word), _) if word.quote_style.is_some() => {
                masked.sql += &text.replace(&word.value, &mask_name(&word.value, high));
                continue;
            }
            (Token::Word(word), _) => matches!(word.keyword, Keyword::TRUE | Keyword::FALSE),
            (Token::Number(..) | Token::DollarQuotedString(_), _) => true,
            _ => text.contains(['\'', '"']),
        };
        masked.sql += if is_constant && !is_clear { "?" } else { &text };
        previous = &token.token;
    }
    masked.sql = masked.sql.trim().to_owned();
    Ok(masked)
}

/// A column with no alias is named by its expression, constants and all.
pub fn mask_name(name: &str, high: &[String]) -> String {
    let tokens = Tokenizer::new(&GenericDialect, name).with_unescape(false).tokenize().unwrap_or_default();
    let is_text = |token: &Token| matches!(token, Token::SingleQuotedString(_));
    let is_high = |token: &Token| matches!(token, Token::Word(word) if high.iter().any(|high| hadal_plan::same_name(high, &word.value)));
    let is_expression = hadal_builder::parse_query(&format!("SELECT ({name})")).is_ok();
    if high.is_empty() || !is_expression || !tokens.iter().any(|token| is_text(token) || is_high(token)) {
        return name.to_owned();
    }
    tokens
        .iter()
        .map(|token| if is_text(token) || matches!(token, Token::Number(..)) { "?".into() } else { token.to_string() })
        .collect()
}

/// `None` if one is not a select.
fn select_lists<'a>(body: &'a SetExpr, lists: &mut Vec<&'a [SelectItem]>) -> Option<()> {
    match body {
        SetExpr::Select(select) => lists.push(&select.projection),
        SetExpr::Query(query) => select_lists(&query.body, lists)?,
        SetExpr::SetOperation { left, right, .. } => select_lists(left, lists).and(select_lists(right, lists))?,
        _ => return None,
    }
    Some(())
}

fn named(item: &SelectItem) -> Option<(&Expr, String)> {
    match item {
        SelectItem::ExprWithAlias { expr, alias } => Some((expr, alias.value.clone())),
        SelectItem::UnnamedExpr(expr @ Expr::Identifier(name)) => Some((expr, name.value.clone())),
        SelectItem::UnnamedExpr(expr @ Expr::CompoundIdentifier(parts)) => Some((expr, parts.last()?.value.clone())),
        SelectItem::UnnamedExpr(expr) => Some((expr, expr.to_string())),
        _ => None,
    }
}

struct Walk {
    /// In lower case: the high columns, and the aliases of whatever uses one.
    high: HashSet<String>,
    /// Columns are renamed in a way that is not followed, so no name can be trusted.
    is_blind: bool,
    /// Where the constants are that may be shown.
    clear: HashSet<Location>,
}

fn each_part(node: &impl Visit, mut take: impl FnMut(&Expr)) {
    let _ = visit_expressions(node, |part| {
        take(part);
        ControlFlow::<()>::Continue(())
    });
}

impl Walk {
    /// For each column or subquery in the expression, whether it may be high.
    fn sources(&self, expr: &Expr) -> Vec<bool> {
        let mut sources = Vec::new();
        each_part(expr, |part| {
            let name = match part {
                Expr::Identifier(name) => Some(name),
                Expr::CompoundIdentifier(parts) => parts.last(),
                Expr::Subquery(_) | Expr::InSubquery { .. } | Expr::Exists { .. } => None,
                _ => return,
            };
            sources.push(self.is_blind || name.is_none_or(|name| self.high.contains(&name.value.to_lowercase())));
        });
        sources
    }

    /// A list of column names may give any of them a high column.
    fn renamed(&mut self, alias: &TableAlias) {
        self.high.extend(alias.columns.iter().map(|column| column.name.value.to_lowercase()));
    }

    fn show(&mut self, node: &impl Visit) {
        each_part(node, |part| {
            let span = match part {
                Expr::Value(value) => value.span,
                Expr::TypedString(typed) => typed.value.span,
                _ => return,
            };
            // A parameter that begins with a colon is two tokens.
            let is_split = part.to_string().starts_with(':');
            self.clear.extend(
                [span.start].into_iter().chain(is_split.then(|| Location::new(span.start.line, span.start.column + 1))),
            );
        });
    }
}

impl Visitor for Walk {
    type Break = ();

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        query.with.iter().flat_map(|with| &with.cte_tables).for_each(|part| self.renamed(&part.alias));
        let mut lists = Vec::new();
        self.is_blind |= select_lists(&query.body, &mut lists).is_none();
        // A union's column has the first side's name, and every side's values.
        for (at, first) in
            lists.first().filter(|_| lists.len() > 1).into_iter().flat_map(|list| list.iter().enumerate())
        {
            let sides: Option<Vec<_>> = lists.iter().map(|list| named(list.get(at)?)).collect();
            self.is_blind |= sides.is_none();
            if sides.iter().flatten().any(|(expr, _)| self.sources(expr).contains(&true)) {
                self.high.extend(named(first).map(|(_, name)| name.to_lowercase()));
            }
        }
        if let Some(LimitClause::LimitOffset { limit, offset, .. }) = &query.limit_clause {
            limit
                .iter()
                .chain(offset.iter().map(|offset| &offset.value))
                .filter(|count| matches!(count, Expr::Value(_)))
                .for_each(|count| self.show(count));
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, table: &TableFactor) -> ControlFlow<()> {
        match table {
            TableFactor::Table { alias, .. } | TableFactor::Derived { alias, .. } => {
                alias.iter().for_each(|alias| self.renamed(alias))
            }
            _ => self.is_blind = true,
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        for item in &select.projection {
            match item {
                // One that is made of constants alone may be on its way to a high column.
                SelectItem::ExprWithAlias { expr, alias } => {
                    let sources = self.sources(expr);
                    if sources.contains(&true)
                        || (sources.is_empty() && !expr.to_string().eq_ignore_ascii_case("count(*)"))
                    {
                        self.high.insert(alias.value.to_lowercase());
                    }
                }
                SelectItem::UnnamedExpr(Expr::Identifier(_) | Expr::CompoundIdentifier(_)) => {}
                SelectItem::UnnamedExpr(expr) => _ = self.high.insert(expr.to_string().to_lowercase()),
                SelectItem::Wildcard(options) | SelectItem::QualifiedWildcard(_, options) => {
                    self.is_blind |= !options.to_string().is_empty()
                }
                _ => self.is_blind = true,
            }
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        use BinaryOperator::{Eq, Gt, GtEq, Lt, LtEq, Multiply, NotEq};
        let is_called = |names: &[&str]| matches!(expr, Expr::Function(call) if names.contains(&call.name.to_string().to_lowercase().as_str()));
        let is_test = is_called(&["contains", "starts_with", "ends_with"])
            || matches!(
                expr,
                Expr::BinaryOp { op: Eq | NotEq | Lt | LtEq | Gt | GtEq, .. }
                    | Expr::Between { .. }
                    | Expr::InList { .. }
                    | Expr::Like { .. }
                    | Expr::ILike { .. }
            );
        let sources = if is_test { self.sources(expr) } else { Vec::new() };
        match expr {
            _ if !sources.is_empty() && !sources.contains(&true) => self.show(expr),
            Expr::AtTimeZone { time_zone, .. } if matches!(**time_zone, Expr::Value(_)) => self.show(&**time_zone),
            Expr::BinaryOp { op: Multiply, right, .. } if right.to_string() == "1.0" => self.show(&**right),
            _ if is_called(&["date_trunc", "date_part"]) => {
                let mut position = 0;
                each_part(expr, |part| {
                    position += 1;
                    // The part after the call itself is its unit.
                    if position == 2 && matches!(part, Expr::Value(_)) {
                        self.show(part);
                    }
                });
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }
}
