//! A small shell that splits and quotes as Android's mksh does, so that badly quoted text arrives wrong here too.

pub mod escapes;
mod expand;
mod io;
mod parse;

#[cfg(test)]
mod daemon_line_tests;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;

#[cfg(test)]
pub use self::io::Chunk;
pub use self::io::{CHUNK_BYTES, Pipe, Sink, Source, length_of_lines};
use self::parse::{Body, Command, MAX_NESTING, Pipeline, Redirect, RedirectKind, Script, SyntaxError};
use crate::commands;
use crate::device::Device;
use crate::phone::files::{Bytes, FileError};

pub const NAME: &str = "/system/bin/sh";

pub type Status = u8;
type Running<'a> = Pin<Box<dyn Future<Output = Status> + Send + 'a>>;

/// A clone is a subshell.
#[derive(Clone)]
pub struct Shell {
    pub device: Arc<Device>,
    pub stdin: Source,
    stdout: Sink,
    stderr: Sink,
    /// What `/dev/tty` leads to, if there is a terminal.
    terminal: Option<Sink>,
    /// What adb sent.
    line: Arc<str>,
    variables: HashMap<String, String>,
    /// Set by `trap '' HUP`, after which the line goes on without its client.
    pub ignores_hangup: Arc<AtomicBool>,
    status: Status,
    substitution_status: Status,
    exiting: bool,
    depth: usize,
}

impl Shell {
    pub fn new(device: Arc<Device>, stdin: Source, stdout: Sink, stderr: Sink, has_terminal: bool) -> Self {
        let environment = [
            ("HOME", "/"),
            ("PATH", "/system/bin"),
            ("USER", "shell"),
            ("TMPDIR", "/data/local/tmp"),
            ("EXTERNAL_STORAGE", "/sdcard"),
            ("0", NAME),
            ("#", "0"),
        ];
        Self {
            device,
            stdin,
            terminal: has_terminal.then(|| stdout.clone()),
            stdout,
            stderr,
            line: Arc::default(),
            variables: environment.map(|(name, value)| (name.to_owned(), value.to_owned())).into(),
            ignores_hangup: Arc::default(),
            status: 0,
            substitution_status: 0,
            exiting: false,
            depth: 0,
        }
    }

    pub fn variable(&self, name: &str) -> &str {
        self.variables.get(name).map_or("", String::as_str)
    }

    pub fn write(&self, bytes: &[u8]) {
        self.stdout.write(&self.device, bytes);
    }

    /// Writes output that may be long or endless.
    pub async fn stream(&self, bytes: Vec<u8>) -> Result<(), FileError> {
        self.stdout.stream(&self.device, bytes).await
    }

    pub fn writes_to_terminal(&self) -> bool {
        self.terminal.as_ref().is_some_and(|terminal| terminal.is_same_pipe(&self.stdout))
    }

    pub fn without_stderr(&self) -> Self {
        Self { stderr: Sink::Null, ..self.clone() }
    }

    /// Opens `path` for reading; `-` is stdin.
    pub fn open(&self, path: &str) -> Result<Source, FileError> {
        match path {
            "-" | "/dev/stdin" => Ok(self.stdin.clone()),
            "/dev/null" => Ok(Source::default()),
            "/dev/zero" => Ok(Source::repeating(&[0])),
            "/proc/uptime" => Ok(Source::of(self.device.phone().proc_uptime().into_bytes().into())),
            _ => self.device.phone().files.read(path).map(Source::of),
        }
    }

    /// Prints a line, and gives the status of success.
    pub fn say(&self, line: impl std::fmt::Display) -> Status {
        self.write(format!("{line}\n").as_bytes());
        0
    }

    /// Prints a line on stderr, and gives `status` back.
    pub fn fail(&self, status: Status, line: impl std::fmt::Display) -> Status {
        self.stderr.write(&self.device, format!("{line}\n").as_bytes());
        status
    }

