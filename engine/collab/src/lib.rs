//! A member's side of a collaboration, with no I/O: drafting terms, deriving their plans, saying what they mean, holding a
//! question to them, and sealing and opening what travels.

mod amendment;
mod answer;
mod audit;
mod card;
mod contribution;
mod derive;
mod lexemes;
mod network;
mod place;
mod plan_words;
mod question;
mod synthetic;
mod template;
mod terms_file;
mod words;

pub use amendment::{Amendment, without_withdrawn};
pub use answer::{MARGIN, Opened, open_answer};
pub use audit::{Audit, AuditEntry, AuditKind, audit};
pub use card::{Card, Letter, named_only, offered};
pub use contribution::{Deposit, Sealer};
pub use derive::{Underivable, derive};
pub use lexemes::{with_agreed_names, with_local_names};
pub use network::{
    Neighbour, Neighbourhood, Rows, VertexProgram, WhatIf, WhatIfAnswer, edge_columns, network_disclosure,
    network_template, open_figure, question_policy, stage_words, vertex_columns, vertex_of, vertex_programs, what_if,
};
pub use plan_words::{disclosure, headline, in_words, rule_note, rule_words, trust};
pub use question::{Allowed, Standing, Verdict, consider};
pub use synthetic::with_synthetic_rows;
pub use template::template;
pub use terms_file::{read_terms, write_terms};
pub use words::{Change, Section, difference, sections};

/// What a workspace calls a collaboration's table, given what it calls the collaboration.
pub fn local_name(collaboration: &str, table: &str) -> String {
    format!("{collaboration}_{table}")
}
