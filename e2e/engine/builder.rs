//! Steps, against answers that were worked out by hand.

use chrono::{Datelike, Months, Utc};
use hadal_builder::Question;
use serde_json::{Value, json};

use crate::shop::*;
use crate::world::*;

fn keep(columns: &[&str]) -> Value {
    json!({ "kind": "columns", "keep": columns.iter().map(|column| json!({ "column": column })).collect::<Vec<_>>() })
}

fn sort(column: &str, descending: bool) -> Value {
    json!({ "kind": "sort", "by": [{ "column": column, "descending": descending }] })
}

fn custom(name: &str, formula: &str) -> Value {
    json!({ "kind": "custom", "name": name, "formula": formula })
}

#[test]
fn filters_fit_their_columns() {
    let world = shop();
    let either = json!({ "kind": "any", "of": [test("id", "is", json!(["10"])), { "kind": "all", "of": [test("customer", "greater", json!(["1"])), test("freight", "less", json!(["5"]))] }] });
    for (condition, ids) in [
        (test("note", "is", json!(["Rush", "it's \\' ''"])), "10"),
        (test("note", "isNot", json!(["Rush"])), "11; 12; 13; 14"),
        (test("note", "contains", json!(["RUSH"])), "10; 13"),
        (test("note", "contains", json!(["%"])), "13"),
        (test("note", "lacks", json!(["rush"])), "11; 12; 14"),
        (test("note", "starts", json!(["ru"])), "10"),
        (test("note", "empty", json!([])), "11; 12"),
        (test("freight", "between", json!(["4.25", "10"])), "10; 12; 13"),
        (test("placed", "between", json!(["2024-02-01", "2024-02-29"])), "11; 12"),
        (test("placed", "is", json!(["2024-02-01 08:00:00 UTC"])), "11"),
        (either, "10; 13; 14"),
    ] {
        assert_eq!(
            world
                .ask(&question(&[data("orders"), filter(condition.clone()), sort("id", false), keep(&["id"])]))
                .unwrap(),
            ids,
            "{condition}"
        );
    }

    let first = Utc::now().date_naive().with_day(1).unwrap();
    let days =
        [first - Months::new(3) - chrono::Days::new(1), first - Months::new(3), first.pred_opt().unwrap(), first];
    world.load("local", "t", numbers("n,d", days.iter().zip(1..).map(|(day, n)| format!("{n},{day}"))), "").unwrap();
    let recent = filter(json!({ "kind": "relative", "column": "d", "unit": "month", "from": -3, "to": -1 }));
    assert_eq!(world.ask(&question(&[data("t"), recent, sort("n", false), keep(&["n"])])).unwrap(), "2; 3");
}

#[test]
fn each_kind_of_join_and_an_append_give_their_rows() {
    let world = shop();
    let count = summarize(json!([]), json!([measure("count", None, json!({}))]));
    for (how, rows) in
        [("inner", "5"), ("left", "6"), ("right", "5"), ("full", "6"), ("hasMatch", "4"), ("hasNoMatch", "1")]
    {
        assert_eq!(
            world.ask(&question(&[data("customers"), join("orders", how, "id", "customer"), count.clone()])).unwrap(),
            rows,
            "{how}"
        );
    }
    let append = json!({ "kind": "append", "source": table("customers") });
    let appended = question(&[
        data("orders"),
        keep(&["id", "note"]),
        append,
        sort("id", false),
        json!({ "kind": "limit", "rows": 2, "skip": 4 }),
        keep(&["id", "note", "name"]),
    ]);
    assert_eq!(world.ask(&appended).unwrap(), "5 NULL Ed; 10 Rush NULL");
    assert!(world.outline(&appended).steps[2].warnings[0].starts_with("Only one side has"));

    let unfinished = json!({ "kind": "join", "source": table("orders"), "name": "o", "how": "inner" });
    for (first, left, right) in [("customers", "id", "customer"), ("lines", "order_id", "id")] {
        let suggested = world.outline(&question(&[data(first), unfinished.clone()])).steps.remove(1).suggested;
        assert_eq!(suggested.iter().map(|on| (&*on.left, &*on.right)).collect::<Vec<_>>(), [(left, right)]);
    }
}

