//! Second round trips. The site returns some ciphertexts, this machine or an enclave decrypts them and sends back what the
//! site could not work out, and the site goes on. Only `low` columns take part, and never a total: what goes back is which
//! rows match, or deterministic ciphertexts under the key of a column that they are declared to join.

use std::sync::Arc;

use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{JoinType, NullEquality};
use datafusion::error::Result;
use datafusion::logical_expr::{Aggregate, Expr, ExprSchemable, Like, LogicalPlan};
use hadal_plan::{Scheme, Sensitivity, same_name};

use super::atoms::{Atom, Form, Way, atom_expr, atom_name, atoms_in, named};
use super::condition::has_subquery;
use super::nodes::{joined, restrict};
use super::scan::row_of;
use super::{Relation, Translator};

impl Translator<'_> {
    fn takes_chance(&mut self) -> bool {
        self.chances += 1;
        self.trips & (1 << (self.chances - 1).min(31)) != 0
    }

    /// One row for each value of an atom, so that no value is decrypted twice: this is Cuttlefish's cache, kept where
    /// equality shows anyway. Gives the atom anew, and its ciphertext.
    fn each_value(&mut self, relation: &Relation, atom: usize, way: &Way) -> Result<(Relation, usize, Expr)> {
        let name = self.name();
        let distinct =
            Aggregate::try_new(Arc::new(relation.plan.clone()), vec![way.site.clone().alias(&name)], vec![])?;
        let ways = vec![Way { site: named(&name), form: way.form.clone() }];
        let (rows, plan) = (relation.rows.min(self.atoms[atom].distinct), LogicalPlan::Aggregate(distinct));
        let anew = self.atoms.add(Atom { ways, scan: None, ..self.atoms[atom].clone() });
        let twin = relation.twin.grouped(vec![atom_expr(atom).alias(atom_name(anew))], Vec::new());
        Ok((Relation { plan, rows, twin, pending: Vec::new(), ..relation.clone() }, anew, named(name)))
    }

    /// Tells the site which of the rows of `before` meet a condition. False if it may not be told, or is not to be.
    pub(super) fn settle(&mut self, relation: &mut Relation, before: &Relation, condition: &Expr) -> Result<bool> {
        let atoms = Vec::from_iter(atoms_in(condition));
        // That a hidden value matches a plain one would give it away.
        let is_allowed = atoms.iter().all(|atom| self.atoms[*atom].sensitivity == Sensitivity::Low);
        let Some(&first) =
            atoms.first().filter(|_| is_allowed && !has_subquery(condition) && !self.may_fail(condition))
        else {
            return Ok(false);
        };
        let by_value = self.exact(first).filter(|_| atoms.len() == 1);
        let scan = self.atoms[first].scan.filter(|scan| atoms.iter().all(|atom| self.atoms[*atom].scan == Some(*scan)));
        let Some(key) =
            by_value.as_ref().map(|way| way.site.clone()).or(scan.map(row_of)).filter(|_| self.takes_chance())
        else {
            return Ok(false);
        };

        // The rows that match a pattern are the ones that word search can narrow down.
        let (asked_about, present) = match condition {
            Expr::Like(like)
                if like.negated
                    && *like.expr == atom_expr(first)
                    && like.pattern.as_literal().is_some_and(|pattern| !pattern.is_null()) =>
            {
                (Expr::Like(Like { negated: false, ..like.clone() }), self.present(first))
            }
            _ => (condition.clone(), None),
        };
        let mut asked = Relation { pending: vec![asked_about.clone()], ..before.clone() };
        if let Some((necessary, tested)) = self.necessary(&asked_about) {
            asked.twin = asked.twin.filtered(&tested);
            (asked.rows, asked.plan) = (asked.rows * self.share(&asked_about), restrict(asked.plan, [necessary])?);
        }
        let mut returned = key.clone();
        if let Some(way) = &by_value {
            let atom;
            (asked, atom, returned) = self.each_value(&asked, first, way)?;
            let anew = |part: Expr| {
                Ok(if part == atom_expr(first) { Transformed::yes(atom_expr(atom)) } else { Transformed::no(part) })
            };
            asked.pending = vec![asked_about.transform_up(anew)?.data];
        }
        asked.outputs = vec![self.as_it_is(&asked, returned, condition)?];
        let matches = self.supply(asked, relation)?;
        let (on, kind) = (
            vec![(key, Expr::Column(matches.schema().columns().swap_remove(0)))],
            present.as_ref().map_or(JoinType::LeftSemi, |_| JoinType::LeftAnti),
        );
        relation.plan =
            joined(restrict(relation.plan.clone(), present)?, matches, on, kind, NullEquality::NullEqualsNull)?;
        relation.rows *= self.share(condition);
        relation.twin = relation.twin.filtered(condition);
        Ok(true)
    }

    /// Columns of one join group, or of which one refers to the other, that have come to have different keys.
    fn are_declared(&self, atoms: [usize; 2], ways: &[Way; 2]) -> bool {
        let group = |way: &Way| self.recipe(way).and_then(|(_, recipe)| recipe.key.as_ref()).map(|key| key.group);
        let end = |atom: usize| Some((self.tables[self.atoms[atom].stored.as_ref()?.0].0, self.atoms[atom].column()?));
        let refers = |[child, parent]: [usize; 2]| {
            let ((child, own), (parent, key)) = (end(child)?, end(parent)?);
            let (table, column) = child.policy.columns[own].referenced()?;
            (same_name(table, &parent.name) && parent.policy.position(column) == Some(key)).then_some(())
        };
        group(&ways[0]) == group(&ways[1]) || refers(atoms).or(refers([atoms[1], atoms[0]])).is_some()
    }

    /// Gives one side's atom a way under the key of the other's.
    pub(super) fn share_key(&mut self, sides: &mut [Relation; 2], atoms: [usize; 2]) -> Result<bool> {
        let [Some(left), Some(right)] = atoms.map(|atom| self.way(atom, Scheme::Deterministic)) else {
            return Ok(false);
        };
        let ways = [left, right];
        let [Some(one), Some(other)] = [0, 1].map(|at| self.recipe(&ways[at])?.1.key.clone()) else { return Ok(false) };
        // A key that has been rotated away may be known to someone who was shut out.
        let is_rotated = one.group == other.group && one.generation != other.generation;
        let moved =
            usize::from(if is_rotated { other.generation < one.generation } else { sides[1].rows < sides[0].rows });
        let (Form::Strand { table, recipe, .. }, Form::Strand { table: to_table, recipe: to_recipe, .. }) =
            (&ways[moved].form, &ways[1 - moved].form)
        else {
            return Ok(false);
        };
        // A shuffled code has no place for a value outside its list.
        let is_coded = self.cipher(&ways[1 - moved]).is_none_or(|cipher| cipher.codes.is_some());
        if is_coded || !self.are_declared(atoms, &ways) || !self.takes_chance() {
            return Ok(false);
        }
        let (mut asked, atom, site) = self.each_value(&sides[moved], atoms[moved], &ways[moved])?;
        let form = Form::Reencrypted { from: (*table, *recipe), to: (*to_table, *to_recipe) };
        let to = ways[1 - moved].site.get_type(sides[1 - moved].plan.schema())?;
        let anew = self.atoms.add(Atom::computed(
            to,
            site.clone(),
            form,
            1.0,
            self.atoms.origin(&atom_expr(atom).eq(atom_expr(atoms[1 - moved]))),
        ));
        asked.outputs = vec![self.as_it_is(&asked, site, &atom_expr(atom))?, atom_expr(anew)];
        let pairs = self.supply(asked, &mut sides[moved])?;
        let [old, new] = [0, 1].map(|at| Expr::Column(pairs.schema().columns().swap_remove(at)));
        let on = vec![(ways[moved].site.clone(), old)];
        sides[moved].plan =
            joined(sides[moved].plan.clone(), pairs, on, JoinType::Left, NullEquality::NullEqualsNothing)?;
        self.atoms[atoms[moved]].ways.push(Way { site: new, form: ways[1 - moved].form.clone() });
        Ok(true)
    }
}
