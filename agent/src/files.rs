//! Files that people edit, and files that only their user may read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use phoned_proto::text::one_line;
use phoned_proto::{Error, Result};
use serde::de::DeserializeOwned;

/// Of every format that the agent writes or reads.
pub const VERSION: u32 = 1;

pub fn version() -> u32 {
    VERSION
}

pub fn failed(doing: &str, path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("cannot {doing} {}: {cause}", path.display()), "check the path and its permissions")
}

pub fn check_version(found: u64) -> Result<()> {
    if found > VERSION.into() {
        return Err(Error::invalid(format!("it is version {found}, for a newer phone-agent"), "update phone-agent"));
    }
    Ok(())
}

pub fn within(path: &Path, error: Error) -> Error {
    Error { message: format!("{}: {error}", path.display()), ..error }
}

/// Reads TOML however an editor saved it: UTF-8 or UTF-16, with or without a byte order mark.
pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = std::fs::read(path).map_err(|error| failed("read", path, error))?;
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged {
        return Err(within(path, Error::invalid("it is not Unicode text", "save it as UTF-8")));
    }
    // A line break within a string would keep its carriage return.
    parse_toml(&text.replace("\r\n", "\n")).map_err(|error| within(path, error))
}

pub fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T> {
    // The version comes first, since a newer file's keys would look like mistakes.
    let table: toml::Table = toml::from_str(text).map_err(|error| explain(&error, text))?;
    check_version(table.get("version").and_then(toml::Value::as_integer).unwrap_or(1).unsigned_abs())?;
    toml::from_str(text).map_err(|error| explain(&error, text))
}

/// serde says "unknown field `x`, expected one of `a`, `b`", which has all that a suggestion needs.
fn explain(error: &toml::de::Error, text: &str) -> Error {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    let line = before.matches('\n').count() + 1;
    let mut names = error.message().split('`').skip(1).step_by(2);
    let kinds = [("unknown field", "key"), ("unknown variant", "value")];
    let kind = kinds.into_iter().find(|(start, _)| error.message().starts_with(start));
    if let (Some((_, kind)), Some(unknown)) = (kind, names.next()) {
        return Error::invalid(format!("line {line}: unknown {kind} `{}`", one_line(unknown)), suggest(unknown, names));
    }
    let hint = if text.contains(['“', '”', '‘', '’']) {
        "use straight quotes (\") in place of curly ones"
    } else {
        "each line is key = value, with text in quotes and lists in square brackets"
    };
    Error::invalid(format!("line {line}: {}", one_line(error.message())), hint)
}

/// A hint that names the likeliest of `known`.
pub fn suggest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let unknown: String = unknown.to_lowercase().chars().take(64).collect();
    let likeness = |known: &&str| strsim::jaro_winkler(&unknown, known);
    match known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "there are none to choose from".to_owned(),
    }
}

/// Opens a file that, if it is made here, only its user can read; and likewise its folders.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    }
    options.mode(0o600).open(path)
}

/// Replaces a file at one stroke, so that a crash leaves the old one or the new.
pub fn write_private(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let contents = contents.as_ref();
    let write = || {
        // Renaming over a device, a pipe or a link would remove it.
        if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
            return std::fs::write(path, contents);
        }
        let draft = path.with_extension(format!("{:08x}.new", rand::random::<u32>()));
        let mut file = open_private(&draft, OpenOptions::new().write(true).create_new(true))?;
        file.write_all(contents).and_then(|()| std::fs::rename(&draft, path)).inspect_err(|_| {
            let _ = std::fs::remove_file(&draft);
        })
    };
    write().map_err(|error| failed("write", path, error))
}

/// The files in `folder` with this extension, by name. A missing folder has none.
pub fn list(folder: &Path, extension: &str) -> Result<Vec<std::path::PathBuf>> {
    let entries = match std::fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(|error| failed("list", folder, error))?,
    };
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension) && !stem(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A list of texts, for which a single text will do.
pub fn one_or_many<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    #[derive(serde::Deserialize)]
    #[serde(untagged, expecting = "expected a text in quotes, or a list of them")]
    enum Given {
        One(String),
        Many(Vec<String>),
    }
    Ok(match serde::Deserialize::deserialize(from)? {
        Given::One(text) => vec![text],
        Given::Many(texts) => texts,
    })
}
