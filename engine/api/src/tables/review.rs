//! What sites have learned of a table, as one page for a security review. It has no script, and fetches nothing.

use hadal_crypto::PublicIdentity;
use hadal_plan::TablePolicy;
use hadal_protocol::RELEASE;
use hadal_workspace::{DisclosedFact, now_ms};

use super::{Learned, SiteLearned};
use crate::time::day;

const STYLE: &str = "body{font:15px/1.5 system-ui,sans-serif;max-width:56rem;margin:2rem auto;padding:0 1rem;overflow-wrap:anywhere}:root{color-scheme:light dark}\
    table{width:100%;border-collapse:collapse}th,td{padding:.4rem 1rem .4rem 0;border-bottom:1px solid #8884;text-align:left;vertical-align:top}\
    td:first-child{width:30%}td:last-child{width:1%;white-space:nowrap}tr{break-inside:avoid}h2{margin-top:2.5rem}";

fn tag(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>", text.replace('&', "&amp;").replace('<', "&lt;"))
}

fn row(fact: &DisclosedFact, policy: &TablePolicy) -> String {
    let column = |name: &String| match policy.position(name) {
        Some(at) => format!("{name} ({})", policy.columns[at].sensitivity),
        None => name.clone(),
    };
    let columns = Vec::from_iter(fact.columns.iter().map(column)).join(", ");
    let cells =
        [if columns.is_empty() { "The table" } else { &columns }, &fact.text.replace('`', ""), &day(fact.since)];
    format!("<tr>{}</tr>\n", cells.map(|text| tag("td", text)).concat())
}

fn section(site: &SiteLearned, policy: &TablePolicy) -> String {
    let mut text = tag("h2", &format!("{}{}", site.title, if site.is_present { ", where it is now" } else { "" }));
    text.extend(site.lines.iter().map(|line| tag("p", line)));
    for part in &site.parts {
        let rows = String::from_iter(part.facts.iter().map(|fact| row(fact, policy)));
        text += &format!(
            "{}\n<table><tr><th>About</th><th>What</th><th>First shown</th></tr>\n{rows}</table>\n",
            tag("h3", part.title)
        );
    }
    text
}

pub(super) fn document(learned: &Learned, policy: &TablePolicy, workspace: PublicIdentity) -> String {
    let title = format!("What sites have learned of {}", learned.table);
    let made = format!(
        "Written on {} by Hadal {RELEASE}, in the workspace {workspace}. Sensitivities are as the policy now has them, and days are in UTC. It is not signed.",
        day(now_ms())
    );
    let notes = String::from_iter(learned.notes.iter().chain([&made]).map(|note| tag("p", note)));
    let sites = String::from_iter(learned.sites.iter().map(|site| section(site, policy)));
    format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">{}<style>{STYLE}</style>\n{}\n{notes}\n{sites}</html>\n",
        tag("title", &title),
        tag("h1", &title)
    )
}
