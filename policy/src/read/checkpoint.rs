//! Screens that are there to make sure of a person.

use phoned_wire::Flags;

use super::page::{Page, says};
use crate::NodeId;
use crate::text::{Folded, clean, sentences};
use crate::words::{Cue, Meaning, Strength};

/// A checkpoint says little. A screen with more texts is a feed, a mail or an article that mentions one.
const MAX_NOTICE_TEXTS: usize = 30;
/// Words that only suggest a warning count on a screen that says next to nothing else.
const MAX_TERSE_TEXTS: usize = 12;
/// Digit keys and the like are not counted.
const MIN_TEXT_CHARS: usize = 2;

/// Those that cannot be waived come first, and win when a screen is several at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Checkpoint {
    Captcha,
    Blocked,
    UnusualActivity,
    Otp,
    Login,
}

impl Checkpoint {
    pub fn name(self) -> &'static str {
        match self {
            Self::Captcha => "captcha",
            Self::Blocked => "blocked",
            Self::UnusualActivity => "unusual_activity",
            Self::Otp => "otp",
            Self::Login => "login",
        }
    }

    /// Completes "The phone shows ...".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Captcha => "a CAPTCHA",
            Self::Blocked => "a notice that an action is blocked",
            Self::UnusualActivity => "a warning of unusual activity",
            Self::Otp => "a request for a one-time code",
            Self::Login => "a sign-in screen",
        }
    }

    /// Whether the owner's config may let an agent drive such a screen, as for their own app under test.
    pub fn may_be_waived(self) -> bool {
        matches!(self, Self::Login | Self::Otp)
    }
}

/// What the app itself says on a screen.
#[derive(Default)]
struct Statements<'a> {
    prose: Meaning<'a>,
    controls: Meaning<'a>,
    /// The prose outside every list, where a sheet that has opened over a feed has its heading.
    overlaid: Meaning<'a>,
    is_brief: bool,
    is_terse: bool,
    /// What can be replied to is a mail or a post, whatever it warns of.
    can_reply: bool,
}

impl<'a> Page<'a> {
    pub fn checkpoint(&self) -> Option<Checkpoint> {
        let said = self.statements();
        let entries = self.fields.iter().filter(|field| !self.composers().contains(field));
        let entries: Vec<_> = entries.map(|field| (*field, self.field_meaning(*field))).collect();
        let entries: Vec<_> = entries.into_iter().filter(|(_, meaning)| !meaning.has(Cue::Search)).collect();
        let asks_for = |cue: Cue| entries.iter().any(|(_, meaning)| meaning.has(cue));
        let takes_input = !entries.is_empty() || self.has_keypad();
        let announces = |cue: Cue| {
            !said.can_reply
                && if said.is_brief { said.prose.has(cue) } else { said.overlaid.reaches(cue, Strength::Exact) }
        };
        let warns = |cue: Cue| announces(cue) && (said.is_terse || said.prose.reaches(cue, Strength::Sure));
        // With no field in the tree, only the prompt itself will do: code boxes are often drawn by hand.
        let prompts = |cue: Cue| announces(cue) && (takes_input || said.prose.reaches(cue, Strength::Sure));
        // "Verify your identity" also heads an ordinary request for a code or a password, which may be waived.
        let is_routine = asks_for(Cue::Code) || asks_for(Cue::Password) || prompts(Cue::CodePrompt);
        let doubts_identity = said.is_terse && announces(Cue::IdentityCheck) && !is_routine;

        if self.has_captcha(&said) {
            Some(Checkpoint::Captcha)
        } else if warns(Cue::Blocked) {
            Some(Checkpoint::Blocked)
        } else if warns(Cue::UnusualActivity) || doubts_identity {
            Some(Checkpoint::UnusualActivity)
        } else if asks_for(Cue::Code) || prompts(Cue::CodePrompt) {
            Some(Checkpoint::Otp)
        } else {
            let offers_sign_in = said.prose.has(Cue::SignIn) || said.controls.has(Cue::SignIn);
            let asks_for_password = entries.iter().any(|(field, meaning)| {
                // A card's security code and an API key are masked too.
                meaning.has(Cue::Password)
                    || (self.node(*field).is(Flags::PASSWORD) && (offers_sign_in || !meaning.has(Cue::Secret)))
            });
            let asks_who = said.is_brief && offers_sign_in && asks_for(Cue::Identity);
            // A form with other fields only wants a way to reach someone.
            let asks_number = said.is_brief
                && entries.len() <= 2
                && asks_for(Cue::Identity)
                && (said.prose.has(Cue::PhoneSignIn) || said.controls.has(Cue::PhoneSignIn));
            let is_login = asks_for_password
                || asks_who
                || asks_number
                || self.sets_password()
                || prompts(Cue::CredentialPrompt)
                || self.is_opaque_sign_in();
            is_login.then_some(Checkpoint::Login)
        }
    }

