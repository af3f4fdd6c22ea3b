//! What a run gives: beside the same gates in the clear, and beside the models in floating point.

use curve25519_dalek::RistrettoPoint;
use curve25519_dalek::ristretto::RistrettoBasepointTable;

use super::*;
use crate::aggregation::climb;
use crate::blocks::Block;
use crate::gmw::Peers;
use crate::links::Post;
use crate::logarithms::Logarithms;
use crate::rehearsal::together;
use crate::setup::NeighbourKey;
use crate::step::FIGURE_BITS;

/// As the models' authors state them. Each vertex has a rate: what it pays of its debts, keeps of its value, or has infected.
/// A sudden penalty sets in once the gap is above `slack`.
fn reference(model: &Model, vertices: &[Vertex], slack: f64) -> f64 {
    let name = model.program.about().name;
    let (mut rates, mut total) = (vec![if name == "outbreak" { 0.0 } else { 1.0 }; vertices.len()], 0.0);
    let mut infected = Vec::from_iter(vertices.iter().map(|own| own.figures[1] as f64));
    for _ in 0..=model.iterations {
        let before = rates.clone();
        total = 0.0;
        for (at, vertex) in vertices.iter().enumerate() {
            let (figure, percent) = (|at: usize| vertex.figures[at] as f64, model.percents[at] as f64 / 100.0);
            let received = vertex.links.iter().map(|own| own.incoming as f64 * before[own.neighbour]).sum::<f64>();
            let (value, whole, part);
            if name == "outbreak" {
                infected[at] = (infected[at] + percent * received).min(figure(0));
                (value, whole, part) = (infected[at], figure(0), infected[at]);
            } else if name == "eisenberg-noe" {
                whole = figure(1) + vertex.outgoing() as f64;
                value = whole.min(figure(0) * (1.0 - percent) + received);
                part = whole - value;
            } else {
                let worth = figure(0) * (1.0 - percent) + received;
                let gap = figure(1) - worth;
                let penalty = if name.ends_with("gradual") {
                    gap.clamp(0.0, figure(2))
                } else {
                    f64::from(gap > slack) * figure(2)
                };
                (value, whole) = ((worth - penalty).max(0.0), figure(0) + vertex.incoming() as f64);
                part = (figure(1) - value).max(0.0);
            }
            (rates[at], total) = (if whole > 0.0 { value / whole } else { 0.0 }, total + part);
        }
    }
    total
}

/// Returns the answer.
fn check_clear(model: &Model, vertices: &[Vertex]) -> u64 {
    let (answer, figures) = in_the_clear(model, vertices);
    // The sensitivity to rounding alone, with a unit more for each percentage that is taken.
    let rounding = Spread {
        change: 0.0,
        rounding: (1.5 + 1.0) * model.slots() as f64,
        iterations: model.iterations + 1,
        vertices: 0,
        percent: model.percents[0],
        bounds: model.bounds,
    };
    let (name, rounding) = (model.program.about().name, model.program.sensitivity(&rounding));
    let [least, most] = [1.0, -1.0].map(|sign| reference(model, vertices, sign * rounding) - sign * rounding);
    assert!((least..=most).contains(&(answer as f64)), "{name}: {answer} is not from {least} to {most}");
    assert_eq!(answer, figures.iter().sum::<u64>());
    answer
}

fn check_run(design: &Design, vertices: &[Vertex]) -> u64 {
    let shares = run(design, vertices, |_| Flaw::NoNoise).into_iter().map(|own| own.share.unwrap().unwrap());
    let expected = check_clear(&design.model, vertices);
    assert_eq!(figure_of(shares), expected as i64, "{}", design.model.program.about().name);
    expected
}

#[test]
fn in_the_clear_each_program_is_its_model_within_rounding() {
    let mut draw = fastrand::Rng::with_seed(2);
    for program in PROGRAMS.iter().cycle().take(160) {
        let degrees = Vec::from_iter((0..draw.usize(2..80)).map(|_| [1, 3, 4][draw.usize(..3)]));
        let model = model(program.about().name, degrees, draw.u32(1..6), draw.u64(..=100));
        check_clear(&model, &random_network(&model, &mut draw));
    }
}

