//! An agent that queues for a display, touches a few pixels or appends to a file, and gives it back, whatever goes wrong.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use phoned_proto::client::{Address, Client, Remote};
use phoned_proto::v1::*;
use phoned_proto::{Error, Reason, Result};
use phoned_tests::{Sim, block_on};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tonic::{Response, Status, Streaming};

use crate::history::{Attempt, Display, Grant, History, Kind, Lease, Outcome, Pixel, now};
use crate::judge::CALL_DEADLINE;
use crate::stage::{BACKGROUND_APP, FILES, Stage};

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
    pixels_used: Mutex<BTreeSet<Pixel>>,
    /// The harmless button, and the risky one.
    main_buttons: [Rect; 2],
    background_buttons: [Rect; 2],
}

impl Shared {
    pub fn new(stage: &Stage) -> Self {
        Self {
            history: Mutex::default(),
            is_over: AtomicBool::new(false),
            touches: AtomicI32::new(0),
            pixels_used: Mutex::default(),
            main_buttons: [stage.button(&["Count", "Help"]), stage.button(&["Pay now"])],
            background_buttons: stage.background_buttons(["Details", "Pay now"]),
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

    /// One that no request has had, on either display.
    fn new_pixel(&self, display: Display, is_risky: bool) -> Pixel {
        let buttons = if display == Display::Main { self.main_buttons } else { self.background_buttons };
        let Rect { left, top, right, bottom } = buttons[usize::from(is_risky)];
        let mut pixels = (top + MARGIN..bottom).flat_map(|y| (left + MARGIN..right - MARGIN).map(move |x| (x, y)));
        let mut used = self.pixels_used.lock().unwrap();
        pixels.find(|pixel| used.insert(*pixel)).expect("the button has no pixels left")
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
    sim: &'a Sim,
    client: Client,
    display: Display,
    random: StdRng,
    /// What its leases ask for, and the daemon's config or its token grants.
    grant: Grant,
    /// To be sent again under the same id, if need be with the next lease.
    unsettled: Option<Request>,
}

impl<'a> Agent<'a> {
    /// With a `capped_token`, three in four agents share it.
    pub fn new(
        stage: &'a Stage,
        shared: &'a Shared,
        number: u64,
        display: Display,
        seed: u64,
        capped_token: Option<&str>,
    ) -> Self {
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
        Self { shared, sim: &stage.sim, client, display, random: StdRng::seed_from_u64(seed), grant, unsettled: None }
    }

    pub fn work(mut self) {
        while self.shared.is_open() {
            let Some(lease) = self.acquire() else {
                std::thread::sleep(RETRY * 2);
                continue;
            };
            if self.display == Display::Main || self.launch(&lease) {
                self.drive(&lease);
            }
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
        let background = self.display == Display::Background;
        let request = AcquireLeaseRequest { wait_seconds: Some(3), allow, background, ..Default::default() };
        loop {
            match self.shared.call("acquire", self.client.lease().acquire_lease(request.clone())) {
                Ok(granted) => {
                    let (id, granted) = (granted.lease.unwrap().id, now());
                    let display_id = background.then(|| self.sim.state()["background"]["display"].as_u64()).flatten();
                    let mut history = self.shared.record();
                    if history.leases.iter().all(|known| known.id != id) {
                        history.leases.push(Lease {
                            id: id.clone(),
                            display: self.display,
                            display_id,
                            granted,
                            released: None,
                        });
                    }
                    return Some(id);
                }
                Err(error) if error.facts.contains_key("position") && self.shared.is_open() => {}
                Err(_) => return None,
            }
        }
    }

    /// A background display starts empty. False if the lease or the run ends first.
    fn launch(&self, lease: &str) -> bool {
        let request = LaunchAppRequest { lease: lease.to_owned(), app: BACKGROUND_APP.into(), ..Default::default() };
        while self.shared.is_open() {
            let began = now();
            let answer = self.shared.call("launch", self.client.apps().launch_app(request.clone())).map(drop);
            self.shared.record().launch_calls.push((began..now(), heeded(&answer)));
            match answer {
                Ok(()) => return true,
                Err(error) if ends_lease(error.reason) => return false,
                Err(_) => std::thread::sleep(RETRY),
            }
        }
        false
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
                Outcome::Refused(reason) if ends_lease(reason) => return,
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
        Request { pixel: self.shared.new_pixel(self.display, is_risky), is_risky, kind, repeats: 0 }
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
        let heeded = heeded(&answer);
        let (during, outcome) = (began..now(), answer.map_or_else(|error| outcome_of(&error), |()| Outcome::Done));
        self.shared.record().attempts.push(Attempt {
            agent: self.client.agent().to_owned(),
            display: self.display,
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

fn ends_lease(reason: Reason) -> bool {
    matches!(reason, Reason::LeaseLost | Reason::OwnerTookApp | Reason::BackgroundUnavailable)
}

/// As [`Attempt::heeded`].
fn heeded(answer: &Result<()>) -> Option<Vec<String>> {
    match answer {
        Err(error) if error.reason == Reason::DaemonUnreachable => None,
        Err(error) if error.reason == Reason::OwnerSpoke => {
            Some(error.owner_messages().into_iter().map(|message| message.text).collect())
        }
        _ => Some(Vec::new()),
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
