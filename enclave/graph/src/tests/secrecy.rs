//! What colluders see. Each test also plants the flaw that it is there to catch.

use curve25519_dalek::RistrettoPoint;

use super::*;
use crate::gmw::Peers;
use crate::group::{POINT_BYTES, point};
use crate::links::Post;
use crate::logarithms::Logarithms;
use crate::rehearsal::together;
use crate::setup::Seat;

fn ring(count: usize) -> Vec<Vertex> {
    let link = |neighbour: usize| Link { neighbour: neighbour % count, outgoing: 5, incoming: 5 };
    (0..count).map(|at| Vertex { figures: vec![100, 50], links: vec![link(at + 1), link(at + count - 1)] }).collect()
}

/// Each member sets up, and then does the work.
fn seated<T: Send>(
    design: &Design,
    flaw: impl Fn(usize) -> Flaw + Sync,
    work: impl Fn(&Run, Seat, &mut Post) -> T + Sync,
) -> Vec<(T, Watch)> {
    let ((run, coordinator), vertices) = (run_of(design), ring(design.vertices()));
    let all = together(vertices.len() + 1, |me, links| {
        watched(flaw(me), || {
            let Some(vertex) = vertices.get(me) else { return coordinate(&run, &coordinator, links).ok().and(None) };
            let mut post = Post::new(me, links);
            Some(work(&run, Seat::take(&run, vertex, &mut post).unwrap(), &mut post))
        })
    });
    all.unwrap().into_iter().filter_map(|(own, watch)| Some((own?, watch))).collect()
}

/// Whether some XOR of the views' bits gives the secret beside each. In a linear scheme nothing else can.
fn shows_secret(views: impl IntoIterator<Item = (Vec<bool>, bool)>) -> bool {
    let mut basis = [0u64; 64];
    for (view, secret) in views {
        let mut row = (bits::number(&view) << 1 | 1) << 1 | u64::from(secret);
        while row != 0 {
            let pivot = &mut basis[row.ilog2() as usize];
            row ^= if *pivot == 0 {
                *pivot = row;
                row
            } else {
                *pivot
            };
        }
    }
    // Otherwise two sums of views are alike in all but the secret.
    basis[0] == 0
}

/// One block of three holds every vertex, so two colluders are in both blocks of every transfer. They are given their
/// shares before and after, their own subshares, and even those that the third makes for them.
fn colluders_can_tell_messages(flaw: impl Fn(usize) -> Flaw + Sync) -> bool {
    let design = design(model("outbreak", vec![2; 3], 1, 0), 3);
    let (width, place) = (design.model.message_bits(), &blocks::Block::assign(&design, &[0; 32])[0].members.clone());
    let flaw = |me| place.iter().position(|own| *own == me).map_or(Flaw::None, &flaw);
    let all = seated(&design, flaw, |run, seat, post| {
        let before = Vec::from_iter((0..3).map(|_| bits::from_bytes(&bits::random(2 * width), 2 * width)));
        let (mut after, table) = (before.clone(), Logarithms::new(1000, run.noises.reach));
        let mut messages = Vec::from_iter(after.iter_mut().map(Vec::as_mut_slice));
        transfer::communicate(run, &seat, &table, post, &mut messages).unwrap();
        (before, after, seat.slots)
    });
    let (lane, members) =
        (|vertex| place.iter().position(|own| *own == vertex).unwrap(), [0, 1, 2].map(|at| &all[place[at]]));
    let mut views = Vec::new();
    for (vertex, slot, bit) in (0..3 * 2 * width).map(|at| (at % 3, at / 3 % 2, at / 6)) {
        let neighbour = all[vertex].0.2[slot].unwrap().neighbour;
        let back = all[neighbour].0.2.iter().position(|own| own.unwrap().neighbour == vertex).unwrap();
        let before = members.map(|own| own.0.0[lane(vertex)][slot * width + bit]);
        let after = members.map(|own| own.0.1[lane(neighbour)][back * width + bit]);
        let subshare = |(from, to): (usize, usize)| {
            bits::from_bytes(&members[from].1.subshares[2 * lane(vertex) + slot][to], width)[bit]
        };
        let subshares = (0..8).map(|at| subshare((at / 3, at % 3)));
        let message = before[0] ^ before[1] ^ before[2];
        assert_eq!(after[0] ^ after[1] ^ after[2], message);
        views.push((subshares.chain([before[0], before[1], after[0], after[1]]).collect(), message));
    }
    shows_secret(views)
}

