//! Expressions. A circuit's numbers are whole and never wrap, so scales and units are kept track of here, and an
//! overflow shows only if the answer does not fit its type.

use datafusion::arrow::datatypes::DataType;
use datafusion::common::DFSchema;
use datafusion::logical_expr::{self as logical, BinaryExpr, Case, ExprSchemable, Like, Operator, Subquery};
use hadal_circuit::{Expr, Function, Id, Token};

use super::cast::{cast, literal, may_fail, places, scaled, text};
use super::time;

pub(super) struct Scope<'a> {
    pub(super) schema: &'a DFSchema,
    pub(super) ids: &'a [Id],
    pub(super) slots: &'a [Expr],
    /// It is a collaboration's, and so has no local finish.
    pub(super) is_joint: bool,
    pub(super) subqueries: Vec<(&'a Subquery, Id)>,
}

pub(super) fn not(condition: Expr) -> Expr {
    Function::Not.of([condition])
}

fn negated_if(is_negated: bool, condition: Expr) -> Expr {
    if is_negated { not(condition) } else { condition }
}

/// A chain of one operator is one call, so that it nests no deeper than it reads.
fn chained(function: Function, parts: [Expr; 2]) -> Expr {
    let links = parts.into_iter().flat_map(|part| match part {
        Expr::Call(own, inner) if own == function => inner,
        other => vec![other],
    });
    Expr::Call(function.clone(), links.collect())
}

fn pattern(like: &Like) -> Option<Vec<Token>> {
    let (mut bytes, mut tokens) = (text(&like.pattern)?.bytes(), Vec::new());
    while let Some(byte) = bytes.next() {
        tokens.push(match byte {
            b'%' => Token::Anything,
            b'_' => Token::AnyCharacter,
            b'\\' => Token::Byte(bytes.next().unwrap_or(byte)),
            _ => Token::Byte(byte),
        });
    }
    (!like.case_insensitive && like.escape_char.is_none_or(|escape| escape == '\\')).then_some(tokens)
}

