//! A design, as the analyst reads it.

use std::collections::BTreeSet;

use hadal_ciphertext_site::{leaks_of, scheme_name};
use hadal_plan::{ColumnDesign, ColumnType, Design, DesignInfo, Part, Scheme, SchemeUse, Sensitivity, Shape};

use crate::recipe::{Reason, Recipe, Recipes, Source, Term};

pub(super) fn bytes(recipes: &Recipes, recipe: &Recipe) -> usize {
    recipes.strands(recipe).map(|strand| strand.shape.usual_width()).sum()
}

pub(super) fn plain_bytes(recipes: &Recipes) -> usize {
    let width = |column: &hadal_plan::ColumnPolicy| match (&column.values, column.column_type) {
        (Some(values), ColumnType::Text) => values.iter().map(String::len).max().unwrap_or(0).max(16),
        (_, other) => other.usual_width(),
    };
    recipes.policy.columns.iter().map(width).sum()
}

pub(super) fn holds(recipes: &Recipes, source: &Source) -> String {
    let name = |column: &usize| recipes.policy.columns[*column].name.clone();
    let list = |columns: &[usize], between: &str| columns.iter().map(name).collect::<Vec<_>>().join(between);
    match source {
        Source::Column(column) => name(column),
        Source::Part(column, Part::Prefix(length)) => format!("the first {length} characters of {}", name(column)),
        Source::Part(column, part) => format!("the {part} of {}", name(column)),
        Source::Comparison(one, other) => format!("how {} compares with {}", name(one), name(other)),
        Source::Bucket(column) => format!("equally large buckets of {}", name(column)),
        Source::Code(column) => format!("which values of {} each bucket has", name(column)),
        Source::Term(Term { factors, present, splay }) => {
            let what = if factors.is_empty() {
                "the count of rows".to_owned()
            } else {
                format!("the sum of {}", list(factors, " × "))
            };
            let with = if present.is_empty() {
                String::new()
            } else {
                format!(" where {} is not empty", list(present, " or "))
            };
            format!(
                "{what}{with}{}",
                if splay.is_empty() { String::new() } else { format!(", by {}", list(splay, " and ")) }
            )
        }
    }
}

fn why(recipe: &Recipe) -> String {
    let does = match (recipe.scheme, &recipe.source) {
        (Scheme::Plain, _) => return "It is marked none, so the site can do anything with it.".to_owned(),
        (Scheme::Randomized, _) => return "To give the values back.".to_owned(),
        (_, Source::Bucket(_) | Source::Code(_)) => {
            return "It has too many values to store a sum for each.".to_owned();
        }
        _ if recipe.is_linked => "join it",
        (Scheme::Deterministic, _) if recipe.reason == Reason::Key => "check it for repeats, and look rows up",
        (Scheme::Deterministic, _) => "filter and group by it",
        (Scheme::Unique | Scheme::Token, _) => "find the rows with a given value",
        (Scheme::Order, _) => "filter by ranges, and find its least and greatest",
        (Scheme::Search, _) => "narrow down a LIKE",
        (Scheme::Ashe, _) => "add it up",
        (Scheme::Splashe, _) => "add it up for each value, without telling the values apart",
        (Scheme::Paillier, _) => {
            "add it up, alone or times a column marked none, into one number however many rows there are"
        }
        (Scheme::ElGamal, _) => "multiply it by another such column, and add that up if it has a re-encrypting enclave",
    };
    let cause = match recipe.reason {
        Reason::Key => "It is a key",
        Reason::Declared => "The policy asks for it",
        Reason::Workload => "The workload needs it",
        Reason::Usual | Reason::Values => "It is usual for its type",
    };
    format!("{cause}: the site can {does}.")
}

fn reveals(recipes: &Recipes, recipe: &Recipe) -> String {
    let leaks: Vec<_> = leaks_of(&recipes.strand(recipe)).into_iter().map(|leak| leak.words()).collect();
    let sentences = leaks.chunk_by(|one, other| one.0 == other.0).map(|alike| {
        format!("{} {}.", alike[0].0, alike.iter().map(|(_, what)| *what).collect::<Vec<_>>().join(", and "))
    });
    let shared =
        recipe.is_linked.then(|| "It also sees which rows of the columns that it joins have that value.".to_owned());
    let size = match (recipes.shape(recipe), recipe.scheme, recipes.sensitivity(&recipe.source)) {
        (Shape::Bytes, _, Sensitivity::High) => Some("Stored sizes show roughly how long the longest value is."),
        (Shape::Bytes, ..) => Some("Stored sizes show each value's length, to within 16 bytes."),
        (_, Scheme::Splashe, _) => Some("Stored sizes show how many values the list has."),
        _ => None,
    };
    match sentences.chain(shared).chain(size.map(str::to_owned)).collect::<Vec<_>>().join(" ") {
        _ if recipe.scheme == Scheme::Unique => {
            "Which row a query looks up, and that a row keeps its value through updates.".to_owned()
        }
        nothing if nothing.is_empty() => "Nothing but its size.".to_owned(),
        sentences => sentences,
    }
}

pub(super) fn describe(recipes: &Recipes, exposed: &BTreeSet<usize>) -> DesignInfo {
    let column = |(position, column): (usize, &hadal_plan::ColumnPolicy)| {
        let mut own: Vec<_> = recipes.all.iter().filter(|recipe| recipe.source.columns().contains(&position)).collect();
        own.sort_by_key(|recipe| (recipe.source != Source::Column(position), recipe.scheme));
        let used = |recipe: &&Recipe| SchemeUse {
            scheme: recipe.scheme,
            name: scheme_name(recipe.scheme).to_owned(),
            holds: holds(recipes, &recipe.source),
            why: why(recipe),
            reveals: match exposed.contains(&position) && recipe.source == Source::Column(position) {
                true => format!("{} {}", reveals(recipes, recipe), Design::EXPOSED),
                false => reveals(recipes, recipe),
            },
            bytes: if recipe.source.columns()[0] == position { bytes(recipes, recipe) } else { 0 },
        };
        let shows = |recipe: &&Recipe| matches!(recipe.scheme, Scheme::Deterministic | Scheme::Order);
        ColumnDesign {
            column: column.name.clone(),
            sensitivity: column.sensitivity,
            schemes: own.iter().map(used).collect(),
            metered: own.iter().any(shows),
        }
    };
    DesignInfo {
        columns: recipes.policy.columns.iter().enumerate().map(column).collect(),
        bytes: recipes.all.iter().map(|recipe| bytes(recipes, recipe)).sum(),
        plain_bytes: plain_bytes(recipes),
        notes: Vec::new(),
    }
}
