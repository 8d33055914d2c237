//! All that the clients need of Unix, so that another platform has one file to replace. Two parts are Unix's as a
//! whole, since they serve on its sockets: `phonectl guard` and `phone-agent serve`.

use std::fs::{DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitCode};
use std::time::Duration;

// std's own file locks are unsupported on Android.
use rustix::fs::{FlockOperation, flock};
use rustix::process::{Pid, kill_process};
use tokio::net::UnixStream;
use tokio::signal::unix::{SignalKind, signal};

/// Makes a folder, and those above it, that only its user can enter.
pub fn make_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Opens a file that, if it is made here, only its user can read; and likewise its folders.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    path.parent().map_or(Ok(()), make_private_folder)?;
    options.mode(0o600).open(path)
}

pub fn permissions(mode: u32) -> Permissions {
    Permissions::from_mode(mode)
}

pub fn mode_of(file: &Metadata) -> u32 {
    file.permissions().mode() & 0o777
}

/// Waits for a lock, which lasts until the file is closed.
pub fn lock(file: &File) -> io::Result<()> {
    Ok(flock(file, FlockOperation::LockExclusive)?)
}

pub fn lock_shared(file: &File) -> io::Result<()> {
    Ok(flock(file, FlockOperation::LockShared)?)
}

pub fn try_lock(file: &File) -> bool {
    flock(file, FlockOperation::NonBlockingLockExclusive).is_ok()
}

pub fn is_locked(file: &File) -> bool {
    flock(file, FlockOperation::NonBlockingLockShared) == Err(rustix::io::Errno::WOULDBLOCK)
}

/// Waits its turn at a busy socket, as a TCP connection does. Linux fails a non-blocking connect at once when the
/// listener's queue is full, and an adb server's holds only four.
pub async fn connect(socket: &Path) -> io::Result<UnixStream> {
    loop {
        match UnixStream::connect(socket).await {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                tokio::time::sleep(Duration::from_millis(2)).await
            }
            ended => return ended,
        }
    }
}

pub fn parent_id() -> u32 {
    std::os::unix::process::parent_id()
}

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// Ctrl-C in this terminal will not reach it.
pub fn detach(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

#[derive(Clone, Copy)]
pub enum Signal {
    Interrupt,
    Terminate,
    Hangup,
}

/// From now on the signal ends the future, and not the process.
pub fn catch(kind: Signal) -> io::Result<impl Future<Output = ()>> {
    let mut signals = signal(match kind {
        Signal::Interrupt => SignalKind::interrupt(),
        Signal::Terminate => SignalKind::terminate(),
        Signal::Hangup => SignalKind::hangup(),
    })?;
    Ok(async move { _ = signals.recv().await })
}

/// Runs `command` to its end. This process outlasts Ctrl-C, which reaches
/// the child from the terminal, and `kill`, which it passes on.
pub async fn run_in_foreground(mut command: Command) -> io::Result<ExitCode> {
    let (_interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let child = command.spawn()?;
    let (id, mut ending) = (Pid::from_child(&child), std::pin::pin!(exit_code(child)));
    loop {
        tokio::select! {
            code = &mut ending => return code.map(ExitCode::from),
            _ = terminate.recv() => {
                let _ = kill_process(id, rustix::process::Signal::TERM);
            }
        }
    }
}

/// As a shell gives it. tokio's own processes call `pidfd_open`, for which Android 11 kills the static build.
pub fn exit_code(mut child: Child) -> impl Future<Output = io::Result<u8>> {
    let waiting = tokio::task::spawn_blocking(move || child.wait());
    async move {
        let status = waiting.await??;
        let code = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1);
        Ok(u8::try_from(code).unwrap_or(1))
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_busy_socket_is_waited_for_and_a_closed_one_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let (path, socket) = (folder.path().join("socket"), tokio::net::UnixSocket::new_stream().unwrap());
        socket.bind(&path).unwrap();
        let listener = socket.listen(0).unwrap();
        let _queued = UnixStream::connect(&path).await.unwrap();
        assert_eq!(UnixStream::connect(&path).await.unwrap_err().kind(), io::ErrorKind::WouldBlock);

        let (connected, accepted) = tokio::join!(biased; connect(&path), listener.accept());
        assert!(connected.is_ok() && accepted.is_ok(), "{connected:?}");
        drop(listener);
        assert_eq!(connect(&path).await.unwrap_err().kind(), io::ErrorKind::ConnectionRefused);
    }
}
