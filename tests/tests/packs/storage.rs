//! The `files` and `shell` packs.

use phoned_tests::has;
use serde_json::json;

use crate::{configured, granted};

#[test]
fn files_and_the_shell_are_tools() {
    let rig = configured(r#"allow = ["files", "delete", "shell", "private"]"#);
    let (path, long) = ("Documents/a b.txt", format!("a{}", "é".repeat(7000)));
    for (name, arguments, said) in [
        ("write_file", json!({ "path": path, "text": "one\n" }), "kind=file size=4 modified=20"),
        ("write_file", json!({ "path": path, "text": "[done]\n", "append": true }), "size=11"),
        ("edit_file", json!({ "path": path, "old_text": "one\n", "new_text": "two\n" }), "replaced=1"),
        ("read_file", json!({ "path": path }), "| two\n| [done]\n"),
        ("grep_files", json!({ "path": "Documents", "pattern": "t.o" }), "line=1 text=\"two\""),
        ("make_folder", json!({ "path": "Documents/old" }), "[done]"),
        ("move_file", json!({ "path": path, "to": "Documents/old" }), "old/a b.txt"),
        ("find_files", json!({ "path": "Documents", "name": "*.txt" }), "files: 1\n"),
        ("list_files", json!({ "limit": 1 }), "[there is more; "),
        ("delete_file", json!({ "path": "Documents/old", "recursive": true }), "[done]"),
        ("list_files", json!({ "path": "Documents" }), "files: 0"),
        ("write_file", json!({ "path": "long", "text": long }), "size=14001"),
        ("read_file", json!({ "path": "long" }), "é\n[14001 bytes in all; read on with offset 11999]"),
        ("read_file", json!({ "path": "long", "offset": 11999 }), "| éé"),
        ("write_file", json!({ "path": "a.apk", "text": "PK\u{3}\u{4}\0" }), "size=5"),
        ("read_file", json!({ "path": "a.apk" }), "[not text: 5 bytes]"),
        ("install_app", json!({ "path": "a.apk" }), "[done]"),
        ("shell", json!({ "line": "pm list packages | grep installed" }), "[exit 0]\n| package:com.example.installed"),
        ("clear_app", json!({ "package": "com.example.feed" }), "[done]"),
        ("shell", json!({ "line": "cat; nope", "stdin": "fed" }), "[exit 127]\n| fed\n[stderr]\n| "),
        ("shell", json!({ "line": "yes | head -n 20000" }), "of 20000 lines; pipe it through grep or head]"),
    ] {
        has(granted(&rig, name, arguments).ok(), said);
    }
    granted(&rig, "read_file", json!({ "path": path })).refused("NOT_FOUND");
}
