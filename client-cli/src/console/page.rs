//! The page's files, which are part of the program.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse, Response};
use serde::Deserialize;

use super::Console;

macro_rules! files {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../console/", $name)))),*]
    };
}

const INDEX: &str = include_str!("../../console/index.html");
const ASSETS: &[(&str, &str)] = &files![
    "base.css",
    "approvals.css",
    "phone.css",
    "icon.svg",
    "main.js",
    "api.js",
    "dom.js",
    "words.js",
    "phone.js",
    "approvals.js",
    "screen.js",
    "seat.js",
    "drivers.js",
    "tasks.js",
    "schedules.js",
    "journal.js",
    "tokens.js"
];

#[derive(Deserialize)]
pub struct Link {
    code: Option<String>,
}

/// The page has nothing of a phone in it. Only the first visit by the link gives it the key.
pub async fn index(State(console): State<Arc<Console>>, Query(link): Query<Link>) -> Response {
    let key = link.code.map(|code| console.access.redeem(&code));
    let status = if key == Some(None) { StatusCode::FORBIDDEN } else { StatusCode::OK };
    (status, Html(INDEX.replace("{{key}}", key.flatten().unwrap_or_default()))).into_response()
}

pub async fn asset(Path(name): Path<String>) -> Response {
    let kind = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    match ASSETS.iter().find(|(known, _)| *known == name) {
        Some((_, contents)) => ([(CONTENT_TYPE, kind)], *contents).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}
