//! `hadal advise`: the protections side by side, and which to choose.

use std::io::IsTerminal;

use clap::Args;
use clap::builder::BoolishValueParser;
use hadal_api::{
    Engine, Failure, Forecast, MoveOutline, Outcome, ProtectionChoice, ProtectionComparison, Recommendation,
    ReworkPreview, Servers,
};
use hadal_plan::{Planning, Protection};
use indicatif::DecimalBytes;

use crate::arguments::{OutputFormat, protection};
use crate::design::PlanningArguments;
use crate::jobs::follow;
use crate::output::{agrees, print, print_columns, print_json, print_table, remarks, summarize};

const TITLE_CHARS: usize = 32;

#[derive(Args)]
pub struct AdviseArguments {
    table: String,
    /// Does a server have SGX or TDX, and do you trust it? [default: whether a site does]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    enclave: Option<bool>,
    /// Must it be hidden from whoever runs the servers which rows match, or are alike? [default: yes]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    watched: Option<bool>,
    /// Are there three servers whose operators will not collude? [default: whether a site has them]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    three_servers: Option<bool>,
    #[command(flatten)]
    planning: PlanningArguments,
    /// Move the tables to this site, under the recommended protection
    #[arg(long, value_name = "SITE", conflicts_with = "format")]
    move_to: Option<String>,
    /// With --move-to, this protection instead
    #[arg(long, value_parser = protection, requires = "move_to")]
    protection: Option<Protection>,
    /// Move them without asking. Without it, and with no terminal, the move is only described
    #[arg(long, short, requires = "move_to")]
    yes: bool,
    #[arg(long, default_value = "text")]
    format: OutputFormat,
}

fn cost(seconds: f64, bytes: u64) -> String {
    let time = if seconds < 1.0 { format!("{:.0} ms", (seconds * 1e3).max(1.0)) } else { format!("{seconds:.1} s") };
    format!("{time}, {}", DecimalBytes(bytes))
}

/// Of these together. Unknown if one of them is.
fn total(forecasts: &[Option<Forecast>]) -> String {
    let add = |(seconds, bytes), own: &Option<Forecast>| {
        own.as_ref().map(|own| {
            (seconds + own.seconds, own.fetched_bytes.saturating_add(own.exchanged_bytes).saturating_add(bytes))
        })
    };
    forecasts.iter().try_fold((0.0, 0), add).map_or("unknown".to_owned(), |(seconds, bytes)| cost(seconds, bytes))
}

fn print_choice(choice: &ProtectionChoice) -> Result<(), Failure> {
    let ProtectionChoice { protection, is_present, trusts, learns, shows, sites, obstacles, .. } = choice;
    print(format!("\n{protection}{}", if *is_present { ", which it has now" } else { "" }))?;
    let shown = shows.iter().map(|own| format!("{}: {}", own.text.trim_end_matches('.'), own.columns.join(", ")));
    let parts: [(_, Vec<_>); 5] = [
        ("At site", sites.iter().take(1).map(|own| own.site.clone()).collect()),
        ("You trust", vec![trusts.clone()]),
        ("It learns", shown.chain(learns.iter().cloned()).collect()),
        ("Sites", sites.iter().map(|own| format!("{}: {}", own.site, own.headline)).collect()),
        ("But", obstacles.clone()),
    ];
    print_columns(parts.into_iter().flat_map(|(label, lines)| {
        (0..).zip(lines).map(move |(at, line)| [String::new(), if at == 0 { label } else { "" }.to_owned(), line])
    }))
}

fn print_comparison(
    ProtectionComparison { tables, queries, choices, notes, .. }: &ProtectionComparison,
) -> Result<(), Failure> {
    print_columns([["Compared together:".to_owned(), tables.join(", ")]])?;
    choices.iter().try_for_each(print_choice)?;
    let row = |title: &str, cell: &dyn Fn(&ProtectionChoice) -> String| {
        Vec::from_iter([title.chars().take(TITLE_CHARS).collect()].into_iter().chain(choices.iter().map(cell)))
    };
    let mut rows = vec![
        row("", &|own| own.protection.to_string()),
        row("Storage", &|own| own.stored_bytes.map_or("unknown".to_owned(), |bytes| DecimalBytes(bytes).to_string())),
    ];
    rows.extend(queries.iter().enumerate().map(|(at, title)| row(title, &|own| total(&own.forecasts[at..=at]))));
    rows.extend((queries.len() > 1).then(|| row("All queries", &|own| total(&own.forecasts))));
    print("")?;
    print_table(rows)?;
    print(match queries.is_empty() {
        true => "\nNo query reads it yet. Save some, or give --workload, to compare time and traffic.",
        false => "\nEach query has its time and its traffic, which counts what workers send each other.",
    })?;
    print_columns(notes.iter().map(|note| [note.clone()]))
}

