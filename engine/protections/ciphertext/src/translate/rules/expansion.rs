//! Condition expansion: for columns that are never negative, `x + y > 0` is `x > 0 OR y > 0`, where neither is NULL.

use datafusion::common::ScalarValue;
use datafusion::logical_expr::{BinaryExpr, Expr, Operator, lit, when};

use super::{bare, ranges};
use crate::translate::Translator;
use crate::translate::atoms::{as_atom, atom_expr};

pub(in crate::translate) fn expand(translator: &Translator, expr: &Expr) -> Option<Expr> {
    let Expr::BinaryExpr(BinaryExpr { left, op: op @ (Operator::Gt | Operator::Eq), right }) = expr else {
        return None;
    };
    let zero = right.as_literal()?;
    let terms = terms(translator, left)
        .filter(|terms| terms.len() > 1 && ScalarValue::new_zero(&zero.data_type()).is_ok_and(|own| own == *zero))?;
    let is_positive = |atom: &usize| {
        let own = &translator.atoms[*atom].data_type;
        let is_fit = (own.is_integer() || own.is_decimal()) && ranges::bounds(translator, *atom)?.0 >= 0;
        is_fit.then_some(atom_expr(*atom).gt(lit(ScalarValue::new_zero(own).ok()?)))
    };
    let any = terms.iter().map(is_positive).collect::<Option<Vec<_>>>()?.into_iter().reduce(Expr::or)?;
    let present = terms.iter().map(|atom| atom_expr(*atom).is_not_null()).reduce(Expr::and)?;
    when(present, if *op == Operator::Gt { any } else { Expr::Not(any.into()) }).end().ok()
}

fn terms(translator: &Translator, sum: &Expr) -> Option<Vec<usize>> {
    let both = |left, right| Some([terms(translator, left)?, terms(translator, right)?].concat());
    match bare(translator, sum) {
        Expr::BinaryExpr(BinaryExpr { left, op: Operator::Plus, right }) => both(&**left, &**right),
        Expr::ScalarFunction(call) if call.name() == "hadal_add" => both(&call.args[0], &call.args[1]),
        other => Some(vec![as_atom(other)?]),
    }
}
