//! DStress: a vertex program over a network in which each member knows only its own vertex and edges.
//!
//! A block of members holds each vertex's state in shares and updates it with GMW, messages go between blocks under
//! re-randomized keys, and only a noisy total is opened. Members are numbered by their vertices, and the coordinator comes
//! last. Nothing here does any I/O but through [`Links`].

mod aggregation;
mod bits;
mod blocks;
mod circuit;
mod clear;
mod cost;
mod design;
mod gmw;
mod group;
mod links;
mod logarithms;
mod member;
mod ot;
mod programs;
mod reconcile;
mod rehearsal;
mod sample;
mod setup;
mod step;
#[cfg(test)]
mod tests;
mod transfer;
mod vertex;

pub use circuit::{Bit, Builder, Fraction, Number};
pub use clear::in_the_clear;
pub use cost::{Cost, Load, Rates};
pub use design::{Design, Model, Noises};
pub use links::{Halt, Links};
pub use member::{Stage, figure_of, take_part};
pub use programs::{AMOUNT_BITS, About, Outcome, PROGRAMS, Program, Spread, program_named};
pub use reconcile::{disputes, is_agreed};
pub use rehearsal::{Rehearsed, rehearse, time_transfer};
pub use sample::core_periphery;
pub use setup::{Run, coordinate};
pub use vertex::{Bounds, Link, Unfit, Vertex};
