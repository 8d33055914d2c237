//! The phone's file system, which is all in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::clock;

pub const MAX_FILE_BYTES: usize = 1 << 30;
const MAX_PATH_BYTES: usize = 4096;
const MAX_NAME_BYTES: usize = 255;
const MAX_LINK_HOPS: usize = 40;
const SHARED: &str = "/storage/emulated/0/";
const TEMPORARY: &str = "/data/local/tmp/";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileError {
    Missing,
    IsDirectory,
    NotDirectory,
    NotEmpty,
    Exists,
    Denied,
    Full,
    Invalid,
    Loop,
    TooLong,
    BrokenPipe,
}

impl std::fmt::Display for FileError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Missing => "No such file or directory",
            Self::IsDirectory => "Is a directory",
            Self::NotDirectory => "Not a directory",
            Self::NotEmpty => "Directory not empty",
            Self::Exists => "File exists",
            Self::Denied => "Permission denied",
            Self::Full => "No space left on device",
            Self::Invalid => "Invalid argument",
            Self::Loop => "Too many symbolic links encountered",
            Self::TooLong => "File name too long",
            Self::BrokenPipe => "Broken pipe",
        })
    }
}

/// Readers and copies share a file's bytes until someone writes.
pub type Bytes = Arc<Vec<u8>>;

#[derive(Clone)]
pub enum Content {
    File(Bytes),
    Directory,
    Link(String),
}

#[derive(Clone)]
pub struct Entry {
    pub content: Content,
    pub permissions: u32,
    pub modified: u32,
}

impl Entry {
    fn new(content: Content) -> Self {
        let permissions = match content {
            Content::File(_) => 0o666,
            Content::Directory => 0o771,
            Content::Link(_) => 0o777,
        };
        Self { content, permissions, modified: clock::unix_seconds() }
    }

    pub fn is_directory(&self) -> bool {
        matches!(self.content, Content::Directory)
    }

    /// As `stat` gives it, with the file's type.
    pub fn mode(&self) -> u32 {
        self.permissions
            | match self.content {
                Content::File(_) => 0o100_000,
                Content::Directory => 0o040_000,
                Content::Link(_) => 0o120_000,
            }
    }

    pub fn size(&self) -> usize {
        match &self.content {
            Content::File(bytes) => bytes.len(),
            Content::Directory => 4096,
            Content::Link(target) => target.len(),
        }
    }
}

/// How much of a path `resolve` follows, and how much must exist.
#[derive(Clone, Copy, PartialEq)]
pub enum Resolve {
    /// All but the last name, which need not exist.
    Parent,
    /// All of it; the last name need not exist.
    All,
    /// All of it; nothing need exist.
    Leniently,
}

/// By absolute path without links. The shell's working directory is always the root.
pub struct Files(BTreeMap<String, Entry>);

impl Files {
    pub fn new() -> Self {
        let system = [
            "/",
            "/data",
            "/data/local",
            "/data/local/tmp",
            "/storage",
            "/storage/emulated",
            "/storage/self",
            "/system",
        ];
        let shared = ["", "/DCIM", "/Documents", "/Download"].map(|name| format!("/storage/emulated/0{name}"));
        let folders = system.map(str::to_owned).into_iter().chain(shared).map(|path| (path, Content::Directory));
        let links = [("/sdcard", "/storage/self/primary"), ("/storage/self/primary", "/storage/emulated/0")];
        let links = links.map(|(path, target)| (path.to_owned(), Content::Link(target.into())));
        // It tells apart two simphones of one model, as it does two emulators.
        let boot_id = format!("{:08x}-{:x}\n", std::process::id(), clock::unix_seconds());
        let kernel =
            ["", "/sys", "/sys/kernel", "/sys/kernel/random"].map(|name| (format!("/proc{name}"), Content::Directory));
        let boot_id = ("/proc/sys/kernel/random/boot_id".to_owned(), Content::File(boot_id.into_bytes().into()));
        Self(
            folders
                .chain(links)
                .chain(kernel)
                .chain([boot_id])
                .map(|(path, content)| (path, Entry::new(content)))
                .collect(),
        )
    }

