//! Input that is too large or damaged, given to the real programs under a cap on their memory.

mod frames;
mod guard;
mod limits;

use std::process::Command;

use phoned_tests::*;

const MIB: usize = 1 << 20;
/// On the heap and the threads' stacks.
const CAP: &str = "--data=268435456";

/// One of this project's programs. `None` where memory cannot be capped.
fn capped(daemon: &Daemon, name: &str) -> Option<Command> {
    let mut command = have("prlimit").then(|| daemon.outside_command("prlimit"))?;
    command.arg(CAP).arg(program(name));
    Some(command)
}

fn cap(daemon: &Daemon) {
    if have("prlimit") {
        let id = daemon.process.as_ref().unwrap().id();
        Ran::of(Command::new("prlimit").args([CAP, &format!("--pid={id}")])).ok();
    }
}

/// `text`, with spaces after it up to `length` bytes.
fn padded(text: &str, length: usize) -> String {
    text.to_owned() + &" ".repeat(length - text.len())
}
