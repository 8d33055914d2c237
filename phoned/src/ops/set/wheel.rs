//! Which way to turn a picker, of which only the current entry and its two neighbours are ever known.

use crate::screen::fold;

/// Years, at the most.
pub const MAX_TURNS: usize = 150;
/// The last entries of the wheels that commonly go round: hours, days and minutes.
const USUAL_ENDS: [f64; 4] = [12.0, 23.0, 31.0, 59.0];

/// The entry above the current one, or below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Above,
    Below,
}

pub struct Entries {
    pub above: Option<String>,
    pub current: String,
    pub below: Option<String>,
}

#[derive(Clone, Default)]
pub struct Search {
    wanted: String,
    turns: usize,
    /// The way round the wheel's end that is being tried, and for how many more turns.
    detour: Option<(Side, usize)>,
    has_met_end: bool,
    /// Each entry that has been current, in order.
    pub seen: Vec<String>,
}

fn number(entry: &str) -> Option<f64> {
    entry.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

impl Entries {
    fn on(&self, side: Side) -> Option<&str> {
        if side == Side::Above { self.above.as_deref() } else { self.below.as_deref() }
    }
}

impl Search {
    pub fn new(wanted: &str) -> Self {
        Self { wanted: fold(wanted), ..Self::default() }
    }

    /// "05" is 5.
    pub fn is_wanted(&self, entry: &str) -> bool {
        fold(entry) == self.wanted || number(entry).is_some_and(|entry| Some(entry) == number(&self.wanted))
    }

    /// `None` if no more turns would reach it.
    pub fn next(&mut self, entries: &Entries) -> Option<Side> {
        let is_new = !self.seen.contains(&entries.current);
        self.seen.extend(is_new.then(|| entries.current.clone()));
        let beside =
            [Side::Above, Side::Below].into_iter().find(|side| entries.on(*side).is_some_and(|it| self.is_wanted(it)));
        let is_numeric = [&entries.above, &entries.below].into_iter().flatten().all(|entry| number(entry).is_some());
        let side = beside.or_else(|| match (number(&entries.current).filter(|_| is_numeric), number(&self.wanted)) {
            (Some(current), Some(wanted)) => self.by_number(entries, current, wanted),
            _ => self.by_name(entries, is_new),
        });
        self.turns += 1;
        side.filter(|_| self.turns <= MAX_TURNS)
    }

    fn by_number(&mut self, entries: &Entries, current: f64, wanted: f64) -> Option<Side> {
        let on = |side| entries.on(side).and_then(number);
        let gap = |entry: f64| (entry - wanted).abs();
        let sides = [Side::Above, Side::Below].into_iter().filter_map(|side| Some((side, on(side)?)));
        let (direct, nearer) = sides.clone().min_by(|a, b| gap(a.1).total_cmp(&gap(b.1)))?;
        let step = sides.map(|(_, entry)| (entry - current).abs()).fold(f64::INFINITY, f64::min);
        if gap(nearer) / step >= MAX_TURNS as f64 {
            return None;
        }
        if self.turns == 0 && (nearer - current).abs() == step {
            let other = if direct == Side::Above { Side::Below } else { Side::Above };
            let end = USUAL_ENDS.into_iter().find(|end| *end >= current.max(wanted));
            let to_end = |end: f64| if wanted < current { end - current } else { current };
            let is_shorter = |end: &f64| end + 1.0 - gap(current) < gap(current) && wanted >= 0.0;
            self.detour = end.filter(is_shorter).map(|end| (other, (to_end(end) / step) as usize + 1));
        }
        // Only a wheel that goes round comes nearer on a detour.
        match self.detour.take().and_then(|(side, left)| Some((side, left.checked_sub(1)?, on(side)?))) {
            Some((side, left, entry)) if gap(entry) > gap(current) => {
                self.detour = Some((side, left));
                Some(side)
            }
            _ => (gap(nearer) < gap(current)).then_some(direct),
        }
    }

    /// Down to the last entry or all the way round, and then up to the first.
    fn by_name(&mut self, entries: &Entries, is_new: bool) -> Option<Side> {
        self.has_met_end |= entries.below.is_none();
        match self.has_met_end {
            true => entries.above.as_ref().map(|_| Side::Above),
            false => is_new.then_some(Side::Below),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many turns it takes, and the entry at which they end.
    fn turn(entries: &[String], wraps: bool, from: &str, wanted: &str) -> (usize, String) {
        let (mut search, count) = (Search::new(wanted), entries.len());
        let mut at = entries.iter().position(|entry| entry == from).unwrap();
        for turns in 0.. {
            let above = (wraps || at > 0).then(|| entries[(at + count - 1) % count].clone());
            let below = (wraps || at + 1 < count).then(|| entries[(at + 1) % count].clone());
            let shown = Entries { above, current: entries[at].clone(), below };
            match search.next(&shown).filter(|_| !search.is_wanted(&shown.current)) {
                Some(Side::Above) => at = (at + count - 1) % count,
                Some(Side::Below) => at = (at + 1) % count,
                None => return (turns, shown.current),
            }
        }
        unreachable!()
    }

    #[test]
    fn numbers_are_reached_the_shorter_way() {
        let up_to = |last, step| (0..=last).step_by(step).map(|number| format!("{number:02}")).collect::<Vec<_>>();
        for (entries, wraps, from, wanted, turns, ended) in [
            (up_to(59, 1), true, "57", "2", 5, "02"),
            (up_to(59, 1), true, "02", "57", 5, "57"),
            (up_to(59, 1), true, "30", "25", 5, "25"),
            (up_to(55, 5), true, "50", "10", 4, "10"),
            (up_to(55, 5), true, "10", "22", 2, "20"),
            (up_to(59, 1), false, "58", "2", 58, "02"),
            (up_to(99, 1), true, "58", "2", 60, "02"),
            (up_to(9, 1), false, "07", "11", 2, "09"),
            (up_to(9, 1), false, "07", "9000", 0, "07"),
        ] {
            assert_eq!(turn(&entries, wraps, from, wanted), (turns, ended.to_owned()), "{from} to {wanted}");
        }
    }

    #[test]
    fn names_are_looked_for_both_ways_and_once_round() {
        let names = ["Jan", "Feb", "Mar", "Apr", "May"].map(String::from);
        assert_eq!(turn(&names, false, "Mar", "feb"), (1, "Feb".into()));
        assert_eq!(turn(&names, false, "Mar", "Jan"), (6, "Jan".into()));
        assert_eq!(turn(&names, false, "Mar", "Dec"), (6, "Jan".into()));
        assert_eq!(turn(&names, true, "Mar", "Dec"), (5, "Mar".into()));
    }
}
