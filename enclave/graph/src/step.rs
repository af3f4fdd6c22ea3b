//! One vertex's update as a circuit, and its bits as that circuit takes and gives them.

use crate::circuit::Circuit;
use crate::programs::AMOUNT_BITS;
use crate::{Builder, Link, Model, Number, Vertex, bits};

/// Enough for the total of 65,536 vertices.
pub(crate) const FIGURE_BITS: usize = AMOUNT_BITS + 16;

/// Each takes what is *kept*, which is the state and each slot's weight and use, and then each slot's message.
pub(crate) struct Step {
    /// Gives the same, with the messages to send.
    pub(crate) update: Circuit,
    /// Gives the vertex's figure.
    pub(crate) last: Circuit,
    pub(crate) kept_bits: usize,
}

impl Step {
    pub(crate) fn of(model: &Model, degree: usize) -> Self {
        let (c, program, width) = (Builder::default(), model.program, model.message_bits());
        let blank = Vertex { figures: vec![0; program.about().figures.len()], links: Vec::new() };
        let numbers = |count: usize, width: usize| Vec::from_iter((0..count).map(|_| c.input(width)));
        let state = numbers(program.state(&blank, 0).len(), AMOUNT_BITS);
        let (weights, uses, received) = (numbers(degree, width), numbers(degree, 1), numbers(degree, width));
        let outcome = program.update(&c, &state, &weights, &received, width + 1);
        let no_op = Number::constant(program.no_op());
        let sent = outcome.messages.iter().zip(&uses).map(|(own, used)| c.select(used.0[0], own, &no_op).sized(width));
        let state = outcome.state.iter().map(|number| number.sized(AMOUNT_BITS));
        let outputs = state.chain(weights).chain(uses.clone()).chain(sent).flat_map(|number| number.0).collect();
        let (update, last) = (c.finish(outputs), c.finish(outcome.figure.sized(FIGURE_BITS).0));
        Self { kept_bits: update.inputs() - degree * width, update, last }
    }

    /// The inputs of the first update. They are all its owner's own, so that one does it in the clear.
    pub(crate) fn first(model: &Model, number: usize, vertex: &Vertex, slots: &[Option<Link>]) -> Vec<bool> {
        let (program, percent, width) = (model.program, model.percents[number], model.message_bits());
        let state = program.state(vertex, percent).into_iter().flat_map(|own| bits::of_number(own, AMOUNT_BITS));
        let weights = slots.iter().map(|slot| slot.map_or(0, |link| program.weight(&link, percent)));
        state
            .chain(weights.flat_map(|weight| bits::of_number(weight, width)))
            .chain(slots.iter().map(Option::is_some))
            .chain(slots.iter().flat_map(|_| bits::of_number(program.no_op(), width)))
            .collect()
    }
}

/// For up to 64 vertices at a time.
pub(crate) fn each_in_the_clear(circuit: &Circuit, inputs: &[Vec<bool>]) -> Vec<Vec<bool>> {
    let some = |rows: &[Vec<bool>]| {
        let outputs = circuit.in_the_clear(&bits::sliced(rows));
        Vec::from_iter((0..rows.len()).map(|lane| bits::lane(&outputs, lane)))
    };
    inputs.chunks(64).flat_map(some).collect()
}
