//! `find`. An expression is terms joined by `-o` and `-a`, each perhaps negated; parentheses are not simulated.

use regex::{Regex, RegexBuilder};

use super::{listing, streams};
use crate::phone::files::{Content, Entry, Resolve, base_name, under};
use crate::shell::{Shell, Status, escapes};

enum Term<'a> {
    Name(Regex),
    Path(Regex),
    Type(&'a str),
    Prune,
    Print(&'a str),
    /// With `batched`, the command runs once with all the paths. Either way it runs after the walk and counts as true.
    Exec {
        command: &'a [&'a str],
        batched: bool,
        paths: Vec<String>,
    },
}

struct Query<'a> {
    min_depth: usize,
    max_depth: usize,
    /// Any of these must hold; in each, all terms must give the value that they are paired with.
    alternatives: Vec<Vec<(Term<'a>, bool)>>,
    has_action: bool,
}

struct Found<'a> {
    path: String,
    /// The path under the starting point.
    rest: &'a str,
    entry: &'a Entry,
}

pub async fn run(shell: &Shell, arguments: &[&str]) -> Status {
    let (how, arguments) = match arguments {
        ["-H", rest @ ..] => (Resolve::All, rest),
        _ => (Resolve::Parent, arguments),
    };
    let arguments = arguments.strip_prefix(&["--"]).unwrap_or(arguments);
    let starts = arguments.iter().take_while(|word| !word.starts_with(['-', '!', '('])).count();
    let (starts, expression) = arguments.split_at(starts);
    let mut query = match Query::parse(expression) {
        Ok(query) => query,
        Err(problem) => return shell.fail(1, format_args!("find: {problem}")),
    };
    let mut status = 0;
    for start in if starts.is_empty() { &["."] } else { starts } {
        let walked = shell.device.phone().files.walk(start, how);
        match walked {
            Ok(entries) => {
                if let Err(error) = shell.stream(query.visit(start, &entries).into()).await {
                    return streams::write_failed(shell, "find", error);
                }
            }
            Err(error) => status = shell.fail(1, format_args!("find: '{start}': {error}")),
        }
    }
    for (term, _) in query.alternatives.iter().flatten() {
        let Term::Exec { command, batched, paths } = term else { continue };
        for paths in paths.chunks(if *batched { usize::MAX } else { 1 }) {
            let fill = |word| if word == "{}" { paths.iter().map(String::as_str).collect() } else { vec![word] };
            let words: Vec<&str> = command.iter().copied().flat_map(fill).collect();
            if shell.run_child(&words).await != 0 && *batched {
                status = 1;
            }
        }
    }
    status
}

impl<'a> Query<'a> {
    fn parse(mut words: &'a [&'a str]) -> Result<Self, String> {
        let mut query = Self { min_depth: 0, max_depth: usize::MAX, alternatives: Vec::new(), has_action: false };
        let (mut terms, mut expected) = (Vec::new(), true);
        while let [word, rest @ ..] = words {
            words = rest;
            let mut value = || words.split_off_first().copied().ok_or_else(|| format!("'{word}' needs 1 arg"));
            let depth = |text: &str| text.parse().map_err(|_| format!("not integer: {text}"));
            let mut term = None;
            match *word {
                "-maxdepth" => query.max_depth = depth(value()?)?,
                "-mindepth" => query.min_depth = depth(value()?)?,
                "!" | "-not" => expected = !expected,
                "-a" | "-and" => {}
                "-o" | "-or" => query.alternatives.push(std::mem::take(&mut terms)),
                "-name" | "-iname" => term = Some(Term::Name(glob(value()?, *word == "-iname")?)),
                "-path" | "-ipath" => term = Some(Term::Path(glob(value()?, *word == "-ipath")?)),
                "-type" => term = Some(Term::Type(value()?)),
                "-prune" => term = Some(Term::Prune),
                "-print" => term = Some(Term::Print(r"%p\n")),
                "-print0" => term = Some(Term::Print(r"%p\0")),
                "-printf" => term = Some(Term::Print(checked_format(value()?)?)),
                "-exec" => {
                    let ends = |pair: &[&str]| matches!(pair, [_, ";"] | ["{}", "+"]);
                    let length = words.windows(2).position(ends).ok_or("-exec without ; or {} +")? + 1;
                    term = Some(Term::Exec {
                        command: &words[..length],
                        batched: words[length] == "+",
                        paths: Vec::new(),
                    });
                    words = &words[length + 1..];
                }
                _ => return Err(format!("bad arg '{word}'")),
            }
            if let Some(term) = term {
                query.has_action |= matches!(term, Term::Print(_) | Term::Exec { .. });
                terms.push((term, std::mem::replace(&mut expected, true)));
            }
        }
        query.alternatives.push(terms);
        Ok(query)
    }

    /// What is printed for one starting point.
    fn visit(&mut self, start: &str, entries: &[(String, Entry)]) -> String {
        let (mut output, mut pruned) = (String::new(), Vec::<String>::new());
        for (rest, entry) in entries {
            let depth = if rest.is_empty() { 0 } else { rest.split('/').count() };
            if !(self.min_depth..=self.max_depth).contains(&depth)
                || pruned.iter().any(|folder| rest.starts_with(folder))
            {
                continue;
            }
            let found = Found { path: under(start, rest), rest, entry };
            let mut holds = |term: &mut Term| {
                match term {
                    Term::Name(pattern) => return pattern.is_match(base_name(&found.path)),
                    Term::Path(pattern) => return pattern.is_match(&found.path),
                    Term::Type(letters) => return letters.contains(type_letter(entry)),
                    Term::Prune => pruned.push(if rest.is_empty() { String::new() } else { format!("{rest}/") }),
                    Term::Print(format) => output += &found.print(format),
                    Term::Exec { paths, .. } => paths.push(found.path.clone()),
                }
                true
            };
            let mut alternatives = self.alternatives.iter_mut();
            let is_match = alternatives.any(|terms| terms.iter_mut().all(|(term, expected)| holds(term) == *expected));
            if is_match && !self.has_action {
                output += &found.print(r"%p\n");
            }
        }
        output
    }
}

