//! `phone-agent` as users run it: the real daemon and simphone, with a scripted model on loopback.

mod context;
mod evidence;
mod formats;
mod llama;
mod macros;
mod owner;
mod providers;
mod records;
mod script;
mod steering;
mod steps;
mod stored;
mod tasks;
mod tools;
