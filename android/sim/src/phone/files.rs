//! The phone's file system, which is all in memory.

use std::collections::BTreeMap;

use super::clock;

pub const MAX_FILE_BYTES: usize = 256 << 20;
const WRITABLE: [&str; 2] = ["/data/local/tmp/", "/sdcard/"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileError {
    Missing,
    IsDirectory,
    NotDirectory,
    Exists,
    Denied,
    Full,
}

impl std::fmt::Display for FileError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Missing => "No such file or directory",
            Self::IsDirectory => "Is a directory",
            Self::NotDirectory => "Not a directory",
            Self::Exists => "File exists",
            Self::Denied => "Permission denied",
            Self::Full => "No space left on device",
        })
    }
}

pub struct Entry {
    /// None for a directory.
    pub data: Option<Vec<u8>>,
    pub permissions: u32,
    pub modified: u32,
}

impl Entry {
    fn new(data: Option<Vec<u8>>) -> Self {
        let permissions = if data.is_some() { 0o666 } else { 0o771 };
        Self { data, permissions, modified: (clock::unix_us() / 1_000_000) as u32 }
    }

    /// As `stat` gives it, with the file's type.
    pub fn mode(&self) -> u32 {
        self.permissions | if self.data.is_some() { 0o100_000 } else { 0o040_000 }
    }

    pub fn size(&self) -> usize {
        self.data.as_ref().map_or(4096, Vec::len)
    }
}

/// By absolute path. The shell's working directory is always the root.
pub struct Files(BTreeMap<String, Entry>);

impl Files {
    pub fn new() -> Self {
        let folders = ["/", "/data", "/data/local", "/data/local/tmp", "/sdcard", "/sdcard/Download", "/system"];
        Self(folders.map(|path| (path.to_owned(), Entry::new(None))).into())
    }

    pub fn entry(&self, path: &str) -> Result<&Entry, FileError> {
        self.0.get(&normalise(path)).filter(|_| !path.is_empty()).ok_or(FileError::Missing)
    }

    pub fn read(&self, path: &str) -> Result<&[u8], FileError> {
        self.entry(path)?.data.as_deref().ok_or(FileError::IsDirectory)
    }

    /// The names in a directory, sorted.
    pub fn list(&self, path: &str) -> Vec<(&str, &Entry)> {
        let prefix = format!("{}/", normalise(path).trim_end_matches('/'));
        let below = self.0.iter().filter_map(|(path, entry)| Some((path.strip_prefix(&prefix)?, entry)));
        below.filter(|(name, _)| !name.is_empty() && !name.contains('/')).collect()
    }

    pub fn write(&mut self, path: &str, bytes: &[u8]) -> Result<(), FileError> {
        self.open(path)?.clear();
        self.append(path, bytes)
    }

    pub fn append(&mut self, path: &str, bytes: &[u8]) -> Result<(), FileError> {
        let data = self.open(path)?;
        if data.len() + bytes.len() > MAX_FILE_BYTES {
            return Err(FileError::Full);
        }
        data.extend_from_slice(bytes);
        Ok(())
    }

    fn open(&mut self, path: &str) -> Result<&mut Vec<u8>, FileError> {
        let path = self.creatable(path)?;
        self.0.entry(path).or_insert_with(|| Entry::new(Some(Vec::new()))).data.as_mut().ok_or(FileError::IsDirectory)
    }

    pub fn make_directory(&mut self, path: &str) -> Result<(), FileError> {
        if self.entry(path).is_ok() {
            return Err(FileError::Exists);
        }
        self.0.insert(self.creatable(path)?, Entry::new(None));
        Ok(())
    }

    pub fn make_directories(&mut self, path: &str) -> Result<(), FileError> {
        let path = normalise(path) + "/";
        for (end, _) in path.match_indices('/').skip(1) {
            match self.make_directory(&path[..end]) {
                Ok(()) | Err(FileError::Exists) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    pub fn remove(&mut self, path: &str, recursive: bool) -> Result<(), FileError> {
        if self.entry(path)?.data.is_none() && !recursive {
            return Err(FileError::IsDirectory);
        }
        let path = self.creatable(path)?;
        self.0
            .retain(|other, _| !other.strip_prefix(&path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')));
        Ok(())
    }

    pub fn set_permissions(&mut self, path: &str, permissions: u32) -> Result<(), FileError> {
        let path = self.creatable(path)?;
        self.0.get_mut(&path).ok_or(FileError::Missing)?.permissions = permissions & 0o777;
        Ok(())
    }

    /// The normal form of `path`, if the shell user may change what is there.
    fn creatable(&self, path: &str) -> Result<String, FileError> {
        let path = normalise(path);
        if self.entry(parent(&path))?.data.is_some() {
            Err(FileError::NotDirectory)
        } else if WRITABLE.iter().any(|folder| path.starts_with(folder)) {
            Ok(path)
        } else {
            Err(FileError::Denied)
        }
    }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map(|(parent, _)| parent).filter(|parent| !parent.is_empty()).unwrap_or("/")
}

fn normalise(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    if parts.starts_with(&["storage", "emulated", "0"]) {
        parts.splice(..3, ["sdcard"]);
    }
    format!("/{}", parts.join("/"))
}
