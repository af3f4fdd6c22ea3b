//! Hermetic's three taxi queries, on generated tables in its proportions: private padding beside full padding and plain.

use std::path::Path;
use std::time::Duration;

use hadal_api::Engine;
use hadal_plan::{Padding, Protection};

use crate::answers::{self, Rows};
use crate::data::{generated, random};
use crate::measure::{self, BASELINE_TOLERANCE};
use crate::workspaces::imported;
use crate::{Result, Settings, baseline};

const CAP: Duration = Duration::from_secs(120);
const PLACES: u64 = 10_000;
const LOCATIONS: u64 = 2_000;
const CATEGORIES: [&str; 8] = ["airport", "hospital", "hotel", "museum", "park", "restaurant", "school", "shop"];

/// The first three are the paper's. Sums taken before their joins spare them any expansion, so the last has one.
const QUERIES: [(&str, &str); 4] = [
    ("Q4", "SELECT age, count(*) FROM trips JOIN customers USING (cid) WHERE tip <= 10 GROUP BY age ORDER BY age"),
    (
        "Q5",
        "SELECT category, count(*) FROM trips JOIN poi USING (location) WHERE cost < 15 GROUP BY category ORDER BY 1",
    ),
    (
        "Q6",
        "SELECT count(DISTINCT cid) FROM customers JOIN trips USING (cid) JOIN poi USING (location) \
         WHERE age < 30 AND category = 'hospital'",
    ),
    (
        "pairs",
        "SELECT cid, place, cost FROM trips JOIN poi USING (location) WHERE cost < 15 AND category = 'hospital' \
         ORDER BY cost DESC, cid, place LIMIT 100",
    ),
];

fn policy(customers: u64) -> String {
    format!(
        "[tables.customers]\nprimary_key = [\"cid\"]\n[tables.customers.columns]\n\
         cid = {{ range = [0, {customers}] }}\nage = {{ required = true, range = [16, 99] }}\n\
         [tables.poi]\nprimary_key = [\"place\"]\n[tables.poi.columns]\nplace = {{ range = [0, {PLACES}] }}\n\
         location = {{ required = true, range = [0, {LOCATIONS}] }}\n\
         category = {{ required = true, values = {CATEGORIES:?} }}\n\
         [tables.trips.columns]\ncid = {{ required = true, range = [0, {customers}], references = \"customers.cid\" }}\n\
         location = {{ required = true, range = [0, {LOCATIONS}] }}\n\
         cost = {{ required = true, range = [0, 200] }}\ntip = {{ required = true, range = [0, 50] }}\n"
    )
}

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    let (folder, trips) = (folder.join("taxi"), (settings.scale * 1e6) as u64);
    let customers = trips * 2 / 5;
    // As in the paper, one location has 500 places.
    let location = |row| if row < 500 { 0 } else { random(row, 1) % LOCATIONS };
    let files = [
        generated(&folder, "customers", "cid,age", customers, |row| format!("{row},{}", 16 + random(row, 0) % 84))?,
        generated(&folder, "poi", "place,location,category", PLACES, |row| {
            format!("{row},{},{}", location(row), CATEGORIES[random(row, 2) as usize % CATEGORIES.len()])
        })?,
        generated(&folder, "trips", "cid,location,cost,tip", trips, |row| {
            let [cid, location, cost, tip] =
                [(3, customers), (4, LOCATIONS), (5, 80), (6, 25)].map(|(at, all)| random(row, at) % all);
            format!("{cid},{location},{},{tip}", cost + 3)
        })?,
    ];
    let engine =
        imported(&folder.join("workspace"), &files, &policy(customers), Some(Protection::Oblivious), None).await?;
    let [plain, _] = baseline::sessions(&folder, &engine.tables().await?).await?;

    // Full padding goes first, since it too would use the multiplicities once they are measured.
    let mut lines = Vec::new();
    for (_, sql) in QUERIES {
        let (mut best, mut expected) = (f64::INFINITY, Rows::new());
        for _ in 0..settings.runs {
            let (seconds, rows) = measure::timed_plain(&plain, sql).await?;
            (best, expected) = (best.min(seconds), rows);
        }
        lines.push((best, padded(&engine, sql, Padding::default(), &expected, best, settings.runs).await?, expected));
    }
    for table in engine.tables().await? {
        engine.set_budget(table.name.clone(), 100.0, 1e-3).await?;
        engine.measure_table(table.name, 1.0).await?;
    }
    println!("\nTaxi queries on {trips} trips: ms, and the ratio to plain. Each table's statistics cost ε = 1, once.");
    println!("query  plain ms  {:>22}  {:>22}  {:>22}", "full padding", "private, ε = 0.1", "private, ε = 1");
    for ((name, sql), (plain, full, expected)) in QUERIES.into_iter().zip(lines) {
        print!("{name:>5}  {:8.1}  {full:>22}", plain * 1e3);
        for epsilon in [0.1, 1.0] {
            let padding = Padding { epsilon: Some(epsilon), ..Padding::default() };
            print!("  {:>22}", padded(&engine, sql, padding, &expected, plain, settings.runs.min(20)).await?);
        }
        println!();
    }
    Ok(())
}

async fn padded(
    engine: &Engine,
    sql: &str,
    padding: Padding,
    expected: &Rows,
    plain: f64,
    runs: u32,
) -> Result<String> {
    if measure::predicted(engine, sql, padding).await?.is_none() {
        return Ok("too large for the site".into());
    }
    let mut best = f64::INFINITY;
    for _ in 0..runs {
        let Ok(run) = tokio::time::timeout(CAP, measure::timed_padded(engine, sql, padding)).await else {
            return Ok(format!("over {} s", CAP.as_secs()));
        };
        let (seconds, rows, _) = run?;
        answers::check(sql, &rows, expected, BASELINE_TOLERANCE)?;
        best = best.min(seconds);
    }
    Ok(format!("{:.0} ({:.1})", best * 1e3, best / plain))
}