#[test]
fn with_no_noise_each_program_gives_its_clear_answer_on_random_networks() {
    let mut draw = fastrand::Rng::with_seed(3);
    for (program, block) in PROGRAMS.iter().flat_map(|own| [(own, 2), (own, 4)]) {
        let degrees = Vec::from_iter((0..draw.usize(block..11)).map(|_| draw.usize(2..=3)));
        let model = model(program.about().name, degrees, draw.u32(1..4), draw.u64(30..=100));
        let vertices = random_network(&model, &mut draw);
        assert!(check_run(&design(model, block), &vertices) > 0);
    }
}

#[test]
fn the_core_absorbs_one_shock_to_the_regional_banks_and_falls_with_another() {
    let banks = core_periphery(50, 10, 17);
    for program in &PROGRAMS[..3] {
        let degrees = Vec::from_iter((0..50).map(|bank| if bank < 10 { 17 } else { 2 }));
        let (mut model, mut vertices) = (model(program.about().name, degrees, 3, 0), banks.clone());
        for vertex in vertices.iter_mut().filter(|_| program.about().figures.len() == 3) {
            vertex.figures = vec![vertex.figures[0], (vertex.figures[0] + vertex.incoming()) * 9 / 10, 2_000];
        }
        vertices.iter().enumerate().for_each(|(number, vertex)| assert_eq!(model.check(number, vertex), Ok(())));
        for (shock, fallen) in [(15, 0), (90, 10)] {
            model.percents[10..].fill(shock);
            let figures = in_the_clear(&model, &vertices).1;
            assert_eq!(figures[..10].iter().filter(|own| **own > 0).count(), fallen, "{figures:?}");
            assert!(figures[10..].iter().all(|own| *own > 0));
            check_run(&Design { fan_in: Design::USUAL_FAN_IN, ..design(model.clone(), 2) }, &vertices);
        }
    }
}

#[test]
fn the_error_is_discrete_laplace_at_the_stated_scale() {
    const DRAWS: usize = 2000;
    let design = design(model("eisenberg-noe", vec![1; 2], 1, 0), 2);
    let (run, blocks) = (run_of(&design).0, Block::assign(&design, &[0; 32]));
    let shares = together(2, |me, links| {
        let mut post = Post::new(me, links);
        let mut peers = Peers::meet(&mut post, &[1 - me]).unwrap();
        let figures = vec![Vec::from_iter(bits::of_number(1500 * me as u64, FIGURE_BITS)); 2];
        Vec::from_iter((0..DRAWS).map(|_| climb(&run, &blocks, &mut peers, &mut post, figures.clone()).unwrap()))
    });
    let errors = Vec::from_iter((0..DRAWS).map(|at| figure_of(shares.iter().flatten().map(|own| own[at])) - 3000));
    // Kolmogorov and Smirnov's test, which true draws fail once in a million times.
    let fits = |draws: &[i64], laplace: hadal_privacy::Laplace| {
        let is_near = |from: u64| {
            let shares = [1, -1]
                .map(|sign| draws.iter().filter(|own| sign * **own >= from as i64).count() as f64 / DRAWS as f64);
            shares.iter().all(|share| (share - laplace.tail(from)).abs() < (2e6f64.ln() / (2 * DRAWS) as f64).sqrt())
        };
        (0..40).all(|step| is_near((f64::from(step) * laplace.scale() / 8.0) as u64))
    };
    let Noises { answer, transfer, .. } = run.noises;
    assert!(fits(&errors, answer) && fits(&transfer.draws(DRAWS), transfer));
    assert!(!fits(&Vec::from_iter(errors.iter().map(|own| own / 2)), answer), "halved noise must not pass");
}

