//! One window, with what every judgement asks of it worked out in a single pass.

use std::cell::OnceCell;

use phoned_wire::{Flags, Node, Rect, Window};

use super::money::Till;
use crate::classifier::{self, Class};
use crate::text::{Folded, id_words};
use crate::words::{Cue, Finding, Lexicon, Meaning, Strength, Topics};
use crate::{NodeId, Outline, Rule, Rules, takes_touches};

/// Each field is compared with the rest of its window, so only this many are, to keep the time linear.
const MAX_FIELDS: usize = 24;
/// A view with more texts than this is a panel, not a control.
const MAX_CONTROL_TEXTS: usize = 10;
/// Longer texts are not looked at in a search for the buttons of a window.
const MAX_COMMAND_BYTES: usize = 80;

#[derive(Clone, Copy, Default)]
struct Place {
    /// The nearest view, this one included, that takes touches.
    handler: Option<NodeId>,
    /// The nearest list around this view.
    list: Option<NodeId>,
    texts_before: usize,
}

pub struct Page<'a> {
    pub rules: &'a Rules,
    pub outline: &'a Outline,
    index: usize,
    /// The display. A dump of a dialog shows only how far it reaches at least.
    pub display: Rect,
    places: Vec<Place>,
    /// Visible nodes with a text or a description, fields aside.
    pub texts: Vec<NodeId>,
    pub fields: Vec<NodeId>,
    commands: OnceCell<Vec<(NodeId, Finding<'a>)>>,
    pub(super) composers: OnceCell<Vec<NodeId>>,
    pub(super) chat_box: OnceCell<Option<NodeId>>,
    pub(super) priced: OnceCell<Vec<(NodeId, Vec<String>)>>,
    pub(super) money_cues: OnceCell<Vec<(NodeId, Meaning<'a>)>>,
    pub(super) pay_button: OnceCell<Option<NodeId>>,
    pub(super) till: OnceCell<Till>,
}

pub fn is_field(node: &Node) -> bool {
    node.is(Flags::EDITABLE) || (node.is(Flags::PASSWORD) && takes_touches(node))
}

/// What a node shows or, failing that, what a screen reader says for it.
pub fn says(node: &Node) -> &str {
    if node.text.trim().is_empty() { node.description.trim() } else { node.text.trim() }
}

pub fn same_row(a: Rect, b: Rect) -> bool {
    (a.top..a.bottom).contains(&b.center().y) || (b.top..b.bottom).contains(&a.center().y)
}

fn is_list(node: &Node) -> bool {
    let class = node.class_name();
    !is_field(node)
        && (node.is(Flags::SCROLLABLE)
            || ["RecyclerView", "ListView", "GridView"].iter().any(|end| class.ends_with(end)))
}

impl<'a> Page<'a> {
    pub fn new(rules: &'a Rules, outline: &'a Outline, index: usize) -> Self {
        let (mut places, mut texts, mut fields) = (Vec::<Place>::new(), Vec::new(), Vec::new());
        for id in outline.nodes(index) {
            let node = outline.node(id);
            let parent = outline.parent(id);
            let above = parent.map(|parent| places[parent.index]).unwrap_or_default();
            places.push(Place {
                handler: if takes_touches(node) { Some(id) } else { above.handler },
                list: parent.filter(|parent| is_list(outline.node(*parent))).or(above.list),
                texts_before: texts.len(),
            });
            match node {
                _ if node.bounds.is_empty() => {}
                _ if is_field(node) => fields.push(id),
                _ if !says(node).is_empty() => texts.push(id),
                _ => {}
            }
        }
        // The box of a chat comes last.
        fields.drain(..fields.len().saturating_sub(MAX_FIELDS));
        let (commands, composers, chat_box, priced, money_cues, pay_button, till) = Default::default();
        Self {
            rules,
            outline,
            index,
            display: outline.tree().display(),
            places,
            texts,
            fields,
            commands,
            composers,
            chat_box,
            priced,
            money_cues,
            pay_button,
            till,
        }
    }

    pub fn window(&self) -> &'a Window {
        &self.outline.tree().windows[self.index]
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        self.outline.nodes(self.index)
    }

    pub fn node(&self, id: NodeId) -> &'a Node {
        self.outline.node(id)
    }

    pub fn says(&self, id: NodeId) -> &'a str {
        says(self.node(id))
    }

    /// Whether the window is a dialog or a sheet, which leaves part of the display to what is behind it.
    pub fn floats(&self) -> bool {
        let (bounds, height) = (self.window().bounds, self.display.height());
        bounds.top > height / 8 || bounds.bottom < height / 4 * 3
    }

    pub fn bounds(&self, id: NodeId) -> Rect {
        self.node(id).bounds
    }

    pub fn words(&self) -> &'a Lexicon {
        &self.rules.built_in
    }

    pub fn owner_words(&self) -> impl Iterator<Item = &'a Lexicon> {
        let package = &self.window().package;
        self.rules.owner.iter().filter(|rule| rule.applies_to(package)).map(|rule| &rule.lexicon)
    }

    pub fn meaning(&self, text: &str, topics: impl Into<Topics>) -> Meaning<'a> {
        if text.is_empty() { Meaning::default() } else { self.words().label(&Folded::new(text), topics) }
    }

    pub fn id_meaning(&self, id: NodeId, topics: impl Into<Topics>) -> Meaning<'a> {
        self.words().id(self.node(id).id_name(), topics)
    }

    pub fn id_has(&self, id: NodeId, wanted: &[&str]) -> bool {
        id_words(self.node(id).id_name()).iter().any(|word| wanted.contains(&word.as_str()))
    }

    pub fn package_has(&self, parts: &[&str]) -> bool {
        parts.iter().any(|part| self.window().package.contains(part))
    }

    pub fn handler(&self, id: NodeId) -> Option<NodeId> {
        self.places[id.index].handler
    }

    pub fn list_around(&self, id: NodeId) -> Option<NodeId> {
        self.places[id.index].list
    }

    /// The texts that come before `id` in the document.
    pub fn texts_before(&self, id: NodeId) -> &[NodeId] {
        &self.texts[..self.places[id.index].texts_before]
    }

    /// The texts of `id` and of all below it.
    pub fn texts_in(&self, id: NodeId) -> &[NodeId] {
        let after = self.places.get(id.index + self.outline.subtree(id).len());
        &self.texts[self.places[id.index].texts_before..after.map_or(self.texts.len(), |place| place.texts_before)]
    }

    /// Whether a view that takes touches is only the backdrop of other things: a list, a page, a dialog's panel.
    pub fn is_container(&self, id: NodeId) -> bool {
        let node = self.node(id);
        if is_field(node) || node.class_name().ends_with("Button") {
            return false;
        }
        let is_vast = node.bounds.area() > self.display.area() / 3 && node.bounds.height() > node.bounds.width() / 2;
        is_list(node) || is_vast || self.texts_in(id).len() > MAX_CONTROL_TEXTS
    }

    /// Whether a text is there to be read, as opposed to naming a control.
    pub fn is_prose(&self, id: NodeId) -> bool {
        let names_a_control = self.handler(id).is_some_and(|handler| {
            // Long-clickable text is only selectable.
            self.node(handler).is(Flags::CLICKABLE | Flags::EDITABLE) && !self.is_container(handler)
        });
        let node = self.node(id);
        matches!(node.id.as_str(), "android:id/message")
            || node.id_name() == "alertTitle"
            || !(names_a_control || node.class_name().ends_with("Button"))
    }

    pub fn prose(&self) -> impl Iterator<Item = NodeId> {
        self.texts.iter().copied().filter(|id| self.is_prose(*id))
    }

    /// The controls whose whole label, or whose id if they have no label, falls under a rule.
    pub fn commands(&self) -> &[(NodeId, Finding<'a>)] {
        self.commands.get_or_init(|| {
            let command = |id: NodeId| {
                let label = says(self.node(id));
                let meaning = match label.len() {
                    0 if self.node(id).is(Flags::CLICKABLE) => self.id_meaning(id, Topics::RULES),
                    1..=MAX_COMMAND_BYTES if !self.is_prose(id) => self.meaning(label, Topics::RULES),
                    _ => return None,
                };
                let example = || match classifier::known(label)? {
                    Class::Risky(rule) => Some(Finding::guessed(rule)),
                    _ => None,
                };
                Some((
                    id,
                    meaning.rule(if label.is_empty() { Strength::Sure } else { Strength::Exact }).or_else(example)?,
                ))
            };
            self.nodes()
                .filter(|id| !is_field(self.node(*id)) && !self.bounds(*id).is_empty())
                .filter_map(command)
                .collect()
        })
    }

    pub fn commands_of(&self, rule: Rule) -> impl Iterator<Item = NodeId> {
        self.commands().iter().filter(move |(_, finding)| finding.rule == rule).map(|(id, _)| *id)
    }

    /// Whether the window draws its own digit keys.
    pub fn has_keypad(&self) -> bool {
        let key = |id: &NodeId| says(self.node(*id)).split([' ', ',', '\n']).next().filter(|key| key.len() == 1);
        let digits = self.texts.iter().filter_map(key).filter_map(|key| key.parse::<u8>().ok());
        digits.fold(0_u16, |seen, digit| seen | 1 << digit).count_ones() == 10
    }

    /// The field that has the focus, or else the innermost other view that has.
    pub fn focus(&self) -> Option<NodeId> {
        let focused = || self.nodes().rev().filter(|id| self.node(*id).is(Flags::FOCUSED));
        focused().find(|id| is_field(self.node(*id))).or_else(|| focused().next())
    }

    /// Whether `id` is something that a person wrote in a conversation, as opposed to something the app says.
    pub fn is_message(&self, id: NodeId) -> bool {
        let mut family = std::iter::once(id).chain(self.outline.ancestors(id).take(2));
        // A dialog's long message scrolls too, in a ScrollView.
        let is_listed = self.list_around(id).is_some_and(|list| !self.node(list).class_name().ends_with("ScrollView"));
        if is_listed && family.any(|id| self.id_meaning(id, Cue::Bubble).has(Cue::Bubble)) {
            return true;
        }
        let Some(composer) = self.chat_box() else { return false };
        let bounds = self.bounds(id);
        if bounds.center().y >= self.bounds(composer).top {
            return false;
        }
        match self.list_around(id) {
            // A menu that opens over the conversation comes after the box; the transcript comes before it.
            Some(list) => list < composer && !self.outline.is_within(composer, list),
            None => id < composer && bounds.top > self.window().bounds.top + self.window().bounds.height() / 12,
        }
    }
}
