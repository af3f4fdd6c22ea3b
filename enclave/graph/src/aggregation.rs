//! The tree of blocks that aggregates the vertices' figures. Its root draws the noise and adds it, all in shares.

use std::collections::BTreeMap;

use crate::blocks::Block;
use crate::circuit::{Bit, Circuit};
use crate::gmw::Peers;
use crate::links::Post;
use crate::step::{FIGURE_BITS, each_in_the_clear};
use crate::{Builder, Design, Halt, Noises, Number, Program, Run, bits};

pub(crate) const ANSWER_BITS: usize = 64;

/// Some figures, by the blocks that hold them. The first of those aggregates them all.
pub(crate) struct Node<'a> {
    pub(crate) children: Vec<&'a Block>,
    pub(crate) is_root: bool,
}

/// From the leaves up. Each level's children are the nodes of the one before, and the first's are the vertices.
pub(crate) fn tree<'a>(design: &Design, blocks: &'a [Block]) -> Vec<Vec<Node<'a>>> {
    let (mut holders, mut levels) = (Vec::from_iter(blocks.iter().flat_map(|own| vec![own; own.lanes])), Vec::new());
    while holders.len() > 1 {
        let is_root = holders.len() <= design.fan_in;
        let level = Vec::from_iter(holders.chunks(design.fan_in).map(|own| Node { children: own.to_vec(), is_root }));
        holders = level.iter().map(|node| node.children[0]).collect();
        levels.push(level);
    }
    levels
}

fn aggregate(c: &Builder, program: &dyn Program, parts: usize) -> Number {
    program.aggregate(c, &Vec::from_iter((0..parts).map(|_| c.input(FIGURE_BITS)))).sized(FIGURE_BITS)
}

/// Each bit is set if a random word is below its chance, as `hadal-privacy` draws it.
fn geometric(c: &Builder, chances: &[u64]) -> Number {
    let bit = |chance: &u64| -> Bit { c.less(&c.input(64), &Number::constant(*chance)) };
    Number(chances.iter().map(bit).collect())
}

impl Node<'_> {
    /// It takes the children's figures, and at the root then random bits.
    pub(crate) fn circuit(&self, design: &Design, noises: &Noises) -> Circuit {
        let c = Builder::default();
        let total = aggregate(&c, design.model.program, self.children.len());
        if !self.is_root {
            return c.finish(total.0);
        }
        let chances = noises.answer.thresholds();
        #[cfg(test)]
        let chances = crate::tests::chances(chances);
        let (up, down) = (geometric(&c, &chances), geometric(&c, &chances));
        c.finish(c.subtract(&c.sum([&total, &up]).sized(ANSWER_BITS), &down).0.0)
    }
}

pub(crate) fn aggregate_in_the_clear(program: &dyn Program, figures: &[Vec<bool>]) -> u64 {
    let c = Builder::default();
    let total = aggregate(&c, program, figures.len());
    bits::number(&each_in_the_clear(&c.finish(total.0), &[figures.concat()])[0])
}

/// From this member's shares of the figures that it holds, in the blocks' order, to its share of the noisy answer. That is
/// 0 unless it is in the root.
pub(crate) fn climb(
    run: &Run,
    blocks: &[Block],
    peers: &mut Peers,
    post: &mut Post,
    mut shares: Vec<Vec<bool>>,
) -> Result<u64, Halt> {
    let (me, mut circuits) = (post.me, BTreeMap::new());
    for level in tree(&run.design, blocks) {
        let parents =
            level.iter().flat_map(|node| node.children.iter().filter(|own| own.has(me)).map(|_| node.children[0]));
        for (parent, share) in parents.zip(std::mem::take(&mut shares)) {
            post.send_each(&parent.members, bits::split(bits::to_bytes(&share), parent.members.len()));
        }
        // All that has been sent is read first, since each link keeps its order.
        let mut gathered = Vec::new();
        for node in level.iter().filter(|node| node.children[0].has(me)) {
            let parts = node.children.iter().map(|child| post.combine(&child.members, FIGURE_BITS / 8));
            gathered.push((node, parts.collect::<Result<Vec<_>, _>>()?.concat()));
        }
        for (node, mut inputs) in gathered {
            let circuit = circuits
                .entry((node.children.len(), node.is_root))
                .or_insert_with(|| node.circuit(&run.design, &run.noises));
            // One honest member's share makes a random bit uniform.
            inputs.extend(bits::random(circuit.inputs() / 8 - inputs.len()));
            let inputs = bits::from_bytes(&inputs, circuit.inputs());
            shares.extend(peers.evaluate(post, &node.children[0].members, circuit, &[inputs])?);
        }
    }
    Ok(shares.first().map_or(0, |share| bits::number(share)))
}
