//! What an approval is for. Facts are compared again before the touch, so they hold what matters and nothing that
//! changes by itself.

use phoned_wire::Flags;

use super::control::Control;
use super::page::{Page, same_row, says};
use crate::text::{Folded, amounts, clean, has_clock};
use crate::words::{Cue, Strength, Topics};
use crate::{Fact, FactKind, FieldKind, NodeId};

/// How many of the nearest sums stand in for the price, when nothing is marked as the total.
const NEAREST_SUMS: usize = 4;
/// Most texts that name the recipients or the totals.
const MAX_PARTS: usize = 24;

fn facts(kind: FactKind, texts: impl IntoIterator<Item = String>) -> Vec<Fact> {
    let mut facts: Vec<Fact> = Vec::new();
    for text in texts.into_iter().filter(|text| !text.is_empty()).take(MAX_PARTS) {
        if facts.iter().all(|fact| fact.text != text) {
            facts.push(Fact { kind, text });
        }
    }
    facts
}

fn sums_in(text: &str) -> Vec<String> {
    let text = clean(text);
    amounts(&text).map(|range| text[range].to_owned()).collect()
}

fn is_number(text: &str) -> bool {
    text.contains(char::is_numeric) && !has_clock(text) && Folded::new(text).words() == 0
}

impl Page<'_> {
    /// The same for typing into a composer as for then tapping its Send, since it depends only on the window.
    pub fn message_facts(&self) -> Vec<Fact> {
        let mut recipient = self.addressees();
        if recipient.is_empty() {
            recipient.extend(self.title());
        }
        // In full, so that a change at the very end of a long draft still shows.
        let drafts = self.composers().iter().map(|field| self.field_value(*field).to_owned());
        [facts(FactKind::Recipient, [recipient.join(", ")]), facts(FactKind::Draft, drafts)].concat()
    }

    /// A Send or Call button with no composer reaches the person in its row, or the number that was dialled.
    pub fn send_facts(&self, control: &Control) -> Vec<Fact> {
        if !self.composers().is_empty() {
            return self.message_facts();
        }
        let dialled = self.fields.iter().map(|field| self.field_value(*field)).find(|value| is_number(value));
        match self.row_name(control.id).or(dialled.map(clean)) {
            Some(name) => facts(FactKind::Recipient, [name]),
            None => self.message_facts(),
        }
    }

    pub fn payment_facts(&self, control: &Control) -> Vec<Fact> {
        let mut sums: Vec<_> = control.lines.iter().flat_map(|line| sums_in(&line.text)).collect();
        let is_entered = |field: &&NodeId| {
            let meaning = self.field_meaning(**field);
            is_number(self.field_value(**field))
                && !meaning.has(Cue::Recipient | Cue::Identity)
                && self.field_kind(**field) != FieldKind::Secret
        };
        sums.extend(self.totals());
        if sums.is_empty() {
            sums = self.nearest_sums(control.id);
        }
        sums.extend(self.fields.iter().filter(is_entered).map(|field| clean(self.field_value(*field))));
        let mut payee = self.addressees();
        if payee.is_empty() {
            payee.extend(self.row_name(control.id).or_else(|| self.title()));
        }
        [facts(FactKind::Amount, sums), facts(FactKind::Recipient, [payee.join(", ")])].concat()
    }

    /// The sums in or just after the texts that say "Total".
    fn totals(&self) -> Vec<String> {
        let is_total = |id: NodeId| self.meaning(says(self.node(id)), Cue::Total).has(Cue::Total);
        let captions = self.texts.iter().enumerate().filter(|(_, id)| is_total(**id)).take(MAX_PARTS);
        let sums_at = |(at, caption): (usize, &NodeId)| {
            let own = sums_in(says(self.node(*caption)));
            if !own.is_empty() {
                return own;
            }
            let after = self.texts[at + 1..].iter().take(3).enumerate();
            let values = after.filter(|(step, id)| *step == 0 || same_row(self.bounds(*caption), self.bounds(**id)));
            let values = values.map(|(_, id)| says(self.node(*id)));
            values.flat_map(|text| if is_number(text) { vec![clean(text)] } else { sums_in(text) }).collect()
        };
        captions.flat_map(sums_at).collect()
    }

    fn nearest_sums(&self, control: NodeId) -> Vec<String> {
        let level = self.bounds(control).center().y;
        // Of several fares, the chosen one comes first, so that choosing another changes the facts.
        let is_chosen =
            |id: NodeId| self.handler(id).is_some_and(|row| self.node(row).is(Flags::SELECTED | Flags::CHECKED));
        let distance = |id: NodeId| if is_chosen(id) { 0 } else { self.bounds(id).center().y.abs_diff(level) };
        let priced = self.texts.iter().map(|id| (distance(*id), sums_in(says(self.node(*id)))));
        let mut nearest: Vec<(u32, Vec<String>)> = Vec::new();
        for (distance, sums) in priced.filter(|(_, sums)| !sums.is_empty()) {
            nearest.insert(nearest.partition_point(|(other, _)| *other <= distance), (distance, sums));
            nearest.truncate(NEAREST_SUMS);
        }
        nearest.into_iter().flat_map(|(_, sums)| sums).collect()
    }

    /// Whoever is named after "To", "Cc" or "Payee", in a field or in plain text.
    fn addressees(&self) -> Vec<String> {
        let is_address = |field: &&NodeId| {
            self.field_kind(**field) == FieldKind::Plain && self.field_meaning(**field).has(Cue::Recipient)
        };
        let boxes: Vec<_> = self.fields.iter().filter(is_address).copied().collect();
        let mut names: Vec<_> = boxes.iter().map(|field| clean(self.field_value(*field))).collect();
        for (at, id) in self.texts.iter().enumerate() {
            let text = says(self.node(*id));
            let meaning = self.meaning(text, Cue::Recipient);
            let is_caption = meaning.reaches(Cue::Recipient, Strength::Exact) && !text.contains(char::is_numeric);
            if boxes.iter().any(|field| same_row(self.bounds(*field), self.bounds(*id))) {
                // An address that has been accepted becomes a chip beside its field.
                names.extend((!is_caption && !self.node(*id).text.is_empty()).then(|| clean(text)));
            } else if meaning.has(Cue::Recipient) && boxes.is_empty() && !self.is_message(*id) {
                let value = if is_caption { self.texts.get(at + 1) } else { Some(id) };
                names.extend(value.map(|id| clean(says(self.node(*id)))));
            }
            if names.len() >= MAX_PARTS {
                break;
            }
        }
        names.retain(|name| !name.is_empty());
        names
    }

    /// The heading of the window, which in a chat is the other person. "Online" and "typing…" come after it.
    fn title(&self) -> Option<String> {
        let window = self.window().bounds;
        let bar_bottom = window.top.saturating_add(self.display.height() / 7);
        let heads = |id: &NodeId| {
            let node = self.node(*id);
            let is_control = || {
                let cues = Topics::RULES | Cue::Decline | Cue::Harmless | Cue::Proceed;
                !self.is_prose(*id) && self.meaning(says(node), cues).reaches(cues, Strength::Exact)
            };
            let is_icon = node.text.is_empty() && (node.class.contains("Image") || node.is(Flags::CLICKABLE));
            // An avatar's initial, or a count of unread chats.
            let is_badge = says(node).len() <= 2 && node.bounds.width() < node.bounds.height().saturating_mul(2);
            node.bounds.top < bar_bottom && !is_icon && !is_badge && !has_clock(says(node)) && !is_control()
        };
        let candidates: Vec<_> = self.texts.iter().copied().filter(heads).collect();
        let in_bar = || candidates.iter().filter(|id| self.list_around(**id).is_none());
        let named = in_bar().find(|id| self.id_has(**id, &["title", "name"]));
        let top = |id: &&NodeId| self.bounds(**id).top;
        let found = named.or_else(|| in_bar().min_by_key(top)).or_else(|| candidates.iter().min_by_key(top));
        let title = found.map_or(self.window().title.as_str(), |id| says(self.node(*id)));
        title.lines().next().map(clean)
    }

    /// What the row of a list is about, for a button inside it.
    fn row_name(&self, button: NodeId) -> Option<String> {
        let list = self.list_around(button)?;
        let row = self.outline.ancestors(button).take_while(|id| *id != list).last()?;
        let others = self.texts_in(row).iter().filter(|id| !self.outline.is_within(**id, button));
        let name = others.map(|id| self.node(*id).text.as_str()).find(|text| !text.is_empty() && !has_clock(text));
        name.filter(|_| !self.is_container(row)).map(clean)
    }

    /// Whom a Block or Unfollow button in a list is for.
    pub fn row_facts(&self, control: &Control) -> Vec<Fact> {
        facts(FactKind::Recipient, self.row_name(control.id))
    }
}
