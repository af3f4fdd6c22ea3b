//! Eisenberg and Noe's clearing of debts (the dissertation's §3.4.2). A message is what a debtor fails to pay a creditor.

use super::{AMOUNT_BITS, About, Outcome, Program, Spread, percent_of, pro_rata};
use crate::{Bounds, Builder, Number, Unfit, Vertex};

pub(super) struct EisenbergNoe;

impl Program for EisenbergNoe {
    fn about(&self) -> &'static About {
        &About {
            name: "eisenberg-noe",
            title: "Eisenberg-Noe",
            summary: "Banks owe each other. One that cannot pay in full pays all its creditors the same share, and their losses may make them fall short in turn.",
            figures: &[("assets", "what it owns outside the network"), ("debts", "what it owes outside the network")],
            edge: [("debtor", "the member that owes"), ("creditor", "the member that is owed"), ("amount", "the debt")],
            parameter: ("shock", "the percentage of its outside assets that a shocked bank loses"),
            answer: ("shortfall", "the total of what the banks cannot pay"),
            leverage: Some("debts"),
            bounds_penalties: false,
        }
    }

    fn check(&self, vertex: &Vertex, bounds: &Bounds) -> Result<(), Unfit> {
        bounds.check_leverage(vertex.outgoing(), vertex.figures[1] + vertex.outgoing())
    }

    fn state(&self, vertex: &Vertex, shock: u64) -> Vec<u64> {
        let (assets, debts) = (vertex.figures[0], vertex.figures[1]);
        vec![debts + vertex.outgoing(), assets - percent_of(assets, shock) + vertex.incoming()]
    }

    fn update(&self, c: &Builder, state: &[Number], debts: &[Number], unpaid: &[Number], places: usize) -> Outcome {
        let (owed, resources) = (&state[0], &state[1]);
        // What is unpaid is part of the resources, so this is at most what is owed.
        let shortfall = c.excess(&c.sum(unpaid.iter().chain([owed])), resources).sized(AMOUNT_BITS);
        Outcome { state: state.to_vec(), messages: pro_rata(c, debts, &shortfall, owed, places), figure: shortfall }
    }

    /// A larger debt adds at most the change to its debtor's shortfall, and to its messages in each iteration. A vertex
    /// passes on at most the share that it owes inside. The creditor's larger claim pulls the other way, and by less.
    fn sensitivity(&self, spread: &Spread) -> f64 {
        spread.change + (spread.change + spread.rounding) * spread.echo(1.0 - spread.bounds.outside)
    }
}
