//! The packs for the phone as a phone.

use phoned_proto::v1::*;

use super::Pack;
use super::table::row;

/// The tools that nothing but Termux:API can serve.
pub const NEED_TERMUX: &str = "sms_send, take_photo, record_audio, listen, speak, torch and download";

pub fn phone() -> Pack {
    let tools = vec![
        row!("sms_list", Read, telephony.list_sms(ListSmsRequest), "Text messages, newest first."),
        row!("sms_send", Act, telephony.send_sms(SendSmsRequest: number, text), "Send a real SMS. Never repeat it on a doubt."),
        row!("call_log", Read, telephony.list_calls(ListCallsRequest), "Past calls, newest first."),
        row!("call", Act, telephony.place_call(PlaceCallRequest: number), "Place a real phone call."),
        row!("contacts", Read, telephony.list_contacts(ListContactsRequest), "Contacts and their numbers."),
        row!("cameras", Read, hardware.list_cameras(ListCamerasRequest), "List the cameras."),
        row!("take_photo", Act, hardware.take_photo(TakePhotoRequest), "Take a photo into a file."),
        row!("record_audio", Act, hardware.record_audio(RecordAudioRequest), "Record the microphone into a file."),
        row!("listen", Act, hardware.listen(ListenRequest), "Speech to text, from the microphone."),
        row!("speak", Act, hardware.speak(SpeakRequest: text), "Text to speech, aloud."),
        row!("location", Read, hardware.get_location(GetLocationRequest), "Where the phone is."),
        row!("sensors", Read, hardware.read_sensors(ReadSensorsRequest), "List or read sensors."),
        row!("torch", Act, hardware.set_torch(SetTorchRequest: on), "Switch the torch (flashlight)."),
        row!("vibrate", Act, hardware.vibrate(VibrateRequest), "Vibrate."),
        row!("volume", Read, hardware.get_volume(GetVolumeRequest), "Each volume and its max."),
        row!("set_volume", Act, hardware.set_volume(SetVolumeRequest: level), "Set a volume."),
        row!("brightness", Act, hardware.set_brightness(SetBrightnessRequest), "Set the screen's brightness."),
        row!("notify", Act, hardware.notify(NotifyRequest: text), "Post a notification or toast."),
        row!("wifi", Read, hardware.get_wifi(GetWifiRequest), "The Wi-Fi connection."),
        row!("cellular", Read, hardware.get_cellular(GetCellularRequest), "The mobile network and SIM."),
        row!("download", Act, hardware.download(DownloadRequest: url), "Start downloading a URL to a new file."),
        row!(
            "grant_termux_api",
            Act,
            hardware.grant_termux_api(GrantTermuxApiRequest),
            "Grant Termux:API its permissions."
        ),
    ];
    Pack {
        name: "phone",
        description: "SMS, calls, contacts, camera, microphone, location, sensors, sound and radios",
        tools,
    }
}

pub fn system() -> Pack {
    let mut tools = vec![
        row!("battery", Read, system.get_battery(GetBatteryRequest), "The battery's charge and health."),
        row!("network", Read, system.get_network(GetNetworkRequest), "Whether it is online, and its IP addresses."),
        row!("storage", Read, system.get_storage(GetStorageRequest), "Free storage and memory."),
        row!("clipboard", Read, system.get_clipboard(GetClipboardRequest), "Read the clipboard."),
        row!("set_clipboard", Act, system.set_clipboard(SetClipboardRequest: text), "Copy text to the clipboard."),
        row!(
            "foreground",
            Read,
            system.get_foreground(GetForegroundRequest),
            "The app in front, and whether the screen is on or locked. To change that, press wake or lock."
        ),
        row!(
            "capabilities",
            Read,
            system.get_capabilities(GetCapabilitiesRequest),
            "Which channels and privileges work now."
        ),
        row!("read_stats", Read, system.get_read_stats(GetReadStatsRequest), "How many screen reads, and how fast."),
    ];
    tools.extend(super::notifications::tools());
    Pack {
        name: "system",
        description: "Battery, network, storage, clipboard, notifications and what works now",
        tools,
    }
}
