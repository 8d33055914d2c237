//! Runs the steps of a line that has been allowed, and streams what they print.

use std::time::Duration;

use futures_util::{FutureExt, StreamExt};
use phoned_policy::shell::{Access, Run, Source, Stdin, Step, When};
use phoned_proto::v1::RunShellResponse;
use phoned_proto::{Error, Reason, Result};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::{Plan, actions, adb_shell, capture, privacy};
use crate::gate::Order;
use crate::ops::files::{self, Files};
use crate::phone::adb::Chunk;
use crate::phone::place::{Feed, Place, Process, feed_of};

/// A prompt has no line break, and is shown once nothing has followed it for this long.
const HOLD: Duration = Duration::from_millis(200);
/// Where input cannot be streamed, how long a command that may not want any waits for some.
const STDIN_GRACE: Duration = Duration::from_millis(500);
const MESSAGE_BYTES: usize = 512 << 10;
const KILLED: u8 = 137;

pub struct Printer {
    pub responses: mpsc::Sender<Result<RunShellResponse>>,
    /// How much more may be printed.
    pub room: u64,
    pub truncated: bool,
}

impl Printer {
    async fn print(&mut self, bytes: &[u8], is_error: bool) {
        let fitting = bytes.len().min(self.room.try_into().unwrap_or(usize::MAX));
        self.room -= fitting as u64;
        self.truncated |= fitting < bytes.len();
        for piece in bytes[..fitting].chunks(MESSAGE_BYTES) {
            let (stdout, stderr) = if is_error { (Vec::new(), piece.to_vec()) } else { (piece.to_vec(), Vec::new()) };
            self.send(RunShellResponse { stdout, stderr, ..RunShellResponse::default() }).await;
        }
    }

    async fn send(&self, response: RunShellResponse) {
        let _ = self.responses.send(Ok(response)).await;
    }
}

pub struct Session<'a> {
    pub files: &'a Files,
    pub order: &'a Order,
    /// The first command that may read it gets it.
    pub stdin: Option<Feed>,
    pub printer: Printer,
    pub status: u8,
}

