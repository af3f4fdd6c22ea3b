use std::fmt;

use serde::Serialize;
use ts_rs::TS;

/// How one prerequisite of a site stands. A check ends at the first that has failed, whose text says how to fix it.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Finding {
    pub step: String,
    pub verdict: Verdict,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Passed,
    Warning,
    Failed,
    /// It does not apply, or cannot be told.
    Skipped,
}

impl Verdict {
    pub fn on(self, step: &str, text: impl ToString) -> Finding {
        let mut text = text.to_string().replace(char::is_control, " ");
        // A first word with more than letters in it is a name.
        if text
            .split(' ')
            .next()
            .is_some_and(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase()))
        {
            text[..1].make_ascii_uppercase();
        }
        text.extend((!text.ends_with('.')).then_some('.'));
        Finding { step: step.to_owned(), verdict: self, text }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = match self.verdict {
            Verdict::Passed => "ok",
            Verdict::Warning => "warning",
            Verdict::Failed => "FAILED",
            Verdict::Skipped => "skipped",
        };
        write!(f, "{verdict:<8} {:<22} {}", self.step, self.text)
    }
}
