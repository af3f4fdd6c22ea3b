//! Vertex programs. Each is written once, as gates, and the same gates run among a block and in the clear.

mod eisenberg_noe;
mod elliott_golub_jackson;
mod outbreak;

use self::eisenberg_noe::EisenbergNoe;
use self::elliott_golub_jackson::ElliottGolubJackson;
use self::outbreak::Outbreak;
use crate::{Bounds, Builder, Link, Number, Unfit, Vertex};

/// The width of each number in a vertex's state.
pub const AMOUNT_BITS: usize = 32;

pub static PROGRAMS: [&dyn Program; 4] =
    [&EisenbergNoe, &ElliottGolubJackson::Sudden, &ElliottGolubJackson::Gradual, &Outbreak];

/// What people are told of a program. Each pair is a name and what it means.
pub struct About {
    /// As an agreement spells it.
    pub name: &'static str,
    pub title: &'static str,
    pub summary: &'static str,
    /// A vertex's columns.
    pub figures: &'static [(&'static str, &'static str)],
    /// An edge's: where messages come from, where they go, and its amount.
    pub edge: [(&'static str, &'static str); 3],
    /// The percentage that the asker chooses.
    pub parameter: (&'static str, &'static str),
    pub answer: (&'static str, &'static str),
    /// If its amounts are money: what the leverage bound is a share of. Such a program can shock some members only.
    pub leverage: Option<&'static str>,
    /// Its sensitivity counts on a bound of the penalties.
    pub bounds_penalties: bool,
}

/// What an update gives.
pub struct Outcome {
    pub state: Vec<Number>,
    /// One for each weight, and at most that weight.
    pub messages: Vec<Number>,
    /// This vertex's part of the answer, if the run ends here.
    pub figure: Number,
}

/// What a sensitivity follows from, in units.
pub struct Spread {
    /// The most by which neighbouring networks differ, in one edge or one figure.
    pub change: f64,
    /// The most that rounding takes from all the messages of one iteration.
    pub rounding: f64,
    pub iterations: u32,
    pub vertices: usize,
    pub percent: u64,
    pub bounds: Bounds,
}

pub trait Program: Sync {
    fn about(&self) -> &'static About;

    /// Holds a vertex to what the sensitivity assumes.
    fn check(&self, vertex: &Vertex, bounds: &Bounds) -> Result<(), Unfit>;

    /// The first state, as the vertex's owner works it out in the clear. It must have as many numbers whatever the vertex.
    fn state(&self, vertex: &Vertex, percent: u64) -> Vec<u64>;

    /// What the update is told of a link. At most its outgoing amount.
    fn weight(&self, link: &Link, _percent: u64) -> u64 {
        link.outgoing
    }

    /// What an unused slot sends and receives, and what all have received before the first update.
    fn no_op(&self) -> u64 {
        0
    }

    /// A ratio with `places` keeps each message within 1.5 units of its true value, as [`Spread::rounding`] assumes.
    fn update(&self, c: &Builder, state: &[Number], weights: &[Number], received: &[Number], places: usize) -> Outcome;

    /// Of some vertices' figures, or of such aggregates.
    fn aggregate(&self, c: &Builder, parts: &[Number]) -> Number {
        c.sum(parts)
    }

    /// The most by which the answers of neighbouring networks differ.
    fn sensitivity(&self, spread: &Spread) -> f64;
}

pub fn program_named(name: &str) -> Result<&'static dyn Program, String> {
    PROGRAMS.into_iter().find(|program| program.about().name == name).ok_or_else(|| {
        let all = PROGRAMS.map(|own| own.about().name).join(", ");
        format!("there is no program {name:?}. They are {all}")
    })
}

impl Spread {
    /// What a disturbance in every iteration adds up to, if each later one multiplies it by `factor`.
    pub fn echo(&self, factor: f64) -> f64 {
        (0..self.iterations).fold(0.0, |total, _| total * factor + 1.0)
    }
}

/// Sends each neighbour its weight's share of a part of a whole.
fn pro_rata(c: &Builder, weights: &[Number], part: &Number, whole: &Number, places: usize) -> Vec<Number> {
    let share = c.ratio(part, whole, places);
    weights.iter().map(|weight| c.times(weight, &share)).collect()
}

fn percent_of(amount: u64, percent: u64) -> u64 {
    amount * percent / 100
}
