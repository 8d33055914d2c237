//! `phones.toml`: the remote phones that this client knows by name. It has their tokens, so only its user can read it.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use crate::text::one_line;
use crate::{Error, Home, Reason, Result};

const VERSION: u32 = 1;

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
        let hint = "use the line that `phonectl --owner token create` printed";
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
    #[serde(default)]
    phones: BTreeMap<String, Remote>,
}

pub struct Phones {
    home: Home,
    pub by_name: BTreeMap<String, Remote>,
}

impl Phones {
    /// The phone that is used when none is chosen, if there is one of this name.
    pub const DEFAULT: &str = "default";
    /// Always means this machine's own daemon.
    pub const LOCAL: &str = "local";

    pub fn load(home: &Home) -> Result<Self> {
        let path = path(home);
        let broken = |cause: &str| {
            Error::invalid(format!("{}: {cause}", path.display()), "mend it, or delete it and add the phones again")
        };
        let by_name = match std::fs::read(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => BTreeMap::new(),
            Err(error) => return Err(broken(&error.to_string())),
            // Whatever the error quotes may be a token.
            Ok(bytes) => match toml::from_str::<File>(&encoding_rs::UTF_8.decode(&bytes).0)
                .map_err(|error| broken(error.message().split('"').next().unwrap_or_default().trim()))?
            {
                File { version, .. } if version > VERSION => return Err(broken("it was written by a newer version")),
                File { phones, .. } => phones,
            },
        };
        Ok(Self { home: home.clone(), by_name })
    }

    pub fn get(&self, name: &str) -> Result<&Remote> {
        self.by_name.get(name).ok_or_else(|| {
            Error::new(
                Reason::NotFound,
                format!("there is no phone named {}", one_line(name)),
                "`phonectl phone list` lists them",
            )
        })
    }

    pub fn save(&self) -> Result<()> {
        let text =
            toml::to_string(&File { version: VERSION, phones: self.by_name.clone() }).map_err(Error::internal)?;
        let write = || {
            self.home.create()?;
            let mut file = tempfile::NamedTempFile::new_in(self.home.folder())?;
            file.write_all(text.as_bytes())?;
            file.persist(path(&self.home)).map(drop).map_err(std::io::Error::from)
        };
        write().map_err(|error| {
            Error::invalid(format!("cannot write {}: {error}", path(&self.home).display()), "check PHONED_HOME")
        })
    }
}

fn path(home: &Home) -> PathBuf {
    home.folder().join("phones.toml")
}
