//! A list's items, and the joining of one screenful of them to the next.

use std::collections::BTreeSet;

use phoned_proto::text::clipped;
use phoned_proto::v1::View;
use serde_json::{Map, Value};

use super::field::{self, DataField, MAX_VALUE_CHARS};
use super::view_tree::{bounds, has_value};

/// Texts whose left edges are closer than this are at one level of a thread.
const LEVEL_PIXELS: i32 = 16;

pub struct ShownList<'a> {
    pub view: &'a View,
    /// Each item is a child of the list, with its subtree.
    pub items: Vec<&'a [View]>,
}

fn subtree(views: &[View], at: usize) -> &[View] {
    let below = views[at + 1..].iter().take_while(|view| view.depth > views[at].depth).count();
    &views[at..=at + below]
}

fn children(tree: &[View]) -> Vec<&[View]> {
    let places = (1..tree.len()).filter(|at| tree[*at].depth == tree[0].depth + 1);
    places.map(|at| subtree(tree, at)).filter(|child| child.iter().any(has_value)).collect()
}

impl<'a> ShownList<'a> {
    /// Of nested lists of one size the innermost, since a pager often wraps a feed.
    pub fn largest(views: &'a [View]) -> Option<Self> {
        // A list that fits on the screen does not say that it scrolls.
        let is_list =
            |view: &View| view.scrollable || ["RecyclerView", "ListView", "GridView"].contains(&view.class.as_str());
        let area = |view: &View| {
            i64::from(bounds(view).right - bounds(view).left) * i64::from(bounds(view).bottom - bounds(view).top)
        };
        let is_pager = |view: &View| view.class.contains("Pager");
        let lists = (0..views.len()).filter(|at| is_list(&views[*at]) && !children(subtree(views, *at)).is_empty());
        let at = lists.max_by_key(|at| (!is_pager(&views[*at]), area(&views[*at])))?;
        let mut items = children(subtree(views, at));
        // A scroll view has one child, which holds the items.
        while let ([only], true) = (&items[..], views[at].class.contains("ScrollView") || views[at].class == "WebView")
        {
            match children(only) {
                inner if inner.is_empty() => break,
                inner => items = inner,
            }
        }
        Some(Self { view: &views[at], items })
    }
}

#[derive(Clone)]
pub struct ListItem {
    pub values: Map<String, Value>,
    /// The left edge of its first text.
    left: i32,
    /// The item was at an end of the screenful, so more of it may show later.
    pub is_cut: bool,
}

impl ListItem {
    /// With no `fields`, every text under its id.
    pub fn of(views: &[View], fields: &[DataField], is_cut: bool) -> Option<Self> {
        let mut values = field::values(fields, views);
        values.retain(|_, value| !value.is_null());
        for view in views.iter().filter(|view| fields.is_empty() && has_value(view)) {
            let id = if view.id.is_empty() { "text" } else { &view.id };
            let names = [id.to_owned()].into_iter().chain((2..).map(|count| format!("{id}{count}")));
            let name = names.into_iter().find(|name| !values.contains_key(name))?;
            let value =
                if view.text.is_empty() { view.checked.into() } else { clipped(&view.text, MAX_VALUE_CHARS).into() };
            values.insert(name, value);
        }
        let left = bounds(views.iter().find(|view| has_value(view))?).left;
        (!values.is_empty()).then_some(Self { values, left, is_cut })
    }

    /// By value alone: where a first text is cut off, the rest are numbered differently.
    fn is_part_of(&self, whole: &Self) -> bool {
        self.values.values().all(|value| whole.values.values().any(|other| other == value))
    }

    /// Two views of an item that is taller than what was scrolled past.
    fn overlaps(&self, other: &Self) -> bool {
        let mut shared =
            self.values.iter().filter_map(|(name, value)| Some(other.values.get(name)? == value)).peekable();
        shared.peek().is_some() && shared.all(|is_equal| is_equal)
    }
}

#[derive(Default)]
pub struct Collection {
    pub items: Vec<ListItem>,
    /// The field that tells items apart, where others change between reads. Empty means all of them.
    pub key: String,
    /// Which items the last screenful had.
    showing: Vec<usize>,
}

impl Collection {
    pub fn keyed(key: &str) -> Self {
        Self { key: key.to_owned(), ..Self::default() }
    }

