use phoned_proto::v1::hardware_service_server::HardwareService;
use phoned_proto::v1::*;
use phoned_proto::{Error, Result};
use tonic::Request;

use super::request::{check_length, check_words, known, number};
use super::{Answer, Api};
use crate::device::HardwareChange as Change;
use crate::ops::apps::check_link;
use crate::ops::hardware::ChangeHardware;
use crate::ops::private_read::PrivateRead;

const MAX_BRIGHTNESS: u32 = 255;
const MAX_TEXT_CHARS: usize = 2000;

/// The URL, and the path that was given or else one by its name.
fn download_of(request: &DownloadRequest) -> Result<(String, String)> {
    let url = url::Url::parse(&check_link(&request.url)?).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| Error::invalid("only web links can be downloaded", "give an http or https URL"))?;
    let name = url.path_segments().and_then(|mut names| names.rfind(|name| !name.is_empty())).unwrap_or("download");
    let path = if request.path.is_empty() { format!("Download/{name}") } else { request.path.clone() };
    Ok((url.into(), path))
}

#[tonic::async_trait]
impl HardwareService for Api {
    async fn list_cameras(&self, request: Request<ListCamerasRequest>) -> Answer<ListCamerasResponse> {
        let view = self.view(&request)?;
        let cameras = self.device.cameras().await.and_then(|cameras| view.open(cameras));
        self.reply(&view, cameras.map(|cameras| ListCamerasResponse { cameras, ..Default::default() }))
    }

    async fn take_photo(&self, request: Request<TakePhotoRequest>) -> Answer<TakePhotoResponse> {
        let (gated, TakePhotoRequest { camera, .. }) = self.gate_request(request)?;
        let change = ChangeHardware(Change::TakePhoto { camera });
        self.perform(gated, change, |made| TakePhotoResponse { path: made.path, size: made.size, ..Default::default() })
            .await
    }

    async fn record_audio(&self, request: Request<RecordAudioRequest>) -> Answer<RecordAudioResponse> {
        let (gated, request) = self.gate_request(request)?;
        let change = ChangeHardware(Change::Record { seconds: number("seconds", request.seconds, 5, 300)? });
        self.perform(gated, change, |made| RecordAudioResponse {
            path: made.path,
            size: made.size,
            ..Default::default()
        })
        .await
    }

    async fn listen(&self, request: Request<ListenRequest>) -> Answer<ListenResponse> {
        let (gated, change) = (self.gate_request(request)?.0, ChangeHardware(Change::Listen));
        self.perform(gated, change, |heard| ListenResponse { text: heard.text, ..Default::default() }).await
    }

