//! What the suite found, as Markdown.

use std::fmt;
use std::time::{Duration, Instant};

use crate::phone::Outcome;

#[derive(Default)]
pub struct Report {
    pub heading: String,
    /// What `doctor --deep` printed.
    pub doctor: String,
    rows: Vec<(&'static str, Outcome<String>, Duration)>,
}

impl Report {
    /// Runs a step, and says whether it passed. A step that panics has failed, and the phone is still to be put back.
    pub fn step(&mut self, name: &'static str, step: impl FnOnce() -> Outcome<String>) -> bool {
        let started = Instant::now();
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(step));
        let outcome = outcome.unwrap_or_else(|_| Err("the suite itself failed; see its output".to_owned()));
        let passed = outcome.is_ok();
        self.rows.push((name, outcome, started.elapsed()));
        passed
    }

    pub fn failures(&self) -> Vec<&'static str> {
        self.rows.iter().filter(|(_, outcome, _)| outcome.is_err()).map(|(name, ..)| *name).collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "## {}\n\n| Step | Result | Seconds | Detail |\n|---|---|---|---|", self.heading)?;
        for (name, outcome, took) in &self.rows {
            let (result, detail) = outcome.as_ref().map_or_else(|why| ("**FAIL**", why), |what| ("ok", what));
            let detail = detail.trim().replace('|', "\\|").replace('\n', "; ");
            writeln!(f, "| {name} | {result} | {:.1} | {detail} |", took.as_secs_f64())?;
        }
        match self.doctor.trim_end() {
            "" => Ok(()),
            doctor => {
                writeln!(f, "\n<details><summary>phonectl doctor --deep</summary>\n\n```\n{doctor}\n```\n</details>")
            }
        }
    }
}
