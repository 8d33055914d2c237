//! `phone-agent`: lets a model carry out a task on the phone, and proves what it did.
//!
//! Invariants: it knows the phone only through gRPC; only `cli` knows of a terminal; and nothing that a screen or a
//! tool returns reaches a model except as data.

mod checks;
mod cli;
mod config;
mod files;
mod macros;
mod mcp;
mod model;
mod notes;
mod operator;
mod record;
mod run;
mod screen;
mod serve;
mod task;
mod tools;

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::process::ExitCode {
    cli::main().await
}
