//! The ways in which the phone can be told to misbehave. `docs/simphone.md` describes each.

use anyhow::ensure;
use phoned_wire::Rect;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// What makes a shell line an input, for `stall_next_input`.
const INPUT_COMMANDS: [&str; 3] = ["input ", "am start", "am force-stop"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Faults {
    pub null_root: u32,
    pub never_idle: bool,
    pub dump_noise: bool,
    pub dump_delay_ms: u32,
    pub launch_delay_ms: u32,
    pub keyboard_delay_ms: Option<u32>,
    pub keyboard_at_worst_moment: bool,
    pub background_launches_blocked: bool,
    pub multiple_displays: bool,
    pub secure_window: bool,
    pub secure_lock: bool,
    pub screen_timeout_ms: u32,
    pub size_override: Option<String>,
    pub tablet: bool,
    pub unfolded: bool,
    pub split_screen: Option<String>,
    pub floating_window: Option<String>,
    pub picture_in_picture: Option<String>,
    pub small_window_bounds: Option<Rect>,
    pub right_to_left: bool,
    pub gesture_navigation: bool,
    pub short_display: bool,
    pub inject_blocked: bool,
    pub drop_link_after_input: bool,
    pub stall_next_input: bool,
    pub stall_line: Option<String>,
    pub slow_line: Option<String>,
    pub freeze: bool,
    pub offline: bool,
    pub tcpip_off: bool,
    pub companion_version: Option<u32>,
    pub companion_protocol: Option<u32>,
    pub companion_crashed: bool,
    pub companion_frozen: bool,
    pub silent_changes: bool,
    pub reader_fails: bool,
    pub trusted_display_denied: bool,
    pub display_drops_no_steal: bool,
    pub termux_api_installed: bool,
    pub providers_denied: bool,
    pub time_zone: Option<String>,
    pub language: Option<String>,
    pub missed_call: bool,
    pub settings_blocked: Option<Vendor>,
    pub advanced_protection: bool,
    pub shell_uid: Option<u32>,
    pub scratch_read_only: bool,
    pub termux_from_play: bool,
    pub termux_in_work_profile: bool,
    pub add_ons_in_work_profile: bool,
    pub secure_folder: bool,
    pub more_icons: bool,
    pub work_profile_bars_adb: bool,
    pub current_user: u32,
    pub missing_service: Option<String>,
    pub install_blocked: bool,
    pub uninstall_blocked: bool,
    pub foreign_termux_add_on: bool,
    pub resume_trusts_injection: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Vendor {
    Xiaomi,
    Oppo,
}

/// What a stall caught, and when.
#[derive(Clone, Debug, Serialize)]
pub struct Stall {
    unix_us: u64,
    /// The shell line, or the companion's request as JSON.
    held: String,
}

impl Stall {
    pub fn now(held: &str) -> Self {
        Self { unix_us: super::clock::unix_us(), held: held.to_owned() }
    }
}

impl Faults {
    /// Changes nothing unless all of `changes` is valid.
    pub fn merge(&mut self, changes: Map<String, Value>) -> anyhow::Result<()> {
        let mut all: Map<String, Value> = serde_json::from_value(serde_json::to_value(&*self)?)?;
        all.extend(changes);
        let merged: Self = serde_json::from_value(all.into())?;
        let no_override = merged.size_override.as_deref().is_none_or(str::is_empty);
        ensure!(no_override || merged.override_size().is_some(), "size_override must be WxH, each from 200 to 8000");
        ensure!(
            merged.split_screen.is_none() || merged.floating_window.is_none(),
            "split_screen and floating_window cannot both be set"
        );
        *self = merged;
        Ok(())
    }

    /// Whether `line` stalls its link. The faults that say so are spent.
    pub fn take_stall(&mut self, line: &str) -> bool {
        let is_input = INPUT_COMMANDS.iter().any(|command| line.contains(command));
        let by_text = self.stall_line.take_if(|text| find(line, text).is_some()).is_some();
        let by_input = is_input && std::mem::take(&mut self.stall_next_input);
        by_text || by_input
    }

    /// Where in `line` the text of `slow_line` begins.
    pub fn slow_from(&self, line: &str) -> Option<usize> {
        find(line, self.slow_line.as_deref()?)
    }

    pub fn maker(&self) -> &'static str {
        match self.settings_blocked {
            Some(Vendor::Oppo) => "OPPO",
            Some(Vendor::Xiaomi) => "Xiaomi",
            None if self.background_launches_blocked => "Xiaomi",
            None => "phoned",
        }
    }

    pub fn refuses_plain_adb(&self) -> bool {
        self.offline || self.tcpip_off
    }

    pub fn large_panel(&self) -> Option<(i32, i32)> {
        self.tablet.then_some((2560, 1600)).or(self.unfolded.then_some((1840, 2208)))
    }

    pub fn override_size(&self) -> Option<(i32, i32)> {
        parse_size(self.size_override.as_deref()?)
    }
}

/// An empty text is a fault that has been cleared.
fn find(line: &str, text: &str) -> Option<usize> {
    line.find(text).filter(|_| !text.is_empty())
}

pub fn parse_size(text: &str) -> Option<(i32, i32)> {
    let side = |text: &str| text.parse().ok().filter(|side| (200..=8000).contains(side));
    let (width, height) = text.split_once('x')?;
    Some((side(width)?, side(height)?))
}
