//! A report's exports and receipts, by the command line.

use std::fs;
use std::io::Read;

use hadal_report::mask;
use serde_json::json;

use crate::reports::weekly;
use crate::shop::*;
use crate::world::*;

fn hadal(world: &World, arguments: &[&str]) -> Result<String, String> {
    let viewer = world.file("viewer.js", "/* </script> */");
    let mut command = world.hadal(arguments);
    command.current_dir(world.inputs.path()).env("HADAL_VIEWER", viewer);
    let (status, output, errors) = run(command);
    if status == 0 { Ok(output) } else { Err(errors + &output) }
}

/// A file's text, or that of all the files in it.
fn contents(world: &World, name: &str) -> String {
    let bytes = fs::read(world.inputs.path().join(name)).unwrap();
    let Ok(mut archive) = zip::ZipArchive::new(std::io::Cursor::new(&bytes)) else {
        return String::from_utf8(bytes).unwrap();
    };
    let mut text = String::new();
    (0..archive.len()).for_each(|at| _ = archive.by_index(at).unwrap().read_to_string(&mut text).unwrap());
    text
}

#[test]
fn an_export_verifies_with_no_workspace_until_a_byte_changes() {
    let world = shop();
    weekly(&world);
    let verify = |file: &str, signer: &str| {
        let mut command = world.hadal(&["report", "verify", file, "--signer", signer]);
        command.current_dir(world.inputs.path()).env("HADAL_WORKSPACE", "none").env_remove("HADAL_PASSPHRASE");
        let (status, output, errors) = run(command);
        if status == 0 { Ok(output + &errors) } else { Err(output + &errors) }
    };
    for name in ["weekly.html", "weekly.xlsx", "weekly.zip"] {
        hadal(&world, &["report", "run", "weekly", "--param", "city=Rome", "--output", name]).unwrap();
        let text = contents(&world, name);
        assert!(["30.5", "Rome", "Europe/Oslo", "simulated enclave"].iter().all(|part| text.contains(part)), "{name}");
        let said = verify(name, &world.identity()).unwrap();
        assert!(
            ["unchanged", "city = Rome", "orders, version 1", "simulated enclave"]
                .iter()
                .all(|part| said.contains(part)),
            "{said}"
        );
        assert_says(verify(name, &"0".repeat(64)), "signed by another workspace");
        let mut bytes = fs::read(world.inputs.path().join(name)).unwrap();
        bytes[600] ^= 1;
        assert_says(verify(&world.file("changed", bytes), &world.identity()), "has been changed");
    }
    let receipts = hadal(&world, &["report", "export", "weekly", "--format", "receipts"]).unwrap();
    assert!(verify(&world.file("receipts.json", &receipts), &world.identity()).unwrap().contains("city = Rome"));
    assert_says(
        verify(&world.file("receipts.json", receipts.replace("Rome", "Bern")), &world.identity()),
        "has been changed",
    );
    assert_says(verify(&world.file("other.html", "<p>"), &world.identity()), "not an export");
}

#[test]
fn raw_high_values_leave_only_when_allowed_and_only_what_is_shown_is_embedded() {
    let world = shop();
    let bars = json!({ "kind": "bar", "by": ["city"], "values": ["credit"] });
    let cases = [
        (
            "SELECT city, COUNT(DISTINCT name) AS n FROM customers WHERE name <> 'Zebedee' GROUP BY city",
            json!({}),
            None,
        ),
        ("SELECT COUNT(*) FILTER (WHERE name = 'Zebedee') FROM customers", json!({}), None),
        ("SELECT name, city, credit FROM customers", bars, None),
        ("SELECT name, city FROM customers", json!({ "columns": { "name": { "hidden": true } } }), None),
        ("SELECT name, COUNT(*) FROM customers GROUP BY name", json!({}), Some("shows name")),
        ("SELECT MIN(name) AS first FROM customers", json!({}), Some("shows first")),
        ("SELECT COUNT(*) FROM customers WHERE name = $who", json!({}), Some("The parameter who")),
    ];
    for (at, (sql, chart, refusal)) in cases.into_iter().enumerate() {
        let who = json!([{ "name": "who", "kind": "text", "default": "Ann" }]);
        let (name, file) = (at.to_string(), format!("{at}.html"));
        world.report(&[world.save(&name, sql_query(sql), chart)], json!({ "name": name, "parameters": who }));
        if let Some(words) = refusal {
            assert_says(hadal(&world, &["report", "run", &name, "--output", &file]), words);
            assert_says(hadal(&world, &["report", "export", &name, "--format", "text"]), "--allow-high");
            assert!(!world.inputs.path().join(&file).exists());
        }
        let flags = ["report", "run", &name, "--output", &file].into_iter().chain(refusal.map(|_| "--allow-high"));
        hadal(&world, &flags.collect::<Vec<_>>()).unwrap();
        assert_eq!(
            (contents(&world, &file).contains("Ann"), contents(&world, &file).contains("Zebedee")),
            (refusal.is_some(), false),
            "{sql}"
        );
    }
    assert!(!hadal(&world, &["report", "export", "6", "--format", "receipts"]).unwrap().contains("Ann"));
}

