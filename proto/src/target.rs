//! A target in one word, as people and models write it.

use crate::v1::target::By;
use crate::v1::{Point, Selector, Target};

impl Target {
    /// `12` is a ref, `540,1200` a point, `#send` an id, and anything else a label.
    pub fn from_word(word: &str) -> Self {
        let point = || {
            let (x, y) = word.split_once(',')?;
            Some(By::Point(Point { x: x.trim().parse().ok()?, y: y.trim().parse().ok()? }))
        };
        let selector = || match word.strip_prefix('#') {
            Some(id) => Selector { id: id.to_owned(), ..Selector::default() },
            None => Selector { text: word.to_owned(), ..Selector::default() },
        };
        let by = word.trim().parse().ok().map(By::Ref).or_else(point).unwrap_or_else(|| By::Selector(selector()));
        Self { by: Some(by) }
    }
}
