//! Tokens, TLS and Tailscale.

use phoned_tests::*;

#[test]
fn each_kind_of_token_does_only_what_it_may_and_is_stored_hashed() {
    let mut rig = Rig::unattended();
    rig.ctl("token create mine").refused("only the owner");
    assert!(Ran::of(&mut rig.as_owner("token create first")).stderr.contains("listens only on loopback"));
    let tokens = ["read", "drive", "owner"].map(|access| rig.token(&format!("{access} --access {access}")));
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
    let token = rig.token("laptop");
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
fn a_person_at_a_terminal_is_the_owner_and_confirms_what_loosens_control() {
    if !have("script") || !cfg!(target_os = "linux") {
        return;
    }
    let daemon = Daemon::new(None).start(&[]);
    let at_terminal = |piped: &str, command: &str, typed: &str| {
        let line = format!("{piped} '{}' --owner {command}", program("phonectl").display());
        Ran::with_input(daemon.outside_command("script").args(["-qec", &line, "/dev/null"]), typed)
    };
    at_terminal("", "pause", "").ok();
    let refusals = [daemon.ctl("resume").refused("only the owner"), daemon.ctl("--owner resume").refused("terminal")];
    assert!(refusals.iter().all(|refusal| !refusal.split_once("hint:").unwrap().1.contains("--owner")));
    for (piped, typed) in [("", "\n"), ("", "y\n"), ("echo yes |", "no\n")] {
        assert!(at_terminal(piped, "resume", typed).stdout.contains("was not confirmed"));
    }
    assert_eq!(daemon.ctl("status --json").json()["sharing"]["paused"], true);
    at_terminal("", "resume", "yes\n").ok();
    assert_eq!(daemon.ctl("status --json").json()["sharing"]["paused"], false);

    assert!(at_terminal("", "token create laptop", "yes\n").ok().contains("phonectl phone add "));
    at_terminal("", "token revoke laptop", "").ok();
}

#[test]
fn a_client_in_another_network_works_over_tls_with_its_line_and_not_without() {
    let Some((phone, client)) = Namespace::pair() else { return };
    phone.wire_to(&client, "eth0", "192.0.2");
    let (daemon, laptop) = (Daemon::new(None), Daemon::new(None));
    let _running = phone.start_phone(&daemon, "0.0.0.0:8765");
    let line = Ran::of(&mut daemon.as_local_owner("token create laptop")).ok();
    assert!(line.contains("--url 'https://192.0.2.1:8765'"), "{line}");
    let there = |line: &str| Ran::of(&mut client.run(laptop.phonectl(line)));

    there(line.strip_prefix("phonectl ").unwrap()).ok();
    there(&format!("phone add spare {}", &line[line.find("--url").unwrap()..])).ok();
    assert!(there("launch Settings --phone spare").ok().contains("Bluetooth"));
    assert!(there("status").ok().contains("test (you)"));

    let certificate = line.rsplit(' ').next().unwrap().trim();
    let with =
        |variables: &[(&str, &str)]| Ran::of(client.run(laptop.phonectl("screen")).envs(variables.iter().copied()));
    with(&[("PHONED_URL", "192.0.2.1:8765"), ("PHONED_CERT", certificate)]).refused("needs a token");
    with(&[("PHONED_URL", "http://192.0.2.1:8765")]).refused("DAEMON_UNREACHABLE");
    Ran::of(&mut daemon.as_local_owner("token revoke laptop")).ok();
    there("screen").refused("wrong or revoked");
}

#[test]
fn the_tailnet_address_is_bound_when_the_vpn_comes_and_when_it_returns() {
    let Some((phone, client)) = Namespace::pair() else { return };
    let (daemon, laptop) = (Daemon::new(None), Daemon::new(None));
    let _running = phone.start_phone(&daemon, "tailscale");
    let made = Ran::of(&mut daemon.as_local_owner("token create laptop --json")).json();
    let token = made["secret"].as_str().unwrap().to_owned();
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
