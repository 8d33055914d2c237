//! Results in words, the same for a terminal and for a model.

use crate::v1::ActionResult;

impl ActionResult {
    /// What was done, whether anything changed, and the screen.
    pub fn to_text(&self) -> String {
        match &self.screen {
            Some(screen) if self.changed => format!("[{}]\n{}", self.summary, screen.text),
            Some(screen) => format!("[{}; the screen did not change]\n{}", self.summary, screen.text),
            None => format!("[{}]\n[the screen could not be read afterwards: {}]", self.summary, self.screen_error),
        }
    }
}
