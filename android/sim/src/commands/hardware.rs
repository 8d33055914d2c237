//! The radios, sensors and outputs, as the shell reaches them.

use super::{Arguments, api, exception};
use crate::phone::hardware::{MAX_VOLUMES, MUSIC};
use crate::shell::{Shell, Status};

pub const DF: &str = "Filesystem       1K-blocks     Used Available Use% Mounted on
/dev/block/dm-48 115343360 47185920  68157440  41% /data";
pub const MEMINFO: &str = "MemTotal:        7864320 kB\nMemFree:          262144 kB\nMemAvailable:    3145728 kB";
pub const ADDRESSES: &str = "1: lo    inet 127.0.0.1/8 scope host lo\\       valid_lft forever preferred_lft forever
30: wlan0    inet 192.0.2.23/24 brd 192.0.2.255 scope global wlan0\\       valid_lft forever preferred_lft forever";
const WIFI: &str = "Wifi is enabled
Wifi scanning is always available
==== Primary ClientModeManager instance ====
Wifi is connected to \"HomeNet\"
WifiInfo: SSID: \"HomeNet\", BSSID: 02:00:00:00:00:01, MAC: 02:00:00:00:00:00, IP: /192.0.2.23, Security type: 2, \
Supplicant state: COMPLETED, RSSI: -52, Link speed: 433Mbps, Tx Link speed: 433Mbps, Frequency: 5180MHz, Net ID: 0";
const SCAN: &str = "    BSSID              Frequency      RSSI           Age(sec)     SSID                    Flags
  02:00:00:00:00:02       2437    -71(0:-71)            1.204    Corner Cafe             [ESS]
  02:00:00:00:00:01       5180    -52(0:-54/1:-56)      1.187    HomeNet                 [WPA2-PSK-CCMP][ESS]";
const LOCATION: &str = "Location Manager State:
  Location Providers:
    network provider:
      last location=null
    fused provider:
      last location=Location[fused 51.477900,-0.001500 hAcc=12.5 et=+2h3m4s5ms alt=46.0 vAcc=3.0]";
const SENSORS: &str = "Sensor List:
0x00000001) Sim Accelerometer         | phoned          | ver: 1 | type: android.sensor.accelerometer(1) | perm: n/a
\tcontinuous | minRate=5.00Hz | maxRate=400.00Hz | no batching | non-wakeUp |
0x00000002) Sim Light                 | phoned          | ver: 1 | type: android.sensor.light(5) | perm: n/a
\ton-change | minRate=1.00Hz | no batching | non-wakeUp |
Recent Sensor events:
Sim Accelerometer: last 2 events
\t 1 (ts=7384.101, wall=00:00:01.000) 0.10, 0.20, 9.70,
\t 2 (ts=7384.301, wall=00:00:01.200) 0.00, 0.25, 9.81,
Active sensors:";
const CAMERAS: &str = "Number of camera devices: 2
== Camera HAL device device@1.1/internal/0 (v1.3) static information: ==
  API1 info:
    Has a flash unit: true
    Facing: Back
== Camera HAL device device@1.1/internal/1 (v1.3) static information: ==
  API1 info:
    Has a flash unit: false
    Facing: Front";

pub fn dump(service: &str) -> Option<&'static str> {
    match service {
        "location" => Some(LOCATION),
        "sensorservice" => Some(SENSORS),
        "media.camera" => Some(CAMERAS),
        "connectivity" => Some("NetworkProviders for:\nActive default network: 100"),
        _ => None,
    }
}

/// `cmd NAME`, or `None` if there is no such service.
pub fn service(shell: &Shell, name: &str, arguments: &[&str]) -> Option<Status> {
    let has_manager = api(shell) >= 31;
    Some(match (name, arguments) {
        ("wifi", ["status"]) => shell.say(WIFI),
        ("wifi", ["start-scan"]) => 0,
        ("wifi", ["list-scan-results"]) => shell.say(SCAN),
        ("media_session", ["volume", rest @ ..]) => volume(shell, &Arguments::parse(rest, &["--stream", "--set"])),
        ("vibrator_manager", ["synced", "oneshot", length]) if has_manager => vibrate(shell, length),
        ("vibrator", ["vibrate", length]) if !has_manager => vibrate(shell, length),
        ("wifi" | "media_session", _) => shell.fail(255, "Unknown command"),
        _ => return None,
    })
}

fn vibrate(shell: &Shell, length: &str) -> Status {
    let Ok(length) = length.parse() else { return exception(shell, "vibrate", "java.lang.NumberFormatException") };
    shell.device.phone().hardware.vibrations_ms.push(length);
    0
}

fn volume(shell: &Shell, arguments: &Arguments) -> Status {
    let stream = arguments.value("--stream").and_then(|stream| stream.parse().ok()).unwrap_or(MUSIC);
    let Some(&max) = MAX_VOLUMES.get(stream) else { return shell.fail(255, "Error: invalid stream") };
    let level = {
        let phone = &mut *shell.device.phone();
        let level = if stream == MUSIC { &mut phone.volume } else { &mut phone.hardware.volumes[stream] };
        if let Some(wanted) = arguments.value("--set").and_then(|level| level.parse::<u8>().ok()) {
            // A call cannot be silenced, and Android does not say so.
            *level = wanted.clamp(u8::from(stream == 0), max);
        }
        *level
    };
    shell.say(format_args!("[V] will control stream={stream}\n[V] Connecting to AudioService"));
    if arguments.has("--get") { shell.say(format_args!("[V] volume is {level} in range [0..{max}]")) } else { 0 }
}
