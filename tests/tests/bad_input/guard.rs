//! Bytes that no adb would send, on the guard's socket. No real adb server is behind it.

use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;

use crate::*;

const PHONE: &str = "host:transport-any";

struct Guard {
    process: Running,
    socket: String,
    rig: Rig,
}

impl Guard {
    /// It asks for no rule, so it may only read.
    fn start() -> Option<Self> {
        let rig = Rig::unattended();
        cap(&rig);
        let script = "echo socket=$PHONED_GUARD; exec cat";
        let mut process = Running::start(capped(&rig, "phonectl")?.args(["guard", "exec", "--", "sh", "-c", script]));
        let socket = process.line_with("socket=").replace("socket=", "");
        Some(Self { process, socket, rig })
    }

    /// All that it says until it hangs up.
    fn answer(&self, sent: &[u8], is_all: bool) -> Vec<u8> {
        let (mut socket, mut answer) = (UnixStream::connect(&self.socket).unwrap(), Vec::new());
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        // It may hang up before it has read everything.
        let _ = socket.write_all(sent);
        if is_all {
            let _ = socket.shutdown(Shutdown::Write);
        }
        if let Err(error) = socket.read_to_end(&mut answer) {
            assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset);
        }
        answer
    }
}

fn counted(request: &[u8]) -> Vec<u8> {
    [format!("{:04x}", request.len()).as_bytes(), request].concat()
}

fn to_phone(service: &str, rest: &[u8]) -> Vec<u8> {
    [&counted(PHONE.as_bytes()), &counted(service.as_bytes()), rest].concat()
}

fn sync(id: &str, body: &[u8]) -> Vec<u8> {
    [id.as_bytes(), &(body.len() as u32).to_le_bytes(), body].concat()
}

#[test]
fn a_length_past_its_limit_ends_the_connection_before_the_body_comes() {
    let Some(guard) = Guard::start() else { return };
    let longest = guard.answer(&to_phone(&padded("shell:echo hi", 0xffff), &[]), false);
    assert!(String::from_utf8_lossy(&longest).contains("up to 16384 bytes"));

    let stat = |length: u32, body: &[u8]| to_phone("sync:", &[b"STAT", &length.to_le_bytes()[..], body].concat());
    assert!(guard.answer(&stat(64 << 10, &[b'a'; 64 << 10]), true).starts_with(b"OKAYOKAYSTAT"));
    for length in [(64 << 10) + 1, u32::MAX] {
        assert_eq!(guard.answer(&stat(length, &[]), false), b"OKAYOKAY");
    }
    for length in [MIB as u32 + 1, u32::MAX] {
        let stdin = [&[0], &length.to_le_bytes()[..]].concat();
        assert_eq!(guard.answer(&to_phone("shell,v2:sleep 600", &stdin), false), b"OKAYOKAY");
    }
    assert_eq!(guard.answer(&counted(b"host:version"), true), b"OKAY00040029");
}

#[test]
fn fuzz_adb_requests() {
    let Some(guard) = Guard::start() else { return };
    let listing = || Ran::of(&mut guard.rig.as_owner("shell -- find /sdcard/Download /sdcard/Documents")).stdout;
    let files = listing();
    assert!(files.contains("/sdcard/Download"), "{files}");
    // A line here is a request, which gets its length after the damage. What follows an empty line is sent as it is.
    let with =
        |service: &str, rest: &[Vec<u8>]| [format!("{PHONE}\n{service}\n\n").into_bytes(), rest.concat()].concat();
    let samples = [
        b"host:devices-l".to_vec(),
        b"host-serial:phoned:get-state".to_vec(),
        b"host-transport-id:1000000:wait-for-any-device".to_vec(),
        b"host:tport:serial:phoned\nreverse:list-forward".to_vec(),
        [b"\n\n", &counted(b"host:version")[..]].concat(),
        with("shell,v2,raw:rm -r /sdcard/Download", &[vec![0, 2, 0, 0, 0, b'h', b'i', 4, 0, 0, 0, 0]]),
        with("abb:package\0list\0packages\0", &[]),
        with("sync:", &[sync("STAT", b"/sdcard/Download"), sync("RECV", b"/sdcard/none"), sync("QUIT", b"")]),
        with("sync:", &[sync("SEND", b"/sdcard/Download/a,0644"), sync("DATA", b"hi"), sync("DONE", b"")]),
    ];
    let words = ": , host host-usb host-local track-devices kill features forward disconnect exec LIST";
    phoned_fuzz::fuzz("adb requests", &samples, words, 150, |damaged| {
        let gap = damaged.windows(2).position(|pair| pair == b"\n\n");
        let (requests, rest) = gap.map_or((damaged, &[][..]), |at| (&damaged[..at], &damaged[at + 2..]));
        let requests = requests.split(|byte| *byte == b'\n').filter(|request| !request.is_empty());
        let answer = guard.answer(&[&requests.flat_map(counted).collect::<Vec<_>>(), rest].concat(), true);
        match answer.split_at_checked(4) {
            Some((b"FAIL", why)) => assert_eq!(counted(&why[4..]), why),
            Some((status, _)) => assert_eq!(status, b"OKAY"),
            None => assert_eq!(answer, b""),
        }
        assert!(answer.len() < 0x1_0100);
        answer.starts_with(b"OKAY")
    });
    assert_eq!(guard.answer(&counted(b"host:version"), true), b"OKAY00040029");
    for said in [guard.process.stderr(), guard.rig.process.as_ref().unwrap().stderr()] {
        assert!(!said.contains("panicked"), "{said}");
    }
    assert_eq!((listing(), guard.rig.sim.inputs()), (files, Vec::new()));
}
