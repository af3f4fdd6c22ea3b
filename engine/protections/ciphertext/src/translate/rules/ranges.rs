//! Range propagation: a comparison that a column's declared range settles needs no scheme. It is still NULL for NULL.

use datafusion::logical_expr::Expr;

use crate::recipe::Source;
use crate::translate::Translator;
use crate::translate::condition::unknown;
use crate::values::order_bounds;

pub(super) fn bounds(translator: &Translator, atom: usize) -> Option<(i128, i128)> {
    match translator.atoms[atom].stored.as_ref()? {
        (table, Source::Column(column)) => order_bounds(&translator.tables[*table].1.policy.columns[*column]),
        _ => Some((i64::MIN.into(), i64::MAX.into())),
    }
}

pub(super) fn always(translator: &Translator, atom: usize, verdict: bool) -> Option<Expr> {
    let is_true = translator.has_value(atom)?.or(unknown());
    Some(if verdict { is_true } else { Expr::Not(is_true.into()) })
}
