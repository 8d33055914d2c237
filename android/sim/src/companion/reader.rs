//! The shell reader: the companion's code run by `app_process`, which sees sensitive views.

use std::time::Duration;

use phoned_wire::frame::{READER_CLASS, ReaderGreeting};
use tokio::io::BufReader;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::handshake;
use super::session::{self, Role};
use crate::phone::companion::{APK_PATH, Automation, random_hex};
use crate::shell::{Shell, Status};

const PATIENCE: Duration = Duration::from_secs(10);

/// Runs until its one daemon hangs up. It ends with its shell too, since that drops this future.
pub async fn run(shell: &Shell, arguments: &[&str]) -> Status {
    let device = &shell.device;
    let installed = device.phone().companion_installed();
    if !installed || shell.variable("CLASSPATH") != APK_PATH || !arguments.contains(&READER_CLASS) {
        // What a phone prints when the class is not on the class path.
        return shell.fail(134, "Aborted");
    }
    if device.phone().faults.reader_fails {
        return shell.fail(1, "java.lang.NoSuchMethodException: android.app.UiAutomation.<init>");
    }
    let Some(_automation) = device.claim_automation(Automation::Reader) else {
        return shell.fail(1, "java.lang.IllegalStateException: UiAutomationService already registered!");
    };
    let greeting = ReaderGreeting { port: rand::random_range(32768..61000), token: random_hex() };
    let (queue, mut connections) = mpsc::channel(16);
    *device.reader_listener.lock() = Some((greeting.port, queue));
    shell.write(greeting.line().as_bytes());

    // Handshakes run side by side, so that a stranger cannot keep the daemon waiting.
    let mut handshakes = JoinSet::new();
    let first_daemon = async {
        loop {
            tokio::select! {
                Some(stream) = connections.recv() => {
                    let (device, token, mut stream) = (device.clone(), greeting.token.clone(), BufReader::new(stream));
                    handshakes.spawn(async move { Some((handshake::challenge(&device, &mut stream, &token).await?, stream)) });
                }
                Some(finished) = handshakes.join_next() => if let Ok(Some(daemon)) = finished {
                    return daemon;
                },
            }
        }
    };
    let Ok((proven, mut stream)) = tokio::time::timeout(PATIENCE, first_daemon).await else { return 0 };
    drop((connections, handshakes));

    let changes = device.subscribe();
    if proven.welcome(&mut stream, None).await.is_ok() && proven.is_compatible() {
        tokio::select! {
            _ = session::run(device, stream, Role::Reader, changes) => {}
            () = device.until(|phone| phone.faults.reader_fails) => return shell.fail(137, "Killed"),
        }
    }
    0
}
