//! `phone-agent` as users run it: the real daemon and simphone, with a scripted model on loopback.

mod anthropic;
mod background;
mod background_lock;
mod beside_owner;
mod context;
mod evidence;
mod formats;
mod limits;
mod llama;
mod macros;
mod older_daemon;
mod ollama;
mod owner;
mod providers;
mod records;
mod responses;
mod script;
mod stalls;
mod steering;
mod steps;
mod stored;
mod tasks;
mod tools;
mod turns;
