//! What has been done to the phone's hardware.

use serde::Serialize;

pub const TERMUX_API: &str = "com.termux.api";
/// By Android's number for the stream.
pub const MAX_VOLUMES: [u8; 6] = [5, 7, 7, 15, 7, 7];
/// Its level is the phone's own `volume`, which the keys move.
pub const MUSIC: usize = 3;

#[derive(Serialize)]
pub struct Hardware {
    #[serde(skip)]
    pub volumes: [u8; 6],
    pub vibrations_ms: Vec<u32>,
    /// The title and text of each notification.
    pub posted: Vec<[String; 2]>,
    /// Termux:API's permissions.
    pub granted: Vec<String>,
    /// Numbers that were called with no tap.
    pub dialled: Vec<String>,
}

impl Default for Hardware {
    fn default() -> Self {
        Self {
            volumes: [4; 6],
            vibrations_ms: Vec::new(),
            posted: Vec::new(),
            granted: Vec::new(),
            dialled: Vec::new(),
        }
    }
}
