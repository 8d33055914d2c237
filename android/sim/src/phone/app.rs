//! A running app: its state, and where in it the user is.

use std::collections::HashMap;

use phoned_wire::Rect;
use serde_json::{Map, Value};

use super::catalog::{AppSpec, Page};
use super::editor::Focus;
use super::window_ids;

/// A page or a dialog, in a window of its own.
#[derive(Clone, Copy)]
pub struct OpenPage {
    pub name: &'static str,
    pub window_id: i32,
}

impl OpenPage {
    pub fn new(name: &'static str) -> Self {
        Self { name, window_id: window_ids::next() }
    }
}

pub struct App {
    pub spec: &'static AppSpec,
    pub state: Map<String, Value>,
    pub main: OpenPage,
    /// The pages opened over `main`.
    pub stack: Vec<OpenPage>,
    pub dialog: Option<OpenPage>,
    /// Where a popup hangs.
    pub last_clicked: Rect,
    /// While `main` shows beside the top page.
    pub first_pane_has_focus: bool,
    pub focus: Option<Focus>,
    /// How far each list is scrolled, by its id.
    pub scrolls: HashMap<&'static str, i32>,
}

impl App {
    pub fn new(spec: &'static AppSpec) -> Self {
        Self {
            spec,
            state: spec.state.clone(),
            main: OpenPage::new("main"),
            stack: Vec::new(),
            dialog: None,
            last_clicked: Rect::new(16, 400, 1064, 500),
            first_pane_has_focus: false,
            focus: None,
            scrolls: HashMap::new(),
        }
    }

    /// What a force-stop does: the state stays, as though it were on disk.
    pub fn stop(&mut self) {
        *self = Self { state: std::mem::take(&mut self.state), ..Self::new(self.spec) };
    }

    /// What the loss of its task does: only the stored state stays.
    pub fn destroy(&mut self) {
        let old = std::mem::replace(self, Self::new(self.spec));
        self.take_stored_state(&old);
    }

    /// From another task of the same app.
    pub fn take_stored_state(&mut self, other: &Self) {
        let unsaved = self.spec.unsaved_keys();
        self.state.retain(|key, _| unsaved.contains(&key.as_str()));
        self.state.extend(other.state.clone().into_iter().filter(|(key, _)| !unsaved.contains(&key.as_str())));
    }

    pub fn top_page(&self) -> OpenPage {
        self.stack.last().copied().unwrap_or(self.main)
    }

    pub fn page_name(&self) -> &'static str {
        self.top_page().name
    }

    pub fn page(&self) -> Option<&'static Page> {
        self.spec.pages.get(self.page_name())
    }

    pub fn dialog_page(&self) -> Option<&'static Page> {
        self.spec.pages.get(self.dialog?.name)
    }

    pub fn text(&self, key: &str) -> String {
        self.state.get(key).map(display).unwrap_or_default()
    }

    pub fn number(&self, key: &str) -> i64 {
        self.state.get(key).and_then(Value::as_i64).unwrap_or(0)
    }

    pub fn fraction(&self, key: &str) -> f64 {
        self.state.get(key).and_then(Value::as_f64).unwrap_or(0.0)
    }

    pub fn entries(&self, key: &str) -> Vec<String> {
        self.state.get(key).and_then(Value::as_array).into_iter().flatten().map(display).collect()
    }

    pub fn is_truthy(&self, key: &str) -> bool {
        match self.state.get(key) {
            Some(Value::Bool(value)) => *value,
            Some(Value::Number(_)) => self.number(key) != 0,
            Some(Value::String(text)) => !text.is_empty(),
            Some(Value::Array(entries)) => !entries.is_empty(),
            _ => false,
        }
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.state.insert(key.to_owned(), value.into());
    }

    pub fn count(&mut self, key: &str) {
        self.set(key, self.number(key).saturating_add(1));
    }

    pub fn toggle(&mut self, key: &str) {
        self.set(key, !self.is_truthy(key));
    }

    /// Fills in each `{name}` from `extras`, then from the state. One pass, so typed braces stay as they are.
    pub fn fill(&self, template: &str, extras: &[(&str, &str)]) -> String {
        let mut filled = String::new();
        let mut rest = template;
        while let Some((before, (name, after))) =
            rest.split_once('{').and_then(|(before, tail)| Some((before, tail.split_once('}')?)))
        {
            filled += before;
            let extra = |name| extras.iter().find(|(extra, _)| *extra == name).map(|(_, value)| *value);
            match (extra(name), name.strip_prefix("item.")) {
                (Some(value), _) => filled += value,
                (None, Some(field)) => filled += &field_of(extra("item").unwrap_or_default(), field),
                (None, None) => filled += &self.text(name),
            }
            rest = after;
        }
        filled + rest
    }
}

/// An entry that is an object reaches a view as JSON.
fn field_of(item: &str, field: &str) -> String {
    serde_json::from_str::<Value>(item).ok().and_then(|item| item.get(field).map(display)).unwrap_or_default()
}

fn display(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
