//! Any condition on one column with a list of values is tried here on each of them, and becomes a set of codes.

use std::sync::Arc;

use datafusion::arrow::array::{Array, AsArray, RecordBatch, new_null_array};
use datafusion::arrow::compute::concat;
use datafusion::arrow::datatypes::Schema;
use datafusion::common::{DFSchema, ScalarValue};
use datafusion::logical_expr::execution_props::ExecutionProps;
use datafusion::logical_expr::{Case, Expr, lit};
use datafusion::physical_expr::create_physical_expr;
use hadal_plan::{Scheme, Sensitivity};

use crate::translate::Translator;
use crate::translate::atoms::atoms_in;
use crate::translate::condition::has_subquery;

const MAX_VALUES: usize = 4096;

pub(in crate::translate) fn evaluate(translator: &mut Translator, expr: &Expr) -> Option<Expr> {
    let atoms = atoms_in(expr);
    let atom =
        *atoms.first().filter(|atom| atoms.len() == 1 && translator.atoms[**atom].sensitivity == Sensitivity::Low)?;
    let (table, source) = translator.atoms[atom].stored.as_ref()?;
    let list =
        translator.tables[*table].1.list(source).filter(|list| list.len() <= MAX_VALUES && !has_subquery(expr))?;
    let way = translator.exact(atom).or_else(|| translator.miss(atom, Scheme::Deterministic))?;

    let schema = Arc::new(Schema::new([translator.atoms.field(atom)]));
    let cases = concat(&[&list, &new_null_array(list.data_type(), 1)]).ok()?;
    let physical = create_physical_expr(
        expr,
        &DFSchema::try_from(Arc::clone(&schema)).ok()?,
        &ExecutionProps::new(),
        &Default::default(),
    )
    .ok()?;
    let verdicts =
        physical.evaluate(&RecordBatch::try_new(schema, vec![cases]).ok()?).ok()?.into_array(list.len() + 1).ok()?;
    let verdicts: Vec<_> = verdicts.as_boolean_opt()?.iter().collect();
    let codes = translator.cipher(&way)?.encrypt(&list).ok()?;
    let among = |verdict: Option<bool>| {
        let places = (0..list.len()).filter(|place| verdicts[*place] == verdict);
        let mut codes: Vec<_> = places.filter_map(|place| ScalarValue::try_from_array(&codes, place).ok()).collect();
        // The order of the list would give the codes away.
        codes.sort_by(|one, other| one.partial_cmp(other).unwrap_or(std::cmp::Ordering::Equal));
        super::constants::one_of(&way.site, codes)
    };
    match (among(Some(true)), among(None), verdicts[list.len()]) {
        (Some(is_true), None, None) => Some(is_true),
        (is_true, is_null, of_null) => {
            let arms = [(Some(way.site.clone().is_null()), of_null), (is_true, Some(true)), (is_null, None)];
            let arms = arms
                .into_iter()
                .filter_map(|(when, then)| Some((when?.into(), lit(ScalarValue::Boolean(then)).into())));
            Some(Expr::Case(Case::new(None, arms.collect(), Some(lit(false).into()))))
        }
    }
}
