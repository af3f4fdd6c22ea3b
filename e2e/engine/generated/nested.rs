//! Subqueries on subqueries, over up to four readings of the tables. Their columns share a few names, which they swap
//! and shadow, so a rule that goes by a column's name takes the wrong one.

use fastrand::Rng;

use super::columns::{Column, Kind, pick};

const NAMES: [&str; 4] = ["id", "v0", "v1", "v4"];
const COMPARISONS: [&str; 4] = ["<", "<>", ">=", "="];

/// An expression, and whether it is text rather than an integer.
type Value = (String, bool);

/// What follows `FROM`, and its columns under their table's name. Two of them at least are integers.
struct Source {
    from: String,
    values: Vec<Value>,
}

struct Writer<'a> {
    draw: &'a mut Rng,
    tables: [(&'static str, Vec<Value>); 2],
    aliases: usize,
}

impl Writer<'_> {
    fn alias(&mut self, relation: &str, columns: &[Value]) -> Source {
        self.aliases += 1;
        let alias = format!("t{}", self.aliases);
        let values = columns.iter().map(|(name, is_text)| (format!("{alias}.{name}"), *is_text)).collect();
        Source { from: format!("{relation} {alias}"), values }
    }

    fn value(&mut self, source: &Source, is_text: bool) -> String {
        let fitting = Vec::from_iter(source.values.iter().filter(|own| own.1 == is_text));
        if fitting.is_empty() { "'red'".into() } else { pick(self.draw, &fitting).0.clone() }
    }

    fn condition(&mut self, source: &Source) -> String {
        let is_text = pick(self.draw, &source.values).1;
        let ([one, other], op) = ([(); 2].map(|()| self.value(source, is_text)), pick(self.draw, &COMPARISONS));
        match self.draw.u8(..6) {
            0 => format!("{one} IS {}NULL", pick(self.draw, &["", "NOT "])),
            1 => format!("({} OR {})", self.condition(source), self.condition(source)),
            2 => format!("{one} {op} {other}"),
            _ if is_text => format!("{one} {op} 're'"),
            _ => format!("{one} {} {}", pick(self.draw, &COMPARISONS[..3]), self.draw.i8(-3..12)),
        }
    }

    fn equality(&mut self, left: &Source, right: &Source) -> String {
        format!("{} = {}", self.value(left, false), self.value(right, false))
    }

    /// One table or subquery, which reads the tables this many times.
    fn single(&mut self, readings: u8, depth: u8) -> Source {
        if readings == 1 && (depth == 0 || self.draw.bool()) {
            let (table, columns) = pick(self.draw, &self.tables).clone();
            return self.alias(table, &columns);
        }
        let shape = [false, false, self.draw.bool()];
        let (sql, columns) = self.query(readings, depth.saturating_sub(1), &shape);
        self.alias(&format!("({sql})"), &columns)
    }

    fn joined(&mut self, readings: u8, depth: u8) -> Source {
        if readings == 1 || (depth > 0 && self.draw.u8(..4) == 0) {
            return self.single(readings, depth);
        }
        let share = self.draw.u8(1..readings);
        let (left, right) = (self.joined(share, depth), self.single(readings - share, depth));
        let mut on = vec![self.equality(&left, &right)];
        on.extend((self.draw.u8(..3) == 0).then(|| self.equality(&left, &right)));
        let kind = *pick(self.draw, &["", "", "LEFT ", "RIGHT ", "FULL "]);
        let both = Source {
            from: format!("{} {kind}JOIN {}", left.from, right.from),
            values: [left.values, right.values].concat(),
        };
        on.extend((self.draw.u8(..3) == 0).then(|| self.condition(&both)));
        Source { from: format!("{} ON {}", both.from, on.join(" AND ")), ..both }
    }

    fn filtered(&mut self, readings: u8, depth: u8) -> Source {
        let apart = if readings > 1 && self.draw.u8(..3) == 0 { self.draw.u8(1..readings.min(3)) } else { 0 };
        let source = self.joined(readings - apart, depth);
        let mut conditions = Vec::from_iter(self.draw.bool().then(|| self.condition(&source)));
        if apart > 0 {
            let (mut inner, not) = (self.single(1, depth), *pick(self.draw, &["", "", "NOT "]));
            if apart == 2 {
                let other = self.single(1, 0);
                let from = format!("{} CROSS JOIN {}", inner.from, other.from);
                inner = Source { from, values: [inner.values, other.values].concat() };
            }
            let ([own, their], from) = ([&source, &inner].map(|side| self.value(side, false)), &inner.from);
            let ([one, other], op) =
                ([&source, &inner].map(|side| self.value(side, false)), pick(self.draw, &COMPARISONS));
            conditions.push(match self.draw.u8(..4) {
                0 => format!("{own} {not}IN (SELECT {their} FROM {from} WHERE {})", self.condition(&inner)),
                1 => format!("{one} {op} (SELECT MAX({other}) FROM {from} WHERE {own} = {their})"),
                _ => format!("{not}EXISTS (SELECT 1 FROM {from} WHERE {own} = {their} AND {one} {op} {other})"),
            });
        }
        let clause = if conditions.is_empty() { String::new() } else { format!(" WHERE {}", conditions.join(" AND ")) };
        Source { from: source.from + &clause, ..source }
    }

    fn select(&mut self, readings: u8, depth: u8, columns: &[Value]) -> String {
        let source = self.filtered(readings, depth);
        let mut items = Vec::from_iter(columns.iter().map(|(_, is_text)| self.value(&source, *is_text)));
        let (mut distinct, mut grouped) = ("", String::new());
        match self.draw.u8(..8) {
            0..3 => {
                let measured = self.draw.usize(..4);
                if let Some(item) = items.get_mut(measured) {
                    let calls = ["MIN(", "MAX(", "COUNT(", "COUNT(DISTINCT ", "SUM("];
                    *item = format!("{}{item})", pick(self.draw, &calls[..if columns[measured].1 { 2 } else { 5 }]));
                }
                let mut keys = Vec::from_iter(items.iter().filter(|item| item.starts_with('t')).cloned());
                self.draw.shuffle(&mut keys);
                grouped = format!(" GROUP BY {}", keys.join(", "));
            }
            3 => distinct = "DISTINCT ",
            4 => {
                let call = *pick(self.draw, &["RANK()", "COUNT(*)", "DENSE_RANK()"]);
                items[1] = format!("{call} OVER (PARTITION BY {} ORDER BY {})", items[2], items[1]);
            }
            _ => {}
        }
        let at = self.draw.usize(..2);
        items[at] = pick(self.draw, &["#", "#", "-#", "7 - #", "# % 3", "COALESCE(#, 1)"]).replace('#', &items[at]);
        let named = items.iter().zip(columns).map(|(item, (name, _))| format!("{item} AS {name}"));
        format!("SELECT {distinct}{} FROM {}{grouped}", Vec::from_iter(named).join(", "), source.from)
    }

    fn columns(&mut self, shape: &[bool]) -> Vec<Value> {
        let mut names = NAMES;
        self.draw.shuffle(&mut names);
        names.iter().zip(shape).map(|(name, is_text)| (name.to_string(), *is_text)).collect()
    }

    /// By every column, so that a limit has one answer.
    fn order(&mut self) -> String {
        let mut places = [1, 2, 3];
        self.draw.shuffle(&mut places);
        let key = |place| format!("{place}{}", pick(self.draw, &["", " DESC NULLS LAST", " NULLS FIRST"]));
        format!(" ORDER BY {}", places.map(key).join(", "))
    }

    fn query(&mut self, readings: u8, depth: u8, shape: &[bool]) -> (String, Vec<Value>) {
        let columns = self.columns(shape);
        let sql = if readings > 1 && self.draw.u8(..5) == 0 {
            let (others, operator) =
                (self.columns(shape), *pick(self.draw, &["UNION", "UNION ALL", "UNION ALL", "INTERSECT", "EXCEPT"]));
            format!("{} {operator} {}", self.select(readings - 1, depth, &columns), self.select(1, depth, &others))
        } else {
            self.select(readings, depth, &columns)
        };
        let limit = if self.draw.u8(..5) == 0 { self.order() + " LIMIT 9" } else { String::new() };
        (sql + &limit, columns)
    }
}

/// The columns have their final names, and `ids` are those of the two primary keys.
pub fn nested_query(draw: &mut Rng, parent: &[Column], child: &[Column], ids: [&str; 2], readings: u8) -> String {
    let values = |keys: &[&str], columns: &[Column]| {
        let fitting = columns.iter().filter(|column| matches!(column.kind, Kind::Integer | Kind::Text));
        let keys = keys.iter().map(|key| (key.to_string(), false));
        Vec::from_iter(keys.chain(fitting.map(|column| (column.name.clone(), column.kind == Kind::Text))))
    };
    let tables = [("p", values(&ids[..1], parent)), ("c", values(&[ids[1], "parent"], child))];
    let mut write = Writer { draw, tables, aliases: 0 };
    let (readings, shape) = (write.draw.u8(1..=readings), [false, false, write.draw.bool()]);
    let (sql, _) = write.query(readings.max(2), 2, &shape);
    if sql.ends_with("LIMIT 9") { sql } else { sql + &write.order() + " LIMIT 500" }
}
