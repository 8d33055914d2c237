//! Editing the field that has input focus.

use std::ops::Range;

use super::app::App;
use super::catalog::ViewSpec;

/// Pixels per character, for placing the cursor where a field is tapped.
const CHARACTER_WIDTH: i32 = 20;

pub struct Focus {
    pub field: &'static ViewSpec,
    /// In characters. Empty for a plain cursor.
    selection: Range<usize>,
}

impl App {
    /// As on Android, a tap on the text leaves the cursor inside it.
    pub fn focus_at(&mut self, field: &'static ViewSpec, x: i32) {
        let cursor = usize::try_from(x / CHARACTER_WIDTH).unwrap_or(0);
        self.focus = Some(Focus { field, selection: cursor..cursor });
    }

    /// The focused field's text, and its selection kept within that, since the app may have changed the text.
    fn editing(&self) -> Option<(&'static ViewSpec, Vec<char>, Range<usize>)> {
        let Focus { field, selection } = self.focus.as_ref()?;
        let text: Vec<char> = self.text(&field.key).chars().collect();
        let selection = selection.start.min(text.len())..selection.end.min(text.len());
        Some((field, text, selection))
    }

    pub fn select(&mut self, selection: Range<usize>) {
        if let Some(focus) = &mut self.focus {
            focus.selection = selection;
        }
    }

    pub fn select_all(&mut self) {
        self.select(0..usize::MAX);
    }

    pub fn move_cursor(&mut self, by: isize) {
        if let Some((_, _, selection)) = self.editing() {
            let cursor = if by < 0 { selection.start } else { selection.end }.saturating_add_signed(by);
            self.select(cursor..cursor);
        }
    }

    /// Replaces the selection, with as much of `typed` as the field has room for.
    pub fn insert(&mut self, typed: &str) {
        let Some((field, mut text, selection)) = self.editing() else { return };
        let kept = text.len() - selection.len();
        let room = field.max_length.map_or(usize::MAX, |limit| limit.saturating_sub(kept));
        text.splice(selection.clone(), typed.chars().take(room));
        let cursor = selection.start + text.len() - kept;
        self.select(cursor..cursor);
        self.set(&field.key, String::from_iter(text));
    }

    /// Deletes the selection, or else one character beside the cursor.
    pub fn delete(&mut self, forward: bool) {
        let Some((_, _, Range { start, end })) = self.editing() else { return };
        if start == end {
            self.select(if forward { start..end + 1 } else { start.saturating_sub(1)..end });
        }
        self.insert("");
    }

    /// Moves focus to the page's next field.
    pub fn focus_next(&mut self) {
        let views = self.page().into_iter().flat_map(|page| &page.views);
        let fields: Vec<&'static ViewSpec> = views
            .flat_map(|view| std::iter::once(view).chain(&view.children))
            .filter(|view| view.kind == super::catalog::Kind::Field)
            .collect();
        let current =
            self.focus.as_ref().and_then(|focus| fields.iter().position(|field| field.key == focus.field.key));
        if let Some(field) = current.and_then(|index| fields.get(index + 1)).or(fields.first()) {
            self.focus_at(field, i32::MAX);
        }
    }
}
