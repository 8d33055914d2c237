//! The order in which a person reads a window.
//!
//! Views that the app groups stay together, so a card or a pane is read to its end. Siblings are cut into bands
//! wherever a level gap parts them, then into columns, and so on inwards.

use phoned_policy::{NodeId, Outline, takes_touches};
use phoned_wire::{Node, Rect};

use super::role::has_text;

/// Siblings that need more cuts than this are left as they are, which bounds the time.
const MAX_CUTS: usize = 6;
/// Neighbours overlap by up to this many pixels, for a shadow or a badge.
const MAX_OVERHANG: i32 = 48;
const MIN_DIAL_NUMBERS: usize = 8;
/// Two columns of two are likelier to be figures over their captions.
const MIN_TABLE_ROWS: usize = 3;

pub struct Order {
    /// For each node, how many are read before it.
    pub ranks: Vec<usize>,
    pub right_to_left: bool,
}

/// A view, with the part of the screen that its subtree has anything in.
#[derive(Clone, Copy)]
struct Block {
    id: NodeId,
    area: Rect,
}

#[derive(Clone, Copy)]
struct Manner {
    right_to_left: bool,
    /// Text that flows around links has overlapping bounds, and the page's own order is then the only guide.
    is_web: bool,
}

impl Order {
    pub fn of(outline: &Outline, window: usize) -> Self {
        let areas = content_areas(outline, window);
        let right_to_left = is_right_to_left(outline, window, &areas);
        let (mut ranks, mut blocks) = (vec![0; areas.len()], Vec::new());
        let mut pending: Vec<_> = outline.roots(window).map(|id| (id, false)).collect();
        pending.reverse();
        let mut next_rank = 0..;
        while let Some((id, is_web)) = pending.pop() {
            ranks[id.index] = next_rank.next().unwrap_or_default();
            let is_web = is_web || outline.node(id).class.ends_with("WebView");
            let is_blank = |id: &NodeId| areas[id.index].is_empty();
            blocks.clear();
            blocks
                .extend(outline.children(id).filter(|id| !is_blank(id)).map(|id| Block { id, area: areas[id.index] }));
            if let Some(cells) = cells_of_table(outline, id, &areas) {
                blocks = cells;
            }
            if !sort_if_dial(outline, &mut blocks) {
                arrange(&mut blocks, Manner { right_to_left, is_web }, MAX_CUTS);
            }
            // What is off the screen has no place, and follows the sibling that the app puts before it.
            let first = pending.len();
            pending.extend(outline.children(id).take_while(is_blank).map(|id| (id, is_web)));
            for block in &blocks {
                let followers = outline.later_siblings(block.id).take_while(is_blank);
                pending.extend([block.id].into_iter().chain(followers).map(|id| (id, is_web)));
            }
            pending[first..].reverse();
        }
        Self { ranks, right_to_left }
    }
}

fn content_areas(outline: &Outline, window: usize) -> Vec<Rect> {
    let display = outline.tree().display();
    let own = |node: &Node| {
        let is_content = has_text(node) || takes_touches(node) || node.class.ends_with("Bar");
        if is_content { node.bounds.intersection(display) } else { Rect::default() }
    };
    let mut areas: Vec<_> = outline.tree().windows[window].nodes.iter().map(own).collect();
    for id in outline.nodes(window).rev() {
        if let Some(parent) = outline.parent(id) {
            areas[parent.index] = areas[parent.index].union(areas[id.index]);
        }
    }
    areas
}

/// No tree says so. The signs are the script, and siblings that the app lists from the right.
fn is_right_to_left(outline: &Outline, window: usize, areas: &[Rect]) -> bool {
    let (mut script, mut leftwards, mut rightwards) = (0, 0, 0);
    for id in outline.nodes(window) {
        script += match outline.node(id).text.chars().find(|character| character.is_alphabetic()) {
            Some('\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}') => 1,
            Some(_) => -1,
            None => 0,
        };
        let (here, next) = (areas[id.index], outline.later_siblings(id).next().map(|next| areas[next.index]));
        if let Some(next) = next.filter(|next| !next.is_empty() && (here.top..here.bottom).contains(&next.center().y)) {
            leftwards += usize::from(next.right <= here.left);
            rightwards += usize::from(next.left >= here.right);
        }
    }
    script > 0 || leftwards > 2 * rightwards + 2
}

