//! Shell lines. A line is one operation, however many commands and inputs it has.

mod actions;
mod capture;
mod needs;
mod printer;
mod steps;
mod writes;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
pub use capture::Captures;
use parking_lot::Mutex;
use phoned_policy::shell::{self, Judgement, Step};
use phoned_proto::v1::RunShellResponse;
use phoned_proto::{Error, Reason, Result};
pub use printer::Ended;
use printer::Printer;
use steps::Steps;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use crate::device::{Feed, Permit, User};
use crate::gate::{Operation, Plan, Run};
use crate::privacy::{Located, ReadingSlot};

pub struct RunShell {
    line: String,
    judged: Judgement,
    user: User,
    captures: Arc<Captures>,
    streams: Streams,
}

/// A line's input and output, and their limits.
pub struct Streams {
    /// The first command that may read it gets it.
    pub stdin: Mutex<Option<Feed>>,
    pub responses: mpsc::Sender<Result<RunShellResponse>>,
    pub max_output_bytes: u64,
    pub timeout: Duration,
    /// What is read of a file is not masked, and fails in its place.
    pub exact: bool,
}

/// A line as it was judged.
pub struct Line {
    steps: Vec<Step>,
    /// Files that it replaces or removes with no rule, since they hold nothing but a capture.
    free_captures: Vec<Located>,
    /// Files that will hold nothing but what the line writes.
    own_files: Vec<Located>,
    /// The owner's files that it reads or lists.
    private_files: Vec<Located>,
    relies_on_standing_private: bool,
    _reading_slot: ReadingSlot,
}

impl RunShell {
    pub fn new(line: String, user: User, captures: Arc<Captures>, streams: Streams) -> Result<Self> {
        if line.trim().is_empty() || line.len() > shell::MAX_LINE_BYTES || line.contains('\0') {
            let hint =
                format!("give a command of up to {} bytes; there is no interactive shell", shell::MAX_LINE_BYTES);
            return Err(Error::invalid("that cannot be a shell line", hint));
        }
        Ok(Self { judged: shell::judge(&line), line, user, captures, streams })
    }

    fn timed_out(&self) -> Error {
        let message = format!("the command was killed at its deadline of {} s", self.streams.timeout.as_secs());
        Error::new(Reason::WaitTimeout, message, "check what it had done, or give it a longer timeout")
    }

    fn printer(&self) -> Printer {
        Printer::new(self.streams.responses.clone(), self.streams.max_output_bytes)
    }
}

#[async_trait]
impl Operation for RunShell {
    type Change = Line;
    type Output = Ended;

    fn intent(&self) -> String {
        let programs =
            if self.judged.programs.is_empty() { "a script".to_owned() } else { self.judged.programs.join(", ") };
        format!("run {programs}{}", if self.user == User::Daemon { " in Termux" } else { "" })
    }

    async fn plan(&self, run: &Run) -> Result<Plan<Line>> {
        needs::plan(self, run).await
    }

    async fn run(&self, permit: Permit<Line>, run: &Run) -> Result<Ended> {
        needs::journal_reads(run, &permit.change().private_files);
        let (deadline, stdin) = (Instant::now() + self.streams.timeout, self.streams.stdin.lock().take());
        let steps = Steps { shell: self, run, permit: &permit, stdin, printer: self.printer(), deadline };
        let ended = tokio::select! {
            biased;
            ended = steps.run_all() => ended?,
            () = run.when_interruptible(|| sleep_until(deadline)) => return Err(self.timed_out()),
        };
        writes::note_own(run, &permit.change().own_files).await;
        Ok(ended)
    }

    async fn repeat(&self, first: Ended) -> Result<Ended> {
        self.printer().repeat(&first).await;
        Ok(first)
    }
}
