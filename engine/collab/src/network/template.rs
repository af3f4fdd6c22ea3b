//! The programs, and terms to start from.

use std::collections::BTreeMap;

use hadal_agreement::{Budget, Enclaves, Method, Network, Period, Question, Rule, Source, Table, Terms};
use hadal_graph::{About, PROGRAMS, program_named};
use hadal_plan::ColumnType;
use serde::Serialize;
use ts_rs::TS;

use crate::Card;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct VertexProgram {
    pub name: &'static str,
    pub title: &'static str,
    pub summary: &'static str,
    /// Each of these is a name and what it means. A vertex's columns are numbers, and an edge's two members' names and a number.
    pub figures: Vec<(&'static str, &'static str)>,
    pub edge: Vec<(&'static str, &'static str)>,
    pub parameter: (&'static str, &'static str),
    pub answer: (&'static str, &'static str),
    /// What the leverage bound is a share of. Null if there is none, and then its amounts are not money and it shocks nobody.
    pub leverage: Option<&'static str>,
    pub bounds_penalties: bool,
    pub usual: UsualAmounts,
}

/// What new terms start from. Those of money are the dissertation's.
#[derive(Clone, Copy, Debug, Serialize, TS)]
pub struct UsualAmounts {
    pub unit: f64,
    pub largest: f64,
    pub protects: f64,
    pub leverage: f64,
    /// For each question.
    pub epsilon: f64,
    /// For a year.
    pub budget: f64,
}

impl UsualAmounts {
    fn of(is_money: bool) -> Self {
        match is_money {
            true => Self { unit: 1e6, largest: 1e11, protects: 1e9, leverage: 0.1, epsilon: 0.23, budget: 0.69 },
            false => Self { unit: 0.01, largest: 1000.0, protects: 1.0, leverage: 0.0, epsilon: 1.0, budget: 5.0 },
        }
    }
}

pub fn vertex_programs() -> Vec<VertexProgram> {
    let described = |&About { name, title, summary, figures, edge, parameter, answer, leverage, bounds_penalties }| {
        let (figures, edge, usual) = (figures.to_vec(), edge.to_vec(), UsualAmounts::of(Option::is_some(&leverage)));
        VertexProgram { name, title, summary, figures, edge, parameter, answer, leverage, bounds_penalties, usual }
    };
    PROGRAMS.iter().map(|program| described(program.about())).collect()
}

/// No column is mapped by a guess, since debtors could so be taken for creditors.
fn source(card: &Card, about: &About) -> Source {
    let matching =
        |table: &Table, columns: &[(&str, &str)]| columns.iter().filter(|own| table.position(own.0).is_some()).count();
    let texts = |table: &Table| table.columns.iter().filter(|own| own.column_type == ColumnType::Text).count();
    let edges = card.tables.iter().max_by_key(|own| (matching(own, &about.edge), texts(own)));
    let others = card.tables.iter().filter(|own| edges.is_none_or(|edges| edges.name != own.name));
    let vertex = others.max_by_key(|own| matching(own, about.figures));
    let name = |table: Option<&Table>, usual: &str| {
        table
            .map_or(usual, |own| own.contributions.iter().find_map(|own| own.table.as_ref()).unwrap_or(&own.name))
            .to_owned()
    };
    Source {
        member: card.member.name.clone(),
        vertex: name(vertex, "vertex"),
        edges: name(edges, "edges"),
        columns: BTreeMap::new(),
    }
}

/// The first member that offers no table coordinates, and gets the answer.
pub fn network_template(name: String, cards: Vec<Card>, program: &str) -> Result<Terms, String> {
    let about = program_named(program)?.about();
    let coordinator = cards.iter().find(|card| card.tables.is_empty()).ok_or(
        "a network needs a coordinator, which has no vertex. Add the card of a member that offers no table, such as a regulator",
    )?;
    let (coordinator, others) = (coordinator.member.name.clone(), cards.len().saturating_sub(2).max(1));
    let UsualAmounts { unit, largest, protects, leverage, epsilon, budget } =
        UsualAmounts::of(about.leverage.is_some());
    let question = Question {
        name: about.answer.0.to_owned(),
        recipients: vec![coordinator.clone()],
        epsilon,
        percent: (0, 100),
        shocked: Vec::new(),
    };
    let network = Network {
        program: about.name.to_owned(),
        collusion: others.min(2),
        degree: others.min(10),
        buckets: Vec::new(),
        iterations: others.ilog2() + 1,
        penalty: if about.bounds_penalties { protects } else { 0.0 },
        budget: Budget { epsilon: budget, delta: 1e-6, renewed: Period::Yearly },
        updates: Period::Anytime,
        sources: cards.iter().filter(|card| card.member.name != coordinator).map(|card| source(card, about)).collect(),
        questions: vec![question],
        coordinator,
        unit,
        largest,
        protects,
        leverage,
    };
    Ok(Terms {
        name,
        on: Method::Graph,
        parties: Vec::new(),
        enclaves: Enclaves::default(),
        rule: Rule::default(),
        members: cards
            .into_iter()
            .map(|card| hadal_agreement::Member { oblivious_at_home: false, ..card.member })
            .collect(),
        tables: Vec::new(),
        queries: Vec::new(),
        network: Some(network),
    })
}
