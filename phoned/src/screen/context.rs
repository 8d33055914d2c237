//! Tells apart the controls that have no name, or a twin's: by the text drawn on or beside each, else by its place.

use std::collections::{HashMap, HashSet};

use phoned_policy::{NodeId, Outline, takes_touches};
use phoned_proto::text::{clipped, quoted};
use phoned_proto::v1::{Role, State};
use phoned_wire::Rect;

use super::Item;
use super::label::SEPARATOR;
use super::role::{has_text, is_toggle};

const MAX_NAME_CHARS: usize = 32;
/// For names that begin alike.
const MAX_LONG_NAME_CHARS: usize = 120;
/// On a web page, a text this long is a product's name and no badge.
const WEB_TITLE_CHARS: usize = 40;
/// How many elements before and after a control, in reading order, may be its neighbour.
const NEAR: usize = 12;
/// A view with more texts over it than this is a backdrop.
const MAX_TEXTS_ON: usize = 4;
/// How far from a control its card's title is looked for.
const MAX_CARD_ELEMENTS: usize = 40;
const MAX_CARD_DEPTH: usize = 12;

/// Gives a nameless control the texts that the app draws over it, which are what a person sees it as. `items` are one
/// window's, in document order.
pub fn name_by_text_on(outline: &Outline, items: &mut [Item]) {
    let display = outline.tree().display();
    let is_blank = |item: &Item| {
        (item.role() == Role::Button || is_toggle(item.role()))
            && item.element.label.is_empty()
            && !item.quiet
            && item.bounds().area() * 6 < display.area()
    };
    let mut texts_on: HashMap<usize, Vec<usize>> = HashMap::new();
    if items.iter().any(is_blank) {
        let texts = items.iter().enumerate().filter(|(_, item)| item.role() == Role::Text && is_plain_to_see(item));
        for (place, text) in texts.filter(|(_, text)| !text.is_live && !text.shown.is_empty()) {
            let receiver = outline.hit(text.bounds().center()).and_then(|hit| hit.node);
            let control = receiver.and_then(|node| items.binary_search_by_key(&node, |item| item.node).ok());
            let holds = |control: &usize| {
                let control = &items[*control];
                is_blank(control)
                    && !is_in_another_layer(outline, control, text)
                    && control.bounds().intersection(text.bounds()).area() * 4 >= text.bounds().area() * 3
            };
            if let Some(control) = control.filter(holds) {
                texts_on.entry(control).or_default().push(place);
            }
        }
    }
    for (control, texts) in texts_on.into_iter().filter(|(_, texts)| texts.len() <= MAX_TEXTS_ON) {
        let name = texts.iter().map(|text| items[*text].shown.as_str()).collect::<Vec<_>>().join(SEPARATOR);
        texts.iter().for_each(|text| items[*text].quiet = true);
        let control = &mut items[control];
        (control.element.label, control.shown, control.borrowed_label) = (name.clone(), name, true);
    }
}

/// Sets the context of each control that needs one. `items` are one window's, in reading order.
pub fn tell_apart(outline: &Outline, items: &mut [Item]) {
    let mut groups: HashMap<_, Vec<usize>> = HashMap::new();
    for (place, item) in items.iter().enumerate() {
        if item.is_control() && is_plain_to_see(item) && !matches!(item.role(), Role::List | Role::Web) {
            // Nameless controls of different sizes are different things, and each kind has its own rows and columns.
            let size = is_nameless(item).then(|| (item.bounds().width() / 8, item.bounds().height() / 8));
            groups.entry((item.role(), &item.shown, name_by_id(item), size)).or_default().push(place);
        }
    }
    groups.retain(|_, twins| twins.len() > 1 || wants_name(&items[twins[0]]));
    if groups.is_empty() {
        return;
    }
    let window = Window::new(outline, items);
    let found: Vec<_> = groups.into_values().flat_map(|twins| window.contexts(&twins)).collect();
    for Context { place, words, beside } in found {
        (items[place].element.context, items[place].beside) = (words, beside);
    }
    number_the_rest(items);
}

/// For those that have come out alike all the same.
fn number_the_rest(items: &mut [Item]) {
    let mut groups: HashMap<_, Vec<usize>> = HashMap::new();
    for (place, item) in items.iter().enumerate().filter(|(_, item)| !item.element.context.is_empty()) {
        groups.entry((item.role(), &item.shown, name_by_id(item), &item.element.context)).or_default().push(place);
    }
    for alike in Vec::from_iter(groups.into_values().filter(|alike| alike.len() > 1)) {
        for (nth, place) in (1..).zip(&alike) {
            items[*place].element.context += &format!(", {nth} of {}", alike.len());
        }
    }
}

struct Context {
    place: usize,
    words: String,
    beside: String,
}

fn is_plain_to_see(item: &Item) -> bool {
    !item.quiet && !item.is(State::Covered) && !item.is(State::OffScreen)
}

fn takes_value(item: &Item) -> bool {
    matches!(item.role(), Role::Field | Role::Slider | Role::Picker | Role::Dropdown)
}

