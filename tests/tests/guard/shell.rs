use phoned_tests::*;

use crate::*;

#[test]
fn a_line_has_its_streams_its_input_and_its_exit_code() {
    on_both_routes(|rig| {
        let ran = shell(rig, "", "echo out; ls /sdcard/none && echo no; echo $?; false");
        assert_eq!((ran.stdout.as_str(), ran.code), ("out\n1\n", Some(1)), "{ran:?}");
        assert!(ran.stderr.contains("No such file"), "{ran:?}");
        assert_eq!(Ran::with_input(&mut rig.phonectl("shell wc -c"), "12345").ok().trim(), "5");
        assert!(rig.ctl("status --json").json()["sharing"]["holder"].is_null(), "a read took the lease");

        shell(rig, "", "echo $(id -u)").refused("needs the shell rule");
        let script = Ran::with_input(&mut rig.phonectl("--allow shell shell sh"), "echo $(id -u)\nexit 9\n");
        assert_eq!((script.stdout.as_str(), script.code), ("2000\n", Some(9)));
        shell(rig, "", "service call isms 5").refused("needs the sms rule");
        let journal = owner(rig, "log");
        assert!(
            journal.contains("run sh (shell)") && !journal.contains("id -u") && !journal.contains("isms"),
            "{journal}"
        );
    });
}

#[test]
fn the_deadline_the_cap_a_hang_up_and_pause_each_kill_it() {
    on_both_routes(|rig| {
        let wait_for_its_end = || wait_until("its end", || !rig.sim.is_running_a_command());
        rig.ctl("shell --timeout 1 sleep 600").refused("WAIT_TIMEOUT");
        wait_for_its_end();
        let cut = rig.ctl("--allow shell shell --max-output 1000 cat /dev/zero");
        assert_eq!((cut.stdout.len(), cut.code), (1000, Some(137)));
        wait_for_its_end();
        let start = || {
            let mut running = rig.spawn("--allow shell shell -n 'echo $(echo up); sleep 600'");
            running.line_with("up");
            running
        };
        start().kill();
        wait_for_its_end();
        let running = start();
        owner(rig, "pause");
        let stopped = running.wait();
        assert_eq!(stopped.code, Some(7), "a script would take 5 as leave to run it again: {stopped:?}");
        stopped.refused("PAUSED");
        wait_for_its_end();
        wait_until("no leftovers", || shell(rig, "", "ls /data/local/tmp").ok().matches("phoned-").count() <= 1);
    });
}

#[test]
fn the_repeat_of_a_line_whose_caller_was_killed_has_an_unknown_outcome() {
    let rig = Rig::start(Daemon::new(None), &[], &["--countdown", "0", "--allow", "shell"]);
    let line = "--allow shell --request-id once shell -n 'echo $(echo up); sleep 600'";
    let mut first = rig.spawn(line);
    first.line_with("up");
    first.kill();
    rig.ctl(line).refused("OUTCOME_UNKNOWN");
}

#[test]
fn a_request_id_after_the_line_is_not_taken_for_part_of_it() {
    let rig = Rig::unattended();
    for line in ["shell echo a --request-id 1", "shell 'echo a' --request-id=1"] {
        rig.ctl(line).refused("put it before the line");
    }
    assert_eq!(rig.ctl("shell 'echo a --request-id 1'").ok(), "a --request-id 1\n");
}

#[test]
fn an_error_that_cannot_be_written_keeps_its_exit_code() {
    let rig = Rig::unattended();
    let full = r#""$0" --json shell --timeout 1 sleep 600 >/dev/full 2>&1"#;
    assert_eq!(Ran::of(rig.outside_command("sh").args(["-c", full]).arg(program("phonectl"))).code, Some(4));
}

