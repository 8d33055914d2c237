//! The one hit test. It follows Android's dispatch: the topmost window, then children from the last drawn to the
//! first, and a view only after all of its children have passed.

use phoned_wire::{Flags, Node, Point, Rect, Window, WindowKind};

use crate::{NodeId, Outline};

/// A target that is cut into more pieces than this keeps only the largest.
const MAX_PIECES: usize = 64;
/// Web pages shrink controls that are only for screen readers to specks, and pile them on one spot. They cover nothing.
const SPECK_PIXELS: i32 = 10;

/// What receives a touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    pub window: usize,
    /// `None` if no view there is known to take touches.
    pub node: Option<NodeId>,
}

/// What keeps a touch from its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    OffScreen,
    Window(usize),
    View(NodeId),
}

/// A disabled view swallows touches too, and so does a list, between its rows.
pub fn takes_touches(node: &Node) -> bool {
    node.is(Flags::CLICKABLE | Flags::LONG_CLICKABLE | Flags::EDITABLE | Flags::SCROLLABLE)
}

/// Android makes a text with links focusable, and hides that it takes taps. A dump says no more of it than that.
pub fn may_hold_link(node: &Node) -> bool {
    node.class.ends_with("TextView") && node.is(Flags::FOCUSABLE) && !takes_touches(node) && !node.is(Flags::SELECTED)
}

impl Outline {
    /// `None` outside every window.
    pub fn hit(&self, point: Point) -> Option<Hit> {
        let window = self.tree().windows.iter().position(|window| window.bounds.contains(point))?;
        Some(Hit { window, node: self.stack(window).at(point) })
    }

    /// Where to tap so that `target`, or the view that holds it, gets the touch: its centre if that is clear, else
    /// the middle of its largest clear part.
    pub fn clear_point(&self, target: NodeId) -> Result<Point, Obstacle> {
        // A text that is one link from end to end does nothing beside its letters.
        let is_whole_link = |link: &NodeId| {
            let (link, text) = (self.node(*link), self.node(target));
            link.is(Flags::LINK) && link.text.trim() == text.text.trim() && !text.is(Flags::CHECKABLE)
        };
        let target = self.children(target).next().filter(is_whole_link).unwrap_or(target);
        let center = self.visible_part(target).center();
        let pieces = self.clear_pieces(target, true, |_| true)?;
        let largest = pieces.iter().max_by_key(|piece| piece.area()).copied().unwrap_or_default();
        // A centre on the very edge of an obstacle is no place for a finger.
        let roomy = |piece: &Rect| {
            let (x, y) = (piece.width() / 8, piece.height() / 8);
            Rect::new(piece.left + x, piece.top + y, piece.right - x, piece.bottom - y).contains(center)
        };
        Ok(if pieces.iter().any(roomy) { center } else { largest.center() })
    }

    /// The largest part of `target` that nothing lies over. Its own children do not count, since a list takes over
    /// a touch that moves.
    pub fn clear_area(&self, target: NodeId) -> Result<Rect, Obstacle> {
        Ok(self.clear_pieces(target, false, |_| true)?.into_iter().max_by_key(|piece| piece.area()).unwrap_or_default())
    }

    /// Whether the keyboard keeps every touch from `target`, and nothing else would.
    pub fn is_only_under_keyboard(&self, target: NodeId) -> bool {
        let is_other = |window: &Window| window.kind != WindowKind::Keyboard;
        self.tree().keyboard().is_some()
            && self.clear_pieces(target, true, |_| true).is_err()
            && self.clear_pieces(target, true, is_other).is_ok()
    }

    fn visible_part(&self, id: NodeId) -> Rect {
        self.node(id).bounds.intersection(self.window(id).bounds).intersection(self.tree().display())
    }

    fn clear_pieces(
        &self,
        target: NodeId,
        children_obstruct: bool,
        obstructs: fn(&Window) -> bool,
    ) -> Result<Vec<Rect>, Obstacle> {
        let area = self.visible_part(target);
        if area.is_empty() {
            return Err(Obstacle::OffScreen);
        }
        let windows = self.tree().windows[..target.window].iter().enumerate().filter(|(_, window)| obstructs(window));
        let windows = windows.map(|(index, window)| (Obstacle::Window(index), window.bounds));
        let views = (self.stack(target.window).before(target).iter())
            .filter(|(_, bounds)| bounds.overlaps(area) && bounds.width().max(bounds.height()) > SPECK_PIXELS)
            // A child that fills its parent is the same control to the eye.
            .filter(|(id, bounds)| !self.is_within(*id, target) || (children_obstruct && !bounds.encloses(area)))
            .map(|(id, bounds)| (Obstacle::View(*id), *bounds));

        let mut pieces = vec![area];
        for (obstacle, bounds) in windows.chain(views) {
            if pieces.iter().any(|piece| piece.overlaps(bounds)) {
                pieces = pieces.into_iter().flat_map(|piece| subtract(piece, bounds)).collect();
                pieces.sort_by_key(|piece| -piece.area());
                pieces.truncate(MAX_PIECES);
            }
            if pieces.is_empty() {
                return Err(obstacle);
            }
        }
        Ok(pieces)
    }
}

/// What is left of `piece` around `hole`: at most a band above, one below, and one to each side.
fn subtract(piece: Rect, hole: Rect) -> impl Iterator<Item = Rect> {
    let hole = piece.intersection(hole);
    let parts = if hole.is_empty() {
        [piece, Rect::default(), Rect::default(), Rect::default()]
    } else {
        [
            Rect { bottom: hole.top, ..piece },
            Rect { top: hole.bottom, ..piece },
            Rect::new(piece.left, hole.top, hole.left, hole.bottom),
            Rect::new(hole.right, hole.top, piece.right, hole.bottom),
        ]
    };
    parts.into_iter().filter(|part| !part.is_empty())
}

