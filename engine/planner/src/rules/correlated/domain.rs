//! Runs a correlated plan for every distinct outer value at once, by carrying those values through it as columns.

use std::sync::Arc;

use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode};
use datafusion::common::{Column, DFSchema, JoinConstraint, JoinType, NullEquality, not_impl_err};
use datafusion::error::Result;
use datafusion::functions::expr_fn::coalesce;
use datafusion::functions_window::expr_fn::row_number;
use datafusion::logical_expr::utils::conjunction;
use datafusion::logical_expr::{
    Aggregate, Distinct, Expr, ExprFunctionExt, FetchType, Join, Limit, LogicalPlan, LogicalPlanBuilder, Operator,
    SkipType, SortExpr, Union, Window, binary_expr, lit,
};

use super::{UNPLANNABLE, keep, outer_columns};

/// `outer`, with the rows that `correlated` gives for each of its rows.
pub(super) fn attach(outer: LogicalPlan, correlated: LogicalPlan, aliases: &AliasGenerator) -> Result<LogicalPlan> {
    let mut columns = outer_columns(&correlated);
    columns.retain(|column| outer.schema().has_column(column));
    if columns.is_empty() {
        return LogicalPlanBuilder::from(outer).cross_join(correlated)?.build();
    }
    let Keyed { plan, keys } = Domain { outer: &outer, columns: &columns, aliases }.carry(&correlated)?;
    left_join(outer, &columns, plan, &keys)
}

struct Domain<'a> {
    outer: &'a LogicalPlan,
    columns: &'a [Column],
    aliases: &'a AliasGenerator,
}

/// A plan's own columns, and after them the `keys`: the outer values for which each row is given.
struct Keyed {
    plan: LogicalPlan,
    keys: Vec<Column>,
}

fn exprs(columns: &[Column]) -> impl Iterator<Item = Expr> + '_ {
    columns.iter().cloned().map(Expr::Column)
}

fn left_join(
    left: LogicalPlan,
    left_keys: &[Column],
    right: LogicalPlan,
    right_keys: &[Column],
) -> Result<LogicalPlan> {
    let on = exprs(left_keys).zip(exprs(right_keys)).collect();
    let (left, right, nulls) = (Arc::new(left), Arc::new(right), NullEquality::NullEqualsNull);
    Join::try_new(left, right, on, None, JoinType::Left, JoinConstraint::On, nulls, false).map(LogicalPlan::Join)
}