    /// Opens `path` for writing. Without a terminal the standard streams are sockets, which cannot be reopened.
    pub fn create(&self, path: &str, append: bool) -> Result<Sink, String> {
        let device = match path {
            "/dev/null" => Some(Sink::Null),
            "/dev/tty" => self.terminal.clone(),
            "/dev/stdout" => self.terminal.as_ref().map(|_| self.stdout.clone()),
            "/dev/stderr" => self.terminal.as_ref().map(|_| self.stderr.clone()),
            _ => {
                let files = &mut self.device.phone().files;
                let opened = if append { files.append(path, &[]) } else { files.write(path, Bytes::default()) };
                return opened.map(|()| Sink::File(path.to_owned())).map_err(|error| error.to_string());
            }
        };
        device.ok_or_else(|| "No such device or address".to_owned())
    }

    /// Runs what adb sent as a process that `kill` can end. An empty line reads its commands from stdin.
    pub async fn run_process(mut self, line: String) -> Status {
        let (pid, signal) = self.device.phone().processes.start(&line);
        self.variables.insert("$".into(), pid.to_string());
        self.line = line.as_str().into();
        let running = async {
            let status = if line.is_empty() { self.run_stdin().await } else { self.run(&line).await };
            self.hang_while_slow(line.len()).await;
            status
        };
        tokio::select! {
            biased;
            Ok(signal) = signal => 128 + signal,
            status = running => status,
        }
    }

    /// Waits while the text of the `slow_line` fault begins before `end`. Earlier commands run, so that a line can
    /// still print the pid by which it is killed.
    async fn hang_while_slow(&self, end: usize) {
        self.device.until(|phone| phone.faults.slow_from(&self.line).is_none_or(|start| start >= end)).await;
    }

