//! `cat`, `ls`, `rm`, `mkdir`, `chmod` and `test`.

use super::Arguments;
use crate::phone::files::{Entry, FileError, Files};
use crate::shell::{Shell, Status};

pub fn read_file(shell: &Shell, path: &str) -> Result<Vec<u8>, FileError> {
    if path == "/dev/null" { Ok(Vec::new()) } else { shell.device.phone().files.read(path).map(<[u8]>::to_vec) }
}

/// The named files one after another, or stdin if none is named. Reports a failure itself.
pub async fn read_inputs(shell: &Shell, program: &str, paths: &[&str]) -> Option<Vec<u8>> {
    if matches!(paths, [] | ["-"]) {
        return Some(shell.stdin.read_all().await);
    }
    let read =
        |path: &&str| read_file(shell, path).map_err(|error| shell.fail(1, format_args!("{program}: {path}: {error}")));
    paths.iter().map(read).collect::<Result<Vec<_>, _>>().ok().map(|files| files.concat())
}

pub async fn cat(shell: &Shell, arguments: &[&str]) -> Status {
    let bytes = read_inputs(shell, "cat", &Arguments::parse(arguments, &[]).operands).await;
    bytes.map(|bytes| shell.write(&bytes)).map_or(1, |()| 0)
}

/// Does `action` to each path, reporting those that fail.
fn for_each(
    shell: &Shell,
    program: &str,
    paths: &[&str],
    mut action: impl FnMut(&mut Files, &str) -> Result<(), FileError>,
) -> Status {
    let mut status = if paths.is_empty() { shell.fail(1, format_args!("{program}: Needs 1 argument")) } else { 0 };
    for path in paths {
        let result = action(&mut shell.device.phone().files, path);
        if let Err(error) = result {
            status = shell.fail(1, format_args!("{program}: {path}: {error}"));
        }
    }
    status
}

pub fn ls(shell: &Shell, arguments: &[&str]) -> Status {
    let arguments = Arguments::parse(arguments, &[]);
    let paths = if arguments.operands.is_empty() { &["."][..] } else { &arguments.operands };
    let mut listing = String::new();
    let status = for_each(shell, "ls", paths, |files, path| {
        let entry = files.entry(path)?;
        let entries =
            if entry.data.is_some() || arguments.has_letter('d') { vec![(path, entry)] } else { files.list(path) };
        for (name, entry) in entries {
            let details = if arguments.has_letter('l') { details(entry) } else { String::new() };
            listing += &format!("{details}{name}\n");
        }
        Ok(())
    });
    shell.write(listing.as_bytes());
    status
}

fn details(entry: &Entry) -> String {
    let granted = |(bit, letter): (u32, char)| if entry.permissions & (0o400 >> bit) != 0 { letter } else { '-' };
    let permissions: String = (0..).zip("rwxrwxrwx".chars()).map(granted).collect();
    let kind = if entry.data.is_some() { '-' } else { 'd' };
    format!("{kind}{permissions} 1 shell shell {} 2025-01-01 00:00 ", entry.size())
}

pub fn rm(shell: &Shell, arguments: &[&str]) -> Status {
    let arguments = Arguments::parse(arguments, &[]);
    for_each(shell, "rm", &arguments.operands, |files, path| match files.remove(path, arguments.has_letter('r')) {
        Err(FileError::Missing) if arguments.has_letter('f') => Ok(()),
        result => result,
    })
}

pub fn mkdir(shell: &Shell, arguments: &[&str]) -> Status {
    let arguments = Arguments::parse(arguments, &["-m"]);
    let make = if arguments.has_letter('p') { Files::make_directories } else { Files::make_directory };
    for_each(shell, "mkdir", &arguments.operands, make)
}

pub fn chmod(shell: &Shell, arguments: &[&str]) -> Status {
    let operands = Arguments::parse(arguments, &[]).operands;
    match operands.split_first().map(|(mode, paths)| (u32::from_str_radix(mode, 8), paths)) {
        Some((Ok(mode), paths)) => for_each(shell, "chmod", paths, |files, path| files.set_permissions(path, mode)),
        _ => shell.fail(1, "chmod: bad mode"),
    }
}

pub fn test(shell: &Shell, arguments: &[&str]) -> Status {
    let size = |path| shell.device.phone().files.entry(path).ok().map(|entry| entry.data.as_ref().map(Vec::len));
    let holds = match *arguments {
        [] => false,
        [text] | ["-n", text] => !text.is_empty(),
        ["-z", text] => text.is_empty(),
        ["-e", path] => size(path).is_some(),
        ["-d", path] => size(path) == Some(None),
        ["-f", path] => size(path).flatten().is_some(),
        ["-s", path] => size(path).flatten().is_some_and(|size| size > 0),
        [a, "=" | "-eq", b] => a == b,
        [a, "!=" | "-ne", b] => a != b,
        _ => return shell.fail(2, "test: unexpected operator/operand"),
    };
    Status::from(!holds)
}
