use std::collections::BTreeMap;

use fastrand::Rng;

use crate::*;

/// The expression over secret columns of these kinds, as a function of their values. It gives the flag too.
fn compiled(expr: &Expr, kinds: &[Kind]) -> impl Fn(&[Literal]) -> Result<Literal, Flag> + use<> {
    let (c, mut next) = (Builder::default(), 0..);
    let column = |kind: &Kind| {
        let shape = Shape { kind: kind.clone(), may_be_null: true };
        let fields: Vec<_> = shape.widths().into_iter().map(|bits| c.input(next.next().unwrap(), bits)).collect();
        Value::of_fields(&c, &shape, &fields)
    };
    let columns: BTreeMap<_, _> = (0..).map(Id).zip(kinds.iter().map(column)).collect();
    let mut evaluator = Evaluator::new(&c, &columns);
    let result = evaluator.value(expr, ONE).unwrap();
    let (circuit, used) = c.extract(&[&[evaluator.flags, result.present], &result.parts[..]].concat());
    let kinds = kinds.to_vec();
    move |row| {
        let mut words = Vec::new();
        for (kind, value) in kinds.iter().zip(row) {
            words.push((*value != Literal::Null).into());
            kind.encode(value, |part| words.push(part)).unwrap();
        }
        let outputs = circuit.in_the_clear(&Vec::from_iter(used.iter().map(|at| words[*at])), 0);
        let value = || if outputs[1] == 1 { result.kind.decode(&outputs[2..]).unwrap() } else { Literal::Null };
        Flag::first_in(outputs[0]).map_or_else(|| Ok(value()), Err)
    }
}

fn call(function: Function, columns: u32) -> Expr {
    function.of((0..columns).map(|at| Expr::Column(Id(at))))
}

fn number(value: impl Into<I256>) -> Literal {
    Literal::Number(value.into())
}

fn any_number(draw: &mut Rng) -> I256 {
    I256::from(draw.i128(..) >> draw.u32(2..128))
}

fn any_range(draw: &mut Rng) -> (I256, I256) {
    let (one, other) = (any_number(draw), any_number(draw));
    if draw.u8(..5) == 0 { (one, one) } else { (one.min(other), one.max(other)) }
}

fn within(draw: &mut Rng, (least, most): (I256, I256)) -> I256 {
    [least, most, any_number(draw).clamp(least, most), least + I256::from(draw.u128(..)) % (most - least + 1)]
        [draw.usize(..4)]
}

#[test]
fn numbers_of_any_range_agree_with_256_bits() {
    type Oracle = fn(I256, I256) -> Option<I256>;
    let oracles: [(Function, Oracle); 7] = [
        (Function::Add, I256::checked_add),
        (Function::Subtract, I256::checked_sub),
        (Function::Multiply, I256::checked_mul),
        (Function::Divide, I256::checked_div),
        (Function::Remainder, I256::checked_rem),
        (Function::Less, |a, b| Some((a < b).into())),
        (Function::In, |a, b| Some((a == b).into())),
    ];
    let draw = &mut Rng::with_seed(1);
    for _ in 0..150 {
        let ranges = [any_range(draw), any_range(draw)];
        let kinds = ranges.map(|(least, most)| Kind::Number(least, most));
        let by = any_number(draw).abs() + 1;
        let [floor, modulo, float] =
            [Function::Floor(by), Function::Modulo(by), Function::ToFloat].map(|own| compiled(&call(own, 1), &kinds));
        for (function, oracle) in &oracles {
            let circuit = compiled(&call(function.clone(), 2), &kinds);
            for _ in 0..8 {
                let [a, b] = ranges.map(|range| within(draw, range));
                let row = [number(a), number(b)];
                assert_eq!(circuit(&row), oracle(a, b).map(number).ok_or(Flag::DivisionByZero), "{function:?} {a} {b}");
                assert_eq!(circuit(&[Literal::Null, number(b)]), Ok(Literal::Null));
                assert_eq!((floor(&row), modulo(&row)), (Ok(number(a.div_euclid(by))), Ok(number(a.rem_euclid(by)))));
                assert_eq!(float(&row), Ok(Literal::Float((a.as_i128() as f64).to_bits())), "{a}");
            }
        }
    }
}

