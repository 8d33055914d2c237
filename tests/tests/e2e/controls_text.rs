//! What the screen's text says of values, links, windows and remarks, and that no secret gets out by them.

use phoned_proto::v1::ReadScreenRequest;
use phoned_tests::*;
use serde_json::json;

#[test]
fn values_errors_links_and_actions_are_read() {
    let rig = Rig::unattended();
    let read = |page| {
        rig.sim.show("controls", page);
        rig.ctl("screen").ok()
    };
    rig.sim.set("controls", "volume", 5);
    has(read("sliders"), "= 5 (0 to 15)");
    has(read("pickers"), "picker");
    has(read("inbox"), r#"actions "Archive" "Delete" "Expand""#);
    rig.sim.set("controls", "email_error", "Needs an at sign");
    let links = read("links");
    has(&links, r#"error "Needs an at sign""#);
    assert_eq!(links.matches(r#"link "Terms of service""#).count(), 1, "{links}");
    rig.ctl("wait 'needs an at sign' --timeout 1").ok();
}

#[test]
fn a_link_is_tapped_or_refused_and_never_ticks_its_box() {
    Rig::on_both_channels(|rig| {
        rig.sim.show("controls", "links");
        let (tapped, has_links) = (rig.ctl("tap 'Privacy notice'"), !rig.sim.companion.is_empty());
        if has_links {
            tapped.ok();
        } else {
            has(tapped.refused("TARGET_NOT_FOUND"), "no link is known there");
        }
        assert_ne!(rig.sim.value("controls", "agreed"), true);
        assert_eq!(rig.sim.inputs().len(), usize::from(has_links));
    });
}

#[test]
fn a_text_whose_links_a_dump_leaves_out_is_blind() {
    let rig = Rig::adb_only();
    rig.sim.show("controls", "links");
    has(rig.ctl("tap 'Delete my account'").refused("TARGET_NOT_FOUND"), "no link is known there");
    has(rig.ctl("tap 'Had enough'").refused("POLICY_DENIED"), "blind rule");
    assert!(rig.sim.inputs().is_empty());
}

#[test]
fn a_secret_is_masked_in_an_error_and_in_a_link_that_has_part_of_it() {
    let rig = Rig::unattended();
    for (name, value) in [("word", "correct-horse"), ("phrase", "Privacy notice")] {
        let value = if name == "phrase" { sentence_around(&rig, value) } else { value.to_owned() };
        Ran::with_input(&mut rig.as_owner(&format!("secret set {name}")), &value).ok();
    }
    rig.sim.set("controls", "email_error", "correct-horse is taken");
    let screen = rig.ctl("screen --json").ok();
    has(&screen, "{{secret:word}} is taken");
    assert!(!screen.contains("horse") && !screen.contains("Privacy"), "{screen}");
}

fn sentence_around(rig: &Rig, link: &str) -> String {
    rig.sim.show("controls", "links");
    let screen = rig.screen();
    let mut labels = screen["elements"].as_array().unwrap().iter().map(|element| element["label"].as_str().unwrap());
    labels.find(|label| label.contains(link) && *label != link).unwrap().to_owned()
}

#[test]
fn the_error_of_a_field_that_took_a_secret_is_withheld() {
    let rig = Rig::unattended();
    Ran::with_input(&mut rig.as_owner("secret set word --app com.example.controls"), "correct-horse").ok();
    rig.sim.show("controls", "links");
    rig.ctl("type --into '#email' '{{secret:word}}'").ok();
    rig.sim.set("controls", "email", "");
    rig.sim.set("controls", "email_error", "correct-hor is taken");
    let screen = rig.ctl("screen").ok();
    assert!(screen.contains(" invalid") && !screen.contains("correct"), "{screen}");
}

#[test]
fn each_pane_and_floating_window_stands_under_its_app_and_is_denied_with_it() {
    let rig = Rig::unattended();
    rig.sim.open("feed");
    for (mode, heading) in [
        ("split_screen", "[bottom pane: com.example.bank]"),
        ("floating_window", "com.example.bank"),
        ("picture_in_picture", "[picture-in-picture: com.example.bank]"),
    ] {
        rig.sim.faults(json!({ mode: "com.example.bank" }));
        let screen = rig.screen();
        has(screen["text"].as_str().unwrap(), heading);
        let post = screen["elements"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["label"].as_str().unwrap().starts_with("Post 1"));
        assert_eq!(post.unwrap()["package"], "com.example.feed");
        let token = rig.token(&format!("{} --app com.example.feed", mode.replace('_', "-")));
        Ran::of(&mut rig.with_token(&token, "screen")).refused("APP_DENIED");
        rig.sim.faults(json!({ mode: null }));
    }
}

#[test]
fn find_and_wait_see_a_remark() {
    let rig = Rig::unattended();
    rig.sim.open("probe");
    rig.ctl("find 'keyboard up'").refused("nothing matches");
    rig.ctl("tap '#name'").ok();
    rig.ctl("wait 'keyboard up'").ok();
    has(rig.ctl("find 'keyboard up'").ok(), "[keyboard up]");
    rig.ctl("wait 'keyboard up' --gone --timeout 1").refused("WAIT_TIMEOUT");
}

#[test]
fn all_of_a_page_is_read_with_no_lease_and_no_input() {
    Rig::on_both_channels(|rig| {
        let shirt = |n| format!(r#"<node bounds="[0,0][0,0]"><node text="Shirt {n}"/><node text="${n}.50"/></node>"#);
        let shirts: String = (1..=600).map(shirt).collect();
        rig.sim.post(
            "/replay",
            format!(r#"<hierarchy><node package="app.test" class="android.webkit.WebView" bounds="[0,0][1080,2400]"><node text="Shirts" bounds="[0,400][1080,500]"/>{shirts}</node></hierarchy>"#),
        );
        has(rig.ctl("screen").ok(), "[1200 more off screen]");
        let client = rig.client("reader");
        let read = |page| {
            let request = ReadScreenRequest { all: true, page, text_only: true };
            block_on(async { client.screen().read_screen(request).await.unwrap().into_inner() })
        };
        let (first, last) = (read(0), read(read(0).pages));
        has(first.screen.unwrap().text, "Shirts\n[off screen] Shirt 1 | $1.50\n");
        has(last.screen.unwrap().text, "[off screen] Shirt 600 | $600.50\n");
        has(rig.ctl("screen --all").ok(), &format!("[page 1 of {}]", last.pages));
        has(rig.ctl(&format!("screen --page {}", last.pages)).ok(), "Shirt 600");
        assert!(last.pages > 1 && rig.sim.inputs().is_empty());
    });
}
