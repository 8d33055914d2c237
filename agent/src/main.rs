//! `phone-agent`: lets a model carry out a task on the phone. It knows the phone only through gRPC.

mod model;
mod run;
mod tools;

use std::process::ExitCode;

use clap::Parser;
use phoned_proto::text::printable;

/// Lets a model carry out a task on an Android phone, through phoned.
#[derive(Parser)]
#[command(version)]
enum Cli {
    /// Work towards a goal, showing each step
    Run(run::Run),
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let Cli::Run(run) = Cli::parse();
    run.start().await.unwrap_or_else(|error| {
        let hint = error.downcast_ref::<phoned_proto::Error>().map(|error| format!("\nhint: {}", error.hint));
        eprintln!("{}", printable(&format!("error: {error:#}{}", hint.unwrap_or_default())));
        ExitCode::FAILURE
    })
}
