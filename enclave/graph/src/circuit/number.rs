//! Fixed-point arithmetic: whole numbers of some unit, and fractions of them. Nothing is negative, and nothing overflows.

use std::collections::VecDeque;

use super::{Bit, Builder, ONE, ZERO};

/// Its bits, the lowest first.
#[derive(Clone)]
pub struct Number(pub(crate) Vec<Bit>);

/// From 0 to 1. All its bits but the highest are after the point.
pub struct Fraction(Vec<Bit>);

impl Number {
    pub fn constant(value: u64) -> Self {
        Self((0..u64::BITS - value.leading_zeros()).map(|bit| if value >> bit & 1 == 1 { ONE } else { ZERO }).collect())
    }

    fn bit(&self, at: usize) -> Bit {
        self.0.get(at).copied().unwrap_or(ZERO)
    }

    /// With just so many bits, for a value that is known to fit.
    pub fn sized(&self, width: usize) -> Self {
        Self((0..width).map(|at| self.bit(at)).collect())
    }
}

impl Builder {
    pub(crate) fn input(&self, width: usize) -> Number {
        Number((0..width).map(|_| self.input_bit()).collect())
    }

    fn majority(&self, x: Bit, y: Bit, z: Bit) -> Bit {
        self.xor(z, self.and(self.xor(x, z), self.xor(y, z)))
    }

    /// Adds bits of every weight, with one AND for each that is absorbed. Taking them in turn keeps the tree shallow.
    fn total(&self, mut columns: Vec<VecDeque<Bit>>) -> Number {
        let (mut bits, mut carries) = (Vec::new(), Vec::new());
        while bits.len() < columns.len() || !carries.is_empty() {
            let mut column = columns.get_mut(bits.len()).map(std::mem::take).unwrap_or_default();
            column.extend(carries.drain(..));
            column.retain(|bit| *bit != ZERO);
            while column.len() > 1 {
                let [x, y, z] = [(); 3].map(|()| column.pop_front().unwrap_or(ZERO));
                carries.push(self.majority(x, y, z));
                column.push_back(self.xor(self.xor(x, y), z));
            }
            bits.push(column.pop_front().unwrap_or(ZERO));
        }
        Number(bits)
    }

    /// As wide as it needs to be.
    pub fn sum<'a>(&self, terms: impl IntoIterator<Item = &'a Number>) -> Number {
        let mut columns = Vec::<VecDeque<Bit>>::new();
        for term in terms {
            columns.resize_with(columns.len().max(term.0.len()), VecDeque::new);
            columns.iter_mut().zip(&term.0).for_each(|(column, bit)| column.push_back(*bit));
        }
        self.total(columns)
    }

    /// The difference, which wraps, and whether it did. The borrows come from Sklansky's prefix tree, since a division
    /// must wait for one subtraction after another.
    pub(crate) fn subtract(&self, from: &Number, taken: &Number) -> (Number, Bit) {
        let width = from.0.len().max(taken.0.len());
        let unlike = Vec::from_iter((0..width).map(|at| self.xor(from.bit(at), taken.bit(at))));
        // For each run of bits: whether it borrows, and whether it passes a borrow on.
        let mut runs = Vec::from_iter(
            (0..width).map(|at| (self.and(self.not(from.bit(at)), taken.bit(at)), self.not(unlike[at]))),
        );
        for span in (0..).map(|level| 1 << level).take_while(|span| *span < width) {
            for at in (0..width).filter(|at| at & span != 0) {
                let ((borrows, passes), lower) = (runs[at], runs[(at & !(span - 1)) - 1]);
                runs[at] = (self.xor(borrows, self.and(passes, lower.0)), self.and(passes, lower.1));
            }
        }
        let borrow = |into: usize| into.checked_sub(1).map_or(ZERO, |below| runs[below].0);
        (Number((0..width).map(|at| self.xor(unlike[at], borrow(at))).collect()), borrow(width))
    }

    pub fn less(&self, one: &Number, other: &Number) -> Bit {
        self.subtract(one, other).1
    }

    pub fn select(&self, condition: Bit, then: &Number, otherwise: &Number) -> Number {
        let bit = |at| self.xor(otherwise.bit(at), self.and(condition, self.xor(then.bit(at), otherwise.bit(at))));
        Number((0..then.0.len().max(otherwise.0.len())).map(bit).collect())
    }

    /// By how much it is above the floor, or else 0.
    pub fn excess(&self, number: &Number, floor: &Number) -> Number {
        let (difference, is_below) = self.subtract(number, floor);
        self.select(is_below, &Number::constant(0), &difference).sized(number.0.len())
    }

    pub fn least(&self, one: &Number, other: &Number) -> Number {
        self.select(self.less(one, other), one, other).sized(one.0.len().min(other.0.len()))
    }

    /// Rounded down, for a part that is at most its whole. 0 of 0 is some number below 2.
    pub fn ratio(&self, part: &Number, whole: &Number, places: usize) -> Fraction {
        let (width, mut bits) = (whole.0.len(), Vec::new());
        let mut rest = part.sized(width);
        for _ in 0..=places {
            let (difference, is_below) = self.subtract(&rest, whole);
            bits.push(self.not(is_below));
            rest = Number([ZERO].into_iter().chain(self.select(is_below, &rest, &difference).sized(width).0).collect());
        }
        bits.reverse();
        Fraction(bits)
    }

    /// Rounded down.
    pub fn times(&self, number: &Number, Fraction(fraction): &Fraction) -> Number {
        let mut columns = vec![VecDeque::new(); number.0.len() + fraction.len()];
        // A ratio's high bits are ready first.
        for (place, factor) in fraction.iter().enumerate().rev() {
            number.0.iter().enumerate().for_each(|(at, bit)| columns[place + at].push_back(self.and(*bit, *factor)));
        }
        Number(self.total(columns).0.split_off(fraction.len() - 1)).sized(number.0.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bits;

    #[test]
    fn every_operation_agrees_with_the_processors() {
        let mut draw = fastrand::Rng::with_seed(1);
        for _ in 0..400 {
            let (widths, places, c) = ([(); 3].map(|()| draw.usize(1..=32)), draw.usize(..=28), Builder::default());
            let [x, y, z] = widths.map(|width| match draw.u8(..5) {
                0 => 0,
                1 => bits::mask(width),
                _ => draw.u64(..) & bits::mask(draw.usize(1..=width)),
            });
            let [a, b, d] = &widths.map(|width| c.input(width));
            let cases = [
                (c.sum([a, b, d, &Number::constant(5)]), x + y + z + 5),
                (c.excess(a, b), x.saturating_sub(y)),
                (c.least(a, b), x.min(y)),
                (c.select(c.less(a, b), d, a), if x < y { z } else { x }),
                (c.times(d, &c.ratio(&c.least(a, b), b, places)), (z * ((x.min(y) << places) / y.max(1))) >> places),
            ];
            let inputs = [x, y, z].into_iter().zip(widths).flat_map(|(value, width)| bits::of_number(value, width));
            let inputs = bits::sliced(&[inputs.collect()]);
            for (at, (number, expected)) in cases.into_iter().enumerate().filter(|(at, _)| *at < 4 || y > 0) {
                let got = bits::number(&bits::lane(&c.finish(number.0).in_the_clear(&inputs), 0));
                assert_eq!(got, expected, "operation {at} of {x}, {y} and {z}, to {places} places");
            }
        }
    }
}
