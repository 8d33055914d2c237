//! Cameras, sensors and the location.

use std::time::Duration;

use phoned_proto::text::{clipped, quoted};
use phoned_proto::v1::{Camera, GetLocationResponse, Sensor};
use phoned_proto::{Error, Reason, Result};
use serde_json::Value;

use super::{Android, dumps, number, text, unreadable};
use crate::device::android::termux_api::QUICK;

const FIX_DEADLINE: Duration = Duration::from_secs(45);

/// Termux's service does not count as using the location, so unlike the camera this does not come back once Termux has
/// been opened.
pub const ALLOW_LOCATION: &str = "in the background Termux:API needs its location permission at \"Allow all the time\", \
    which grant_termux_api sets";

/// Android withholds fixes without an error.
fn no_fix() -> Error {
    let hint =
        format!("{ALLOW_LOCATION}; check too that the app is installed, Location is on, and GPS has the open sky");
    Error::new(Reason::PhoneFailed, "no location came", hint)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

impl Android {
    pub async fn read_cameras(&self) -> Result<Vec<Camera>> {
        let termux = self.list_termux(&["termux-camera-info"], |camera| {
            let size = |size: &Value| (number(&size["width"]).unwrap_or(0), number(&size["height"]).unwrap_or(0));
            let area = |(width, height): &(u32, u32)| u64::from(*width) * u64::from(*height);
            let (width, height) = items(&camera["jpeg_output_sizes"]).map(size).max_by_key(area).unwrap_or_default();
            let focal_lengths = items(&camera["focal_lengths"]).filter_map(number).collect();
            Camera { id: text(&camera["id"]), facing: text(&camera["facing"]), width, height, focal_lengths }
        });
        let adb = async {
            let cameras = dumps::cameras(&self.ask_adb("dumpsys media.camera").await?);
            if cameras.is_empty() { Err(unreadable("cameras")) } else { Ok(cameras) }
        };
        self.termux_first(termux, adb).await
    }

    pub async fn read_location(&self, gps: bool) -> Result<GetLocationResponse> {
        let termux = async {
            let words = ["termux-location", "-p", if gps { "gps" } else { "network" }, "-r", "once"];
            let fix = self.termux_api("this")?.explaining_silence(no_fix()).json(&words, FIX_DEADLINE).await?;
            let degrees = |name| number(&fix[name]).ok_or_else(|| unreadable("location"));
            Ok(GetLocationResponse {
                latitude: Some(degrees("latitude")?),
                longitude: Some(degrees("longitude")?),
                accuracy_meters: number(&fix["accuracy"]),
                altitude_meters: number(&fix["altitude"]),
                provider: text(&fix["provider"]),
                ..Default::default()
            })
        };
        let adb = async {
            let none =
                || Error::new(Reason::PhoneFailed, "the phone knows no location", "turn Location on in Settings");
            dumps::location(&self.ask_adb("dumpsys location").await?).ok_or_else(none)
        };
        self.termux_first(termux, adb).await
    }

    /// With no `name`, only the list.
    pub async fn read_sensors(&self, name: &str) -> Result<Vec<Sensor>> {
        let wanted = name.trim().to_lowercase();
        let is_wanted = |sensor: &Sensor| sensor.name.to_lowercase().contains(&wanted);
        let termux = async {
            let listed = self.ask_termux(&["termux-sensor", "-l"], QUICK).await?;
            let listed = items(&listed["sensors"]).map(|name| Sensor { name: text(name), values: Vec::new() });
            let mut sensors: Vec<_> = listed.filter(is_wanted).collect();
            if !wanted.is_empty() && !sensors.is_empty() {
                let names = sensors.iter().map(|sensor| sensor.name.as_str()).collect::<Vec<_>>().join(",");
                // A listener that is left behind drains the battery.
                let release = self.termux_api("this")?.on_drop(&["termux-sensor", "-c"]);
                let read = self.ask_termux(&["termux-sensor", "-s", &names, "-n", "1"], QUICK).await?;
                release.forget();
                for sensor in &mut sensors {
                    sensor.values = items(&read[&sensor.name]["values"]).filter_map(number).collect();
                }
            }
            Ok(sensors)
        };
        let adb = async {
            let mut sensors = dumps::sensors(&self.ask_adb("dumpsys sensorservice").await?);
            if sensors.is_empty() {
                return Err(unreadable("sensors"));
            }
            sensors.retain(is_wanted);
            sensors.iter_mut().filter(|_| wanted.is_empty()).for_each(|sensor| sensor.values.clear());
            Ok(sensors)
        };
        let sensors = self.termux_first(termux, adb).await?;
        if sensors.is_empty() && !wanted.is_empty() {
            let message = format!("no sensor is named like {}", quoted(&clipped(name, 60)));
            return Err(Error::new(Reason::NotFound, message, "give no name to list them"));
        }
        Ok(sensors)
    }
}
