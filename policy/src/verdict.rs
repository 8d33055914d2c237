//! What the policy is asked, and what it answers.

use phoned_wire::{Point, Rect};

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
    /// One finger through these points.
    Path(&'a [Point]),
    /// Two fingers, each from its first point to its second.
    Pinch([[Point; 2]; 2]),
    /// Sets a slider without a finger.
    SetRange(NodeId),
    /// One of a view's own actions, such as Archive.
    Named {
        view: NodeId,
        name: &'a str,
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
    /// A second rule that it needs as well, as "Submit" on a checkout needs `send` besides `pay`.
    pub also: Option<Rule>,
    /// Why the act is never allowed, whatever is granted.
    pub forbidden: Option<String>,
    pub reason: String,
    /// What would be hit, such as `Pay now`. It comes from the screen, so it is untrusted.
    pub subject: String,
    /// What an approval is for. Empty when no rule is needed, but for the row of a named action.
    pub facts: Vec<Fact>,
    /// The window's heading. It may name a person, a thing or nothing, so it is no fact, but an approval is tied to it.
    pub heading: String,
    /// Where on the screen the owner should look.
    pub target: Option<Rect>,
    /// For `unsure`, what tells this control from the app's others.
    pub control: Option<ControlIdentity>,
}

/// A control, by all that stays the same when the app shows it again.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct ControlIdentity {
    pub label: String,
    /// Its resource id or, if it has neither that nor a label, its bounds.
    pub view: String,
    /// The question that it answers or, for a label that says nothing, its page's heading. Each number is a `#`.
    pub context: String,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FactKind {
    Amount,
    /// A sum on the screen that is not known to be the one at stake.
    Price,
    /// A line of what is being bought, or the row that an action is for.
    Item,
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
            Self::Price => "price",
            Self::Item => "item",
            Self::Recipient => "recipient",
            Self::Draft => "draft",
            Self::Question => "question",
            Self::Link => "link",
        }
    }
}
