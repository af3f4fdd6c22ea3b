//! One member's whole part in a run (the dissertation's §3.3.6).

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::aggregation::climb;
use crate::blocks::Block;
use crate::gmw::Peers;
use crate::links::Post;
use crate::logarithms::Logarithms;
use crate::setup::Seat;
use crate::step::{Step, each_in_the_clear};
use crate::transfer::communicate;
use crate::{Halt, Links, Run, Vertex, bits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Reconciling,
    SettingUp,
    /// From 1.
    Iteration(u32),
    Aggregating,
}

/// The vertex must have passed the model's check, and been reconciled. Returns this member's share of the noisy answer.
pub fn take_part(
    run: &Run,
    me: usize,
    vertex: &Vertex,
    links: &mut dyn Links,
    reach: &mut dyn FnMut(Stage),
) -> Result<u64, Halt> {
    reach(Stage::SettingUp);
    let (model, mut post) = (&run.design.model, Post::new(me, links));
    let seat = Seat::take(run, vertex, &mut post)?;
    let degrees = BTreeSet::from_iter(seat.served(me).map(|block| block.degree));
    let steps = BTreeMap::from_iter(degrees.into_iter().map(|degree| (degree, Step::of(model, degree))));

    let own = Block::of(&seat.blocks, me);
    let first = each_in_the_clear(&steps[&own.degree].update, &[Step::first(model, me, vertex, &seat.slots)]);
    post.send_each(&own.members, bits::split(bits::to_bytes(&first[0]), own.members.len()));
    // For each block that this member is in: its shares of each vertex's bits.
    let mut held = Vec::new();
    for block in seat.served(me) {
        let (step, count) = (&steps[&block.degree], steps[&block.degree].update.inputs());
        let dealt = |owner: &usize| Ok(bits::from_bytes(&post.receive(*owner, count.div_ceil(8))?, count));
        held.push((block, step, block.vertices().iter().map(dealt).collect::<Result<Vec<_>, _>>()?));
    }
    let peers = BTreeSet::from_iter(seat.served(me).flat_map(|block| &block.members).filter(|own| **own != me));
    let mut peers = Peers::meet(&mut post, &Vec::from_iter(peers.into_iter().copied()))?;
    let slots = seat.served(me).map(|block| block.lanes * block.degree).sum::<usize>();
    let (entries, _) = Logarithms::size(&run.noises, slots * model.message_bits() * model.iterations as usize);
    let table = Logarithms::new(entries, run.noises.reach);

    for iteration in 1..=model.iterations {
        reach(Stage::Iteration(iteration));
        let messages = held.iter_mut().flat_map(|(_, step, all)| all.iter_mut().map(|own| &mut own[step.kept_bits..]));
        communicate(run, &seat, &table, &mut post, &mut Vec::from_iter(messages))?;
        for (block, step, shares) in &mut held {
            let circuit = if iteration < model.iterations { &step.update } else { &step.last };
            *shares = peers.evaluate(&mut post, &block.members, circuit, shares)?;
        }
    }
    reach(Stage::Aggregating);
    climb(run, &seat.blocks, &mut peers, &mut post, held.into_iter().flat_map(|(.., figures)| figures).collect())
}

/// The noisy answer, from every member's share. Noise can make it negative.
pub fn figure_of(shares: impl IntoIterator<Item = u64>) -> i64 {
    shares.into_iter().fold(0, |all, share| all ^ share) as i64
}
