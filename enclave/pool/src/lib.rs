//! One query over the workers of a pool.
//!
//! The workspace attests each member, and sends each the same plan, keys and roster. Each checks the plan and divides it
//! for itself, so no member runs what another tells it to: they only ask each other for rows.

mod divide;
mod door;
mod duct;
mod gate;
mod links;
mod run;
mod seat;
mod tasks;

pub use door::Door;
pub use duct::{Ask, Duct};
pub use links::Links;
pub use run::run;
pub use seat::{Cues, Seat};
