//! The optimizer's rules, one to a file. Most only propose steps, and the cost model takes the fastest. The two fusions
//! are how the site's operators work, and are in `hadal_oblivious_site`.

mod decomposition;
mod extremes;
pub(super) mod join_order;
mod join_push_up;
mod keyed_join;
mod late_lookup;
pub(super) mod proactive_sharing;
mod push_down;
