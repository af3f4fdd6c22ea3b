//! Before anything is spent: do the two ends of every edge state it alike?
//!
//! Every two members compare what they say of each other, which is mostly nothing, and learn only whether it is the same.
//! Then all learn whether anybody found a difference, and not who, since two who complained together would show an edge.

use curve25519_dalek::RistrettoPoint;
use hadal_crypto::graph_labels::EDGE;

use crate::group::{Expansion, POINT_BYTES, encoded, point, secret};
use crate::links::Post;
use crate::{Halt, Link, Links, Run, Vertex, bits};

pub(crate) const VETO_BYTES: usize = 16;

fn statement(run: &Run, me: usize, other: usize, vertex: &Vertex) -> RistrettoPoint {
    let link = vertex.links.iter().find(|own| own.neighbour == other).copied();
    let Link { outgoing, incoming, .. } = link.unwrap_or_default();
    let mut ends = [[me as u64, outgoing], [other as u64, incoming]];
    ends.sort_unstable();
    let ends = Vec::from_iter(ends.as_flattened().iter().flat_map(|own| own.to_le_bytes()));
    RistrettoPoint::from_uniform_bytes(&Expansion::of(EDGE, &[&run.id.0, &ends, &[u8::from(link.is_some())]]).next())
}

/// The members that say otherwise than this one of the edges between them.
pub fn disputes(run: &Run, me: usize, vertex: &Vertex, links: &mut dyn Links) -> Result<Vec<usize>, Halt> {
    let mut post = Post::new(me, links);
    let others = Vec::from_iter((0..run.design.vertices()).filter(|own| *own != me).map(|own| (own, secret())));
    for (other, blind) in &others {
        post.send(*other, encoded([statement(run, me, *other, vertex) * **blind]));
    }
    // Each statement under both blinds.
    let (mut theirs, mut disputes) = (Vec::new(), Vec::new());
    for (other, blind) in &others {
        let both = encoded([point(&post.receive(*other, POINT_BYTES)?).ok_or(Halt::Malformed(*other))? * **blind]);
        post.send(*other, both.clone());
        theirs.push(both);
    }
    for ((other, _), theirs) in others.iter().zip(theirs) {
        disputes.extend((post.receive(*other, POINT_BYTES)? != theirs).then_some(*other));
    }
    Ok(disputes)
}

/// Whether nobody has a dispute. The coordinator has none, and only listens.
pub fn is_agreed(run: &Run, me: usize, disputes: &[usize], links: &mut dyn Links) -> Result<bool, Halt> {
    let (mut post, all) = (Post::new(me, links), Vec::from_iter(0..run.design.vertices()));
    if me != run.design.coordinator() {
        let veto = bits::random(VETO_BYTES).into_iter().map(|byte| byte * u8::from(!disputes.is_empty()));
        post.send_each(&all, bits::split(veto.collect(), all.len()));
        let share = post.combine(&all, VETO_BYTES)?;
        (0..=run.design.coordinator()).for_each(|member| post.send(member, share.clone()));
    }
    Ok(post.combine(&all, VETO_BYTES)? == [0; VETO_BYTES] && disputes.is_empty())
}
