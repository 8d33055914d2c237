//! The part of the shell's grammar that can be judged: lists and pipelines of commands with literal words.

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, IoFileRedirectKind, IoFileRedirectTarget};
use brush_parser::word::{self, WordPiece, WordPieceWithSource};
use brush_parser::{Parser, ParserOptions};

use super::MAX_LINE_BYTES;

const MAX_COMMANDS: usize = 64;
/// Each can start a nested command, and the parser recurses.
const KEYWORDS: [&str; 11] = ["if", "while", "until", "for", "case", "{", "[[", "!", "function", "coproc", "select"];
const MAX_KEYWORDS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    Always,
    AfterSuccess,
    AfterFailure,
}

pub struct Pipeline {
    pub when: When,
    pub commands: Vec<Command>,
}

#[derive(Default)]
pub struct Command {
    /// Never empty.
    pub words: Vec<Word>,
    /// Those that involve no file, in their order.
    streams: Vec<&'static str>,
    /// Where the standard output goes, and whether it is appended.
    file: Option<(String, bool)>,
}

#[derive(Default)]
pub struct Word {
    pub text: String,
    /// For the shell, with its wildcards and `$?` live.
    pub pattern: String,
    pub has_wildcard: bool,
    pub has_status: bool,
}

impl Command {
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |name| name.text.strip_prefix("/system/bin/").unwrap_or(&name.text))
    }

    pub fn arguments(&self) -> Vec<&str> {
        self.words.iter().skip(1).map(|word| word.text.as_str()).collect()
    }

    pub fn is_plain(&self) -> bool {
        !self.words.iter().any(|word| word.has_status)
    }

    pub fn output_file(&self) -> Option<&(String, bool)> {
        self.file.as_ref()
    }

    pub fn discards_output(&self) -> bool {
        self.streams.contains(&">/dev/null")
    }

    pub fn stream_redirections(&self) -> String {
        self.streams.iter().flat_map(|redirection| [" ", redirection]).collect()
    }

    pub fn literally(&self) -> String {
        self.words.iter().map(|word| quote(&word.text)).collect::<Vec<_>>().join(" ")
    }
}

pub fn quote(text: &str) -> String {
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-:".contains(c)) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// The error says what could not be judged.
pub fn parse(line: &str) -> Result<Vec<Pipeline>, String> {
    check_flat(line)?;
    let program = Parser::new(line.as_bytes(), &options()).parse_program().map_err(|_| "it does not parse")?;
    let mut pipelines = Vec::new();
    for ast::CompoundListItem(list, separator) in program.complete_commands.iter().flat_map(|list| &list.0) {
        if matches!(separator, ast::SeparatorOperator::Async) {
            return Err("it starts a background job".to_owned());
        }
        let rest = list.additional.iter().map(|next| match next {
            ast::AndOr::And(pipeline) => (When::AfterSuccess, pipeline),
            ast::AndOr::Or(pipeline) => (When::AfterFailure, pipeline),
        });
        for (when, pipeline) in [(When::Always, &list.first)].into_iter().chain(rest) {
            if pipeline.bang || pipeline.timed.is_some() {
                return Err("it has a keyword".to_owned());
            }
            pipelines.push(Pipeline { when, commands: pipeline.seq.iter().map(command).collect::<Result<_, _>>()? });
        }
    }
    match pipelines.iter().map(|pipeline| pipeline.commands.len()).sum() {
        1..=MAX_COMMANDS => Ok(pipelines),
        _ => Err(format!("it does not have from 1 to {MAX_COMMANDS} commands")),
    }
}

fn options() -> ParserOptions {
    ParserOptions { enable_extended_globbing: false, ..ParserOptions::default() }
}

/// Keeps from the parser all that nests, which can overflow its stack or take it exponential time, and the numbers
/// that it cannot hold. None of that could be judged anyway.
fn check_flat(line: &str) -> Result<(), &'static str> {
    if line.len() > MAX_LINE_BYTES || line.contains(|c: char| c.is_control() && !"\t\n".contains(c)) {
        return Err("it is too long, or has a control character");
    }
    let (mut unquoted, mut open_quote, mut characters) = (String::new(), None, line.chars().peekable());
    while let Some(character) = characters.next() {
        let mut shown = '_';
        match (open_quote, character) {
            (Some(quote), _) if quote == character => open_quote = None,
            (Some('\''), _) => {}
            (_, '\\') if characters.next().is_none_or(|escaped| escaped == '\n') => return Err("it is continued"),
            (_, '`') => return Err("it has a substitution"),
            (_, '$') if characters.peek().is_some_and(|next| "({[".contains(*next)) => {
                return Err("it has a substitution");
            }
            (None, '$') if characters.peek().is_some_and(|next| "'\"".contains(*next)) => {
                return Err("it has a substitution");
            }
            (None, '(' | ')') => return Err("it has a subshell"),
            (None, '\'' | '"') => open_quote = Some(character),
            (None, _) => shown = character,
            _ => {}
        }
        unquoted.push(shown);
    }
    let words = || unquoted.split(|c: char| c.is_whitespace() || ";&|<>".contains(c));
    let is_long_descriptor = |piece: &str| {
        piece.strip_suffix(['<', '>']).is_some_and(|before| {
            let digits = before.rsplit(|c: char| c.is_whitespace() || ";&|".contains(c)).next().unwrap_or_default();
            digits.len() > 1 && digits.bytes().all(|byte| byte.is_ascii_digit())
        })
    };
    if unquoted.contains("<<") || unquoted.split_inclusive(['<', '>']).any(is_long_descriptor) {
        Err("it has a redirection that is not understood")
    } else if words().filter(|word| KEYWORDS.contains(word)).count() > MAX_KEYWORDS {
        Err("it has a keyword")
    } else if words().any(|word| word.starts_with(['#', '~']) || word.contains('{') && word.contains(',')) {
        Err("it has a comment or an expansion")
    } else {
        Ok(())
    }
}

