//! The least change to an agreement that would allow a question, or let the rest go on without a member.

use hadal_agreement::{Parameter, Query, Rule, Terms};
use hadal_crypto::PublicIdentity;
use hadal_oblivious_owner::declared_literal;
use hadal_plan::{ColumnType, Profile, same_name};
use hadal_planner::{Parameters, names_table};

use crate::derive::{Underivable, described, plan, planner};
use crate::template::widest;
use crate::{Standing, Verdict, rule_words};

pub struct Amendment {
    pub terms: Terms,
    /// What it would do, beginning with a verb.
    pub summary: String,
}

pub(crate) fn allow_value(parameter: &mut Parameter, value: &str) {
    parameter.values.iter_mut().for_each(|values| values.push(value.to_owned()));
    parameter.range = parameter
        .range
        .take()
        .and_then(|range| widest(range, (value.to_owned(), value.to_owned()), parameter.column_type));
    if parameter.column_type == ColumnType::Text {
        parameter.width = parameter.policy().secure.width.map(|width| width.max(value.len() as u32));
    }
}

/// That one, and each weaker in turn.
fn from_strictest(rule: &Rule) -> Vec<Rule> {
    let weaker = [Rule::default(), Rule::Aggregates, Rule::Rows];
    let skipped = weaker
        .iter()
        .position(|own| std::mem::discriminant(own) == std::mem::discriminant(rule))
        .map_or(0, |at| at + 1);
    [rule.clone()].into_iter().chain(weaker.into_iter().skip(skipped)).collect()
}

/// Each allows just the value that it was given.
async fn parameters(terms: &Terms, sql: &str, given: &Parameters) -> Result<Vec<Parameter>, Underivable> {
    let (tables, profile) = (described(terms), Profile::default());
    let parameter = |(name, wanted): (String, Option<ColumnType>)| {
        let value = given.get(&name).cloned().unwrap_or_default();
        let places = value.split_once('.').map_or(0, |(_, places)| places.len().min(18) as u8);
        let forms = [ColumnType::Integer, ColumnType::Decimal { precision: 30, scale: places }, ColumnType::Date];
        let column_type = wanted.into_iter().chain(forms).find(|own| declared_literal(&value, *own).is_some());
        Parameter {
            name,
            column_type: column_type.unwrap_or(ColumnType::Text),
            width: None,
            range: None,
            values: Some(vec![value]),
        }
    };
    Ok(planner(&tables, &profile).parameter_types(sql).await?.into_iter().map(parameter).collect())
}

/// For the asker alone, under the strictest rule that it can keep. One that is `near` lends its rule and its bounds.
pub(crate) async fn new_query(standing: &Standing<'_>, sql: &str, given: &Parameters, near: Option<&Query>) -> Verdict {
    let (mut terms, me) = (standing.document.terms().clone(), &standing.document.terms().members[standing.me].name);
    let mut reason = match near {
        Some(near) => format!("the agreement allows {} only with the constants that it has", near.name),
        None => "the agreement allows only its own queries, and this is none of them".to_owned(),
    };
    let hopeless = |reason: &str, fault: Underivable| {
        Verdict::Forbidden(format!("{reason}. No amendment could allow it as it is: {fault}"), None)
    };
    let names = (terms.queries.len() + 1..).map(|number| format!("query {number}"));
    let mut query = Query {
        name: names
            .into_iter()
            .find(|name| terms.queries.iter().all(|own| !same_name(&own.name, name)))
            .unwrap_or_default(),
        sql: sql.trim().to_owned(),
        recipients: vec![me.clone()],
        rule: near.map_or(&terms.rule, |near| &near.rule).clone(),
        parameters: match parameters(&terms, sql, given).await {
            Ok(parameters) => parameters,
            Err(fault) => return hopeless(&reason, fault),
        },
        bounds: near.map(|near| near.bounds.clone()).unwrap_or_default(),
        join_rows: near.and_then(|near| near.join_rows),
    };
    let (usual, read) = (
        query.rule.clone(),
        Vec::from_iter(terms.tables.iter().map(|own| own.name.clone()).filter(|name| names_table(sql, name))),
    );
    for mut rule in from_strictest(&usual) {
        if let Rule::Private { clamps, .. } = &mut rule {
            clamps.retain(|column, _| {
                column == hadal_oblivious_owner::Privacy::OTHERS
                    || read.iter().filter_map(|name| terms.table(name)).any(|table| table.position(column).is_some())
            });
        }
        let mut amended = terms.clone();
        let raised = rule.cost().map(|cost| standing.raise_budgets(&mut amended, &read, cost)).unwrap_or_default();
        query.rule = rule;
        match plan(&amended, &query).await {
            Ok(_) => {
                let budgets =
                    if raised.is_empty() { "" } else { ", and raise its tables' budgets by what one run lacks" };
                let summary =
                    format!("allow this query for {me}, with the rule \"{}\"{budgets}", rule_words(&query.rule));
                terms = amended;
                terms.queries.push(query);
                return Verdict::Forbidden(reason, Some(Box::new(Amendment { terms, summary })));
            }
            Err(Underivable::Rule(why)) if std::mem::discriminant(&query.rule) == std::mem::discriminant(&usual) => {
                reason += &format!(". The usual rule, \"{}\", stands in the way too: {why}", rule_words(&usual));
            }
            Err(Underivable::Rule(_)) => {}
            Err(fault) => return hopeless(&reason, fault),
        }
    }
    Verdict::Forbidden(reason, None)
}

/// `None` if the rest could not go on so, as where it was one of three parties and there is no fourth.
pub fn without_withdrawn(terms: &Terms, withdrawn: PublicIdentity) -> Option<Amendment> {
    let (mut rest, name) = (terms.written(), &terms.members[terms.member_of(withdrawn)?].name);
    if let Some(network) = &terms.network {
        rest.network = Some(crate::network::question::without(network, name)?);
    }
    rest.members.retain(|member| member.identity != withdrawn);
    let spare = rest.members.iter().find(|member| terms.parties.iter().all(|party| !same_name(party, &member.name)));
    for party in rest.parties.iter_mut().filter(|party| same_name(party, name)) {
        party.clone_from(&spare?.name);
    }
    rest.tables.iter_mut().for_each(|table| table.contributions.retain(|own| !same_name(&own.member, name)));
    let gone =
        Vec::from_iter(rest.tables.extract_if(.., |table| table.contributions.is_empty()).map(|table| table.name));
    for column in rest.tables.iter_mut().flat_map(|table| &mut table.columns) {
        column.references.take_if(|reference| {
            gone.iter().any(|table| reference.split('.').next().is_some_and(|own| same_name(own, table)))
        });
    }
    rest.queries.iter_mut().for_each(|query| query.recipients.retain(|own| !same_name(own, name)));
    rest.queries
        .retain(|query| !query.recipients.is_empty() && !gone.iter().any(|table| names_table(&query.sql, table)));
    let [before, after] = [terms, &rest].map(|own| own.network.as_ref().map(|network| network.collusion));
    let lower =
        after.filter(|_| after != before).map(|own| format!(", and lower the collusion that it withstands to {own}"));
    let summary = format!("go on without {name} and its rows{}", lower.unwrap_or_default());
    rest.validate().ok().map(|()| Amendment { terms: rest, summary })
}
