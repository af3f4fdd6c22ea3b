//! Conditional swaps, up to three layers of a network at a time. The keys decide each swap in registers, and the same
//! swaps are then replayed on every other word.

use std::marker::PhantomData;
use std::ops::Range;

use super::Kernel;
use super::lanes::{Lanes, SIGN};

/// A buffer's rows come in whole squares of four quads.
pub(crate) const GROUP_ROWS: usize = 16;

/// A *quad* is four rows: their first words, then their second words, and so on.
pub(crate) struct Buffer {
    cells: Vec<u64>,
    /// Where the cells begin to be aligned.
    skip: usize,
    quads: usize,
    words: usize,
    /// Held with their top bits flipped, since AVX2 compares only signed words.
    keys: usize,
}

/// Some of a buffer's quads, borrowed mutably.
pub(crate) struct Quads<'a> {
    first: *mut [u64; 4],
    pub(crate) count: usize,
    pub(crate) words: usize,
    keys: usize,
    buffer: PhantomData<&'a mut Buffer>,
}

// SAFETY: it is a mutable slice, but for `halves`, which gives each thread quads that the other never touches.
unsafe impl Send for Quads<'_> {}

#[derive(Clone, Copy)]
pub(crate) enum Rule {
    /// The lesser key goes first, but in lanes where `reversed` is all ones. That flips with this bit of a quad's number.
    Order { reversed: [u64; 4], flips_with: u32 },
    /// The first word has a real row's destination, and above it the same inverted. Each layer settles one bit of it.
    Route,
}

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    /// This many layers, over quads that are `stride` apart. They go from the farthest pairs to the nearest, or rise.
    Across { layers: u32, stride: usize, rises: bool },
    /// The two layers within each quad.
    Within { rises: bool },
    /// Sorts each quad.
    Start,
}

pub(crate) struct Pass<'a> {
    quads: Quads<'a>,
    rule: Rule,
    shape: Shape,
    /// Each step takes its own two, four or eight quads.
    steps: Range<usize>,
}

impl Buffer {
    pub(crate) fn new(rows: usize, words: usize, keys: usize) -> Self {
        assert!(rows.is_multiple_of(GROUP_ROWS) && keys <= words && words > 0);
        let cells = vec![0; rows * words + 8];
        Self { skip: cells.as_ptr().align_offset(64).min(8), cells, quads: rows / 4, words, keys }
    }

    pub(crate) fn quads(&mut self) -> Quads<'_> {
        let (first, Self { quads, words, keys, .. }) = (self.cells[self.skip..].as_mut_ptr().cast(), &*self);
        Quads { first, count: *quads, words: *words, keys: *keys, buffer: PhantomData }
    }

    pub(crate) fn bytes(&self) -> usize {
        8 * self.cells.len()
    }

    /// One word of each row from `start` on.
    #[inline(never)]
    pub(crate) fn read(&self, word: usize, start: usize, rows: &mut [u64]) {
        let (quads, flip) = (self.cells[self.skip..].as_chunks::<4>().0, if word < self.keys { SIGN } else { 0 });
        let quad_of = |row: usize| &quads[row / 4 * self.words + word];
        let (first, rest) = rows.split_at_mut((start.wrapping_neg() % 4).min(rows.len()));
        let (middle, last) = rest.as_chunks_mut::<4>();
        let aligned = start + first.len();
        for (from, part) in [(start, first), (aligned + 4 * middle.len(), last)] {
            part.iter_mut().enumerate().for_each(|(at, own)| *own = quad_of(from)[(from + at) % 4] ^ flip);
        }
        middle.iter_mut().enumerate().for_each(|(at, own)| *own = quad_of(aligned + 4 * at).map(|row| row ^ flip));
    }
}

impl<'a> Quads<'a> {
    pub(crate) fn again(&mut self) -> Quads<'_> {
        Quads { buffer: PhantomData, ..*self }
    }

    pub(crate) fn split(self, at: usize) -> (Self, Self) {
        assert!(at <= self.count);
        (
            Self { count: at, ..self },
            Self { first: self.first.wrapping_add(at * self.words), count: self.count - at, ..self },
        )
    }

    #[inline(never)]
    pub(crate) fn put(&mut self, word: usize, from: usize, rows: &[u64]) {
        // SAFETY: these quads are borrowed, and no `Pass` has them meanwhile.
        let all = unsafe { std::slice::from_raw_parts_mut(self.first, self.count * self.words) };
        let quads = all[from * self.words..].iter_mut().skip(word).step_by(self.words);
        let flip = if word < self.keys { SIGN } else { 0 };
        // Not `zip`, which divides to find a length. The audit allows no division here, even of public numbers.
        let mut rows = rows.as_chunks::<4>().0.iter();
        for quad in quads {
            let Some(rows) = rows.next() else { return };
            *quad = rows.map(|row| row ^ flip);
        }
    }

    /// A pass over them all. Of one layer whose pairs do not fill the quads, it takes those that fit.
    pub(crate) fn pass(&mut self, rule: Rule, shape: Shape) -> Pass<'_> {
        let steps = match shape {
            Shape::Across { layers: 1, stride, .. } if self.count < 2 * stride => self.count.saturating_sub(stride),
            Shape::Across { layers, stride, .. } => {
                assert!((1..=3).contains(&layers) && self.count.is_multiple_of(stride << layers));
                self.count >> layers
            }
            Shape::Within { .. } | Shape::Start => self.count / 4,
        };
        assert!(!matches!(shape, Shape::Across { stride, .. } if !stride.is_power_of_two()));
        Pass { quads: self.again(), rule, shape, steps: 0..steps }
    }
}

