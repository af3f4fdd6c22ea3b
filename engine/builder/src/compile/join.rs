//! Joins, the keys that they might use, and the rows that they may repeat.

use std::collections::{BTreeSet, HashSet};

use hadal_plan::{ColumnRef, Operator, same_name};

use super::Compiler;
use super::rows::{Column, Handle, Part, Rows, Value};
use crate::sql::syntax::{free_name, quoted};
use crate::sql::{Problem, Term};
use crate::{Comparison, JoinCondition, JoinKind, Kind, StepOutline};

impl Comparison {
    pub(crate) const ALL: [Self; 6] =
        [Self::Equal, Self::Different, Self::Less, Self::AtMost, Self::Greater, Self::AtLeast];

    pub(crate) fn sign(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::Different => "<>",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }
}

pub(super) fn row_name(repeat: usize) -> String {
    format!("hadal_row_{repeat}")
}

impl Compiler<'_> {
    pub(super) fn join(
        &mut self,
        mut left: Rows,
        mut right: Rows,
        name: &str,
        how: JoinKind,
        on: &[JoinCondition],
        outline: &mut StepOutline,
    ) -> Result<Rows, Problem> {
        outline.suggested = self.suggestions(&left, &right);
        let (left_keys, right_keys) = equated(&left, &right, on)?;
        let origin = [left.origin(on.iter().map(|on| &on.left)), right.origin(on.iter().map(|on| &on.right))];
        outline.operators.push(Operator::Join { on: origin.into_iter().flatten().collect() });
        if left_keys.is_empty() {
            outline.preview_waits = Some("A join with no = compares every row with every other.".into());
        }
        if let JoinKind::HasMatch | JoinKind::HasNoMatch = how {
            let mut left = self.before(left, Part::Where);
            let (table, conditions) = joined(&left, &mut right, name, on)?;
            let not = if how == JoinKind::HasMatch { "" } else { "NOT " };
            left.conditions.push(format!("{not}EXISTS (SELECT 1 FROM {table} WHERE {conditions})"));
            (left.reached, left.is_personal) = (Part::Where, left.is_personal || right.is_personal);
            return Ok(left);
        }
        let prefix = format!("{}.", name.to_lowercase());
        if name.trim().is_empty() || left.visible().any(|column| column.id.to_lowercase().starts_with(&prefix)) {
            return Err("Give the join a name that no earlier join has.".into());
        }

        let is_unique = |rows: &Rows, equated: &BTreeSet<Handle>| rows.keys.iter().any(|key| key.is_subset(equated));
        let (left_once, right_once) = (is_unique(&right, &right_keys), is_unique(&left, &left_keys));
        if !left_once {
            outline.warnings.push(match right.keys.is_empty() {
                true => {
                    format!("This join may multiply rows: {name} declares no key, so a row can have several matches.")
                }
                false => format!("This join multiplies rows: each row appears once for every match in {name}."),
            });
            left = self.repeated(left, name);
        }
        if !right_once {
            right = self.repeated(right, name);
        }
        let (mut left, mut right) = (self.before(left, Part::Join), self.before(right, Part::From));
        let (table, conditions) = joined(&left, &mut right, name, on)?;
        let kind = match how {
            JoinKind::Left => "LEFT ",
            JoinKind::Right => "RIGHT ",
            JoinKind::Full => "FULL ",
            _ => "",
        };
        left.joins.push(format!("{kind}JOIN {table} ON {conditions}"));

        let pairs = left.keys.iter().flat_map(|own| right.keys.iter().map(move |theirs| own | theirs));
        let kept = left.keys.iter().filter(|_| left_once).chain(right.keys.iter().filter(|_| right_once));
        left.keys = if left_once || right_once { kept.cloned().collect() } else { pairs.collect() };
        let mut taken: HashSet<_> =
            left.columns.iter().flat_map(|own| [own.id.to_lowercase(), own.heading.to_lowercase()]).collect();
        for mut column in right.columns {
            column.id = format!("{name}.{}", column.heading);
            if taken.contains(&column.heading.to_lowercase()) {
                // With a dot, DataFusion could take it for another table's column.
                let qualified = format!("{name}_{}", column.heading);
                column.heading = free_name(&qualified, |name| taken.contains(&name.to_lowercase()));
            }
            taken.insert(column.heading.to_lowercase());
            left.columns.push(column);
        }
        left.sources.extend(right.sources);
        left.warnings.extend(right.warnings);
        (left.reached, left.is_personal) = (Part::Join, left.is_personal || right.is_personal);
        Ok(left)
    }

    /// Marks the columns as repeated by this join, unless an earlier one has repeated them.
    fn repeated(&mut self, mut rows: Rows, join: &str) -> Rows {
        let repeat = self.repeats.len();
        self.repeats.push(join.to_owned());
        rows.columns
            .iter_mut()
            .filter(|column| column.repeats.is_empty())
            .for_each(|column| _ = column.repeats.insert(repeat));
        if !self.numbered.contains(&repeat) {
            return rows;
        }
        self.with_hidden(rows, &row_name(repeat), Term { sql: "ROW_NUMBER() OVER ()".into(), kind: Kind::Integer }).0
    }

    /// A declared reference, in either direction. Failing that, a key, or any column, that has one name on both sides.
    fn suggestions(&self, left: &Rows, right: &Rows) -> Vec<JoinCondition> {
        let target = |column: &Column| {
            let stored = column.stored.as_ref()?;
            let (table, name) = self.catalog.table(&stored.table)?.policy.columns[stored.position].referenced()?;
            let table = self.catalog.table(table)?;
            Some(ColumnRef { table: table.name.clone(), position: table.policy.position(name)? })
        };
        let pair = |(own, theirs): (&Column, &Column)| JoinCondition {
            left: own.id.clone(),
            is: Comparison::Equal,
            right: theirs.id.clone(),
        };
        let referred = |column: &Column, rows| holding(rows, &target(column)?);
        let namesake = |theirs: &Column| {
            left.visible().find(|own| own.heading.eq_ignore_ascii_case(&theirs.heading) && own.kind == theirs.kind)
        };
        let declared = left.visible().find_map(|own| Some((own, referred(own, right)?)));
        let declared = declared.or_else(|| right.visible().find_map(|theirs| Some((referred(theirs, left)?, theirs))));
        let siblings = || {
            let mut targets = right.visible().filter_map(|theirs| Some((theirs, target(theirs)?)));
            targets.find_map(|(theirs, shared)| {
                Some((left.visible().find(|own| target(own).as_ref() == Some(&shared))?, theirs))
            })
        };
        if let Some(found) = declared.or_else(siblings) {
            return vec![pair(found)];
        }
        let by_key = right.keys.iter().find_map(|key| {
            let columns = key.iter().filter_map(|handle| right.by_handle(*handle));
            columns
                .map(|theirs| {
                    namesake(theirs).filter(|_| !same_name(&theirs.heading, "id")).map(|own| pair((own, theirs)))
                })
                .collect()
        });
        let is_id = |column: &&Column| column.heading.len() > 2 && column.heading.to_lowercase().ends_with("id");
        let by_name = || {
            right.visible().filter(is_id).filter_map(|theirs| Some(pair((namesake(theirs)?, theirs)))).take(1).collect()
        };
        by_key.unwrap_or_else(by_name)
    }
}

