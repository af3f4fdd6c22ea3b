//! Where a column's values come from.

use datafusion::common::tree_node::TreeNode;
use datafusion::common::{JoinType, NullEquality};
use datafusion::logical_expr::{Expr, Join, LogicalPlan};

/// Some of one table's rows, and a column of them.
#[derive(PartialEq)]
pub(super) struct Sieve<'a> {
    pub(super) plan: &'a LogicalPlan,
    pub(super) key: usize,
}

/// Each has every value of `plan`'s column `at`, but for NULL.
pub(super) fn sieves(plan: &LogicalPlan, at: usize) -> Vec<Sieve<'_>> {
    let mut found = Vec::from_iter((is_one_table(plan) && is_filtered(plan)).then_some(Sieve { plan, key: at }));
    let Some((input, below)) = origin(plan, at) else { return found };
    found.extend(sieves(plan.inputs()[input], below));
    if let LogicalPlan::Join(join) = plan
        && matches!(join.join_type, JoinType::Inner | JoinType::LeftSemi | JoinType::RightSemi)
    {
        for keys in key_pairs(join).into_iter().filter(|keys| keys[input] == below) {
            found.extend(sieves(plan.inputs()[1 - input], keys[1 - input]));
        }
    }
    found
}

/// The input and the column that `plan`'s column `at` copies, where the input's rows with one value in it bear only on the
/// output's rows with that value.
pub(super) fn origin(plan: &LogicalPlan, at: usize) -> Option<(usize, usize)> {
    match plan {
        LogicalPlan::Filter(_) | LogicalPlan::SubqueryAlias(_) => Some((0, at)),
        LogicalPlan::Projection(own) => Some((0, position(&own.expr[at], &own.input)?)),
        LogicalPlan::Aggregate(own) if !matches!(own.group_expr.first(), Some(Expr::GroupingSet(_))) => {
            Some((0, position(own.group_expr.get(at)?, &own.input)?))
        }
        LogicalPlan::Join(own) => {
            let [left, right] = [&own.left, &own.right].map(|side| side.schema().fields().len());
            match own.join_type {
                JoinType::Inner | JoinType::Right if at >= left => Some((1, at - left)),
                JoinType::Inner | JoinType::Left | JoinType::LeftSemi | JoinType::LeftAnti | JoinType::LeftMark => {
                    (at < left).then_some((0, at))
                }
                JoinType::RightSemi | JoinType::RightAnti | JoinType::RightMark => (at < right).then_some((1, at)),
                JoinType::Right | JoinType::Full => None,
            }
        }
        _ => None,
    }
}

fn position(expr: &Expr, input: &LogicalPlan) -> Option<usize> {
    match expr {
        Expr::Alias(alias) => position(&alias.expr, input),
        Expr::Column(column) => input.schema().maybe_index_of_column(column),
        _ => None,
    }
}

/// The columns of its two sides that a join holds equal. Floats are left out, since equal ones may differ in their bits.
pub(super) fn key_pairs(join: &Join) -> Vec<[usize; 2]> {
    let pair = |(left, right): &(Expr, Expr)| {
        let (left, right) = (position(left, &join.left)?, position(right, &join.right)?);
        let kind = join.left.schema().field(left).data_type();
        let is_plain = !kind.is_floating() && !kind.is_nested() && kind == join.right.schema().field(right).data_type();
        (is_plain && join.null_equality == NullEquality::NullEqualsNothing).then_some([left, right])
    };
    join.on.iter().filter_map(pair).collect()
}

/// Whether it only picks rows of one table, and picks the same ones each time.
pub(super) fn is_one_table(plan: &LogicalPlan) -> bool {
    let is_unsteady = |expr: &Expr| {
        let is_subquery = |part: &Expr| {
            Ok(matches!(part, Expr::ScalarSubquery(_) | Expr::Exists(_) | Expr::InSubquery(_) | Expr::SetComparison(_)))
        };
        expr.is_volatile() || expr.exists(is_subquery).unwrap_or(true)
    };
    let picks_rows = match plan {
        LogicalPlan::TableScan(scan) => scan.fetch.is_none(),
        LogicalPlan::Filter(_) | LogicalPlan::Projection(_) | LogicalPlan::SubqueryAlias(_) => true,
        LogicalPlan::Join(join) => join.join_type == JoinType::LeftSemi && !join.on.is_empty(),
        _ => false,
    };
    picks_rows && plan.inputs().into_iter().all(is_one_table) && !plan.expressions().iter().any(is_unsteady)
}

pub(super) fn is_filtered(plan: &LogicalPlan) -> bool {
    matches!(plan, LogicalPlan::Filter(_)) || plan.inputs().into_iter().any(is_filtered)
}