    pub fn resolve(&self, path: &str, how: Resolve) -> Result<String, FileError> {
        if path.is_empty() {
            return Err(FileError::Missing);
        }
        let (mut resolved, mut hops) = (String::new(), 0);
        let mut ahead: Vec<&str> = path.rsplit('/').collect();
        while let Some(name) = ahead.pop() {
            let parent_end = resolved.len();
            match name {
                "" | "." => continue,
                ".." => {
                    resolved.truncate(resolved.rfind('/').unwrap_or(0));
                    continue;
                }
                _ if name.len() > MAX_NAME_BYTES || parent_end > MAX_PATH_BYTES => return Err(FileError::TooLong),
                _ => resolved.extend(["/", name]),
            }
            match self.0.get(&resolved).map(|entry| &entry.content) {
                // A slash after a link's name follows it too.
                Some(Content::Link(target)) if how != Resolve::Parent || !ahead.is_empty() => {
                    hops += 1;
                    if hops > MAX_LINK_HOPS {
                        return Err(FileError::Loop);
                    }
                    resolved.truncate(if target.starts_with('/') { 0 } else { parent_end });
                    ahead.extend(target.rsplit('/'));
                }
                // Unlike GNU's, toybox's `readlink -m` fails here too.
                Some(Content::File(_)) if !ahead.is_empty() => return Err(FileError::NotDirectory),
                _ if how == Resolve::Leniently => {}
                None if ahead.iter().any(|name| !name.is_empty()) => return Err(FileError::Missing),
                _ => {}
            }
        }
        Ok(if resolved.is_empty() { "/".into() } else { resolved })
    }

    /// What a link leads to, if `path` is one.
    pub fn entry(&self, path: &str) -> Result<&Entry, FileError> {
        self.0.get(&self.resolve(path, Resolve::All)?).ok_or(FileError::Missing)
    }

    /// The link itself, if `path` is one.
    pub fn own_entry(&self, path: &str) -> Result<&Entry, FileError> {
        self.0.get(&self.resolve(path, Resolve::Parent)?).ok_or(FileError::Missing)
    }

    pub fn entry_mut(&mut self, path: &str) -> Result<&mut Entry, FileError> {
        let path = self.changeable(path, Resolve::All)?;
        self.0.get_mut(&path).ok_or(FileError::Missing)
    }

    pub fn read(&self, path: &str) -> Result<Bytes, FileError> {
        match &self.entry(path)?.content {
            Content::File(bytes) => Ok(bytes.clone()),
            _ => Err(FileError::IsDirectory),
        }
    }

