//! `grep`.

use regex::bytes::{Regex, RegexBuilder};

use super::{Arguments, posix_regex, streams};
use crate::phone::files::{Content, Entry, FileError, Resolve, under};
use crate::shell::{Shell, Source, Status};

struct Search<'a> {
    arguments: Arguments<'a>,
    regex: Regex,
}

pub async fn run(shell: &Shell, arguments: &[&str]) -> Status {
    let Some(search) = Search::parse(arguments, super::api(shell)) else { return shell.fail(2, "grep: bad REGEX") };
    let operands = &search.arguments.operands;
    let (mut found, mut failed) = (false, false);
    for operand in if operands.is_empty() { &["-"] } else { &operands[..] } {
        let below = search.files_below(shell, operand);
        let is_named = search.has('H') || !search.has('h') && (operands.len() > 1 || below.is_some());
        for path in below.unwrap_or_else(|| vec![(*operand).to_owned()]) {
            let name = if path == "-" { "(standard input)" } else { &path };
            match shell.open(&path) {
                Ok(input) => match search.scan(shell, &input, name, is_named).await {
                    Ok(matched) => found |= matched,
                    Err(error) => return streams::write_failed(shell, "grep", error),
                },
                Err(_) if search.has('s') => failed = true,
                Err(error) => failed = shell.fail(2, format_args!("grep: {path}: {error}")) != 0,
            }
        }
    }
    if failed && !(found && search.has('q')) { 2 } else { Status::from(!found) }
}

impl<'a> Search<'a> {
    fn parse(words: &[&'a str], api: u32) -> Option<Self> {
        let mut arguments = Arguments::parse(words, &["-m", "-e", "-A"]);
        let mut patterns: Vec<_> =
            arguments.options.iter().filter(|(name, _)| *name == "-e").map(|(_, value)| *value).collect();
        if patterns.is_empty() {
            patterns.push(*arguments.operands.first()?);
            arguments.operands.remove(0);
        }
        let translate = |pattern: &&str| match () {
            () if arguments.has_letter('F') => Some(pattern.bytes().map(posix_regex::plain).collect()),
            () if arguments.has_letter('E') => posix_regex::translate(pattern, api),
            () => posix_regex::translate(&from_basic(pattern), api),
        };
        let mut pattern = patterns.iter().map(translate).collect::<Option<Vec<_>>>()?.join("|");
        if arguments.has_letter('x') {
            pattern = format!("^(?:{pattern})$");
        } else if arguments.has_letter('w') {
            pattern = format!(r"\b(?:{pattern})\b");
        }
        let regex =
            RegexBuilder::new(&pattern).unicode(false).case_insensitive(arguments.has_letter('i')).build().ok()?;
        Some(Self { arguments, regex })
    }

    fn has(&self, letter: char) -> bool {
        self.arguments.has_letter(letter)
    }

    /// None unless `path` is a directory that is to be searched.
    fn files_below(&self, shell: &Shell, path: &str) -> Option<Vec<String>> {
        let files = &shell.device.phone().files;
        let descends = (self.has('r') || self.has('R')) && files.entry(path).is_ok_and(Entry::is_directory);
        let below = descends.then(|| files.walk(path, Resolve::All))?.ok()?.into_iter();
        let plain = below.filter(|(name, entry)| matches!(entry.content, Content::File(_)) && self.is_included(name));
        Some(plain.map(|(rest, _)| under(path, &rest)).collect())
    }

    /// Only patterns of the form `*ENDING` are understood.
    fn is_included(&self, name: &str) -> bool {
        let endings = |option| self.arguments.options.iter().filter_map(move |(word, _)| word.strip_prefix(option));
        let is_named = |option| endings(option).any(|ending| name.ends_with(ending));
        !is_named("--exclude=*") && (endings("--include=*").next().is_none() || is_named("--include=*"))
    }

    /// Whether any line matched.
    async fn scan(&self, shell: &Shell, input: &Source, name: &str, is_named: bool) -> Result<bool, FileError> {
        let value = |name| self.arguments.value(name).and_then(|value| value.parse::<usize>().ok());
        let (limit, after) = (value("-m").unwrap_or(usize::MAX), value("-A").unwrap_or(0));
        let [inverts, counts, lists, quiet, numbers, only] =
            ['v', 'c', 'l', 'q', 'n', 'o'].map(|letter| self.has(letter));
        let end_name = |usual| format!("{name}{}", if self.has('Z') { '\0' } else { usual });
        let label = |mark| if is_named { end_name(mark) } else { String::new() };
        let (mut number, mut found, mut context_left, mut is_binary) = (0_u64, 0, 0, false);
        let mut next_offset = 0;
        while (found < limit || context_left > 0)
            && let Some(lines) = input.next_lines().await
        {
            is_binary |= number == 0 && !self.has('a') && looks_binary(&lines);
            if is_binary && self.has('I') {
                return Ok(false);
            }
            let mut output = Vec::new();
            for line in lines.strip_suffix(b"\n").unwrap_or(&lines).split(|byte| *byte == b'\n') {
                let offset = next_offset;
                (number, next_offset) = (number + 1, offset + line.len() + 1);
                let is_match = found < limit && self.regex.is_match(line) != inverts;
                if !is_match && context_left == 0 {
                    continue;
                }
                (found, context_left) = if is_match { (found + 1, after) } else { (found, context_left - 1) };
                if quiet {
                    return Ok(true);
                } else if lists || is_binary && !counts {
                    let line = if lists { end_name('\n') } else { format!("Binary file {name} matches\n") };
                    return shell.stream(line.into()).await.map(|()| true);
                } else if counts {
                    continue;
                }
                let mark = if is_match { ':' } else { '-' };
                let mut prefix = label(mark);
                prefix.extend(numbers.then(|| format!("{number}{mark}")));
                prefix.extend(self.has('b').then(|| format!("{offset}{mark}")));
                let parts =
                    if only { self.regex.find_iter(line).map(|part| part.as_bytes()).collect() } else { vec![line] };
                output.extend(parts.into_iter().flat_map(|part| [prefix.as_bytes(), part, b"\n"].concat()));
            }
            shell.stream(output).await?;
        }
        if counts && !quiet && !lists {
            shell.say(format_args!("{}{found}", label(':')));
        }
        Ok(found > 0)
    }
}

/// toybox goes by whether the first 256 bytes are UTF-8 with no NUL.
fn looks_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(256)];
    start.contains(&0) || str::from_utf8(start).is_err_and(|error| error.error_len().is_some())
}

/// In a basic regular expression these characters are plain unless a backslash precedes them.
fn from_basic(pattern: &str) -> String {
    let is_swapped = |character: &char| "|(){}+?".contains(*character);
    let mut extended = String::new();
    let mut characters = pattern.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' if characters.peek().is_some_and(is_swapped) => extended.extend(characters.next()),
            '\\' => extended.extend(std::iter::once('\\').chain(characters.next())),
            _ if is_swapped(&character) => extended.extend(['\\', character]),
            _ => extended.push(character),
        }
    }
    extended
}
