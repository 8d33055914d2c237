//! A caller's filter on notifications.

use phoned_proto::text::{clipped, one_line};
use phoned_proto::v1::{Notification, NotificationFilter};
use phoned_proto::{Error, Result};
use regex::{Regex, RegexBuilder};

use crate::store::config::check_packages;

/// The owner is shown all of it when they are asked.
const MAX_APPS: usize = 20;
const MAX_CHARS: usize = 300;
const MAX_PATTERN_BYTES: usize = 1 << 20;

#[derive(Clone, Default)]
pub struct Matcher {
    pub filter: NotificationFilter,
    pattern: Option<Regex>,
}

impl Matcher {
    pub fn new(mut filter: NotificationFilter) -> Result<Self> {
        if filter.apps.len() > MAX_APPS
            || [&filter.sender, &filter.pattern].iter().any(|it| it.chars().count() > MAX_CHARS)
        {
            let hint =
                format!("list up to {MAX_APPS} apps, and keep the sender and the pattern to {MAX_CHARS} characters");
            return Err(Error::invalid("the filter is too long", hint));
        }
        check_packages(&filter.apps)?;
        filter.sender = filter.sender.trim().to_owned();
        let wrong = |error: regex::Error| {
            let why = one_line(&clipped(
                error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: "),
                200,
            ));
            let hint = "write a regular expression, such as 'parcel|delivery'; put \\ before a ( [ + * ? or $ that is meant as it is";
            Error::invalid(format!("the pattern is not valid: {why}"), hint)
        };
        let built = || RegexBuilder::new(&filter.pattern).case_insensitive(true).size_limit(MAX_PATTERN_BYTES).build();
        let pattern = (!filter.pattern.is_empty()).then(built).transpose().map_err(wrong)?;
        Ok(Self { filter, pattern })
    }

    pub fn takes_app(&self, package: &str) -> bool {
        self.filter.apps.is_empty() || self.filter.apps.iter().any(|app| app.eq_ignore_ascii_case(package))
    }

    /// Whether each message passes or, where there are none, the title with the text.
    pub fn parts_of(&self, shown: &Notification) -> Vec<bool> {
        let is_of_app = self.takes_app(&shown.package);
        let passes = |sender: &str, texts: &[&str]| {
            is_of_app
                && (self.filter.sender.is_empty() || plain(sender) == plain(&self.filter.sender))
                && self.pattern.as_ref().is_none_or(|pattern| texts.iter().any(|text| pattern.is_match(text)))
        };
        match shown.messages.is_empty() {
            true => vec![passes(&shown.title, &[&shown.title, &shown.text])],
            false => {
                shown.messages.iter().map(|it| passes(if it.own { "" } else { &it.sender }, &[&it.text])).collect()
            }
        }
    }
}

/// Apps wrap a name in marks that set its direction, and nobody types those.
fn plain(name: &str) -> String {
    let is_mark = |c| matches!(c, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    name.replace(is_mark, "").split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
