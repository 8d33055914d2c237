//! `echo` and `printf`.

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
    let [format, values @ ..] = arguments.strip_prefix(&["--"]).unwrap_or(arguments) else {
        return shell.fail(1, "printf: Needs 1 argument");
    };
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
