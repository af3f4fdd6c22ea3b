//! A PDF is the HTML export, printed by a browser.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, io};

use hadal_api::Failure;

use crate::workspace::{NEW_PASSPHRASE, PASSPHRASE, RECOVERY_KEY};

const BROWSERS: [&str; 5] = ["chromium", "chromium-browser", "google-chrome", "chrome", "msedge"];

/// The page and the browser's profile are kept beside `output` meanwhile, since that is where the rows may be written.
pub(super) fn print(html: &[u8], output: Option<&str>) -> Result<Vec<u8>, Failure> {
    let print = || {
        let beside = std::path::absolute(output.unwrap_or("report.pdf"))?;
        let folder =
            tempfile::Builder::new().prefix(".hadal-").tempdir_in(beside.parent().unwrap_or(Path::new(".")))?;
        let (page, pdf) = (folder.path().join("report.html"), folder.path().join("report.pdf"));
        fs::write(&page, html)?;
        let start = |browser: String| {
            Command::new(browser)
                .args([
                    "--headless",
                    "--disable-gpu",
                    "--no-pdf-header-footer",
                    "--disable-background-networking",
                    "--no-first-run",
                ])
                .args(is_root(&page).then_some("--no-sandbox"))
                .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
                .arg(format!("--print-to-pdf={}", pdf.display()))
                .arg(&page)
                .env_remove(PASSPHRASE)
                .env_remove(NEW_PASSPHRASE)
                .env_remove(RECOVERY_KEY)
                .stdin(Stdio::null())
                .output()
                .ok()
        };
        let mut browsers = env::var("HADAL_CHROMIUM").into_iter().chain(BROWSERS.map(str::to_owned));
        let ended = browsers
            .find_map(start)
            .ok_or_else(|| io::Error::other("there is no Chromium or Chrome on PATH or in $HADAL_CHROMIUM"))?;
        fs::read(pdf).map_err(|_| io::Error::other(format!("the browser printed nothing ({})", ended.status)))
    };
    print().map_err(|error| {
        Failure::other(format!("cannot make the PDF: {error}. Export HTML, and print that from any browser"))
    })
}

/// Chromium does not start as root with its sandbox on. `own` is a file that this process made.
fn is_root(own: &Path) -> bool {
    #[cfg(unix)]
    return fs::metadata(own).is_ok_and(|about| std::os::unix::fs::MetadataExt::uid(&about) == 0);
    #[cfg(not(unix))]
    false
}
