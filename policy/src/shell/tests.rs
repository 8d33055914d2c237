use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;

/// What a line needs, in a word for each step.
fn needs(line: &str) -> String {
    let of_run = |run: &Run| {
        let of_paths = run.paths.iter().filter_map(|path| path.access.rule(&path.word));
        of_paths.chain(run.rule).min().map(Rule::name)
    };
    let of_step = |step: &Step| {
        step.filter.as_ref().and_then(of_run).unwrap_or(match &step.source {
            Source::Run(run) => of_run(run).unwrap_or("read"),
            Source::Input(_) => "input",
            Source::Capture { .. } => "capture",
        })
    };
    let judged = judge(line);
    let words: Vec<_> = match &judged.steps {
        Ok(steps) => steps.iter().map(of_step).collect(),
        Err(_) => judged.opaque_rules.iter().map(|rule| rule.name()).collect(),
    };
    words.join(" ")
}

#[test]
fn each_line_needs_what_it_does() {
    let cases: [(&str, &[&str]); 10] = [
        ("read", &["ls -la /sdcard/*.txt", "dumpsys window | grep -E 'a|b' | head -1", "wm size 2>&1", "echo '$(id)'"]),
        ("read read", &["getprop a; echo X:$?", "[ -e /a ] && echo \"$?\"", "pwd\nid"]),
        (
            "input",
            &["input tap 1.5 2", "cmd input text a\\ b", "i\\npu't' keyevent 4 HOME", "monkey -p a.b 1 >/dev/null"],
        ),
        ("capture read", &["uiautomator dump && cat /sdcard/window_dump.xml", "screencap -p | base64; true"]),
        ("private", &["logcat -d", "dumpsys notification --noredact", "content query --uri content://sms/inbox"]),
        ("files", &["echo a > /sdcard/a", "ls | sort >> /sdcard/a", "rm /data/local/tmp/a", "screencap -p >/sdcard/a"]),
        ("delete", &["rm -rf /sdcard/DCIM", "pm clear a.b", "cmd package uninstall a.b"]),
        ("sms shell", &["service call  'isms' 5", "termux-api SmsSend", "am start -a a.SENDTO -d smsto:1"]),
        ("call shell", &["am start -a android.intent.action.CALL -d tel:1", "input keyevent 4 5"]),
        (
            "shell",
            &[
                "sh -c ls",
                "echo $(id)",
                "echo `id`",
                "echo \"$(id)\"",
                "echo $HOME",
                "echo $_",
                "ls &",
                "A=b ls",
                "(ls)",
                "{ ls; }",
                "if true; then ls; fi",
                "ls | sh",
                "ls | input tap 1 1",
                "find / -delete",
                "find / -exec id ;",
                "sort -o /sdcard/a",
                "uniq a b",
                "logcat -c",
                "logcat -dc",
                "wm size 1x1",
                "dumpsys battery set level 1",
                "date 0101",
                "ifconfig wlan0 down",
                "cat <<A\nb\nA",
                "cat </sdcard/a",
                "ls 99999999999>a",
                "/sdcard/ls",
                "input keyevent DPAD_CENTER",
                "input motionevent DOWN 1 1",
                "am start -n a.b/.C --es k v",
                "echo {a,b}",
                "test 'a[$(id)]' -eq 1",
                "pm clear app.phoned.companion",
                "settings put a b c",
                "grep -f /a b",
                "ls 'a",
                "content query --uri content://settings/a --uri content://sms",
                "ls | cat /proc/1/environ",
                "",
            ],
        ),
    ];
    for (expected, lines) in cases {
        for line in lines {
            assert_eq!(needs(line), expected, "{line}: {:?}", judge(line).steps);
        }
    }
    assert!(judge("content query --uri content://0@app.phoned.'companion'/token").forbidden.is_some());
    assert_eq!(judge("input text hunter2; ls").programs, ["input", "ls"]);
    assert_eq!(judge("cmd package 'install' -S 12").stdin, Stdin::Bytes(12));
}

