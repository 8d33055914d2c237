//! An agent that queues for the phone, touches a few pixels or appends to a file, and gives it back, whatever goes wrong.

use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use phoned_proto::client::{Address, Client, Remote};
use phoned_proto::v1::*;
use phoned_proto::{Error, Reason, Result};
use phoned_tests::block_on;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tonic::{Response, Status, Streaming};

use crate::history::{Attempt, Grant, History, Kind, Lease, Outcome, Pixel, now};
use crate::judge::CALL_DEADLINE;
use crate::stage::{FILES, Stage};

const RETRY: Duration = Duration::from_millis(100);
const MOST_REPEATS: u32 = 3;
/// Keeps pixels off a button's edge.
const MARGIN: i32 = 10;

/// What the actors of one run share.
pub struct Shared {
    pub history: Mutex<History>,
    pub is_over: AtomicBool,
    /// How many touches have been asked for under a lease.
    pub touches: AtomicI32,
    pixels_used: AtomicI32,
    harmless: Rect,
    risky: Rect,
}

impl Shared {
    pub fn new(stage: &Stage) -> Self {
        Self {
            history: Mutex::default(),
            is_over: AtomicBool::new(false),
            touches: AtomicI32::new(0),
            pixels_used: AtomicI32::new(0),
            harmless: stage.button(&["Count", "Help"]),
            risky: stage.button(&["Pay now"]),
        }
    }

    pub fn record(&self) -> MutexGuard<'_, History> {
        self.history.lock().unwrap()
    }

    pub fn is_open(&self) -> bool {
        !self.is_over.load(Ordering::Relaxed)
    }

    /// Makes a call, and records how long it took.
    pub fn call<T>(&self, name: &'static str, call: impl Future<Output = Result<Response<T>, Status>>) -> Result<T> {
        let began = now();
        let answer = block_on(async { tokio::time::timeout(Duration::from_micros(CALL_DEADLINE), call).await });
        self.record().calls.push((name, began..now()));
        Ok(answer.unwrap_or_else(|_| Err(Status::deadline_exceeded("no answer")))?.into_inner())
    }

    fn new_pixel(&self, is_risky: bool) -> Pixel {
        let button = if is_risky { self.risky } else { self.harmless };
        let (number, width) =
            (self.pixels_used.fetch_add(1, Ordering::Relaxed), button.right - button.left - 2 * MARGIN);
        let pixel = (button.left + MARGIN + number % width, button.top + MARGIN + number / width);
        assert!(pixel.1 < button.bottom, "the button has no pixels left");
        pixel
    }
}

#[derive(Clone, Copy)]
struct Request {
    pixel: Pixel,
    is_risky: bool,
    kind: Kind,
    repeats: u32,
}

pub struct Agent<'a> {
    shared: &'a Shared,
    client: Client,
    random: StdRng,
    /// What its leases ask for, and the daemon's config or its token grants.
    grant: Grant,
    /// To be sent again under the same id, if need be with the next lease.
    unsettled: Option<Request>,
}

impl<'a> Agent<'a> {
    /// With a `capped_token`, three in four agents share it.
    pub fn new(stage: &Stage, shared: &'a Shared, number: u64, seed: u64, capped_token: Option<&str>) -> Self {
        let (daemon, name) = (stage.daemon(), format!("agent-{number}"));
        let (client, grant) = match capped_token {
            _ if number.is_multiple_of(4) => (daemon.client(&name), Grant::Unlimited),
            None => (daemon.client(&name), Grant::Nothing),
            Some(token) => {
                // The port is another after each restart.
                let url = format!("unix://{}", daemon.home().socket().display());
                let address = Address::Remote(Remote { url, token: token.to_owned(), certificate: None });
                (block_on(Client::connect(&address, &name)).unwrap(), Grant::UpToTheCap)
            }
        };
        Self { shared, client, random: StdRng::seed_from_u64(seed), grant, unsettled: None }
    }

    pub fn work(mut self) {
        while self.shared.is_open() {
            let Some(lease) = self.acquire() else {
                std::thread::sleep(RETRY * 2);
                continue;
            };
            self.drive(&lease);
            self.release(&lease);
            // Like a script that has not noticed that its turn is over.
            if self.random.random_bool(0.3) {
                let request = self.new_request();
                self.attempt(&lease, request);
            }
        }
    }

    fn acquire(&self) -> Option<String> {
        let allow = (self.grant != Grant::Nothing)
            .then_some(Rule::Pay)
            .into_iter()
            .chain([Rule::Files])
            .map(Into::into)
            .collect();
        let request = AcquireLeaseRequest { wait_seconds: Some(3), allow, ..Default::default() };
        loop {
            match self.shared.call("acquire", self.client.lease().acquire_lease(request.clone())) {
                Ok(granted) => {
                    let (id, granted, mut history) = (granted.lease.unwrap().id, now(), self.shared.record());
                    if history.leases.iter().all(|known| known.id != id) {
                        history.leases.push(Lease { id: id.clone(), granted, released: None });
                    }
                    return Some(id);
                }
                Err(error) if error.facts.contains_key("position") && self.shared.is_open() => {}
                Err(_) => return None,
            }
        }
    }

