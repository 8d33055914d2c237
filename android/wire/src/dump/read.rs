//! Reads a dump as phones and other tools really produce it: with text around it, in UTF-16, with several
//! windows, with class names for tags, and with characters that XML forbids.

use std::borrow::Cow;
use std::cmp::Reverse;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::FLAG_ATTRIBUTES;
use crate::{Flags, MAX_DEPTH, MAX_NODES, Node, Tree, Window, WindowKind};

/// Largest dump that is read. The largest captured from a real phone has 781 KB.
pub const MAX_DUMP_BYTES: usize = 32 << 20;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DumpError {
    #[error("the dump is empty")]
    Empty,
    #[error("uiautomator gave up because the screen never stopped changing")]
    NeverIdle,
    #[error("uiautomator found no window")]
    NoWindow,
    #[error("there is no <hierarchy> element, so this is not a uiautomator dump")]
    NoHierarchy,
    #[error("the dump is cut off before </hierarchy>")]
    Cut,
    #[error("the dump is not well-formed XML: {0}")]
    Malformed(String),
    #[error("the dump is larger than the limit of {} MiB", MAX_DUMP_BYTES >> 20)]
    TooLarge,
    #[error("the dump is nested deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error("the dump has more than the limit of {MAX_NODES} nodes")]
    TooManyNodes,
}

/// Parses the first dump in `bytes`, which may be all that `uiautomator dump` printed.
pub fn parse(bytes: &[u8]) -> Result<Tree, DumpError> {
    if bytes.len() > MAX_DUMP_BYTES {
        return Err(DumpError::TooLarge);
    }
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    let hierarchy = text.find("<hierarchy").ok_or_else(|| explain_missing_xml(&text))?;
    let start = text[..hierarchy].find("<displays").unwrap_or(hierarchy);

    let mut reader = Reader::from_str(&text[start..]);
    let mut builder = TreeBuilder::default();
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) => builder.open(&tag)?,
            Ok(Event::Empty(tag)) => {
                builder.open(&tag)?;
                builder.close();
            }
            Ok(Event::End(_)) => builder.close(),
            Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_)) => return Err(DumpError::Cut),
            Ok(_) => continue,
            Err(error) => return Err(malformed(error)),
        }
        if builder.open_tags == 0 {
            return Ok(builder.finish());
        }
    }
}

/// Only consulted when there is no XML, so a label that quotes one of these messages is never taken for it.
fn explain_missing_xml(text: &str) -> DumpError {
    if text.trim().is_empty() {
        DumpError::Empty
    } else if text.contains("could not get idle state") {
        DumpError::NeverIdle
    } else if text.contains("null root node") {
        DumpError::NoWindow
    } else if text.contains("<?xml") && !text.contains("</") {
        DumpError::Cut
    } else {
        DumpError::NoHierarchy
    }
}

fn malformed(error: impl ToString) -> DumpError {
    DumpError::Malformed(error.to_string())
}

#[derive(Default)]
struct TreeBuilder {
    tree: Tree,
    /// Each window's layer, in the `--windows` form.
    layers: Vec<Option<i32>>,
    /// The `<window>` tag around the coming root node, with its layer.
    announced: Option<(Window, i32)>,
    displays_seen: usize,
    open_tags: usize,
    open_nodes: u16,
    /// For each open tag of a view, whether that view is shown. A web page has views that are, inside one that is not.
    shown: Vec<bool>,
    /// How many open tags belong to a subtree that is being left out.
    skipped: usize,
    nodes_seen: usize,
}

impl TreeBuilder {
    fn open(&mut self, tag: &BytesStart) -> Result<(), DumpError> {
        self.open_tags += 1;
        if self.open_tags > usize::from(MAX_DEPTH) {
            return Err(DumpError::TooDeep);
        }
        match tag.name().0 {
            _ if self.skipped > 0 => self.skipped += 1,
            _ if self.open_nodes > 0 => self.open_node(tag)?,
            "displays" => {}
            "display" => {
                // Input goes to the default display, which is listed first.
                self.displays_seen += 1;
                self.skipped = usize::from(self.displays_seen > 1);
            }
            "window" => self.announced = Some(read_window(tag)?),
            "hierarchy" => for_each_attribute(tag, |key, value| match key {
                "rotation" => self.tree.rotation = value.parse::<u8>().unwrap_or(0) % 4,
                "width" => self.tree.width = value.parse().unwrap_or(0),
                "height" => self.tree.height = value.parse().unwrap_or(0),
                _ => {}
            })?,
            _ => self.open_node(tag)?,
        }
        Ok(())
    }

    fn open_node(&mut self, tag: &BytesStart) -> Result<(), DumpError> {
        self.nodes_seen += 1;
        if self.nodes_seen > MAX_NODES {
            return Err(DumpError::TooManyNodes);
        }
        let (node, package, shown) = read_node(tag, self.open_nodes)?;
        let is_shown = shown.or(self.shown.last().copied()).unwrap_or(true);
        if !is_shown && self.open_nodes == 0 {
            self.skipped = 1;
            return Ok(());
        }
        self.shown.push(is_shown);
        if !is_shown {
            return Ok(());
        }
        if self.open_nodes == 0 {
            let (mut window, layer) = match self.announced.take() {
                Some((window, layer)) => (window, Some(layer)),
                None => (Window { kind: kind_by_package(&package), bounds: node.bounds, ..Window::default() }, None),
            };
            window.package = package;
            self.tree.windows.push(window);
            self.layers.push(layer);
        }
        if let Some(window) = self.tree.windows.last_mut() {
            window.nodes.push(node);
        }
        self.open_nodes += 1;
        Ok(())
    }

