//! The whole daemon on the fake device, in memory and on a paused clock.

mod afar;
mod approvals;
mod background;
mod grants;
mod late_input;
mod leases;
mod left_questions;
mod limits;
mod loss;
mod masking;
mod notification_news;
mod notifications;
mod pixels;
mod questions;
mod repeats;
mod settling;
mod storage;
mod talk;
mod watching;

use std::sync::Arc;
use std::time::Duration;

use phoned_proto::v1::approval_service_server::ApprovalService;
use phoned_proto::v1::input_service_server::InputService;
use phoned_proto::v1::lease_service_server::LeaseService;
use phoned_proto::v1::screen_service_server::ScreenService;
use phoned_proto::v1::*;
use phoned_proto::{AGENT_HEADER, Error, Home, Reason, Result, v1};
use phoned_wire::owner::{Answer, Approval, OwnerAct};
use tokio::time::sleep;
use tonic::{Request, Status};

use crate::daemon::assemble;
use crate::device::fake::{Fake, FakeState, Stall};
use crate::device::{Upload, User, feed_of};
use crate::gate;
use crate::ops::shell::{RunShell, Streams};
use crate::ops::upload::{Destination, Store};
use crate::rpc::Api;
use crate::rpc::listen::Addresses;
use crate::store::config::Config;
use crate::store::{Agent, LiveConfig, Principal, Rulebook, StateFile};

const SECOND: Duration = Duration::from_secs(1);
const CHECKOUT: [&str; 3] = ["Checkout", "Total $12.99", "[Pay now]"];

/// A daemon with an owner, and one agent's view of it.
#[derive(Clone)]
struct Rig {
    api: Api,
    phone: Arc<Fake>,
    folder: Arc<tempfile::TempDir>,
    token: Arc<Principal>,
    name: &'static str,
    lease: String,
}

fn done<T>(answer: Result<tonic::Response<T>, Status>) -> Result<T> {
    answer.map(tonic::Response::into_inner).map_err(Error::from)
}

/// The reason, and whether the failure says that something was sent.
fn failure<T>(outcome: Result<T>) -> Option<(Reason, bool)> {
    outcome.err().map(|error| (error.reason, error.sent_input()))
}

/// The clock is paused, so this costs no time, and gives up after a simulated minute.
async fn until<T>(mut probe: impl FnMut() -> Option<T>) -> T {
    for _ in 0..6000 {
        match probe() {
            Some(found) => return found,
            None => sleep(Duration::from_millis(10)).await,
        }
    }
    panic!("it did not happen");
}

async fn animation(phone: Arc<Fake>, milliseconds: u64, steps: i32, change: fn(&mut FakeState, i32)) {
    for step in 1..=steps {
        sleep(Duration::from_millis(milliseconds)).await;
        phone.edit(|state| change(state, step));
    }
}

impl Rig {
    /// The agent has the lease, with the rules that the config grants.
    async fn new(rows: &[&str], granted: &[Rule]) -> Self {
        let (folder, phone) = (tempfile::tempdir().unwrap(), Fake::new());
        let names: Vec<_> = granted.iter().map(|rule| phoned_proto::Named::name(*rule)).collect();
        std::fs::write(folder.path().join("config.toml"), format!("countdown = 0\nallow = {names:?}")).unwrap();
        phone.show(rows);
        let mut rig = Self::start(Arc::new(folder), phone).await;
        let allow = granted.iter().map(|rule| (*rule).into()).collect();
        rig.lease = rig.acquire(AcquireLeaseRequest { allow, ..Default::default() }).await.unwrap().id;
        rig
    }

    async fn start(folder: Arc<tempfile::TempDir>, phone: Arc<Fake>) -> Self {
        let home = Home::new(folder.path());
        home.create().unwrap();
        let (config, rules) =
            (LiveConfig::open(home.config(), Config::default()).unwrap(), Rulebook::open(home.rules()).unwrap());
        let state = Arc::new(StateFile::open(home.state("daemon.json")).unwrap());
        let addresses = Addresses::bind(Some("127.0.0.1:0"), &home).await.unwrap().0;
        let api = assemble(&home, config, phone.connect(), state, rules, addresses).unwrap();
        Self { token: api.tokens.local_driver(), api, phone, folder, name: "agent", lease: String::new() }
    }

    fn named(&self, name: &'static str) -> Self {
        Self { name, lease: String::new(), ..self.clone() }
    }

    fn as_owner(&self) -> Self {
        let token = std::fs::read_to_string(self.api.home.owner_token()).unwrap();
        Self { token: self.api.tokens.identify(&token).unwrap(), ..self.named("owner") }
    }

