//! Finds the phone, and finds it again.

use std::sync::Arc;
use std::time::Duration;

use phoned_proto::text::one_line;
use phoned_proto::{Error, Home, Reason, Result};
use tokio::net::TcpStream;
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};

use super::link::{Link, Transport, cut};
use super::server::{Listed, ServerAddress};
use super::{Route, Status, direct, own, server};
use crate::device::Upkeep;
use crate::store;

const FIRST_RETRY: Duration = Duration::from_millis(100);
const LAST_RETRY: Duration = Duration::from_millis(1500);
/// On the phone each try costs battery, and whoever wants adb asks for one.
const LAST_RETRY_ON_PHONE: Duration = Duration::from_secs(60);
const DIAL_TIMEOUT: Duration = Duration::from_secs(3);
/// A handshake that takes longer is, in all likelihood, waiting for the owner to tap Allow.
const SLOW_HANDSHAKE: Duration = Duration::from_secs(2);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(15);

struct Supervisor {
    status: watch::Sender<Status>,
    /// The serial number of the phone that was found first. Another phone plugged in later is not ours to drive.
    own_phone: Option<String>,
    was_up: bool,
}

pub async fn run(route: Route, home: Home, status: watch::Sender<Status>, retry_now: Arc<Notify>) {
    let mut supervisor = Supervisor { status, own_phone: None, was_up: false };
    let (mut delay, mut search, mut is_wanted) = (FIRST_RETRY, own::Search::default(), true);
    let last_retry = if matches!(route, Route::Own) { LAST_RETRY_ON_PHONE } else { LAST_RETRY };
    loop {
        let ended = match &route {
            Route::Direct { address } => supervisor.keep_direct(address, &home).await,
            Route::Own => supervisor.keep_own(&mut search, is_wanted, &home).await,
            Route::Server { server, serial } => supervisor.keep_through(server, serial.as_deref()).await,
        };
        let was_up = std::mem::take(&mut supervisor.was_up);
        delay = if was_up { FIRST_RETRY } else { (delay * 2).min(last_retry) };
        match ended {
            Ok(()) => supervisor.publish(Status::Connecting),
            Err(error) => supervisor.publish(Status::Down(error)),
        }
        is_wanted = tokio::select! {
            () = sleep(delay) => was_up,
            () = retry_now.notified() => true,
        };
    }
}

impl Supervisor {
    fn publish(&mut self, status: Status) {
        let describe = |status: &Status| match status {
            Status::Connecting => None,
            Status::Up(link) => Some(format!("connected to {}", link.description)),
            Status::Waiting(error) | Status::Down(error) => Some(error.message.clone()),
        };
        let news = describe(&status);
        self.was_up |= matches!(status, Status::Up(_));
        let old = self.status.send_replace(status);
        if let Some(news) = news.filter(|news| Some(news) != describe(&old).as_ref()) {
            tracing::info!("adb: {news}");
        }
        if let Status::Up(link) = old {
            link.give_up();
        }
    }

    /// Ends with `Ok` when a link that was up is lost.
    async fn keep_direct(&mut self, address: &str, home: &Home) -> Result<()> {
        let link = self.dial(address, home).await?;
        self.keep(link).await;
        Ok(())
    }

    async fn keep_own(&mut self, search: &mut own::Search, is_wanted: bool, home: &Home) -> Result<()> {
        let mut failure = None;
        let mut attempt = async |port| {
            let refusal = match self.dial(&own::address(port).to_string(), home).await {
                Ok(link) => match own::prove(&link, &Upkeep(()), home).await {
                    Ok(()) => return Some(link),
                    Err(impostor) => Some(impostor),
                },
                Err(error) => Some(error).filter(|error| error.reason == Reason::PhoneUnauthorized),
            };
            failure = failure.take().or(refusal);
            None
        };
        let mut link = attempt(None).await;
        for port in if link.is_none() { search.ports(is_wanted).await } else { Vec::new() } {
            if link.is_none() {
                link = attempt(Some(port)).await;
            }
        }
        let link = link.ok_or_else(|| failure.unwrap_or_else(own::is_off))?;
        search.start_afresh();
        self.keep(link).await;
        Ok(())
    }

    async fn keep(&mut self, link: Link) {
        let link = Arc::new(link);
        self.publish(Status::Up(link.clone()));
        link.watch_over().await;
    }

