//! Following the configuration file. It is polled, since Gramine has no inotify and passes on no SIGHUP.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hadal_plan::counted;
use tokio::sync::watch;

use super::options::Options;
use crate::{Access, Journal};

const INTERVAL: Duration = Duration::from_millis(500);

pub(super) async fn follow(path: PathBuf, access: watch::Sender<Access>, journal: Arc<Journal>) {
    let (mut last, mut heeded) = (None, None);
    loop {
        tokio::time::sleep(INTERVAL).await;
        let now = Some(fs::read_to_string(&path).map_err(|error| error.to_string()));
        // A file that has just changed may be half written.
        if std::mem::replace(&mut last, now) != last || last == heeded {
            continue;
        }
        heeded.clone_from(&last);
        let Some(text) = last.clone() else { continue };
        match text
            .and_then(|text| Options::parse(&text).map_err(|error| error.to_string()))
            .map(|options| options.access())
        {
            Ok(new) if new == *access.borrow() => {}
            Ok(new) => {
                let workspaces = counted(new.allow.len(), "workspace");
                access.send_replace(new);
                journal.note("access", format!("the allow-list and quotas have changed. It serves {workspaces}"));
            }
            Err(error) => journal.note(
                "access",
                format!("cannot read {} ({error}), so the allow-list and quotas stay as they were", path.display()),
            ),
        }
    }
}
