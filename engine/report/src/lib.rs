//! Saved queries and reports: their definitions, what their cards display, receipts, and the files that they leave in.

mod chart;
mod choose;
mod definition;
mod document;
mod figure;
mod file;
mod mask;
mod parameters;
mod receipt;
mod seal;
mod sum;

pub use chart::{Chart, ChartKind, ColumnStyle, NumberFormat};
pub use choose::choose;
pub use definition::{Card, CardContent, CardPlace, ParameterKind, Report, ReportParameter, SavedQuery, SmallGroups};
pub use document::{CardResult, Document, Figure, FigureColumn, FigurePart, Shown, ShownCard, ShownParameter};
pub use figure::{Answer, AnswerColumn, Cells, shape};
pub use file::{Definition, read_definition, write_definition};
pub use mask::{Masked, mask, mask_name};
pub use parameters::{Bound, bind, today_in};
pub use receipt::{JointRun, Receipt, ReceiptError, SignedReceipt, SiteEvidence, TableVersion};
pub use seal::{Verified, sealed_html, sealed_zip, verify};