    async fn dial(&mut self, address: &str, home: &Home) -> Result<Link> {
        let no_phone = |cause: String| {
            let hint = "check the address, and that adb over TCP is on (`adb tcpip 5555`)";
            Error::new(Reason::NoPhone, format!("no phone at {address}: {cause}"), hint)
        };
        // adb_client would wait minutes for a host that is not there.
        let dialled =
            timeout(DIAL_TIMEOUT, TcpStream::connect(address)).await.map_err(|_| no_phone("no answer".into()))?;
        let peer = dialled.and_then(|stream| stream.peer_addr()).map_err(|error| no_phone(error.kind().to_string()))?;

        let home = home.clone();
        let key =
            tokio::task::spawn_blocking(move || store::credentials::adb_key(&home)).await.map_err(Error::internal)?;
        let mut handshake = std::pin::pin!(direct::Transport::connect(peer, key.map_err(Error::internal)?));
        let device = match timeout(SLOW_HANDSHAKE, &mut handshake).await {
            Ok(device) => device?,
            Err(_) => {
                self.publish(Status::Waiting(direct::unauthorized()));
                timeout(HANDSHAKE_TIMEOUT, handshake).await.map_err(|_| no_phone("adbd does not answer".into()))??
            }
        };
        Link::open(Transport::Direct(device), format!("adbd at {address}")).await
    }

    async fn keep_through(&mut self, server: &ServerAddress, serial: Option<&str>) -> Result<()> {
        let mut lists = timeout(DIAL_TIMEOUT, server.track_devices()).await.map_err(|_| cut())??;
        let mut list = timeout(DIAL_TIMEOUT, lists.next()).await.map_err(|_| cut())?.map_err(|_| cut())?;
        loop {
            let (link, listed) = match self.choose(server, serial, &list).await {
                Ok(chosen) => chosen,
                Err(error) if error.reason == Reason::PhoneUnresponsive => return Err(error),
                Err(error) => {
                    self.publish(Status::Waiting(error));
                    list = lists.next().await.map_err(|_| cut())?;
                    continue;
                }
            };
            let link = Arc::new(link);
            self.publish(Status::Up(link.clone()));
            let mut watching = std::pin::pin!(link.watch_over());
            while list.contains(&listed) {
                tokio::select! {
                    () = &mut watching => return Ok(()),
                    next = lists.next() => list = next.map_err(|_| cut())?,
                }
            }
        }
    }

    async fn choose(
        &mut self,
        server: &ServerAddress,
        serial: Option<&str>,
        list: &[Listed],
    ) -> Result<(Link, Listed)> {
        let wanted: Vec<_> = list.iter().filter(|listed| serial.is_none_or(|serial| serial == listed.serial)).collect();
        let mut phones: Vec<(Link, Listed)> = Vec::new();
        let mut silent = None;
        for listed in wanted.iter().filter(|listed| listed.state == "device") {
            let device = server::Transport { server: server.clone(), serial: listed.serial.clone() };
            let description = format!("{} through the adb server", one_line(&listed.serial));
            match Link::open(Transport::Server(device), description).await {
                // One phone can be listed twice, over USB and over Wi-Fi.
                Ok(link) if phones.iter().any(|(known, _)| is_same_phone(known, &link)) => {}
                Ok(link) if self.own_phone.as_ref().is_some_and(|own| *own != link.facts.serial) => {}
                Ok(link) => phones.push((link, (*listed).clone())),
                Err(error) => silent = Some(Error { reason: Reason::PhoneUnresponsive, ..error }),
            }
        }
        let unaccepted =
            wanted.iter().filter(|listed| matches!(listed.state.as_str(), "unauthorized" | "authorizing")).count();
        let listing = || {
            list.iter()
                .map(|listed| one_line(&format!("{} ({})", listed.serial, listed.state)))
                .collect::<Vec<_>>()
                .join(", ")
        };

        // A phone that waits for its owner's Allow may be the one that is meant.
        let rivals = if self.own_phone.is_some() { 0 } else { unaccepted };
        if phones.len() + rivals > 1 {
            let hint = "name one with --serial, PHONED_SERIAL, or `serial` in config.toml";
            return Err(Error::new(Reason::SeveralPhones, format!("several phones are attached: {}", listing()), hint));
        }
        if let Some(phone) = phones.pop() {
            self.own_phone = Some(phone.0.facts.serial.clone()).filter(|serial| !serial.is_empty());
            return Ok(phone);
        }
        Err(match (silent, serial) {
            (Some(error), _) => error,
            _ if unaccepted > 0 => direct::unauthorized(),
            _ if list.is_empty() => Error::new(
                Reason::NoPhone,
                "no phone is attached",
                "turn on USB debugging and plug it in, or `adb connect` it",
            ),
            (None, Some(serial)) => {
                let message = format!("no phone {} is ready; adb lists {}", one_line(serial), listing());
                Error::new(Reason::NoPhone, message, "check the serial against `adb devices`")
            }
            (None, None) => Error::new(
                Reason::NoPhone,
                format!("this daemon's phone is not ready; adb lists {}", listing()),
                "reconnect it, or run `phonectl stop-daemon` to start afresh with another phone",
            ),
        })
    }
}

fn is_same_phone(a: &Link, b: &Link) -> bool {
    !a.facts.serial.is_empty() && a.facts.serial == b.facts.serial
}
