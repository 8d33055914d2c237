//! The console, in Chromium.

mod access;
mod background;
mod desk;
mod events;
mod page;
mod steering;