#[test]
fn what_colluders_see_of_a_transfer_does_not_depend_on_its_message() {
    assert!(!colluders_can_tell_messages(|_| Flaw::None));
    assert!(colluders_can_tell_messages(|place| Flaw::NoSubshares((place + 1) % 3)));
}

/// A vertex's owner gets the ciphertexts of what is sent to it, and knows the factors of their keys. If it can tell a right
/// guess of two bits from a wrong one, it can search for their sums too.
fn a_neighbour_can_test_guesses(flaw: Flaw) -> bool {
    let design = design(model("outbreak", vec![3; 3], 1, 0), 3);
    let tries = seated(
        &design,
        |_| flaw,
        |_, seat, post| {
            // An unused slot has its owner's own certificate.
            let slot = seat.slots.iter().position(Option::is_none).unwrap();
            let lane = seat.blocks[0].members.iter().position(|own| *own == post.me).unwrap();
            let sent = group::points(&transfer::encrypt(&[true, false], &seat.certified[lane][slot]).unwrap()).unwrap();
            let [one, other] = [0, 1].map(|bit| seat.neighbour_keys[slot].factors(2)[bit].invert());
            sent[1] * one - sent[2] * other == RistrettoPoint::mul_base(&one)
        },
    );
    tries.iter().any(|(is_confirmed, _)| *is_confirmed)
}

#[test]
fn a_neighbour_cannot_cancel_the_keys_out_of_what_is_sent_to_it() {
    assert!(!a_neighbour_can_test_guesses(Flaw::None));
    assert!(a_neighbour_can_test_guesses(Flaw::OneSecret));
}

#[test]
fn the_sums_that_a_block_decrypts_have_the_noise_that_the_budget_pays_for() {
    let design = design(model("outbreak", vec![8; 3], 2, 0), 3);
    // Two ends and two iterations, each with 3 × 16 sums whose halves move by 1, for a twentieth of ε 5. The noise is doubled.
    let expected = 2.0 * (2.0 * 2.0 * 48.0) / 0.25;
    let share = |flaw: Flaw| {
        let all = seated(
            &design,
            |_| flaw,
            |run, seat, post| {
                let (mut shares, table) = (vec![vec![false; 8 * 16]; 3], Logarithms::new(1000, run.noises.reach));
                let mut messages = Vec::from_iter(shares.iter_mut().map(Vec::as_mut_slice));
                transfer::communicate(run, &seat, &table, post, &mut messages).unwrap();
                (seat, table)
            },
        );
        // Each owner's last two messages are for the others in its block.
        let sent = all.iter().flat_map(|(_, watch)| watch.traffic.iter().rev().zip(&watch.sent).take(2));
        let sums =
            sent.flat_map(|((to, _), bytes)| transfer::decrypt(bytes, &all[*to].0.0.secrets, &all[*to].0.1).unwrap());
        sums.map(|sum| sum.abs() as f64).sum::<f64>() / (6.0 * 8.0 * 16.0) / expected
    };
    // The mean of 768 is within a fifth but for once in ten million times.
    assert!(matches!(share(Flaw::None), 0.8..1.2));
    assert!(!matches!(share(Flaw::HalfTransferNoise), 0.8..1.2));
}

/// Of three members, two are given their own shares, what they send, and the third's corrections and masked shares.
fn colluders_can_tell_inputs(flaw: Flaw) -> bool {
    const GATES: usize = 256;
    let c = Builder::default();
    let circuit = c.finish((0..GATES).map(|_| c.and(c.input_bit(), c.input_bit())).collect());
    let all = together(3, |me, links| {
        let (mut post, inputs) = (Post::new(me, links), bits::from_bytes(&bits::random(GATES / 4), 2 * GATES));
        let mut peers = Peers::meet(&mut post, &[(me + 1) % 3, (me + 2) % 3]).unwrap();
        let evaluate = || peers.evaluate(&mut post, &[0, 1, 2], &circuit, std::slice::from_ref(&inputs)).unwrap();
        let (outputs, Watch { sent, .. }) = watched(flaw, evaluate);
        let [masked, one, other] = [0, 2, 3].map(|at| bits::from_bytes(&sent[at], 8 * sent[at].len()));
        Vec::from_iter((0..GATES).map(|at| {
            let shares = [inputs[2 * at], inputs[2 * at + 1], outputs[0][at]];
            (shares, [masked[2 * at], masked[2 * at + 1], one[at], other[at]])
        }))
    });
    let all = all.unwrap();
    let view = |gate: usize, input: usize| {
        let [x, y, product] = [0, 1, 2].map(|at| all.iter().fold(false, |bit, own| bit ^ own[gate].0[at]));
        assert_eq!(x & y, product);
        let seen = all[..2].iter().flat_map(|own| own[gate].0).chain(all.iter().flat_map(|own| own[gate].1));
        (seen.collect(), [x, y][input])
    };
    [0, 1].into_iter().any(|input| shows_secret((0..GATES).map(|gate| view(gate, input))))
}

