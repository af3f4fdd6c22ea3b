//! What a plan may spend of privacy budgets, and what it does spend.

use std::collections::BTreeMap;

use hadal_plan::{CheckedPlan, Padding, PrivacyCost, Sizes};

use crate::SqlError;

const MAX_EPSILON: f64 = 10.0;

pub fn check_padding(padding: Padding) -> Result<(), SqlError> {
    let Padding { epsilon, delta, join_rows, .. } = padding;
    let rules = [
        (
            epsilon.is_none_or(|epsilon| epsilon > 0.0 && epsilon <= MAX_EPSILON),
            "epsilon (ε) must be above 0 and at most 10",
        ),
        (delta.is_none_or(|delta| (1e-12..=1e-3).contains(&delta)), "delta (δ) must be from 1e-12 to 1e-3"),
        (join_rows != Some(0), "the most rows of a join must be at least 1"),
    ];
    let broken = rules.into_iter().find(|(holds, _)| !holds);
    broken.map_or(Ok(()), |(_, rule)| Err(SqlError::invalid(rule)))
}

/// What these stages together take from each table, by its name.
pub fn spent_by<'a>(stages: impl IntoIterator<Item = &'a Sizes>) -> BTreeMap<&'a str, PrivacyCost> {
    let mut costs = BTreeMap::<_, PrivacyCost>::new();
    for spend in stages.into_iter().flat_map(|sizes| &sizes.spends) {
        let cost = costs.entry(spend.table.as_str()).or_default();
        *cost = *cost + spend.cost();
    }
    costs
}

/// The choices for a stage that has one of that many equal shares.
pub(crate) fn share(padding: Padding, shares: usize) -> Padding {
    let Some(share) = padding.allowance().map(|allowance| allowance.share(shares)) else { return padding };
    Padding { epsilon: (share.epsilon > 0).then(|| share.epsilon()), delta: Some(share.delta()), ..padding }
}

/// If the plan spends more of a table than it may: the most stages that spend of any one table.
pub(crate) fn overspenders(checked: &CheckedPlan, padding: Padding) -> Option<usize> {
    let stages = || checked.sizes().map(|(_, sizes)| sizes);
    let spenders = |table: &str| stages().filter(|sizes| sizes.spends.iter().any(|spend| spend.table == table)).count();
    let allowance = padding.allowance().unwrap_or_default();
    spent_by(stages())
        .into_iter()
        .filter(|(_, cost)| !cost.is_within(allowance))
        .map(|(table, _)| spenders(table))
        .max()
}