fn holding<'a>(rows: &'a Rows, stored: &ColumnRef) -> Option<&'a Column> {
    rows.visible().find(|column| column.stored.as_ref() == Some(stored))
}

/// The columns of each side that the conditions make equal.
fn equated(left: &Rows, right: &Rows, on: &[JoinCondition]) -> Result<(BTreeSet<Handle>, BTreeSet<Handle>), Problem> {
    if on.is_empty() {
        return Err("Choose the columns that must match.".into());
    }
    let mut keys = (BTreeSet::new(), BTreeSet::new());
    for condition in on {
        let (own, theirs) = (left.column(&condition.left)?, right.column(&condition.right)?);
        if !own.kind.goes_with(theirs.kind) {
            return Err(format!(
                "{} holds {} and {} holds {}. Choose other columns, or convert one with a custom column.",
                own.id,
                own.kind.words(),
                theirs.id,
                theirs.kind.words()
            ));
        }
        if condition.is == Comparison::Equal {
            keys.extend([(own.handle, theirs.handle)]);
        }
    }
    Ok(keys)
}

/// Gives `right` the join's name, and returns how the SQL names it and the conditions.
fn joined(left: &Rows, right: &mut Rows, name: &str, on: &[JoinCondition]) -> Result<(String, String), Problem> {
    let name = if name.trim().is_empty() { "other" } else { name };
    let alias = free_name(name, |name| left.sources.iter().any(|(source, _)| same_name(source, name)));
    let table = std::mem::replace(&mut right.sources[0].0, alias.clone());
    for column in &mut right.columns {
        column.value = Value::From { source: alias.clone(), name: column.heading.clone() };
    }
    let condition = |on: &JoinCondition| {
        Ok(format!("{} {} {}", left.column(&on.left)?.sql(true), on.is.sign(), right.column(&on.right)?.sql(true)))
    };
    let conditions = on.iter().map(condition).collect::<Result<Vec<_>, Problem>>()?.join(" AND ");
    Ok((if table == alias { quoted(&table) } else { format!("{} AS {}", quoted(&table), quoted(&alias)) }, conditions))
}
