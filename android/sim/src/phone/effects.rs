//! Carries out what an app's description says should happen.

use std::time::Duration;

use phoned_wire::Toast;
use serde_json::Value;

use super::Phone;
use super::app::OpenPage;
use super::catalog::{CompanionChange, Effect};
use super::keys::Key;

impl Phone {
    fn change_companion(&mut self, change: CompanionChange) {
        match change {
            CompanionChange::Toggle if !self.companion_enabled() => self.enable_companion(),
            CompanionChange::Toggle | CompanionChange::ForceStop => self.disable_companion(),
            CompanionChange::Uninstall => self.uninstall_companion(),
        }
    }

    /// Runs `effects` in the app at `index`, with `item` as `{item}`.
    pub(super) fn run_effects(&mut self, index: usize, effects: &'static [Effect], item: &str) {
        for effect in effects {
            let app = &mut self.apps[index];
            let extras = [("item", item)];
            match effect {
                Effect::Require(key) if !app.is_truthy(key) => return,
                Effect::Require(_) => {}
                Effect::Count(key) => app.count(key),
                Effect::Toggle(key) => app.toggle(key),
                Effect::Set(key, Value::String(template)) => app.set(key, app.fill(template, &extras)),
                Effect::Set(key, value) => app.set(&app.fill(key, &extras), value.clone()),
                Effect::Sum(key, list) => {
                    let price = |entry: &String| entry.rsplit_once('$')?.1.parse::<f64>().ok();
                    app.set(key, format!("${:.2}", app.entries(list).iter().filter_map(price).sum::<f64>()));
                }
                Effect::Run(name) => {
                    let routine = app.spec.routines.get(name).map_or(&[][..], Vec::as_slice);
                    self.run_effects(index, routine, item);
                }
                Effect::Companion(change) => self.change_companion(*change),
                Effect::Append(key, template) => {
                    let key = app.fill(key, &extras);
                    app.set(&key, [app.entries(&key), vec![app.fill(template, &extras)]].concat());
                }
                Effect::Remove(key, template) => {
                    let unwanted = app.fill(template, &extras);
                    app.set(key, Vec::from_iter(app.entries(key).into_iter().filter(|entry| *entry != unwanted)));
                }
                Effect::Open(page) => {
                    if std::mem::take(&mut app.first_pane_has_focus) {
                        app.stack.clear();
                    }
                    app.stack.push(OpenPage::new(page));
                    app.focus = None;
                    self.leave_page();
                }
                Effect::Dialog(page) => {
                    for view in app.spec.pages.get(page).into_iter().flat_map(|page| &page.views) {
                        app.scrolls.remove(view.id.as_str());
                    }
                    (app.dialog, app.focus) = (Some(OpenPage::new(page)), None);
                    self.leave_page();
                }
                Effect::Back => _ = self.close_page(index),
                Effect::Toast(template) => {
                    let (package, text) = (app.spec.package.clone(), app.fill(template, &extras));
                    self.toasts.push(Toast { at_ms: self.timers.uptime_ms(), package, text });
                }
                Effect::After(delay, later) => {
                    self.timers.schedule(Duration::from_millis(*delay), index, self.screen.id, later)
                }
                Effect::Launch(template) => {
                    let label = app.fill(template, &extras);
                    let spec = self.launchable().find(|spec| spec.label == label);
                    if let Some(spec) = spec {
                        self.switch_to(&spec.package);
                    }
                }
                Effect::Type(template) => {
                    let text = app.fill(template, &extras);
                    self.app_mut().insert(&text);
                }
                Effect::Press(name) => {
                    if let Some(key) = Key::parse(name) {
                        self.apply_key(key);
                    }
                }
            }
        }
    }
}