#[test]
fn text_stays_text_and_warnings_and_failures_go_with_the_figures() {
    let world = shop();
    let repeated =
        "SELECT note AS \"</script>\", SUM(freight) AS f FROM orders LEFT JOIN lines ON order_id = id GROUP BY note";
    world.report(
        &[
            world.save("notes", sql_query(repeated), json!({})),
            world.save("broken", sql_query("SELECT CAST(name AS INT) + 1 AS n FROM customers"), json!({})),
        ],
        json!({}),
    );
    for name in ["r.html", "r.xlsx", "r.zip"] {
        assert_says(
            hadal(&world, &["report", "run", "Weekly", "--output", name]),
            "1 of the report's 2 card(s) failed",
        );
        let text = contents(&world, name);
        assert!(
            text.contains("=1+1")
                && text.contains("may count a row more than once")
                && text.contains("could not be run")
                && !text.contains("Ann"),
            "{name}"
        );
    }
    assert_eq!(contents(&world, "r.html").matches("</script>").count(), 2);
    assert!(!contents(&world, "r.xlsx").contains("<f>") && contents(&world, "r.zip").contains("\"'=1+1\""));
}

#[test]
fn the_command_line_runs_steps_and_saved_queries() {
    let world = shop();
    let steps = hadal(&world, &["steps", "SELECT COUNT(*) AS n FROM lines WHERE item = $item"]).unwrap();
    let file = world.file("steps.json", steps);
    assert_eq!(
        hadal(&world, &["query", "--steps", &file, "--param", "item=bolt", "--format", "csv"]).unwrap(),
        "n\r\n2\r\n"
    );
    hadal(&world, &["saved", "save", "Stock/count", "--steps", &file, "--param", "item=nut"]).unwrap();
    hadal(&world, &["saved", "save", "Stock/count", "SELECT 0 AS n"]).unwrap();
    hadal(&world, &["saved", "restore", "count", "1"]).unwrap();
    assert_eq!(hadal(&world, &["query", "--saved", "count", "--format", "csv"]).unwrap(), "n\r\n4\r\n");
    assert!(hadal(&world, &["profile", "lines", "item"]).unwrap().contains("0 missing of 7, 3 distinct"));
    assert_says(hadal(&world, &["report", "run", "none"]), "no report none");
}

#[test]
fn a_constant_is_masked_unless_it_plainly_meets_no_high_column() {
    for (sql, masked) in [
        (
            "SELECT a FROM (SELECT a, b FROM t UNION SELECT a, dx FROM t) WHERE a = 1 AND b = 2",
            "SELECT a FROM (SELECT a, b FROM t UNION SELECT a, dx FROM t) WHERE a = 1 AND b = ?",
        ),
        (
            "SELECT a FROM (SELECT a FROM t UNION SELECT * FROM u) WHERE a = 1",
            "SELECT a FROM (SELECT a FROM t UNION SELECT * FROM u) WHERE a = ?",
        ),
        (
            "SELECT a AS \"sum(dx > 7)\", b AS \"Dx over 7\" FROM t",
            "SELECT a AS \"sum(dx > ?)\", b AS \"Dx over 7\" FROM t",
        ),
        (
            "SELECT 1 FROM t WHERE ward = 'A' AND Dx IN ('HIV', 'it''s') -- HIV\nLIMIT 5",
            "SELECT ? FROM t WHERE ward = 'A' AND Dx IN (?, ?) \nLIMIT 5",
        ),
        (
            "SELECT a FROM t WHERE dx > DATE '2020-01-01' OR dx = true OR ward LIKE dx || 'x'",
            "SELECT a FROM t WHERE dx > DATE ? OR dx = ? OR ward LIKE dx || ?",
        ),
        (
            "SELECT a FROM (SELECT lower(t.dx) AS b FROM t) WHERE b = 'hiv'",
            "SELECT a FROM (SELECT lower(t.dx) AS b FROM t) WHERE b = ?",
        ),
        (
            "SELECT a FROM (SELECT dx FROM t) u (b) WHERE b = 'HIV'",
            "SELECT a FROM (SELECT dx FROM t) u (b) WHERE b = ?",
        ),
        (
            "WITH c AS (SELECT 'HIV' AS x) SELECT a FROM t JOIN c ON dx = x",
            "WITH c AS (SELECT ? AS x) SELECT a FROM t JOIN c ON dx = x",
        ),
        (
            "SELECT CASE dx WHEN 'HIV' THEN a END FROM t WHERE 'HIV' IN (SELECT dx FROM t)",
            "SELECT CASE dx WHEN ? THEN a END FROM t WHERE ? IN (SELECT dx FROM t)",
        ),
    ] {
        assert_eq!(mask(sql, &["DX".into()]).unwrap().sql, masked);
        assert!(!mask(sql, &[]).unwrap().sql.contains('?'));
    }
    let parameters = mask("SELECT a FROM t WHERE dx = $a AND ward = $b AND dx <> :c AND ward <> :d", &["dx".into()])
        .unwrap()
        .parameters;
    assert_eq!(Vec::from_iter(parameters), ["a", "c"]);
}

#[test]
fn a_kept_result_is_not_exported_under_an_older_policy() {
    let world = World::new();
    world.load("local", "t", "dx\nHIV\n", LOW).unwrap();
    world.report(&[world.save("all", sql_query("SELECT dx FROM t"), json!({}))], json!({}));
    assert!(hadal(&world, &["report", "run", "Weekly"]).unwrap().contains("HIV"));
    let raised = world.request("t", "dx\nHIV\n", "default_sensitivity = \"high\"", hadal_api::ImportMode::Replace);
    world.import("local", vec![raised]).unwrap();
    assert_says(hadal(&world, &["report", "export", "Weekly", "--format", "text"]), "--allow-high");
}
