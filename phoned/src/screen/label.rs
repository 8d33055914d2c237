//! Builds a label from a control's many texts. Every separate text stays, though it equals another.

use phoned_policy::{NodeId, Outline};
use phoned_proto::text::{is_run_of, words};
use phoned_wire::{Flags, Rect};

use super::text::{has_words, is_made_of, tidy};

pub const SEPARATOR: &str = " | ";
/// A view with more below it than this is a page, and its description is no copy of all that.
const MAX_REPEATED_NODES: usize = 100;
/// Looking for texts within a description takes time by the square of its length.
const MAX_COMPARED_BYTES: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Drawn,
    /// It is there for screen readers alone.
    Described,
}

struct Part {
    text: String,
    node: NodeId,
    source: Source,
    /// The control's line has it already, or another line will.
    is_said_elsewhere: bool,
}

#[derive(Default)]
pub struct Label {
    parts: Vec<Part>,
}

impl Label {
    /// A view's text and its description are two wordings of one thing, so one that has the other in it stands for both.
    pub fn add(&mut self, node: NodeId, text: &str, source: Source) {
        let text = tidy(text);
        if text.is_empty() {
            return;
        }
        if let Some(own) = self.parts.last_mut().filter(|last| last.node == node) {
            let (old, new) = (own.text.to_lowercase(), text.to_lowercase());
            if has_words(&old, &new) {
                return;
            }
            if has_words(&new, &old) {
                own.text = text;
                return;
            }
        }
        self.parts.push(Part { text, node, source, is_said_elsewhere: false });
    }

    pub fn first(&self) -> Option<&str> {
        self.parts.first().map(|part| part.text.as_str())
    }

    /// Takes out the parts that are no separate text.
    pub fn settle(&mut self, outline: &Outline) {
        if self.parts.len() < 2 {
            return;
        }
        let mut place = 0;
        while place < self.parts.len() {
            if self.is_copy(outline, place) {
                self.parts.remove(place);
            } else {
                place += 1;
            }
        }
        for place in 0..self.parts.len() {
            self.mark_what_is_said_by(outline, place);
        }
    }

    /// Leaves out of the line what the control says only of the elements inside it, which have lines of their own.
    pub fn yield_to_inner_elements(&mut self, outline: &Outline, control: NodeId, display: Rect) {
        if !(2..=MAX_REPEATED_NODES).contains(&outline.subtree(control).len()) {
            return;
        }
        let shows = |id: NodeId| outline.node(id).bounds.overlaps(display);
        let inside = outline.subtree(control).skip(1).filter(|id| shows(*id) == shows(control));
        let inside = inside.map(|id| outline.node(id)).filter(|node| !node.is(Flags::PASSWORD));
        let texts: Vec<_> = inside.flat_map(|node| [node.text.as_str(), &node.description]).collect();
        let repeats = |part: &Part| part.node == control && is_made_of(&part.text, texts.iter().copied());
        if self.parts.iter().any(repeats) {
            self.parts.iter_mut().for_each(|part| part.is_said_elsewhere = repeats(part));
        }
    }

    /// In the app's own order, which no layout changes.
    pub fn text(&self) -> String {
        join(self.parts.iter())
    }

    /// What the control's line has of it, in reading order.
    pub fn shown(&self, ranks: &[usize]) -> String {
        let mut parts: Vec<_> = self.parts.iter().filter(|part| !part.is_said_elsewhere).collect();
        parts.sort_by_key(|part| ranks[part.node.index]);
        join(parts.into_iter())
    }

    /// Whether it only repeats the texts below it, names the picture beside an equal text, or is drawn twice over.
    fn is_copy(&self, outline: &Outline, place: usize) -> bool {
        let part = &self.parts[place];
        let others = || self.parts.iter().filter(|other| other.node != part.node);
        let below: Vec<_> =
            others().filter(|other| outline.is_within(other.node, part.node)).map(|other| &*other.text).collect();
        let is_same = |other: &Part| {
            let names_picture = (part.source, other.source) == (Source::Described, Source::Drawn)
                && part.text.contains(char::is_alphabetic);
            let (here, there) = (outline.node(part.node).bounds, outline.node(other.node).bounds);
            other.text == part.text && (names_picture || !here.is_empty() && there.contains(here.center()))
        };
        others().any(is_same) || !below.is_empty() && is_run_of(&part.text, &below)
    }

    /// A description that says more than the texts below it stands for them, each of its words for one only. If it
    /// says no more, they stand for it.
    fn mark_what_is_said_by(&mut self, outline: &Outline, place: usize) {
        let (upto, later) = self.parts.split_at_mut(place + 1);
        let outer = &upto[place];
        let is_below = |part: &&mut Part| part.node != outer.node && outline.is_within(part.node, outer.node);
        let mut below: Vec<_> = later.iter_mut().filter(is_below).collect();
        if below.is_empty() || outer.text.len() > MAX_COMPARED_BYTES {
            return;
        }
        if is_made_of(&outer.text, below.iter().map(|part| &*part.text)) {
            upto[place].is_said_elsewhere = true;
            return;
        }
        below.sort_by_key(|part| std::cmp::Reverse(part.text.len()));
        let mut unused = words(&outer.text);
        for part in below {
            let wanted = words(&part.text);
            let found = unused.windows(wanted.len().max(1)).position(|run| run == wanted);
            if let Some(start) = found {
                unused[start..start + wanted.len()].fill("");
                part.is_said_elsewhere = true;
            }
        }
    }
}

fn join<'a>(parts: impl Iterator<Item = &'a Part>) -> String {
    parts.map(|part| part.text.as_str()).collect::<Vec<_>>().join(SEPARATOR)
}
