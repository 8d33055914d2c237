//! Finds or starts the daemon, and speaks to it as one named agent.

mod approval;
mod background;
pub mod doctor;
mod identity;
mod launch;
mod phones;
pub mod search_path;
mod session;

use std::time::Duration;

pub use approval::ApprovalWait;
use background::Background;
pub use identity::default_agent_name;
pub use launch::ALREADY_RUNNING;
pub use phones::{Phones, Remote};
pub use session::Session;
use tonic::metadata::{AsciiMetadataValue, BinaryMetadataValue};
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};
use tonic::{Request, Status};

use crate::v1::app_service_client::AppServiceClient;
use crate::v1::approval_service_client::ApprovalServiceClient;
use crate::v1::device_service_client::DeviceServiceClient;
use crate::v1::doctor_service_client::DoctorServiceClient;
use crate::v1::driver_service_client::DriverServiceClient;
use crate::v1::file_service_client::FileServiceClient;
use crate::v1::hardware_service_client::HardwareServiceClient;
use crate::v1::input_service_client::InputServiceClient;
use crate::v1::lease_service_client::LeaseServiceClient;
use crate::v1::notification_service_client::NotificationServiceClient;
use crate::v1::owner_service_client::OwnerServiceClient;
use crate::v1::schedule_service_client::ScheduleServiceClient;
use crate::v1::screen_service_client::ScreenServiceClient;
use crate::v1::shell_service_client::ShellServiceClient;
use crate::v1::system_service_client::SystemServiceClient;
use crate::v1::task_host_service_client::TaskHostServiceClient;
use crate::v1::task_service_client::TaskServiceClient;
use crate::v1::telephony_service_client::TelephonyServiceClient;
use crate::v1::view_service_client::ViewServiceClient;
use crate::{AGENT_HEADER_BIN, APPROVAL_WAIT_HEADER, Error, Home, Reason, Result};

/// A full-size screenshot is larger than tonic's default of 4 MB.
const MAX_REPLY_BYTES: usize = 64 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Pings notice a frozen daemon or a dead network during a long call, so that no call hangs.
const PING_INTERVAL: Duration = Duration::from_secs(10);

/// The name in every daemon's certificate. A client pins the certificate itself, whatever the address.
pub const TLS_NAME: &str = "phoned";

/// Where a daemon is.
#[derive(Clone)]
pub enum Address {
    Local(Home),
    /// The local daemon, with the owner's token from its folder.
    LocalOwner(Home),
    Remote(Remote),
}

impl Address {
    /// The phone that `PHONED_PHONE` names; or `PHONED_URL` with `PHONED_TOKEN` and `PHONED_CERT`; or the default
    /// phone; or else [this machine's daemon](Self::local).
    pub fn from_env() -> Result<Self> {
        Self::choose(None)
    }

    /// As [`Self::from_env`], unless a phone is named.
    pub fn choose(phone: Option<&str>) -> Result<Self> {
        match (phone.map(str::to_owned).or_else(|| variable("PHONED_PHONE")), variable("PHONED_URL")) {
            (Some(name), _) if name == Phones::LOCAL => Self::local(),
            (Some(name), _) => Phones::load(&Home::from_env()?)?.get(&name).cloned().map(Self::Remote),
            (None, Some(url)) => Ok(Self::Remote(Remote {
                url,
                token: variable("PHONED_TOKEN").unwrap_or_default(),
                certificate: variable("PHONED_CERT"),
            })),
            (None, None) => {
                let phones = Phones::load(&Home::from_env()?)?;
                match phones.default_name() {
                    Phones::LOCAL => Self::local(),
                    name => phones.get(name).cloned().map(Self::Remote),
                }
            }
        }
    }

    /// The daemon of `PHONED_HOME`, with `PHONED_TOKEN` unless that is unset or is for `PHONED_URL`.
    pub fn local() -> Result<Self> {
        let (local, token) = (Self::Local(Home::from_env()?), variable("PHONED_TOKEN"));
        Ok(token.filter(|_| variable("PHONED_URL").is_none()).map(|token| local.with_token(token)).unwrap_or(local))
    }

    /// Whether it is what [`Self::local`] gives, and not a socket that `PHONED_URL` or a stored phone names.
    pub fn is_local(&self) -> bool {
        match (self, Self::local()) {
            (Self::Remote(remote), Ok(Self::Remote(local))) => {
                (&remote.url, &remote.token) == (&local.url, &local.token)
            }
            (Self::Remote(_), _) => false,
            _ => true,
        }
    }

    pub fn url(&self) -> String {
        match self {
            Self::Local(home) | Self::LocalOwner(home) => format!("unix://{}", home.socket().display()),
            Self::Remote(remote) => remote.full_url(),
        }
    }

    /// The same daemon, reached with another's token.
    pub fn with_token(&self, token: String) -> Self {
        Self::Remote(match self {
            Self::Remote(remote) => Remote { token, ..remote.clone() },
            Self::Local(_) | Self::LocalOwner(_) => Remote { url: self.url(), token, certificate: None },
        })
    }
}

/// An environment variable that is set and not blank.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