impl Domain<'_> {
    fn is_used_by(&self, plan: &LogicalPlan) -> bool {
        outer_columns(plan).iter().any(|column| self.columns.contains(column))
    }

    /// The distinct outer values, under names of their own.
    fn values(&self) -> Result<Keyed> {
        let Keyed { plan, keys } = self.select(self.outer.clone(), [], &DFSchema::empty(), exprs(self.columns))?;
        Ok(Keyed { plan: LogicalPlanBuilder::from(plan).distinct()?.build()?, keys })
    }

    /// `values` under the names in `schema`, and then `keys` under fresh ones.
    fn select(
        &self,
        input: LogicalPlan,
        values: impl IntoIterator<Item = Expr>,
        schema: &DFSchema,
        keys: impl IntoIterator<Item = Expr>,
    ) -> Result<Keyed> {
        let named = |(value, name): (Expr, Column)| value.unalias().alias_qualified(name.relation, name.name);
        let mut list: Vec<_> = values.into_iter().zip(schema.columns()).map(named).collect();
        let keys = keys.into_iter().map(|key| {
            let name = self.aliases.next("hadal_outer");
            list.push(key.alias(&name));
            Column::new_unqualified(name)
        });
        let keys = keys.collect();
        Ok(Keyed { plan: LogicalPlanBuilder::from(input).project(list)?.build()?, keys })
    }

    fn bind(&self, expr: &Expr, keys: &[Column]) -> Result<Expr> {
        let bind = |part: Expr| {
            let Expr::OuterReferenceColumn(_, column) = &part else { return Ok(Transformed::no(part)) };
            Ok(match self.columns.iter().position(|own| own == column) {
                Some(at) => Transformed::yes(Expr::Column(keys[at].clone())),
                None => Transformed::no(part),
            })
        };
        expr.clone().transform_up(bind).data()
    }

    fn bind_all(&self, list: &[Expr], keys: &[Column]) -> Result<Vec<Expr>> {
        list.iter().map(|expr| self.bind(expr, keys)).collect()
    }

    /// Expressions with their results' columns. DataFusion's own names could repeat once they are bound.
    fn named(&self, list: Vec<Expr>) -> (Vec<Expr>, Vec<Column>) {
        let names: Vec<_> = list.iter().map(|_| Column::new_unqualified(self.aliases.next("hadal_value"))).collect();
        (list.into_iter().zip(&names).map(|(expr, name)| expr.unalias().alias(&name.name)).collect(), names)
    }

    fn carry(&self, plan: &LogicalPlan) -> Result<Keyed> {
        let own = plan.schema().columns();
        let ordered = |rows, keys: &[Column]| self.select(rows, exprs(&own), plan.schema(), exprs(keys));
        match plan {
            LogicalPlan::Subquery(lateral) => self.carry(&lateral.subquery),
            LogicalPlan::SubqueryAlias(alias) => {
                let Keyed { plan: rows, keys } = self.carry(&alias.input)?;
                self.select(rows, exprs(&alias.input.schema().columns()), plan.schema(), exprs(&keys))
            }
            _ if !self.is_used_by(plan) => {
                let Keyed { plan: values, keys } = self.values()?;
                Ok(Keyed { plan: LogicalPlanBuilder::from(plan.clone()).cross_join(values)?.build()?, keys })
            }
            LogicalPlan::Projection(list) => {
                let Keyed { plan: rows, keys } = self.carry(&list.input)?;
                self.select(rows, self.bind_all(&list.expr, &keys)?, plan.schema(), exprs(&keys))
            }
            LogicalPlan::Filter(filter) => {
                let Keyed { plan: rows, keys } = self.carry(&filter.input)?;
                let plan = LogicalPlanBuilder::from(rows).filter(self.bind(&filter.predicate, &keys)?)?.build()?;
                Ok(Keyed { plan, keys })
            }
            LogicalPlan::Distinct(Distinct::All(input)) => {
                let Keyed { plan: rows, keys } = self.carry(input)?;
                Ok(Keyed { plan: LogicalPlanBuilder::from(rows).distinct()?.build()?, keys })
            }
            LogicalPlan::Unnest(unnest) => {
                let Keyed { plan: rows, keys } = self.carry(&unnest.input)?;
                let lists = unnest.exec_columns.clone();
                let rows = LogicalPlanBuilder::from(rows).unnest_columns_with_options(lists, unnest.options.clone())?;
                ordered(rows.build()?, &keys)
            }
            LogicalPlan::Sort(sort) if sort.fetch.is_none() => self.carry(&sort.input),
            LogicalPlan::Limit(limit) => self.limit(limit),
            LogicalPlan::Aggregate(aggregate) => self.aggregate(aggregate),
            LogicalPlan::Window(window) => self.window(window),
            LogicalPlan::Union(union) => self.union(union),
            LogicalPlan::Join(join) => self.join(join),
            _ => not_impl_err!("{UNPLANNABLE}"),
        }
    }

    fn limit(&self, limit: &Limit) -> Result<Keyed> {
        let (input, order) = match &*limit.input {
            // The order is below the select list.
            LogicalPlan::Projection(list) => {
                let limited = LogicalPlan::Limit(Limit { input: Arc::clone(&list.input), ..limit.clone() });
                let Keyed { plan, keys } = self.carry(&limited)?;
                return self.select(plan, self.bind_all(&list.expr, &keys)?, &list.schema, exprs(&keys));
            }
            LogicalPlan::Sort(sort) => (&sort.input, &sort.expr[..]),
            _ => (&limit.input, &[][..]),
        };
        let (SkipType::Literal(skip), FetchType::Literal(fetch)) = (limit.get_skip_type()?, limit.get_fetch_type()?)
        else {
            return not_impl_err!("{UNPLANNABLE}");
        };
        let Keyed { plan, keys } = self.carry(input)?;
        let order = order.iter().map(|key| Ok(key.with_expr(self.bind(&key.expr, &keys)?)));
        // DataFusion cannot number rows in no order at all.
        let order =
            order.chain([Ok(Expr::Column(keys[0].clone()).sort(true, true))]).collect::<Result<Vec<SortExpr>>>()?;
        let (place, name) =
            self.named(vec![row_number().partition_by(exprs(&keys).collect()).order_by(order).build()?]);
        let last = fetch.map_or(u64::MAX, |fetch| skip.saturating_add(fetch) as u64);
        let is_kept = Expr::Column(name[0].clone()).between(lit(skip as u64 + 1), lit(last));
        let columns = plan.schema().columns();
        let rows = LogicalPlanBuilder::from(plan).window(place)?.filter(is_kept)?.build()?;
        Ok(Keyed { plan: keep(rows, columns)?, keys })
    }

    fn aggregate(&self, aggregate: &Aggregate) -> Result<Keyed> {
        if aggregate.group_expr.iter().any(|group| matches!(group, Expr::GroupingSet(_))) {
            return not_impl_err!("{UNPLANNABLE}");
        }
        let Keyed { plan, keys } = self.carry(&aggregate.input)?;
        let (groups, group_names) = self.named(self.bind_all(&aggregate.group_expr, &keys)?);
        let (totals, total_names) = self.named(self.bind_all(&aggregate.aggr_expr, &keys)?);
        let grouped = Aggregate::try_new(Arc::new(plan), groups.into_iter().chain(exprs(&keys)).collect(), totals)?;
        let grouped = LogicalPlan::Aggregate(grouped);
        if !group_names.is_empty() {
            return self.select(grouped, exprs(&[group_names, total_names].concat()), &aggregate.schema, exprs(&keys));
        }
        // Without groups there is a row even where nothing matches, and its counts are zero.
        let or_zero = |(name, total): (Expr, &Expr)| match total.clone().unalias() {
            Expr::AggregateFunction(call) if ["count", "approx_distinct", "regr_count"].contains(&call.func.name()) => {
                coalesce(vec![name, lit(0i64)])
            }
            _ => name,
        };
        let every = self.values()?;
        let rows = left_join(every.plan, &every.keys, grouped, &keys)?;
        let totals = exprs(&total_names).zip(&aggregate.aggr_expr).map(or_zero);
        self.select(rows, totals, &aggregate.schema, exprs(&every.keys))
    }

    fn window(&self, window: &Window) -> Result<Keyed> {
        let Keyed { plan, keys } = self.carry(&window.input)?;
        let mut functions: Vec<_> = self.bind_all(&window.window_expr, &keys)?.into_iter().map(Expr::unalias).collect();
        for function in &mut functions {
            let Expr::WindowFunction(function) = function else { return not_impl_err!("{UNPLANNABLE}") };
            function.params.partition_by.extend(exprs(&keys));
        }
        let (functions, names) = self.named(functions);
        let rows = LogicalPlanBuilder::from(plan).window(functions)?.build()?;
        self.select(rows, exprs(&[window.input.schema().columns(), names].concat()), &window.schema, exprs(&keys))
    }

    fn union(&self, union: &Union) -> Result<Keyed> {
        let inputs = union.inputs.iter().map(|input| Ok(Arc::new(self.carry(input)?.plan)));
        let rows = LogicalPlan::Union(Union::try_new_with_loose_types(inputs.collect::<Result<_>>()?)?);
        let columns = rows.schema().columns();
        let (own, keys) = columns.split_at(union.schema.fields().len());
        self.select(rows, exprs(own), &union.schema, exprs(keys))
    }

    fn join(&self, join: &Join) -> Result<Keyed> {
        use JoinType::{Full, Inner, Left, LeftAnti, LeftSemi, Right};
        let (in_left, in_right) = match join.join_type {
            Inner => (self.is_used_by(&join.left) || !self.is_used_by(&join.right), self.is_used_by(&join.right)),
            Left | LeftSemi | LeftAnti => (true, self.is_used_by(&join.right)),
            Right | Full => (true, true),
            _ => return not_impl_err!("{UNPLANNABLE}"),
        };
        let side = |plan: &LogicalPlan, is_keyed: bool| match is_keyed {
            true => self.carry(plan),
            false => Ok(Keyed { plan: plan.clone(), keys: Vec::new() }),
        };
        let (left, right) = (side(&join.left, in_left)?, side(&join.right, in_right)?);
        let seen = if in_left { &left.keys } else { &right.keys };
        let mut conditions = self.bind_all(join.filter.as_slice(), seen)?;
        let (mut on, pairs) = (join.on.clone(), exprs(&left.keys).zip(exprs(&right.keys)));
        if join.null_equality == NullEquality::NullEqualsNull {
            on.extend(pairs);
        } else {
            conditions.extend(pairs.map(|(left, right)| binary_expr(left, Operator::IsNotDistinctFrom, right)));
        }
        let keys: Vec<_> = match join.join_type {
            Right => exprs(&right.keys).collect(),
            Full => {
                exprs(&left.keys).zip(exprs(&right.keys)).map(|(left, right)| coalesce(vec![left, right])).collect()
            }
            _ => exprs(seen).collect(),
        };
        let (left, right, filter) = (Arc::new(left.plan), Arc::new(right.plan), conjunction(conditions));
        let rows =
            Join::try_new(left, right, on, filter, join.join_type, JoinConstraint::On, join.null_equality, false)?;
        self.select(LogicalPlan::Join(rows), exprs(&join.schema.columns()), &join.schema, keys)
    }
}
