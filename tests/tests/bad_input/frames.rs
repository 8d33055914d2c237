//! A companion whose screens are too large, played by a relay in front of simphone's.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use phoned_wire::frame::{FromCompanion, Outcome};

use crate::*;

/// The tree's JSON, and the least length of its frame.
type StandIn = Arc<Mutex<Option<(String, usize)>>>;

fn relay(mut daemon: TcpStream, mut companion: TcpStream, stand_in: &StandIn) -> io::Result<()> {
    let (mut requests, mut onward) = (daemon.try_clone()?, companion.try_clone()?);
    std::thread::spawn(move || {
        let _ = io::copy(&mut requests, &mut onward);
        onward.shutdown(Shutdown::Both)
    });
    loop {
        let mut length = [0; 4];
        companion.read_exact(&mut length)?;
        let mut body = vec![0; u32::from_be_bytes(length) as usize];
        companion.read_exact(&mut body)?;
        if let Ok(FromCompanion::Reply { id, outcome: Outcome::Screen(_) }) = serde_json::from_slice(&body)
            && let Some((tree, length)) = &*stand_in.lock().unwrap()
        {
            let reply = format!(r#"{{"reply":{{"id":{id},"outcome":{{"screen":{tree}}}}}}}"#);
            body = padded(&reply, reply.len().max(*length)).into_bytes();
        }
        daemon.write_all(&[&(body.len() as u32).to_be_bytes()[..], &body].concat())?;
    }
}

/// One text, with `more` nodes after it.
fn tree(more: &str) -> String {
    let root = r#"{"t":"Stand-in","b":[0,0,900,900]}"#;
    format!(r#"{{"windows":[{{"package":"a.b","active":true,"bounds":[0,0,900,900],"nodes":[{root}{more}]}}]}}"#)
}

#[test]
fn a_frame_has_up_to_32_mib_100_000_nodes_and_512_levels() {
    // Before Android 14, the service's own reads are used.
    let (sim, listener) = (Sim::start(&["--api", "33"]), TcpListener::bind("127.0.0.1:0").unwrap());
    let (address, stand_in) = (listener.local_addr().unwrap().to_string(), StandIn::default());
    let (companion, shared) = (sim.companion.clone(), stand_in.clone());
    std::thread::spawn(move || {
        for daemon in listener.incoming().flatten() {
            let (companion, shared) = (TcpStream::connect(&companion), shared.clone());
            std::thread::spawn(move || relay(daemon, companion?, &shared));
        }
    });
    let daemon = Daemon::new(None);
    daemon.use_shared_adb_key();
    let daemon = daemon.start(&["--adb", &sim.adb, "--companion", &address, "--unattended"]);
    cap(&daemon);
    let read = |tree: String, length| {
        *stand_in.lock().unwrap() = None;
        wait_until("the real screen", || daemon.ctl("screen").stdout.contains("Settings"));
        *stand_in.lock().unwrap() = Some((tree, length));
        daemon.ctl("screen")
    };

    let wide = |nodes: usize| tree(&r#",{"d":1}"#.repeat(nodes - 1));
    let deep = |depth| tree(&(1..=depth).map(|depth| format!(r#",{{"d":{depth}}}"#)).collect::<String>());
    for (tree, length) in [(tree(""), 32 * MIB), (wide(100_000), 0), (deep(512), 0)] {
        assert!(read(tree, length).ok().contains("Stand-in"));
    }
    // Three bytes of a frame can stand for over a hundred in memory.
    let many = |count| format!("[{}{{}}]", "{},".repeat(count));
    let windows = format!(r#"{{"nodes":{}}},"#, many(99_000)).repeat(25);
    for tree in [
        wide(100_001),
        deep(513),
        tree(&",{}".repeat(2_500_000)),
        tree(&",[]".repeat(2_500_000)),
        format!(r#"{{"windows":[{windows}{{}}]}}"#),
        format!(r#"{{"windows":{}}}"#, many(3_000_000)),
        format!(r#"{{"toasts":{}}}"#, many(5_000_000)),
    ] {
        read(tree, 0).refused("more than 100000 views, or more than 512 levels");
    }
    read(tree(""), 32 * MIB + 1).refused("the companion");
    assert!(read(tree(""), 0).ok().contains("Stand-in"));
}
