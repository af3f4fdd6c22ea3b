//! A collaboration answers as one owner of all the rows would.

use serde_json::json;

use super::*;
use crate::proxy::tap;
use crate::secrecy::shown_in;
use crate::shop::sql_query;

const WARDS: [&str; 5] = ["maternity", "oncology", "cardiology", "émergence", ""];
const QUERIES: [(&str, &str); 14] = [
    (
        "aggregates",
        "SELECT COUNT(*), COUNT(cost), SUM(cost), ROUND(AVG(cost), 1), ROUND(0 - AVG(cost) / 3), ROUND(AVG(5) / 2) FROM visits",
    ),
    (
        "aggregates",
        "SELECT ward, COUNT(*) AS n, SUM(cost) AS total FROM visits GROUP BY ward ORDER BY n DESC, ward LIMIT 3",
    ),
    ("aggregates", "SELECT COUNT(DISTINCT who) FROM visits WHERE cost > 20.5"),
    (
        "aggregates",
        "SELECT ward, COUNT(*) FROM visits WHERE who IN (SELECT who FROM visits WHERE ward = 'oncology') GROUP BY ward ORDER BY ward",
    ),
    (
        "aggregates",
        "SELECT w.floor, SUM(v.cost) FROM visits v JOIN wards w ON w.ward = v.ward GROUP BY w.floor ORDER BY w.floor",
    ),
    (
        "aggregates",
        "SELECT p.sex, COUNT(*), SUM(v.cost) FROM visits v JOIN people p ON p.who = v.who GROUP BY p.sex ORDER BY p.sex",
    ),
    (
        "aggregates",
        "SELECT COUNT(*) FROM people p WHERE NOT EXISTS (SELECT 1 FROM visits v WHERE v.who = p.who AND v.cost > 30)",
    ),
    (
        "aggregates",
        "SELECT n, COUNT(*) FROM (SELECT who, COUNT(*) AS n FROM people GROUP BY who) GROUP BY n ORDER BY n",
    ),
    ("aggregates", "SELECT COUNT(*), SUM(cost) FROM visits WHERE cost > 1000"),
    ("rows", "SELECT who, cost FROM visits WHERE cost < 0 ORDER BY cost, who"),
    ("rows", "SELECT MIN(cost), MAX(ward) FROM visits WHERE cost > 5"),
    (
        "rows",
        "SELECT w.ward, COUNT(v.who) FROM wards w LEFT JOIN visits v ON v.ward = w.ward AND v.cost > 45 GROUP BY w.ward ORDER BY w.ward",
    ),
    ("rows", "SELECT who FROM visits WHERE cost > (SELECT AVG(cost) FROM visits) + 20 ORDER BY who, cost LIMIT 4"),
    (
        "rows",
        "SELECT who FROM people WHERE sex = 'F' INTERSECT SELECT who FROM visits WHERE ward LIKE 'card%' ORDER BY who",
    ),
];

/// Members have some people in common, and member b calls a table and a column otherwise.
fn rows_of(member: usize, seed: u64) -> Vec<(&'static str, String)> {
    let mut draw = fastrand::Rng::with_seed(seed * 10 + member as u64);
    let people = (member * 8..member * 8 + 14).map(|who| format!("{who},{}", ["F", "M"][who % 2]));
    let visit = |_| {
        let cost = if draw.u8(..8) == 0 { String::new() } else { format!("{}.{}5", draw.i32(-5..60), draw.u8(..10)) };
        format!("{},{},{cost}", member * 8 + draw.usize(..14), WARDS[draw.usize(..WARDS.len())])
    };
    let (name, header) = if member == 1 { ("stays", "patient,ward,cost") } else { ("visits", "who,ward,cost") };
    vec![("people", numbers("who,sex", people)), (name, numbers(header, (0..20 + 5 * member).map(visit)))]
}

