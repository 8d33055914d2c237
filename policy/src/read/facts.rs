//! What an approval is for. Facts are compared again before the touch, so they hold what matters and nothing that
//! changes by itself.

use phoned_wire::Flags;

use super::control::Control;
use super::money::{Till, is_multiplied, is_number, sums_in};
use super::page::{Page, same_row, says};
use crate::text::{Folded, Sum, clean, has_clock};
use crate::words::{Cue, Strength, Topics};
use crate::{Fact, FactKind, FieldKind, NodeId, Rule, classifier};

/// How many of the nearest sums are shown, when nothing is marked as the total.
const NEAREST_SUMS: usize = 4;
/// Most texts that name the recipients, the sums or the goods.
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

fn without_preposition(text: &str) -> &str {
    match text.split_once(char::is_whitespace) {
        Some((first, rest)) if ["to", "to:", "para", "para:"].contains(&first.to_lowercase().as_str()) => rest,
        _ => text,
    }
}

/// "To Ada" names someone, and "To be delivered on Monday" and "Para levar" do not.
fn names_someone(text: &str) -> bool {
    let name = without_preposition(text);
    name == text || !name.starts_with(char::is_lowercase) || name.contains('@')
}

impl Page<'_> {
    /// The same for typing into a composer as for then tapping its Send, since it depends only on the window.
    pub fn message_facts(&self) -> Vec<Fact> {
        let mut recipient = self.addressees();
        if recipient.is_empty() {
            recipient.extend(self.correspondent());
        }
        // In full, so that a change at the very end of a long draft still shows.
        let drafts = self.composers().iter().map(|field| self.written_in(*field).to_owned());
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
        let own = self.own_sums(control);
        // A button in one of many like rows buys that row's thing, whatever else is on the screen.
        let row = self.row_around(control.id).filter(|_| self.is_row(control.id) && !self.is_main_button(control));
        let mut found = self.money_facts(own, row, self.bounds(control.id).center().y);
        found.extend(facts(FactKind::Item, row.and_then(|_| self.row_name(control.id))));
        found.extend(facts(FactKind::Recipient, [self.addressees().join(", ")]));
        found
    }

    /// For an act whose effect is not known: the sum and the text that it could send.
    pub fn open_facts(&self, control: &Control) -> Vec<Fact> {
        let own = self.own_sums(control);
        let may_pay = control.has_amount() || !matches!(self.till(), Till::NoSum | Till::Listing);
        let mut found =
            if may_pay { self.money_facts(own, None, self.bounds(control.id).center().y) } else { Vec::new() };
        let written = self.fields.iter().filter(|field| self.field_kind(**field) != FieldKind::Secret);
        let written = written.filter(|field| !self.is_search_box(**field));
        found.retain(|fact| fact.kind != FactKind::Draft);
        found.extend(facts(FactKind::Draft, written.map(|field| self.written_in(*field).to_owned())));
        found
    }

    /// What the window shows of an act under `rule`, whichever control makes it.
    pub fn stakes(&self, rule: Rule) -> Vec<Fact> {
        match rule {
            Rule::Send => self.message_facts(),
            Rule::Pay => {
                let payee = facts(FactKind::Recipient, [self.addressees().join(", ")]);
                [self.money_facts(Vec::new(), None, self.floor()), payee].concat()
            }
            Rule::Blind => {
                let mut found = self.money_facts(Vec::new(), None, self.floor());
                let sums = self.priced().iter().flat_map(|(_, sums)| sums.iter().cloned());
                let others: Vec<_> = sums.filter(|sum| found.iter().all(|fact| !fact.text.contains(sum))).collect();
                found.extend(facts(FactKind::Price, others));
                found
            }
            _ => Vec::new(),
        }
    }

    /// The sums on a control, unless it is "Pay now and save $5".
    fn own_sums(&self, control: &Control) -> Vec<String> {
        let lines =
            control.lines.iter().filter(|line| !self.words().label(&line.folded, Cue::SideSum).has(Cue::SideSum));
        lines.flat_map(|line| sums_in(&line.text)).collect()
    }

    /// The amount where the screen makes it plain, and otherwise the prices nearest to the height `level`.
    fn money_facts(&self, mut sums: Vec<String>, row: Option<NodeId>, level: i32) -> Vec<Fact> {
        let totals = if row.is_some() { Vec::new() } else { self.totals() };
        // A total of nothing today is the start of a subscription.
        let is_free = |sum: &str| Sum::parse(sum).is_some_and(|sum| sum.is_zero());
        let is_instalment = |id: NodeId| {
            self.texts[self.texts_before(id).len()..]
                .iter()
                .take(2)
                .map(|id| self.says(*id))
                .find(|text| !sums_in(text).is_empty())
                .is_some_and(|text| is_multiplied(text.split('(').next().unwrap_or(text)))
        };
        let is_plain =
            totals.iter().all(|(id, sums)| matches!(&sums[..], [sum] if !is_free(sum)) && !is_instalment(*id));
        let totals: Vec<_> =
            totals.into_iter().filter(|_| is_plain).filter_map(|(id, mut sums)| Some((id, sums.pop()?))).collect();
        let items = totals.last().map(|(caption, total)| self.items_making(*caption, total)).unwrap_or_default();
        // Beside a total that cannot be read, what has been typed may be only a tip.
        let entered = self.entered_sums();
        let (entered, beside) = if is_plain { (entered, Vec::new()) } else { (Vec::new(), entered) };
        sums.extend(totals.into_iter().map(|(_, sum)| sum).chain(entered));
        let typed = facts(FactKind::Draft, self.unnamed_numbers());

        let in_scope = |id: &NodeId| row.is_none_or(|row| self.outline.is_within(*id, row));
        let mut priced: Vec<_> = self.priced().iter().filter(|(id, _)| in_scope(id)).collect();
        // Of several fares, the chosen one comes first, so that choosing another changes the facts.
        let is_chosen =
            |id: NodeId| self.handler(id).is_some_and(|row| self.node(row).is(Flags::SELECTED | Flags::CHECKED));
        priced.sort_by_key(|(id, _)| (!is_chosen(*id), self.bounds(*id).center().y.abs_diff(level)));
        let nearest = priced.iter().take(NEAREST_SUMS);
        let prices = facts(FactKind::Price, nearest.clone().flat_map(|(_, sums)| sums.iter().cloned()).chain(beside));
        let is_price = |id: NodeId| {
            let caption = self.texts_before(id).last().filter(|_| Folded::new(self.says(id)).words() == 0);
            let cues = Cue::Balance | Cue::SideSum;
            !self.meaning(self.says(*caption.unwrap_or(&id)), cues).has(cues) && !is_multiplied(self.says(id))
        };
        let is_sole = || {
            is_plain && priced.len() <= NEAREST_SUMS && typed.is_empty() && nearest.clone().all(|(id, _)| is_price(*id))
        };
        let money = match prices.as_slice() {
            _ if !sums.is_empty() => [facts(FactKind::Amount, sums), facts(FactKind::Item, items)].concat(),
            [only] if is_sole() => facts(FactKind::Amount, [only.text.clone()]),
            _ => prices,
        };
        [money, typed].concat()
    }

    /// Whoever is named after "To", "Cc" or "Payee", in a field or in plain text.
    fn addressees(&self) -> Vec<String> {
        let is_address = |field: &&NodeId| {
            self.field_kind(**field) == FieldKind::Plain
                && self.field_meaning(**field).reaches(Cue::Recipient, Strength::Sure)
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
            } else if meaning.has(Cue::Recipient) && boxes.is_empty() && !self.is_message(*id) && names_someone(text) {
                let value = if is_caption { self.texts.get(at + 1) } else { Some(id) };
                names.extend(value.map(|id| without_preposition(&clean(self.says(*id))).to_owned()));
            }
            if names.len() >= MAX_PARTS {
                break;
            }
        }
        names.retain(|name| !name.is_empty());
        names
    }

    /// The other side of a chat, which is its heading. A page of comments, or one headed "New message", has none.
    fn correspondent(&self) -> Option<String> {
        let chat_box = self.chat_box()?;
        let mut names = self.given_names(chat_box).chain([self.node(chat_box).id_name()]);
        let is_public = names.any(|name| self.meaning(name, Cue::Comment).has(Cue::Comment));
        let is_heading =
            |title: &String| classifier::known(title).is_some() || self.meaning(title, Rule::Send).has(Rule::Send);
        Some(self.heading()).filter(|title| !is_public && !is_heading(title) && self.till() != Till::Checkout)
    }

    /// The heading of the window. In a chat, "Online" and "typing…" come after it.
    pub fn heading(&self) -> String {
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
        title.lines().next().map(clean).unwrap_or_default()
    }

    /// What the row of a list is about, for a button inside it.
    fn row_name(&self, button: NodeId) -> Option<String> {
        let row = self.row_around(button)?;
        let others = self.texts_in(row).iter().filter(|id| !self.outline.is_within(**id, button));
        let name = others.map(|id| self.node(*id).text.as_str()).find(|text| !text.is_empty() && !has_clock(text));
        name.map(clean)
    }

    fn row_around(&self, button: NodeId) -> Option<NodeId> {
        let list = self.list_around(button)?;
        self.outline.ancestors(button).take_while(|id| *id != list).last().filter(|row| !self.is_container(*row))
    }

    /// Whom a Block or Unfollow button in a list is for.
    pub fn row_facts(&self, control: &Control) -> Vec<Fact> {
        facts(FactKind::Recipient, self.row_name(control.id))
    }
}
