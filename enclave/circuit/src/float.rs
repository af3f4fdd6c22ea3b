//! IEEE 754 doubles from integer gates, rounded to nearest as the processor rounds them. Its own instructions take
//! longer for some operands.

use crate::{Builder, Number, ONE, Wire, ZERO};

const INFINITY: u64 = 0x7ff << 52;
const NAN: u64 = 0xfff << 51;
const SIGN: u64 = 1 << 63;
/// Added to every power of two, to keep it positive.
const BIAS: u64 = 8192;

/// `digits` × 2 ^ (`power` − `BIAS`).
struct Parts {
    sign: Wire,
    digits: Wire,
    power: Wire,
    is_infinite: Wire,
    is_nan: Wire,
    is_zero: Wire,
}

fn plus(c: &Builder, wire: Wire, amount: i64) -> Wire {
    c.add(wire, c.constant(amount as u64))
}

fn parts(c: &Builder, float: Wire) -> Parts {
    let size = c.low(float, 63);
    let exponent = c.down(size, 52);
    let is_normal = c.nonzero(exponent);
    Parts {
        sign: c.down(float, 63),
        digits: c.or(c.low(size, 52), c.up(is_normal, 52)),
        power: plus(c, c.select(is_normal, exponent, ONE), BIAS as i64 - 1075),
        is_infinite: c.is(size, INFINITY),
        is_nan: c.less(c.constant(INFINITY), size),
        is_zero: c.is(size, 0),
    }
}

/// With the top bit set, and how far that moved it.
fn normalized(c: &Builder, mut digits: Wire) -> (Wire, Wire) {
    let mut moved = ZERO;
    for step in (0..6).rev() {
        let by = c.up(c.below(digits, 1 << (64 - (1 << step))), step);
        (digits, moved) = (c.shift_left(digits, by), c.or(moved, by));
    }
    (digits, moved)
}

fn normal_parts(c: &Builder, float: Wire) -> Parts {
    let own = parts(c, float);
    let (digits, moved) = normalized(c, own.digits);
    Parts { digits, power: c.subtract(own.power, moved), ..own }
}

/// The lowest bit remembers whether anything was lost.
fn shifted(c: &Builder, digits: Wire, by: Wire) -> Wire {
    let kept = c.shift_right(digits, by);
    c.or(kept, c.not(c.equal(c.shift_left(kept, by), digits)))
}

fn rounded(c: &Builder, Parts { sign, digits, power, is_infinite, is_nan, is_zero }: Parts) -> Wire {
    let (normal, moved) = normalized(c, digits);
    let (power, least) = (c.subtract(power, moved), c.constant(BIAS - 1085));
    let is_tiny = c.less(power, least);
    let normal = shifted(c, normal, c.select(is_tiny, c.subtract(least, power), ZERO));
    let (kept, exponent) = (c.down(normal, 11), c.select(is_tiny, ZERO, c.subtract(power, least)));
    let goes_up = c.less(c.constant(0x400), c.add(c.low(normal, 11), c.low(kept, 1)));
    // The hidden bit, and a carry out of the digits, both raise the exponent.
    let size = c.add(c.add(c.up(exponent, 52), kept), goes_up);
    let size = c.select(c.below(exponent, 2046), size, c.constant(INFINITY));
    let size = c.select(c.or(is_zero, c.is(digits, 0)), ZERO, size);
    let size = c.select(is_infinite, c.constant(INFINITY), size);
    c.select(is_nan, c.constant(NAN), c.or(c.up(sign, 63), size))
}

pub fn negated(c: &Builder, float: Wire) -> Wire {
    c.xor(float, c.constant(SIGN))
}

pub fn add(c: &Builder, a: Wire, b: Wire) -> Wire {
    let is_less = c.less(c.low(a, 63), c.low(b, 63));
    let (large, small) = (parts(c, c.select(is_less, b, a)), parts(c, c.select(is_less, a, b)));
    let (first, second) =
        (c.up(large.digits, 9), shifted(c, c.up(small.digits, 9), c.subtract(large.power, small.power)));
    let are_opposed = c.xor(large.sign, small.sign);
    let digits = c.select(are_opposed, c.subtract(first, second), c.add(first, second));
    let sum = Parts {
        sign: c.select(c.is(digits, 0), c.and(large.sign, small.sign), large.sign),
        digits,
        power: plus(c, large.power, -9),
        is_nan: c.or(large.is_nan, c.and(small.is_infinite, are_opposed)),
        ..large
    };
    rounded(c, sum)
}

