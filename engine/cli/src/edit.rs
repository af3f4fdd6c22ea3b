//! DELETE and UPDATE, which first say how many rows they will touch.

use std::io::{self, IsTerminal};

use clap::Args;
use hadal_api::{EditKind, Engine, EventKind, Failure, Parameters};
use hadal_plan::counted;
use indicatif::HumanCount;

use crate::jobs;
use crate::output::{agrees, remarks, time};

#[derive(Args)]
#[command(next_help_heading = "For DELETE and UPDATE")]
pub struct Confirmation {
    /// Go ahead without asking. Without it, and with no terminal, the rows are only counted
    #[arg(long, short)]
    yes: bool,
    /// Also delete the rows that refer to the deleted ones
    #[arg(long)]
    cascade: bool,
}

pub async fn run(
    engine: &Engine,
    sql: String,
    parameters: Parameters,
    Confirmation { yes, mut cascade }: Confirmation,
) -> Result<(), Failure> {
    let preview = engine.preview_edit(sql.clone(), parameters.clone()).await?;
    let (touched, verb) = (&preview.touched, if preview.kind == EditKind::Delete { "deletes" } else { "updates" });
    eprintln!(
        "This {verb} {} of the {} of {}.",
        HumanCount(touched.rows),
        counted(touched.total_rows, "row"),
        touched.table
    );
    let referring: Vec<_> =
        preview.referring.iter().map(|own| format!("{} of {}", counted(own.rows, "row"), own.table)).collect();
    remarks("referred to by", &referring);
    let copies = preview.copies.iter().map(|copies| {
        let what = if copies.kind == EventKind::Backup { "backup" } else { "export" };
        format!("{} to {}, the last at {}", counted(copies.count, what), copies.place, time(copies.at))
    });
    remarks("may still be in", &copies.collect::<Vec<_>>());
    remarks("note", &preview.notes);
    if !yes && touched.rows == 0 {
        return Ok(());
    }
    if !yes {
        if !io::stdin().is_terminal() {
            let also = if referring.is_empty() || cascade {
                ""
            } else {
                ", and --cascade to delete the rows that refer to these"
            };
            return Err(Failure::other(format!("nothing has changed. Add --yes to go ahead{also}")));
        }
        cascade = cascade || (!referring.is_empty() && agrees("Delete the rows that refer to them too?"));
        if !(referring.is_empty() || cascade) || !agrees("This cannot be undone. Go ahead?") {
            return Err(Failure::other("nothing has changed"));
        }
    }
    jobs::change(engine, engine.start_edit(sql, parameters, cascade, preview.state).await?).await
}
