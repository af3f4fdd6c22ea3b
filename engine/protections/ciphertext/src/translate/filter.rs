use datafusion::error::Result;
use datafusion::logical_expr::Expr;
use datafusion::logical_expr::utils::split_conjunction_owned;

use super::condition::Risk;
use super::nodes::restrict;
use super::{Relation, Translator};

impl Translator<'_> {
    /// The site drops what rows it can. Whatever it cannot decide is settled by a round trip, or left pending.
    pub(super) fn filter(&mut self, mut relation: Relation, predicate: Expr) -> Result<Relation> {
        if let Some(whole) = self.condition(&predicate, Risk::of(&relation)) {
            (relation.rows, relation.plan) =
                (relation.rows * self.share(&predicate), restrict(relation.plan, [whole])?);
            relation.twin = relation.twin.filtered(&predicate);
            return Ok(relation);
        }
        let (mut decided, mut open) = (Vec::new(), Vec::new());
        for conjunct in split_conjunction_owned(predicate) {
            match self.condition(&conjunct, Risk::Avoided) {
                Some(exact) => {
                    relation.rows *= self.share(&conjunct);
                    relation.twin = relation.twin.filtered(&conjunct);
                    decided.push(exact);
                }
                None => open.push(conjunct),
            }
        }
        relation.plan = restrict(relation.plan, decided)?;
        let before = relation.clone();
        for conjunct in open {
            if self.settle(&mut relation, &before, &conjunct)? {
                continue;
            }
            if let Some((necessary, tested)) = self.necessary(&conjunct) {
                relation.twin = relation.twin.filtered(&tested);
                (relation.rows, relation.plan) =
                    (relation.rows * self.share(&conjunct).sqrt(), restrict(relation.plan, [necessary])?);
            }
            relation.pending.push(conjunct);
        }
        Ok(relation)
    }
}
