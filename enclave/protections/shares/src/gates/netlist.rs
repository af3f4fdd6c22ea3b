//! Gates on single bits. Each is made once, and constants fold away, so a narrow or a shifted word costs only its bits.
//! Numbers have their least bit first.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::Not;

use crate::bit::Bit;

/// A node's number, and below it whether it is inverted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Signal(u32);

pub(crate) const FALSE: Signal = Signal(0);
pub(crate) const TRUE: Signal = Signal(1);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    False,
    Input(u32),
    Xor([Signal; 2]),
    And([Signal; 2]),
    /// The XOR of several ANDs, by its place in `dots`. It sends no more than one of them.
    Dot(u32),
}

/// SipHash would take most of the planner's time.
#[derive(Default)]
struct Mixer(u64);

pub(crate) struct Netlist {
    /// Each with the most ANDs on any path to it.
    pub(super) nodes: Vec<(Node, u32)>,
    dots: Vec<Vec<[Signal; 2]>>,
    made: HashMap<Node, Signal, BuildHasherDefault<Mixer>>,
    made_dots: HashMap<Vec<[Signal; 2]>, Signal, BuildHasherDefault<Mixer>>,
    inputs: u32,
}

impl Hasher for Mixer {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|byte| self.write_u32((*byte).into()));
    }

    fn write_u32(&mut self, word: u32) {
        self.0 = (self.0 ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26);
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u32(word as u32);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

impl Signal {
    pub(crate) fn of(bit: bool) -> Self {
        Self(bit.into())
    }

    pub(super) fn node(self) -> usize {
        self.0 as usize / 2
    }

    pub(super) fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }
}

impl Not for Signal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl Default for Netlist {
    fn default() -> Self {
        let (made, made_dots) = Default::default();
        Self { nodes: vec![(Node::False, 0)], dots: Vec::new(), made, made_dots, inputs: 0 }
    }
}

impl Netlist {
    fn depth(&self, signal: Signal) -> u32 {
        self.nodes[signal.node()].1
    }

    /// The pairs that a node multiplies. A local gate has none.
    pub(super) fn products(&self, at: usize) -> &[[Signal; 2]] {
        match &self.nodes[at].0 {
            Node::And(pair) => std::slice::from_ref(pair),
            Node::Dot(place) => &self.dots[*place as usize],
            Node::False | Node::Input(_) | Node::Xor(_) => &[],
        }
    }

    pub(super) fn operands(&self, at: usize) -> impl Iterator<Item = usize> {
        let all = if let Node::Xor(pair) = &self.nodes[at].0 { pair } else { self.products(at).as_flattened() };
        all.iter().map(|signal| signal.node())
    }

    fn push(&mut self, node: Node, depth: u32) -> Signal {
        *self.made.entry(node).or_insert_with(|| {
            self.nodes.push((node, depth));
            Signal(2 * (self.nodes.len() as u32 - 1))
        })
    }

    /// The next input, which must be as known whenever the schedule is used.
    pub(crate) fn input(&mut self, known: Option<bool>) -> Signal {
        self.inputs += 1;
        known.map_or_else(|| self.push(Node::Input(self.inputs - 1), 0), Signal::of)
    }

    pub(crate) fn inputs(&mut self, bits: &[Bit]) -> Vec<Signal> {
        bits.iter().map(|bit| self.input(bit.known())).collect()
    }

    pub(crate) fn secrets(&mut self, count: usize) -> Vec<Signal> {
        (0..count).map(|_| self.input(None)).collect()
    }

    pub(crate) fn xor(&mut self, a: Signal, b: Signal) -> Signal {
        let (inversion, low, high) = ((a.0 ^ b.0) & 1, Signal(a.0.min(b.0) & !1), Signal(a.0.max(b.0) & !1));
        let plain = match low {
            _ if low == high => FALSE,
            FALSE => high,
            _ => self.push(Node::Xor([low, high]), self.depth(a).max(self.depth(b))),
        };
        Signal(plain.0 ^ inversion)
    }

    pub(crate) fn and(&mut self, a: Signal, b: Signal) -> Signal {
        match (a.min(b), a.max(b)) {
            (low, high) if low == FALSE || low == !high => FALSE,
            (low, high) if low == TRUE || low == high => high,
            (low, high) => self.push(Node::And([low, high]), self.depth(a).max(self.depth(b)) + 1),
        }
    }

    /// The XOR of each pair's AND. A party adds up its shares of the products before it masks and passes them on.
    fn dot(&mut self, pairs: Vec<[Signal; 2]>) -> Signal {
        let (mut secret, mut simple): (Vec<_>, Vec<_>) =
            pairs.into_iter().partition(|[a, b]| a.node() != 0 && b.node() != 0 && a.node() != b.node());
        simple.extend(secret.drain(..usize::from(secret.len() == 1)));
        let whole = match self.made_dots.get(&secret) {
            _ if secret.is_empty() => FALSE,
            Some(made) => *made,
            None => {
                let depth = secret.as_flattened().iter().map(|signal| self.depth(*signal)).max().unwrap_or(0) + 1;
                let made = self.push(Node::Dot(self.dots.len() as u32), depth);
                self.dots.push(secret.clone());
                *self.made_dots.entry(secret).or_insert(made)
            }
        };
        simple.into_iter().fold(whole, |sum, [a, b]| {
            let product = self.and(a, b);
            self.xor(sum, product)
        })
    }

    pub(crate) fn or(&mut self, a: Signal, b: Signal) -> Signal {
        !self.and(!a, !b)
    }

