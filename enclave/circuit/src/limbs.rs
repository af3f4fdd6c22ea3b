//! Unsigned numbers of several words, the least first. A missing word is zero, and results wrap at `count` words.

use ethnum::I256;

use crate::{Builder, Wire, ZERO};

fn at(limbs: &[Wire], index: usize) -> Wire {
    limbs.get(index).copied().unwrap_or(ZERO)
}

pub(crate) fn count_for(bits: u32) -> usize {
    bits.div_ceil(64).max(1) as usize
}

pub(crate) fn bits(c: &Builder, limbs: &[Wire]) -> u32 {
    limbs.iter().rposition(|limb| *limb != ZERO).map_or(0, |top| 64 * top as u32 + c.bits(limbs[top]))
}

pub(crate) fn constant(c: &Builder, value: I256, count: usize) -> Vec<Wire> {
    (0..count).map(|limb| c.constant((value >> (64 * limb).min(255)).as_u64())).collect()
}

pub(crate) fn truncate(c: &Builder, limbs: &[Wire], bits: u32) -> Vec<Wire> {
    (0..count_for(bits)).map(|limb| c.low(at(limbs, limb), (bits - 64 * limb as u32).min(64))).collect()
}

fn add_with_carry(c: &Builder, a: Wire, b: Wire) -> (Wire, Wire) {
    let sum = c.add(a, b);
    (sum, if c.most(a).checked_add(c.most(b)).is_some() { ZERO } else { c.less(sum, a) })
}

pub(crate) fn add(c: &Builder, a: &[Wire], b: &[Wire], count: usize) -> Vec<Wire> {
    let mut carry = ZERO;
    let limb = |limb| {
        let (sum, first) = add_with_carry(c, at(a, limb), at(b, limb));
        let (sum, second) = add_with_carry(c, sum, carry);
        carry = c.or(first, second);
        sum
    };
    (0..count).map(limb).collect()
}

pub(crate) fn subtract(c: &Builder, a: &[Wire], b: &[Wire], count: usize) -> Vec<Wire> {
    let mut borrow = ZERO;
    let limb = |limb| {
        let (a, b) = (at(a, limb), at(b, limb));
        let difference = c.subtract(c.subtract(a, b), borrow);
        borrow = c.or(c.less(a, b), c.and(borrow, c.equal(a, b)));
        difference
    };
    (0..count).map(limb).collect()
}

pub(crate) fn shift_left(c: &Builder, limbs: &[Wire], by: u32, count: usize) -> Vec<Wire> {
    let from = |limb: usize, back: u32| limb.checked_sub((by / 64 + back) as usize).map_or(ZERO, |own| at(limbs, own));
    (0..count).map(|limb| c.or(c.up(from(limb, 0), by % 64), c.down(from(limb, 1), 64 - by % 64))).collect()
}

pub(crate) fn shift_right(c: &Builder, limbs: &[Wire], by: u32, count: usize) -> Vec<Wire> {
    let (skip, by) = ((by / 64) as usize, by % 64);
    let carried = |limb: usize| if by == 0 { ZERO } else { c.up(at(limbs, limb + skip + 1), 64 - by) };
    (0..count).map(|limb| c.or(c.down(at(limbs, limb + skip), by), carried(limb))).collect()
}

pub(crate) fn multiply(c: &Builder, a: &[Wire], b: &[Wire], count: usize) -> Vec<Wire> {
    let halves = |limbs: &[Wire]| Vec::from_iter(limbs.iter().flat_map(|limb| [*limb, c.down(*limb, 32)]));
    let (a, b, mut total) = (halves(a), halves(b), vec![ZERO; count]);
    for (i, a) in a.iter().enumerate().take(2 * count) {
        for (j, b) in b.iter().enumerate().take(2 * count - i) {
            total = add(c, &total, &shift_left(c, &[c.multiply(*a, *b)], 32 * (i + j) as u32, count), count);
        }
    }
    total
}

pub(crate) fn less(c: &Builder, a: &[Wire], b: &[Wire]) -> Wire {
    let from_the_top = |limbs: &[Wire]| Vec::from_iter((0..a.len().max(b.len())).rev().map(|limb| at(limbs, limb)));
    c.before(&from_the_top(a), &from_the_top(b))
}

pub(crate) fn select(c: &Builder, test: Wire, yes: &[Wire], no: &[Wire]) -> Vec<Wire> {
    (0..yes.len().max(no.len())).map(|limb| c.select(test, at(yes, limb), at(no, limb))).collect()
}

/// Long division, with a step for every bit that the dividend could have. Returns the quotient and the remainder.
pub(crate) fn divide(c: &Builder, dividend: &[Wire], divisor: &[Wire]) -> (Vec<Wire>, Vec<Wire>) {
    let count = count_for(bits(c, divisor) + 1);
    let (mut quotient, mut rest) = (vec![ZERO; dividend.len()], vec![ZERO; count]);
    for bit in (0..bits(c, dividend)).rev() {
        let limb = (bit / 64) as usize;
        rest = shift_left(c, &rest, 1, count);
        rest[0] = c.or(rest[0], c.low(c.down(dividend[limb], bit % 64), 1));
        let is_short = less(c, &rest, divisor);
        rest = select(c, is_short, &rest, &subtract(c, &rest, divisor, count));
        quotient[limb] = c.or(c.up(quotient[limb], 1), c.not(is_short));
    }
    (quotient, rest)
}
