//! The twin of the site's groups.

use datafusion::common::ScalarValue;
use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode};
use datafusion::functions::datetime::expr_fn::date_part;
use datafusion::functions::unicode::expr_fn::left;
use datafusion::functions_aggregate::expr_fn::max;
use datafusion::logical_expr::{Expr, cast, lit};
use hadal_plan::Part;

use super::Grouping;
use crate::recipe::Source;
use crate::translate::atoms::{as_atom, atom_expr, atom_name};
use crate::translate::twin::Twin;

impl Grouping<'_, '_> {
    /// `meanings` are the query's aggregates, each with the atom that is just that.
    pub(super) fn twin(&self, meanings: &[(&Expr, usize)]) -> Option<Twin> {
        let (translator, input) = (&*self.translator, &self.input.twin);
        // Buckets are no function of a row's values.
        let recipes = |scan: usize| &translator.tables[translator.scans[scan].table].1;
        if self.splay.as_ref().is_some_and(|(scan, _)| recipes(*scan).balanced.is_some()) {
            return None;
        }
        let is_slot = |atom: usize| self.slots.iter().any(|(_, slot)| *slot == atom);
        let keyed = self.keyed.iter().filter(|(_, atom)| !is_slot(*atom));
        let keys = keyed.map(|(expr, atom)| Some(self.over_columns(expr)?.alias(atom_name(*atom))));
        // Where the site groups by a scan's rows, all the columns that are read of it stand in for their ids.
        let is_by_row = |scan: usize| self.spread.contains(&(Some(scan), f64::MAX));
        let of_rows = translator.atoms.all().enumerate().filter(|(_, atom)| atom.scan.is_some_and(is_by_row));
        let of_rows =
            of_rows.filter(|(atom, _)| input.position(*atom).is_some()).map(|(atom, _)| Some(atom_expr(atom)));

        let totals = self.summed.iter().flat_map(|summed| &summed.terms).map(|(_, atom)| *atom);
        let slots = self.slots.iter().map(|(_, atom)| *atom);
        let measures = self.aggregates.iter().map(|(_, atom)| *atom).chain(totals).chain(slots).map(|atom| {
            let unknown = || Some(max(lit(ScalarValue::try_from(&translator.atoms[atom].data_type).ok()?)));
            let meaning = meanings.iter().find(|(_, own)| *own == atom).map(|(aggregate, _)| Expr::clone(aggregate));
            Some(meaning.or_else(unknown)?.alias(atom_name(atom)))
        });
        Some(input.grouped(keys.chain(of_rows).collect::<Option<_>>()?, measures.collect::<Option<_>>()?))
    }

    /// With each stored part worked out from its column.
    fn over_columns(&self, expr: &Expr) -> Option<Expr> {
        let atoms = &self.translator.atoms;
        let worked_out = |expr: &Expr| {
            let atom = &atoms[as_atom(expr)?];
            let (scan, &(_, Source::Part(column, part))) = atom.scan.zip(atom.stored.as_ref())? else { return None };
            let whole = atom_expr(atoms.all().position(|own| own.scan == Some(scan) && own.column() == Some(column))?);
            let value = match part {
                Part::Prefix(length) => left(whole, lit(i64::from(length.get()))),
                _ => date_part(lit(part.to_string()), whole),
            };
            Some(cast(value, atom.data_type.clone()))
        };
        expr.clone().transform_up(|own| Ok(worked_out(&own).map_or(Transformed::no(own), Transformed::yes))).data().ok()
    }
}
