#![allow(clippy::unwrap_used, reason = "helpers of tests may panic too")]

mod checkpoints;
mod classifier;
mod companion;
mod corpus;
mod facts;
mod fields;
mod labels;
mod named;
mod notifications;
mod owner;
mod robustness;
mod routes;
mod screen;
mod situations;
mod strokes;
mod taps;
mod wordings;
