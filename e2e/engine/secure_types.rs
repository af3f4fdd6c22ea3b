//! What a policy declares of a column's values holds for every row, however it came.

use hadal_api::ImportMode::{Append, Replace};
use hadal_api::{NamedPolicy, Outcome, Rework, Source};
use hadal_import::{PolicyFile, write_policy};
use hadal_plan::{Part, SecureType, Sign};

use crate::world::*;

// Their crate has no test binary, which would link DataFusion anew.
#[path = "../../engine/api/src/design/attacks.rs"]
mod attacks;

fn columns(entries: &str) -> String {
    format!("[tables.t.columns]\n{entries}")
}

#[test]
fn a_fact_that_is_false_or_does_not_suit_its_column_is_named() {
    let world = World::new();
    for (entry, words) in [
        ("n = { sign = 'positive' }", "line 3, column n: the value is not positive"),
        ("n = { sign = 'nonnegative' }", "line 4, column n: the value is not nonnegative"),
        ("cost = { sign = 'nonpositive' }", "line 2, column cost: the value is not nonpositive"),
        ("cost = { type = 'float', sign = 'negative' }", "line 2, column cost: the value is not negative"),
        ("tag = { required = true }", "line 3, column tag: the value is missing"),
        ("tag = { unique = true }", "line 4: column tag has the same value as on line 2"),
        ("tag = { sign = 'positive' }", "a sign is for numbers"),
        ("cost = { accuracy = 2 }", "an accuracy is for floats"),
        ("cost = { type = 'float', accuracy = 10 }", "at most 9"),
        ("cost = { type = 'float', accuracy = 1, values = [1.25] }", "its accuracy does not allow"),
        ("cost = { type = 'float', values = [1.5, nan] }", "NaN"),
        ("n = { delimiter = ' ' }", "a delimiter is for text"),
        ("day = { composite = ['prefix(3)'] }", "a prefix is for text"),
        ("tag = { composite = ['year'] }", "for dates and timestamps"),
        ("day = { composite = ['year', 'year'] }", "names a part twice"),
        ("day = { composite = ['week'] }", "\"week\" is not a part"),
        ("cost = { values = [1.5, '1.50'] }", "has a value twice"),
    ] {
        let content = "n,cost,tag,day\n1,1.5,a,2024-01-31\n0,2.5,,2024-02-01\n-1,0,a,\n";
        assert_says(world.load("local", "t", content, &columns(entry)), words);
    }
    assert!(wait(world.engine.tables()).unwrap().is_empty());
}

#[test]
fn only_a_float_with_an_accuracy_is_rounded_and_on_every_path() {
    let world = World::new();
    let policy = columns("x = { type = 'float', accuracy = 2, range = [-3, 2.68] }\ny = { type = 'float' }");
    let content = "id,x,y\n1,2.675,2.675\n2,-1.005,0.125\n3,-0.001,\n4,2.684,\n";
    let notes = world.load("local", "t", content, &policy).unwrap().notes;
    assert!(notes.iter().any(|note| note.starts_with("Column x is rounded to 2 decimal places")), "{notes:?}");
    let all = || world.answer("SELECT x, y FROM t ORDER BY id").unwrap();
    assert_eq!(all(), "2.68 2.675; -1.01 0.125; 0.0 NULL; 2.68 NULL");

    world.edit("UPDATE t SET x = y WHERE id = 2", false).unwrap();
    assert_says(world.edit("UPDATE t SET x = 'NaN'::DOUBLE WHERE true", false), "is not finite");
    assert_says(world.change("local", "t", "id,x,y\n5,1000000000000,\n", Append), "line 2, column x: the value is not");
    world.change("local", "t", "id,x,y\n5,0.33333333333333333333,\n", Append).unwrap();
    let mut policy = world.info("t").policy;
    policy.columns[2].secure.accuracy = Some(0);
    world.rework("t", Rework { policy: Some(policy), ..Rework::default() }).unwrap();
    assert_eq!(all(), "2.68 3.0; 0.13 0.0; 0.0 NULL; 2.68 NULL; 0.33 NULL");
}