    fn release(&self, lease: &str) {
        let request = ReleaseLeaseRequest { lease: lease.to_owned(), ..Default::default() };
        if self.shared.call("release", self.client.lease().release_lease(request)).is_ok() {
            let released = Some(now());
            self.shared.record().leases.iter_mut().rfind(|known| known.id == lease).unwrap().released = released;
        }
    }

    fn drive(&mut self, lease: &str) {
        let mut left = self.random.random_range(1..=2);
        while left > 0 && self.shared.is_open() {
            let request = self.unsettled.take().unwrap_or_else(|| self.new_request());
            self.shared.touches.fetch_add(1, Ordering::Relaxed);
            let outcome = self.attempt(lease, request);
            let repeat =
                Some(Request { repeats: request.repeats + 1, ..request }).filter(|_| request.repeats < MOST_REPEATS);
            self.unsettled = match outcome {
                Outcome::Done => repeat.filter(|_| self.random.random_bool(0.1)),
                Outcome::Refused(Reason::PolicyDenied) => None,
                Outcome::Refused(_) => Some(request),
                Outcome::Unknown => repeat,
            };
            match outcome {
                Outcome::Done | Outcome::Refused(Reason::PolicyDenied) => left -= 1,
                Outcome::Refused(Reason::LeaseLost) => return,
                _ => std::thread::sleep(RETRY),
            }
        }
    }

    fn new_request(&mut self) -> Request {
        let kind = match self.random.random_range(0..10) {
            0..2 => Kind::Press { hold_ms: self.random.random_range(50..300) },
            2..4 => Kind::Line,
            4..6 => Kind::Append,
            _ => Kind::Tap,
        };
        let is_risky =
            kind != Kind::Append && self.random.random_bool(if self.grant == Grant::UpToTheCap { 0.9 } else { 0.3 });
        Request { pixel: self.shared.new_pixel(is_risky), is_risky, kind, repeats: 0 }
    }

    fn send(&self, lease: String, Request { pixel: (x, y), kind, .. }: Request) -> Result<()> {
        let (target, request_id) = (Some(Target { by: Some(target::By::Point(Point { x, y })) }), format!("{x},{y}"));
        let (shared, client) = (self.shared, &self.client);
        match kind {
            Kind::Tap => shared
                .call("tap", client.input().tap(TapRequest { lease, request_id, target, ..Default::default() }))
                .map(drop),
            Kind::Press { hold_ms: duration_ms } => {
                let press = LongPressRequest { lease, request_id, target, duration_ms, ..Default::default() };
                shared.call("press", client.input().long_press(press)).map(drop)
            }
            Kind::Line => {
                let line =
                    RunShellRequest { lease, request_id, line: format!("input tap {x} {y}"), ..Default::default() };
                shared.call("line", to_its_end(client.shell().run_shell(tokio_stream::once(line))))
            }
            Kind::Append => {
                let (path, data) = (format!("{FILES}/{x},{y}"), b"+".to_vec());
                let write =
                    WriteFileRequest { lease, request_id, path, data, append: true, last: true, ..Default::default() };
                shared.call("append", to_its_end(client.files().write_file(tokio_stream::once(write))))
            }
        }
    }

    fn attempt(&self, lease: &str, request: Request) -> Outcome {
        let began = now();
        let answer = self.send(lease.to_owned(), request);
        let heeded = match &answer {
            Err(error) if error.reason == Reason::DaemonUnreachable => None,
            Err(error) if error.reason == Reason::OwnerSpoke => {
                Some(error.owner_messages().into_iter().map(|message| message.text).collect())
            }
            _ => Some(Vec::new()),
        };
        let (during, outcome) = (began..now(), answer.map_or_else(|error| outcome_of(&error), |()| Outcome::Done));
        self.shared.record().attempts.push(Attempt {
            agent: self.client.agent().to_owned(),
            pixel: request.pixel,
            kind: request.kind,
            pays: request.is_risky.then_some(self.grant),
            lease: lease.to_owned(),
            during,
            outcome,
            heeded,
        });
        outcome
    }
}

async fn to_its_end<T>(
    call: impl Future<Output = Result<Response<Streaming<T>>, Status>>,
) -> Result<Response<()>, Status> {
    let mut messages = call.await?.into_inner();
    while messages.message().await?.is_some() {}
    Ok(Response::new(()))
}

/// As `docs/api.md` tells a client to read an error.
fn outcome_of(error: &Error) -> Outcome {
    match error.reason {
        Reason::DaemonUnreachable => Outcome::Unknown,
        _ if error.sent_input() => Outcome::Unknown,
        reason => Outcome::Refused(reason),
    }
}
