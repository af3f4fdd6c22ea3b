//! `SELECT a, a` and `SELECT a, *` are ordinary SQL, but DataFusion wants every output to have a name of its own.

use std::collections::HashSet;
use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{Expr, Ident, Query, Select, SelectItem, VisitMut, VisitorMut};

struct Rename;

pub(super) fn rewrite(query: &mut Query) {
    let _ = query.visit(&mut Rename);
}

impl VisitorMut for Rename {
    type Break = ();

    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<()> {
        let has_wildcard = select
            .projection
            .iter()
            .any(|item| matches!(item, SelectItem::Wildcard(options) if options.to_string().is_empty()));
        let (mut seen, mut qualified) = (HashSet::new(), HashSet::new());
        for (position, item) in select.projection.iter_mut().enumerate() {
            let (expr, is_repeated) = match &*item {
                SelectItem::ExprWithAlias { expr, alias } => {
                    (expr, !seen.insert(key(alias)) || qualified.contains(&key(alias)))
                }
                SelectItem::UnnamedExpr(expr @ Expr::Identifier(name)) => {
                    (expr, has_wildcard || !seen.insert(key(name)) || qualified.contains(&key(name)))
                }
                // Columns of two tables may share a name, as long as nothing unqualified has it.
                SelectItem::UnnamedExpr(expr @ Expr::CompoundIdentifier(parts)) => {
                    let name = parts.last().map(key).unwrap_or_default();
                    let is_taken =
                        seen.contains(&name) || !seen.insert(parts.iter().map(key).collect::<Vec<_>>().join("."));
                    qualified.insert(name);
                    (expr, has_wildcard || is_taken)
                }
                // A cast takes the name of what it casts.
                SelectItem::UnnamedExpr(expr @ Expr::Cast { .. }) => (expr, true),
                SelectItem::UnnamedExpr(expr) => (expr, !seen.insert(expr.to_string().to_lowercase())),
                _ => continue,
            };
            if is_repeated {
                *item = SelectItem::ExprWithAlias {
                    expr: expr.clone(),
                    alias: Ident::with_quote('"', format!("column{}", position + 1)),
                };
            }
        }
        ControlFlow::Continue(())
    }
}

fn key(name: &Ident) -> String {
    if name.quote_style.is_some() { name.value.clone() } else { name.value.to_lowercase() }
}
