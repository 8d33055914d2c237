//! The ways in which the phone can be told to misbehave. `docs/simphone.md` describes each.

use anyhow::ensure;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Faults {
    pub null_root: u32,
    pub never_idle: bool,
    pub dump_noise: bool,
    pub dump_delay_ms: u32,
    pub multiple_displays: bool,
    pub secure_window: bool,
    pub secure_lock: bool,
    pub screen_timeout_ms: u32,
    pub size_override: Option<String>,
    pub short_display: bool,
    pub inject_blocked: bool,
    pub drop_link_after_input: bool,
    pub freeze: bool,
    pub offline: bool,
    pub tcpip_off: bool,
    pub companion_version: Option<u32>,
    pub companion_protocol: Option<u32>,
    pub companion_crashed: bool,
    pub companion_frozen: bool,
    pub silent_changes: bool,
    pub reader_fails: bool,
    pub termux_api_installed: bool,
    pub providers_denied: bool,
    pub settings_blocked: Option<Vendor>,
    pub advanced_protection: bool,
    pub shell_uid: Option<u32>,
    pub scratch_read_only: bool,
    pub termux_from_play: bool,
    pub termux_in_work_profile: bool,
    pub add_ons_in_work_profile: bool,
    pub install_blocked: bool,
    pub foreign_termux_add_on: bool,
    pub resume_trusts_injection: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Vendor {
    Xiaomi,
    Oppo,
}

impl Faults {
    /// Changes nothing unless all of `changes` is valid.
    pub fn merge(&mut self, changes: Map<String, Value>) -> anyhow::Result<()> {
        let mut all: Map<String, Value> = serde_json::from_value(serde_json::to_value(&*self)?)?;
        all.extend(changes);
        let merged: Self = serde_json::from_value(all.into())?;
        let no_override = merged.size_override.as_deref().is_none_or(str::is_empty);
        ensure!(no_override || merged.override_size().is_some(), "size_override must be WxH, each from 200 to 8000");
        *self = merged;
        Ok(())
    }

    pub fn refuses_plain_adb(&self) -> bool {
        self.offline || self.tcpip_off
    }

    pub fn override_size(&self) -> Option<(i32, i32)> {
        parse_size(self.size_override.as_deref()?)
    }
}

pub fn parse_size(text: &str) -> Option<(i32, i32)> {
    let side = |text: &str| text.parse().ok().filter(|side| (200..=8000).contains(side));
    let (width, height) = text.split_once('x')?;
    Some((side(width)?, side(height)?))
}
