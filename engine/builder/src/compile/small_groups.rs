//! Counting the people behind a summary's groups and measures, and leaving out those with too few.

use hadal_plan::Columns;

use super::Compiler;
use super::render::render;
use super::rows::{Column, Rows};
use crate::sql::Term;
use crate::sql::measures::filtered;
use crate::{Kind, Total};

/// The people of one column, in the rows before a summary.
pub(super) struct Crowd {
    person: Column,
    /// After an earlier summary a row stands for several people. It names one of them, and this counts them.
    size: Option<String>,
}

pub(super) struct Rule {
    crowds: Vec<Crowd>,
    least: u64,
}

impl Crowd {
    /// Never more than there are.
    fn count(&self, among: &[String]) -> String {
        let named = filtered(format!("COUNT(DISTINCT {})", self.person.sql(true)), among);
        let largest = self.size.as_ref().map(|size| filtered(format!("MAX({size})"), among));
        largest.map_or_else(|| named.clone(), |largest| format!("GREATEST({named}, {largest})"))
    }
}

impl Rule {
    fn none_or_enough(&self, crowd: &Crowd, among: &[String]) -> String {
        format!("{} NOT BETWEEN 1 AND {}", crowd.count(among), self.least.saturating_sub(1))
    }

    /// An outer join may leave a later column of people empty.
    fn is_large(&self) -> String {
        let others = self.crowds[1..].iter().map(|crowd| format!(" AND {}", self.none_or_enough(crowd, &[])));
        format!("{} >= {}{}", self.crowds[0].count(&[]), self.least, others.collect::<String>())
    }

    /// Empties a measure that rests on too few of its group's people, or that leaves too few out: beside a plain count
    /// that would give them away.
    pub(super) fn guard(&self, sql: String, total: Total, column: Option<&Term>, only: &[String]) -> String {
        let is_amount = |column: &Term| column.kind.is_number() && matches!(total, Total::Sum | Total::Average);
        let counts =
            column.map(|column| format!("{} {}", column.sql, if is_amount(column) { "<> 0" } else { "IS NOT NULL" }));
        let among: Vec<_> = only.iter().cloned().chain(counts).collect();
        let chosen = if total == Total::Count { &among } else { only };
        let rest = Vec::from_iter((!chosen.is_empty()).then(|| format!("({}) IS NOT TRUE", chosen.join(" AND "))));
        let sides = [&among, &rest].into_iter().filter(|side| !side.is_empty());
        let tests: Vec<_> =
            sides.flat_map(|side| self.crowds.iter().map(|crowd| self.none_or_enough(crowd, side))).collect();
        if tests.is_empty() { sql } else { format!("CASE WHEN {} THEN {sql} END", tests.join(" AND ")) }
    }
}

impl Compiler<'_> {
    /// `None` where nothing is suppressed, or the rows name nobody.
    pub(super) fn rule(&self, rows: &Rows) -> Option<Rule> {
        let crowd = |person: &Column| Crowd {
            person: person.clone(),
            size: person.crowd_size.and_then(|handle| rows.by_handle(handle)).map(|size| size.sql(true)),
        };
        let crowds: Vec<_> = rows.columns.iter().filter(|column| column.is_person).map(crowd).collect();
        Some(Rule { least: self.settings.suppression.as_ref().filter(|_| !crowds.is_empty())?.least, crowds })
    }

    /// Leaves a summary's small groups out.
    pub(super) fn suppress(&mut self, summary: &mut Rows, rule: &Rule) {
        let count = Column::new(0, "n", Term { sql: "COUNT(*)".into(), kind: Kind::Integer }, Columns::new());
        let small =
            Rows { columns: vec![count], having: Some(format!("NOT ({})", rule.is_large())), ..summary.clone() };
        self.suppressed.push(format!("SELECT COUNT(*) FROM (\n{}\n)", render(&self.parts, &small)));
        (summary.having, summary.is_personal) = (Some(rule.is_large()), false);
    }

    /// Keeps all of a summary's groups, with what a later one needs to count their people.
    pub(super) fn pass_on(&mut self, summary: &mut Rows, rule: &Rule) {
        for crowd in &rule.crowds {
            let mut hidden = |sql, kind| {
                let handle = self.handle();
                Column {
                    is_hidden: true,
                    ..Column::new(handle, &format!("hadal_people_{handle}"), Term { sql, kind }, Columns::new())
                }
            };
            let (size, one) = (
                hidden(crowd.count(&[]), Kind::Integer),
                hidden(format!("MIN({})", crowd.person.sql(true)), crowd.person.kind),
            );
            summary.columns.extend([Column { is_person: true, crowd_size: Some(size.handle), ..one }, size]);
        }
    }
}
