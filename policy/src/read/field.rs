//! Tells the box of a message from a password and from any other field.

use phoned_wire::{Flags, Point, Rect};

use super::layout::is_right_to_left;
use super::page::{Page, is_field, same_row, says};
use crate::text::{Folded, clean};
use crate::words::{Cue, Meaning, Strength, Topics};
use crate::{NodeId, Rule};

/// A longer text in a field is what someone typed, and a longer text beside one is not its caption.
const MAX_NAME_WORDS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FieldKind {
    Plain,
    /// What is typed here is meant for other people: a message, a comment, a post, a mail.
    Composer,
    /// A password, PIN, one-time code, key or card number.
    Secret,
}

impl FieldKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Composer => "composer",
            Self::Secret => "secret",
        }
    }

    fn by_name(meaning: &Meaning) -> Option<Self> {
        match meaning {
            _ if meaning.has(Cue::Search) && !meaning.reaches(Cue::Composer, Strength::Sure) => Some(Self::Plain),
            _ if meaning.reaches(Cue::Composer, Strength::Sure) => Some(Self::Composer),
            _ if meaning.has(Cue::Password | Cue::Secret | Cue::Code) => Some(Self::Secret),
            _ if meaning.has(Cue::Plain | Cue::Identity | Cue::Recipient) => Some(Self::Plain),
            _ if meaning.has(Cue::Composer) => Some(Self::Composer),
            _ => None,
        }
    }
}

fn field_cues() -> Topics {
    Cue::Composer
        | Cue::Body
        | Cue::Search
        | Cue::Plain
        | Cue::Identity
        | Cue::Recipient
        | Cue::Password
        | Cue::Secret
        | Cue::Code
}

impl<'a> Page<'a> {
    /// The field under `point`, even if a view that takes touches is drawn over it.
    pub fn field_at(&self, point: Point, receiver: Option<NodeId>) -> Option<NodeId> {
        let under = || self.nodes().rev().find(|id| is_field(self.node(*id)) && self.bounds(*id).contains(point));
        receiver.filter(|id| is_field(self.node(*id))).or_else(under)
    }

    /// What the app calls a field comes first, then where it stands. What it holds comes last: older dumps put the
    /// hint there, but an agent can too, and typing "search" must not turn a message box into a search box.
    pub fn field_kind(&self, field: NodeId) -> FieldKind {
        if self.node(field).is(Flags::PASSWORD) {
            return FieldKind::Secret;
        }
        let by_id = self.id_meaning(field, field_cues());
        if let Some(kind) = FieldKind::by_name(&self.given_meaning(field)).or_else(|| FieldKind::by_name(&by_id)) {
            return kind;
        }
        if self.has_send_button(field, by_id.has(Cue::Body)) {
            return FieldKind::Composer;
        }
        let guessed =
            FieldKind::by_name(&self.held_meaning(field)).or_else(|| FieldKind::by_name(&self.caption_meaning(field)));
        guessed.unwrap_or_else(|| {
            let mut around = self.outline.ancestors(field).take(3);
            let in_composer = around.any(|id| self.id_meaning(id, Cue::Composer).has(Cue::Composer));
            match field {
                _ if in_composer || self.is_docked_with_button(field) => FieldKind::Composer,
                _ if self.follows_prompt(field) => FieldKind::Secret,
                _ => FieldKind::Plain,
            }
        })
    }

    /// The boxes of a code or a PIN have no name; the heading above them asks for it.
    fn follows_prompt(&self, field: NodeId) -> bool {
        let cues = Cue::CodePrompt | Cue::CredentialPrompt;
        let mut above = self.texts_before(field).iter().rev().take(4).filter(|id| self.is_prose(**id));
        above.any(|id| self.meaning(says(self.node(*id)), cues).has(cues))
    }

