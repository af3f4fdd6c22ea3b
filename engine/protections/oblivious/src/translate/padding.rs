//! Private padding: where a noisy size could pay, and how to divide ε among those places.

use std::collections::BTreeMap;

use hadal_circuit::Id;
use hadal_oblivious_site::{Action, Bounds, Join, Method, Private, Program, Size, Step};
use hadal_plan::PrivacyCost;
use hadal_privacy::Noise;

use super::draft::Draft;

/// While joins are ordered, each place is taken to have one of this many shares.
const USUAL_SHARES: usize = 3;
/// Budget is not spent, or moved, for a smaller gain in time than this.
const LEAST_GAIN: f64 = 1.02;
const ROUNDS: usize = 3;

/// By step: its share of ε, beside the others'. With none it is padded in full.
type Weights = BTreeMap<usize, u64>;

impl Draft<'_> {
    /// Padding for the step's rows, if that would leave well under `full` of them.
    fn private(&self, step: usize, full: u64) -> Option<Private> {
        let (allowance, sensitivity) = (self.padding.allowance()?, self.bounds[step].sensitivity()?);
        let expected = self.expected[step].ceil() as u64;
        let is_smaller = Noise::new(allowance, sensitivity)?.offset().saturating_add(expected) < full / 2;
        let cost = Some(allowance.share(USUAL_SHARES)).filter(|cost| Noise::new(*cost, sensitivity).is_some());
        is_smaller.then_some(Private { cost: cost.unwrap_or(allowance), sensitivity, expected })
    }

    pub(super) fn trimmed(&mut self, step: usize) -> Option<usize> {
        let mut source = &self.all.steps[step];
        while let Step { inputs, action: Action::Compute(_) | Action::Sort { .. } } = source {
            source = &self.all.steps[inputs[0]];
        }
        match self.private(step, self.bounds[step].rows).filter(|_| source.action.private().is_none()) {
            Some(private) => self.add(vec![step], Action::Trim(private)),
            None => Some(step),
        }
    }

    /// A join, with the analyst's bound or a private size if it is many-to-many.
    pub(super) fn sized_join(&mut self, left: usize, right: usize, join: Join) -> Option<usize> {
        let (join, mut size) = (self.keyed(join), Size::Derived);
        if let Method::Pairs(full) = Bounds::method(&join, &self.bounds[left], &self.bounds[right]) {
            let pairs = self.add(vec![left, right], Action::Join(join.pairs()))?;
            let private = self.private(pairs, full).filter(|_| !join.on.is_empty());
            size = self.padding.join_rows.map(Size::Declared).or(private.map(Size::Private)).unwrap_or(size);
        }
        self.add(vec![left, right], Action::Join(Join { size, ..join }))
    }

    fn weighted(&self, last: usize, outputs: &[Id], weights: &Weights) -> Program {
        let mut loads = BTreeMap::<_, u64>::new();
        for (step, weight) in weights {
            self.bounds[*step].tables().for_each(|table| *loads.entry(table).or_default() += weight);
        }
        let unit = self.padding.allowance().unwrap_or_default().share(loads.into_values().max().unwrap_or(1) as usize);
        self.program(last, outputs, &|at| match (self.all.steps[at].action.clone(), weights.get(&at)) {
            (Action::Trim(_), Some(0)) => None,
            (Action::Join(join), Some(0)) => Some(Action::Join(Join { size: Size::Derived, ..join })),
            (mut action, weight) => {
                if let Some((private, weight)) = action.private_mut().zip(weight) {
                    private.cost = PrivacyCost { epsilon: unit.epsilon * weight, delta: unit.delta * weight };
                }
                Some(action)
            }
        })
    }

    /// Tries each place with none, half and twice its share, for as long as that helps.
    pub(super) fn with_best_padding(&self, last: usize, outputs: &[Id]) -> Program {
        let (mut weights, mut unseen) = (Weights::new(), vec![last]);
        while let Some(step) = unseen.pop() {
            weights.extend(self.all.steps[step].action.private().map(|_| (step, 1 << ROUNDS)));
            unseen.extend(&self.all.steps[step].inputs);
        }
        let seconds = |weights: &Weights| self.seconds(&self.weighted(last, outputs, weights));
        let mut best = if weights.is_empty() { 0.0 } else { seconds(&weights) };
        for _ in 0..ROUNDS {
            let before = weights.clone();
            for (step, own) in before.iter().rev().filter(|(_, own)| **own > 0) {
                for (weight, margin) in [(0, LEAST_GAIN), (own * 2, 1.0 / LEAST_GAIN), (own / 2, 1.0 / LEAST_GAIN)] {
                    let tried = Weights::from_iter(weights.clone().into_iter().chain([(*step, weight)]));
                    let time = seconds(&tried);
                    if time.is_finite() && time <= best * margin {
                        (weights, best) = (tried, time);
                        break;
                    }
                }
            }
            if weights == before {
                break;
            }
        }
        self.weighted(last, outputs, &weights)
    }
}
