//! All that an app reports, on the screen or off it, in pages. A row is never split between two.

use phoned_policy::{NodeId, Outline};
use phoned_proto::v1::{self, Role, State};
use phoned_proto::{Error, Result};

use super::label::SEPARATOR;
use super::render::{Lines, MAX_TOTAL_BYTES, MAX_WHOLE_CHARS};
use super::role::recycles;
use super::{Item, Screen, line};

/// A part of a list with more elements than this is a section of the page, and has rows of its own.
const MAX_ROW_ELEMENTS: usize = 48;
const OFF_SCREEN: &str = "[off screen]";

pub struct Page {
    pub screen: v1::Screen,
    pub count: u32,
}

/// `number` counts from 1.
pub fn page(screen: &Screen, number: u32) -> Result<Page> {
    let rows = rows(screen);
    let (mut pages, mut start, mut bytes) = (Vec::new(), 0, 0);
    for (place, row) in rows.iter().enumerate() {
        let size: usize = row.iter().filter(|item| !item.quiet).map(size_of).sum::<usize>() + OFF_SCREEN.len();
        if bytes > 0 && bytes + size > MAX_TOTAL_BYTES {
            pages.push(&rows[start..place]);
            (start, bytes) = (place, 0);
        }
        bytes += size;
    }
    pages.push(&rows[start..]);
    let count = pages.len() as u32;
    let Some(page) = pages.get((number as usize).wrapping_sub(1)) else {
        return Err(Error::invalid(format!("there is no page {number}"), format!("the last is page {count}")));
    };

    let mut lines = Lines::new(screen);
    for row in *page {
        let listed: Vec<_> = row.iter().filter(|item| !item.quiet).collect();
        for run in listed.chunk_by(|a, b| a.is(State::OffScreen) && b.is(State::OffScreen)) {
            if run[0].is(State::OffScreen) {
                let texts: Vec<_> = run.iter().map(|item| off_screen(item)).collect();
                lines.add_for(run[0], &format!("{OFF_SCREEN} {}", texts.join(SEPARATOR)));
            } else {
                lines.add(run[0], MAX_WHOLE_CHARS);
            }
        }
    }
    if screen.tree().off_screen_cut {
        lines.remark("the page is too long to be read whole; scroll on, and read all again");
    }
    let text = format!("{}\n[page {number} of {count}]", lines.finish(false));
    let elements = page.iter().copied().flatten().map(|item| item.element.clone()).collect();
    Ok(Page { screen: v1::Screen { text, elements, ..screen.summary(false) }, count })
}

fn size_of(item: &Item) -> usize {
    line::line(item, MAX_WHOLE_CHARS).len() + line::actions(&item.element).len() + SEPARATOR.len()
}

/// It has no ref, so a button is as good as a text.
fn off_screen(item: &Item) -> String {
    let v1::Element { states, state_description, error, actions, .. } = &item.element;
    let is_bare = states.len() == 1 && state_description.is_empty() && error.is_empty() && actions.is_empty();
    if is_bare && matches!(item.role(), Role::Text | Role::Button) {
        line::plain(&line::clip_each(&item.shown, MAX_WHOLE_CHARS))
    } else {
        line::line_with_quotes(&item.element, &item.shown, MAX_WHOLE_CHARS) + &line::actions(&item.element)
    }
}

/// Every element, in runs that are one row each. An element that is in no row is a run by itself.
fn rows(screen: &Screen) -> Vec<&[Item]> {
    let outline = &screen.outline;
    let windows = 0..outline.tree().windows.len();
    let row_of: Vec<_> = windows.map(|window| rows_of_nodes(outline, window, &screen.items)).collect();
    let row = |item: &Item| row_of[item.node.window][item.node.index].unwrap_or(item.node);
    screen.items.chunk_by(|a, b| row(a) == row(b)).collect()
}

/// For each node, the outermost entry of a list that it is in, among those small enough to be a row.
fn rows_of_nodes(outline: &Outline, window: usize, items: &[Item]) -> Vec<Option<NodeId>> {
    let mut counts = vec![0; outline.tree().windows[window].nodes.len()];
    items.iter().filter(|item| item.node.window == window).for_each(|item| counts[item.node.index] = 1);
    for id in outline.nodes(window).rev() {
        outline.parent(id).inspect(|parent| counts[parent.index] += counts[id.index]);
    }
    let mut rows = vec![None; counts.len()];
    for id in outline.nodes(window) {
        let (outer, is_list) = (rows[id.index], is_list(outline, id, &counts));
        for child in outline.children(id) {
            rows[child.index] = outer.or((is_list && counts[child.index] <= MAX_ROW_ELEMENTS).then_some(child));
        }
    }
    rows
}

/// A web page often builds its list from plain boxes, which then have about as many elements each.
fn is_list(outline: &Outline, id: NodeId, counts: &[usize]) -> bool {
    let mut sizes: Vec<_> = outline.children(id).map(|child| counts[child.index]).filter(|count| *count > 0).collect();
    sizes.sort_unstable();
    let usual = sizes.get(sizes.len() / 2).copied().unwrap_or_default();
    let alike = sizes.iter().filter(|size| size.abs_diff(usual) <= usual.div_ceil(4)).count();
    sizes.len() > 1 && recycles(outline.node(id)) || usual > 1 && alike > 2 && alike * 4 >= sizes.len() * 3
}
