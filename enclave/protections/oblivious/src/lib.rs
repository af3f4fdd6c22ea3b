//! The protection `oblivious` at a site. The operators are written once, over [`hadal_machine::Machine`], and so cannot
//! look at a value: all that they decide follows from the program and from public sizes.

mod answer;
mod bounds;
mod describe;
mod leakage;
mod operators;
mod program;
mod release;
mod run;
mod segment;
mod wanted;

pub use answer::AnswerBlock;
pub use bounds::{Bounds, Method};
pub use describe::{Described, describe};
pub use leakage::{ObliviousLeakage, spends, undeclared_widths};
pub use program::{Action, Bound, Call, Extent, Join, JoinKind, Measure, Private, Program, Size, SortKey, Step, Table};
pub use release::{Keys, Release, Term};
pub use run::{Answer, Failed, Form, Part, Planes, Tables, answer_form, compute, compute_part, estimate, run};
pub use segment::{Layout, Plane, is_public, stored_order};
