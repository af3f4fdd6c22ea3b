//! Totals under Paillier and ElGamal, for columns whose policy asks for them. Paillier multiplies by a plain column
//! with no finer groups. ElGamal multiplies two encrypted columns, and an enclave re-encrypts the products to Paillier.

use std::sync::Arc;

use datafusion::arrow::datatypes::DataType;
use datafusion::common::{JoinType, NullEquality, ScalarValue};
use datafusion::error::Result;
use datafusion::logical_expr::{Aggregate, Expr, LogicalPlan, lit};
use hadal_ciphertext_site::{Summary, product};
use hadal_plan::{Columns, Scheme};

use super::Grouping;
use crate::recipe::{Source, Term};
use crate::translate::Relation;
use crate::translate::atoms::{Atom, Form, Way, atom_expr, named};
use crate::translate::nodes::{joined, project};
use crate::translate::scan::row_of;
use crate::translate::twin::Twin;

/// These schemes are passed over for a summary that they would make take longer than this.
const PATIENCE_SECONDS: f64 = 60.0;
/// To raise a cell to a power, to decrypt a sum, and to re-encrypt a product.
const SCALING_SECONDS: f64 = 3e-4;
const DECRYPTING_SECONDS: f64 = 0.01;
const CONVERTING_SECONDS: f64 = 0.015;

/// An encrypted factor.
#[derive(Clone, PartialEq)]
struct Factor {
    atom: usize,
    scan: usize,
    /// Its table and recipe.
    stored: (usize, usize),
    cell: Expr,
}

#[derive(Default)]
pub(super) struct PublicKeys {
    /// Each with the column that will hold it under Paillier.
    products: Vec<([Factor; 2], String)>,
    /// For each sum, how many different cells it may meet.
    sums: Vec<f64>,
}

fn places(data_type: &DataType) -> Option<i8> {
    match data_type {
        DataType::Int64 => Some(0),
        DataType::Decimal128(_, places) => Some(*places),
        _ => None,
    }
}

impl Grouping<'_, '_> {
    fn under(&self, scheme: Scheme, factors: &[usize]) -> Vec<Factor> {
        let factor = |atom: &usize| {
            let Way { site, form: Form::Strand { table, recipe, .. } } = self.translator.way(*atom, scheme)? else {
                return None;
            };
            Some(Factor { atom: *atom, scan: self.translator.atoms[*atom].scan?, stored: (table, recipe), cell: site })
        };
        factors.iter().filter_map(factor).collect()
    }

    /// A stored product needs no enclave.
    fn is_precomputed(&self, [one, other]: &[Factor; 2]) -> bool {
        let mut factors: Vec<_> =
            [one, other].iter().filter_map(|own| self.translator.atoms[own.atom].column()).collect();
        factors.sort_unstable();
        let term = Source::Term(Term { factors, ..Term::default() });
        one.scan == other.scan && self.translator.tables[one.stored.0].1.find(&term, Scheme::Ashe).is_some()
    }

