//! A program in the clear, on a whole network that the analyst has in two tables. It involves nobody else.

use std::collections::{BTreeMap, BTreeSet};

use hadal_agreement::Source;
use hadal_graph::{Bounds, Link, Model, Unfit, Vertex, in_the_clear, program_named};
use hadal_plan::same_name;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::vertex::{edges_in, number, remedy};
use super::{Rows, edge_columns, in_units, vertex_columns};

const NAME: &str = "name";
const MAX_VERTICES: usize = 10_000;
const MAX_NEIGHBOURS: usize = 1024;
const MAX_ITERATIONS: u32 = 64;
/// The unit is a power of ten that keeps each vertex's total below this.
const MAX_UNITS: f64 = 4e9;

#[derive(Clone, Debug, Deserialize, TS)]
pub struct WhatIf {
    pub program: String,
    /// A table with a row for each vertex: its `name`, and the program's figures.
    pub vertices: String,
    pub edges: String,
    /// What those tables call any of these columns that they call otherwise.
    pub columns: BTreeMap<String, String>,
    pub percent: u64,
    /// The vertices that it applies to. With none, all.
    pub shocked: Vec<String>,
    pub iterations: u32,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct WhatIfAnswer {
    /// What the program calls its answer.
    pub answer: &'static str,
    pub total: f64,
    /// Every amount was rounded to a whole number of these.
    pub unit: f64,
    /// Each vertex with its part, the largest first.
    pub vertices: Vec<(String, f64)>,
}

impl WhatIf {
    fn source(&self) -> Source {
        Source {
            member: String::new(),
            vertex: self.vertices.clone(),
            edges: self.edges.clone(),
            columns: self.columns.clone(),
        }
    }

    /// Those to read of each table.
    pub fn columns(&self) -> Result<[Vec<String>; 2], String> {
        let (about, source) = (program_named(&self.program)?.about(), self.source());
        let known = Vec::from_iter([NAME].into_iter().chain(about.figures.iter().chain(&about.edge).map(|own| own.0)));
        if let Some(unknown) = self.columns.keys().find(|name| known.iter().all(|own| !same_name(own, name))) {
            return Err(format!("the program has no column {unknown}. Its columns are {}", known.join(", ")));
        }
        let vertices = [vec![source.source_of(NAME)], vertex_columns(about, &source)].concat();
        Ok([vertices, edge_columns(about, &source)].map(|own| own.into_iter().map(str::to_owned).collect()))
    }

