//! The person at the terminal, as a run's operator.

use std::io::{IsTerminal, Write};
use std::sync::LazyLock;

use futures_util::future::BoxFuture;
use phoned_proto::text::{json_line, one_line, printable};
use phoned_proto::unix::{self, Signal};
use phoned_proto::{Error, Result};
use tokio::sync::{Mutex, mpsc};
use tokio_util::sync::CancellationToken;

use crate::event::Event;
use crate::operator::{Operator, OperatorQuestion};

/// A plain thread, since a read of stdin cannot be cancelled and would keep the runtime from ending.
static LINES: LazyLock<Mutex<mpsc::Receiver<String>>> = LazyLock::new(|| {
    let (sender, receiver) = mpsc::channel(16);
    std::thread::spawn(move || {
        std::io::stdin().lines().map_while(|line| sender.blocking_send(line.ok()?).ok()).count()
    });
    Mutex::new(receiver)
});

/// A closed pipe is no reason to leave a phone half driven, so errors are dropped.
pub fn progress(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

pub fn result(text: &str) {
    let _ = writeln!(std::io::stdout(), "{}", printable(text));
}

pub fn json(value: &serde_json::Value) {
    let _ = writeln!(std::io::stdout(), "{}", json_line(value));
}

/// A list that is never in memory as a whole.
pub fn json_list(values: impl Iterator<Item = serde_json::Value>) {
    let mut out = std::io::stdout().lock();
    let _ = write!(out, "[");
    for (index, value) in values.enumerate() {
        let _ = write!(out, "{}{}", if index == 0 { "" } else { "," }, json_line(&value));
    }
    let _ = writeln!(out, "]");
}

/// Rows under their headings, in columns.
pub fn table(headings: &[&str], rows: Vec<Vec<String>>) {
    let headings = headings.iter().map(|heading| (*heading).to_owned()).collect();
    let rows: Vec<Vec<_>> =
        [headings].iter().chain(&rows).map(|row| row.iter().map(|cell| one_line(cell)).collect()).collect();
    let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    for row in &rows {
        let cells =
            row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width(column).unwrap_or_default()));
        result(cells.collect::<Vec<_>>().join("  ").trim_end());
    }
}

/// Cancelled by Ctrl-C, by `kill`, and when the terminal closes.
pub fn stop_signal() -> Result<CancellationToken> {
    // Under nohup the output is no terminal, and a hang-up must stay ignored.
    let hangup = std::io::stderr().is_terminal().then_some(Signal::Hangup);
    cancelled_by([Signal::Interrupt, Signal::Terminate].into_iter().chain(hangup))
}

/// Cancelled by Ctrl-C alone.
pub fn interrupt_signal() -> Result<CancellationToken> {
    cancelled_by([Signal::Interrupt])
}

fn cancelled_by(kinds: impl IntoIterator<Item = Signal>) -> Result<CancellationToken> {
    let stop = CancellationToken::new();
    for kind in kinds {
        let (caught, stop) = (unix::catch(kind).map_err(Error::internal)?, stop.clone());
        tokio::spawn(async move {
            caught.await;
            stop.cancel();
        });
    }
    Ok(stop)
}

/// A late answer to the last question must not confirm the next. A pipe has its answers ready on purpose.
pub async fn forget_typed_lines() {
    let mut lines = LINES.lock().await;
    while std::io::stdin().is_terminal() && lines.try_recv().is_ok() {}
}

/// `None` once stdin is closed.
pub async fn next_line() -> Option<String> {
    LINES.lock().await.recv().await.map(|line| line.trim().to_owned())
}

pub struct Terminal {
    pub shows_steps: bool,
}

impl Operator for Terminal {
    fn show(&self, event: &Event) {
        let is_shown = match event {
            // The command prints these, after the answer.
            Event::End(_) | Event::Verdict(_) => false,
            Event::Step(step) if ["finish", "hand_back"].contains(&step.choice.tool.as_str()) => {
                self.shows_steps && step.verdict != crate::event::Step::ALLOWED
            }
            Event::Notice { text } => self.shows_steps || !text.starts_with("setup: "),
            _ => self.shows_steps,
        };
        if let Some(text) = event.to_text().filter(|_| is_shown) {
            progress(&text);
        }
    }

    fn ask<'a>(&'a self, question: &'a OperatorQuestion) -> BoxFuture<'a, Option<String>> {
        Box::pin(async move {
            forget_typed_lines().await;
            progress(&match question {
                OperatorQuestion::Open(text) => format!("    the model asks: {}", one_line(text)),
                OperatorQuestion::Confirm(action) => {
                    format!("    {}? [y/N, or say what to do instead]", one_line(action))
                }
            });
            next_line().await
        })
    }
}
