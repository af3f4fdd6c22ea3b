//! The commands that the docs name in a sentence or a table, held to the programs' help and to the tests.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use crate::command_line::{LONG_SUITES, SHORT_SUITES, run};
use crate::guide::{commands_in, pages, run_in_setting};
use crate::world::*;

const SCRIPT: &str = include_str!("reference.sh");
/// It is for the window, so the help leaves it out.
const HIDDEN: &str = "hadal serve --stdio";

/// The help of each command, such as `hadal site` and `hadal site add`.
static HELP: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let (mut all, mut waiting) = (BTreeMap::new(), vec!["hadal".to_owned(), "hadal-worker".to_owned()]);
    while let Some(name) = waiting.pop() {
        let mut words = name.split(' ');
        let mut command = Command::new(program(words.next().unwrap()));
        command.args(words).arg("--help");
        let help = run(command).1;
        waiting.extend(subcommands(&help).iter().map(|own| format!("{name} {own}")));
        all.insert(name, help);
    }
    all
});

fn subcommands(help: &str) -> Vec<&str> {
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help").collect()
}

/// Those that have no subcommands.
fn commands() -> impl Iterator<Item = &'static str> {
    HELP.iter().filter(|(_, help)| subcommands(help).is_empty()).map(|(name, _)| name.as_str())
}

fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|own: char| !own.is_alphanumeric() && own != '-')
}

/// What stands between backticks, outside the page's blocks.
fn spans_in(page: &str) -> impl Iterator<Item = &str> {
    page.split("```").step_by(2).flat_map(|prose| prose.split('`').skip(1).step_by(2))
}

/// The first column of the table of commands, which leaves out the program's name.
fn listed() -> Vec<String> {
    let page = include_str!("../../docs/command-line.md");
    let rows = page.lines().skip_while(|line| *line != "| Command | Does |").take_while(|line| !line.is_empty());
    let spans = rows.flat_map(|row| spans_in(row.split(" | ").next().unwrap()));
    spans.filter(|span| !span.starts_with('[')).map(|span| format!("hadal {span}")).collect()
}

fn begins_with(span: &str, command: &str) -> bool {
    format!("{span} ").starts_with(&format!("{command} "))
}

/// The first subcommand, benchmark or flag that the programs lack.
fn unknown_in(span: &str) -> Option<&str> {
    let (command, help) = HELP.iter().rfind(|(command, _)| begins_with(span, command)).unwrap();
    let rest = span[command.len()..].trim_start();
    let takes_a_name = command == "hadal bench" || !subcommands(help).is_empty();
    let name = words_in(rest).next().filter(|word| takes_a_name && word.starts_with(char::is_lowercase));
    let is_suite = |name: &str| help.contains(&format!("- {name}:"));
    let mut flags = words_in(rest).filter(|word| word.starts_with("--"));
    name.filter(|name| !is_suite(name)).or_else(|| flags.find(|flag| words_in(help).all(|own| own != *flag)))
}

#[test]
fn the_docs_name_only_real_commands_and_flags() {
    let mut spans = listed();
    for (_, page) in pages() {
        spans.extend(spans_in(&page).map(|span| span.trim_start_matches("./").replace('\n', " ")));
    }
    spans.retain(|span| (span.starts_with("hadal ") || span.starts_with("hadal-worker ")) && span != HIDDEN);
    assert!(spans.len() > 100, "{spans:?}");
    for span in &spans {
        assert_eq!(unknown_in(span), None, "{span}");
    }
    let mistaken = ["hadal sight add", "hadal site ad NAME", "hadal bench tpcx", "hadal verify [--pool]"];
    assert_eq!(mistaken.map(unknown_in), ["sight", "ad", "tpcx", "--pool"].map(Some));
}

#[test]
fn the_docs_name_only_real_npm_scripts() {
    let package: serde_json::Value = serde_json::from_str(include_str!("../../package.json")).unwrap();
    let manual = String::from_iter(pages().into_iter().map(|(_, page)| page));
    let names = Vec::from_iter(manual.split("npm run ").skip(1).flat_map(|rest| rest.split(['`', ' ', '\n']).next()));
    assert!(names.len() > 10, "{names:?}");
    for name in names {
        assert!(package["scripts"][name].is_string(), "npm run {name}");
    }
}

#[test]
fn every_command_is_listed_in_the_docs_and_run_by_a_test() {
    let e2e = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let sources = ["engine", "app/harness"].iter().flat_map(|folder| files_in(&e2e.join(folder)));
    let sources = String::from_iter(sources.flat_map(fs::read_to_string));
    let scripts = String::from_iter(pages().iter().map(|(_, page)| commands_in(page))) + SCRIPT;
    let (scripts, listed) = (scripts.replace(['\n', ')'], " "), listed());
    for command in commands().filter_map(|name| name.strip_prefix("hadal ")) {
        let (in_a_shell, arguments) = (format!("hadal {command} "), format!("[\"{}\"", command.replace(' ', "\", \"")));
        assert!(scripts.contains(&in_a_shell) || sources.contains(&arguments), "no test runs {in_a_shell}");
        let name = in_a_shell.trim_end();
        assert!(listed.iter().any(|span| begins_with(span, name)), "docs/command-line.md lacks {name}");
    }
    for line in HELP["hadal bench"].lines().filter_map(|line| line.trim().strip_prefix("- ")) {
        let suite = line.split(':').next().unwrap();
        assert!(words_in(SHORT_SUITES).chain(words_in(LONG_SUITES)).any(|own| own == suite), "no test runs {suite}");
    }
}

#[test]
fn the_commands_that_no_guide_shows_run() {
    run_in_setting(SCRIPT);
}
