//! What the daemon says of a screen as a whole, below its elements.

use std::collections::BTreeMap;

use phoned_proto::text::{clipped, quoted};

use super::Screen;

const MAX_TOAST_CHARS: usize = 160;

pub struct Remark<'a> {
    /// Without its brackets.
    pub text: String,
    /// The app's own words, if it quotes any.
    pub toast: Option<&'a str>,
}

pub fn of(screen: &Screen, unsettled: bool) -> Vec<Remark<'_>> {
    let (tree, is_hidden) = (screen.tree(), screen.has_hidden_window());
    let own = |text: String| Remark { text, toast: None };
    let those = |remarks: &[(bool, &str)]| {
        Vec::from_iter(remarks.iter().filter(|(applies, _)| *applies).map(|(_, text)| own((*text).to_owned())))
    };
    let mut withheld = BTreeMap::<_, usize>::new();
    screen.withheld.iter().for_each(|(hosted, why)| *withheld.entry((hosted.kind, *why)).or_default() += 1);
    let withheld = withheld.into_iter().map(|((kind, why), count)| {
        own(format!("{count} {}{} withheld: {}", kind.name(), if count == 1 { "" } else { "s" }, why.describe()))
    });
    let of_phone = those(&[
        (tree.screen_off, "the screen is off"),
        (tree.locked, "the phone is locked"),
        (screen.is_empty_display(), "the background display is empty: launch an app"),
        (
            screen.is_unreadable() && !tree.screen_off,
            "nothing readable: the app draws its own UI or withholds it; take a grid screenshot",
        ),
        (tree.keyboard().is_some(), "keyboard up"),
    ]);
    let toasts = tree.toasts.iter().map(|it| Remark { text: toast(&it.text), toast: Some(&it.text) });
    let of_read = those(&[
        (is_hidden, "incomplete: the app did not answer, or its window can be read only with adb"),
        (tree.truncated && !is_hidden, "incomplete: the app gave too much, or too slowly"),
        (screen.origin.views_hidden, "Android may be hiding sensitive views"),
        (unsettled, "still changing"),
    ]);
    withheld.chain(of_phone).chain(toasts).chain(of_read).chain(checkpoint(screen).map(own)).collect()
}

pub fn toast(text: &str) -> String {
    format!("toast {}", quoted(&clipped(text, MAX_TOAST_CHARS)))
}

fn checkpoint(screen: &Screen) -> Option<String> {
    screen.checkpoint.map(|checkpoint| format!("this is {}: only a person may go on", checkpoint.describe()))
}

/// A line to add, or nothing.
pub fn checkpoint_remark(screen: &Screen) -> String {
    checkpoint(screen).map(|remark| format!("\n[{remark}]")).unwrap_or_default()
}
