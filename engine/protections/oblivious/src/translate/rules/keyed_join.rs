//! Equalities as a join's key, by which both sides are sorted. Any other condition is Secrecy's theta-join.

use hadal_circuit::{Expr, Function};
use hadal_oblivious_site::Join;
use hadal_plan::Rule;

use crate::translate::draft::Draft;

impl Draft<'_> {
    pub(in crate::translate) fn keyed(&self, join: Join) -> Join {
        if self.uses(Rule::KeyedJoin) || join.on.is_empty() {
            return join;
        }
        let equality = if join.nulls_are_equal { Function::Same } else { Function::In };
        let equalities = join.on.iter().map(|(own, other)| equality.clone().of([*own, *other].map(Expr::Column)));
        let filter = Some(Function::And.of(equalities.chain(join.filter)));
        Join { on: Vec::new(), filter, ..join }
    }
}