    fn request<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        request.extensions_mut().insert(self.token.clone());
        request.metadata_mut().insert(AGENT_HEADER, self.name.parse().unwrap());
        request
    }

    async fn acquire(&self, request: AcquireLeaseRequest) -> Result<Lease> {
        done(self.api.acquire_lease(self.request(request)).await).map(|granted| granted.lease.unwrap())
    }

    async fn read(&self) -> ReadScreenResponse {
        done(self.api.read_screen(self.request(ReadScreenRequest::default())).await).unwrap()
    }

    async fn tap(&self, target: &str) -> Result<TapResponse> {
        self.tap_once(target, "").await
    }

    async fn result_of_tap(&self, target: &str) -> ActionResult {
        self.tap(target).await.unwrap().result.unwrap()
    }

    /// Has the app make `steps` changes, numbered from 1, each `milliseconds` after the last.
    fn animate(&self, milliseconds: u64, steps: i32, change: fn(&mut FakeState, i32)) {
        tokio::spawn(animation(self.phone.clone(), milliseconds, steps, change));
    }

    /// As [`Self::animate`], from when the next input lands.
    fn react(&self, milliseconds: u64, steps: i32, change: fn(&mut FakeState, i32)) {
        let (phone, inputs) = (self.phone.clone(), self.landed().len());
        tokio::spawn(async move {
            until(|| (phone.state().landed.len() > inputs).then_some(())).await;
            animation(phone, milliseconds, steps, change).await;
        });
    }

    async fn tap_once(&self, target: &str, request_id: &str) -> Result<TapResponse> {
        let (target, lease) = (Some(Target::from_word(target)), self.lease.clone());
        done(
            self.api
                .tap(self.request(TapRequest { target, lease, request_id: request_id.into(), ..Default::default() }))
                .await,
        )
    }

    async fn type_text(&self, text: &str, append: bool) -> Result<TypeTextResponse> {
        let request = TypeTextRequest { lease: self.lease.clone(), text: text.into(), append, ..Default::default() };
        done(self.api.type_text(self.request(request)).await)
    }

    /// A streaming call needs a connection, so this goes straight to the gate.
    async fn perform<O: gate::Operation>(&self, operation: O, id: &str) -> Result<O::Output> {
        let caller = Agent { principal: self.token.name.clone(), name: self.name.to_owned() };
        let view = self.api.gate.view(self.token.clone(), caller.clone(), &self.lease, false);
        let request = gate::Request { id: id.to_owned(), ..gate::Request::once(view, self.lease.clone()) };
        self.api.gate.perform(request, operation).await.map_err(|error| self.api.control.with_messages(&caller, error))
    }

    /// What the line prints.
    async fn shell(&self, line: &str, id: &str) -> Result<String> {
        let (responses, mut printed) = tokio::sync::mpsc::channel(100);
        let streams =
            Streams { stdin: None.into(), responses, max_output_bytes: 1000, timeout: 600 * SECOND, exact: false };
        self.perform(RunShell::new(line.to_owned(), User::Shell, Arc::default(), streams)?, id).await?;
        Ok(std::iter::from_fn(|| printed.try_recv().ok())
            .map(|piece| String::from_utf8(piece.unwrap().stdout).unwrap())
            .collect())
    }

    async fn write(&self, path: &str, text: &str, append: bool, id: &str) -> Result<()> {
        let file = Destination::File { path: path.to_owned(), append, mode: 0, captures: Arc::default() };
        let upload = Upload { contents: feed_of(text.into()), modified: Arc::default() };
        self.perform(Store::new(file, upload), id).await.map(drop)
    }

    fn talk(&self, text: &str) {
        self.phone.owner(OwnerAct::Talk { text: text.to_owned(), question: None, background: false });
    }

    async fn approval(&self) -> Approval {
        until(|| self.phone.state().overlay.approval.clone()).await
    }

    /// Waits for the question, lets `meanwhile` happen, and answers.
    async fn answer(&self, answer: Answer, meanwhile: impl FnOnce()) {
        let approval = self.approval().await.id;
        meanwhile();
        self.phone.owner(OwnerAct::Answer { approval, answer });
    }

    /// Runs `action`, answers its question, and gives back that question.
    async fn answered<T>(&self, action: impl Future<Output = T>, answer: Answer) -> (T, Approval) {
        let owner = async {
            let approval = self.approval().await;
            self.answer(answer, || ()).await;
            approval
        };
        let both = tokio::join!(action, owner);
        until(|| self.phone.state().overlay.approval.is_none().then_some(())).await;
        both
    }

    fn landed(&self) -> Vec<String> {
        self.phone.state().landed.clone()
    }

    fn file(&self, name: &str) -> Option<String> {
        self.phone.state().files.get(name).map(|contents| String::from_utf8(contents.clone()).unwrap())
    }

    fn put_file(&self, name: &str, contents: &str) {
        self.phone.state().files.insert(name.to_owned(), contents.into());
    }

    fn journal(&self) -> Vec<String> {
        self.api.control.journal.read(&Default::default(), 100).unwrap().into_iter().map(|entry| entry.text).collect()
    }

    fn receipts(&self) -> Vec<String> {
        self.journal().iter().filter_map(|text| Some(text.strip_prefix("receipt: ")?.to_owned())).collect()
    }

    /// The first thing that waits for an owner who is afar.
    async fn waiting(&self) -> v1::Approval {
        until(|| self.api.control.approvals().into_iter().next()).await
    }

    async fn answer_from_afar(&self, id: &str, answer: v1::Answer, text: &str) -> Result<()> {
        let request = AnswerApprovalRequest { id: id.into(), answer: answer.into(), text: text.into() };
        done(self.api.answer_approval(self.as_owner().request(request)).await).map(drop)
    }
}
