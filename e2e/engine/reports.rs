//! Saved queries and reports: keeping, running, suppressing, and their definitions as files.

use chrono::NaiveDate;
use hadal_api::ImportMode;
use hadal_report::{Report, SavedQuery, bind};
use serde_json::json;

use crate::shop::*;
use crate::world::*;

/// Freight by month for a period, and orders for a city.
pub fn weekly(world: &World) -> Report {
    let period = test("day", "between", json!([{ "parameter": "period_from" }, { "parameter": "period_to" }]));
    let months = summarize(json!([monthly("placed")]), json!([measure("sum", Some("freight"), json!({}))]));
    let queries = [
        world.save(
            "months",
            steps_query(&[data("orders"), filter(period), months]),
            json!({ "kind": "line", "by": ["month"], "values": ["sum"] }),
        ),
        world.save(
            "city",
            sql_query("SELECT COUNT(*) AS n\nFROM customers\nWHERE city = $city AND credit >= $least"),
            json!({ "kind": "number", "values": ["n"] }),
        ),
    ];
    let parameters = json!([
        { "name": "period", "kind": "dateRange" },
        { "name": "city", "kind": "list", "from": "customers.city", "default": "Oslo" },
        { "name": "least", "kind": "number", "default": "0" },
    ]);
    world.report(&queries, json!({ "parameters": parameters, "timeZone": "Europe/Oslo" }))
}

#[test]
fn a_saved_query_keeps_its_versions_and_loses_no_edit() {
    let world = shop();
    let first = world.save("q", sql_query("SELECT 1"), json!({}));
    let save = |saved: SavedQuery| wait(world.engine.save_query(saved));
    let second = save(SavedQuery { query: typed(sql_query("SELECT 2")), ..first.clone() }).unwrap();
    assert_says(save(first.clone()), "changed elsewhere");
    assert_says(save(SavedQuery { id: String::new(), name: "Q".into(), ..first.clone() }), "already a saved query");
    let moved = save(SavedQuery { folder: " A / B ".into(), ..second }).unwrap();
    assert_eq!(
        (moved.path(), wait(world.engine.query_versions(moved.id.clone())).unwrap()),
        ("A/B/q".into(), vec![first])
    );

    let circle = steps_query(&[json!({ "kind": "data", "source": { "kind": "saved", "id": moved.id } })]);
    let moved = save(SavedQuery { query: typed(circle), ..moved }).unwrap();
    assert_says(world.engine.sql_of(&moved.query), "uses itself");
    let report = world.report(std::slice::from_ref(&moved), json!({}));
    assert_says(wait(world.engine.delete_query(moved.id.clone())), "used by the report Weekly");
    wait(world.engine.delete_report(report.id)).and_then(|()| wait(world.engine.delete_query(moved.id))).unwrap();
}

#[test]
fn parameters_are_typed_and_bound_and_a_fault_stays_on_its_card() {
    let world = shop();
    let report = weekly(&world);
    assert_eq!(
        shown(world.card(&report, "months", &[])).unwrap(),
        "2024-02-01 30.50; 2024-03-01 10.00; 2024-04-01 4.55"
    );
    assert_eq!(
        shown(world.card(&report, "months", &[("period", "2024-02-02..2024-04-10"), ("least", "x")])).unwrap(),
        "2024-03-01 10.00; 2024-04-01 4.25"
    );
    assert_eq!(shown(world.card(&report, "city", &[])).unwrap(), "2");
    assert_eq!(shown(world.card(&report, "city", &[("city", "' OR ''='")])).unwrap(), "0");
    assert_says(shown(world.card(&report, "city", &[("least", "0 OR true")])), "least must be a number");
    assert_says(shown(world.card(&report, "city", &[("city", "")])), "needs a value for $city");
    assert_says(shown(world.card(&report, "months", &[("period", "2024-03-01..2024-01-01")])), "must be a range");

    for (range, first, last) in [
        ("last 3 months", "2023-11-01", "2024-01-31"),
        ("this quarter", "2024-01-01", "2024-03-31"),
        ("last week", "2024-02-19", "2024-02-25"),
        ("last 2 days", "2024-02-27", "2024-02-28"),
    ] {
        let bound = bind(
            &report.parameters[..1],
            &[("period".into(), range.into())].into(),
            NaiveDate::from_ymd_opt(2024, 2, 29).unwrap(),
        );
        assert_eq!(bound.values.into_values().collect::<Vec<_>>(), [first, last], "{range}");
    }
}

