//! Requests to the server itself: listing devices, choosing one, and the rest.

use std::io;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::devices::{Device, Selector, Whose};
use super::wire::{self, OKAY, Socket};
use super::{Guard, services};

/// An adb that hears any other version tries to kill the server.
const VERSION: &str = "0029";
const FEATURES: &str = "shell_v2,cmd,abb,abb_exec,fixed_push_mkdir";
const POLL: Duration = Duration::from_millis(500);
/// What can follow `host-serial:SERIAL:`, where the serial may have colons of its own.
const DEVICE_REQUESTS: [&str; 9] =
    ["features", "get-", "forward:", "killforward", "list-forward", "wait-for-", "reconnect", "attach", "detach"];

/// The real server never sees a request to choose a device, so a connection that was let through to another device
/// cannot turn to the phone afterwards.
pub async fn serve(guard: &Guard, mut client: Socket) -> io::Result<()> {
    let mut chosen: Option<Device> = None;
    loop {
        let Ok(request) = String::from_utf8(wire::read_counted(&mut client).await?) else {
            return wire::fail(&mut client, &wire::refusal("this request", "it is not UTF-8")).await;
        };
        if !request.starts_with("host") {
            return match chosen {
                Some(Device { whose: Whose::Phoned, .. }) => services::serve(guard, client, &request).await,
                Some(other) => relay(client, guard.devices.server.transport(other.id).await, &request).await,
                None => wire::fail(&mut client, "no device has been chosen").await,
            };
        }
        let Some((selector, asked)) = split(&request) else {
            return wire::fail(&mut client, "unknown host service").await;
        };
        let Some((selector, tells_id)) = transport(asked) else {
            let selector = selector.or(chosen.map(|device| Selector::Id(device.id))).unwrap_or(Selector::Any);
            return answer(guard, client, &selector, asked).await;
        };
        match guard.devices.select(&guard.driver, &selector).await {
            Ok(device) => {
                let id = device.id.to_le_bytes();
                client.write_all(&[OKAY, if tells_id { &id } else { &[] }].concat()).await?;
                chosen = Some(device);
            }
            Err(why) => return wire::fail(&mut client, &why).await,
        }
    }
}

fn split(request: &str) -> Option<(Option<Selector>, &str)> {
    Some(match request.split_once(':')? {
        ("host", asked) => (None, asked),
        ("host-usb", asked) => (Some(Selector::Usb), asked),
        ("host-local", asked) => (Some(Selector::Local), asked),
        ("host-transport-id", rest) => {
            rest.split_once(':').and_then(|(id, asked)| Some((Some(Selector::Id(id.parse().ok()?)), asked)))?
        }
        ("host-serial", rest) => {
            let is_request = |at: &usize| DEVICE_REQUESTS.iter().any(|known| rest[at + 1..].starts_with(known));
            let at = rest.match_indices(':').map(|(at, _)| at).find(is_request)?;
            (Some(Selector::Serial(rest[..at].to_owned())), &rest[at + 1..])
        }
        _ => return None,
    })
}

/// The device that a request chooses, and whether the answer has its id.
fn transport(asked: &str) -> Option<(Selector, bool)> {
    let selector = match asked {
        "tport:any" | "transport-any" => Selector::Any,
        "tport:usb" | "transport-usb" => Selector::Usb,
        "tport:local" | "transport-local" => Selector::Local,
        _ => match asked.strip_prefix("transport-id:") {
            Some(id) => Selector::Id(id.parse().ok()?),
            None => {
                Selector::Serial(asked.strip_prefix("tport:serial:").or(asked.strip_prefix("transport:"))?.to_owned())
            }
        },
    };
    Some((selector, asked.starts_with("tport:")))
}

