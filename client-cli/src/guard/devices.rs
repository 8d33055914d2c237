//! The devices that the guard lists: phoned's phone, and the real server's others.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::time::Duration;

use phoned_proto::v1::{GetDeviceRequest, RunShellRequest};
use phoned_proto::{Error, REAL_ADB_SERVER, unix};
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::named_server::{NamedServer, variable};
use super::wire::{self, Socket};
use crate::driver::Driver;

/// This always names the phone, and is its serial where adb has given it none.
pub const NAME: &str = "phoned";
/// The real server counts up from 1.
const TRANSPORT_ID: u64 = 1_000_000;
/// Emulators share a serial number, but not a boot id.
const IDENTIFY: &str = "getprop ro.serialno; cat /proc/sys/kernel/random/boot_id 2>/dev/null";
const PATIENCE: Duration = Duration::from_secs(5);

/// Where `adb` would look without the guard, as `ADB_SERVER_SOCKET` spells it.
pub struct RealServer(pub String);

impl RealServer {
    pub fn from_env() -> Self {
        Self(variable(REAL_ADB_SERVER).unwrap_or_else(|| NamedServer::default().socket_name()))
    }

    pub async fn connect(&self) -> io::Result<Socket> {
        let tcp = async |address: String| -> io::Result<Socket> {
            let socket = timeout(PATIENCE, TcpStream::connect(address)).await??;
            socket.set_nodelay(true).map(|()| Box::new(socket) as _)
        };
        let connected = match (self.0.strip_prefix("localfilesystem:"), self.0.trim_start_matches("tcp:")) {
            (Some(path), _) => {
                timeout(PATIENCE, unix::connect(path.as_ref())).await?.map(|socket| Box::new(socket) as _)
            }
            (None, address) if address.contains(':') => tcp(address.to_owned()).await,
            (None, port) => tcp(format!("127.0.0.1:{port}")).await,
        };
        connected
            .map_err(|_| io::Error::other(format!("no real adb server runs at {}, and the guard starts none", self.0)))
    }

    /// A connection on which the next request goes to that device.
    pub async fn transport(&self, id: u64) -> io::Result<Socket> {
        let mut server = self.connect().await?;
        wire::request(&mut server, &format!("host:transport-id:{id}")).await.map(|()| server)
    }

    async fn listing(&self) -> io::Result<String> {
        let mut server = self.connect().await?;
        wire::request(&mut server, "host:devices-l").await?;
        Ok(String::from_utf8_lossy(&wire::read_counted(&mut server).await?).into_owned())
    }

