//! `config.toml`, and the flags and environment variables that override it. `docs/daemon.md` has each key.

use std::path::Path;

use phoned_proto::text::one_line;
use phoned_proto::{Error, Result};
use serde::Deserialize;

use super::read_if_present;

const VERSION: u32 = 1;

/// One layer of settings: the file's, or the command line's with the environment's.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[arg(skip)]
    version: Option<u32>,
    /// Connect straight to adbd at this address, with no adb server
    #[arg(long, env = "PHONED_ADB", value_name = "HOST:PORT")]
    pub adb: Option<String>,
    /// The phone's serial in `adb devices` [default: the only phone attached]
    #[arg(long, env = "PHONED_SERIAL")]
    pub serial: Option<String>,
    /// Reach the companion app at this address instead of through adb [default on Android: 127.0.0.1:8766]
    #[arg(long, env = "PHONED_COMPANION", value_name = "HOST:PORT")]
    pub companion: Option<String>,
    /// The TCP address to serve on [default: 127.0.0.1:8765]
    #[arg(long, env = "PHONED_LISTEN", value_name = "HOST:PORT")]
    pub listen: Option<String>,
}

impl Config {
    /// A missing file is an empty one.
    pub fn load(path: &Path) -> Result<Self> {
        let in_file = |error: Error| Error { message: format!("{}: {}", path.display(), error.message), ..error };
        let bytes = read_if_present(path)
            .map_err(|error| in_file(Error::invalid(error.to_string(), "check its permissions")))?;
        Self::parse(&bytes.unwrap_or_default()).map_err(in_file)
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
        if has_errors {
            return Err(Error::invalid("it is not UTF-8 text", "save it as UTF-8"));
        }
        let config: Self = toml::from_str(&text).map_err(|error| explain(&error, &text))?;
        if config.version.is_some_and(|version| version > VERSION) {
            return Err(Error::invalid("it is written for a newer phoned", "update phoned"));
        }
        config.check()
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
            version: file.version,
            adb,
            serial,
            companion: given.companion.or(file.companion),
            listen: given.listen.or(file.listen),
        })
    }

    fn check(mut self) -> Result<Self> {
        for setting in [&mut self.adb, &mut self.serial, &mut self.companion, &mut self.listen] {
            *setting = setting.take().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        }
        if self.adb.is_some() && self.serial.is_some() {
            return Err(Error::invalid("both adb and serial name the phone", "keep one of them"));
        }
        for (key, address) in [("adb", &self.adb), ("companion", &self.companion), ("listen", &self.listen)] {
            if let Some(address) = address.as_deref().filter(|address| !is_host_and_port(address)) {
                let message = format!("{key} is \"{}\", which is not HOST:PORT", one_line(address));
                return Err(Error::invalid(message, "write it like 127.0.0.1:5555"));
            }
        }
        Ok(self)
    }
}

fn is_host_and_port(address: &str) -> bool {
    address
        .rsplit_once(':')
        .is_some_and(|(host, port)| !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok())
}

/// serde says "unknown field `x`, expected one of `a`, `b`", which has all that a suggestion needs.
fn explain(error: &toml::de::Error, text: &str) -> Error {
    let line =
        error.span().and_then(|span| text.get(..span.start)).map_or(1, |before| before.matches('\n').count() + 1);
    let mut names = error.message().split('`').skip(1).step_by(2);
    if let Some(unknown) = names.next().filter(|_| error.message().starts_with("unknown field")) {
        let likeness = |known: &&str| strsim::jaro_winkler(&unknown.to_lowercase(), known);
        let nearest = names.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default();
        return Error::invalid(
            format!("line {line}: unknown key `{}`", one_line(unknown)),
            format!("did you mean `{nearest}`?"),
        );
    }
    let hint = if text.contains(['“', '”', '‘', '’']) {
        "use straight quotes (\") in place of curly ones"
    } else {
        "each line is key = value, with text in double quotes"
    };
    Error::invalid(format!("line {line}: {}", one_line(error.message())), hint)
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
            assert_eq!(Config::parse(&saved).unwrap().serial.as_deref(), Some("R5C 123"));
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (text, message, hint) in [
            ("# mine\nlisen = \"a:1\"", "line 2: unknown key `lisen`", "did you mean `listen`?"),
            ("Serial = \"a\"", "line 1: unknown key `Serial`", "did you mean `serial`?"),
            ("adb = “a:1”", "line 1: ", "use straight quotes"),
            ("adb = \"192.0.2.1\"", "adb is \"192.0.2.1\", which is not HOST:PORT", "write it like"),
            ("adb = \"a:1\"\nserial = \"b\"", "both adb and serial", "keep one"),
            ("version = 2", "it is written for a newer phoned", "update phoned"),
        ] {
            let error = Config::parse(text.as_bytes()).unwrap_err();
            assert!(error.message.starts_with(message) && error.hint.starts_with(hint), "{text}: {error:?}");
        }
    }

    #[test]
    fn a_flag_that_names_the_phone_replaces_either_key_of_the_file() {
        let file = Config::parse(b"adb = \"a:1\"\nlisten = \"b:2\"").unwrap();
        let merged = Config { serial: Some("s".into()), ..Config::default() }.over(file).unwrap();
        assert_eq!((merged.adb, merged.serial.as_deref(), merged.listen.as_deref()), (None, Some("s"), Some("b:2")));
    }
}