#[test]
fn what_colluders_see_of_a_gate_does_not_depend_on_its_inputs() {
    assert!(!colluders_can_tell_inputs(Flaw::None));
    assert!(colluders_can_tell_inputs(Flaw::NoMasks));
}

/// Two members of one block try their keys on all the certificates that any block was given.
fn certificates_recognised(flaw: Flaw) -> usize {
    let design = design(model("outbreak", vec![3; 6], 1, 0), 3);
    let seats = Vec::from_iter(seated(&design, |_| flaw, |_, seat, _| seat).into_iter().map(|(seat, _)| seat));
    let [one, other] = [0, 1].map(|place| seats[seats[0].blocks[0].members[place]].secrets[0]);
    let key = |keys: &[u8], place: usize| {
        point(&keys[place * design.model.message_bits() * POINT_BYTES..][..POINT_BYTES]).unwrap()
    };
    let all = seats.iter().flat_map(|seat| seat.certified.iter().flatten());
    all.filter(|keys| key(keys, 0) * other == key(keys, 1) * one).count()
}

#[test]
fn a_certificate_does_not_show_whose_block_it_is_for_even_to_that_blocks_members() {
    assert_eq!(certificates_recognised(Flaw::None), 0);
    // All three slots of the block's three vertices, as each of three members holds them.
    assert_eq!([Flaw::NoRerandomization, Flaw::OneFactor].map(certificates_recognised), [27, 27]);
}

#[test]
fn no_messages_receiver_order_or_size_depends_on_the_edges() {
    let design = design(model("eisenberg-noe", vec![3; 5], 2, 40), 3);
    let lone = vec![Vertex { figures: vec![0, 0], links: Vec::new() }; 5];
    let networks = [lone, ring(5), random_network(&design.model, &mut fastrand::Rng::with_seed(6))];
    let is_alike = |flaw: Flaw| {
        let traffic =
            |own: &Vec<Vertex>| Vec::from_iter(run(&design, own, |_| flaw).into_iter().map(|own| own.measured.traffic));
        networks.each_ref().map(traffic).windows(2).all(|pair| pair[0] == pair[1])
    };
    assert!(is_alike(Flaw::None));
    assert!(!is_alike(Flaw::NoFiller));
}

#[test]
fn a_certificate_that_the_coordinator_has_not_signed_is_refused() {
    let design = design(model("outbreak", vec![2; 3], 1, 0), 3);
    let (run, impostor) = (run_of(&design).0, hadal_crypto::Identity::generate());
    let outcomes = together(4, |me, links| match ring(3).get(me) {
        Some(vertex) => take_part(&run, me, vertex, links, &mut drop).err(),
        None => coordinate(&run, &impostor, links).err(),
    });
    assert_eq!(outcomes.unwrap()[..3], [Some(Halt::Malformed(3)); 3]);
}

#[test]
fn only_its_two_ends_learn_of_an_edge_that_they_state_differently() {
    let (run, _) = run_of(&design(model("outbreak", vec![3; 5], 1, 0), 3));
    let outcomes = |change: fn(&mut Vec<Link>)| {
        let mut vertices = ring(5);
        change(&mut vertices[0].links);
        let each = together(6, |me, links| {
            let found = vertices.get(me).map_or(Vec::new(), |vertex| disputes(&run, me, vertex, links).unwrap());
            (is_agreed(&run, me, &found, links).unwrap(), found)
        });
        each.unwrap().into_iter().unzip::<_, _, Vec<_>, Vec<_>>()
    };
    let between = |other: usize| {
        let disputes = (0..6).map(|at| {
            if at == 0 {
                vec![other]
            } else if at == other {
                vec![0]
            } else {
                Vec::new()
            }
        });
        (vec![false; 6], disputes.collect())
    };
    assert_eq!(outcomes(|_| ()), (vec![true; 6], vec![Vec::new(); 6]));
    assert_eq!(outcomes(|links| links[0].incoming += 1), between(1));
    assert_eq!(outcomes(|links| links.truncate(1)), between(4));
    assert_eq!(outcomes(|links| links.push(Link { neighbour: 2, outgoing: 0, incoming: 0 })), between(2));
}
