//! The proof that the compiled operators are oblivious. Each check has a planted leak that it must find.

use std::sync::LazyLock;

use hadal_api::ImportMode::Append;
use hadal_audit::{Audit, Case, Fill, Plant, instructions};
use hadal_machine::Path;
use hadal_plan::Padding;

use crate::world::*;

const POLICY: &str = r#"
    tables.people = { primary_key = ["id"], columns = { id.range = [0, 999], ward.values = ["A", "B"], name.width = 12 } }
    tables.visits = { row_tier = 16, columns = { person.references = "people.id", code.repeats = 200 } }
    tables.prices.columns = { person = { sensitivity = "none", required = true, range = [0, 999] }, price.sensitivity = "none" }"#;

/// Between them they have every step of the machine, every operator and every kind of value.
const QUERIES: [&str; 9] = [
    "SELECT ward, COUNT(*), AVG(cost), MAX(name) FROM visits JOIN people ON person = id WHERE name LIKE '%a_b%' GROUP BY ward",
    "SELECT code / person, code % 7, cost * cost, EXTRACT(YEAR FROM day), CASE WHEN day > DATE '2024-01-05' THEN 'x' END \
     FROM visits ORDER BY 1 DESC, cost LIMIT 5",
    "SELECT code, COUNT(DISTINCT person), VAR_SAMP(cost), MIN(day), SUM(weight), AVG(weight * 2.5) FROM visits GROUP BY code",
    "SELECT ROW_NUMBER() OVER w, LAG(cost) OVER w, SUM(code) OVER w FROM visits WINDOW w AS (PARTITION BY person ORDER BY day)",
    "SELECT a.day, b.cost FROM visits a FULL JOIN visits b ON a.code = b.code AND a.day < b.day",
    "SELECT SUBSTRING(name, 2, 3) FROM people WHERE id NOT IN (SELECT person FROM visits) UNION SELECT ward FROM people",
    "SELECT COUNT(*) FROM people JOIN visits ON code < id",
    MIXED,
    PRIVATE,
];
const MIXED: &str = "SELECT name, price FROM prices JOIN people ON person = id \
    UNION ALL SELECT name, price FROM people LEFT JOIN prices ON person = id";
const PRIVATE: &str = "SELECT a.person, b.code FROM visits a JOIN visits b ON a.code = b.code WHERE a.person = 3";
const SORTED: &str = "SELECT code FROM visits ORDER BY code";

static WORLD: LazyLock<World> = LazyLock::new(|| {
    let world = World::oblivious();
    let visits = |rows: std::ops::Range<u32>| {
        numbers(
            "person,code,cost,day,weight",
            rows.map(|n| format!("{},{n},{n}.25,2024-01-{:02},{n}e-1", n % 40, n % 28 + 1)),
        )
    };
    world.load("local", "people", numbers("id,ward,name", (0..40).map(|n| format!("{n},A,p{n}"))), POLICY).unwrap();
    world.load("local", "visits", visits(0..500), POLICY).unwrap();
    world.change("local", "visits", &visits(500..510), Append).unwrap();
    world
        .load("local", "prices", numbers("person,price", (0..300).map(|n| format!("{},{n}", n % 50))), POLICY)
        .unwrap();
    world
});

fn padded_case(sql: &str, rows: u64, padding: Padding) -> Case {
    let (stages, tables) = wait(WORLD.engine.site_stages(sql, &Default::default(), padding)).unwrap();
    assert_eq!(stages.len(), 1, "{sql}");
    let explained = wait(WORLD.engine.explain_padded(sql.into(), Default::default(), padding)).unwrap();
    assert!(explained.disclosure.unwrap().local_finish.is_empty(), "the site does not do all of {sql}");
    Case::of(&stages[0].body, &tables, rows).unwrap()
}

fn case(sql: &str, rows: u64) -> Case {
    let case = padded_case(
        sql,
        rows,
        Padding { epsilon: (sql == PRIVATE).then_some(10.0), delta: Some(1e-3), ..Padding::default() },
    );
    assert_eq!(case.program.steps.iter().any(|step| step.action.private().is_some()), sql == PRIVATE);
    case
}

