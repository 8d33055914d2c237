//! Tokens, TLS and Tailscale.

use std::process::Command;

use phoned_tests::*;

fn create(daemon: &Daemon, flags: &str) -> String {
    Ran::of(&mut daemon.as_owner(&format!("token create {flags} --json"))).json()["secret"].as_str().unwrap().to_owned()
}

#[test]
fn each_kind_of_token_does_only_what_it_may_and_is_stored_hashed() {
    let mut rig = Rig::unattended();
    rig.ctl("token create mine").refused("only the owner");
    assert!(Ran::of(&mut rig.as_owner("token create first")).stderr.contains("listens only on loopback"));
    let tokens = ["read", "drive", "owner"].map(|access| create(&rig, &format!("{access} --access {access}")));
    rig.daemon.restart();
    for (command, allowed) in [
        ("screen", [true; 3]),
        ("lock -- true", [false, true, true]),
        ("token list", [false, false, true]),
        ("log", [false, false, true]),
    ] {
        assert_eq!(
            tokens.each_ref().map(|token| Ran::of(&mut rig.with_token(token, command)).code == Some(0)),
            allowed,
            "{command}"
        );
    }
    for wrong in ["", "phoned1_0000"] {
        Ran::of(&mut rig.with_token(wrong, "screen")).refused("UNAUTHENTICATED");
    }
    let stored = std::fs::read_to_string(rig.home().state("tokens.json")).unwrap();
    assert!(tokens.iter().all(|token| !stored.contains(token)));
    Ran::of(&mut rig.as_owner("token create read")).refused("is taken");
}

#[test]
fn revoking_a_token_ends_its_lease_its_waits_and_its_streams() {
    let rig = Rig::unattended();
    let token = create(&rig, "laptop");
    Ran::of(&mut rig.with_token(&token, "lock")).ok();
    rig.ctl("lock --wait 0").refused("QUEUED");
    let (mut watcher, waiter) = (
        Running::start(&mut rig.with_token(&token, "watch")),
        Running::start(&mut rig.with_token(&token, "wait Never --timeout 300")),
    );
    watcher.line_with("[snapshot");

    Ran::of(&mut rig.as_owner("token revoke laptop")).ok();
    watcher.wait().refused("revoked");
    waiter.wait().refused("revoked");
    rig.ctl("lock --wait 0").ok();
}

#[test]
fn a_person_at_a_terminal_is_the_owner() {
    if !have("script") || !cfg!(target_os = "linux") {
        return;
    }
    let daemon = Daemon::new(None).start(&[]);
    let line = format!("'{}' --owner token create laptop", program("phonectl").display());
    assert!(
        Ran::of(daemon.outside_command("script").args(["-qec", &line, "/dev/null"]))
            .ok()
            .contains("phonectl phone add default")
    );
}

/// A network namespace, which lasts as long as the process in it.
struct Namespace(Running);

impl Namespace {
    /// The phone's side, in a new user namespace so that it needs no privileges; and a client's, wired to it.
    fn pair() -> Option<(Self, Self)> {
        let can_unshare = || {
            Ran::of(
                Command::new("unshare")
                    .args(["-rn", "ip", "link", "add", "near", "type", "veth", "peer", "name", "far"]),
            )
            .code
                == Some(0)
        };
        if !(cfg!(target_os = "linux")
            && have("ip")
            && have("unshare")
            && (can_unshare() || skip("network namespaces cannot be made here")))
        {
            return None;
        }
        let hold = |command: &mut Command| {
            let mut process = Running::start(command.args(["sh", "-c", "ip link set lo up && echo ready && exec cat"]));
            process.line_with("ready");
            Self(process)
        };
        let phone = hold(Command::new("unshare").arg("-rn"));
        let client = hold(phone.run(Command::new("unshare")).arg("-n"));
        Some((phone, client))
    }

