//! The part of mksh's grammar that the shell knows: everything but loops, conditionals, functions and here-documents.

use super::escapes;

/// Bounds recursion, both here and when the script runs.
pub const MAX_NESTING: usize = 24;

pub type Script = Vec<Pipeline>;
pub type Word = Vec<Part>;

pub struct Pipeline {
    /// Runs only if the previous status is success (`&&`, true) or failure (`||`, false).
    pub only_if: Option<bool>,
    pub negated: bool,
    pub commands: Vec<Command>,
}

pub struct Command {
    pub body: Body,
    pub redirects: Vec<Redirect>,
    /// Where it ends in the text that was parsed, in bytes.
    pub end: usize,
}

pub enum Body {
    Simple { assignments: Vec<(String, Word)>, words: Vec<Word> },
    Group(Script),
    Subshell(Script),
}

pub struct Redirect {
    pub descriptor: u8,
    pub kind: RedirectKind,
    pub target: Word,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RedirectKind {
    Read,
    Write,
    Append,
    Duplicate,
}

pub struct Part {
    pub piece: Piece,
    pub quoted: bool,
}

pub enum Piece {
    Text(String),
    Variable(String),
    Substitution(Script),
}

#[derive(Debug, PartialEq)]
pub enum SyntaxError {
    /// More lines could complete it.
    Unclosed(&'static str),
    Invalid(String),
}

impl std::fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Unclosed(message) => f.write_str(message),
            Self::Invalid(message) => f.write_str(message),
        }
    }
}

type Parsed<T> = Result<T, SyntaxError>;

const NO_CLOSING_QUOTE: SyntaxError = SyntaxError::Unclosed("no closing quote");

pub fn parse(text: &str) -> Parsed<Script> {
    Parser::new(text, 0).script(None)
}

