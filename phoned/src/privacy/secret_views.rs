//! Masks a secret that is spread over neighbouring views, as a card's four groups or a PIN's boxes are.

use std::ops::Range;

use phoned_wire::{Flags, Node};

use super::fields::forget_echoes;
use crate::store::{Found, Secrets};

/// A run of up to this many characters may be no more than a keypad's keys or a calendar's days, in their order.
const MAX_CHANCE_CHARS: usize = 10;

/// Each view that is changed gets [`Flags::MASKED`]. The first has the placeholder.
pub fn mask_across(secrets: &Secrets, nodes: &mut [Node]) {
    let (mut joined, mut places) = (String::new(), Vec::new());
    for (index, node) in nodes
        .iter()
        .enumerate()
        .filter(|(_, node)| !node.text.is_empty() && !node.is(Flags::SHOWING_HINT | Flags::LINK))
    {
        places.push((index, joined.len()..joined.len() + node.text.len()));
        joined.extend([&node.text, "\n"]);
    }
    // From the end, so that the places of the others hold.
    for found in secrets.search(joined.as_bytes()).found.iter().rev() {
        let first = places.partition_point(|(_, place)| place.end <= found.place.start);
        let end = places.partition_point(|(_, place)| place.start < found.place.end);
        if end < first + 2 || is_by_chance(found, nodes, (&joined, &places), first..end) {
            continue;
        }
        for (count, (index, place)) in places[first..end].iter().enumerate() {
            let (node, start) = (&mut nodes[*index], place.start);
            let covered = found.place.start.max(start) - start..found.place.end.min(place.end) - start;
            let mask = if count == 0 { found.placeholder() } else { "…".to_owned() };
            if node.description.contains(&node.text[covered.clone()]) {
                node.description.clear();
            }
            forget_echoes(node);
            node.text.replace_range(covered, &mask);
            node.flags |= Flags::MASKED;
        }
    }
}

/// A short one counts only in fields, or if it is all that its views say and the numbers do not go on around it.
fn is_by_chance(
    found: &Found,
    nodes: &[Node],
    (joined, places): (&str, &[(usize, Range<usize>)]),
    views: Range<usize>,
) -> bool {
    let is_number = |view: Option<usize>| {
        view.and_then(|view| places.get(view))
            .is_some_and(|(_, place)| joined[place.clone()].trim().parse::<u32>().is_ok())
    };
    let outer = &joined[places[views.start].1.start..places[views.end - 1].1.end];
    let stands_alone = outer.trim().len() <= found.place.len()
        && !is_number(views.start.checked_sub(1))
        && !is_number(Some(views.end));
    let is_in_fields = places[views].iter().all(|(index, _)| nodes[*index].is(Flags::EDITABLE));
    found.characters <= MAX_CHANCE_CHARS && !is_in_fields && !stands_alone
}
