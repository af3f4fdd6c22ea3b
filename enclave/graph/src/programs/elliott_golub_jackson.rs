//! Elliott, Golub and Jackson's cross-holdings (the dissertation's §3.4.3). A message is what a holding has lost.

use super::{AMOUNT_BITS, About, Outcome, Program, Spread, percent_of, pro_rata};
use crate::{Bounds, Builder, Number, Unfit, Vertex};

/// How a penalty sets in.
pub(super) enum ElliottGolubJackson {
    /// Whole, as in the model. One dollar can then tip every bank, and the noise must cover that.
    Sudden,
    /// A dollar for each dollar below the threshold.
    Gradual,
}

const SUDDEN: About = About {
    name: "elliott-golub-jackson",
    title: "Elliott-Golub-Jackson",
    summary: "Banks hold shares in each other, and so share each other's losses. One whose value falls below its threshold fails, and loses its whole penalty too.",
    figures: &[
        ("assets", "what it owns outside the network"),
        ("threshold", "the value below which it fails"),
        ("penalty", "what failing costs it"),
    ],
    edge: [
        ("issuer", "the member whose shares are held"),
        ("holder", "the member that holds them"),
        ("amount", "what the holding is worth"),
    ],
    parameter: ("shock", "the percentage of its outside assets that a shocked bank loses"),
    answer: ("shortfall", "the total by which the banks' values are below their thresholds"),
    leverage: Some("value"),
    bounds_penalties: true,
};

const GRADUAL: About = About {
    name: "elliott-golub-jackson-gradual",
    title: "Elliott-Golub-Jackson, with gradual penalties",
    summary: "Banks hold shares in each other, and so share each other's losses. One whose value falls below its threshold loses as much again, up to its penalty.",
    bounds_penalties: false,
    ..SUDDEN
};

impl Program for ElliottGolubJackson {
    fn about(&self) -> &'static About {
        if let Self::Sudden = self { &SUDDEN } else { &GRADUAL }
    }

    fn check(&self, vertex: &Vertex, bounds: &Bounds) -> Result<(), Unfit> {
        let value = vertex.figures[0] + vertex.incoming();
        if vertex.figures[1] > value {
            Err(Unfit::Other("its threshold is above its assets and holdings together, so it has failed already"))
        } else if self.about().bounds_penalties && vertex.figures[2] > bounds.penalty {
            Err(Unfit::Other("its penalty is above the most that the agreement's `penalty` allows"))
        } else {
            bounds.check_leverage(vertex.outgoing(), value)
        }
    }

    fn state(&self, vertex: &Vertex, shock: u64) -> Vec<u64> {
        let (assets, threshold, penalty) = (vertex.figures[0], vertex.figures[1], vertex.figures[2]);
        let value = assets + vertex.incoming();
        vec![value, percent_of(assets, shock), value.saturating_sub(threshold), penalty]
    }

    fn update(&self, c: &Builder, state: &[Number], held: &[Number], losses: &[Number], places: usize) -> Outcome {
        let (value, shock, cushion, penalty) = (&state[0], &state[1], &state[2], &state[3]);
        let loss = c.sum(losses.iter().chain([shock])).sized(AMOUNT_BITS);
        let penalty = match self {
            Self::Sudden => c.select(c.less(cushion, &loss), penalty, &Number::constant(0)),
            Self::Gradual => c.least(penalty, &c.excess(&loss, cushion)),
        };
        let loss = c.least(&c.sum([&loss, &penalty]), value);
        Outcome {
            state: state.to_vec(),
            messages: pro_rata(c, held, &loss, value, places),
            figure: c.excess(&loss, cushion),
        }
    }

    /// A bank's loss moves by `slope` times what it receives, and by its whole penalty if that is sudden. It passes on at
    /// most the share that is held inside. A larger holding moves its issuer's message by the change, and its holder's
    /// by `slope` times that.
    fn sensitivity(&self, spread: &Spread) -> f64 {
        let (slope, tipped) = match self {
            Self::Sudden => (1.0, spread.vertices as f64 * spread.bounds.penalty as f64),
            Self::Gradual => (2.0, 0.0),
        };
        let inside = 1.0 - spread.bounds.outside;
        let each_iteration = (1.0 + slope) * spread.change + inside * tipped + spread.rounding;
        slope * (each_iteration * spread.echo(inside * slope) + spread.change) + tipped
    }
}
