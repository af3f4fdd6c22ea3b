//! What one member knows of the network, in whole units, and the bounds that it must keep.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vertex {
    /// One for each of the program's columns.
    pub figures: Vec<u64>,
    pub links: Vec<Link>,
}

/// The edges between a vertex and one neighbour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub neighbour: usize,
    pub outgoing: u64,
    pub incoming: u64,
}

/// A program's sensitivity rests on these.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// The most that an edge may be, which sets a message's width.
    pub largest: u64,
    /// The leverage bound: the least share of what a vertex owes or is worth that lies outside the network.
    pub outside: f64,
    /// The most that failing may cost a vertex.
    pub penalty: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unfit {
    Neighbours,
    /// The edge with this neighbour is above the largest.
    Edge(usize),
    /// A figure, or its total with the edges, is beyond the arithmetic.
    Range,
    /// This share lies inside the network.
    Leverage(f64),
    /// In the program's own words.
    Other(&'static str),
}

impl Vertex {
    pub fn outgoing(&self) -> u64 {
        self.links.iter().map(|link| link.outgoing).sum()
    }

    pub fn incoming(&self) -> u64 {
        self.links.iter().map(|link| link.incoming).sum()
    }
}

impl Bounds {
    pub fn check_leverage(&self, inside: u64, whole: u64) -> Result<(), Unfit> {
        // So that 90 of 100 keeps a bound of 0.1, which no float is exactly.
        let share = inside as f64 / whole.max(1) as f64;
        if share + self.outside <= 1.0 + 4.0 * f64::EPSILON { Ok(()) } else { Err(Unfit::Leverage(share)) }
    }
}