pub fn subtract(c: &Builder, a: Wire, b: Wire) -> Wire {
    add(c, a, negated(c, b))
}

pub fn multiply(c: &Builder, a: Wire, b: Wire) -> Wire {
    let (a, b) = (normal_parts(c, a), normal_parts(c, b));
    let wide = crate::limbs::multiply(c, &[a.digits], &[b.digits], 2);
    let (is_infinite, is_zero) = (c.or(a.is_infinite, b.is_infinite), c.or(a.is_zero, b.is_zero));
    let product = Parts {
        sign: c.xor(a.sign, b.sign),
        digits: c.or(wide[1], c.nonzero(wide[0])),
        power: plus(c, c.add(a.power, b.power), 64 - BIAS as i64),
        is_infinite,
        is_nan: c.any([a.is_nan, b.is_nan, c.and(is_infinite, is_zero)]),
        is_zero,
    };
    rounded(c, product)
}

pub fn divide(c: &Builder, a: Wire, b: Wire) -> Wire {
    let (a, b) = (normal_parts(c, a), normal_parts(c, b));
    let (mut rest, divisor, mut digits) = (c.down(a.digits, 11), c.down(b.digits, 11), ZERO);
    for _ in 0..57 {
        let is_short = c.less(rest, divisor);
        rest = c.up(c.select(is_short, rest, c.subtract(rest, divisor)), 1);
        digits = c.or(c.up(digits, 1), c.not(is_short));
    }
    let quotient = Parts {
        sign: c.xor(a.sign, b.sign),
        digits: c.or(digits, c.nonzero(rest)),
        power: plus(c, c.subtract(a.power, b.power), BIAS as i64 - 56),
        is_infinite: c.or(a.is_infinite, b.is_zero),
        is_nan: c.any([a.is_nan, b.is_nan, c.and(a.is_infinite, b.is_infinite), c.and(a.is_zero, b.is_zero)]),
        is_zero: c.or(a.is_zero, b.is_infinite),
    };
    rounded(c, quotient)
}

pub fn root(c: &Builder, float: Wire) -> Wire {
    let own = normal_parts(c, float);
    let is_odd = c.low(own.power, 1);
    let (mut left, mut rest, mut digits) = (c.shift_right(own.digits, is_odd), ZERO, ZERO);
    for _ in 0..56 {
        (rest, left) = (c.or(c.up(rest, 2), c.down(left, 62)), c.up(left, 2));
        let trial = c.or(c.up(digits, 2), ONE);
        let is_short = c.less(rest, trial);
        rest = c.select(is_short, rest, c.subtract(rest, trial));
        digits = c.or(c.up(digits, 1), c.not(is_short));
    }
    let root = Parts {
        digits: c.or(digits, c.nonzero(rest)),
        power: plus(c, c.down(c.add(own.power, is_odd), 1), BIAS as i64 / 2 - 24),
        is_nan: c.or(own.is_nan, c.and(own.sign, c.not(own.is_zero))),
        ..own
    };
    rounded(c, root)
}

pub fn nearest(c: &Builder, number: &Number) -> Wire {
    let (sign, size) = number.sign_and_size(c);
    let (mut high, mut low, mut lost, mut power) = (size[0], ZERO, ZERO, c.constant(BIAS));
    for (at, limb) in size.iter().enumerate().skip(1) {
        let is_top = c.nonzero(*limb);
        (high, low) = (c.select(is_top, *limb, high), c.select(is_top, size[at - 1], low));
        lost = c.select(is_top, c.any(size[..at - 1].iter().copied()), lost);
        power = c.select(is_top, c.constant(BIAS + 64 * at as u64), power);
    }
    if size.len() > 1 {
        let (normal, moved) = normalized(c, high);
        let is_inexact = c.nonzero(c.or(lost, c.shift_left(low, moved)));
        high = c.any([normal, c.shift_right(low, c.subtract(c.constant(64), moved)), is_inexact]);
        power = c.subtract(power, moved);
    }
    rounded(c, Parts { sign, digits: high, power, is_infinite: ZERO, is_nan: ZERO, is_zero: ZERO })
}

/// A word that is ordered as the float is.
pub fn code(c: &Builder, float: Wire) -> Wire {
    c.xor(float, c.select(c.down(float, 63), c.constant(u64::MAX), c.constant(SIGN)))
}

pub fn of_code(c: &Builder, code: Wire) -> Wire {
    c.xor(code, c.select(c.down(code, 63), c.constant(SIGN), c.constant(u64::MAX)))
}
