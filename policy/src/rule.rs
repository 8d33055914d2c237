//! The kinds of action that are refused unless allowed.

use serde::{Deserialize, Serialize};

use crate::text::suggest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Rule {
    Send,
    Pay,
    Account,
    Delete,
    Permission,
    Blind,
    Sms,
    Call,
    Private,
    Files,
    Shell,
    Social,
    Unsure,
    Secret,
    Borrow,
}

impl Rule {
    pub const ALL: [Rule; 15] = [
        Self::Send,
        Self::Pay,
        Self::Account,
        Self::Delete,
        Self::Permission,
        Self::Blind,
        Self::Sms,
        Self::Call,
        Self::Private,
        Self::Files,
        Self::Shell,
        Self::Social,
        Self::Unsure,
        Self::Secret,
        Self::Borrow,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Send => "send",
            Self::Pay => "pay",
            Self::Account => "account",
            Self::Delete => "delete",
            Self::Permission => "permission",
            Self::Blind => "blind",
            Self::Sms => "sms",
            Self::Call => "call",
            Self::Private => "private",
            Self::Files => "files",
            Self::Shell => "shell",
            Self::Social => "social",
            Self::Unsure => "unsure",
            Self::Secret => "secret",
            Self::Borrow => "borrow",
        }
    }

    /// Completes "This lets an agent ...".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Send => "write and send messages and posts, and tap call buttons",
            Self::Pay => "pay, order, book, subscribe and transfer money",
            Self::Account => "log out, change or delete accounts, and block, report or unfollow people",
            Self::Delete => "delete your data",
            Self::Permission => "grant permissions and accept consents",
            Self::Blind => "tap where the target cannot be judged",
            Self::Sms => "send text messages directly",
            Self::Call => "place calls directly",
            Self::Private => "read your files, notifications, messages, contacts, location, the camera and the like",
            Self::Files => "write files",
            Self::Shell => "run commands that are not proved harmless",
            Self::Social => "like, follow, join, accept, apply and share",
            Self::Unsure => "tap controls that may commit to something unknown",
            Self::Secret => "type your stored secrets into any app",
            Self::Borrow => "borrow an app that you have left open, for the background display",
        }
    }

    /// Decides between rules that both fit: "Send $20" is `pay`, and "Delete account" is `account`.
    pub fn gravity(self) -> u8 {
        match self {
            Self::Unsure => 0,
            Self::Social | Self::Borrow => 1,
            Self::Send => 2,
            Self::Permission => 3,
            Self::Delete => 4,
            Self::Account => 5,
            Self::Pay => 6,
            Self::Private | Self::Files => 7,
            Self::Sms | Self::Call | Self::Shell | Self::Secret => 8,
            Self::Blind => 9,
        }
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no rule `{}`; {}", .0.escape_debug(), suggest(.0, &Rule::ALL.map(Rule::name)))]
pub struct UnknownRule(pub String);

impl std::str::FromStr for Rule {
    type Err = UnknownRule;

    fn from_str(name: &str) -> Result<Self, UnknownRule> {
        let found = Self::ALL.into_iter().find(|rule| rule.name().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| UnknownRule(name.to_owned()))
    }
}

impl TryFrom<String> for Rule {
    type Error = UnknownRule;

    fn try_from(name: String) -> Result<Self, UnknownRule> {
        name.parse()
    }
}
