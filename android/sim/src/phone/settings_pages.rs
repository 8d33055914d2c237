//! The pages of Settings that an intent's action opens.

use super::Phone;
use super::catalog::SETTINGS;

/// The actions that Settings takes, after `android.settings.`, each with its page and that page's title.
const SETTINGS_PAGES: [(&str, &str, &str); 22] = [
    ("SETTINGS", "main", ""),
    ("WIFI_SETTINGS", "wifi", "Internet"),
    ("BLUETOOTH_SETTINGS", "bluetooth", "Connected devices"),
    ("WIRELESS_SETTINGS", "network", "Network and internet"),
    ("AIRPLANE_MODE_SETTINGS", "network", "Network and internet"),
    ("DISPLAY_SETTINGS", "display", "Display"),
    ("INTERNAL_STORAGE_SETTINGS", "storage", "Storage"),
    ("DEVICE_INFO_SETTINGS", "about", "About phone"),
    ("ACCESSIBILITY_SETTINGS", "accessibility", "Accessibility"),
    ("APPLICATION_SETTINGS", "apps", "Apps"),
    ("DATA_USAGE_SETTINGS", "detail", "Data usage"),
    ("VPN_SETTINGS", "detail", "VPN"),
    ("NFC_SETTINGS", "detail", "NFC"),
    ("SOUND_SETTINGS", "detail", "Sound"),
    ("BATTERY_SAVER_SETTINGS", "detail", "Battery Saver"),
    ("LOCATION_SOURCE_SETTINGS", "detail", "Location"),
    ("SECURITY_SETTINGS", "detail", "Security"),
    ("SYNC_SETTINGS", "detail", "Accounts"),
    ("LOCALE_SETTINGS", "detail", "Languages"),
    ("INPUT_METHOD_SETTINGS", "detail", "Keyboards"),
    ("DATE_SETTINGS", "detail", "Date and time"),
    ("APPLICATION_DEVELOPMENT_SETTINGS", "detail", "Developer options"),
];

fn find(action: &str) -> Option<&'static (&'static str, &'static str, &'static str)> {
    SETTINGS_PAGES.iter().find(|(known, ..)| action.strip_prefix("android.settings.") == Some(known))
}

pub fn exists(action: &str) -> bool {
    find(action).is_some()
}

impl Phone {
    /// Does nothing for an action that is not one of Settings'.
    pub fn show_settings_page(&mut self, action: &str) {
        if let Some((_, page, title)) = find(action) {
            self.show_page(self.apps[SETTINGS].spec, page);
            self.apps[SETTINGS].set("opened", *title);
        }
    }
}