    fn statements(&self) -> Statements<'a> {
        let cues = Cue::Captcha
            | Cue::Blocked
            | Cue::UnusualActivity
            | Cue::IdentityCheck
            | Cue::CodePrompt
            | Cue::CredentialPrompt
            | Cue::SignIn
            | Cue::PhoneSignIn;
        let worded = self.texts.iter().filter(|id| says(self.node(**id)).chars().nth(MIN_TEXT_CHARS - 1).is_some());
        let count = worded.clone().count();
        let mut said = Statements {
            is_brief: count <= MAX_NOTICE_TEXTS,
            is_terse: count <= MAX_TERSE_TEXTS,
            ..Statements::default()
        };
        for id in worded.copied() {
            let text = says(self.node(id));
            // On a full page only a heading or a widget counts, and those have few words.
            if !said.is_brief && text.len() > 120 {
                continue;
            }
            let (line, text) = (clean(text), Folded::new(text));
            let mut meaning = self.words().label(&text, cues | Cue::Reply);
            if said.is_brief {
                let parts = sentences(&line).filter(|part| part.len() < line.len());
                meaning = parts.fold(meaning, |all, part| {
                    all.and(
                        self.meaning(part, Cue::Blocked | Cue::UnusualActivity | Cue::IdentityCheck | Cue::CodePrompt),
                    )
                });
            }
            said.can_reply |=
                meaning.has(Cue::Reply) && !self.is_prose(id) && (said.is_brief || self.list_around(id).is_none());
            if !meaning.has(cues) || self.is_message(id) {
                continue;
            }
            // A paragraph with a link in it is clickable.
            let is_paragraph = self.handler(id) == Some(id) && self.list_around(id).is_none() && text.words() > 7;
            if self.is_prose(id) || is_paragraph {
                if self.list_around(id).is_none() {
                    said.overlaid = said.overlaid.and(meaning.clone());
                }
                said.prose = said.prose.and(meaning);
            } else if !self.is_feed_item(id) {
                said.controls = said.controls.and(meaning);
            }
        }
        said
    }

    fn is_feed_item(&self, id: NodeId) -> bool {
        self.list_around(id).is_some() && self.handler(id).is_some_and(|row| self.texts_in(row).len() > 1)
    }

    fn has_captcha(&self, said: &Statements) -> bool {
        let least = if said.is_brief && !said.can_reply { Strength::Loose } else { Strength::Exact };
        let names_it =
            |field: &NodeId| self.given_names(*field).any(|name| self.meaning(name, Cue::Captcha).has(Cue::Captcha));
        // Pages keep an empty or tiny holder for a challenge that they have not shown.
        let is_widget = |id: NodeId| {
            let node = self.node(id);
            let shows = node.bounds.height() > 16
                && (node.is(Flags::CHECKABLE | Flags::EDITABLE) || node.class.contains("Image"));
            shows && self.id_meaning(id, Cue::Captcha).has(Cue::Captcha)
        };
        said.prose.reaches(Cue::Captcha, least)
            || said.controls.reaches(Cue::Captcha, least.max(Strength::Sure))
            || self.fields.iter().any(names_it)
            || self.nodes().any(is_widget)
    }

    /// Google's sign-in is a web page in Play services' setup frame, and may show nothing of itself.
    fn is_opaque_sign_in(&self) -> bool {
        if self.window().package != "com.google.android.gms" {
            return false;
        }
        let has_id = |start: &str| self.nodes().any(|id| self.node(id).id_name().starts_with(start));
        has_id("minute_maid")
            || (has_id("suc_layout") && self.nodes().any(|id| self.node(id).class_name() == "WebView"))
    }
}
