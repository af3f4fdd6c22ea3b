//! Guesses at sizes, from the policies alone: the analyst's machine keeps no statistics of the data. Plans are chosen by them.

use std::collections::BTreeSet;

use datafusion::arrow::datatypes::Schema;
use datafusion::logical_expr::{BinaryExpr, Expr, Operator};
use hadal_plan::{ColumnType, Part, same_name};

use super::atoms::{Form, atoms_in};
use super::traffic::{SCALED_SUM_BYTES, USUAL_RAGGED_BYTES, fixed_width};
use super::{Relation, Translator};
use crate::recipe::Source;
use crate::values::order_bounds;

const USUAL_SHARE: f64 = 0.3;
const PATTERN_SHARE: f64 = 0.1;
const USUAL_DAYS: f64 = 2500.0;
const USUAL_YEARS: f64 = 10.0;
/// A list of ids takes about this much for each row that a total covers.
const ID_BYTES: f64 = 0.5;

impl Translator<'_> {
    pub(super) fn distinct(&self, table: usize, source: &Source) -> f64 {
        let ((facts, recipes), position) = (&self.tables[table], source.columns()[0]);
        let (column, rows) = (&facts.policy.columns[position], facts.rows as f64);
        let parent = column
            .referenced()
            .and_then(|(parent, _)| self.tables.iter().find(|(other, _)| same_name(&other.name, parent)));
        let span = order_bounds(column).map_or(f64::MAX, |(least, greatest)| greatest as f64 - least as f64 + 1.0);
        let guess = match (source, recipes.list(source), parent) {
            (_, Some(list), _) => list.len() as f64,
            (Source::Part(_, Part::Year), ..) => USUAL_YEARS,
            (Source::Part(..), ..) => rows.cbrt(),
            _ if facts.policy.is_unique(position) => rows,
            (.., Some((parent, _))) => parent.rows as f64,
            _ if column.references.is_some() => rows / 10.0,
            _ if column.column_type == ColumnType::Date => USUAL_DAYS,
            _ => rows.sqrt().min(span),
        };
        guess.min(rows).max(1.0)
    }

    /// Of a stage that returns these atoms of the relation, in the `stored` columns.
    pub(super) fn guessed_bytes(&self, relation: &Relation, stored: &Schema, atoms: &BTreeSet<usize>) -> u64 {
        let atoms = || atoms.iter().map(|atom| &self.atoms[*atom]);
        // A total's `distinct` is the number of rows under it.
        let totals = atoms().filter(|atom| matches!(atom.ways[0].form, Form::Total { .. }));
        let summed = totals.map(|atom| atom.distinct).fold(0.0, f64::max);
        let scaled = atoms().filter(|atom| matches!(atom.ways[0].form, Form::ScaledSum(_))).count();
        let widths = stored.fields().iter().map(|field| fixed_width(field.data_type()).unwrap_or(USUAL_RAGGED_BYTES));
        let row = widths.sum::<usize>() + scaled * SCALED_SUM_BYTES;
        (relation.rows * row as f64 + summed * ID_BYTES) as u64
    }

    /// The share of rows that meet a condition.
    pub(super) fn share(&self, condition: &Expr) -> f64 {
        let one_value =
            |expr: &Expr| 1.0 / atoms_in(expr).into_iter().map(|atom| self.atoms[atom].distinct).fold(2.0, f64::max);
        let unless = |negated: bool, share: f64| if negated { 1.0 - share } else { share };
        match condition {
            Expr::BinaryExpr(BinaryExpr { left, op: Operator::And, right }) => self.share(left) * self.share(right),
            Expr::BinaryExpr(BinaryExpr { left, op: Operator::Or, right }) => {
                (self.share(left) + self.share(right)).min(1.0)
            }
            Expr::BinaryExpr(BinaryExpr { op: op @ (Operator::Eq | Operator::NotEq), .. }) => {
                unless(*op == Operator::NotEq, one_value(condition))
            }
            Expr::InList(among) => unless(among.negated, (among.list.len() as f64 * one_value(&among.expr)).min(0.9)),
            Expr::Like(like) => unless(like.negated, PATTERN_SHARE),
            Expr::Not(inner) => 1.0 - self.share(inner),
            Expr::IsNotNull(_) => 1.0,
            _ => USUAL_SHARE,
        }
    }
}