    /// Everything under a resolved path, each with the rest of its path. A directory precedes what is in it.
    fn below(&self, path: &str) -> impl Iterator<Item = (&str, &Entry)> + use<'_> {
        let prefix = join(path, "");
        let below =
            self.0.range(prefix.clone()..).map_while(move |(path, entry)| Some((path.strip_prefix(&prefix)?, entry)));
        below.filter(|(rest, _)| !rest.is_empty())
    }

    /// The names in a directory, sorted.
    pub fn list(&self, path: &str) -> Vec<(&str, &Entry)> {
        let Ok(path) = self.resolve(path, Resolve::All) else { return Vec::new() };
        self.below(&path).filter(|(name, _)| !name.contains('/')).collect()
    }

    /// `path`, whose rest is empty, and all under it. It follows no link but `path` itself, and that only if told to.
    pub fn walk(&self, path: &str, how: Resolve) -> Result<Vec<(String, Entry)>, FileError> {
        let path = self.resolve(path, how)?;
        let all = [("", self.0.get(&path).ok_or(FileError::Missing)?)].into_iter().chain(self.below(&path));
        Ok(all.map(|(rest, entry)| (rest.to_owned(), entry.clone())).collect())
    }

    pub fn write(&mut self, path: &str, bytes: Bytes) -> Result<(), FileError> {
        *self.open(path)? = bytes;
        Ok(())
    }

    pub fn append(&mut self, path: &str, bytes: &[u8]) -> Result<(), FileError> {
        let data = self.open(path)?;
        if data.len() + bytes.len() > MAX_FILE_BYTES {
            return Err(FileError::Full);
        }
        Arc::make_mut(data).extend_from_slice(bytes);
        Ok(())
    }

    fn open(&mut self, path: &str) -> Result<&mut Bytes, FileError> {
        let path = self.changeable(path, Resolve::All)?;
        let entry = self.0.entry(path).or_insert_with(|| Entry::new(Content::File(Bytes::default())));
        let Content::File(bytes) = &mut entry.content else { return Err(FileError::IsDirectory) };
        entry.modified = clock::unix_seconds();
        Ok(bytes)
    }

    /// Makes something where nothing is.
    pub fn create(&mut self, path: &str, content: Content) -> Result<(), FileError> {
        if self.own_entry(path).is_ok() {
            return Err(FileError::Exists);
        }
        let path = self.changeable(path, Resolve::Parent)?;
        check_holds(&path, &content)?;
        self.0.insert(path, Entry::new(content));
        Ok(())
    }

    pub fn make_directories(&mut self, path: &str) -> Result<(), FileError> {
        let path = self.resolve(path, Resolve::Leniently)? + "/";
        for (end, _) in path.match_indices('/').skip(1) {
            if !self.entry(&path[..end]).is_ok_and(Entry::is_directory) {
                self.create(&path[..end], Content::Directory)?;
            }
        }
        Ok(())
    }

    pub fn remove(&mut self, path: &str, recursive: bool) -> Result<(), FileError> {
        if self.own_entry(path)?.is_directory() && !recursive {
            return Err(FileError::IsDirectory);
        }
        let path = self.changeable(path, Resolve::Parent)?;
        for (rest, _) in self.walk(&path, Resolve::Parent)? {
            self.0.remove(&under(&path, &rest));
        }
        Ok(())
    }

    pub fn remove_directory(&mut self, path: &str) -> Result<(), FileError> {
        match self.own_entry(path)?.is_directory() {
            false => Err(FileError::NotDirectory),
            true if !self.list(path).is_empty() => Err(FileError::NotEmpty),
            true => self.remove(path, true),
        }
    }

    /// Replaces a file with a file, or an empty directory with a directory.
    pub fn rename(&mut self, from: &str, to: &str) -> Result<(), FileError> {
        let moved = self.walk(from, Resolve::Parent)?;
        let (from, to) = (self.changeable(from, Resolve::Parent)?, self.changeable(to, Resolve::Parent)?);
        if to == from {
            return Ok(());
        } else if to.starts_with(&join(&from, "")) {
            return Err(FileError::Invalid);
        }
        moved.iter().try_for_each(|(_, entry)| check_holds(&to, &entry.content))?;
        if self.0.contains_key(&to) {
            if self.own_entry(&from)?.is_directory() { self.remove_directory(&to) } else { self.remove(&to, false) }?;
        }
        self.remove(&from, true)?;
        self.0.extend(moved.into_iter().map(|(rest, entry)| (under(&to, &rest), entry)));
        Ok(())
    }

    /// The resolved path, if the shell user may change what is there.
    fn changeable(&self, path: &str, how: Resolve) -> Result<String, FileError> {
        let path = self.resolve(path, how)?;
        if path.starts_with(SHARED) || path.starts_with(TEMPORARY) { Ok(path) } else { Err(FileError::Denied) }
    }
}

/// Shared storage cannot hold links.
fn check_holds(path: &str, content: &Content) -> Result<(), FileError> {
    if matches!(content, Content::Link(_)) && path.starts_with(SHARED) { Err(FileError::Denied) } else { Ok(()) }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map(|(parent, _)| parent).filter(|parent| !parent.is_empty()).unwrap_or("/")
}

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').find(|name| !name.is_empty()).unwrap_or("/")
}

pub fn join(folder: &str, name: &str) -> String {
    format!("{}/{name}", folder.strip_suffix('/').unwrap_or(folder))
}

/// The path of something that `walk` found.
pub fn under(start: &str, rest: &str) -> String {
    if rest.is_empty() { start.to_owned() } else { join(start, rest) }
}
