//! A differentially private summary. Its input has a row for each person and group, and whatever is in those rows, the
//! step itself limits what one person can add. So its sensitivities follow from it alone.

use hadal_circuit::{Id, Shape};
use hadal_plan::PrivacyCost;
use hadal_privacy::Laplace;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Release {
    pub person: Id,
    pub by: Vec<Id>,
    /// A person counts in this many groups at most: those where the `weight` is greatest.
    pub groups: u64,
    pub weight: Id,
    pub terms: Vec<Term>,
    pub keys: Keys,
    pub cost: PrivacyCost,
}

/// The noisy sum of a column, each of whose values is first clamped.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Term {
    pub id: Id,
    pub of: Id,
    pub least: i64,
    pub most: i64,
}

/// Which groups there are, since that can show a person too.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Keys {
    /// One for each combination of these shapes' values, with rows or not.
    Listed(Vec<Shape>),
    /// Those whose noisy number of people reaches this.
    Threshold(u64),
}

impl Keys {
    pub const MAX_LISTED: u64 = 10_000;

    /// `None` if they are too many to list.
    pub fn count(shapes: &[Shape]) -> Option<u64> {
        let times =
            |all: u64, shape: &Shape| all.checked_mul(shape.kind.count()?.checked_add(shape.may_be_null.into())?);
        shapes.iter().try_fold(1, times).filter(|count| (1..=Self::MAX_LISTED).contains(count))
    }
}

impl Release {
    /// One for each term, and then one for a threshold, with equal shares of ε.
    pub fn noises(&self) -> Option<Vec<Laplace>> {
        let reach = |term: &Term| {
            (term.least <= 0 && term.most >= 0).then(|| term.least.unsigned_abs().max(term.most.unsigned_abs()))
        };
        let people = matches!(self.keys, Keys::Threshold(_)).then_some(Some(1));
        let reaches: Vec<_> = self.terms.iter().map(reach).chain(people).collect();
        let share = self.cost.share(reaches.len());
        reaches.into_iter().map(|reach| Laplace::new(share, reach?.checked_mul(self.groups)?)).collect()
    }

    /// What the samplers' errors add to δ, in the groups that one person touches.
    fn error(&self, noises: &[Laplace]) -> f64 {
        self.groups as f64 * noises.iter().map(|noise| noise.error(self.cost.epsilon())).sum::<f64>()
    }

    /// The least threshold that δ covers.
    pub fn threshold(&self) -> Option<u64> {
        let noises = Self { keys: Keys::Threshold(0), ..self.clone() }.noises()?;
        let chance = Some((self.cost.delta() - self.error(&noises)) / self.groups as f64).filter(|own| *own > 0.0)?;
        Some(1 + noises.last()?.reach(chance).ceil() as u64)
    }

    /// Whether it keeps within its cost. A group of one person passes a threshold t if its noise reaches t − 1.
    pub fn is_covered(&self) -> bool {
        let Some(noises) = self.noises() else { return false };
        let passing = match (&self.keys, noises.last()) {
            (Keys::Threshold(least), Some(noise)) => self.groups as f64 * noise.tail(least.saturating_sub(1)),
            _ => 0.0,
        };
        passing + self.error(&noises) <= self.cost.delta()
    }
}
