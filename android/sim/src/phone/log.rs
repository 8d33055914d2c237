//! The record of every input that reached an app, or was injected into the overlay: one JSON line each.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use phoned_wire::frame::{PACKAGE, Stroke, ViewAction};
use phoned_wire::{Node, Point};
use serde::Serialize;
use serde_json::{Value, json};

use super::touch::Touch;
use super::{MAIN_DISPLAY, clock};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    Adb,
    Companion,
    Finger,
}

pub struct InputLog {
    file: Option<File>,
    /// The display that inputs go to now.
    pub(super) display: u32,
}

impl InputLog {
    pub fn new(file: Option<File>) -> Self {
        Self { file, display: MAIN_DISPLAY }
    }

    pub fn tap(&mut self, touch: &Touch, held: Duration) {
        self.touch(json!({"kind": "tap", "hold_ms": held.as_millis()}), touch);
    }

    pub fn swipe(&mut self, touch: &Touch, to: Point, held: Duration, total: Duration) {
        let line = json!({
            "kind": "swipe", "to_x": to.x, "to_y": to.y,
            "hold_ms": held.as_millis(), "duration_ms": total.as_millis(),
        });
        self.touch(line, touch);
    }

    fn touch(&mut self, mut line: Value, touch: &Touch) {
        (line["x"], line["y"]) = (touch.from.x.into(), touch.from.y.into());
        line["began_unix_us"] = clock::unix_us().saturating_sub(touch.landed.elapsed().as_micros() as u64).into();
        self.write(line, &touch.package, touch.via);
    }

    pub fn strokes(&mut self, strokes: &[Stroke], package: &str) {
        self.write(json!({"kind": "strokes", "strokes": strokes}), package, Via::Companion);
    }

    pub fn view_action(&mut self, view: &Node, action: &ViewAction, package: &str) {
        let mut line = json!({"kind": "view_action", "id": view.id, "bounds": view.bounds});
        match action {
            ViewAction::Named(named) => line["text"] = named.name.as_str().into(),
            ViewAction::Link { text, .. } => line["text"] = text.as_str().into(),
            ViewAction::SetRange { value } => line["value"] = (*value).into(),
        }
        self.write(line, package, Via::Companion);
    }

    pub fn text(&mut self, text: &str, package: &str, via: Via) {
        self.write(json!({"kind": "text", "text": text}), package, via);
    }

    pub fn key(&mut self, name: &str, package: &str, via: Via) {
        self.write(json!({"kind": "key", "text": name}), package, via);
    }

    pub fn launch(&mut self, package: &str, url: Option<&str>, via: Via) {
        let mut line = json!({"kind": "launch", "text": package});
        if let Some(url) = url {
            line["url"] = url.into();
        }
        self.write(line, package, via);
    }

    pub fn notification(&mut self, did: &str, tag: &str, text: &str, package: &str) {
        self.write(json!({"kind": "notification", "did": did, "tag": tag, "text": text}), package, Via::Companion);
    }

    pub fn overlay_touch(&mut self, at: Point, via: Via) {
        self.overlay(json!({"kind": "overlay", "input": "touch", "x": at.x, "y": at.y}), via);
    }

    /// `input` is `text` or `key`.
    pub fn overlay_text(&mut self, input: &str, text: &str, via: Via) {
        self.overlay(json!({"kind": "overlay", "input": input, "text": text}), via);
    }

    /// The owner's use of their own controls is no input to an app.
    fn overlay(&mut self, line: Value, via: Via) {
        if via != Via::Finger {
            self.write(line, PACKAGE, via);
        }
    }

    fn write(&mut self, mut line: Value, package: &str, via: Via) {
        let Some(file) = &mut self.file else { return };
        line["package"] = package.into();
        line["display"] = self.display.into();
        line["via"] = json!(via);
        line["unix_us"] = clock::unix_us().into();
        if line["began_unix_us"].is_null() {
            line["began_unix_us"] = line["unix_us"].clone();
        }
        // One write, so that a reader never meets half a line.
        if let Err(error) = file.write_all(format!("{line}\n").as_bytes()) {
            eprintln!("simphone: cannot write the input log: {error}");
        }
    }
}
