//! A screen's baseline, and how a later read differs from it.

use std::collections::BTreeMap;

use phoned_proto::text::one_line;
use phoned_proto::v1::View;

use super::field::{DataField, FieldSelector};
use super::view_tree::{bounds, by_id, shown_id, shown_value};

const MAX_IDS: usize = 200;

/// Such as `followers = "TextView at 40,216"`.
pub fn baseline(views: &[View]) -> BTreeMap<String, String> {
    let firsts = by_id(views).into_iter().filter(|(id, _)| !id.is_empty()).filter_map(|(_, all)| all.first().copied());
    let mark = |view: &View| (view.id.clone(), format!("{} at {},{}", view.class, bounds(view).left, bounds(view).top));
    firsts.take(MAX_IDS).map(mark).collect()
}

/// A line for each difference. None means no drift.
pub fn compare(baseline: &BTreeMap<String, String>, fields: &[DataField], views: &[View]) -> Vec<String> {
    let now = by_id(views);
    let is_new = |id: &str| !id.is_empty() && !baseline.contains_key(id);
    let mut added: Vec<_> =
        now.iter().filter(|(id, _)| is_new(id)).filter_map(|(_, all)| all.first().copied()).collect();
    let (mut lines, mut renamed) = (Vec::new(), BTreeMap::new());
    for (id, mark) in baseline.iter().filter(|(id, _)| !now.contains_key(id.as_str())) {
        match successor(id, mark, &added).map(|at| added.remove(at)) {
            Some(view) => {
                lines.push(format!(
                    "{} is gone; probably now {}: {}",
                    shown_id(id),
                    shown_id(&view.id),
                    shown_value(view)
                ));
                renamed.insert(id, &view.id);
            }
            None => lines.push(format!("{} is gone", shown_id(id))),
        }
    }
    lines.extend(added.iter().map(|view| format!("{} is new: {}", shown_id(&view.id), shown_value(view))));
    for field in fields.iter().filter(|field| field.value(views).is_null()) {
        let mended = if let FieldSelector::Id(id) = &field.selector { renamed.get(id) } else { None };
        let name = one_line(&field.name);
        lines.push(match (field.find(views), mended) {
            (Some(view), _) => format!("field {name} is no longer of its type: {}", shown_value(view)),
            (None, Some(id)) => format!("field {name} finds nothing; learn it again with {name}={}", shown_id(id)),
            (None, None) => format!("field {name} finds nothing"),
        });
    }
    lines
}

/// Which of the new views stands where the old one stood, or is named much as it was.
fn successor(id: &str, mark: &str, added: &[&View]) -> Option<usize> {
    const NEAR_PIXELS: u32 = 120;
    const ALIKE: f64 = 0.85;
    let (class, place) = mark.split_once(" at ")?;
    let (left, top) = place.split_once(',')?;
    let (left, top): (i32, i32) = (left.parse().ok()?, top.parse().ok()?);
    let distance = |view: &View| bounds(view).left.abs_diff(left).saturating_add(bounds(view).top.abs_diff(top));
    let is_like = |view: &View| distance(view) <= NEAR_PIXELS || strsim::jaro_winkler(id, &view.id) >= ALIKE;
    let likely = added.iter().enumerate().filter(|(_, view)| view.class == class && is_like(view));
    likely.min_by_key(|(_, view)| distance(view)).map(|(at, _)| at)
}
