//! A program in the checker's terms, and in the analyst's.

use std::collections::BTreeMap;

use hadal_circuit::Id;
use hadal_plan::{ColumnRef, Columns, Operator};

use crate::{Action, JoinKind, Program, Tables};

pub struct Described {
    pub operators: Vec<Operator>,
    /// Where each output comes from.
    pub outputs: Vec<Columns>,
    /// What to call each step's rows.
    pub labels: Vec<String>,
    /// Where every column comes from.
    pub origins: BTreeMap<Id, Columns>,
}

pub fn describe(program: &Program, tables: &Tables) -> Described {
    let mut origins = BTreeMap::<Id, Columns>::new();
    let mut described =
        Described { operators: Vec::new(), outputs: Vec::new(), labels: Vec::new(), origins: BTreeMap::new() };
    let named = |lead: &str, columns: &Columns| {
        let name = |column: &ColumnRef| {
            let table = tables.iter().find(|table| table.name == column.table)?;
            Some(format!("{}.{}", table.name, table.policy.columns.get(column.position)?.name))
        };
        let names: Vec<_> = columns.iter().filter_map(name).collect();
        if names.is_empty() { String::new() } else { format!(" {lead} {}", names.join(", ")) }
    };
    for step in &program.steps {
        let known = origins.clone();
        let of = |ids: &mut dyn Iterator<Item = Id>| -> Columns {
            ids.filter_map(|id| known.get(&id)).flatten().cloned().collect()
        };
        let before = step.inputs.first().and_then(|input| described.labels.get(*input)).cloned().unwrap_or_default();
        let (operator, label) = match &step.action {
            Action::Scan { table, columns } => {
                // A stored comparison is a use of the column that was compared.
                let policy = tables.get(*table).map(|table| &table.policy);
                let source = |position: usize| Some(policy?.columns.get(position)?.secure.comparison.as_ref()?.of);
                let table = program.tables.get(*table).map(|table| table.name.clone()).unwrap_or_default();
                let column = |at: usize| ColumnRef { table: table.clone(), position: source(at).unwrap_or(at) };
                origins.extend(columns.iter().map(|(id, position)| (*id, [column(*position)].into())));
                let columns = columns.iter().map(|(_, position)| column(*position)).collect();
                (Some(Operator::Scan { table: table.clone(), columns }), table)
            }
            Action::Filter(condition) => {
                let label = format!("{}, filtered", before.trim_end_matches(", filtered"));
                (Some(Operator::Filter { on: of(&mut condition.columns().into_iter()) }), label)
            }
            Action::Compute(values) => {
                for (id, expr) in values {
                    let own = expr.columns().iter().filter_map(|id| origins.get(id)).flatten().cloned().collect();
                    origins.insert(*id, own);
                }
                (None, before)
            }
            Action::Join(join) => {
                let on = of(&mut join.columns().into_iter());
                if let JoinKind::Mark(id) = join.kind {
                    origins.insert(id, on.clone());
                }
                let label = format!("The join{}", named("on", &on));
                (Some(Operator::Join { on }), label)
            }
            Action::Group { by, measures } => {
                origins.extend(measures.iter().map(|(id, measure)| (*id, of(&mut measure.column().into_iter()))));
                let (by, of) =
                    (of(&mut by.iter().copied()), of(&mut measures.iter().filter_map(|(_, own)| own.column())));
                let label = format!("The summary{}", named("by", &by));
                (Some(Operator::Aggregate { by, of }), label)
            }
            Action::Window { by, order, calls } => {
                let keys = || order.iter().map(|key| key.column);
                let all =
                    |call: &crate::Call| of(&mut call.columns().into_iter().chain(by.iter().copied()).chain(keys()));
                origins.extend(calls.iter().map(|(id, call)| (*id, all(call))));
                (Some(Operator::Window { by: of(&mut by.iter().copied()), order: of(&mut keys()) }), before)
            }
            Action::Sort { by, .. } => (Some(Operator::Sort { by: of(&mut by.iter().map(|key| key.column)) }), before),
            Action::Limit { .. } => (Some(Operator::Limit), "The rows within the limit".to_owned()),
            Action::Union(columns) => {
                origins.extend(columns.iter().map(|(id, parts)| (*id, of(&mut parts.iter().copied()))));
                (Some(Operator::Union), "The appended rows".to_owned())
            }
            Action::Cap { by, .. } => {
                (Some(Operator::Window { by: of(&mut by.iter().copied()), order: Columns::new() }), before)
            }
            Action::Release(release) => {
                origins.extend(release.terms.iter().map(|term| (term.id, of(&mut [term.of].into_iter()))));
                let (by, of) = (of(&mut release.by.iter().copied()), of(&mut release.terms.iter().map(|term| term.of)));
                let label = format!("The noisy summary{}", named("by", &by));
                (Some(Operator::Aggregate { by, of }), label)
            }
            Action::Trim(_) | Action::Bound(_) | Action::Gather { .. } => (None, before),
        };
        described.operators.extend(operator);
        described
            .operators
            .extend(matches!(step.action, Action::Sort { keep: Some(_), .. }).then_some(Operator::Limit));
        described.operators.dedup_by(|one, other| *one == Operator::Limit && one == other);
        described.labels.push(label);
    }
    described.outputs = program.outputs.iter().map(|id| origins.get(id).cloned().unwrap_or_default()).collect();
    Described { origins, ..described }
}
