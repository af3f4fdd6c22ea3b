//! How long the engine takes to answer an edit of a step, on a table of 200 columns.

use std::path::Path;
use std::time::Instant;

use hadal_api::Parameters;
use hadal_plan::Sensitivity;

use crate::workspaces::loaded;
use crate::{Result, Settings};

const COLUMNS: usize = 200;

/// Each `N` becomes another number at every edit, so that no answer is remembered.
const QUESTIONS: [(&str, &str); 3] = [
    ("A filter, keeping every column", "SELECT * FROM wide WHERE c1 > N"),
    (
        "A join, a custom column, a filter, a summary and a sort",
        "SELECT b.c3, SUM(a.c4 * b.c5 / N.5) AS total FROM wide a JOIN wide b ON a.c0 = b.c1 WHERE a.c2 > N GROUP BY 1 ORDER BY 2",
    ),
    (
        "The same join and a custom column, keeping all 401 columns",
        "SELECT *, a.c4 * b.c5 / N.5 AS made FROM wide a JOIN wide b ON a.c0 = b.c1",
    ),
];

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    let edits = 4 * settings.runs as usize + 1;
    let line = |cell: &dyn Fn(usize) -> String| (0..COLUMNS).map(cell).collect::<Vec<_>>().join(",") + "\n";
    let file = folder.join("wide.csv");
    std::fs::write(&file, line(&|at| format!("c{at}")) + &line(&|at| at.to_string()))?;
    let engine = loaded(&folder.join("builder"), &[file], Sensitivity::High).await?;
    println!("\nAn edit on {COLUMNS} columns, median of {edits}: the outline, beside the disclosure of its SQL alone.");
    for (name, sql) in QUESTIONS {
        let written = serde_json::to_string(&engine.steps_of(sql.replace(" N", " 987654")).await?)?;
        let (mut outlines, mut baselines) = (Vec::new(), Vec::new());
        for edit in 1..=edits {
            let question = serde_json::from_str(&written.replace("987654", &edit.to_string()))?;
            let started = Instant::now();
            let outline = engine.outline(question, Parameters::new()).await?;
            serde_json::to_vec(&outline)?;
            outlines.push(started.elapsed());
            let sql = outline
                .sql
                .filter(|_| outline.explanation.disclosure.is_some())
                .ok_or("the steps have no disclosure")?;
            let started = Instant::now();
            engine.explain(sql, Parameters::new()).await?;
            baselines.push(started.elapsed());
        }
        let [outline, baseline] =
            [outlines, baselines].map(|mut times| times.select_nth_unstable(edits / 2).1.as_secs_f64() * 1000.0);
        println!("{name}: {outline:.1} ms beside {baseline:.1} ms, ratio {:.2}.", outline / baseline);
    }
    Ok(())
}
