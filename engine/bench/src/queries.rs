//! The 22 queries: `tpchgen`'s templates, with the specification's validation parameters and row limits.

const PARAMETERS: [(&str, Option<u32>); 22] = [
    ("90", None),
    ("15|BRASS|EUROPE", Some(100)),
    ("BUILDING|1995-03-15", Some(10)),
    ("1993-07-01", None),
    ("ASIA|1994-01-01", None),
    ("1994-01-01|0.06|24", None),
    ("FRANCE|GERMANY", None),
    ("BRAZIL|AMERICA|ECONOMY ANODIZED STEEL", None),
    ("green", None),
    ("1993-10-01", Some(20)),
    ("GERMANY|FRACTION", None),
    ("MAIL|SHIP|1994-01-01", None),
    ("special|requests", None),
    ("1995-09-01", None),
    ("1996-01-01", None),
    ("Brand#45|MEDIUM POLISHED|49|14|23|45|19|3|36|9", None),
    ("Brand#23|MED BOX", None),
    ("300", Some(100)),
    ("Brand#12|Brand#23|Brand#34|1|10|20", None),
    ("forest|1994-01-01|CANADA", None),
    ("SAUDI ARABIA", Some(100)),
    ("13|31|23|29|30|18|17", None),
];

pub(crate) fn all(scale: f64) -> impl Iterator<Item = (i32, String)> {
    (1..).zip(PARAMETERS).map(move |(number, (values, limit))| {
        let mut sql =
            tpchgen::q_and_a::queries::query(number).unwrap_or_default().replace(":s", "").replace("day (3)", "day");
        // From the last, so that :1 does not take the start of :10.
        for (position, value) in values.split('|').collect::<Vec<_>>().into_iter().enumerate().rev() {
            sql = sql
                .replace(&format!(":{}", position + 1), &value.replace("FRACTION", &format!("{:.10}", 0.0001 / scale)));
        }
        let statements: Vec<_> = sql.split(';').map(str::trim).collect();
        // Query 15 makes a view, which is the same as a named subquery.
        let sql = match statements[0].strip_prefix("create view").and_then(|view| view.split_once(") as")) {
            Some((name, body)) => format!("with {name}) as ({body}) {}", statements[1]),
            None => statements[0].to_owned(),
        };
        (number, limit.map_or_else(|| sql.clone(), |limit| format!("{sql} limit {limit}")))
    })
}
