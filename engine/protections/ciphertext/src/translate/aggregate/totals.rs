//! The sum and the count of a polynomial over one of the site's groups. Each monomial is a stored term times factors
//! that the group has one value of. That is how a ciphertext is multiplied by a plain column: once for each value.

use std::collections::BTreeSet;

use datafusion::arrow::datatypes::DataType;
use datafusion::functions_aggregate::expr_fn::{count, sum};
use datafusion::logical_expr::{Case, Expr, cast, lit, when};
use hadal_plan::{ColumnRef, Scheme, Sensitivity};
use hadal_runtime::Conversion;

use super::{Grouping, Summed};
use crate::recipe::{Source, Term};
use crate::translate::Wish;
use crate::translate::atoms::{Atom, Form, Nulls, atom_expr};
use crate::translate::condition::Risk;
use crate::translate::rules::polynomials::{Branch, Monomial, Polynomial};
use crate::values::scale;

const MAX_FACTORS: usize = 4;

/// How a branch's rows are told from the others of a group.
struct Rows {
    /// The scan whose terms must be used, because only they know which rows count.
    scan: Option<usize>,
    /// That scan's columns that must not be NULL.
    present: Vec<usize>,
    when: Vec<Expr>,
    count: Expr,
}

impl Grouping<'_, '_> {
    pub(super) fn count(&mut self, polynomial: &Polynomial) -> Option<Expr> {
        let arms: Vec<_> =
            polynomial.iter().map(|branch| self.rows(branch, &[]).map(|rows| (rows.when, rows.count))).collect();
        Some(choice(arms.into_iter().collect::<Option<_>>()?, lit(0i64)))
    }

    /// NULL where no row has a value. It is exact unless a float takes part.
    pub(super) fn sum(&mut self, polynomial: &Polynomial) -> Option<Expr> {
        // After an overflow, only a column's own sum is safe from another.
        let is_column = |monomial: &Monomial| monomial.coefficients.is_empty() && monomial.factors.len() == 1;
        if self.translator.is_wary && !polynomial.iter().flat_map(|branch| &branch.monomials).all(is_column) {
            return None;
        }
        let mut arm = |branch: &Branch| {
            let rows = self.rows(branch, &branch.monomials);
            // Even with no count, the terms are asked for.
            let (scan, present) =
                rows.as_ref().map_or_else(|| self.hidden(branch), |rows| Some((rows.scan, rows.present.clone())))?;
            let count = rows.as_ref().map_or(lit(0i64), |rows| rows.count.clone());
            let products: Vec<_> =
                branch.monomials.iter().map(|monomial| self.monomial(monomial, scan, &present, &count)).collect();
            Some(([rows?.when, vec![count.gt(lit(0i64))]].concat(), products.into_iter().collect::<Option<Vec<_>>>()?))
        };
        let arms: Vec<_> = polynomial.iter().map(&mut arm).collect();
        let arms = arms.into_iter().collect::<Option<Vec<_>>>().filter(|arms| !arms.is_empty())?;

        let scale = |factor: &Expr| match self.translator.atoms.type_of(factor)? {
            DataType::Decimal128(_, scale) => Some(Some(scale)),
            DataType::Float64 => Some(None),
            other => other.is_integer().then_some(Some(0)),
        };
        let products = arms.iter().flat_map(|(_, products)| products);
        let scales = products
            .map(|factors| factors.iter().map(scale).collect::<Option<Vec<_>>>())
            .collect::<Option<Vec<_>>>()?;
        let most = scales
            .iter()
            .map(|own| own.iter().map(|scale| scale.map(i32::from)).sum::<Option<i32>>())
            .try_fold(0, |most, own| Some(most.max(own?)));
        let as_number =
            |scale: Option<i8>| most.and(scale).map_or(DataType::Float64, |scale| DataType::Decimal128(38, scale));
        let to = as_number(Some(i8::try_from(most.unwrap_or(0)).ok().filter(|scale| *scale <= 28)?));
        let value = |products: Vec<Vec<Expr>>| {
            let product = |factors: Vec<Expr>| {
                factors
                    .into_iter()
                    .map(|factor| cast(factor.clone(), as_number(scale(&factor).flatten())))
                    .reduce(|one, other| one * other)
            };
            products
                .into_iter()
                .filter_map(product)
                .map(|product| cast(product, to.clone()))
                .reduce(|one, other| one + other)
        };
        let arms = arms
            .into_iter()
            .map(|(when, products)| Some((when, cast(value(products)?, to.clone()))))
            .collect::<Option<_>>()?;
        Some(choice(arms, lit(datafusion::common::ScalarValue::try_from(&to).ok()?)))
    }

