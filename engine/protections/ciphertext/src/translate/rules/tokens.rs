//! A column that is only compared with constants need not show which of its values are equal.

use datafusion::arrow::array::ArrayRef;
use datafusion::common::ScalarValue;
use datafusion::logical_expr::{Expr, lit};
use hadal_ciphertext_site::Test;
use hadal_plan::{Scheme, Sensitivity};

use crate::translate::Translator;

/// Each costs the site a pass over the column.
const MAX_TOKENS: usize = 16;

pub(super) fn equal(translator: &mut Translator, atom: usize, values: &ArrayRef) -> Option<Expr> {
    let scheme = match translator.atoms[atom].sensitivity {
        Sensitivity::High => return translator.miss(atom, Scheme::Unique),
        _ if values.data_type().is_floating() => Scheme::Order,
        _ if values.len() > MAX_TOKENS => Scheme::Deterministic,
        _ => Scheme::Token,
    };
    let way = translator.want(atom, scheme)?;
    let tokens = translator.cipher(&way)?.tokens(values).ok()?;
    let test =
        |token: [u8; 16]| Test::Equals.udf().call(vec![way.site.clone(), lit(ScalarValue::Binary(Some(token.into())))]);
    tokens.into_iter().map(test).reduce(Expr::or)
}
