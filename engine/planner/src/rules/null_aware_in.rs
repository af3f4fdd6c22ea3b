//! `x IN (subquery)` is NULL where nothing matches but `x` or one of the rows is NULL. DataFusion knows that only for an
//! uncorrelated `NOT IN` that stands alone in a filter, and there it cannot spill. So it is spelled out with `EXISTS`.

use std::sync::Arc;

use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode};
use datafusion::common::{DFSchema, ScalarValue};
use datafusion::error::Result;
use datafusion::functions_aggregate::expr_fn::count;
use datafusion::logical_expr::expr::{Exists, InSubquery};
use datafusion::logical_expr::expr_rewriter::NamePreserver;
use datafusion::logical_expr::utils::merge_schema;
use datafusion::logical_expr::{BinaryExpr, Expr, LogicalPlan, LogicalPlanBuilder, Operator, Subquery, col, lit, when};

pub(super) fn rewrite(plan: LogicalPlan, aliases: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    let rewriter = Rewriter { outer: merge_schema(&plan.inputs()), aliases };
    let (is_filter, names) = (matches!(plan, LogicalPlan::Filter(_)), NamePreserver::new(&plan));
    plan.map_expressions(|expr| {
        let name = names.save(&expr);
        let rewritten = if is_filter { rewriter.condition(expr) } else { rewriter.value(expr) }?;
        Ok(Transformed::yes(name.restore(rewritten)))
    })
}

struct Rewriter<'a> {
    outer: DFSchema,
    aliases: &'a AliasGenerator,
}

impl Rewriter<'_> {
    /// In a condition NULL acts as false.
    fn condition(&self, expr: Expr) -> Result<Expr> {
        match expr {
            Expr::BinaryExpr(BinaryExpr { left, op: op @ (Operator::And | Operator::Or), right }) => {
                let side = |side: Box<Expr>| self.condition(*side).map(Box::new);
                Ok(Expr::BinaryExpr(BinaryExpr::new(side(left)?, op, side(right)?)))
            }
            Expr::InSubquery(ref within) if !within.negated => Ok(expr),
            Expr::InSubquery(within) => {
                let (matches, unknown) = self.cases(&within)?;
                Ok(Expr::Exists(Exists::new(matches, true)).and(!unknown))
            }
            other => self.value(other),
        }
    }

    fn value(&self, expr: Expr) -> Result<Expr> {
        let spell_out = |part| {
            let Expr::InSubquery(within) = part else { return Ok(Transformed::no(part)) };
            let (matches, unknown) = self.cases(&within)?;
            let mut verdict = when(Expr::Exists(Exists::new(matches, false)), lit(!within.negated));
            verdict.when(unknown, lit(ScalarValue::Boolean(None))).otherwise(lit(within.negated)).map(Transformed::yes)
        };
        expr.transform_up(spell_out).data()
    }

    /// The subquery's rows that equal `x`, and whether any cannot be told from it.
    fn cases(&self, within: &InSubquery) -> Result<(Subquery, Expr)> {
        let mut outer_ref_columns = within.subquery.outer_ref_columns.clone();
        let from_outside = |part| {
            let Expr::Column(column) = part else { return Ok(Transformed::no(part)) };
            let (_, field) = self.outer.qualified_field_from_column(&column)?;
            let reference = Expr::OuterReferenceColumn(Arc::clone(field), column);
            outer_ref_columns.push(reference.clone());
            Ok(Transformed::yes(reference))
        };
        let x = within.expr.as_ref().clone().transform_up(from_outside).data()?;
        let rows_where = |condition: &dyn Fn(Expr) -> Expr| -> Result<_> {
            let inner = &within.subquery.subquery;
            let name = self.aliases.next("hadal_in");
            let value = Expr::Column(inner.schema().columns().swap_remove(0)).alias(&name);
            let rows =
                LogicalPlanBuilder::from(Arc::clone(inner)).project([value])?.filter(condition(col(name)))?.build()?;
            Ok(Subquery {
                subquery: Arc::new(rows),
                outer_ref_columns: outer_ref_columns.clone(),
                spans: within.subquery.spans.clone(),
            })
        };
        let unknown = if within.subquery.outer_ref_columns.is_empty() {
            // Counting takes no memory, where a join on this condition would hold one side whole.
            let (nulls, any) = (self.has_rows(within, Expr::is_null)?, self.has_rows(within, |_| lit(true))?);
            nulls.or(within.expr.clone().is_null().and(any))
        } else {
            Expr::Exists(Exists::new(rows_where(&|value| value.is_null().or(x.clone().is_null()))?, false))
        };
        Ok((rows_where(&|value| value.eq(x.clone()))?, unknown))
    }

    fn has_rows(&self, within: &InSubquery, condition: fn(Expr) -> Expr) -> Result<Expr> {
        let (rows, name) = (&within.subquery.subquery, self.aliases.next("hadal_rows"));
        let total = LogicalPlanBuilder::from(Arc::clone(rows))
            .filter(condition(Expr::Column(rows.schema().columns().swap_remove(0))))?
            .aggregate(Vec::<Expr>::new(), [count(lit(1i64)).alias(name)])?;
        Ok(Expr::ScalarSubquery(within.subquery.with_plan(Arc::new(total.build()?))).gt(lit(0i64)))
    }
}
