//! A column against constants: the constants are encrypted as the column is.

use datafusion::arrow::array::ArrayRef;
use datafusion::arrow::datatypes::{DataType, TimeUnit};
use datafusion::common::ScalarValue;
use datafusion::logical_expr::{BinaryExpr, Expr, Operator, lit};
use hadal_ciphertext_site::Test;
use hadal_plan::Scheme;
use hadal_reencryptor::cells::{from_units, units};

use super::{bare, is_comparison, ranges, tokens};
use crate::translate::Translator;
use crate::translate::atoms::as_atom;

/// A constant in a column's own units: the greatest of them that is not above it, and whether that is equal.
struct Placed(i128, bool);

pub(in crate::translate) fn compare(translator: &mut Translator, expr: &Expr) -> Option<Expr> {
    let constant = |expr: &Expr| expr.as_literal().filter(|value| !value.is_null()).cloned();
    let (operand, op, constants) = match expr {
        Expr::InList(among) => {
            let op = if among.negated { Operator::NotEq } else { Operator::Eq };
            (
                &among.expr,
                op,
                among.list.iter().map(constant).collect::<Option<Vec<_>>>().filter(|list| !list.is_empty())?,
            )
        }
        Expr::BinaryExpr(BinaryExpr { left, op, right }) if is_comparison(*op) => match constant(right) {
            Some(value) => (left, *op, vec![value]),
            None => (right, op.swap()?, vec![constant(left)?]),
        },
        _ => return None,
    };
    let atom = match bare(translator, operand) {
        Expr::Cast(cast) if is_midnight(translator, &cast.expr, cast.field.data_type()) => as_atom(&cast.expr),
        operand => as_atom(operand),
    }?;
    let test = match op {
        Operator::Eq | Operator::NotEq => equal(translator, atom, constants)?,
        _ => {
            let Placed(floor, is_equal) = place(&constants[0], &translator.atoms[atom].data_type)?;
            let is_inclusive = matches!(op, Operator::GtEq | Operator::Lt);
            above(translator, atom, floor.checked_sub((is_equal && is_inclusive).into())?)?
        }
    };
    Some(if matches!(op, Operator::NotEq | Operator::Lt | Operator::LtEq) { Expr::Not(test.into()) } else { test })
}

fn is_midnight(translator: &Translator, day: &Expr, to: &DataType) -> bool {
    translator.atoms.type_of(day) == Some(DataType::Date32) && matches!(to, DataType::Timestamp(_, None))
}

fn place(constant: &ScalarValue, column: &DataType) -> Option<Placed> {
    let scale = |number: &DataType| match *number {
        DataType::Decimal128(_, scale) => u32::try_from(scale).ok(),
        DataType::Int32 | DataType::Int64 => Some(0),
        _ => None,
    };
    let steps = match (&constant.data_type(), column) {
        (own, _) if own == column && (own.is_primitive()) => 1,
        (DataType::Timestamp(unit, None), DataType::Date32) => match unit {
            TimeUnit::Second => 86_400,
            TimeUnit::Millisecond => 86_400_000,
            TimeUnit::Microsecond => 86_400_000_000,
            TimeUnit::Nanosecond => 86_400_000_000_000,
        },
        (own, _) => 10i128.checked_pow(scale(own)?.checked_sub(scale(column)?)?)?,
    };
    let value = units(&constant.to_array().ok()?)[0];
    Some(Placed(value.div_euclid(steps), value.rem_euclid(steps) == 0))
}

fn equal(translator: &mut Translator, atom: usize, constants: Vec<ScalarValue>) -> Option<Expr> {
    let own = translator.atoms[atom].data_type.clone();
    let values: ArrayRef = if own.is_primitive() {
        let (least, greatest) = ranges::bounds(translator, atom)?;
        let placed = constants.iter().map(|constant| place(constant, &own)).collect::<Option<Vec<_>>>()?;
        let possible =
            placed.into_iter().filter(|Placed(floor, is_equal)| *is_equal && (least..=greatest).contains(floor));
        from_units(possible.map(|placed| placed.0), &own, None).ok()?
    } else {
        ScalarValue::iter_to_array(constants).ok().filter(|values| *values.data_type() == own)?
    };
    let by_order = || translator.way(atom, Scheme::Order);
    let way = translator.exact(atom).or_else(by_order).or_else(|| translator.way(atom, Scheme::Unique));
    if values.is_empty() {
        // The workload's constant says nothing of the next query's.
        if way.is_none() {
            tokens::equal(translator, atom, &values);
        }
        return ranges::always(translator, atom, false);
    }
    let Some(way) = way else { return tokens::equal(translator, atom, &values) };
    let cells = translator.cipher(&way)?.encrypt(&values).ok()?;
    one_of(&way.site, (0..cells.len()).filter_map(|at| ScalarValue::try_from_array(&cells, at).ok()).collect())
}

pub(super) fn one_of(site: &Expr, cells: Vec<ScalarValue>) -> Option<Expr> {
    match cells.len() {
        0..=3 => cells.into_iter().map(|cell| site.clone().eq(lit(cell))).reduce(Expr::or),
        _ => Some(site.clone().in_list(cells.into_iter().map(lit).collect(), false)),
    }
}

fn above(translator: &mut Translator, atom: usize, threshold: i128) -> Option<Expr> {
    let (least, greatest) = ranges::bounds(translator, atom)?;
    if threshold < least || threshold >= greatest {
        // The workload's constant says nothing of the next query's.
        translator.want(atom, Scheme::Order);
        return ranges::always(translator, atom, threshold < least);
    }
    let way = translator.want(atom, Scheme::Order)?;
    // Just below zero lies the place of -0, which is stored as 0.
    let threshold = threshold - i128::from(threshold == -1 && translator.atoms[atom].data_type.is_floating());
    let value = from_units([threshold].into_iter(), &translator.atoms[atom].data_type, None).ok()?;
    let cell = ScalarValue::try_from_array(&translator.cipher(&way)?.encrypt(&value).ok()?, 0).ok()?;
    Some(Test::Greater.udf().call(vec![way.site, lit(cell)]))
}