/// Numbers that stand in a ring, as on a clock's face, are read as they count.
fn sort_if_dial(outline: &Outline, blocks: &mut [Block]) -> bool {
    let number = |block: &Block| {
        let node = outline.node(block.id);
        node.text.parse::<u32>().or_else(|_| node.description.parse()).ok()
    };
    if blocks.len() < MIN_DIAL_NUMBERS || blocks.iter().any(|block| number(block).is_none()) {
        return false;
    }
    let middle = blocks.iter().map(|block| block.area).fold(Rect::default(), Rect::union).center();
    let reach =
        |block: &Block| f64::from(block.area.center().x - middle.x).hypot(f64::from(block.area.center().y - middle.y));
    let is_ring = blocks.iter().all(|block| (reach(block) / reach(&blocks[0]) - 1.0).abs() < 0.05);
    if is_ring {
        blocks.sort_by_key(number);
    }
    is_ring
}

/// The cells of a table that the app builds as a column of names beside a column of values, to be read across.
fn cells_of_table(outline: &Outline, parent: NodeId, areas: &[Rect]) -> Option<Vec<Block>> {
    let mut children = outline.children(parent);
    let (Some(names), Some(values), None) = (children.next(), children.next(), children.next()) else { return None };
    let is_cell =
        |id: NodeId| outline.subtree(id).len() == 1 && has_text(outline.node(id)) && !takes_touches(outline.node(id));
    let cells = |column: NodeId| {
        let is_layout = !has_text(outline.node(column)) && !takes_touches(outline.node(column));
        let block = |id: NodeId| (is_layout && is_cell(id)).then(|| Block { id, area: areas[id.index] });
        outline.children(column).map(block).collect::<Option<Vec<_>>>()
    };
    let (names, values) = (cells(names)?, cells(values)?);
    let is_level = |(name, value): (&Block, &Block)| (name.area.top..name.area.bottom).contains(&value.area.center().y);
    (names.len() >= MIN_TABLE_ROWS && names.len() == values.len() && names.iter().zip(&values).all(is_level))
        .then(|| [names, values].concat())
}

fn arrange(blocks: &mut [Block], manner: Manner, cuts_left: usize) {
    if blocks.len() < 2 || cuts_left == 0 {
        return;
    }
    blocks.sort_by_key(|block| block.id);
    // A keypad or a phone number keeps its direction in a mirrored screen, and the app then lists it so.
    let is_mirrored = manner.right_to_left && !blocks.is_sorted_by_key(|block| block.area.left);
    let across = |area: Rect| if is_mirrored { (-area.right, -area.left) } else { (area.left, area.right) };
    let ends = cut(blocks, |area| (area.top, area.bottom)).or_else(|| cut(blocks, across)).or_else(|| {
        blocks.sort_by_key(|block| block.id);
        if manner.is_web { None } else { lift(blocks) }
    });
    let mut start = 0;
    for end in ends.into_iter().flatten() {
        arrange(&mut blocks[start..end], manner, cuts_left - 1);
        start = end;
    }
}

/// Sorts along one axis, and gives the end of each run that a gap parts from the next. `None` if there is no gap.
fn cut(blocks: &mut [Block], span: impl Fn(Rect) -> (i32, i32)) -> Option<Vec<usize>> {
    let core = |block: &Block| {
        let (from, to) = span(block.area);
        let overhang = ((to - from) / 4).min(MAX_OVERHANG);
        (from + overhang, to - overhang)
    };
    blocks.sort_by_key(core);
    let (mut ends, mut reached) = (Vec::new(), core(&blocks[0]).1);
    for (place, (from, to)) in blocks.iter().map(core).enumerate().skip(1) {
        if from >= reached {
            ends.push(place);
        }
        reached = reached.max(to);
    }
    (!ends.is_empty()).then(|| [ends, vec![blocks.len()]].concat())
}

/// Parts a page from what floats over it: a toolbar is read before it, and a button in its corner after it.
fn lift(blocks: &mut [Block]) -> Option<Vec<usize>> {
    let whole = blocks.iter().map(|block| block.area).fold(Rect::default(), Rect::union);
    let layer = |block: &Block| match block.area {
        area if area.area() * 2 > whole.area() => 1,
        area if area.center().y < whole.top + whole.height() / 4 => 0,
        _ => 2,
    };
    blocks.sort_by_key(layer);
    let ends = [0, 1, 2].map(|last| blocks.partition_point(|block| layer(block) <= last));
    (layer(&blocks[0]) != layer(&blocks[blocks.len() - 1])).then(|| ends.to_vec())
}
