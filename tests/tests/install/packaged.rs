//! The programs as users get them, outside the checkout. These are slow, so they run only with `--ignored`, after
//! `.ci/release`.

use std::net::UdpSocket;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use phoned_tests::scripted::ScriptedModel;
use rustls::pki_types::PrivatePkcs8KeyDer;
use tokio::net::{TcpListener, TcpStream};

use crate::*;

const PHONE_TARGET: &str = "aarch64-unknown-linux-musl";
const MODEL_HOST: &str = "model.test";

fn target_folder() -> &'static Path {
    program("phoned").ancestors().nth(2).unwrap()
}

/// The folder of its programs.
fn unpack(target: &str, daemon: &Daemon) -> PathBuf {
    let name = format!("phoned-{}-{target}", env!("CARGO_PKG_VERSION"));
    let script =
        r#"sha256sum -c "$1.tar.gz.sha256" && tar -xzf "$1.tar.gz" -C "$2" && cd "$2/$1" && sha256sum -c SHA256SUMS"#;
    let mut unpacking = Command::new("sh");
    Ran::of(unpacking.args(["-c", script, "sh", &name]).arg(daemon.path("")).current_dir(target_folder().join("dist")))
        .ok();
    daemon.path(&name).join("bin")
}

/// With nothing else on `PATH`, the agent must start the daemon that came with it.
fn runs_a_task_from(programs: &Path, daemon: &Daemon) {
    let (sim, model) = (Sim::start(&[]), ScriptedModel::start());
    std::fs::write(daemon.home().config(), format!("adb = \"{}\"\ncountdown = 0", sim.adb)).unwrap();
    let installed = |name: &str| {
        let mut command = daemon.outside_command(programs.join(name));
        command.env("PATH", "");
        command
    };
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        wait_until("the phone", || Ran::of(installed("phonectl").arg("screen")).code == Some(0));
        does_a_task(&sim, &mut installed("phone-agent"), &["--base-url", &model.base_url(), "--model", "scripted"]);
    }));
    Ran::of(installed("phonectl").arg("stop-daemon")).ok();
    outcome.unwrap();
}

#[test]
#[ignore = "needs .ci/release"]
fn the_hosts_archive_runs_a_task() {
    let version = Ran::of(Command::new("rustc").arg("-vV")).ok();
    let daemon = Daemon::new(None);
    runs_a_task_from(&unpack(version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap(), &daemon), &daemon);
}

#[test]
#[ignore = "builds the last commit from scratch"]
fn cargo_install_from_git_runs_a_task() {
    let (daemon, url) = (Daemon::new(None), format!("file://{}", repository().display()));
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap());
    cargo
        .args(["install", "--locked", "--git", &url, "phoned", "phonectl", "phone-agent", "--root"])
        .arg(daemon.path("root"));
    cargo.args(std::env::var("CARGO_PROFILE").map(|profile| format!("--profile={profile}")));
    assert!(
        cargo
            .env("CARGO_TARGET_DIR", target_folder().join("install"))
            .current_dir(daemon.path(""))
            .status()
            .unwrap()
            .success()
    );
    runs_a_task_from(&daemon.path("root/bin"), &daemon);
}

#[test]
#[ignore = "needs .ci/release"]
fn the_phones_archive_runs_a_task_under_qemu_over_https_with_termuxs_resolver() {
    in_own_network(|| {
        let (sim, daemon, model) = (phone(&[]), Daemon::new(None), ScriptedModel::start());
        let programs = unpack(PHONE_TARGET, &daemon);
        assert!(programs.with_file_name("bootstrap.sh").exists());
        std::fs::create_dir_all(daemon.path("usr/etc")).unwrap();
        std::fs::write(daemon.path("usr/etc/resolv.conf"), "nameserver 127.0.0.9\n").unwrap();
        answer_every_name_with_loopback("127.0.0.9:53");
        std::fs::write(daemon.path("root.pem"), serve_https_before(&model)).unwrap();
        let emulated = |name: &str| {
            let mut command = daemon.outside_command("qemu-aarch64-static");
            command.arg(programs.join(name)).env("ANDROID_ROOT", "/system").env("PREFIX", daemon.path("usr"));
            command.env_remove("SSL_CERT_FILE");
            command
        };
        daemon.use_shared_adb_key();
        let mut running = Running::start(emulated("phoned").args(["--countdown", "0"]));
        running.line_with("grpcurl");
        wait_until("the phone", || Ran::of(emulated("phonectl").arg("screen")).code == Some(0));

        let flags = ["--base-url", &format!("https://{MODEL_HOST}/v1"), "--model", "scripted", "--retries", "0"];
        let distrusting = Ran::of(emulated("phone-agent").args(["run", GOAL]).args(flags));
        assert!(distrusting.code != Some(0) && distrusting.stderr.contains("UnknownIssuer"), "{distrusting:?}");
        does_a_task(&sim, emulated("phone-agent").env("SSL_CERT_FILE", daemon.path("root.pem")), &flags);
    });
}

fn answer_every_name_with_loopback(address: &str) {
    const HEADER_BYTES: usize = 12;
    let socket = UdpSocket::bind(address).unwrap();
    std::thread::spawn(move || {
        let mut query = [0; 512];
        while let Ok((_, client)) = socket.recv_from(&mut query) {
            let end = HEADER_BYTES + query[HEADER_BYTES..].iter().position(|byte| *byte == 0).unwrap() + 5;
            let wants_ipv4 = query[end - 3] == 1;
            let header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, wants_ipv4.into(), 0, 0, 0, 0];
            let record: &[u8] = if wants_ipv4 { &[0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, 127, 0, 0, 1] } else { &[] };
            socket.send_to(&[&header, &query[HEADER_BYTES..end], record].concat(), client).unwrap();
        }
    });
}

/// Its certificate.
#[allow(deprecated, reason = "it uses the provider that `Sim` has installed")]
fn serve_https_before(model: &ScriptedModel) -> String {
    let made = rcgen::generate_simple_self_signed([MODEL_HOST.to_owned()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der()).into();
    let config =
        rustls::ServerConfig::builder().with_no_client_auth().with_single_cert(vec![made.cert.der().clone()], key);
    let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(config.unwrap()));
    let behind = model.base_url().split('/').nth(2).unwrap().to_owned();
    block_on(async {
        let listener = TcpListener::bind("127.0.0.1:443").await.unwrap();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                let (accepting, behind) = (acceptor.accept(socket), behind.clone());
                tokio::spawn(async move {
                    tokio::io::copy_bidirectional(&mut accepting.await?, &mut TcpStream::connect(behind).await?).await
                });
            }
        });
    });
    made.cert.pem()
}
