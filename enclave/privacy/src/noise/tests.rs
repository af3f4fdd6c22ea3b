use super::*;

/// The chance of each padding, from the very thresholds that the circuit compares with.
fn chances(noise: &Noise) -> Vec<f64> {
    let mut geometric = vec![1.0];
    for threshold in noise.laplace.thresholds() {
        let set = threshold as f64 / 2f64.powi(64);
        geometric = [1.0 - set, set].iter().flat_map(|bit| geometric.iter().map(move |low| low * bit)).collect();
    }
    let mut chances = vec![0.0; noise.offset as usize + geometric.len()];
    for (up, first) in geometric.iter().enumerate() {
        for (down, second) in geometric.iter().enumerate() {
            chances[(noise.offset as usize + up).saturating_sub(down)] += first * second;
        }
    }
    chances
}

/// The least δ that goes with ε, over true sizes that are up to `sensitivity` apart, either way round.
fn true_delta(noise: &Noise, epsilon: f64, sensitivity: usize) -> f64 {
    // Most ratios are just e^ε, so the rounding of these sums would otherwise count as δ.
    let (chances, factor) = (chances(noise), epsilon.exp() * (1.0 + 1e-12));
    let seen = |size: usize, at: usize| at.checked_sub(size).and_then(|at| chances.get(at)).copied().unwrap_or(0.0);
    let excess = |one, other| {
        (0..chances.len() + sensitivity).map(|at| (seen(one, at) - factor * seen(other, at)).max(0.0)).sum::<f64>()
    };
    (1..=sensitivity).flat_map(|apart| [excess(0, apart), excess(apart, 0)]).fold(0.0, f64::max)
}

#[test]
fn neighbouring_sizes_are_within_epsilon_and_delta() {
    for (epsilon, delta, sensitivity) in
        [(0.1, 1e-9, 1), (1.0, 1e-6, 7), (0.5, 1e-12, 2), (10.0, 1e-12, 1), (3.0, 1e-3, 40)]
    {
        let noise = Noise::new(PrivacyCost::of(epsilon, delta), sensitivity).unwrap();
        let found = |noise: Noise| true_delta(&noise, epsilon, sensitivity as usize);
        assert!(found(noise) <= delta, "{noise:?} has δ {:e}", found(noise));
        assert!(found(Noise { offset: 0, ..noise }) > delta, "the check passes noise with no offset");
        let Laplace { rate, bits } = noise.laplace;
        let halved = Noise { laplace: Laplace { rate: (2 * rate.0, rate.1), bits: bits - 1 }, ..noise };
        assert!(found(halved) > delta, "the check passes half the noise");
    }
}

#[test]
fn the_circuit_draws_each_padding_as_often_as_it_should() {
    const DRAWS: f64 = 100_000.0;
    // A small offset, so that the clamp is drawn too.
    let noise = Noise { offset: 3, ..Noise::new(PrivacyCost::of(0.5, 1e-6), 1).unwrap() };
    let (sample, mut random, chances) = (noise.sampler(), fastrand::Rng::with_seed(6), chances(&noise));
    let mut counts = vec![0.0; chances.len()];
    (0..DRAWS as usize).for_each(|_| counts[sample(&mut || random.u64(..)) as usize] += 1.0);
    for (padding, (count, chance)) in counts.iter().zip(chances).enumerate() {
        assert!((count - DRAWS * chance).abs() <= 5.0 * (DRAWS * chance).sqrt() + 2.0, "{padding} came {count} times");
    }
}

#[test]
fn noise_is_refused_where_it_cannot_keep_its_promise() {
    let offset = |epsilon, delta, sensitivity| {
        Noise::new(PrivacyCost::of(epsilon, delta), sensitivity).map(|noise| noise.offset())
    };
    assert_eq!(offset(0.1, 1e-9, 1), Some(202));
    for (epsilon, delta, sensitivity) in
        [(0.0, 1e-9, 1), (10.1, 1e-9, 1), (1.0, 0.0, 1), (10.0, 1e-15, 1), (0.1, 1e-9, 1 << 24), (1.0, 1e-9, u64::MAX)]
    {
        assert_eq!(offset(epsilon, delta, sensitivity), None);
    }
}

#[test]
fn a_margin_is_the_least_that_holds() {
    for (epsilon, sensitivity) in [(1.0, 1), (0.25, 3), (2.0, 40)] {
        let laplace = Laplace::new(PrivacyCost::of(epsilon, 0.0), sensitivity).unwrap();
        let (margin, offset) = (laplace.margin(0.05) as usize, 1 << laplace.bits);
        let chances = chances(&Noise { laplace, offset: offset as u64 });
        let within = |margin: usize| chances[offset - margin..=offset + margin].iter().sum::<f64>();
        assert!(within(margin) >= 0.95 && within(margin - 1) < 0.95, "{laplace:?}");
        assert!((laplace.tail(margin as u64 + 1) - (1.0 - within(margin)) / 2.0).abs() < 1e-9);
    }
}
