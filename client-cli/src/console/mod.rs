//! `phonectl console`: one page on loopback, and a bridge from it to the owner's calls. Every rule lives in the daemon.
//!
//! Invariants: the page never gets a token of the daemon's, and nothing but the page itself is served without a key.

mod access;
mod calls;
mod events;
mod page;
mod phone;

use std::io::{BufRead, IsTerminal};
use std::net::Ipv4Addr;
use std::process::ExitCode;
use std::sync::Arc;

use access::Access;
use axum::Router;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use clap::Args;
use phone::Phone;
pub use phone::phones;
use phoned_proto::{Error, Result};
use serde_json::json;
use tokio::net::TcpListener;

use crate::output::Output;

/// The daemon has 8765, the companion 8766, simphone 8767 and the MCP server 8768.
const USUAL_PORT: u16 = 8769;

#[derive(Args)]
pub struct ConsoleArgs {
    /// The port on 127.0.0.1. 0 picks a free one [default: 8769, or a free one if that is taken]
    #[arg(long)]
    port: Option<u16>,
    /// Open the link in the browser too
    #[arg(long)]
    open: bool,
}

struct Console {
    phones: Vec<Arc<Phone>>,
    access: Access,
}

/// Serves until the process is ended.
pub async fn run(arguments: &ConsoleArgs, phones: Vec<Arc<Phone>>, out: Output) -> Result<ExitCode> {
    let listener = listen(arguments.port).await?;
    let port = listener.local_addr().map_err(Error::internal)?.port();
    let console = Arc::new(Console { phones, access: Access::new(port) });
    let link = console.print_link(out);
    if arguments.open
        && let Err(error) = open::that_detached(&link)
    {
        out.progress(&format!("the browser did not start: {error}"));
    }
    let names = Vec::from_iter(console.phones.iter().map(|phone| phone.name.as_str())).join(", ");
    let renewal = if std::io::stdin().is_terminal() { " Enter prints a new one." } else { "" };
    out.progress(&format!(
        "The console for {names}. The link works once, within ten minutes.{renewal} Ctrl-C ends it."
    ));
    let printer = console.clone();
    // A job in the background that reads its terminal is stopped.
    if rustix::termios::tcgetpgrp(std::io::stdin()).ok().is_none_or(|group| group == rustix::process::getpgrp()) {
        std::thread::spawn(move || {
            std::io::stdin().lock().lines().map_while(Result::ok).for_each(|_| drop(printer.print_link(out)))
        });
    }

    let api = Router::new()
        .route("/events", get(events::of_all_phones))
        .route("/phones/{phone}/screen", get(events::of_screen))
        .route("/phones/{phone}/{call}", post(calls::relay))
        .route("/phones/{phone}/background/screen", get(events::of_background))
        .route("/phones/{phone}/background/{call}", post(calls::relay_to_background))
        .route_layer(axum::middleware::from_fn_with_state(console.clone(), access::require_key));
    let routes = Router::new()
        .route("/", get(page::index))
        .route("/{file}", get(page::asset))
        .nest("/api", api)
        .layer(axum::middleware::from_fn_with_state(console.clone(), access::keep_to_own_origin));
    // An event is a small write, which would otherwise wait for the one before to be acknowledged.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    axum::serve(listener, routes.with_state(console)).await.map_err(Error::internal)?;
    Ok(ExitCode::SUCCESS)
}

impl Console {
    fn print_link(&self, out: Output) -> String {
        let link = self.access.new_link();
        out.show(&json!({ "url": link }), || link.clone());
        link
    }
}

/// The usual port first, since a browser remembers its leave to notify by port.
async fn listen(port: Option<u16>) -> Result<TcpListener> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    match bind(port.unwrap_or(USUAL_PORT)).await {
        Err(_) if port.is_none() => bind(0).await,
        bound => bound,
    }
    .map_err(|error| Error::invalid(format!("cannot listen on that port: {error}"), "choose another with --port"))
}