#[test]
fn a_report_opens_on_its_last_results_and_says_what_has_changed() {
    let world = shop();
    let report = weekly(&world);
    let state = |values: Option<&str>| {
        wait(world.engine.report_state(report.id.clone(), values.map(|city| [("city".into(), city.into())].into())))
            .unwrap()
    };
    assert!(state(None).cards.iter().all(|card| card.result.is_none() && card.disclosure.is_some()));
    for card in ["months", "city"] {
        world.card(&report, card, &[("city", "Rome")]);
    }
    wait(world.engine.lock()).and_then(|()| wait(world.engine.unlock(PASSPHRASE.into()))).unwrap();
    assert_eq!(state(None).parameters["city"], "Rome");
    assert_eq!(state(Some("Oslo")).cards.iter().map(|card| card.outdated).collect::<Vec<_>>(), [false, true]);

    world
        .change("local", "customers", "id,name,town,credit\n1,a,b,1\n2,a,b,1\n3,a,b,1\n5,a,b,1\n", ImportMode::Replace)
        .unwrap();
    let [months, city] = <[_; 2]>::try_from(state(None).cards).unwrap();
    assert!(months.changed_tables.is_empty() && months.failure.is_none());
    assert_eq!(
        (&city.changed_tables[..], spelled(city.result.clone().unwrap().figure.rows)),
        (&["customers".to_owned()][..], "1".into())
    );
    assert_says(shown(city), "'city' not found");
    wait(world.engine.drop_table("orders".into())).unwrap();
    let months = state(None).cards.remove(0);
    assert!(months.result.is_none());
    assert_says(shown(months), "no table orders");
    assert_eq!(wait(world.engine.reports()).unwrap(), [report]);
}

#[test]
fn small_groups_are_suppressed_by_people_and_not_by_rows() {
    let world = shop();
    world.load("local", "rates", "rate\n1\n", "").unwrap();
    let joined = "FROM lines JOIN orders o ON o.id = order_id";
    let cases = [
        // Each is first as it is with no rule, and then as it is with one.
        (
            format!("SELECT item, COUNT(*) AS n {joined} GROUP BY item"),
            "cog 1",
            Ok(("bolt 2; nut 4", "Suppressed: 1 group")),
        ),
        (format!("SELECT SUM(quantity) AS n {joined} WHERE customer = 1"), "12", Ok(("", "Suppressed: 1 group"))),
        (
            "SELECT COUNT(*) AS n, SUM(credit) FILTER (WHERE city = 'Rome') AS rome FROM customers".into(),
            "5 30",
            Ok(("5 NULL", "No group")),
        ),
        (
            "SELECT MAX(n) AS n FROM (SELECT customer, COUNT(*) AS n FROM orders GROUP BY customer)".into(),
            "2",
            Ok(("2", "No group")),
        ),
        ("SELECT customer, COUNT(*) FROM orders GROUP BY customer ORDER BY 1".into(), "1 2", Err("Withheld")),
        ("SELECT freight FROM orders ORDER BY id".into(), "20.50", Err("Withheld")),
        ("SELECT item, COUNT(*) FROM lines GROUP BY item".into(), "cog 1", Err("Withheld")),
        ("SELECT STRING_AGG(name, '') FROM customers WHERE id = 3".into(), "Cy", Err("Withheld")),
        ("SELECT COUNT(*) AS n FROM (SELECT DISTINCT note FROM orders)".into(), "5", Ok(("5", "No group"))),
        (
            "SELECT SUM(n) AS n FROM (SELECT city, COUNT(*) AS n FROM customers WHERE id < 3 GROUP BY city)".into(),
            "2",
            Ok(("2", "No group")),
        ),
        (
            "SELECT SUM(n) AS n FROM (SELECT note, COUNT(*) AS n FROM orders WHERE customer = 1 GROUP BY note)".into(),
            "2",
            Ok(("", "Suppressed: 1")),
        ),
        (
            "SELECT COUNT(*) AS n FROM orders WHERE id IN (SELECT DISTINCT id FROM orders)".into(),
            "5",
            Ok(("5", "No group")),
        ),
        (
            "SELECT SUM(CASE WHEN city = 'Rome' THEN 1 ELSE 0 END) AS a, COUNT(credit) AS b FROM customers".into(),
            "1 4",
            Ok(("NULL NULL", "No group")),
        ),
        (
            "SELECT COUNT(*) AS n FROM customers a JOIN customers b ON a.city = b.city WHERE b.id = 1".into(),
            "3",
            Ok(("", "Suppressed: 1")),
        ),
        (
            "SELECT rate FROM rates WHERE rate IN (SELECT id FROM customers WHERE name = 'Ann')".into(),
            "1",
            Err("Withheld"),
        ),
        ("SELECT rate FROM rates".into(), "1", Ok(("1", "Nothing is suppressed"))),
    ];
    let queries: Vec<_> = cases
        .iter()
        .enumerate()
        .map(|(at, (sql, ..))| world.save(&at.to_string(), sql_query(sql), json!({})))
        .collect();
    let open = world.report(&queries, json!({}));
    for (at, (sql, plain, _)) in cases.iter().enumerate() {
        assert!(shown(world.card(&open, &at.to_string(), &[])).unwrap().contains(plain), "{sql}");
    }
    let rule = |person: &str| Some(typed(json!({ "least": 2, "people": [person] })));
    let report = wait(world.engine.save_report(Report { small_groups: rule("customers.id"), ..open })).unwrap();
    assert!(
        wait(world.engine.report_state(report.id.clone(), None))
            .unwrap()
            .cards
            .iter()
            .all(|card| card.result.is_none())
    );
    for (at, (sql, _, expected)) in cases.iter().enumerate() {
        let state = world.card(&report, &at.to_string(), &[]);
        match expected {
            Ok((rows, note)) => {
                assert_eq!(shown(state.clone()).unwrap(), *rows, "{sql}");
                assert!(state.result.unwrap().figure.notes.concat().starts_with(note), "{sql}");
            }
            Err(words) => assert_says(shown(state), words),
        }
    }
    let report = wait(world.engine.save_report(Report { small_groups: rule("customers.gone"), ..report })).unwrap();
    assert_says(shown(world.card(&report, "1", &[])), "cannot be suppressed");
}