/// With room for 32 rows of two words, so that it spills and sorts in runs.
fn cramped(sql: &str, rows: u64) -> Case {
    let mut case = case(sql, rows);
    case.memory = 1024;
    case
}

fn planted(plant: Plant) -> Audit {
    let mut case = case("SELECT id FROM people", 4);
    case.plant = Some(plant);
    audit(&case)
}

fn audit(case: &Case) -> Audit {
    Audit::new(program("hadal-audit"), case).unwrap()
}

#[test]
fn no_branch_and_no_address_depends_on_a_secret() {
    let cases = QUERIES.map(|sql| (sql, case(sql, 150))).into_iter().chain([(SORTED, cramped(SORTED, 200))]);
    for (sql, case) in cases {
        for path in Path::all() {
            let taint = audit(&case).taint(path).unwrap();
            assert!(taint.report.is_empty() && taint.is_answer_secret, "{}: {sql}\n{}", path.name(), taint.report);
        }
    }
    assert!(planted(Plant::Branch).taint(Path::PORTABLE).unwrap().report.contains("Conditional jump"));
    assert!(planted(Plant::Index).taint(Path::PORTABLE).unwrap().report.contains("Use of uninitialised value"));
    let hybrid = padded_case(SORTED, 50, Padding { isolated_cache: true, ..Padding::default() });
    assert!(audit(&hybrid).taint(Path::fastest()).unwrap().report.contains("hybrid"));
}

/// `HADAL_SEEDS=0..9` traces every query.
#[test]
fn very_different_tables_leave_the_same_trace() {
    let chosen = seeds(8..9).filter_map(|at| QUERIES.get(at as usize)).map(|sql| (*sql, case(sql, 12)));
    for (sql, case) in chosen.chain([(SORTED, cramped(SORTED, 130))]) {
        for path in Path::all() {
            let traces = audit(&case).traces(path, &Fill::ALL).unwrap();
            assert!(traces.iter().all(|trace| *trace == traces[0]), "{}: {sql}\n{traces:#?}", path.name());
            assert!(traces[0].accesses.events > 10_000 && traces[0].traffic.events > 2);
        }
    }
    let differences = |plant| {
        let traces = planted(plant).traces(Path::fastest(), &[Fill::Zeros, Fill::Ones]).unwrap();
        let [one, other] = traces[..] else { panic!("{traces:?}") };
        [one.instructions != other.instructions, one.accesses != other.accesses, one.traffic != other.traffic]
    };
    assert_eq!(differences(Plant::Branch), [true, true, false]);
    assert_eq!(differences(Plant::Index), [false, true, false]);
    assert!(differences(Plant::UnpaddedMessage)[2]);
}

#[test]
fn no_kernel_has_an_instruction_of_variable_time() {
    let shipped = instructions(&program("hadal-worker")).unwrap();
    assert!(shipped.variable.is_empty() && shipped.functions >= 10 && shipped.count > 5000, "{shipped:#?}");
    let planted = instructions(&program("hadal-audit")).unwrap().variable;
    assert!(planted.iter().any(|found| found.starts_with("div") && found.ends_with("kernel::leak")), "{planted:?}");
}

#[test]
fn a_reviewer_audits_a_query_of_their_own() {
    let review = |flags: &[&str]| {
        let (status, output, errors) =
            run(WORLD.hadal(&[&["audit", "SELECT id FROM people", "--rows", "4"], flags].concat()));
        (status == 0, output + &errors)
    };
    let (has_passed, said) = review(&[]);
    assert!(
        has_passed && said.contains("portable kernels") && said.contains("memory accesses") && !said.contains("FAIL"),
        "{said}"
    );
    let (has_passed, said) = review(&["--plant-leak"]);
    assert!(!has_passed && said.contains("FAIL  The instructions differ"), "{said}");
}