impl Pass<'_> {
    pub(crate) fn work(&self) -> usize {
        self.steps.len() * self.quads.words
    }

    pub(crate) fn can_halve(&self) -> bool {
        self.steps.len() > 1
    }

    pub(crate) fn halves(self) -> (Self, Self) {
        let (middle, rule, shape) = (self.steps.start.midpoint(self.steps.end), self.rule, self.shape);
        let half = |steps| Self { quads: Quads { ..self.quads }, rule, shape, steps };
        (half(self.steps.start..middle), half(middle..self.steps.end))
    }
}

/// The pairs of one step, in their order.
trait Pattern {
    const LEGS: usize;
    const PAIRS: &[(usize, usize)];
    /// The four quads are transposed first, so that the pairs are within each.
    const IS_WITHIN: bool = false;
}

macro_rules! patterns {
    ($($name:ident $legs:literal $is_within:literal $pairs:expr;)*) => {$(
        struct $name;

        impl Pattern for $name {
            const LEGS: usize = $legs;
            const PAIRS: &[(usize, usize)] = &$pairs;
            const IS_WITHIN: bool = $is_within;
        }
    )*};
}

patterns! {
    Two 2 false [(0, 1)];
    FallFour 4 false [(0, 2), (1, 3), (0, 1), (2, 3)];
    RiseFour 4 false [(0, 1), (2, 3), (0, 2), (1, 3)];
    FallEight 8 false [(0, 4), (1, 5), (2, 6), (3, 7), (0, 2), (1, 3), (4, 6), (5, 7), (0, 1), (2, 3), (4, 5), (6, 7)];
    RiseEight 8 false [(0, 1), (2, 3), (4, 5), (6, 7), (0, 2), (1, 3), (4, 6), (5, 7), (0, 4), (1, 5), (2, 6), (3, 7)];
    FallWithin 4 true [(0, 2), (1, 3), (0, 1), (2, 3)];
    RiseWithin 4 true [(0, 1), (2, 3), (0, 2), (1, 3)];
    SortWithin 4 true [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)];
}

/// Written out, since only constant indices stay in registers.
macro_rules! unrolled {
    ($index:ident < $count:expr, $body:block) => {
        unrolled!($index, $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11)
    };
    ($index:ident, $count:expr, $body:block, $($each:literal)*) => {$(
        if const { $each < $count } {
            let $index: usize = $each;
            $body
        }
    )*};
}

/// The quads of one step.
struct Legs<P> {
    first: *mut [u64; 4],
    apart: usize,
    pattern: PhantomData<P>,
}

impl<P: Pattern> Legs<P> {
    #[inline(always)]
    fn turned<V: Lanes>(legs: [V; 8]) -> [V; 8] {
        let [a, b, c, d] = if P::IS_WITHIN { V::transpose([legs[0], legs[1], legs[2], legs[3]]) } else { return legs };
        [a, b, c, d, a, a, a, a]
    }

    #[inline(always)]
    fn load<V: Lanes>(&self, word: usize) -> [V; 8] {
        let mut legs = [V::splat(0); 8];
        // SAFETY, here and in `store`: `pass` has checked that every step's quads are among those borrowed.
        unrolled!(leg < P::LEGS, { legs[leg & 7] = V::of(unsafe { self.first.add(leg * self.apart + word).read() }) });
        Self::turned(legs)
    }

    #[inline(always)]
    fn store<V: Lanes>(&self, word: usize, legs: [V; 8]) {
        let legs = Self::turned(legs);
        unrolled!(leg < P::LEGS, { unsafe { self.first.add(leg * self.apart + word).write(legs[leg & 7].words()) } });
    }

    #[inline(always)]
    fn replay<V: Lanes>(&self, words: Range<usize>, masks: &[V; 12]) {
        for word in words {
            let mut legs = self.load(word);
            unrolled!(pair < P::PAIRS.len(), { swap(&mut legs, P::PAIRS[pair], masks[pair]) });
            self.store(word, legs);
        }
    }
}