fn tables() -> String {
    let people = r#"person = "who"
        key = ["who"]
        columns = [{ name = "who", type = "integer" }, { name = "sex", type = "text", values = ["F", "M"] }]"#;
    let visits = VISIT_COLUMNS.replace("\"integer\", range = [0, 100]", "\"decimal(6,2)\"");
    let wards = r#"key = ["ward"]
        columns = [{ name = "ward", type = "text", width = 12, sensitivity = "none" }, { name = "floor", type = "integer", sensitivity = "none" }]"#;
    let visits = table("visits", 3, "rows = 32", &visits)
        .replace("\"b\",", "\"b\", table = \"stays\", columns.who = \"patient\",");
    [table("people", 3, "rows = 16", people), visits, table("wards", 1, "rows = 4", wards)].concat()
}

fn answers_as_one_owner(on: &str) {
    for seed in seeds(0..1) {
        let (study, owner) = (Study::of(3, |member| rows_of(member, seed)), World::new());
        for world in [&study[0], &owner] {
            world
                .load(
                    "local",
                    "wards",
                    "ward,floor\nmaternity,1\noncology,1\ncardiology,2\n",
                    "default_sensitivity = \"none\"",
                )
                .unwrap();
        }
        for (at, (name, first)) in rows_of(0, seed).into_iter().enumerate() {
            let others = (1..3).map(|member| rows_of(member, seed)[at].1.split_once('\n').unwrap().1.to_owned());
            owner.load("local", name, others.fold(first, |all, more| all + &more), LOW).unwrap();
        }
        let queries = (0..).zip(QUERIES).map(|(number, (rule, sql))| {
            query(&format!("q{number}"), sql, &format!("kind = {rule:?}"), "recipients = [\"b\"]")
        });
        let grouped = "SELECT ward, COUNT(*), SUM(cost) FROM visits WHERE cost > $least GROUP BY ward ORDER BY ward";
        let least = "recipients = [\"b\"]\nparameters = [{ name = \"least\", type = \"decimal(6,2)\" }]";
        study.agree(
            on,
            &[tables(), queries.collect(), query("grouped", grouped, "kind = \"groups\", least = 6", least)].concat(),
        );
        for (_, sql) in QUERIES {
            assert_eq!(study[1].answer(&local(sql)).unwrap(), owner.answer(sql).unwrap(), "seed {seed}: {sql}");
        }
        let mut sizes = Vec::new();
        for least in ["-10", "25.5", "45"] {
            let sql = grouped.replace("$least", least);
            let run = study[1].run(&local(&sql), &[]).unwrap();
            let rows = decode(&study[1].export(&run, ExportFormat::Arrow));
            sizes.push(rows.len());
            assert_eq!(
                rows,
                owner.rows(&sql.replace("ORDER BY", "HAVING COUNT(DISTINCT who) >= 6 ORDER BY")).unwrap(),
                "seed {seed}: {sql}"
            );
            assert!(
                wait(study[1].engine.finish_run(&run)).unwrap().notes[0].contains("fewer than 6 people is left out")
            );
        }
        assert!(sizes[0] > sizes[2], "the rule left nothing out");
    }
}

#[test]
fn three_owners_get_one_owners_answers_on_enclaves() {
    answers_as_one_owner(ENCLAVES);
}

#[test]
fn three_owners_get_one_owners_answers_on_shares() {
    answers_as_one_owner(SHARES);
}