impl Scope<'_> {
    pub(super) fn type_of(&self, expr: &logical::Expr) -> Option<DataType> {
        expr.get_type(self.schema).ok()
    }

    pub(super) fn value(&self, expr: &logical::Expr) -> Option<Expr> {
        use logical::Expr as E;
        let is =
            |operand: &E, truth: bool| Some(Function::Same.of([self.value(operand)?, Expr::number(u8::from(truth))]));
        Some(match expr {
            E::Alias(alias) => self.value(&alias.expr)?,
            E::Column(column) => Expr::Column(*self.ids.get(self.schema.maybe_index_of_column(column)?)?),
            E::Literal(value, _) => Expr::Literal(literal(value)?),
            E::Placeholder(slot) => {
                self.slots.get(slot.id.strip_prefix('$')?.parse::<usize>().ok()?.checked_sub(1)?)?.clone()
            }
            E::ScalarSubquery(subquery) => Expr::Column(self.subqueries.iter().find(|(own, _)| *own == subquery)?.1),
            E::BinaryExpr(binary) => self.binary(binary, &self.type_of(expr)?)?,
            E::Not(operand) => not(self.value(operand)?),
            E::Negative(operand) => Function::Negate.of([self.value(operand)?]),
            E::IsNull(operand) | E::IsUnknown(operand) => Function::IsNull.of([self.value(operand)?]),
            E::IsNotNull(operand) | E::IsNotUnknown(operand) => not(Function::IsNull.of([self.value(operand)?])),
            E::IsTrue(operand) => is(operand, true)?,
            E::IsFalse(operand) => is(operand, false)?,
            E::IsNotTrue(operand) => not(is(operand, true)?),
            E::IsNotFalse(operand) => not(is(operand, false)?),
            E::Between(own) => {
                let (value, low, high) = ((*own.expr).clone(), (*own.low).clone(), (*own.high).clone());
                negated_if(own.negated, self.value(&value.clone().gt_eq(low).and(value.lt_eq(high)))?)
            }
            E::InList(list) => {
                negated_if(list.negated, Function::In.of(self.alike([&*list.expr].into_iter().chain(&list.list))?))
            }
            E::Like(like) => negated_if(like.negated, Function::Like(pattern(like)?).of([self.value(&like.expr)?])),
            E::Case(case) => self.case(case)?,
            E::Cast(own) => self.value_as(&own.expr, own.field.data_type())?,
            E::TryCast(own) if !may_fail(&self.type_of(&own.expr)?, own.field.data_type()) => {
                self.value_as(&own.expr, own.field.data_type())?
            }
            E::ScalarFunction(call) => self.function(call.name(), &call.args, &self.type_of(expr)?)?,
            _ => return None,
        })
    }

    pub(super) fn value_as(&self, expr: &logical::Expr, to: &DataType) -> Option<Expr> {
        cast(self.value(expr)?, &self.type_of(expr)?, to)
    }

    /// Values that are to be compared or added, with decimals brought to one scale.
    pub(super) fn alike<'e>(&self, exprs: impl IntoIterator<Item = &'e logical::Expr>) -> Option<Vec<Expr>> {
        let typed =
            exprs.into_iter().map(|expr| Some((self.value(expr)?, self.type_of(expr)?))).collect::<Option<Vec<_>>>()?;
        let most = typed.iter().map(|(_, own)| places(own)).max()?;
        let units: Vec<_> = typed.iter().map(|(_, own)| own).filter(|own| !own.is_null()).map(time::nanos).collect();
        let is_alike = units.iter().all(|unit| *unit == units[0])
            && (most == 0 || !typed.iter().any(|(_, own)| own.is_floating()));
        is_alike.then(|| typed.into_iter().map(|(value, own)| scaled(value, most - places(&own))).collect())
    }

    fn case(&self, case: &Case) -> Option<Expr> {
        let results = case.when_then_expr.iter().map(|(_, then)| &**then).chain(case.else_expr.as_deref());
        let (mut results, mut arguments) = (self.alike(results)?.into_iter(), Vec::new());
        for (when, _) in &case.when_then_expr {
            let test = match &case.expr {
                Some(subject) => Function::In.of(self.alike([&**subject, &**when])?),
                None => self.value(when)?,
            };
            arguments.extend([test, results.next()?]);
        }
        Some(Function::Case.of(arguments.into_iter().chain([results.next().unwrap_or(Expr::NULL)])))
    }

    pub(super) fn binary(&self, BinaryExpr { left, op, right }: &BinaryExpr, result: &DataType) -> Option<Expr> {
        let types = [self.type_of(left)?, self.type_of(right)?];
        let both = |function: Function| Some(function.of(self.alike([&**left, &**right])?));
        let turned = || Some(Function::Less.of(self.alike([&**right, &**left])?));
        let apart = || Some([self.value(left)?, self.value(right)?]);
        match op {
            Operator::And => Some(chained(Function::And, apart()?)),
            Operator::Or => Some(chained(Function::Or, apart()?)),
            Operator::Eq => both(Function::In),
            Operator::NotEq => both(Function::In).map(not),
            Operator::Lt => both(Function::Less),
            Operator::GtEq => both(Function::Less).map(not),
            Operator::Gt => turned(),
            Operator::LtEq => turned().map(not),
            Operator::IsNotDistinctFrom => both(Function::Same),
            Operator::IsDistinctFrom => both(Function::Same).map(not),
            Operator::Plus | Operator::Minus if types.iter().any(DataType::is_temporal) => {
                self.in_time(left, *op, right, result)
            }
            _ if !types.iter().all(|own| own.is_numeric() || own.is_null()) || *result == DataType::Float32 => None,
            Operator::Plus => both(Function::Add),
            Operator::Minus => both(Function::Subtract),
            Operator::Modulo => both(Function::Remainder),
            Operator::Multiply => Some(Function::Multiply.of(apart()?)),
            Operator::Divide if !result.is_decimal() => both(Function::Divide),
            _ => None,
        }
    }
}
