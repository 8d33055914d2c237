//! Editing the field that has input focus.

use std::ops::Range;

use super::app::App;
use super::catalog::{Format, ViewSpec};

/// Pixels per character, for placing the cursor where a field is tapped.
pub const CHARACTER_WIDTH: i32 = 20;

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
        if field.format == Some(Format::Box) && !typed.is_empty() {
            return self.fill_boxes(typed);
        }
        let kept = text.len() - selection.len();
        let room = field.max_length.map_or(usize::MAX, |limit| limit.saturating_sub(kept));
        text.splice(selection.clone(), typed.chars().take(room));
        let cursor = selection.start + text.len() - kept;
        self.select(cursor..cursor);
        let text = String::from_iter(text);
        let shown = field.format.as_ref().map_or_else(|| text.clone(), |format| formatted(format, &text));
        if shown != text {
            self.select(usize::MAX..usize::MAX);
        }
        self.set(&field.key, shown);
    }

    /// A full box takes nothing more, and the last keeps focus.
    fn fill_boxes(&mut self, typed: &str) {
        for character in typed.chars().take(if self.is_truthy("spreads") { usize::MAX } else { 1 }) {
            let Some((field, text, selection)) = self.editing() else { return };
            if text.len() > selection.len() {
                return;
            }
            self.set(&field.key, character.to_string());
            self.select(1..1);
            if self.fields().last().is_some_and(|last| last.key != field.key) {
                self.focus_next();
                self.select_all();
            }
        }
    }

    /// Deletes the selection, or else one character beside the cursor.
    pub fn delete(&mut self, forward: bool) {
        let Some((_, _, Range { start, end })) = self.editing() else { return };
        if start == end {
            self.select(if forward { start..end + 1 } else { start.saturating_sub(1)..end });
        }
        self.insert("");
    }

    fn fields(&self) -> Vec<&'static ViewSpec> {
        let views = self.page().into_iter().flat_map(|page| &page.views);
        views
            .flat_map(|view| std::iter::once(view).chain(&view.children))
            .filter(|view| view.kind == super::catalog::Kind::Field)
            .collect()
    }

    /// Moves focus to the page's next field.
    pub fn focus_next(&mut self) {
        let fields = self.fields();
        let current =
            self.focus.as_ref().and_then(|focus| fields.iter().position(|field| field.key == focus.field.key));
        if let Some(field) = current.and_then(|index| fields.get(index + 1)).or(fields.first()) {
            self.focus_at(field, i32::MAX);
        }
    }
}

fn formatted(format: &Format, text: &str) -> String {
    let mut digits = text.chars().filter(char::is_ascii_digit).peekable();
    match format {
        Format::Pattern(pattern) => {
            let place = |slot| digits.peek().is_some().then(|| if slot == '#' { digits.next() } else { Some(slot) })?;
            pattern.chars().map_while(place).collect()
        }
        Format::Thousands => {
            let digits: Vec<char> = digits.collect();
            digits.rchunks(3).rev().map(String::from_iter).collect::<Vec<_>>().join(",")
        }
        Format::Capitals => text.to_uppercase(),
        Format::Drops(unwanted) => text.chars().filter(|character| !unwanted.contains(*character)).collect(),
        Format::Box => text.to_owned(),
    }
}
