//! The answers of neighbouring networks, beside each program's sensitivity.

use super::*;

fn difference(model: &Model, one: &[Vertex], other: &[Vertex]) -> f64 {
    in_the_clear(model, one).0.abs_diff(in_the_clear(model, other).0) as f64
}

/// Each owes the next, or is held by it, as far as `inside` allows.
fn chain(count: usize, inside: f64, figures: impl Fn(usize, &Vertex) -> Vec<u64>) -> Vec<Vertex> {
    let (mut all, amount) = (vec![Vertex::default(); count], (60_000.0 * inside) as u64);
    for at in 1..count {
        all[at - 1].links.push(Link { neighbour: at, outgoing: amount, incoming: 0 });
        all[at].links.push(Link { neighbour: at - 1, outgoing: 0, incoming: amount });
    }
    all.into_iter().enumerate().map(|(at, own)| Vertex { figures: figures(at, &own), ..own }).collect()
}

#[test]
fn one_edge_or_one_figure_moves_no_answer_by_more_than_its_sensitivity() {
    let (mut draw, mut nearest) = (fastrand::Rng::with_seed(7), [0.0f64; PROGRAMS.len()]);
    for (number, program) in PROGRAMS.iter().enumerate().cycle().take(1600) {
        let model = model(program.about().name, vec![2; draw.usize(2..7)], draw.u32(1..5), draw.u64(..=100));
        let (before, at, change) =
            (random_network(&model, &mut draw), draw.usize(..model.degrees.len()), draw.u64(1..30_000));
        let mut after = before.clone();
        match draw.choice(0..after[at].links.len()).filter(|_| draw.bool()) {
            Some(slot) => {
                let Link { neighbour, outgoing, .. } = after[at].links[slot];
                after[at].links[slot].outgoing = outgoing.saturating_sub(change);
                let back = after[neighbour].links.iter_mut().find(|own| own.neighbour == at);
                back.unwrap().incoming = outgoing.saturating_sub(change);
            }
            None => after[at].figures[draw.usize(..program.about().figures.len())] += change,
        }
        if after.iter().enumerate().all(|(number, vertex)| model.check(number, vertex).is_ok()) {
            let moved = difference(&model, &before, &after);
            nearest[number] =
                nearest[number].max(moved / Design { protects: change, ..design(model, 2) }.sensitivity());
        }
    }
    assert!(nearest.iter().all(|share| (0.1..=1.0).contains(share)), "{nearest:?}");
}

#[test]
fn a_chain_of_debts_reaches_the_bound_and_without_its_leverage_breaks_it() {
    let design = Design { protects: 20_000, ..design(model("eisenberg-noe", vec![2; 20], 19, 0), 2) };
    let share = |inside: f64| {
        let with = |less: u64| {
            chain(20, inside, |at, own| {
                vec![60_000 - own.incoming() - if at == 0 { less } else { 0 }, 60_000 - own.outgoing()]
            })
        };
        (
            difference(&design.model, &with(0), &with(20_000)) / design.sensitivity(),
            design.model.check(1, &with(0)[1]).is_ok(),
        )
    };
    assert!(matches!(share(0.9), (0.9..=1.0, true)), "{:?}", share(0.9));
    assert!(matches!(share(1.0), (2.0.., false)), "{:?}", share(1.0));
}

#[test]
fn one_dollar_tips_banks_that_are_exactly_at_their_thresholds() {
    let with = |threshold: u64| {
        chain(6, 0.9, |at, own| vec![60_000 - own.incoming(), if at == 0 { threshold } else { 59_400 }, BOUNDS.penalty])
    };
    let moved = |program: &str| {
        let mut design = Design { protects: 1, ..design(model(program, vec![2; 6], 5, 0), 2) };
        // The first loses 600, and just survives, or just does not.
        design.model.percents[0] = 1;
        (difference(&design.model, &with(59_400), &with(59_401)), design.sensitivity())
    };
    let (sudden, gradual) = (moved("elliott-golub-jackson"), moved("elliott-golub-jackson-gradual"));
    assert!(sudden.0 <= sudden.1 && gradual.0 <= gradual.1);
    assert!(sudden.0 > 1000.0 * 2.0 / BOUNDS.outside, "the paper's 2/r must not hold: {sudden:?}");
}
