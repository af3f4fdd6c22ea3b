//! Secret expressions. SQL's values and functions become circuits of a few gates over 64-bit words, which have no
//! branch and no address. So only those gates must be proved oblivious, and any machine that has them has all of SQL.

mod builder;
mod calendar;
mod expr;
pub mod float;
mod gate;
mod kind;
mod limbs;
mod list;
mod number;
mod pack;
#[cfg(test)]
mod tests;
mod text;
mod value;
mod words;

pub use builder::Builder;
pub use ethnum::I256;
pub use expr::{Evaluator, Expr, Flag, Function, Id, Malformed};
pub use gate::{Circuit, Gate, ONE, Op, Wire, ZERO, ones};
pub use kind::{Kind, Literal, Shape};
pub use number::{Number, power_of_ten};
pub use pack::{Field, pack, unpack};
pub use text::Token;
pub use value::Value;
