//! adb from another network, with a token and no adb key or server.

use phoned_tests::*;

use crate::*;

#[test]
fn adb_works_from_another_network_that_has_only_a_token() {
    let Some((near, far)) = Namespace::pair().filter(|_| have("adb")) else { return };
    near.wire_to(&far, "eth0", "192.0.2");
    let (daemon, laptop) = (Daemon::new(None), Daemon::new(None));
    let _running = near.start_phone(&daemon, "0.0.0.0:8765");
    let line = Ran::of(&mut daemon.as_local_owner("token create laptop --allow files,shell")).ok();
    Ran::of(&mut far.run(laptop.phonectl(line.strip_prefix("phonectl ").unwrap()))).ok();

    std::fs::write(laptop.path("a.apk"), [b"PK\x03\x04".as_slice(), &noise(300_000)].concat()).unwrap();
    let script = "set -e; adb devices; adb shell am start -a android.intent.action.VIEW -d https://example.org
        adb shell uiautomator dump /dev/tty | grep -q com.example.browser; adb exec-out screencap -p > screen.png
        adb push a.apk /sdcard/; adb pull /sdcard/a.apk b; cmp a.apk b; adb install a.apk; adb shell pm list packages";
    let said = Ran::of(&mut far.run(guarded(&laptop, "--allow files,shell", script))).ok();
    assert!(said.contains("\tdevice") && said.contains("package:com.example.installed"), "{said}");
    assert_eq!(image::open(laptop.path("screen.png")).unwrap().height(), 2400);
    assert!(!laptop.path(".android/adbkey").exists());
}
