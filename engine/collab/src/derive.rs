//! From terms to plans. Nothing but the terms goes into them, so every member derives the same.

use std::collections::BTreeMap;

use hadal_agreement::{
    Checked, Estimate, Method, Parameter, PlanColumn, Query, QueryPlan, Reliance, Rule, Slot, Table, Terms, Unsound,
};
use hadal_circuit::Expr;
use hadal_oblivious_owner::{self as owner, Guard, Joint, Obstacle, Privacy, Written, declared_literal, shapes};
use hadal_oblivious_site::{Bound, Program, Tables};
use hadal_plan::{Mesh, Profile, TableFacts, TablePolicy, same_name};
use hadal_planner::{Planner, SqlError, Uncut};
use hadal_shares_site::Schedules;

use crate::lexemes::is_same_text;
use crate::place::{capped, placed};

/// Each says why, as the end of a sentence.
#[derive(Debug, thiserror::Error)]
pub enum Underivable {
    /// Under another output rule it could run.
    #[error("its output rule stands in the way: {0}")]
    Rule(String),
    #[error("{}", Unsound::Unbudgeted)]
    Unbudgeted,
    #[error("{0}")]
    Terms(String),
}

impl From<SqlError> for Underivable {
    fn from(error: SqlError) -> Self {
        Self::Terms(error.to_string())
    }
}

impl From<Obstacle> for Underivable {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::Rule(reason) => Self::Rule(reason),
            Obstacle::Terms(reason) => Self::Terms(reason),
        }
    }
}

impl From<Unsound> for Underivable {
    fn from(unsound: Unsound) -> Self {
        match unsound {
            Unsound::Rule(reason) => Self::Rule(reason.to_owned()),
            Unsound::Unbudgeted => Self::Unbudgeted,
            Unsound::TooLarge | Unsound::Malformed => Self::Terms(unsound.to_string()),
        }
    }
}

impl From<Uncut> for Underivable {
    fn from(uncut: Uncut) -> Self {
        Self::Rule(String::from(match uncut {
            Uncut::NoSummary => "it gives single rows. End it with counts, sums or averages",
            Uncut::NoPerson => {
                "the rule counts people, so the rows of its last summary must still have their person column"
            }
            Uncut::ByPerson => "it groups by the person, which lists single people",
            Uncut::Sql(error) => return error.into(),
        }))
    }
}

pub(crate) fn slot(parameter: &Parameter) -> Result<Slot, Underivable> {
    let policy = TablePolicy { columns: vec![parameter.policy()], primary_key: Vec::new(), row_tier: None };
    hadal_import::validate(&policy)
        .map_err(|fault| Underivable::Terms(fault.to_string().replace("column", "parameter")))?;
    let literals = |values: &Vec<String>| {
        values.iter().filter_map(|value| declared_literal(value, parameter.column_type)).collect()
    };
    let kind = shapes(&policy).remove(0).kind;
    if parameter.range.is_some() && !matches!(kind, hadal_circuit::Kind::Number(..)) {
        return Err(Underivable::Terms(format!(
            "the parameter {} cannot be held to a range. Give it an exact type, or list its values",
            parameter.name
        )));
    }
    Ok(Slot { kind, allowed: parameter.values.as_ref().map(literals) })
}

fn bound(name: &str, text: &str) -> Result<(String, Bound), Underivable> {
    let share =
        |percent: &str| Some(percent.trim().parse::<f64>().ok().filter(|own| (1e-4..=100.0).contains(own))? * 1e4);
    let bound = match text.trim().strip_suffix('%') {
        Some(percent) => share(percent).map(|own| Bound::Millionths(own.round() as u64)),
        None => text.trim().parse().ok().filter(|rows| *rows > 0).map(Bound::Rows),
    };
    let unfit =
        || Underivable::Terms(format!("its bound on {name} must be a number of rows, or a share such as \"1%\""));
    Ok((name.to_lowercase(), bound.ok_or_else(unfit)?))
}

/// An agreement's tables under their own names, as the planner is to see them.
pub(crate) fn described(terms: &Terms) -> Vec<TableFacts> {
    terms
        .tables
        .iter()
        .map(|table| TableFacts { policy: terms.policy(table), ..terms.facts(table, None, Reliance::All) })
        .collect()
}

pub(crate) fn planner<'a>(tables: &'a [TableFacts], profile: &'a Profile) -> Planner<'a> {
    Planner { tables, protectors: &[], profile }
}

