use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use phoned_wire::frame::{self, FromCompanion, ToCompanion};
use serde_json::Value;
use tempfile::TempDir;

pub const PATIENCE: Duration = Duration::from_secs(60);

/// A child process that ends with the test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Sim {
    pub process: Running,
    pub adb: SocketAddr,
    pub web: SocketAddr,
    pub companion: SocketAddr,
    pub folder: TempDir,
}

impl Sim {
    pub fn start(flags: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_simphone"));
        command.args(["--adb", "127.0.0.1:0", "--web", "127.0.0.1:0", "--companion", "127.0.0.1:0", "--log", "log"]);
        let mut process = Running(command.args(flags).current_dir(&folder).stdout(Stdio::piped()).spawn().unwrap());
        let mut line = String::new();
        BufReader::new(process.0.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let address = |name| line.split_whitespace().find_map(|word| word.strip_prefix(name)).unwrap().parse().unwrap();
        Self { process, adb: address("adb="), web: address("web=http://"), companion: address("companion="), folder }
    }

    pub fn request(&self, route: &str, headers: &str, body: &str) -> (u16, String) {
        let mut socket = TcpStream::connect(self.web).unwrap();
        let request = format!("{route} HTTP/1.0\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        socket.write_all(request.as_bytes()).unwrap();
        let response = std::io::read_to_string(socket).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    pub fn post(&self, path: &str, body: &str) -> u16 {
        self.request(&format!("POST {path}"), "Host: localhost", body).0
    }

    pub fn state(&self) -> Value {
        serde_json::from_str(&self.request("GET /state", "Host: localhost", "").1).unwrap()
    }

    pub fn log(&self) -> Vec<Value> {
        let log = std::fs::read_to_string(self.folder.path().join("log")).unwrap();
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn assert_companion_answers(address: impl std::net::ToSocketAddrs) {
    let mut socket = TcpStream::connect(address).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket.write_all(&frame::encode(&ToCompanion::Hello { nonce: "0".repeat(64) }).unwrap()).unwrap();
    let mut length = [0; 4];
    socket.read_exact(&mut length).unwrap();
    let answer = serde_json::from_reader(socket.take(u32::from_be_bytes(length).into())).unwrap();
    assert!(matches!(answer, FromCompanion::Challenge { .. }));
}

pub const COMPANION_APK: &[u8] = include_bytes!("../../../app/companion.apk");

/// A zip file's first bytes, then enough to need several packets.
pub fn apk() -> Vec<u8> {
    b"PK\x03\x04".iter().copied().chain((0..=250).cycle().take(2_500_000)).collect()
}