#[test]
fn a_sum_that_a_join_repeats_is_warned_of_or_counted_once() {
    let world = shop();
    let nuts = test("lines.item", "is", json!(["nut"]));
    let asked = |more: Value| {
        let joins = [join("customers", "inner", "customer", "id"), join("lines", "inner", "id", "order_id")];
        let measures = json!([
            measure("sum", Some("freight"), more.clone()),
            measure("average", Some("customers.credit"), more),
            measure("count", Some("lines.quantity"), json!({}))
        ]);
        question(&[&[data("orders")], &joins[..], &[summarize(json!([by("customers.city")]), measures)]].concat())
    };
    let outline = world.outline(&asked(json!({})));
    assert_eq!(outline.steps.iter().map(|step| step.warnings.len()).collect::<Vec<_>>(), [0, 0, 1, 2]);
    assert_eq!(outline.steps[3].repeated_measures, [0, 1]);
    assert!(outline.warnings[0].contains("the join with lines repeats freight"));
    assert_eq!(world.ask(&asked(json!({}))).unwrap(), "Oslo 70.50 100.0 6; Rome 4.25 30.0 1");
    // Two orders have the same freight, which a distinct sum would take for one.
    assert_eq!(world.ask(&asked(json!({ "once": true }))).unwrap(), "Oslo 40.50 100.0 6; Rome 4.25 30.0 1");
    assert_eq!(
        world.ask(&asked(json!({ "once": true, "only": nuts }))).unwrap(),
        "Oslo 40.50 100.0 6; Rome NULL NULL 1"
    );
    assert!(world.outline(&asked(json!({ "once": true }))).warnings.is_empty());

    let saved = world.save("repeated", json!({ "kind": "steps", "question": asked(json!({})) }), json!({}));
    let on_top =
        question(&[json!({ "kind": "data", "source": { "kind": "saved", "id": saved.id } }), sort("sum", true)]);
    assert_eq!(world.outline(&on_top).warnings.len(), 2);
}

#[test]
fn summaries_follow_periods_and_bins() {
    let world = shop();
    let shown = |show: &str| measure("sum", Some("freight"), json!({ "name": show, "show": show }));
    let over_time = question(&[
        data("orders"),
        summarize(json!([monthly("day")]), json!(["running", "change", "percentChange"].map(shown))),
    ]);
    // March has no rows, so April has no previous period.
    assert_eq!(
        world.ask(&over_time).unwrap(),
        "2024-01-01 10.00 NULL NULL true; 2024-02-01 40.50 20.50 2.05 false; 2024-04-01 45.05 NULL NULL false"
    );

    let count = json!([measure("count", None, json!({}))]);
    let placed =
        question(&[data("orders"), summarize(json!([monthly("placed")]), count.clone()), keep(&["month", "count"])]);
    assert_eq!(world.ask(&placed).unwrap(), "2024-01-01 1; 2024-02-01 2; 2024-04-01 2");
    let in_zone = |zone: &str| Question { time_zone: Some(zone.into()), ..placed.clone() };
    assert_eq!(world.ask(&in_zone("Europe/Oslo")).unwrap(), "2024-02-01 2; 2024-03-01 1; 2024-04-01 2");
    assert_says(world.ask(&in_zone("Mars/Olympus")), "not a time zone");

    let binned = |table, column: &str, width: Value| {
        let group = json!([{ "name": "bin", "column": column, "into": { "kind": "bins", "width": width } }]);
        world.ask(&question(&[data(table), summarize(group, count.clone())])).unwrap()
    };
    assert_eq!(binned("lines", "quantity", json!("4")), "0 4 4; 4 8 3");
    assert_eq!(binned("orders", "freight", json!("0.1")), "0.3 0.4 1; 4.2 4.3 1; 10.0 10.1 2; 20.5 20.6 1");
    assert_eq!(binned("customers", "credit", json!(null)), "0 10 1; 30 40 1; 100 110 2; NULL NULL 1");

    let totals =
        ["distinct", "min", "median", "populationVariance"].map(|total| measure(total, Some("quantity"), json!({})));
    let more = [
        measure("percentile", Some("quantity"), json!({ "percent": 25 })),
        measure("count", None, json!({ "show": "share" })),
    ];
    let nuts = [
        data("lines"),
        summarize(json!([by("item")]), json!([&totals[..], &more].concat())),
        filter(test("min", "is", json!(["1"]))),
    ];
    assert_eq!(world.ask(&question(&nuts)).unwrap(), format!("nut 4 1 3.5 4.6875 2.5 {}", 4.0 / 7.0));
}

