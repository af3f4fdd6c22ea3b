//! The protection `ciphertext` at the site: DataFusion over strands, with functions that need no key.

pub mod block;
mod execute;
mod functions;
mod leakage;
mod reader;
mod scan;
pub mod segment;

pub use execute::{HeldTable, fault, operators, prepare, supplied_name};
pub use functions::{Summary, Test, damaged, overflow, product, register, widened};
pub use leakage::{CiphertextLeakage, leaks_of, scheme_name};
pub use scan::{ROW, stored_schema, strand_name};