    /// The total of some of these factors, whose others the site can group by. Takes its own out of them. It must be 0
    /// wherever a `present` column of the `bound` scan is NULL.
    pub(super) fn scaled_sum(
        &mut self,
        factors: &mut Vec<usize>,
        bound: Option<usize>,
        present: &[usize],
    ) -> Option<Expr> {
        self.public_keys.as_ref().filter(|_| self.splay.is_none() && !self.translator.is_wary)?;
        let pair = self.under(Scheme::ElGamal, factors).first_chunk().cloned();
        let pair =
            pair.filter(|pair| self.translator.reencryptor(&self.input.site).is_some() && !self.is_precomputed(pair));
        let own = pair
            .clone()
            .map(Vec::from)
            .or_else(|| Some(vec![self.under(Scheme::Paillier, factors).first()?.clone()]))?;

        let (atoms, mut left) = (&self.translator.atoms, factors.clone());
        let is_plain = |atom: &usize| atoms[*atom].clear().is_some() && places(&atoms[*atom].data_type).is_some();
        let plain = factors.iter().copied().find(is_plain);
        let taken: Vec<_> = own.iter().map(|factor| factor.atom).chain(plain).collect();
        taken.iter().try_for_each(|atom| left.iter().position(|other| other == atom).map(|at| _ = left.remove(at)))?;
        let is_own = |column: &usize| {
            own.iter().any(|factor| Some(factor.scan) == bound && atoms[factor.atom].column() == Some(*column))
        };
        if !present.iter().all(is_own) || left.iter().any(|atom| self.translator.exact(*atom).is_none()) {
            return None;
        }
        let places = taken.iter().try_fold(0i8, |all, atom| all.checked_add(places(&atoms[*atom].data_type)?));
        let data_type = DataType::Decimal128(38, places.filter(|places| *places <= 38)?);
        let origin: Columns = taken.iter().flat_map(|atom| atoms[*atom].origin.clone()).collect();
        let factor = plain.and_then(|atom| atoms[atom].clear().cloned()).unwrap_or(lit(1i64));
        let (table, recipe) = own[0].stored;
        let key = match pair {
            Some(_) => self.translator.product_key(),
            None => self.translator.tables[table].1.all[recipe].paillier.clone()?,
        };

        let cells = own.iter().map(|factor| self.translator.rows_of(factor.scan)).product();
        let (name, used) = (self.translator.name(), self.public_keys.as_mut()?);
        used.sums.push(cells);
        let cell = pair.map_or(own[0].cell.clone(), |pair| {
            let known = used.products.iter().find(|(other, _)| *other == pair).map(|(_, name)| name.clone());
            named(known.unwrap_or_else(|| {
                used.products.push((pair, name.clone()));
                name
            }))
        });
        *factors = left;
        let site =
            Summary::ScaledSum.udaf().call(vec![cell, factor, lit(ScalarValue::BinaryView(Some(key.modulus())))]);
        Some(self.at_site(site, |name| Atom::computed(data_type, name, Form::ScaledSum(key), 1.0, origin)))
    }

    fn pairs(&self, [one, other]: &[Factor; 2]) -> f64 {
        let others = if one.scan == other.scan { 1.0 } else { self.translator.rows_of(other.scan) };
        self.input.rows.min(self.translator.rows_of(one.scan) * others)
    }

    pub(super) fn is_too_slow(&self) -> bool {
        let Some(PublicKeys { products, sums }) = &self.public_keys else { return false };
        let groups = self.groups();
        let summing =
            |cells: &f64| (cells * groups).min(self.input.rows) * SCALING_SECONDS + groups * DECRYPTING_SECONDS;
        let converting = products.iter().map(|(pair, _)| self.pairs(pair) * CONVERTING_SECONDS);
        sums.iter().map(summing).chain(converting).sum::<f64>() > PATIENCE_SECONDS
    }

    /// The input, with a column for each product. Each pair of rows is multiplied and converted once.
    pub(super) fn with_products(&mut self) -> Result<Relation> {
        let mut input = self.input.clone();
        for (pair, name) in self.public_keys.take().unwrap_or_default().products {
            let (rows, translator) = (self.pairs(&pair), &mut *self.translator);
            let mut ids: Vec<_> = pair.iter().map(|factor| row_of(factor.scan)).collect();
            let mut cells: Vec<_> = pair.iter().map(|factor| factor.cell.clone()).collect();
            ids.dedup();
            cells.dedup();
            let distinct =
                Aggregate::try_new(Arc::new(self.input.plan.clone()), [ids.clone(), cells].concat(), vec![])?;
            let mut asked = Relation {
                plan: LogicalPlan::Aggregate(distinct),
                pending: Vec::new(),
                rows,
                twin: Twin::default(),
                ..self.input.clone()
            };

            let both = atom_expr(pair[0].atom) * atom_expr(pair[1].atom);
            asked.outputs =
                ids.iter().map(|id| translator.as_it_is(&asked, id.clone(), &both)).collect::<Result<_>>()?;
            let (form, origin) = (Form::Product(pair.each_ref().map(|own| own.stored)), translator.atoms.origin(&both));
            let site = product().call(pair.map(|factor| factor.cell).into());
            asked.outputs.push(atom_expr(translator.atoms.add(Atom::computed(
                DataType::BinaryView,
                site,
                form,
                rows,
                origin,
            ))));

            let converted = translator.supply(asked, &mut input)?;
            let mut theirs: Vec<_> = converted.schema().columns().into_iter().map(Expr::Column).collect();
            let kept = input
                .plan
                .schema()
                .columns()
                .into_iter()
                .map(Expr::Column)
                .chain(theirs.pop().map(|cell| cell.alias(name)));
            let (kept, on) = (kept.collect(), ids.into_iter().zip(theirs).collect());
            input.plan =
                project(joined(input.plan, converted, on, JoinType::Left, NullEquality::NullEqualsNothing)?, kept)?;
        }
        Ok(input)
    }
}
