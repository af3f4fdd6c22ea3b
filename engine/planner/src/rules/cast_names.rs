//! DataFusion leaves casts out of an expression's name, so it refuses `MIN(t), MIN(CAST(t AS DATE))` as a repeat.
//!
//! Such casts are wrapped in `COALESCE`, which is in the name and is optimized away.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{
    Expr, GroupByExpr, Query, Select, SelectItem, Visit, Visitor, visit_expressions, visit_expressions_mut,
};

use super::syntax::{arguments, call, function_name, take};

/// The calls and the group keys, by their names.
#[derive(Default)]
struct Named(BTreeMap<String, BTreeSet<Expr>>);

impl Named {
    fn add(&mut self, expr: &Expr) {
        self.0.entry(name(expr)).or_default().insert(expr.clone());
    }
}

impl Visitor for Named {
    type Break = ();

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        if matches!(expr, Expr::Function(_)) {
            self.add(expr);
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        match &select.group_by {
            GroupByExpr::Expressions(keys, _) if keys.is_empty() => return ControlFlow::Continue(()),
            GroupByExpr::Expressions(keys, _) => keys.iter().for_each(|key| self.add(key)),
            GroupByExpr::All(_) => {}
        }
        // A key may be given by its position or its alias.
        for item in &select.projection {
            if let SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. } = item {
                self.add(expr);
            }
        }
        ControlFlow::Continue(())
    }
}

/// The same for any two that DataFusion names alike, and whether or not their casts have been wrapped yet.
fn name(expr: &Expr) -> String {
    let mut bare = expr.clone();
    let _ = visit_expressions_mut(&mut bare, |part| {
        let inner = match part {
            Expr::Cast { expr, .. } | Expr::Nested(expr) => Some(take(expr)),
            Expr::CompoundIdentifier(parts) => parts.pop().map(Expr::Identifier),
            Expr::Function(own) if function_name(own) == "coalesce" => match &mut Vec::from_iter(arguments(own))[..] {
                [only] => Some(take(only)),
                _ => None,
            },
            _ => None,
        };
        if let Some(inner) = inner {
            *part = inner;
        }
        ControlFlow::<()>::Continue(())
    });
    bare.to_string().to_lowercase().replace('"', "")
}

pub(super) fn rewrite(query: &mut Query) {
    let mut named = Named::default();
    let _ = Visit::visit(query, &mut named);
    let mut targets = BTreeMap::<_, BTreeSet<_>>::new();
    for expr in named.0.values().filter(|alike| alike.len() > 1).flatten() {
        let _ = visit_expressions(expr, |part| {
            if let Expr::Cast { data_type, .. } = part {
                targets.entry(name(part)).or_default().insert(data_type.clone());
            }
            ControlFlow::<()>::Continue(())
        });
    }
    let _ = visit_expressions_mut(query, |expr| {
        if let Expr::Cast { data_type, .. } = &*expr
            && let Some(rank) = targets.get(&name(expr)).and_then(|all| all.iter().position(|own| own == data_type))
        {
            *expr = (0..=rank).fold(take(expr), |inner, _| call("coalesce", vec![inner]));
        }
        ControlFlow::<()>::Continue(())
    });
}
