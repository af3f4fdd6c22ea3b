//! OCQ's queries over five distant members, beside the same federation in plaintext and beside one oblivious site.

mod plain;
mod workload;

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::try_join_all;
use hadal_agreement::{Query, Rule, Table, Terms};
use hadal_api::Engine;
use hadal_collab::with_local_names;
use hadal_plan::Protection;

use self::plain::{Link, PlainFederation};
use self::workload::{MEMBERS, POLICY, QUESTIONS, Question, tables_of};
use crate::answers::{self, Rows};
use crate::distance::{Distance, distant};
use crate::measure::{geometric_mean, timed};
use crate::workspaces::imported;
use crate::{Member, Result, Settings};

const DISTANCE: Distance = Distance { round_trip: Duration::from_millis(80), bytes_a_second: Some(10e6) };
const NAME: &str = "ocq";
/// The diagnoses again, with nothing said of how many diseases there are.
const UNDECLARED: &str = "undeclared";

async fn terms(members: &[Member], tables: &[Vec<(&str, String)>]) -> Result<Terms> {
    let mut cards = Vec::new();
    for member in members {
        cards.push(member.card(tables[0].iter().map(|(name, _)| name.to_string()).collect(), false).await?);
    }
    let mut terms = members[0].engine.terms_from_cards(NAME.to_owned(), cards).await?;
    for member in &mut terms.members {
        member.worker = distant(&member.worker, DISTANCE).await?;
    }
    for (at, table) in terms.tables.iter_mut().enumerate() {
        (table.person, table.key_across_members) = (None, !table.key.is_empty());
        for (contribution, own) in table.contributions.iter_mut().zip(tables) {
            contribution.rows = own[at].1.lines().count() as u64 - 1;
        }
    }
    let mut undeclared = Table { name: UNDECLARED.to_owned(), ..terms.tables[0].clone() };
    undeclared.columns[1].range = undeclared.columns[0].range.clone();
    undeclared.contributions.iter_mut().for_each(|own| own.table = Some(terms.tables[0].name.clone()));
    terms.tables.push(undeclared);
    let query = |name: &str, sql: String, bounded: &[&str]| Query {
        name: name.to_owned(),
        sql,
        recipients: vec![MEMBERS[0].to_owned()],
        rule: Rule::Aggregates,
        parameters: Vec::new(),
        bounds: bounded.iter().map(|name| (name.to_string(), "1%".to_owned())).collect(),
        join_rows: None,
    };
    terms.queries.extend(QUESTIONS.iter().map(|own| query(own.name, own.sql.to_owned(), own.bounded)));
    terms.queries.push(query(UNDECLARED, QUESTIONS[QUESTIONS.len() - 1].sql.replace("diagnosis", UNDECLARED), &[]));
    Ok(terms)
}

/// One oblivious site with all the members' rows.
async fn single_site(folder: &Path, tables: &[Vec<(&str, String)>]) -> Result<Arc<Engine>> {
    let mut files = Vec::new();
    for (at, (name, first)) in tables[0].iter().enumerate() {
        let others = tables[1..].iter().filter_map(|own| Some(own[at].1.split_once('\n')?.1));
        files.push(folder.join(format!("{name}.csv")));
        fs::write(&files[at], String::from_iter([&first[..]].into_iter().chain(others)))?;
    }
    imported(&folder.join("single"), &files, POLICY, Some(Protection::Oblivious), None).await
}

/// The seconds in which the members, all at once, are asked and send their parts of its stored tables.
async fn shipping(single: &Engine, links: &[Link], question: &Question) -> Result<f64> {
    let read = single.tables().await?.into_iter().filter(|table| question.tables.contains(&&table.name[..]));
    let (share, started) =
        (vec![0; read.map(|table| table.bytes as usize).sum::<usize>() / links.len()], Instant::now());
    for message in [question.sql.as_bytes(), &share] {
        try_join_all(Vec::from_iter(links.iter().map(|link| link.carry(message)))).await?;
    }
    Ok(started.elapsed().as_secs_f64())
}

async fn checked(engine: &Engine, sql: &str, expected: &Rows) -> Result<f64> {
    let (seconds, rows, _) = timed(engine, sql).await?;
    answers::check(sql, &rows, expected, 0.0).map(|()| seconds)
}

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    eprintln!("Importing and signing");
    let (folder, tables) =
        (folder.join("federation"), Vec::from_iter((0..MEMBERS.len()).map(|member| tables_of(member, settings.scale))));
    let mut members = Vec::new();
    for (name, own) in MEMBERS.iter().zip(&tables) {
        members.push(Member::start(&folder, name, own, POLICY).await?);
    }
    let (terms, asker) = (terms(&members, &tables).await?, &members[0].engine);
    asker.draft_agreement(terms.clone(), None).await?;
    Member::sign_all(&members, NAME).await?;
    let (plain, single) = (PlainFederation::of(&folder, &members).await?, single_site(&folder, &tables).await?);
    let links = try_join_all(MEMBERS.map(|_| Link::open())).await?;

    println!("\nFive members on links of 10 MB/s and 80 ms. All of them share this computer's cores.");
    println!("query           plain ms  federated ms  ratio  single site ms  of it shipping  faster by");
    let (mut ratios, mut gains, mut last) = (Vec::new(), Vec::new(), (0.0, Rows::new()));
    for question in &QUESTIONS {
        let (sql, expected) = (with_local_names(question.sql, NAME, &terms), plain.answer(question).await?);
        // This opens and attests the members' links.
        checked(asker, &sql, &expected).await?;
        let [mut clear, mut ours, mut there, mut shipped] = [f64::INFINITY; 4];
        for _ in 0..settings.runs {
            let started = Instant::now();
            plain.answer(question).await?;
            clear = clear.min(started.elapsed().as_secs_f64());
            ours = ours.min(checked(asker, &sql, &expected).await?);
            there = there.min(checked(&single, question.sql, &expected).await?);
            shipped = shipped.min(shipping(&single, &links, question).await?);
        }
        let (name, [clear_ms, ours_ms, all_ms, shipped_ms]) =
            (question.name, [clear, ours, there + shipped, shipped].map(|own| own * 1e3));
        println!(
            "{name:14}  {clear_ms:8.0}  {ours_ms:12.0}  {:5.2}  {all_ms:14.0}  {shipped_ms:14.0}  {:9.2}",
            ours / clear,
            all_ms / ours_ms
        );
        ratios.push(ours / clear);
        gains.extend(question.is_medical.then_some(all_ms / ours_ms));
        last = (ours, expected);
    }
    println!(
        "Geometric mean: {:.2} times plaintext. On the medical queries, {:.2} times as fast as the single site.",
        geometric_mean(&ratios),
        geometric_mean(&gains)
    );
    let (sql, mut undeclared) = (with_local_names(&terms.queries[QUESTIONS.len()].sql, NAME, &terms), f64::INFINITY);
    for _ in 0..settings.runs {
        undeclared = undeclared.min(checked(asker, &sql, &last.1).await?);
    }
    println!(
        "Costly disease, padded to the rows and not to the diseases: {:.0} ms. Schema-aware padding gains {:.2} times.",
        undeclared * 1e3,
        undeclared / last.0
    );
    println!("Every answer was checked.");
    Ok(())
}