    pub(crate) fn select(&mut self, test: Signal, yes: Signal, no: Signal) -> Signal {
        let apart = self.xor(yes, no);
        let change = self.and(test, apart);
        if test == TRUE { yes } else { self.xor(no, change) }
    }

    pub(crate) fn each(
        &mut self,
        a: &[Signal],
        b: &[Signal],
        gate: impl Fn(&mut Self, Signal, Signal) -> Signal,
    ) -> Vec<Signal> {
        a.iter().zip(b).map(|(a, b)| gate(self, *a, *b)).collect()
    }

    pub(crate) fn select_each(&mut self, test: Signal, yes: &[Signal], no: &[Signal]) -> Vec<Signal> {
        self.each(yes, no, |net, yes, no| net.select(test, yes, no))
    }

    pub(crate) fn any(&mut self, bits: &[Signal]) -> Signal {
        let mut open: Vec<_> = bits.iter().copied().filter(|bit| *bit != FALSE).collect();
        while open.len() > 1 {
            open = open.chunks(2).map(|pair| self.or(pair[0], pair[pair.len() - 1])).collect();
        }
        open.first().copied().unwrap_or(FALSE)
    }

    /// Whether they differ, and if so whether `a` is the less.
    pub(crate) fn compare(&mut self, a: &[Signal], b: &[Signal]) -> (Signal, Signal) {
        let bits = a.iter().zip(b).map(|(a, b)| (self.xor(*a, *b), if a.node() == 0 { !*a } else { *b }));
        let mut open: Vec<_> = bits.filter(|(differs, _)| *differs != FALSE).collect();
        while open.len() > 1 {
            open = open.chunks(4).map(|four| self.highest_that_differs(four)).collect();
        }
        open.first().copied().unwrap_or((FALSE, FALSE))
    }

    /// Of up to four comparisons, the least first. It sends 4 bits, where a tree of pairs would send 6.
    fn highest_that_differs(&mut self, parts: &[(Signal, Signal)]) -> (Signal, Signal) {
        let differ = Vec::from_iter(parts.iter().rev().map(|(differs, _)| *differs));
        let answers = Vec::from_iter(parts.iter().rev().map(|(_, is_less)| *is_less));
        // While all above are equal, the answer passes to the next.
        let pass = |at: usize| [!self.any(&differ[..at]), self.xor(answers[at - 1], answers[at])];
        let passes = (1..parts.len()).map(pass).collect();
        let change = self.dot(passes);
        (self.any(&differ), self.xor(answers[0], change))
    }

    pub(crate) fn less(&mut self, a: &[Signal], b: &[Signal]) -> Signal {
        let (differs, is_less) = self.compare(a, b);
        self.and(differs, is_less)
    }

    /// Sklansky's adder, whose depth is the logarithm of its width. The last carry is dropped.
    pub(crate) fn add(&mut self, a: &[Signal], b: &[Signal]) -> Vec<Signal> {
        let own = self.each(a, b, Self::xor);
        let (mut passes, mut carries) = (own.clone(), self.each(a, b, Self::and));
        let first = carries.iter().position(|carry| *carry != FALSE).unwrap_or(own.len());
        for span in (0..).map(|step| 1 << step).take_while(|span| first + span < own.len()) {
            for at in (0..own.len() - first).filter(|at| at & span != 0) {
                let (high, low) = (first + at, first + (at & !(span - 1)) - 1);
                let passed = self.and(passes[high], carries[low]);
                (carries[high], passes[high]) = (self.xor(carries[high], passed), self.and(passes[high], passes[low]));
            }
        }
        self.each(&own, &[&[FALSE], &carries[..]].concat(), Self::xor)
    }

    pub(crate) fn subtract(&mut self, a: &[Signal], b: &[Signal]) -> Vec<Signal> {
        self.add(&Vec::from_iter(a.iter().map(|bit| !*bit)), b).into_iter().map(Not::not).collect()
    }

    /// The sum of three bits, and its carry.
    pub(crate) fn full_adder(&mut self, [a, b, c]: [Signal; 3]) -> (Signal, Signal) {
        let (one, other) = (self.xor(a, c), self.xor(b, c));
        let both = self.and(one, other);
        (self.xor(one, b), self.xor(both, c))
    }

    /// Wallace's tree: the sum of bits, which are listed by their weight.
    pub(crate) fn total(&mut self, mut weights: Vec<Vec<Signal>>) -> Vec<Signal> {
        for at in 0..weights.len() {
            let mut bits = std::mem::take(&mut weights[at]);
            bits.retain(|bit| *bit != FALSE);
            while bits.len() > 2 {
                bits.sort_by_key(|bit| std::cmp::Reverse(self.depth(*bit)));
                let three = bits.split_off(bits.len() - 3);
                let (sum, carry) = self.full_adder([three[0], three[1], three[2]]);
                bits.push(sum);
                weights.get_mut(at + 1).into_iter().for_each(|above| above.push(carry));
            }
            weights[at] = bits;
        }
        let [a, b] = [0, 1].map(|at| Vec::from_iter(weights.iter().map(|bits| bits.get(at).copied().unwrap_or(FALSE))));
        self.add(&a, &b)
    }

    pub(crate) fn add_three(&mut self, [a, b, c]: [&[Signal]; 3]) -> Vec<Signal> {
        self.total((0..a.len()).map(|at| vec![a[at], b[at], c[at]]).collect())
    }
}
