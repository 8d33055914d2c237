//! `state/secrets.json`: what the owner lets agents type but not read. Only the file's mode protects it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use parking_lot::RwLock;
use phoned_proto::text::{clipped, one_line};
use phoned_proto::{Error, Reason, Result, v1};
use phoned_wire::{Flags, Node, Rect, Tree};
use serde::{Deserialize, Serialize};

use super::{check_name, load_json, save_json};

const VERSION: u32 = 1;
const PLACEHOLDER: &str = "{{secret:";
/// In every text that has been masked.
pub const MASK_MARK: &str = "secret:";
/// A shorter one would mask ordinary words, and could be guessed from where it does.
const MIN_CHARS: usize = 4;
const MAX_CHARS: usize = 1000;
const MAX_SECRETS: usize = 200;
const MAX_FIELDS: usize = 64;
const PART_MASK: &str = "{{part of a secret:}}";

#[derive(Clone, Default, Serialize, Deserialize)]
struct File {
    secrets: BTreeMap<String, Secret>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Secret {
    value: String,
    #[serde(default)]
    apps: Vec<String>,
}

/// A field that a secret went into. It may cut or reformat that, and an agent may edit it, so whatever it holds other
/// than `expected` is masked whole.
struct Field {
    package: String,
    id: String,
    hint: String,
    bounds: Rect,
    expected: String,
}

impl Field {
    fn is(&self, package: &str, node: &Node) -> bool {
        let is_named = !self.id.is_empty() || !self.hint.is_empty();
        (self.package.as_str(), &self.id, &self.hint) == (package, &node.id, &node.hint)
            && node.is(Flags::EDITABLE)
            && (is_named || node.is(Flags::FOCUSED) || node.bounds.width() == self.bounds.width())
    }
}

pub struct Secrets {
    path: PathBuf,
    file: RwLock<File>,
    fields: RwLock<Vec<Field>>,
}

impl Secrets {
    pub fn open(path: PathBuf) -> anyhow::Result<Self> {
        Ok(Self { file: RwLock::new(load_json(&path, VERSION)?.unwrap_or_default()), path, fields: RwLock::default() })
    }

    pub fn list(&self) -> Vec<v1::Secret> {
        self.file
            .read()
            .secrets
            .iter()
            .map(|(name, secret)| v1::Secret { name: name.clone(), apps: secret.apps.clone() })
            .collect()
    }

    pub fn is_empty(&self) -> bool {
        self.file.read().secrets.is_empty()
    }

    pub fn set(&self, secret: v1::Secret, value: String) -> Result<()> {
        check_name(&secret.name)?;
        if !(MIN_CHARS..=MAX_CHARS).contains(&value.chars().count()) {
            return Err(Error::invalid(
                "that cannot be a secret",
                format!("use from {MIN_CHARS} to {MAX_CHARS} characters"),
            ));
        }
        self.change(|secrets| {
            secrets.insert(secret.name, Secret { value, apps: secret.apps });
            let full =
                || Error::new(Reason::Overloaded, format!("there are {MAX_SECRETS} secrets already"), "delete some");
            if secrets.len() > MAX_SECRETS { Err(full()) } else { Ok(()) }
        })
    }

    pub fn delete(&self, name: &str) -> Result<()> {
        self.change(|secrets| secrets.remove(name).map(drop).ok_or_else(|| not_found(name)))
    }

    fn change(&self, change: impl FnOnce(&mut BTreeMap<String, Secret>) -> Result<()>) -> Result<()> {
        let mut file = self.file.write();
        let mut changed = file.clone();
        change(&mut changed.secrets)?;
        save_json(&self.path, VERSION, &changed).map_err(Error::internal)?;
        *file = changed;
        Ok(())
    }

    /// `text` with each `{{secret:NAME}}` filled in, for typing into `package`.
    pub fn fill_in(&self, text: &str, package: &str) -> Result<String> {
        let file = self.file.read();
        let mut pieces = text.split(PLACEHOLDER);
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece
                .split_once("}}")
                .ok_or_else(|| Error::invalid("a secret's placeholder is not closed", "write {{secret:NAME}}"))?;
            let secret = file.secrets.get(name.trim()).ok_or_else(|| not_found(name))?;
            if !secret.apps.is_empty() && !secret.apps.iter().any(|app| app == package) {
                let message = format!("the secret {name} is only for {}", secret.apps.join(", "));
                return Err(Error::new(Reason::Forbidden, message, "type it there, or ask the owner"));
            }
            filled.extend([secret.value.as_str(), rest]);
        }
        Ok(filled)
    }

