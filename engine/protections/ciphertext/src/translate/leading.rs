//! A limit, with or without a sort: the site sends just the rows that could be among the first.

use datafusion::error::Result;
use datafusion::logical_expr::{FetchType, Limit, LogicalPlan, LogicalPlanBuilder, SkipType, Sort, SortExpr, lit};
use hadal_ciphertext_site::Test;
use hadal_plan::Scheme;
use hadal_runtime::BATCH_ROWS;

use super::atoms::{as_atom, substitute};
use super::condition::Risk;
use super::nodes::restrict;
use super::{Relation, Translator};

pub(super) fn keep_first(limit: &Limit, relation: &mut Relation) -> Result<()> {
    if let (SkipType::Literal(skip), FetchType::Literal(Some(fetch))) =
        (limit.get_skip_type()?, limit.get_fetch_type()?)
        && relation.pending.is_empty()
    {
        let rows = skip.saturating_add(fetch).min(i64::MAX as usize);
        relation.plan = LogicalPlanBuilder::from(relation.plan.clone()).limit(0, Some(rows))?.build()?;
        relation.rows = relation.rows.min(rows as f64);
        relation.twin = relation.twin.limited(rows);
    }
    Ok(())
}

impl Translator<'_> {
    pub(super) fn keep_leading(&mut self, sort: &Sort, relation: &mut Relation) -> Result<()> {
        let Some(fetch) = sort.fetch.filter(|_| relation.pending.is_empty()) else { return Ok(()) };
        let key = |key: &SortExpr| Ok(key.with_expr(substitute(&key.expr, sort.input.schema(), &relation.outputs)?));
        let keys = sort.expr.iter().map(key).collect::<Result<Vec<_>>>()?;
        let clear = keys.iter().map(|key| Some(key.with_expr(self.clear(&key.expr, Risk::Taken)?)));
        if let Some(expr) = clear.collect::<Option<_>>() {
            relation.twin = relation.twin.limited(fetch);
            let input = relation.plan.clone().into();
            (relation.plan, relation.rows) =
                (LogicalPlan::Sort(Sort { expr, input, fetch: Some(fetch) }), relation.rows.min(fetch as f64));
        } else if let Some(first) = keys.first()
            && let Some(way) = as_atom(&first.expr).and_then(|atom| self.want(atom, Scheme::Order))
        {
            let leads =
                Test::Leading.udf().call(vec![way.site, lit(fetch as u64), lit(!first.asc), lit(first.nulls_first)]);
            relation.plan = restrict(relation.plan.clone(), [leads])?;
            let most = fetch as f64 * (relation.rows / BATCH_ROWS as f64).ceil();
            (relation.rows, relation.twin) = (relation.rows.min(most), relation.twin.limited(most as usize));
        }
        Ok(())
    }
}