impl Session<'_> {
    pub async fn run(&mut self, plan: &Plan, deadline: Duration) -> Result<()> {
        timeout(deadline, self.run_steps(plan)).await.unwrap_or_else(|_| {
            let message = format!("the command was killed at its deadline of {} s", deadline.as_secs());
            Err(Error::new(Reason::WaitTimeout, message, "check what it had done, or give it a longer timeout"))
        })
    }

    async fn run_steps(&mut self, plan: &Plan) -> Result<()> {
        for step in &plan.steps {
            if step.when != When::Always && (step.when == When::AfterSuccess) != (self.status == 0) {
                continue;
            }
            self.status = match (&step.source, &plan.pass) {
                // The gate itself stops an action at Pause, and never halfway.
                (Source::Input(_), _) | (_, None) => self.run_step(step, plan).await?,
                (_, Some(pass)) => pass.run(self.run_step(step, plan)).await?,
            };
            if self.printer.truncated {
                self.status = KILLED;
                break;
            }
        }
        Ok(())
    }

    async fn run_step(&mut self, step: &Step, plan: &Plan) -> Result<u8> {
        let (files, viewer) = (self.files, &self.order.caller);
        let takes_captures = match &step.source {
            Source::Run(run) => run.paths.iter().any(|path| path.access == Access::Remove),
            source => matches!(source, Source::Capture { .. }),
        };
        if takes_captures {
            capture::check_unchanged(files, &plan.free_captures).await?;
        }
        let (printed, status) = match &step.source {
            Source::Input(input) => {
                for action in actions::of(input)? {
                    let order = Order {
                        caller: viewer.clone(),
                        lease: self.order.lease.clone(),
                        request_id: String::new(),
                        digest: 0,
                    };
                    files.gate.drive(order, action).await?;
                }
                return Ok(0);
            }
            Source::Capture { kind, file, is_quiet } => {
                let printed = capture::take(files, viewer, *kind, file.as_deref()).await?;
                (if *is_quiet { Vec::new() } else { printed }, 0)
            }
            Source::Run(run) => {
                let place = match (plan.as_termux, &files.termux) {
                    (true, termux) => Place::Termux(termux.as_ref().ok_or_else(files::not_in_termux)?.path.clone()),
                    (false, _) => adb_shell(files).await?,
                };
                let line = if run.uses_status {
                    format!("{{ (exit {}); {}; }}", self.status, run.line)
                } else {
                    run.line.clone()
                };
                // A filter could cut a secret up or encode it, so it gets the text only once that is masked.
                // A file gets it as it is, and is masked when it is read.
                let is_masked_first = step.filter.as_ref().is_some_and(|filter| !filter.is_redirection())
                    && !files.observer.secrets.is_empty()
                    && !run.is_endless
                    && run.stdin == Stdin::Ignored;
                if !is_masked_first && !privacy::has_records(run.shows) {
                    let line = step.filter.as_ref().map_or(line.clone(), |filter| filter.after(&line));
                    return self.run_on_phone(&place, &line, run).await;
                }
                let mut output = place.start(&line, None)?.collect().await?;
                if privacy::has_records(run.shows) {
                    output.stdout = privacy::without_denied(viewer, run.shows, &output.stdout);
                }
                let mask = |bytes| {
                    let mut masker = files.observer.shell_masker();
                    ([masker.push(bytes), masker.finish()].concat(), masker.has_masked)
                };
                let (printed, has_masked) = mask(output.stdout);
                self.printer.print(&mask(output.stderr).0, true).await;
                if has_masked && step.filter.as_ref().is_some_and(|filter| !filter.paths.is_empty()) {
                    self.printer
                        .print(b"phoned: a secret of the owner's is masked in what goes to the file\n", true)
                        .await;
                }
                (printed, output.code)
            }
        };
        match &step.filter {
            Some(filter) => {
                let filtered = self.relay(adb_shell(files).await?.start(&filter.line, Some(feed_of(printed)))?).await?;
                Ok(if filter.is_redirection() { filtered.max(status) } else { filtered })
            }
            None => {
                self.printer.print(&printed, false).await;
                Ok(status)
            }
        }
    }

    async fn run_on_phone(&mut self, place: &Place, line: &str, run: &Run) -> Result<u8> {
        let mut stdin = self.stdin.take_if(|_| run.stdin != Stdin::Ignored);
        self.printer.send(RunShellResponse { reads_stdin: stdin.is_some(), ..RunShellResponse::default() }).await;
        let mut missed = None;
        if let Some(mut feed) = stdin.take() {
            stdin = match run.stdin {
                Stdin::Bytes(size) => Some(first_bytes(feed, size)),
                Stdin::Maybe if !place.streams_stdin() => match timeout(STDIN_GRACE, feed.next()).await {
                    Ok(first) => first.map(|first| futures_util::stream::iter([first]).chain(feed).boxed()),
                    Err(_) => {
                        missed = Some(feed);
                        None
                    }
                },
                _ => Some(feed),
            };
        }
        let status = self.relay(place.start(line, stdin)?).await?;
        if missed.is_some_and(|mut feed| matches!(feed.next().now_or_never(), Some(Some(Ok(_))))) {
            self.printer
                .print(b"phoned: the standard input came too late, and the command ran without it\n", true)
                .await;
        }
        if run.paths.iter().any(|path| matches!(path.access, Access::Remove | Access::Move)) {
            capture::forget_removed(self.files, place).await;
        }
        Ok(status)
    }

    async fn relay(&mut self, mut process: Process) -> Result<u8> {
        let mut maskers = [(); 2].map(|()| self.files.observer.shell_masker());
        while !self.printer.truncated {
            let is_holding = maskers.iter().any(|masker| masker.is_holding());
            let chunk = tokio::select! {
                biased;
                chunk = process.next() => Some(chunk?),
                () = tokio::time::sleep(HOLD), if is_holding => None,
            };
            match chunk {
                Some(Chunk::Stdout(bytes)) => self.printer.print(&maskers[0].push(bytes), false).await,
                Some(Chunk::Stderr(bytes)) => self.printer.print(&maskers[1].push(bytes), true).await,
                end => {
                    self.printer.print(&maskers[0].finish(), false).await;
                    self.printer.print(&maskers[1].finish(), true).await;
                    if let Some(Chunk::Exit(code)) = end {
                        return Ok(code);
                    }
                }
            }
        }
        Ok(KILLED)
    }
}

/// Ends after `size` bytes without waiting for more, since `adb install` never closes its stream.
fn first_bytes(feed: Feed, size: u64) -> Feed {
    Box::pin(futures_util::stream::unfold((feed, size), |(mut feed, left)| async move {
        if left == 0 {
            return None;
        }
        let mut piece = feed.next().await?;
        let length = piece.as_mut().map_or(0, |bytes| {
            bytes.truncate(left.try_into().unwrap_or(usize::MAX));
            bytes.len()
        });
        Some((piece, (feed, left - length as u64)))
    }))
}
