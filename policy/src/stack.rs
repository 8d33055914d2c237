//! The order in which a window's views are offered a touch, worked out once so that each hit test is short.

use phoned_wire::{Flags, Point, Rect};

use crate::{NodeId, Outline, takes_touches};

const BANDS: usize = 32;

#[derive(Debug)]
pub(crate) struct Stack {
    /// For each node, how many are offered a touch before it.
    ranks: Vec<usize>,
    /// The views that take touches, first offered first.
    takers: Vec<(NodeId, Rect)>,
    /// For each level band of the window, the places in `takers` of those that reach into it.
    bands: [Vec<u32>; BANDS],
    window: Rect,
}

impl Stack {
    pub fn new(outline: &Outline, window: usize) -> Self {
        let mut order = dispatch_order(outline, window);
        order.sort_by_key(|id| is_backdrop(outline, *id));
        let (ranks, window) = (vec![0; order.len()], outline.tree().windows[window].bounds);
        let mut stack = Self { ranks, takers: Vec::new(), bands: Default::default(), window };
        for (rank, id) in order.into_iter().enumerate() {
            let node = outline.node(id);
            stack.ranks[id.index] = rank;
            if takes_touches(node) && node.bounds.overlaps(window) {
                for band in stack.band(node.bounds.top)..=stack.band(node.bounds.bottom - 1) {
                    stack.bands[band].push(stack.takers.len() as u32);
                }
                stack.takers.push((id, node.bounds));
            }
        }
        stack
    }

    /// The view that takes a touch at `point`.
    pub fn at(&self, point: Point) -> Option<NodeId> {
        let mut near = self.bands[self.band(point.y)].iter().map(|place| self.takers[*place as usize]);
        near.find(|(_, bounds)| bounds.contains(point)).map(|(id, _)| id)
    }

    /// The views that take touches and are offered them before `target` is.
    pub fn before(&self, target: NodeId) -> &[(NodeId, Rect)] {
        &self.takers[..self.takers.partition_point(|(id, _)| self.ranks[id.index] < self.ranks[target.index])]
    }

    fn band(&self, y: i32) -> usize {
        let down = i64::from(y.saturating_sub(self.window.top).max(0));
        ((down * BANDS as i64 / i64::from(self.window.height().max(1))) as usize).min(BANDS - 1)
    }
}

/// Children from the last drawn to the first, and a view only after all of its children have passed.
fn dispatch_order(outline: &Outline, window: usize) -> Vec<NodeId> {
    let (mut pending, mut order): (Vec<_>, _) = (outline.roots(window).map(|id| (id, false)).collect(), Vec::new());
    while let Some((id, children_done)) = pending.pop() {
        if children_done {
            order.push(id);
            continue;
        }
        pending.push((id, true));
        let first = pending.len();
        pending.extend(outline.children(id).map(|id| (id, false)));
        // Dumps before Android 16 have no drawing order, and the stable sort then keeps document order.
        pending[first..].sort_by_key(|(id, _)| outline.node(*id).drawing_order);
    }
    order
}

/// Android lists siblings by where they are, so with no drawing order a wallpaper's pager can seem to lie over the
/// whole window. If it really does, a touch meant for what is under it presses nothing.
fn is_backdrop(outline: &Outline, id: NodeId) -> bool {
    let node = outline.node(id);
    let is_blank = |inner: NodeId| {
        let view = outline.node(inner);
        view.text.is_empty() && view.description.is_empty() && (inner == id || !takes_touches(view))
    };
    node.drawing_order == 0
        && node.is(Flags::SCROLLABLE)
        && !node.is(Flags::CLICKABLE | Flags::LONG_CLICKABLE)
        && node.class_name().ends_with("Pager")
        && node.bounds.encloses(outline.window(id).bounds)
        && outline.subtree(id).all(is_blank)
}
