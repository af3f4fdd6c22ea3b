//! What disks and wires show. Each search has a control, in which it must find a planted leak.

use std::fs;
use std::io::Write;
use std::net::TcpStream;
use std::path::Path;

use hadal_api::{ExportFormat, ImportMode, Source};

use crate::proxy::tap;
use crate::world::*;

fn shows(bytes: &[u8], secret: &str) -> bool {
    let text = String::from_utf8_lossy(bytes);
    text.contains(secret) || text.contains(&hex::encode(secret))
}

pub fn shown_in(folder: &Path, secret: &str) -> bool {
    files_in(folder).iter().any(|file| shows(&fs::read(file).unwrap(), secret))
}

/// What a process has open in a `scratch` folder. Such files have no names.
pub fn scratch_files(process: &str, below: &Path) -> Vec<Vec<u8>> {
    let open = fs::read_dir(format!("/proc/{process}/fd")).unwrap().flatten().map(|entry| entry.path());
    open.filter(|link| fs::read_link(link).is_ok_and(|file| file.starts_with(below.join("scratch"))))
        .flat_map(fs::read)
        .collect()
}

#[test]
fn no_value_name_or_constant_reaches_a_disk_a_log_or_the_wire() {
    let world = World::new();
    let worker = world.site("remote", &[]);
    let (url, wire) = tap(&worker.url);
    world.add_site("remote", &url, simulated());
    world
        .load(
            "remote",
            "secret_table",
            "secret_column,town\nsecret-high,secret-low\n",
            "[tables.secret_table.columns]\ntown = { sensitivity = \"low\" }",
        )
        .unwrap();
    let run = world.run("SELECT * FROM secret_table WHERE town <> 'secret-constant'", &[]).unwrap();
    assert_says(world.answer("SELECT CAST(secret_column AS INT) FROM secret_table"), "Cannot cast");
    let tab = hadal_workspace::Tab {
        id: "1".into(),
        title: "secret-title".into(),
        sql: "secret-draft".into(),
        parameters: Default::default(),
        ..Default::default()
    };
    wait(world.engine.save_desk(hadal_workspace::Desk { tabs: vec![tab], active: None })).unwrap();

    let saved = world.save("secret-name", crate::shop::sql_query("SELECT * FROM secret_table"), serde_json::json!({}));
    let kept = world.card(&world.report(&[saved], serde_json::json!({})), "secret-name", &[]);
    assert_eq!(crate::shop::shown(kept).unwrap(), "secret-high secret-low");

    for secret in ["secret", PASSPHRASE] {
        assert!(!shown_in(world.root.path(), secret));
        assert!(wire.iter().all(|seen| !shows(&seen.lock().unwrap(), secret)));
    }
    let export = world.root.path().join("export.csv").display().to_string();
    wait(world.engine.export_run(run, ExportFormat::Csv, Some(export))).unwrap();
    assert!(shown_in(world.root.path(), "secret-high"), "the search finds an export");
    let address = url.strip_prefix("hadal://").unwrap().split_once('/').unwrap().0;
    TcpStream::connect(address).unwrap().write_all(b"secret").unwrap();
    eventually("the tap sees plaintext", || shows(&wire[0].lock().unwrap(), "secret"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_browsers_upload_is_held_sealed() {
    let world = World::new();
    let content = numbers("a", (0..20_000).map(|n| format!("secret{n}")));
    let id = wait(world.engine.begin_upload("t.csv".into())).unwrap();
    wait(world.engine.append_upload(id.clone(), content.clone().into())).unwrap();
    let held = scratch_files("self", &world.folder()).concat();
    assert!(held.len() > content.len() && !shows(&held, "secret") && shows(content.as_bytes(), "secret"));
    let mut request = world.request("t", "", "", hadal_api::ImportMode::Create);
    request.files = Source::Upload { id }.into();
    assert_eq!(world.import("local", vec![request]).unwrap()[0].rows, 20_000);
}

/// The length of every encrypted module in a segment, which is all that its host can measure.
fn page_lengths(segment: &[u8]) -> Vec<usize> {
    let length_at = |at: usize| u32::from_le_bytes(segment[at..at + 4].try_into().unwrap()) as usize;
    let (mut at, footer, mut lengths) = (4, segment.len() - 8 - length_at(segment.len() - 8), vec![segment.len()]);
    while at < footer {
        lengths.push(length_at(at));
        at += 4 + length_at(at);
    }
    lengths
}

#[test]
fn high_columns_are_stored_alike_whatever_they_hold() {
    let mut draw = fastrand::Rng::with_seed(3);
    let tables = [
        numbers("n,t,b,d", (0..20_000).map(|_| "1,F,true,0.5".into())),
        numbers("n,t,b,d", (0..20_000).map(|row| if row == 0 { "1,x,true,0.5" } else { "NULL,,," }.into())),
        numbers(
            "n,t,b,d",
            (0..20_000).map(|_| {
                format!(
                    "{},{},{},{}.5",
                    draw.i64(..),
                    &"Female, or else"[..draw.usize(1..7)],
                    draw.bool(),
                    draw.u32(..)
                )
            }),
        ),
    ];
    let stored = |policy| {
        let lengths = tables.iter().map(|table| {
            let world = World::new();
            world.load("local", "t", table, policy).unwrap();
            page_lengths(&fs::read(&segments_in(&world.folder())[0]).unwrap())
        });
        lengths.collect::<std::collections::HashSet<_>>().len()
    };
    assert_eq!(stored(""), 1);
    assert_eq!(stored(LOW), 3, "the comparison tells compressed tables apart");
}

#[test]
fn padding_gives_back_every_value_and_the_servers_view_is_real() {
    let world = World::new();
    let values = [
        Some(String::new()),
        None,
        Some("\0\u{1}\0".into()),
        Some("é".repeat(128)),
        Some("x".repeat(255)),
        Some("y".repeat(5000)),
    ];
    let cell = |value: &Option<String>| value.as_ref().map_or(String::new(), |text| format!("\"{text}\""));
    world
        .load(
            "local",
            "t",
            numbers("id,v", values.iter().enumerate().map(|(id, value)| format!("{id},{}", cell(value)))),
            "",
        )
        .unwrap();
    assert_eq!(world.rows("SELECT v FROM t ORDER BY id").unwrap().concat(), values);

    let (view, segment) =
        (wait(world.engine.server_view("t".into())).unwrap(), fs::read(&segments_in(&world.folder())[0]).unwrap());
    assert_eq!(view.rows.iter().map(|row| row[1].clone()).collect::<Vec<_>>(), values);
    assert_eq!(view.columns.len(), 2);
    for column in view.columns {
        assert!(column.hex.len() > 100 && hex::encode(&segment[column.offset..]).starts_with(&column.hex));
    }
}

/// A damaged page shows whether it is read.
#[test]
fn min_and_max_skip_no_block_by_its_values() {
    let world = World::new();
    let worker = world.site("remote", &["--threads", "2"]);
    // It would take several partitions, and enough rows for a bound to be known before the last segment is opened.
    world.load("remote", "t", numbers("a", (1..=600_000).map(|a| a.to_string())), LOW).unwrap();
    let first = segments_in(&worker.data);
    world.change("remote", "t", "a\n50000\n50001\n", ImportMode::Append).unwrap();
    let last = segments_in(&worker.data).into_iter().find(|segment| !first.contains(segment)).unwrap();
    let mut bytes = fs::read(&last).unwrap();
    bytes[20] ^= 1;
    fs::write(&last, bytes).unwrap();

    assert_eq!(world.answer("SELECT SUM(a) FROM t WHERE a < 3").unwrap(), "3", "a filter skips it");
    for extreme in ["MIN", "MAX"] {
        // With no condition, the footers alone would answer.
        assert_says(world.answer(&format!("SELECT {extreme}(a) FROM t WHERE a % 7 <> 0")), "damaged");
    }
}

#[test]
fn only_the_answer_comes_back() {
    let world = World::new();
    let worker = world.site("remote", &[]);
    world
        .load(
            "remote",
            "t",
            numbers("id,note", (0..30_000).map(|id| format!("{id},a note that is not short {id}"))),
            LOW,
        )
        .unwrap();
    let (url, [_, received]) = tap(&worker.url);
    world.add_site("remote", &url, simulated());
    let bytes_for = |sql| {
        world.run(sql, &[]).unwrap();
        std::mem::take(&mut *received.lock().unwrap()).len()
    };
    assert!(bytes_for("SELECT COUNT(*) FROM t a JOIN t b ON a.id = b.id + 1 GROUP BY a.id % 3") < 5000);
    assert!(bytes_for("SELECT note FROM t WHERE id % 10000 = 7") < 5000);
    assert!(bytes_for("SELECT note FROM t") > 900_000, "the tap counts a large answer");
}