    fn check(&self, names: &[&str]) -> Result<(), String> {
        let (table, mut seen) = (&self.vertices, BTreeSet::new());
        let unknown = self.shocked.iter().find(|name| names.iter().all(|own| !same_name(own, name)));
        match (names.iter().find(|own| own.is_empty() || !seen.insert(own.to_lowercase())), unknown) {
            _ if self.percent > 100 => Err("the percentage must be from 0 to 100".to_owned()),
            _ if !(1..=MAX_ITERATIONS).contains(&self.iterations) => {
                Err(format!("the iterations must be from 1 to {MAX_ITERATIONS}"))
            }
            _ if !(1..=MAX_VERTICES).contains(&names.len()) => {
                Err(format!("the table {table} must have from 1 to {MAX_VERTICES} rows"))
            }
            _ if !self.shocked.is_empty() && program_named(&self.program)?.about().leverage.is_none() => {
                Err(format!("the program {} shocks nobody. Name no vertex", self.program))
            }
            (Some(&""), _) => Err(format!("a row of {table} has no name. Give it one")),
            (Some(name), _) => {
                Err(format!("the table {table} has {name:?} more than once. Keep one row for each vertex"))
            }
            (_, Some(name)) => Err(format!("the table {table} has no vertex {name:?} to shock")),
            (None, None) => Ok(()),
        }
    }
}

/// `rows` are those of [`WhatIf::columns`]. No bound of an agreement applies, since no noise rests on one.
pub fn what_if(asked: &WhatIf, [vertices, edges]: &[Rows; 2]) -> Result<WhatIfAnswer, String> {
    let (program, [own_columns, edge_columns]) = (program_named(&asked.program)?, asked.columns()?);
    let names = Vec::from_iter(vertices.iter().map(|row| row[0].as_deref().unwrap_or_default().trim()));
    asked.check(&names)?;
    let figures = |row: &Vec<_>| {
        row.iter().zip(&own_columns).skip(1).map(|(cell, own)| number(cell, &asked.vertices, own)).collect()
    };
    let figures = vertices.iter().map(figures).collect::<Result<Vec<Vec<f64>>, _>>()?;
    let table = (&asked.edges[..], &Vec::from_iter(edge_columns.iter().map(String::as_str))[..]);
    let edges = edges_in(edges, table, &names, &format!("in {}. {}", asked.vertices, remedy(program.about())))?;

    let mut totals = Vec::from_iter(figures.iter().map(|own| own.iter().sum::<f64>()));
    edges.iter().for_each(|(ends, amount)| ends.iter().for_each(|own| totals[*own] += amount));
    let unit = 10f64.powf((totals.into_iter().fold(0.0, f64::max) / MAX_UNITS).log10().ceil().max(-6.0));
    let (units, mut links) = (|amount: &f64| (amount / unit).round() as u64, vec![BTreeMap::new(); names.len()]);
    let mut amounts = figures.iter().flatten().chain(edges.values());
    if let Some(lost) = amounts.find(|own| **own > 0.0 && units(own) == 0) {
        let unit = super::amount(unit);
        return Err(format!(
            "the largest vertex needs a unit of {unit}, in which the amount {lost} would be nothing. Make that 0, or leave out the largest"
        ));
    }
    for ([from, to], amount) in &edges {
        links[*from].entry(*to).or_insert(Link { neighbour: *to, ..Link::default() }).outgoing = units(amount);
        links[*to].entry(*from).or_insert(Link { neighbour: *from, ..Link::default() }).incoming = units(amount);
    }
    let vertex = |(figures, links): (&Vec<f64>, BTreeMap<_, _>)| Vertex {
        figures: figures.iter().map(units).collect(),
        links: links.into_values().collect(),
    };
    let vertices = Vec::from_iter(figures.iter().zip(links).map(vertex));
    let is_shocked = |name: &str| asked.shocked.is_empty() || asked.shocked.iter().any(|own| same_name(own, name));
    let model = Model {
        program,
        degrees: vertices.iter().map(|own| own.links.len().next_power_of_two().min(MAX_NEIGHBOURS)).collect(),
        percents: names.iter().map(|name| asked.percent * u64::from(is_shocked(name))).collect(),
        iterations: asked.iterations,
        bounds: Bounds { largest: edges.values().map(units).max().unwrap_or(1), outside: 0.0, penalty: u64::MAX },
    };
    for (at, vertex) in vertices.iter().enumerate() {
        model.check(at, vertex).map_err(|fault| {
            let words = match fault {
                Unfit::Neighbours => &format!("it has more than {MAX_NEIGHBOURS} neighbours"),
                Unfit::Leverage(_) => "others hold more of it than it is worth",
                Unfit::Edge(_) | Unfit::Range => "its amounts are too large",
                Unfit::Other(words) => words,
            };
            format!("the vertex {} cannot be run: {words}. Correct its rows", names[at])
        })?;
    }
    let (total, figures) = in_the_clear(&model, &vertices);
    let mut parts =
        Vec::from_iter(names.iter().zip(figures).map(|(name, own)| (name.to_string(), in_units(own as f64, unit))));
    parts.sort_by(|one, other| other.1.total_cmp(&one.1));
    Ok(WhatIfAnswer { answer: program.about().answer.0, total: in_units(total as f64, unit), unit, vertices: parts })
}