async fn answer(guard: &Guard, mut client: Socket, selector: &Selector, asked: &str) -> io::Result<()> {
    let (devices, driver) = (&guard.devices, &guard.driver);
    let listing = async || {
        let line = |device: Device| {
            if asked.ends_with("-l") { device.line + "\n" } else { format!("{}\t{}\n", device.serial, device.state) }
        };
        devices.list(driver).await.into_iter().map(line).collect::<String>()
    };
    let (name, argument) = asked.split_once(':').unwrap_or((asked, ""));
    match name {
        "version" => wire::answer(&mut client, VERSION).await,
        "host-features" => wire::answer(&mut client, FEATURES).await,
        // Scripts restart the server as a cure for anything. The daemon needs the real one, so this does nothing.
        "kill" => client.write_all(OKAY).await,
        "devices" | "devices-l" => wire::answer(&mut client, &listing().await).await,
        "track-devices" | "track-devices-l" => {
            client.write_all(OKAY).await?;
            let mut last = None;
            loop {
                let now = listing().await;
                if last.replace(now.clone()).as_ref() != Some(&now) {
                    client.write_all(&wire::counted(&now)).await?;
                }
                pause(&mut client).await?;
            }
        }
        _ if name.starts_with("wait-for-") => {
            client.write_all(OKAY).await?;
            loop {
                let state = devices.select(driver, selector).await.map(|device| device.state);
                match (name.rsplit('-').next().unwrap_or_default(), state) {
                    (_, Err(why)) if why.starts_with("more than") => return wire::fail(&mut client, &why).await,
                    ("disconnect", Err(_)) | ("any", Ok(_)) => return client.write_all(OKAY).await,
                    (wanted, Ok(state)) if wanted == state => return client.write_all(OKAY).await,
                    _ => pause(&mut client).await?,
                }
            }
        }
        "list-forward" if devices.server.connect().await.is_err() => wire::answer(&mut client, "").await,
        "connect" | "pair" | "mdns" | "list-forward" => {
            relay(client, devices.server.connect().await, &format!("host:{asked}")).await
        }
        "disconnect" => {
            // The server adds the default port to a bare host.
            let is_meant =
                |device: &Device| device.serial.starts_with(argument) || argument.starts_with(&device.serial);
            let is_harmless = |device: &Device| device.whose == Whose::Other || device.state == "offline";
            if devices.list(driver).await.iter().filter(|device| is_meant(device)).all(is_harmless) {
                relay(client, devices.server.connect().await, &format!("host:{asked}")).await
            } else {
                wire::fail(&mut client, &wire::refusal("disconnect", "it would cut the daemon off from its phone"))
                    .await
            }
        }
        _ if DEVICE_REQUESTS.iter().any(|known| asked.starts_with(known)) => {
            match devices.select(driver, selector).await {
                Ok(device) if device.whose == Whose::Phoned => answer_for_phone(client, &device, name).await,
                Ok(other) => {
                    relay(client, devices.server.connect().await, &format!("host-transport-id:{}:{asked}", other.id))
                        .await
                }
                Err(why) => wire::fail(&mut client, &why).await,
            }
        }
        _ => {
            wire::fail(&mut client, &wire::refusal(&phoned_proto::text::quoted(name), "it does not know that request"))
                .await
        }
    }
}

async fn answer_for_phone(mut client: Socket, phone: &Device, name: &str) -> io::Result<()> {
    let why = match name {
        "features" => return wire::answer(&mut client, FEATURES).await,
        "get-state" => return wire::answer(&mut client, &phone.state).await,
        "get-serialno" => return wire::answer(&mut client, &phone.serial).await,
        "get-devpath" => return wire::answer(&mut client, "unknown").await,
        "forward" | "killforward" | "killforward-all" => services::TUNNELS,
        _ => "the daemon keeps the link to its phone",
    };
    wire::fail(&mut client, &wire::refusal(name, why)).await
}

/// Waits a little, and fails if the client has gone.
async fn pause(client: &mut Socket) -> io::Result<()> {
    tokio::time::timeout(POLL, client.read_u8()).await.map_or(Ok(()), |read| read.map(drop))
}

async fn relay(mut client: Socket, server: io::Result<Socket>, request: &str) -> io::Result<()> {
    let mut server = match server {
        Ok(server) => server,
        Err(error) => return wire::fail(&mut client, &error.to_string()).await,
    };
    server.write_all(&wire::counted(request)).await?;
    if request.starts_with("host") {
        // Nothing more of the client's gets through, which the server would take for a new request.
        return tokio::io::copy(&mut server, &mut client).await.map(drop);
    }
    tokio::io::copy_bidirectional(&mut client, &mut server).await.map(drop)
}
