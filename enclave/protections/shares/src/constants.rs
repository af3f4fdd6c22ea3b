//! Taking a program's constants out of it, so that they can be shared. What stays of each is a kind that hides its value.

use std::collections::BTreeMap;

use hadal_circuit::{Expr, Function, I256, Id, Kind, Literal, Token, power_of_ten};
use hadal_oblivious_site::{Action, Join, Program};

const LEAST_TEXT_BYTES: usize = 16;
const LEAST_COMPARED_RANGE: u64 = 1 << 32;

/// Of the columns that are read as they are stored.
type Kinds = BTreeMap<Id, Kind>;

/// The narrowest of a few ranges that has the number. One that is only compared does not show its sign.
fn tier(number: I256, is_compared: bool) -> Kind {
    let bits = [8, 16, 31, 63, 127, 253].into_iter().skip(if is_compared { 2 } else { 0 });
    let size =
        bits.map(|bits| I256::ONE << bits).find(|size| (-size..*size).contains(&number)).unwrap_or(number.abs() + 1);
    Kind::Number(
        if is_compared || number < 0 { -size } else { I256::ZERO },
        if is_compared || number >= 0 { size - 1 } else { -I256::ONE },
    )
}

fn hide(kind: Kind, literal: &Literal, words: &mut Vec<u64>) -> Expr {
    let first = words.len();
    kind.encode(literal, |word| words.push(word));
    Expr::Secret(first, kind)
}

/// A constant that compares with a narrow column as this one does, and is hardly wider than it. It shows nothing of its size.
fn clamped(literal: &Literal, column: &Kind) -> Option<(Kind, Literal)> {
    match (column, literal) {
        (&Kind::Number(least, most), Literal::Number(number)) if most - least < I256::from(LEAST_COMPARED_RANGE) => {
            Some((Kind::Number(least, most + 1), Literal::Number((*number).clamp(least, most + 1))))
        }
        (&Kind::Text(width @ 1..LEAST_TEXT_BYTES), Literal::Text(text)) => {
            Some((Kind::Text(width + 1), Literal::Text(text[..text.len().min(width + 1)].to_vec())))
        }
        _ => None,
    }
}

fn conceal_beside_a_column(expr: &mut Expr, kinds: &Kinds, words: &mut Vec<u64>) {
    // `clamped` keeps the answer only to whether the column is the less.
    if let Expr::Call(Function::Less, sides) = expr
        && let [Expr::Literal(Literal::Number(number)), Expr::Column(id)] = sides[..]
        && kinds.get(&id).is_some_and(|kind| clamped(&Literal::Number(number), kind).is_some())
    {
        *expr = Function::Not.of([Function::Less.of([Expr::Column(id), Expr::number(number + 1)])]);
    }
    let Expr::Call(function @ (Function::Less | Function::In), arguments) = expr else { return };
    let Some((Expr::Column(id), others)) = arguments.split_first_mut() else { return };
    let Some(column) = kinds.get(id) else { return };
    for other in others {
        let Expr::Literal(literal) = other else { continue };
        let equalled = match (&*function, column, &*literal) {
            (Function::In, Kind::Number(least, most), Literal::Number(number)) if number < least => {
                Literal::Number(most + 1)
            }
            _ => literal.clone(),
        };
        if let Some((kind, literal)) = clamped(&equalled, column) {
            *other = hide(kind, &literal, words);
        }
    }
}

fn conceal(expr: &mut Expr, is_compared: bool, kinds: &Kinds, words: &mut Vec<u64>) {
    conceal_beside_a_column(expr, kinds, words);
    match expr {
        // These are how decimals are scaled and truths are written.
        Expr::Literal(Literal::Number(number))
            if !is_compared && (*number == 0 || (0..=76).any(|digits| power_of_ten(digits) == *number)) => {}
        Expr::Literal(literal @ (Literal::Number(_) | Literal::Float(_) | Literal::Text(_))) => {
            let kind = match &*literal {
                Literal::Number(number) => tier(*number, is_compared),
                Literal::Text(text) => Kind::Text(text.len().next_power_of_two().max(LEAST_TEXT_BYTES)),
                _ => Kind::Float,
            };
            *expr = hide(kind, literal, words);
        }
        Expr::Call(function, arguments) => {
            let compares = matches!(function, Function::In | Function::Less | Function::Same);
            arguments.iter_mut().for_each(|argument| conceal(argument, compares, kinds, words));
            for token in if let Function::Like(pattern) = function { &mut pattern[..] } else { &mut [] } {
                if let Token::Byte(byte) = *token {
                    *token = Token::Given;
                    arguments.push(hide(
                        Kind::Number(I256::ZERO, u8::MAX.into()),
                        &Literal::Number(byte.into()),
                        words,
                    ));
                }
            }
        }
        Expr::Literal(Literal::Null) | Expr::Column(_) | Expr::Secret(..) => {}
    }
}

/// The program with its constants taken out, and their words.
pub fn concealed(program: &Program) -> (Program, Vec<u64>) {
    let (mut program, mut words) = (program.clone(), Vec::new());
    let mut kinds = Kinds::new();
    for step in &mut program.steps {
        match &mut step.action {
            Action::Scan { table, columns } => kinds.extend(columns.iter().filter_map(|(id, position)| {
                Some((*id, program.tables.get(*table)?.shapes.get(*position)?.kind.clone()))
            })),
            Action::Filter(expr) | Action::Join(Join { filter: Some(expr), .. }) => {
                conceal(expr, false, &kinds, &mut words)
            }
            Action::Compute(values) => values.iter_mut().for_each(|(_, expr)| conceal(expr, false, &kinds, &mut words)),
            _ => {}
        }
    }
    (program, words)
}
