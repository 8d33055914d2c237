//! The one kind of log: a JSON value on each line. A line that a crash or a full disk tore costs only itself.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use serde::Serialize;

use crate::unix;

/// A log that is open for appending. A line outlasts a crash at once, and a power cut after [`Self::sync`].
pub struct Writer {
    file: File,
    length: u64,
    /// The file ends in the middle of a line, or may.
    is_torn: bool,
}

impl Writer {
    /// Makes the file if there is none, and only its user can then read it.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = unix::open_private(path, OpenOptions::new().create(true).read(true).append(true))?;
        let (length, mut last) = (file.metadata()?.len(), *b"\n");
        if length > 0 {
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last)?;
        }
        Ok(Self { file, length, is_torn: last != *b"\n" })
    }

    pub fn append(&mut self, value: &impl Serialize) -> io::Result<()> {
        let mut line = if self.is_torn { vec![b'\n'] } else { Vec::new() };
        serde_json::to_writer(&mut line, value)?;
        line.push(b'\n');
        self.is_torn = true;
        self.file.write_all(&line)?;
        (self.is_torn, self.length) = (false, self.length + line.len() as u64);
        Ok(())
    }

    pub fn sync(&self) -> io::Result<()> {
        self.file.sync_data()
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn file(&self) -> &File {
        &self.file
    }
}

/// The lines of a log that are not blank. Any of them may be damaged.
pub fn lines(log: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    log.split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_added_on_a_line_of_its_own_however_the_log_ended() {
        for (before, after) in [("", "2\n"), ("1\n", "1\n2\n"), ("1", "1\n2\n"), ("1\n{\"to", "1\n{\"to\n2\n")] {
            let log = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&log, before).unwrap();
            let mut writer = Writer::open(log.path()).unwrap();
            writer.append(&2).unwrap();
            assert_eq!((std::fs::read_to_string(&log).unwrap().as_str(), writer.length()), (after, after.len() as u64));
        }
    }
}
