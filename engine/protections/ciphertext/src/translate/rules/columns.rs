//! One column against another: by their ciphertexts if they have one key, or by a precomputed comparison.

use datafusion::logical_expr::{BinaryExpr, Expr, Operator, binary_expr, lit};
use hadal_ciphertext_site::Test;
use hadal_plan::{Scheme, Sensitivity};

use super::{bare, is_comparison, value_lists};
use crate::recipe::Source;
use crate::translate::atoms::{Way, as_atom, atom_expr};
use crate::translate::{Translator, Wish};

/// Two `low` atoms of one type.
pub(in crate::translate) fn pair(translator: &Translator, left: &Expr, right: &Expr) -> Option<[usize; 2]> {
    let atoms = [as_atom(bare(translator, left))?, as_atom(bare(translator, right))?];
    let [one, other] = atoms.map(|atom| &translator.atoms[atom]);
    (one.data_type == other.data_type && [one.sensitivity, other.sensitivity] == [Sensitivity::Low; 2]).then_some(atoms)
}

fn under_one_key(translator: &Translator, [left, right]: [usize; 2], scheme: Scheme) -> Option<(Expr, Expr)> {
    let edition = |way: &Way| {
        translator.recipe(way).filter(|(_, recipe)| recipe.scheme == scheme)?.1.key.as_ref().map(|key| key.edition)
    };
    let mut pairs = translator.atoms[left]
        .ways
        .iter()
        .flat_map(|one| translator.atoms[right].ways.iter().map(move |other| (one, other)));
    let (one, other) = pairs.find(|(one, other)| edition(one).is_some() && edition(one) == edition(other))?;
    Some((one.site.clone(), other.site.clone()))
}

/// Ciphertexts that are equal just where the atoms are.
pub(in crate::translate) fn equate(translator: &mut Translator, atoms: [usize; 2]) -> Option<(Expr, Expr)> {
    under_one_key(translator, atoms, Scheme::Deterministic)
        .or_else(|| under_one_key(translator, atoms, Scheme::Order))
        .or_else(|| {
            let end = |atom: usize| Some((translator.atoms[atom].stored.as_ref()?.0, translator.atoms[atom].column()?));
            translator.wish(Wish::Link([end(atoms[0])?, end(atoms[1])?]));
            None
        })
}

pub(in crate::translate) fn compare(translator: &mut Translator, expr: &Expr) -> Option<Expr> {
    let Expr::BinaryExpr(BinaryExpr { left, op, right }) = expr else { return None };
    let atoms = pair(translator, left, right).filter(|_| is_comparison(*op))?;
    let [one, other] = atoms.map(|atom| &translator.atoms[atom]);
    if let (Some(scan), Some(first), Some(second)) =
        (one.scan.filter(|_| one.scan == other.scan), one.column(), other.column())
        && first != second
        && !one.data_type.is_floating()
    {
        let sign = translator.derived(scan, Source::Comparison(first.min(second), first.max(second)), true)?;
        let op = if first < second { *op } else { op.swap()? };
        return value_lists::evaluate(translator, &binary_expr(atom_expr(sign), op, lit(0i64)));
    }
    if matches!(op, Operator::Eq | Operator::NotEq) {
        return equate(translator, atoms).map(|(left, right)| binary_expr(left, *op, right));
    }
    let is_one_column = one.stored == other.stored;
    let (left, right) = under_one_key(translator, atoms, Scheme::Order)
        .or_else(|| is_one_column.then(|| translator.miss(atoms[0], Scheme::Order))?)?;
    let greater = Test::Greater.udf().call(if matches!(op, Operator::Gt | Operator::LtEq) {
        vec![left, right]
    } else {
        vec![right, left]
    });
    Some(if matches!(op, Operator::Gt | Operator::Lt) { greater } else { Expr::Not(greater.into()) })
}
