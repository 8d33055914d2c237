//! Starts the daemon: claims its folder, opens its sockets, and wires its parts together.

use std::fs::{self, File};
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use phoned_proto::client::TLS_NAME;
use phoned_proto::{Error, Home, Reason, Result};
use rustix::fs::{FlockOperation, flock};
use tokio::net::{TcpListener, UnixListener};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::device::{self, Device, Keys};
use crate::gate::{Gate, Stores};
use crate::owner::{Control, OverlayKeeper};
use crate::privacy::Privacy;
use crate::rpc::Api;
use crate::rpc::listen::Addresses;
use crate::rpc::server::Services;
use crate::rpc::tasks::TaskHost;
use crate::store::{
    AllowedControls, Journal, LiveConfig, OwnFiles, RequestLog, Rulebook, Secrets, Spending, StandIns, StateFile,
    Tokens,
};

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
    // A daemon that has just been told to stop has closed its socket and is still draining.
    for _ in 0..(DRAIN * 3).as_millis() / 20 {
        if flock(&file, FlockOperation::NonBlockingLockExclusive).is_ok() {
            return Ok(Some(file));
        }
        if std::os::unix::net::UnixStream::connect(home.socket()).is_ok() {
            break;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    Ok(None)
}

#[tokio::main(worker_threads = 2)]
pub async fn run(home: &Home, live_config: LiveConfig) -> Result<()> {
    let config = live_config.at_start().clone();
    let on_disk =
        |error| Error::new(Reason::Internal, format!("{error:#}"), "check that file, and the space on its disk");
    let rulebook = Rulebook::open(home.rules())?;
    let (addresses, tcp) = Addresses::bind(config.listen.as_deref(), home).await?;
    home.remove_drafts();
    let state = Arc::new(StateFile::open(home.state("daemon.json")).map_err(on_disk)?);
    let device = device::connect(&config, home, state.clone(), addresses.certificate.is_some());
    let api = assemble(home, live_config, device, state, rulebook, addresses).map_err(on_disk)?;
    let _ = fs::remove_file(home.socket());
    let unix = UnixListener::bind(home.socket()).map_err(|error| {
        Error::invalid(
            format!("cannot listen at {}: {error}", home.socket().display()),
            "set PHONED_HOME to a shorter path",
        )
    })?;
    serve(home, api, unix, tcp).await.map_err(Error::internal)
}

/// Each of the device's keys goes to the one part that may use it.
pub fn assemble(
    home: &Home,
    config: LiveConfig,
    (device, Keys { permits, reads, upkeep }): (Arc<dyn Device>, Keys),
    state: Arc<StateFile>,
    rulebook: Rulebook,
    addresses: Addresses,
) -> anyhow::Result<Api> {
    let (tokens, secrets) = (Tokens::open(home)?, Arc::new(Secrets::open(home.state("secrets.json"))?));
    let stores = Stores {
        requests: RequestLog::open(home.state("requests.jsonl")).context("cannot read requests.jsonl")?,
        allowed_controls: AllowedControls::open(home.state("allowed.json"))?,
        spending: Spending::open(home.state("spent.json"))?,
        own_files: OwnFiles::new(home.state("files.jsonl")),
    };
    let control = Control::start(
        config.at_start().countdown(),
        state.clone(),
        Arc::new(Journal::new(home.state("journal.jsonl"))),
    );
    tokio::spawn(control.clone().keep_background(device.clone(), upkeep.clone()));
    let overlay = OverlayKeeper::start(control.clone(), device.clone(), upkeep, secrets.clone());
    let daemon_id = state.get().daemon_id;
    let privacy =
        Privacy::new((device.clone(), reads), (control.clone(), overlay.clone()), config, state, rulebook, secrets);
    let masking = privacy.masking.clone();
    let tokens = Arc::new(tokens);
    let api = Api {
        gate: Gate::new((device.clone(), permits), privacy, control.clone(), overlay.clone(), stores),
        device,
        control,
        overlay,
        masking,
        captures: Arc::default(),
        stand_ins: Arc::new(StandIns::open(home.state("schedules.json"), &tokens)?),
        tokens,
        tasks: TaskHost::new(home),
        addresses: Arc::new(addresses),
        home: home.clone(),
        daemon_id,
        stopping: CancellationToken::new(),
    };
    tokio::spawn(end_expired_tokens(api.clone()));
    Ok(api)
}

async fn end_expired_tokens(api: Api) {
    loop {
        let token = api.tokens.next_expired().await;
        api.control.revoke(&token.name);
        tokio::spawn(api.clone().report_expiry(token));
    }
}

async fn serve(home: &Home, api: Api, unix: UnixListener, tcp: TcpListener) -> anyhow::Result<()> {
    let services = Services::new(api.clone()).await?;
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    greet(home, &api.addresses)?;

    let serving = async {
        tokio::try_join!(
            services.clone().serve_unix(unix),
            services.clone().serve_tcp(tcp, api.addresses.certificate.as_ref())
        )
    };
    let stopped = async {
        tokio::select! {
            _ = interrupt.recv() => api.stopping.cancel(),
            _ = terminate.recv() => api.stopping.cancel(),
            () = api.stopping.cancelled() => {}
        }
        let _ = fs::remove_file(home.socket());
        tokio::time::sleep(DRAIN).await;
    };
    tokio::select! {
        biased;
        () = stopped => {}
        served = serving => drop(served?),
        () = api.addresses.follow_tailscale(&services) => {}
    }
    api.control.end_reading();
    let _ = tokio::time::timeout(DRAIN, async { tokio::join!(api.control.save(), api.device.disconnect()) }).await;
    Ok(())
}

/// The line reads the token from its file, so that no secret is ever in a log.
fn greet(home: &Home, addresses: &Addresses) -> anyhow::Result<()> {
    let quote = |path: std::path::PathBuf| shlex::try_quote(&path.to_string_lossy()).map(String::from);
    let transport = match addresses.certificate {
        Some(_) => format!("-cacert {} -authority {TLS_NAME}", quote(home.state("cert.pem"))?),
        None => "-plaintext".to_owned(),
    };
    let (address, token) = (addresses.main, quote(home.token())?);
    let mut out = std::io::stdout().lock();
    writeln!(
        out,
        "phoned {} is listening on {address} and {}. Try:",
        env!("CARGO_PKG_VERSION"),
        home.socket().display()
    )?;
    writeln!(
        out,
        "grpcurl {transport} -H \"authorization: Bearer $(cat {token})\" {address} phoned.v1.ScreenService/ReadScreen"
    )?;
    Ok(())
}
