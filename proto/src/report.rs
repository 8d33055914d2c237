//! Results in words, the same for a terminal and for a model.

use crate::text::quoted;
use crate::v1::{ActionResult, OwnerMessage};

impl OwnerMessage {
    /// A remark in square brackets, which no screen text can forge.
    pub fn to_text(&self) -> String {
        format!("[the owner says: {}]", quoted(&self.text))
    }
}

impl ActionResult {
    /// What was done, whether anything changed, and the screen. The owner's messages are not in it.
    pub fn to_text(&self) -> String {
        match &self.screen {
            Some(screen) if self.changed => format!("[{}]\n{}", self.summary, screen.text),
            Some(screen) => format!("[{}; the screen did not change]\n{}", self.summary, screen.text),
            None => format!("[{}]\n[the screen could not be read afterwards: {}]", self.summary, self.screen_error),
        }
    }
}
