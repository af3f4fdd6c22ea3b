use hadal_api::{Engine, Failure, Outcome};
use indicatif::{ProgressBar, ProgressStyle};

use crate::output::summarize;

/// Shows a job's progress, and cancels it on Ctrl-C.
pub async fn follow(engine: &Engine, job: &str) -> Result<Outcome, Failure> {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}").map_err(Failure::other)?;
    let bar = ProgressBar::new(1).with_style(style);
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