#[test]
fn inputs_are_the_gates_own_and_the_owner_is_shown_an_opaque_line() {
    let rig = Rig::attended();
    shell(&rig, "", "monkey -p com.example.probe 1").ok();
    rig.ctl("tap '#name'").ok();
    shell(&rig, "", r"input text 'a%sb$' && input text \;c").ok();
    assert_eq!(rig.sim.value("probe", "name"), "a b$;c");
    let banner = rig.sim.get("/tree")["overlay"][0][1].as_i64().unwrap();
    shell(&rig, "", &format!("input tap 500 {}", banner + 20)).refused("ON_BANNER");
    shell(&rig, "", "am start -n com.example.probe/.None; uiautomator dump").refused("banner");

    for (button, is_allowed) in [("deny", false), ("allow", true)] {
        let asking = rig.spawn("shell settings put system font_scale 2");
        wait_until("the question", || rig.sim.overlay()["approval"].to_string().contains("font_scale 2"));
        rig.sim.press(button);
        assert_eq!(asking.wait().code == Some(0), is_allowed);
        assert_eq!(shell(&rig, "", "settings get system font_scale").ok() == "2\n", is_allowed);
    }
    rig.sim.talk("use the other app");
    wait_until("the message", || shell(&rig, "", "true").stderr.contains("use the other app"));
}

#[test]
fn a_dump_comes_from_the_companion_and_replaces_only_a_dump() {
    let rig = Rig::attended();
    rig.ctl("launch Settings").ok();
    let streamed = shell(&rig, "", "uiautomator dump /dev/tty").ok();
    assert!(streamed.contains("Bluetooth") && streamed.ends_with("</hierarchy>UI hierchary dumped to: /dev/tty\n"));
    assert_eq!(shell(&rig, "", "uiautomator dump /dev/tty | grep -c Bluetooth").ok(), "1\n");
    let filed =
        shell(&rig, "", "uiautomator dump >/dev/null && cat /sdcard/window_dump.xml; rm /sdcard/window_dump.xml").ok();
    assert!(filed.ends_with("</hierarchy>") && streamed.starts_with(&filed));
    assert!(!rig.sim.state()["shell_lines"].to_string().contains("uiautomator"));

    let rig = Rig::start(Daemon::new(None), &[], &ALL_RULES);
    rig.ctl("--allow files files write notes.xml mine").ok();
    rig.ctl("unlock").ok();
    shell(&rig, "", "uiautomator dump /sdcard/notes.xml").refused("needs the files rule");
    assert_eq!(rig.ctl("files read notes.xml").ok(), "mine");
}

#[test]
fn nothing_is_deleted_or_made_by_passing_for_a_capture_or_for_scratch() {
    let rig = Rig::start(Daemon::new(None), &[], &ALL_RULES);
    shell(&rig, "", "uiautomator dump /sdcard/a.xml").ok();
    shell(&rig, "--allow files", "mkdir /sdcard/kept; echo mine > /sdcard/a.xml").ok();
    for line in [
        "false && screencap -p /sdcard/kept; rm -r /sdcard/kept",
        "rm /sdcard/a.xml",
        "mv /sdcard/kept /data/local/tmp; rm -r /data/local/tmp/kept",
    ] {
        shell(&rig, "--allow files", line).refused("needs the delete rule");
    }
    rig.ctl("--allow files files move kept /data/local/tmp/").refused("needs the delete rule");
    let swap = "false && uiautomator dump /sdcard/b.xml; mv /sdcard/kept /sdcard/b.xml; rm -r /sdcard/b.xml";
    shell(&rig, "--allow files", swap).refused("other contents");
    assert_eq!(shell(&rig, "", "ls -d /sdcard/b.xml; cat /sdcard/a.xml").ok(), "/sdcard/b.xml\nmine\n");

    owner(&rig, "pause");
    for line in ["uiautomator dump /sdcard/new/deep/a.xml", "sort /dev/zero"] {
        shell(&rig, "", line).refused("PAUSED");
    }
}

#[test]
fn readers_cannot_shut_out_the_holder() {
    let rig = Rig::start(Daemon::new(None), &[], &ALL_RULES);
    let as_reader = |line: &str| {
        let mut command = rig.phonectl(line);
        command.env("PHONED_AGENT", "reader");
        command
    };
    let mut readers: Vec<_> =
        (0..12).map(|_| Running::start(&mut as_reader("shell -n 'echo up; sleep 600'"))).collect();
    for reader in &mut readers {
        reader.line_with("up");
    }
    Ran::of(&mut as_reader("shell true")).refused("OVERLOADED");
    rig.ctl("--allow files files write a mine").ok();
    assert_eq!(rig.ctl("files read a").ok(), "mine");
}