    /// Everything that hints at what a field is for.
    pub fn field_meaning(&self, field: NodeId) -> Meaning<'a> {
        let named = self.given_meaning(field).and(self.id_meaning(field, field_cues()));
        if named.has(field_cues()) { named } else { self.held_meaning(field).and(self.caption_meaning(field)) }
    }

    /// The hint, the description, and a placeholder drawn as a child.
    pub fn given_names(&self, field: NodeId) -> impl Iterator<Item = &'a str> {
        let node = self.node(field);
        let shown_hint = if node.is(Flags::SHOWING_HINT) { node.text.as_str() } else { "" };
        let children = self.texts_in(field).iter().take(4).filter(move |id| self.handler(**id) == self.handler(field));
        let names = [node.hint.as_str(), shown_hint, node.description.as_str()].into_iter();
        let names = names.chain(children.map(|id| says(self.node(*id))));
        // Some toolkits repeat the content as a description or as a child.
        names.filter(move |name| !name.is_empty() && (node.is(Flags::SHOWING_HINT) || *name != node.text))
    }

    pub fn field_name(&self, field: NodeId) -> String {
        let name = clean(self.given_names(field).next().unwrap_or(self.node(field).id_name()));
        if name.is_empty() { "a text field".to_owned() } else { name }
    }

    /// What has been typed. Never a password.
    pub fn field_value(&self, field: NodeId) -> &'a str {
        let node = self.node(field);
        if node.is(Flags::SHOWING_HINT | Flags::PASSWORD) { "" } else { &node.text }
    }

    /// As [`Self::field_value`], less the "Write a message" that an older dump gives as the text of an empty box.
    pub fn written_in(&self, field: NodeId) -> &'a str {
        let is_hint =
            !self.node(field).is(Flags::FOCUSED) && self.held_meaning(field).reaches(Cue::Composer, Strength::Sure);
        if is_hint && self.given_names(field).next().is_none() { "" } else { self.field_value(field) }
    }

    fn given_meaning(&self, field: NodeId) -> Meaning<'a> {
        self.given_names(field).fold(Meaning::default(), |all, name| all.and(self.meaning(name, field_cues())))
    }

    fn short_meaning(&self, text: &str) -> Meaning<'a> {
        let text = Folded::new(text);
        if text.words() <= MAX_NAME_WORDS { self.words().label(&text, field_cues()) } else { Meaning::default() }
    }

    fn held_meaning(&self, field: NodeId) -> Meaning<'a> {
        let node = self.node(field);
        if node.hint.is_empty() { self.short_meaning(&node.text) } else { Meaning::default() }
    }

    /// A caption comes just before its field, beside it or right above, or is drawn inside it.
    fn caption_meaning(&self, field: NodeId) -> Meaning<'a> {
        let (bounds, before) = (self.bounds(field), self.texts_before(field));
        let reach = bounds.height().min(self.display.height() / 20);
        let is_near = |id: &&NodeId| {
            let caption = self.bounds(**id);
            same_row(caption, bounds) || (-reach..reach).contains(&bounds.top.saturating_sub(caption.bottom))
        };
        let previous_field = self.fields.iter().rev().find(|other| **other < field);
        let previous = before.last().filter(is_near).filter(|id| previous_field.is_none_or(|other| other < *id));
        let inside = self.texts.get(before.len()).filter(|id| bounds.encloses(self.bounds(**id)));
        let captions = previous.into_iter().chain(inside);
        captions.fold(Meaning::default(), |all, id| all.and(self.short_meaning(says(self.node(*id)))))
    }

    /// Send stands beside a chat's box, and anywhere on the page of a mail's body.
    fn has_send_button(&self, field: NodeId, is_body: bool) -> bool {
        let bounds = self.bounds(field);
        let is_roomy = bounds.height() > self.display.height() / 8 && bounds.height() > bounds.width() / 5;
        let is_alone = self.fields.len() == 1;
        self.commands_of(Rule::Send).any(|send| {
            let button = self.bounds(send);
            let is_just_below = (0..button.height()).contains(&button.top.saturating_sub(bounds.bottom));
            let is_call = || self.meaning(says(self.node(send)), Cue::Call).has(Cue::Call);
            (is_body || is_roomy || same_row(button, bounds) || (is_alone && is_just_below)) && !is_call()
        })
    }

    /// Whether a field stands at the foot of the window, as a chat's box does.
    pub fn is_docked(&self, field: NodeId) -> bool {
        let window = self.window().bounds;
        let bounds = self.bounds(field);
        self.floor().saturating_sub(bounds.bottom) < window.height() / 8
            && bounds.height() < self.display.height() / 4
            && self.list_around(field).is_none_or(|list| self.node(list).class_name().contains("Pager"))
    }

    /// A chat's box keeps its place at the foot of the window while its Send is a microphone, or Stop.
    fn is_docked_with_button(&self, field: NodeId) -> bool {
        let (bounds, window) = (self.bounds(field), self.window().bounds);
        let is_docked = self.floor().saturating_sub(bounds.bottom) < window.height() / 12
            && bounds.width() > window.width() / 2
            && window.height() > self.display.height() / 4 * 3
            && self.list_around(field).is_none();
        is_docked && self.trailing_button(field).is_some()
    }

    /// How far `other` lies past the middle of a field, in the direction in which the field is written.
    pub fn ahead(&self, field: NodeId, other: Rect) -> i64 {
        let node = self.node(field);
        let offset = i64::from(other.center().x) - i64::from(node.bounds.center().x);
        if is_right_to_left(&node.text) || is_right_to_left(&node.hint) { -offset } else { offset }
    }

    /// The last button in a field's row.
    pub fn trailing_button(&self, field: NodeId) -> Option<NodeId> {
        let bounds = self.bounds(field);
        let ahead = |id: &NodeId| self.ahead(field, self.bounds(*id));
        let buttons = self.nodes().filter(|id| {
            let other = self.node(*id);
            other.is(Flags::CLICKABLE) && same_row(other.bounds, bounds) && other.bounds.width() < bounds.width() / 2
        });
        buttons.filter(|id| ahead(id) > 0).max_by_key(ahead)
    }

    /// By the app's name for it alone, since a note may have the word "search" in it.
    pub fn is_search_box(&self, field: NodeId) -> bool {
        self.given_meaning(field).and(self.id_meaning(field, Cue::Search)).has(Cue::Search)
    }

    /// Whether the window is a form for choosing a password.
    pub fn sets_password(&self) -> bool {
        let is_new = |text: &str| self.meaning(text, Cue::NewPassword).has(Cue::NewPassword);
        let is_for_new = |field: &NodeId| {
            let captions = self.texts_before(*field).iter().rev().take(3).filter(|id| self.is_prose(**id));
            self.given_names(*field).chain(captions.map(|id| self.says(*id))).any(is_new)
                || self.id_meaning(*field, Cue::NewPassword).has(Cue::NewPassword)
        };
        self.fields.iter().filter(|field| !self.composers().contains(field)).any(is_for_new)
    }

    pub fn composers(&self) -> &[NodeId] {
        self.composers.get_or_init(|| {
            self.fields.iter().copied().filter(|field| self.field_kind(*field) == FieldKind::Composer).collect()
        })
    }

    /// The composer of a conversation: the last field, a few lines high at most, with a button beside it. A note to
    /// the seller on a checkout page has none.
    pub fn chat_box(&self) -> Option<NodeId> {
        *self.chat_box.get_or_init(|| {
            let composer = *self.composers().last().filter(|last| self.fields.last() == Some(last))?;
            let has_button = || self.trailing_button(composer).is_some() || self.has_send_button(composer, false);
            (self.bounds(composer).height() < self.display.height() / 4 && has_button()).then_some(composer)
        })
    }
}
