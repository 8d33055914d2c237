//! adb's transport packets: six little-endian words, then the payload.

use std::io;

use tokio::io::{AsyncRead, AsyncReadExt};

pub const MAX_PAYLOAD: usize = 1 << 20;

pub struct Packet {
    pub command: [u8; 4],
    pub arg0: u32,
    pub arg1: u32,
    pub payload: Vec<u8>,
}

impl Packet {
    pub fn new(command: &[u8; 4], arg0: u32, arg1: u32, payload: &[u8]) -> Self {
        Self { command: *command, arg0, arg1, payload: payload.to_vec() }
    }

    pub async fn read(source: &mut (impl AsyncRead + Unpin)) -> io::Result<Self> {
        let mut header = [0; 6];
        for word in &mut header {
            *word = source.read_u32_le().await?;
        }
        let [command, arg0, arg1, length, _checksum, magic] = header;
        if magic != !command || length as usize > MAX_PAYLOAD {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut payload = vec![0; length as usize];
        source.read_exact(&mut payload).await?;
        Ok(Self { command: command.to_le_bytes(), arg0, arg1, payload })
    }

    /// Clients of the first protocol version verify the checksum; later ones take a zero.
    pub fn encode(&self, with_checksum: bool) -> Vec<u8> {
        let command = u32::from_le_bytes(self.command);
        let checksum = if with_checksum { self.payload.iter().map(|byte| u32::from(*byte)).sum() } else { 0 };
        let header = [command, self.arg0, self.arg1, self.payload.len() as u32, checksum, !command];
        [header.map(u32::to_le_bytes).as_flattened(), &self.payload].concat()
    }

    /// The payload as text, without the NUL that ends it.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.payload).trim_end_matches('\0').to_owned()
    }
}
