//! A column's values, and its profile. Both are ordinary queries, under the table's protection.

use chrono::NaiveDate;
use hadal_builder::{
    Condition, Group, Grouping, Kind, Measure, Operand, Question, Settings, SortKey, Source, Step, Test, Total, Unit,
};
use hadal_plan::same_name;
use hadal_planner::Parameters;
use hadal_report::Cells;
use serde::Serialize;
use ts_rs::TS;

use crate::results::count_in;
use crate::{Engine, Failure};

const MAX_VALUES: usize = 100;
const MAX_BARS: u64 = 20;
const MAX_PERIODS: u64 = 256;
/// Each with the most days for which it gives a few dozen bars.
const UNITS: [(i64, Unit); 5] =
    [(1, Unit::Hour), (62, Unit::Day), (1_500, Unit::Month), (4_000, Unit::Quarter), (73_000, Unit::Year)];

#[derive(Clone, Debug, Serialize, TS)]
pub struct ColumnValues {
    /// The commonest first.
    pub values: Vec<String>,
    pub more: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Profile {
    pub rows: u64,
    pub missing: u64,
    pub distinct: u64,
    pub min: Option<String>,
    pub max: Option<String>,
    /// The commonest values, or bins or periods in their order.
    pub distribution: Vec<ProfileBar>,
    /// Rows with a value that are in no bar.
    pub other: u64,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ProfileBar {
    pub label: String,
    pub rows: u64,
}

fn filter(column: &str, test: Test, values: Vec<Operand>) -> Step {
    Step::Filter { condition: Condition::Test { column: column.to_owned(), test, values } }
}

/// Counts the rows that have a value, as the columns `value` and `rows`.
fn counted(column: &str, into: Option<Grouping>) -> [Step; 2] {
    let by = vec![Group { name: "value".into(), column: column.to_owned(), into }];
    [
        filter(column, Test::Present, Vec::new()),
        Step::Summarize { by, measures: vec![Measure::new("rows", Total::Count, None)] },
    ]
}

fn commonest(count: u64) -> [Step; 2] {
    let key = |column: &str, descending| SortKey { column: column.into(), descending, empty_first: false };
    [Step::Sort { by: vec![key("rows", true), key("value", false)] }, Step::Limit { rows: count, skip: 0 }]
}

impl Engine {
    /// A test against a parameter that has no value keeps every row.
    async fn answer_steps(&self, question: &Question, parameters: Parameters) -> Result<Vec<Cells>, Failure> {
        let sql = |unset| {
            self.shelf()?.compile(question, &Settings { unset, ..Settings::default() }).sql.map_err(Failure::sql)
        };
        let mut unset = hadal_planner::parameter_names(&sql(Vec::new())?)?;
        unset.retain(|name| !parameters.contains_key(name));
        self.ask_cells(sql(unset)?, parameters).await
    }

    pub async fn column_values(
        &self,
        mut question: Question,
        column: String,
        search: String,
        parameters: Parameters,
    ) -> Result<ColumnValues, Failure> {
        let shelf = self.shelf()?;
        let compiled = shelf.compile(&question, &Settings::default());
        let known = compiled.columns.iter().find(|known| same_name(&known.id, &column));
        let listed = known.and_then(|known| known.stored.as_ref()).and_then(|stored| {
            shelf.tables.iter().find(|table| table.name == stored.table)?.policy.columns[stored.position].values.clone()
        });
        let mut values = match listed {
            Some(values) => {
                values.into_iter().filter(|value| value.to_lowercase().contains(&search.to_lowercase())).collect()
            }
            // No member may list what the others have.
            None if compiled.steps.iter().flat_map(|step| &step.tables).any(|table| shelf.is_joint(table)) => {
                Vec::new()
            }
            None => {
                question.steps.extend(counted(&column, None));
                if !search.is_empty() {
                    question
                        .steps
                        .push(Step::Custom { name: "written".into(), formula: "CAST(value AS VARCHAR)".into() });
                    question.steps.push(filter("written", Test::Contains, vec![Operand::Value(search)]));
                }
                question.steps.extend(commonest(MAX_VALUES as u64 + 1));
                Vec::from_iter(
                    self.answer_steps(&question, parameters).await?.into_iter().filter_map(|mut row| row[0].take()),
                )
            }
        };
        let more = values.len() > MAX_VALUES;
        values.truncate(MAX_VALUES);
        Ok(ColumnValues { values, more })
    }

    pub async fn profile(&self, table: String, column: String) -> Result<Profile, Failure> {
        let shelf = self.shelf()?;
        if shelf.is_joint(&table) {
            return Err(Failure::other(format!(
                "{table} is a collaboration's table, and has no profile. Ask one of its agreement's queries"
            )));
        }
        let facts = shelf
            .tables
            .iter()
            .find(|known| same_name(&known.name, &table))
            .ok_or_else(|| hadal_client::ClientError::UnknownTable(table.clone()))?;
        let policy = facts.policy.position(&column).map(|position| &facts.policy.columns[position]);
        let policy = policy.ok_or_else(|| {
            Failure::other(format!("table {table} has no column {column}. `hadal tables {table}` lists them"))
        })?;
        let (kind, column) = (Kind::from(Some(policy.column_type)), policy.name.as_str());
        let with = |steps: Vec<Step>| {
            let mut question = Question::of(Source::Table { name: table.clone() });
            question.steps.extend(steps);
            question
        };

        let totals =
            [("present", Total::Count), ("different", Total::Distinct), ("least", Total::Min), ("most", Total::Max)];
        let measures = totals.map(|(name, total)| Measure::new(name, total, Some(column))).into();
        let summary =
            self.answer_steps(&with(vec![Step::Summarize { by: Vec::new(), measures }]), Parameters::new()).await?;
        let Some([present, distinct, min, max]) =
            summary.into_iter().next().and_then(|row| <[_; 4]>::try_from(row).ok())
        else {
            return Err(Failure::other("the site gave no summary of the column"));
        };
        let (present, distinct) = (count_in(&present), count_in(&distinct));
        let into = match kind {
            _ if distinct <= MAX_BARS => None,
            _ if kind.is_number() => Some(Grouping::Bins { width: None }),
            _ if kind.is_time() => unit_for(&min, &max).map(|unit| Grouping::Period { unit, mark_partial: false }),
            _ => None,
        };
        let is_ranked = into.is_none() && (distinct > MAX_BARS || kind == Kind::Text);
        let is_padded = self.session()?.client.is_padded(facts.protection);
        let (mut cells, chosen) = (Ok(Vec::new()), (into, is_ranked));
        for form in if is_padded { forms(kind) } else { vec![chosen.clone()] } {
            let mut steps = Vec::from(counted(column, form.0.clone()));
            match form.1 {
                true => steps.extend(commonest(MAX_BARS)),
                false => steps.extend(is_padded.then_some(Step::Limit { rows: MAX_PERIODS, skip: 0 })),
            }
            let answer = self.answer_steps(&with(steps), Parameters::new()).await;
            cells = if form == chosen { answer } else { cells };
        }
        let bar = |row: Cells| {
            let (count, edges) = row.split_last()?;
            let edges = edges
                .iter()
                .flatten()
                .map(|edge| if kind.is_number() { edge.strip_suffix(".0").unwrap_or(edge) } else { edge });
            Some(ProfileBar { label: edges.collect::<Vec<_>>().join(" to "), rows: count_in(count) })
        };
        let distribution = Vec::from_iter(cells?.into_iter().filter_map(bar));
        let other = present.saturating_sub(distribution.iter().map(|bar| bar.rows).sum());
        Ok(Profile {
            rows: facts.rows,
            missing: facts.rows.saturating_sub(present),
            distinct,
            min,
            max,
            distribution,
            other,
        })
    }
}

/// Every grouping that a profile may choose, and whether it is ranked. A site that must learn nothing of the data is
/// asked for them all, since the choice would tell it something.
fn forms(kind: Kind) -> Vec<(Option<Grouping>, bool)> {
    let periods =
        UNITS.map(|(_, unit)| Grouping::Period { unit, mark_partial: false }).into_iter().filter(|_| kind.is_time());
    let groupings =
        periods.chain(kind.is_number().then_some(Grouping::Bins { width: None })).map(|own| (Some(own), false));
    let plain = [(!kind.is_number()).then_some((None, true)), (kind != Kind::Text).then_some((None, false))];
    plain.into_iter().flatten().chain(groupings).collect()
}

/// The period that gives a few dozen bars. None for a range so long that its end is a placeholder.
fn unit_for(min: &Option<String>, max: &Option<String>) -> Option<Unit> {
    let day = |time: &Option<String>| time.as_ref()?.get(..10)?.parse::<NaiveDate>().ok();
    let days = (day(max)? - day(min)?).num_days();
    UNITS.into_iter().find(|(most, _)| days <= *most).map(|(_, unit)| unit)
}
