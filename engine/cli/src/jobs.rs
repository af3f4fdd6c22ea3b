use hadal_api::{Engine, Failure, Outcome, RunState, RunStatus};
use indicatif::{ProgressBar, ProgressStyle};

use crate::output::summarize;

fn bar() -> Result<ProgressBar, Failure> {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}").map_err(Failure::other)?;
    Ok(ProgressBar::new(1).with_style(style))
}

/// Waits for a query, and shows its progress if that is known.
pub async fn follow_run(engine: &Engine, run: &str) -> Result<(), Failure> {
    let bar = bar()?;
    while let RunStatus { state: RunState::Running, progress, step, .. } =
        engine.run_status(run.to_owned(), u64::MAX).await?
    {
        if let Some(step) = step.filter(|own| *own != bar.message()) {
            // A log should show how far a long run came.
            if bar.is_hidden() {
                eprintln!("{step}");
            }
            bar.set_message(step);
        }
        if let Some(share) = progress {
            bar.update(|state| {
                state.set_len(1000);
                state.set_pos((share * 1000.0) as u64);
            });
        }
    }
    bar.finish_and_clear();
    engine.finish_run(run).await.map(|status| crate::sites::warn_of_absent(&status.absent))
}

/// Shows a job's progress, and cancels it on Ctrl-C.
pub async fn follow(engine: &Engine, job: &str) -> Result<Outcome, Failure> {
    let bar = bar()?;
    let finish = || {
        engine.finish_job(job, |progress| {
            bar.set_length(progress.total);
            bar.set_position(progress.done);
            bar.set_message(progress.step);
        })
    };
    let outcome = tokio::select! {
        outcome = finish() => outcome,
        Ok(()) = tokio::signal::ctrl_c() => {
            engine.cancel_job(job.to_owned()).await?;
            finish().await
        }
    };
    bar.finish_and_clear();
    outcome
}

/// Follows a job that changes something, and says what it did.
pub async fn change(engine: &Engine, job: String) -> Result<(), Failure> {
    if let Outcome::Changed { summary } = follow(engine, &job).await? {
        summarize(summary);
    }
    Ok(())
}
