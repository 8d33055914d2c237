//! Changing a slider, a picker or a row, by a finger or by the companion's `view_action`.

use phoned_wire::frame::{ViewAction, ViewAddress};
use phoned_wire::{Flags, Node};
use serde_json::Value;

use super::Phone;
use super::app::App;
use super::catalog::{RangeSpec, ViewSpec};
use super::scene::{Layer, View};

impl RangeSpec {
    pub fn is_whole(self) -> bool {
        self.step >= 1.0
    }

    /// The nearest value that the slider can rest on.
    fn snapped(self, value: f32) -> Value {
        let value = value.clamp(self.min, self.max);
        match self.is_whole() {
            true => ((self.min + ((value - self.min) / self.step).round() * self.step) as i64).into(),
            false => ((f64::from(value) * 1e4).round() / 1e4).into(),
        }
    }
}

fn options(picker: &ViewSpec) -> Vec<String> {
    let numbers = |range: RangeSpec| (range.min as i64..=range.max as i64).map(|number| number.to_string()).collect();
    picker.range.map_or_else(|| picker.options.clone(), numbers)
}

impl App {
    /// What a picker shows `steps` below its value. None beyond an end that does not wrap.
    pub fn option_beside(&self, picker: &ViewSpec, steps: i32) -> Option<String> {
        let (options, value) = (options(picker), self.text(&picker.key));
        let place = options.iter().position(|option| *option == value)? as i32 + steps;
        let place = if picker.wraps { place.rem_euclid(options.len() as i32) } else { place };
        options.get(usize::try_from(place).ok()?).cloned()
    }

    pub fn choose(&mut self, spec: &ViewSpec, option: &str) {
        self.set(&spec.key, option.parse::<i64>().map_or_else(|_| Value::from(option), Value::from));
    }

    pub fn slide_to(&mut self, slider: &ViewSpec, value: f32) {
        if let Some(range) = slider.range {
            self.set(&slider.key, range.snapped(value));
        }
    }
}

impl Phone {
    /// A slider that confirms something does so at its end, and springs back from anywhere.
    pub(super) fn release_slider(&mut self, app: usize, slider: &'static ViewSpec) {
        let Some(range) = slider.range.filter(|_| !slider.slide.is_empty()) else { return };
        let is_at_end = self.apps[app].fraction(&slider.key) >= range.max.into();
        self.apps[app].slide_to(slider, range.min);
        if is_at_end {
            self.run_effects(app, &slider.slide, "");
        }
    }

    /// None unless exactly one view that the service can see fits `address` and offers `action`.
    pub fn act_on_view(&mut self, address: &ViewAddress, action: &ViewAction) -> Option<()> {
        let scene = self.screen.scene.clone();
        let is_listed = scene.tree.windows.iter().any(|window| window.id == Some(address.window));
        let layer = scene.layers.iter().find(|layer| is_listed && layer.window.id == Some(address.window))?;
        let is_seen = |node: &Node| !(scene.hides_sensitive && node.is(Flags::SENSITIVE));
        let mut fitting = (0..layer.views.len())
            .filter(|place| fits(layer, *place, address, is_seen))
            .map(|place| &layer.views[place])
            .filter(|view| offers(&view.node, action));
        let (Some(View { spec, item, node, .. }), None) = (fitting.next(), fitting.next()) else { return None };
        self.timers.note_activity();
        self.log.view_action(node, action, &layer.window.package);
        let spec = (*spec)?;
        match action {
            ViewAction::Link { text, nth } => {
                let link = spec.children.iter().filter(|link| link.text == *text).nth(*nth as usize)?;
                // Only a finger also reaches the view around it.
                self.run_effects(layer.app, link.tap.get(..1)?, item);
            }
            ViewAction::Named(named) => {
                let offered = spec.actions.iter().find(|offered| offered.id == named.id)?;
                self.run_effects(layer.app, &offered.run, item);
            }
            ViewAction::SetRange { value } => {
                // A SeekBar cuts the fraction off.
                let value = if spec.range?.is_whole() { value.trunc() } else { *value };
                self.apps[layer.app].slide_to(spec, value);
                self.release_slider(layer.app, spec);
            }
        }
        Some(())
    }
}

fn fits(layer: &Layer, place: usize, address: &ViewAddress, is_seen: impl Fn(&Node) -> bool + Copy) -> bool {
    let node = &layer.views[place].node;
    let inside = layer.views[place + 1..].iter().map(|view| &view.node).take_while(|inner| inner.depth > node.depth);
    let family = std::iter::once(node).chain(inside).filter(move |node| is_seen(node));
    let is_said =
        |text: &String| family.clone().any(|node| node.text.starts_with(text) || node.description.starts_with(text));
    is_seen(node)
        && (node.bounds, &node.class, &node.id) == (address.bounds, &address.class, &address.id)
        && address.texts.iter().all(is_said)
}

fn offers(node: &Node, action: &ViewAction) -> bool {
    match action {
        ViewAction::Named(named) => node.actions.contains(named),
        ViewAction::Link { text, .. } => node.text.contains(text),
        ViewAction::SetRange { .. } => node.is(Flags::SETS_RANGE),
    }
}
