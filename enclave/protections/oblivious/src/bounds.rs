//! What is publicly known of a step's rows, from the signed policies and the stored sizes alone: OCQ's bounds on their
//! number, and Hermetic's sensitivities. The planner and the enclave each derive it.

use std::collections::{BTreeMap, BTreeSet};

use hadal_circuit::{Expr, Function, Id, Malformed};
use hadal_plan::{TableFacts, same_name};

use crate::{Action, Bound, Call, Join, JoinKind, Keys, Program, Size, Step, Tables};

#[derive(Clone, Debug)]
pub struct Bounds {
    /// The most real rows that there can be.
    pub rows: u64,
    columns: BTreeMap<Id, ColumnBound>,
    keys: Vec<Key>,
    /// By table: if one of its rows is replaced, at most this many rows go and this many come.
    stability: Option<BTreeMap<usize, u64>>,
}

#[derive(Clone, Copy, Debug)]
struct ColumnBound {
    /// With NULL.
    distinct: u64,
    /// Columns that a join has made equal share this.
    class: Id,
    /// Columns that come from one row of one step share this, and together have no more values than that had rows.
    source: (usize, u64),
}

/// No more than `most` rows agree in all these columns.
#[derive(Clone, Debug)]
struct Key {
    columns: Vec<Id>,
    most: u64,
    counts_nulls: bool,
}

/// How a join is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Each left row needs at most one of the right.
    LookRight,
    LookLeft,
    /// By expanding both sides to this many rows, or with no key by nested loops.
    Pairs(u64),
}

/// For the columns that a condition holds to a few constants: how many.
fn choices(condition: &Expr) -> BTreeMap<Id, u64> {
    let is_constant = |expr: &Expr| matches!(expr, Expr::Literal(_) | Expr::Secret(..));
    match condition {
        Expr::Call(Function::In, arguments) => match &arguments[..] {
            [Expr::Column(id), others @ ..] if others.iter().all(is_constant) => [(*id, others.len() as u64)].into(),
            _ => BTreeMap::new(),
        },
        Expr::Call(Function::And, parts) => parts.iter().flat_map(choices).collect(),
        Expr::Call(Function::Or, parts) => {
            let either = |one: BTreeMap<Id, u64>, other: BTreeMap<Id, u64>| {
                one.into_iter().filter_map(|(id, count)| Some((id, count + other.get(&id)?))).collect()
            };
            parts.iter().map(choices).reduce(either).unwrap_or_default()
        }
        _ => BTreeMap::new(),
    }
}

fn stored_rows(table: &TableFacts) -> u64 {
    table.stored.shapes.iter().map(|shape| shape.rows).sum()
}

impl Bounds {
    pub fn of_all(program: &Program, tables: &Tables) -> Result<Vec<Self>, Malformed> {
        let mut all = Vec::new();
        for step in &program.steps {
            all.push(Self::of(step, &all, program, tables)?);
        }
        Ok(all)
    }

    /// Of the step that comes after all those `before`.
    pub fn of(step: &Step, before: &[Self], program: &Program, tables: &Tables) -> Result<Self, Malformed> {
        let inputs =
            step.inputs.iter().map(|input| before.get(*input).ok_or(Malformed)).collect::<Result<Vec<_>, _>>()?;
        let number = before.len();
        let mut own = match (&step.action, &inputs[..]) {
            (Action::Scan { table, columns }, []) => Self::scanned(number, *table, columns, program, tables)?,
            (Action::Join(join), [left, right]) => Self::joined(number, join, left, right),
            (Action::Union(columns), [_, ..]) if columns.iter().all(|(_, parts)| parts.len() == inputs.len()) => {
                let mut own = Self::empty(inputs.iter().fold(0, |all, input| input.rows.saturating_add(all)));
                own.stability = weighed(inputs.iter().map(|input| (*input, 1)));
                for (id, parts) in columns {
                    let counts = inputs.iter().zip(parts).map(|(input, part)| input.distinct(&[*part]));
                    own.add(number, *id, counts.fold(0, u64::saturating_add));
                }
                own
            }
            (Action::Gather { from, .. }, [input]) => {
                let below = program.steps.get(step.inputs[0]).ok_or(Malformed)?;
                input.gathered(&below.action, below.inputs.first().and_then(|at| before.get(*at)), from.len() as u64)
            }
            (Action::Scan { .. } | Action::Join(_) | Action::Union(_), _) => return Err(Malformed),
            (action, [input]) => input.after(number, action),
            _ => return Err(Malformed),
        };
        own.rows = own.rows.max(1);
        Ok(own)
    }

