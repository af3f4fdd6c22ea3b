//! `hadal audit`: the proof of obliviousness, for a reviewer's own query.

use clap::Args;
use hadal_api::{Engine, Failure, FailureKind, bundled_setup};
use hadal_audit::{Audit, Case, Fill, Plant, instructions};
use hadal_machine::Path;
use hadal_plan::{Place, Protection};
use indicatif::HumanCount;

use crate::arguments::Sql;
use crate::budget::PaddingArguments;
use crate::explain::padded_disclosure;
use crate::output::print;

#[derive(Args)]
pub struct AuditArguments {
    #[command(flatten)]
    sql: Sql,
    /// The most rows in each made-up table. Every instruction is traced, so more take much longer
    #[arg(long, default_value_t = 64, value_parser = clap::value_parser!(u64).range(1..=100_000))]
    rows: u64,
    /// Give the machine only this many bytes, so that it spills to scratch and sorts in runs
    #[arg(long, value_name = "BYTES")]
    memory: Option<usize>,
    /// Add a branch on a secret, to see the audit fail
    #[arg(long)]
    plant_leak: bool,
    #[command(flatten)]
    padding: PaddingArguments,
}

fn verdict(has_passed: bool, what: String) -> Result<bool, Failure> {
    print(format!("  {}  {what}", if has_passed { "pass" } else { "FAIL" })).and(Ok(has_passed))
}

fn passes(case: &Case, path: Path) -> Result<bool, Failure> {
    let subject = bundled_setup().worker_program.with_file_name(format!("hadal-audit{}", std::env::consts::EXE_SUFFIX));
    let audit = Audit::new(subject, case).map_err(Failure::other)?;
    let taint = audit.taint(path).map_err(Failure::other)?;
    let said = match (&taint.report[..], taint.is_answer_secret) {
        ("", true) => "No branch and no address depends on a secret.".to_owned(),
        ("", false) => "No secret reaches the answer, so marking secrets shows nothing here.".to_owned(),
        (report, _) => format!("A branch or an address depends on a secret:\n{report}"),
    };
    if !verdict(taint.report.is_empty(), said)? && case.program.isolated_cache {
        return print("  That is expected with --isolated-cache, which trusts the host to hide it.").and(Ok(false));
    }
    let traces = audit.traces(path, &Fill::ALL).map_err(Failure::other)?;
    let mut has_passed = taint.report.is_empty();
    for (at, name) in ["instructions", "memory accesses", "reads, writes and messages"].into_iter().enumerate() {
        let streams = Vec::from_iter(traces.iter().map(|own| [own.instructions, own.accesses, own.traffic][at]));
        let said = match streams.iter().position(|own| *own != streams[0]) {
            Some(other) => {
                Err(format!("The {name} differ between the fills {:?} and {:?}.", Fill::ALL[0], Fill::ALL[other]))
            }
            None => {
                Ok(format!("The same {} {name} with each of {} fills.", HumanCount(streams[0].events), streams.len()))
            }
        };
        has_passed &= verdict(said.is_ok(), said.unwrap_or_else(|difference| difference))?;
    }
    Ok(has_passed)
}

pub async fn run(engine: &Engine, arguments: AuditArguments) -> Result<(), Failure> {
    let ((sql, parameters), padding) = (arguments.sql.read(engine).await?, arguments.padding.into());
    if hadal_api::is_edit(&sql) {
        return Err(Failure::new(FailureKind::Sql, "only a query can be audited. Write its condition as a SELECT"));
    }
    padded_disclosure(engine, &sql, &parameters, padding).await?;
    let (mut stages, tables) = engine.site_stages(&sql, &parameters, padding).await?;
    let all = stages.len();
    stages.retain(|stage| matches!(stage.place, Place::Site { protection: Protection::Oblivious, .. }));
    if stages.is_empty() {
        let message =
            "the query reads no table under the protection oblivious, and no other protection hides its accesses";
        return Err(Failure::new(FailureKind::Sql, message));
    }
    print(format!(
        "The query's plan, over made-up tables of at most {} rows. No data is read, and nothing is spent.",
        arguments.rows
    ))?;
    let mut has_passed = true;
    for (number, stage) in (1..).zip(&stages) {
        let mut case =
            Case::of(&stage.body, &tables, arguments.rows).ok_or_else(|| Failure::other("the plan cannot be read"))?;
        (case.memory, case.plant) =
            (arguments.memory.unwrap_or(case.memory), arguments.plant_leak.then_some(Plant::Branch));
        for path in Path::all() {
            print(format!("\nStage {number} of {}, with the {} kernels", stages.len(), path.name()))?;
            has_passed &= passes(&case, path)?;
            // A real leak may be in only some kernels, so all are checked. The planted one is the same in each.
            if arguments.plant_leak && !has_passed {
                break;
            }
        }
    }
    let scanned = instructions(&bundled_setup().worker_program).map_err(Failure::other)?;
    print("\nThe kernels in hadal-worker")?;
    let said = match &scanned.variable[..] {
        [] => format!(
            "None of their {} instructions takes a time that depends on its operands.",
            HumanCount(scanned.count as u64)
        ),
        variable => format!("These take a time that depends on their operands:\n{}", variable.join("\n")),
    };
    has_passed &= verdict(scanned.variable.is_empty(), said)?;
    if all > stages.len() {
        print(format!("\n{} more stage(s) run under other protections, and are not oblivious.", all - stages.len()))?;
    }
    if has_passed { Ok(()) } else { Err(Failure::other("the audit failed: a host could tell one table from another")) }
}
