//! Inner joins whose order is still open. Whatever concerns one of their inputs alone is done on that input, where there
//! are fewer rows and one bit can stand for a wide value.

use hadal_circuit::{Expr, Function, Id, Literal};
use hadal_oblivious_site::Action;

use super::draft::Draft;

#[derive(Clone)]
pub(super) struct Region {
    pub(super) leaves: Vec<usize>,
    pub(super) equalities: Vec<(Id, Id)>,
    /// Each on several leaves. None can fail.
    pub(super) conditions: Vec<Expr>,
    /// What is wanted of it, in the order of the logical plan's schema.
    pub(super) columns: Vec<Id>,
}

impl Region {
    pub(super) fn of(step: usize, columns: Vec<Id>) -> Self {
        Self { leaves: vec![step], equalities: Vec::new(), conditions: Vec::new(), columns }
    }
}

/// What may fail must not move to where it would meet rows that a join drops.
pub(super) fn may_fail(expr: &Expr) -> bool {
    let Expr::Call(function, arguments) = expr else { return false };
    let is_risky = match (function, arguments.last()) {
        (Function::Divide | Function::Remainder, Some(Expr::Literal(divisor))) => *divisor == Literal::Number(0.into()),
        _ => matches!(function, Function::Divide | Function::Remainder | Function::Require(_) | Function::Within(..)),
    };
    is_risky || arguments.iter().any(may_fail)
}

pub(super) fn conjuncts(condition: Expr) -> Vec<Expr> {
    if let Expr::Call(Function::And, parts) = condition { parts } else { vec![condition] }
}

impl Draft<'_> {
    pub(super) fn leaf_with(&self, region: &Region, columns: impl IntoIterator<Item = Id> + Clone) -> Option<usize> {
        region.leaves.iter().position(|leaf| columns.clone().into_iter().all(|id| self.bounds[*leaf].has(id)))
    }

    fn sunk(&mut self, region: &mut Region, expr: Expr) -> Option<Expr> {
        match (self.leaf_with(region, expr.columns()).filter(|_| !may_fail(&expr)), expr) {
            (Some(leaf), expr @ Expr::Call(..)) if !expr.columns().is_empty() => {
                self.compute(&mut region.leaves[leaf], expr).map(Expr::Column)
            }
            (_, Expr::Call(function, arguments)) => {
                Some(function.of(arguments.into_iter().map(|own| self.sunk(region, own)).collect::<Option<Vec<_>>>()?))
            }
            (_, expr) => Some(expr),
        }
    }

    /// A column for each expression. The region keeps its own `columns` too.
    pub(super) fn named(&mut self, region: &mut Region, exprs: Vec<Expr>) -> Option<Vec<Id>> {
        let exprs = exprs.into_iter().map(|expr| self.sunk(region, expr)).collect::<Option<Vec<_>>>()?;
        if region.leaves.len() > 1 && exprs.iter().any(|expr| matches!(expr, Expr::Call(..))) {
            self.close_with(region, exprs.iter().flat_map(Expr::columns))?;
        }
        exprs.into_iter().map(|expr| self.compute(&mut region.leaves[0], expr)).collect()
    }

    pub(super) fn restrict(&mut self, region: &mut Region, condition: Expr) -> Option<()> {
        let (mut own, mut risky) = (vec![Vec::new(); region.leaves.len()], Vec::new());
        for part in conjuncts(condition) {
            match self.leaf_with(region, part.columns()) {
                _ if may_fail(&part) => risky.push(part),
                Some(leaf) => own[leaf].push(part),
                None => {
                    let part = self.sunk(region, part)?;
                    if let Expr::Call(Function::In, sides) = &part
                        && let [Expr::Column(one), Expr::Column(other)] = sides[..]
                    {
                        region.equalities.push((one, other));
                    } else {
                        region.conditions.push(part);
                    }
                }
            }
        }
        for (leaf, parts) in region.leaves.iter_mut().zip(own).filter(|(_, parts)| !parts.is_empty()) {
            *leaf = self.add(vec![*leaf], Action::Filter(Function::And.of(parts)))?;
        }
        if !risky.is_empty() {
            let step = self.close_with(region, risky.iter().flat_map(Expr::columns))?;
            region.leaves[0] = self.add(vec![step], Action::Filter(Function::And.of(risky)))?;
        }
        Some(())
    }

    /// Settles the order, after which the region has this one leaf.
    pub(super) fn close(&mut self, region: &mut Region) -> Option<usize> {
        self.close_with(region, [])
    }

    pub(super) fn close_with(&mut self, region: &mut Region, more: impl IntoIterator<Item = Id>) -> Option<usize> {
        let step = self.ordered(region, &Vec::from_iter(region.columns.iter().copied().chain(more)))?;
        *region = Region::of(step, std::mem::take(&mut region.columns));
        Some(step)
    }
}
