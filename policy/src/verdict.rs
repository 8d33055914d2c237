//! What the policy is asked, and what it answers.

use phoned_wire::Point;

use crate::{NodeId, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act<'a> {
    Tap(Point),
    LongPress(Point),
    Swipe {
        from: Point,
        to: Point,
    },
    /// A long press that then moves.
    Drag {
        from: Point,
        to: Point,
    },
    /// Text into `field`, or with `None` into whatever has the focus.
    Type {
        field: Option<NodeId>,
    },
    /// Any key that presses what has the focus: Enter, the D-pad's centre, Space on a button.
    Enter,
    /// A key that only moves the focus or the cursor, such as Tab or an arrow.
    Key,
    /// Back, Home, Recents, or launching an app.
    Leave,
    Link(&'a str),
}

/// How much of the screen the tree can be trusted to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    Full,
    /// An accessibility service's tree from Android 14 on, which leaves out the views that an app marks sensitive.
    SensitiveViewsHidden,
    /// The read failed.
    Unread,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    /// The rule that the act needs; `None` if it needs none.
    pub rule: Option<Rule>,
    /// Why the act is never allowed, whatever is granted.
    pub forbidden: Option<String>,
    pub reason: String,
    /// What would be hit, such as `Pay now`. It comes from the screen, so it is untrusted.
    pub subject: String,
    /// What an approval is for. Empty when no rule is needed.
    pub facts: Vec<Fact>,
}

impl Verdict {
    pub(crate) fn harmless(subject: impl Into<String>, reason: &str) -> Self {
        Self { subject: subject.into(), reason: reason.to_owned(), ..Self::default() }
    }

    pub(crate) fn needs(rule: Rule, subject: impl Into<String>, reason: &str) -> Self {
        Self { rule: Some(rule), ..Self::harmless(subject, reason) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fact {
    pub kind: FactKind,
    pub text: String,
}

impl Fact {
    /// Each sum of money in `text`.
    pub fn amounts_in(text: &str) -> Vec<Self> {
        let text = crate::text::clean(text);
        crate::text::amounts(&text).map(|sum| Self { kind: FactKind::Amount, text: text[sum].to_owned() }).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FactKind {
    Amount,
    Recipient,
    Draft,
    /// The text of the dialog around the control.
    Question,
    Link,
}

impl FactKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Amount => "amount",
            Self::Recipient => "recipient",
            Self::Draft => "draft",
            Self::Question => "question",
            Self::Link => "link",
        }
    }
}