fn definition(world: &World, report: &Report) -> String {
    String::from_utf8(wait(world.engine.export_definition(report.id.clone(), None)).unwrap()).unwrap()
}

#[test]
fn a_definition_goes_to_another_workspace_and_back_unchanged() {
    let (world, other) = (shop(), shop());
    let text = definition(&world, &weekly(&world));
    assert_eq!(text, include_str!("../fixtures/weekly.report.toml"));
    let import = |text: &str, replace| wait(other.engine.import_definition(text.into(), replace));
    other.save("city", sql_query("SELECT 'mine'"), json!({}));
    let report = import(&text, false).unwrap();
    assert_eq!(
        definition(&other, &report),
        text.replace("name = \"city\"\nquery", "name = \"city (2)\"\nquery")
            .replace("saved = \"city\"", "saved = \"city (2)\"")
    );
    assert_eq!(shown(other.card(&report, &report.cards[1].id, &[])).unwrap(), "2");
    assert_says(import(&text, false), "already a report Weekly");
    assert_eq!(definition(&other, &import(&text, true).unwrap()), text);

    let before = wait(other.engine.saved_queries()).unwrap();
    assert_says(
        import(&text.replace("saved = \"city\"", "saved = \"town\"").replace("SELECT", "select"), true),
        "\"town\" that it lacks",
    );
    assert_says(import(&text.replace("\"summarize\"", "\"forecast\""), true), "query months has a fault");
    assert_says(import("a,b\n1,2", true), "not a report's definition");
    assert_eq!(wait(other.engine.saved_queries()).unwrap(), before);
}

#[test]
fn what_a_later_version_added_shows_on_its_card_and_is_kept() {
    let world = shop();
    let later = include_str!("../fixtures/weekly.report.toml")
        .replace("format = 1", "format = 2")
        .replace("\"summarize\"", "\"forecast\"");
    let report = wait(world.engine.import_definition(later.clone(), false)).unwrap();
    assert_says(shown(world.card(&report, &report.cards[0].id, &[])), "from a later version");
    assert_eq!(shown(world.card(&report, &report.cards[1].id, &[])).unwrap(), "2");
    assert_eq!(definition(&world, &report), later);
    let card = later.replace("content.saved = \"city\"", "content.saved = \"city\"\ncontent.glow = true");
    assert_eq!(definition(&world, &wait(world.engine.import_definition(card.clone(), true)).unwrap()), card);
    assert_says(
        wait(world.engine.import_definition(later.replace("format = 2", "format = 2\nnoise = 1"), true)),
        "has a setting that this one lacks",
    );
}
