use std::net::SocketAddr;
use std::time::Duration;

use futures_util::StreamExt;
use phoned_proto::v1::doctor_service_server::DoctorService;
use phoned_proto::v1::*;
use phoned_proto::{Error, Named};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status};

use super::request::{caller, local_or_owner, number, principal};
use super::{Answer, Api, Messages};
use crate::gate::Order;
use crate::ops::doctor::RESTART;
use crate::ops::self_test::SelfTest;
use crate::store::config::read_text;
use crate::store::{self, Principal, Record};

const DIAL_PATIENCE: Duration = Duration::from_secs(5);

#[tonic::async_trait]
impl DoctorService for Api {
    async fn diagnose(&self, request: Request<DiagnoseRequest>) -> Answer<DiagnoseResponse> {
        let asker = principal(&request, store::Access::Read)?;
        let (DiagnoseRequest { fix, client_version }, doctor) = (request.get_ref().clone(), self.doctor.clone());
        let mut answer = if fix {
            local_or_owner(&request)?;
            let is_owner = asker.access == store::Access::Owner;
            // In a task of its own, so that Ctrl-C never leaves the app uninstalled.
            tokio::spawn(async move { doctor.fix(&client_version, is_owner).await }).await.map_err(Error::internal)?
        } else {
            doctor.diagnose(&client_version).await
        };
        let fixed: Vec<_> =
            answer.findings.iter().filter(|found| found.fixed).map(|found| found.part().name()).collect();
        if !fixed.is_empty() {
            let text = format!("had the doctor mend: {}", fixed.join(", "));
            self.control.journal.write(Record::new(EntryKind::Action, Some(&caller(&request)?), text));
        }
        let daemon = Part::Daemon.ok(format!("it answers, and listens on {}", self.addresses.all().join(", ")));
        answer.findings.extend([daemon, self.check_tokens(&asker), self.check_tailscale(request.local_addr()).await]);
        answer.findings.sort_by_key(|finding| finding.part);
        Ok(Response::new(answer))
    }

    type RunSelfTestStream = Messages<RunSelfTestResponse>;

    async fn run_self_test(&self, request: Request<RunSelfTestRequest>) -> Answer<Self::RunSelfTestStream> {
        local_or_owner(&request)?;
        let (asker, mut caller) = (principal(&request, store::Access::Drive)?, self.viewer(&request)?);
        // Typing follows the focus, and must not follow it into an app that comes to the front meanwhile.
        caller.filters.push(AppFilter { only: vec![phoned_wire::frame::PACKAGE.to_owned()], deny: Vec::new() });
        let RunSelfTestRequest { lease, resume_seconds } = request.into_inner();
        let resume_patience = Duration::from_secs(number("resume_seconds", resume_seconds, 60, 600)?.into());
        let (gate, (results, heard)) = (self.gate.clone(), mpsc::channel(64));
        let order = Order { caller, lease, request_id: String::new(), digest: 0 };
        let running = tokio::spawn(async move { gate.drive(order, SelfTest { results, resume_patience }).await });
        let failure = futures_util::stream::once(running).filter_map(async |ended| {
            ended.map_err(Error::internal).flatten().err().map(|error| Err(Status::from(error)))
        });
        let messages = self.stream(&asker, ReceiverStream::new(heard).map(Ok).chain(failure));
        Ok(Response::new(messages.map(Result::flatten).boxed()))
    }
}

impl Api {
    /// The caller's own token has just been accepted. The two in the daemon's folder may have been lost since it started.
    fn check_tokens(&self, asker: &Principal) -> Finding {
        let home = &self.doctor.setting.home;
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
