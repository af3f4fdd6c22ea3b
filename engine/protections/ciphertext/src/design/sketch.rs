//! One table's choices so far, and the rules that every choice must keep.

use hadal_plan::{ColumnType, Part, Scheme, Sensitivity, TableFacts};
use hadal_planner::Keys;
use hadal_reencryptor::PaillierKey;

use super::words::{bytes, holds, plain_bytes};
use crate::recipe::{FORMAT, Reason, Recipe, Recipes, Source, Term};

/// Basic SPLASHE stores a sum for each value, so past this many the enhanced kind is tried.
const FEW_SLOTS: usize = 16;
const MAX_SLOTS: usize = 64;

pub(super) struct Sketch {
    /// Without the recipes that only give the values back, and without keys.
    pub(super) chosen: Recipes,
    pub(super) had_design: bool,
    /// How many of the choices come from the table's earlier design.
    carried: usize,
    pub(super) notes: Vec<String>,
}

pub(super) type Votes<'a> = &'a dyn Fn(&Source, Scheme) -> usize;

fn recipe(source: Source, scheme: Scheme, reason: Reason) -> Recipe {
    Recipe { source, scheme, reason, is_linked: false, key: None, paillier: None, strand: 0 }
}

impl Sketch {
    pub(super) fn new(table: &TableFacts, keys: Keys) -> Self {
        let (policy, old) = (&table.policy, Recipes::of(table.design.as_deref()).ok());
        let chosen = Recipes { format: FORMAT, policy: policy.clone(), all: Vec::new(), balanced: None };
        let mut sketch = Self { chosen, had_design: old.is_some(), carried: 0, notes: Vec::new() };
        for (position, column) in policy.columns.iter().enumerate() {
            if column.secure.unique || policy.primary_key.iter().any(|name| policy.position(name) == Some(position)) {
                sketch.add(Source::Column(position), Scheme::Deterministic, Reason::Key);
            }
            column.secure.composite.iter().for_each(|part| {
                _ = sketch.add(Source::Part(position, *part), Scheme::Deterministic, Reason::Declared)
            });
            column
                .secure
                .delimiter
                .inspect(|_| _ = sketch.add(Source::Column(position), Scheme::Search, Reason::Declared));
        }
        for old in old.iter() {
            let now = |column: &usize| policy.position(&old.policy.columns[*column].name);
            for recipe in old.all.iter().filter(|recipe| matches!(recipe.reason, Reason::Workload | Reason::Usual)) {
                if let Some(source) = renumbered(&recipe.source, &now, &|column| policy.is_required(column)) {
                    sketch.add(source.clone(), recipe.scheme, recipe.reason);
                    sketch
                        .chosen
                        .find(&source, recipe.scheme)
                        .inspect(|at| sketch.chosen.all[*at].is_linked |= recipe.is_linked);
                }
            }
            // A column that is new, or that has changed, is given what is usual.
            let is_new = |position: &usize| {
                let (column, was) = (&policy.columns[*position], old.policy.position(&policy.columns[*position].name));
                was.is_none_or(|was| old.policy.columns[was].sensitivity < column.sensitivity)
            };
            (0..policy.columns.len())
                .filter(is_new)
                .for_each(|position| super::usual::keep_summable(&mut sketch, position));
        }
        sketch.add_public_keys(old.as_deref().filter(|_| keys == Keys::Kept));
        sketch.carried = sketch.chosen.all.len();
        sketch
    }

    /// Finding primes takes a while, so a key is kept unless it must change.
    fn add_public_keys(&mut self, old: Option<&Recipes>) {
        for (position, column) in self.chosen.policy.columns.clone().iter().enumerate() {
            let asked =
                [(column.secure.paillier, Scheme::Paillier, "20"), (column.secure.elgamal, Scheme::ElGamal, "5")];
            for (_, scheme, milliseconds) in asked.into_iter().filter(|(is_asked, ..)| *is_asked) {
                if !self.add(Source::Column(position), scheme, Reason::Declared) {
                    self.notes.push(format!("{} is marked none, so it needs no {scheme:?} encryption.", column.name));
                    continue;
                }
                let kept = |old: &Recipes| {
                    old.all[old.find(&Source::Column(old.policy.position(&column.name)?), scheme)?].paillier.clone()
                };
                if let Some(added) = self.chosen.all.last_mut().filter(|_| scheme == Scheme::Paillier) {
                    added.paillier = Some(old.and_then(kept).unwrap_or_else(PaillierKey::generate));
                }
                if self.chosen.hides_nulls(&Source::Column(position)) {
                    self.notes.push(format!(
                        "{} may be NULL, which the site cannot see, so many of its products will be fetched in spite of {scheme:?}. Declare it required.",
                        column.name
                    ));
                }
                self.notes.push(format!(
                    "{scheme:?} takes about {milliseconds} ms to encrypt each value of {}, and is not held to the storage budget.",
                    column.name
                ));
            }
        }
    }

