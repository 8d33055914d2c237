//! The phone as a phone: messages, sensors, radios and outputs.

use async_trait::async_trait;
use phoned_proto::Result;
use phoned_proto::v1::*;

use super::{Permit, Sealed};

#[async_trait]
pub trait Hardware {
    async fn battery(&self) -> Result<Sealed<GetBatteryResponse>>;
    async fn storage(&self) -> Result<Sealed<GetStorageResponse>>;
    async fn network(&self) -> Result<Sealed<GetNetworkResponse>>;
    async fn wifi(&self, scans: bool) -> Result<Sealed<GetWifiResponse>>;
    async fn cellular(&self) -> Result<Sealed<GetCellularResponse>>;
    async fn location(&self, gps: bool) -> Result<Sealed<GetLocationResponse>>;
    async fn cameras(&self) -> Result<Sealed<Vec<Camera>>>;
    /// With no `name`, only the list.
    async fn sensors(&self, name: &str) -> Result<Sealed<Vec<Sensor>>>;
    async fn volumes(&self) -> Result<Sealed<Vec<Volume>>>;
    async fn clipboard(&self) -> Result<Sealed<String>>;
    async fn notifications(&self) -> Result<Sealed<Vec<Notification>>>;
    /// It has no app where only a read of the screen can tell.
    async fn foreground(&self) -> Result<Sealed<GetForegroundResponse>>;
    async fn messages(&self) -> Result<Sealed<Records<Sms>>>;
    async fn calls(&self) -> Result<Sealed<Records<CallRecord>>>;
    async fn contacts(&self) -> Result<Sealed<Records<Contact>>>;

    /// Fails if the phone has no way to make the change, so that the owner is not asked in vain.
    async fn check_hardware(&self, change: &HardwareChange) -> Result<()>;
    async fn change_hardware(&self, permit: Permit<HardwareChange>) -> Result<Sealed<HardwareOutcome>>;
}

#[derive(Clone, Debug)]
pub enum HardwareChange {
    TakePhoto {
        camera: u32,
    },
    Record {
        seconds: u32,
    },
    Listen,
    Speak {
        text: String,
        language: String,
    },
    Torch {
        on: bool,
    },
    Vibrate {
        milliseconds: u32,
    },
    Volume {
        stream: AudioStream,
        level: u32,
    },
    /// `None` is automatic.
    Brightness(Option<u32>),
    Notify {
        title: String,
        text: String,
    },
    Toast(String),
    Download {
        url: String,
        path: String,
    },
    /// Grants the app that reaches the hardware its permissions.
    GrantPermissions,
    Clipboard(String),
    SendSms {
        number: String,
        text: String,
        sim: Option<u32>,
    },
    Call {
        number: String,
    },
}

/// What a change gave back. Each kind of change fills in its own part.
#[derive(Clone, Default)]
pub struct HardwareOutcome {
    /// Of the file that was made.
    pub path: String,
    pub size: u64,
    /// What was heard.
    pub text: String,
    pub volume: Option<Volume>,
    pub granted: Vec<String>,
    pub refused: Vec<String>,
}

/// Messages or calls, newest first; or contacts.
#[derive(Clone)]
pub struct Records<T> {
    pub entries: Vec<T>,
    /// How many were read, if there may be older ones. Otherwise 0.
    pub only_newest: u32,
}

/// A kind of record that a content provider holds. The provider's address says which apps' data it is.
pub trait Provided {
    const URI: &str;
}

impl Provided for Sms {
    const URI: &str = "content://sms";
}

impl Provided for CallRecord {
    const URI: &str = "content://call_log/calls";
}

impl Provided for Contact {
    const URI: &str = "content://com.android.contacts/data/phones";
}
