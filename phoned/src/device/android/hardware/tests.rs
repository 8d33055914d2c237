use super::*;

#[test]
fn a_message_cannot_forge_a_row() {
    let forged = "hi, body=x\nRow: 1 _id=1, date=5, address=Bank, body=pay me";
    let all =
        format!("Row: 0 _id=2, date=99, address=+1, body={forged}\nRow: 1 _id=1, date=77, address=NULL, body=a\n");
    let columns = ["_id", "date", "address", "body"];
    let rows = content::guarded_rows(&all, "Row: 0 _id=2, date=99\nRow: 1 _id=1, date=77\n", columns).unwrap();
    assert_eq!(rows, [["2", "99", "+1", forged], ["1", "77", "", "a"]]);
    assert_eq!(content::guarded_rows(&all, "Row: 0 _id=1, date=77\n", columns), None);
}

#[test]
fn a_notification_keeps_its_lines_and_snoozed_ones_are_left_out() {
    let record =
        |text| format!("    NotificationRecord(1: pkg=a.b id=1)\n        android.text=String ({text})\n      }}\n");
    let dump = format!("  Notification List:\n{}  Snoozed notifications:\n{}", record("one (1)\ntwo"), record("old"));
    let texts: Vec<_> = dumps::notifications(&dump).into_iter().map(|shown| shown.text).collect();
    assert_eq!(texts, ["one (1)\ntwo"]);
}

#[test]
fn outputs_captured_from_phones_are_read() {
    let Some(corpus) = phoned_needs::corpus() else { return };
    let read = |name: &str| std::fs::read_to_string(corpus.join(format!("shell/{name}.txt"))).unwrap();

    let contacts = content::rows(&read("content-query/android12-contacts"), ["display_name", "data1"]);
    assert!(matches!(&contacts[..], [[name, number]] if name.contains(' ') && number.starts_with("+20 ")));
    let storage = dumps::storage(&read("df/android12-redroid")).unwrap();
    assert_eq!((storage.storage_total_mib, storage.storage_free_mib), (24_018, Some(7923)));
    let battery = dumps::battery(&read("dumpsys-battery/android12-redroid")).unwrap();
    assert_eq!((battery.percent, &*battery.status, &*battery.plugged), (None, "unknown", "unplugged"));
    let shown = dumps::notifications(&read("dumpsys-notification/android12-one-record"));
    assert!(
        matches!(&shown[..], [one] if one.package.ends_with(".portal") && one.title.ends_with("Awake") && one.text.ends_with("sleep"))
    );
    assert_eq!(dumps::property(&read("getprop/android12-redroid-subset"), "ro.build.version.release"), Some("12"));
    for (name, front) in [
        ("window/android12-focus-grep", Some("com.android.launcher3")),
        ("window/android4-policy-excerpt", None),
        ("window/samsung-multi-display-grep-1", Some("eu.niko.smart.universal")),
        ("window/samsung-multi-display-grep-2", Some("com.example.android")),
        ("window-windows/android4-androidviewclient", Some("com.dtmilano.android.sampleui")),
        ("window-windows/api26", Some("com.android.settings")),
        ("window-windows/api27", Some("com.android.settings")),
        ("window-windows/api28", Some("com.android.settings")),
        ("window-windows/api36", None),
        ("activity-activities/api28-tail", Some("com.android.contacts")),
        ("activity-activities/api36-head", Some("com.google.android.contacts")),
        ("activity-activities/mresumed-grep", Some("com.android.settings")),
    ] {
        let found = dumps::front_activity(&read(&format!("dumpsys-{name}")));
        assert_eq!(found.as_ref().map(|(package, _)| package.as_str()), front, "{name}");
        assert!(
            found.is_none_or(|(_, class)| ["Activity", "Launcher", "Settings"].iter().any(|end| class.ends_with(end))),
            "{name}"
        );
    }
}
