//! `state/secrets.json`: what the owner lets agents type but not read. Only the file's mode protects it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use parking_lot::RwLock;
use phoned_proto::text::{clipped, one_line};
use phoned_proto::{Error, Reason, Result, v1};
use serde::{Deserialize, Serialize};

use super::secret_finder::{MIN_CHARS, Search, SecretFinder, replaced};
use super::{check_name, load_json, save_json, unstored};

const VERSION: u32 = 1;
const PLACEHOLDER: &str = "{{secret:";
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

struct Loaded {
    secrets: BTreeMap<String, Secret>,
    finder: SecretFinder,
}

impl Loaded {
    fn new(File { secrets }: File) -> anyhow::Result<Self> {
        // A field may turn a secret into capitals.
        let capitals: Vec<_> = secrets.iter().map(|(name, secret)| (name, secret.value.to_uppercase())).collect();
        let capitals = capitals.iter().filter(|(name, form)| secrets[*name].value != *form);
        let forms = secrets
            .iter()
            .map(|(name, secret)| (name, &secret.value))
            .chain(capitals.map(|(name, form)| (*name, form)));
        let finder = SecretFinder::new(forms.map(|(name, form)| (name.as_str(), form.as_str())))?;
        Ok(Self { secrets, finder })
    }
}

/// The secrets whose placeholders are in `text`, once each.
pub fn secret_names(text: &str) -> BTreeSet<String> {
    let names = text.split(PLACEHOLDER).skip(1).filter_map(|piece| Some(piece.split_once("}}")?.0.trim()));
    names.filter(|name| check_name(name).is_ok()).map(str::to_owned).collect()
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

    pub fn is_bound_to(&self, name: &str, package: &str) -> bool {
        self.file.read().secrets.get(name).is_some_and(|secret| secret.apps.iter().any(|app| app == package))
    }

    /// `text` with each `{{secret:NAME}}` filled in.
    pub fn fill_in(&self, text: &str) -> Result<String> {
        if text.contains("{{part of") {
            let message = "the text has the mask of a part of a secret in it, which cannot be filled in";
            return Err(Error::invalid(message, "type the whole secret as {{secret:NAME}}, or leave it out"));
        }
        let file = self.file.read();
        let mut pieces = text.split(PLACEHOLDER);
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece
                .split_once("}}")
                .ok_or_else(|| Error::invalid("a secret's placeholder is not closed", "write {{secret:NAME}}"))?;
            let secret = file.secrets.get(name.trim()).ok_or_else(|| not_found(name))?;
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
        let found = self.search(text.as_bytes()).found;
        if !found.is_empty() {
            *text = String::from_utf8_lossy(&replaced(text.as_bytes(), &found)).into_owned();
        }
        !found.is_empty()
    }

    pub fn search(&self, bytes: &[u8]) -> Search {
        self.file.read().finder.search(bytes)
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
    fn placeholders_are_filled_in_and_named() {
        let ((_folder, secrets), text) = (store(), "a{{secret:pin}}b{{secret: card}}{{secret:pin}}");
        assert_eq!(secrets.fill_in(text).unwrap(), "a4711b47110000222233334711");
        assert_eq!(Vec::from_iter(secret_names(text)), ["card", "pin"]);
        let refusal = |text| secrets.fill_in(text).unwrap_err().reason;
        assert_eq!(["{{secret:none}}", "{{secret:pin"].map(refusal), [Reason::NotFound, Reason::InvalidArgument]);
        assert_eq!(refusal("{{part of secret:card}}"), Reason::InvalidArgument);
        let bound =
            [("card", "shop"), ("card", "chat"), ("pin", "shop")].map(|(name, app)| secrets.is_bound_to(name, app));
        assert_eq!(bound, [true, false, false]);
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
