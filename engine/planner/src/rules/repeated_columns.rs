//! `SELECT a, a` and `SELECT a, *` are ordinary SQL, but DataFusion wants every output to have a name of its own.

use std::collections::HashSet;
use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{Expr, Ident, Query, Select, SelectItem, SetExpr, VisitMut, VisitorMut};

use super::syntax::folded;

struct Rename;

pub(super) fn rewrite(query: &mut Query) {
    let _ = query.visit(&mut Rename);
}

impl VisitorMut for Rename {
    type Break = ();

    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<()> {
        name_apart(&mut query.body, false);
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<()> {
        let has_wildcard = select
            .projection
            .iter()
            .any(|item| matches!(item, SelectItem::Wildcard(options) if options.to_string().is_empty()));
        let qualifier = |item: &SelectItem| match item {
            SelectItem::QualifiedWildcard(_, options) if options.to_string().is_empty() => {
                item.to_string().to_lowercase().strip_suffix(".*").map(str::to_owned)
            }
            _ => None,
        };
        let expanded: Vec<_> = select.projection.iter().filter_map(qualifier).collect();
        let is_one_table = matches!(&select.from[..], [only] if only.joins.is_empty());
        let has_wildcard = has_wildcard || (is_one_table && !expanded.is_empty());
        let (mut seen, mut qualified) = (HashSet::new(), HashSet::new());
        for (position, item) in select.projection.iter_mut().enumerate() {
            let (expr, is_repeated) = match &*item {
                SelectItem::ExprWithAlias { expr, alias } => {
                    (expr, !seen.insert(folded(alias)) || qualified.contains(&folded(alias)))
                }
                SelectItem::UnnamedExpr(expr @ Expr::Identifier(name)) => {
                    (expr, has_wildcard || !seen.insert(folded(name)) || qualified.contains(&folded(name)))
                }
                // Columns of two tables may share a name, as long as nothing unqualified has it.
                SelectItem::UnnamedExpr(expr @ Expr::CompoundIdentifier(parts)) => {
                    let name = parts.last().map(folded).unwrap_or_default();
                    let is_taken =
                        seen.contains(&name) || !seen.insert(parts.iter().map(folded).collect::<Vec<_>>().join("."));
                    qualified.insert(name);
                    let is_in_wildcard =
                        expanded.iter().any(|table| expr.to_string().to_lowercase().starts_with(&format!("{table}.")));
                    (expr, has_wildcard || is_taken || is_in_wildcard)
                }
                // One `unnest` may give several columns.
                SelectItem::UnnamedExpr(expr) if expr.to_string().to_lowercase().starts_with("unnest(") => continue,
                // DataFusion's own names for different expressions can be the same, so each is named as it was written.
                SelectItem::UnnamedExpr(expr) => {
                    if seen.insert(expr.to_string()) {
                        *item = SelectItem::ExprWithAlias {
                            alias: Ident::with_quote('"', expr.to_string()),
                            expr: expr.clone(),
                        };
                        continue;
                    }
                    (expr, true)
                }
                _ => continue,
            };
            if is_repeated {
                *item = by_position(expr, position);
            }
        }
        ControlFlow::Continue(())
    }
}

/// A set operation drops the qualifiers that tell `a.name` from `b.name`.
fn name_apart(body: &mut SetExpr, is_branch: bool) {
    match body {
        SetExpr::SetOperation { left, right, .. } => [left, right].into_iter().for_each(|side| name_apart(side, true)),
        SetExpr::Query(query) if is_branch => name_apart(&mut query.body, true),
        SetExpr::Select(select) if is_branch => {
            let mut seen = HashSet::new();
            for (position, item) in select.projection.iter_mut().enumerate() {
                if let SelectItem::UnnamedExpr(expr @ Expr::CompoundIdentifier(parts)) = &*item
                    && !seen.insert(parts.last().map(folded))
                {
                    *item = by_position(expr, position);
                }
            }
        }
        _ => {}
    }
}

fn by_position(expr: &Expr, position: usize) -> SelectItem {
    SelectItem::ExprWithAlias { expr: expr.clone(), alias: Ident::with_quote('"', format!("column{}", position + 1)) }
}
