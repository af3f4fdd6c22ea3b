//! Writes the selects out, each but the last as a part of `WITH`.

use std::collections::HashSet;

use super::rows::{Column, Rows, Value};
use crate::sql::syntax::quoted;

const LINE: usize = 100;

#[derive(Clone)]
pub(super) enum Body {
    Select(Box<Rows>),
    Text(String),
}

/// A part of `WITH`, under its heading: a name, and perhaps its columns' names.
pub(super) type Named = (String, Body);

pub(super) fn list(lead: &str, items: &[String]) -> String {
    let line = format!("{lead} {}", items.join(", "));
    if line.len() <= LINE { line } else { format!("{lead}\n  {}", items.join(",\n  ")) }
}

fn item(rows: &Rows, column: &Column) -> String {
    match &column.value {
        Value::From { name, .. } if *name == column.heading => rows.term_of(column).sql,
        _ => format!("{} AS {}", rows.term_of(column).sql, quoted(&column.heading)),
    }
}

/// The select list, with a star for each table whose columns all stand there unchanged.
fn items(rows: &Rows, columns: &[&Column], is_wanted: impl Fn(&Column) -> bool, may_star: bool) -> Vec<String> {
    let (mut items, mut rest) = (Vec::new(), columns);
    while let [column, after @ ..] = rest {
        let is_all = |(source, names): &&(String, Vec<String>)| {
            let is_same = |(column, own): (&&Column, &String)| matches!(&column.value, Value::From { source: from, name } if from == source && name == own && column.heading == *own);
            may_star && rest.len() >= names.len() && rest.iter().zip(names).all(is_same)
        };
        rest = match rows.sources.iter().find(is_all) {
            Some((source, names)) => {
                items.push(if rows.sources.len() > 1 { format!("{}.*", quoted(source)) } else { "*".into() });
                &rest[names.len()..]
            }
            None => {
                items.extend(is_wanted(column).then(|| item(rows, column)));
                after
            }
        };
    }
    if items.is_empty() { columns.first().map(|column| item(rows, column)).into_iter().collect() } else { items }
}

/// `wanted` holds the words of the SQL that follows, and is `None` for the last select.
fn select(rows: &Rows, wanted: Option<&HashSet<String>>) -> String {
    let columns: Vec<_> = rows.columns.iter().filter(|column| wanted.is_some() || !column.is_hidden).collect();
    let is_summary = !rows.groups.is_empty();
    let is_wanted = |column: &Column| {
        is_summary
            || column.is_computed()
            || wanted.is_none_or(|wanted| words(&column.heading).all(|word| wanted.contains(&word)))
    };
    let may_star = !is_summary && (wanted.is_none() || rows.sources.len() == 1);
    let mut lines = vec![list("SELECT", &items(rows, &columns, is_wanted, may_star))];
    lines.push(format!("FROM {}", quoted(&rows.sources[0].0)));
    lines.extend(rows.joins.iter().cloned());
    lines.extend((!rows.conditions.is_empty()).then(|| format!("WHERE {}", rows.conditions.join("\n  AND "))));
    lines.extend((!rows.groups.is_empty()).then(|| list("GROUP BY", &rows.groups)));
    lines.extend(rows.having.iter().map(|having| format!("HAVING {having}")));
    let keys = rows.order.iter().filter_map(|key| {
        let column = rows.by_handle(key.column)?;
        let name = if column.is_hidden { column.sql(true) } else { quoted(&column.heading) };
        Some(match (key.descending, key.empty_first) {
            (false, false) => name,
            (false, true) => format!("{name} NULLS FIRST"),
            (true, false) => format!("{name} DESC NULLS LAST"),
            (true, true) => format!("{name} DESC"),
        })
    });
    let keys: Vec<_> = keys.filter(|_| wanted.is_none() || rows.limit.is_some()).collect();
    lines.extend((!keys.is_empty()).then(|| list("ORDER BY", &keys)));
    lines.extend(rows.limit.clone());
    lines.join("\n")
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Indents the lines that begin outside quotes.
fn indented(sql: &str) -> String {
    let (mut quote, mut text) = (None, String::from("  "));
    for c in sql.chars() {
        text.push(c);
        match c {
            '\'' | '"' if quote.is_none() => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            '\n' if quote.is_none() => text += "  ",
            _ => {}
        }
    }
    text
}

/// Leaves out the parts, and their columns, that nothing after them names.
pub(super) fn render(parts: &[Named], last: &Rows) -> String {
    let end = select(last, None);
    let mut wanted: HashSet<_> = words(&end).chain(last.visible().flat_map(|column| words(&column.heading))).collect();
    let mut written = Vec::new();
    for (heading, body) in parts.iter().rev() {
        if !words(heading).next().is_some_and(|name| wanted.contains(&name)) {
            continue;
        }
        let sql = match body {
            Body::Select(rows) => indented(&select(rows, Some(&wanted))),
            // A comment in it may hold a lone quote.
            Body::Text(sql) if sql.contains("--") || sql.contains("/*") => sql.clone(),
            Body::Text(sql) => indented(sql),
        };
        wanted.extend(words(&sql));
        written.push(format!("{heading} AS (\n{sql}\n)"));
    }
    written.reverse();
    if written.is_empty() { end } else { format!("WITH {}\n{end}", written.join(",\n")) }
}
