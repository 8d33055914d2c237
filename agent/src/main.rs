//! `phone-agent`: lets a model carry out a task on the phone, and proves what it did.
//!
//! Invariants: it knows the phone only through gRPC; only `cli` knows of a terminal; and nothing that a screen or a
//! tool returns reaches a model except as data.
//!
//! Imports point down this list, and `tests/tests/e2e/layers.rs` holds them to it.
//!
//! | Module | Holds |
//! |---|---|
//! | `cli` | The commands, and the terminal |
//! | `mcp` | The MCP server |
//! | `serve` | Delegated tasks |
//! | `run` | One run: the model's loop, or a macro's replay |
//! | `task` | A goal with its rules, setup and checks |
//! | `macros` | Macro files, and making one from a record |
//! | `record` | A run's file, the judging of its checks, and its report |
//! | `model` | Requests to a model, whoever serves it |
//! | `tools` | Every tool |
//! | `operator` | The trait for whoever started a run |
//! | `event` | What happens in a run |
//! | `checks` | The kinds of check, and the verdict |
//! | `config` | Settings |
//! | `notes` | Notes that are kept across runs |
//! | `outcome` | The ways in which a run can end |
//! | `speaker` | The owner or the operator |
//! | `usage` | Tokens and cost |
//! | `screen` | Reading a screen's elements |
//! | `folders` | The folders that the agent writes to |
//! | `files` | Reading and writing files |

mod checks;
mod cli;
mod config;
mod event;
mod files;
mod folders;
mod macros;
mod mcp;
mod model;
mod notes;
mod operator;
mod outcome;
mod record;
mod run;
mod screen;
mod serve;
mod speaker;
mod task;
mod tools;
mod usage;

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::process::ExitCode {
    cli::main().await
}