    /// A summary or a sort that is gathered was made by each member, of its own rows. These bounds took it for one of all.
    fn gathered(&self, action: &Action, before: Option<&Self>, members: u64) -> Self {
        let (mut own, Some(before)) = (self.clone(), before) else { return self.clone() };
        if matches!(action, Action::Group { .. } | Action::Sort { .. }) {
            own.rows = self.rows.saturating_mul(members).min(before.rows.max(members));
            own.keys.iter_mut().for_each(|key| key.most = key.most.saturating_mul(members));
        }
        own
    }

    fn empty(rows: u64) -> Self {
        Self { rows, columns: BTreeMap::new(), keys: Vec::new(), stability: None }
    }

    fn add(&mut self, step: usize, id: Id, distinct: u64) {
        self.columns.insert(id, ColumnBound { distinct, class: id, source: (step, u64::MAX) });
    }

    fn scanned(
        step: usize,
        at: usize,
        columns: &[(Id, usize)],
        program: &Program,
        tables: &Tables,
    ) -> Result<Self, Malformed> {
        let (table, shapes) = (*tables.get(at).ok_or(Malformed)?, &program.tables.get(at).ok_or(Malformed)?.shapes);
        let (policy, is_checked) = (&table.policy, table.stored.is_checked);
        let mut own = Self { stability: Some([(at, 1)].into()), ..Self::empty(stored_rows(table)) };
        for &(id, position) in columns {
            let (column, shape) = policy.columns.get(position).zip(shapes.get(position)).ok_or(Malformed)?;
            let referenced =
                column.referenced().and_then(|(name, _)| tables.iter().find(|other| same_name(&other.name, name)));
            let checked = [column.secure.distinct, referenced.map(|other| stored_rows(other))]
                .map(|bound| bound.filter(|_| is_checked));
            let listed = [shape.kind.count(), column.values.as_ref().map(|values| values.len() as u64)];
            let distinct = listed.into_iter().chain(checked).flatten().min().unwrap_or(u64::MAX);
            let distinct = distinct.saturating_add(shape.may_be_null.into());
            own.columns.insert(id, ColumnBound { distinct, class: id, source: (step, own.rows) });
            let measured =
                table.stored.statistics.as_ref().and_then(|statistics| statistics.columns.get(position)?.repeats);
            let most =
                [policy.is_unique(position).then_some(1), column.secure.repeats, measured].into_iter().flatten().min();
            own.keys.extend(most.map(|most| Key {
                columns: vec![id],
                most: most.max(1),
                counts_nulls: !shape.may_be_null,
            }));
        }
        let id_of =
            |name: &String| Some(columns.iter().find(|(_, position)| Some(*position) == policy.position(name))?.0);
        let primary = policy.primary_key.iter().map(id_of).collect::<Option<Vec<_>>>().filter(|key| key.len() > 1);
        own.keys.extend(primary.map(|columns| Key { columns, most: 1, counts_nulls: true }));
        own.keys.retain(|_| is_checked);
        Ok(own)
    }

