//! Which columns identify people, and which tables are about them, where small groups are suppressed.

use hadal_plan::{TableFacts, same_name};

#[derive(Clone)]
pub struct Suppression {
    pub least: u64,
    /// Each `table.column` that identifies a person.
    pub people: Vec<String>,
}

impl Suppression {
    /// Whether a column is one of those that were named, or refers to one.
    pub(super) fn identifies(&self, tables: &[TableFacts], table: &TableFacts, position: usize) -> bool {
        let mut at = Some((table, position));
        // A chain of references may be a circle.
        for _ in 0..=tables.len() {
            let Some((table, position)) = at else { break };
            let column = &table.policy.columns[position];
            if self.people.iter().any(|person| same_name(person, &format!("{}.{}", table.name, column.name))) {
                return true;
            }
            at = column.referenced().and_then(|(table, column)| {
                let table = tables.iter().find(|known| same_name(&known.name, table))?;
                Some((table, table.policy.position(column)?))
            });
        }
        false
    }

    /// Whether a table has such a column, or refers by any path to one that has.
    pub(super) fn concerns(&self, tables: &[TableFacts], table: &TableFacts) -> bool {
        let (mut reached, mut next) = (vec![table], 0);
        while let Some(table) = reached.get(next).copied() {
            if (0..table.policy.columns.len()).any(|position| self.identifies(tables, table, position)) {
                return true;
            }
            for (name, _) in table.policy.columns.iter().filter_map(|column| column.referenced()) {
                let known = tables.iter().find(|known| same_name(&known.name, name));
                reached.extend(known.filter(|known| reached.iter().all(|seen| seen.id != known.id)));
            }
            next += 1;
        }
        false
    }
}
