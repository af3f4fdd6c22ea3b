//! Expressions. Every function is total: where SQL would fail, it gives some value and raises a secret flag.

use std::collections::{BTreeMap, BTreeSet};

use ethnum::I256;
use serde::{Deserialize, Serialize};

use crate::text::Text;
use crate::{Builder, Kind, Literal, Number, ONE, Token, Value, Wire, ZERO, calendar, float};

/// A column's name within a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Id(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expr {
    Column(Id),
    Literal(Literal),
    /// A constant that the machine holds, in its words from this number on.
    Secret(usize, Kind),
    Call(Function, Vec<Expr>),
}

/// Numbers are whole. Whoever writes an expression keeps track of their scales.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Function {
    And,
    Or,
    Not,
    IsNull,
    /// Whether the first is among the others.
    In,
    Less,
    /// Equal, or both NULL.
    Same,
    /// Tests and their results in turn, and last what is left.
    Case,
    Coalesce,
    /// The second, with the flag unless the first is true.
    Require(Flag),
    Add,
    Subtract,
    Multiply,
    /// Whole numbers divide towards zero.
    Divide,
    Remainder,
    Negate,
    /// Division by this, rounded down, and its remainder.
    Floor(I256),
    Modulo(I256),
    /// With the flag if it is outside this range.
    Within(I256, I256, Flag),
    ToFloat,
    Root,
    /// Of a number of days from 1970.
    Year,
    Month,
    Day,
    /// Of a text, and of each byte that the pattern is given.
    Like(Vec<Token>),
    /// How many characters to skip, and how many to keep.
    Substring(usize, Option<usize>),
    Characters,
}

/// What went wrong in a run. Only the analyst sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Flag {
    Bound,
    DivisionByZero,
    Cast,
    Overflow,
    SeveralRows,
    UnsteadyRows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the plan is malformed")]
pub struct Malformed;

pub struct Evaluator<'a> {
    c: &'a Builder,
    columns: &'a BTreeMap<Id, Value>,
    /// Gives a word of the machine's constants, by its number and its bits.
    pub secrets: &'a dyn Fn(usize, u32) -> Option<Wire>,
    /// A bit for each flag that the row has raised.
    pub flags: Wire,
}

impl Flag {
    pub const ALL: [Self; 6] =
        [Self::Bound, Self::DivisionByZero, Self::Cast, Self::Overflow, Self::SeveralRows, Self::UnsteadyRows];

    pub fn raised_if(self, c: &Builder, bit: Wire) -> Wire {
        c.up(bit, self as u32)
    }

    pub fn first_in(flags: u64) -> Option<Self> {
        Self::ALL.into_iter().find(|flag| flags >> *flag as u32 & 1 == 1)
    }
}

impl Function {
    pub fn of(self, arguments: impl IntoIterator<Item = Expr>) -> Expr {
        Expr::Call(self, arguments.into_iter().collect())
    }
}

impl Expr {
    pub const NULL: Self = Self::Literal(Literal::Null);

    pub fn number(value: impl Into<I256>) -> Self {
        Self::Literal(Literal::Number(value.into()))
    }

