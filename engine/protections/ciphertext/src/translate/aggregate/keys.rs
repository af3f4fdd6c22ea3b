//! What the site groups by, so that an expression has one value in each of its groups.

use std::collections::BTreeMap;

use datafusion::arrow::datatypes::DataType;
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::logical_expr::Expr;
use hadal_plan::{Scheme, Sensitivity};

use super::Grouping;
use crate::recipe::Source;
use crate::translate::atoms::{Atom, Form, Nulls, Way, as_atom, atom_expr, atoms_in, named};
use crate::translate::condition::Risk;
use crate::translate::rules::composites;

/// Grouping by a table's rows pays only if each of them stands for this many.
const ROWS_TO_A_GROUP: f64 = 2.0;

impl Grouping<'_, '_> {
    /// Where a table's key is among the groups, its other columns need no equality of their own.
    pub(super) fn fix_scans(&mut self, groups: &[Expr]) {
        let translator = &*self.translator;
        let fixes = |atom: usize| {
            let (scan, column) = translator.atoms[atom].scan.zip(translator.atoms[atom].column())?;
            let policy = &translator.tables[translator.scans[scan].table].0.policy;
            (policy.is_unique(column) && policy.is_required(column) && translator.exact(atom).is_some()).then_some(scan)
        };
        self.fixed = groups.iter().filter_map(as_atom).filter_map(fixes).collect();
    }

    /// `expr`, over the atoms of the site's groups. If it `is_wanted`, the design is asked for what that takes.
    pub(super) fn key(&mut self, expr: &Expr, risk: Risk, is_wanted: bool) -> Option<Expr> {
        let (mut is_keyed, mut risk) = (true, risk);
        let expr = if self.translator.clear(expr, risk).is_some() {
            expr.clone()
        } else {
            composites::simplify(self.translator, expr).unwrap_or(expr.clone())
        };
        let replaced = expr.transform_down(|part| {
            // Within an expression, a part may be guarded by the rest.
            let atom = self.key_atom(&part, std::mem::replace(&mut risk, Risk::Avoided), is_wanted);
            is_keyed &= atom.is_some() || as_atom(&part).is_none();
            Ok(atom
                .map_or(Transformed::no(part), |atom| Transformed::new(atom_expr(atom), true, TreeNodeRecursion::Jump)))
        });
        replaced.ok().filter(|_| is_keyed).map(|replaced| replaced.data)
    }

    fn key_atom(&mut self, expr: &Expr, risk: Risk, is_wanted: bool) -> Option<usize> {
        if let Some((_, atom)) = self.keyed.iter().find(|(known, _)| known == expr) {
            return Some(*atom);
        }
        let atoms = atoms_in(expr);
        let atom = match as_atom(expr) {
            Some(atom) => self.stored_key(atom, is_wanted)?,
            None if atoms.is_empty() => return None,
            None => {
                let data_type = self.translator.atoms.type_of(expr)?;
                let is_condition = data_type == DataType::Boolean;
                let site = if is_condition {
                    self.translator.condition(expr, risk)
                } else {
                    self.translator.clear(expr, risk)
                }?;
                let distinct = if is_condition {
                    2.0
                } else {
                    atoms.iter().map(|atom| self.translator.atoms[*atom].distinct).product()
                };
                self.spread.push((None, distinct));
                Atom::computed(
                    data_type,
                    self.group_by(site),
                    Form::Clear,
                    distinct,
                    self.translator.atoms.origin(expr),
                )
            }
        };
        let is_slot = atom.ways.is_empty();
        let made = self.translator.atoms.add(atom);
        self.slots.extend(as_atom(expr).filter(|_| is_slot).map(|input| (input, made)));
        self.keyed.push((expr.clone(), made));
        Some(made)
    }

    pub(super) fn group_by(&mut self, site: Expr) -> Expr {
        let known = self.keys.iter().find_map(|key| {
            if let Expr::Alias(key) = key { (*key.expr == site).then(|| key.name.clone()) } else { None }
        });
        named(known.unwrap_or_else(|| {
            let name = self.translator.name();
            self.keys.push(site.alias(&name));
            name
        }))
    }

