//! `echo`, `printf`, `grep` and `head`.

use regex::bytes::RegexBuilder;

use super::{Arguments, files};
use crate::shell::{Shell, Status, escapes};

/// mksh's own `echo`, which reads backslash escapes unless told not to.
pub fn echo(shell: &Shell, arguments: &[&str]) -> Status {
    let is_option = |word: &&&str| matches!(**word, "-n" | "-e" | "-E" | "-ne" | "-en");
    let (options, words) = arguments.split_at(arguments.iter().take_while(is_option).count());
    let (options, text) = (options.concat(), words.join(" "));
    let text = if options.contains('E') { text } else { escapes::interpret(&text) };
    shell.write((text + if options.contains('n') { "" } else { "\n" }).as_bytes());
    0
}

pub fn printf(shell: &Shell, arguments: &[&str]) -> Status {
    let [format, values @ ..] = arguments else { return shell.fail(1, "printf: Needs 1 argument") };
    let (format, mut values) = (escapes::interpret(format), values.iter().copied());
    let mut output = String::new();
    loop {
        let left = values.len();
        let mut characters = format.chars();
        while let Some(character) = characters.next() {
            match (character, if character == '%' { characters.next() } else { None }) {
                ('%', Some('s')) => output += values.next().unwrap_or_default(),
                ('%', Some('d')) => output += values.next().unwrap_or("0"),
                ('%', Some('b')) => output += &escapes::interpret(values.next().unwrap_or_default()),
                ('%', Some('%')) => output.push('%'),
                ('%', _) => return shell.fail(1, "printf: bad %"),
                _ => output.push(character),
            }
        }
        // The format is used again while it consumes values and some remain.
        if values.len() == 0 || values.len() == left {
            shell.write(output.as_bytes());
            return 0;
        }
    }
}

pub async fn grep(shell: &Shell, arguments: &[&str]) -> Status {
    let mut arguments = Arguments::parse(arguments, &["-m", "-e", "-A"]);
    let mut patterns: Vec<_> =
        arguments.options.iter().filter(|(name, _)| *name == "-e").map(|(_, value)| *value).collect();
    if patterns.is_empty() && !arguments.operands.is_empty() {
        patterns.push(arguments.operands.remove(0));
    }
    let translate = |pattern: &&str| match () {
        () if arguments.has_letter('F') => regex::escape(pattern),
        () if arguments.has_letter('E') => (*pattern).to_owned(),
        () => from_basic(pattern),
    };
    let pattern = patterns.iter().map(translate).collect::<Vec<_>>().join("|");
    let regex = RegexBuilder::new(&pattern).case_insensitive(arguments.has_letter('i')).build();
    let Some(regex) = regex.ok().filter(|_| !patterns.is_empty()) else { return shell.fail(2, "grep: bad REGEX") };
    let Some(input) = files::read_inputs(shell, "grep", &arguments.operands).await else { return 2 };

    let number = |name| arguments.value(name).and_then(|value| value.parse::<usize>().ok());
    let (limit, after) = (number("-m").unwrap_or(usize::MAX), number("-A").unwrap_or(0));
    let (mut output, mut found, mut context_left) = (Vec::new(), 0, 0);
    for line in input.split_inclusive(|byte| *byte == b'\n') {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        if found < limit && regex.is_match(line) != arguments.has_letter('v') {
            (found, context_left) = (found + 1, after);
            if arguments.has_letter('o') {
                output.extend(regex.find_iter(line).flat_map(|found| [found.as_bytes(), b"\n"].concat()));
                continue;
            }
        } else if context_left > 0 {
            context_left -= 1;
        } else {
            continue;
        }
        output.extend([line, b"\n"].concat());
    }
    if arguments.has_letter('c') {
        shell.say(found);
    } else if !arguments.has_letter('q') {
        shell.write(&output);
    }
    Status::from(found == 0)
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

pub async fn head(shell: &Shell, arguments: &[&str]) -> Status {
    let arguments = Arguments::parse(arguments, &["-n", "-c"]);
    let Some(input) = files::read_inputs(shell, "head", &arguments.operands).await else { return 1 };
    let count = |(name, value): &(&str, &str)| value.parse().or_else(|_| name.trim_start_matches('-').parse()).ok();
    let count = arguments.options.iter().find_map(count).unwrap_or(10);
    let length = match arguments.has("-c") {
        true => input.len().min(count),
        false => input.split_inclusive(|byte| *byte == b'\n').take(count).map(<[u8]>::len).sum(),
    };
    shell.write(&input[..length]);
    0
}