    async fn identify(&self, id: u64) -> io::Result<String> {
        let (mut server, mut said) = (self.transport(id).await?, String::new());
        wire::request(&mut server, &format!("shell:{IDENTIFY}")).await?;
        server.take(1024).read_to_string(&mut said).await.map(|_| said)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Whose {
    Phoned,
    Other,
    /// With why it cannot be told. Nothing reaches such a device.
    Unknown(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Device {
    pub serial: String,
    pub state: String,
    pub id: u64,
    /// Its line in `adb devices -l`.
    pub line: String,
    pub whose: Whose,
}

pub enum Selector {
    Any,
    Usb,
    Local,
    Serial(String),
    Id(u64),
}

pub struct Devices {
    pub server: RealServer,
    /// By transport id, which the server never gives to another connection, and serial, in case it was restarted.
    known: RefCell<HashMap<(u64, String), Whose>>,
    /// The phone's serial number and model.
    own: RefCell<Option<(String, String)>>,
}

impl Devices {
    pub fn new(server: RealServer) -> Self {
        Self { server, known: RefCell::default(), own: RefCell::default() }
    }

    pub async fn list(&self, driver: &Driver) -> Vec<Device> {
        let listing = timeout(PATIENCE, self.server.listing()).await.ok().and_then(Result::ok).unwrap_or_default();
        let mut devices: Vec<_> = listing.lines().filter_map(parse).collect();
        for device in devices.iter_mut().filter(|device| !["offline", "unauthorized"].contains(&device.state.as_str()))
        {
            let key = (device.id, device.serial.clone());
            let known = self.known.borrow().get(&key).cloned();
            device.whose = match known {
                Some(whose) => whose,
                None => self.whose(driver, device).await,
            };
            if !matches!(device.whose, Whose::Unknown(_)) {
                self.known.borrow_mut().insert(key, device.whose.clone());
            }
        }
        if !devices.iter().any(|device| device.whose == Whose::Phoned) {
            devices.splice(0..0, self.own(driver).await.ok());
        }
        devices
    }

    /// The phone as the daemon describes it.
    async fn own(&self, driver: &Driver) -> Result<Device, Error> {
        if self.own.borrow().is_none() {
            let facts = driver.client.device().get_device(GetDeviceRequest {}).await?.into_inner();
            driver.hear(&facts.owner_messages);
            self.own.replace(Some((facts.serial, facts.model)));
        }
        let word = |text: &str| text.replace(|c: char| !c.is_ascii_graphic(), "_");
        let (serial, model) = self.own.borrow().clone().unwrap_or_default();
        let serial = if serial.is_empty() { NAME.to_owned() } else { word(&serial) };
        let line = format!(
            "{serial:<22} device product:{NAME} model:{} device:{NAME} transport_id:{TRANSPORT_ID}",
            word(&model)
        );
        Ok(Device { serial, state: "device".to_owned(), id: TRANSPORT_ID, line, whose: Whose::Phoned })
    }

    /// One phone can be listed under several names, so each is asked who it is.
    async fn whose(&self, driver: &Driver, device: &Device) -> Whose {
        let unknown = |why: String| {
            Whose::Unknown(wire::refusal(&device.serial, &format!("it may be phoned's phone, and {why}")))
        };
        let ours = async {
            let mut exchange =
                driver.shell(RunShellRequest { line: IDENTIFY.to_owned(), ..Default::default() }).await?;
            let mut said = Vec::new();
            while let Some(piece) = exchange.responses.message().await? {
                driver.hear(&piece.owner_messages);
                said.extend(piece.stdout);
            }
            Ok::<_, Error>(String::from_utf8_lossy(&said).into_owned())
        };
        let (ours, theirs) = tokio::join!(ours, timeout(PATIENCE, self.server.identify(device.id)));
        let ours = match ours {
            Ok(ours) => ours,
            Err(error) => return unknown(format!("the daemon cannot say: {error}")),
        };
        match theirs {
            Ok(Ok(theirs)) if theirs.split_whitespace().eq(ours.split_whitespace()) => Whose::Phoned,
            Ok(Ok(theirs)) if !theirs.trim().is_empty() => Whose::Other,
            // In recovery or sideload it has no shell, and is not the phone that has just answered the daemon.
            _ if ["recovery", "sideload", "rescue", "bootloader"].contains(&device.state.as_str()) => Whose::Other,
            _ => unknown("it does not answer".to_owned()),
        }
    }

    /// The error is what adb would say.
    pub async fn select(&self, driver: &Driver, selector: &Selector) -> Result<Device, String> {
        let mut devices = self.list(driver).await;
        let is_local = |device: &Device| device.serial.contains(':') || device.serial.starts_with("emulator-");
        let own_serial = match selector {
            Selector::Serial(serial) if !devices.iter().any(|device| device.serial == *serial) => {
                self.own(driver).await.ok().map(|own| own.serial)
            }
            _ => None,
        };
        devices.retain(|device| match selector {
            Selector::Any => true,
            Selector::Usb => !is_local(device),
            Selector::Local => is_local(device),
            Selector::Id(id) => device.id == *id,
            Selector::Serial(serial) => {
                device.serial == *serial
                    || device.whose == Whose::Phoned && (serial == NAME || Some(serial) == own_serial.as_ref())
            }
        });
        let is_one_phone = devices.iter().all(|device| device.whose == Whose::Phoned);
        match (devices.as_slice(), selector) {
            ([], Selector::Serial(serial)) => Err(format!("device '{serial}' not found")),
            ([], _) => Err(match self.own(driver).await {
                Err(error) => format!("no devices/emulators found\n{}", wire::describe(&error)),
                Ok(_) => "no devices/emulators found".to_owned(),
            }),
            ([Device { whose: Whose::Unknown(why), .. }], _) => Err(why.clone()),
            ([only], _) => Ok(only.clone()),
            ([first, ..], _) if is_one_phone => Ok(first.clone()),
            _ => Err("more than one device/emulator".to_owned()),
        }
    }
}

/// A serial can have spaces in it, so the line is divided at its state.
fn parse(line: &str) -> Option<Device> {
    const STATES: &str =
        "device offline unauthorized authorizing connecting recovery sideload rescue bootloader host detached no";
    let (at, state) = line.match_indices(' ').find_map(|(at, _)| {
        let word = line[at + 1..].split(' ').next()?;
        STATES.split(' ').any(|state| state == word).then_some((at, word))
    })?;
    let state = if state == "no" { "no permissions" } else { state };
    Some(Device {
        serial: line[..at].trim_end().to_owned(),
        state: state.to_owned(),
        id: line.rsplit_once("transport_id:")?.1.trim().parse().ok()?,
        line: line.to_owned(),
        whose: Whose::Unknown(format!("device {state}")),
    })
}