fn command(parsed: &ast::Command) -> Result<Command, &'static str> {
    let ast::Command::Simple(ast::SimpleCommand { prefix: None, word_or_name: Some(name), suffix }) = parsed else {
        return Err("it has a compound command or an assignment");
    };
    let mut command = Command { words: vec![word(name)?], ..Command::default() };
    for item in suffix.iter().flat_map(|suffix| &suffix.0) {
        match item {
            Item::Word(argument) | Item::AssignmentWord(_, argument) => command.words.push(word(argument)?),
            Item::IoRedirect(redirection) => {
                redirect(&mut command, redirection).ok_or("it has a redirection that is not understood")?
            }
            Item::ProcessSubstitution(..) => return Err("it has a substitution"),
        }
    }
    Ok(command)
}

fn redirect(command: &mut Command, redirection: &ast::IoRedirect) -> Option<()> {
    use IoFileRedirectKind::{Append, DuplicateOutput, Read, Write};
    let ast::IoRedirect::File(descriptor, kind, target) = redirection else { return None };
    let target = match target {
        IoFileRedirectTarget::Filename(name) | IoFileRedirectTarget::Duplicate(name) => {
            word(name).ok().filter(|name| !name.has_wildcard && !name.has_status)?.text
        }
        IoFileRedirectTarget::Fd(number) => number.to_string(),
        IoFileRedirectTarget::ProcessSubstitution(..) => return None,
    };
    let stream = match (descriptor, kind, target.as_str()) {
        (None | Some(0), Read, "/dev/null") => "</dev/null",
        (Some(2), Write | Append, "/dev/null") => "2>/dev/null",
        (Some(2), DuplicateOutput, "1") => "2>&1",
        (None | Some(1), ..) if command.file.is_some() => return None,
        (None | Some(1), Write | Append, "/dev/null") => ">/dev/null",
        (None | Some(1), DuplicateOutput, "2") => ">&2",
        (None | Some(1), Write | Append, _) if command.streams.iter().all(|earlier| *earlier == "2>/dev/null") => {
            command.file = Some((target, matches!(kind, Append)));
            return Some(());
        }
        _ => return None,
    };
    command.streams.push(stream);
    Some(())
}

fn word(parsed: &ast::Word) -> Result<Word, &'static str> {
    let mut word = Word::default();
    let pieces = word::parse(&parsed.value, &options()).map_err(|_| "it does not parse")?;
    add_pieces(&mut word, &parsed.value, &pieces, false)?;
    if word.pattern.is_empty() {
        word.pattern = quote("");
    }
    Ok(word)
}

fn add_pieces(word: &mut Word, source: &str, pieces: &[WordPieceWithSource], quoted: bool) -> Result<(), &'static str> {
    for WordPieceWithSource { piece, start_index, end_index } in pieces {
        let text = match piece {
            WordPiece::Text(text) if !quoted && text.contains(['*', '?', '[']) => {
                word.has_wildcard = true;
                word.text += text;
                let live = |c: char| if "*?[]!".contains(c) { c.to_string() } else { quote(&c.to_string()) };
                word.pattern.extend(text.chars().map(live));
                continue;
            }
            WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => text.as_str(),
            WordPiece::EscapeSequence(escape) => escape.strip_prefix('\\').unwrap_or(escape),
            WordPiece::DoubleQuotedSequence(inner) => {
                add_pieces(word, source, inner, true)?;
                continue;
            }
            WordPiece::ParameterExpansion(_) if source.get(*start_index..*end_index) == Some("$?") => {
                word.has_status = true;
                word.pattern += "\"$?\"";
                continue;
            }
            _ => return Err("it has a substitution"),
        };
        // To this parser `$_` and a few like it are text, and to mksh they are not.
        let follows = source.get(*end_index..).unwrap_or_default();
        let is_variable = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphanumeric() || "_!#$*@?-".contains(c));
        if matches!(piece, WordPiece::Text(_))
            && (text.split('$').skip(1).any(is_variable) || text.ends_with('$') && is_variable(follows))
        {
            return Err("it has a substitution");
        }
        word.text += text;
        word.pattern += &quote(text);
    }
    Ok(())
}
