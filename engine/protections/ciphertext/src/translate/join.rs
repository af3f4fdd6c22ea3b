use std::sync::Arc;

use datafusion::arrow::datatypes::DataType;
use datafusion::common::{JoinConstraint, JoinType, NullEquality};
use datafusion::error::Result;
use datafusion::logical_expr::utils::{conjunction, split_conjunction};
use datafusion::logical_expr::{Expr, Join, LogicalPlan, Operator, binary_expr, lit, when};

use super::atoms::{Atom, Form, Nulls, as_atom, atom_expr, atoms_in, named, substitute};
use super::condition::Risk;
use super::nodes::project;
use super::rules::columns;
use super::{Relation, Translator};

/// A join is taken to repeat the rows of its larger side no more often than this.
const MAX_FAN_OUT: f64 = 4.0;
/// With no key, a join stays at the site only if one side is no larger.
const FEW_ROWS: f64 = 2.0;

impl Translator<'_> {
    /// `None` if it must finish locally.
    pub(super) fn join(&mut self, join: &Join, left: &Relation, right: &Relation) -> Result<Option<Relation>> {
        use JoinType::{Full, Inner, Left, LeftAnti, LeftMark, LeftSemi, Right, RightAnti, RightMark, RightSemi};
        let (kind, mut sides) = (join.join_type, [left.clone(), right.clone()]);
        // A side's conditions can wait only if the join never makes anything of its rows' absence.
        let may_wait = match kind {
            Inner => [true, true],
            Left | LeftSemi | LeftAnti | LeftMark => [true, false],
            Right | RightSemi | RightAnti | RightMark => [false, true],
            Full => [false, false],
        };
        if left.site != right.site
            || sides.iter().zip(may_wait).any(|(side, may_wait)| !may_wait && !side.pending.is_empty())
        {
            return Ok(None);
        }
        let (mut on, mut open, mut keys) = (Vec::new(), Vec::new(), 1f64);
        let (mut twin_on, mut twin_filter) = (Vec::new(), Vec::new());
        for (one, other) in &join.on {
            let (one, other) = (
                substitute(one, join.left.schema(), &left.outputs)?,
                substitute(other, join.right.schema(), &right.outputs)?,
            );
            let mut sites = self.clear(&one, Risk::of(left)).zip(self.clear(&other, Risk::of(right)));
            if let Some(atoms) = columns::pair(self, &one, &other) {
                sites = columns::equate(self, atoms);
                if sites.is_none() && self.share_key(&mut sides, atoms)? {
                    sites = columns::equate(self, atoms);
                }
            }
            let equal = if join.null_equality == NullEquality::NullEqualsNull {
                Operator::IsNotDistinctFrom
            } else {
                Operator::Eq
            };
            match sites {
                Some(sites) => {
                    keys = atoms_in(&one)
                        .union(&atoms_in(&other))
                        .map(|atom| self.atoms[*atom].distinct)
                        .fold(keys, f64::max);
                    on.push(sites);
                    twin_on.push((one, other));
                }
                None => open.push(binary_expr(one, equal, other)),
            }
        }
        let (schema, both) =
            (join.left.schema().join(join.right.schema())?, [&left.outputs[..], &right.outputs].concat());
        let (mut filter, mut share) = (Vec::new(), 1.0);
        for conjunct in join.filter.iter().flat_map(split_conjunction) {
            let conjunct = substitute(conjunct, &schema, &both)?;
            let risk = if open.is_empty() && left.pending.is_empty() && right.pending.is_empty() {
                Risk::Taken
            } else {
                Risk::Avoided
            };
            match self.condition(&conjunct, risk) {
                Some(site) => {
                    share *= self.share(&conjunct);
                    filter.push(site);
                    twin_filter.push(conjunct);
                }
                None => open.push(conjunct),
            }
        }
        let is_product =
            on.is_empty() && left.rows.min(right.rows) > FEW_ROWS && (filter.is_empty() || !open.is_empty());
        if is_product || (!open.is_empty() && kind != Inner) {
            return Ok(None);
        }

        let is_extended = [matches!(kind, Right | Full), matches!(kind, Left | Full)];
        for (side, _) in sides.iter_mut().zip(is_extended).filter(|(_, is_extended)| *is_extended) {
            self.extend(side)?;
        }
        let [one, other] = sides;
        let (plans, filter) = ((Arc::new(one.plan), Arc::new(other.plan)), conjunction(filter));
        let plan =
            Join::try_new(plans.0, plans.1, on, filter, kind, JoinConstraint::On, join.null_equality, join.null_aware)?;
        let pairs = (left.rows * right.rows * share / keys).min(left.rows.max(right.rows) * MAX_FAN_OUT);
        let (outputs, rows) = match kind {
            Inner => ([one.outputs, other.outputs].concat(), pairs),
            Left | Right | Full => {
                ([one.outputs, other.outputs].concat(), pairs.max(if kind == Right { right.rows } else { left.rows }))
            }
            LeftSemi => (one.outputs, pairs.min(left.rows)),
            RightSemi => (other.outputs, pairs.min(right.rows)),
            LeftAnti | LeftMark => (one.outputs, left.rows),
            RightAnti | RightMark => (other.outputs, right.rows),
        };
        let (pending, supplies) = ([one.pending, other.pending].concat(), [one.supplies, other.supplies].concat());
        let twin = left.twin.joined(&right.twin, join, twin_on, conjunction(twin_filter));
        let mut relation =
            Relation { site: one.site, plan: LogicalPlan::Join(plan), outputs, pending, supplies, rows, twin };
        if matches!(kind, LeftMark | RightMark) {
            self.name_mark(&mut relation)?;
        }
        conjunction(open).map_or(Ok(relation.clone()), |open| self.filter(relation, open)).map(Some)
    }

    /// Readies a side for rows in which all of it is NULL. An expression of NULLs need not be NULL, so each is guarded.
    fn extend(&mut self, side: &mut Relation) -> Result<()> {
        for atom in side.outputs.iter().flat_map(atoms_in) {
            self.atoms[atom].scan.inspect(|scan| self.scans[*scan].is_extended = true);
            if self.atoms[atom].nulls == Nulls::Never {
                self.atoms[atom].nulls = Nulls::Shown;
            }
        }
        if side.outputs.iter().any(|output| as_atom(output).is_none()) {
            let site = self.append(side, lit(true))?;
            let is_real = atom_expr(self.atoms.add(Atom::computed(
                DataType::Boolean,
                site,
                Form::Clear,
                2.0,
                Default::default(),
            )));
            for output in side.outputs.iter_mut().filter(|output| as_atom(output).is_none()) {
                *output = when(is_real.clone(), output.clone()).end()?;
            }
        }
        Ok(())
    }

    /// Every mark join calls its last column the same.
    fn name_mark(&mut self, relation: &mut Relation) -> Result<()> {
        let (name, mut columns) =
            (self.name(), Vec::from_iter(relation.plan.schema().columns().into_iter().map(Expr::Column)));
        let mark = columns.pop().map(|mark| mark.alias(&name));
        relation.plan = project(relation.plan.clone(), columns.into_iter().chain(mark).collect())?;
        let mark = Atom::computed(DataType::Boolean, named(name), Form::Clear, 2.0, Default::default());
        relation.outputs.push(atom_expr(self.atoms.add(mark)));
        Ok(())
    }
}