    /// A splayed one has no way until the totals are bundled.
    fn stored_key(&mut self, number: usize, is_wanted: bool) -> Option<Atom> {
        let atom = self.translator.atoms[number].clone();
        let carried = |ways| Atom { ways, scan: None, ..atom.clone() };
        let is_fixed = atom.scan.is_some_and(|scan| self.fixed.contains(&scan));
        if let Some(way) = self.translator.exact(number) {
            self.spread.push((atom.scan, atom.distinct));
            // Order goes along where it adds no groups, for a limit above.
            let order = self.translator.way(number, Scheme::Order).filter(|order| is_fixed && order.site != way.site);
            let ways = [way].into_iter().chain(order).map(|way| Way { site: self.group_by(way.site), form: way.form });
            return Some(carried(ways.collect()));
        }
        let (scan, (table, source)) = atom.scan.zip(atom.stored.as_ref())?;
        let is_listed = self.translator.tables[*table].1.list(source).is_some();
        // A column of the smaller side of a join is cheaper to fetch, once for each of its rows.
        let is_small = self.translator.rows_of(scan) * ROWS_TO_A_GROUP <= self.largest_table();
        if atom.sensitivity == Sensitivity::High
            && is_listed
            && !is_fixed
            && !is_small
            && !self.translator.scans[scan].is_extended
        {
            return Some(Atom { nulls: Nulls::Hidden, ..carried(Vec::new()) });
        }
        if is_wanted && !is_fixed {
            self.translator.miss::<()>(number, Scheme::Deterministic);
        }
        let Way { site, form: Form::Strand { table, recipe, row: Some(row) } } =
            self.translator.way(number, Scheme::Randomized)?
        else {
            return None;
        };
        if !is_fixed && (self.is_whole || !is_small) {
            return None;
        }
        self.spread.push((Some(scan), f64::MAX));
        let row = Some(self.group_by(row));
        let order = self
            .translator
            .way(number, Scheme::Order)
            .filter(|_| is_fixed)
            .map(|way| Way { site: self.group_by(way.site), form: way.form });
        Some(carried(
            [Way { site: self.group_by(site), form: Form::Strand { table, recipe, row } }]
                .into_iter()
                .chain(order)
                .collect(),
        ))
    }

    fn largest_table(&self) -> f64 {
        let qualifiers = self
            .input
            .plan
            .schema()
            .iter()
            .filter_map(|(qualifier, _)| qualifier?.table().strip_prefix('q')?.parse().ok());
        qualifiers.map(|scan| self.translator.rows_of(scan)).fold(0.0, f64::max)
    }

    /// The scan and the columns that were found to need splaying. Columns of a second scan are left without a slot.
    pub(super) fn dimensions(&self) -> Option<(usize, Vec<usize>)> {
        let atoms = self.slots.iter().map(|(input, _)| &self.translator.atoms[*input]);
        let scan = atoms.clone().next()?.scan?;
        let mut columns: Vec<_> =
            atoms.map(|atom| atom.column().filter(|_| atom.scan == Some(scan)).unwrap_or(usize::MAX)).collect();
        columns.sort_unstable();
        Some((scan, columns))
    }

    /// How many rows each slot of a group has. Under enhanced SPLASHE the groups are also by bucket.
    pub(super) fn rows_of_slot(&mut self) -> Option<Expr> {
        let (scan, columns) = self.splay.clone().filter(|(_, columns)| !columns.contains(&usize::MAX))?;
        let rows = self.count_term(scan, Vec::new());
        let recipes = std::sync::Arc::clone(&self.translator.tables[self.translator.scans[scan].table].1);
        if let Some(column) = recipes.balanced.filter(|balanced| columns == [*balanced] && rows.is_some()) {
            self.total(scan, recipes.find(&Source::Code(column), Scheme::Splashe)?, DataType::Int64);
            let bucket = &recipes.all[recipes.find(&Source::Bucket(column), Scheme::Splashe)?];
            self.group_by(crate::translate::scan::strand_of(scan, bucket.strand));
            let segments = self.translator.tables[self.translator.scans[scan].table].0.segments.max(1);
            self.spread.push((None, (recipes.dimension_size(column)? * segments) as f64));
        }
        rows
    }

    /// About how many groups the site makes.
    pub(super) fn groups(&self) -> f64 {
        let mut by_scan = BTreeMap::new();
        self.spread.iter().for_each(|(scan, distinct)| *by_scan.entry(*scan).or_insert(1.0) *= distinct);
        let capped = by_scan
            .into_iter()
            .map(|(scan, values): (_, f64)| scan.map_or(values, |scan| values.min(self.translator.rows_of(scan))));
        capped.product::<f64>().min(self.input.rows).max(1.0)
    }
}
