//! Work that the phone starts: notifications, triggers and schedules.

mod clock;
mod formats;
mod notifications;
mod recipes;
mod rig;
mod setup;
mod triggers;