#[test]
fn unique_holds_across_old_and_new_rows_and_a_replace_says_what_it_drops() {
    let world = World::new();
    let policy = columns("id = { required = true, sign = 'positive' }\ncode = { unique = true }");
    world.load("local", "t", "id,code\n1,a\n2,\n3,\n", &policy).unwrap();
    world.change("local", "t", "id,code\n4,\n5,b\n", Append).unwrap();
    assert_says(world.change("local", "t", "id,code\n6,c\n7,a\n", Append), "line 3: column code has a value that is");
    assert_says(world.edit("UPDATE t SET code = 'a' WHERE id = 5", false), "would repeat");
    assert_says(world.edit("UPDATE t SET id = -id WHERE true", false), "is not positive");
    assert_eq!(world.answer("SELECT COUNT(*), COUNT(code) FROM t").unwrap(), "5 2");

    let request = world.request("t", "id,code\n1,a\n", &columns("id = {}"), Replace);
    let warnings = world.import("local", vec![request]).unwrap().remove(0).warnings.join(" ");
    for words in ["id no longer has its sign", "id no longer has its rule against NULL", "its rule against repeats"] {
        assert!(warnings.contains(words), "{warnings}");
    }
}

#[test]
fn a_written_policy_keeps_every_fact() {
    let world = World::new();
    let entries = "x = { type = 'float', sign = 'nonnegative', accuracy = 0, unique = true, required = true }\n\
                   tags = { delimiter = ';', composite = ['prefix(3)'] }\nday = { composite = ['year', 'month'] }";
    world.load("local", "t", "x,tags,day\n1,a;b,2024-01-31\n", &columns(entries)).unwrap();
    let policy = world.info("t").policy;
    assert!(policy.columns.iter().all(|column| column.secure != SecureType::default()));
    let text = write_policy(&[NamedPolicy { table: "t".into(), policy: policy.clone() }]);
    assert_eq!(PolicyFile::parse("p.toml", &text).unwrap().policy_for("t", &policy).unwrap(), policy);
}

#[test]
fn facts_are_suggested_and_not_applied() {
    let world = World::new();
    let row = |n: usize| format!("{n},{},555-01{n:02},a{n};b,2024-01-{:02}", ["open", "shut", ""][n % 3], n + 1);
    let path = world.file("t.csv", numbers("n,state,phone,tags,day", (0..30).map(row)));
    let job = wait(world.engine.preview_files(vec![Source::Path { path }.into()])).unwrap();
    let Outcome::Previews { files } = wait(world.engine.finish_job(&job, drop)).unwrap() else { panic!("no preview") };
    let [n, state, phone, tags, day] = &files[0].suggestions[..] else { panic!("not five columns") };
    let counting = SecureType { sign: Some(Sign::Nonnegative), unique: true, required: true, ..SecureType::default() };
    assert_eq!((&n.secure, &n.values), (&counting, &None));
    assert_eq!((&state.secure, &state.values), (&SecureType::default(), &Some(vec!["open".into(), "shut".into()])));
    assert_eq!(phone.secure.composite[0].to_string(), "prefix(3)");
    assert_eq!(tags.secure.delimiter, Some(';'));
    assert_eq!(day.secure.composite, [Part::Year, Part::Month]);
    let applied = &files[0].policy.columns;
    assert!(applied.iter().all(|column| column.secure == SecureType::default() && column.values.is_none()));
}

#[test]
fn the_meter_says_that_it_is_not_for_an_enclave() {
    let world = World::new();
    world.load("local", "t", "a\n1\n", LOW).unwrap();
    assert_says(wait(world.engine.meter("t".into(), "a".into())), "The meter is for the protection ciphertext");
}