    pub fn add_screenful(&mut self, screenful: Vec<ListItem>) {
        let mut before = std::mem::take(&mut self.showing);
        for item in screenful {
            let has_key =
                |old: &ListItem| item.values.get(&self.key).is_some_and(|key| old.values.get(&self.key) == Some(key));
            let is_same = |old: &ListItem| has_key(old) || old.values == item.values;
            let continues = |old: &ListItem| {
                item.is_cut && item.is_part_of(old)
                    || old.is_cut && (old.is_part_of(&item) || item.is_cut && old.overlaps(&item))
            };
            // A top that is cut off can only be of an item that was showing, and a new bottom cannot be of one above it.
            let whole = self
                .items
                .iter()
                .position(is_same)
                .filter(|at| !item.is_cut || before.contains(at) || has_key(&self.items[*at]));
            let at = match whole.or_else(|| before.iter().copied().find(|at| continues(&self.items[*at]))) {
                Some(at) => {
                    self.merge(at, item);
                    at
                }
                None => {
                    self.items.push(item);
                    self.items.len() - 1
                }
            };
            if let Some(place) = before.iter().position(|shown| *shown == at) {
                before.drain(..=place);
            }
            self.showing.push(at);
        }
    }

    fn merge(&mut self, at: usize, item: ListItem) {
        let old = &mut self.items[at];
        old.is_cut &= item.is_cut;
        if item.is_part_of(old) {
        } else if old.is_part_of(&item) {
            (old.values, old.left) = (item.values, item.left);
        } else {
            item.values.into_iter().for_each(|(name, value)| _ = old.values.entry(name).or_insert(value));
        }
    }

    /// Without repeats, and without the start of an item that turned out to be one.
    pub fn distinct(&self) -> Vec<&ListItem> {
        let repeats = |at: usize, item: &ListItem| {
            self.items[..at].iter().any(|old| {
                old.values == item.values || item.is_cut && item.is_part_of(old) && at + 1 < self.items.len()
            })
        };
        self.items.iter().enumerate().filter(|(at, item)| !repeats(*at, item)).map(|(_, item)| item).collect()
    }
}

/// Each item's level in a thread, from 0, by how far it is indented.
pub fn depths(items: &[&ListItem]) -> Vec<usize> {
    let mut levels = Vec::from_iter(items.iter().map(|item| item.left).collect::<BTreeSet<_>>());
    levels.dedup_by(|later, first| *later - *first < LEVEL_PIXELS);
    items.iter().map(|item| levels.iter().rposition(|level| *level <= item.left).unwrap_or(0)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each screenful is items with commas between them, and each item `ID:TEXT` pairs.
    fn collected(key: &str, screenfuls: &[&str]) -> String {
        let mut collection = Collection::keyed(key);
        for screenful in screenfuls {
            let last = screenful.matches(',').count();
            let item = |(at, item): (usize, &str)| {
                let pairs = item.split_whitespace().filter_map(|pair| pair.split_once(':'));
                let views: Vec<_> =
                    pairs.map(|(id, text)| View { id: id.into(), text: text.into(), ..View::default() }).collect();
                ListItem::of(&views, &[], at == 0 || at == last).unwrap()
            };
            collection.add_screenful(screenful.split(',').enumerate().map(item).collect());
        }
        let texts = |item: &&ListItem| item.values.values().filter_map(Value::as_str).collect::<Vec<_>>().join(" ");
        collection.distinct().iter().map(texts).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn items_cut_by_the_edges_are_joined_and_look_alikes_are_kept() {
        let thread = ["a:ada t:yes, a:sam t:yes, a:ada", "t:yes, a:ada t:no, a:sam", "t:no, a:sam t:why"];
        assert_eq!(collected("", &thread), "ada yes, sam yes, ada no, sam why");
        assert_eq!(collected("", &[":a :b, :c :d, :e", ":d, :e :f, :g"]), "a b, c d, e f, g");
        assert_eq!(collected("", &["a:tall b:photo", "b:photo c:caption"]), "tall photo caption");
    }

    #[test]
    fn an_item_that_comes_again_is_left_out() {
        let feed = ["t:1, t:ad, t:2", "t:2, t:3, t:ad", "t:3, t:ad, t:4"];
        assert_eq!(collected("", &feed), "1, ad, 2, 3, 4");
        assert_eq!(collected("t", &["t:1 age:1m, t:2 age:1m", "t:2 age:2m, t:3 age:2m"]), "1 1m, 2 1m, 3 2m");
    }
}
