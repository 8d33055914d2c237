//! `files grep` means the same whichever grep the phone has, and `files list` shows the phone's own time.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use phoned_tests::*;

use crate::ALL_RULES;

const TEXT: &str = "order 66\nodd\nÉCOLE été\nconcat\na cat\tsat\n[a-b]^\\.\n٤٢\n\n10:30:15 up\n";
/// Flags, a pattern, and the lines of `TEXT` that it matches.
const CASES: [(&str, &str, &[u64]); 20] = [
    ("", r"\d", &[1, 7, 9]),
    ("", r"^\d{2}$", &[7]),
    ("", r"r\s[\d]+", &[1]),
    ("", r"^\w+$", &[2, 4, 7]),
    ("", r"\bcat\b", &[5]),
    ("", r"t\ts", &[5]),
    ("", r"o.+?r", &[1]),
    ("", r"(?i)ODD|(?:con)cat", &[2, 4]),
    ("", r"c(at|)$", &[4]),
    ("", r" .t.$", &[3]),
    ("", r"[\]\-][\^][\\]", &[6]),
    ("", r"^[^\W\d]+ \p{Ll}", &[3, 5]),
    ("", r"[[:upper:]]{4}", &[3]),
    ("", r"d{2,300}", &[2]),
    ("", r"^$", &[8]),
    ("", r"^15|^up", &[]),
    ("-i", "école", &[3]),
    ("-iF", "ÉTÉ", &[3]),
    ("-F", r"[a-b]^\.", &[6]),
    ("-F", "-b", &[6]),
];

fn check_every_case(daemon: &Daemon, folder: &str) {
    for (flags, pattern, expected) in CASES {
        let found = Ran::of(daemon.phonectl(&format!("--json files grep {flags} --")).args([pattern, folder])).json();
        let lines: Vec<_> =
            found["matches"].as_array().unwrap().iter().map(|it| it["line"].as_u64().unwrap()).collect();
        assert_eq!(lines, expected, "{flags} {pattern}");
    }
}

fn write_script(daemon: &Daemon, name: &str, body: &str) -> String {
    fs::create_dir_all(daemon.path("tools")).unwrap();
    fs::write(daemon.path("tools").join(name), format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(daemon.path("tools").join(name), fs::Permissions::from_mode(0o755)).unwrap();
    format!("{}:{}", daemon.path("tools").display(), std::env::var("PATH").unwrap())
}

#[test]
fn a_pattern_means_what_it_was_checked_as_on_android() {
    let rig = Rig::start(Daemon::new(None), &[], &ALL_RULES);
    Ran::with_input(&mut rig.phonectl("--allow files files write notes/a"), TEXT).ok();
    check_every_case(&rig, "notes");

    let long = format!("{}needle7", "x".repeat(200_000));
    Ran::with_input(&mut rig.phonectl("--allow files files write long"), &long).ok();
    assert!(rig.ctl(r"files grep 'needle\d$' long").ok().contains("long:1:xxx"));
    for (pattern, cause) in [(r"(a)\1", "backreferences"), ("a(?=b)", "look-around"), ("(a", "unclosed group")] {
        Ran::of(rig.phonectl("files grep").arg(pattern)).refused(cause);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn and_with_the_real_greps_in_termux() {
    for grep in ["/bin/grep"].into_iter().chain(have("toybox").then_some("toybox grep")) {
        let (sim, mut daemon, home) = (Sim::start(&[]), Daemon::new(None), tempfile::tempdir().unwrap());
        fs::create_dir(home.path().join("notes")).unwrap();
        fs::write(home.path().join("notes/log 10:30:15.txt"), TEXT).unwrap();
        let path = write_script(&daemon, "grep", &format!(r#"exec {grep} "$@""#));
        daemon.environment =
            vec![("HOME", home.path().display().to_string()), ("TERMUX_VERSION", "0.118".into()), ("PATH", path)];
        check_every_case(&daemon.start(&[&["--companion", &sim.companion], &ALL_RULES[..]].concat()), "~/notes");
    }
}

#[test]
fn on_a_phone_times_are_in_the_phones_zone_unless_tz_names_another() {
    let rig = Rig::start(Daemon::new(None), &[], &ALL_RULES);
    // Noon UTC, in January and in July.
    for (name, time) in [("winter", 1_736_942_400), ("summer", 1_752_580_800)] {
        crate::shell(&rig, "--allow shell,files", &format!("touch -d @{time} /sdcard/Download/{name}")).ok();
    }
    let path = write_script(&rig, "getprop", r#"[ "$1" != persist.sys.timezone ] || echo America/St_Johns"#);
    let mut list = rig.phonectl("files list Download");
    let listed = Ran::of(list.env("ANDROID_ROOT", "/system").env("PATH", path).env_remove("TZ")).ok();
    assert!(listed.contains("08:30  winter") && listed.contains("09:30  summer"), "{listed}");
    assert!(Ran::of(list.env("TZ", "Asia/Tokyo")).ok().contains("21:00  winter"));
}