#[test]
fn division_in_a_custom_column_is_true_division() {
    let world = shop();
    let bolts = filter(test("item", "is", json!(["bolt"])));
    let steps = [
        data("lines"),
        bolts,
        custom("a", "5 / - -quantity"),
        custom("b", "DIV(5, quantity) + a"),
        custom("c", "\"unit price\" / 2"),
        sort("quantity", true),
        keep(&["a", "b", "c"]),
    ];
    assert_eq!(world.ask(&question(&steps)).unwrap(), "2.5 4.5 0.625; NULL NULL 0.625");
}

#[test]
fn a_broken_step_says_why_and_the_later_ones_are_still_outlined() {
    let world = shop();
    for (step, why) in [
        (custom("x", "cost * 2"), "no column cost"),
        (custom("x", "SUM(freight)"), "add a summarize step"),
        (custom("x", "freight +"), "Expected an expression"),
        (custom("x", "note * 2"), "one is text, and the other whole number"),
        (custom("x", &["id"; 300].join(" + ")), "250 operators"),
        (custom("ID", "1"), "already a column"),
        (filter(test("freight", "is", json!(["1 OR true"]))), "is not a number"),
        (filter(test("day", "less", json!(["31/01/2024"]))), "is not a date"),
        (join("gone", "inner", "id", "id"), "no table gone"),
        (join("lines", "inner", "id", "item"), "holds numbers and item holds text"),
        (summarize(json!([]), json!([measure("sum", Some("note"), json!({}))])), "needs numbers"),
    ] {
        let outline = world.outline(&question(&[data("orders"), step, sort("day", false)]));
        assert_says(outline.steps[1].problem.clone().map_or(Ok(()), Err), why);
        assert!(outline.sql.is_none() && outline.steps[2].problem.is_none() && outline.steps[2].columns.len() == 6);
    }
}

#[test]
fn a_step_that_would_reveal_something_of_a_high_column_is_marked() {
    let world = shop();
    let _worker = world.site("remote", &[]);
    world.load("remote", "far", "id,pay\n1,2\n", "[tables.far.columns]\nid.sensitivity = \"low\"").unwrap();
    let marks = |name, high: &str| {
        let steps = [
            data(name),
            sort("id", false),
            custom("twice", &format!("{high} * 2")),
            filter(test("twice", "greater", json!(["1"]))),
        ];
        world
            .outline(&question(&steps))
            .steps
            .into_iter()
            .map(|step| (step.reveals.concat(), step.preview_waits.is_some()))
            .collect::<Vec<_>>()
    };
    let far = marks("far", "pay");
    assert!(far[..3].iter().all(|mark| *mark == (String::new(), false)));
    assert_eq!(far[3], ("far.pay: A server that watches memory use may learn which rows match.".into(), true));
    assert!(matches!(&marks("orders", "freight")[3], (mark, false) if mark.starts_with("orders.freight")));
}

