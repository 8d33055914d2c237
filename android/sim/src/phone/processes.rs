//! The shells that adb has started.

use std::collections::{BTreeMap, VecDeque};

use tokio::sync::oneshot;

const FIRST_PID: u32 = 4242;
const LINES_KEPT: usize = 50;

#[derive(Default)]
pub struct Processes {
    /// Where a signal goes. A shell that has ended has dropped the other end.
    signals: BTreeMap<u32, oneshot::Sender<u8>>,
    started: u32,
    /// The latest command lines, oldest first.
    pub lines: VecDeque<String>,
}

impl Processes {
    /// Gives the shell's pid, and the signal that will kill it.
    pub fn start(&mut self, line: &str) -> (u32, oneshot::Receiver<u8>) {
        if self.lines.len() == LINES_KEPT {
            self.lines.pop_front();
        }
        self.lines.push_back(line.to_owned());
        self.signals.retain(|_, signal| !signal.is_closed());
        let (pid, (sender, signal)) = (FIRST_PID.wrapping_add(self.started), oneshot::channel());
        self.started = self.started.wrapping_add(1);
        self.signals.insert(pid, sender);
        (pid, signal)
    }

    pub fn running(&self) -> usize {
        self.signals.values().filter(|signal| !signal.is_closed()).count()
    }

    /// False if there is no such process. Signal 0 only asks that.
    pub fn kill(&mut self, pid: u32, signal: u8) -> bool {
        match signal {
            0 => self.signals.get(&pid).is_some_and(|signal| !signal.is_closed()),
            _ => self.signals.remove(&pid).is_some_and(|sender| sender.send(signal).is_ok()),
        }
    }
}
