//! The protection `shares`, among three workers that the benchmark starts.

mod parties;
pub(crate) mod secrecy;
pub(crate) mod tpch;