#[test]
fn drilling_finds_the_rows_behind_a_figure() {
    let world = shop();
    let drilled = |query: Value, drill: Value, last: &[Value]| {
        let mut drilled = wait(world.engine.drill(typed(query), typed(drill))).unwrap();
        drilled.steps.extend(question(last).steps);
        world.ask(&drilled).unwrap()
    };
    let ids = [sort("id", false), keep(&["id"])];
    let months = sql_query(
        "SELECT CAST(DATE_TRUNC('month', day) AS DATE) AS m, COUNT(*) FILTER (WHERE customer > 1) AS n, SUM(freight) AS f FROM orders GROUP BY 1",
    );
    let february = json!({ "m": "2024-02-01" });
    assert_eq!(drilled(months.clone(), json!({ "kind": "rows", "cells": february, "measure": "f" }), &ids), "11; 12");
    assert_eq!(drilled(months.clone(), json!({ "kind": "rows", "cells": february, "measure": "n" }), &ids), "12");
    assert_eq!(
        drilled(months, json!({ "kind": "breakOut", "cells": february, "column": "customer" }), &[]),
        "1 0 20.50; 2 1 10.00"
    );
    let ranked = sql_query("SELECT id, note, RANK() OVER (ORDER BY freight) FROM orders; -- ranks");
    assert_eq!(
        drilled(ranked.clone(), json!({ "kind": "filter", "cells": { "note": null }, "exclude": false }), &ids),
        "12"
    );
    assert_eq!(
        drilled(ranked, json!({ "kind": "filter", "cells": { "note": "Rush" }, "exclude": true }), &ids),
        "11; 12; 13; 14"
    );
}

#[test]
fn a_column_has_a_list_of_values_and_a_profile() {
    let world = shop();
    let values = |table, column: &str, search: &str| {
        wait(world.engine.column_values(question(&[data(table)]), column.into(), search.into(), Default::default()))
            .unwrap()
            .values
    };
    assert_eq!(values("lines", "item", ""), ["nut", "bolt", "cog"]);
    assert_eq!(values("customers", "name", "'b"), ["O'Bo"]);
    assert_eq!(values("customers", "city", "r"), ["Rome", "Bern"]);

    world
        .load(
            "local",
            "t",
            numbers("n,flag", (0..100).map(|n| format!("{},true", if n < 90 { n.to_string() } else { String::new() }))),
            "",
        )
        .unwrap();
    let profile = wait(world.engine.profile("t".into(), "n".into())).unwrap();
    assert_eq!((profile.missing, profile.distinct, profile.max.as_deref(), profile.other), (10, 90, Some("89"), 0));
    assert_eq!(
        (profile.distribution.len(), &*profile.distribution[1].label, profile.distribution[1].rows),
        (18, "5 to 10", 5)
    );
    assert_eq!(wait(world.engine.profile("t".into(), "flag".into())).unwrap().distribution[0].rows, 100);
}

#[test]
fn a_saved_query_keeps_its_order_and_its_time_zone_as_data() {
    let world = shop();
    let over = |query: Value| json!({ "kind": "data", "source": { "kind": "saved", "id": world.save(&query.to_string().len().to_string(), query, json!({})).id } });
    let first = json!({ "kind": "limit", "rows": 1 });
    let ranked =
        over(sql_query("SELECT item, SUM(quantity) AS n FROM lines GROUP BY item ORDER BY SUM(quantity) DESC"));
    assert_eq!(
        world.ask(&question(&[ranked, filter(test("n", "less", json!(["9"]))), first.clone()])).unwrap(),
        "cog 5"
    );
    let unselected = over(sql_query("SELECT item FROM lines ORDER BY quantity"));
    assert!(world.outline(&question(&[unselected])).steps[0].warnings[0].contains("order is lost"));
    let months = [data("orders"), summarize(json!([monthly("placed")]), json!([])), keep(&["month"])];
    let in_oslo = over(json!({ "kind": "steps", "question": { "steps": months, "timeZone": "Europe/Oslo" } }));
    assert_eq!(world.ask(&question(&[in_oslo, first])).unwrap(), "2024-02-01");
}

#[test]
fn a_parameter_of_the_wrong_type_is_a_problem_of_its_step() {
    let world = shop();
    let asked = question(&[
        data("orders"),
        filter(test("placed", "atLeast", json!([{ "parameter": "p" }]))),
        sort("id", false),
    ]);
    for (value, is_wrong) in [("2024-02-01", false), ("soon", true), ("2024-02-01T12:00:00", true)] {
        let outline = wait(world.engine.outline(asked.clone(), [("p".into(), value.into())].into())).unwrap();
        assert_eq!(
            outline.steps.iter().map(|step| step.problem.is_some()).collect::<Vec<_>>(),
            [false, is_wrong, false],
            "{value}"
        );
    }
}
