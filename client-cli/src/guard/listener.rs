//! Where the guard listens. It acts with its user's token, so it serves nobody else.

use std::io;
use std::net::SocketAddr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use tempfile::TempDir;
use tokio::net::{TcpListener, TcpStream, UnixListener};
use tokio::task::{JoinSet, LocalSet};

use super::wire::{self, Socket};
use super::{Guard, host};

const MAX_CONNECTIONS: usize = 256;
/// `adb exec-in` ends as soon as it has sent its input, and the command goes on.
const DRAIN: Duration = Duration::from_secs(30);

pub struct Listener {
    /// Only this user can enter it.
    folder: TempDir,
    unix: UnixListener,
    /// For libraries, which know only TCP.
    tcp: Option<TcpListener>,
    trusts_loopback: bool,
}

impl Listener {
    /// With `None`, there is no TCP port.
    pub async fn bind(trust_loopback: Option<bool>) -> io::Result<Self> {
        let private = std::fs::Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("phonectl-").permissions(private).tempdir()?;
        let unix = UnixListener::bind(folder.path().join("socket"))?;
        let tcp = match trust_loopback {
            Some(_) => Some(TcpListener::bind("127.0.0.1:0").await?),
            None => None,
        };
        Ok(Self { folder, unix, tcp, trusts_loopback: trust_loopback == Some(true) })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn socket(&self) -> PathBuf {
        self.folder().join("socket")
    }

    pub fn port(&self) -> Option<u16> {
        Some(self.tcp.as_ref()?.local_addr().ok()?.port())
    }

    pub async fn serve_during<T>(&self, guard: Rc<Guard>, work: impl Future<Output = T>) -> T {
        let serving = async {
            let (mut work, mut connections) = (std::pin::pin!(work), JoinSet::new());
            let outcome = loop {
                let (mut socket, refusal) = tokio::select! {
                    outcome = &mut work => break outcome,
                    Some(_) = connections.join_next() => continue,
                    accepted = self.accept() => accepted,
                };
                let refusal = refusal.or((connections.len() >= MAX_CONNECTIONS).then_some("too many are open"));
                if let Some(why) = refusal {
                    let _ = wire::fail(&mut socket, &wire::refusal("this connection", why)).await;
                    continue;
                }
                let guard = guard.clone();
                connections.spawn_local(async move {
                    let _ = host::serve(&guard, socket).await;
                    guard.pass_on_messages();
                });
            };
            let _ = tokio::time::timeout(DRAIN, connections.join_all()).await;
            outcome
        };
        LocalSet::new().run_until(serving).await
    }

    /// A connection, and why it is refused if it is.
    async fn accept(&self) -> (Socket, Option<&'static str>) {
        loop {
            let tcp = async { self.tcp.as_ref()?.accept().await.ok() };
            tokio::select! {
                Ok((socket, _)) = self.unix.accept() => return (Box::new(socket), None),
                Some((socket, _)) = tcp => {
                    let refusal = match user_of(&socket) {
                        Some(user) if user == rustix::process::geteuid().as_raw() => None,
                        Some(_) => Some("it comes from another user"),
                        None if self.trusts_loopback => None,
                        None => Some("this system does not say which user made it; see --trust-loopback"),
                    };
                    let _ = socket.set_nodelay(true);
                    return (Box::new(socket), refusal);
                }
                // Out of file descriptors, most likely.
                else => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
    }
}

/// Who owns the far end of a loopback connection, from Linux's table of sockets.
fn user_of(socket: &TcpStream) -> Option<u32> {
    let (far, near) = (socket.peer_addr().ok()?, socket.local_addr().ok()?);
    // Java connects from an IPv6 socket, whose addresses end in the IPv4 ones.
    ["/proc/net/tcp", "/proc/net/tcp6"]
        .iter()
        .find_map(|table| find_user(&std::fs::read_to_string(table).ok()?, far, near))
}

fn find_user(table: &str, far: SocketAddr, near: SocketAddr) -> Option<u32> {
    const ESTABLISHED: &str = "01";
    let written = |address| match address {
        SocketAddr::V4(address) => {
            Some(format!("{:08X}:{:04X}", u32::from_ne_bytes(address.ip().octets()), address.port()))
        }
        SocketAddr::V6(_) => None,
    };
    let (far, near) = (written(far)?, written(near)?);
    table.lines().find_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        // A socket that has been closed is listed as root's.
        [_, from, to, ESTABLISHED, _, _, _, user, ..] if from.ends_with(&far) && to.ends_with(&near) => {
            user.parse().ok()
        }
        _ => None,
    })
}
