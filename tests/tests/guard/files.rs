use std::fs;

use phoned_tests::*;

use crate::*;

#[test]
fn files_are_written_found_edited_moved_and_deleted_under_their_rules() {
    on_both_routes(|rig| {
        rig.ctl("files write a x").refused("needs the files rule");
        let odd = r#""Documents/new/it's \$(id); *.txt""#;
        rig.ctl(&format!("--allow files files write {odd} 'one two\n'")).ok();
        Ran::with_input(&mut rig.phonectl(&format!("files append {odd}")), "Two two\n").ok();
        rig.ctl(&format!("files edit {odd} two 2")).refused("2 times");
        rig.ctl(&format!("files edit {odd} three 3")).refused("NOT_FOUND");
        rig.ctl(&format!("files edit {odd} two 2 --all")).ok();
        assert_eq!(rig.ctl(&format!("files read {odd}")).ok(), "one 2\nTwo 2\n");
        assert_eq!(rig.ctl(&format!("files read {odd} --offset 6 --length 3")).ok(), "Two");
        assert_eq!(rig.ctl("files grep -i ^two").ok(), "/storage/emulated/0/Documents/new/it's $(id); *.txt:2:Two 2\n");
        assert_eq!(rig.ctl("files find TXT --json").json()["files"][0]["size"], "12");
        assert_eq!(rig.ctl("files list --limit 2 --json").json()["truncated"], true);

        rig.ctl("files write Download/b old").ok();
        rig.ctl(&format!("files move {odd} Download/b")).refused("exists already");
        rig.ctl(&format!("files move {odd} Download/b --overwrite")).ok();
        rig.ctl("files mkdir kept").ok();
        rig.ctl("files move Download/b kept").ok();
        assert!(rig.ctl("files list kept").ok().ends_with(" b\n"));
        rig.ctl("files delete -r kept").refused("needs the delete rule");
        rig.ctl("--allow delete files delete kept").refused("not empty");
        rig.ctl("--allow delete files delete -r kept").ok();
        rig.ctl("files read kept/b").refused("NOT_FOUND");

        shell(rig, "--allow shell", "ln -s /data/local/tmp/phoned.claim /data/local/tmp/link").ok();
        for line in [
            "write /data/local/tmp/link x",
            "read /data/local/tmp/phoned.claim",
            "delete -r /sdcard/.",
            "write ../../../system/a x",
            "read '~/a'",
        ] {
            rig.ctl(&format!("files {line}")).refused("FORBIDDEN");
        }
    });
}

#[test]
fn appends_at_the_same_time_all_arrive() {
    let rig = Rig::start(Daemon::new(None), &[], &ALL_RULES);
    rig.ctl("--allow files lock").ok();
    let appending: Vec<_> = (0..8).map(|line| rig.spawn(&format!("files append list '{line}\n'"))).collect();
    for append in appending {
        append.wait().ok();
    }
    assert_eq!(rig.ctl("files read list").ok().lines().count(), 8);
}

#[test]
fn a_folder_goes_each_way_intact_and_a_cut_upload_changes_nothing() {
    on_both_routes(|rig| {
        fs::create_dir_all(rig.path("up/empty")).unwrap();
        fs::write(rig.path("up/large"), noise(3_000_001)).unwrap();
        fs::write(rig.path("up/nothing"), "").unwrap();
        rig.ctl("--allow files push up").ok();
        rig.ctl("pull Download/up down").ok();
        assert!(fs::read(rig.path("down/large")).unwrap() == noise(3_000_001));
        assert!(rig.path("down/empty").is_dir() && rig.path("down/nothing").is_file());

        rig.ctl("files write Documents/a old").ok();
        let entries = || rig.ctl("files list Documents").ok().lines().count();
        for pauses in [false, true] {
            let mut writing = rig.spawn("files write Documents/a");
            writing.write(&"new".repeat(1 << 20));
            if pauses {
                owner(rig, "pause");
                writing.wait().refused("PAUSED");
            } else {
                writing.kill();
            }
            wait_until("the part to go", || !rig.sim.is_running_a_command() && entries() == 1);
            assert_eq!(rig.ctl("files read Documents/a").ok(), "old");
        }
    });
}

#[test]
fn apps_are_installed_and_cleared_under_their_rules() {
    on_both_routes(|rig| {
        fs::write(rig.path("app.apk"), [b"PK\x03\x04".as_slice(), &noise(3 << 20)].concat()).unwrap();
        fs::write(rig.path("bad.apk"), "text").unwrap();
        rig.sim.set("probe", "name", "kept");
        rig.ctl("install app.apk").refused("needs the shell rule");
        rig.ctl("clear-data com.example.probe").refused("needs the delete rule");
        assert_eq!(rig.sim.value("probe", "name"), "kept");
        rig.ctl("--allow shell,delete install bad.apk").refused("NOT_APK");
        rig.ctl("install app.apk").ok();
        shell(rig, "", "pm path com.example.installed").ok();
        rig.ctl("clear-data com.example.probe").ok();
        assert_ne!(rig.sim.value("probe", "name"), "kept");
        rig.ctl("clear-data app.phoned.companion").refused("FORBIDDEN");
    });
}