#[inline(always)]
fn swap<V: Lanes>(legs: &mut [V; 8], (a, b): (usize, usize), mask: V) {
    let difference = legs[a].xor(legs[b]).and(mask);
    (legs[a], legs[b]) = (legs[a].xor(difference), legs[b].xor(difference));
}

/// How a step decides: by a key of one word, of two, or of more, or by destinations.
const MANY: usize = 3;
const ROUTE: usize = 0;

impl Pass<'_> {
    #[inline(always)]
    fn steps<V: Lanes, P: Pattern, const KEYS: usize>(self, stride: usize) {
        let Quads { first, words, keys, .. } = self.quads;
        let (reversed, flips_with) = match self.rule {
            Rule::Order { reversed, flips_with } => (V::of(reversed), flips_with),
            Rule::Route => (V::splat(0), 0),
        };
        let unit = if P::IS_WITHIN { 1 } else { 4 * stride as u64 };
        for step in self.steps {
            let quad = (step & !(stride - 1)) * P::LEGS + (step & (stride - 1));
            let legs =
                Legs::<P> { first: first.wrapping_add(quad * words), apart: stride * words, pattern: PhantomData };
            let reversed = reversed.xor(V::splat(((quad >> flips_with) as u64 & 1).wrapping_neg()));
            let mut masks = [V::splat(0); 12];
            if KEYS == MANY {
                unrolled!(pair < P::PAIRS.len(), {
                    let ((a, b), mut exceeds) = (P::PAIRS[pair], V::splat(0));
                    for word in (0..keys).rev() {
                        let own = legs.load::<V>(word);
                        exceeds = own[a].exceeds(own[b]).or(own[a].equals(own[b]).and(exceeds));
                    }
                    masks[pair] = exceeds.xor(reversed);
                    for word in 0..keys {
                        let mut own = legs.load(word);
                        swap(&mut own, (a, b), masks[pair]);
                        legs.store(word, own);
                    }
                });
                legs.replay(keys..words, &masks);
                continue;
            }
            let mut high = legs.load::<V>(0);
            let mut low = if KEYS == 2 { legs.load::<V>(1) } else { high };
            unrolled!(pair < P::PAIRS.len(), {
                let (a, b) = P::PAIRS[pair];
                masks[pair] = match KEYS {
                    ROUTE => {
                        let bit = unit * (b - a) as u64;
                        high[a].and(V::splat(bit)).or(high[b].and(V::splat(bit << 32))).exceeds(V::splat(0))
                    }
                    1 => high[a].exceeds(high[b]).xor(reversed),
                    _ => high[a].exceeds(high[b]).or(high[a].equals(high[b]).and(low[a].exceeds(low[b]))).xor(reversed),
                };
                swap(&mut high, (a, b), masks[pair]);
                swap(&mut low, (a, b), masks[pair]);
            });
            legs.store(0, high);
            if KEYS == 2 {
                legs.store(1, low);
            }
            legs.replay(KEYS.max(1)..words, &masks);
        }
    }

    #[inline(always)]
    fn shaped<V: Lanes, const KEYS: usize>(self) {
        match self.shape {
            Shape::Across { layers: 1, stride, .. } => self.steps::<V, Two, KEYS>(stride),
            Shape::Across { layers: 2, stride, rises: true } if KEYS == ROUTE => {
                self.steps::<V, RiseFour, KEYS>(stride)
            }
            Shape::Across { layers: 2, stride, .. } => self.steps::<V, FallFour, KEYS>(stride),
            Shape::Across { stride, rises: true, .. } if KEYS == ROUTE => self.steps::<V, RiseEight, KEYS>(stride),
            Shape::Across { stride, .. } => self.steps::<V, FallEight, KEYS>(stride),
            Shape::Within { rises: true } if KEYS == ROUTE => self.steps::<V, RiseWithin, KEYS>(1),
            Shape::Start if KEYS != ROUTE => self.steps::<V, SortWithin, KEYS>(1),
            Shape::Within { .. } | Shape::Start => self.steps::<V, FallWithin, KEYS>(1),
        }
    }

    pub(crate) fn run_on(self, path: super::Path) {
        match (self.rule, self.quads.keys) {
            (Rule::Route, _) => path.run(Deciding::<ROUTE>(self)),
            (_, 1) => path.run(Deciding::<1>(self)),
            (_, 2) => path.run(Deciding::<2>(self)),
            _ => path.run(Deciding::<MANY>(self)),
        }
    }
}

struct Deciding<'a, const KEYS: usize>(Pass<'a>);

impl<const KEYS: usize> Kernel for Deciding<'_, KEYS> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        self.0.shaped::<V, KEYS>()
    }
}