#[cfg(test)]
mod tests {
    use phoned_wire::Tree;

    use super::*;

    fn node(depth: u16, bounds: [i32; 4], flags: Flags) -> Node {
        Node { depth, bounds: bounds.into(), flags, ..Node::default() }
    }

    fn screen(children: Vec<Node>, keyboard_top: i32) -> Outline {
        let nodes = [vec![node(0, [0, 0, 100, 200], Flags::empty())], children].concat();
        let keyboard =
            Window { kind: WindowKind::Keyboard, bounds: [0, keyboard_top, 100, 200].into(), ..Window::default() };
        let app = Window { bounds: [0, 0, 100, 200].into(), nodes, ..Window::default() };
        Outline::new(Tree { windows: vec![keyboard, app], ..Tree::default() })
    }

    fn id(index: usize) -> NodeId {
        NodeId { window: 1, index }
    }

    #[test]
    fn a_label_passes_its_touch_to_the_row_around_it() {
        let outline =
            screen(vec![node(1, [0, 0, 100, 20], Flags::CLICKABLE), node(2, [0, 0, 50, 20], Flags::empty())], 150);
        assert_eq!(outline.hit(Point::new(10, 10)), Some(Hit { window: 1, node: Some(id(1)) }));
        assert_eq!(outline.hit(Point::new(10, 30)), Some(Hit { window: 1, node: None }));
        assert_eq!(outline.hit(Point::new(10, 160)), Some(Hit { window: 0, node: None }));
        assert_eq!(outline.hit(Point::new(100, 10)), None);
        assert_eq!(outline.clear_point(id(2)), Ok(Point::new(25, 10)));
    }

    #[test]
    fn drawing_order_outranks_document_order() {
        let twin = |drawing_order| Node { drawing_order, ..node(1, [0, 0, 50, 50], Flags::CLICKABLE) };
        let unknown = screen(vec![twin(0), twin(0)], 200);
        assert_eq!(unknown.hit(Point::new(5, 5)).unwrap().node, Some(id(2)));
        assert_eq!(unknown.clear_point(id(1)), Err(Obstacle::View(id(2))));
        assert_eq!(screen(vec![twin(2), twin(1)], 200).hit(Point::new(5, 5)).unwrap().node, Some(id(1)));
    }

    #[test]
    fn a_row_is_tapped_beside_the_button_at_its_centre() {
        let outline =
            screen(vec![node(1, [0, 0, 100, 20], Flags::CLICKABLE), node(2, [40, 0, 100, 20], Flags::CLICKABLE)], 200);
        assert_eq!(outline.clear_point(id(1)), Ok(Point::new(20, 10)));
        assert_eq!(outline.clear_area(id(1)), Ok([0, 0, 100, 20].into()));
    }

    #[test]
    fn the_keyboard_leaves_a_clear_strip_or_none() {
        let button = || vec![node(1, [0, 100, 100, 140], Flags::CLICKABLE)];
        assert_eq!(screen(button(), 110).clear_point(id(1)), Ok(Point::new(50, 105)));
        assert_eq!(screen(button(), 100).clear_point(id(1)), Err(Obstacle::Window(0)));
        assert_eq!([100, 110].map(|top| screen(button(), top).is_only_under_keyboard(id(1))), [true, false]);
        let twice_covered = screen([button(), button()].concat(), 100);
        assert!(!twice_covered.is_only_under_keyboard(id(1)));
    }

    #[test]
    fn a_blank_pager_as_large_as_the_window_covers_only_if_it_is_known_to_be_drawn_later() {
        let pager = |drawing_order| Node {
            class: "ViewPager".into(),
            drawing_order,
            ..node(1, [0, 0, 100, 200], Flags::SCROLLABLE)
        };
        let under = |order| screen(vec![node(1, [0, 0, 100, 20], Flags::CLICKABLE), pager(order)], 200);
        assert_eq!(under(0).clear_point(id(1)), Ok(Point::new(50, 10)));
        assert_eq!(under(0).hit(Point::new(50, 50)).unwrap().node, Some(id(2)));
        assert_eq!(under(2).clear_point(id(1)), Err(Obstacle::View(id(2))));
    }

    #[test]
    fn a_text_is_tapped_beside_its_link_unless_it_is_all_link() {
        let with_link = |text: &str| {
            let link = Node { text: "Terms".into(), ..node(2, [0, 0, 60, 20], Flags::CLICKABLE | Flags::LINK) };
            screen(vec![Node { text: text.into(), ..node(1, [0, 0, 100, 20], Flags::CLICKABLE) }, link], 200)
        };
        assert_eq!(with_link("Terms apply").clear_point(id(1)), Ok(Point::new(80, 10)));
        assert_eq!(with_link("Terms").clear_point(id(1)), Ok(Point::new(30, 10)));
    }

    #[test]
    fn a_speck_covers_nothing() {
        let specks = vec![node(1, [10, 10, 15, 18], Flags::CLICKABLE), node(1, [10, 10, 17, 18], Flags::CLICKABLE)];
        assert_eq!(screen(specks, 200).clear_point(id(1)), Ok(Point::new(12, 14)));
    }

    #[test]
    fn a_view_with_no_area_cannot_be_tapped() {
        let outline = screen(vec![node(1, [0, 0, 0, 0], Flags::CLICKABLE)], 200);
        assert_eq!(outline.clear_point(id(1)), Err(Obstacle::OffScreen));
    }
}
