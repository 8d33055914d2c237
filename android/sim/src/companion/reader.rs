//! The shell reader: the companion's code run by `app_process`, which sees sensitive views.

use std::time::Duration;

use phoned_wire::frame::{READER_CLASS, ReaderGreeting};
use tokio::io::BufReader;
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio_util::either::Either;

use super::handshake;
use super::session::{self, Role};
use crate::commands::packages;
use crate::phone::companion::{APK_PATH, Automation, random_hex};
use crate::shell::{Shell, Status};

const PATIENCE: Duration = Duration::from_secs(10);

/// Runs until its one daemon hangs up. It ends with its shell too, since that drops this future.
pub async fn run(shell: &Shell, arguments: &[&str]) -> Status {
    let device = &shell.device;
    let has_class = match shell.variable("CLASSPATH") {
        APK_PATH => device.phone().companion_installed(),
        pushed => device.phone().files.read(pushed).is_ok_and(|apk| packages::is_companion_apk(&apk)),
    };
    if !has_class || !arguments.contains(&READER_CLASS) {
        // What a phone prints when the class is not on the class path.
        return shell.fail(134, "Aborted");
    }
    if device.phone().faults.reader_fails {
        return shell.fail(1, "java.lang.NoSuchMethodException: android.app.UiAutomation.<init>");
    }
    let Some(_automation) = device.claim_automation(Automation::Reader) else {
        return shell.fail(1, "java.lang.IllegalStateException: UiAutomationService already registered!");
    };
    // A real loopback port too, which is how a daemon on the phone reaches it.
    let bound =
        TcpListener::bind("127.0.0.1:0").await.and_then(|listener| Ok((listener.local_addr()?.port(), listener)));
    let Ok((port, listener)) = bound else { return shell.fail(1, "phoned-reader failed: java.net.BindException") };
    let greeting = ReaderGreeting { port, token: random_hex() };
    let (queue, mut connections) = mpsc::channel(16);
    *device.reader_listener.lock() = Some((greeting.port, queue));
    shell.write(greeting.line().as_bytes());

    // Handshakes run side by side, so that a stranger cannot keep the daemon waiting.
    let mut handshakes = JoinSet::new();
    let first_daemon = async {
        loop {
            let stream = tokio::select! {
                Some(stream) = connections.recv() => Either::Left(stream),
                Ok((socket, _)) = listener.accept() => {
                    let _ = socket.set_nodelay(true);
                    Either::Right(socket)
                }
                Some(finished) = handshakes.join_next() => match finished {
                    Ok(Some(daemon)) => return daemon,
                    _ => continue,
                },
            };
            let (device, token, mut stream) = (device.clone(), greeting.token.clone(), BufReader::new(stream));
            handshakes.spawn(async move { Some((handshake::challenge(&device, &mut stream, &token).await?, stream)) });
        }
    };
    let Ok((proven, mut stream)) = tokio::time::timeout(PATIENCE, first_daemon).await else { return 0 };
    drop((connections, handshakes, listener));

    let changes = device.subscribe();
    if proven.welcome(&mut stream, None).await.is_ok() && proven.is_compatible() {
        tokio::select! {
            _ = session::run(device, stream, Role::Reader, changes) => {}
            () = device.until(|phone| phone.faults.reader_fails) => return shell.fail(137, "Killed"),
        }
    }
    0
}