    /// The scan that the branch is bound to, by a splay or by NULLs that the site cannot see, and its guarded columns.
    fn hidden(&self, branch: &Branch) -> Option<(Option<usize>, Vec<usize>)> {
        let atoms = branch.guards.iter().map(|atom| &self.translator.atoms[*atom]);
        let scans = atoms.clone().filter(|atom| atom.nulls == Nulls::Hidden).map(|atom| atom.scan);
        let scans: BTreeSet<_> =
            scans.chain(self.splay.as_ref().map(|(scan, _)| Some(*scan))).collect::<Option<_>>()?;
        let scan = scans.first().copied();
        let is_open = |column: &usize| {
            scan.is_some_and(|scan| {
                !self.translator.tables[self.translator.scans[scan].table].0.policy.is_required(*column)
            })
        };
        let present: BTreeSet<_> =
            atoms.filter(|atom| atom.scan == scan).filter_map(Atom::column).filter(is_open).collect();
        (scans.len() <= 1).then(|| (scan, present.into_iter().collect()))
    }

    fn rows(&mut self, branch: &Branch, monomials: &[Monomial]) -> Option<Rows> {
        let (scan, present) = self.hidden(branch)?;
        let condition = |(condition, is_true): &(Expr, bool)| {
            self.key(condition, Risk::Avoided, true).map(if *is_true { Expr::is_true } else { Expr::is_not_true })
        };
        let (mut conditions, mut counted): (Vec<_>, _) = (branch.when.iter().map(condition).collect(), Vec::new());
        for guard in &branch.guards {
            let atom = &self.translator.atoms[*guard];
            if atom.nulls == Nulls::Never || (scan.is_some() && atom.scan == scan && atom.column().is_some()) {
                continue;
            }
            // A term is 0 where one of its own factors is NULL, and knows of no other column's NULLs.
            match scan.is_none() && monomials.iter().all(|monomial| monomial.factors.contains(guard)) {
                true => counted.push(self.translator.present(*guard)?),
                false => conditions.push(self.key(&atom_expr(*guard).is_not_null(), Risk::Avoided, false)),
            }
        }
        let count = match (scan, &counted[..]) {
            (Some(scan), _) => self.count_term(scan, present.clone())?,
            (None, [Expr::IsNotNull(site)]) => self.in_the_clear(count(*site.clone()), DataType::Int64, &lit(1)),
            (None, _) => {
                let one = counted
                    .into_iter()
                    .reduce(Expr::and)
                    .map_or(Some(lit(1i64)), |all| when(all, lit(1i64)).end().ok())?;
                self.in_the_clear(count(one), DataType::Int64, &lit(1))
            }
        };
        Some(Rows { scan, present, when: conditions.into_iter().collect::<Option<_>>()?, count })
    }

    /// The factors whose product is the monomial's sum.
    fn monomial(
        &mut self,
        monomial: &Monomial,
        bound: Option<usize>,
        present: &[usize],
        count: &Expr,
    ) -> Option<Vec<Expr>> {
        let (atoms, mut keyed) = (&self.translator.atoms, monomial.factors.clone());
        let encrypted = keyed
            .iter()
            .filter(|atom| atoms[**atom].sensitivity != Sensitivity::None)
            .filter_map(|atom| atoms[*atom].scan);
        let scan = bound
            .or(encrypted
                .max_by(|one, other| self.translator.rows_of(*one).total_cmp(&self.translator.rows_of(*other))));
        let scaled = self.scaled_sum(&mut keyed, bound, present);
        let total = match scaled.or_else(|| self.largest_term(scan?, &mut keyed, present)) {
            Some(total) => total,
            None if bound.is_some()
                && keyed.iter().any(|atom| self.translator.atoms[*atom].sensitivity == Sensitivity::High) =>
            {
                return None;
            }
            None => {
                match keyed.iter().position(|atom| bound.is_none() && self.translator.atoms[*atom].clear().is_some()) {
                    Some(at) => self.plain_sum(keyed.swap_remove(at))?,
                    None => count.clone(),
                }
            }
        };
        let others = keyed.into_iter().map(atom_expr).chain(monomial.coefficients.iter().cloned());
        others.map(|factor| self.key(&factor, Risk::Avoided, false)).chain([Some(total)]).collect()
    }

    fn plain_sum(&mut self, atom: usize) -> Option<Expr> {
        let total = sum(Conversion::Term.udf().call(vec![atom_expr(atom)]));
        let (site, data_type) = (self.translator.clear(&total, Risk::Taken)?, self.translator.atoms.type_of(&total)?);
        Some(self.in_the_clear(site, data_type, &total))
    }

