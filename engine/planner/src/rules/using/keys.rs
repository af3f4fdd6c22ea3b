//! Puts a key's value wherever a query names the key, or has it through `*`.

use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{
    ExcludeSelectItem, Expr, Ident, ObjectName, OrderBy, Query, Select, SelectItem, SelectItemQualifiedWildcardKind,
    VisitMut, VisitorMut, WildcardAdditionalOptions,
};

use super::joined::{Joined, find};
use crate::rules::syntax::folded;

fn key_value<'a>(columns: &'a [Joined], name: &str) -> Option<&'a Expr> {
    let (at, value) = find(columns, name)?;
    matches!(columns[at], Joined::Column { is_key: true, .. }).then_some(value)
}

/// Not in subqueries, whose own columns may have the same names.
pub(super) fn replace_keys(within: &mut impl VisitMut, columns: &[Joined], but: &[String]) {
    struct Replace<'a> {
        columns: &'a [Joined],
        but: &'a [String],
        depth: usize,
    }

    impl VisitorMut for Replace<'_> {
        type Break = ();

        fn pre_visit_query(&mut self, _: &mut Query) -> ControlFlow<()> {
            self.depth += 1;
            ControlFlow::Continue(())
        }

        fn post_visit_query(&mut self, _: &mut Query) -> ControlFlow<()> {
            self.depth -= 1;
            ControlFlow::Continue(())
        }

        fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<()> {
            if let Expr::Identifier(name) = expr
                && self.depth == 0
                && !self.but.contains(&folded(name))
                && let Some(value) = key_value(self.columns, &folded(name))
            {
                *expr = value.clone();
            }
            ControlFlow::Continue(())
        }
    }

    let _ = within.visit(&mut Replace { columns, but, depth: 0 });
}

fn named(value: &Expr, name: &str) -> SelectItem {
    match value {
        Expr::CompoundIdentifier(path) if path.last().map(folded).as_deref() == Some(name) => {
            SelectItem::UnnamedExpr(value.clone())
        }
        _ => SelectItem::ExprWithAlias { expr: value.clone(), alias: Ident::with_quote('"', name) },
    }
}

fn wildcard(options: &WildcardAdditionalOptions, columns: &[Joined]) -> Option<Vec<SelectItem>> {
    let excluded = match &options.opt_exclude {
        Some(ExcludeSelectItem::Single(name)) => std::slice::from_ref(name),
        Some(ExcludeSelectItem::Multiple(names)) => names,
        None => &[],
    };
    let excluded = excluded.iter().map(|name| name.0.first().filter(|_| name.0.len() == 1)?.as_ident());
    let excepted = options.opt_except.iter().flat_map(|own| own.additional_elements.iter().chain([&own.first_element]));
    let left_out = excluded.chain(excepted.map(Some)).map(|name| name.map(folded)).collect::<Option<Vec<_>>>()?;
    let replacements = options.opt_replace.iter().flat_map(|own| &own.items);
    let replaced = Vec::from_iter(replacements.map(|own| (folded(&own.column_name), &own.expr)));
    let is_known = |name| find(columns, name).is_some();
    if options.opt_ilike.is_some()
        || options.opt_rename.is_some()
        || !left_out.iter().chain(replaced.iter().map(|(name, _)| name)).all(|name| is_known(name))
    {
        return None;
    }
    let item = |column: &Joined| match column {
        Joined::Column { name, .. } if left_out.contains(name) => None,
        Joined::Column { name, value, .. } => {
            Some(named(replaced.iter().find(|(own, _)| own == name).map_or(value, |(_, expr)| expr), name))
        }
        Joined::Unknown(alias) => {
            let table = SelectItemQualifiedWildcardKind::ObjectName(ObjectName::from(vec![alias.clone()]));
            Some(SelectItem::QualifiedWildcard(table, WildcardAdditionalOptions::default()))
        }
    };
    Some(columns.iter().filter_map(item).collect())
}

pub(super) fn spell_out(select: &mut Select, order: Option<&mut OrderBy>, columns: &[Joined]) -> Option<()> {
    for item in std::mem::take(&mut select.projection) {
        match &item {
            SelectItem::Wildcard(options) => select.projection.extend(wildcard(options, columns)?),
            SelectItem::UnnamedExpr(Expr::Identifier(name)) => {
                let key = key_value(columns, &folded(name)).map(|value| named(value, &folded(name)));
                select.projection.push(key.unwrap_or(item));
            }
            _ => select.projection.push(item),
        }
    }
    // Each join's condition has had the keys of the joins before it, and must not have later ones.
    let from = std::mem::take(&mut select.from);
    replace_keys(select, columns, &[]);
    select.from = from;
    // In ORDER BY an alias comes before a column. One that repeats a column's name will be changed.
    let mut taken = Vec::new();
    let aliases = Vec::from_iter(select.projection.iter().filter_map(|item| match item {
        SelectItem::ExprWithAlias { alias, .. } => Some(folded(alias)).filter(|name| !taken.contains(name)),
        SelectItem::UnnamedExpr(Expr::CompoundIdentifier(path)) => {
            taken.extend(path.last().map(folded));
            None
        }
        _ => None,
    }));
    order.into_iter().for_each(|order| replace_keys(order, columns, &aliases));
    Some(())
}
