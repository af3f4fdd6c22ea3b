//! OCQ's tables and queries (its sections 5.3, 8.1 and 8.5), dealt to five members.

pub(super) const MEMBERS: [&str; 5] = ["m1", "m2", "m3", "m4", "m5"];
const DISEASES: u32 = 1000;
/// Each with its header and its rows at scale 1.
const TABLES: [(&str, &str, f64); 4] = [
    ("diagnosis", "patient,disease,cost", 1_024_000.0),
    ("medication", "patient,drug", 142_972.0),
    ("a", "w,x,y,note", 15_000.0),
    ("b", "w,x,y", 15_000.0),
];
/// In a thousand rows. The filters keep that many, and the queries declare a bound of 1%.
const SELECTED: u32 = 8;
pub(super) const POLICY: &str = r#"
[tables.diagnosis.columns]
patient = { range = [0, 999999999], required = true }
disease = { range = [0, 999], required = true }
cost = { range = [0, 100000], required = true }

[tables.medication.columns]
patient = { range = [0, 999999999], required = true }
drug = { range = [0, 999], required = true }

[tables.a.columns]
w = { range = [0, 999999999], required = true }
x = { range = [0, 999999999], required = true }
y = { range = [0, 99], required = true }
note = { width = 8, required = true }

[tables.b]
primary_key = ["w"]
columns = { w.range = [0, 999999999], x = { range = [0, 99], required = true }, y = { range = [0, 999999999], required = true } }
"#;

/// One query, and the plan by which a federation with nothing to hide would answer it.
pub(super) struct Question {
    pub(super) name: &'static str,
    pub(super) is_medical: bool,
    pub(super) sql: &'static str,
    pub(super) bounded: &'static [&'static str],
    pub(super) tables: &'static [&'static str],
    /// What each member sends every other, as `sent`; what each then sends the asker, as `parts`; and the rest.
    pub(super) broadcast: Option<&'static str>,
    pub(super) partial: &'static str,
    pub(super) finish: &'static str,
}

pub(super) const QUESTIONS: [Question; 5] = [
    Question {
        name: "comorbidity",
        is_medical: true,
        sql: "WITH cohort AS (SELECT patient FROM diagnosis WHERE disease = 0) \
            SELECT disease, COUNT(*) AS n FROM diagnosis WHERE patient IN (SELECT patient FROM cohort) AND disease <> 0 \
            GROUP BY disease ORDER BY n DESC, disease LIMIT 10",
        bounded: &["cohort"],
        tables: &["diagnosis"],
        broadcast: Some("SELECT patient FROM diagnosis WHERE disease = 0"),
        partial: "SELECT disease, COUNT(*) AS n FROM diagnosis WHERE patient IN (SELECT patient FROM sent) AND disease <> 0 GROUP BY disease",
        finish: "SELECT disease, SUM(n) AS n FROM parts GROUP BY disease ORDER BY n DESC, disease LIMIT 10",
    },
    Question {
        name: "aspirin count",
        is_medical: true,
        sql: "WITH heart AS (SELECT patient FROM diagnosis WHERE disease = 1), aspirin AS (SELECT patient FROM medication WHERE drug = 0) \
            SELECT COUNT(DISTINCT patient) AS n FROM heart WHERE patient IN (SELECT patient FROM aspirin)",
        bounded: &["heart", "aspirin"],
        tables: &["diagnosis", "medication"],
        broadcast: Some("SELECT patient FROM medication WHERE drug = 0"),
        partial: "SELECT DISTINCT patient FROM diagnosis WHERE disease = 1 AND patient IN (SELECT patient FROM sent)",
        finish: "SELECT COUNT(DISTINCT patient) FROM parts",
    },
    Question {
        name: "DJoin 1",
        is_medical: false,
        sql: "SELECT COUNT(DISTINCT x) AS n FROM a WHERE x IN (SELECT y FROM b)",
        bounded: &[],
        tables: &["a", "b"],
        broadcast: Some("SELECT y FROM b"),
        partial: "SELECT DISTINCT x FROM a WHERE x IN (SELECT y FROM sent)",
        finish: "SELECT COUNT(DISTINCT x) FROM parts",
    },
    Question {
        name: "DJoin 5",
        is_medical: false,
        sql: "SELECT COUNT(DISTINCT a.x) AS n FROM a JOIN b ON a.w = b.w WHERE a.note LIKE '%xyz%' AND b.x + b.y > 10 AND a.y > b.x",
        bounded: &[],
        tables: &["a", "b"],
        broadcast: Some("SELECT w, x FROM b WHERE x + y > 10"),
        partial: "SELECT DISTINCT a.x FROM a JOIN sent ON a.w = sent.w WHERE a.note LIKE '%xyz%' AND a.y > sent.x",
        finish: "SELECT COUNT(DISTINCT x) FROM parts",
    },
    Question {
        name: "costly disease",
        is_medical: true,
        sql: "SELECT disease, SUM(cost) AS total FROM diagnosis GROUP BY disease ORDER BY total DESC, disease LIMIT 5",
        bounded: &[],
        tables: &["diagnosis"],
        broadcast: None,
        partial: "SELECT disease, SUM(cost) AS total FROM diagnosis GROUP BY disease",
        finish: "SELECT disease, SUM(total) AS total FROM parts GROUP BY disease ORDER BY total DESC, disease LIMIT 5",
    },
];

/// One member's rows of each table, as CSV. Patients and join values are drawn from one pool, so members share them.
pub(super) fn tables_of(member: usize, scale: f64) -> Vec<(&'static str, String)> {
    let (mut draw, patients) = (fastrand::Rng::with_seed(member as u64), (TABLES[0].2 * scale / 5.0) as u32);
    let table = |(name, header, rows): (&'static str, &str, f64)| {
        let (all, mut text) = ((rows * scale) as u32, format!("{header}\n"));
        for (own, row) in (0..).zip((member as u32..all).step_by(MEMBERS.len())) {
            let (patient, code) = (100_000_000 + draw.u32(..patients), (own % (1000 / SELECTED)).min(2));
            let code = if code < 2 { code } else { draw.u32(2..DISEASES) };
            text += &match name {
                "diagnosis" => format!("{patient},{code},{}\n", draw.u32(..100_000)),
                "medication" => format!("{patient},{code}\n"),
                "a" => format!(
                    "{},{},{},{}\n",
                    draw.u32(..all),
                    draw.u32(..all),
                    draw.u32(..100),
                    ["abxyzcd", "abcdefg"][draw.usize(..2)]
                ),
                _ => format!("{row},{},{}\n", draw.u32(..100), draw.u32(..all)),
            };
        }
        (name, text)
    };
    TABLES.map(table).into()
}
