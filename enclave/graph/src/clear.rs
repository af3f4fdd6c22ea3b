//! A whole run in the clear, by one who has every vertex.

use std::collections::BTreeMap;

use crate::aggregation::aggregate_in_the_clear;
use crate::circuit::Circuit;
use crate::step::{Step, each_in_the_clear};
use crate::{Model, Vertex, bits};

/// The answer, with no noise, and each vertex's figure. Each must pass the model's check, and agree with its neighbours.
pub fn in_the_clear(model: &Model, vertices: &[Vertex]) -> (u64, Vec<u64>) {
    let (width, mut alike) = (model.message_bits(), BTreeMap::<usize, Vec<usize>>::new());
    model.degrees.iter().enumerate().for_each(|(number, degree)| alike.entry(*degree).or_default().push(number));
    let steps = BTreeMap::from_iter(alike.keys().map(|degree| (*degree, Step::of(model, *degree))));
    let evaluate = |mut all: Vec<Vec<bool>>, circuit: fn(&Step) -> &Circuit| {
        for (degree, numbers) in &alike {
            let inputs = Vec::from_iter(numbers.iter().map(|number| std::mem::take(&mut all[*number])));
            let outputs = each_in_the_clear(circuit(&steps[degree]), &inputs);
            numbers.iter().zip(outputs).for_each(|(number, outputs)| all[*number] = outputs);
        }
        all
    };
    let message = |number: usize, slot: usize| {
        let start = steps[&model.degrees[number]].kept_bits + slot * width;
        start..start + width
    };
    let mut all = Vec::from_iter(vertices.iter().enumerate().map(|(number, vertex)| {
        let slots = Vec::from_iter((0..model.degrees[number]).map(|slot| vertex.links.get(slot).copied()));
        Step::first(model, number, vertex, &slots)
    }));
    for _ in 0..model.iterations {
        let sent = evaluate(all, |step| &step.update);
        all = sent.clone();
        for (number, vertex) in vertices.iter().enumerate() {
            for (slot, link) in vertex.links.iter().enumerate() {
                let back = vertices[link.neighbour].links.iter().position(|own| own.neighbour == number);
                let from = message(link.neighbour, back.expect("both ends have the link"));
                all[number][message(number, slot)].copy_from_slice(&sent[link.neighbour][from]);
            }
        }
    }
    let figures = evaluate(all, |step| &step.last);
    (aggregate_in_the_clear(model.program, &figures), figures.iter().map(|figure| bits::number(figure)).collect())
}
