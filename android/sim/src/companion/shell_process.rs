//! The companion's code as `app_process` runs it, and how such a process meets its one daemon.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use phoned_wire::background;
use phoned_wire::frame::{READER_CLASS, ReaderGreeting};
use tokio::io::{BufReader, DuplexStream};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio_util::either::Either;

use super::handshake::{self, Proven};
use super::session::{self, Role};
use super::{display_process, reader};
use crate::commands::packages;
use crate::device::Device;
use crate::phone::companion::{APK_PATH, random_hex};
use crate::shell::{Shell, Status};

const PATIENCE: Duration = Duration::from_secs(10);

pub async fn app_process(shell: &Shell, arguments: &[&str]) -> Status {
    let (has_apk, knows_displays) = {
        let phone = shell.device.phone();
        match shell.variable("CLASSPATH") {
            APK_PATH => (phone.companion_installed(), phone.companion_knows_displays()),
            pushed => (phone.files.read(pushed).is_ok_and(|apk| packages::is_companion_apk(&apk)), true),
        }
    };
    if has_apk && arguments.contains(&READER_CLASS) {
        reader::run(shell, knows_displays).await
    } else if has_apk && knows_displays && arguments.contains(&background::CLASS) {
        display_process::run(shell).await
    } else {
        // What a phone prints when the class is not on the class path.
        shell.fail(134, "Aborted")
    }
}

/// A port that adb reaches. It is a real loopback port too, which is how a daemon on the phone reaches it.
pub struct Listener {
    device: Arc<Device>,
    pub greeting: ReaderGreeting,
    socket: TcpListener,
    over_adb: mpsc::Receiver<DuplexStream>,
}

impl Listener {
    pub async fn bind(device: &Arc<Device>) -> io::Result<Self> {
        let socket = TcpListener::bind("127.0.0.1:0").await?;
        let greeting = ReaderGreeting { port: socket.local_addr()?.port(), token: random_hex() };
        let (queue, over_adb) = mpsc::channel(16);
        device.shell_listeners.lock().insert(greeting.port, queue);
        Ok(Self { device: device.clone(), greeting, socket, over_adb })
    }

    /// Returns when its daemon hangs up or falls silent, or if none comes.
    pub async fn serve_one(mut self, role: Role) {
        let Ok((proven, mut stream)) = tokio::time::timeout(PATIENCE, self.first_daemon()).await else { return };
        let device = self.device.clone();
        drop(self);
        let changes = device.subscribe();
        if proven.welcome(&mut stream, None).await.is_ok() && proven.is_compatible() {
            let _ = session::run(&device, stream, role, changes).await;
        }
    }

    /// Handshakes run side by side, so that a stranger cannot keep the daemon waiting.
    async fn first_daemon(&mut self) -> (Proven, BufReader<Either<DuplexStream, TcpStream>>) {
        let mut handshakes = JoinSet::new();
        loop {
            let stream = tokio::select! {
                Some(stream) = self.over_adb.recv() => Either::Left(stream),
                Ok((socket, _)) = self.socket.accept() => {
                    let _ = socket.set_nodelay(true);
                    Either::Right(socket)
                }
                Some(finished) = handshakes.join_next() => match finished {
                    Ok(Some(daemon)) => return daemon,
                    _ => continue,
                },
            };
            let (device, token, mut stream) =
                (self.device.clone(), self.greeting.token.clone(), BufReader::new(stream));
            handshakes.spawn(async move { Some((handshake::challenge(&device, &mut stream, &token).await?, stream)) });
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.device.shell_listeners.lock().remove(&self.greeting.port);
    }
}