#[test]
fn a_transfer_survives_the_most_extreme_noise_within_reach_and_fails_beyond_it() {
    let design = design(model("outbreak", vec![1; 3], 1, 0), 3);
    let (noises, key, secrets) = (design.noises().unwrap(), NeighbourKey([7; 32]), setup::secrets(2));
    let keys =
        key.certified(&[0, 1].map(|bit| RistrettoBasepointTable::create(&RistrettoPoint::mul_base(&secrets[bit]))));
    let sent = [[true, true], [false, true], [false, true]].map(|own| transfer::encrypt(&own[..], &keys).unwrap());
    let table = Logarithms::new(1000, noises.reach);
    let arrived = |noise: i64| {
        let sums = transfer::add_up(&sent.each_ref().map(Vec::as_slice), &[noise, noise]).unwrap();
        transfer::decrypt(&transfer::adjust(&sums, &key, 2).unwrap()[0], &secrets, &table)
    };
    let most = (noises.reach as i64 - 3) & !1;
    for noise in [0, -1, -2, 998, 1000, -1002, most, -most] {
        assert_eq!(arrived(noise), Some(vec![noise + 1, noise + 3]));
    }
    assert_eq!([arrived(most + 2000), arrived(-most - 2000)], [None, None]);
    let draws = (design.model.slots() * design.sums()) as f64;
    assert!(2.0 * noises.transfer.tail(most as u64 / 2 + 1) * draws <= Design::FAILURE);
}

#[test]
fn the_cost_model_counts_every_byte() {
    let design = design(model("elliott-golub-jackson", vec![3, 3, 2, 2, 2, 2, 2], 2, 50), 3);
    let vertices = random_network(&design.model, &mut fastrand::Rng::with_seed(4));
    let Cost { members, coordinator, .. } = Cost::of(&design, &design.noises().unwrap(), &Rates::USUAL);
    let sent = run(&design, &vertices, |_| Flaw::None).into_iter().map(|own| own.sent);
    assert_eq!(Vec::from_iter(sent), Vec::from_iter(members.iter().chain([&coordinator]).map(|own| own.sent)));
}

#[test]
fn a_member_that_drops_out_before_its_figures_are_passed_on_leaves_no_share_of_the_answer() {
    let design = design(model("outbreak", vec![2; 4], 2, 50), 3);
    let vertices = random_network(&design.model, &mut fastrand::Rng::with_seed(5));
    let messages = run(&design, &vertices, |_| Flaw::None)[1].measured.traffic.len();
    for after in [0, 13, 22, 40, messages / 2] {
        let all = run(&design, &vertices, |member| if member == 1 { Flaw::DropsOut(after) } else { Flaw::None });
        assert!(all.iter().any(|own| own.share == Err(Halt::Lost(1))), "after {after} messages");
        assert!(all[..4].iter().all(|own| own.share.is_err() || own.share == Ok(Some(0))));
    }
}

#[test]
fn a_vertex_is_held_to_every_bound() {
    let check = |program: &str, figures: &[u64], links: &[(usize, u64)]| {
        let links =
            links.iter().map(|(neighbour, outgoing)| Link { neighbour: *neighbour, outgoing: *outgoing, incoming: 0 });
        model(program, vec![2; 4], 1, 0).check(0, &Vertex { figures: figures.to_vec(), links: links.collect() })
    };
    let debts = |figures: &[u64], links: &[(usize, u64)]| check("eisenberg-noe", figures, links);
    assert_eq!(debts(&[0, 10], &[(1, 40), (2, 50)]), Ok(()));
    assert_eq!(debts(&[0, 9], &[(1, 41), (2, 50)]), Err(Unfit::Leverage(0.91)));
    assert_eq!(debts(&[0, 1 << 20], &[(1, 1), (2, 65_536)]), Err(Unfit::Edge(2)));
    for links in [&[(1, 1), (2, 1), (3, 1)][..], &[(0, 1)], &[(4, 1)], &[(1, 1), (1, 1)]] {
        assert_eq!(debts(&[0, 10], links), Err(Unfit::Neighbours));
    }
    for figures in [&[1 << 32, 1][..], &[0, (1 << 32) - 1], &[u64::MAX, u64::MAX], &[1]] {
        assert_eq!(debts(figures, &[(1, 1)]), Err(Unfit::Range));
    }
    for (program, figures) in [
        ("elliott-golub-jackson", &[100, 101, 0][..]),
        ("elliott-golub-jackson", &[100, 0, 20_001]),
        ("outbreak", &[100, 101]),
        ("outbreak", &[9, 0]),
    ] {
        assert!(matches!(check(program, figures, &[(1, 10)]), Err(Unfit::Other(_))), "{figures:?}");
    }
}
