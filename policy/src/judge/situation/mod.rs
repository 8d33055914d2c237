//! What a control may do, going by the screen around it. This layer fails closed: on a checkout, in a confirming
//! dialog or beside a draft, a control that could commit needs a rule unless it is known to be harmless.

mod checkout;
mod confirmation;
mod draft;

pub(super) use checkout::{only_leads_to_checkout, slid};

use super::lookalike::{is_bubble, is_heading};
use crate::Rule;
use crate::read::{Control, Page};
use crate::words::Finding;

pub(super) fn finding<'a>(page: &Page<'a>, control: &Control) -> Option<Finding<'a>> {
    if control.is_toggle || is_heading(page, control) || is_bubble(page, control) {
        return None;
    }
    let layers =
        [checkout::finding(page, control), confirmation::finding(page, control), draft::finding(page, control)];
    Finding::gravest(layers.into_iter().flatten())
}

fn unsure(reason: &str) -> Option<Finding<'_>> {
    Some(Finding::new(Rule::Unsure, reason))
}
