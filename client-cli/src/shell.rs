//! `phonectl shell`.

use std::io::{IsTerminal, Read, Write};
use std::process::ExitCode;

use clap::Args;
use phoned_proto::text::is_disruptive;
use phoned_proto::v1::{RunShellRequest, RunShellResponse};
use phoned_proto::{Error, Result};
use tokio::sync::mpsc::Sender;

use crate::driver::{self, Driver, Exchange, PIECE_BYTES};
use crate::output;

#[derive(Args)]
pub struct ShellArgs {
    /// Kill it after this long [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: Option<u32>,
    /// Kill it after this much output [default: 16777216]
    #[arg(long, value_name = "BYTES", value_parser = clap::value_parser!(u64).range(1..))]
    max_output: Option<u64>,
    /// Give it no standard input
    #[arg(short, long)]
    no_stdin: bool,
    /// Run it as Termux's user, if the daemon's config allows that
    #[arg(long)]
    termux: bool,
    /// The line. As with adb, several words are joined with spaces, and options go before them
    #[arg(required = true, trailing_var_arg = true)]
    line: Vec<String>,
}

pub async fn run(driver: &Driver, arguments: ShellArgs) -> Result<ExitCode> {
    if arguments.line.iter().any(|word| word.split('=').next() == Some("--request-id")) {
        let hint = "put it before the line; to pass it to the command, quote the whole line";
        return Err(Error::invalid("--request-id comes after the line, where it would not prevent a repeat", hint));
    }
    let request = RunShellRequest {
        line: arguments.line.join(" "),
        timeout_seconds: arguments.timeout.unwrap_or_default(),
        max_output_bytes: arguments.max_output.unwrap_or_default(),
        as_termux: arguments.termux,
        ..Default::default()
    };
    let Exchange { requests, mut responses } = driver.shell(request).await?;
    let mut requests = Some(requests).filter(|_| !arguments.no_stdin && !std::io::stdin().is_terminal());
    let mut whole = RunShellResponse::default();
    loop {
        let piece = responses.message().await?.ok_or_else(driver::unfinished)?;
        if let Some(requests) = requests.take_if(|_| piece.reads_stdin) {
            // Not tokio's stdin, whose read would keep the program from ending.
            std::thread::spawn(move || forward_stdin(&requests));
        }
        if driver.out.json {
            whole.stdout.extend(piece.stdout);
            whole.stderr.extend(piece.stderr);
        } else {
            print(&piece.stdout);
            let _ = std::io::stderr().write_all(&for_display(&piece.stderr, std::io::stderr().is_terminal()));
        }
        let Some(code) = piece.exit_code else { continue };
        driver.hear(&piece.owner_messages);
        let whole = RunShellResponse { exit_code: Some(code), truncated: piece.truncated, ..whole };
        if driver.out.json {
            driver.out.show_with(&driver.take_messages(), &whole, String::new);
        }
        if whole.truncated {
            driver.out.progress("\nerror: the output was cut at its limit\nhint: raise --max-output, or ask for less");
        }
        return Ok(ExitCode::from(u8::try_from(code).unwrap_or(u8::MAX)));
    }
}

/// Byte for byte, except to a terminal.
pub fn print(bytes: &[u8]) {
    output::write(&for_display(bytes, std::io::stdout().is_terminal()));
}

fn for_display(bytes: &[u8], is_terminal: bool) -> std::borrow::Cow<'_, [u8]> {
    if !is_terminal {
        return bytes.into();
    }
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
    text.replace(|c| is_disruptive(c) && !matches!(c, '\n' | '\t'), "\u{fffd}").into_bytes().into()
}

fn forward_stdin(requests: &Sender<RunShellRequest>) {
    let mut buffer = vec![0; PIECE_BYTES];
    while let Ok(length @ 1..) = std::io::stdin().read(&mut buffer) {
        if requests.blocking_send(RunShellRequest { stdin: buffer[..length].to_vec(), ..Default::default() }).is_err() {
            return;
        }
    }
}
