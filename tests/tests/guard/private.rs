//! The owner's files need `private`, and a copy is exact or is not made.

use std::fs;

use phoned_tests::*;

use crate::*;

const PHOTO: &str = "/sdcard/DCIM/holiday.txt";

fn with_owners_file(path: &str, contents: &[u8]) -> Rig {
    let rig = Rig::start(Daemon::new(None), &[], &["--unattended", "--allow", "files,delete"]);
    fs::write(rig.path("original"), contents).unwrap();
    owner(&rig, &format!("--allow files push original {path}"));
    owner(&rig, "unlock");
    rig
}

#[test]
fn no_route_reads_the_owners_files_without_private_and_each_is_journalled() {
    let rig = with_owners_file(PHOTO, b"at the beach");
    let (granted, narrow) = (rig.token("trusted --access read --allow private"), rig.token("narrow --access read"));
    let reads = [
        format!("pull {PHOTO} copy"),
        "pull /sdcard/DCIM folder".to_owned(),
        format!("files read {PHOTO}"),
        "files list DCIM".to_owned(),
        "files find holiday".to_owned(),
        "files grep beach".to_owned(),
        format!("shell -- cat {PHOTO}"),
        format!("shell -- head -c 99 {PHOTO}"),
        "shell -- sha256sum /storage/emulated/0/Download/../DCIM/holiday.txt".to_owned(),
        "shell -- grep -r beach /sdcard/DCIM".to_owned(),
        "shell -- 'stat /sdcard/DCIM/*'".to_owned(),
        "shell -- ls -R /storage".to_owned(),
        "shell -- find /sdcard/".to_owned(),
    ];
    for (number, read) in reads.iter().enumerate() {
        rig.ctl(read).refused("private");
        Ran::of(&mut rig.with_token(&narrow, read)).refused("private");
        Ran::of(&mut rig.with_token(&granted, &format!("--agent eye{number} {read}"))).ok();
        let journal = rig.ctl("log").ok();
        let is_logged = |line: &str| line.contains(&format!("trusted: eye{number} ")) && line.contains("/storage");
        assert!(journal.lines().any(is_logged), "{read}: {journal}");
    }
    for change in [
        format!("shell -- cp {PHOTO} /data/local/tmp/a"),
        format!("shell -- mv {PHOTO} /data/local/tmp/a"),
        format!("shell -- 'cat {PHOTO} > /sdcard/mine.txt'"),
        format!("files move {PHOTO} /data/local/tmp/a"),
        format!("files edit {PHOTO} beach beach"),
    ] {
        rig.ctl(&format!("--allow files,delete {change}")).refused("private");
    }
    rig.ctl(&format!("--allow files files move {PHOTO} /sdcard/mine.txt")).ok();
    rig.ctl("files read /sdcard/mine.txt").refused("private");
    rig.ctl("--allow files files append /sdcard/mine.txt more").ok();
    rig.ctl("files read /sdcard/mine.txt").refused("private");
}

#[test]
fn a_callers_own_captures_and_the_scratch_folder_are_free_but_no_capture_is_made_in_a_pause() {
    let rig = with_owners_file("/data/local/tmp/left.txt", b"left here");
    let (reader, other) = (rig.token("reader --access read"), rig.token("other --access read"));
    let read = |line: &str| Ran::of(&mut rig.with_token(&reader, line));
    assert_eq!(read("files read /data/local/tmp/left.txt").ok(), "left here");
    // The display's width, which is in every dump.
    Ran::with_input(&mut rig.as_owner("secret set pin"), "1080").ok();
    read("shell -- uiautomator dump").ok();
    assert!(read("shell -- cat /sdcard/window_dump.xml").ok().contains("[1080,2400]"));
    read("pull /sdcard/window_dump.xml").ok();
    assert!(fs::read_to_string(rig.path("window_dump.xml")).unwrap().contains("Settings"));
    Ran::of(&mut rig.with_token(&other, "files read /sdcard/window_dump.xml")).refused("private");

    read("shell -- 'uiautomator dump /data/local/tmp/a.xml; screencap -p /data/local/tmp/a.png'").ok();
    let as_other = |line: &str| Ran::of(&mut rig.with_token(&other, line));
    for line in
        ["files read /data/local/tmp/a.xml", "pull /data/local/tmp/a.png", "shell -- 'cat /data/local/tmp/a.x*'"]
    {
        as_other(line).refused("another token captured");
    }
    assert_eq!(as_other("files grep Settings /data/local/tmp").ok(), "[nothing]\n");
    as_other("shell -- 'uiautomator dump /data/local/tmp/a.xml && cat /data/local/tmp/a.xml'").ok();

    rig.ctl("pause").ok();
    for path in ["/sdcard/new.xml", "/data/local/tmp/new.xml"] {
        read(&format!("shell -- uiautomator dump {path}")).refused("PAUSED");
        Ran::of(&mut rig.as_owner(&format!("files read {path}"))).refused("NOT_FOUND");
    }
}