    async fn speak(&self, request: Request<SpeakRequest>) -> Answer<SpeakResponse> {
        let (gated, SpeakRequest { text, language, .. }) = self.gate_request(request)?;
        check_words(&text, MAX_TEXT_CHARS)?;
        if language.len() > 12 || !language.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
            return Err(Error::invalid("that is not a language", "give a code such as en or pt-BR").into());
        }
        self.perform(gated, ChangeHardware(Change::Speak { text, language }), |_| SpeakResponse::default()).await
    }

    async fn get_location(&self, request: Request<GetLocationRequest>) -> Answer<GetLocationResponse> {
        let (gated, GetLocationRequest { gps, .. }) = self.gate_request(request)?;
        let read = PrivateRead::new("read the location", move |device| device.location(gps)).using_radio(true);
        self.perform(gated, read, |location| location.0).await
    }

    async fn read_sensors(&self, request: Request<ReadSensorsRequest>) -> Answer<ReadSensorsResponse> {
        let (view, name) = (self.view(&request)?, &request.get_ref().name);
        check_length("name", name, 200)?;
        let sensors = self.device.sensors(name).await.and_then(|sensors| view.open(sensors));
        self.reply(&view, sensors.map(|sensors| ReadSensorsResponse { sensors, ..Default::default() }))
    }

    async fn set_torch(&self, request: Request<SetTorchRequest>) -> Answer<SetTorchResponse> {
        let (gated, SetTorchRequest { on, .. }) = self.gate_request(request)?;
        self.perform(gated, ChangeHardware(Change::Torch { on }), |_| SetTorchResponse::default()).await
    }

    async fn vibrate(&self, request: Request<VibrateRequest>) -> Answer<VibrateResponse> {
        let (gated, request) = self.gate_request(request)?;
        let change = Change::Vibrate { milliseconds: number("duration_ms", request.duration_ms, 500, 10_000)? };
        self.perform(gated, ChangeHardware(change), |_| VibrateResponse::default()).await
    }

    async fn get_volume(&self, request: Request<GetVolumeRequest>) -> Answer<GetVolumeResponse> {
        let view = self.view(&request)?;
        let volumes = self.device.volumes().await.and_then(|volumes| view.open(volumes));
        self.reply(&view, volumes.map(|volumes| GetVolumeResponse { volumes, ..Default::default() }))
    }

    async fn set_volume(&self, request: Request<SetVolumeRequest>) -> Answer<SetVolumeResponse> {
        let (gated, SetVolumeRequest { stream, level, .. }) = self.gate_request(request)?;
        let stream = if stream == 0 { AudioStream::Music } else { known("stream", stream)? };
        let change = ChangeHardware(Change::Volume { stream, level });
        self.perform(gated, change, |set| SetVolumeResponse { volume: set.volume, ..Default::default() }).await
    }

    async fn set_brightness(&self, request: Request<SetBrightnessRequest>) -> Answer<SetBrightnessResponse> {
        let (gated, SetBrightnessRequest { level, .. }) = self.gate_request(request)?;
        number("level", level.unwrap_or_default(), 0, MAX_BRIGHTNESS)?;
        self.perform(gated, ChangeHardware(Change::Brightness(level)), |_| SetBrightnessResponse::default()).await
    }

    async fn notify(&self, request: Request<NotifyRequest>) -> Answer<NotifyResponse> {
        let (gated, NotifyRequest { text, title, toast, .. }) = self.gate_request(request)?;
        check_words(&text, MAX_TEXT_CHARS)?;
        check_length("title", &title, 200)?;
        let change = match toast {
            true if title.is_empty() => Change::Toast(text),
            true => Change::Toast(format!("{title}\n{text}")),
            false => Change::Notify { title, text },
        };
        self.perform(gated, ChangeHardware(change), |_| NotifyResponse::default()).await
    }

    async fn get_wifi(&self, request: Request<GetWifiRequest>) -> Answer<GetWifiResponse> {
        let (gated, GetWifiRequest { scan, .. }) = self.gate_request(request)?;
        let read = PrivateRead::new("read the Wi-Fi networks", move |device| device.wifi(scan)).using_radio(scan);
        self.perform(gated, read, |wifi| wifi.0).await
    }

    async fn get_cellular(&self, request: Request<GetCellularRequest>) -> Answer<GetCellularResponse> {
        let view = self.view(&request)?;
        self.reply(&view, self.device.cellular().await.and_then(|radio| view.open(radio)))
    }

    async fn download(&self, request: Request<DownloadRequest>) -> Answer<DownloadResponse> {
        let (gated, request) = self.gate_request(request)?;
        let (url, path) = download_of(&request)?;
        let change = ChangeHardware(Change::Download { url, path });
        self.perform(gated, change, |begun| DownloadResponse { path: begun.path, ..Default::default() }).await
    }

    async fn grant_termux_api(&self, request: Request<GrantTermuxApiRequest>) -> Answer<GrantTermuxApiResponse> {
        let (gated, change) = (self.gate_request(request)?.0, ChangeHardware(Change::GrantPermissions));
        self.perform(gated, change, |done| GrantTermuxApiResponse {
            granted: done.granted,
            refused: done.refused,
            ..Default::default()
        })
        .await
    }
}