pub(crate) async fn plan(terms: &Terms, query: &Query) -> Result<QueryPlan, Underivable> {
    let (tables, profile) = (described(terms), Profile::default());
    let declared = Vec::from_iter(query.parameters.iter().map(|own| (own.name.clone(), own.column_type)));
    let agreed = planner(&tables, &profile).agreed(&query.sql, &declared).await?;
    let read = Vec::from_iter(agreed.tables.iter().filter_map(|name| terms.table(name)));
    if read.is_empty() {
        return Err(Underivable::Terms("it reads none of the agreement's tables".to_owned()));
    }
    let slots = query.parameters.iter().map(slot).collect::<Result<Vec<_>, _>>()?;
    let secret = |first: &mut usize, slot: &Slot| {
        Some(Expr::Secret(std::mem::replace(first, *first + slot.kind.widths().len()), slot.kind.clone()))
    };
    let bounds = query.bounds.iter().map(|(name, text)| bound(name, text)).collect::<Result<BTreeMap<_, _>, _>>()?;
    let facts = |reliance| Vec::from_iter(read.iter().map(|table| terms.facts(table, None, reliance)));
    let (planned, run) = if query.rule.cost().is_some() {
        (Reliance::Enforceable, Reliance::None)
    } else {
        (Reliance::All, Reliance::All)
    };
    let [trusted, enforced] = [planned, run].map(facts);
    let (trusted, enforced, schedules) = (Vec::from_iter(&trusted), Vec::from_iter(&enforced), Schedules::default());
    let homes = Vec::from_iter(read.iter().map(|table| (terms.holders(table), terms.is_public(table))));
    let cost = |program: &Program, tables: &Tables| match terms.on {
        Method::Enclaves => Checked::predicted_seconds(terms, placed(program, tables, &homes).ok()?, planned),
        Method::Shares | Method::Graph => {
            Some(Mesh::default().seconds(hadal_shares_site::estimate(program, tables, &schedules).ok()?.traffic))
        }
    };
    let joint = Joint {
        tables: &trusted,
        slots: &Vec::from_iter(slots.iter().scan(0, secret)),
        bounds: &bounds,
        join_rows: query.join_rows,
        cost: &cost,
    };
    let cut = || agreed.cut(&|name| terms.table(name).and_then(Table::person_position));
    let Written { mut program, estimates } = match &query.rule {
        Rule::Rows | Rule::Aggregates => joint.whole(&agreed.whole()?)?,
        Rule::Groups { least } => joint.guarded(&cut()?, Guard::Least(*least))?,
        Rule::Private { groups, rows, clamps, .. } => {
            if let Some(name) = clamps
                .keys()
                .filter(|name| *name != Privacy::OTHERS)
                .find(|name| read.iter().flat_map(|table| &table.columns).all(|own| !same_name(&own.name, name)))
            {
                return Err(Underivable::Terms(format!("it clamps {name}, and none of its tables has that column")));
            }
            let privacy = Privacy { cost: query.rule.cost().unwrap_or_default(), groups: *groups, rows: *rows, clamps };
            let written = joint.guarded(&cut()?, Guard::Private(privacy))?;
            Written { program: capped(&written.program, &trusted, &enforced).map_err(Unsound::from)?, ..written }
        }
    };
    if terms.on == Method::Enclaves {
        program = placed(&program, &enforced, &homes).map_err(Unsound::from)?;
    }
    let estimate = |own: owner::Estimate| match own {
        owner::Estimate::Total { term, places } => Estimate { term, places, count: None },
        owner::Estimate::Mean { term, places, count_term, count } => {
            Estimate { term, places, count: Some((count_term, count)) }
        }
    };
    let columns =
        agreed.columns.iter().zip(&agreed.types).zip(estimates).map(|((column, data_type), own)| PlanColumn {
            name: column.name.clone(),
            data_type: data_type.to_string(),
            sensitivity: column.sensitivity,
            raw_high: column.raw_high,
            estimate: own.map(estimate),
        });
    let plan = QueryPlan { program, slots, columns: columns.collect() };
    Checked::of(terms, query, &plan)?;
    Ok(plan)
}

/// Or what is wrong with the terms, as the end of a sentence.
pub async fn derive(terms: &Terms) -> Result<Vec<QueryPlan>, String> {
    terms.validate()?;
    let terms = &terms.written();
    for table in &terms.tables {
        hadal_import::validate(&terms.policy(table)).map_err(|fault| format!("in table {}, {fault}", table.name))?;
    }
    let mut plans = Vec::new();
    for (at, query) in terms.queries.iter().enumerate() {
        let shares_a_recipient = |other: &Query| {
            terms.numbers(&other.recipients).iter().any(|own| terms.numbers(&query.recipients).contains(own))
        };
        if let Some(twin) =
            terms.queries[..at].iter().find(|other| shares_a_recipient(other) && is_same_text(&other.sql, &query.sql))
        {
            return Err(format!(
                "the queries {} and {} have the same SQL and a recipient in common, so neither could be asked for. Keep one, or name a column apart",
                twin.name, query.name
            ));
        }
        plans.push(plan(terms, query).await.map_err(|fault| format!("in query {}, {fault}", query.name))?);
    }
    Ok(plans)
}