    fn after(&self, step: usize, action: &Action) -> Self {
        let mut own = self.clone();
        match action {
            Action::Filter(condition) => own.filter(condition),
            Action::Compute(values) => {
                for (id, expr) in values {
                    own.add(step, *id, own.distinct(&Vec::from_iter(expr.columns())));
                }
            }
            Action::Group { by, measures } => {
                own.rows = self.distinct(by);
                own.columns.retain(|id, _| by.contains(id));
                // A key's columns may be there under the names of their equals.
                let renamed = |id: &Id| by.iter().copied().find(|own| self.class(*own) == self.class(*id));
                let kept =
                    |key: &Key| Some(Key { columns: key.columns.iter().map(renamed).collect::<Option<_>>()?, ..*key });
                own.keys = self
                    .keys
                    .iter()
                    .filter_map(kept)
                    .chain([Key { columns: by.clone(), most: 1, counts_nulls: true }])
                    .collect();
                own.stability = weighed([(self, 2)]);
                measures.iter().for_each(|(id, _)| own.add(step, *id, u64::MAX));
            }
            Action::Window { by, calls, .. } => {
                calls.iter().for_each(|(id, _)| own.add(step, *id, u64::MAX));
                for (id, _) in calls.iter().filter(|(_, call)| matches!(call, Call::RowNumber)) {
                    own.keys.push(Key { columns: [by, &[*id][..]].concat(), most: 1, counts_nulls: true });
                }
                own.stability = None;
            }
            Action::Sort { keep: None, .. } | Action::Trim(_) => {}
            Action::Sort { keep, .. } | Action::Limit { keep, .. } => {
                (own.rows, own.stability) = (self.rows.min(keep.unwrap_or(u64::MAX)), None);
            }
            Action::Bound(bound) => {
                let most = match *bound {
                    Bound::Rows(rows) => rows,
                    Bound::Millionths(share) => self.rows.saturating_mul(share).div_ceil(1_000_000),
                };
                (own.rows, own.stability) = (self.rows.min(most), None);
            }
            Action::Cap { by, most } => {
                own.keys.push(Key { columns: by.clone(), most: *most, counts_nulls: false });
                own.stability = None;
            }
            Action::Release(release) => {
                own = Self::empty(match &release.keys {
                    Keys::Listed(shapes) => Keys::count(shapes).unwrap_or(1),
                    Keys::Threshold(_) => self.distinct(&release.by),
                });
                let terms = release.terms.iter().map(|term| &term.id);
                release.by.iter().chain(terms).for_each(|id| own.add(step, *id, u64::MAX));
            }
            Action::Scan { .. } | Action::Join(_) | Action::Union(_) | Action::Gather { .. } => {}
        }
        own
    }

    fn filter(&mut self, condition: &Expr) {
        let choices = choices(condition);
        for (id, count) in &choices {
            self.rows = self.rows.min(self.repeats(&[*id], false).saturating_mul(*count));
            self.columns.entry(*id).and_modify(|column| column.distinct = column.distinct.min(*count));
        }
        let fixed: Vec<_> = choices.into_iter().filter(|(_, count)| *count == 1).map(|(id, _)| id).collect();
        self.rows = self.repeats(&fixed, false);
    }

    fn joined(step: usize, join: &Join, left: &Self, right: &Self) -> Self {
        let [in_left, in_right] = Self::matches(join, left, right);
        let (mut own, mut other) = (left.clone(), right.clone());
        // An arriving row can also take away one that had no match.
        let churn = if join.kind == JoinKind::Inner { 1 } else { 2 };
        own.stability = weighed([(left, in_right.saturating_mul(churn)), (right, in_left.saturating_mul(churn))]);
        let mut pairs = left.rows.saturating_mul(in_right).min(right.rows.saturating_mul(in_left));
        if let Size::Declared(declared) = join.size {
            (pairs, own.stability) = (pairs.min(declared), None);
        }
        match join.kind {
            JoinKind::Inner => own.rows = pairs,
            JoinKind::Left => own.rows = left.rows.saturating_mul(in_right).min(pairs.saturating_add(left.rows)),
            JoinKind::Full => own.rows = pairs.saturating_add(left.rows).saturating_add(right.rows),
            JoinKind::Semi => own.rows = left.rows.min(right.rows.saturating_mul(in_left)),
            JoinKind::Anti => {}
            JoinKind::Mark(id) => own.add(step, id, 2),
        }
        if join.kind.only_asks() {
            return own;
        }
        for (side, times, may_be_missing) in
            [(&mut own, in_right, join.kind == JoinKind::Full), (&mut other, in_left, join.kind != JoinKind::Inner)]
        {
            // Rows without a match escape a key by its NULLs, and a key of no columns has none.
            side.keys.retain(|key| !(may_be_missing && key.columns.is_empty()));
            for key in &mut side.keys {
                (key.most, key.counts_nulls) = (key.most.saturating_mul(times), key.counts_nulls && !may_be_missing);
            }
            for column in side.columns.values_mut().filter(|_| may_be_missing) {
                (column.distinct, column.source.1) =
                    (column.distinct.saturating_add(1), column.source.1.saturating_add(1));
            }
        }
        own.columns.extend(other.columns);
        own.keys.extend(other.keys);
        if join.kind == JoinKind::Inner {
            for (one, other) in &join.on {
                let (kept, gone) = (own.class(*one), own.class(*other));
                own.columns.values_mut().filter(|column| column.class == gone).for_each(|column| column.class = kept);
            }
            join.filter.iter().for_each(|condition| own.filter(condition));
        }
        own
    }