    /// The stored term with the most of these factors, whose others the site can group by. Takes its own out of them.
    fn largest_term(&mut self, scan: usize, factors: &mut Vec<usize>, present: &[usize]) -> Option<Expr> {
        let recipes = std::sync::Arc::clone(&self.translator.tables[self.translator.scans[scan].table].1);
        let column = |atom: &usize| {
            self.translator.atoms[*atom].column().filter(|_| self.translator.atoms[*atom].scan == Some(scan))
        };
        let summable = factors
            .iter()
            .enumerate()
            .filter_map(|(at, atom)| Some((at, column(atom)?, scale(&recipes.policy.columns[column(atom)?])?)));
        let own: Vec<_> = summable.take(MAX_FACTORS).collect();
        let mut subsets: Vec<_> = (1..1usize << own.len()).collect();
        subsets.sort_by_key(|subset| std::cmp::Reverse(subset.count_ones()));
        let mut is_wanted = true;
        for subset in subsets {
            let (chosen, left): (Vec<_>, Vec<_>) = (0..own.len()).partition(|at| subset >> at & 1 == 1);
            let mut columns: Vec<_> = chosen.iter().map(|at| own[*at].1).collect();
            columns.sort_unstable();
            let term = self.term(columns, present.to_vec());
            if recipes.limbs(&Source::Term(term.clone())).is_none()
                || left.iter().any(|at| self.translator.exact(factors[own[*at].0]).is_none())
            {
                continue;
            }
            let Some(recipe) = self.find(scan, term, std::mem::take(&mut is_wanted)) else { continue };
            let places = i8::try_from(chosen.iter().map(|at| u32::from(own[*at].2)).sum::<u32>())
                .ok()
                .filter(|places| *places <= 38)?;
            chosen.iter().rev().for_each(|at| _ = factors.remove(own[*at].0));
            return Some(self.total(scan, recipe, DataType::Decimal128(38, places)));
        }
        None
    }

    fn term(&self, factors: Vec<usize>, mut present: Vec<usize>) -> Term {
        present.retain(|column| !factors.contains(column));
        Term { factors, present, splay: self.splay.as_ref().map(|(_, columns)| columns.clone()).unwrap_or_default() }
    }

    fn find(&mut self, scan: usize, term: Term, is_wanted: bool) -> Option<usize> {
        let (table, scheme) =
            (self.translator.scans[scan].table, if term.splay.is_empty() { Scheme::Ashe } else { Scheme::Splashe });
        let source = Source::Term(term);
        let found = self.translator.tables[table].1.find(&source, scheme);
        // Until the splays are known, a term would be asked for in the wrong form.
        let is_settled =
            if self.splay.is_some() { !source.splay().contains(&usize::MAX) } else { self.slots.is_empty() };
        if found.is_none() && is_wanted && is_settled && (!self.is_whole || self.input.pending.is_empty()) {
            self.translator.wish(Wish::Strand { table, source, scheme });
        }
        found
    }

    pub(super) fn count_term(&mut self, scan: usize, present: Vec<usize>) -> Option<Expr> {
        let recipe = self.find(scan, self.term(Vec::new(), present), true)?;
        Some(self.total(scan, recipe, DataType::Int64))
    }

    pub(super) fn total(&mut self, scan: usize, recipe: usize, data_type: DataType) -> Expr {
        let at = self.summed.iter().position(|summed| summed.scan == scan).unwrap_or_else(|| {
            self.summed.push(Summed { scan, terms: Vec::new() });
            self.summed.len() - 1
        });
        if let Some((_, atom)) = self.summed[at].terms.iter().find(|(known, _)| *known == recipe) {
            return atom_expr(*atom);
        }
        let (facts, recipes) = &self.translator.tables[self.translator.scans[scan].table];
        let origin = recipes.all[recipe]
            .source
            .columns()
            .into_iter()
            .map(|position| ColumnRef { table: facts.name.clone(), position });
        let atom = Atom::computed(data_type, lit(0), Form::Clear, self.input.rows, origin.collect());
        // Its way comes when the totals are bundled.
        let atom = self.translator.atoms.add(Atom {
            ways: Vec::new(),
            sensitivity: Sensitivity::High,
            nulls: Nulls::Hidden,
            ..atom
        });
        self.summed[at].terms.push((recipe, atom));
        atom_expr(atom)
    }
}

/// The value of the first arm whose conditions all hold.
fn choice(arms: Vec<(Vec<Expr>, Expr)>, otherwise: Expr) -> Expr {
    let (mut guarded, mut otherwise) = (Vec::new(), otherwise);
    for (conditions, value) in arms {
        // Nested, so that a condition that may fail is tried only where those before it hold.
        let all = conditions.into_iter().rev().reduce(|inner, outer| {
            Expr::Case(Case::new(None, vec![(outer.into(), inner.into())], Some(lit(false).into())))
        });
        match all {
            Some(all) => guarded.push((all.into(), value.into())),
            None => otherwise = value,
        }
    }
    if guarded.is_empty() { otherwise } else { Expr::Case(Case::new(None, guarded, Some(otherwise.into()))) }
}
