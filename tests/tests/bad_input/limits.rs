//! Each stated limit, met exactly and then passed by one.

use phoned_proto::Error;
use phoned_proto::v1::AcquireLeaseRequest;
use serde_json::json;
use wiremock::matchers::method;
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::*;

#[test]
fn a_dump_has_up_to_32_mib_100_000_nodes_and_512_levels() {
    let daemon = Daemon::new(None);
    let Some(mut inspect) = capped(&daemon, "phoned") else { return };
    inspect.args(["inspect", "dump.xml"]);
    let dump =
        |inside: String| format!(r#"<hierarchy><node text="Hi" bounds="[0,0][9,9]">{inside}</node></hierarchy>"#);
    let long = |bytes| padded(&dump(String::new()), bytes);
    let wide = |nodes: usize| dump("<node/>".repeat(nodes - 1));
    let deep = |levels: usize| dump("<node>".repeat(levels - 2) + &"</node>".repeat(levels - 2));
    let mut inspect = |dump: String| {
        std::fs::write(daemon.path("dump.xml"), dump).unwrap();
        Ran::of(&mut inspect)
    };
    for (at, past, limit) in [
        (long(32 * MIB), long(32 * MIB + 1), "limit of 32 MiB"),
        (wide(100_000), wide(100_001), "limit of 100000 nodes"),
        (deep(512), deep(513), "limit of 512 levels"),
    ] {
        assert!(inspect(at).ok().contains("Hi"), "{limit}");
        inspect(past).refused(limit);
    }
    Ran::of(capped(&daemon, "phoned").unwrap().args(["inspect", "/dev/zero"])).refused("limit of 32 MiB");
}

#[test]
fn a_shell_line_has_up_to_16_kib_and_a_request_1_mib() {
    let rig = Rig::unattended();
    cap(&rig);
    let shell = |bytes| Ran::of(rig.phonectl("shell --").arg(padded("echo hi", bytes)));
    assert_eq!(shell(16 << 10).ok(), "hi\n");
    shell((16 << 10) + 1).refused("up to 16384 bytes");

    let refusal = |bytes: usize| {
        // The field's number and length take four bytes.
        let request = AcquireLeaseRequest { agent: "a".repeat(bytes - 4), ..Default::default() };
        Error::from(block_on(rig.client("large").lease().acquire_lease(request)).unwrap_err())
    };
    assert!(refusal(MIB).message.contains("name"), "{}", refusal(MIB));
    assert_eq!(refusal(MIB + 1).hint, "send less");
    rig.ctl("screen").ok();
}

#[test]
fn a_model_reply_has_up_to_16_mib() {
    let rig = Rig::unattended();
    let run = |reply: String| {
        let server = block_on(MockServer::builder().start());
        block_on(
            Mock::given(method("POST")).respond_with(ResponseTemplate::new(200).set_body_string(reply)).mount(&server),
        );
        let flags = ["run", "Say hi", "--model", "scripted", "--base-url", &server.uri()];
        Some(Ran::of(capped(&rig, "phone-agent")?.args(flags)))
    };
    let call = json!({ "id": "a", "function": { "name": "finish", "arguments": { "answer": "hi" } } });
    let reply = json!({ "choices": [{ "message": { "tool_calls": [call] } }] }).to_string();
    let Some(ran) = run(padded(&reply, 16 * MIB)) else { return };
    assert_eq!(ran.ok(), "hi\n");
    run(padded(&reply, 16 * MIB + 1)).unwrap().refused("larger than 16 MiB");
}
