//! The relational operators. A row that is filtered out stays where it is, with its validity bit cleared.

mod cargo;
mod frame;
mod fusion;
mod group;
mod join;
mod lookup;
mod measures;
mod mixed;
mod order;
mod pairs;
mod release;
mod rows;
mod scan;
mod sort;
mod union;
mod window;

pub(crate) use frame::Context;
pub(crate) use group::group;
pub(crate) use join::join;
pub(crate) use release::{cap, release};
pub(crate) use rows::Rows;
pub(crate) use scan::scan;
pub(crate) use sort::sort;
pub(crate) use union::union;
pub(crate) use window::window;
