//! The control under a finger, and the words that name it.

use phoned_wire::{Flags, Point};

use super::page::{Page, is_field, says};
use crate::NodeId;
use crate::text::{Folded, clean, has_clock, without_clocks};
use crate::words::{Meaning, Topics};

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

    /// "Post, button" is read as "Post", and "Place\norder" as one line too.
    fn add_other_readings(&mut self, line: &str, whole: &str) {
        let without_role = line.strip_suffix(" button").or_else(|| line.strip_suffix(" Button"));
        let before_comma = line.split_once(", ").filter(|(_, rest)| rest.len() < 32).map(|(first, _)| first);
        let unbroken = Some(whole).filter(|whole| whole.len() < 32 && whole.trim() != line.trim());
        for reading in [without_role, before_comma, unbroken].into_iter().flatten() {
            self.lines.push(Line { text: clean(reading), folded: Folded::new(reading), leads: true });
        }
    }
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
        let mut control = Control { id, lines: Vec::new(), is_passive: false, is_button, is_toggle, text_count: 0 };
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
