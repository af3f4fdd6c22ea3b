//! Which of a private query's columns are noisy totals or means, so that each can be given its margin.

use std::collections::BTreeMap;

use hadal_circuit::{Expr, Function, I256, Id, Literal};
use hadal_oblivious_site::{Action, Program};

use super::cast::{float, rounded_float};
use super::guard::{Estimate, Noisy};

/// A mean that is rounded to no more places than this keeps its margin.
const MOST_PLACES: i64 = 12;

/// What each of a program's computed columns is.
struct Definitions(BTreeMap<Id, Expr>);

impl Definitions {
    /// A part of the expression may have been given a column of its own.
    fn is(&self, expr: &Expr, wanted: &Expr) -> bool {
        match (expr, wanted) {
            _ if expr == wanted => true,
            (Expr::Column(id), _) => self.0.get(id).is_some_and(|own| self.is(own, wanted)),
            (Expr::Call(own, parts), Expr::Call(function, others)) => {
                own == function
                    && parts.len() == others.len()
                    && parts.iter().zip(others).all(|(part, other)| self.is(part, other))
            }
            _ => false,
        }
    }

    /// A noisy count is known above the release by the column that keeps it from being negative.
    fn shown(&self, term: &Noisy) -> Id {
        let is_it = |expr: &Expr| matches!(expr, Expr::Call(Function::Case, parts) if parts.last() == Some(&Expr::Column(term.id)));
        self.0.iter().find(|(_, expr)| term.summed.is_none() && is_it(expr)).map_or(term.id, |(id, _)| *id)
    }
}

/// As the translation of an average has it.
fn mean(sum: Id, count: Id, places: u32) -> Expr {
    let mut divisor = float(Expr::Column(count), 0);
    if places > 0 {
        divisor = Function::Multiply.of([divisor, Expr::Literal(Literal::Float(10f64.powi(places as i32).to_bits()))]);
    }
    Function::Divide.of([float(Expr::Column(sum), 0), divisor])
}

/// Within its values' range, and NULL where the noise leaves no row.
fn held(mean: &Expr, count: Id, range: [I256; 2], places: u32) -> Expr {
    let [low, high] =
        range.map(|end| Expr::Literal(Literal::Float((end.as_f64() / 10f64.powi(places as i32)).to_bits())));
    let tests = [[Expr::Column(count), Expr::number(1)], [mean.clone(), low.clone()], [high.clone(), mean.clone()]];
    let cases =
        tests.into_iter().zip([Expr::NULL, low, high]).flat_map(|(pair, result)| [Function::Less.of(pair), result]);
    Function::Case.of(cases.chain([mean.clone()]))
}

fn rewrite(expr: &mut Expr, with: &dyn Fn(&Expr) -> Option<Expr>) {
    match (with(expr), expr) {
        (Some(other), expr) => *expr = other,
        (None, Expr::Call(_, parts)) => parts.iter_mut().for_each(|part| rewrite(part, with)),
        (None, _) => {}
    }
}

/// A private answer cannot fail, and noise can make a divisor 0. So what would have failed is NULL.
fn nullify_failures(expr: &mut Expr) {
    let Expr::Call(function, parts) = expr else { return };
    parts.iter_mut().for_each(nullify_failures);
    match (function, &parts[..]) {
        (Function::Require(_), [holds, value]) => *expr = Function::Case.of([holds.clone(), value.clone(), Expr::NULL]),
        (Function::Divide | Function::Remainder, [_, divisor]) if !matches!(divisor, Expr::Literal(_)) => {
            // This is the zero of the divisor's own kind.
            let is_zero = Function::In.of([divisor.clone(), Function::Subtract.of([divisor.clone(), divisor.clone()])]);
            *expr = Function::Case.of([is_zero, Expr::NULL, expr.clone()]);
        }
        _ => {}
    }
}

/// One for each output. It adds the outputs that the margins of means need, and holds each mean to its range.
pub(super) fn estimates(program: &mut Program, noisy: &[Noisy]) -> Vec<Option<Estimate>> {
    let computed = program
        .steps
        .iter_mut()
        .filter_map(|step| if let Action::Compute(own) = &mut step.action { Some(own) } else { None });
    let mut values = Vec::from_iter(computed.flatten());
    let definitions = Definitions(values.iter().map(|own| (**own).clone()).collect());
    let (mut estimates, mut counts) = (vec![None; program.outputs.len()], Vec::new());
    for (term, own) in noisy.iter().enumerate() {
        let mut mark = |wanted: &Expr, estimate: Estimate| {
            let outputs = program
                .outputs
                .iter()
                .zip(&mut estimates)
                .filter(|(id, _)| definitions.is(&Expr::Column(**id), wanted));
            outputs.map(|(_, known)| *known = Some(estimate)).count()
        };
        mark(&Expr::Column(definitions.shown(own)), Estimate::Total { term, places: own.places });
        let Some((Some(count_term), range)) = own.summed else { continue };
        let count = definitions.shown(&noisy[count_term]);
        let quotient = mean(own.id, count, own.places);
        let estimate =
            Estimate::Mean { term, places: own.places, count_term, count: program.outputs.len() + counts.len() };
        let forms = (0..=MOST_PLACES).map(|places| rounded_float(quotient.clone(), places)).chain([quotient.clone()]);
        counts.extend((forms.map(|form| mark(&form, estimate)).sum::<usize>() > 0).then_some(count));
        let held = |expr: &Expr| {
            (matches!(expr, Expr::Call(..)) && definitions.is(expr, &quotient))
                .then(|| held(&quotient, count, range, own.places))
        };
        values.iter_mut().for_each(|(_, expr)| rewrite(expr, &held));
    }
    values.iter_mut().for_each(|(_, expr)| nullify_failures(expr));
    program.outputs.extend(counts);
    estimates
}
