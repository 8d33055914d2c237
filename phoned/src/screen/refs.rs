//! Gives each control a number that is never given to another.

use std::collections::HashMap;

use phoned_proto::{Error, Reason, Result};

use super::{Item, Screen, advice_for_missing, render};

/// How many departed controls are remembered, so that one that returns has its old ref.
const REMEMBERED: usize = 4096;

struct Known {
    number: u32,
    kin: u64,
    rotation: u8,
    last_read: u64,
}

pub struct Refs {
    next: u32,
    reads: u64,
    by_identity: HashMap<u64, Known>,
}

impl Refs {
    /// `first` lies past every ref that an earlier daemon may have given out.
    pub fn starting_at(first: u32) -> Self {
        Self { next: first.max(1), reads: 0, by_identity: HashMap::new() }
    }

    /// Leaves out the numbers that have been given elsewhere.
    pub fn skip_to(&mut self, next: u32) {
        self.next = next.max(1);
    }

    pub fn next(&self) -> u32 {
        self.next
    }

    pub(super) fn assign(&mut self, items: &mut [Item], rotation: u8) {
        self.reads += 1;
        let mut on_screen = 0;
        for item in items.iter_mut().filter(|item| item.is_control()) {
            let known = self.by_identity.entry(item.identity).or_insert_with(|| {
                let number = self.next;
                self.next = self.next.checked_add(1).unwrap_or(1);
                Known { number, kin: item.kin, rotation, last_read: 0 }
            });
            known.last_read = self.reads;
            item.element.r#ref = known.number;
            on_screen += 1;
        }
        if self.by_identity.len() > on_screen + REMEMBERED {
            let mut ages: Vec<_> = self.by_identity.values().map(|known| known.last_read).collect();
            ages.sort_unstable_by(|a, b| b.cmp(a));
            let too_old = ages[on_screen + REMEMBERED / 2];
            self.by_identity.retain(|_, known| known.last_read > too_old);
        }
    }

    /// The control that has `number`, or why there is none.
    pub fn find<'a>(&self, number: u32, screen: &'a Screen) -> Result<&'a Item> {
        if let Some(item) = screen.items().find(|item| item.element.r#ref == number && number != 0) {
            return Ok(item);
        }
        let stale = |message| {
            Error::new(
                Reason::StaleRef,
                message,
                advice_for_missing(screen, "read the screen again and use a ref from it"),
            )
        };
        let Some(known) = self.by_identity.values().find(|known| known.number == number) else {
            return Err(stale(format!("ref {number} is not on the screen")));
        };
        // Not by its label: refs are shared, and this one may be from a screen that the caller was never shown.
        let name = format!("ref {number}");
        let look_alikes: Vec<_> = screen.items().filter(|item| item.kin == known.kin).collect();
        Err(if known.rotation != screen.tree().rotation {
            stale(format!("the screen has rotated since {name} was read"))
        } else if look_alikes.len() > 1 {
            let problem = format!("{name} can no longer be told from its look-alikes");
            render::ambiguous(&problem, &look_alikes, "read the screen again and use a ref from it")
        } else {
            stale(format!("{name} is gone: it changed or scrolled away, or another page or a dialog is in front"))
        })
    }
}
