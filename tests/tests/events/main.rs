//! Work that the phone starts: notifications, triggers and schedules.

mod background;
mod clock;
mod formats;
mod notifications;
mod recipes;
mod rig;
mod setup;
mod triggers;