    /// This is where a `high` column is kept from showing order or equality. The checker holds the result to it again.
    fn allows(&self, source: &Source, scheme: Scheme) -> bool {
        let (recipes, columns) = (&self.chosen, source.columns());
        let column_type = |at: usize| recipes.policy.columns[columns[at]].column_type;
        let is_low = columns.iter().all(|column| recipes.policy.columns[*column].sensitivity == Sensitivity::Low);
        match (source, scheme) {
            (Source::Column(_), Scheme::Deterministic | Scheme::Token) => is_low && column_type(0) != ColumnType::Float,
            (Source::Column(column), Scheme::Order) => is_low && recipes.order_span(*column).is_some(),
            (Source::Column(_), Scheme::Search) | (Source::Part(_, Part::Prefix(_)), Scheme::Deterministic) => {
                is_low && column_type(0) == ColumnType::Text
            }
            (Source::Part(..), Scheme::Deterministic) => {
                is_low && matches!(column_type(0), ColumnType::Date | ColumnType::Timestamp { .. })
            }
            (Source::Comparison(one, other), Scheme::Deterministic) => {
                is_low && one < other && column_type(0) == column_type(1)
            }
            (Source::Column(column), Scheme::Unique) => {
                let is_key = recipes.policy.is_unique(*column) && recipes.policy.is_required(*column);
                is_key && recipes.sensitivity(source) == Sensitivity::High && column_type(0) != ColumnType::Float
            }
            (Source::Term(term), Scheme::Ashe | Scheme::Splashe) => {
                let is_high = |column: &usize| recipes.policy.columns[*column].sensitivity == Sensitivity::High;
                let slots = recipes.slots(&term.splay).filter(|slots| *slots <= MAX_SLOTS || term.splay.len() == 1);
                slots.is_some()
                    && recipes.limbs(source).is_some()
                    && term.splay.iter().all(is_high)
                    && !columns.is_empty()
            }
            (Source::Column(_), Scheme::Paillier | Scheme::ElGamal) => {
                let is_exact = matches!(column_type(0), ColumnType::Integer | ColumnType::Decimal { .. });
                is_exact && recipes.sensitivity(source) != Sensitivity::None
            }
            _ => false,
        }
    }

    /// Whether it was new, and allowed.
    pub(super) fn add(&mut self, source: Source, scheme: Scheme, reason: Reason) -> bool {
        let is_new = self.chosen.find(&source, scheme).is_none() && self.allows(&source, scheme);
        self.chosen.all.extend(is_new.then(|| recipe(source, scheme, reason)));
        is_new
    }

    pub(super) fn drop_unused(&mut self, votes: Votes) {
        let mut at = 0;
        self.chosen.all.retain(|recipe| {
            at += 1;
            at <= self.carried
                || recipe.reason != Reason::Workload
                || recipe.is_linked
                || votes(&recipe.source, recipe.scheme) > 0
        });
    }

    /// The one dimension that is large enough for enhanced SPLASHE, if nothing else that is stored could be correlated with it.
    fn balanced(&self) -> Option<usize> {
        let recipes = &self.chosen;
        let is_opaque = |position: usize| recipes.policy.columns[position].sensitivity == Sensitivity::High;
        let shows_nothing = (0..recipes.policy.columns.len()).all(is_opaque)
            && recipes.all.iter().all(|recipe| recipe.scheme != Scheme::Unique);
        let dimensions = recipes
            .all
            .iter()
            .filter_map(|recipe| if let [column] = recipe.source.splay() { Some(*column) } else { None });
        dimensions
            .filter(|column| shows_nothing && recipes.dimension_size(*column) > Some(FEW_SLOTS))
            .max_by_key(|column| recipes.dimension_size(*column))
    }

