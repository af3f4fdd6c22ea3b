//! An outbreak among places, such as care homes, whose people visit each other. A message is a number of new cases.

use super::{About, Outcome, Program, Spread, percent_of, pro_rata};
use crate::{Bounds, Builder, Link, Number, Unfit, Vertex};

pub(super) struct Outbreak;

impl Program for Outbreak {
    fn about(&self) -> &'static About {
        &About {
            name: "outbreak",
            title: "Outbreak",
            summary: "In each step some people of one place visit another, and those who are infected may each infect somebody there. Nobody recovers, and spread within a place is left out.",
            figures: &[("people", "how many it has"), ("infected", "how many of them are infected at first")],
            edge: [
                ("origin", "the member whose people visit"),
                ("destination", "the member that they visit"),
                ("visitors", "how many go in each step"),
            ],
            parameter: ("transmission", "the percentage of infected visitors who infect somebody"),
            answer: ("infected", "the expected number of people who have been infected"),
            leverage: None,
            bounds_penalties: false,
        }
    }

    fn check(&self, vertex: &Vertex, _: &Bounds) -> Result<(), Unfit> {
        match vertex.figures[0] {
            people if vertex.figures[1] > people => Err(Unfit::Other("it has more infected than people")),
            people if vertex.outgoing() > people => Err(Unfit::Other("it sends more visitors than it has people")),
            _ => Ok(()),
        }
    }

    fn state(&self, vertex: &Vertex, _: u64) -> Vec<u64> {
        vertex.figures.clone()
    }

    fn weight(&self, link: &Link, transmission: u64) -> u64 {
        percent_of(link.outgoing, transmission)
    }

    fn update(&self, c: &Builder, state: &[Number], risks: &[Number], cases: &[Number], places: usize) -> Outcome {
        let people = &state[0];
        let infected = c.least(&c.sum(cases.iter().chain([&state[1]])), people);
        let messages = pro_rata(c, risks, &infected, people, places);
        Outcome { state: vec![people.clone(), infected.clone()], messages, figure: infected }
    }

    /// Each person visits at most once in a step, so a difference grows by at most the transmission. A change in a place's
    /// people moves both its messages and its ceiling.
    fn sensitivity(&self, spread: &Spread) -> f64 {
        (2.0 * spread.change + spread.rounding) * spread.echo(1.0 + spread.percent as f64 / 100.0)
    }
}
