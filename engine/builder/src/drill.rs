//! From a cell, a heading or a bar to another question.

use std::collections::BTreeMap;

use chrono::{Days, Months, NaiveDate, TimeDelta};
use hadal_plan::same_name;
use serde::Deserialize;
use ts_rs::TS;

use crate::sql::conditions::local_time;
use crate::sql::syntax::free_name;
use crate::{
    Catalog, Condition, Group, Grouping, Measure, Operand, Query, Question, Role, Settings, Show, Source, Step,
    StepColumn, Test, Total, Unit, compile, open,
};

type Cells = BTreeMap<String, Option<String>>;

/// Columns of the result are named by their headings, and cells are as the grid shows them.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Drill {
    /// Keeps the rows with these cells, or with `exclude` the others.
    Filter { cells: BTreeMap<String, Option<String>>, exclude: bool },
    /// The rows behind a row of the last summary. `measure` is the heading that was clicked.
    Rows { cells: BTreeMap<String, Option<String>>, measure: Option<String> },
    /// The last summary for these cells, by `column`: the id of a column before it. With no cells the group is added
    /// to the others. With no summary, the rows are counted by it.
    BreakOut { cells: BTreeMap<String, Option<String>>, column: String, into: Option<Grouping> },
}

pub fn drill(query: &Query, drill: &Drill, catalog: &Catalog) -> Result<Question, String> {
    let mut question = match query {
        Query::Steps { question } => question.clone(),
        Query::Sql { sql } => open(sql, catalog).unwrap_or_else(|_| Question::of(Source::Sql { sql: sql.clone() })),
        Query::Unreadable { .. } => return Err("This query is from a later version of Hadal. Upgrade this one.".into()),
    };
    let compiled = compile(&question, catalog, &Settings::default());
    compiled.sql?;
    let (steps, columns) = (&mut question.steps, &compiled.columns);
    let summary = steps.iter().rposition(|step| matches!(step, Step::Summarize { .. }));
    match (drill, summary) {
        (Drill::Filter { cells, exclude }, _) => steps.extend(filter(equal(columns, cells, *exclude)?, *exclude)),
        (Drill::Rows { cells, .. }, None) => steps.extend(filter(equal(columns, cells, false)?, false)),
        (Drill::BreakOut { cells, column, into }, None) => {
            steps.extend(filter(equal(columns, cells, false)?, false));
            let by = vec![group(column, into, |name| name == "count")];
            steps.push(Step::Summarize { by, measures: vec![Measure::new("count", Total::Count, None)] });
        }
        (Drill::Rows { cells, .. } | Drill::BreakOut { cells, .. }, Some(at)) => {
            let later = steps.split_off(at + 1);
            let Some(Step::Summarize { mut by, mut measures }) = steps.pop() else { return Ok(question) };
            if later.iter().any(|step| matches!(step, Step::Append { .. })) {
                return Err("These rows come from several appended queries. Open one of them, and drill there.".into());
            }
            let summarized = |heading: &str| id_before(&later, columns, heading);
            let cells: Cells =
                cells.iter().filter_map(|(heading, cell)| Some((summarized(heading)?, cell.clone()))).collect();
            let mut behind = Vec::new();
            for group in by.iter().filter(|group| cells.contains_key(&group.name)) {
                behind.extend(within(group, &cells)?);
            }
            if let Drill::BreakOut { column, into, .. } = drill {
                by.retain(|group| !cells.contains_key(&group.name));
                let is_taken = |name: &str| {
                    by.iter()
                        .map(|group| &group.name)
                        .chain(measures.iter().map(|measure| &measure.name))
                        .any(|own| same_name(own, name))
                };
                by.push(group(column, into, is_taken));
                if !by.iter().any(|group| matches!(group.into, Some(Grouping::Period { .. }))) {
                    measures
                        .iter_mut()
                        .for_each(|measure| measure.show = measure.show.filter(|how| *how == Show::Share));
                }
                steps.extend(filter(behind, false));
                steps.push(Step::Summarize { by, measures });
                // With a group added, the later steps still hold. For one cell they spoke of another summary.
                steps.extend(later.into_iter().filter(|_| cells.is_empty()));
            } else {
                if behind.is_empty() && !by.is_empty() && !cells.is_empty() {
                    return Err(
                        "The summary's groups are no longer among the columns, so its rows cannot be found.".into()
                    );
                }
                let clicked =
                    if let Drill::Rows { measure: Some(heading), .. } = drill { summarized(heading) } else { None };
                behind.extend(
                    measures
                        .into_iter()
                        .find(|measure| Some(&measure.name) == clicked.as_ref())
                        .and_then(|measure| measure.only),
                );
                steps.extend(filter(behind, false));
            }
        }
    }
    Ok(question)
}

