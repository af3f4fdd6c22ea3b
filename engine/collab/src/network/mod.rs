//! A member's side of a collaboration over a graph.

pub(crate) mod question;
mod template;
mod vertex;
mod what_if;
pub(crate) mod words;

pub use self::question::{open_figure, question_policy};
pub use self::template::{VertexProgram, network_template, vertex_programs};
pub use self::vertex::{Neighbour, Neighbourhood, Rows, edge_columns, vertex_columns, vertex_of};
pub use self::what_if::{WhatIf, WhatIfAnswer, what_if};
pub use self::words::{network_disclosure, stage_words};

/// What so many units come to, without the last digits of a binary fraction.
fn in_units(units: f64, unit: f64) -> f64 {
    if unit < 1.0 { (units * unit * 1e6).round() / 1e6 } else { units * unit }
}

/// With commas, and no more than six places.
fn amount(value: f64) -> String {
    let text = format!("{value:.6}");
    let (whole, places) = text.split_once('.').unwrap_or((&text, ""));
    let groups = Vec::from_iter(whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy));
    format!("{}.{}", groups.join(","), places.trim_end_matches('0')).trim_end_matches('.').to_owned()
}