/// The daemon is told that it is in Termux, with a home of the test's own that has the daemon's folder in it.
#[cfg(target_os = "linux")]
#[test]
fn termuxs_home_is_open_but_for_what_would_hand_over_the_phone() {
    for has_shell in [false, true] {
        let (sim, daemon) = (Sim::start(&[]), Daemon::new(None));
        let home = daemon.path("home");
        for folder in ["home/daemon", "home/dotfiles", "home/notes"] {
            fs::create_dir_all(daemon.path(folder)).unwrap();
        }
        fs::write(home.join("dotfiles/rc"), "needle").unwrap();
        fs::write(home.join("daemon/config.toml"), format!("termux_shell = {has_shell} # needle")).unwrap();
        std::os::unix::fs::symlink("dotfiles/rc", home.join(".zshrc")).unwrap();
        std::os::unix::fs::symlink("../daemon/state", home.join("notes/link")).unwrap();
        let mut phoned = daemon.command("phoned");
        phoned.args(["--companion", &sim.companion]).args(ALL_RULES).env("PHONED_HOME", home.join("daemon"));
        let mut phoned = Running::start(phoned.env("HOME", &home).env("TERMUX_VERSION", "0.118"));
        phoned.line_with("grpcurl");
        let ctl = |line: &str| {
            Ran::of(
                daemon.phonectl(&format!("--allow files,delete,shell {line}")).env("PHONED_HOME", home.join("daemon")),
            )
        };

        ctl("files write ~/notes/a needle").ok();
        assert_eq!(fs::read_to_string(home.join("notes/a")).unwrap(), "needle");
        assert_eq!(ctl("files grep needle ~").ok().lines().count(), 1);
        for line in [
            "read ~/daemon/state/token",
            "read ~/notes/link/token",
            "write ~/daemon/rules.toml x",
            "append ~/.bashrc x",
            "write ~/.termux/boot/a x",
            "write ~/dotfiles/rc x",
            "move ~/dotfiles ~/b",
            "move ~/notes/a ~/.profile",
            "delete -r ~",
            "write ~/bin/termux-url-opener x",
            "write ~/../outside x",
        ] {
            ctl(&format!("files {line}")).refused("FORBIDDEN");
        }
        let ran = ctl("shell --termux cat notes/a");
        assert!(if has_shell {
            ran.ok() == "needle"
        } else {
            ran.refused("FORBIDDEN").contains("the owner's own access")
        });
    }
}

#[test]
fn a_script_that_is_run_again_under_another_name_repeats_nothing() {
    on_both_routes(|rig| {
        for name in ["first", "second"] {
            let flags = format!("--agent {name} --allow files");
            shell(rig, &format!("{flags} --request-id line"), "echo a >> /sdcard/once.txt").ok();
            rig.ctl(&format!("{flags} --request-id append files append once.txt b")).ok();
            rig.ctl(&format!("--agent {name} unlock")).ok();
        }
        assert_eq!(rig.ctl("files read once.txt").ok().trim_end(), "a\nb");
    });
}

#[test]
fn an_upload_of_any_length_is_exact_and_a_failed_one_names_its_cause() {
    on_both_routes(|rig| {
        rig.ctl("--allow files files write a x").ok();
        rig.ctl("files write a/b x").refused("goes through a file");
        for length in [0, 1, 1 << 20, (1 << 20) + 1] {
            fs::write(rig.path("up"), noise(length)).unwrap();
            rig.ctl("push up exact").ok();
            rig.ctl(&format!("pull exact down{length}")).ok();
            assert!(fs::read(rig.path(&format!("down{length}"))).unwrap() == noise(length), "{length}");
        }
        if is_behind_real_adbd() {
            shell(rig, "--allow shell", "mkdir -m 500 /sdcard/closed").ok();
            let said = rig.ctl("push up closed/a").refused("Permission denied");
            assert!(!said.contains("space"), "{said}");
        }
    });
}

#[test]
fn a_search_finds_text_that_is_not_utf_8_once_and_skips_binary_files() {
    on_both_routes(|rig| {
        fs::create_dir(rig.path("up")).unwrap();
        for (name, contents) in
            [("a.CSV", &b"caf\xe9\n"[..]), ("b.txt", b"cafe\r\n"), ("c", b"cafe\n"), ("d.jpg", b"\0\ncafe\n")]
        {
            fs::write(rig.path("up").join(name), contents).unwrap();
        }
        rig.ctl("--allow files push up").ok();
        let said = rig.ctl("files grep '^caf.$' Download").ok();
        let mut names: Vec<_> =
            said.lines().map(|line| line.rsplit('/').next().unwrap().split(':').next().unwrap()).collect();
        names.sort_unstable();
        assert_eq!(names, ["a.CSV", "b.txt", "c"]);
    });
}