/// A line has the id only in place of a label.
fn name_by_id(item: &Item) -> &str {
    if item.shown.is_empty() { &item.element.id } else { "" }
}

fn is_nameless(item: &Item) -> bool {
    item.shown.is_empty() && item.element.id.is_empty()
}

/// An id is name enough for a button. A drop-down's label is only its current choice, and a slider's often its value.
fn wants_name(item: &Item) -> bool {
    match item.role() {
        Role::Button | Role::Text => is_nameless(item),
        Role::Dropdown => true,
        Role::Slider => !item.shown.contains(char::is_alphabetic),
        _ => item.shown.is_empty(),
    }
}

struct Window<'a> {
    outline: &'a Outline,
    items: &'a [Item],
    /// How many elements go by each name.
    bearers: HashMap<&'a str, usize>,
}

impl<'a> Window<'a> {
    fn new(outline: &'a Outline, items: &'a [Item]) -> Self {
        let mut bearers = HashMap::new();
        items.iter().filter_map(name).for_each(|name| *bearers.entry(name).or_default() += 1);
        Self { outline, items, bearers }
    }

    fn contexts(&self, twins: &[usize]) -> Vec<Context> {
        let mut nodes: Vec<_> = twins.iter().map(|place| self.items[*place].node).collect();
        nodes.sort_unstable();
        let name = |place: &usize| {
            let control = &self.items[*place];
            let beside = self.neighbour(*place, twins.len() > 1);
            let is_caption = beside.is_some_and(|it| it.is_caption) && control.role() != Role::Button;
            let is_named_by_card = twins.len() > 1 && !takes_value(control) && !is_caption;
            let in_card = is_named_by_card.then(|| self.card_name(*place, &nodes)).flatten();
            in_card.map(|name| ("by", name)).or_else(|| beside.map(|it| (it.side, it.name.to_owned())))
        };
        let names: Vec<_> = twins.iter().map(name).collect();
        let distinct =
            |limit| names.iter().flatten().map(|(_, name)| clipped(name, limit)).collect::<HashSet<_>>().len();
        let is_short_enough = distinct(MAX_NAME_CHARS) == distinct(MAX_LONG_NAME_CHARS);
        let limit = if is_short_enough { MAX_NAME_CHARS } else { MAX_LONG_NAME_CHARS };
        let context = |(place, named): (&usize, Option<(&str, String)>)| {
            let (side, name) = named?;
            let words = format!("{side} {}", quoted(&clipped(&name, limit)));
            Some(Context { place: *place, words, beside: if side == "by" { String::new() } else { name } })
        };
        let named: Vec<_> = twins.iter().zip(names).map(context).collect();
        // A text that happens to be near a few cells of a grid names none of them.
        let are_names_telling =
            named.iter().flatten().map(|it| &it.words).collect::<HashSet<_>>().len() * 2 > twins.len();
        let bounds: Vec<_> = twins.iter().map(|place| self.items[*place].bounds()).collect();
        let first = &self.items[twins[0]];
        let places = grid_cells(&bounds).unwrap_or_else(|| match twins.len() {
            _ if is_nameless(first) => {
                bounds.iter().map(|it| region(*it, self.outline.window(first.node).bounds).to_owned()).collect()
            }
            1 => vec![String::new()],
            count => (1..=count).map(|nth| format!("{nth} of {count}")).collect(),
        });
        let join = |((place, named), words): ((&usize, Option<Context>), String)| {
            named.filter(|_| are_names_telling).unwrap_or(Context { place: *place, words, beside: String::new() })
        };
        twins.iter().zip(named).zip(places).map(join).collect()
    }

    /// The title of the smallest part of the page that has the control, a name of its own and none of `twins`, which
    /// are sorted.
    fn card_name(&self, place: usize, twins: &[NodeId]) -> Option<String> {
        let (outline, control) = (self.outline, &self.items[place]);
        let own = twins.binary_search(&control.node).ok()?;
        let nearest = [own.checked_sub(1), Some(own + 1)].map(|place| twins.get(place?));
        let may_be_card = |card: &NodeId| {
            !nearest.iter().flatten().any(|twin| outline.is_within(**twin, *card))
                && outline.node(*card).bounds.area() * 2 <= outline.window(*card).bounds.area()
        };
        let is_unique = |name: &str| self.bearers[name] == 1;
        let title_of = |card: NodeId| {
            // Reading order keeps a subtree together.
            let is_in_card = |item: &&Item| outline.is_within(item.node, card);
            let before = self.items[..place].iter().rev().take(MAX_CARD_ELEMENTS).take_while(is_in_card).count();
            let members = self.items[place - before..].iter().take(MAX_CARD_ELEMENTS).take_while(is_in_card);
            let named = members.filter(|item| item.node != control.node).filter_map(|item| Some((item, name(item)?)));
            // A button that every card has is no title.
            let titles = named.filter(|(item, name)| !item.is_control() || is_unique(name)).map(|(_, name)| name);
            let titles: Vec<_> = titles.filter(|name| name.contains(char::is_alphabetic)).collect();
            let telling = titles.iter().find(|name| is_unique(name))?;
            let is_product = |name: &&&str| control.is_in_web && name.chars().count() >= WEB_TITLE_CHARS;
            let title = titles.iter().find(is_product).unwrap_or(&titles[0]);
            Some(if is_unique(title) { (*title).to_owned() } else { [*title, telling].join(SEPARATOR) })
        };
        let cards = [control.node].into_iter().chain(outline.ancestors(control.node)).take(MAX_CARD_DEPTH);
        cards.take_while(may_be_card).find_map(title_of)
    }

