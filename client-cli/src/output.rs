//! Results go to standard output and everything else to standard error. Nothing from a screen can move the cursor.

use std::io::Write;
use std::process::ExitCode;

use phoned_proto::text::{json_line, one_line, printable};
use phoned_proto::v1::OwnerMessage;
use phoned_proto::{Error, Reason};
use serde::Serialize;
use serde_json::json;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    pub fn show(self, message: &impl Serialize, readable: impl FnOnce() -> String) {
        let text = if self.json { json_line(&json!(message)) } else { printable(&readable()) };
        if !text.is_empty() {
            write(format!("{text}\n").as_bytes());
        }
    }

    /// As [`Self::show`], with the owner's words last, where a model that reads the output will not miss them.
    pub fn show_with(self, messages: &[OwnerMessage], message: &impl Serialize, readable: impl FnOnce() -> String) {
        if messages.is_empty() {
            return self.show(message, readable);
        }
        let mut report = json!(message);
        report["ownerMessages"] = json!(messages);
        self.show(&report, || {
            [readable()].into_iter().chain(messages.iter().map(OwnerMessage::to_text)).collect::<Vec<_>>().join("\n")
        });
    }

    pub fn progress(self, text: &str) {
        report(&printable(text));
    }

    pub fn waiting(self, queued: &Error) {
        self.progress(&format!("waiting: {queued}"));
    }

    pub fn fail(self, error: &Error) -> ExitCode {
        let (reason, Error { message, hint, .. }) = (error.reason_name(), error);
        if self.json {
            // Not `write`, which ends with success when the reader has gone.
            let _ = writeln!(std::io::stdout(), "{}", json_line(&error.to_json()));
        }
        self.progress(&format!("error: {reason}: {message}\nhint: {hint}"));
        ExitCode::from(exit_code(error))
    }
}

pub fn lines<T>(items: impl IntoIterator<Item = T>, line: impl Fn(T) -> String, if_none: &str) -> String {
    let lines: Vec<_> = items.into_iter().map(|item| one_line(&line(item))).collect();
    if lines.is_empty() { if_none.to_owned() } else { lines.join("\n") }
}

pub fn clause(name: &str, items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!("; {name} {}", items.join(", ")) }
}

pub fn caller_name(token: &str, agent: &str) -> String {
    match (token, agent) {
        (_, "") => token.to_owned(),
        // An agent chooses its own name.
        ("local", _) if agent.to_lowercase().starts_with("owner") => format!("local: {agent}"),
        ("local" | "", _) => agent.to_owned(),
        _ => format!("{token}: {agent}"),
    }
}

/// For a stream that is meant to go on until its reader leaves.
pub fn stream_ended() -> Error {
    Error::new(Reason::DaemonUnreachable, "the daemon ended the stream", "run this again when it is back")
}

/// Adds the messages that came with an earlier reply, unless the error has them whole already.
pub fn with_messages(mut error: Error, messages: &[OwnerMessage]) -> Error {
    for message in messages.iter().map(OwnerMessage::to_text) {
        if !error.message.contains(&message) {
            error.message = format!("{}\n{message}", error.message);
        }
    }
    error
}

/// Ends quietly when the reader has gone, as after `| head`.
pub fn write(bytes: &[u8]) {
    let mut out = std::io::stdout().lock();
    if let Err(error) = out.write_all(bytes).and_then(|()| out.flush()) {
        let is_failure = error.kind() != std::io::ErrorKind::BrokenPipe;
        if is_failure {
            report(&format!("error: cannot write the output: {error}"));
        }
        std::process::exit(is_failure.into());
    }
}

/// Unlike `eprintln!`, this does not panic when standard error is closed, so the exit code still tells what happened.
fn report(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

pub fn exit_code(error: &Error) -> u8 {
    match code_of(error.reason) {
        // Scripts retry on these two, which would repeat the part that was done.
        3 | 5 if error.sent_input() => 7,
        code => code,
    }
}

fn code_of(reason: Reason) -> u8 {
    use Reason::*;
    match reason {
        Unspecified | Internal | PhoneFailed | ScreenNotIdle | ScreenUnreadable => 1,
        InvalidArgument | OffScreen | NotFound => 2,
        Unauthenticated
        | DaemonUnreachable
        | NoTaskService
        | NoPhone
        | SeveralPhones
        | PhoneUnauthorized
        | PhoneUnresponsive
        | AdbRequired
        | CompanionRequired
        | TermuxApiRequired
        | CompanionUnavailable
        | VersionMismatch
        | PhoneClaimed
        | ListenerOff
        | BackgroundUnavailable => 3,
        ScreenChanged | StaleRef | TargetNotFound | TargetAmbiguous | TargetCovered | TargetDisabled | TargetMoving
        | NoField | AppNotFound | AppAmbiguous | WaitTimeout => 4,
        LeaseRequired | LeaseLost | Queued | Overloaded | ScreenOff | PhoneLocked | Paused | OwnerBusy
        | OwnerActive | OwnerSpoke | InputExpired | RateLimited | ApprovalPending | AppInUse => 5,
        Forbidden | BlockedByPhone | OnBanner | PolicyDenied | HumanRequired | AppDenied | OwnerTookApp => 6,
        OutcomeUnknown | TextMismatch | ValueMismatch => 7,
    }
}
