//! Marks the elements that the text is clearer without. They stay among the typed elements, with their refs.

use phoned_policy::Outline;
use phoned_proto::v1::{Role, State};
use phoned_wire::Rect;

use super::Item;

/// How many elements may stand between a list and the list that it wraps, as a toolbar's do.
const MAX_HEADER_ELEMENTS: usize = 12;

/// `items` are one window's, in document order.
pub fn quieten(outline: &Outline, items: &mut [Item]) {
    let display = outline.tree().display();
    for place in 0..items.len() {
        let item = &items[place];
        let is_bare = item.element.label.is_empty() && item.element.actions.is_empty();
        let mut inner = items[place + 1..].iter().take(MAX_HEADER_ELEMENTS);
        items[place].quiet |= is_bare
            && match item.role() {
                Role::List => {
                    item.is(State::Covered)
                        && inner.clone().next().is_none_or(|next| !outline.is_within(next.node, item.node))
                        || inner.any(|inner| outline.is_within(inner.node, item.node) && stands_for(inner, item))
                }
                Role::Button => {
                    item.is(State::Covered) || item.element.id.is_empty() && is_trim(item.bounds(), display)
                }
                _ => false,
            };
    }
}

/// Whether scrolling `inner` does all that `outer` is known to offer.
fn stands_for(inner: &Item, outer: &Item) -> bool {
    let is_same_way = inner.is(State::Sideways) == outer.is(State::Sideways);
    matches!(inner.role(), Role::List | Role::Web)
        && inner.bounds().area() * 2 >= outer.bounds().area()
        && [State::MoreAfter, State::MoreBefore].iter().all(|more| !outer.is(*more) || is_same_way && inner.is(*more))
}

/// Some toolkits call every view clickable: a dividing line, a dot, each star of a rating. No finger is so small.
fn is_trim(bounds: Rect, display: Rect) -> bool {
    let short_side = display.width().min(display.height()).min(1440);
    bounds.width().max(bounds.height()) < short_side / 32 || bounds.width().min(bounds.height()) < short_side / 100
}
