//! The eight queries that Secrecy was measured by, on made-up tables of three sizes.

use std::path::{Path, PathBuf};

use hadal_plan::Rules;

use super::parties::{Measured, Parties};
use crate::data::{generated, random};
use crate::{Result, Settings};

const COHORT_ROWS: u64 = 256;

const QUERIES: [(&str, &str); 8] = [
    (
        "comorbidity",
        "SELECT code, count(*) AS n FROM diagnoses WHERE patient IN (SELECT patient FROM cohort)
         GROUP BY code ORDER BY n DESC, code LIMIT 10",
    ),
    (
        "recurrent c. diff",
        "WITH visits AS (SELECT patient, day, row_number() OVER (PARTITION BY patient ORDER BY day) AS visit
                         FROM diagnoses WHERE code = 3)
         SELECT DISTINCT a.patient FROM visits a JOIN visits b ON a.patient = b.patient AND a.visit + 1 = b.visit
         WHERE b.day - a.day BETWEEN 15 AND 56",
    ),
    (
        "aspirin count",
        "SELECT count(DISTINCT d.patient) FROM diagnoses d JOIN medications m ON d.patient = m.patient
         WHERE d.code = 5 AND m.drug = 2 AND d.day <= m.day",
    ),
    ("password reuse", "SELECT person FROM passwords GROUP BY person, digest HAVING count(*) > 1"),
    (
        "credit scores",
        "SELECT person FROM scores WHERE year = 2019 GROUP BY person HAVING max(score) - min(score) > 200",
    ),
    (
        "TPC-H 4",
        "SELECT priority, count(*) FROM orders WHERE day >= 547 AND day < 639
         AND EXISTS (SELECT * FROM lines WHERE lines.of = orders.id AND committed < received)
         GROUP BY priority ORDER BY priority",
    ),
    (
        "TPC-H 6",
        "SELECT sum(price * discount) FROM lines
         WHERE shipped >= 731 AND shipped < 1096 AND discount BETWEEN 5 AND 7 AND quantity < 24",
    ),
    (
        "TPC-H 13",
        "SELECT bought, count(*) AS n FROM (SELECT id, count(customer) AS bought FROM customers
         LEFT JOIN purchases ON id = customer AND remark NOT LIKE '%special%requests%' GROUP BY id)
         GROUP BY bought ORDER BY n DESC, bought DESC",
    ),
];

/// A column's name, its greatest value, and more that its policy says.
type Column = (&'static str, u64, &'static str);

const KEY: &str = ", unique = true";
const LAST_DAY: u64 = 2556;
const REMARKS: [&str; 4] = ["special deposits and requests", "final packages", "requests are special", "pending"];

fn tables(rows: u64) -> [(&'static str, u64, Vec<Column>); 9] {
    let (people, day) = (rows / 10, |name, facts| (name, LAST_DAY, facts));
    let lines = vec![
        ("of", rows / 4, ""),
        day("committed", ""),
        day("received", ""),
        day("shipped", ", compared = [731, 1096]"),
        ("discount", 10, ", compared = [5, 7]"),
        ("quantity", 50, ", compared = [24]"),
        ("price", 10_000_000, ""),
    ];
    [
        ("diagnoses", rows, vec![("patient", people, ""), ("code", 15, ""), ("day", 365, "")]),
        ("medications", rows, vec![("patient", people, ""), ("drug", 15, ""), ("day", 365, "")]),
        ("cohort", COHORT_ROWS.min(people), vec![("patient", people, KEY)]),
        ("passwords", rows, vec![("person", people, ""), ("digest", 255, "")]),
        ("scores", rows, vec![("person", people, ""), ("year", 2020, ""), ("score", 850, "")]),
        ("lines", rows, lines),
        ("orders", rows / 4, vec![("id", rows / 4, KEY), day("day", ", compared = [547, 639]"), ("priority", 4, "")]),
        ("customers", people, vec![("id", people, KEY)]),
        ("purchases", rows, vec![("customer", people, ""), ("remark", 3, "")]),
    ]
}

fn cell((name, most, facts): Column, row: u64, seed: u64) -> String {
    let drawn = random(row, seed) % (most + 1);
    match name {
        _ if facts == KEY => row.to_string(),
        "remark" => REMARKS[drawn as usize].to_owned(),
        "year" => (most - drawn % 3).to_string(),
        // Few passwords, spread over 63 bits as their hashes would be.
        "digest" => (random(drawn, 0) >> 1).to_string(),
        _ => drawn.to_string(),
    }
}

fn declared((name, most, facts): Column) -> String {
    let bounds = match name {
        "remark" => "width = 32".to_owned(),
        "digest" => "sign = \"nonnegative\"".to_owned(),
        _ => format!("range = [0, {most}]"),
    };
    format!("{name} = {{ required = true, {bounds}{facts} }}\n")
}

/// The files, and their policy.
fn written(folder: &Path, rows: u64) -> Result<(Vec<PathBuf>, String)> {
    let (mut files, mut policy) = (Vec::new(), String::new());
    for (number, (table, rows, columns)) in (0..).zip(tables(rows)) {
        let header = Vec::from_iter(columns.iter().map(|(name, ..)| *name)).join(",");
        let row = |row| Vec::from_iter((0..).zip(&columns).map(|(at, own)| cell(*own, row, number + at))).join(",");
        files.push(generated(folder, table, &header, rows, row)?);
        policy += &format!("[tables.{table}.columns]\n{}", String::from_iter(columns.into_iter().map(declared)));
    }
    Ok((files, policy))
}

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    let (without, mut before) = (settings.without.iter().copied().collect(), Vec::<f64>::new());
    let sizes = [1e3, 1e5, 1e6].map(|rows| ((rows * settings.scale) as u64).max(20));
    for (at, rows) in sizes.into_iter().enumerate() {
        let folder = folder.join(format!("secrecy-{at}"));
        let (files, policy) = written(&folder, rows)?;
        let parties = Parties::holding(settings, &folder, &files, &policy).await?;
        let more = ["no rules s     times", "", "growth"][at];
        println!("\nSecrecy's queries on {rows} rows, with {} ms of round trip added", settings.round_trip);
        println!("{:17}  {}  {more}", "query", Measured::HEADINGS);
        let mut seconds = Vec::new();
        for (number, (name, sql)) in QUERIES.into_iter().enumerate() {
            let measured = parties.measure(sql, without).await?;
            let more = match at {
                0 => {
                    let quadratic = parties.measure(sql, Rules::all()).await?.ours;
                    format!("{quadratic:10.2}  {:8.1}", quadratic / measured.ours)
                }
                1 => String::new(),
                _ => format!("{:6.1}", measured.ours / before[number]),
            };
            println!("{name:17}  {}  {more}", measured.cells());
            seconds.push(measured.ours);
        }
        before = seconds;
        parties.print_peak_memory();
    }
    let [_, few, many] = sizes.map(|rows| rows as f64 * (rows as f64).ln());
    println!("Growth as n log n would be {:.1}.", many / few);
    Ok(())
}
