//! Steps to SQL and back, and handwritten SQL to steps.

use fastrand::Rng;
use hadal_builder::{Kind, Question, StepColumn, quoted};
use serde_json::{Value, json};

use crate::shop::*;
use crate::world::*;

fn pick<T: Clone>(draw: &mut Rng, among: &[T]) -> T {
    among[draw.usize(..among.len())].clone()
}

fn condition(draw: &mut Rng, columns: &[StepColumn], depth: u8) -> Value {
    let column = pick(draw, columns);
    let values: &[&str] = match column.kind {
        _ if depth > 0 && draw.u8(..4) == 0 => {
            return json!({ "kind": pick(draw, &["all", "any"]), "of": [condition(draw, columns, depth - 1), condition(draw, columns, depth - 1)] });
        }
        kind if kind.is_time() && draw.bool() => {
            let unit = pick(draw, &["day", "week", "month", "quarter", "year"]);
            return json!({ "kind": "relative", "column": column.id, "unit": unit, "from": -draw.i32(1..3000), "to": draw.i32(-1..2) });
        }
        kind if kind.is_time() => &["2024-02-01", "2024-04-10"],
        kind if kind.is_number() => &["-1", "2", "10.5"],
        Kind::Boolean => &["true", "false"],
        _ => &["Oslo", "O'Bo", "nut", "a''b\\'", ""],
    };
    let tests = [
        ("is", 1),
        ("is", 2),
        ("isNot", 2),
        ("differs", 1),
        ("atLeast", 1),
        ("less", 1),
        ("between", 2),
        ("notEmpty", 0),
        ("empty", 0),
        ("lacks", 1),
        ("starts", 1),
    ];
    let (how, count) = pick(draw, &tests);
    test(&column.id, how, (0..count).map(|_| json!(pick(draw, values))).collect())
}

fn step(draw: &mut Rng, columns: &[StepColumn], number: usize) -> Value {
    let of_kind = |draw: &mut Rng, is: fn(Kind) -> bool| {
        let fit: Vec<_> = columns.iter().filter(|column| is(column.kind)).cloned().collect();
        pick(draw, if fit.is_empty() { columns } else { &fit }).id
    };
    let (any, amount, whole, time) = (
        of_kind(draw, |_| true),
        of_kind(draw, Kind::is_number),
        of_kind(draw, |kind| kind == Kind::Integer),
        of_kind(draw, Kind::is_time),
    );
    match draw.u8(..12) {
        0..3 => {
            let (name, key) =
                pick(draw, &[("customers", "id"), ("orders", "id"), ("orders", "customer"), ("lines", "order_id")]);
            let mut join = join(
                name,
                pick(draw, &["inner", "left", "left", "right", "full", "hasMatch", "hasNoMatch"]),
                &whole,
                key,
            );
            join["name"] = json!(pick(draw, &[name.to_owned(), format!("side {number}")]));
            join
        }
        3 => {
            let formula = pick(
                draw,
                &["$a / $b + 1", "DIV($b + 7, $b) * 2", "($a - 1) / ($b * 2) / 3", "CASE WHEN $a > 2 THEN 'it''s' END"],
            );
            let formula = formula.replace("$a", &quoted(&amount)).replace("$b", &quoted(&whole));
            json!({ "kind": "custom", "name": format!("made {number}"), "formula": formula })
        }
        4 | 5 => filter(condition(draw, columns, 2)),
        6..9 => {
            let period = json!({ "kind": "period", "unit": pick(draw, &["hour", "day", "week", "month", "quarter", "year"]), "markPartial": draw.bool() });
            let bins = json!({ "kind": "bins", "width": pick(draw, &[None, Some("2"), Some("2.5")]) });
            let mut groups = vec![
                by(&any),
                json!({ "name": "when", "column": time, "into": period }),
                json!({ "name": "bin", "column": amount, "into": bins }),
            ];
            groups.retain(|_| draw.bool());
            let totals =
                ["count", "distinct", "sum", "sum", "sum", "average", "max", "median", "percentile", "deviation"];
            let measures = (0..draw.usize(1..3)).map(|at| {
                let (total, only) = (pick(draw, &totals), (draw.u8(..3) == 0).then(|| condition(draw, columns, 1)));
                let show = pick(draw, &[None, None, None, Some("share"), Some("running"), Some("change"), Some("percentChange")]);
                let percent = (total == "percentile").then_some(33.3);
                measure(total, Some(&amount), json!({ "name": format!("m{at}"), "only": only, "once": draw.bool(), "show": show, "percent": percent }))
            });
            summarize(json!(groups), measures.collect())
        }
        9 => {
            json!({ "kind": "columns", "keep": [{ "column": any, "name": format!("kept {number}") }, { "column": amount }] })
        }
        10 => json!({ "kind": "append", "source": table(pick(draw, &["orders", "customers"])) }),
        _ => json!({ "kind": "sort", "by": [{ "column": any, "descending": draw.bool() }] }),
    }
}

