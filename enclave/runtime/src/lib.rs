//! DataFusion as Hadal runs it, in a worker and in the local finish alike.

mod arithmetic;
mod body;
mod conversion;
mod describe;
mod extremes;
mod faithful;
mod memory;
mod prepared;
mod rules;
mod session;
mod spill;
mod table;
mod trouble;

pub use arithmetic::Arithmetic;
pub use body::{decode_body, encode_body};
pub use conversion::{Conversion, WIDE_INTEGER};
pub use describe::{Described, StageResult, describe, raw_outputs};
pub use faithful::faithful_body;
pub use prepared::{BYTES_READ, Panicked, Portion, Prepared, unwinding};
pub use session::{BATCH_ROWS, environment, physical, session, session_config, start, threads};
pub use table::StoredTable;
pub use trouble::{Trouble, outage, root_message};
