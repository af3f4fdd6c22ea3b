use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use hadal_crypto::Identity;

use super::FORMAT;

pub fn identity_in(text: &str) -> Option<Identity> {
    let seed: [u8; 32] = hex::FromHex::from_hex(text.strip_prefix(FORMAT)?.trim()).ok()?;
    Some(Identity::from_seed(&seed))
}

/// Reads the worker's identity, or makes it on a first start.
pub(crate) fn identity(data: &Path) -> io::Result<Identity> {
    let path = data.join("identity");
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(&path) {
        Ok(mut file) => {
            let line = format!("{FORMAT} {}\n", hex::encode(hadal_crypto::random::<32>()));
            file.write_all(line.as_bytes())
                .and_then(|()| file.sync_all())
                .inspect_err(|_| drop(fs::remove_file(&path)))?;
        }
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
        Err(error) => return Err(error),
    }
    // The app's worker and the command line's may start together, and the other may be about to write it.
    for _ in 0..20 {
        if let Some(identity) = identity_in(&fs::read_to_string(&path)?) {
            return Ok(identity);
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Err(io::Error::other(format!("{} is damaged, or from a later version. Restore it from a backup", path.display())))
}
