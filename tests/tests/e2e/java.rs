//! The companion's own Java, on Android's framework classes under Robolectric.

use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use phoned_tests::*;
use serde_json::{Value, json};

use crate::scenarios::{self, Subject};

/// The script's exit code when a JDK or Maven is missing.
const TOOL_MISSING: i32 = 77;

/// The companion's deadlines are in real time, and JVMs that start together on two cores starve each other past them.
fn turn() -> MutexGuard<'static, ()> {
    static ONE_JVM: Mutex<()> = Mutex::new(());
    ONE_JVM.lock().unwrap_or_else(PoisonError::into_inner)
}

fn script() -> Command {
    Command::new(repository().join("android/app/test.sh"))
}

/// The app's service on Android 17's classes, with real widgets on its screen.
struct Host {
    process: Option<Running>,
    address: String,
    token: String,
    _turn: MutexGuard<'static, ()>,
}

impl Host {
    fn start() -> Option<Self> {
        let _turn = turn();
        let mut process = Running::start(script().arg("host"));
        // With no deadline, since the first run downloads the framework.
        while !process.stdout().contains("companion-host ") {
            if process.has_ended() {
                let ran = process.wait();
                assert_eq!(ran.code, Some(TOOL_MISSING), "{ran:?}");
                skip(ran.stderr.trim());
                return None;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        let line = process.line_with("companion-host ");
        let (port, token) = line.split_once("port=")?.1.split_once(" token=")?;
        Some(Self {
            address: format!("127.0.0.1:{port}"),
            token: token.trim().to_owned(),
            process: Some(process),
            _turn,
        })
    }

    fn press(&mut self, button: &str) -> Value {
        let process = self.process.as_mut().unwrap();
        let answers = |process: &Running| {
            process.stdout().lines().filter(|line| line.starts_with("owner ")).map(str::to_owned).collect::<Vec<_>>()
        };
        let asked = answers(process).len();
        process.write(&format!("{button}\n"));
        let answer = wait_for(button, || answers(process).get(asked).cloned());
        serde_json::from_str(answer.strip_prefix("owner ok").expect(&answer)).unwrap_or_default()
    }
}

/// Closing its input ends the JVM, which killing the script would leave behind.
impl Drop for Host {
    fn drop(&mut self) {
        drop(self.process.take().map(Running::wait));
    }
}

#[test]
fn its_own_tests_pass_on_android_11_and_17() {
    let _turn = turn();
    let ran = script().output().unwrap();
    let said = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
    assert!(ran.status.success() || (ran.status.code() == Some(TOOL_MISSING) && !skip(said.trim())), "{said}");
}

#[test]
fn it_holds_every_conversation_that_simphone_does() {
    let Some(mut host) = Host::start() else { return };
    let (address, token) = (host.address.clone(), host.token.clone());
    scenarios::run_all(&mut Subject { address, token, owner: Box::new(|button| host.press(button)) });
}

#[test]
fn the_real_daemon_reads_types_watches_and_is_paused() {
    let Some(mut host) = Host::start() else { return };
    let daemon = Daemon::new(None);
    daemon.home().create().unwrap();
    // What an earlier connection over adb would have left.
    let state = json!({ "version": 1, "daemon_id": "test", "companion_token": host.token });
    std::fs::write(daemon.home().state("daemon.json"), state.to_string()).unwrap();
    let daemon = daemon.start(&["--companion", &host.address, "--countdown", "100"]);
    assert_eq!(daemon.ctl("device --json").json()["apiLevel"], 37);
    // A cold JVM on a busy machine takes longer to draw its first mark than the daemon waits for one.
    wait_until("a first read", || daemon.ctl("screen").code == Some(0));
    assert_eq!(daemon.element("Toggle")["states"], json!(["STATE_OFF"]));

    let lock = daemon.spawn("lock --wait 100");
    host.press("go");
    lock.wait().ok();
    let mut watcher = daemon.spawn("watch");
    watcher.line_with("[snapshot");
    assert_eq!(daemon.ctl("type --into Name 'नमस्ते 👍🏽' --json").json()["verified"], true);
    assert_eq!(daemon.element("Name")["value"], "नमस्ते 👍🏽");
    watcher.line_with("= \"नमस्ते 👍🏽\"");
    // Robolectric's clock falls behind on a busy machine, so the click may come after the tap's reply.
    daemon.ctl("tap --text Count").ok();
    daemon.ctl("wait 'Count: 1'").ok();

    host.press("talk wait for me");
    host.press("pause");
    wait_until("the Pause", || daemon.ctl("status --json --agent other").json()["sharing"]["paused"] == true);
    assert!(daemon.ctl("tap --text Count").refused("PAUSED").contains("[the owner says: \"wait for me\"]"));
    host.press("resume");
    wait_until("a tap", || daemon.ctl("tap --text Count").code == Some(0));
    daemon.ctl("wait 'Count: 2'").ok();
}