struct Parser<'a> {
    length: usize,
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, depth: usize) -> Self {
        Self { length: text.len(), rest: text, depth }
    }

    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn next(&mut self) -> Option<char> {
        let next = self.peek()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// `{`, `}` and `!` mean something only as whole words.
    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.rest.strip_prefix(keyword).is_some_and(|rest| rest.chars().next().is_none_or(ends_word))
            && self.eat(keyword)
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.peek() == Some('#') {
            self.take_while(|c| c != '\n');
        }
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.skip_blanks();
        }
    }

    fn unexpected(&self) -> SyntaxError {
        match self.peek() {
            Some(token) => SyntaxError::Invalid(format!("syntax error: unexpected '{token}'")),
            None => SyntaxError::Unclosed("syntax error: unexpected EOF"),
        }
    }

    fn script(&mut self, closer: Option<char>) -> Parsed<Script> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(SyntaxError::Invalid("syntax error: nested too deeply".into()));
        }
        let (mut script, mut only_if) = (Vec::new(), None);
        loop {
            self.skip_lines();
            let closed = only_if.is_none()
                && match closer {
                    None => self.rest.is_empty(),
                    Some('}') => self.eat_keyword("}"),
                    Some(_) => self.eat(")"),
                };
            if closed {
                self.depth -= 1;
                return Ok(script);
            }
            script.push(self.pipeline(only_if)?);
            only_if = if self.eat("&&") { Some(true) } else { self.eat("||").then_some(false) };
            // There are no background jobs, so `&` only separates.
            if only_if.is_none()
                && !(self.eat(";") || self.eat("&"))
                && self.peek().is_some_and(|c| !"\n)}".contains(c))
            {
                return Err(self.unexpected());
            }
        }
    }

    fn pipeline(&mut self, only_if: Option<bool>) -> Parsed<Pipeline> {
        let negated = self.eat_keyword("!");
        let mut commands = vec![self.command()?];
        while !self.rest.starts_with("||") && self.eat("|") {
            self.skip_lines();
            commands.push(self.command()?);
        }
        Ok(Pipeline { only_if, negated, commands })
    }

    fn command(&mut self) -> Parsed<Command> {
        self.skip_blanks();
        // mksh takes this for arithmetic, and not for two subshells.
        if self.eat("((") {
            return Err(SyntaxError::Invalid("arithmetic is not simulated".to_owned()));
        }
        let mut body = if self.eat("(") {
            Body::Subshell(self.script(Some(')'))?)
        } else if self.eat_keyword("{") {
            Body::Group(self.script(Some('}'))?)
        } else {
            Body::Simple { assignments: Vec::new(), words: Vec::new() }
        };
        let mut redirects = Vec::new();
        loop {
            self.skip_blanks();
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
                continue;
            }
            let Body::Simple { assignments, words } = &mut body else { break };
            if self.peek().is_none_or(ends_word) {
                if assignments.is_empty() && words.is_empty() && redirects.is_empty() {
                    return Err(self.unexpected());
                }
                break;
            }
            match self.rest.split_once('=').filter(|(name, _)| words.is_empty() && is_name(name)) {
                Some((name, value)) => {
                    self.rest = value;
                    assignments.push((name.to_owned(), self.word()?));
                }
                None => words.push(self.word()?),
            }
        }
        Ok(Command { body, redirects, end: self.length - self.rest.len() })
    }

    fn redirect(&mut self) -> Parsed<Option<Redirect>> {
        let descriptor = match self.rest.as_bytes() {
            [digit @ b'0'..=b'9', b'<' | b'>', ..] => self.next().map(|_| digit - b'0'),
            _ => None,
        };
        let operators = [
            (">>", RedirectKind::Append),
            (">&", RedirectKind::Duplicate),
            (">", RedirectKind::Write),
            ("<", RedirectKind::Read),
        ];
        let Some((_, kind)) = operators.into_iter().find(|(operator, _)| self.eat(operator)) else { return Ok(None) };
        self.skip_blanks();
        if self.peek().is_none_or(ends_word) {
            return Err(self.unexpected());
        }
        let descriptor = descriptor.unwrap_or(u8::from(kind != RedirectKind::Read));
        Ok(Some(Redirect { descriptor, kind, target: self.word()? }))
    }

    fn word(&mut self) -> Parsed<Word> {
        let mut word = Vec::new();
        if self.rest.strip_prefix('~').is_some_and(|rest| rest.chars().next().is_none_or(|c| c == '/' || ends_word(c)))
        {
            self.next();
            word.push(Part { piece: Piece::Variable("HOME".into()), quoted: true });
        }
        while let Some(character) = self.peek().filter(|c| !ends_word(*c)) {
            self.next();
            match character {
                '\\' if self.eat("\n") => {}
                '\\' => word.extend(self.next().map(|c| text(c, true))),
                '\'' => word.push(text(self.until('\'')?, true)),
                '"' => self.double_quoted(&mut word)?,
                '$' if self.eat("\"") => self.double_quoted(&mut word)?,
                '$' if self.eat("'") => word.push(text(escapes::interpret(self.until('\'')?), true)),
                _ => word.push(self.expansion(character, false)?),
            }
        }
        Ok(word)
    }

    fn until(&mut self, quote: char) -> Parsed<&'a str> {
        let inside = self.take_while(|c| c != quote);
        self.next().map(|_| inside).ok_or(NO_CLOSING_QUOTE)
    }

    fn double_quoted(&mut self, word: &mut Word) -> Parsed<()> {
        word.push(text("", true));
        loop {
            match self.next().ok_or(NO_CLOSING_QUOTE)? {
                '"' => return Ok(()),
                '\\' if self.eat("\n") => {}
                '\\' if self.rest.starts_with(['"', '\\', '$', '`']) => word.extend(self.next().map(|c| text(c, true))),
                character => word.push(self.expansion(character, true)?),
            }
        }
    }

    /// What starts with `character`: an expansion, or just that character.
    fn expansion(&mut self, character: char, quoted: bool) -> Parsed<Part> {
        let piece = match (character, self.peek()) {
            ('`', _) => Piece::Substitution(Parser::new(self.until('`')?, self.depth).script(None)?),
            ('$', _) if self.eat("(") => Piece::Substitution(self.script(Some(')'))?),
            ('$', _) if self.eat("{") => match self.until('}')? {
                name if is_name(name) || name == "?" => Piece::Variable(name.into()),
                name => return Err(SyntaxError::Invalid(format!("${{{name}}}: bad substitution"))),
            },
            ('$', Some(special @ ('0'..='9' | '?' | '$' | '#' | '@' | '*' | '!' | '-'))) => {
                self.next();
                Piece::Variable(special.into())
            }
            ('$', Some(first)) if is_name_character(first) => {
                Piece::Variable(self.take_while(is_name_character).into())
            }
            _ => Piece::Text(character.into()),
        };
        Ok(Part { piece, quoted })
    }
}

fn text(text: impl Into<String>, quoted: bool) -> Part {
    Part { piece: Piece::Text(text.into()), quoted }
}

fn ends_word(character: char) -> bool {
    " \t\n;&|<>()".contains(character)
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_name_character)
}
