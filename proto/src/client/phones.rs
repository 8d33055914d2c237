//! `phones.toml`: the remote phones that this client knows by name. It has their tokens, so only its user can read it.

use std::collections::BTreeMap;
use std::fs::OpenOptions;
use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use crate::text::one_line;
use crate::{Error, Home, Reason, Result, atomic, unix};

const VERSION: u32 = 2;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Remote {
    pub url: String,
    pub token: String,
    /// The daemon's certificate, as DER in base64.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub certificate: Option<String>,
}

impl Remote {
    pub(super) fn full_url(&self) -> String {
        let scheme = if self.certificate.is_some() { "https" } else { "http" };
        if self.url.contains("://") { self.url.clone() } else { format!("{scheme}://{}", self.url) }
    }

    pub(super) fn certificate_pem(&self) -> Result<Option<String>> {
        let hint = "use the line that the phone's owner got from `token create`";
        match (&self.certificate, self.full_url().starts_with("https://")) {
            (Some(base64), true) if BASE64_STANDARD.decode(base64).is_ok() => {
                Ok(Some(format!("-----BEGIN CERTIFICATE-----\n{base64}\n-----END CERTIFICATE-----\n")))
            }
            (Some(_), true) => Err(Error::invalid("the certificate is damaged", hint)),
            (None, true) => Err(Error::invalid("an https address needs the daemon's certificate", hint)),
            (Some(_), false) => Err(Error::invalid("there is a certificate, but the address is not https", hint)),
            (None, false) => Ok(None),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct File {
    version: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    default: Option<String>,
    #[serde(default)]
    phones: BTreeMap<String, Remote>,
}

pub struct Phones {
    pub by_name: BTreeMap<String, Remote>,
    /// The phone that is used when none is chosen. Unset means the one named [`Self::DEFAULT`], if there is one.
    pub default: Option<String>,
}

impl Phones {
    /// Means the phone that is used when none is chosen.
    pub const DEFAULT: &str = "default";
    /// Always means this machine's own daemon.
    pub const LOCAL: &str = "local";

    pub fn load(home: &Home) -> Result<Self> {
        let path = path(home);
        let broken = |cause: &str| {
            Error::invalid(format!("{}: {cause}", path.display()), "mend it, or delete it and add the phones again")
        };
        let (by_name, default) = match std::fs::read(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => (BTreeMap::new(), None),
            Err(error) => return Err(broken(&error.to_string())),
            // Whatever the error quotes may be a token.
            Ok(bytes) => match toml::from_str::<File>(&encoding_rs::UTF_8.decode(&bytes).0)
                .map_err(|error| broken(error.message().split('"').next().unwrap_or_default().trim()))?
            {
                File { version, .. } if version > VERSION => return Err(broken("it was written by a newer version")),
                File { phones, default, .. } => (phones, default),
            },
        };
        Ok(Self { by_name, default })
    }

    /// The name of the phone that is used when none is chosen. It may be [`Self::LOCAL`].
    pub fn default_name(&self) -> &str {
        let unnamed = if self.by_name.contains_key(Self::DEFAULT) { Self::DEFAULT } else { Self::LOCAL };
        self.default.as_deref().unwrap_or(unnamed)
    }

    /// `name`, or for [`Self::DEFAULT`] the name that it stands for.
    pub fn full_name<'a>(&'a self, name: &'a str) -> &'a str {
        if name == Self::DEFAULT && !self.by_name.contains_key(name) { self.default_name() } else { name }
    }

    pub fn get(&self, name: &str) -> Result<&Remote> {
        self.by_name.get(self.full_name(name)).ok_or_else(|| {
            Error::new(
                Reason::NotFound,
                format!("there is no phone named {}", one_line(name)),
                "`phonectl phone list` lists them",
            )
        })
    }

    /// Loads, changes and saves under a lock, so that of two changes at once neither is lost.
    pub fn update(home: &Home, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let lock = home.create().and_then(|()| {
            let file = unix::open_private(&home.state("phones.lock"), OpenOptions::new().create(true).append(true))?;
            unix::lock(&file).map(|()| file)
        });
        let _lock = lock.map_err(|error| unwritable(home, &error))?;
        home.remove_drafts();
        let mut phones = Self::load(home)?;
        change(&mut phones)?;
        let text = toml::to_string(&File { version: VERSION, default: phones.default, phones: phones.by_name })
            .map_err(Error::internal)?;
        atomic::write_private(&path(home), text.as_bytes()).map_err(|error| unwritable(home, &error))
    }
}

fn unwritable(home: &Home, error: &std::io::Error) -> Error {
    Error::invalid(format!("cannot write {}: {error}", path(home).display()), "check PHONED_HOME")
}

fn path(home: &Home) -> PathBuf {
    home.folder().join("phones.toml")
}
