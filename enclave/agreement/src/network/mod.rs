//! The terms of a collaboration over a graph, in which each member but the coordinator is one vertex.

mod validate;

use std::collections::BTreeMap;

use hadal_circuit::Literal;
use hadal_crypto::{Digest, Identity, PublicIdentity, Sealed};
use hadal_graph::{Bounds, Design, Model, Program, Vertex, program_named};
use hadal_plan::{ColumnType, Padding, PrivacyCost, Sensitivity, same_name};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::terms::mapped;
use crate::{Budget, Column, Contribution, Member, Parameter, Period, Publication, Query, Rule, Table, Terms};

const VERTEX_FORMAT: &[u8] = b"hadal-vertex/1\n";

/// Amounts are as the members' tables have them: money, or people.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "NetworkTerms")]
pub struct Network {
    pub program: String,
    /// The member that draws the blocks and certifies their keys. It has no vertex.
    pub coordinator: String,
    /// The most members that may collude. A block has one more.
    pub collusion: usize,
    /// The most neighbours of a member that is in no bucket.
    pub degree: usize,
    #[serde(default)]
    pub buckets: Vec<Bucket>,
    pub iterations: u32,
    /// Every amount is rounded to a whole number of these.
    pub unit: f64,
    /// The most that one edge may be.
    pub largest: f64,
    /// A change of up to this in one edge, or in one figure of a vertex, is hidden.
    pub protects: f64,
    /// The least share of what a member owes, or is worth, that lies outside the network.
    #[serde(default)]
    pub leverage: f64,
    /// The most that failing may cost a member, for a program that needs that bound.
    #[serde(default)]
    pub penalty: f64,
    /// Each member's. It pays for the answers and for the transfers.
    pub budget: Budget,
    /// How often a member may publish a new version.
    #[serde(default)]
    pub updates: Period,
    pub sources: Vec<Source>,
    #[serde(default)]
    pub questions: Vec<Question>,
}

/// Members with another bound on their neighbours, which all then know of them.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "DegreeBucket")]
pub struct Bucket {
    pub degree: usize,
    pub members: Vec<String>,
}

/// The tables of a member's own workspace: one with a single row for its vertex, and one with its edges in both directions.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "VertexSource")]
pub struct Source {
    pub member: String,
    pub vertex: String,
    pub edges: String,
    /// What it calls any of the program's columns that it calls otherwise.
    #[serde(default)]
    pub columns: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "NetworkQuestion")]
pub struct Question {
    pub name: String,
    pub recipients: Vec<String>,
    pub epsilon: f64,
    /// The range from which the asker chooses the program's percentage.
    pub percent: (u64, u64),
    /// The members that it applies to. With none, all.
    #[serde(default)]
    pub shocked: Vec<String>,
}

/// What a member's own worker found at the latest run. It goes to that member alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Disputes {
    /// The members that state an edge otherwise than this one.
    pub with: Vec<PublicIdentity>,
    /// The publications that were compared: this member's, and then each of theirs.
    pub publications: Vec<Digest>,
}

impl Source {
    pub fn source_of<'a>(&'a self, column: &'a str) -> &'a str {
        mapped(&self.columns, column)
    }
}

impl Question {
    pub fn cost(&self) -> PrivacyCost {
        PrivacyCost::of(self.epsilon, Padding::USUAL_DELTA)
    }

    /// The one value of an ask, if this allows it.
    pub fn percent_in(&self, values: &[Literal]) -> Option<u64> {
        let [Literal::Number(number)] = values else { return None };
        u64::try_from(*number).ok().filter(|own| (self.percent.0..=self.percent.1).contains(own))
    }
}

/// All of these are for terms that have been validated.
impl Network {
    /// What a member's vertex and edges are called together, as its contribution.
    pub const TABLE: &str = "network";

