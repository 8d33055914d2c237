//! `settings:` links. Android opens a page of Settings by an intent's action, for which it has no link.

use phoned_proto::{Error, Result};

pub const PACKAGE: &str = "com.android.settings";

/// Only pages that change nothing by being opened.
const PAGES: [(&str, &str); 22] = [
    ("main", "SETTINGS"),
    ("wifi", "WIFI_SETTINGS"),
    ("bluetooth", "BLUETOOTH_SETTINGS"),
    ("network", "WIRELESS_SETTINGS"),
    ("airplane", "AIRPLANE_MODE_SETTINGS"),
    ("data", "DATA_USAGE_SETTINGS"),
    ("vpn", "VPN_SETTINGS"),
    ("nfc", "NFC_SETTINGS"),
    ("display", "DISPLAY_SETTINGS"),
    ("sound", "SOUND_SETTINGS"),
    ("battery", "BATTERY_SAVER_SETTINGS"),
    ("storage", "INTERNAL_STORAGE_SETTINGS"),
    ("apps", "APPLICATION_SETTINGS"),
    ("location", "LOCATION_SOURCE_SETTINGS"),
    ("security", "SECURITY_SETTINGS"),
    ("accounts", "SYNC_SETTINGS"),
    ("accessibility", "ACCESSIBILITY_SETTINGS"),
    ("language", "LOCALE_SETTINGS"),
    ("keyboard", "INPUT_METHOD_SETTINGS"),
    ("date", "DATE_SETTINGS"),
    ("developer", "APPLICATION_DEVELOPMENT_SETTINGS"),
    ("about", "DEVICE_INFO_SETTINGS"),
];

/// The shell line that opens `url`, or `None` for any other kind of link.
pub fn line(url: &str) -> Result<Option<String>> {
    Ok(action(url)?.map(|action| format!("am start -a {action}")))
}

/// The action of the intent that opens `url`, or `None` for any other kind of link.
pub fn action(url: &str) -> Result<Option<String>> {
    let Some(page) = url.strip_prefix("settings:") else { return Ok(None) };
    match PAGES.iter().find(|(name, _)| name.eq_ignore_ascii_case(page.trim_matches('/'))) {
        Some((_, action)) => Ok(Some(format!("android.settings.{action}"))),
        None => Err(Error::invalid(
            "Settings has no link of that name",
            format!("follow settings: with one of {}", PAGES.map(|(name, _)| name).join(", ")),
        )),
    }
}
