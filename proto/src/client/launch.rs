//! Starts a local daemon in the background, as adb starts its server.

use std::fs::{self, OpenOptions};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::{Error, Home, Reason, Result, unix};

/// The daemon's exit code when another one already has its folder.
pub const ALREADY_RUNNING: u8 = 3;
const START_TIMEOUT: Duration = Duration::from_secs(20);
const POLL_INTERVAL: Duration = Duration::from_millis(10);
const MAX_OLD_LOG_BYTES: u64 = 1 << 20;

/// Starts the daemon and returns the first success of `connect`. Of clients that race, one's daemon wins.
pub async fn start<T, F: Future<Output = Result<T>>>(home: &Home, connect: impl Fn() -> F) -> Result<T> {
    let failed = |message: String, hint: &str| Error::new(Reason::DaemonUnreachable, message, hint);
    let cannot_start =
        |error| failed(format!("cannot start phoned: {error}"), "install phoned beside this program, or on PATH");
    home.create().map_err(|error| {
        failed(format!("cannot make {}: {error}", home.folder().display()), "set PHONED_HOME to a folder of your own")
    })?;
    // One started from here would keep the supervised one out, and nothing would restart it. Its files are still
    // checked, since a mistake in them is the likeliest reason that it is down.
    let is_supervised = home.state("supervised").exists();
    let (mut daemon, log_start) = spawn(home, is_supervised.then_some("check")).map_err(cannot_start)?;
    let harmless_exit = if is_supervised { 0 } else { ALREADY_RUNNING.into() };

    let deadline = Instant::now() + START_TIMEOUT;
    loop {
        let error = match connect().await {
            Ok(client) => return Ok(client),
            Err(error) => error,
        };
        if daemon.try_wait().map_err(cannot_start)?.is_some_and(|exit| exit.code() != Some(harmless_exit)) {
            let log = fs::read(home.log()).unwrap_or_default();
            let said = String::from_utf8_lossy(log.get(log_start..).unwrap_or_default());
            let said = said.trim().trim_start_matches("error: ");
            let (cause, hint) = said.rsplit_once("\nhint: ").unwrap_or((said, "run `phoned` to see it start"));
            return Err(failed(format!("phoned did not start: {cause}"), hint));
        }
        if Instant::now() >= deadline {
            let hint = "start it with `sv up phoned`, and read $PREFIX/var/log/sv/phoned/current";
            return Err(if is_supervised { failed(error.message, hint) } else { error });
        }
        sleep(POLL_INTERVAL).await;
    }
}

/// The daemon, and where its output begins in the log.
fn spawn(home: &Home, subcommand: Option<&str>) -> std::io::Result<(Child, usize)> {
    let log = unix::open_private(&home.log(), OpenOptions::new().create(true).append(true))?;
    if log.metadata()?.len() > MAX_OLD_LOG_BYTES {
        log.set_len(0)?;
    }
    let log_start = usize::try_from(log.metadata()?.len()).unwrap_or_default();
    let daemon = unix::detach(&mut Command::new(program()))
        .args(subcommand)
        .env("PHONED_HOME", home.folder())
        .current_dir("/")
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log)
        .spawn()?;
    Ok((daemon, log_start))
}

/// The daemon that was installed with this client is preferred to one on PATH.
fn program() -> PathBuf {
    let sibling = std::env::current_exe().map(|client| client.with_file_name("phoned"));
    sibling.ok().filter(|path| path.is_file()).unwrap_or_else(|| "phoned".into())
}
