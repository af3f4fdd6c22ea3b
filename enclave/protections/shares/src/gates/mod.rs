//! Circuits on Boolean shares. XOR is free, and all the ANDs of one depth, over all rows, are one message.

mod evaluate;
mod lowering;
mod netlist;
mod schedule;

pub(crate) use netlist::{FALSE, Netlist, Signal};
pub(crate) use schedule::Schedule;
pub use schedule::Schedules;
