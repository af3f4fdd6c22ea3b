//! Exact numbers. Each has a public range and is held as its distance from the least, in just the bits that this takes.
//! A result's range follows from its operands', so nothing wraps.

use ethnum::I256;

use crate::{Builder, ONE, Wire, ZERO, limbs};

/// No number has more digits than SQL's widest decimal.
const MAX_DIGITS: u32 = 76;

#[derive(Clone)]
pub struct Number {
    pub(crate) code: Vec<Wire>,
    pub least: I256,
    pub most: I256,
}

pub fn power_of_ten(digits: u32) -> I256 {
    I256::new(10).pow(digits)
}

pub(crate) fn bits_between(least: I256, most: I256) -> u32 {
    256 - (most - least).leading_zeros()
}

fn count_between(least: I256, most: I256) -> usize {
    limbs::count_for(bits_between(least, most))
}

impl Number {
    pub(crate) fn coded(c: &Builder, code: &[Wire], least: I256, most: I256) -> Self {
        Self { code: limbs::truncate(c, code, bits_between(least, most)), least, most }
    }

    pub fn constant(value: impl Into<I256>) -> Self {
        let value = value.into();
        Self { code: vec![ZERO], least: value, most: value }
    }

    /// Its value, if that is the same in every row.
    pub(crate) fn known(&self, c: &Builder) -> Option<I256> {
        let code = self.code.iter().try_rfold(I256::ZERO, |all, limb| Some((all << 64) + I256::from(c.known(*limb)?)));
        Some(self.least + code?)
    }

    /// A word that is known to be no more than `most`.
    pub fn of_word(c: &Builder, word: Wire, most: u64) -> Self {
        Self::coded(c, &[word], I256::ZERO, most.into())
    }

    fn size(&self) -> I256 {
        self.least.abs().max(self.most.abs())
    }

    /// Its distance from `origin`, modulo that many words.
    fn counted_from(&self, c: &Builder, origin: I256, count: usize) -> Vec<Wire> {
        limbs::add(c, &self.code, &limbs::constant(c, self.least - origin, count), count)
    }

    /// The same value, which the caller knows to be in this range.
    pub fn ranging(&self, c: &Builder, least: impl Into<I256>, most: impl Into<I256>) -> Self {
        let (least, most) = (least.into(), most.into());
        Self::coded(c, &self.counted_from(c, least, count_between(least, most)), least, most)
    }

    /// The same value if it is in this range, and whether it is not.
    pub fn within(&self, c: &Builder, least: I256, most: I256) -> (Self, Wire) {
        let is_low = if self.least < least { self.less(c, &Self::constant(least)) } else { ZERO };
        let is_high = if self.most > most { Self::constant(most).less(c, self) } else { ZERO };
        (self.ranging(c, self.least.clamp(least, most), self.most.clamp(least, most)), c.or(is_low, is_high))
    }

    pub fn held_to_digits(&self, c: &Builder, digits: u32) -> (Self, Wire) {
        self.within(c, 1 - power_of_ten(digits), power_of_ten(digits) - 1)
    }

    pub(crate) fn fitted(&self, c: &Builder) -> (Self, Wire) {
        self.held_to_digits(c, MAX_DIGITS)
    }

    pub fn less(&self, c: &Builder, other: &Self) -> Wire {
        let (least, most) = (self.least.min(other.least), self.most.max(other.most));
        let count = count_between(least, most);
        limbs::less(c, &self.counted_from(c, least, count), &other.counted_from(c, least, count))
    }

    pub fn select(c: &Builder, test: Wire, yes: &Self, no: &Self) -> Self {
        let (least, most) = (yes.least.min(no.least), yes.most.max(no.most));
        let code = limbs::select(c, test, &yes.ranging(c, least, most).code, &no.ranging(c, least, most).code);
        Self { code, least, most }
    }

    pub fn plus(&self, c: &Builder, other: &Self) -> Self {
        let (least, most) = (self.least + other.least, self.most + other.most);
        Self::coded(c, &limbs::add(c, &self.code, &other.code, count_between(least, most)), least, most)
    }

    pub fn negated(&self, c: &Builder) -> Self {
        let span = limbs::constant(c, self.most - self.least, self.code.len());
        Self::coded(c, &limbs::subtract(c, &span, &self.code, span.len()), -self.most, -self.least)
    }

    pub fn minus(&self, c: &Builder, other: &Self) -> Self {
        self.plus(c, &other.negated(c))
    }

    /// For operands whose product cannot pass 76 digits.
    pub fn times(&self, c: &Builder, other: &Self) -> Self {
        let mut corners = [self.least, self.most].map(|own| [own * other.least, own * other.most]).concat();
        corners.sort();
        let (least, most) = (corners[0], corners[3]);
        let count = count_between(least, most);
        let [a, b] = [self, other].map(|factor| factor.counted_from(c, I256::ZERO, count));
        let code = limbs::subtract(c, &limbs::multiply(c, &a, &b, count), &limbs::constant(c, least, count), count);
        Self::coded(c, &code, least, most)
    }

