//! The protection `enclave` at the site: Parquet segments under modular encryption, opened only inside the worker.

mod execute;
mod footers;
mod layout;
mod leakage;
mod scan;
mod segment;

pub use execute::{ReleasedTable, prepare};
pub use footers::OpenedFooters;
pub use layout::Layout;
pub use leakage::EnclaveLeakage;
pub use segment::{SegmentError, check_chunk, open_footer};
