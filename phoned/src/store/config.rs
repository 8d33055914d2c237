//! `config.toml`, and the flags and environment variables that override it. `docs/daemon.md` has each key.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::Path;
use std::time::Duration;

use phoned_policy::Rule;
use phoned_proto::text::one_line;
use phoned_proto::v1::AppFilter;
use phoned_proto::{Error, Result, edited};
use serde::Deserialize;

use super::read_if_present;

const VERSION: u64 = 1;
const DEFAULT_COUNTDOWN_SECONDS: u32 = 15;
const MAX_COUNTDOWN_SECONDS: u32 = 100;
/// Typing there is the owner's own shell.
pub const DENIED_BY_DEFAULT: &str = "com.termux";

/// One layer of settings: the file's, or the command line's with the environment's.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[arg(skip)]
    version: Option<u32>,
    /// Connect straight to adbd at this address, with no adb server
    #[arg(long, env = "PHONED_ADB", value_name = "HOST:PORT")]
    pub adb: Option<String>,
    /// The phone's serial in `adb devices` [default: the only phone attached; on Android, the phone itself]
    #[arg(long, env = "PHONED_SERIAL")]
    pub serial: Option<String>,
    /// Reach the companion app at this address instead of through adb [default on Android: 127.0.0.1:8766]
    #[arg(long, env = "PHONED_COMPANION", value_name = "HOST:PORT")]
    pub companion: Option<String>,
    /// The TCP address to serve on, with TLS unless it is loopback; or tailscale[:PORT] [default: 127.0.0.1:8765]
    #[arg(long, env = "PHONED_LISTEN", value_name = "HOST:PORT")]
    pub listen: Option<String>,
    /// For a spare phone or an emulator: no countdown, no companion needed, and only an owner who listens from afar is asked
    #[arg(long, env = "PHONED_UNATTENDED", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_name = "BOOL", value_parser = clap::builder::FalseyValueParser::new())]
    unattended: Option<bool>,
    /// How long the owner is warned before an agent takes the phone [default: 15]
    #[arg(long, env = "PHONED_COUNTDOWN", value_name = "SECONDS")]
    countdown: Option<u32>,
    /// Rules that any lease gets for the asking [default: none]
    #[arg(long, env = "PHONED_ALLOW", value_name = "RULE", value_delimiter = ',')]
    pub allow: Vec<Rule>,
    #[arg(skip)]
    only_apps: Vec<String>,
    #[arg(skip)]
    deny_apps: Vec<String>,
    /// Whether Termux's own screen may be read and driven.
    #[arg(skip)]
    allow_termux: bool,
    /// Packages whose sign-in and code screens may be driven.
    #[arg(skip)]
    pub sign_in_apps: Vec<String>,
    /// Whether a shell line may run as Termux's user.
    #[arg(skip)]
    pub termux_shell: bool,
    #[arg(skip)]
    pub reads_per_minute: BTreeMap<String, NonZeroU32>,
}

/// A file that a person wrote. `None` if there is none.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    let bytes = read_if_present(path).map_err(|error| Error::invalid(error.to_string(), "check its permissions"));
    let text = bytes.and_then(|bytes| bytes.as_deref().map(edited::text).transpose());
    text.map_err(|error| Error { message: format!("{}: {}", path.display(), error.message), ..error })
}

impl Config {
    /// A missing file is an empty one.
    pub fn load(path: &Path) -> Result<Self> {
        let in_file = |error: Error| Error { message: format!("{}: {}", path.display(), error.message), ..error };
        Self::parse(&read_text(path)?.unwrap_or_default()).map_err(in_file)
    }

    fn parse(text: &str) -> Result<Self> {
        let check_version = |version| match version > VERSION {
            true => Err(Error::invalid("it is written for a newer phoned", "update phoned")),
            false => Ok(()),
        };
        edited::parse_toml::<Self>(text, check_version)?.check()
    }

    /// These settings, with `file`'s where there are none.
    pub fn over(self, file: Self) -> Result<Self> {
        let given = self.check()?;
        // Either way of naming the phone replaces both of the file's.
        let (adb, serial) = if given.adb.is_some() || given.serial.is_some() {
            (given.adb, given.serial)
        } else {
            (file.adb, file.serial)
        };
        Ok(Self {
            adb,
            serial,
            companion: given.companion.or(file.companion),
            listen: given.listen.or(file.listen),
            unattended: given.unattended.or(file.unattended),
            countdown: given.countdown.or(file.countdown),
            allow: if given.allow.is_empty() { file.allow } else { given.allow },
            ..file
        })
    }

    /// `None` when unattended.
    pub fn countdown(&self) -> Option<Duration> {
        (self.unattended != Some(true))
            .then(|| Duration::from_secs(self.countdown.unwrap_or(DEFAULT_COUNTDOWN_SECONDS).into()))
    }

