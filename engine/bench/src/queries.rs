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

/// Other values that the specification's substitution rules allow, which a design for the first has not seen.
const OTHER_PARAMETERS: [&str; 22] = [
    "68",
    "37|COPPER|AFRICA",
    "MACHINERY|1995-03-22",
    "1996-05-01",
    "MIDDLE EAST|1997-01-01",
    "1993-01-01|0.03|25",
    "JAPAN|PERU",
    "KENYA|AFRICA|PROMO BRUSHED COPPER",
    "plum",
    "1994-06-01",
    "INDIA|FRACTION",
    "RAIL|TRUCK|1997-01-01",
    "pending|deposits",
    "1997-03-01",
    "1994-07-01",
    "Brand#21|LARGE PLATED|2|7|12|28|33|41|46|50",
    "Brand#52|JUMBO CAN",
    "313",
    "Brand#41|Brand#15|Brand#53|6|17|27",
    "ivory|1993-01-01|ROMANIA",
    "VIETNAM",
    "10|14|19|21|25|27|33",
];

pub fn all(scale: f64) -> Vec<(i32, String)> {
    filled(PARAMETERS, scale)
}

pub(crate) fn with_other_constants(scale: f64) -> Vec<(i32, String)> {
    filled(std::array::from_fn(|at| (OTHER_PARAMETERS[at], PARAMETERS[at].1)), scale)
}

fn filled(parameters: [(&str, Option<u32>); 22], scale: f64) -> Vec<(i32, String)> {
    let queries = (1..).zip(parameters).map(move |(number, (values, limit))| {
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
    });
    queries.collect()
}