#[test]
fn floats_round_as_the_processor_does() {
    let special = [0.0, -0.0, 1.0, f64::MAX, f64::MIN_POSITIVE, 5e-324, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    type Oracle = fn(f64, f64) -> f64;
    let oracles: [(Function, u32, Oracle); 5] = [
        (Function::Add, 2, |a, b| a + b),
        (Function::Subtract, 2, |a, b| a - b),
        (Function::Multiply, 2, |a, b| a * b),
        (Function::Divide, 2, |a, b| a / b),
        (Function::Root, 1, |a, _| a.sqrt()),
    ];
    let mut draw = Rng::with_seed(2);
    for (function, count, oracle) in oracles {
        let circuit = compiled(&call(function.clone(), count), &[Kind::Float, Kind::Float]);
        for _ in 0..30_000 {
            let mut any = |near: u64| match draw.u8(..6) {
                0 => special[draw.usize(..special.len())],
                1 => f64::from(draw.i16(..)) / 8.0,
                2 => f64::from_bits(draw.u64(..) >> draw.u8(..64)),
                3 => f64::from_bits(near ^ draw.u64(..) >> draw.u8(6..64)),
                _ => f64::from_bits(draw.u64(..)),
            };
            let a = any(0);
            let b = any(a.to_bits());
            let expected = Some(oracle(a, b)).filter(|result| !result.is_nan()).unwrap_or(f64::NAN);
            let row = [a, b].map(|float| Literal::Float(float.to_bits()));
            assert_eq!(circuit(&row), Ok(Literal::Float(expected.to_bits())), "{function:?} {a:e} {b:e}");
        }
    }
}

#[test]
fn dates_agree_with_counting_the_days() {
    let days = [Kind::Number(i32::MIN.into(), i32::MAX.into())];
    let parts = [Function::Year, Function::Month, Function::Day].map(|part| compiled(&call(part, 1), &days));
    let mut count = -135_140;
    for year in 1600..2101 {
        let february = 28 + i32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
        for (month, length) in (1..).zip([31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]) {
            for day in [1, length] {
                let found = parts.each_ref().map(|part| part(&[number(count + day - 1)]).unwrap());
                assert_eq!(found, [year, month, day].map(number));
            }
            count += length;
        }
    }
}

fn matches(pattern: &[char], text: &[char]) -> bool {
    match (pattern, text) {
        (['%', rest @ ..], _) => (0..=text.len()).any(|skip| matches(rest, &text[skip..])),
        ([own, rest @ ..], [first, others @ ..]) => (*own == '_' || own == first) && matches(rest, others),
        _ => pattern.is_empty() && text.is_empty(),
    }
}

#[test]
fn text_agrees_with_its_characters_whether_or_not_it_is_listed() {
    let draw = &mut Rng::with_seed(3);
    let spelled = |text: &[char]| String::from_iter(text).into_bytes();
    for _ in 0..100 {
        let mut some = |letters: &[char], most| {
            Vec::from_iter((0..draw.usize(..most)).map(|_| letters[draw.usize(..letters.len())]))
        };
        let texts = Vec::from_iter((0..12).map(|_| some(&['a', 'a', 'b', '\0', 'å', '京', '🦀'], 12)));
        let pattern = some(&['a', 'b', 'å', '京', '%', '%', '_'], 6);
        let tokens = spelled(&pattern).into_iter().map(|byte| match byte {
            b'%' => Token::Anything,
            b'_' => Token::AnyCharacter,
            _ => Token::Byte(byte),
        });
        let (skip, count) = (draw.usize(..9), draw.bool().then(|| draw.usize(..9)));
        let bytes = Vec::from_iter(texts.iter().map(|text| spelled(text)));
        let kinds =
            [Kind::Text(bytes.iter().map(Vec::len).max().unwrap()), Kind::listing(bytes.clone()), Kind::Text(48)];
        let pair = [kinds[draw.usize(..3)].clone(), kinds[draw.usize(..3)].clone()];
        let [like, substring, characters] =
            [Function::Like(tokens.collect()), Function::Substring(skip, count), Function::Characters]
                .map(|function| compiled(&call(function, 1), &pair));
        let less = compiled(&call(Function::Less, 2), &pair);
        let after = Function::Less.of([Expr::Literal(Literal::Text(spelled(&pattern))), Expr::Column(Id(0))]);
        let after = compiled(&after, &pair);
        for (text, other) in texts.iter().zip(texts.iter().rev()) {
            let row = [text, other].map(|text| Literal::Text(spelled(text)));
            let part = Vec::from_iter(text.iter().copied().skip(skip).take(count.unwrap_or(99)));
            assert_eq!(like(&row), Ok(number(matches(&pattern, text))), "{pattern:?} {text:?}");
            assert_eq!(substring(&row), Ok(Literal::Text(spelled(&part))), "{text:?} {skip} {count:?}");
            assert_eq!(characters(&row), Ok(number(text.len() as u64)));
            assert_eq!((less(&row), after(&row)), (Ok(number(text < other)), Ok(number(pattern < *text))));
        }
    }
}

#[test]
fn logic_has_three_values_and_an_arm_that_is_not_taken_raises_nothing() {
    let truths = [number(0), Literal::Null, number(1)];
    let kinds = [0, 0].map(|least| Kind::Number(least.into(), I256::ONE));
    let [and, or] = [Function::And, Function::Or].map(|function| compiled(&call(function, 2), &kinds));
    for (a, b) in (0..9).map(|pair| (pair / 3, pair % 3)) {
        let row = [truths[a].clone(), truths[b].clone()];
        assert_eq!((and(&row), or(&row)), (Ok(truths[a.min(b)].clone()), Ok(truths[a.max(b)].clone())));
    }
    let inverse = Function::Divide.of([Expr::number(7), Expr::Column(Id(1))]);
    let guarded = compiled(&Function::Case.of([Expr::Column(Id(0)), inverse, Expr::number(-1)]), &kinds);
    assert_eq!(guarded(&[number(0), number(0)]), Ok(number(-1)));
    assert_eq!(guarded(&[number(1), number(1)]), Ok(number(7)));
    assert_eq!(guarded(&[number(1), number(0)]), Err(Flag::DivisionByZero));
}
