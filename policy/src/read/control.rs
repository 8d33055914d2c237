//! The control under a finger, and the words that name it.

use phoned_wire::{Flags, Point};

use super::page::{Page, is_field, says};
use crate::classifier::{self, Class};
use crate::text::{Folded, clean, has_clock, without_clocks};
use crate::words::{Cue, Meaning, Strength, Topics};
use crate::{ControlIdentity, NodeId};

/// Most lines of a control that are read.
const MAX_LINES: usize = 12;
const MAX_SUBJECT_CHARS: usize = 80;

pub struct Line {
    pub text: String,
    pub folded: Folded,
    /// The line names the control; the others only add detail.
    pub leads: bool,
}

pub struct Control {
    pub id: NodeId,
    pub lines: Vec<Line>,
    /// Nothing says that it takes touches, though it may: apps handle touches that they do not declare.
    pub is_passive: bool,
    pub is_button: bool,
    /// A switch, check box or radio button, or the row of one.
    pub is_toggle: bool,
    /// It draws words, as opposed to an icon with a description.
    pub is_worded: bool,
    /// How many separate texts it shows.
    pub text_count: usize,
}

impl Control {
    pub fn names(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| line.leads)
    }

    pub fn is_nameless(&self) -> bool {
        self.names().next().is_none()
    }

    pub fn has_amount(&self) -> bool {
        self.lines.iter().any(|line| line.folded.has_amount)
    }

    pub fn has_clock(&self) -> bool {
        self.lines.iter().any(|line| has_clock(&line.text))
    }

    fn add(&mut self, text: &str, mut leads: bool) {
        for line in text.lines().filter(|line| !line.trim().is_empty()).take(MAX_LINES) {
            let folded = Folded::new(line);
            let has_words = folded.words() > 0;
            self.lines.push(Line { text: clean(line), folded, leads: leads && has_words });
            if leads && has_words {
                self.add_other_readings(line, text);
                leads = false;
            }
        }
    }

    /// "Post, button" and "Postbutton." are read as "Post", and "Place\norder" as one line too.
    fn add_other_readings(&mut self, line: &str, whole: &str) {
        let bare = line.trim_end_matches('.');
        let without_role = bare.strip_suffix("button").or_else(|| bare.strip_suffix("Button"));
        let before_comma = line.split_once(", ").filter(|(_, rest)| rest.len() < 32).map(|(first, _)| first);
        let unbroken = Some(whole).filter(|whole| whole.len() < 32 && whole.trim() != line.trim());
        for reading in [without_role, before_comma, unbroken].into_iter().flatten() {
            self.lines.push(Line { text: clean(reading), folded: Folded::new(reading), leads: true });
        }
    }
}

/// "Delete # notes?" for "Delete 12 notes?".
fn without_numbers(text: &str) -> String {
    let mut characters: Vec<_> = text.chars().map(|c| if c.is_numeric() { '#' } else { c }).collect();
    characters.dedup_by(|a, b| (*a, *b) == ('#', '#'));
    characters.into_iter().collect()
}

impl<'a> Page<'a> {
    /// What a touch at `point` operates, given the view that Android hands it to.
    pub fn control_at(&self, point: Point, receiver: Option<NodeId>) -> Option<Control> {
        let scope = |id: &NodeId| receiver.is_none_or(|receiver| self.outline.is_within(*id, receiver));
        let under = || self.nodes().rev().filter(|id| self.bounds(*id).contains(point)).filter(scope);
        let button = under().find(|id| {
            self.node(*id).class_name().ends_with("Button")
                && !self.node(*id).is(Flags::CHECKABLE)
                && self.is_named(*id)
        });
        if let Some(id) = button.or(receiver.filter(|id| !self.is_container(*id))) {
            return Some(self.control(id));
        }
        // The rows of a ListView, which include the items of a menu, do not always say that they are clickable.
        let is_row = |id: &NodeId| {
            self.outline.parent(*id).is_some_and(|list| self.node(list).class_name().ends_with("ListView"))
        };
        if let Some(row) = under().find(is_row).filter(|row| !self.is_container(*row)) {
            return Some(self.control(row));
        }
        let text = under().find(|id| !says(self.node(*id)).is_empty())?;
        Some(Control { is_passive: true, ..self.control(text) })
    }

    fn is_named(&self, id: NodeId) -> bool {
        !says(self.node(id)).is_empty()
    }

    pub fn control(&self, id: NodeId) -> Control {
        let node = self.node(id);
        let parts = || self.outline.subtree(id).take(64);
        let is_button = parts().take(4).any(|part| {
            let bounds = self.bounds(part);
            self.node(part).class_name().ends_with("Button") && bounds.area() >= node.bounds.area() / 2
        }) || self.id_has(id, &["btn", "button", "cta", "fab"]);
        let is_toggle = parts().any(|part| self.node(part).is(Flags::CHECKABLE));
        let is_worded = self.texts_in(id).iter().take(MAX_LINES).any(|text| !self.node(*text).text.is_empty());
        let mut control =
            Control { id, lines: Vec::new(), is_passive: false, is_button, is_toggle, is_worded, text_count: 0 };
        if is_field(node) {
            return control;
        }
        control.add(&node.text, true);
        control.text_count =
            control.lines.iter().filter(|line| !line.leads).count() + usize::from(!control.is_nameless());
        if node.description != node.text {
            control.add(&node.description, true);
        }
        let inner = self.inner_texts(id);
        // An icon beside a text only decorates it: the Sent folder has a paper plane called "Send".
        let shows_text =
            !node.text.is_empty() || inner.iter().any(|inner| Folded::new(&self.node(*inner).text).words() > 0);
        let mut leads = Folded::new(&node.text).words() == 0;
        for inner in inner.iter().map(|inner| self.node(*inner)).filter(|inner| !shows_text || !inner.text.is_empty()) {
            let known = control.lines.len();
            control.add(says(inner), leads);
            leads &= !control.lines[known..].iter().any(|line| line.leads);
            control.text_count += 1;
        }
        // "Buy 1, get 1 free" is no Buy button.
        let is_excepted = |line: &&Line| line.leads && self.words().excepts(&line.folded, Topics::RULES);
        let heads = control.names().filter(|line| line.text.contains(", ")).filter(is_excepted);
        let heads: Vec<_> = heads.filter_map(|line| Some(line.text.split_once(", ")?.0.to_owned())).collect();
        control.lines.retain(|line| !heads.contains(&line.text) || line.text == node.text);
        control.text_count = control.text_count.max(node.description.lines().count());
        control
    }

