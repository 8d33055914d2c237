//! The adb server's protocol: a request is four hex digits of length and its text; the answer is OKAY or FAIL.

use std::io;

use phoned_proto::Error;
use phoned_proto::text::printable;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

pub trait Duplex: AsyncRead + AsyncWrite + Unpin {}
impl<T: AsyncRead + AsyncWrite + Unpin> Duplex for T {}

pub type Socket = Box<dyn Duplex>;

pub const OKAY: &[u8] = b"OKAY";

pub fn counted(text: &str) -> Vec<u8> {
    let bytes = &text.as_bytes()[..text.len().min(u16::MAX.into())];
    [format!("{:04x}", bytes.len()).as_bytes(), bytes].concat()
}

pub async fn read_counted(socket: &mut Socket) -> io::Result<Vec<u8>> {
    let mut digits = [0; 4];
    socket.read_exact(&mut digits).await?;
    let length = u16::from_str_radix(&String::from_utf8_lossy(&digits), 16).map_err(io::Error::other)?;
    let mut text = vec![0; length.into()];
    socket.read_exact(&mut text).await.map(|_| text)
}

pub async fn answer(socket: &mut Socket, text: &str) -> io::Result<()> {
    socket.write_all(&[OKAY, &counted(text)].concat()).await
}

pub async fn fail(socket: &mut (impl AsyncWrite + Unpin), why: &str) -> io::Result<()> {
    socket.write_all(&[b"FAIL", counted(why).as_slice()].concat()).await
}

/// Makes a request of the real server. Its refusal is the error's text.
pub async fn request(server: &mut Socket, text: &str) -> io::Result<()> {
    server.write_all(&counted(text)).await?;
    let mut status = [0; 4];
    server.read_exact(&mut status).await?;
    if status == OKAY { Ok(()) } else { Err(io::Error::other(String::from_utf8_lossy(&read_counted(server).await?))) }
}

pub fn describe(error: &Error) -> String {
    printable(&format!("phoned: {}: {error}\nhint: {}", error.reason_name(), error.hint))
}

pub fn refusal(what: &str, why: &str) -> String {
    format!("phoned: the guard refuses {what}: {why}\nhint: leave that to the phone's owner")
}
