//! What version 1 stored on a phone still counts. The samples never change.

use crate::termux::Termux;
use crate::*;

fn sample(name: &str) -> std::path::PathBuf {
    repository().join("tests/formats/v1/state").join(name)
}

#[test]
fn a_stored_proof_knows_its_adbd() {
    in_own_network(|| {
        let sim = phone(&[]);
        let secret = "00112233445566778899aabbccddeeff0011223344556677";
        let other = Daemon::new(None).start(&["--adb", &sim.adb, "--unattended", "--allow", "shell"]);
        let leave = format!("--allow shell shell -- 'sh -c \"echo {secret} > /data/local/tmp/phoned.proof-0a1b2c3d\"'");
        wait_until("the proof to be left", || other.ctl(&leave).code == Some(0));
        other.ctl("stop-daemon").ok();

        let daemon = Daemon::new(None);
        daemon.use_shared_adb_key();
        std::fs::copy(sample("adb-proof"), daemon.home().state("adb-proof")).unwrap();
        let _running = crate::reboot::start_on_phone(&daemon);
        wait_until("adb", || daemon.ctl("shell true").code == Some(0));
        assert_eq!(
            std::fs::read(daemon.home().state("adb-proof")).unwrap(),
            std::fs::read(sample("adb-proof")).unwrap()
        );
    });
}

#[test]
fn undo_restores_what_an_earlier_bootstrap_noted() {
    in_own_network(|| {
        let Some(termux) = Termux::new() else { return };
        let (sim, state) = (phone(&[]), termux.path("home/.config/phoned/state"));
        std::fs::create_dir_all(&state).unwrap();
        std::fs::copy(sample("before-bootstrap"), state.join("before-bootstrap")).unwrap();
        Ran::of(termux.command("bash").arg(repository().join("android/termux/bootstrap.sh")).arg("--undo")).ok();
        let state = sim.state();
        assert_eq!(state["settings"]["global"]["settings_enable_monitor_phantom_procs"], "true");
        assert_eq!(state["companion"]["installed"], true);
    });
}
