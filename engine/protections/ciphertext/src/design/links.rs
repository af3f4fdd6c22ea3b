//! Join groups: the columns that a reference or the workload joins share a deterministic key, and no others do.

use std::sync::Arc;

use hadal_plan::{ColumnType, Scheme, Sensitivity, TableFacts, same_name};
use hadal_planner::{Commission, Keys};

use super::sketch::Sketch;
use crate::recipe::{Reason, Recipe, Recipes, SharedKey, Source};

/// A table's place among the subjects and then their neighbours, and a column's position.
type End = (usize, usize);

pub(super) struct Links(Vec<Vec<End>>);

fn all(commission: &Commission) -> impl Iterator<Item = &TableFacts> + Clone {
    commission.subjects.iter().chain(&commission.neighbours)
}

/// The key that a column has in its stored design, unless that is a shuffle of its list.
fn stored_key(table: &TableFacts, column: usize) -> Option<SharedKey> {
    let recipes: Arc<Recipes> = Recipes::of(table.design.as_deref()).ok()?;
    let was = recipes.policy.position(&table.policy.columns[column].name)?;
    let recipe = &recipes.all[recipes.find(&Source::Column(was), Scheme::Deterministic)?];
    recipe.key.clone().filter(|_| recipes.codes(recipe).is_none())
}

/// It stays so under any later design, since a site can match the rows that it is sent with those that it had.
pub(super) fn is_exposed(table: &TableFacts, column: usize) -> bool {
    let (Some(design), now) = (table.design.as_deref(), &table.policy.columns[column]) else { return false };
    let Ok(old) = Recipes::of(Some(design)) else { return false };
    let is_raised =
        |was: usize| old.policy.columns[was].sensitivity == Sensitivity::None && now.sensitivity != Sensitivity::None;
    old.policy.position(&now.name).is_some_and(|was| design.exposed.contains(&was) || is_raised(was))
}

pub(super) fn common_keys(table: &TableFacts, other: &TableFacts) -> Vec<(usize, usize)> {
    let editions = |table: &TableFacts| {
        Vec::from_iter(
            (0..table.policy.columns.len()).filter_map(|column| Some((column, stored_key(table, column)?.edition))),
        )
    };
    let theirs = editions(other);
    let shared = |(own, edition)| {
        theirs.iter().filter(move |(_, other)| *other == edition).map(move |(column, _)| (own, *column))
    };
    editions(table).into_iter().flat_map(shared).collect()
}

impl Links {
    pub(super) fn declared(commission: &Commission, sketches: &mut [Sketch]) -> Self {
        let mut links = Self(Vec::new());
        for (child, table) in all(commission).enumerate() {
            for (own, column) in table.policy.columns.iter().enumerate() {
                let Some((name, key)) = column.referenced() else { continue };
                let parent = all(commission).enumerate().find(|(_, parent)| same_name(&parent.name, name));
                // A reference to a table that is yet to come is linked with itself, and its key is adopted then.
                let target = parent.map_or(Some((child, own)), |(at, parent)| Some((at, parent.policy.position(key)?)));
                target.inspect(|target| _ = links.add(commission, sketches, [(child, own), *target], Reason::Key));
            }
        }
        links
    }

