//! A select's list, `DISTINCT` and `ORDER BY`.

use hadal_plan::{find_name, same_name};
use sqlparser::ast::{
    Distinct, Expr, OrderBy, OrderByExpr, OrderByKind, Select, SelectItem, SelectItemQualifiedWildcardKind,
};

use super::draft::{Aide, Draft, Name, reads, references, term};
use super::{Context, Obstacle};
use crate::sql::Term;
use crate::sql::groups::round_width;
use crate::sql::syntax::{bare, id_in, print, quoted};
use crate::{SortKey, Step};

/// A column of the result: its name, and its expression over ids.
pub(super) type Item = (String, Expr);

pub(super) fn expression(item: &SelectItem) -> Option<&Expr> {
    match item {
        SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. } => Some(expr),
        _ => None,
    }
}

/// The item that `1`, or a name, stands for in `ORDER BY` or `GROUP BY`.
pub(super) fn item_at(expr: &Expr, items: &[Item]) -> Option<usize> {
    match expr {
        Expr::Identifier(name) => find_name(items.iter().map(|(name, _)| &**name), &name.value),
        _ => expr.to_string().parse::<usize>().ok()?.checked_sub(1).filter(|at| *at < items.len()),
    }
}

fn keys(order: Option<&OrderBy>) -> Result<&[OrderByExpr], Obstacle> {
    match order {
        None => Ok(&[]),
        Some(OrderBy { kind: OrderByKind::Expressions(keys), .. }) => Ok(keys),
        Some(order) => Err(Obstacle::at(order, "ORDER BY ALL")),
    }
}

impl<'a> Context<'a> {
    pub(super) fn select(&self, select: &'a Select, order: Option<&OrderBy>) -> Result<Draft<'a>, Obstacle> {
        let unsupported = [
            (matches!(select.distinct, Some(Distinct::On(_))), "DISTINCT ON"),
            (select.qualify.is_some(), "QUALIFY"),
            (!select.named_window.is_empty(), "WINDOW"),
            (!select.distribute_by.is_empty() || !select.sort_by.is_empty(), "DISTRIBUTE BY or SORT BY"),
        ];
        if let Some((_, clause)) = unsupported.iter().find(|(is_there, _)| *is_there) {
            return Err(Obstacle::at(select, clause));
        }
        let mut draft = self.rows(select)?;
        let (mut items, keys) = (draft.items(select)?, keys(order)?);
        let shown = items.len();
        // A key that is not in the list is added to it, and left out again at the end.
        let mut places = Vec::new();
        for key in keys {
            let place = match item_at(&key.expr, &items[..shown]) {
                Some(place) => place,
                None => {
                    let expr = draft.resolve(&key.expr, &items[..shown])?;
                    items.iter().position(|(_, item)| print(item) == print(&expr)).unwrap_or_else(|| {
                        items.push(("sort_key".into(), expr));
                        items.len() - 1
                    })
                }
            };
            places.push(place);
        }
        draft.summarize(select, &mut items, shown)?;
        let mut names = Vec::new();
        for (name, expr) in &items {
            let wanted = if name.starts_with("hadal_") { "sort_key" } else { name };
            names.push(Name::new(name, &draft.column_for(expr, wanted)?));
        }
        draft.names = names;
        if select.distinct == Some(Distinct::Distinct) {
            draft.distinct();
        }
        draft.sort(keys, &places)?;
        draft.names.truncate(shown);
        Ok(draft)
    }
}

impl Draft<'_> {
    fn items(&mut self, select: &Select) -> Result<Vec<Item>, Obstacle> {
        let (mut items, mut aides) = (Vec::new(), Vec::new());
        for item in &select.projection {
            match item {
                SelectItem::Wildcard(options) if options.to_string().is_empty() => {
                    items.extend(references(
                        &self.names.iter().filter(|known| !known.is_shadowed).cloned().collect::<Vec<_>>(),
                    ));
                }
                SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(table), options)
                    if options.to_string().is_empty() =>
                {
                    let table = table.0.last().and_then(|part| part.as_ident()).map_or("", |name| &name.value);
                    let own =
                        self.names.iter().filter(|known| known.table.as_ref().is_some_and(|own| same_name(own, table)));
                    items.extend(references(&own.cloned().collect::<Vec<_>>()));
                }
                SelectItem::ExprWithAlias { expr, alias } => match self.as_aide(&alias.value, expr)? {
                    Some(aide) => aides.push((alias.value.clone(), aide)),
                    None => items.push((alias.value.clone(), self.resolve(expr, &[])?)),
                },
                SelectItem::UnnamedExpr(expr) => {
                    let resolved = self.resolve(expr, &[])?;
                    match id_in(&resolved) {
                        Some(id) if self.aide(&id).is_some() => {}
                        Some(id) => {
                            let written = id_in(bare(expr)).unwrap_or_default().to_lowercase();
                            let is_it = |known: &&Name| known.id == id && written.ends_with(&known.name.to_lowercase());
                            items
                                .push((self.names.iter().find(is_it).map_or(id, |known| known.name.clone()), resolved));
                        }
                        None => items.push((expr.to_string(), resolved)),
                    }
                }
                _ => return Err(Obstacle::at(item, "this form of *. Name the columns")),
            }
        }
        self.aides.extend(aides);
        Ok(items)
    }

    fn as_aide(&self, name: &str, expr: &Expr) -> Result<Option<Aide>, Obstacle> {
        Ok(if name.starts_with("hadal_row_") {
            reads(expr, "ROW_NUMBER() OVER ()").then_some(Aide::RowNumber)
        } else if name.starts_with("hadal_copy_") {
            Some(Aide::CopyNumber(print(&self.resolve(expr, &[])?)))
        } else if name.starts_with("hadal_width_") {
            let (columns, written) = (self.columns()?, expr.to_string());
            let is_its = |known: &&Name| {
                let value = term(&columns, &known.id).map(|value| Term { sql: quoted(&known.name), ..value });
                value
                    .zip(known.table.as_deref())
                    .is_some_and(|(value, table)| round_width(&value, &quoted(table)) == written)
            };
            self.names.iter().find(is_its).map(|known| Aide::Width(known.id.clone()))
        } else {
            None
        })
    }

    /// After a union, whose keys can only be its columns.
    pub(super) fn sort_by_outputs(&mut self, order: Option<&OrderBy>) -> Result<(), Obstacle> {
        let (keys, items) = (keys(order)?, references(&self.names));
        let place = |key: &OrderByExpr| {
            item_at(&key.expr, &items).ok_or_else(|| Obstacle::at(key, "this ORDER BY after a UNION"))
        };
        self.sort(keys, &keys.iter().map(place).collect::<Result<Vec<_>, _>>()?)
    }

    fn sort(&mut self, keys: &[OrderByExpr], places: &[usize]) -> Result<(), Obstacle> {
        let key = |(key, place): (&OrderByExpr, &usize)| {
            let descending = key.options.asc == Some(false);
            SortKey {
                column: self.names[*place].id.clone(),
                descending,
                empty_first: key.options.nulls_first.unwrap_or(descending),
            }
        };
        let by: Vec<_> = keys.iter().zip(places).map(key).collect();
        if !by.is_empty() && by != self.compiled()?.order {
            self.steps.push(Step::Sort { by });
        }
        Ok(())
    }
}
