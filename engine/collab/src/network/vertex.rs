//! From a member's own two tables to its vertex. What is wrong is said as the end of a sentence, to that member alone.

use std::collections::BTreeMap;

use hadal_agreement::{Network, Source, Terms};
use hadal_graph::{AMOUNT_BITS, About, Link, Unfit, Vertex};
use hadal_plan::{counted, same_name};
use serde::Serialize;
use ts_rs::TS;

use super::amount;

/// Some columns of a table, as text.
pub type Rows = Vec<Vec<Option<String>>>;

/// All that a member knows of the network.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Neighbourhood {
    pub me: String,
    /// Its vertex's, by the program's names.
    pub figures: Vec<(String, f64)>,
    pub neighbours: Vec<Neighbour>,
    /// The most that the agreement allows it.
    pub most: usize,
    /// Why its tables could not be pinned as they are now.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Neighbour {
    pub member: String,
    /// The edge whose first column names this workspace, and the edge whose second does. 0 where there is none.
    pub outgoing: f64,
    pub incoming: f64,
    /// At the last run it stated them otherwise.
    pub is_disputed: bool,
}

pub fn vertex_columns<'a>(about: &About, source: &'a Source) -> Vec<&'a str> {
    about.figures.iter().map(|(name, _)| source.source_of(name)).collect()
}

pub fn edge_columns<'a>(about: &About, source: &'a Source) -> Vec<&'a str> {
    about.edge.iter().map(|(name, _)| source.source_of(name)).collect()
}

pub(super) fn number(cell: &Option<String>, table: &str, column: &str) -> Result<f64, String> {
    let text = cell.as_deref().ok_or_else(|| format!("a row of {table} has no {column}. Give it one, or 0"))?;
    let value = text.trim().parse::<f64>().ok().filter(|own| own.is_finite() && *own >= 0.0);
    value.map(f64::abs).ok_or_else(|| {
        format!("the column {table}.{column} has {text:?}, and must be a number that is 0 or more. Correct it")
    })
}

/// For an edge to somebody who is not in the network. A debt does not go away with its row.
pub(super) fn remedy(about: &About) -> &'static str {
    match about.leverage {
        Some(_) => "Correct the name, or take the row out and count its amount in the figures, as outside the network",
        None => "Correct the name, or take the row out",
    }
}

/// The total from each vertex to each other. `known` says which names there are, and what to do about another.
pub(super) fn edges_in(
    rows: &Rows,
    (table, columns): (&str, &[&str]),
    names: &[&str],
    known: &str,
) -> Result<BTreeMap<[usize; 2], f64>, String> {
    let (mut edges, numbers) =
        (BTreeMap::new(), BTreeMap::from_iter(names.iter().map(|own| own.to_lowercase()).zip(0..)));
    for row in rows {
        let end = |at: usize| {
            let (name, column) = (row[at].as_deref().unwrap_or_default().trim(), columns[at]);
            let unknown = || format!("the column {table}.{column} has {name:?}, which is not {known}");
            numbers.get(&name.to_lowercase()).copied().ok_or_else(unknown)
        };
        let ends = [end(0)?, end(1)?];
        if ends[0] == ends[1] {
            return Err(format!("a row of {table} goes from {} to itself. Take it out", names[ends[0]]));
        }
        *edges.entry(ends).or_default() += number(&row[2], table, columns[2])?;
    }
    edges.retain(|_, total| *total > 0.0);
    Ok(edges)
}

impl Neighbourhood {
    /// `rows` are those of its vertex's columns, and of its edges'.
    pub fn read(
        terms: &Terms,
        network: &Network,
        source: &Source,
        [vertex, edges]: &[Rows; 2],
    ) -> Result<Self, String> {
        let (about, names) =
            (network.program().about(), Vec::from_iter(network.owners(terms).iter().map(|own| &own.name[..])));
        let me = names.iter().position(|own| same_name(own, &source.member)).ok_or("you have no vertex")?;
        let [row] = &vertex[..] else {
            let rows = counted(vertex.len(), "row");
            return Err(format!(
                "your table {} has {rows}, and must have just one, with your own figures",
                source.vertex
            ));
        };
        let figure = |((name, _), cell): (&(&str, &str), _)| {
            Ok((name.to_string(), number(cell, &source.vertex, source.source_of(name))?))
        };
        let figures = about.figures.iter().zip(row).map(figure).collect::<Result<_, String>>()?;
        let mut neighbours = BTreeMap::<usize, Neighbour>::new();
        let table = (&source.edges[..], &edge_columns(about, source)[..]);
        for ([from, to], total) in
            edges_in(edges, table, &names, &format!("a member with a vertex. {}", remedy(about)))?
        {
            match () {
                () if from == me => neighbours.entry(to).or_default().outgoing = total,
                () if to == me => neighbours.entry(from).or_default().incoming = total,
                () => {
                    let (table, [from, to, me]) = (&source.edges, [from, to, me].map(|own| names[own]));
                    return Err(format!(
                        "a row of {table} goes from {from} to {to}, and you are {me}. Keep only your own edges"
                    ));
                }
            }
        }
        let neighbours =
            neighbours.into_iter().map(|(at, own)| Neighbour { member: names[at].to_owned(), ..own }).collect();
        Ok(Self { me: names[me].to_owned(), figures, neighbours, most: network.degree_of(names[me]), problem: None })
    }
}

/// In the agreement's units, and within all of its bounds.
pub fn vertex_of(terms: &Terms, network: &Network, own: &Neighbourhood) -> Result<Vertex, String> {
    let (owners, model) = (network.owners(terms), network.model(terms));
    let place = |name: &str| owners.iter().position(|own| own.name == name).unwrap_or(usize::MAX);
    let link = |own: &Neighbour| Link {
        neighbour: place(&own.member),
        outgoing: network.units(own.outgoing),
        incoming: network.units(own.incoming),
    };
    let vertex = Vertex {
        figures: own.figures.iter().map(|(_, value)| network.units(*value)).collect(),
        links: own.neighbours.iter().map(link).filter(|own| own.outgoing > 0 || own.incoming > 0).collect(),
    };
    let fault = match model.check(place(&own.me), &vertex) {
        Ok(()) => return Ok(vertex),
        Err(fault) => fault,
    };
    Err(match fault {
        Unfit::Neighbours => format!(
            "you have {}, and the agreement allows you {}. Ask for an amendment of its `degree`, or of your bucket",
            counted(vertex.links.len(), "neighbour"),
            own.most
        ),
        Unfit::Edge(neighbour) => format!(
            "your edge with {} is above {}, the most that a message can carry. Ask for an amendment of its `largest`",
            owners[neighbour].name,
            amount(network.largest)
        ),
        Unfit::Range => format!(
            "one of your figures, with your edges, is above {}, the most that the arithmetic can hold. Ask for an amendment to a larger `unit`",
            amount(((1u64 << AMOUNT_BITS) - 1) as f64 * network.unit)
        ),
        Unfit::Leverage(inside) => format!(
            "{}% of your {} is inside the network, and the leverage bound allows {}%. The noise counts on that bound: check your figures, or ask for an amendment to a lower `leverage`",
            amount((inside * 1e4).ceil() / 100.0),
            model.program.about().leverage.unwrap_or_default(),
            amount(100.0 * (1.0 - network.leverage))
        ),
        Unfit::Other(words) => format!("your vertex cannot be run: {words}. Correct your tables"),
    })
}