    /// Whether it was new, and allowed. A `low` column shares no key with a plain or an exposed one, which would
    /// give it away.
    pub(super) fn add(
        &mut self,
        commission: &Commission,
        sketches: &mut [Sketch],
        ends: [End; 2],
        reason: Reason,
    ) -> bool {
        let Some([(one, first), (other, second)]) = all(commission)
            .nth(ends[0].0)
            .zip(all(commission).nth(ends[1].0))
            .map(|(one, other)| [(one, &one.policy.columns[ends[0].1]), (other, &other.policy.columns[ends[1].1])])
        else {
            return false;
        };
        let is_fit =
            first.column_type == second.column_type && first.column_type != ColumnType::Float && one.site == other.site;
        let is_known = self.0.iter().any(|group| ends.iter().all(|end| group.contains(end)));
        if is_known || !is_fit || [first.sensitivity, second.sensitivity] != [Sensitivity::Low; 2] {
            return false;
        }
        let exposed = [is_exposed(one, ends[0].1), is_exposed(other, ends[1].1)];
        if exposed[0] != exposed[1] {
            let mut names = [format!("{}.{}", one.name, first.name), format!("{}.{}", other.name, second.name)];
            names.rotate_left(usize::from(exposed[0]));
            let [hidden, known] = names;
            let note = format!(
                "Column {hidden} shares no key with {known}, whose values the site may know. So the site cannot join them by itself."
            );
            for (table, _) in ends {
                if let Some(sketch) = sketches.get_mut(table).filter(|sketch| !sketch.notes.contains(&note)) {
                    sketch.notes.push(note.clone());
                }
            }
            return false;
        }
        for (table, column) in ends {
            let Some(sketch) = sketches.get_mut(table) else { continue };
            sketch.add(Source::Column(column), Scheme::Deterministic, reason);
            sketch
                .chosen
                .find(&Source::Column(column), Scheme::Deterministic)
                .inspect(|at| sketch.chosen.all[*at].is_linked = true);
        }
        let (joined, mut apart): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.0).into_iter().partition(|group| ends.iter().any(|end| group.contains(end)));
        apart.push([joined.concat(), ends.into()].concat());
        self.0 = apart;
        true
    }

    /// The key for a group of columns. The one that most of its neighbours have is adopted, but never an older generation
    /// than a subject's own, which a colleague who has been shut out may know.
    fn key_for(commission: &Commission, group: &[End]) -> SharedKey {
        let key = |(table, column): &End| stored_key(all(commission).nth(*table)?, *column);
        let (subjects, neighbours): (Vec<_>, Vec<_>) =
            group.iter().partition(|(table, _)| *table < commission.subjects.len());
        let own = subjects.into_iter().filter_map(key).max_by_key(|key| key.generation);
        let keys_of = |table: &TableFacts| {
            (0..table.policy.columns.len()).filter_map(|column| stored_key(table, column)).collect::<Vec<_>>()
        };
        let site = all(commission).nth(group[0].0).map(|table| &table.site);
        let near: Vec<_> =
            commission.neighbours.iter().filter(|table| Some(&table.site) == site).flat_map(keys_of).collect();
        let kin = near.iter().filter(|key| own.as_ref().is_some_and(|own| own.group == key.group)).cloned();
        let theirs: Vec<_> = neighbours.into_iter().filter_map(key).chain(kin).collect();
        if commission.keys == Keys::Fresh {
            return own.map_or_else(SharedKey::generate, |own| own.rotated());
        }
        let holders = |key: &SharedKey| near.iter().filter(|other| other.edition == key.edition).count();
        let is_current =
            |key: &SharedKey| own.as_ref().is_none_or(|own| own.group != key.group || own.generation <= key.generation);
        let adopted =
            theirs.into_iter().filter(is_current).chain(own.clone()).max_by_key(|key| (key.generation, holders(key)));
        adopted.unwrap_or_else(SharedKey::generate)
    }

    pub(super) fn give_keys(&self, commission: &Commission, recipes: &mut [Recipes]) {
        let shared: Vec<_> = self.0.iter().map(|group| Self::key_for(commission, group)).collect();
        for (table, recipes) in recipes.iter_mut().enumerate() {
            let key =
                |recipe: &Recipe| match (&recipe.source, recipe.scheme) {
                    (_, Scheme::Plain | Scheme::Randomized | Scheme::Ashe | Scheme::Splashe | Scheme::Paillier) => None,
                    (Source::Column(column), Scheme::Deterministic) if recipes.codes(recipe).is_none() => {
                        let group = self.0.iter().position(|group| group.contains(&(table, *column)));
                        Some(group.map_or_else(
                            || Self::key_for(commission, &[(table, *column)]),
                            |group| shared[group].clone(),
                        ))
                    }
                    _ => Some(SharedKey::generate()),
                };
            let keys: Vec<_> = recipes.all.iter().map(key).collect();
            recipes.all.iter_mut().zip(keys).for_each(|(recipe, key)| recipe.key = key);
        }
    }
}
