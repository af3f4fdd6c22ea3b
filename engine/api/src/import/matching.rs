//! Which tables a file could be next month's file of.

use hadal_client::Table;
use hadal_import::Survey;
use hadal_plan::same_name;

/// The best first. Nearly all columns must be on both sides, or half of them where the name is the same too.
pub(super) fn matching_tables(survey: &Survey, tables: &[Table], name: &str) -> Vec<String> {
    let score = |table: &Table| {
        let (columns, places) = (&table.facts.policy.columns, survey.places_in(&table.facts.policy));
        let is_named = same_name(&table.facts.name, name);
        // Without a header only the types tell one table of this width from another.
        let fits = |(found, place): &(&hadal_import::Found, &Option<usize>)| {
            let is_text = |column_type| column_type == hadal_plan::ColumnType::Text;
            place.is_some_and(|place| {
                survey.has_header()
                    || found.column_type.is_none_or(|own| is_text(own) == is_text(columns[place].column_type))
            })
        };
        let share = survey.columns.iter().zip(&places).filter(fits).count() * 100 / columns.len().max(places.len());
        (table.owner.is_none()
            && share
                >= if !survey.has_header() {
                    100
                } else if is_named {
                    50
                } else {
                    75
                })
        .then_some((is_named, share))
    };
    let mut scored: Vec<_> =
        tables.iter().filter_map(|table| Some((score(table)?, table.facts.name.clone()))).collect();
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    scored.into_iter().map(|(_, name)| name).collect()
}
