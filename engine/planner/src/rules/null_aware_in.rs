//! `x IN (subquery)` is NULL when nothing matches but `x`, or a value of the subquery, is NULL. DataFusion gets that
//! right only for an uncorrelated `NOT IN` that stands alone in a filter. Elsewhere it is spelled out with `EXISTS`.

use std::sync::Arc;

use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode};
use datafusion::common::{DFSchema, ScalarValue};
use datafusion::error::Result;
use datafusion::logical_expr::expr::{Exists, InSubquery};
use datafusion::logical_expr::expr_rewriter::NamePreserver;
use datafusion::logical_expr::utils::merge_schema;
use datafusion::logical_expr::{BinaryExpr, Expr, LogicalPlan, LogicalPlanBuilder, Operator, Subquery, col, lit, when};

pub(super) fn rewrite(plan: LogicalPlan, aliases: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    let rewriter = Rewriter { outer: merge_schema(&plan.inputs()), aliases };
    let (is_filter, names) = (matches!(plan, LogicalPlan::Filter(_)), NamePreserver::new(&plan));
    plan.map_expressions(|expr| {
        let name = names.save(&expr);
        let rewritten = if is_filter { rewriter.condition(expr, true) } else { rewriter.value(expr) }?;
        Ok(Transformed::yes(name.restore(rewritten)))
    })
}

struct Rewriter<'a> {
    outer: DFSchema,
    aliases: &'a AliasGenerator,
}

impl Rewriter<'_> {
    /// In a condition NULL acts as false. It `stands_alone` if only `AND` is above it.
    fn condition(&self, expr: Expr, stands_alone: bool) -> Result<Expr> {
        match expr {
            Expr::BinaryExpr(BinaryExpr { left, op: op @ (Operator::And | Operator::Or), right }) => {
                let side = |side: Box<Expr>| self.condition(*side, stands_alone && op == Operator::And).map(Box::new);
                Ok(Expr::BinaryExpr(BinaryExpr::new(side(left)?, op, side(right)?)))
            }
            Expr::InSubquery(ref within) if !within.negated => Ok(expr),
            Expr::InSubquery(ref within)
                if stands_alone
                    && within.subquery.outer_ref_columns.is_empty()
                    && !within.expr.column_refs().is_empty() =>
            {
                Ok(expr)
            }
            Expr::InSubquery(within) => {
                let (matches, unknown) = self.cases(&within)?;
                Ok(Expr::Exists(Exists::new(matches, true)).and(Expr::Exists(Exists::new(unknown, true))))
            }
            other => self.value(other),
        }
    }

    fn value(&self, expr: Expr) -> Result<Expr> {
        let spell_out = |part| {
            let Expr::InSubquery(within) = part else { return Ok(Transformed::no(part)) };
            let (matches, unknown) = self.cases(&within)?;
            let mut verdict = when(Expr::Exists(Exists::new(matches, false)), lit(!within.negated));
            verdict
                .when(Expr::Exists(Exists::new(unknown, false)), lit(ScalarValue::Boolean(None)))
                .otherwise(lit(within.negated))
                .map(Transformed::yes)
        };
        expr.transform_up(spell_out).data()
    }

    /// The subquery's rows that equal `x`, and those that cannot be told from it.
    fn cases(&self, within: &InSubquery) -> Result<(Subquery, Subquery)> {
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
        Ok((rows_where(&|value| value.eq(x.clone()))?, rows_where(&|value| value.is_null().or(x.clone().is_null()))?))
    }
}