    /// The product, and whether the operands were too large for it.
    pub(crate) fn checked_times(&self, c: &Builder, other: &Self) -> (Self, Wire) {
        let (small, large) = if self.size() < other.size() { (self, other) } else { (other, self) };
        let (small, first) = small.held_to_digits(c, MAX_DIGITS / 2);
        let room = (power_of_ten(MAX_DIGITS) - 1) / small.size().max(I256::ONE);
        let (large, second) = large.within(c, -room, room);
        (small.times(c, &large), c.or(first, second))
    }

    /// Whether it is negative, and its size.
    pub(crate) fn sign_and_size(&self, c: &Builder) -> (Wire, Vec<Wire>) {
        let is_negative = if self.least >= 0 { ZERO } else { self.less(c, &Self::constant(0)) };
        let count = count_between(I256::ZERO, self.size());
        let [own, opposite] = [self, &self.negated(c)].map(|number| number.counted_from(c, I256::ZERO, count));
        let size = limbs::select(c, is_negative, &opposite, &own);
        (is_negative, limbs::truncate(c, &size, bits_between(I256::ZERO, self.size())))
    }

    fn signed(c: &Builder, is_negative: Wire, size: &[Wire], most: I256) -> Self {
        let size = Self::coded(c, size, I256::ZERO, most);
        if is_negative == ZERO { size } else { Self::select(c, is_negative, &size.negated(c), &size) }
    }

    /// The quotient towards zero, the remainder, and whether the divisor is zero.
    pub(crate) fn divided(&self, c: &Builder, divisor: &Self) -> (Self, Self, Wire) {
        let ((own_sign, own), (sign, by)) = (self.sign_and_size(c), divisor.sign_and_size(c));
        let (quotient, rest) = match divisor.least == divisor.most && divisor.least != 0 {
            true => {
                let (quotient, rest) = Self::coded(c, &own, I256::ZERO, self.size()).floored(c, divisor.size());
                (quotient.code, rest.code)
            }
            false => limbs::divide(c, &own, &by),
        };
        let smallest = if divisor.least > 0 { divisor.least } else { I256::ONE };
        (
            Self::signed(c, c.xor(own_sign, sign), &quotient, self.size() / smallest),
            Self::signed(c, own_sign, &rest, self.size().min(divisor.size().max(I256::ONE) - 1)),
            c.not(c.nonzero(c.any(by))),
        )
    }

    /// The quotient by a positive constant, rounded down, and the remainder.
    pub fn floored(&self, c: &Builder, by: impl Into<I256>) -> (Self, Self) {
        let by = by.into();
        let (least, most) = (self.least.div_euclid(by), self.most.div_euclid(by));
        let own = self.ranging(c, least * by, self.most);
        let (bits, spare) = (bits_between(own.least, own.most), bits_between(I256::ONE, by));
        let code = match bits + spare < 250 {
            // Granlund and Montgomery: a reciprocal that is rounded up at this many bits gives the exact quotient.
            true => {
                let reciprocal = ((I256::ONE << (bits + spare)) + by - 1) / by;
                let count = limbs::count_for(2 * bits + 1);
                let product = limbs::multiply(c, &own.code, &limbs::constant(c, reciprocal, count.min(4)), count);
                limbs::shift_right(c, &product, bits + spare, own.code.len())
            }
            false => limbs::divide(c, &own.code, &limbs::constant(c, by, 4)).0,
        };
        let quotient = Self::coded(c, &code, least, most);
        let count = count_between(I256::ZERO, by - 1);
        let taken = limbs::multiply(c, &quotient.code, &limbs::constant(c, by, count), count);
        (quotient, Self::coded(c, &limbs::subtract(c, &own.code, &taken, count), I256::ZERO, by - 1))
    }

    /// Its code in pieces of `bits` each, which leave room in a word to be added up.
    pub fn pieces(&self, c: &Builder, bits: u32) -> Vec<Wire> {
        let piece = |at: u32| c.low(limbs::shift_right(c, &self.code, at * bits, 1)[0], bits);
        (0..bits_between(self.least, self.most).div_ceil(bits)).map(piece).collect()
    }

    /// The sum of `count` numbers of this range, from the sums of their pieces.
    pub fn total(&self, c: &Builder, sums: &[Wire], bits: u32, count: &Self) -> Self {
        let most = (self.most - self.least) * count.most;
        let words = count_between(I256::ZERO, most);
        let gather = |total: Vec<Wire>, (at, sum): (u32, &Wire)| {
            limbs::add(c, &total, &limbs::shift_left(c, &[*sum], at * bits, words), words)
        };
        let codes = Self::coded(c, &(0..).zip(sums).fold(Vec::new(), gather), I256::ZERO, most);
        let total = codes.plus(c, &count.times(c, &Self::constant(self.least)));
        total.ranging(c, self.least.min(I256::ZERO) * count.most, self.most.max(I256::ZERO) * count.most)
    }

    /// For a number from 0 to 1.
    pub(crate) fn truth(&self, c: &Builder) -> Wire {
        if self.least > 0 { ONE } else { self.ranging(c, 0, 1).code[0] }
    }
}