/// The rows in one order, with floats rounded, since their sums depend on the order of adding.
fn rows(world: &World, sql: &str) -> Vec<Vec<String>> {
    let cell = |cell: Option<String>| {
        cell.map_or("NULL".into(), |text| text.parse::<f64>().map_or(text, |number| format!("{:.6}", number + 0.0)))
    };
    let rows = world.rows(sql).unwrap_or_else(|failure| panic!("{failure}\n{sql}"));
    let mut rows: Vec<Vec<_>> = rows.into_iter().map(|row| row.into_iter().map(cell).collect()).collect();
    rows.sort();
    rows
}

/// The words that tell one kind of step, test, grouping or total from another.
fn features(question: &Question) -> Vec<String> {
    let json = serde_json::to_string(&question.steps).unwrap();
    let marks = [
        "\"how\":\"",
        "\"show\":\"",
        "\"total\":\"",
        "\"kind\":\"relative",
        "\"kind\":\"formula",
        "\"kind\":\"period",
        "\"kind\":\"bins",
        "\"kind\":\"append",
        "\"markPartial\":t",
    ];
    let found = marks.iter().flat_map(|mark| {
        json.split(mark).skip(1).map(move |rest| format!("{mark}{}", rest.split(['"', '}']).next().unwrap()))
    });
    found.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

#[test]
fn random_steps_come_back_from_their_sql() {
    let world = shop();
    let cases = std::env::var("HADAL_CASES").map_or(40, |cases| cases.parse().unwrap());
    for seed in 0..cases {
        let mut draw = Rng::with_seed(seed);
        let (mut steps, time_zone) = (
            vec![data(pick(&mut draw, &["orders", "orders", "customers", "lines"]))],
            draw.bool().then(|| "Asia/Kolkata".to_owned()),
        );
        let asked = |steps: &[Value]| Question { time_zone: time_zone.clone(), ..question(steps) };
        let mut outline = world.outline(&asked(&steps));
        for number in 0..draw.usize(2..8) {
            steps.push(step(&mut draw, &outline.steps.last().unwrap().columns, number));
            match world.outline(&asked(&steps)) {
                next if next.sql.is_some() => outline = next,
                _ => _ = steps.pop(),
            }
        }
        let sql = outline.sql.unwrap();
        let opened =
            wait(world.engine.steps_of(sql.clone())).unwrap_or_else(|failure| panic!("seed {seed}: {failure}\n{sql}"));
        let again = world.outline(&opened);
        let headings = |columns: &[StepColumn]| columns.iter().map(|column| column.heading.clone()).collect::<Vec<_>>();
        let context = format!("seed {seed}\n{sql}\n\n{}", again.sql.as_ref().unwrap());
        assert_eq!(features(&opened), features(&asked(&steps)), "{context}");
        assert_eq!(
            headings(&again.steps.last().unwrap().columns),
            headings(&outline.steps.last().unwrap().columns),
            "{context}"
        );
        assert_eq!(rows(&world, &again.sql.unwrap()), rows(&world, &sql), "{context}");
    }
}

#[test]
fn handwritten_sql_opens_with_the_same_answer() {
    let world = shop();
    for sql in [
        "SELECT c.city, SUM(l.quantity * l.\"unit price\") / COUNT(*) AS each, SUM(quantity) / 4 FROM lines l JOIN orders o ON o.id = l.order_id, customers c \
         WHERE c.id = o.customer AND name <> 'Cy' GROUP BY 1 HAVING COUNT(DISTINCT o.id) > 1",
        "SELECT c.id, o.id FROM customers c LEFT JOIN orders o ON o.customer + 0 = c.id AND o.freight > 5 ORDER BY 1 DESC, 2",
        "SELECT name FROM customers c WHERE NOT EXISTS (SELECT 1 FROM orders WHERE customer = c.id AND note LIKE '%ush%') ORDER BY credit DESC, id LIMIT 2 OFFSET 1",
        "SELECT * FROM orders WHERE id IN (SELECT order_id FROM lines GROUP BY order_id HAVING SUM(quantity) > 5) ORDER BY id",
        "WITH busy (who, n) AS (SELECT customer, COUNT(*) FROM orders GROUP BY customer) SELECT DISTINCT n FROM busy JOIN customers ON who = id ORDER BY n",
        "SELECT * FROM customers c, lines l, orders o WHERE o.customer = c.id AND l.order_id = o.id ORDER BY o.id, quantity",
        "SELECT c.id, o.id FROM customers c LEFT JOIN orders o ON o.freight BETWEEN c.id AND c.credit ORDER BY 1, 2",
        "SELECT item, ROUND(100.0 * COUNT(*) / SUM(COUNT(*)) OVER (), 1), SUM(quantity) * 1.0 / SUM(SUM(quantity)) OVER () FROM lines GROUP BY 1 ORDER BY 1",
        "SELECT city FROM customers UNION SELECT item FROM lines ORDER BY 1",
        "SELECT * FROM customers JOIN (SELECT customer AS id, MAX(day) FROM orders GROUP BY ALL) t USING (id) ORDER BY id",
        "SELECT UPPER(item), COUNT(*) FROM lines WHERE item <> 'a''''b' AND (quantity > 6 OR NOT quantity > 1) GROUP BY UPPER(item) ORDER BY SUM(quantity)",
    ] {
        let opened = wait(world.engine.steps_of(sql.into())).unwrap_or_else(|failure| panic!("{failure}\n{sql}"));
        assert_eq!(world.ask(&opened).unwrap(), world.answer(sql).unwrap(), "{sql}");
    }
}

#[test]
fn sql_that_steps_cannot_express_is_refused_by_its_clause() {
    let world = shop();
    for (sql, clause, column) in [
        ("SELECT id, RANK() OVER (ORDER BY day) FROM orders", "window function", 12),
        (
            "SELECT id FROM orders o WHERE freight > (SELECT AVG(freight) FROM orders WHERE customer = o.customer)",
            "a subquery",
            42,
        ),
        ("SELECT id FROM orders WHERE id NOT IN (SELECT order_id FROM lines)", "NOT IN", 29),
        ("SELECT id FROM orders EXCEPT SELECT id FROM customers", "EXCEPT", 30),
        ("SELECT item, COUNT(*) FROM lines GROUP BY ROLLUP (item)", "ROLLUP", 51),
        ("SELECT STRING_AGG('a', item) FROM lines", "STRING_AGG", 8),
    ] {
        let failure = wait(world.engine.steps_of(sql.into())).unwrap_err();
        assert!(failure.message.contains(clause), "{failure}");
        assert_eq!(failure.span.map(|span| span.column), Some(column), "{sql}");
    }
}
