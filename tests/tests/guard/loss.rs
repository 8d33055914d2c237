//! Writing or moving over a file that the caller did not write needs `delete`, by every route.

use phoned_tests::*;

use crate::*;

const PHOTO: &str = "/sdcard/DCIM/photo.png";

/// The caller holds the phone with `files` alone.
fn with_owners_photo() -> Rig {
    let rig = Rig::start(Daemon::new(None), &[], &ALL_RULES);
    owner(&rig, &format!("--allow files files write {PHOTO} pixels"));
    owner(&rig, "unlock");
    rig.ctl("--allow files files write /sdcard/mine/photo.png draft").ok();
    rig
}

#[test]
fn no_route_replaces_the_owners_file_under_files_alone() {
    let rig = with_owners_photo();
    std::fs::write(rig.path("local"), "new").unwrap();
    rig.ctl(&format!("files append {PHOTO} !")).ok();
    for line in [
        format!("files write {PHOTO} ''"),
        format!("push local {PHOTO}"),
        format!("files move /sdcard/mine/photo.png {PHOTO} --overwrite"),
    ] {
        rig.ctl(&line).refused("needs the delete rule");
    }
    for line in [
        format!("echo > {PHOTO}"),
        format!("echo x | cat > {PHOTO}"),
        format!("cp /sdcard/mine/photo.png {PHOTO}"),
        format!("screencap -p {PHOTO}"),
        "mv /sdcard/mine/photo.png /sdcard/DCIM".to_owned(),
        format!("mv {PHOTO} /sdcard/away; echo > /sdcard/away"),
        "mv /sdcard/DCIM /sdcard/away && echo > /sdcard/away/photo.png".to_owned(),
        format!("mv {PHOTO} /sdcard/mine/photo.png /sdcard/Download"),
        format!("mkdir /sdcard/d; mv {PHOTO} /sdcard/d/p; mv /sdcard/d /sdcard/e; echo > /sdcard/e/p"),
    ] {
        shell(&rig, "", &line).refused("needs the delete rule");
    }
    // Under another name it is still the owner's.
    shell(&rig, "", &format!("mv {PHOTO} /sdcard/mine/photo.png")).ok();
    rig.ctl("files move /sdcard/mine/photo.png /sdcard/last").ok();
    rig.ctl("files write /sdcard/last x").refused("needs the delete rule");
    assert_eq!(rig.ctl("files read /sdcard/last").ok(), "pixels!");
    rig.ctl("--allow delete files write /sdcard/last x").ok();
}

#[test]
fn a_callers_own_files_and_scratch_space_need_only_files_even_after_a_restart() {
    let mut rig = with_owners_photo();
    for line in [
        "echo 1 > /sdcard/mine/photo.png",
        "echo 2 >> /sdcard/mine/photo.png",
        &format!("cp {PHOTO} /sdcard/mine/copy"),
        "mv /sdcard/mine/copy /sdcard/mine/photo.png",
        &format!("echo 3 >> {PHOTO}"),
        &format!("cp -n /sdcard/mine/photo.png {PHOTO}"),
        &format!("cp {PHOTO} /data/local/tmp/a; echo > /data/local/tmp/a"),
    ] {
        shell(&rig, "", line).ok();
    }
    rig.ctl("files edit /sdcard/mine/photo.png pixels dots").ok();
    rig.daemon.restart();
    rig.ctl("--allow files files write /sdcard/mine/photo.png last").ok();
    assert_eq!(rig.ctl(&format!("files read {PHOTO}")).ok(), "pixels3\n");
}

#[test]
fn neither_a_write_that_failed_nor_many_small_edits_get_around_it() {
    let rig = with_owners_photo();
    shell(&rig, "", "echo x > /sdcard/B/photo.png; mv /sdcard/DCIM /sdcard/B");
    rig.ctl("files write /sdcard/B/photo.png x").refused("needs the delete rule");

    rig.ctl(&format!("files append /sdcard/B/photo.png {}", "e".repeat(200))).ok();
    rig.ctl("files edit /sdcard/B/photo.png e '' --all").refused("needs the delete rule");
    rig.ctl("files edit /sdcard/B/photo.png pixels dots --all").ok();
}
