//! The model that reads labels, and its training.

use std::path::Path;

use crate::screen::Screen;

fn examples() -> Vec<(String, String)> {
    let paths = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("labels")).unwrap();
    let read = |path: &Path| (path.display().to_string(), std::fs::read_to_string(path).unwrap());
    let mut files: Vec<_> = paths.map(|entry| read(&entry.unwrap().path())).collect();
    files.sort();
    files
}

#[test]
fn the_model_is_made_from_the_examples_and_is_small() {
    let files = examples();
    assert_eq!(phoned_policy::is_current(&files), Ok(true), "run `cargo run -p phoned-policy --example train`");
    assert!(files.len() >= 22 && include_bytes!("../../labels.bin").len() < 1_000_000);
}

#[test]
fn training_does_not_depend_on_how_a_file_was_saved_and_names_a_bad_line() {
    let train = |text: &str| phoned_policy::train(&[("xx.txt".to_owned(), text.to_owned())]);
    let clean = train("[send]\nFrob | Frob it\n[harmless]\nNitz\n").unwrap();
    assert_eq!(train("\u{feff}[harmless] \r\nNitz |\r\n\r\n[send]\r\nFrob it|Frob").unwrap(), clean);
    assert_ne!(train("[pay]\nFrob | Frob it\n[harmless]\nNitz\n").unwrap(), clean);
    assert_eq!(train("# A\n[sned]\nFrob").unwrap_err(), "xx.txt, line 2: there is no class `sned`");
}

#[test]
fn a_guess_names_the_word_that_it_rests_on() {
    let reason = Screen::new("Button @ 'Eski tarifleri sil'").tap().reason;
    assert_eq!(reason, "it reads like a label that destroys data, above all for the word “sil”");
}
