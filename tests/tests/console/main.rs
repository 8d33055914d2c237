//! The console, in Chromium.

mod access;
mod desk;
mod events;
mod page;
mod steering;
