//! Three generated hospitals, from their cards to their audit log. No row describes a real person.

use std::path::Path;

use hadal_agreement::{Budget, Method, Period};
use hadal_api::{ExportFormat, Failure, Parameters};
use hadal_bench::Member;

use crate::collab::{print_agreement, print_audit};
use crate::explain::{disclosure, print_disclosure};
use crate::output::print;
use crate::query;

const HOSPITALS: [&str; 3] = ["North", "East", "South"];
const PEOPLE: u32 = 600;
/// Each with its usual cost. The earlier are the commoner.
const CONDITIONS: [(&str, u32); 8] = [
    ("Hypertension", 140),
    ("Back pain", 170),
    ("Type 2 diabetes", 260),
    ("Asthma", 180),
    ("Migraine", 210),
    ("Pneumonia", 600),
    ("Heart failure", 650),
    ("Sarcoidosis", 500),
];
const QUERIES: &str = r#"
[[queries]]
name = "shared patients"
sql = """
SELECT condition, COUNT(DISTINCT patient) AS patients FROM diagnoses
WHERE patient IN (SELECT patient FROM diagnoses GROUP BY patient HAVING MIN(hospital) <> MAX(hospital))
GROUP BY condition ORDER BY patients DESC, condition"""
recipients = ["North", "East", "South"]
rule = { kind = "groups", least = 10 }

[[queries]]
name = "cost by condition"
sql = "SELECT condition, COUNT(*) AS diagnoses, SUM(cost) AS cost FROM diagnoses GROUP BY condition ORDER BY condition"
recipients = ["North", "East", "South"]
rule = { kind = "private", epsilon = 2, delta = 1e-9, groups = 3, rows = 2 }
"#;
const FORBIDDEN: &str =
    "SELECT hospital, ROUND(AVG(cost), 2) AS average_cost FROM study_diagnoses GROUP BY hospital ORDER BY hospital";

fn diagnoses(number: usize) -> String {
    let (mut draw, mut text) =
        (fastrand::Rng::with_seed(number as u64), "patient,hospital,condition,cost\n".to_owned());
    for patient in 1..=PEOPLE {
        for _ in 0..draw.u8(..7).saturating_sub(3) {
            let (condition, usual) = CONDITIONS[draw.usize(..CONDITIONS.len()).min(draw.usize(..CONDITIONS.len()))];
            text += &format!("{patient},{},{condition},{}\n", HOSPITALS[number], draw.u32(usual / 2..usual * 3 / 2));
        }
    }
    text
}

fn policy() -> String {
    let conditions = CONDITIONS.map(|(name, _)| name);
    format!(
        "[tables.diagnoses.columns]\npatient.range = [1, 9999]\nhospital.values = {HOSPITALS:?}\ncondition = {{ values = {conditions:?}, required = true }}\ncost.range = [0, 1000]"
    )
}

async fn ask(member: &Member, sql: &str) -> Result<(), Failure> {
    print(format!("{sql}\n"))?;
    query::answer(&member.engine, sql.to_owned(), Parameters::new(), Default::default(), ExportFormat::Table).await
}

pub(super) async fn play(folder: &Path, on_shares: bool) -> Result<(), Failure> {
    print(
        "== 1. Each hospital imports its diagnoses into its own workspace, starts its own worker, and writes its card",
    )?;
    let (mut members, mut cards) = (Vec::new(), Vec::new());
    for (number, name) in HOSPITALS.into_iter().enumerate() {
        let member = Member::start(folder, name, &[("diagnoses", diagnoses(number))], &policy())
            .await
            .map_err(Failure::other)?;
        print(format!(
            "{name}: {} rows, and a simulated enclave on this computer",
            member.engine.tables().await?[0].rows
        ))?;
        cards.push(member.card(vec!["diagnoses".to_owned()], false).await.map_err(Failure::other)?);
        members.push(member);
    }

    print("\n== 2. North drafts the agreement, and the others read it\n")?;
    let (north, east) = (&members[0], &members[1]);
    let template = north.engine.write_terms(north.engine.terms_from_cards("study".to_owned(), cards).await?).await?;
    let mut terms = north.engine.read_terms(template + QUERIES).await?;
    terms.tables[0].person = Some("patient".to_owned());
    for contribution in &mut terms.tables[0].contributions {
        contribution.budget = Some(Budget { epsilon: 5.0, delta: 1e-6, renewed: Period::Yearly });
    }
    if on_shares {
        (terms.on, terms.parties) = (Method::Shares, HOSPITALS.map(str::to_owned).into());
    }
    north.engine.draft_agreement(terms, None).await?;
    print_agreement(&north.engine.agreement("study".to_owned(), None).await?, false)?;
    print("== 3. Each derives the plans for itself, pins its rows and signs")?;
    Member::sign_all(&members, "study").await.map_err(Failure::other)?;
    let study = east.engine.collaboration("study").await?;
    print(&study.line)?;

    print("\n== 4. East asks for the commonest conditions among patients of more than one hospital\n")?;
    ask(east, &study.queries[0].sql).await?;
    print("\n== 5. A differentially private question: first what it costs, and then its answer\n")?;
    print_disclosure(&disclosure(&east.engine, &study.queries[1].sql, &Parameters::new()).await?)?;
    print("")?;
    ask(east, &study.queries[1].sql).await?;

    print(format!("\n== 6. A question that the agreement forbids, and the amendment that allows it\n\n{FORBIDDEN}\n"))?;
    let refusal = east.engine.explain(FORBIDDEN.to_owned(), Parameters::new()).await?.failure;
    refusal.iter().try_for_each(|refusal| print(format!("{refusal}\n")))?;
    east.engine.draft_amendment(FORBIDDEN.to_owned(), Parameters::new()).await?;
    print_agreement(&east.engine.agreement("study".to_owned(), None).await?, false)?;
    members.swap(0, 1);
    Member::sign_all(&members, "study").await.map_err(Failure::other)?;
    print("All three have signed it.\n")?;
    ask(&members[0], FORBIDDEN).await?;

    print("\n== 7. The audit log, as South holds it\n")?;
    members[2].engine.sync_collaborations(None).await?;
    print_audit(&members[2].engine.audit_log("study".to_owned()).await?)?;
    print("\nThe demo's workspaces and workers are now deleted.")
}
