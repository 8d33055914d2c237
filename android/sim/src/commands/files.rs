//! Changing files: `rm`, `rmdir`, `mkdir`, `touch`, `chmod`, `ln`, `mv` and `cp`.

use super::Arguments;
use crate::phone::clock;
use crate::phone::files::{Content, Entry, FileError, Files, Resolve, base_name, join, under};
use crate::shell::{Shell, Status};

/// Does `action` to each path, printing what it returns and reporting those that fail.
pub fn print_each(
    shell: &Shell,
    program: &str,
    paths: &[&str],
    mut action: impl FnMut(&mut Files, &str) -> Result<String, FileError>,
) -> Status {
    let mut status = if paths.is_empty() { shell.fail(1, format_args!("{program}: Needs 1 argument")) } else { 0 };
    for path in paths {
        let result = action(&mut shell.device.phone().files, path);
        match result {
            Ok(text) if text.is_empty() => {}
            Ok(text) => shell.write(text.as_bytes()),
            Err(error) => status = shell.fail(1, format_args!("{program}: {path}: {error}")),
        }
    }
    status
}

fn for_each(
    shell: &Shell,
    program: &str,
    paths: &[&str],
    mut action: impl FnMut(&mut Files, &str) -> Result<(), FileError>,
) -> Status {
    print_each(shell, program, paths, |files, path| action(files, path).map(|()| String::new()))
}

pub fn rm(shell: &Shell, arguments: &[&str]) -> Status {
    let arguments = Arguments::parse(arguments, &[]);
    let recursive = arguments.has_letter('r') || arguments.has_letter('R');
    for_each(shell, "rm", &arguments.operands, |files, path| match files.remove(path, recursive) {
        Err(FileError::Missing) if arguments.has_letter('f') => Ok(()),
        result => result,
    })
}

pub fn rmdir(shell: &Shell, arguments: &[&str]) -> Status {
    for_each(shell, "rmdir", &Arguments::parse(arguments, &[]).operands, Files::remove_directory)
}

pub fn mkdir(shell: &Shell, arguments: &[&str]) -> Status {
    let arguments = Arguments::parse(arguments, &["-m"]);
    for_each(shell, "mkdir", &arguments.operands, |files, path| match arguments.has_letter('p') {
        true => files.make_directories(path),
        false => files.create(path, Content::Directory),
    })
}

pub fn touch(shell: &Shell, arguments: &[&str]) -> Status {
    let arguments = Arguments::parse(arguments, &["-d"]);
    let given = arguments.value("-d").map(|date| date.strip_prefix('@').and_then(|seconds| seconds.parse().ok()));
    let Some(time) = given.unwrap_or(Some(clock::unix_seconds())) else { return shell.fail(1, "touch: bad date") };
    for_each(shell, "touch", &arguments.operands, |files, path| {
        match files.entry(path) {
            Ok(_) => {}
            Err(_) if arguments.has_letter('c') => return Ok(()),
            Err(_) => files.append(path, &[])?,
        }
        files.entry_mut(path).map(|entry| entry.modified = time)
    })
}

pub fn chmod(shell: &Shell, arguments: &[&str]) -> Status {
    let operands = Arguments::parse(arguments, &[]).operands;
    let Some((Ok(mode), paths)) = operands.split_first().map(|(mode, paths)| (u32::from_str_radix(mode, 8), paths))
    else {
        return shell.fail(1, "chmod: bad mode");
    };
    for_each(shell, "chmod", paths, |files, path| files.entry_mut(path).map(|entry| entry.permissions = mode & 0o777))
}

/// Does `action` with each source and its destination: the last operand, or a name in that if it is a directory.
fn transfer(
    shell: &Shell,
    program: &str,
    arguments: &Arguments,
    action: impl Fn(&mut Files, &str, &str) -> Result<(), FileError>,
) -> Status {
    let [sources @ .., _, last] = &arguments.operands[..] else {
        return shell.fail(1, format_args!("{program}: Needs 2 arguments"));
    };
    let into = !arguments.has_letter('T') && shell.device.phone().files.entry(last).is_ok_and(Entry::is_directory);
    if !into && !sources.is_empty() {
        return shell.fail(1, format_args!("{program}: '{last}' not directory"));
    }
    for_each(shell, program, &arguments.operands[..=sources.len()], |files, source| {
        let destination = if into { join(last, base_name(source)) } else { (*last).to_owned() };
        let is_kept = program != "ln" && arguments.has_letter('n') && files.own_entry(&destination).is_ok();
        if is_kept { Ok(()) } else { action(files, source, &destination) }
    })
}

pub fn ln(shell: &Shell, arguments: &[&str]) -> Status {
    let arguments = Arguments::parse(arguments, &[]);
    transfer(shell, "ln", &arguments, |files, target, link| {
        // Android lets the shell make no hard links.
        if !arguments.has_letter('s') {
            return Err(FileError::Denied);
        }
        if arguments.has_letter('f') && files.own_entry(link).is_ok() {
            files.remove(link, false)?;
        }
        files.create(link, Content::Link(target.to_owned()))
    })
}

pub fn mv(shell: &Shell, arguments: &[&str]) -> Status {
    transfer(shell, "mv", &Arguments::parse(arguments, &[]), Files::rename)
}

pub fn cp(shell: &Shell, arguments: &[&str]) -> Status {
    let arguments = Arguments::parse(arguments, &[]);
    let recursive = ['r', 'R', 'a'].into_iter().any(|letter| arguments.has_letter(letter));
    transfer(shell, "cp", &arguments, |files, from, to| {
        if !recursive {
            return files.write(to, files.read(from)?);
        }
        for (rest, entry) in files.walk(from, Resolve::Parent)? {
            let copy = under(to, &rest);
            match entry.content {
                Content::File(bytes) => files.write(&copy, bytes)?,
                Content::Directory if files.entry(&copy).is_ok_and(Entry::is_directory) => {}
                content => files.create(&copy, content)?,
            }
        }
        Ok(())
    })
}