    /// Says, before the typing, what a field is to hold. Nothing is noted unless a secret is or was in it.
    pub fn expect_in_field(&self, package: &str, node: &Node, text: &str) {
        let (expected, mut fields) = (self.mask(text.to_owned()), self.fields.write());
        let noted = fields.iter().position(|field| field.is(package, node)).map(|index| fields.remove(index));
        if noted.is_some() || expected.contains(MASK_MARK) {
            let (package, id, hint) = (package.to_owned(), node.id.clone(), node.hint.clone());
            fields.insert(0, Field { package, id, hint, bounds: node.bounds, expected });
            fields.truncate(MAX_FIELDS);
        }
    }

    /// The field was read back as expected, so if that has no secret in it, it is an ordinary field again.
    pub fn confirm_field(&self, package: &str, node: &Node) {
        self.fields.write().retain(|field| !field.is(package, node) || field.expected.contains(MASK_MARK));
    }

    pub fn was_typed_into(&self, package: &str) -> bool {
        self.fields.read().iter().any(|field| field.package == package)
    }

    pub fn mask_tree(&self, tree: &mut Tree) {
        if self.is_empty() {
            return;
        }
        let nodes = tree.windows.iter_mut().flat_map(|window| &mut window.nodes);
        let texts = nodes.flat_map(|node| [&mut node.text, &mut node.description, &mut node.hint]);
        for text in texts.chain(tree.toasts.iter_mut().map(|toast| &mut toast.text)).filter(|text| !text.is_empty()) {
            *text = self.mask(std::mem::take(text));
        }
        let fields = self.fields.read();
        for window in &mut tree.windows {
            let is_shown = |node: &&mut Node| !node.text.is_empty() && !node.is(Flags::SHOWING_HINT | Flags::PASSWORD);
            for node in window.nodes.iter_mut().filter(is_shown) {
                if fields.iter().any(|field| field.is(&window.package, node) && field.expected != node.text) {
                    PART_MASK.clone_into(&mut node.text);
                }
            }
        }
    }

    /// The first half of a secret or more is masked too, so that one Backspace does not reveal the rest.
    pub fn mask(&self, mut text: String) -> String {
        let file = self.file.read();
        let mut from = 0;
        while let Some((start, length, name, is_whole)) = first_match(&file, &text[from..]) {
            let mask = format!("{{{{{}{MASK_MARK}{name}}}}}", if is_whole { "" } else { "part of " });
            text.replace_range(from + start..from + start + length, &mask);
            from += start + mask.len();
        }
        text
    }
}

/// The earliest secret in `text` and, of two that begin there, the longer.
fn first_match<'a>(file: &'a File, text: &str) -> Option<(usize, usize, &'a str, bool)> {
    let matches = file.secrets.iter().filter_map(|(name, Secret { value, .. })| {
        let least = value.chars().count().div_ceil(2).max(MIN_CHARS);
        let start = text.find(&value[..value.char_indices().nth(least).map_or(value.len(), |(end, _)| end)])?;
        let length: usize =
            value.chars().zip(text[start..].chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
        Some((start, length, name.as_str(), length == value.len()))
    });
    matches.min_by_key(|(start, length, _, is_whole)| (*start, std::cmp::Reverse((*length, *is_whole))))
}

fn not_found(name: &str) -> Error {
    Error::new(
        Reason::NotFound,
        format!("there is no secret {}", one_line(&clipped(name, 40))),
        "`phonectl secret list` lists them",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn store() -> (tempfile::TempDir, Secrets) {
        let folder = tempfile::tempdir().unwrap();
        let secrets = Secrets::open(folder.path().join("secrets.json")).unwrap();
        for (name, value, apps) in
            [("pin", "4711", vec![]), ("card", "4711000022223333", vec!["shop".to_owned()]), ("word", "secret", vec![])]
        {
            secrets.set(v1::Secret { name: name.into(), apps }, value.into()).unwrap();
        }
        (folder, secrets)
    }

    #[test]
    fn placeholders_are_filled_in_only_for_their_apps() {
        let (_folder, secrets) = store();
        assert_eq!(secrets.fill_in("a{{secret:pin}}b{{secret:card}}", "shop").unwrap(), "a4711b4711000022223333");
        let refusal = |text| secrets.fill_in(text, "chat").unwrap_err().reason;
        assert_eq!(
            ["{{secret:card}}", "{{secret:none}}", "{{secret:pin"].map(refusal),
            [Reason::Forbidden, Reason::NotFound, Reason::InvalidArgument]
        );
    }

    #[test]
    fn secrets_and_large_parts_of_them_are_masked() {
        let (_folder, secrets) = store();
        for (text, masked) in [
            ("PIN 4711, card 4711000022223333.", "PIN {{secret:pin}}, card {{secret:card}}."),
            ("471100002222333", "{{part of secret:card}}"),
            ("secret secret", "{{secret:word}} {{secret:word}}"),
            ("471", "471"),
        ] {
            assert_eq!(secrets.mask(text.into()), masked);
        }
    }
}
