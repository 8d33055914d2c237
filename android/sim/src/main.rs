//! A simulated Android phone, on the far side of the wire from phoned.
//!
//! Invariants: it runs no command on the host, and opens no socket but its listeners. Of the host's files it
//! touches only the two named by `--dump` and `--log`. It shares nothing with the daemon but the wire crate.

mod adbd;
mod commands;
mod companion;
mod device;
mod gesture;
mod paint;
mod phone;
mod shell;
#[cfg(test)]
mod testing;
mod web;

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use clap::Parser;
use tokio::net::{TcpListener, TcpStream};
use tokio::signal::unix::{SignalKind, signal};

use crate::adbd::{KeyPolicy, Keys};
use crate::device::Device;
use crate::phone::log::InputLog;
use crate::phone::{Identity, Phone, Replay};

/// A simulated Android phone that speaks adbd's wire protocol.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// Where adbd listens; port 0 picks a free one
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:5595")]
    adb: String,
    /// Where the live page and the test controls listen
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:8767")]
    web: String,
    /// Add a JSON line to FILE for each input that reaches an app
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Show this captured `uiautomator dump` instead of the apps
    #[arg(long, value_name = "FILE")]
    dump: Option<PathBuf>,
    /// Also serve the companion here, as a daemon on the phone would reach it
    #[arg(long, value_name = "HOST:PORT")]
    companion: Option<String>,
    /// Start without the companion installed
    #[arg(long)]
    no_companion: bool,
    /// Start with TalkBack on, as another accessibility service
    #[arg(long)]
    talkback: bool,
    /// Android's API level
    #[arg(long, value_name = "N", default_value_t = 36, value_parser = clap::value_parser!(u32).range(30..=37))]
    api: u32,
    /// What happens to an adb key that the phone has not seen
    #[arg(long, value_enum, default_value = "allow")]
    keys: KeyPolicy,
    /// The phone's model name
    #[arg(long, value_name = "NAME", default_value = "simphone")]
    model: String,
}

// One thread: the phone is behind one lock anyway, and a reply never waits for another thread to wake.
#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    let device = Device::start(build_phone(&options)?);
    let keys = Arc::new(Keys::new(options.keys));
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);

    let (adb, web) = (listen(&options.adb).await?, listen(&options.web).await?);
    let mut announcement = format!("simphone adb={} web=http://{}", adb.local_addr()?, web.local_addr()?);
    if let Some(address) = &options.companion {
        let (listener, device) = (listen(address).await?, device.clone());
        announcement += &format!(" companion={}", listener.local_addr()?);
        tokio::spawn(accept_forever(listener, move |socket| companion::serve(device.clone(), socket)));
    }
    let pages = web::serve(web, device.clone(), keys.clone());
    tokio::spawn(accept_forever(adb, move |socket| adbd::serve(device.clone(), keys.clone(), socket)));
    println!("{announcement}");

    tokio::select! {
        result = pages => result.context("the web server failed"),
        _ = terminate.recv() => Ok(()),
        _ = interrupt.recv() => Ok(()),
    }
}

fn build_phone(options: &Options) -> anyhow::Result<Phone> {
    let open = |path: &PathBuf| {
        File::options().create(true).append(true).open(path).with_context(|| format!("cannot open {}", path.display()))
    };
    let log = InputLog::new(options.log.as_ref().map(open).transpose()?);
    let mut phone = Phone::new(Identity { api: options.api, model: options.model.clone() }, log)?;
    if !options.talkback {
        phone.set_enabled_services(&[]);
    }
    if !options.no_companion {
        phone.install_companion();
        phone.enable_companion();
        phone.companion.has_post_permission = true;
        phone.battery_exempt.insert(phoned_wire::frame::PACKAGE.to_owned());
    }
    if let Some(path) = &options.dump {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let (replay, error) = Replay::new(bytes);
        if let Some(error) = error {
            eprintln!("simphone: {}: {error}; replaying it as it is", path.display());
        }
        phone.screen.replay = Some(replay);
    }
    Ok(phone)
}

async fn listen(address: &str) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}

async fn accept_forever<F>(listener: TcpListener, serve: impl Fn(TcpStream) -> F)
where
    F: Future<Output = ()> + Send + 'static,
{
    loop {
        match listener.accept().await {
            Ok((socket, _)) => {
                let _ = socket.set_nodelay(true);
                tokio::spawn(serve(socket));
            }
            // Out of file descriptors, most likely; they come back as connections close.
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}
