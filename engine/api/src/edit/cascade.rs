//! Following references from the rows that are to be deleted to the rows that would be left pointing at nothing.

use std::collections::VecDeque;

use hadal_builder::quoted;
use hadal_client::Table;
use hadal_plan::same_name;

use crate::Failure;
use crate::inquiry::{Inquiry, Selection};
use crate::keys::reference_sides;

/// Each step nests the one before, and a query can nest only so far.
const MAX_STEPS: usize = 12;

/// The rows that one table loses.
pub(super) struct Target {
    pub(super) table: Table,
    pub(super) selection: Selection,
    pub(super) rows: u64,
}

/// `first`, widened if its table refers to itself, and then the other tables. All conditions are about the tables as
/// they are before the delete.
pub(super) async fn referring(inquiry: &Inquiry, first: Target) -> Result<Vec<Target>, Failure> {
    let mut steps = VecDeque::from([(first.table.facts.clone(), first.selection.clone(), 0)]);
    let mut targets = vec![first];
    while let Some((parent, selection, depth)) = steps.pop_front() {
        for child in inquiry.tables.iter().filter(|table| table.owner.is_none()) {
            for column in &child.facts.policy.columns {
                let Some((_, key)) = column.referenced().filter(|(table, _)| same_name(table, &parent.name)) else {
                    continue;
                };
                let Some((ours, theirs)) = reference_sides(column, &parent, key, ["", ""]) else { continue };
                let among = |selection: &Selection| {
                    format!("{ours} IN (SELECT {theirs} {})", selection.of(&quoted(&parent.name)))
                };
                let condition = match &parent.policy.primary_key[..] {
                    [primary] if same_name(primary, key) => among(&selection),
                    // Another row may still have the value.
                    _ => {
                        let all = targets
                            .iter()
                            .find(|target| target.table.facts.id == parent.id)
                            .map_or(&selection, |target| &target.selection);
                        format!("({} AND ({}) IS NOT TRUE)", among(&selection), among(&all.rest()))
                    }
                };
                let step = Selection { alias: quoted(&child.facts.name), condition };
                let known = targets.iter().position(|target| target.table.facts.id == child.facts.id);
                let widened = known.map_or(step.clone(), |known| {
                    let Selection { alias, condition } = &targets[known].selection;
                    Selection { alias: alias.clone(), condition: format!("{condition} OR {}", step.condition) }
                });
                let rows = inquiry.count(&widened.of(&quoted(&child.facts.name))).await?;
                // To spare a padded table would tell its site that none of its rows referred to these.
                let is_hidden = known.is_none() && inquiry.client.is_padded(child.facts.protection);
                if rows == known.map_or(0, |known| targets[known].rows) && !is_hidden {
                    continue;
                }
                if depth == MAX_STEPS {
                    return Err(Failure::policy(format!(
                        "the references to these rows run more than {MAX_STEPS} deep. Delete the farthest rows first"
                    )));
                }
                let target = Target { table: child.clone(), selection: widened, rows };
                match known {
                    Some(known) => targets[known] = target,
                    None => targets.push(target),
                }
                steps.push_back((child.facts.clone(), step, depth + 1));
            }
        }
    }
    Ok(targets)
}