    fn close(&mut self) {
        self.open_tags = self.open_tags.saturating_sub(1);
        if self.skipped > 0 {
            self.skipped -= 1;
        } else if self.shown.pop() == Some(true) {
            self.open_nodes -= 1;
        }
    }

    /// Puts the topmost window first. Tools that list several roots keep no order, so there it is inferred:
    /// system windows lie over the keyboard, that over apps, and a dialog is smaller than what it covers.
    fn finish(mut self) -> Tree {
        let order_is_known = self.layers.iter().any(Option::is_some);
        let mut layered: Vec<_> = self.layers.into_iter().zip(self.tree.windows).collect();
        layered.sort_by_key(|(layer, window)| {
            let rank = [WindowKind::System, WindowKind::Keyboard].iter().position(|kind| *kind == window.kind);
            (Reverse(*layer), rank.unwrap_or(usize::MAX), window.bounds.area())
        });
        self.tree.windows = layered.into_iter().map(|(_, window)| window).collect();
        if !order_is_known {
            let windows = &mut self.tree.windows;
            // The handle of a side panel is smaller than any dialog, and nobody works in it.
            let is_handle =
                |Window { bounds, .. }: &Window| bounds.width() * 3 < bounds.height() && bounds.width() < 150;
            let apps = windows.iter().enumerate().filter(|(_, window)| window.kind == WindowKind::Application);
            let front = apps.min_by_key(|(_, window)| is_handle(window)).map_or(0, |(index, _)| index);
            if let Some(window) = windows.get_mut(front) {
                (window.active, window.focused) = (true, true);
            }
        }
        self.tree
    }
}

fn kind_by_package(package: &str) -> WindowKind {
    const KEYBOARDS: [&str; 6] = ["inputmethod", "honeyboard", "swiftkey", "keyboard", "com.baidu.input", "imehelper"];
    if package == "com.android.systemui" {
        WindowKind::System
    } else if package.ends_with(".ime") || KEYBOARDS.iter().any(|name| package.contains(name)) {
        WindowKind::Keyboard
    } else {
        WindowKind::Application
    }
}

fn read_window(tag: &BytesStart) -> Result<(Window, i32), DumpError> {
    let (mut window, mut layer) = (Window::default(), 0);
    for_each_attribute(tag, |key, value| match key {
        "title" => window.title = unescape(value).into_owned(),
        "bounds" => window.bounds = value.parse().unwrap_or_default(),
        "active" => window.active = value == "true",
        "focused" => window.focused = value == "true",
        "layer" => layer = value.parse().unwrap_or(0),
        "type" => {
            window.kind = match value {
                "1" | "TYPE_APPLICATION" => WindowKind::Application,
                "2" | "TYPE_INPUT_METHOD" => WindowKind::Keyboard,
                "3" | "TYPE_SYSTEM" => WindowKind::System,
                _ => WindowKind::Other,
            }
        }
        _ => {}
    })?;
    Ok((window, layer))
}

/// The node and, for a root, its package, and whether it is shown, if the tool says.
fn read_node(tag: &BytesStart, depth: u16) -> Result<(Node, String, Option<bool>), DumpError> {
    // Some tools write few attributes, and a view is enabled unless it says otherwise.
    let mut node = Node { depth, flags: Flags::ENABLED, ..Node::default() };
    let (mut package, mut shown) = (String::new(), None);
    for_each_attribute(tag, |key, value| match key {
        "text" => node.text = unescape(value).into_owned(),
        "resource-id" => node.id = unescape(value).into_owned(),
        "class" => node.class = unescape(value).into_owned(),
        "content-desc" => node.description = unescape(value).into_owned(),
        "hint" => node.hint = unescape(value).into_owned(),
        "bounds" => node.bounds = value.parse().unwrap_or_default(),
        "drawing-order" => node.drawing_order = value.parse().unwrap_or(0),
        "package" if depth == 0 => package = unescape(value).into_owned(),
        "visible-to-user" | "displayed" => shown = Some(value != "false"),
        "error" => node.error = unescape(value).into_owned(),
        "state-description" => node.state = unescape(value).into_owned(),
        "content-invalid" => node.flags.set(Flags::INVALID, value == "true"),
        _ => {
            if let Some((_, flag)) = FLAG_ATTRIBUTES.iter().find(|(name, _)| *name == key) {
                node.flags.set(*flag, value == "true");
            }
        }
    })?;
    if node.class.is_empty() && tag.name().0 != "node" {
        node.class = tag.name().0.to_owned();
    }
    let class = node.class_name();
    if class.ends_with("EditText") || class.ends_with("AutoCompleteTextView") || class == "SearchAutoComplete" {
        node.flags |= Flags::EDITABLE;
        node.flags.set(Flags::SHOWING_HINT, !node.hint.is_empty() && node.text == node.hint);
    }
    Ok((node, package, shown))
}

fn for_each_attribute(tag: &BytesStart, mut visit: impl FnMut(&str, &str)) -> Result<(), DumpError> {
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(malformed)?;
        visit(attribute.key.0, &attribute.value);
    }
    Ok(())
}

/// A reference that XML forbids costs that reference, not the screen.
fn unescape(raw: &str) -> Cow<'_, str> {
    quick_xml::escape::unescape(raw).unwrap_or_else(|_| {
        let mut pieces = raw.split('&');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (reference, rest) = piece.split_at(piece.find(';').map_or(0, |end| end + 1));
            match quick_xml::escape::unescape(&format!("&{reference}")) {
                Ok(character) => text.push_str(&character),
                Err(_) if reference.starts_with('#') => text.push(char::REPLACEMENT_CHARACTER),
                Err(_) => text.extend(["&", reference]),
            }
            text.push_str(rest);
        }
        Cow::Owned(text)
    })
}
