use std::sync::Arc;

use datafusion::common::Column;
use datafusion::datasource::provider_as_source;
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, LogicalPlanBuilder, TableScan};
use hadal_ciphertext_site::{ROW, stored_schema, strand_name};
use hadal_plan::{ColumnRef, Scheme};
use hadal_runtime::StoredTable;

use super::atoms::{Atom, Form, Nulls, Way, atom_expr};
use super::twin::Twin;
use super::{Relation, Scan, Translator, Wish};
use crate::recipe::Source;

fn qualifier(scan: usize) -> String {
    format!("q{scan}")
}

pub(super) fn strand_of(scan: usize, strand: usize) -> Expr {
    Expr::Column(Column::new(Some(qualifier(scan)), strand_name(strand)))
}

pub(super) fn row_of(scan: usize) -> Expr {
    Expr::Column(Column::new(Some(qualifier(scan)), ROW))
}

impl Translator<'_> {
    /// `None` for anything but a table under this protection.
    pub(super) fn scan(&mut self, node: &TableScan) -> Result<Option<Relation>> {
        let name = StoredTable::read_by(node).map(|table| table.name);
        let Some(table) = self.tables.iter().position(|(table, _)| Some(&table.name) == name.as_ref()) else {
            return Ok(None);
        };
        let (facts, scan) = (self.tables[table].0, self.scans.len());
        let Some(design) = &facts.design else { return Ok(None) };
        self.scans.push(Scan { table, is_extended: false });

        let stored = StoredTable { name: facts.alias(), schema: stored_schema(&design.layout), segments: None };
        let plan = LogicalPlanBuilder::scan(qualifier(scan), provider_as_source(Arc::new(stored)), None)?.build()?;
        let columns = node.projection.clone().unwrap_or_else(|| (0..facts.policy.columns.len()).collect());
        let atoms = Vec::from_iter(columns.into_iter().map(|column| self.stored_atom(scan, Source::Column(column))));
        let (twin, outputs) = (Twin::of_scan(node, &atoms), atoms.into_iter().map(atom_expr).collect());
        let (pending, supplies) = Default::default();
        Ok(Some(Relation { site: facts.site.clone(), plan, outputs, pending, supplies, rows: facts.rows as f64, twin }))
    }

    fn stored_atom(&mut self, scan: usize, source: Source) -> usize {
        let Scan { table, is_extended } = self.scans[scan];
        let (facts, recipes) = &self.tables[table];
        let ways = recipes.all.iter().enumerate().filter(|(_, recipe)| recipe.source == source).map(|(at, recipe)| {
            let row = (recipe.scheme == Scheme::Randomized).then(|| row_of(scan));
            let form =
                if recipe.scheme == Scheme::Plain { Form::Clear } else { Form::Strand { table, recipe: at, row } };
            Way { site: strand_of(scan, recipe.strand), form }
        });
        let nulls = match (recipes.hides_nulls(&source), recipes.may_be_null(&source) || is_extended) {
            (true, _) => Nulls::Hidden,
            (_, true) => Nulls::Shown,
            _ => Nulls::Never,
        };
        let atom = Atom {
            data_type: recipes.value_type(&source).arrow(),
            ways: ways.collect(),
            scan: Some(scan),
            nulls,
            sensitivity: recipes.sensitivity(&source),
            distinct: self.distinct(table, &source),
            origin: source
                .columns()
                .into_iter()
                .map(|position| ColumnRef { table: facts.name.clone(), position })
                .collect(),
            stored: Some((table, source)),
        };
        self.atoms.add(atom)
    }

    /// Something precomputed from a scan's rows, deterministically.
    pub(super) fn derived(&mut self, scan: usize, source: Source, is_wanted: bool) -> Option<usize> {
        let table = self.scans[scan].table;
        if self.tables[table].1.find(&source, Scheme::Deterministic).is_none() {
            if is_wanted {
                self.wish(Wish::Strand { table, source, scheme: Scheme::Deterministic });
            }
            return None;
        }
        let stored = Some((table, source.clone()));
        let known = self.atoms.all().position(|atom| atom.scan == Some(scan) && atom.stored == stored);
        Some(known.unwrap_or_else(|| self.stored_atom(scan, source)))
    }

    pub(super) fn rows_of(&self, scan: usize) -> f64 {
        self.tables[self.scans[scan].table].0.rows as f64
    }
}
