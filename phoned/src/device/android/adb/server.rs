//! The adb server's own protocol. adb_client speaks it too, but reports a cut link as success, gives no exit codes
//! and cannot be cancelled.

use std::io;
use std::path::PathBuf;

use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use phoned_proto::text::one_line;
use phoned_proto::{Error, Reason, Result, unix};
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::sync::mpsc;

use super::Chunk;
use super::link::{Stream, Tunnel, cut};
use crate::device::Feed;

const STDIN: u8 = 0;
const STDOUT: u8 = 1;
const STDERR: u8 = 2;
const EXIT: u8 = 3;
const CLOSE_STDIN: u8 = 4;
const MAX_PACKET_BYTES: u32 = 1 << 20;
/// The smallest buffer that any adbd has for a packet of standard input.
const STDIN_PACKET_BYTES: usize = 4000;

#[derive(Clone, Debug, PartialEq)]
pub enum ServerAddress {
    Tcp(String),
    Unix(PathBuf),
}

impl ServerAddress {
    /// Where `adb` itself would look.
    pub fn from_env() -> Self {
        Self::from_variables(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
    }

    fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        // A daemon that is started under the adb guard must not take the guard for its server.
        let Some(socket) = variable(phoned_proto::REAL_ADB_SERVER).or_else(|| variable("ADB_SERVER_SOCKET")) else {
            let host = variable("ANDROID_ADB_SERVER_ADDRESS").unwrap_or_else(|| "127.0.0.1".to_owned());
            let port = variable("ANDROID_ADB_SERVER_PORT").unwrap_or_else(|| "5037".to_owned());
            return Self::Tcp(format!("{host}:{port}"));
        };
        match (socket.strip_prefix("localfilesystem:"), socket.trim_start_matches("tcp:")) {
            (Some(path), _) => Self::Unix(path.into()),
            (None, address) if address.contains(':') => Self::Tcp(address.to_owned()),
            (None, port) => Self::Tcp(format!("127.0.0.1:{port}")),
        }
    }

    async fn connect(&self) -> Result<Box<dyn Stream>> {
        let connected: io::Result<Box<dyn Stream>> = match self {
            Self::Tcp(address) => match TcpStream::connect(address).await {
                Ok(stream) => stream.set_nodelay(true).map(|()| Box::new(stream) as _),
                Err(error) => Err(error),
            },
            Self::Unix(path) => unix::connect(path).await.map(|stream| Box::new(stream) as _),
        };
        connected.map_err(|_| {
            Error::new(
                Reason::NoPhone,
                format!("no phone: no adb server is running at {self}"),
                "plug the phone in and run `adb devices`, or start phoned with --adb HOST:PORT",
            )
        })
    }

    /// The server sends its list of devices now, and again at each change.
    pub async fn track_devices(&self) -> Result<DeviceLists> {
        let mut stream = self.connect().await?;
        request(&mut stream, "host:track-devices").await.map_err(|_| cut())?.map_err(refused)?;
        Ok(DeviceLists(stream))
    }
}

impl std::fmt::Display for ServerAddress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Tcp(address) => f.write_str(address),
            Self::Unix(path) => path.display().fmt(f),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Listed {
    pub serial: String,
    /// `device`, `unauthorized`, `offline` and others.
    pub state: String,
}

pub struct DeviceLists(Box<dyn Stream>);

impl DeviceLists {
    pub async fn next(&mut self) -> io::Result<Vec<Listed>> {
        let list = read_text(&mut self.0).await?;
        // A serial can have spaces in it, so only the tab divides.
        let entries = list.lines().filter_map(|line| line.rsplit_once('\t'));
        Ok(entries.map(|(serial, state)| Listed { serial: serial.to_owned(), state: state.to_owned() }).collect())
    }
}

pub struct Transport {
    pub server: ServerAddress,
    pub serial: String,
}

impl Transport {
    pub async fn shell(&self, line: &str, stdin: Option<&[u8]>) -> Result<mpsc::Receiver<Chunk>> {
        let mut stream = self.open(&format!("shell,v2,raw:{line}")).await?.map_err(|_| cut())?;
        if let Some(stdin) = stdin {
            let packets = stdin.chunks(STDIN_PACKET_BYTES).map(|data| (STDIN, data)).chain([(CLOSE_STDIN, &[][..])]);
            for (kind, data) in packets {
                stream.write_all(&packet(kind, data)).await.map_err(|_| cut())?;
            }
        }
        let (sender, receiver) = mpsc::channel(4);
        tokio::spawn(async move {
            // Closing the socket is what ends the command on the phone.
            tokio::select! {
                _ = relay(BufReader::new(stream), &sender) => {}
                () = sender.closed() => {}
            }
        });
        Ok(receiver)
    }

