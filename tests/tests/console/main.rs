//! The console, in Chromium.

mod access;
mod desk;
mod page;
mod steering;