fn filter(mut of: Vec<Condition>, is_any: bool) -> Option<Step> {
    let condition = match of.len() {
        0 | 1 => of.pop()?,
        _ if is_any => Condition::Any { of },
        _ => Condition::All { of },
    };
    Some(Step::Filter { condition })
}

fn test(column: &str, test: Test, values: impl IntoIterator<Item = String>) -> Condition {
    Condition::Test { column: column.to_owned(), test, values: values.into_iter().map(Operand::Value).collect() }
}

fn group(column: &str, into: &Option<Grouping>, is_taken: impl Fn(&str) -> bool) -> Group {
    let name = if let Some(Grouping::Period { unit, .. }) = into {
        unit.name()
    } else {
        column.rsplit('.').next().unwrap_or(column)
    };
    Group { name: free_name(name, is_taken), column: column.to_owned(), into: into.clone() }
}

fn equal(columns: &[StepColumn], cells: &Cells, exclude: bool) -> Result<Vec<Condition>, String> {
    let mut conditions = Vec::new();
    for (heading, cell) in cells {
        let column = columns.iter().find(|column| same_name(&column.heading, heading));
        let column =
            column.ok_or_else(|| format!("The result no longer has a column {heading}. Run the query again."))?;
        let how = match (cell, exclude) {
            _ if cells.len() > 1 && matches!(column.role, Some(Role::BinEnd { .. } | Role::Partial { .. })) => continue,
            (Some(_), false) => Test::Is,
            (Some(_), true) => Test::IsNot,
            (None, false) => Test::Missing,
            (None, true) => Test::Present,
        };
        conditions.push(test(&column.id, how, cell.clone()));
    }
    Ok(conditions)
}

/// The id that a result's column had before the `later` steps renamed it.
fn id_before(later: &[Step], columns: &[StepColumn], heading: &str) -> Option<String> {
    let id = columns.iter().find(|column| same_name(&column.heading, heading))?.id.clone();
    later.iter().rev().try_fold(id, |id, step| match step {
        Step::Columns { keep } => {
            keep.iter().find(|kept| *kept.name.as_ref().unwrap_or(&kept.column) == id).map(|kept| kept.column.clone())
        }
        Step::Custom { name, .. } if *name == id => None,
        _ => Some(id),
    })
}

/// The conditions that put a row in the group that `cells` shows.
fn within(group: &Group, cells: &Cells) -> Result<Vec<Condition>, String> {
    let column = &group.column;
    let Some(Some(start)) = cells.get(&group.name).cloned() else { return Ok(vec![test(column, Test::Missing, None)]) };
    let half_open = |end: String| vec![test(column, Test::AtLeast, [start.clone()]), test(column, Test::Less, [end])];
    let found = match &group.into {
        None => Some(vec![test(column, Test::Is, [start.clone()])]),
        Some(Grouping::Bins { .. }) => cells.get(&format!("{} to", group.name)).cloned().flatten().map(half_open),
        Some(Grouping::Period { unit: Unit::Hour, .. }) => {
            local_time(start.trim_end_matches('Z').trim_end_matches(" UTC")).map(|hour| {
                let (first, after) = (hour.to_string(), (hour + TimeDelta::hours(1)).to_string());
                vec![test(column, Test::AtLeast, [first]), test(column, Test::Less, [after])]
            })
        }
        Some(Grouping::Period { unit, .. }) => start.parse::<NaiveDate>().ok().and_then(|first| {
            let after = match unit {
                Unit::Hour | Unit::Day => first.succ_opt(),
                Unit::Week => first.checked_add_days(Days::new(7)),
                Unit::Month => first.checked_add_months(Months::new(1)),
                Unit::Quarter => first.checked_add_months(Months::new(3)),
                Unit::Year => first.checked_add_months(Months::new(12)),
            };
            Some(vec![test(column, Test::Between, [start.clone(), after?.pred_opt()?.to_string()])])
        }),
    };
    found.ok_or_else(|| format!("Where the group {} ends is not among these cells. Drill from the table.", group.name))
}
