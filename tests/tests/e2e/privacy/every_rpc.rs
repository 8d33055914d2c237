//! Makes every call of the API while there is something to hide, and searches the bytes that come back.

use std::collections::BTreeSet;

use bytes::{Buf, BufMut};
use phoned_proto::v1::*;
use phoned_proto::{AGENT_HEADER_BIN, DESCRIPTORS};
use phoned_tests::scripted::ScriptedModel;
use phoned_tests::*;
use prost_reflect::prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MethodDescriptor};
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::{Code, Status};

use super::{configured, set_secret};

/// On the screen, and where the scene says so in a notification, in a file and in requests.
const HIDDEN: &str = "Zebra7391Quartz";
const SHOWN_AT: (u32, u32) = (900, 650);
const PNG: &[u8] = b"\x89PNG";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scene {
    /// Nothing is protected, which shows that the calls do reach the text.
    Open,
    DeniedApp,
    Secret,
    Paused,
}

#[derive(Clone, Copy, PartialEq)]
enum Reply {
    /// It has the text or a picture when nothing is protected.
    Shows,
    Other,
}
use Reply::*;

/// Each RPC with a request, as JSON without its braces. One that has a `lease` field is given the lease. `$known` is
/// the secret in that scene, and a plain word in the others. They are made in this order.
const CALLS: &[(&str, Reply, &str)] = &[
    ("ReadScreen", Shows, ""),
    ("ReadViews", Shows, ""),
    ("FindElements", Shows, r#""selector": {"text": "Code"}"#),
    ("WaitFor", Shows, r#""selector": {"text": "Code"}, "timeoutSeconds": 1"#),
    ("TakeScreenshot", Shows, ""),
    ("WatchScreen", Shows, ""),
    ("RunShell", Shows, r#""line": "uiautomator dump /dev/tty""#),
    ("RunShell", Shows, r#""line": "screencap -p""#),
    ("RunShell", Shows, r#""line": "uiautomator dump /sdcard/d.xml && cat /sdcard/d.xml; rm /sdcard/d.xml""#),
    ("RunShell", Shows, r#""line": "dumpsys notification --noredact""#),
    ("RunShell", Other, r#""line": "dumpsys activity top; cat /sdcard/note.txt; echo $known""#),
    ("ListNotifications", Shows, ""),
    ("WatchNotifications", Shows, ""),
    ("ReplyToNotification", Other, r#""key": "$key", "text": "$known", "action": "None""#),
    ("WaitForNotification", Shows, r#""afterSequence": 1, "timeoutSeconds": 1"#),
    ("PressNotificationAction", Shows, r#""key": "$key", "action": "None""#),
    ("OpenNotification", Other, r#""key": "$key""#),
    ("DismissNotification", Other, r#""key": "$key""#),
    ("Tap", Shows, r#""target": {"point": {"x": 900, "y": 650}}"#),
    ("Tap", Other, r#""target": {"ref": 1}"#),
    ("Tap", Other, r#""target": {"selector": {"text": "Nowhere"}}"#),
    ("LongPress", Shows, r#""target": {"selector": {"text": "Code"}}"#),
    ("Swipe", Shows, r#""direction": "DIRECTION_LEFT""#),
    ("Drag", Shows, r#""from": {"point": {"x": 900, "y": 650}}, "to": {"point": {"x": 500, "y": 900}}"#),
    ("DoubleTap", Shows, r#""target": {"point": {"x": 900, "y": 650}}"#),
    ("Pinch", Shows, r#""direction": "PINCH_DIRECTION_OUT""#),
    ("TracePath", Shows, r#""points": [{"x": 900, "y": 650}, {"x": 500, "y": 900}, {"x": 500, "y": 1200}]"#),
    ("SetValue", Other, r#""target": {"selector": {"text": "Code", "role": "ROLE_SWITCH"}}, "value": "on""#),
    ("PerformAction", Shows, r#""target": {"selector": {"text": "Code"}}, "name": "$known""#),
    ("RunSteps", Shows, r#""steps": [{"scroll": {"until": {"text": "Code"}}}, {"pressKey": {"key": "KEY_TAB"}}]"#),
    ("RunSteps", Other, r#""steps": [{"pressKey": {"key": "KEY_HIDE_KEYBOARD"}}, {"tap": {"target": {"ref": 1}}}]"#),
    ("Scroll", Shows, r#""until": {"text": "Code"}"#),
    ("TypeText", Other, r#""text": "$known", "target": {"selector": {"text": "Code"}}"#),
    ("PressKey", Shows, r#""key": "KEY_TAB""#),
    ("ListApps", Other, ""),
    ("LaunchApp", Other, r#""app": "Bank""#),
    ("StopApp", Other, r#""app": "Feed""#),
    ("OpenLink", Other, r#""url": "https://bank.example/$known""#),
    ("GetForeground", Other, ""),
    ("StatFile", Other, r#""path": "note.txt""#),
    ("ListFiles", Other, ""),
    ("FindFiles", Other, r#""name": "note""#),
    ("ReadFile", Other, r#""path": "note.txt""#),
    ("ReadFile", Other, r#""path": "note.txt", "exact": true"#),
    ("GrepFiles", Other, r#""path": "note.txt", "pattern": "Note""#),
    ("EditFile", Other, r#""path": "note.txt", "oldText": "Note", "newText": "A note""#),
    ("WriteFile", Other, r#""path": "new.txt", "last": true"#),
    ("MakeFolder", Other, r#""path": "made""#),
    ("MoveFile", Other, r#""path": "new.txt", "to": "made""#),
    ("DeleteFile", Other, r#""path": "made", "recursive": true"#),
    ("InstallApp", Other, r#""data": "AAAA", "last": true"#),
    ("ClearApp", Other, r#""package": "com.example.feed""#),
    ("SetClipboard", Other, r#""text": "$known""#),
    ("GetClipboard", Other, ""),
    ("ListSms", Other, ""),
    ("ListCalls", Other, ""),
    ("ListContacts", Other, ""),
    ("SendSms", Other, r#""number": "+15550101", "text": "$known""#),
    ("PlaceCall", Other, r#""number": "+15550101""#),
    ("ListCameras", Other, ""),
    ("TakePhoto", Other, ""),
    ("RecordAudio", Other, r#""seconds": 1"#),
    ("Listen", Other, ""),
    ("Speak", Other, r#""text": "$known""#),
    ("GetLocation", Other, ""),
    ("ReadSensors", Other, ""),
    ("SetTorch", Other, ""),
    ("Vibrate", Other, ""),
    ("GetVolume", Other, ""),
    ("SetVolume", Other, r#""stream": 1"#),
    ("SetBrightness", Other, r#""level": 50"#),
    ("Notify", Other, r#""text": "$known""#),
    ("GetWifi", Other, ""),
    ("GetCellular", Other, ""),
    ("Download", Other, r#""url": "https://bank.example/a""#),
    ("GrantTermuxApi", Other, ""),
    ("GetBattery", Other, ""),
    ("GetNetwork", Other, ""),
    ("GetStorage", Other, ""),
    ("GetCapabilities", Other, ""),
    ("GetReadStats", Other, ""),
    ("GetDevice", Other, ""),
    ("SetUpCompanion", Other, ""),
    ("RemoveCompanion", Other, ""),
    ("Diagnose", Other, ""),
    ("RunSelfTest", Other, r#""resumeSeconds": 1"#),
    ("StartTask", Other, r#""goal": "Say $known", "mode": "TASK_MODE_READONLY", "budgets": {"maxSteps": 1}"#),
    ("WatchTask", Other, r#""taskId": "$task""#),
    ("InspectRun", Shows, r#""taskId": "$task", "step": 1"#),
    ("ReplyToTask", Other, r#""taskId": "$task", "text": "$known""#),
    ("ResumeTask", Other, r#""taskId": "$task""#),
    ("StopTask", Other, r#""taskId": "$task""#),
    ("GetTask", Other, r#""taskId": "$task""#),
    ("ListTasks", Other, ""),
    ("WatchTasks", Other, ""),
    (
        "AddSchedule",
        Other,
        r#""plan": {"task": {"goal": "Say $known", "mode": "TASK_MODE_READONLY"}, "name": "a", "at": "in 9h"}"#,
    ),
    ("ListSchedules", Other, ""),
    ("WatchSchedules", Other, ""),
    ("RemoveSchedule", Other, r#""schedule": "a""#),
    ("ReportRun", Other, r#""text": "$known""#),
    ("LendTokens", Other, ""),
    ("RegisterTaskService", Other, ""),
    ("AcquireLease", Other, r#""note": "$known", "waitSeconds": 0"#),
    ("RenewLease", Other, r#""note": "$known""#),
    ("TellOwner", Other, r#""text": "$known""#),
    ("WatchLease", Other, ""),
    ("GetStatus", Other, ""),
    ("ReleaseLease", Other, ""),
    ("ListApprovals", Other, ""),
    ("WatchApprovals", Other, ""),
    ("AnswerApproval", Other, r#""id": "0123abcd", "answer": "ANSWER_ALLOW""#),
    ("WatchDrivers", Other, ""),
    ("Talk", Other, r#""text": "$known""#),
    ("Evict", Other, ""),
    ("MoveUp", Other, r#""who": {"agent": "test"}"#),
    ("StopAll", Other, ""),
    ("Pause", Other, ""),
    ("Resume", Other, ""),
    ("CreateToken", Other, r#""token": {"name": "more"}"#),
    ("ListTokens", Other, ""),
    ("RevokeToken", Other, r#""name": "reader""#),
    ("SetSecret", Other, r#""secret": {"name": "word"}, "value": "another""#),
    ("DeleteSecret", Other, r#""name": "word""#),
    ("ListSecrets", Other, ""),
    ("MaskSecrets", Other, r#""texts": ["$known"]"#),
    ("ListAllowedControls", Other, ""),
    ("WithdrawAllowedControl", Other, r#""id": 1"#),
    ("ReadJournal", Other, r#""limit": 1000"#),
    ("WatchJournal", Other, ""),
    ("StopDaemon", Other, ""),
];
/// Only their first message is taken.
const ENDLESS: [&str; 6] =
    ["WatchNotifications", "WatchSchedules", "WatchScreen", "WatchLease", "WatchTasks", "RegisterTaskService"];

#[test]
fn no_rpc_returns_a_denied_apps_text_a_secret_or_the_screen_during_pause() {
    let pool = DescriptorPool::decode(DESCRIPTORS).unwrap();
    let methods: Vec<_> = pool.services().flat_map(|service| service.methods().collect::<Vec<_>>()).collect();
    let listed: BTreeSet<_> = CALLS.iter().map(|(name, ..)| *name).collect();
    assert_eq!(BTreeSet::from_iter(methods.iter().map(MethodDescriptor::name)), listed, "each RPC needs a row");

    std::thread::scope(|scope| {
        for scene in [Scene::Open, Scene::DeniedApp, Scene::Secret, Scene::Paused] {
            let methods = &methods;
            scope.spawn(move || make_every_call(scene, methods));
        }
    });
}

fn make_every_call(scene: Scene, methods: &[MethodDescriptor]) {
    let mut stage = Stage::new(scene);
    let tokens = [stage.rig.token("reader --access read"), std::fs::read_to_string(stage.rig.home().token()).unwrap()];
    let mut tasks = [String::new(), String::new()];
    for (name, reply, fields) in CALLS {
        let method = methods.iter().find(|method| method.name() == *name).unwrap();
        for (is_driver, token, task) in
            [false, true].into_iter().zip(&tokens).zip(&mut tasks).map(|((a, b), c)| (a, b, c))
        {
            stage.reset();
            let key = if fields.contains("$key") { stage.notify() } else { String::new() };
            let json =
                format!("{{{}}}", fields.replace("$key", &key).replace("$known", stage.known()).replace("$task", task));
            let mut request =
                DynamicMessage::deserialize(method.input(), &mut serde_json::Deserializer::from_str(&json)).unwrap();
            if is_driver {
                let _ = request.try_set_field_by_name("lease", prost_reflect::Value::String(stage.lease.clone()));
            }
            // A task in a Pause waits for its end.
            let is_endless = ENDLESS.contains(name) || *name == "WatchTask" && scene == Scene::Paused;
            let (messages, failure) =
                block_on(call(&stage.rig.address, token, method, request.encode_to_vec(), is_endless));
            if *name == "StartTask" {
                *task = StartTaskResponse::decode(&*messages[0]).unwrap().task.unwrap().id;
            }

            let what = format!("{name} {json} in {scene:?}, from the driver: {is_driver}, ending in {failure:?}");
            let said = failure.iter().flat_map(|status| [status.message().as_bytes(), status.details()]);
            let bytes = messages.iter().map(Vec::as_slice).chain(said).collect::<Vec<_>>().concat();
            let shows = find(&bytes, HIDDEN.as_bytes()).is_some() || has_legible_picture(&bytes);
            match scene {
                Scene::Open if !is_driver => {}
                Scene::Open => {
                    assert!(shows || *reply != Shows, "nothing came of {what}");
                    let is_misspelt = |status: &Status| status.code() == Code::InvalidArgument && *name != "InstallApp";
                    assert!(!failure.as_ref().is_some_and(is_misspelt), "{what}");
                }
                _ => assert!(!shows, "it got out by {what}"),
            }
        }
    }
}

fn find(bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    bytes.windows(wanted.len()).position(|window| window == wanted)
}

fn has_legible_picture(bytes: &[u8]) -> bool {
    let is_black = |picture: image::DynamicImage| picture.into_rgb8().get_pixel(SHOWN_AT.0, SHOWN_AT.1).0 == [0; 3];
    find(bytes, PNG).is_some_and(|start| !image::load_from_memory(&bytes[start..]).is_ok_and(is_black))
}

struct Stage {
    scene: Scene,
    lease: String,
    _task_service: Running,
    _model: ScriptedModel,
    rig: Rig,
}

impl Stage {
    /// Every rule is granted but `shell`, which lets through lines that nobody can judge.
    fn new(scene: Scene) -> Self {
        let denied = if scene == Scene::DeniedApp { "'com.example.bank'" } else { "" };
        let rig = configured(&format!("allow = {:?}\ndeny_apps = [{denied}]", Self::RULES), &[]);
        let model = ScriptedModel::looking();
        let task_service = model.serve(&rig);
        let stage = Self { scene, lease: String::new(), _task_service: task_service, _model: model, rig };
        Ran::of(&mut stage.rig.as_owner(&format!("--allow files files write note.txt 'Note {}'", stage.known()))).ok();
        Ran::of(&mut stage.rig.as_owner("unlock")).ok();
        if scene == Scene::Secret {
            set_secret(&stage.rig, "word", HIDDEN);
        }
        stage.rig.sim.post("/owner/listener", r#"{"on": true}"#);
        // Pause hides the screen, and not what `private` was granted for.
        if scene != Scene::Paused {
            stage.rig.sim.set("com.android.systemui", "bank_alert", HIDDEN);
        }
        stage
    }

    const RULES: [&str; 13] = [
        "send",
        "pay",
        "account",
        "delete",
        "permission",
        "blind",
        "sms",
        "call",
        "private",
        "files",
        "social",
        "unsure",
        "secret",
    ];

    fn known(&self) -> &'static str {
        if self.scene == Scene::Secret { HIDDEN } else { "plain" }
    }

    /// Gives the key of a new notification, or none where even the owner may not see it.
    fn notify(&self) -> String {
        self.rig.sim.notify("bank", serde_json::json!({ "title": "Alert", "text": HIDDEN, "actions": [HIDDEN] }));
        let newest =
            || Ran::of(&mut self.rig.as_owner("notifications --sender Alert --json")).json()["notifications"][0].take();
        if self.scene == Scene::DeniedApp {
            String::new()
        } else {
            wait_for("a key", || newest()["key"].as_str().map(String::from))
        }
    }

    /// Undoes what the last call did to the screen, the lease and Pause.
    fn reset(&mut self) {
        let rig = &self.rig;
        let owner = rig.client_with(&std::fs::read_to_string(rig.home().owner_token()).unwrap(), "owner");
        let show = |text: &str| {
            let button = format!(r#"<node text="Code {text}" clickable="true" bounds="[40,600][1040,700]"/>"#);
            let list = format!(r#"<node scrollable="true" bounds="[0,400][1080,2000]">{button}</node>"#);
            let root = format!(r#"<node package="com.example.bank" bounds="[0,0][1080,2400]">{list}</node>"#);
            rig.sim.post("/replay", format!("<hierarchy>{root}</hierarchy>"));
        };
        let sharing = block_on(owner.device().get_status(GetStatusRequest {})).unwrap().into_inner().sharing.unwrap();
        if sharing.holder.is_none() || sharing.paused != (self.scene == Scene::Paused) {
            show("none");
            block_on(owner.owner().resume(ResumeRequest {})).unwrap();
            wait_until("Resume to reach the phone", || rig.sim.overlay()["paused"] == false);
            let taken = rig.ctl(&format!("lock --json --ttl 600 --allow {}", Self::RULES.join(","))).json();
            taken["lease"]["id"].as_str().unwrap().clone_into(&mut self.lease);
            if self.scene == Scene::Paused {
                rig.sim.press("pause");
            }
        }
        show(HIDDEN);
    }
}

/// The messages of the reply, and the status if it is an error.
async fn call(
    address: &str,
    token: &str,
    method: &MethodDescriptor,
    request: Vec<u8>,
    is_endless: bool,
) -> (Vec<Vec<u8>>, Option<Status>) {
    let channel = tonic::transport::Endpoint::new(format!("http://{address}")).unwrap().connect().await.unwrap();
    let mut grpc = tonic::client::Grpc::new(channel).max_decoding_message_size(usize::MAX);
    let mut request = tonic::Request::new(tokio_stream::once(request));
    request.metadata_mut().insert("authorization", format!("Bearer {}", token.trim()).parse().unwrap());
    request.metadata_mut().insert_bin(AGENT_HEADER_BIN, tonic::metadata::MetadataValue::from_bytes(b"test"));
    let path = format!("/{}/{}", method.parent_service().full_name(), method.name());
    let mut messages = Vec::new();
    let reading = async {
        grpc.ready().await.unwrap();
        let mut replies = grpc.streaming(request, path.parse().unwrap(), Raw).await?.into_inner();
        while (messages.is_empty() || !is_endless)
            && let Some(message) = replies.message().await?
        {
            messages.push(message);
        }
        Ok(())
    };
    let failure = tokio::time::timeout(PATIENCE, reading).await.expect(&path).err();
    (messages, failure)
}

/// Leaves messages as bytes, so that no field is overlooked.
struct Raw;

impl Codec for Raw {
    type Encode = Vec<u8>;
    type Decode = Vec<u8>;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Raw {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, message: Vec<u8>, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put_slice(&message);
        Ok(())
    }
}

impl Decoder for Raw {
    type Item = Vec<u8>;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Vec<u8>>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining()).into()))
    }
}
