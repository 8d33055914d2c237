//! Builds the programs, and runs them.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread::JoinHandle;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::{repository, wait_for};

/// Cargo does not build a sibling's programs for a test, so this does, once, in the same profile.
pub fn program(name: &str) -> &'static Path {
    static BUILT: LazyLock<HashMap<String, PathBuf>> = LazyLock::new(|| {
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        cargo.args(["build", "--workspace", "--bins", "--message-format=json-render-diagnostics"]);
        // An example brings in the tests' own dependencies, so that the libraries are not built a second time with
        // other features. What is measured is built as it is released.
        cargo.arg(if cfg!(debug_assertions) { "--example=demo" } else { "--profile=bench" });
        cargo.current_dir(repository()).stderr(Stdio::inherit());
        // Build scripts watch the variables that cargo sets for this package, and would run again for each test.
        for (name, _) in std::env::vars_os() {
            if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
                cargo.env_remove(name);
            }
        }
        let output = cargo.output().unwrap();
        assert!(output.status.success(), "the programs did not build");
        let messages = output.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(&line.ok()?).ok());
        messages
            .filter_map(|built| {
                Some((built["target"]["name"].as_str()?.to_owned(), built["executable"].as_str()?.into()))
            })
            .collect()
    });
    &BUILT[name]
}

/// A program that has ended.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        Self::with_input(command, "")
    }

    pub fn with_input(command: &mut Command, input: &str) -> Self {
        let mut running = Running::start(command);
        running.write(input);
        running.wait()
    }

    /// Its standard output, if it succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Its standard error, if it failed for `reason` and gave a hint.
    #[track_caller]
    pub fn refused(self, reason: &str) -> String {
        let is_refusal =
            self.code.is_some_and(|code| code != 0) && self.stderr.contains(reason) && self.stderr.contains("\nhint: ");
        assert!(is_refusal, "expected {reason}, got {:?}: {}{}", self.code, self.stdout, self.stderr);
        self.stderr
    }
}

/// A program that is killed when this is dropped.
pub struct Running {
    child: Child,
    stdout: Captured,
    stderr: Captured,
}

struct Captured(Arc<Mutex<String>>, JoinHandle<()>);

impl Captured {
    fn of(stream: impl Read + Send + 'static) -> Self {
        let text = Arc::new(Mutex::new(String::new()));
        let (shared, mut stream, mut line) = (text.clone(), BufReader::new(stream), Vec::new());
        let reader = std::thread::spawn(move || {
            while stream.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
                shared.lock().unwrap().push_str(&String::from_utf8_lossy(&std::mem::take(&mut line)));
            }
        });
        Self(text, reader)
    }

    fn text(&self) -> String {
        self.0.lock().unwrap().clone()
    }
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self {
            stdout: Captured::of(child.stdout.take().unwrap()),
            stderr: Captured::of(child.stderr.take().unwrap()),
            child,
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn stdout(&self) -> String {
        self.stdout.text()
    }

    pub fn stderr(&self) -> String {
        self.stderr.text()
    }

    pub fn write(&mut self, input: &str) {
        let _ = self.child.stdin.as_mut().unwrap().write_all(input.as_bytes());
    }

    /// The first line of its standard output that has `text` in it.
    #[track_caller]
    pub fn line_with(&mut self, text: &str) -> String {
        wait_for(text, || {
            let has_ended = self.has_ended();
            let line = self.stdout().lines().find(|line| line.contains(text)).map(str::to_owned);
            assert!(line.is_some() || !has_ended, "it ended without saying {text}: {}{}", self.stdout(), self.stderr());
            line
        })
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some() && self.stdout.1.is_finished() && self.stderr.1.is_finished()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    /// Closes its input, and waits for it to end.
    #[track_caller]
    pub fn wait(mut self) -> Ran {
        drop(self.child.stdin.take());
        crate::wait_until("a program to end", || self.has_ended());
        Ran { code: self.child.wait().unwrap().code(), stdout: self.stdout(), stderr: self.stderr() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() && !self.stderr().is_empty() {
            eprintln!("--- process {} said:\n{}", self.id(), self.stderr());
        }
    }
}