    /// As [`Self::shell`], with input that comes while the command runs. The future sends it, and ends only if it is cut.
    pub async fn session(
        &self,
        line: &str,
        stdin: Option<Feed>,
    ) -> Result<(mpsc::Receiver<Chunk>, BoxFuture<'static, Error>)> {
        let stream = self.open(&format!("shell,v2,raw:{line}")).await?.map_err(|_| cut())?;
        let ((from_phone, mut to_phone), (sender, receiver)) = (tokio::io::split(stream), mpsc::channel(4));
        tokio::spawn(async move {
            tokio::select! {
                _ = relay(BufReader::new(from_phone), &sender) => {}
                () = sender.closed() => {}
            }
        });
        let feeding = async move {
            let mut stdin = stdin.unwrap_or_else(|| Box::pin(futures_util::stream::empty()));
            while let Some(bytes) = stdin.next().await {
                let packets = match bytes {
                    Ok(bytes) => bytes.chunks(STDIN_PACKET_BYTES).map(|data| packet(STDIN, data)).collect::<Vec<_>>(),
                    Err(error) => return error,
                };
                // A command may end without reading it all.
                if to_phone.write_all(&packets.concat()).await.is_err() {
                    break;
                }
            }
            let _ = to_phone.write_all(&packet(CLOSE_STDIN, &[])).await;
            std::future::pending().await
        };
        Ok((receiver, Box::pin(feeding)))
    }

    /// Opened as a service on this connection, so no local port is left open to others.
    pub async fn tunnel(&self, port: u16) -> Result<Option<Tunnel>> {
        Ok(self.open(&format!("tcp:{port}")).await?.ok().map(|stream| Tunnel { stream, forward: None }))
    }

    /// The inner error is the phone's refusal of the service.
    async fn open(&self, service: &str) -> Result<Result<Box<dyn Stream>, String>> {
        let mut stream = self.server.connect().await?;
        let chosen = request(&mut stream, &format!("host:transport:{}", self.serial)).await;
        chosen.unwrap_or_else(|error| Err(error.to_string())).map_err(refused)?;
        Ok(request(&mut stream, service).await.map_err(|_| cut())?.map(|()| stream))
    }
}

fn packet(kind: u8, data: &[u8]) -> Vec<u8> {
    [&[kind], &(data.len() as u32).to_le_bytes()[..], data].concat()
}

fn refused(why: String) -> Error {
    Error::new(Reason::NoPhone, format!("the adb server says: {}", one_line(&why)), "check `adb devices`")
}

async fn request(stream: &mut Box<dyn Stream>, text: &str) -> io::Result<Result<(), String>> {
    let length = u16::try_from(text.len()).map_err(io::Error::other)?;
    stream.write_all(format!("{length:04x}{text}").as_bytes()).await?;
    let mut answer = [0; 4];
    stream.read_exact(&mut answer).await?;
    match &answer {
        b"OKAY" => Ok(Ok(())),
        b"FAIL" => Ok(Err(read_text(stream).await?)),
        _ => Err(io::Error::other("this is not an adb server")),
    }
}

async fn read_text(stream: &mut Box<dyn Stream>) -> io::Result<String> {
    let mut digits = [0; 4];
    stream.read_exact(&mut digits).await?;
    let length = u16::from_str_radix(&String::from_utf8_lossy(&digits), 16).map_err(io::Error::other)?;
    let mut text = vec![0; length.into()];
    stream.read_exact(&mut text).await?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

async fn relay(mut stream: impl tokio::io::AsyncRead + Unpin, sender: &mpsc::Sender<Chunk>) -> io::Result<()> {
    loop {
        let (kind, length) = (stream.read_u8().await?, stream.read_u32_le().await?);
        if length > MAX_PACKET_BYTES {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut data = vec![0; length as usize];
        stream.read_exact(&mut data).await?;
        let chunk = match kind {
            STDOUT => Chunk::Stdout(data),
            STDERR => Chunk::Stderr(data),
            EXIT => Chunk::Exit(data.first().copied().unwrap_or(u8::MAX)),
            _ => continue,
        };
        sender.send(chunk).await.map_err(|_| io::ErrorKind::BrokenPipe)?;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_server_is_where_adb_would_look() {
        let tcp = |address: &str| ServerAddress::Tcp(address.to_owned());
        for (name, value, expected) in [
            ("OTHER", "", tcp("127.0.0.1:5037")),
            ("ANDROID_ADB_SERVER_PORT", "5040", tcp("127.0.0.1:5040")),
            ("ADB_SERVER_SOCKET", "tcp:5041", tcp("127.0.0.1:5041")),
            ("ADB_SERVER_SOCKET", "tcp:localhost:5042", tcp("localhost:5042")),
            ("ADB_SERVER_SOCKET", "localfilesystem:/a/b", ServerAddress::Unix("/a/b".into())),
        ] {
            assert_eq!(ServerAddress::from_variables(|asked| (asked == name).then(|| value.to_owned())), expected);
        }
    }
}