    /// The texts below `id` that no other control claims or, if it has none, those drawn over it.
    fn inner_texts(&self, id: NodeId) -> Vec<NodeId> {
        let below = self.texts_in(id);
        let own = below.iter().copied().filter(|text| *text != id && self.handler(*text) == self.handler(id));
        let own: Vec<_> = own.take(MAX_LINES).collect();
        if !own.is_empty() || self.is_named(id) {
            return own;
        }
        let bounds = self.bounds(id);
        match below {
            // A wrapper that only widens one button.
            [only] if self.bounds(*only).area() >= bounds.area() / 4 => vec![*only],
            [] => {
                let family = self.outline.parent(id).map_or(&[][..], |parent| self.texts_in(parent));
                let over = family.iter().copied().filter(|text| bounds.encloses(self.bounds(*text)));
                over.filter(|text| self.is_prose(*text)).take(MAX_LINES).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn name_meaning(&self, control: &Control, topics: impl Into<Topics>) -> Meaning<'a> {
        let topics = topics.into();
        control.names().fold(Meaning::default(), |all, line| all.and(self.words().label(&line.folded, topics)))
    }

    /// Whether a control says yes without saying to what.
    pub fn agrees(&self, control: &Control) -> bool {
        let named = self.name_meaning(control, Cue::Proceed | Cue::Commit | Cue::Decline | Cue::Harmless);
        let is_positive_button = self.node(control.id).id == "android:id/button1";
        let says_yes = named.has(Cue::Proceed | Cue::Commit) && !control.is_toggle;
        !named.has(Cue::Decline) && (says_yes || (is_positive_button && !named.has(Cue::Harmless)))
    }

    /// Whether its words are those of "Continue" or "Save", which do whatever the screen is for.
    pub fn says_nothing(&self, control: &Control) -> bool {
        self.agrees(control) || self.has_empty_words(control)
    }

    /// As [`Self::says_nothing`], by the classifier's examples alone.
    pub fn has_empty_words(&self, control: &Control) -> bool {
        control.names().any(|line| classifier::known(&line.text) == Some(Class::Depends))
    }

    /// Whether its words, or its id if it has none, are on a list of harmless ones. Likeness does not count.
    pub fn is_known_harmless(&self, control: &Control) -> bool {
        let (listed, yes) = (Cue::Decline | Cue::Harmless, Cue::Proceed | Cue::Commit);
        if control.is_nameless() {
            return self.id_meaning(control.id, listed | Cue::Browse).has(listed | Cue::Browse);
        }
        // A word such as "settings" anywhere in it is enough for a row, but not for a button.
        let is_command = control.is_button
            || (self.spans(control.id, 2) && self.is_in_footer(control.id) && !self.is_row(control.id));
        let least = if is_command { Strength::Exact } else { Strength::Loose };
        control.names().any(|line| {
            let meaning = self.words().label(&line.folded, listed | Cue::Browse);
            // "Order details" is something to look at, and "Confirm details" and "Delete list" are not.
            let browses = meaning.reaches(Cue::Browse, least)
                && classifier::guess(&line.text).is_none()
                && !line.text.split(' ').any(|word| self.meaning(word, yes).has(yes));
            meaning.has(listed) || browses || classifier::known(&line.text) == Some(Class::Harmless)
        })
    }

    pub fn identity(&self, control: &Control, is_answer: bool) -> ControlIdentity {
        let (node, label) = (self.node(control.id), self.subject(control));
        let view = if node.id.is_empty() && control.is_nameless() { node.bounds.to_string() } else { node.id.clone() };
        let question = if is_answer { self.dialog_around(control.id) } else { None };
        let is_vague = control.is_nameless() || self.says_nothing(control);
        let context = question.map(|dialog| dialog.text()).or_else(|| is_vague.then(|| self.heading()));
        ControlIdentity { label, view, context: without_numbers(&context.unwrap_or_default()) }
    }

    /// How a control is named to the owner.
    pub fn subject(&self, control: &Control) -> String {
        let node = self.node(control.id);
        let name = match control.names().next().or(control.lines.first()) {
            Some(line) => without_clocks(&line.text),
            None if is_field(node) => self.field_name(control.id),
            None => clean(node.id_name()),
        };
        match name.char_indices().nth(MAX_SUBJECT_CHARS) {
            Some((cut, _)) => format!("{}…", &name[..cut]),
            None if name.is_empty() => "an unlabelled control".to_owned(),
            None => name,
        }
    }
}