    /// Runs a program on behalf of another.
    pub fn run_child<'a>(&'a self, arguments: &'a [&'a str]) -> Running<'a> {
        Box::pin(async move {
            if self.depth > MAX_NESTING {
                return self.fail(1, format_args!("{NAME}: nested too deeply"));
            }
            Shell { depth: self.depth + 1, ..self.clone() }.run_program(arguments).await
        })
    }

    pub async fn run(&mut self, text: &str) -> Status {
        match parse::parse(text) {
            Ok(script) => self.run_script(&script).await,
            Err(error) => self.fail(1, format_args!("{NAME}: {error}")),
        }
    }

    /// Runs each command from stdin as soon as it is whole.
    pub async fn run_stdin(&mut self) -> Status {
        let mut text = String::new();
        while !self.exiting {
            let line = self.stdin.read_line().await;
            text += &String::from_utf8_lossy(&line);
            if line.is_empty() || !matches!(parse::parse(&text), Err(SyntaxError::Unclosed(_))) {
                self.status = self.run(&std::mem::take(&mut text)).await;
            }
            self.exiting |= line.is_empty();
        }
        self.status
    }

    fn run_script<'a>(&'a mut self, script: &'a Script) -> Running<'a> {
        Box::pin(async move {
            if self.depth > MAX_NESTING {
                return self.fail(1, format_args!("{NAME}: nested too deeply"));
            }
            self.depth += 1;
            for pipeline in script {
                if !self.exiting && pipeline.only_if.is_none_or(|success| success == (self.status == 0)) {
                    self.status = self.run_pipeline(pipeline).await;
                }
            }
            self.depth -= 1;
            self.status
        })
    }

    async fn run_pipeline(&mut self, pipeline: &Pipeline) -> Status {
        let status = match pipeline.commands.as_slice() {
            [only] => self.run_command(only).await,
            stages => self.run_stages(stages).await,
        };
        if pipeline.negated { Status::from(status == 0) } else { status }
    }

    /// Runs them side by side. Each drops its pipes as it ends, which is how its neighbours learn of that.
    async fn run_stages(&self, commands: &[Command]) -> Status {
        let (mut stages, mut stdin) = (Vec::<(usize, Running)>::new(), self.stdin.clone());
        for (place, command) in (1..).zip(commands) {
            let (pipe, output) = Pipe::open();
            let stdout = if place == commands.len() { self.stdout.clone() } else { Sink::Pipe(1, pipe) };
            let stdin = std::mem::replace(&mut stdin, Source::streaming(output));
            let mut stage = Shell { stdin, stdout, ..self.clone() };
            stages.push((place, Box::pin(async move { stage.run_command(command).await })));
        }
        let mut status = 0;
        std::future::poll_fn(|context| {
            stages.retain_mut(|(place, stage)| {
                let Poll::Ready(result) = stage.as_mut().poll(context) else { return true };
                if *place == commands.len() {
                    status = result;
                }
                false
            });
            if stages.is_empty() { Poll::Ready(status) } else { Poll::Pending }
        })
        .await
    }

    async fn run_command(&mut self, command: &Command) -> Status {
        self.substitution_status = 0;
        let arguments = match &command.body {
            Body::Simple { words, .. } => {
                self.hang_while_slow(command.end).await;
                self.arguments(words).await
            }
            _ => Vec::new(),
        };
        let streams = (self.stdin.clone(), self.stdout.clone(), self.stderr.clone());
        let status = match (self.redirect(&command.redirects).await, &command.body) {
            (Err(message), _) => self.fail(1, format_args!("{NAME}: {message}")),
            (Ok(()), Body::Group(script)) => self.run_script(script).await,
            (Ok(()), Body::Subshell(script)) => self.clone().run_script(script).await,
            (Ok(()), Body::Simple { assignments, .. }) => {
                let outer = (!arguments.is_empty() && !assignments.is_empty()).then(|| self.variables.clone());
                for (name, word) in assignments {
                    let value = self.unsplit(word).await;
                    self.variables.insert(name.clone(), value);
                }
                let status = self.run_program(&arguments.iter().map(String::as_str).collect::<Vec<_>>()).await;
                if let Some(outer) = outer {
                    self.variables = outer;
                }
                status
            }
        };
        // A bare `exec` makes its redirections last.
        if arguments != ["exec"] {
            (self.stdin, self.stdout, self.stderr) = streams;
        }
        status
    }

    async fn run_program(&mut self, arguments: &[&str]) -> Status {
        match arguments {
            [] | ["exec"] => self.substitution_status,
            ["exit", rest @ ..] => {
                self.exiting = true;
                rest.first().map_or(self.status, |code| code.parse::<i64>().map_or(1, |code| code as Status))
            }
            ["trap", "", signals @ ..] => {
                self.ignores_hangup.fetch_or(signals.contains(&"HUP"), Ordering::Relaxed);
                0
            }
            ["export", assignments @ ..] => {
                let pairs = assignments.iter().filter_map(|assignment| assignment.split_once('='));
                self.variables.extend(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())));
                0
            }
            ["sh" | NAME, "-c", text, ..] => self.clone().run(text).await,
            ["sh" | NAME] => self.clone().run_stdin().await,
            ["exec", program, rest @ ..] => {
                self.exiting = true;
                commands::run(self, program, rest).await
            }
            [program, rest @ ..] => commands::run(self, program, rest).await,
        }
    }

    async fn redirect(&mut self, redirects: &[Redirect]) -> Result<(), String> {
        for Redirect { descriptor, kind, target } in redirects {
            let target = self.unsplit(target).await;
            let sink = match (kind, target.as_str()) {
                (RedirectKind::Read, path) => {
                    self.stdin = self.open(path).map_err(|error| format!("can't open {path}: {error}"))?;
                    continue;
                }
                (RedirectKind::Duplicate, "1") => self.stdout.clone(),
                (RedirectKind::Duplicate, "2") => self.stderr.clone(),
                (RedirectKind::Duplicate, "-") => Sink::Null,
                (RedirectKind::Duplicate, other) => return Err(format!(">&{other} : illegal file descriptor name")),
                (_, path) => {
                    let sink = self.create(path, *kind == RedirectKind::Append);
                    sink.map_err(|error| format!("can't create {path}: {error}"))?
                }
            };
            match descriptor {
                1 => self.stdout = sink,
                2 => self.stderr = sink,
                _ => {}
            }
        }
        Ok(())
    }
}
