//! `state/secrets.json`: what the owner lets agents type but not read. Only the file's mode protects it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use aho_corasick::{AhoCorasick, MatchKind};
use parking_lot::RwLock;
use phoned_proto::text::{clipped, one_line};
use phoned_proto::{Error, Reason, Result, v1};
use serde::{Deserialize, Serialize};

use super::{check_name, load_json, save_json, unstored};

const VERSION: u32 = 1;
const PLACEHOLDER: &str = "{{secret:";
/// A shorter one would mask ordinary words, and could be guessed from where it does.
const MIN_CHARS: usize = 4;
const MAX_CHARS: usize = 1000;
const MAX_SECRETS: usize = 200;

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

/// The secrets, with an automaton that finds the first half of any of them in one pass over a text.
struct Loaded {
    secrets: BTreeMap<String, Secret>,
    halves: AhoCorasick,
}

impl Loaded {
    fn new(File { secrets }: File) -> anyhow::Result<Self> {
        let halves = secrets.values().map(|secret| first_half(&secret.value));
        Ok(Self { halves: AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(halves)?, secrets })
    }

    /// Of the secrets that `text` begins with half of or more, the one that goes on furthest: how many bytes of it are
    /// there, whether that is all of it, and its name.
    fn longest_at(&self, text: &str) -> Option<(usize, bool, &str)> {
        let begun = self.secrets.iter().filter(|(_, secret)| text.starts_with(first_half(&secret.value)));
        let lengths = begun.map(|(name, Secret { value, .. })| {
            let length = value.chars().zip(text.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
            (length, length == value.len(), name.as_str())
        });
        lengths.min_by_key(|(length, is_whole, _)| std::cmp::Reverse((*length, *is_whole)))
    }
}

fn first_half(value: &str) -> &str {
    let least = value.chars().count().div_ceil(2).max(MIN_CHARS);
    &value[..value.char_indices().nth(least).map_or(value.len(), |(end, _)| end)]
}

pub struct Secrets {
    path: PathBuf,
    file: RwLock<Loaded>,
}

impl Secrets {
    pub fn open(path: PathBuf) -> anyhow::Result<Self> {
        Ok(Self { file: RwLock::new(Loaded::new(load_json(&path, VERSION)?.unwrap_or_default())?), path })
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
        let mut changed = File { secrets: file.secrets.clone() };
        change(&mut changed.secrets)?;
        let loaded = Loaded::new(changed.clone()).map_err(Error::internal)?;
        save_json(&self.path, VERSION, &changed).map_err(unstored)?;
        *file = loaded;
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

    pub fn masked(&self, mut text: String) -> String {
        self.mask(&mut text);
        text
    }

    /// Puts a placeholder in place of each secret, and says whether there was any. The first half of a secret or more
    /// is masked too, so that one Backspace does not reveal the rest.
    pub fn mask(&self, text: &mut String) -> bool {
        let file = self.file.read();
        let (mut masked, mut rest) = (String::new(), text.as_str());
        while let Some(found) = file.halves.find(rest)
            && let Some((length @ 1.., is_whole, name)) = file.longest_at(&rest[found.start()..])
        {
            masked.extend([
                &rest[..found.start()],
                if is_whole { PLACEHOLDER } else { "{{part of secret:" },
                name,
                "}}",
            ]);
            rest = &rest[found.start() + length..];
        }
        let has_secret = !masked.is_empty();
        if has_secret {
            *text = masked + rest;
        }
        has_secret
    }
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
            assert_eq!(secrets.masked(text.into()), masked);
        }
    }
}
