//! Which members hold which vertices' shares.
//!
//! The vertices of a block's own members all go to that one block. Each member then makes triples with one block's members
//! and not with several blocks', and a gate is done for all of those vertices at once, a lane for each.

use std::collections::BTreeMap;

use hadal_crypto::graph_labels::BLOCKS;

use crate::Design;
use crate::group::Expansion;

pub(crate) struct Block {
    /// All of its vertices have this bound.
    pub(crate) degree: usize,
    /// Its first so many members are the owners of its vertices. Any others only fill it up.
    pub(crate) lanes: usize,
    pub(crate) members: Vec<usize>,
}

impl Block {
    pub(crate) fn vertices(&self) -> &[usize] {
        &self.members[..self.lanes]
    }

    pub(crate) fn has(&self, member: usize) -> bool {
        self.members.contains(&member)
    }

    /// The one that a vertex is in.
    pub(crate) fn of(blocks: &[Self], vertex: usize) -> &Self {
        blocks.iter().find(|block| block.vertices().contains(&vertex)).expect("every vertex has a block")
    }

    /// The coordinator chooses the seed, so it cannot sign a block that is too small or has a member twice.
    pub(crate) fn assign(design: &Design, seed: &[u8; 32]) -> Vec<Self> {
        let (mut order, mut draws) = (Vec::from_iter(0..design.vertices()), Expansion::of(BLOCKS, &[seed]));
        order.sort_by_cached_key(|_| draws.next::<16>());
        let mut buckets = BTreeMap::<usize, Vec<usize>>::new();
        order.iter().for_each(|vertex| buckets.entry(design.model.degrees[*vertex]).or_default().push(*vertex));
        let (mut spares, mut blocks) = (order.iter().cycle(), Vec::new());
        for (degree, owners) in
            buckets.iter().flat_map(|(degree, all)| all.chunks(design.block).map(|own| (*degree, own)))
        {
            let others = spares.by_ref().filter(|member| !owners.contains(member)).take(design.block - owners.len());
            blocks.push(Self { degree, lanes: owners.len(), members: owners.iter().chain(others).copied().collect() });
        }
        blocks
    }
}
