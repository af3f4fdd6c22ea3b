//! Choices for a table with no workload, from its types and keys.

use hadal_plan::{ColumnType, Scheme, Sensitivity};

use super::sketch::Sketch;
use crate::recipe::{Reason, Source, Term};
use crate::values::scale;

/// A dimension with more values than this is splayed only for a workload.
const USUAL_SLOTS: usize = 16;

pub(super) fn choose(sketch: &mut Sketch) {
    let columns = 0..sketch.chosen.policy.columns.len();
    for position in columns.clone() {
        let scheme = match sketch.chosen.policy.columns[position].column_type {
            ColumnType::Date | ColumnType::Timestamp { .. } => Some(Scheme::Order),
            ColumnType::Text | ColumnType::Boolean | ColumnType::Integer => Some(Scheme::Deterministic),
            _ => None,
        };
        scheme.inspect(|scheme| _ = sketch.add(Source::Column(position), *scheme, Reason::Usual));
    }
    columns.for_each(|position| keep_summable(sketch, position));
}

fn is_measure(sketch: &Sketch, position: usize) -> bool {
    let (policy, column) = (&sketch.chosen.policy, &sketch.chosen.policy.columns[position]);
    scale(column).is_some() && column.references.is_none() && column.values.is_none() && !policy.is_unique(position)
}

/// Adds the sums of a number, or the splays of a `high` column with few values. Neither reveals anything.
pub(super) fn keep_summable(sketch: &mut Sketch, position: usize) {
    let (recipes, mut terms) = (&sketch.chosen, Vec::new());
    let sensitivity = recipes.policy.columns[position].sensitivity;
    let of = |measure: usize, splay: Vec<usize>| {
        let needs_count = !recipes.policy.is_required(measure)
            && (!splay.is_empty() || recipes.hides_nulls(&Source::Column(measure)));
        let count = needs_count.then(|| Term { present: vec![measure], splay: splay.clone(), ..Term::default() });
        count.into_iter().chain([Term { factors: vec![measure], splay, ..Term::default() }])
    };
    if is_measure(sketch, position) && sensitivity != Sensitivity::None {
        terms.extend(of(position, Vec::new()));
    }
    if sensitivity == Sensitivity::High && recipes.dimension_size(position).is_some_and(|size| size <= USUAL_SLOTS) {
        terms.push(Term { splay: vec![position], ..Term::default() });
        // A table that has a design is known to be summed only where it has sums.
        let is_summed = |measure: usize| {
            !sketch.had_design
                || recipes.all.iter().any(|recipe| {
                    recipe.reason == Reason::Workload
                        && matches!(&recipe.source, Source::Term(term) if term.factors == [measure])
                })
        };
        let measures =
            (0..recipes.policy.columns.len()).filter(|measure| is_measure(sketch, *measure) && is_summed(*measure));
        terms.extend(measures.flat_map(|measure| of(measure, vec![position])));
    }
    for term in terms {
        let scheme = if term.splay.is_empty() { Scheme::Ashe } else { Scheme::Splashe };
        sketch.add(Source::Term(term), scheme, Reason::Usual);
    }
}
