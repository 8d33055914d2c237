//! Builds lines for the phone's shell, in which text from anywhere stays text.

use phoned_proto::{Error, Result};

pub fn quote(word: &str) -> Result<String> {
    shlex::try_quote(word).map(Into::into).map_err(|_| Error::invalid("the text has a NUL character", "leave it out"))
}

pub fn line<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<String> {
    Ok(words.into_iter().map(quote).collect::<Result<Vec<_>>>()?.join(" "))
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed, TestRunner};

    use super::*;

    /// mksh is Android's shell.
    #[test]
    fn any_text_survives_mksh() {
        if !phoned_needs::have("mksh") {
            return;
        }
        let word = prop_oneof![r#"[ -~\t\n]{0,12}"#, r#"[$`'"\\!#~*?{},=%^a ]{0,8}"#, "[^\u{0}]{0,8}"];
        let config = Config { cases: 150, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
        let outcome = TestRunner::new(config).run(&prop::collection::vec(word, 1..30), |words| {
            let line = line(["printf", "%s\\0"].into_iter().chain(words.iter().map(String::as_str))).unwrap();
            let printed = Command::new("mksh").args(["-c", &line]).output().unwrap().stdout;
            prop_assert_eq!(String::from_utf8(printed).unwrap(), words.join("\0") + "\0");
            Ok(())
        });
        outcome.unwrap();
    }

    #[test]
    fn a_nul_is_refused() {
        assert!(line(["a\0b"]).is_err());
    }
}
