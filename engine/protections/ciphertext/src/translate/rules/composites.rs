//! Composite simplification: a date's year or a text's first characters are read from a strand of their own.

use std::num::NonZero;

use datafusion::arrow::datatypes::DataType;
use datafusion::common::ScalarValue;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::functions::datetime::expr_fn::make_date;
use datafusion::logical_expr::expr::ScalarFunction;
use datafusion::logical_expr::{Expr, Like, cast, lit};
use hadal_plan::{Part, Sensitivity};

use crate::recipe::Source;
use crate::translate::Translator;
use crate::translate::atoms::{as_atom, atom_expr};

/// The same expression over parts, if any of it can be.
pub(in crate::translate) fn simplify(translator: &mut Translator, expr: &Expr) -> Option<Expr> {
    let simpler = expr
        .clone()
        .transform_down(|own| Ok(over_parts(translator, &own).map_or(Transformed::no(own), Transformed::yes)));
    simpler.ok().filter(|simpler| simpler.transformed).map(|simpler| simpler.data)
}

fn part(translator: &mut Translator, whole: &Expr, part: Part, is_wanted: bool) -> Option<Expr> {
    let atom = &translator.atoms[as_atom(whole)?];
    let is_fit = match part {
        Part::Prefix(_) => atom.data_type == DataType::Utf8View,
        _ => matches!(atom.data_type, DataType::Date32 | DataType::Timestamp(..)),
    };
    let (scan, column) = atom.scan.zip(atom.column()).filter(|_| is_fit && atom.sensitivity == Sensitivity::Low)?;
    translator.derived(scan, Source::Part(column, part), is_wanted).map(atom_expr)
}

fn prefix(length: impl TryInto<u8>) -> Option<Part> {
    Some(Part::Prefix(NonZero::new(length.try_into().ok()?)?))
}

fn over_parts(translator: &mut Translator, expr: &Expr) -> Option<Expr> {
    let text = |expr: &Expr| Some(expr.as_literal()?.try_as_str()??.to_owned());
    let number = |expr: &Expr| if let ScalarValue::Int64(number) = expr.as_literal()? { *number } else { None };
    if let Expr::Like(Like { negated, expr: whole, pattern, escape_char: None, case_insensitive: false }) = expr {
        // A prefix of the constant's length would depend on the constant, so it is used only if it is there.
        let start = text(pattern)?.strip_suffix('%').filter(|start| !start.contains(['%', '_', '\\']))?.to_owned();
        let own = part(translator, whole, prefix(start.chars().count())?, false)?;
        let start = lit(ScalarValue::Utf8View(Some(start)));
        return Some(if *negated { own.not_eq(start) } else { own.eq(start) });
    }
    let Expr::ScalarFunction(call) = expr else { return None };
    let own = match (call.name(), &call.args[..]) {
        ("date_part", [unit, whole]) => {
            part(translator, whole, Part::try_from(text(unit)?.to_lowercase()).ok()?, true)?
        }
        ("substr", [whole, start, length]) if number(start) == Some(1) => {
            part(translator, whole, prefix(number(length)?)?, true)?
        }
        ("left", [whole, length]) => part(translator, whole, prefix(number(length)?)?, true)?,
        ("date_trunc", [unit, moment]) => {
            let needed = match text(unit)?.to_lowercase().as_str() {
                "year" => 1,
                "quarter" | "month" => 2,
                "week" | "day" => 3,
                _ => return None,
            };
            let to = translator.atoms.type_of(moment)?;
            let whole = match moment {
                Expr::Cast(day) if matches!(to, DataType::Timestamp(_, None)) => &day.expr,
                _ => moment,
            };
            let parts: Vec<_> = [Part::Year, Part::Month, Part::Day][..needed]
                .iter()
                .map(|own| part(translator, whole, *own, true))
                .collect();
            let mut parts =
                parts.into_iter().collect::<Option<Vec<_>>>()?.into_iter().map(|own| cast(own, DataType::Int32));
            let [year, month, day] = std::array::from_fn(|_| parts.next().unwrap_or(lit(1)));
            Expr::ScalarFunction(ScalarFunction::new_udf(
                call.func.clone(),
                vec![unit.clone(), cast(make_date(year, month, day), to)],
            ))
        }
        _ => return None,
    };
    let to = translator.atoms.type_of(expr)?;
    Some(if translator.atoms.type_of(&own)? == to { own } else { cast(own, to) })
}