    /// The most rows of each side that one row of the other can match.
    pub fn matches(join: &Join, left: &Self, right: &Self) -> [u64; 2] {
        let (own, others): (Vec<_>, Vec<_>) = join.on.iter().copied().unzip();
        [left.repeats(&own, join.nulls_are_equal), right.repeats(&others, join.nulls_are_equal)]
    }

    pub fn method(join: &Join, left: &Self, right: &Self) -> Method {
        match Self::matches(join, left, right) {
            _ if !join.needs_matches() => Method::LookRight,
            [1, 1] if left.rows < right.rows => Method::LookLeft,
            [_, 1] => Method::LookRight,
            [1, _] => Method::LookLeft,
            [in_left, in_right] => {
                Method::Pairs(left.rows.saturating_mul(in_right).min(right.rows.saturating_mul(in_left)))
            }
        }
    }

    pub fn has(&self, id: Id) -> bool {
        self.columns.contains_key(&id)
    }

    pub fn class(&self, id: Id) -> Id {
        self.columns.get(&id).map_or(id, |column| column.class)
    }

    /// The most rows that agree in all these columns.
    pub fn repeats(&self, columns: &[Id], counting_nulls: bool) -> u64 {
        let classes: BTreeSet<_> = columns.iter().map(|id| self.class(*id)).collect();
        let holds = |key: &&Key| {
            (key.counts_nulls || !counting_nulls) && key.columns.iter().all(|id| classes.contains(&self.class(*id)))
        };
        self.keys.iter().filter(holds).map(|key| key.most).fold(self.rows, u64::min)
    }

    /// The most combinations of values that these columns have.
    pub fn distinct(&self, columns: &[Id]) -> u64 {
        let mut by_source = BTreeMap::new();
        for class in columns.iter().map(|id| self.class(*id)).collect::<BTreeSet<_>>() {
            let equals = self.columns.values().filter(|column| column.class == class);
            let Some(least) = equals.clone().min_by_key(|column| column.source.1) else { return self.rows };
            let count = by_source.entry(least.source).or_insert(1u64);
            *count = count
                .saturating_mul(equals.map(|column| column.distinct).min().unwrap_or(u64::MAX))
                .min(least.source.1);
        }
        by_source.into_values().fold(1, u64::saturating_mul).min(self.rows)
    }

    /// How far one row of any table can move the number of rows. `None` if there is no bound.
    pub fn sensitivity(&self) -> Option<u64> {
        self.stability.as_ref()?.values().copied().max()
    }

    /// The tables that the rows depend on.
    pub fn tables(&self) -> impl Iterator<Item = usize> {
        self.stability.iter().flat_map(BTreeMap::keys).copied()
    }
}

fn weighed<'a>(inputs: impl IntoIterator<Item = (&'a Bounds, u64)>) -> Option<BTreeMap<usize, u64>> {
    let mut all = BTreeMap::<usize, u64>::new();
    for (input, times) in inputs {
        for (table, rows) in input.stability.as_ref()? {
            let total = all.entry(*table).or_default();
            *total = total.saturating_add(rows.saturating_mul(times));
        }
    }
    Some(all)
}
