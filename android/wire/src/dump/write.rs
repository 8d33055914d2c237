//! Writes a tree as `uiautomator dump` does.

use std::fmt::Write;

use super::FLAG_ATTRIBUTES;
use crate::{Flags, Node, Tree};

/// From this API level a dump has `drawing-order` and `hint`.
const API_WITH_HINTS: u32 = 36;

/// The XML that Android `api_level` writes for `tree`: the active window alone.
pub fn write(tree: &Tree, api_level: u32) -> String {
    let mut xml = String::from("<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>");
    let _ = write!(xml, "<hierarchy rotation=\"{}\">", tree.rotation);
    if let Some(window) = tree.windows.iter().find(|window| window.active) {
        // For each open level, how many children it has had.
        let mut children_so_far = vec![0];
        // A link is a piece of a text, and no view.
        let views: Vec<_> = window.nodes.iter().filter(|node| !node.is(Flags::LINK)).collect();
        for (position, node) in views.iter().enumerate() {
            let level = children_so_far.len() - 1;
            write_start(&mut xml, node, children_so_far[level], &window.package, api_level);
            children_so_far[level] += 1;
            let next_level = views.get(position + 1).map_or(0, |next| usize::from(next.depth));
            if next_level > level {
                xml.push('>');
                children_so_far.push(0);
            } else {
                xml.push_str(" />");
                xml.push_str(&"</node>".repeat(level - next_level));
                children_so_far.truncate(next_level + 1);
            }
        }
    }
    xml + "</hierarchy>"
}

fn write_start(xml: &mut String, node: &Node, index: usize, package: &str, api_level: u32) {
    xml.push_str("<node");
    if node.flags.contains(Flags::CLICKABLE | Flags::ENABLED) && node.text.is_empty() && node.description.is_empty() {
        write_attribute(xml, "NAF", "true");
    }
    write_attribute(xml, "index", &index.to_string());
    write_attribute(xml, "text", &node.text);
    write_attribute(xml, "resource-id", &node.id);
    write_attribute(xml, "class", &node.class);
    write_attribute(xml, "package", package);
    write_attribute(xml, "content-desc", &node.description);
    for (name, flag) in FLAG_ATTRIBUTES {
        write_attribute(xml, name, if node.is(flag) { "true" } else { "false" });
    }
    write_attribute(xml, "bounds", &node.bounds.to_string());
    if api_level >= API_WITH_HINTS {
        write_attribute(xml, "drawing-order", &node.drawing_order.to_string());
        write_attribute(xml, "hint", &node.hint);
    }
}

/// Android single-quotes a value that holds `"`, turns what XML forbids into dots, and writes line breaks
/// and emoji as numeric references.
fn write_attribute(xml: &mut String, name: &str, value: &str) {
    let quote = if value.contains('"') { '\'' } else { '"' };
    let _ = write!(xml, " {name}={quote}");
    for character in value.chars() {
        match character {
            '&' => xml.push_str("&amp;"),
            '<' => xml.push_str("&lt;"),
            '>' => xml.push_str("&gt;"),
            '\'' if quote == '\'' => xml.push_str("&apos;"),
            '\t' | '\n' | '\r' | '\u{10000}'.. => xml.push_str(&format!("&#{};", u32::from(character))),
            '\0'..='\u{1f}' | '\u{7f}'..='\u{84}' | '\u{86}'..='\u{9f}' | '\u{fdd0}'..='\u{fddf}' => xml.push('.'),
            _ => xml.push(character),
        }
    }
    xml.push(quote);
}
