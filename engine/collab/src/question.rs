//! Holding a question to the agreement before any worker is asked, so that a refusal can say what would allow it.

use hadal_agreement::{Debits, Document, Parameter, Query, Terms};
use hadal_circuit::Literal;
use hadal_oblivious_owner::declared_literal;
use hadal_plan::{PrivacyCost, same_name};
use hadal_planner::Parameters;

use crate::amendment::{allow_value, new_query};
use crate::lexemes::{Likeness, is_same_text, likeness};
use crate::{Amendment, network};

/// Where a member stands in a collaboration.
pub struct Standing<'a> {
    pub document: &'a Document,
    pub me: usize,
    pub debits: &'a Debits,
    pub now: u64,
    /// Whether a query, with these values, has an answer that would be given again.
    pub is_stored: &'a (dyn Fn(&Allowed) -> bool + Sync),
    /// One of the agreement's queries as the builder writes it, once it has been opened there.
    pub respelled: &'a (dyn Fn(&str) -> Option<String> + Sync),
}

pub struct Allowed {
    pub query: usize,
    pub values: Vec<Literal>,
}

pub enum Verdict {
    Allowed(Allowed),
    /// It is one of the queries, but for a value that no amendment would mend.
    Mistyped(String),
    /// With the rule that stands in the way, as a sentence.
    Forbidden(String, Option<Box<Amendment>>),
}

fn allowed_values(parameter: &Parameter) -> String {
    match (&parameter.values, &parameter.range) {
        (Some(values), _) if values.len() > 8 => format!("one of {} listed values", values.len()),
        (Some(values), _) => format!("one of {}", values.join(", ")),
        (_, Some((least, most))) => format!("from {least} to {most}"),
        _ => format!("at most {} bytes long", parameter.policy().secure.width.unwrap_or_default()),
    }
}

impl Standing<'_> {
    /// Raises each budget that cannot pay by just what it lacks. Returns what was lacking.
    pub(crate) fn raise_budgets(&self, terms: &mut Terms, tables: &[String], cost: PrivacyCost) -> Vec<String> {
        let (agreed, mut lacking) = (terms.clone(), Vec::new());
        for table in terms.tables.iter_mut().filter(|table| table.person.is_some() && tables.contains(&table.name)) {
            let tag = self.document.tag(table);
            for own in &mut table.contributions {
                let member = agreed.member_named(&own.member).map(|member| agreed.members[member].identity);
                let budget = own.budget.get_or_insert(hadal_agreement::Budget {
                    epsilon: 0.0,
                    delta: 0.0,
                    renewed: Default::default(),
                });
                let needed = member.map_or(cost, |member| self.debits.spent(member, tag, budget, self.now) + cost);
                if !needed.is_within(budget.total()) {
                    budget.raise_to(needed);
                    lacking.push(format!("{} for {}", own.member, table.name));
                }
            }
        }
        lacking
    }

    fn judge(&self, number: usize, given: &Parameters) -> Verdict {
        if let Some(network) = &self.document.terms().network {
            return network::question::judge(self, network, number, given);
        }
        let (document, me) = (self.document, &self.document.terms().members[self.me].name);
        let (Query { name, recipients, parameters, rule, .. }, plan) =
            (&document.terms().queries[number], &document.agreement.plans[number]);
        let (mut terms, mut reasons, mut changes, mut values) =
            (document.terms().clone(), Vec::new(), Vec::new(), Vec::new());
        if !recipients.iter().any(|own| same_name(own, me)) {
            reasons.push(format!("only {} may receive the answer of {name}", recipients.join(", ")));
            changes.push(format!("let {me} receive {name}"));
            terms.queries[number].recipients.push(me.clone());
        }
        for ((at, parameter), slot) in parameters.iter().enumerate().zip(&plan.slots) {
            let Parameter { name, column_type, .. } = parameter;
            let text = given.get(name).map_or("", String::as_str);
            let is_empty_text = text.is_empty() && *column_type == hadal_plan::ColumnType::Text;
            let Some(value) =
                is_empty_text.then(|| Literal::Text(Vec::new())).or_else(|| declared_literal(text, *column_type))
            else {
                return Verdict::Mistyped(format!(
                    "the parameter ${name} must be of the type {column_type}, and \"{text}\" is not"
                ));
            };
            if slot.words(&value).is_none() {
                reasons.push(format!("${name} must be {}", allowed_values(parameter)));
                changes.push(format!("let ${name} be {text}"));
                allow_value(&mut terms.queries[number].parameters[at], text);
            }
            values.push(value);
        }
        let allowed = Allowed { query: number, values };
        if let Some(cost) = rule.cost().filter(|_| !reasons.is_empty() || !(self.is_stored)(&allowed)) {
            let lacking = self.raise_budgets(
                &mut terms,
                &Vec::from_iter(plan.program.tables.iter().map(|own| own.name.clone())),
                cost,
            );
            if !lacking.is_empty() {
                reasons.push(format!(
                    "it costs {cost}, and less than that is left in the budget of {}",
                    lacking.join(", and of ")
                ));
                changes.push("raise those budgets by what one run lacks".to_owned());
            }
        }
        match reasons.is_empty() {
            true => Verdict::Allowed(allowed),
            false => Verdict::Forbidden(
                reasons.join(", and "),
                Some(Box::new(Amendment { terms, summary: changes.join(", and ") })),
            ),
        }
    }
}

/// `sql` has the agreement's names for its tables.
pub async fn consider(standing: &Standing<'_>, sql: &str, given: &Parameters) -> Verdict {
    let (terms, mut first, mut near) = (standing.document.terms(), None, None);
    // One that is asked for in its very words is not answered by another, which may have another rule.
    let is_named = terms.queries.iter().any(|own| is_same_text(&own.sql, sql));
    let queries = || terms.queries.iter().enumerate().filter(|(_, own)| !is_named || is_same_text(&own.sql, sql));
    let respelled = queries().filter_map(|(number, query)| Some((number, query, (standing.respelled)(&query.sql)?)));
    for (number, query, agreed) in queries().map(|(number, query)| (number, query, query.sql.clone())).chain(respelled)
    {
        match likeness(&agreed, sql, given) {
            Likeness::Same(values) => match standing.judge(number, &values) {
                allowed @ Verdict::Allowed(_) => return allowed,
                other => first = first.or(Some(other)),
            },
            Likeness::Near => near = near.or(Some(query)),
            Likeness::Other => {}
        }
    }
    match (first, &terms.network) {
        (Some(verdict), _) => verdict,
        (None, Some(network)) => network::question::unknown(network, sql),
        (None, None) => new_query(standing, sql, given, near).await,
    }
}
