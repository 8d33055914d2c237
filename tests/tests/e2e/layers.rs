//! A program's top-level modules import in one direction.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use phoned_tests::repository;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

#[test]
fn the_agents_modules_import_downwards() {
    check(
        "agent/src",
        &[
            "cli", "mcp", "serve", "run", "task", "macros", "record", "model", "tools", "operator", "event", "checks",
            "config", "notes", "outcome", "speaker", "usage", "screen", "folders", "files",
        ],
    );
}

#[test]
fn the_daemons_modules_import_downwards() {
    check(
        "phoned/src",
        &["tests", "inspect", "daemon", "rpc", "ops", "gate", "privacy", "owner", "lease", "device", "screen", "store"],
    );
}

/// `order` lists every top-level module in `folder`, highest first. A module may name only itself and later ones.
#[track_caller]
fn check(folder: impl AsRef<Path>, order: &[&str]) {
    let faults = faults(&repository().join(folder), order);
    assert!(faults.is_empty(), "imports must point down the list:\n{}", faults.join("\n"));
}

fn faults(folder: &Path, order: &[&str]) -> Vec<String> {
    let (mut faults, mut missing) = (BTreeSet::new(), BTreeSet::from_iter(order.iter().copied()));
    for file in sources(folder, "") {
        let modules: Vec<_> = file.trim_end_matches(".rs").trim_end_matches("/mod").split('/').collect();
        if modules == ["main"] || modules == ["lib"] {
            continue;
        }
        missing.remove(modules[0]);
        let Some(rank) = order.iter().position(|module| *module == modules[0]) else {
            faults.insert(format!("{} is not in the list", modules[0]));
            continue;
        };
        let names = root_names(fs::read_to_string(folder.join(&file)).unwrap().parse().unwrap(), modules.len());
        let upward = names.iter().filter(|name| !order[rank..].contains(&name.as_str()));
        faults.extend(upward.map(|name| format!("{file} names crate::{name}")));
    }
    faults.extend(missing.iter().map(|module| format!("{module} is in the list and has no file")));
    Vec::from_iter(faults)
}

/// The Rust files in `folder` and below, each as `prefix` and its path from there.
fn sources(folder: &Path, prefix: &str) -> Vec<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.path().is_dir() {
            files.extend(sources(&entry.path(), &format!("{name}/")));
        } else if name.ends_with(".rs") {
            files.push(name);
        }
    }
    files
}

/// What `code` names in the crate's root, from a module that is `depth` levels below the root. Tokens leave out
/// comments and strings, and unlike a syntax tree they show the inside of macros.
fn root_names(code: TokenStream, depth: usize) -> Vec<String> {
    let (tokens, mut names) = (Vec::from_iter(code), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => {
                let is_module = matches!(&tokens[..at], [.., TokenTree::Ident(word), _] if word == "mod");
                names.extend(root_names(group.stream(), depth + usize::from(is_module)));
            }
            TokenTree::Ident(word) if word == "crate" || word == "super" => names.extend(follow(&tokens[at..], depth)),
            _ => {}
        }
    }
    names
}

/// What `path` names in the crate's root. A glob is named `*`, which is in no list.
fn follow(path: &[TokenTree], depth: usize) -> Vec<String> {
    match path {
        [TokenTree::Ident(word), colon, _, rest @ ..] if is(colon, ':') && word == "crate" => follow(rest, 0),
        [TokenTree::Ident(word), colon, _, rest @ ..] if is(colon, ':') && word == "super" => {
            follow(rest, depth.saturating_sub(1))
        }
        [TokenTree::Group(group), ..] if group.delimiter() == Delimiter::Brace => {
            let paths = Vec::from_iter(group.stream());
            paths.split(|token| is(token, ',')).flat_map(|path| follow(path, depth)).collect()
        }
        [name, ..] if depth == 0 => vec![name.to_string()],
        _ => Vec::new(),
    }
}

fn is(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(found) if found.as_char() == mark)
}

/// A crate with the modules `high`, `middle` and `low`, and `code` in `file`.
fn sample(file: &str, code: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (file, code) in [("main.rs", ""), ("high.rs", ""), ("middle/mod.rs", ""), ("low.rs", ""), (file, code)] {
        let path = folder.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, code).unwrap();
    }
    folder
}

#[test]
fn an_upward_import_is_found_however_it_is_written() {
    for (file, code, named) in [
        ("low.rs", "use crate::middle::A;", Some("middle")),
        ("low.rs", "use super::high;", Some("high")),
        ("low.rs", "use crate::*;", Some("*")),
        ("low.rs", "fn f() { println!(\"{}\", crate::high::A); }", Some("high")),
        ("low.rs", "macro_rules! m { () => { $crate::high::A } }", Some("high")),
        ("low.rs", "mod tests { use super::super::high; }", Some("high")),
        ("middle/mod.rs", "use crate::{low::{A, B},\n high::{self, C}};", Some("high")),
        ("middle/mod.rs", "use super::{low, high};", Some("high")),
        ("middle/part.rs", "use super::super::high::A;", Some("high")),
        ("middle/part.rs", "use super::{A, super::high};", Some("high")),
        ("middle/part.rs", "use super::high; use crate::{middle::A, low::{high, B}};", None),
        ("low.rs", "mod tests { use super::*; }", None),
        ("low.rs", "/// See crate::high.\npub(crate) const A: &str = \"crate::high\";", None),
        ("main.rs", "use crate::high;", None),
    ] {
        let expected = Vec::from_iter(named.map(|name| format!("{file} names crate::{name}")));
        assert_eq!(faults(sample(file, code).path(), &["high", "middle", "low"]), expected, "{code}");
    }
}

#[test]
#[should_panic = "gone is in the list and has no file\nlow is not in the list"]
fn a_list_that_is_out_of_date_fails() {
    check(sample("low.rs", "").path(), &["high", "middle", "gone"]);
}
