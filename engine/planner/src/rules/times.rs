//! Dates, times and lengths of time, where DataFusion's answer is not the one that an analyst means.

use datafusion::arrow::datatypes::{DataType, TimeUnit};
use datafusion::common::alias::AliasGenerator;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{DFSchema, ScalarValue, plan_err};
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, ExprSchemable, LogicalPlan, Operator, cast, lit};
use hadal_runtime::Conversion;

use super::rewrite_expressions;

/// DataFusion would take nanoseconds, which end in 2262, well before the usual "no end" of 9999-12-31.
const TIMESTAMP: DataType = DataType::Timestamp(TimeUnit::Microsecond, None);

pub(super) fn rewrite(mut plan: LogicalPlan, _: &AliasGenerator) -> Result<Transformed<LogicalPlan>> {
    if let LogicalPlan::Sort(sort) = &mut plan {
        let keys = sort.expr.iter_mut().map(|key| &mut key.expr);
        keys.filter(|key| matches!(key.get_type(sort.input.schema()), Ok(DataType::Interval(_)))).for_each(as_elapsed);
    }
    rewrite_expressions(plan, mend)
}

fn as_elapsed(expr: &mut Expr) {
    *expr = Conversion::Elapsed.udf().call(vec![std::mem::take(expr)]);
}

fn promote_date(expr: &mut Expr, schema: &DFSchema) {
    if matches!(expr.get_type(schema), Ok(DataType::Date32)) {
        *expr = cast(std::mem::take(expr), TIMESTAMP);
    }
}

fn mend(expr: &mut Expr, schema: &DFSchema) -> Result<()> {
    use Operator::{Eq, Gt, GtEq, Lt, LtEq, Minus, NotEq, Plus};
    match expr {
        Expr::BinaryExpr(binary) if matches!(binary.op, Eq | NotEq | Lt | LtEq | Gt | GtEq) => {
            compare(vec![&mut binary.left, &mut binary.right], schema)?
        }
        Expr::Between(between) => compare(vec![&mut between.expr, &mut between.low, &mut between.high], schema)?,
        Expr::InList(list) => compare(list.list.iter_mut().chain([&mut *list.expr]).collect(), schema)?,
        Expr::Cast(literal) => {
            let text = literal.expr.as_literal().and_then(ScalarValue::try_as_str).flatten();
            let places = |text: &str| {
                text.split_once('.').map_or(0, |(_, rest)| rest.bytes().take_while(u8::is_ascii_digit).count())
            };
            let is_coarse = matches!(
                literal.expr.get_type(schema),
                Ok(DataType::Date32 | DataType::Timestamp(TimeUnit::Microsecond, _))
            );
            if let DataType::Timestamp(TimeUnit::Nanosecond, zone) = literal.field.data_type()
                && (text.is_some_and(|text| places(text) <= 6) || is_coarse)
            {
                *expr = cast((*literal.expr).clone(), DataType::Timestamp(TimeUnit::Microsecond, zone.clone()));
            }
        }
        // A date would drop the hours.
        Expr::BinaryExpr(binary) if matches!(binary.op, Plus | Minus) => {
            let has_hours = |part: &Expr| {
                Ok(
                    matches!(part, Expr::Literal(ScalarValue::IntervalMonthDayNano(Some(length)), _) if length.nanoseconds != 0),
                )
            };
            if matches!(binary.right.get_type(schema), Ok(DataType::Interval(_))) && binary.right.exists(has_hours)? {
                promote_date(&mut binary.left, schema);
            }
        }
        Expr::ScalarFunction(call) if call.name() == "date_trunc" => {
            call.args.iter_mut().for_each(|argument| promote_date(argument, schema));
        }
        // Of a difference DataFusion gives all the hours, where SQL gives those left after the days.
        Expr::ScalarFunction(call) if call.name() == "date_part" => {
            if let [part, length] = &call.args[..]
                && matches!(length.get_type(schema), Ok(DataType::Duration(_)))
                && let Some(part) = part.as_literal().and_then(ScalarValue::try_as_str).flatten()
            {
                match part.to_lowercase().trim_end_matches('s') {
                    "hour" => *expr = std::mem::take(expr) % lit(24),
                    "minute" | "second" => *expr = std::mem::take(expr) % lit(60),
                    _ => {}
                }
            }
        }
        Expr::ScalarFunction(call) if call.name() == "to_char" => {
            let format = call.args.get(1).and_then(Expr::as_literal).and_then(ScalarValue::try_as_str).flatten();
            if format.is_some_and(|format| {
                !format.contains('%') && !["pretty", "iso8601"].contains(&format.to_lowercase().as_str())
            }) {
                return plan_err!("to_char takes a format such as '%Y-%m-%d', and would give this one back unchanged");
            }
        }
        _ => {}
    }
    Ok(())
}

fn compare(peers: Vec<&mut Expr>, schema: &DFSchema) -> Result<()> {
    let types: Vec<_> = peers.iter().filter_map(|peer| peer.get_type(schema).ok()).collect();
    let any = |is_it: fn(&DataType) -> bool| types.iter().any(is_it);
    if types.contains(&DataType::Date32) && any(DataType::is_numeric) {
        return plan_err!("a date cannot be compared with a number. Write it in quotes, as '1990-01-31'");
    }
    if any(|own| matches!(own, DataType::Timestamp(..))) {
        peers.into_iter().for_each(|peer| promote_date(peer, schema));
    } else if any(|own| matches!(own, DataType::Interval(_) | DataType::Duration(_))) && !any(DataType::is_numeric) {
        // DataFusion compares months, then days, then the rest, so that 25 hours is less than a day.
        peers.into_iter().for_each(as_elapsed);
    }
    Ok(())
}
