//! The name of an agent that gives none.
//!
//! Two agents in one folder must not share a lease, while one agent's successive shells must. So the name comes
//! from the nearest ancestor process that is not a shell or a wrapper: the agent itself.

use std::io::IsTerminal;
use std::process::Command;

use crate::text::clipped;
use crate::unix;

const SHELLS: [&str; 12] = ["sh", "ash", "bash", "dash", "zsh", "ksh", "mksh", "fish", "csh", "tcsh", "nu", "busybox"];
const WRAPPERS: [&str; 15] = [
    "timeout", "gtimeout", "env", "nice", "ionice", "nohup", "setsid", "stdbuf", "time", "sudo", "doas", "xargs",
    "flock", "cargo", "phonectl",
];
/// These start the shells of many unrelated people and scripts, so they name nobody.
const HOSTS: [&str; 8] = ["init", "systemd", "launchd", "tini", "tmux", "screen", "sshd", "cron"];

#[derive(Clone, Debug, PartialEq)]
struct Process {
    id: u32,
    parent: u32,
    name: String,
}

/// `PHONED_AGENT`, or a name such as `python3-4711@laptop`.
pub fn default_agent_name() -> String {
    super::variable("PHONED_AGENT").unwrap_or_else(|| {
        let ancestors = std::iter::successors(process(unix::parent_id()), |child| process(child.parent));
        let at_terminal = std::io::stdin().is_terminal();
        let (name, id) = choose(ancestors, at_terminal)
            .map_or_else(|| ("process".to_owned(), std::process::id()), |agent| (agent.name, agent.id));
        let host = unix::host_name();
        format!("{}-{id}@{}", clipped(&name, 20), clipped(host.split('.').next().unwrap_or_default(), 30))
    })
}

fn choose(ancestors: impl Iterator<Item = Process>, at_terminal: bool) -> Option<Process> {
    let mut outermost_shell = None;
    for ancestor in ancestors.take(64) {
        let program = ancestor.name.trim_start_matches('-').split([':', ' ']).next().unwrap_or_default();
        let is_host = ancestor.id == 1 || HOSTS.contains(&program) || program.starts_with("sshd-");
        if SHELLS.contains(&program) || program.ends_with(".sh") {
            outermost_shell = Some(ancestor);
        } else if is_host || (at_terminal && is_terminal_emulator(program)) {
            break;
        } else if !WRAPPERS.contains(&program) {
            return Some(ancestor);
        }
    }
    outermost_shell
}

/// One emulator process serves all its tabs, and each tab is someone else.
fn is_terminal_emulator(program: &str) -> bool {
    ["term", "konsole", "kitty", "alacritty", "ghostty", "login"]
        .iter()
        .any(|name| program.to_lowercase().contains(name))
}

fn process(id: u32) -> Option<Process> {
    if id == 0 {
        return None;
    }
    let (name, parent) = if cfg!(any(target_os = "linux", target_os = "android")) {
        let stat = std::fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(')')?;
        // A script is named after its file, so ask what runs it.
        let binary = std::fs::read_link(format!("/proc/{id}/exe")).ok();
        let shell = binary.as_deref().and_then(|path| path.file_name()?.to_str()).filter(|file| SHELLS.contains(file));
        (shell.unwrap_or(name).to_owned(), rest.split_whitespace().nth(1)?.parse().ok()?)
    } else {
        let listed = Command::new("ps").args(["-o", "ppid=,comm=", "-p", &id.to_string()]).output().ok()?;
        let line = String::from_utf8_lossy(&listed.stdout);
        let (parent, path) = line.trim().split_once(' ')?;
        (path.trim().rsplit('/').next()?.to_owned(), parent.parse().ok()?)
    };
    Some(Process { id, parent, name })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(names: &[&str], at_terminal: bool) -> Option<u32> {
        let ancestors = (100..).zip(names).map(|(id, name)| Process { id, parent: id + 1, name: (*name).to_owned() });
        choose(ancestors, at_terminal).map(|process| process.id)
    }

    #[test]
    fn shells_and_wrappers_are_looked_through() {
        assert_eq!(chosen(&["timeout", "bash", "node", "zsh", "tmux: server"], false), Some(102));
        assert_eq!(chosen(&["python3"], false), Some(100));
    }

    #[test]
    fn a_person_is_their_shell_and_not_what_hosts_it() {
        assert_eq!(chosen(&["sh", "-zsh", "tmux: server"], true), Some(101));
        assert_eq!(chosen(&["bash", "gnome-terminal-", "systemd"], true), Some(100));
        assert_eq!(chosen(&["bash", "sshd-session", "sshd"], false), Some(100));
        assert_eq!(chosen(&["systemd"], false), None);
    }

    #[test]
    fn this_process_can_be_looked_up() {
        let me = process(std::process::id()).unwrap();
        assert_eq!(me.parent, unix::parent_id());
    }
}
