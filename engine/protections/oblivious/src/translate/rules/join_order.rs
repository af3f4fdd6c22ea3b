//! The order of a region's joins, by dynamic programming over its connected sets of leaves.

use std::collections::BTreeSet;

use hadal_circuit::{Expr, Function, Id};
use hadal_oblivious_site::{Action, Join, JoinKind, Size};
use hadal_plan::Rule;

use crate::translate::draft::Draft;
use crate::translate::region::Region;

/// A region is closed before it grows past this.
pub(in crate::translate) const MAX_LEAVES: usize = 10;
/// After this many, the first order that is found will do.
const MAX_ESTIMATES: usize = 600;

/// A bit for each leaf.
type Set = usize;

struct Graph<'a> {
    /// Columns that must all be equal, each with its leaf.
    classes: Vec<Vec<(Id, Set)>>,
    conditions: Vec<(&'a Expr, Set)>,
}

fn classes(equalities: &[(Id, Id)]) -> Vec<BTreeSet<Id>> {
    let mut all = Vec::<BTreeSet<Id>>::new();
    for (one, other) in equalities {
        let touched = all.extract_if(.., |class| class.contains(one) || class.contains(other));
        let joined = touched.flatten().chain([*one, *other]).collect();
        all.push(joined);
    }
    all
}

/// The column that stands for a class in a set.
fn member(class: &[(Id, Set)], set: Set) -> Option<Id> {
    class.iter().find(|(_, leaf)| leaf & set != 0).map(|(id, _)| *id)
}

impl Graph<'_> {
    fn keys(&self, left: Set, right: Set) -> Vec<(Id, Id)> {
        self.classes.iter().filter_map(|class| member(class, left).zip(member(class, right))).collect()
    }

    fn filters(&self, left: Set, right: Set) -> Vec<Expr> {
        let is_due = |leaves: Set| leaves & !(left | right) == 0 && leaves & left != 0 && leaves & right != 0;
        self.conditions.iter().filter(|(_, leaves)| is_due(*leaves)).map(|(own, _)| (*own).clone()).collect()
    }

    fn links(&self, left: Set, right: Set) -> bool {
        let is_edge =
            |(_, leaves): &(&Expr, Set)| leaves.count_ones() == 2 && leaves & left != 0 && leaves & right != 0;
        !self.keys(left, right).is_empty() || self.conditions.iter().any(is_edge)
    }

    /// What later joins need of a set.
    fn needed(&self, set: Set, all: Set) -> impl Iterator<Item = Id> {
        let open =
            self.conditions.iter().filter(move |(_, leaves)| leaves & !set != 0).flat_map(|(own, _)| own.columns());
        self.keys(set, all & !set).into_iter().map(|(own, _)| own).chain(open)
    }
}

impl Draft<'_> {
    pub(in crate::translate) fn ordered(&mut self, region: &Region, wanted: &[Id]) -> Option<usize> {
        let leaf = |id: Id| self.leaf_with(region, [id]).map_or(0, |at| 1 << at);
        let graph = Graph {
            classes: classes(&region.equalities)
                .iter()
                .map(|class| class.iter().map(|id| (*id, leaf(*id))).collect())
                .collect(),
            conditions: region
                .conditions
                .iter()
                .map(|own| (own, own.columns().into_iter().fold(0, |set, id| set | leaf(id))))
                .collect(),
        };
        let all: Set = (1 << region.leaves.len()) - 1;
        let mut best = vec![None; all + 1];
        for (at, mut step) in region.leaves.iter().copied().enumerate() {
            for class in &graph.classes {
                for (id, _) in class.iter().filter(|(_, leaf)| *leaf == 1 << at).skip(1) {
                    step = self.add(
                        vec![step],
                        Action::Filter(Function::In.of([member(class, 1 << at)?, *id].map(Expr::Column))),
                    )?;
                }
            }
            best[1 << at] = self.trimmed(step);
        }
        for set in (1..=all).filter(|set| set.count_ones() > 1) {
            let mut candidates = Vec::new();
            for (left, right) in
                (1..set).filter(|left| left & !set == 0 && *left < set - left).map(|left| (left, set - left))
            {
                let is_island = |side: Set| !graph.links(side, all & !side);
                let Some((one, other)) = best[left].zip(best[right]) else { continue };
                let is_settled =
                    !candidates.is_empty() && (self.estimates > MAX_ESTIMATES || !self.uses(Rule::JoinOrder));
                if is_settled || !(graph.links(left, right) || (is_island(left) && is_island(right))) {
                    continue;
                }
                let filter = Some(graph.filters(left, right))
                    .filter(|parts| !parts.is_empty())
                    .map(|parts| Function::And.of(parts));
                let join = Join {
                    kind: JoinKind::Inner,
                    on: graph.keys(left, right),
                    nulls_are_equal: false,
                    filter,
                    size: Size::Derived,
                };
                let joined = self.sized_join(one, other, join)?;
                let columns =
                    wanted.iter().copied().chain(graph.needed(set, all)).filter(|id| self.bounds[joined].has(*id));
                let columns = columns.collect::<BTreeSet<_>>().into_iter().collect();
                candidates.push((self.trimmed(joined)?, columns));
            }
            best[set] = self.fastest(&candidates).map(|at| candidates[at].0);
        }
        best[all]
    }
}
