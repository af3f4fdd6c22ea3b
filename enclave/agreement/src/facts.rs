//! An agreement's tables, as the planner, the checker and the operators know tables.

use std::sync::Arc;

use hadal_crypto::Digest;
use hadal_plan::{
    ColumnPolicy, Protection, SecureType, SegmentShape, Sensitivity, Stored, TableFacts, TableId, TablePolicy,
};

use crate::{Column, Contribution, Parameter, Table, Terms};

/// Each travels in one frame.
const SEGMENT_BYTES: u64 = 12 << 20;
const MAX_SEGMENT_ROWS: u64 = 1 << 18;

/// Which declared keys and bounds a plan may count on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reliance {
    /// All of them. The answer says if one does not hold.
    All,
    /// While a private query is planned: the keys that can be enforced with no person's rows displacing another's.
    Enforceable,
    /// When it runs.
    None,
}

impl Column {
    fn policy(&self) -> ColumnPolicy {
        let Self { required, width, repeats, distinct, .. } = *self;
        ColumnPolicy {
            references: self.references.clone(),
            range: self.range.clone(),
            values: self.values.clone(),
            secure: SecureType { required, width, repeats, distinct, ..SecureType::default() },
            ..ColumnPolicy::new(&self.name, self.column_type, self.sensitivity)
        }
    }
}

impl Parameter {
    const USUAL_WIDTH: u32 = 64;

    /// As a column that holds just the values that it may have.
    pub fn policy(&self) -> ColumnPolicy {
        let is_free_text = self.column_type == hadal_plan::ColumnType::Text && self.values.is_none();
        let width = self.width.or(is_free_text.then_some(Self::USUAL_WIDTH));
        ColumnPolicy {
            range: self.range.clone(),
            values: self.values.clone(),
            secure: SecureType { required: true, width, ..SecureType::default() },
            ..ColumnPolicy::new(&self.name, self.column_type, Sensitivity::None)
        }
    }
}

impl Table {
    /// The rows of each of a contribution's segments, and how many there are.
    pub fn segments(&self, contribution: &Contribution) -> (u64, usize) {
        let longest = |column: &Column| column.values.iter().flatten().map(String::len).max().unwrap_or(0) as u64;
        let bytes: u64 = self.columns.iter().map(|own| own.width.map_or(longest(own).min(8), u64::from) + 24).sum();
        let count = contribution.rows.div_ceil((SEGMENT_BYTES / bytes).clamp(1, MAX_SEGMENT_ROWS));
        (contribution.rows.div_ceil(count), count as usize)
    }
}

impl Terms {
    /// OCQ's second-path analysis: a table that refers to a sensitive one says something of it.
    pub fn is_public(&self, table: &Table) -> bool {
        let mut reached = vec![table];
        for at in 0..self.tables.len() {
            let references = reached.get(at).into_iter().flat_map(|own| &own.columns).flat_map(|own| &own.references);
            for other in Vec::from_iter(references.filter_map(|reference| self.table(reference.split('.').next()?))) {
                reached.extend(reached.iter().all(|own| own.name != other.name).then_some(other));
            }
        }
        reached
            .iter()
            .all(|own| own.person.is_none() && own.columns.iter().all(|own| own.sensitivity == Sensitivity::None))
    }

    /// What each member's own rows are held to.
    pub fn policy(&self, table: &Table) -> TablePolicy {
        let (mut columns, is_public) =
            (Vec::from_iter(table.columns.iter().map(Column::policy)), self.is_public(table));
        for position in table.key.iter().chain(&table.person).filter_map(|name| table.position(name)) {
            columns[position].secure.required = true;
        }
        for column in columns.iter_mut().filter(|_| !is_public) {
            column.sensitivity = column.sensitivity.max(Sensitivity::Low);
        }
        TablePolicy { columns, primary_key: table.key.clone(), row_tier: None }
    }

    /// Of one member's rows, or of all.
    pub fn facts(&self, table: &Table, member: Option<usize>, reliance: Reliance) -> TableFacts {
        let parts =
            Vec::from_iter(self.contributions(table).filter(|(own, _)| member.is_none_or(|member| member == *own)));
        let (mut policy, members) = (self.policy(table), parts.len().max(1) as u64);
        let key = Vec::from_iter(table.key.iter().filter_map(|name| table.position(name)));
        let is_shared_key = members > 1 && !table.key_across_members;
        let may_enforce = |columns: &[usize]| table.person_position().is_none_or(|person| columns.contains(&person));
        for (position, column) in policy.columns.iter_mut().enumerate() {
            let parent = column.references.take().and_then(|reference| self.table(reference.split('.').next()?));
            let SecureType { repeats, distinct, required, .. } = &mut column.secure;
            *distinct =
                distinct.iter().copied().chain(parent.map(Table::rows)).min().filter(|_| reliance == Reliance::All);
            *repeats = if key == [position] && is_shared_key { Some(1) } else { *repeats };
            *repeats = repeats.filter(|_| reliance == Reliance::All || (*required && may_enforce(&[position])));
            *repeats = repeats.map(|own| own.saturating_mul(members));
            column.values = column.values.take().filter(|_| reliance != Reliance::None);
        }
        if is_shared_key || (reliance != Reliance::All && !may_enforce(&key)) {
            policy.primary_key.clear();
        }
        // Its size matters only when a segment is sealed.
        policy.row_tier = Some(1);
        let shapes = parts.iter().flat_map(|(_, own)| {
            let (rows, count) = table.segments(own);
            vec![SegmentShape { rows, widths: vec![0; table.columns.len()], run: 0 }; count]
        });
        let stored = Stored { shapes: shapes.collect(), is_checked: reliance != Reliance::None, statistics: None };
        TableFacts {
            id: TableId([0; 16]),
            manifest: Digest([0; 32]),
            segments: stored.shapes.len(),
            rows: parts.iter().map(|(_, own)| own.rows).sum(),
            stored: Arc::new(stored),
            ..TableFacts::sketch(table.name.clone(), self.name.clone(), Protection::Oblivious, policy)
        }
    }
}