    /// `command`, to be run inside.
    fn run(&self, command: Command) -> Command {
        let mut inside = Command::new("nsenter");
        inside
            .args(["-t", &self.0.id().to_string(), "-U", "-n", "--preserve-credentials"])
            .arg(command.get_program())
            .args(command.get_args());
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => inside.env(name, value),
                None => inside.env_remove(name),
            };
        }
        inside
    }

    fn ip(&self, line: &str) {
        Ran::of(self.run(Command::new("ip")).args(line.split(' '))).ok();
    }

    fn wire_to(&self, client: &Self, device: &str, network: &str) {
        self.ip(&format!("link add {device} type veth peer name far netns {}", client.0.id()));
        for (side, device, host) in [(self, device, 1), (client, "far", 2)] {
            side.ip(&format!("addr add {network}.{host}/24 dev {device}"));
            side.ip(&format!("link set {device} up"));
        }
    }

    fn start_phone(&self, daemon: &Daemon, listen: &str) -> [Running; 2] {
        let mut sim = Running::start(self.run(Command::new(program("simphone"))).args(["--adb", "127.0.0.1:5555"]));
        sim.line_with("simphone");
        let mut phoned = Running::start(self.run(daemon.command("phoned")).args([
            "--adb",
            "127.0.0.1:5555",
            "--countdown",
            "0",
            "--listen",
            listen,
        ]));
        phoned.line_with("grpcurl");
        wait_until("the phone", || daemon.ctl("screen").code == Some(0));
        [sim, phoned]
    }

    fn as_owner(&self, daemon: &Daemon, line: &str) -> String {
        let mut command = daemon.as_owner(line);
        command.env("PHONED_URL", format!("unix://{}", daemon.home().socket().display()));
        Ran::of(&mut command).ok()
    }
}

#[test]
fn a_client_in_another_network_works_over_tls_with_its_line_and_not_without() {
    let Some((phone, client)) = Namespace::pair() else { return };
    phone.wire_to(&client, "eth0", "192.0.2");
    let (daemon, laptop) = (Daemon::new(None), Daemon::new(None));
    let _running = phone.start_phone(&daemon, "0.0.0.0:8765");
    let line = phone.as_owner(&daemon, "token create laptop");
    assert!(line.contains("--url 'https://192.0.2.1:8765'"), "{line}");
    let there = |line: &str| Ran::of(&mut client.run(laptop.phonectl(line)));

    there(line.strip_prefix("phonectl ").unwrap()).ok();
    there(&line.replace("phonectl phone add default", "phone add spare")).ok();
    assert!(there("launch Settings --phone spare").ok().contains("Bluetooth"));
    assert!(there("status").ok().contains("test (you)"));

    let certificate = line.rsplit(' ').next().unwrap().trim();
    let with =
        |variables: &[(&str, &str)]| Ran::of(client.run(laptop.phonectl("screen")).envs(variables.iter().copied()));
    with(&[("PHONED_URL", "192.0.2.1:8765"), ("PHONED_CERT", certificate)]).refused("needs a token");
    with(&[("PHONED_URL", "http://192.0.2.1:8765")]).refused("DAEMON_UNREACHABLE");
    phone.as_owner(&daemon, "token revoke laptop");
    there("screen").refused("wrong or revoked");
}

#[test]
fn the_tailnet_address_is_bound_when_the_vpn_comes_and_when_it_returns() {
    let Some((phone, client)) = Namespace::pair() else { return };
    let (daemon, laptop) = (Daemon::new(None), Daemon::new(None));
    let _running = phone.start_phone(&daemon, "tailscale");
    let token = phone.as_owner(&daemon, "token create laptop").split(' ').next_back().unwrap().trim().to_owned();
    for network in ["100.64.0", "100.101.7"] {
        wait_until("the VPN to be down", || daemon.ctl("status").ok().contains("127.0.0.1:8765, tailscale (down)"));
        assert!(
            daemon.ctl("doctor").stdout.contains("FAIL    tailscale           the daemon's machine has no tailnet")
        );
        let mut doctor = client.run(laptop.phonectl("doctor"));
        doctor.env("PHONED_URL", format!("{network}.1:8765")).env("PHONED_TOKEN", &token);
        assert!(Ran::of(&mut doctor).stdout.contains(&format!("tailscale ping {network}.1")));
        phone.wire_to(&client, "tailscale0", network);
        let mut read = client.run(laptop.phonectl("screen"));
        read.env("PHONED_URL", format!("{network}.1:8765")).env("PHONED_TOKEN", &token);
        wait_until("a read over the tailnet", || Ran::of(&mut read).code == Some(0));
        assert!(Ran::of(&mut doctor).stdout.contains("ok      tailscale           this call came over it"));
        phone.ip("link del tailscale0");
    }
}
