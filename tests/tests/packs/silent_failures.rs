//! Where Termux:API fails, or does harm, without a word.

use phoned_tests::*;
use serde_json::json;

use crate::stand_in::Termux;
use crate::{granted, tool_command};

const ALLOWED: &str = r#"allow = ["private", "sms"]"#;

#[test]
fn only_a_recogniser_that_says_so_has_heard_silence() {
    let phone = Termux::start(ALLOWED);
    phone.script("speech-to-text", "");
    let listen = |logged: &str| {
        phone.program("logcat", &format!("echo '--------- beginning of main'; echo 'RecognitionListener#{logged}'"));
        granted(&phone, "listen", json!({}))
    };
    listen("onError(2)").refused("the network");
    listen("onError(ERROR_RECOGNIZER_BUSY)").refused("busy");
    listen("onError(ERROR_INSUFFICIENT_PERMISSIONS)").refused("open Termux");
    listen("onEndOfSpeech()").refused("does not say");
    for silence in ["onError(7)", "onError(ERROR_SPEECH_TIMEOUT)"] {
        assert!(!listen(silence).ok().contains("text="));
    }
}

#[test]
fn a_message_is_not_handed_to_a_slot_that_cannot_send_it() {
    let phone = Termux::start(ALLOWED);
    let send = |sim: Option<u32>| {
        let mut message = json!({ "number": "5550101", "text": "a" });
        sim.into_iter().for_each(|slot| message["sim"] = slot.into());
        granted(&phone, "sms_send", message)
    };
    for (slots, sim, said) in [
        ("LOADED,ABSENT", Some(1), "SIM slot 1 is empty"),
        ("LOADED,ABSENT", Some(2), "no SIM slot 2"),
        ("PIN_REQUIRED,LOADED", Some(0), "pin required"),
        ("ABSENT,NOT_READY", None, "no SIM is ready"),
        ("", None, "no SIM is ready"),
    ] {
        phone.sim_slots(slots);
        send(sim).refused(said);
    }
    assert!(!phone.log().contains("sms-send"));
    phone.sim_slots("ABSENT,READY");
    for sim in [Some(1), None] {
        send(sim).ok();
    }
}

#[test]
fn automatic_brightness_does_not_darken_the_screen() {
    let phone = Termux::start(ALLOWED);
    let asked = granted(&phone, "brightness", json!({}));
    assert!(!phone.home.join("brightness").exists(), "Termux:API set a level");
    asked.refused("ADB_REQUIRED");

    let phone = Termux::with_adb(ALLOWED);
    granted(&phone, "brightness", json!({})).ok();
    assert_eq!(phone.sim.state()["settings"]["system"]["screen_brightness_mode"], "1");
}

#[test]
fn what_android_denies_in_the_background_is_not_blamed_on_an_app() {
    let phone = Termux::start(ALLOWED);
    phone.hang("location");
    let locating = Running::start(&mut tool_command(&phone, "location", json!({})));
    phone.script("camera-photo", "");
    has(granted(&phone, "take_photo", json!({})).refused("saved nothing"), "open Termux");
    phone.script("wifi-scaninfo", "echo []");
    granted(&phone, "wifi", json!({ "scan": true })).refused("Allow all the time");
    has(locating.wait().refused("no location came"), "Allow all the time");
}