    /// The nearest name on the control's own row or straight above it. The one under a twin is the next row's.
    fn neighbour(&self, place: usize, is_twin: bool) -> Option<Neighbour<'a>> {
        let control = &self.items[place];
        let (here, window) = (control.bounds(), self.outline.window(control.node).bounds);
        let is_button = control.role() == Role::Button;
        let near = self.items[place.saturating_sub(NEAR)..].iter().take(2 * NEAR + 1);
        let scored = near.filter(|other| !self.outline.is_within(other.node, control.node)).filter_map(|other| {
            let (name, there) = (name(other).filter(|name| *name != control.shown)?, other.bounds());
            let is_level = (here.top..here.bottom).contains(&there.center().y)
                || (there.top..there.bottom).contains(&here.center().y);
            let is_in_line = here.left < there.right && there.left < here.right;
            let is_close = |gap: i32| (-here.height() / 2..window.height() / 20).contains(&gap);
            let (side, gap) = match () {
                () if there.encloses(here) && there.area() * 4 < window.area() => ("in", 0),
                () if is_level && there.height() > here.height() * 4 => return None,
                () if is_level && there.center().x < here.left => ("right of", here.left - there.right),
                () if is_level && there.center().x > here.right => ("left of", there.left - here.right),
                () if is_level || !is_in_line => return None,
                () if is_close(here.top - there.bottom) => ("below", here.top - there.bottom),
                () if is_button && !is_twin && is_close(there.top - here.bottom) => ("above", there.top - here.bottom),
                () => return None,
            };
            // What names a field or a switch is a text, and not the button that happens to be next to it.
            let is_text = !other.is_control() || side == "in";
            let is_unit = takes_value(control) && (side == "left of" || !name.contains(char::is_alphabetic));
            let is_fit = is_text || is_button && gap < window.width() / 8;
            let neighbour = Neighbour { side, name, is_caption: is_text && is_level };
            (is_fit && !is_in_another_layer(self.outline, control, other))
                .then_some(((!is_text, is_unit, !is_level, gap), neighbour))
        });
        scored.min_by_key(|(score, _)| *score).map(|(_, neighbour)| neighbour)
    }
}

#[derive(Clone, Copy)]
struct Neighbour<'a> {
    /// Which side of it the control is on.
    side: &'static str,
    name: &'a str,
    /// It is a text on the control's own row.
    is_caption: bool,
}

/// Whether `other` lies under a sheet or a drawer that `control` is on. Bare touch targets laid over a text are none.
fn is_in_another_layer(outline: &Outline, control: &Item, other: &Item) -> bool {
    const NEAR_NODES: usize = 64;
    let own_layers = || outline.ancestors(control.node).take_while(|id| !outline.is_within(other.node, *id));
    let is_solid = |layer| {
        own_layers().any(|id| takes_touches(outline.node(id)))
            || outline.subtree(layer).take(NEAR_NODES).any(|id| has_text(outline.node(id)))
    };
    own_layers()
        .last()
        .is_some_and(|layer| outline.node(layer).bounds.contains(other.bounds().center()) && is_solid(layer))
}

/// What an element could lend to its neighbour.
fn name(item: &Item) -> Option<&str> {
    let may_name = is_plain_to_see(item) && !item.borrowed_label && item.role() != Role::Web;
    (may_name && item.shown.contains(char::is_alphanumeric)).then_some(&item.shown)
}

fn region(bounds: Rect, window: Rect) -> &'static str {
    if bounds.area() * 2 > window.area() {
        return "background";
    }
    let third = |at: i32, length: i32| (at * 3 / length.max(1)).clamp(0, 2) as usize;
    let center = bounds.center();
    [["top left", "top", "top right"], ["left", "middle", "right"], ["bottom left", "bottom", "bottom right"]]
        [third(center.y - window.top, window.height())][third(center.x - window.left, window.width())]
}

/// The row and column of each, if they form a grid.
fn grid_cells(bounds: &[Rect]) -> Option<Vec<String>> {
    let lines = |edge: fn(&Rect) -> i32| {
        let mut edges: Vec<_> = bounds.iter().map(edge).collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    };
    let (rows, columns) = (lines(|it| it.top), lines(|it| it.left));
    let is_grid =
        rows.len() > 1 && columns.len() > 1 && bounds.len() > 3 && (rows.len() - 1) * columns.len() <= bounds.len();
    let cell =
        |it: &Rect| (rows.partition_point(|top| *top <= it.top), columns.partition_point(|left| *left <= it.left));
    is_grid.then(|| bounds.iter().map(cell).map(|(row, column)| format!("row {row} col {column}")).collect())
}
