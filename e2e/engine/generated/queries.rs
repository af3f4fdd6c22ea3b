//! Queries over a parent table `p` and its child `c`.

use fastrand::Rng;

use super::columns::{Column, Kind, pick};

/// Writes pieces of a query over some columns.
struct Writer<'a>(&'a mut Rng, Vec<&'a Column>);

impl<'a> Writer<'a> {
    fn column(&mut self, kinds: &[Kind]) -> &'a Column {
        let fitting: Vec<_> =
            self.1.iter().copied().filter(|column| kinds.is_empty() || kinds.contains(&column.kind)).collect();
        fitting[self.0.usize(..fitting.len())]
    }

    fn condition(&mut self, depth: u8) -> String {
        let (column, op) = (self.column(&[]), *pick(self.0, &["=", "<>", "<", "<=", ">", ">="]));
        let (name, not, [one, other]) =
            (&column.name, *pick(self.0, &["", "", "NOT "]), [(); 2].map(|()| column.constant(self.0)));
        match (self.0.u8(..if depth > 0 { 13 } else { 9 }), column.kind) {
            (9.., _) => format!(
                "{not}({} {} {})",
                self.condition(depth - 1),
                pick(self.0, &["AND", "OR"]),
                self.condition(depth - 1)
            ),
            (0, _) => format!("{name} IS {not}NULL"),
            (_, Kind::Boolean) => format!("{not}{name}"),
            (1, _) => {
                format!("{name} {not}IN ({one}, {other}, {}, {})", column.constant(self.0), column.constant(self.0))
            }
            (2, kind) => format!("{name} {op} {}", self.column(&[kind]).name),
            (3..6, Kind::Text) => format!(
                "{name} {not}LIKE '{}'",
                pick(self.0, &["%green%", "re%", "% red %", "%blå", "%北京%re%", "r_d%"])
            ),
            (3, Kind::Date) => format!("EXTRACT(MONTH FROM {name}) {op} 2"),
            (3, Kind::Integer) => {
                format!("{name} + {} {} 0", self.column(&[Kind::Integer]).name, pick(self.0, &[">", "="]))
            }
            (6, _) => format!("{name} {not}BETWEEN {one} AND {other}"),
            _ => format!("{name} {op} {one}"),
        }
    }

    fn number(&mut self, depth: u8) -> String {
        match self.0.u8(..if depth > 0 { 9 } else { 4 }) {
            0 if depth == 0 => pick(self.0, &["2", "-3", "0.5"]).to_string(),
            0..4 => self.column(&[Kind::Integer, Kind::Decimal, Kind::Integer, Kind::Float]).name.clone(),
            4 => format!(
                "CASE WHEN {} THEN {} {}END",
                self.condition(0),
                self.number(depth - 1),
                pick(self.0, &["", "ELSE 0 ", "ELSE 1 "])
            ),
            _ => format!("({} {} {})", self.number(depth - 1), pick(self.0, &["+", "-", "*"]), self.number(depth - 1)),
        }
    }

    fn measure(&mut self) -> String {
        let (any, exact) =
            (&self.column(&[]).name, [(); 2].map(|()| &self.column(&[Kind::Integer, Kind::Decimal]).name));
        match self.0.u8(..13) {
            0 => "COUNT(*)".into(),
            1 => format!("COUNT({}{any})", pick(self.0, &["", "DISTINCT "])),
            2 | 3 => format!("{}({any})", pick(self.0, &["MIN", "MAX"])),
            4 => format!("{}({})", pick(self.0, &["VAR_SAMP", "STDDEV_POP"]), exact[0]),
            5 => format!("COVAR_POP({}, {})", exact[0], exact[1]),
            6 => format!("AVG({})", self.number(1)),
            7 => format!("SUM({}) FILTER (WHERE {})", exact[0], self.condition(0)),
            _ => format!("SUM({})", self.number(2)),
        }
    }

    fn key(&mut self) -> String {
        let column = self.column(&[]);
        match (column.kind, self.0.u8(..4)) {
            (Kind::Date, 0) => format!("EXTRACT(YEAR FROM {})", column.name),
            (Kind::Date, 1) => format!("CAST(date_trunc('month', {}) AS DATE)", column.name),
            (Kind::Decimal, 0) => format!("CAST({} AS INT)", column.name),
            (Kind::Text, 0) => format!("substr({}, 1, 2)", column.name),
            _ => column.name.clone(),
        }
    }
}