impl Found<'_> {
    fn print(&self, format: &str) -> String {
        let format = escapes::interpret(format);
        let (mut text, mut characters) = (String::new(), format.chars());
        while let Some(character) = characters.next() {
            text += &match if character == '%' { characters.next() } else { None } {
                Some('p') => self.path.clone(),
                Some('P') => self.rest.into(),
                Some('f') => base_name(&self.path).into(),
                Some('s') => self.entry.size().to_string(),
                Some('m') => format!("{:o}", self.entry.permissions),
                Some('M') => listing::mode_letters(self.entry),
                Some('l') => match &self.entry.content {
                    Content::Link(target) => target.clone(),
                    _ => String::new(),
                },
                Some('T') if characters.next().is_some() => format!("{}.0", self.entry.modified),
                _ => character.into(),
            };
        }
        text
    }
}

/// Toybox has fewer fields than GNU's `find`: it lacks `%y`, for one.
fn checked_format(format: &str) -> Result<&str, String> {
    let mut rest = format;
    while let Some((_, field)) = rest.split_once('%') {
        let known = field.strip_prefix(['p', 'P', 'f', 's', 'm', 'M', 'l', '%']).or_else(|| field.strip_prefix("T@"));
        rest = known.ok_or_else(|| format!("bad -printf %{field:.1}"))?;
    }
    Ok(format)
}

fn type_letter(entry: &Entry) -> char {
    match entry.content {
        Content::File(_) => 'f',
        Content::Directory => 'd',
        Content::Link(_) => 'l',
    }
}

fn glob(pattern: &str, any_case: bool) -> Result<Regex, String> {
    let literal = |character: char| regex::escape(character.encode_utf8(&mut [0; 4]));
    let (mut regex, mut characters) = (String::new(), pattern.chars());
    while let Some(character) = characters.next() {
        let class = characters.as_str().split_once(']').filter(|(class, _)| character == '[' && !class.is_empty());
        regex += &match (character, class) {
            (_, Some((class, rest))) => {
                characters = rest.chars();
                let (negation, members) = class.strip_prefix(['!', '^']).map_or(("", class), |members| ("^", members));
                format!("[{negation}{}]", regex::escape(members).replace(r"\-", "-"))
            }
            ('*', _) => ".*".into(),
            ('?', _) => ".".into(),
            ('\\', _) => literal(characters.next().unwrap_or('\\')),
            _ => literal(character),
        };
    }
    let regex = RegexBuilder::new(&format!("^{regex}$")).case_insensitive(any_case).dot_matches_new_line(true).build();
    regex.map_err(|_| format!("bad pattern '{pattern}'"))
}
