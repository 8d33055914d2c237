//! Facts about the phone and the links to it.

use std::time::Duration;

use phoned_proto::text::one_line;
use phoned_proto::v1::{GetDeviceResponse, Link};
use phoned_proto::{Error, Reason, Result};

use crate::phone::{Phone, adb};

/// Status must answer promptly even when the phone does not.
const STATUS_PATIENCE: Duration = Duration::from_secs(5);

pub async fn facts(phone: &Phone) -> Result<GetDeviceResponse> {
    let service = phone.service().await.ok().flatten();
    let around = phone.surroundings().await?;
    let (width, height) = (around.width.min(around.height), around.width.max(around.height));
    let serial = phone.adb.current().map(|link| link.facts.serial.clone()).unwrap_or_default();
    let common = GetDeviceResponse { serial, width, height, ..GetDeviceResponse::default() };
    Ok(match service.map(|service| service.welcome.clone()) {
        Some(welcome) => GetDeviceResponse {
            manufacturer: welcome.manufacturer,
            model: welcome.model,
            android_release: welcome.android_release,
            api_level: welcome.api_level,
            density_dpi: welcome.density_dpi,
            companion_version: welcome.app_version,
            ..common
        },
        None => {
            let link = phone.adb.link().await?;
            let adb::Facts { manufacturer, model, android_release, api_level, .. } = link.facts.clone();
            let density_dpi = adb::screen::density(&link).await?;
            GetDeviceResponse { manufacturer, model, android_release, api_level, density_dpi, ..common }
        }
    })
}

/// The adb link and the companion's.
pub async fn links(phone: &Phone) -> (Link, Link) {
    let adb = async {
        let link = phone.adb.link().await?;
        Ok(format!("{}, Android {}, {}", link.facts.model, link.facts.android_release, link.description))
    };
    let companion = async {
        let not_enabled = || {
            Error::new(Reason::CompanionRequired, "not enabled, so reads are slow", "install it with `phonectl setup`")
        };
        let welcome = &phone.service().await?.ok_or_else(not_enabled)?.welcome.clone();
        Ok(one_line(&format!("version {} on {}", welcome.app_version, welcome.model)))
    };
    tokio::join!(describe(adb), describe(companion))
}

async fn describe(probe: impl Future<Output = Result<String>>) -> Link {
    let silent = || Error::new(Reason::PhoneUnresponsive, "the phone does not answer", "check its cable or Wi-Fi");
    match tokio::time::timeout(STATUS_PATIENCE, probe).await.unwrap_or_else(|_| Err(silent())) {
        Ok(detail) => Link { connected: true, detail, ..Link::default() },
        Err(error) => {
            Link { connected: false, reason: error.reason_name().to_owned(), detail: error.message, hint: error.hint }
        }
    }
}
