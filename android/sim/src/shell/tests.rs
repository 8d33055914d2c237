use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::testing::Rig;

#[tokio::test]
async fn runs_lists_pipes_groups_and_redirections() {
    let rig = Rig::new(36);
    for (line, stdout, status) in [
        ("false && echo a || echo b; echo $?", "b\n0\n", 0),
        ("( exit 7 ); echo \"mark$?\"", "mark7\n", 0),
        ("{ nope\n} 2>&1 </dev/null | grep -c 'not found'", "1\n", 0),
        ("A=1; (A=2); A=3 true; echo $A # comment", "1\n", 0),
        ("cd=/sdcard/a; echo x >$cd; echo y >>$cd; head -n 1 <$cd; cat $cd", "x\nx\ny\n", 0),
        ("echo /sdcard/?; rm /sdcard/*a; ls /sdcard/a 2>/dev/null", "/sdcard/a\n", 1),
        ("echo $(id -u) `id -u` ~/notes a$nothing", "2000 2000 //notes a\n", 0),
        ("printf '%s-%s\\n' a b c | grep -E -m1 -i 'A|C'", "a-b\n", 0),
        ("sh -c 'exit 4' || exit; echo unreachable", "", 4),
        ("mkdir -p /sdcard/x/y && ! [ -f /sdcard/x/y ] && ls /sdcard/x", "y\n", 0),
        ("echo a >/system/file", "", 1),
        ("echo it's", "", 1),
        ("echo (", "", 1),
    ] {
        let output = rig.run(line).await;
        assert_eq!((output.stdout.as_str(), output.status), (stdout, status), "{line}: {}", output.stderr);
    }
}

#[tokio::test]
async fn endless_nesting_is_an_error() {
    let rig = Rig::new(36);
    for line in ["( ".repeat(100_000), "echo \"$(".repeat(10_000), "A='sh -c \"$A\"'; sh -c \"$A\"".into()] {
        assert!(rig.run(&line).await.stderr.contains("nested too deeply"));
    }
}

fn check_lines(pieces: &'static [&'static str], cases: u32, check: impl Fn(String) -> Result<(), TestCaseError>) {
    let config = Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let lines = prop::collection::vec(prop::sample::select(pieces), 0..10).prop_map(|pieces| pieces.concat());
    TestRunner::new(config).run(&lines, check).unwrap();
}

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap()
}

#[test]
fn splits_words_as_mksh_does() {
    // None of these can name a program or a file, so the real shell only ever prints.
    const PIECES: &[&str] = &[
        "x",
        "é👍",
        " ",
        " ",
        "\t",
        "'",
        "'x  y'",
        "\"",
        "\"\"",
        "\" $v\"",
        "\\",
        "\\\\",
        "'\\''",
        "$v",
        "${v}",
        "$none",
        "$ ",
        "$?",
        "$(echo ' p  q')",
        "#",
        " ~/",
        "%s",
        "=",
        "!",
    ];
    const PRINTF: &str = r#"PATH=; printf() { shift; for word in "$@"; do print -rn -- "[$word]"; done; }"#;
    let mksh = |script: &str| Command::new("mksh").args(["-c", script]).stdin(Stdio::null()).output();
    if !phoned_needs::have("mksh") {
        return;
    }
    let runtime = runtime();
    let rig = runtime.block_on(async { Rig::new(36) });
    check_lines(PIECES, 300, |words| {
        let line = format!("HOME=/home v=' a  b ' vx=; printf '[%s]' first {words}");
        let real = mksh(&format!("{PRINTF}\n{line}")).unwrap();
        prop_assert_eq!(runtime.block_on(rig.stdout(&line)), String::from_utf8_lossy(&real.stdout));
        Ok(())
    });
}

#[test]
fn the_shell_still_works_after_any_line() {
    const PIECES: &[&str] = &[
        "input ",
        "swipe ",
        "tap ",
        "text ",
        "keyevent ",
        "am start ",
        "pm ",
        "settings ",
        "--user ",
        "grep ",
        "head ",
        "printf ",
        "rm -r ",
        "find ",
        "-exec ",
        "-printf ",
        "-name ",
        "tail ",
        "stat -c ",
        "mv ",
        "ln -s ",
        "cp -r ",
        "/sdcard/ ",
        "kill ",
        "wm size ",
        "-n ",
        "-",
        "é",
        "1 ",
        "-1e30 ",
        "NaN ",
        "%",
        "\\",
        "'",
        "\"",
        "$",
        "(",
        ")",
        "{ ",
        "}",
        "`",
        "|",
        "&",
        ";",
        ">",
        "<",
        "2",
        "*",
        "/",
        " ",
        "\n",
    ];
    let runtime = runtime();
    let rig = runtime.block_on(async { Rig::new(36) });
    check_lines(PIECES, 3000, |line| {
        runtime.block_on(rig.run(&line));
        prop_assert_eq!(runtime.block_on(rig.stdout("echo alive")), "alive\n");
        Ok(())
    });
}
