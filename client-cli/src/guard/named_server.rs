//! The adb server that a command line names with `-H`, `-P` or `-L`, or else its environment.

use phoned_proto::text::one_line;
use phoned_proto::{Error, Reason, Result};

use super::RealServer;

#[derive(Default)]
pub struct NamedServer {
    host: Option<String>,
    port: Option<String>,
    socket: Option<String>,
}

impl NamedServer {
    pub fn set(&mut self, option: &str, value: String) {
        match option {
            "-H" => self.host = Some(value),
            "-P" => self.port = Some(value),
            _ => self.socket = Some(value),
        }
    }

    /// As adb would choose: by the options, or with none by the environment.
    pub fn socket_name(self) -> String {
        match self {
            Self { socket: Some(socket), .. } => socket,
            Self { host: None, port: None, .. } => variable("ADB_SERVER_SOCKET").unwrap_or_else(|| tcp(None, None)),
            Self { host, port, .. } => tcp(host, port),
        }
    }

    /// Many tools spell out the server that they would get anyway: the one that the guard stands in for, or under
    /// `guard exec` the guard itself. Any other has devices of its own, for which the command was meant.
    pub fn check(self, guarded: &RealServer) -> Result<()> {
        let named = self.socket_name();
        let guard =
            variable(super::SOCKET_VARIABLE).map(|socket| [format!("localfilesystem:{socket}"), tcp(None, None)]);
        if guard.into_iter().flatten().chain([guarded.0.clone()]).any(|own| spelling(&own) == spelling(&named)) {
            return Ok(());
        }
        let message = format!(
            "the guard refuses the adb server at {}, since a command meant for its devices would land on phoned's phone",
            one_line(&named)
        );
        let hint = format!(
            "this phone's server is {}; for another, ask the owner, or run `phonectl guard install` again if it has moved",
            one_line(&guarded.0)
        );
        Err(Error::new(Reason::Forbidden, message, hint))
    }
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn tcp(host: Option<String>, port: Option<String>) -> String {
    let host = host.or_else(|| variable("ANDROID_ADB_SERVER_ADDRESS")).unwrap_or_else(|| "localhost".to_owned());
    let port = port.or_else(|| variable("ANDROID_ADB_SERVER_PORT")).unwrap_or_else(|| "5037".to_owned());
    format!("tcp:{host}:{port}")
}

/// One spelling for each name of this machine.
fn spelling(socket: &str) -> String {
    let Some(address) = socket.strip_prefix("tcp:") else { return socket.to_owned() };
    match address.rsplit_once(':') {
        Some(("localhost" | "127.0.0.1" | "::1" | "[::1]", port)) => format!("tcp:{port}"),
        _ => socket.to_owned(),
    }
}
