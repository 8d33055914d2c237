//! Runs the steps of a line that has been allowed, and streams what they print.

use std::time::Duration;

use futures_util::{FutureExt, StreamExt};
use phoned_policy::Rule;
use phoned_policy::shell::{self, Access, Source, Stdin, Step, When};
use phoned_proto::Result;
use phoned_proto::v1::RunShellResponse;
use tokio::time::{Instant, timeout};

use super::printer::{Ended, Printer};
use super::{Line, RunShell, actions};
use crate::device::{Chunk, Command, Feed, Permit, feed_of};
use crate::gate::Run;
use crate::privacy::MaskedOutput;

/// Where input cannot be streamed, how long a command that may not want any waits for some.
const STDIN_GRACE: Duration = Duration::from_millis(500);
const KILLED: u8 = 137;

pub struct Steps<'a> {
    pub shell: &'a RunShell,
    pub run: &'a Run,
    pub permit: &'a Permit<Line>,
    pub stdin: Option<Feed>,
    pub printer: Printer,
    pub deadline: Instant,
}

fn changes(command: &shell::Run) -> bool {
    command.rule.is_some_and(|rule| rule != Rule::Private) || command.paths.iter().any(|path| path.access.changes())
}

impl Steps<'_> {
    pub async fn run_all(mut self) -> Result<Ended> {
        let steps = &self.permit.change().steps;
        for (index, step) in steps.iter().enumerate() {
            if step.when != When::Always && (step.when == When::AfterSuccess) != (self.printer.ended.status == 0) {
                continue;
            }
            let place = format!("command {} of {}", index + 1, steps.len());
            if steps.len() > 1 {
                self.run.reach(format!("the line stopped at {place}, and what came before it was done"));
            }
            self.printer.ended.status = self.run_step(step, &place).await?;
            if self.printer.ended.truncated {
                self.printer.ended.status = KILLED;
                break;
            }
        }
        Ok(self.printer.ended)
    }

    async fn run_step(&mut self, step: &Step, place: &str) -> Result<u8> {
        let (view, captures) = (self.run.view(), &self.shell.captures);
        let takes_captures = match &step.source {
            Source::Run(command) => command.paths.iter().any(|path| path.access == Access::Remove),
            source => matches!(source, Source::Capture { .. }),
        };
        if takes_captures {
            captures.check_unchanged(view, &self.permit.change().free_captures).await?;
        }
        let _held;
        let (printed, status) = match &step.source {
            Source::Input(input) => return self.act(input, place).await.map(|()| 0),
            Source::Capture { kind, file, is_quiet } => {
                let printed = captures.take(self.run, self.permit, *kind, file.as_deref()).await?;
                (if *is_quiet { Vec::new() } else { printed }, 0)
            }
            Source::Run(command) => {
                let line = match command.uses_status {
                    true => format!("{{ (exit {}); {}; }}", self.printer.ended.status, command.line),
                    false => command.line.clone(),
                };
                let filter = match &step.filter {
                    Some(filter) if view.must_come_between(command, filter) => filter,
                    Some(filter) => return self.run_with_stdin(filter.after(&line), command, changes(filter)).await,
                    None => return self.run_with_stdin(line, command, false).await,
                };
                let output = self.start(line, command, false, None).await?;
                let output =
                    if filter.paths.is_empty() && !filter.needs_exact_input { output } else { output.exactly() };
                let (output, memory) = output.collect(&view.token.allowance.bytes).await?;
                _held = memory;
                self.printer.print(&output.stderr, true).await;
                (output.stdout, output.code)
            }
        };
        let Some(filter) = &step.filter else {
            self.printer.print(&printed, false).await;
            return Ok(status);
        };
        let filtering = self.start(filter.line.clone(), filter, false, Some(feed_of(printed))).await?;
        let filtered = self.relay(filtering, filter).await?;
        Ok(if filter.is_redirection() { filtered.max(status) } else { filtered })
    }

    /// An action is never cut short, so the line's own limits are looked at before each.
    async fn act(&mut self, input: &shell::Input, place: &str) -> Result<()> {
        let actions = actions::of(input)?;
        for (index, action) in actions.iter().enumerate() {
            if actions.len() > 1 {
                let key = format!("key {} of {}", index + 1, actions.len());
                self.run.reach(format!("the line stopped at {key} in {place}, and what came before it was done"));
            }
            self.run.check_caller()?;
            if Instant::now() >= self.deadline {
                return Err(self.shell.timed_out());
            }
            self.run.act(action).await?;
        }
        Ok(())
    }

    /// `line` is `command`, and may end in a filter, which may write to a file.
    async fn start(
        &mut self,
        line: String,
        command: &shell::Run,
        filter_changes: bool,
        stdin: Option<Feed>,
    ) -> Result<MaskedOutput> {
        let (step, line) = (Command { user: self.shell.user, line }, self.permit);
        let permit = if changes(command) || filter_changes { line.for_step(step) } else { line.for_reading_step(step) };
        let view = self.run.view();
        let is_capture = !view.secrets().is_empty() && self.shell.captures.is_read_by(view, command).await?;
        let output = view.open_output(self.run.device().start(permit, stdin).await?, command).await?;
        Ok(match () {
            () if is_capture => output.masked_already(),
            () if self.shell.streams.exact && command.reads_files() => output.exactly(),
            () => output,
        })
    }

    /// `adb exec-out` cannot fail once it has begun to print, so the file is first read through for secrets.
    async fn check_can_be_exact(&mut self, line: &str, command: &shell::Run) -> Result<()> {
        let may_fail = self.shell.streams.exact && command.reads_files() && !self.run.view().secrets().is_empty();
        let can_repeat = line == command.line && !changes(command) && command.ends_by_itself();
        if may_fail && can_repeat {
            let mut output = self.start(line.to_owned(), command, false, None).await?;
            while !matches!(output.next().await?, Chunk::Exit(_)) {}
        }
        Ok(())
    }

    async fn run_with_stdin(&mut self, line: String, command: &shell::Run, filter_changes: bool) -> Result<u8> {
        self.check_can_be_exact(&line, command).await?;
        let mut stdin = self.stdin.take_if(|_| command.stdin != Stdin::Ignored);
        self.printer.send(RunShellResponse { reads_stdin: stdin.is_some(), ..RunShellResponse::default() }).await;
        let mut missed = None;
        if let Some(mut feed) = stdin.take() {
            stdin = match command.stdin {
                Stdin::Bytes(size) => Some(first_bytes(feed, size)),
                Stdin::Maybe if !self.run.device().streams_stdin(self.shell.user).await? => {
                    match timeout(STDIN_GRACE, feed.next()).await {
                        Ok(first) => first.map(|first| futures_util::stream::iter([first]).chain(feed).boxed()),
                        Err(_) => {
                            missed = Some(feed);
                            None
                        }
                    }
                }
                _ => Some(feed),
            };
        }
        let output = self.start(line, command, filter_changes, stdin).await?;
        let status = self.relay(output, command).await?;
        if missed.is_some_and(|mut feed| matches!(feed.next().now_or_never(), Some(Some(Ok(_))))) {
            self.printer
                .print(b"phoned: the standard input came too late, and the command ran without it\n", true)
                .await;
        }
        Ok(status)
    }

    async fn relay(&mut self, mut output: MaskedOutput, command: &shell::Run) -> Result<u8> {
        while !self.printer.ended.truncated {
            let chunk = output.next().await?;
            if !changes(command) {
                self.run.view().check_still_allowed(command, self.permit.change().relies_on_standing_private)?;
            }
            match chunk {
                Chunk::Stdout(bytes) => self.printer.print(&bytes, false).await,
                Chunk::Stderr(bytes) => self.printer.print(&bytes, true).await,
                Chunk::Exit(code) => {
                    if output.has_masked() && command.reads_files() {
                        self.printer
                            .print(b"phoned: a secret is masked, so this is not a copy of the file\n", true)
                            .await;
                    }
                    return Ok(code);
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
