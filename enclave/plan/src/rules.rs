//! The rules of the optimizer for `oblivious` and `shares`. A benchmark switches them off to show what each gains.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    JoinOrder,
    /// Without it, every join compares every pair of rows, as Secrecy's does.
    KeyedJoin,
    PushDown,
    JoinPushUp,
    Decomposition,
    Extremes,
    PredicateFusion,
    DistinctFusion,
    ProactiveSharing,
    LateLookup,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rules(u16);

impl Rule {
    pub const ALL: [(Self, &str); 10] = [
        (Self::JoinOrder, "join-order"),
        (Self::KeyedJoin, "keyed-join"),
        (Self::PushDown, "push-down"),
        (Self::JoinPushUp, "join-push-up"),
        (Self::Decomposition, "decomposition"),
        (Self::Extremes, "extremes"),
        (Self::PredicateFusion, "predicate-fusion"),
        (Self::DistinctFusion, "distinct-fusion"),
        (Self::ProactiveSharing, "proactive-sharing"),
        (Self::LateLookup, "late-lookup"),
    ];
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|(_, name)| *name == text);
        found.map(|(rule, _)| rule).ok_or_else(|| format!("the rules are {}", Self::ALL.map(|own| own.1).join(", ")))
    }
}

impl Rules {
    pub fn all() -> Self {
        Rule::ALL.into_iter().map(|(rule, _)| rule).collect()
    }

    pub fn has(self, rule: Rule) -> bool {
        self.0 >> rule as u16 & 1 == 1
    }
}

impl FromIterator<Rule> for Rules {
    fn from_iter<All: IntoIterator<Item = Rule>>(rules: All) -> Self {
        Self(rules.into_iter().fold(0, |all, rule| all | 1 << rule as u16))
    }
}
