//! The commands that only a network has.

use clap::Args;
use hadal_api::{Engine, Failure};
use hadal_collab::{Neighbour, Neighbourhood, WhatIf};
use hadal_plan::counted;

use crate::arguments::{OutputFormat, parameter};
use crate::output::{print, print_columns, print_json, warn};

#[derive(Args)]
pub struct WhatIfArguments {
    /// As `hadal collab programs` lists them
    program: String,
    /// Your table with a row for each vertex: its name, and the program's figures
    #[arg(long, value_name = "TABLE")]
    vertices: String,
    /// Your table with a row for each edge
    #[arg(long, value_name = "TABLE")]
    edges: String,
    /// What those tables call one of the program's columns
    #[arg(long = "column", value_name = "NAME=YOURS", value_parser = parameter)]
    columns: Vec<(String, String)>,
    /// The shock, or the transmission
    #[arg(long)]
    percent: u64,
    /// A vertex that the shock falls on [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    shocked: Vec<String>,
    #[arg(long, default_value_t = 10)]
    iterations: u32,
    #[arg(long, default_value = "text")]
    format: OutputFormat,
}

pub(super) async fn programs(engine: &Engine, format: OutputFormat) -> Result<(), Failure> {
    let all = engine.vertex_programs().await?;
    if format == OutputFormat::Json {
        return print_json(&all);
    }
    all.iter().try_for_each(|own| {
        print(format!("{}\n  {}", own.name, own.summary))?;
        let parts = [
            ("vertex", &own.figures[..]),
            ("edge", &own.edge),
            ("parameter", &[own.parameter]),
            ("answer", &[own.answer]),
        ];
        let lines =
            parts.into_iter().flat_map(|(part, all)| all.iter().map(move |(name, meaning)| ["", part, name, meaning]));
        print_columns(lines.map(|line| line.map(str::to_owned))).and_then(|()| print(""))
    })
}

pub fn print_neighbourhood(own: &Neighbourhood) -> Result<(), Failure> {
    let count = own.neighbours.iter().filter(|own| own.outgoing + own.incoming > 0.0).count();
    print(format!("{}, with {} of at most {}", own.me, counted(count, "neighbour"), own.most))?;
    print_columns(own.figures.iter().map(|(name, value)| [String::new(), name.clone(), value.to_string()]))?;
    let line = |own: &Neighbour| {
        let mark = if own.is_disputed { "states it differently" } else { "" };
        [own.member.clone(), own.outgoing.to_string(), own.incoming.to_string(), mark.to_owned()]
    };
    let headings = (!own.neighbours.is_empty()).then(|| ["neighbour", "from you", "to you", ""].map(str::to_owned));
    print("").and_then(|()| print_columns(headings.into_iter().chain(own.neighbours.iter().map(line))))
}

pub(super) async fn neighbours(engine: &Engine, name: String, format: OutputFormat) -> Result<(), Failure> {
    let (own, info) = (engine.neighbourhood(name.clone()).await?, engine.collaboration(&name).await?);
    match &own {
        _ if format == OutputFormat::Json => print_json(&own)?,
        None => print("You coordinate this network. You have no vertex, and see no edge.")?,
        // Its tables could not be read.
        Some(Neighbourhood { figures, problem: Some(problem), .. }) if figures.is_empty() => {
            return Err(Failure::other(problem));
        }
        Some(own) => {
            print_neighbourhood(own)?;
            eprintln!("These are your tables as they are now. A run uses what you last published.");
        }
    }
    [own.and_then(|own| own.problem), info.dispute].into_iter().for_each(warn);
    Ok(())
}

pub(super) async fn what_if(engine: &Engine, arguments: WhatIfArguments) -> Result<(), Failure> {
    let WhatIfArguments { program, vertices, edges, columns, percent, shocked, iterations, format } = arguments;
    let asked =
        WhatIf { program, vertices, edges, columns: columns.into_iter().collect(), percent, shocked, iterations };
    let own = engine.what_if(asked).await?;
    if format == OutputFormat::Json {
        return print_json(&own);
    }
    print(format!(
        "{}: {}, with no noise, and with amounts rounded to the nearest {}",
        own.answer, own.total, own.unit
    ))?;
    print_columns(own.vertices.into_iter().map(|(name, part)| [String::new(), name, part.to_string()]))
}
