//! A generated clinic, for a first look. No row describes a real person.

use std::fmt::Write;

use chrono::{Days, NaiveDate};
use serde::Serialize;
use ts_rs::TS;

use crate::{Engine, Failure, ImportMode, PolicyText, Source, TableImport};

const PATIENTS: u32 = 2_000;
const VISITS: u32 = 20_000;
const REGIONS: [&str; 5] = ["North", "East", "South", "West", "Central"];
/// A diagnosis, its department, and its usual cost in cents.
const DIAGNOSES: [(&str, &str, u32); 8] = [
    ("Hypertension", "Cardiology", 14_000),
    ("Asthma", "Respiratory", 18_000),
    ("Type 2 diabetes", "Endocrinology", 26_000),
    ("Migraine", "Neurology", 21_000),
    ("Back pain", "Orthopaedics", 17_000),
    ("Fracture", "Orthopaedics", 145_000),
    ("Pneumonia", "Respiratory", 230_000),
    ("Heart failure", "Cardiology", 410_000),
];

const POLICY: &str = r#"
default_sensitivity = "low"

[tables.patients]
primary_key = ["patient_id"]

[tables.patients.columns]
name = { sensitivity = "high" }
email = { sensitivity = "high" }
birth_date = { sensitivity = "high" }
income = { sensitivity = "high", range = [0, 500000] }
region = { values = ["North", "East", "South", "West", "Central"] }

[tables.visits]
primary_key = ["visit_id"]

[tables.visits.columns]
patient_id = { references = "patients.patient_id" }
diagnosis = { sensitivity = "high" }
cost = { sensitivity = "high", type = "decimal(10,2)" }
"#;

const EXAMPLES: [(&str, &str); 3] = [
    (
        "Cost by diagnosis",
        "SELECT v.diagnosis,\n       COUNT(DISTINCT p.patient_id) AS patients,\n       SUM(v.cost) AS total_cost,\n       \
         ROUND(AVG(v.cost), 2) AS average_cost\nFROM visits v\nJOIN patients p ON p.patient_id = v.patient_id\n\
         WHERE p.region = 'North'\nGROUP BY v.diagnosis\nORDER BY total_cost DESC",
    ),
    (
        "Visits by month",
        "SELECT CAST(DATE_TRUNC('month', visit_date) AS DATE) AS month, COUNT(*) AS visits, SUM(cost) AS cost\nFROM visits\n\
         GROUP BY month\nORDER BY month",
    ),
    (
        "Costliest patients",
        "SELECT p.name, p.birth_date, p.postcode, SUM(v.cost) AS cost\nFROM patients p\nJOIN visits v USING (patient_id)\n\
         GROUP BY p.name, p.birth_date, p.postcode\nORDER BY cost DESC\nLIMIT 20",
    ),
];

#[derive(Clone, Debug, Serialize, TS)]
pub struct Example {
    pub title: String,
    pub sql: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Sample {
    pub job: String,
    pub examples: Vec<Example>,
}

fn files() -> Result<[(&'static str, String); 2], std::fmt::Error> {
    let mut draw = fastrand::Rng::with_seed(7);
    let day = |year, after| NaiveDate::from_yo_opt(year, 1).unwrap_or_default() + Days::new(after);
    let mut patients = String::from("patient_id,name,email,birth_date,region,postcode,income\n");
    for id in 1..=PATIENTS {
        let (born, region, postcode) =
            (day(1935, draw.u64(..25_000)), REGIONS[draw.usize(..REGIONS.len())], draw.u32(1_000..20_000));
        let income =
            if draw.u8(..20) == 0 { String::new() } else { (draw.u32(120..600) * draw.u32(100..220)).to_string() };
        writeln!(patients, "{id},Patient {id:04},patient{id}@example.org,{born},{region},{postcode:05},{income}")?;
    }
    let mut visits = String::from("visit_id,patient_id,visit_date,department,diagnosis,cost\n");
    for id in 1..=VISITS {
        // The cheaper diagnoses are the commoner.
        let (diagnosis, department, usual) =
            DIAGNOSES[draw.usize(..DIAGNOSES.len()).min(draw.usize(..DIAGNOSES.len()))];
        let (patient, date, cents) =
            (draw.u32(1..=PATIENTS), day(2024, draw.u64(..731)), draw.u32(usual / 2..usual * 3 / 2));
        writeln!(visits, "{id},{patient},{date},{department},{diagnosis},{}.{:02}", cents / 100, cents % 100)?;
    }
    Ok([("patients", patients), ("visits", visits)])
}

impl Engine {
    /// Goes the same way as any import, to the site `local`.
    pub async fn import_sample(&self) -> Result<Sample, Failure> {
        let (mut tables, mut uploads) = (Vec::new(), Vec::new());
        for (table, text) in files().map_err(Failure::other)? {
            let id = self.begin_upload(format!("{table}.csv")).await?;
            self.append_upload(id.clone(), text.into()).await?;
            let policy_file = Some(PolicyText { name: "the sample's policy".into(), text: POLICY.into() });
            tables.push(TableImport {
                files: Source::Upload { id: id.clone() }.into(),
                key: None,
                table: table.into(),
                mode: ImportMode::Create,
                policy: None,
                planning: None,
                policy_file,
            });
            uploads.push(id);
        }
        let job = self.start_import(tables, None, None).await?;
        for id in uploads {
            self.discard_upload(id).await?;
        }
        Ok(Sample {
            job,
            examples: EXAMPLES.map(|(title, sql)| Example { title: title.into(), sql: sql.into() }).into(),
        })
    }
}

/// For a workspace that will not be opened again.
pub fn throwaway_passphrase() -> String {
    crate::engine::fresh_id()
}