#[test]
fn operators_run_where_the_rules_put_them_and_sensitivity_follows_references() {
    let study = Study::of(3, |_| Vec::new());
    let has_steps = |tables: &str, sql: &str, more: &str, wanted: &[&str]| {
        let terms = study.terms(ENCLAVES, &(tables.to_owned() + &query("q", sql, AGGREGATES, more)));
        let sections =
            planning(&study[0], |engine| async move { engine.preview_terms(terms, None).await }).unwrap().sections;
        let steps = sections.into_iter().find(|own| own.title == "Query \"q\"").unwrap().details.join("\n");
        assert!(wanted.iter().all(|step| steps.contains(step)), "{wanted:?}: {steps}");
    };
    let listed = tables().replace("width = 12 }", "values = [\"x\", \"y\"] }");
    has_steps(
        &listed,
        QUERIES[1].1,
        "",
        &["Summarize by visits.ward (federated)\nSend 9 rows", "Summarize by visits.ward (single site, oblivious)"],
    );
    has_steps(&tables(), QUERIES[1].1, "", &["Send 96 rows"]);
    has_steps(&tables(), QUERIES[4].1, "", &["Broadcast join on visits.ward, wards.ward (federated)"]);
    let cohort =
        QUERIES[3].1.replace("visits WHERE ward = 'oncology'", "(SELECT who FROM visits WHERE ward = 'oncology') c");
    has_steps(
        &tables(),
        &cohort,
        "bounds.c = \"25%\"",
        &["Send 24 rows of visits.who", "Mixed-sensitivity join on visits.who (federated, oblivious)"],
    );
    let referring = tables().replace(
        "\"integer\", sensitivity = \"none\"",
        "\"integer\", sensitivity = \"none\", references = \"people.who\"",
    );
    has_steps(&referring, QUERIES[4].1, "", &["Mixed-sensitivity join"]);
}

#[test]
fn a_bound_or_a_key_that_does_not_hold_fails_the_answer_and_changes_no_traffic() {
    let study = Study::of(2, visits);
    let sql = "SELECT COUNT(*) FROM visits WHERE cost > $least";
    let bounded = "WITH dear AS (SELECT who FROM visits WHERE cost > $least) SELECT COUNT(DISTINCT who) FROM dear";
    let least = "parameters = [{ name = \"least\", type = \"integer\" }]";
    let keyed = table(
        "people",
        2,
        "rows = 4, table = \"visits\"",
        &format!("key = [\"who\"]\nkey_across_members = true\n{VISIT_COLUMNS}"),
    );
    let joined = "SELECT SUM(p.cost) FROM visits v JOIN people p ON p.who = v.who";
    let queries = [
        query("all", sql, AGGREGATES, least),
        query("bounded", bounded, AGGREGATES, &format!("{least}\nbounds.dear = \"50%\"")),
        query("joined", joined, AGGREGATES, ""),
    ];
    let mut terms =
        study.terms(ENCLAVES, &[table("visits", 2, "rows = 4", VISIT_COLUMNS), keyed, queries.concat()].concat());
    let (url, seen) = tap(&terms.members[1].worker);
    terms.members[1].worker = url;
    study[0].draft(terms).unwrap();
    study.sign_all();
    let sent = || seen[1].lock().unwrap().len();
    let sent_by_b = |sql: &str, least: &str| {
        let (before, answer) = (sent(), study[0].answer(&local(&sql.replace("$least", least))));
        eventually("the run ended", || {
            let now = sent();
            std::thread::sleep(std::time::Duration::from_millis(300));
            now == sent()
        });
        (answer, sent() - before)
    };
    sent_by_b(sql, "0").0.unwrap();
    let [(none, empty), (within, full), (beyond, over)] = ["99", "15", "5"].map(|least| sent_by_b(bounded, least));
    assert_eq!([none.unwrap(), within.unwrap()], ["0", "4"]);
    assert_says(beyond, "A bound or a key that the agreement declares does not hold");
    // A slow run adds heartbeats, each in a TLS record of its own.
    let is_alike = |one: usize, other: usize| one.abs_diff(other).is_multiple_of(22 + 4 + 4 + "\"working\"".len());
    assert!(is_alike(empty, full) && is_alike(full, over), "{empty} {full} {over}");
    assert!(!is_alike(sent_by_b(sql, "5").1, full), "another plan sends other sizes");
    assert_says(study[0].answer(&local(joined)), "does not hold of the members' rows");
}

