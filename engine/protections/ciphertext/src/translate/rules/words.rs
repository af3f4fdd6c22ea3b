//! Word search: the site finds the rows that may match a pattern, and the pattern itself is then tried here.

use datafusion::common::ScalarValue;
use datafusion::logical_expr::{Expr, Like, lit};
use hadal_ciphertext_site::Test;
use hadal_plan::Scheme;

use crate::translate::Translator;
use crate::translate::atoms::as_atom;

pub(in crate::translate) fn narrow(translator: &mut Translator, expr: &Expr) -> Option<Expr> {
    let Expr::Like(Like { negated: false, expr, pattern, escape_char: None, case_insensitive: false }) = expr else {
        return None;
    };
    let (atom, pattern) = (as_atom(expr)?, pattern.as_literal()?.try_as_str()??);
    let way = translator.want(atom, Scheme::Search)?;
    let needles = translator.cipher(&way)?.needles(pattern).ok().filter(|needles| !needles.is_empty())?;
    Some(Test::MayContain.udf().call(vec![way.site, lit(ScalarValue::Binary(Some(needles.concat())))]))
}