#[test]
fn paths_are_open_only_where_listed() {
    use Access::*;
    let app = || Reach::OfApp("com.bank".into());
    assert_eq!(reach("/storage/emulated/0/ANDROID/Media/com.Bank/a", Names), app());
    assert_eq!(reach("/storage/1A2B-3C4D/Android/data/com.ban\u{212a}", Read), app());
    for (path, access) in [("/storage/emulated/0/a", Remove), ("/system/build.prop", Read), ("/data", Names)] {
        assert_eq!(reach(path, access), Reach::Open, "{path}");
    }
    for (path, access) in [
        ("/data/local/tmp/phoned.claim", Read),
        ("/data/local/tmp", Remove),
        ("/storage/emulated/0", ReadTree),
        ("/storage/emulated/0/Android", Move),
        ("/system/a", Write),
        ("/proc/1/environ", Read),
        ("/dev/input/event0", Read),
        ("/system/../proc/1/environ", Read),
        ("/systemx", Read),
    ] {
        assert!(matches!(reach(path, access), Reach::Closed(_)), "{path}");
    }
}

#[test]
fn deep_or_odd_lines_are_opaque_and_never_panic() {
    for piece in ["(", "$(", "if ", "{ ", "! ", "[[ ", "\"${a:-", "a|", "a&&", "~99999999999999999999"] {
        assert!(judge(&piece.repeat(MAX_LINE_BYTES / piece.len())).steps.is_err(), "{piece}");
    }
    let config = Config { cases: 2000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&r#"(echo |ls |a=)[ a-c0-9é$?*'"\\;&|<>~#=:{}\[\]!\n-]{0,14}"#, |line| {
        // What is written anew must be judged as the original was.
        for step in judge(&line).steps.unwrap_or_default() {
            if let Source::Run(run) = step.source {
                prop_assert_eq!(needs(&run.line), "read", "{}", run.line);
            }
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn fuzz_shell_lines() {
    let samples = [
        "ls -la /sdcard/*.txt 2>/dev/null",
        "dumpsys window | grep -E 'a|b' | head -1",
        "[ -e /a ] && echo \"$?\" || echo 'it'\\''s' \"a \\\"b\\\"\"; pwd",
        "echo a\\ b \"c d\" 'e f' >> /sdcard/a",
        "cat /sdcard/a.txt \"/sdcard/b c\"",
        "input swipe 1 2 3.5 4 300; input keyevent 4 HOME\ninput text a%sb",
        "uiautomator dump /sdcard/a.xml && screencap -p | base64",
        "am start -a android.intent.action.VIEW -d 'https://example.org/?a=1&b=2'",
        "content query --uri content://sms/inbox --projection body",
        "find /sdcard -maxdepth 2 -name '*.jpg' -type f | sort -r | wc -l",
        "rm -rf /sdcard/DCIM; pm clear a.b; mv /sdcard/a /sdcard/b",
    ];
    let words = "' \" \\ \\\\ $ $? $a $( ${ ` ( ) { } [ ] [[ ]] ; ;; & && | || < > >> >& <& 2> 2>&1 # ~ :~ =~ ~+ = += a[ \
                 * ? ! - -- if for do time sh";
    phoned_fuzz::fuzz("shell lines", &samples, words, 1000, |line| {
        let line = String::from_utf8_lossy(line);
        let judged = judge(&line);
        assert!(judged.programs.len() <= 8 && judged.programs.iter().all(|name| name.len() <= 32));
        let Ok(steps) = judged.steps else { return false };
        for step in steps {
            let Source::Run(run) = step.source else { continue };
            // What runs is written anew, and must mean what was judged.
            let again = judge(&run.line).steps;
            let Ok([Step { source: Source::Run(again), filter: None, .. }]) = again.as_deref() else {
                panic!("{} is judged as {again:?}", run.line)
            };
            assert_eq!((again.rule, &again.apps, again.paths.len()), (run.rule, &run.apps, run.paths.len()));
        }
        // A second parser, which knows quotes but no operators, must find the same words.
        if !line.contains([';', '&', '|', '<', '>', '\n', '$']) {
            let pipelines = syntax::parse(&line).unwrap();
            let words = pipelines[0].commands[0].words.iter().map(|word| word.text.clone());
            assert_eq!(Some(words.collect()), shlex::split(&line));
        }
        true
    });
}