#[test]
fn reads_obey_private_denied_apps_secrets_and_a_token_that_only_reads() {
    let rig = Rig::start(Daemon::new(None), &[], &["--unattended", "--allow", "shell,files"]);
    let with = |token: &str, line: &str| Ran::of(rig.with_token(token, "shell --").arg(line));
    let (open, reader) = (rig.token("open --allow private"), rig.token("reader --access read"));
    let narrow = rig.token("narrow --allow private --deny-app com.example.messages");
    for line in ["logcat -d", "content query --uri content://sms", "dumpsys notification --noredact"] {
        shell(&rig, "", line).refused("needs the private rule");
        assert!(with(&open, line).ok().contains("Lunch"), "{line}");
        assert!(!with(&narrow, line).stdout.contains("Lunch"), "{line}");
    }
    assert_eq!(with(&narrow, "dumpsys notification --noredact | grep -c Lunch").stdout, "0\n");
    with(&narrow, "cat /sdcard/Download/../Android/media/com.example.messages/a").refused("APP_DENIED");
    rig.sim.open("messages");
    for line in ["screencap -p", "uiautomator dump /dev/tty"] {
        with(&narrow, line).refused("APP_DENIED");
    }
    with(&reader, "wm size").ok();
    with(&reader, "input keyevent HOME").refused("may only read");

    Ran::with_input(&mut rig.as_owner("secret set word"), "correct-horse").ok();
    shell(&rig, "--allow files", "echo is correct-horse > /sdcard/a").ok();
    assert_eq!(shell(&rig, "", "cat /sdcard/a").ok(), "is {{secret:word}}\n");
    Ran::with_input(&mut rig.phonectl("files write b"), "is correct-horse\n").ok();
    assert_eq!(rig.ctl("files read b").ok(), "is {{secret:word}}\n");
    assert_eq!(shell(&rig, "", "cat /sdcard/b | grep -c horse").stdout, "0\n");
    assert_eq!(rig.ctl("files grep horse b").ok(), "[nothing]\n");
    shell(&rig, "", "cat /sdcard/b > /sdcard/copy").ok();
    assert_eq!(shell(&rig, "", "stat -c %s /sdcard/copy").ok(), "17\n");
    shell(&rig, "", "cat /sdcard/b | head -1 > /sdcard/copy").refused("a copy is exact");
    Ran::with_input(&mut rig.phonectl("files write c"), "é correct-horse.").ok();
    for (range, shown) in
        [("--offset 5", "{{secret:word}}."), ("--offset 2 --length 3", " {{secret:word}}"), ("--offset 16", ".")]
    {
        assert_eq!(rig.ctl(&format!("files read c {range}")).ok(), shown);
    }
    assert!(rig.ctl("files read c --offset 1").ok().ends_with(" {{secret:word}}."));

    shell(&rig, "--allow shell", "content query --uri content://app.phoned.companion/token").refused("never given out");
    let disguised = shell(&rig, "--allow shell", "A=token; content query --uri content://app.phoned.companion/$A").ok();
    assert!(disguised.contains("token={{the companion's token}}"), "{disguised}");
}

#[test]
fn a_command_sees_no_terminal_and_takes_a_large_input() {
    on_both_routes(|rig| {
        shell(rig, "--allow files", "mkdir /sdcard/d; touch '/sdcard/d/a b' /sdcard/d/c").ok();
        assert_eq!(shell(rig, "", "ls /sdcard/d").ok(), "a b\nc\n");
        if is_behind_real_adbd() {
            assert_eq!(shell(rig, "--allow shell", "test -t 0 || test -t 1 || test -t 2").code, Some(1));
        }
        let counted = Ran::with_input(&mut rig.phonectl("shell wc -c"), &"\x03\x04\r\n\x1a".repeat(500_000));
        assert_eq!(counted.ok().trim(), "2500000");
    });
}