pub type Transport = InterceptedService<Channel, Credentials>;

#[derive(Clone)]
pub struct Client {
    channel: Channel,
    credentials: Credentials,
    agent: String,
    /// A connection to it ends only with one of the two processes.
    is_on_this_machine: bool,
}

macro_rules! services {
    ($($method:ident: $client:ident),*) => {$(
        pub fn $method(&self) -> $client<Transport> {
            let transport = InterceptedService::new(self.channel.clone(), self.credentials.clone());
            $client::new(transport).max_decoding_message_size(MAX_REPLY_BYTES)
        }
    )*};
}

impl Client {
    /// Connects, first starting the daemon if it is a local one and none runs.
    pub async fn connect_or_start(address: &Address, agent: &str) -> Result<Self> {
        match (Self::connect(address, agent).await, address) {
            (Err(_), Address::Local(home) | Address::LocalOwner(home)) => {
                launch::start(home, || Self::connect(address, agent)).await
            }
            (outcome, _) => outcome,
        }
    }

    pub async fn connect(address: &Address, agent: &str) -> Result<Self> {
        let target = address.url();
        let certificate = if let Address::Remote(remote) = address { remote.certificate_pem()? } else { None };
        let mut endpoint = Endpoint::from_shared(target.clone())
            .map_err(|_| Error::invalid(format!("{target} is not an address"), "write it as http://HOST:PORT"))?
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_INTERVAL);
        if let Some(pem) = certificate {
            let tls = ClientTlsConfig::new()
                .ca_certificate(Certificate::from_pem(pem))
                .domain_name(TLS_NAME)
                .timeout(CONNECT_TIMEOUT);
            endpoint =
                endpoint.tls_config(tls).map_err(|_| Error::invalid("the certificate is damaged", "copy it again"))?;
        }
        let channel = endpoint.connect().await.map_err(|error| unreachable(&target, &error))?;

        let token = match address {
            Address::Local(_) => None,
            Address::LocalOwner(home) => {
                Some(std::fs::read_to_string(home.owner_token()).map_err(|error| unreachable(&target, &error))?)
            }
            Address::Remote(remote) => Some(remote.token.clone()).filter(|token| !token.is_empty()),
        };
        let bearer = token.map(|token| format!("Bearer {}", token.trim()).parse::<AsciiMetadataValue>()).transpose();
        let mut bearer = bearer.map_err(|_| Error::invalid("the token has a stray character", "copy it again"))?;
        bearer.iter_mut().for_each(|bearer| bearer.set_sensitive(true));

        let name = BinaryMetadataValue::from_bytes(agent.as_bytes());
        Ok(Self {
            channel,
            credentials: Credentials { bearer, agent: name, approval_wait: None, background: None },
            agent: agent.to_owned(),
            is_on_this_machine: target.starts_with("unix:"),
        })
    }

    pub fn agent(&self) -> &str {
        &self.agent
    }

    pub fn is_on_this_machine(&self) -> bool {
        self.is_on_this_machine
    }

    /// Whether `error` may be only the network's doing, with the daemon and the lease still there.
    pub fn may_be_stall(&self, error: &Error) -> bool {
        error.reason == Reason::DaemonUnreachable && !self.is_on_this_machine
    }

    services!(
        apps: AppServiceClient,
        approvals: ApprovalServiceClient,
        drivers: DriverServiceClient,
        device: DeviceServiceClient,
        doctor: DoctorServiceClient,
        files: FileServiceClient,
        hardware: HardwareServiceClient,
        input: InputServiceClient,
        task_host: TaskHostServiceClient,
        tasks: TaskServiceClient,
        lease: LeaseServiceClient,
        notifications: NotificationServiceClient,
        owner: OwnerServiceClient,
        schedules: ScheduleServiceClient,
        screen: ScreenServiceClient,
        shell: ShellServiceClient,
        system: SystemServiceClient,
        telephony: TelephonyServiceClient,
        views: ViewServiceClient
    );
}

fn unreachable(target: &str, error: &(dyn std::error::Error + 'static)) -> Error {
    let cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    Error::new(
        Reason::DaemonUnreachable,
        format!("cannot reach the daemon at {target}: {cause}"),
        "check that phoned runs there and listens on that address",
    )
}

/// Adds the token and the agent's name to each call.
#[derive(Clone)]
pub struct Credentials {
    bearer: Option<AsciiMetadataValue>,
    agent: BinaryMetadataValue,
    approval_wait: Option<ApprovalWait>,
    background: Option<Background>,
}

impl Interceptor for Credentials {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(bearer) = &self.bearer {
            request.metadata_mut().insert("authorization", bearer.clone());
        }
        request.metadata_mut().insert_bin(AGENT_HEADER_BIN, self.agent.clone());
        if let Some(wait) = self.approval_wait {
            let left = wait.left().as_millis();
            request.metadata_mut().insert(APPROVAL_WAIT_HEADER, u32::try_from(left).unwrap_or(u32::MAX).into());
        }
        if let Some(background) = &self.background {
            background.mark(&mut request)?;
        }
        Ok(request)
    }
}
