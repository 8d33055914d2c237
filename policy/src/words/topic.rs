//! What an entry of a rule file is about: a rule, or a cue that helps to read a screen.

use serde::Deserialize;

use crate::Rule;

/// The files under `rules/` give each cue's meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    Decline,
    Harmless,
    Browse,
    Proceed,
    Commit,
    Share,
    Reply,
    Tab,
    Noun,
    State,
    LeadIn,
    Outcome,
    Opener,
    Record,
    Call,
    Slider,
    EnterKey,
    Bubble,
    Total,
    Recipient,
    Composer,
    Body,
    Search,
    Plain,
    Identity,
    Password,
    Secret,
    Code,
    SignIn,
    CredentialPrompt,
    CodePrompt,
    Captcha,
    UnusualActivity,
    IdentityCheck,
    Blocked,
    NewPassword,
    PhoneSignIn,
    WayToPay,
    Purchase,
    Receipt,
    ToCheckout,
    Income,
    Balance,
    SideSum,
    Payment,
    Accept,
    Terms,
    Apply,
    PassOn,
    Reaction,
    Audience,
    Subscribe,
    Ends,
    No,
    ClearsText,
    HoldToTalk,
    Comment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Rule(Rule),
    Cue(Cue),
}

/// A set of topics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Topics(u128);

impl Topics {
    pub const RULES: Self = Self((1 << Rule::ALL.len()) - 1);

    pub fn meets(self, other: impl Into<Self>) -> bool {
        self.0 & other.into().0 != 0
    }
}

impl From<Topic> for Topics {
    fn from(topic: Topic) -> Self {
        Self(match topic {
            Topic::Rule(rule) => 1 << rule as usize,
            Topic::Cue(cue) => 1 << (Rule::ALL.len() + cue as usize),
        })
    }
}

impl From<Rule> for Topics {
    fn from(rule: Rule) -> Self {
        Topic::Rule(rule).into()
    }
}

impl From<Cue> for Topics {
    fn from(cue: Cue) -> Self {
        Topic::Cue(cue).into()
    }
}

impl<T: Into<Topics>> std::ops::BitOr<T> for Topics {
    type Output = Topics;

    fn bitor(self, other: T) -> Topics {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Topics>> std::ops::BitOr<T> for Cue {
    type Output = Topics;

    fn bitor(self, other: T) -> Topics {
        Topics::from(self) | other
    }
}