fn describe_move(table: &str, ReworkPreview { changes, seen, disclosure, design, .. }: &ReworkPreview) {
    remarks(table, changes);
    remarks(&format!("{table}, already seen"), seen);
    let mut alike = Vec::<(&str, Vec<&str>)>::new();
    for own in disclosure {
        match alike.iter_mut().find(|(learns, _)| *learns == own.learns) {
            Some((_, columns)) => columns.push(&own.column),
            None => alike.push((&own.learns, vec![&own.column])),
        }
    }
    for (learns, columns) in alike {
        remarks(table, &[format!("What the site will learn of {}: {learns}", columns.join(", "))]);
    }
    design.iter().for_each(|design| remarks(table, &design.notes));
}

async fn move_tables(
    engine: &Engine,
    MoveOutline { tables, objections, notes }: MoveOutline,
    site: String,
    protection: Protection,
    planning: Planning,
    yes: bool,
) -> Result<(), Failure> {
    let previews = engine.preview_move(tables.clone(), site.clone(), protection, planning.clone()).await?;
    previews.iter().for_each(|(table, preview)| describe_move(table, preview));
    // Last, so that they stand next to the question.
    previews.iter().for_each(|(table, preview)| remarks(&format!("warning: {table}"), &preview.warnings));
    remarks("warning", &objections);
    remarks("note", &notes);
    if !(yes || (std::io::stdin().is_terminal() && agrees("Move them?"))) {
        return Err(Failure::other("nothing was moved. Add --yes to go ahead"));
    }
    let job = engine.start_move(tables, site, protection, planning).await?;
    if let Outcome::Changed { mut summary } = follow(engine, &job).await? {
        let is_said =
            |line: &String| previews.iter().any(|(_, own)| own.warnings.contains(line) || own.seen.contains(line));
        summary.notes.retain(|line| !is_said(line));
        summary.warnings.retain(|line| !is_said(line));
        summarize(summary);
    }
    Ok(())
}

pub async fn run(engine: &Engine, arguments: AdviseArguments) -> Result<(), Failure> {
    let AdviseArguments { table, enclave, watched, three_servers, planning, move_to, protection, yes, format } =
        arguments;
    let planning = planning.read()?.unwrap_or_default();
    let assumed = engine.servers_at_hand()?;
    let servers = Servers {
        has_enclave: enclave.unwrap_or(assumed.has_enclave),
        is_watched: watched.unwrap_or(assumed.is_watched),
        has_three: three_servers.unwrap_or(assumed.has_three),
    };
    let recommendation = engine.recommend_protection(servers).await?;
    if let Some(site) = move_to {
        let is_local = site.eq_ignore_ascii_case("local");
        let protection = protection.or(is_local.then_some(Protection::Enclave)).or(recommendation.protection);
        let protection = protection.ok_or_else(|| {
            Failure::other(format!(
                "{} To move it all the same, give other answers or name a --protection",
                recommendation.why
            ))
        })?;
        let given = Servers {
            has_enclave: enclave != Some(false),
            is_watched: watched == Some(true),
            has_three: three_servers != Some(false),
        };
        let outline = engine.outline_move(table, site.clone(), protection, given, planning.clone()).await?;
        return move_tables(engine, outline, site, protection, planning, yes).await;
    }
    let comparison = ProtectionComparison { servers, ..engine.compare_protections(table, planning).await? };
    if format == OutputFormat::Json {
        return print_json(&serde_json::json!({ "comparison": comparison, "recommendation": recommendation }));
    }
    let Recommendation { protection: recommended, why } = recommendation;
    print_comparison(&comparison)?;
    let [enclave, watched, three] =
        [servers.has_enclave, servers.is_watched, servers.has_three].map(|is| if is { "yes" } else { "no" });
    print(format!("\nWith --enclave {enclave} --watched {watched} --three-servers {three}:"))?;
    print(match recommended {
        Some(own) => format!("Choose {own}. {why} Add --move-to SITE to move there."),
        None => format!("{why} If the table is at a server, --move-to local brings it here."),
    })
}
