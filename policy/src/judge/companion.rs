//! Keeps agents from switching off the companion, which is the owner's Pause button.
//!
//! It goes by the app's name, which no language translates, and not by the words on the buttons.

use crate::read::{Control, Page, same_row, says};
use crate::text::clean;
use crate::words::{Cue, Strength};
use crate::{NodeId, Rule};

const PACKAGE: &str = "app.phoned.companion";
const LABEL: &str = "phoned";

/// Parts of the names of the packages that manage apps, on stock Android and on the makers' skins.
const MANAGERS: &[&str] = &[
    "settings",
    "packageinstaller",
    "permissioncontroller",
    "com.samsung.accessibility",
    "com.samsung.android.lool",
    "securitycenter",
    "safecenter",
    "systemmanager",
    "permissionmanager",
    "powerkeeper",
    "com.oplus.battery",
    "com.iqoo.secure",
];
/// These can remove or stop an app too, but mostly do other things.
const SHELLS: &[&str] = &["launcher", "com.miui.home", "com.android.systemui", "com.android.vending"];

const CHANGES_IT: &str = "only the owner may switch off, stop, restrict or uninstall the phoned companion";

fn names_it(text: &str) -> bool {
    clean(text).split(|c: char| !c.is_ascii_alphanumeric()).any(|word| word.eq_ignore_ascii_case(LABEL))
}

/// Its overlays are the owner's. Its ordinary screens have nothing that changes it.
pub(super) fn forbids_window(page: &Page) -> Option<String> {
    (page.window().package == PACKAGE && page.window().kind != phoned_wire::WindowKind::Application)
        .then(|| "the companion's own controls are for the owner's finger".to_owned())
}

pub(super) fn forbids_link(link: &str) -> Option<String> {
    link.to_lowercase().contains(PACKAGE).then(|| CHANGES_IT.to_owned())
}

/// A launcher offers Uninstall and Pause app as actions of the icon, with no page of their own.
pub(super) fn forbids_action(page: &Page, view: NodeId) -> Option<String> {
    let is_about_it = || page.texts_in(view).iter().any(|id| names_it(page.says(*id)));
    ((page.package_has(MANAGERS) || page.package_has(SHELLS)) && is_about_it()).then(|| CHANGES_IT.to_owned())
}

/// `control` is `None` where the touch is on nothing that the tree shows.
pub(super) fn forbids(page: &Page, control: Option<&Control>, rule: Option<Rule>) -> Option<String> {
    let is_manager = page.package_has(MANAGERS) || page.window().package == "android";
    if !is_manager && !page.package_has(SHELLS) {
        return forbids_window(page);
    }
    let backs_out = control.is_some_and(|control| {
        let is_up = page.node(control.id).text.is_empty() && page.bounds(control.id).top < page.display.height() / 8;
        let named = page.name_meaning(control, Cue::Decline | Cue::Harmless);
        // "Deny" and "Don't allow" decline too, and on the companion's page they take a permission away.
        let cancels = named.has(Cue::Decline) && page.dialog_around(control.id).is_some_and(|dialog| dialog.asks);
        !control.is_toggle && (cancels || (is_up && named.reaches(Cue::Harmless, Strength::Exact)))
    });
    let mentions: Vec<_> = page.texts.iter().copied().filter(|id| names_it(says(page.node(*id)))).collect();
    let is_about_it = names_it(&page.window().title) || mentions.iter().any(|id| page.is_prose(*id));
    let forbidden = match control {
        _ if backs_out => false,
        _ if is_manager && is_about_it => true,
        Some(control) => {
            let in_its_row = mentions.iter().any(|id| same_row(page.bounds(*id), page.bounds(control.id)));
            // Its row in a list of apps only opens its page; a switch or a button in that row acts at once.
            let acts = control.is_toggle || (control.is_button && !page.package_has(&["launcher", "home"]));
            (in_its_row && acts) || (rule == Some(Rule::Delete) && (is_about_it || in_its_row))
        }
        None => false,
    };
    forbidden.then(|| CHANGES_IT.to_owned()).or_else(|| super::debugging::forbids(page, control))
}
