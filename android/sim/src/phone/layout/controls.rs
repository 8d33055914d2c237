//! The nodes of the controls that hold a value, and of links, shaped as Android's widgets report them.

use phoned_wire::{Flags, NamedAction, Node, Range, Rect};

use super::{Instance, Layout, Parent, node};
use crate::phone::catalog::{Kind, RangeSpec, ViewSpec};
use crate::phone::editor::CHARACTER_WIDTH;

const LINE_HEIGHT: i32 = 50;

impl Layout<'_> {
    /// What only the companion and the shell reader learn.
    pub(super) fn describe_extras(&self, Instance { spec, item, .. }: &Instance, node: &mut Node) {
        let is_unchecked = node.is(Flags::CHECKABLE) && !node.is(Flags::CHECKED);
        node.state = self.fill(if is_unchecked { &spec.state_unchecked } else { &spec.state }, item);
        node.error = self.fill(&spec.error, item);
        node.flags.set(Flags::INVALID, !node.error.is_empty());
        node.actions =
            spec.actions.iter().map(|action| NamedAction { id: action.id, name: action.name.clone() }).collect();
        if let Some(range) = spec.range.filter(|_| spec.kind == Kind::Slider) {
            self.describe_slider(spec, range, node);
        }
    }

    fn describe_slider(&self, spec: &ViewSpec, range: RangeSpec, node: &mut Node) {
        let RangeSpec { min, max, .. } = range;
        let current = self.app.fraction(&spec.key) as f32;
        node.range = Some(Range { min, max, current, whole: range.is_whole() });
        node.flags.remove(Flags::CLICKABLE);
        node.flags.set(Flags::SETS_RANGE, !range.touch_only);
        if node.state.is_empty() {
            node.state = format!("{:.0}%", (current - min) / (max - min) * 100.0);
        }
    }

    /// A NumberPicker is one view that describes three. At an end that does not wrap, a button is missing.
    pub(super) fn picker(&mut self, spec: &'static ViewSpec, position: usize, parent: Parent, area: Rect) {
        let [before, after] = [-1, 1].map(|steps| self.app.option_beside(spec, steps));
        let flags = &mut self.views[position].node.flags;
        flags.remove(Flags::CLICKABLE | Flags::FOCUSABLE);
        flags.insert(Flags::SCROLLABLE);
        flags.set(Flags::SCROLLS_BACKWARD, before.is_some());
        flags.set(Flags::SCROLLS_FORWARD, after.is_some());
        let third = area.height() / 3;
        for (row, option) in (0..).zip([before, Some(self.app.text(&spec.key)), after]) {
            let Some(text) = option else { continue };
            let mut part = Node { text, ..node("android.widget.Button") };
            part.flags |= Flags::CLICKABLE | Flags::LONG_CLICKABLE;
            if row == 1 {
                (part.class, part.id) = ("android.widget.EditText".into(), "android:id/numberpicker_input".into());
                part.flags |= Flags::EDITABLE | Flags::FOCUSABLE;
            }
            let (top, item) = (area.top + row * third, part.text.clone());
            if let Some(view) = self.push(parent, Rect { top, bottom: top + third, ..area }, part) {
                (view.spec, view.item) = (Some(spec), item);
            }
        }
    }

    /// A Spinner calls itself scrollable, though no finger moves it.
    pub(super) fn dropdown(&mut self, spec: &ViewSpec, position: usize, parent: Parent, area: Rect) {
        self.views[position].node.flags |= Flags::SCROLLABLE | Flags::LONG_CLICKABLE;
        let (id, text) = ("android:id/text1".into(), self.app.text(&spec.key));
        let bounds = Rect { right: area.right - self.px(126), ..area };
        self.push(parent, bounds, Node { id, text, ..node("android.widget.TextView") });
    }

    /// One node for each line of each link. The text breaks at the view's edge, even inside a word.
    pub(super) fn links(&mut self, spec: &'static ViewSpec, position: usize, parent: Parent, area: Rect) {
        let (width, height) = (self.px(CHARACTER_WIDTH).max(1), self.px(LINE_HEIGHT));
        let columns = (area.width() / width).max(1);
        let count = |text: &str| text.chars().count() as i32;
        let top = area.center().y - (count(&spec.text) + columns - 1) / columns * height / 2;
        for link in &spec.children {
            // Android does not call a view with links clickable, not even a checkbox.
            self.views[position].node.flags.remove(Flags::CLICKABLE);
            self.views[position].node.flags.insert(Flags::FOCUSABLE);
            let Some((before, _)) = spec.text.split_once(&link.text) else { continue };
            let (start, end) = (count(before), count(before) + count(&link.text));
            for line in start / columns..=(end - 1) / columns {
                let x = |offset: i32| area.left + (offset - line * columns).clamp(0, columns) * width;
                let bounds = Rect::new(x(start), top + line * height, x(end), top + (line + 1) * height);
                let mut part = Node { text: link.text.clone(), ..node("link") };
                part.flags |= Flags::LINK | Flags::CLICKABLE;
                part.flags.set(Flags::LINK_CONTINUED, line > start / columns);
                if let Some(view) = self.push(parent, bounds, part) {
                    view.spec = Some(link);
                }
            }
        }
    }
}
