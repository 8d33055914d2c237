//! Starts the daemon: claims its folder, opens its sockets, and wires its parts together.

use std::fs::{self, File};
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use phoned_proto::{Error, Home, Reason, Result};
use rustix::fs::{FlockOperation, flock};
use tokio::net::{TcpListener, UnixListener};
use tokio::signal::unix::{SignalKind, signal};
use tokio_stream::wrappers::UnixListenerStream;
use tokio_util::sync::CancellationToken;
use tonic::transport::server::TcpIncoming;

use crate::control::Control;
use crate::gate::Gate;
use crate::observe::{Observer, Watchers};
use crate::phone::Phone;
use crate::phone::adb::{Route, ServerAddress, shell};
use crate::rpc::Api;
use crate::rpc::server::Services;
use crate::store::config::Config;
use crate::store::{self, StateFile};

const DEFAULT_LISTEN: &str = "127.0.0.1:8765";
/// How long calls in flight get to finish when the daemon stops.
const DRAIN: Duration = Duration::from_secs(1);

/// The lock is held for as long as the file is open. `None` if another daemon has it.
pub fn claim_home(home: &Home) -> Result<Option<File>> {
    let unusable = |error| {
        Error::invalid(
            format!("cannot use {}: {error}", home.folder().display()),
            "set PHONED_HOME to a folder of your own",
        )
    };
    let file = home.create().and_then(|()| File::create(home.state("lock"))).map_err(unusable)?;
    // A daemon that has just been told to stop is still draining.
    for _ in 0..(DRAIN * 2).as_millis() / 20 {
        if flock(&file, FlockOperation::NonBlockingLockExclusive).is_ok() {
            return Ok(Some(file));
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    Ok(None)
}

#[tokio::main(worker_threads = 2)]
pub async fn run(home: &Home, config: Config) -> Result<()> {
    let tcp = listen(config.listen.as_deref()).await?;
    let _ = fs::remove_file(home.socket());
    let unix = UnixListener::bind(home.socket()).map_err(|error| {
        Error::invalid(
            format!("cannot listen at {}: {error}", home.socket().display()),
            "set PHONED_HOME to a shorter path",
        )
    })?;
    serve(home, config, unix, tcp).await.map_err(|error| {
        Error::new(Reason::Internal, format!("{error:#}"), "check that file, and the space on its disk")
    })
}

async fn serve(home: &Home, config: Config, unix: UnixListener, tcp: TcpListener) -> anyhow::Result<()> {
    let token = store::local_token(&home.state("token"))?;
    let state = Arc::new(StateFile::open(home.state("daemon.json"))?);
    let route = match config.adb {
        Some(address) => Route::Direct { address },
        None => Route::Server { server: ServerAddress::from_env(), serial: config.serial },
    };
    let on_phone = std::env::var_os("ANDROID_ROOT").is_some_and(|root| root == "/system");
    let companion = config.companion.or_else(|| on_phone.then(|| format!("127.0.0.1:{}", phoned_wire::frame::PORT)));
    let observer = Observer::new(Arc::new(Phone::start(route, companion, home, state.clone())), state);
    let control = Control::start();

    let (address, stopping) = (tcp.local_addr()?.to_string(), CancellationToken::new());
    let api = Api {
        gate: Gate::new(observer.clone(), control.clone()),
        watchers: Watchers::start(observer.clone()),
        control,
        observer,
        listening: vec![address.clone()],
        stopping: stopping.clone(),
    };
    let services = Services::new(api, &token).await?;
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    greet(home, &address).context("cannot write to standard output")?;

    let serving = async {
        let tcp = TcpIncoming::from(tcp).with_nodelay(Some(true));
        tokio::try_join!(services.clone().serve(UnixListenerStream::new(unix)), services.serve(tcp))
    };
    let stopped = async {
        tokio::select! {
            _ = interrupt.recv() => stopping.cancel(),
            _ = terminate.recv() => stopping.cancel(),
            () = stopping.cancelled() => {}
        }
        let _ = fs::remove_file(home.socket());
        tokio::time::sleep(DRAIN).await;
    };
    tokio::select! {
        biased;
        () = stopped => {}
        served = serving => drop(served?),
    }
    Ok(())
}

async fn listen(configured: Option<&str>) -> Result<TcpListener> {
    let address = configured.unwrap_or(DEFAULT_LISTEN);
    let bound = match TcpListener::bind(address).await {
        // Each phone has a daemon of its own, and only the first can have the usual port.
        Err(error) if configured.is_none() && error.kind() == std::io::ErrorKind::AddrInUse => {
            TcpListener::bind("127.0.0.1:0").await
        }
        bound => bound,
    };
    let listener = bound.map_err(|error| {
        Error::invalid(format!("cannot listen on {address}: {error}"), "choose another address with --listen")
    })?;
    if listener.local_addr().is_ok_and(|local| !local.ip().is_loopback()) {
        return Err(Error::invalid(
            format!("{address} is not loopback, and tokens would cross the network in the clear"),
            "listen on 127.0.0.1",
        ));
    }
    Ok(listener)
}

/// The line reads the token from its file, so that no secret is ever in a log.
fn greet(home: &Home, address: &str) -> anyhow::Result<()> {
    let token_file = shell::quote(&home.state("token").to_string_lossy())?;
    let mut out = std::io::stdout().lock();
    writeln!(
        out,
        "phoned {} is listening on {address} and {}. Try:",
        env!("CARGO_PKG_VERSION"),
        home.socket().display()
    )?;
    writeln!(
        out,
        "grpcurl -plaintext -H \"authorization: Bearer $(cat {token_file})\" {address} phoned.v1.ScreenService/ReadScreen"
    )?;
    Ok(())
}