#[test]
fn no_encoding_turns_masking_off_and_a_copy_is_exact_or_refused() {
    const LEDGER: &[u8] = b"2024-03-01;caf\xe9;4111 2222 3333 4444\r\n";
    const PATH: &str = "/data/local/tmp/ledger.csv";
    let rig = with_owners_file(PATH, LEDGER);
    for (name, value) in [("pin", "2024"), ("card", "4111222233334444")] {
        Ran::with_input(&mut rig.as_owner(&format!("secret set {name}")), value).ok();
    }
    for read in [format!("files read {PATH}"), format!("shell -- cat {PATH}"), format!("files grep caf {PATH}")] {
        let text = rig.ctl(&read).ok();
        assert!(text.contains("{{secret:pin}}-03-01;caf") && text.contains(";{{secret:card}}"), "{read}: {text}");
    }

    rig.ctl(&format!("pull {PATH} copy")).refused("a copy is exact or is not made");
    shell(&rig, "--allow files", &format!("cat {PATH} | sort > /data/local/tmp/sorted")).refused("exact");
    shell(&rig, "", &format!("cat {PATH} | sha256sum")).refused("exact");
    assert!(shell(&rig, "", &format!("cat {PATH}")).stderr.contains("not a copy"));
    for disguise in ["base64", "cut -c1-3", "head -c 3", "grep -o 41."] {
        shell(&rig, "", &format!("{disguise} {PATH}")).refused("could cut up or encode a secret");
    }
    if have("adb") {
        for line in [format!("adb pull {PATH} copy"), format!("adb exec-out cat {PATH}")] {
            let Ran { stdout, stderr, code } = Ran::of(&mut guarded(&rig, "", &line));
            assert!(code != Some(0) && !stdout.contains("caf") && (stdout + &stderr).contains("exact"), "{line}");
        }
    }
    assert!(!rig.path("copy").exists());
    let folder = "/data/local/tmp/both";
    shell(&rig, "--allow files", &format!("mkdir {folder}; cp {PATH} {folder}/a; echo plain > {folder}/b")).ok();
    rig.ctl(&format!("pull {folder} both")).refused("lacks 1 of the folder's 2 files");
    assert!(!rig.path("both/a").exists() && rig.path("both/b").exists());
    rig.ctl("unlock").ok();
    owner(&rig, &format!("pull {PATH} copy"));
    assert_eq!(fs::read(rig.path("copy")).unwrap(), LEDGER);
}

#[test]
fn withdrawing_private_ends_a_line_that_is_running() {
    let rig = Rig::start(Daemon::new(None).with_file("config.toml", "allow = ['private']"), &[], &["--unattended"]);
    let mut reading = rig.spawn("shell -- 'ls /sdcard/; head -n 1; ls /sdcard/'");
    reading.line_with("Download");
    fs::write(rig.home().config(), "allow = []").unwrap();
    reading.write("go on\n");
    let ran = reading.wait();
    assert_eq!(ran.stdout.matches("Download").count(), 1);
    ran.refused("withdrawn the private rule");
}
