//! The button that says yes to a dialog.

use phoned_wire::Flags;

use super::unsure;
use crate::read::{Control, Dialog, Page, is_field, same_row};
use crate::text::Folded;
use crate::words::{Cue, Finding};
use crate::{NodeId, Rule};

/// A dialog has room for this many answers.
const MAX_ANSWERS: usize = 3;

pub(super) fn finding<'a>(page: &Page<'a>, control: &Control) -> Option<Finding<'a>> {
    if control.is_passive
        || control.text_count > 1
        || is_menu_item(page, control)
        || page.node(control.id).id == "android:id/button2"
    {
        return None;
    }
    let dialog = page.dialog_around(control.id);
    let Some(dialog) = dialog.filter(|dialog| is_answer(page, control, dialog)) else {
        return bare_confirm(page, control);
    };
    let (is_positive, is_harmless) =
        (is_positive(page, control.id), page.is_known_harmless(control) && is_mild(page, control));
    let yes = Cue::Proceed | Cue::Commit;
    let is_plain_yes = page.name_meaning(control, yes).has(yes);
    // Beside a Cancel, "No" and "Don't save" do something.
    let is_no = page.name_meaning(control, Cue::No).has(Cue::No);
    // Under "Cancel your order?" the answers may be Keep and Cancel, and under "Clear history?" one is Clear.
    let is_echo = control.names().any(|line| dialog.repeats(&line.folded));
    if page.backs_out(control.id)
        && !((is_echo || is_positive || is_no) && answers(page, control, &dialog).any(|id| page.backs_out(id)))
    {
        return None;
    }
    if (is_harmless && !is_positive && !is_echo) || (dialog.reports(page.words()) && is_plain_yes) {
        return None;
    }
    let charge = Finding::new(Rule::Pay, "it says yes to a dialog that shows a sum");
    let named = dialog.rule(page.words()).or_else(|| dialog.has_amount().then_some(charge)).or_else(|| dialog.guess());
    let only_keeps_choices =
        (is_plain_yes || page.has_empty_words(control)) && !dialog.has_question && has_choices(page, &dialog);
    let is_free = only_keeps_choices || is_harmless;
    let found =
        named.or_else(|| unsure("it says yes to a dialog that is not known to be harmless").filter(|_| !is_free));
    found.map(|finding| Finding { is_answer: true, ..finding })
}

/// "Clear" and "Stop" are harmless on a toolbar, but nobody is asked twice about those.
fn is_mild(page: &Page, control: &Control) -> bool {
    !page.name_meaning(control, Cue::Ends).has(Cue::Ends) && !page.backs_out(control.id)
}

/// The rows of a dialog's list are choices, and each is judged by its own words.
fn is_menu_item(page: &Page, control: &Control) -> bool {
    !control.is_button
        && page.list_around(control.id).is_some_and(|list| page.node(list).class_name().ends_with("ListView"))
}

fn is_positive(page: &Page, id: NodeId) -> bool {
    page.node(id).id_name() == "button1" || page.id_has(id, &["positive"])
}

/// Whether the control is one of the answers to what the text above it asks.
fn is_answer(page: &Page, control: &Control, dialog: &Dialog) -> bool {
    let bounds = page.bounds(control.id);
    if !page.prose().any(|id| page.outline.is_within(id, dialog.panel) && page.bounds(id).center().y < bounds.top) {
        return false;
    }
    let others: Vec<_> = answers(page, control, dialog).collect();
    let has_no = others.iter().any(|id| page.backs_out(*id));
    let is_few = others.len() < MAX_ANSWERS;
    // In a language that is not known, a few lines over two buttons are all that shows of a dialog.
    let buttons = || page.buttons().filter(|id| page.outline.is_within(*id, dialog.panel));
    let is_bare_pair = others.len() == 1 && dialog.is_brief() && buttons().nth(MAX_ANSWERS).is_none();
    let has_composer = || page.composers().iter().any(|id| page.outline.is_within(*id, dialog.panel));
    let is_in_list = page.list_around(control.id).is_some_and(|list| !page.outline.is_within(list, dialog.panel));
    is_few
        && match () {
            () if is_positive(page, control.id) || page.floats() => dialog.has_question || !others.is_empty(),
            () if has_composer() => false,
            () if dialog.has_question => {
                has_no
                    || (!others.is_empty()
                        && !is_in_list
                        && !page.is_in_bar(control)
                        && (control.is_worded || page.spans(control.id, 5)))
            }
            () if has_no && !dialog.fills_display => true,
            // The pages of a tour have Skip and Next.
            () if page.says_nothing(control) => has_no && dialog.heading_rule(page.words()).is_some(),
            () => has_no || (is_bare_pair && !is_in_list && !page.is_in_bar(control)),
        }
}

/// The other worded buttons in the control's row, or stacked with it.
fn answers(page: &Page, control: &Control, dialog: &Dialog) -> impl Iterator<Item = NodeId> {
    let (id, bounds, panel) = (control.id, page.bounds(control.id), dialog.panel);
    page.buttons().filter(move |other| {
        let (theirs, outline) = (page.bounds(*other), page.outline);
        let is_near = theirs.center().y.abs_diff(bounds.center().y) <= bounds.height().unsigned_abs().saturating_mul(3);
        let is_stacked = is_near && theirs.left < bounds.right && bounds.left < theirs.right;
        let is_worded = || page.texts_in(*other).iter().take(2).any(|text| Folded::new(page.says(*text)).words() > 0);
        outline.is_within(*other, panel)
            && !outline.is_within(*other, id)
            && !outline.is_within(id, *other)
            && (same_row(theirs, bounds) || is_stacked)
            && !page.node(*other).is(Flags::CHECKABLE)
            && is_worded()
    })
}

/// Whether it is a picker or a small form, whose OK keeps what was chosen. One check box is "Don't ask again".
fn has_choices(page: &Page, dialog: &Dialog) -> bool {
    let parts = || page.outline.subtree(dialog.panel).map(|id| page.node(id));
    let is_picker = |class: &str| ["Picker", "Seek", "Spinner", "Grid"].iter().any(|part| class.contains(part));
    parts().any(|node| is_field(node) || is_picker(node.class_name()))
        || parts().filter(|node| node.is(Flags::CHECKABLE)).count() > 1
}

/// A button that says only "Confirm", on a page that does not say what.
fn bare_confirm<'a>(page: &Page<'a>, control: &Control) -> Option<Finding<'a>> {
    let confirms = page.name_meaning(control, Cue::Commit).has(Cue::Commit) && !page.floats();
    unsure("it confirms something, and the screen does not say what")
        .filter(|_| confirms && page.fields.is_empty() && page.texts.len() > 1)
}
