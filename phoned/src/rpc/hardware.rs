use phoned_policy::Rule;
use phoned_policy::shell::Access;
use phoned_proto::v1::hardware_service_server::HardwareService;
use phoned_proto::v1::*;
use phoned_proto::{Error, Named, Result};
use tonic::Request;

use super::errands::{answer, check_words};
use super::request::{check_length, known, number};
use super::{Answer, Api};
use crate::gate::Errand;
use crate::ops::apps::{check_link, describe_link};
use crate::ops::hardware::MAX_TEXT_CHARS;
use crate::phone::termux_api::QUICK;

const MAX_BRIGHTNESS: u32 = 255;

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
        let (order, cameras) = (self.reader(&request)?, self.hardware.cameras().await);
        answer!(self, &order, cameras.map(|cameras| ListCamerasResponse { cameras, ..Default::default() }))
    }

    async fn take_photo(&self, request: Request<TakePhotoRequest>) -> Answer<TakePhotoResponse> {
        let TakePhotoRequest { lease, camera } = request.get_ref();
        let (order, api) = (self.driver(&request, lease)?, self.hardware.termux("taking a photo")?);
        let errand = Errand::new(Rule::Private, format!("take a photo with camera {camera}"));
        let taken = self.errand(&order, errand, self.hardware.photo(&api, *camera)).await;
        answer!(self, &order, taken.map(|(path, size)| TakePhotoResponse { path, size, ..Default::default() }))
    }

    async fn record_audio(&self, request: Request<RecordAudioRequest>) -> Answer<RecordAudioResponse> {
        let RecordAudioRequest { lease, seconds } = request.get_ref();
        let (order, seconds) = (self.driver(&request, lease)?, number("seconds", *seconds, 5, 300)?);
        let api = self.hardware.termux("recording")?;
        let errand = Errand::new(Rule::Private, format!("record the microphone for {seconds} s"));
        let recorded = self.errand(&order, errand, self.hardware.record(&api, seconds)).await;
        answer!(self, &order, recorded.map(|(path, size)| RecordAudioResponse { path, size, ..Default::default() }))
    }

    async fn listen(&self, request: Request<ListenRequest>) -> Answer<ListenResponse> {
        let (order, api) = (self.driver(&request, &request.get_ref().lease)?, self.hardware.termux("listening")?);
        let errand = Errand::new(Rule::Private, "listen to the microphone");
        let heard = self.errand(&order, errand, self.hardware.listen(&api)).await;
        answer!(self, &order, heard.map(|text| ListenResponse { text, ..Default::default() }))
    }

    async fn speak(&self, request: Request<SpeakRequest>) -> Answer<SpeakResponse> {
        let SpeakRequest { lease, text, language } = request.get_ref();
        let order = self.driver(&request, lease)?;
        check_words(text, MAX_TEXT_CHARS)?;
        if language.len() > 12 || !language.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
            return Err(Error::invalid("that is not a language", "give a code such as en or pt-BR").into());
        }
        let api = self.hardware.termux("speaking")?;
        let spoken = self.adjust(&order, "speak aloud", self.hardware.speak(&api, text, language)).await;
        answer!(self, &order, spoken.map(|()| SpeakResponse::default()))
    }

    async fn get_location(&self, request: Request<GetLocationRequest>) -> Answer<GetLocationResponse> {
        let GetLocationRequest { lease, gps } = request.get_ref();
        let caller = self.caller(&request, lease)?;
        let doing = "read the location";
        self.check_unpaused(&caller.order, doing)?;
        answer!(self, &caller.order, self.privately(&caller, doing, self.hardware.location(*gps)).await)
    }

    async fn read_sensors(&self, request: Request<ReadSensorsRequest>) -> Answer<ReadSensorsResponse> {
        let (order, name) = (self.reader(&request)?, &request.get_ref().name);
        check_length("name", name, 200)?;
        let sensors = self.hardware.sensors(name).await;
        answer!(self, &order, sensors.map(|sensors| ReadSensorsResponse { sensors, ..Default::default() }))
    }

    async fn set_torch(&self, request: Request<SetTorchRequest>) -> Answer<SetTorchResponse> {
        let SetTorchRequest { lease, on } = request.get_ref();
        let (order, api) = (self.driver(&request, lease)?, self.hardware.termux("the torch")?);
        let words = ["termux-torch", if *on { "on" } else { "off" }];
        let switched = self.adjust(&order, &format!("turn the torch {}", words[1]), api.act(&words, "", QUICK)).await;
        answer!(self, &order, switched.map(|()| SetTorchResponse::default()))
    }

    async fn vibrate(&self, request: Request<VibrateRequest>) -> Answer<VibrateResponse> {
        let VibrateRequest { lease, duration_ms } = request.get_ref();
        let (order, length) = (self.driver(&request, lease)?, number("duration_ms", *duration_ms, 500, 10_000)?);
        let way = self.hardware.way("vibrating").await?;
        let done = self.adjust(&order, "vibrate", self.hardware.vibrate(&way, length)).await;
        answer!(self, &order, done.map(|()| VibrateResponse::default()))
    }

    async fn get_volume(&self, request: Request<GetVolumeRequest>) -> Answer<GetVolumeResponse> {
        let (order, volumes) = (self.reader(&request)?, self.hardware.volumes().await);
        answer!(self, &order, volumes.map(|volumes| GetVolumeResponse { volumes, ..Default::default() }))
    }

    async fn set_volume(&self, request: Request<SetVolumeRequest>) -> Answer<SetVolumeResponse> {
        let SetVolumeRequest { lease, stream, level } = request.get_ref();
        let order = self.driver(&request, lease)?;
        let stream = if *stream == 0 { AudioStream::Music } else { known("stream", *stream)? };
        let (way, doing) =
            (self.hardware.way("the volume").await?, format!("set the {} volume to {level}", stream.name()));
        let set = self.adjust(&order, &doing, self.hardware.set_volume(&way, stream, *level)).await;
        answer!(self, &order, set.map(|volume| SetVolumeResponse { volume: Some(volume), ..Default::default() }))
    }

    async fn set_brightness(&self, request: Request<SetBrightnessRequest>) -> Answer<SetBrightnessResponse> {
        let SetBrightnessRequest { lease, level } = request.get_ref();
        let order = self.driver(&request, lease)?;
        number("level", level.unwrap_or_default(), 0, MAX_BRIGHTNESS)?;
        let doing =
            format!("set the brightness to {}", level.map_or("automatic".to_owned(), |level| level.to_string()));
        let way = self.hardware.way("the brightness").await?;
        let set = self.adjust(&order, &doing, self.hardware.set_brightness(&way, *level)).await;
        answer!(self, &order, set.map(|()| SetBrightnessResponse::default()))
    }

    async fn notify(&self, request: Request<NotifyRequest>) -> Answer<NotifyResponse> {
        let NotifyRequest { lease, text, title, toast } = request.get_ref();
        let order = self.driver(&request, lease)?;
        check_words(text, MAX_TEXT_CHARS)?;
        check_length("title", title, 200)?;
        let shown = if *toast {
            let api = self.hardware.termux("a toast")?;
            let text = if title.is_empty() { text.clone() } else { format!("{title}\n{text}") };
            self.adjust(&order, "show a toast", api.act(&["termux-toast"], &text, QUICK)).await
        } else {
            let way = self.hardware.way("a notification").await?;
            self.adjust(&order, "post a notification", self.hardware.notify(&way, title, text)).await
        };
        answer!(self, &order, shown.map(|()| NotifyResponse::default()))
    }

    async fn get_wifi(&self, request: Request<GetWifiRequest>) -> Answer<GetWifiResponse> {
        let GetWifiRequest { lease, scan } = request.get_ref();
        let caller = self.caller(&request, lease)?;
        let doing = "read the Wi-Fi networks";
        if *scan {
            self.check_unpaused(&caller.order, doing)?;
        }
        answer!(self, &caller.order, self.privately(&caller, doing, self.hardware.wifi(*scan)).await)
    }

    async fn get_cellular(&self, request: Request<GetCellularRequest>) -> Answer<GetCellularResponse> {
        let order = self.reader(&request)?;
        answer!(self, &order, self.hardware.cellular().await)
    }

    async fn download(&self, request: Request<DownloadRequest>) -> Answer<DownloadResponse> {
        let (order, (url, path)) = (self.driver(&request, &request.get_ref().lease)?, download_of(request.get_ref())?);
        let api = self.hardware.termux("downloading")?;
        let file = self.files.locate(&order, &path, Access::Write).await?;
        if !file.path.starts_with("/storage/") || file.describe_if_present().await?.is_some() {
            let hint = "give the path of a new file, such as Download/report.pdf";
            return Err(Error::invalid("that path is taken, or is outside shared storage", hint).into());
        }
        let facts = vec![format!("From: {url}"), format!("Path: {}", file.path)];
        let errand = Errand { facts, ..Errand::new(Rule::Files, format!("download {}", describe_link(&url))) };
        let begun = self.errand(&order, errand, api.act(&["termux-download", "-p", &file.path, &url], "", QUICK)).await;
        answer!(self, &order, begun.map(|()| DownloadResponse { path: file.path, ..Default::default() }))
    }

    async fn grant_termux_api(&self, request: Request<GrantTermuxApiRequest>) -> Answer<GrantTermuxApiResponse> {
        let (order, link) = (self.driver(&request, &request.get_ref().lease)?, self.hardware.link_for_grants().await?);
        let facts = [
            "Messages, calls, contacts, camera, microphone, location, storage, notifications, settings, overlays",
            "Every program in Termux gets them too",
        ];
        let facts = facts.map(String::from).into();
        let errand = Errand { facts, ..Errand::new(Rule::Permission, "grant Termux:API its permissions") };
        answer!(self, &order, self.errand(&order, errand, self.hardware.grant(&link)).await)
    }
}