#[test]
fn no_worker_keeps_a_value_or_a_name_in_the_clear() {
    let study = Study::of(3, visits);
    let sql = "SELECT COUNT(*) FROM visits WHERE ward = $ward";
    let rest = table("visits", 3, "rows = 4", VISIT_COLUMNS)
        + &query("q", sql, AGGREGATES, "parameters = [{ name = \"ward\", type = \"text\" }]");
    for on in [ENCLAVES, SHARES] {
        study.agree(on, &rest);
        assert_eq!(study[0].answer(&local(&sql.replace("$ward", "'maternity'"))).unwrap(), "6");
        for Member { world, .. } in &study.0 {
            assert!(!shown_in(world.root.path(), "maternity") && !shown_in(world.root.path(), "visits"));
            assert!(shown_in(world.inputs.path(), "maternity"), "the search finds what is there");
        }
    }
}

#[test]
fn the_builder_previews_made_up_rows_and_a_report_keeps_the_answer_with_its_receipt() {
    let (study, total) = (Study::of(2, visits), "SELECT SUM(cost) AS cost FROM visits");
    let visits =
        table("visits", 2, "rows = 4, updates = \"anytime\", budget = { epsilon = 1, delta = 1e-6 }", VISIT_COLUMNS);
    study
        .agree(ENCLAVES, &[visits, query("q", BY_WARD, GROUPS, ""), query("total", total, &private(1.0), "")].concat());
    let a = &study[0];
    let opened = planning(a, |engine| async move { engine.steps_of(local(BY_WARD)).await }).unwrap();
    let preview = wait(a.engine.start_preview(a.outline(&opened).sql.unwrap(), Parameters::new(), 10)).unwrap();
    let status = wait(a.engine.finish_run(&preview)).unwrap();
    assert!(status.is_made_up && status.rows > 1 && a.audited(AuditKind::Run).is_empty());
    assert_eq!(a.ask(&opened).unwrap(), "maternity 4");
    assert_says(a.answer("SELECT COUNT(*) FROM s_visits JOIN visits USING (who)"), "can read only its tables");
    assert_says(a.answer("DELETE FROM s_visits"), "cannot be changed from here");

    let saved = [
        a.save("wards", sql_query(&local(BY_WARD)), json!({})),
        a.save("total", sql_query(&local(total)), json!({ "kind": "number", "values": ["cost"] })),
    ];
    let report = a.report(&saved, json!({}));
    let card = |card: &str| {
        let (id, card) = (report.id.clone(), card.to_owned());
        planning(a, |engine| async move { engine.run_card(id, card, Parameters::new()).await }).unwrap().result.unwrap()
    };
    let result = card("wards");
    assert!(result.figure.notes[0].contains("minimum group size applies"));
    let mut receipt = wait(a.engine.read_receipt(result.receipt)).unwrap();
    let joint = receipt.joint.as_mut().unwrap();
    assert!(joint.countersignatures.keys().eq(["a", "b"]) && joint.inputs[1].starts_with("visits of b, version 1"));
    joint.run.0[0] ^= 1;
    assert_says(
        wait(a.engine.read_receipt(receipt.sign(&hadal_crypto::Identity::generate()))),
        "countersignature of a is not for its run",
    );
    let figure = card("total").figure;
    assert_eq!(
        (figure.columns[1].part, figure.rows[0][1].as_deref()),
        (hadal_report::FigurePart::Margin, Some("300.0"))
    );

    let state =
        |id: String| planning(a, |engine| async move { engine.report_state(id, None).await }).unwrap().cards.remove(0);
    assert!(state(report.id.clone()).result.is_some() && state(report.id.clone()).changed_tables.is_empty());
    study[1].publish().unwrap();
    a.sync();
    assert_eq!(state(report.id).changed_tables, ["s_visits"]);
}
