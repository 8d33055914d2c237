//! Turns words into arguments: substitution, then splitting and wildcards for whatever was not quoted.

use regex::Regex;

use super::Shell;
use super::io::{Capture, Sink};
use super::parse::{Piece, Word};

#[derive(Default)]
struct Field {
    text: String,
    /// A regular expression for the text after its last slash.
    name_pattern: String,
    has_wildcard: bool,
}

impl Field {
    fn push(&mut self, character: char, quoted: bool) {
        self.text.push(character);
        match character {
            '/' => (self.name_pattern, self.has_wildcard) = (String::new(), false),
            '*' | '?' if !quoted => {
                self.name_pattern += if character == '*' { ".*" } else { "." };
                self.has_wildcard = true;
            }
            _ => self.name_pattern += &regex::escape(character.encode_utf8(&mut [0; 4])),
        }
    }
}

impl Shell {
    pub(super) async fn arguments(&mut self, words: &[Word]) -> Vec<String> {
        let mut fields = Vec::new();
        for word in words {
            let mut field: Option<Field> = None;
            for part in word {
                if part.quoted {
                    field.get_or_insert_default();
                }
                for character in self.value(&part.piece).await.chars() {
                    if !part.quoted && " \t\n".contains(character) {
                        fields.extend(field.take());
                    } else {
                        field.get_or_insert_default().push(character, part.quoted);
                    }
                }
            }
            fields.extend(field);
        }
        fields.into_iter().flat_map(|field| self.matching_paths(&field).unwrap_or_else(|| vec![field.text])).collect()
    }

    /// For assignments and redirections, which are not split.
    pub(super) async fn unsplit(&mut self, word: &Word) -> String {
        let mut text = String::new();
        for part in word {
            text += &self.value(&part.piece).await;
        }
        text
    }

    async fn value(&mut self, piece: &Piece) -> String {
        match piece {
            Piece::Text(text) => text.clone(),
            Piece::Variable(name) if name == "?" => self.status.to_string(),
            Piece::Variable(name) => self.variable(name).to_owned(),
            Piece::Substitution(script) => {
                let output = Capture::default();
                let mut subshell = Shell { stdout: Sink::Capture(output.clone()), ..self.clone() };
                self.substitution_status = subshell.run_script(script).await;
                String::from_utf8_lossy(&output.take()).trim_end_matches('\n').to_owned()
            }
        }
    }

    fn matching_paths(&self, field: &Field) -> Option<Vec<String>> {
        let pattern = field.has_wildcard.then(|| Regex::new(&format!("^{}$", field.name_pattern)))?.ok()?;
        let folder = field.text.rfind('/').map_or("", |slash| &field.text[..=slash]);
        let phone = self.device.phone();
        let names = phone.files.list(folder).into_iter().map(|(name, _)| name);
        let names = names.filter(|name| !name.starts_with('.') || field.text[folder.len()..].starts_with('.'));
        let paths: Vec<_> = names.filter(|name| pattern.is_match(name)).map(|name| format!("{folder}{name}")).collect();
        (!paths.is_empty()).then_some(paths)
    }
}
