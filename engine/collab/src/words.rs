//! A whole agreement in plain words. Every term shows in some line, so two agreements differ just where their lines do.

use hadal_agreement::{Budget, Column, Contribution, Document, Method, Period, Rule, Table, Terms, is_invisible};
use hadal_plan::{ColumnPolicy, counted};
use serde::Serialize;
use ts_rs::TS;

use crate::plan_words::{errors, headline, listed, steps};
use crate::{rule_note, rule_words};

pub(crate) const WITHDRAWAL: &str =
    "Any member may withdraw at any time. That stops all runs, and does not take back answers that were given.";

#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "AgreementSection")]
pub struct Section {
    pub kind: SectionKind,
    pub title: String,
    pub lines: Vec<String>,
    /// A query's own.
    pub sql: Option<String>,
    /// For a reader who wants all of it: a plan's steps, a table's columns, or the members' identities.
    pub details: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum SectionKind {
    Protection,
    Member,
    Table,
    Query,
}

/// What an amendment does to one section.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "AgreementChange")]
pub struct Change {
    pub title: String,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

/// Others wrote it, and it must not hide anything or pass for other lines.
fn visible(text: &str, keeps_lines: bool) -> String {
    let text = if keeps_lines { text.replace("\r\n", "\n").replace('\t', "  ") } else { text.to_owned() };
    text.replace(|c: char| is_invisible(c) && !(keeps_lines && c == '\n'), "\u{fffd}")
}

pub(crate) fn section(
    kind: SectionKind,
    title: String,
    lines: Vec<String>,
    sql: Option<&str>,
    details: Vec<String>,
) -> Section {
    let [lines, details] = [lines, details].map(|own| own.iter().map(|line| visible(line, false)).collect());
    Section { kind, title, lines, sql: sql.map(|sql| visible(sql.trim(), true)), details }
}

fn facts(column: &ColumnPolicy) -> Vec<String> {
    let facts = [
        Some(column.column_type.to_string()),
        column.secure.width.map(|bytes| format!("up to {}", counted(bytes, "byte"))),
        column.range.as_ref().map(|(least, most)| format!("from {least} to {most}")),
        column
            .values
            .as_ref()
            .map(|values| format!("one of {}", Vec::from_iter(values.iter().map(|own| format!("{own:?}"))).join(", "))),
        column.references.as_ref().map(|key| format!("refers to {key}")),
        column.secure.repeats.map(|most| format!("each value in at most {} of a member", counted(most, "row"))),
        column.secure.distinct.map(|most| format!("at most {most} different values")),
    ];
    facts.into_iter().flatten().collect()
}

pub(crate) fn identities(terms: &Terms) -> impl Iterator<Item = String> {
    terms
        .members
        .iter()
        .map(|own| format!("{} is the workspace {}, with the worker {}", own.name, own.identity, own.worker))
}

pub(crate) fn budget_words(budget: Budget) -> String {
    match budget.renewed {
        Period::Never => format!("{}, never renewed", budget.total()),
        period => format!("{}, renewed {}, so that what is disclosed keeps adding up", budget.total(), period.words()),
    }
}

fn protection(terms: &Terms) -> Section {
    let (enclaves, mut lines) = (&terms.enclaves, vec![headline(terms)]);
    if terms.on == Method::Enclaves {
        lines.extend(enclaves.allow_simulated.then(|| "A simulated enclave also keeps its key on its disk, so whoever has that disk can read its member's rows.".to_owned()));
        lines.extend(enclaves.measurements.iter().map(|own| format!("A worker may be the enclave {own}.")));
        lines
            .extend(enclaves.accept_tcb.iter().map(|own| format!("A platform whose TCB status is {own} is accepted.")));
        lines.extend(
            (enclaves.min_svn > 0)
                .then(|| format!("An enclave's security version must be {} or more.", enclaves.min_svn)),
        );
    } else {
        lines.push(
            "The workers' administrators can read this agreement, and the values that each run is given.".to_owned(),
        );
    }
    lines.push("Only the queries below can run, each by its own plan. A run needs every member's worker, and goes into every member's audit log.".to_owned());
    lines.push(WITHDRAWAL.to_owned());
    lines.push(format!("A query that an amendment adds is first tried with the rule \"{}\".", rule_words(&terms.rule)));
    let rule = serde_json::to_string(&terms.rule).unwrap_or_default();
    let details = identities(terms).chain([format!("It is called {}, and its usual rule is {rule}", terms.name)]);
    section(SectionKind::Protection, "Protection".to_owned(), lines, None, details.collect())
}

fn contribution(document: &Document, table: &Table, own: &Contribution) -> Vec<String> {
    let terms = document.terms();
    let column = |column: &Column| match own.source_of(&column.name) {
        source if source == column.name => column.name.clone(),
        source => format!("{source} as {}", column.name),
    };
    let source = own.table.as_ref().map_or(String::new(), |source| format!(", from its table {source}"));
    let (name, columns) = (&table.name, Vec::from_iter(table.columns.iter().map(column)).join(", "));
    let mut lines = vec![format!("It contributes up to {} to {name}{source}: {columns}.", counted(own.rows, "row"))];
    lines.extend(
        terms
            .is_public(table)
            .then(|| format!("Its rows of {name} are public: the other members' hosts may learn them.")),
    );
    lines.push(match own.updates {
        Period::Never => format!("Its rows of {name} are fixed when it signs."),
        period => format!("It may publish new rows of {name} {}.", period.words()),
    });
    let version = Some(document.pinned_at(table, own)).filter(|version| *version > 1);
    lines
        .extend(version.map(|version| {
            format!("Its rows of {name} are pinned anew, as they are when it signs version {version}.")
        }));
    lines.extend(own.budget.map(|budget| format!("Its budget for {name} is {}.", budget_words(budget))));
    lines
}

fn member(document: &Document, number: usize) -> Section {
    let (terms, plans) = (document.terms(), &document.agreement.plans);
    let (own, mut lines) = (Vec::from_iter(terms.contributed_by(number)), Vec::new());
    lines.extend(own.iter().flat_map(|(table, own)| contribution(document, table, own)));
    for (query, plan) in terms.queries.iter().zip(plans) {
        let read = Vec::from_iter(
            own.iter()
                .map(|(table, _)| &table.name[..])
                .filter(|name| plan.program.tables.iter().any(|own| own.name == *name)),
        );
        let (recipients, columns) = (
            listed(terms, &terms.numbers(&query.recipients)),
            Vec::from_iter(plan.columns.iter().map(|own| &own.name[..])),
        );
        let (name, rule) = (&query.name, rule_words(&query.rule));
        lines.extend((!read.is_empty()).then(|| {
            format!(
                "By {name}, its {} go into an answer for {recipients}: {} ({rule}).",
                read.join(" and "),
                columns.join(", ")
            )
        }));
    }
    lines.push(String::from(match (own.is_empty(), terms.on, terms.members[number].oblivious_at_home) {
        (true, ..) => "It contributes no rows.",
        (_, Method::Shares | Method::Graph, _) => "Its rows leave its computer only as shares.",
        (_, Method::Enclaves, true) => "Its own worker keeps its rows' keys, and works on them obliviously.",
        (_, Method::Enclaves, false) => "Its own worker keeps its rows' keys. That worker's host may see which of those rows are equal, larger or kept by a filter.",
    }));
    section(SectionKind::Member, format!("What {} discloses", terms.members[number].name), lines, None, Vec::new())
}

fn table(terms: &Terms, table: &Table) -> Section {
    let is_marked =
        table.person.is_some() || table.columns.iter().any(|own| own.sensitivity != hadal_plan::Sensitivity::None);
    let mut lines = vec![format!("Its rows come from {}.", listed(terms, &terms.holders(table)))];
    lines.push(String::from(match (terms.is_public(table), is_marked) {
        (true, _) => "It is public.",
        (_, true) => "It is sensitive.",
        (_, false) => "It is sensitive, because it refers to a table that is.",
    }));
    lines.push(match &table.person {
        Some(person) => format!("Each row is about the person in {person}, whichever member has it."),
        None => "It has no person column, so a minimum group size counts its rows.".to_owned(),
    });
    let among = if table.key_across_members {
        "among all the members' rows"
    } else {
        "among one member's rows. Two members may have the same"
    };
    lines.extend((!table.key.is_empty()).then(|| format!("{} is unique {among}.", table.key.join(" with "))));
    let column = |own: &ColumnPolicy| {
        format!(
            "{} ({}): {}{}",
            own.name,
            own.sensitivity,
            facts(own).join(", "),
            if own.secure.required { ", never empty" } else { "" }
        )
    };
    section(
        SectionKind::Table,
        format!("Table {}", table.name),
        lines,
        None,
        terms.policy(table).columns.iter().map(column).collect(),
    )
}

/// Those that amendments add are called "query 2" and so on.
fn query_title(name: &str) -> String {
    name.strip_prefix("query ")
        .filter(|rest| rest.parse::<u32>().is_ok())
        .map_or_else(|| format!("Query \"{name}\""), |rest| format!("Query {rest}"))
}

fn query(document: &Document, number: usize) -> Section {
    let (terms, plan) = (document.terms(), &document.agreement.plans[number]);
    let query = &terms.queries[number];
    let mut lines = vec![
        format!("{} may ask it, and get its answer.", listed(terms, &terms.numbers(&query.recipients))),
        rule_note(document, number),
    ];
    lines.extend(
        query
            .parameters
            .iter()
            .map(|own| format!("The asker chooses ${}: {}.", own.name, facts(&own.policy()).join(", "))),
    );
    lines.extend(query.bounds.iter().map(|(name, most)| format!("The rows of {name} are taken to be at most {most}.")));
    lines.extend(
        query.join_rows.map(|most| format!("A many-to-many join is taken to give at most {}.", counted(most, "row"))),
    );
    match query.rule {
        Rule::Private { .. } => {
            lines.extend(errors(document, number));
            let mut contributions = plan.program.tables.iter().filter_map(|own| terms.table(&own.name)).flat_map(|table| &table.contributions);
            let is_short = contributions.any(|own| own.budget.zip(query.rule.cost()).is_some_and(|(budget, cost)| !cost.is_within(budget.total())));
            lines.extend(is_short.then(|| "It cannot run, since one run costs more than a whole budget.".to_owned()));
        }
        _ => lines.push("Its answer is exact, so a condition in it, or comparing answers, can still show something of one person. It also says if a bound, a key or some arithmetic failed.".to_owned()),
    }
    let details = match document.checked(number) {
        Ok(checked) => [steps(terms, &checked), vec![format!("The plan's digest is {}", plan.digest())]].concat(),
        Err(fault) => {
            lines.insert(0, format!("Do not sign this: its plan does not pass the checker, since {fault}."));
            Vec::new()
        }
    };
    section(SectionKind::Query, query_title(&query.name), lines, Some(&query.sql), details)
}

pub fn sections(document: &Document) -> Vec<Section> {
    let terms = document.terms();
    if let Some(network) = &terms.network {
        return crate::network::words::sections(document, network);
    }
    let (members, queries) = (
        (0..terms.members.len()).map(|own| member(document, own)),
        (0..terms.queries.len()).map(|own| query(document, own)),
    );
    [protection(terms)]
        .into_iter()
        .chain(members)
        .chain(queries)
        .chain(terms.tables.iter().map(|own| table(terms, own)))
        .collect()
}

pub fn difference(earlier: &Document, later: &Document) -> Vec<Change> {
    let (before, mut after) = (&sections(earlier), sections(later));
    let is_new = |table: &&Table| {
        earlier.terms().table(&table.name).is_none() && table.contributions.iter().any(|own| own.budget.is_some())
    };
    for table in later.terms().tables.iter().filter(is_new) {
        let afresh = "Its budgets start afresh, even if it has the rows of an earlier table.";
        after
            .iter_mut()
            .filter(|own| own.title == format!("Table {}", table.name))
            .for_each(|own| own.lines.push(afresh.to_owned()));
    }
    let after = &after;
    let lines = |all: &[Section], title: &str| {
        let own = all.iter().filter(|own| own.title == title);
        Vec::from_iter(own.flat_map(|own| own.sql.iter().chain(&own.lines).chain(&own.details)).cloned())
    };
    let gone = before.iter().filter(|own| after.iter().all(|other| other.title != own.title));
    let change = |Section { title, .. }: &Section| {
        let (old, new) = (lines(before, title), lines(after, title));
        let [removed, added] = [(&old, &new), (&new, &old)]
            .map(|(own, other)| Vec::from_iter(own.iter().filter(|line| !other.contains(line)).cloned()));
        (!removed.is_empty() || !added.is_empty()).then(|| Change { title: title.clone(), removed, added })
    };
    after.iter().chain(gone).filter_map(change).collect()
}
