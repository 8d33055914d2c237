//! Who may use the console: a browser that has opened its link, from the console's own page.
//!
//! The link is swapped for a key, which the page sends in a header. A cookie would not do: a browser sends one to every
//! port of a host, and so to any other program that listens on loopback.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use subtle::ConstantTimeEq;

use super::Console;

const LINK_LIFETIME: Duration = Duration::from_secs(600);
const KEY_HEADER: &str = "console-key";
/// No script, style or picture but its own, no markup made from strings, no request to anywhere else, and no frame.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
    require-trusted-types-for 'script'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const HEADERS: [(HeaderName, &str); 7] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_FRAME_OPTIONS, "DENY"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

pub struct Access {
    port: u16,
    /// The latest link's code, until it is used, and when it was made.
    code: Mutex<Option<(String, Instant)>>,
    key: String,
}

fn secret() -> String {
    hex::encode(rand::random::<[u8; 24]>())
}

fn is_same(given: &[u8], secret: &str) -> bool {
    given.ct_eq(secret.as_bytes()).into()
}

impl Access {
    pub fn new(port: u16) -> Self {
        Self { port, code: Mutex::default(), key: secret() }
    }

    /// Any earlier link stops working.
    pub fn new_link(&self) -> String {
        let code = secret();
        *self.code.lock() = Some((code.clone(), Instant::now()));
        format!("http://127.0.0.1:{}/?code={code}", self.port)
    }

    /// The key, the first time that `code` is given.
    pub fn redeem(&self, code: &str) -> Option<&str> {
        let (_, made) = self.code.lock().take_if(|(known, _)| is_same(code.as_bytes(), known))?;
        (made.elapsed() < LINK_LIFETIME).then_some(&self.key)
    }

    /// A site that points its own name at 127.0.0.1 sends that name as the host.
    fn is_from_own_page(&self, headers: &HeaderMap) -> bool {
        let hosts = ["127.0.0.1", "localhost"].map(|host| format!("{host}:{}", self.port));
        let Some(host) = hosts.iter().find(|own| headers.get(header::HOST).is_some_and(|host| host == *own)) else {
            return false;
        };
        let says = |name: &str, value: &str| headers.get(name).is_some_and(|given| given == value);
        // Following a link from elsewhere, as from a terminal in a browser, gives that place nothing.
        let is_opened = says("sec-fetch-mode", "navigate") && says("sec-fetch-dest", "document");
        let is_foreign = says("sec-fetch-site", "cross-site") || says("sec-fetch-site", "same-site");
        headers.get_all(header::ORIGIN).iter().all(|origin| *origin == format!("http://{host}"))
            && (is_opened || !is_foreign)
    }
}

pub async fn keep_to_own_origin(State(console): State<Arc<Console>>, request: Request, next: Next) -> Response {
    let mut response = match console.access.is_from_own_page(request.headers()) {
        true => next.run(request).await,
        false => (StatusCode::FORBIDDEN, "The console answers only its own page.\n").into_response(),
    };
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

pub async fn require_key(State(console): State<Arc<Console>>, request: Request, next: Next) -> Response {
    match request.headers().get(KEY_HEADER).is_some_and(|key| is_same(key.as_bytes(), &console.access.key)) {
        true => next.run(request).await,
        false => (StatusCode::UNAUTHORIZED, "Open the link that `phonectl console` prints.\n").into_response(),
    }
}
