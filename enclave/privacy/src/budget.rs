//! The ledger's arithmetic. Costs add up, in ε and in δ, and nothing is ever given back.

use hadal_plan::PrivacyCost;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budget {
    pub total: PrivacyCost,
    spent: PrivacyCost,
    /// It came from a backup, which cannot know what has been spent since.
    is_restored: bool,
}

impl Budget {
    pub fn spent(self) -> PrivacyCost {
        let Self { total, spent, is_restored } = self;
        match is_restored {
            true => PrivacyCost { epsilon: total.epsilon.max(spent.epsilon), delta: total.delta.max(spent.delta) },
            false => spent,
        }
    }

    pub fn left(self) -> PrivacyCost {
        self.total.less(self.spent())
    }

    pub fn is_restored(self) -> bool {
        self.is_restored
    }

    /// `None` if less than that is left.
    pub fn debited(self, cost: PrivacyCost) -> Option<Self> {
        cost.is_within(self.left()).then(|| Self { spent: self.spent + cost, ..self })
    }

    /// What has been spent stays spent.
    pub fn with_total(self, total: PrivacyCost) -> Self {
        Self { total, ..self }
    }

    pub fn restored(self) -> Self {
        Self { is_restored: true, ..self }
    }

    pub fn reset(self) -> Self {
        Self::default().with_total(self.total)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_pays_exactly_its_total_in_either_measure() {
        let (budget, cost) = (Budget::default().with_total(PrivacyCost::of(0.3, 1e-6)), PrivacyCost::of(0.1, 1e-9));
        let empty = (0..3).try_fold(budget, |budget, _| budget.debited(cost)).unwrap();
        assert_eq!(empty.debited(cost), None);
        assert_eq!(budget.debited(PrivacyCost::of(0.1, 2e-6)), None);
        assert_eq!(empty.with_total(PrivacyCost::of(0.5, 1e-6)).left().epsilon(), 0.2);
        assert_eq!(empty.with_total(cost).left(), PrivacyCost::default());
    }

    #[test]
    fn a_restored_budget_is_spent_until_it_is_reset() {
        let budget = Budget::default().with_total(PrivacyCost::of(1.0, 1e-6));
        assert_eq!(budget.restored().with_total(PrivacyCost::of(9.0, 1e-3)).left(), PrivacyCost::default());
        assert_eq!(budget.restored().reset(), budget);
    }
}
