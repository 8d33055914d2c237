//! What the daemon keeps on disk. Each format carries a version.

pub mod config;
mod secrets;
mod state;

use std::io::{self, Write};
use std::path::Path;

pub use secrets::{adb_key, local_token, random_hex};
pub use state::StateFile;

/// Replaces `path` with a file that only its user can read. A crash leaves the old contents or the new, never half.
pub fn write_private(path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    file.write_all(contents)?;
    file.as_file().sync_data()?;
    file.persist(path)?;
    Ok(())
}

/// `None` if there is no such file.
pub fn read_if_present(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}
