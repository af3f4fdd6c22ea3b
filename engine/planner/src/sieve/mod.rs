//! Dropping rows before the joins and summaries that would carry them only to find no match.
//!
//! DataFusion joins in the order written, and summarizes all of a subquery's groups. So where a join's keys all come from a
//! small filtered table, a *sieve*, its other side is first semi-joined with a copy of that table. The columns compared are
//! those that the query compares anyway, so a site learns nothing of any other.

mod origin;
mod sinking;

use std::borrow::Cow;
use std::sync::Arc;

use datafusion::common::JoinType;
use datafusion::common::tree_node::{Transformed, TreeNodeRecursion};
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, Join, LogicalPlan, LogicalPlanBuilder};
use hadal_runtime::StoredTable;

use self::origin::{Sieve, is_one_table, key_pairs, sieves};
use self::sinking::{sunk, sunk_semi_join};

/// Below this many rows there is nothing to gain.
const LEAST_ROWS: u64 = 10_000;
/// A sieve is read twice and may drop nothing, so it must be this many times smaller than the join's largest table.
const SMALLER_BY: u64 = 8;
/// A sieve may hold sieves, and this ends their growth.
const MOST_TABLES: usize = 3;
/// Marks the joins that are made here, which must not be sieved in turn.
const ALIAS: &str = "hadal_sieve_";

/// The plan as `encode` first takes it: sieved, or else borrowed as it is. A sieve may make a plan too deep to decode.
pub fn sieved_body<'a>(
    plan: &'a LogicalPlan,
    rows: &dyn Fn(&str) -> Option<u64>,
    encode: impl Fn(&LogicalPlan) -> Option<Vec<u8>>,
) -> Result<Option<(Cow<'a, LogicalPlan>, Vec<u8>)>> {
    let sieved = Some(sieved(plan, rows)?).filter(|sieved| sieved != plan).map(Cow::Owned);
    Ok(sieved.into_iter().chain([Cow::Borrowed(plan)]).find_map(|plan| encode(&plan).map(|body| (plan, body))))
}

/// A plan with the same rows. `rows` gives the size of a stored table.
pub fn sieved(plan: &LogicalPlan, rows: &dyn Fn(&str) -> Option<u64>) -> Result<LogicalPlan> {
    let mut sieving = Sieving { rows, made: 0 };
    let each = |node: LogicalPlan| {
        Ok(match node {
            _ if is_one_table(&node) => Transformed::new(node, false, TreeNodeRecursion::Jump),
            LogicalPlan::Join(join) => Transformed::yes(sieving.join(join)?),
            other => Transformed::no(other),
        })
    };
    Ok(plan.clone().transform_down_with_subqueries(each)?.data)
}

struct Sieving<'a> {
    rows: &'a dyn Fn(&str) -> Option<u64>,
    made: usize,
}

impl Sieving<'_> {
    fn join(&mut self, mut join: Join) -> Result<LogicalPlan> {
        let (pairs, before) = (key_pairs(&join), [Arc::clone(&join.left), Arc::clone(&join.right)]);
        let is_sieve = matches!(&*join.right, LogicalPlan::SubqueryAlias(own) if own.alias.table().starts_with(ALIAS));
        // A join of two tables is itself the soonest place to drop their rows.
        if is_sieve || join.null_aware || pairs.is_empty() || before.iter().all(|side| is_one_table(side)) {
            return Ok(LogicalPlan::Join(join));
        }
        let largest = before.each_ref().map(|side| self.sizes(side).into_iter().max().unwrap_or(0));
        let most = largest[0].max(largest[1]);
        if most < LEAST_ROWS {
            return Ok(LogicalPlan::Join(join));
        }
        if let Some(plan) = sunk_semi_join(&join)? {
            return Ok(plan);
        }
        for keys in pairs {
            for side in (0..2).filter(|side| needs_a_match(join.join_type)[*side]) {
                let offered = sieves(&before[1 - side], keys[1 - side]).into_iter();
                let weighed = offered.filter_map(|sieve| Some((self.weight(&sieve)?, sieve)));
                let Some((rows, sieve)) = weighed.min_by_key(|(rows, _)| *rows) else { continue };
                let target = if side == 0 { &mut join.left } else { &mut join.right };
                let is_small = rows.saturating_mul(SMALLER_BY) <= most && rows < largest[side];
                if is_small && !sieves(target, keys[side]).contains(&sieve) {
                    *target = Arc::new(sunk(target, keys[side], &mut |plan, at| self.through(plan, at, &sieve))?);
                }
            }
        }
        Ok(LogicalPlan::Join(join))
    }

    fn sizes(&self, plan: &LogicalPlan) -> Vec<u64> {
        match plan {
            LogicalPlan::TableScan(scan) => {
                vec![StoredTable::read_by(scan).and_then(|table| (self.rows)(&table.name)).unwrap_or(0)]
            }
            _ => plan.inputs().into_iter().flat_map(|input| self.sizes(input)).collect(),
        }
    }

    fn weight(&self, sieve: &Sieve) -> Option<u64> {
        let sizes = self.sizes(sieve.plan);
        (sizes.len() <= MOST_TABLES && !sizes.contains(&0)).then(|| sizes.into_iter().fold(0, u64::saturating_add))
    }

    /// The rows of `plan` whose column `at` is among the sieve's keys.
    fn through(&mut self, plan: &LogicalPlan, at: usize, sieve: &Sieve) -> Result<LogicalPlan> {
        let column = |plan: &LogicalPlan, at| Expr::Column(plan.schema().qualified_field(at).into());
        self.made += 1;
        let keys = LogicalPlanBuilder::from(sieve.plan.clone())
            .project([column(sieve.plan, sieve.key).alias("hadal:key")])?
            .alias(format!("{ALIAS}{}", self.made))?
            .build()?;
        let on = (vec![column(plan, at)], vec![column(&keys, 0)]);
        LogicalPlanBuilder::from(plan.clone()).join_with_expr_keys(keys, JoinType::LeftSemi, on, None)?.build()
    }
}

/// For each side, whether a row that matches nothing has no effect.
fn needs_a_match(kind: JoinType) -> [bool; 2] {
    match kind {
        JoinType::Inner | JoinType::LeftSemi | JoinType::RightSemi => [true, true],
        JoinType::Left | JoinType::LeftAnti | JoinType::LeftMark => [false, true],
        JoinType::Right | JoinType::RightAnti | JoinType::RightMark => [true, false],
        JoinType::Full => [false, false],
    }
}
