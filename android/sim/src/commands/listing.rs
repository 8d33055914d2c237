//! Describing files: `ls`, `stat`, `realpath`, `readlink` and `test`.

use super::Arguments;
use super::files::print_each;
use crate::phone::clock;
use crate::phone::files::{Content, Entry, FileError, Resolve, join};
use crate::shell::{Shell, Status};

const TERMINAL_WIDTH: usize = 80;

pub fn ls(shell: &Shell, arguments: &[&str]) -> Status {
    let arguments = Arguments::parse(arguments, &[]);
    let has = |letter| arguments.has_letter(letter);
    let paths = if arguments.operands.is_empty() { &["."][..] } else { &arguments.operands };
    // On a terminal, toybox escapes spaces and fills columns.
    let on_terminal = shell.writes_to_terminal();
    let shown = |name: &str| if on_terminal { name.replace(' ', "\\ ") } else { name.to_owned() };
    let line = |name: &str, entry: &Entry| if has('l') { long_line(&shown(name), entry) } else { shown(name) + "\n" };
    print_each(shell, "ls", paths, |files, path| {
        let follows = has('L') || has('H') || !(has('l') || has('d'));
        let own = files.own_entry(path)?;
        let entry = if follows { files.entry(path).unwrap_or(own) } else { own };
        if !entry.is_directory() || has('d') {
            return Ok(line(path, entry));
        }
        let mut entries = files.list(path);
        entries.retain(|(name, _)| has('a') || has('A') || !name.starts_with('.'));
        if has('a') {
            entries.splice(..0, [(".", entry), ("..", files.entry(&join(path, ".."))?)]);
        }
        let mut listing = if paths.len() > 1 { format!("{path}:\n") } else { String::new() };
        if has('l') {
            listing +=
                &format!("total {}\n", entries.iter().map(|(_, entry)| entry.size().div_ceil(4096) * 4).sum::<usize>());
        }
        if on_terminal && !has('l') && !has('1') {
            listing += &in_columns(&entries.iter().map(|(name, _)| shown(name)).collect::<Vec<_>>());
        } else {
            listing.extend(entries.into_iter().map(|(name, entry)| line(name, entry)));
        }
        Ok(listing)
    })
}

/// Down each column in turn, in as few rows as fit.
fn in_columns(names: &[String]) -> String {
    let widths = |rows: usize| {
        names.chunks(rows).map(|column| column.iter().map(|name| name.chars().count() + 2).max().unwrap_or(0))
    };
    let fewest = names.len().div_ceil(TERMINAL_WIDTH).max(1);
    let rows = (fewest..names.len()).find(|rows| widths(*rows).sum::<usize>() <= TERMINAL_WIDTH).unwrap_or(names.len());
    let widths: Vec<_> = widths(rows.max(1)).collect();
    let row = |first: usize| {
        let cells = names.iter().skip(first).step_by(rows).zip(&widths);
        cells.map(|(name, width)| format!("{name:width$}")).collect::<String>().trim_end().to_owned() + "\n"
    };
    (0..rows).map(row).collect()
}

fn long_line(name: &str, entry: &Entry) -> String {
    let target = if let Content::Link(target) = &entry.content { format!(" -> {target}") } else { String::new() };
    let (mode, size, time) = (mode_letters(entry), entry.size(), clock::date_and_minute(entry.modified));
    format!("{mode} 1 shell shell {size} {time} {name}{target}\n")
}

/// Such as `drwxrwx--x`.
pub fn mode_letters(entry: &Entry) -> String {
    let kind = match entry.content {
        Content::File(_) => '-',
        Content::Directory => 'd',
        Content::Link(_) => 'l',
    };
    let granted = |(bit, letter): (u32, char)| if entry.permissions & (0o400 >> bit) != 0 { letter } else { '-' };
    std::iter::once(kind).chain((0..).zip("rwxrwxrwx".chars()).map(granted)).collect()
}

