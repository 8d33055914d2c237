//! Where a control stands, which says what it may do in any language.

use phoned_wire::{Flags, Rect};

use super::control::Control;
use super::page::{Page, is_field, same_row, says};
use crate::NodeId;
use crate::words::Cue;

/// This many like controls side by side are tabs, chips or keys.
const MIN_BAR: usize = 3;
const MAX_SIBLINGS_READ: usize = 64;

pub fn is_right_to_left(text: &str) -> bool {
    text.contains(|c| matches!(c, '\u{590}'..='\u{6ff}'))
}

impl Page<'_> {
    /// The lowest point of the window that the keyboard leaves free.
    pub fn floor(&self) -> i32 {
        let bottom = self.window().bounds.bottom;
        self.outline.tree().keyboard().map_or(bottom, |keyboard| keyboard.bounds.top.min(bottom))
    }

    pub fn is_in_top_bar(&self, id: NodeId) -> bool {
        self.bounds(id).center().y < self.window().bounds.top.saturating_add(self.display.height() / 8)
    }

    pub fn is_in_footer(&self, id: NodeId) -> bool {
        self.bounds(id).center().y > self.floor().saturating_sub(self.display.height() / 5)
    }

    /// Whether it is in the far half of the top bar, where a page puts its action. Back is in the near half.
    pub fn is_top_action(&self, id: NodeId) -> bool {
        let words = self.texts.iter().take(8).map(|id| says(self.node(*id)));
        let is_mirrored = words.filter(|text| is_right_to_left(text)).count() * 2 >= self.texts.len().clamp(1, 8);
        let (bounds, middle) = (self.bounds(id), self.window().bounds.center().x);
        self.is_in_top_bar(id) && if is_mirrored { bounds.right < middle } else { bounds.left > middle }
    }

    /// Whether it takes at least one `share`th of the window's width.
    pub fn spans(&self, id: NodeId, share: i32) -> bool {
        self.bounds(id).width() >= self.window().bounds.width() / share
    }

    /// Whether a control has the size and the place of the button that a screen is there for.
    pub fn is_main_button(&self, control: &Control) -> bool {
        let id = control.id;
        // A tall thing is a card or a picture, unless it says that it is a button.
        let share = if control.is_button && control.text_count <= 1 { 3 } else { 6 };
        let is_low = self.bounds(id).height() < self.display.height().max(self.display.width()) / share;
        let is_terse = control.text_count <= 2 + usize::from(control.has_amount());
        if control.is_toggle || !is_low || !is_terse || self.is_in_bar(control) {
            return false;
        }
        if control.is_passive {
            // An app may take a touch that it does not declare, but then it has no other button there.
            let is_short = control.names().all(|line| line.folded.words() <= 3);
            return self.texts.last() == Some(&id) && self.is_in_footer(id) && is_short && !control.is_nameless();
        }
        // The button in a row of a list is one of many, unless it fills that row.
        let is_row = self.is_row(id) && !(control.is_button && self.spans(id, 2));
        let stands_last =
            self.is_last_control(id) || (self.is_in_footer(id) && (control.is_button || self.spans(id, 2)));
        !is_row && ((control.is_button && self.spans(id, 3)) || (stands_last && self.spans(id, 5)))
    }

    /// The row that `id` is or lies in, if that is one of several alike in a list.
    pub fn repeated_row(&self, id: NodeId) -> Option<NodeId> {
        let list = self.list_around(id)?;
        let family = std::iter::once(id).chain(self.outline.ancestors(id)).take_while(|id| *id != list);
        let is_repeated = |row: &NodeId| {
            let a = self.node(*row);
            let is_like = |other: &NodeId| {
                let b = self.node(*other);
                (&a.class, &a.id, a.flags & Flags::CLICKABLE) == (&b.class, &b.id, b.flags & Flags::CLICKABLE)
                    && (a.bounds.left == b.bounds.left || a.bounds.top == b.bounds.top)
                    && self.texts_in(*other).len() > 1
            };
            // A row that the list's edge cuts off has lost texts, but not its id.
            (self.texts_in(*row).len() > 1 || !a.id.is_empty()) && self.siblings(*row).filter(is_like).count() > 1
        };
        family.take(6).find(is_repeated)
    }

    pub fn is_row(&self, id: NodeId) -> bool {
        self.repeated_row(id).is_some()
    }

    /// Whether no control but those that back out comes below it.
    pub fn is_last_control(&self, id: NodeId) -> bool {
        let is_below = |other: &NodeId| self.bounds(*other).top >= self.bounds(id).bottom;
        self.buttons().filter(is_below).take(4).all(|other| self.backs_out(other))
    }

    pub fn is_tab(&self, control: &Control) -> bool {
        self.node(control.id).class_name().ends_with("Tab")
            || self.id_has(control.id, &["tab"])
            || control.lines.iter().any(|line| self.words().label(&line.folded, Cue::Tab).has(Cue::Tab))
    }

    /// Whether it is a tab, a chip or a key. Real buttons with words stand in rows too, and stay buttons.
    pub fn is_in_bar(&self, control: &Control) -> bool {
        let peers = self.peers(control.id);
        let is_plain = !control.is_button || control.is_nameless() || peers.len() > MIN_BAR;
        self.is_tab(control) || (peers.len() >= MIN_BAR && is_plain) || self.has_chosen(&peers)
    }

    /// Whether it is one of a row in which one is selected, as tabs are.
    pub fn is_among_chosen(&self, id: NodeId) -> bool {
        self.has_chosen(&self.peers(id))
    }

    fn has_chosen(&self, peers: &[NodeId]) -> bool {
        let is_worded = |id: &NodeId| self.texts_in(*id).iter().take(2).any(|text| !self.node(*text).text.is_empty());
        let is_chosen = |id: &NodeId| self.node(*id).is(Flags::SELECTED);
        peers.len() > 1 && peers.iter().all(is_worded) && peers.iter().any(is_chosen)
    }

    /// The views of its size and kind that stand beside it, itself included.
    pub fn peers(&self, id: NodeId) -> Vec<NodeId> {
        let fills = |outer: &NodeId| self.bounds(*outer).width() <= (self.bounds(id).width() / 4).saturating_mul(5);
        let cell = self.outline.ancestors(id).take(2).take_while(fills).last().unwrap_or(id);
        let (node, is_near) = (self.node(cell), |a: i32, b: i32| a.abs_diff(b) <= a.unsigned_abs() / 8);
        let is_like = |other: Rect| {
            same_row(node.bounds, other)
                && is_near(node.bounds.width(), other.width())
                && is_near(node.bounds.height(), other.height())
        };
        self.siblings(cell).filter(|id| self.node(*id).class == node.class && is_like(self.bounds(*id))).collect()
    }

    /// The views that can be pressed, fields and backdrops aside.
    pub fn buttons(&self) -> impl DoubleEndedIterator<Item = NodeId> {
        self.nodes().filter(|id| {
            let node = self.node(*id);
            node.is(Flags::CLICKABLE) && !is_field(node) && !node.bounds.is_empty() && !self.is_container(*id)
        })
    }

    /// Whether it is a Cancel, by its words or by the id that Android gives a dialog's.
    pub fn backs_out(&self, id: NodeId) -> bool {
        let declines = |text: &NodeId| self.meaning(says(self.node(*text)), Cue::Decline).has(Cue::Decline);
        self.node(id).id == "android:id/button2" || self.texts_in(id).iter().take(2).any(declines)
    }

    fn siblings(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.outline.parent(id).into_iter().flat_map(|parent| self.outline.children(parent)).take(MAX_SIBLINGS_READ)
    }
}
