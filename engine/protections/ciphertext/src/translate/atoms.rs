//! An *atom* is a value that can be decrypted from what a site has in hand: a column, a part of one, a total. The
//! query's expressions are rewritten over atoms, so that each can later be computed wherever it turns out to belong.

use std::collections::BTreeSet;
use std::sync::Arc;

use datafusion::arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode};
use datafusion::common::{Column, DFSchema, ExprSchema, internal_datafusion_err};
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, ExprSchemable, lit};
use hadal_plan::{Columns, Scheme, Sensitivity};
use hadal_reencryptor::{Cipher, PaillierKey};

use super::{Translator, Wish};
use crate::recipe::{Recipe, Recipes, Source};
use crate::sums::Bundle;

/// One way in which the site holds an atom.
#[derive(Clone)]
pub(super) struct Way {
    pub(super) site: Expr,
    pub(super) form: Form,
}

#[derive(Clone)]
pub(super) enum Form {
    Clear,
    /// Only a randomized one needs its `row`.
    Strand {
        table: usize,
        recipe: usize,
        row: Option<Expr>,
    },
    Reencrypted {
        from: (usize, usize),
        to: (usize, usize),
    },
    /// Of two ElGamal strands, each by its table and recipe.
    Product([(usize, usize); 2]),
    ScaledSum(PaillierKey),
    Total {
        table: usize,
        bundle: Arc<Bundle>,
        term: usize,
    },
    Slot {
        table: usize,
        bundle: Arc<Bundle>,
        column: usize,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nulls {
    Never,
    Shown,
    Hidden,
}

#[derive(Clone)]
pub(super) struct Atom {
    pub(super) data_type: DataType,
    pub(super) ways: Vec<Way>,
    /// The table and the function of its rows that this is a value of.
    pub(super) stored: Option<(usize, Source)>,
    /// The scan whose other strands are still at hand, row by row.
    pub(super) scan: Option<usize>,
    pub(super) nulls: Nulls,
    pub(super) sensitivity: Sensitivity,
    /// About how many values it has.
    pub(super) distinct: f64,
    pub(super) origin: Columns,
}

#[derive(Default)]
pub(super) struct Atoms(Vec<(Atom, FieldRef)>);

impl Atom {
    pub(super) fn computed(data_type: DataType, site: Expr, form: Form, distinct: f64, origin: Columns) -> Self {
        // A total is never compared, nor sent back in any form.
        let sensitivity = if matches!(form, Form::Clear) { Sensitivity::None } else { Sensitivity::High };
        Self {
            data_type,
            ways: vec![Way { site, form }],
            stored: None,
            scan: None,
            nulls: Nulls::Shown,
            sensitivity,
            distinct,
            origin,
        }
    }

    pub(super) fn clear(&self) -> Option<&Expr> {
        self.ways.iter().find(|way| matches!(way.form, Form::Clear)).map(|way| &way.site)
    }

    /// Its position in its table, if it is a column as it was stored.
    pub(super) fn column(&self) -> Option<usize> {
        if let Some((_, Source::Column(column))) = self.stored { Some(column) } else { None }
    }
}

impl Atoms {
    pub(super) fn add(&mut self, atom: Atom) -> usize {
        let field = Field::new(atom_name(self.0.len()), atom.data_type.clone(), true);
        self.0.push((atom, Arc::new(field)));
        self.0.len() - 1
    }

    pub(super) fn field(&self, atom: usize) -> FieldRef {
        Arc::clone(&self.0[atom].1)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Atom> {
        self.0.iter().map(|(atom, _)| atom)
    }

    pub(super) fn type_of(&self, expr: &Expr) -> Option<DataType> {
        expr.get_type(self).ok()
    }

    pub(super) fn origin(&self, expr: &Expr) -> Columns {
        atoms_in(expr).into_iter().flat_map(|atom| self[atom].origin.clone()).collect()
    }
}

impl std::ops::Index<usize> for Atoms {
    type Output = Atom;

    fn index(&self, atom: usize) -> &Atom {
        &self.0[atom].0
    }
}

impl std::ops::IndexMut<usize> for Atoms {
    fn index_mut(&mut self, atom: usize) -> &mut Atom {
        &mut self.0[atom].0
    }
}

impl std::fmt::Debug for Atoms {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Atoms({})", self.0.len())
    }
}

impl ExprSchema for Atoms {
    fn field_from_column(&self, column: &Column) -> Result<&FieldRef> {
        let found = number(column).and_then(|atom| self.0.get(atom));
        found.map(|(_, field)| field).ok_or_else(|| internal_datafusion_err!("{column} is no atom"))
    }
}

fn number(column: &Column) -> Option<usize> {
    column.name.strip_prefix('a')?.parse().ok()
}

pub(super) fn named(name: impl Into<String>) -> Expr {
    Expr::Column(Column::new_unqualified(name))
}

pub(super) fn atom_name(atom: usize) -> String {
    format!("a{atom}")
}

pub(super) fn atom_expr(atom: usize) -> Expr {
    named(atom_name(atom))
}

pub(super) fn as_atom(expr: &Expr) -> Option<usize> {
    if let Expr::Column(column) = expr { number(column) } else { None }
}

pub(super) fn atoms_in(expr: &Expr) -> BTreeSet<usize> {
    expr.column_refs().into_iter().filter_map(number).collect()
}

/// `expr`, with what each of `schema`'s columns stands for in its place.
pub(super) fn substitute(expr: &Expr, schema: &DFSchema, values: &[Expr]) -> Result<Expr> {
    let replace = |part: Expr| match part {
        Expr::Column(column) => Ok(Transformed::yes(values[schema.index_of_column(&column)?].clone())),
        Expr::Alias(alias) => Ok(Transformed::yes(*alias.expr)),
        other => Ok(Transformed::no(other)),
    };
    expr.clone().transform_up(replace).data()
}

impl Translator<'_> {
    pub(super) fn recipe(&self, way: &Way) -> Option<(&Recipes, &Recipe)> {
        let Form::Strand { table, recipe, .. } = way.form else { return None };
        Some((&self.tables[table].1, &self.tables[table].1.all[recipe]))
    }

    pub(super) fn cipher(&self, way: &Way) -> Option<Cipher> {
        self.recipe(way).map(|(recipes, recipe)| recipes.cipher(recipe))
    }

    pub(super) fn way(&self, atom: usize, scheme: Scheme) -> Option<Way> {
        self.atoms[atom]
            .ways
            .iter()
            .find(|way| self.recipe(way).is_some_and(|(_, recipe)| recipe.scheme == scheme))
            .cloned()
    }

    /// A way in which equal values are alike, and can be decrypted.
    pub(super) fn exact(&self, atom: usize) -> Option<Way> {
        let is_exact = |way: &&Way| {
            matches!(way.form, Form::Clear)
                || self.recipe(way).is_some_and(|(recipes, recipe)| recipes.is_exact(recipe))
        };
        self.atoms[atom]
            .ways
            .iter()
            .filter(is_exact)
            .min_by_key(|way| self.recipe(way).map(|(_, recipe)| recipe.scheme))
            .cloned()
    }

    /// The way that is best to fetch.
    pub(super) fn readable(&self, atom: usize) -> Way {
        self.exact(atom)
            .or_else(|| self.way(atom, Scheme::Randomized))
            .unwrap_or_else(|| self.atoms[atom].ways[0].clone())
    }

    /// Notes that the atom lacks a scheme.
    pub(super) fn miss<T>(&mut self, atom: usize, scheme: Scheme) -> Option<T> {
        let (table, source) = self.atoms[atom].stored.clone()?;
        self.wish(Wish::Strand { table, source, scheme });
        None
    }

    pub(super) fn want(&mut self, atom: usize, scheme: Scheme) -> Option<Way> {
        self.way(atom, scheme).or_else(|| self.miss(atom, scheme))
    }

    /// The site's test for a row that is not NULL.
    pub(super) fn present(&self, atom: usize) -> Option<Expr> {
        let way = self.readable(atom);
        let is_shown = self.atoms[atom].nulls != Nulls::Hidden && matches!(way.form, Form::Clear | Form::Strand { .. });
        is_shown.then(|| way.site.is_not_null())
    }

    /// The same as a condition, which may not read a `high` column even if only an outer join gives it NULLs.
    pub(super) fn has_value(&self, atom: usize) -> Option<Expr> {
        match &self.atoms[atom] {
            Atom { nulls: Nulls::Never, .. } => Some(lit(true)),
            Atom { sensitivity: Sensitivity::High, .. } => None,
            _ => self.present(atom),
        }
    }
}