pub fn stat(shell: &Shell, arguments: &[&str]) -> Status {
    let arguments = Arguments::parse(arguments, &["-c"]);
    let format = arguments.value("-c").unwrap_or("  File: %n\n  Size: %s\t %F\nAccess: (%a/%A)");
    print_each(shell, "stat", &arguments.operands, |files, path| {
        let entry = if arguments.has_letter('L') { files.entry(path) } else { files.own_entry(path) }?;
        let (mut line, mut characters) = (String::new(), format.chars());
        while let Some(character) = characters.next() {
            match if character == '%' { characters.next() } else { None } {
                Some(field) => line += &stat_field(field, path, entry),
                None => line.push(character),
            }
        }
        Ok(line + "\n")
    })
}

fn stat_field(field: char, path: &str, entry: &Entry) -> String {
    match (field, &entry.content) {
        ('s', _) => entry.size().to_string(),
        ('X' | 'Y' | 'Z', _) => entry.modified.to_string(),
        ('a', _) => format!("{:o}", entry.permissions),
        ('A', _) => mode_letters(entry),
        ('f', _) => format!("{:x}", entry.mode()),
        ('n', _) => path.into(),
        ('U' | 'G', _) => "shell".into(),
        ('u' | 'g', _) => "2000".into(),
        ('F', Content::File(bytes)) if bytes.is_empty() => "regular empty file".into(),
        ('F', Content::File(_)) => "regular file".into(),
        ('F', Content::Directory) => "directory".into(),
        ('F', Content::Link(_)) => "symbolic link".into(),
        ('%', _) => "%".into(),
        _ => "?".into(),
    }
}

pub fn realpath(shell: &Shell, arguments: &[&str]) -> Status {
    let arguments = Arguments::parse(arguments, &[]);
    print_each(shell, "realpath", &arguments.operands, |files, path| {
        if arguments.has_letter('e') {
            files.entry(path)?;
        }
        Ok(files.resolve(path, if arguments.has_letter('m') { Resolve::Leniently } else { Resolve::All })? + "\n")
    })
}

/// Fails in silence.
pub fn readlink(shell: &Shell, words: &[&str]) -> Status {
    let (arguments, quiet) = (Arguments::parse(words, &[]), shell.without_stderr());
    if ['f', 'e', 'm'].into_iter().any(|letter| arguments.has_letter(letter)) {
        return realpath(&quiet, words);
    }
    print_each(&quiet, "readlink", &arguments.operands, |files, path| match &files.own_entry(path)?.content {
        Content::Link(target) => Ok(format!("{target}\n")),
        _ => Err(FileError::Invalid),
    })
}

pub fn test(shell: &Shell, arguments: &[&str]) -> Status {
    let is = |path, check: fn(&Entry) -> bool| shell.device.phone().files.entry(path).is_ok_and(check);
    let holds = match *arguments {
        [] => false,
        [text] | ["-n", text] => !text.is_empty(),
        ["-z", text] => text.is_empty(),
        ["-e" | "-r", path] => is(path, |_| true),
        ["-w", path] if path.starts_with("/data/local/tmp") => {
            let is_read_only = shell.device.phone().faults.scratch_read_only;
            !is_read_only && is(path, |_| true)
        }
        ["-d", path] => is(path, Entry::is_directory),
        ["-f", path] => is(path, |entry| !entry.is_directory()),
        ["-s", path] => is(path, |entry| entry.size() > 0),
        ["-L" | "-h", path] => {
            shell.device.phone().files.own_entry(path).is_ok_and(|entry| matches!(entry.content, Content::Link(_)))
        }
        [a, "=" | "-eq", b] => a == b,
        [a, "!=" | "-ne", b] => a != b,
        ["!", ref rest @ ..] if rest.len() <= 3 => match test(shell, rest) {
            2 => return 2,
            status => status != 0,
        },
        _ => return shell.fail(2, "test: unexpected operator/operand"),
    };
    Status::from(!holds)
}