    /// The choices, with a way to read back each column.
    pub(super) fn recipes(&self) -> Recipes {
        let mut recipes = Recipes { balanced: self.balanced(), all: Vec::new(), ..self.chosen.clone() };
        let is_needless = |own: &Recipe| {
            let has = |scheme| self.chosen.find(&own.source, scheme).is_some();
            match own.scheme {
                Scheme::Token => has(Scheme::Deterministic) || has(Scheme::Order),
                Scheme::Deterministic => {
                    !own.is_linked
                        && own.reason != Reason::Key
                        && has(Scheme::Order)
                        && self.chosen.list(&own.source).is_none()
                }
                _ => recipes.slots(own.source.splay()).is_none_or(|slots| slots > MAX_SLOTS),
            }
        };
        recipes.all = self.chosen.all.iter().filter(|own| !is_needless(own)).cloned().collect();
        let balancing = recipes.balanced.into_iter().flat_map(|column| [Source::Bucket(column), Source::Code(column)]);
        recipes.all.extend(balancing.map(|source| recipe(source, Scheme::Splashe, Reason::Values)));
        for (position, column) in self.chosen.policy.columns.iter().enumerate() {
            if recipes.home(position).is_none() {
                let scheme = if column.sensitivity == Sensitivity::None { Scheme::Plain } else { Scheme::Randomized };
                recipes.all.push(recipe(Source::Column(position), scheme, Reason::Values));
            }
        }
        recipes
    }

    /// Drops what serves the fewest queries for its size, until the table is within its budget. Unless the budget
    /// `is_given`, what the table already has is not counted against what is added now.
    pub(super) fn fit(&mut self, budget: f64, is_given: bool, votes: Votes) {
        let kept = if self.had_design && !is_given { self.carried } else { 0 };
        let is_counted = |recipe: &&Recipe| !recipe.scheme.is_public_key();
        let size = |recipes: &Recipes| {
            recipes.all.iter().filter(is_counted).map(|recipe| bytes(recipes, recipe)).sum::<usize>()
        };
        let had: usize = self.chosen.all[..kept]
            .iter()
            .filter(is_counted)
            .map(|recipe| bytes(&self.chosen, recipe).min(8 * MAX_SLOTS))
            .sum();
        let allowed = (budget * plain_bytes(&self.chosen) as f64) as usize + had;
        loop {
            let recipes = self.recipes();
            let worth = |recipe: &Recipe| {
                // A count makes the sums beside it usable, so it goes after them.
                let is_count = matches!(&recipe.source, Source::Term(Term { factors, .. }) if factors.is_empty());
                (votes(&recipe.source, recipe.scheme).max(1) * if is_count { 4 } else { 1 }) as f64
                    / bytes(&recipes, recipe).max(1) as f64
            };
            let optional = self
                .chosen
                .all
                .iter()
                .enumerate()
                .skip(kept)
                .filter(|(_, recipe)| recipe.reason != Reason::Key && !recipe.is_linked && is_counted(recipe));
            let weakest = optional.rev().min_by(|one, other| worth(one.1).total_cmp(&worth(other.1))).map(|(at, _)| at);
            let Some(weakest) = weakest.filter(|_| size(&recipes) > allowed) else {
                self.notes.extend(
                    (size(&recipes) > allowed && is_given)
                        .then(|| "The budget is less than the values and keys alone take.".to_owned()),
                );
                return;
            };
            let dropped = self.chosen.all.remove(weakest);
            if dropped.reason != Reason::Usual {
                self.notes.push(format!(
                    "The storage budget leaves out {}. Queries that need it fetch more.",
                    holds(&recipes, &dropped.source)
                ));
            }
        }
    }
}

/// The same source, in a table whose columns may have moved.
fn renumbered(
    source: &Source,
    now: &dyn Fn(&usize) -> Option<usize>,
    is_required: &dyn Fn(usize) -> bool,
) -> Option<Source> {
    let all = |columns: &[usize]| {
        let mut columns = columns.iter().map(now).collect::<Option<Vec<_>>>()?;
        columns.sort_unstable();
        Some(columns)
    };
    Some(match source {
        Source::Column(column) => Source::Column(now(column)?),
        Source::Part(column, part) => Source::Part(now(column)?, *part),
        Source::Comparison(one, other) => all(&[*one, *other]).map(|both| Source::Comparison(both[0], both[1]))?,
        Source::Term(Term { factors, present, splay }) => {
            let present = all(present)?.into_iter().filter(|column| !is_required(*column)).collect();
            Source::Term(Term { factors: all(factors)?, present, splay: all(splay)? })
        }
        Source::Bucket(_) | Source::Code(_) => return None,
    })
}