    pub fn app_filter(&self) -> AppFilter {
        let termux = (!self.allow_termux).then(|| DENIED_BY_DEFAULT.to_owned());
        AppFilter { only: self.only_apps.clone(), deny: self.deny_apps.iter().cloned().chain(termux).collect() }
    }

    pub fn listens_beyond_loopback(&self) -> bool {
        let is_loopback = |listen: &str| {
            listen.starts_with("localhost:") || listen.parse::<SocketAddr>().is_ok_and(|at| at.ip().is_loopback())
        };
        self.listen.as_deref().is_some_and(|listen| !is_loopback(listen))
    }

    /// Whether it names the same phone and the same addresses.
    pub fn connects_as(&self, other: &Self) -> bool {
        [&self.adb, &self.serial, &self.companion, &self.listen]
            == [&other.adb, &other.serial, &other.companion, &other.listen]
    }

    fn check(mut self) -> Result<Self> {
        for setting in [&mut self.adb, &mut self.serial, &mut self.companion, &mut self.listen] {
            *setting = setting.take().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        }
        if self.adb.is_some() && self.serial.is_some() {
            return Err(Error::invalid("both adb and serial name the phone", "keep one of them"));
        }
        let listen = self.listen.clone().filter(|listen| listen != "tailscale");
        for (key, address) in [("adb", &self.adb), ("companion", &self.companion), ("listen", &listen)] {
            if let Some(address) = address.as_deref().filter(|address| !is_host_and_port(address)) {
                let message = format!("{key} is \"{}\", which is not HOST:PORT", one_line(address));
                return Err(Error::invalid(message, "write it like 127.0.0.1:5555"));
            }
        }
        if self.countdown.is_some_and(|seconds| seconds > MAX_COUNTDOWN_SECONDS) {
            return Err(Error::invalid(
                "the countdown is too long",
                format!("the most is {MAX_COUNTDOWN_SECONDS} seconds"),
            ));
        }
        let lists = [&self.only_apps, &self.deny_apps, &self.sign_in_apps].into_iter().flatten();
        check_packages(lists.chain(self.reads_per_minute.keys()))?;
        Ok(self)
    }
}

/// An app's name in place of its package would match nothing, and so deny nothing.
pub fn check_packages<'a>(packages: impl IntoIterator<Item = &'a String>) -> Result<()> {
    let is_package = |name: &str| {
        (name.contains('.') || name == "android") && name.chars().all(|c| c.is_ascii_alphanumeric() || "._".contains(c))
    };
    match packages.into_iter().find(|package| !is_package(package)) {
        None => Ok(()),
        Some(name) => Err(Error::invalid(
            format!("\"{}\" is not a package", one_line(name)),
            "write it like com.example.app; `phonectl apps` lists them",
        )),
    }
}

fn is_host_and_port(address: &str) -> bool {
    address
        .rsplit_once(':')
        .is_some_and(|(host, port)| !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let clean = "version = 1\nserial = \"R5C 123\"\n";
        let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in
            [clean.into(), clean.trim().into(), format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(), utf16]
        {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, saved).unwrap();
            assert_eq!(Config::load(file.path()).unwrap().serial.as_deref(), Some("R5C 123"));
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (text, message, hint) in [
            ("# mine\nlisen = \"a:1\"", "line 2: unknown key `lisen`", "did you mean `listen`?"),
            ("Serial = \"a\"", "line 1: unknown key `Serial`", "did you mean `serial`?"),
            ("deny-apps = []", "line 1: unknown key `deny-apps`", "did you mean `deny_apps`?"),
            ("version\u{a0}= 1", "line 1: ", "that line has a no-break"),
            ("adb = “a:1”", "line 1: ", "use straight quotes"),
            ("adb = \"192.0.2.1\"", "adb is \"192.0.2.1\", which is not HOST:PORT", "write it like"),
            ("adb = \"a:1\"\nserial = \"b\"", "both adb and serial", "keep one"),
            ("allow = [\"sned\"]", "line 1: there is no rule `sned`", ""),
            ("deny_apps = [\"Bank\"]", "\"Bank\" is not a package", "write it like"),
            ("version = 2\nnew = 1", "it is written for a newer phoned", "update phoned"),
        ] {
            let error = Config::parse(text).unwrap_err();
            assert!(error.message.starts_with(message) && error.hint.starts_with(hint), "{text}: {error:?}");
        }
    }

    #[test]
    fn a_flag_that_names_the_phone_replaces_either_key_of_the_file() {
        let file = Config::parse("adb = \"a:1\"\nlisten = \"b:2\"").unwrap();
        let merged = Config { serial: Some("s".into()), ..Config::default() }.over(file).unwrap();
        assert_eq!((merged.adb, merged.serial.as_deref(), merged.listen.as_deref()), (None, Some("s"), Some("b:2")));
    }

    #[test]
    fn the_documented_example_is_valid() {
        let manual = include_str!("../../../docs/daemon.md");
        let example = manual.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
        assert_eq!(Config::parse(example).unwrap().countdown(), Some(Duration::from_secs(15)));
    }
}