    pub fn columns(&self) -> BTreeSet<Id> {
        match self {
            Self::Column(id) => [*id].into(),
            Self::Literal(_) | Self::Secret(..) => BTreeSet::new(),
            Self::Call(_, arguments) => arguments.iter().flat_map(Self::columns).collect(),
        }
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(c: &'a Builder, columns: &'a BTreeMap<Id, Value>) -> Self {
        Self { c, columns, secrets: &|_, _| None, flags: ZERO }
    }

    fn raise(&mut self, flag: Flag, bit: Wire, active: Wire) {
        self.flags = self.c.or(self.flags, flag.raised_if(self.c, self.c.and(bit, active)));
    }

    /// No flag is raised where `active` is 0: in a row that is not real, or an arm that is not taken.
    pub fn value(&mut self, expr: &Expr, active: Wire) -> Result<Value, Malformed> {
        let (c, (function, arguments)) = match expr {
            Expr::Column(id) => return self.columns.get(id).cloned().ok_or(Malformed),
            Expr::Literal(literal) => return Ok(Value::literal(self.c, literal)),
            Expr::Secret(first, kind) => {
                let parts = (*first..).zip(kind.widths()).map(|(number, bits)| (self.secrets)(number, bits));
                return Ok(Value::new(self.c, kind.clone(), &parts.collect::<Option<Vec<_>>>().ok_or(Malformed)?, ONE));
            }
            Expr::Call(function, arguments) => (self.c, (function, arguments)),
        };
        if matches!(function, Function::And | Function::Or | Function::Case | Function::Coalesce) {
            return self.lazily(function, arguments, active);
        }
        let values = arguments.iter().map(|argument| self.value(argument, active)).collect::<Result<Vec<_>, _>>()?;
        let present = c.all(values.iter().map(|value| value.present));
        let equal = |one: &Value, other| one.comparable(c, other).map(|[one, other]| c.same(&one, &other));
        Ok(match (function, &values[..]) {
            (Function::IsNull, [_]) => Value::of_truth(c.not(present), ONE),
            (Function::In, [sought, others @ ..]) => {
                let found = others.iter().map(|other| Ok(c.and(other.present, equal(sought, other)?)));
                let is_found = c.any(found.collect::<Result<Vec<_>, _>>()?);
                let is_sure =
                    if others.iter().all(|other| other.present == ONE) { ONE } else { c.or(is_found, present) };
                Value::of_truth(is_found, c.and(sought.present, is_sure))
            }
            (Function::Same, [one, other]) => {
                Value::of_truth(c.select(present, equal(one, other)?, c.not(c.or(one.present, other.present))), ONE)
            }
            (Function::Require(flag), [test, value]) => {
                self.raise(*flag, c.not(test.is_true(c)?), active);
                value.clone()
            }
            _ if values.iter().any(|value| value.kind == Kind::Nothing) => Value::literal(c, &Literal::Null),
            (Function::Not, [truth]) => Value::of_truth(c.not(truth.number()?.truth(c)), present),
            (Function::Less, [one, other]) => {
                let [one, other] = one.comparable(c, other)?;
                Value::of_truth(c.before(&one, &other), present)
            }
            (Function::Like(_) | Function::Substring(..) | Function::Characters, [text, given @ ..]) => {
                of_text(c, function, text, given)?
            }
            (Function::ToFloat | Function::Root, _) => Value::of_float(c, of_floats(c, function, &values)?, present),
            _ if values.iter().any(|value| value.kind == Kind::Float) => {
                Value::of_float(c, of_floats(c, function, &values)?, present)
            }
            _ => Value::of_number(self.of_numbers(function, &values, c.and(active, present))?, present),
        })
    }

    /// Where an earlier argument can make the later ones moot.
    fn lazily(&mut self, function: &Function, arguments: &[Expr], active: Wire) -> Result<Value, Malformed> {
        let (c, mut is_settled, mut is_known, mut arms) = (self.c, ZERO, ONE, Vec::new());
        for step in arguments.chunks(if *function == Function::Case { 2 } else { 1 }) {
            let active = c.and(active, c.not(is_settled));
            let first = self.value(&step[0], active)?;
            is_known = c.and(is_known, first.present);
            let (settles, result) = match (function, step) {
                (Function::And, _) => (c.and(first.present, c.not(first.number()?.truth(c))), None),
                (Function::Or, _) => (first.is_true(c)?, None),
                (_, [_, result]) => (first.is_true(c)?, Some(self.value(result, c.and(active, first.is_true(c)?))?)),
                _ => (first.present, Some(first)),
            };
            is_settled = c.or(is_settled, settles);
            arms.extend(result.map(|result| (settles, result)));
        }
        let Some((_, last)) = arms.pop() else {
            let truth = if *function == Function::And { c.not(is_settled) } else { is_settled };
            return Ok(Value::of_truth(truth, if is_known == ONE { ONE } else { c.or(is_settled, is_known) }));
        };
        let is_required = *function == Function::Coalesce && last.present == ONE;
        let chosen = arms.iter().rev().try_fold(last, |rest, (test, result)| Value::select(c, *test, result, &rest))?;
        Ok(if is_required { Value { present: ONE, ..chosen } } else { chosen })
    }

    fn of_numbers(&mut self, function: &Function, values: &[Value], active: Wire) -> Result<Number, Malformed> {
        let (c, numbers) = (self.c, values.iter().map(Value::number).collect::<Result<Vec<_>, _>>()?);
        let ((result, is_wrong), flag) = match (function, &numbers[..]) {
            (Function::Add, [a, b]) => (a.plus(c, b).fitted(c), Flag::Overflow),
            (Function::Subtract, [a, b]) => (a.minus(c, b).fitted(c), Flag::Overflow),
            (Function::Multiply, [a, b]) => (a.checked_times(c, b), Flag::Overflow),
            (Function::Divide | Function::Remainder, [a, b]) => {
                let (quotient, rest, is_zero) = a.divided(c, b);
                ((if *function == Function::Divide { quotient } else { rest }, is_zero), Flag::DivisionByZero)
            }
            (Function::Within(least, most, flag), [a]) if least <= most => (a.within(c, *least, *most), *flag),
            (Function::Negate, [a]) => return Ok(a.negated(c)),
            (Function::Floor(by), [a]) if *by > 0 => return Ok(a.floored(c, *by).0),
            (Function::Modulo(by), [a]) if *by > 0 => return Ok(a.floored(c, *by).1),
            (Function::Year, [days]) => return Ok(calendar::date(c, days).year),
            (Function::Month, [days]) => return Ok(calendar::date(c, days).month),
            (Function::Day, [days]) => return Ok(calendar::date(c, days).day),
            _ => return Err(Malformed),
        };
        self.raise(flag, is_wrong, active);
        Ok(result)
    }
}

fn of_floats(c: &Builder, function: &Function, values: &[Value]) -> Result<Wire, Malformed> {
    Ok(match (function, &values.iter().map(|value| value.float(c)).collect::<Result<Vec<_>, _>>()?[..]) {
        (Function::ToFloat, &[a]) => a,
        (Function::Negate, &[a]) => float::negated(c, a),
        (Function::Root, &[a]) => float::root(c, a),
        (Function::Add, &[a, b]) => float::add(c, a, b),
        (Function::Subtract, &[a, b]) => float::subtract(c, a, b),
        (Function::Multiply, &[a, b]) => float::multiply(c, a, b),
        (Function::Divide, &[a, b]) => float::divide(c, a, b),
        _ => return Err(Malformed),
    })
}

fn of_text(c: &Builder, function: &Function, value: &Value, given: &[Value]) -> Result<Value, Malformed> {
    value.kind.width().filter(|width| *width <= Text::MAX_READ).ok_or(Malformed)?;
    let given: Vec<_> = given.iter().flat_map(|byte| byte.parts.clone()).collect();
    let apply = |text: Text, present| match function {
        Function::Like(pattern) if pattern.len() <= Token::MAX_IN_PATTERN => {
            Ok(Value::of_truth(text.like(c, pattern, &given), present))
        }
        Function::Substring(skip, count) => Ok(Value::of_text(c, &text.substring(c, *skip, *count), present)),
        Function::Characters => {
            Ok(Value::of_number(Number::of_word(c, text.characters(c), text.width as u64), present))
        }
        _ => Err(Malformed),
    };
    let Kind::Listed(list) = &value.kind else { return apply(value.text(c)?, value.present) };
    // The list is public, so the circuit for each entry folds to constants.
    let entry = |text: &Vec<u8>| {
        let result = apply(Value::literal(c, &Literal::Text(text.clone())).text(c)?, ONE)?;
        let parts = result.parts.iter().map(|part| c.known(*part)).collect::<Option<Vec<_>>>();
        parts.and_then(|parts| result.kind.decode(&parts)).ok_or(Malformed)
    };
    let entries = list.iter().map(entry).collect::<Result<Vec<_>, _>>()?;
    let texts =
        entries.iter().filter_map(|entry| if let Literal::Text(text) = entry { Some(text.clone()) } else { None });
    let kind = match function {
        Function::Substring(..) => Kind::listing(texts.collect()),
        _ => apply(value.text(c)?, ONE)?.kind,
    };
    Value::chosen(c, value, kind, entries.into_iter())
}
