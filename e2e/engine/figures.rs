//! Choosing a chart, and cutting a result down to what it draws.

use hadal_api::Drawn;
use hadal_report::ChartKind::{Bar, HeatMap, Histogram, Line, Number, Scatter, Table};
use serde_json::{Value, json};

use crate::shop::*;
use crate::world::*;

fn draw(world: &World, query: Value, chart: Value) -> Result<Drawn, hadal_api::Failure> {
    let run = world.run(&world.engine.sql_of(&typed(query.clone()))?.0, &[])?;
    wait(world.engine.draw(run, typed(query), typed(chart), None))
}

#[test]
fn a_chart_is_chosen_from_the_results_shape() {
    let world = shop();
    for (sql, kind) in [
        ("SELECT COUNT(*) FROM orders", Number),
        ("SELECT item, SUM(quantity) FROM lines GROUP BY item", Bar),
        ("SELECT customer, COUNT(*) FROM orders GROUP BY customer", Bar),
        ("SELECT note, day, COUNT(*) FROM orders GROUP BY 1, 2", Line),
        ("SELECT freight FROM orders", Histogram),
        ("SELECT quantity, \"unit price\" FROM lines", Scatter),
        ("SELECT value % 10 AS a_id, value / 10 AS b_id, value FROM range(100)", HeatMap),
        ("SELECT * FROM orders", Table),
    ] {
        assert_eq!(draw(&world, sql_query(sql), json!(null)).unwrap().chart.kind, kind, "{sql}");
    }
    let months =
        steps_query(&[data("orders"), summarize(json!([monthly("day")]), json!([measure("count", None, json!({}))]))]);
    let figure = draw(&world, months, json!(null)).unwrap().figure;
    assert_eq!(
        (figure.kind, figure.columns.len(), &figure.columns[0].partial[..]),
        (Line, 2, &["2024-01-01".to_owned()][..])
    );
}

#[test]
fn a_figure_holds_only_what_is_drawn_and_says_what_it_leaves_out() {
    let world = shop();
    let figure = |sql, chart| draw(&world, sql_query(sql), chart).map(|drawn| drawn.figure);
    let bars =
        figure("SELECT * FROM lines ORDER BY item", json!({ "kind": "bar", "by": ["item"], "values": ["unit price"] }))
            .unwrap();
    assert_eq!(
        (spelled(bars.rows), bars.notes.concat()),
        ("bolt 2.50; cog 9.00; nut 2.00".into(), "Rows with the same item are added up.".into())
    );

    let many = "SELECT value AS n, value * 0.01 - 1 AS x FROM range(12000) ORDER BY n";
    let points = figure(many, json!({ "kind": "scatter", "by": ["n"], "values": ["x"] })).unwrap();
    assert_eq!(
        (points.rows.len(), points.notes.concat()),
        (10_000, "Shows the first 10,000 of 12,000 rows. The other 2,000 are left out.".into())
    );
    let table = figure(many, json!({ "columns": { "n": { "hidden": true }, "x": { "total": true } } })).unwrap();
    assert_eq!(table.columns.iter().map(|column| column.total.as_deref()).collect::<Vec<_>>(), [Some("707940.00")]);
    let pie =
        figure("SELECT value AS n, value AS x FROM range(10)", json!({ "kind": "pie", "by": ["n"], "values": ["x"] }))
            .unwrap();
    assert_eq!((spelled(pie.rows[6..].to_vec()), pie.rest.as_deref()), ("3 3; 3 others 3".into(), Some("3 others")));
    let bins = figure("SELECT credit FROM customers", json!({ "kind": "histogram", "by": ["credit"] })).unwrap();
    assert_eq!((spelled(bins.rows), bins.notes.len()), ("5 10 1; 30 35 1; 100 105 2".into(), 1));
    assert_says(
        figure("SELECT 1 AS a", json!({ "kind": "line", "by": ["day"], "values": ["a"] })),
        "the column day, which the result no longer has",
    );
}
