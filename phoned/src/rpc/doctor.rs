use std::net::SocketAddr;
use std::time::Duration;

use phoned_proto::v1::doctor_service_server::DoctorService;
use phoned_proto::v1::*;
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tonic::{Request, Response};

use super::request::{local_or_owner, number};
use super::{Answer, Api, Messages};
use crate::device::RESTART;
use crate::gate;
use crate::ops::maintenance::Mend;
use crate::ops::self_test::SelfTest;
use crate::store::config::{Config, read_text};
use crate::store::{self, Principal};

const DIAL_PATIENCE: Duration = Duration::from_secs(5);

#[tonic::async_trait]
impl DoctorService for Api {
    async fn diagnose(&self, request: Request<DiagnoseRequest>) -> Answer<DiagnoseResponse> {
        let (view, DiagnoseRequest { fix, client_version }) = (self.view(&request)?, request.get_ref().clone());
        let mut answer = if fix {
            local_or_owner(&request)?;
            self.gate.perform(gate::Request::once(view.clone(), String::new()), Mend { client_version }).await?
        } else {
            view.open(self.device.diagnose(&client_version).await)?
        };
        let daemon = Part::Daemon.ok(format!("it answers, and listens on {}", self.addresses.all().join(", ")));
        answer.findings.extend([
            daemon,
            self.check_config(),
            self.check_tokens(&view.token),
            self.check_tailscale(request.local_addr()).await,
        ]);
        answer.findings.sort_by_key(|finding| finding.part);
        Ok(Response::new(answer))
    }

    type RunSelfTestStream = Messages<RunSelfTestResponse>;

    async fn run_self_test(&self, request: Request<RunSelfTestRequest>) -> Answer<Self::RunSelfTestStream> {
        local_or_owner(&request)?;
        let RunSelfTestRequest { lease, resume_seconds } = request.get_ref().clone();
        // Typing follows the focus, and must not follow it into an app that comes to the front meanwhile.
        let view = self.view_under(&request, &lease)?.only(phoned_wire::frame::PACKAGE);
        let resume_patience = Duration::from_secs(number("resume_seconds", resume_seconds, 60, 600)?.into());
        // Room for every result, so that a slow caller does not lengthen the times.
        let channel = mpsc::channel(64);
        let test = SelfTest { results: channel.0.clone(), resume_patience };
        self.perform_streaming(gate::Request::once(view, lease), test, channel, |_, _, _| Ok(None)).await
    }
}

impl Api {
    fn check_config(&self) -> Finding {
        let (path, part) = (self.home.config(), Part::Config);
        match (Config::load(&path), self.masking.rulebook.problem(), self.masking.config.warning()) {
            (Err(error), ..) => part.fail(format!("{error}; the daemon would not start again"), error.hint),
            (_, Some(problem), _) => part.fail(problem, "mend that line; docs/rules.md has the format"),
            (.., Some(warning)) => part.warn(warning, RESTART),
            _ if !path.exists() => part.ok("there is no config.toml, so the defaults hold"),
            _ => part.ok("config.toml is valid and in force"),
        }
    }

    /// The caller's own token has just been accepted. The two in the daemon's folder may have been lost since it started.
    fn check_tokens(&self, asker: &Principal) -> Finding {
        let home = &self.home;
        let is_known = |file: &std::path::PathBuf| {
            read_text(file).ok().flatten().is_some_and(|token| self.tokens.identify(token.trim()).is_some())
        };
        if let Some(file) = [home.token(), home.owner_token()].iter().find(|file| !is_known(file)) {
            return Part::Token.fail(format!("{} is missing, or not the one in force", file.display()), RESTART);
        }
        let may = match asker.access {
            store::Access::Read => "read",
            store::Access::Drive => "drive",
            store::Access::Owner => "act as the owner",
        };
        Part::Token.ok(format!("accepted as \"{}\", which may {may}", asker.name))
    }

    async fn check_tailscale(&self, called_at: Option<SocketAddr>) -> Finding {
        let (part, turn_on) = (Part::Tailscale, "turn Tailscale on (`tailscale up`, or its app on the phone)");
        match self.addresses.tailnet() {
            None => part.skipped("the daemon is not set to listen there (listen = \"tailscale\")"),
            Some(None) => part.fail("the daemon's machine has no tailnet address", turn_on),
            Some(Some(address)) if called_at == Some(address) => {
                part.ok(format!("this call came over it, to {address}"))
            }
            Some(Some(address)) => match tokio::time::timeout(DIAL_PATIENCE, TcpStream::connect(address)).await {
                Ok(Ok(_)) => part.ok(format!("it answers itself at {address}; a client's doctor proves the rest")),
                _ => part.fail(format!("nothing answers at {address}"), turn_on),
            },
        }
    }
}
