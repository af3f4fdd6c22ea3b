//! Expressions that DataFusion would simplify into something with another value. Most are hidden from it in a `NULLIF`
//! that changes nothing.

use datafusion::arrow::datatypes::DataType;
use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{DFSchema, ScalarValue};
use datafusion::error::Result;
use datafusion::functions::expr_fn::nullif;
use datafusion::logical_expr::expr::InList;
use datafusion::logical_expr::utils::{conjunction, merge_schema, split_conjunction_owned};
use datafusion::logical_expr::{BinaryExpr, Expr, ExprSchemable, LogicalPlan, Operator, lit};

use super::{constant, transform_expressions};

pub(super) fn rewrite(plan: LogicalPlan, _: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    let schema = merge_schema(&plan.inputs());
    let mend = |expr| mend(expr, &schema);
    let LogicalPlan::Filter(mut filter) = plan else { return transform_expressions(plan, mend) };
    // To a filter false is as good as NULL, so its own conditions may be merged.
    let parts = split_conjunction_owned(filter.predicate.clone()).into_iter().map(|part| part.transform_up(mend));
    let parts = parts.collect::<Result<Vec<_>>>()?;
    let is_changed = parts.iter().any(|part| part.transformed);
    if is_changed && let Some(all) = conjunction(parts.into_iter().map(|part| part.data)) {
        filter.predicate = all;
    }
    Ok(Transformed::new_transformed(LogicalPlan::Filter(filter), is_changed))
}

fn mend(expr: Expr, schema: &DFSchema) -> Result<Transformed<Expr>> {
    use Operator::{And, BitwiseXor, Or, RegexIMatch, RegexMatch};
    let hidden = |expr: Expr| -> Result<Expr> {
        let null = ScalarValue::try_from(expr.get_type(schema)?)?;
        Ok(nullif(expr, lit(null)))
    };
    let places = |expr: &Expr| expr.get_type(schema).ok().as_ref().and_then(places_of);
    Ok(Transformed::yes(match expr {
        // Beside a constant a cast is dropped, even one that rounds or gives NULL.
        Expr::Cast(ref own) if places(&expr).is_some_and(|kept| places(&own.expr) > Some(kept)) => hidden(expr)?,
        Expr::TryCast(ref own) if places(&expr).is_some() && places(&own.expr).is_some() => hidden(expr)?,
        // Two lists are merged as sets of distinct values, and an empty set is false even for NULL.
        Expr::InList(ref own) if own.list.iter().any(Expr::any_column_refs) => hidden(expr)?,
        Expr::InList(own) if own.list.iter().any(is_null) && !own.list.iter().all(is_null) => without_nulls(own),
        Expr::BinaryExpr(BinaryExpr { left, op: op @ (And | Or), right })
            if may_merge_to_nothing(&left, op, &right) =>
        {
            Expr::BinaryExpr(BinaryExpr { left, op, right: Box::new(hidden(*right)?) })
        }
        // These are taken to have the same value for NULL as for anything else.
        Expr::BinaryExpr(BinaryExpr { left, op: BitwiseXor, right }) if left == right => *left ^ hidden(*right)?,
        Expr::BinaryExpr(BinaryExpr { left, op: op @ (RegexMatch | RegexIMatch), right }) if is_any_text(&right) => {
            let pattern = lit(".*?").cast_to(&right.get_type(schema)?, schema)?;
            Expr::BinaryExpr(BinaryExpr { left, op, right: Box::new(pattern) })
        }
        _ => return Ok(Transformed::no(expr)),
    }))
}

fn places_of(kind: &DataType) -> Option<i8> {
    match kind {
        DataType::Decimal128(_, places) | DataType::Decimal256(_, places) => Some(*places),
        _ => kind.is_integer().then_some(0),
    }
}

fn is_null(expr: &Expr) -> bool {
    constant(expr).is_some_and(ScalarValue::is_null)
}

fn is_any_text(pattern: &Expr) -> bool {
    constant(pattern).and_then(ScalarValue::try_as_str) == Some(Some(".*"))
}

fn without_nulls(mut within: InList) -> Expr {
    within.list.retain(|item| !is_null(item));
    let unknown = lit(ScalarValue::Boolean(None));
    if within.negated { Expr::InList(within).and(unknown) } else { Expr::InList(within).or(unknown) }
}

/// For what is or may become a list: what is sought in it, and whether it must be absent.
fn as_list(expr: &Expr) -> Option<(&Expr, bool)> {
    match expr {
        Expr::InList(own) => Some((&own.expr, own.negated)),
        Expr::Not(own) => as_list(own).map(|(sought, is_negated)| (sought, !is_negated)),
        Expr::BinaryExpr(BinaryExpr { left, op: Operator::And | Operator::Or, right }) => {
            let ((sought, one), (other, another)) = (as_item(left)?, as_item(right)?);
            (sought == other).then_some((sought, one && another))
        }
        _ => None,
    }
}

fn as_item(expr: &Expr) -> Option<(&Expr, bool)> {
    let Expr::BinaryExpr(BinaryExpr { left, op: op @ (Operator::Eq | Operator::NotEq), right }) = expr else {
        return as_list(expr);
    };
    Some((if left.any_column_refs() { left } else { right }, *op == Operator::NotEq))
}

/// Lists of what may be present only grow under `OR`, as do lists of what must be absent under `AND`.
fn may_merge_to_nothing(left: &Expr, op: Operator, right: &Expr) -> bool {
    let Some((other, another)) = as_list(right) else { return false };
    let grows = |is_negated: bool| is_negated == (op == Operator::And);
    as_list(left).is_some_and(|(sought, one)| sought == other && !(grows(one) && grows(another)))
}