pub fn query(draw: &mut Rng, parent: &[Column], child: &[Column]) -> String {
    let inner = Writer(draw, child.iter().collect()).condition(0);
    let (from, id, columns): (_, _, Vec<_>) = match draw.u8(..9) {
        0..4 => ("c WHERE".to_owned(), "cid", child.iter().collect()),
        4 | 5 => ("c JOIN p ON pid = parent WHERE".to_owned(), "cid", child.iter().chain(parent).collect()),
        6 => (
            format!("p {} JOIN c ON pid = parent AND {inner} WHERE", pick(draw, &["LEFT", "FULL"])),
            "pid, cid",
            child.iter().chain(parent).collect(),
        ),
        7 => (
            format!("p WHERE {}EXISTS (SELECT 1 FROM c WHERE parent = pid AND {inner}) AND", pick(draw, &["", "NOT "])),
            "pid",
            parent.iter().collect(),
        ),
        _ => (
            format!("p WHERE (SELECT COUNT(*) FROM c WHERE parent = pid AND {inner}) < 3 AND"),
            "pid",
            parent.iter().collect(),
        ),
    };
    let mut write = Writer(draw, columns);
    let condition = if write.0.u8(..4) == 0 { "TRUE".to_owned() } else { write.condition(1) };
    if write.0.u8(..4) == 0 {
        let (first, order) = (&write.column(&[]).name, pick(write.0, &["", "DESC", "NULLS FIRST", "DESC NULLS LAST"]));
        return format!(
            "SELECT {first} AS a, {} AS b FROM {from} {condition} ORDER BY a {order}, {id} LIMIT 7",
            write.key()
        );
    }
    let mut keys: Vec<_> = (0..write.0.u8(..3)).map(|_| write.key()).collect();
    keys.dedup();
    let measures: Vec<_> = (0..write.0.u8(1..3)).map(|_| write.measure()).collect();
    let items: Vec<_> = keys.iter().chain(&measures).enumerate().map(|(at, item)| format!("{item} AS x{at}")).collect();
    let places: Vec<_> = (1..=keys.len()).map(|place| place.to_string()).collect();
    let grouped =
        if keys.is_empty() { String::new() } else { format!(" GROUP BY {0} ORDER BY {0}", places.join(", ")) };
    format!("SELECT {} FROM {from} {condition}{grouped}", items.join(", "))
}

/// Many-to-many and non-equality joins, windows, set operations, division, and wide columns under a limit.
pub fn harder_query(draw: &mut Rng, parent: &[Column], child: &[Column]) -> String {
    let [own, other] = [parent, child].map(|columns| Writer(draw, columns.iter().collect()).condition(0));
    let (at, kind, op) =
        (draw.usize(..parent.len()), *pick(draw, &["", "LEFT", "RIGHT", "FULL"]), *pick(draw, &["<", "<>", ">="]));
    let (not, order) = (*pick(draw, &["", "NOT"]), *pick(draw, &["", "DESC", "NULLS FIRST"]));
    let measure = Writer(draw, if at % 2 == 0 { parent } else { child }.iter().collect()).measure();
    let mut write = Writer(draw, child.iter().chain(parent).collect());
    match write.0.u8(..12) {
        0 | 1 => format!(
            "SELECT {}, {measure} AS m FROM p {kind} JOIN c ON p{at} = c{at} AND {other} GROUP BY 1 ORDER BY 1",
            write.key()
        ),
        2 => format!("SELECT pid, cid FROM p {kind} JOIN c ON p{at} {op} c{at} AND {own} AND {other} ORDER BY 1, 2"),
        3 => format!(
            "SELECT pid FROM p WHERE {not} EXISTS (SELECT 1 FROM c WHERE c1 = p1 AND c{at} {op} p{at}) OR {own} ORDER BY 1"
        ),
        4 => format!(
            "SELECT cid FROM c WHERE {not} EXISTS (SELECT 1 FROM p WHERE c0 = p0 AND (c{at} {op} p{at} OR c2 < p2)) ORDER BY 1"
        ),
        5 => {
            let call = pick(
                write.0,
                &["ROW_NUMBER()", "LAG(c4)", "LEAD(c1, 2, 7)", "SUM(c2)", "MAX(c5)", "COUNT(c0)", "AVG(c3)"],
            );
            let window = format!("PARTITION BY c{at} ORDER BY c0 {order}");
            format!(
                "SELECT {call} OVER ({window}, cid), RANK() OVER ({window}), SUM(c1) OVER ({window}) FROM c WHERE {other} ORDER BY cid"
            )
        }
        6 => {
            let operator = pick(write.0, &["UNION", "UNION ALL", "INTERSECT", "EXCEPT"]);
            format!(
                "SELECT p{at}, pid % 2 FROM p WHERE {own} {operator} SELECT c{at}, cid % 2 FROM c WHERE {other} ORDER BY 1, 2"
            )
        }
        7 => format!(
            "SELECT {measure} AS m, COUNT(d.n) FROM p JOIN c ON pid = parent JOIN (SELECT c{at} AS k, c1 AS n FROM c WHERE {other}) d ON k = p{at} WHERE {own}"
        ),
        8 => format!(
            "SELECT c0 / NULLIF(c1, 0), c2 % NULLIF(c1, 0), ABS(c3) / 3, c6 - c7 FROM c WHERE c{at} {op} (SELECT MAX(p{at}) FROM p WHERE {own}) ORDER BY cid"
        ),
        9 => format!(
            "SELECT p4, p5, p{at} AS a, COUNT(c{at}) AS n FROM p {kind} JOIN c ON pid = parent AND {other} GROUP BY pid, 1, 2, 3 HAVING {} ORDER BY n {order}, pid LIMIT 4",
            pick(write.0, &["TRUE", "p4 <> 're'", "MAX(p5) IS NOT NULL"])
        ),
        10 => format!(
            "SELECT p4, p5, c4, c5, {} AS k FROM p {kind} JOIN c ON pid = parent AND {own} WHERE {other} ORDER BY c{at} {order}, cid, pid LIMIT 3",
            write.key()
        ),
        _ => format!(
            "SELECT DISTINCT {} AS k FROM p JOIN c ON c0 = p0 AND c8 = p8 WHERE {} ORDER BY 1 {order} LIMIT 5 OFFSET 1",
            write.key(),
            write.condition(1)
        ),
    }
}
