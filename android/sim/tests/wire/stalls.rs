//! Links that stall with a command in them.

use std::net::{Shutdown, TcpListener, TcpStream};

use adb_client::tcp::ADBTcpDevice;
use serde_json::json;

use crate::adb_library::{connect, shell};
use crate::harness::{Sim, wait_until};

fn is_frozen(sim: &Sim) -> bool {
    sim.state()["faults"]["freeze"] == true
}

#[test]
fn the_next_input_stalls_its_link_once() {
    let sim = Sim::start(&[]);
    let device = connect(&sim).unwrap();
    for (fault, line) in [
        (json!({"stall_next_input": true}), "input keyevent BACK"),
        (json!({"stall_next_input": true}), "am start -a android.intent.action.VIEW -d tel:1 >/dev/null 2>&1"),
        (json!({"stall_next_input": true}), "am force-stop com.example.dialer"),
        (json!({"stall_line": "rm -f"}), "rm -f /sdcard/a"),
    ] {
        sim.post("/faults", &fault.to_string());
        assert_eq!(shell(&device, "echo a read").unwrap(), "a read\n");
        let line = format!("{line}; echo done");
        std::thread::scope(|scope| {
            let stalled = scope.spawn(|| shell(&device, &line));
            wait_until("the link freezes", || is_frozen(&sim));
            let started = sim.state()["shell_lines"].as_array().unwrap().last().cloned();
            sim.post("/faults", r#"{"freeze": false}"#);
            assert_eq!(started, Some(json!("echo a read")), "none of the line ran before the thaw");
            assert_eq!(stalled.join().unwrap().unwrap(), "done\n");
        });
        assert_eq!(shell(&device, &line).unwrap(), "done\n");
    }
}

#[test]
fn a_stalled_line_runs_on_thaw_even_if_its_client_has_hung_up() {
    let sim = Sim::start(&[]);
    let (device, link) = connect_through_relay(&sim);
    sim.post("/faults", r#"{"stall_next_input": true}"#);
    std::thread::scope(|scope| {
        let stalled = scope.spawn(|| shell(&device, "echo $$; input keyevent BACK"));
        wait_until("the link freezes", || is_frozen(&sim));
        link.shutdown(Shutdown::Both).unwrap();
        assert!(stalled.join().unwrap().is_err());
    });
    assert_eq!(sim.log().len(), 0);
    sim.post("/faults", r#"{"freeze": false}"#);
    wait_until("the key lands", || sim.log().len() == 1);
}

#[test]
fn a_slow_line_ends_with_its_stream() {
    let sim = Sim::start(&[]);
    let (device, link) = connect_through_relay(&sim);
    sim.post("/faults", r#"{"slow_line": "keyevent"}"#);
    std::thread::scope(|scope| {
        let slow = scope.spawn(|| shell(&device, "input keyevent BACK"));
        wait_until("the line runs", || sim.state()["running_commands"] == 1);
        assert_eq!(shell(&device, "echo a").unwrap(), "a\n");
        link.shutdown(Shutdown::Both).unwrap();
        assert!(slow.join().unwrap().is_err());
    });
    wait_until("the line ends", || sim.state()["running_commands"] == 0);
    assert_eq!(sim.log().len(), 0);
}

/// Also gives the socket to the phone, since adb_client cannot hang up in the middle of a command.
fn connect_through_relay(sim: &Sim) -> (ADBTcpDevice, TcpStream) {
    let (listener, phone) = (TcpListener::bind("127.0.0.1:0").unwrap(), TcpStream::connect(sim.adb).unwrap());
    let (address, link) = (listener.local_addr().unwrap(), phone.try_clone().unwrap());
    std::thread::spawn(move || {
        let (client, _) = listener.accept().unwrap();
        std::thread::scope(|scope| {
            for (mut from, mut to) in [(&client, &phone), (&phone, &client)] {
                scope.spawn(move || {
                    let _ = std::io::copy(&mut from, &mut to);
                    let _ = to.shutdown(Shutdown::Both);
                });
            }
        });
    });
    (ADBTcpDevice::new_with_custom_private_key(address, sim.folder.path().join("missing-key")).unwrap(), link)
}