    pub fn program(&self) -> &'static dyn Program {
        program_named(&self.program).expect("the terms have been validated")
    }

    pub fn source(&self, member: &str) -> Option<&Source> {
        self.sources.iter().find(|own| same_name(&own.member, member))
    }

    /// The members' numbers in a run's order: each vertex's, and then the coordinator's.
    pub fn seats(&self, terms: &Terms) -> Vec<usize> {
        let mut seats = Vec::from_iter(0..terms.members.len());
        seats.sort_by_key(|member| same_name(&terms.members[*member].name, &self.coordinator));
        seats
    }

    /// Those that have a vertex, in the vertices' order.
    pub fn owners<'a>(&self, terms: &'a Terms) -> Vec<&'a Member> {
        terms.members.iter().filter(|member| !same_name(&member.name, &self.coordinator)).collect()
    }

    pub fn degree_of(&self, member: &str) -> usize {
        let bucket = self.buckets.iter().find(|bucket| bucket.members.iter().any(|own| same_name(own, member)));
        bucket.map_or(self.degree, |bucket| bucket.degree)
    }

    pub fn units(&self, amount: f64) -> u64 {
        (amount / self.unit).round() as u64
    }

    /// With no percentage applied.
    pub fn model(&self, terms: &Terms) -> Model {
        let degrees = Vec::from_iter(self.owners(terms).iter().map(|own| self.degree_of(&own.name)));
        let bounds =
            Bounds { largest: self.units(self.largest), outside: self.leverage, penalty: self.units(self.penalty) };
        Model {
            program: self.program(),
            percents: vec![0; degrees.len()],
            degrees,
            iterations: self.iterations,
            bounds,
        }
    }

    pub fn design(&self, terms: &Terms, question: &Question, percent: u64) -> Design {
        let is_shocked = |member: &Member| {
            question.shocked.is_empty() || question.shocked.iter().any(|own| same_name(own, &member.name))
        };
        let percents = self.owners(terms).into_iter().map(|own| percent * u64::from(is_shocked(own))).collect();
        Design {
            model: Model { percents, ..self.model(terms) },
            block: self.collusion + 1,
            protects: (self.protects / self.unit).ceil() as u64,
            cost: question.cost(),
            fan_in: Design::USUAL_FAN_IN,
        }
    }

    /// All that any vertex is read by, held to and sealed for. If any of it changes, all are pinned anew, as one version.
    pub(crate) fn shape(&self, terms: &Terms) -> impl Serialize + use<> {
        let owner = |own: &Member| {
            let worker = own.url().ok().map(|url| url.fingerprint);
            (own.name.clone(), own.identity, worker, self.degree_of(&own.name), self.source(&own.name).cloned())
        };
        let bounds = (self.unit, self.largest, self.leverage, self.penalty);
        (self.program.clone(), bounds, Vec::from_iter(self.owners(terms).into_iter().map(owner)))
    }

    /// Of all that decides a question's answer, but for the members' vertices and its percentage.
    pub(crate) fn digest(&self, question: &Question) -> Digest {
        let all = (&self.program, self.iterations, self.protects, question.epsilon, &question.shocked);
        Digest::of(&serde_json::to_vec(&all).expect("terms are plain data"))
    }

    /// So that publications, budgets and the audit log treat vertices as they do any contribution.
    pub(crate) fn table(&self, terms: &Terms) -> Table {
        let about = self.program().about();
        let column = |name: &str, column_type| Column {
            name: name.to_owned(),
            column_type,
            sensitivity: Sensitivity::High,
            required: true,
            width: None,
            range: None,
            values: None,
            references: None,
            repeats: None,
            distinct: None,
        };
        let edge = about.edge.iter().zip([ColumnType::Text, ColumnType::Text, ColumnType::Float]);
        let columns = about.figures.iter().map(|own| (own, ColumnType::Float)).chain(edge);
        let contribution = |member: &Member| Contribution {
            member: member.name.clone(),
            rows: 1,
            table: None,
            columns: BTreeMap::new(),
            updates: self.updates,
            budget: Some(self.budget),
        };
        Table {
            name: Self::TABLE.to_owned(),
            person: None,
            key: Vec::new(),
            key_across_members: false,
            columns: columns.map(|((name, _), column_type)| column(name, column_type)).collect(),
            contributions: self.owners(terms).into_iter().map(contribution).collect(),
        }
    }

    /// A question is asked as a query of a table of its own name, so that it can be saved and put in a report.
    pub(crate) fn query(&self, question: &Question) -> Query {
        let (about, (least, most)) = (self.program().about(), question.percent);
        let (answer, parameter) = (about.answer.0, about.parameter.0);
        let (epsilon, delta, range) =
            (question.epsilon, Padding::USUAL_DELTA, Some((least.to_string(), most.to_string())));
        Query {
            name: question.name.clone(),
            sql: format!("SELECT {answer} FROM \"{}\" WHERE {parameter} = ${parameter}", question.name),
            recipients: question.recipients.clone(),
            rule: Rule::Private { epsilon, delta, groups: 1, rows: 1, clamps: BTreeMap::new() },
            parameters: vec![Parameter {
                name: parameter.to_owned(),
                column_type: ColumnType::Integer,
                width: None,
                range,
                values: None,
            }],
            bounds: BTreeMap::new(),
            join_rows: None,
        }
    }
}

impl Publication {
    /// For the member's own worker. Its size follows from the bound on its neighbours.
    pub fn seal_vertex(&self, vertex: &Vertex, degree: usize, worker: PublicIdentity) -> Option<Vec<u8>> {
        let mut plain = serde_json::to_vec(vertex).expect("a vertex is plain data");
        plain.resize(plain.len().max(256 + 80 * degree), b' ');
        Some([VERTEX_FORMAT, &worker.seal(&self.context(0), &plain).ok()?.0].concat())
    }

    pub fn open_vertex(&self, file: &[u8], worker: &Identity) -> Option<Vertex> {
        serde_json::from_slice(
            &worker.open(&self.context(0), &Sealed(file.strip_prefix(VERTEX_FORMAT)?.to_vec())).ok()?,
        )
        .ok()
    }
}
